"""A rule with its rates, held against every recorded step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.mdp import Bools
from engine.homework.watch.rates import Rate, Schedule, agrees
from engine.homework.watch.rules import Bounds, NextValues, Rule
from engine.homework.watch.steps import Steps

USUAL_GAMMAS = (0.9, 0.99, 0.95, 1.0)  # tried too, for updates that are too few or too varied to give γ
_MOSTLY = 0.75  # the share of the updates that an inferred rule must fit, for the rest to count as wrong
_EPSILON_COST = 0.02  # the share of the updates by which a rule with an ε has to beat one without


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """One account of what a loop is meant to do."""

    steps: Steps
    next_values: NextValues
    alpha: Rate
    gamma: float
    epsilon: Rate
    mistake: str | None = None  # given if the rates fit the updates only with this mistake in them

    @property
    def rule(self) -> Rule:
        """The algorithm."""
        return self.next_values.rule

    @cached_property
    def td_errors(self) -> Bounds:
        """The bounds of each step's TD error."""
        return self.next_values.td_errors(self.steps, self.gamma, self.epsilon.bounds)

    @cached_property
    def agrees(self) -> Bools:
        """By step, whether the new value is right."""
        return agrees(self.alpha, self.td_errors, self.steps.change, self.steps.tolerance)

    @cached_property
    def is_due(self) -> Bools:
        """By step, whether the target differs from the old value."""
        return np.asarray((self.td_errors.low > self.steps.tolerance) | (self.td_errors.high < -self.steps.tolerance))

    @cached_property
    def is_wrong(self) -> Bools:
        """By step. A loop may leave out the update at a cut-off, and all those of an episode that only evaluates."""
        steps = self.steps
        differs = ~self.agrees
        if self.alpha.schedule is Schedule.FREE:  # no α fits at all
            differs |= self.is_due
        may_be_skipped = steps.cut_off | (steps.is_guessed & ~steps.terminated)
        return np.asarray(differs & steps.is_usable & steps.learns & (steps.changed | ~may_be_skipped))

    @cached_property
    def evaluates(self) -> Bools:
        """By step, whether its episode changed nothing, though an update was due in it."""
        steps = self.steps
        return np.isin(steps.episode, steps.episode[~steps.learns & self.is_due & steps.is_usable])

    @property
    def is_sound(self) -> bool:
        """Whether the updates bear these rates out."""
        return self.alpha.schedule is not Schedule.FREE and (self.mistake is not None or self.share >= _MOSTLY)

    @cached_property
    def share(self) -> float:
        """The share that are right, of the steps that rates are inferred from."""
        telling = self.agrees[self.steps.tells_rates]
        return float(telling.mean()) if len(telling) else 1.0

    @property
    def rank(self) -> tuple[bool, float]:
        """Higher for a better account: one that fits all, and then one that fits more with less freedom."""
        freedom = (self.alpha.cost + self.epsilon.cost) / max(1, int(self.steps.tells_rates.sum()))
        if self.rule.needs_epsilon:
            freedom += _EPSILON_COST
        if self.gamma == 0:  # it fits wherever the next value is still 0, which says nothing
            freedom += 1
        return self.share == 1, self.share - freedom

    @property
    def shows_gamma(self) -> bool:
        """Whether γ made a difference to any update."""
        return bool((self.next_values.looks_ahead & self.steps.changed).any())
