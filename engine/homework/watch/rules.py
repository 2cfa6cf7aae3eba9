"""What a rule makes of recorded steps. Each step starts from the student's table, so no mistake spoils the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Bools, Floats, World
from engine.core.records import StepRecord
from engine.homework.replay import Replay
from engine.homework.watch.steps import UNKNOWN_ACTION, Steps
from engine.settings import Settings
from engine.tables.steps import Experience

ALGORITHMS = ("q-learning", "sarsa", "expected-sarsa")  # the simplest first


class Bounds(NamedTuple):
    """By step, the least and the most that a number may be."""

    low: Floats
    high: Floats

    @classmethod
    def exactly(cls, values: Floats) -> "Bounds":
        """Numbers that are known."""
        return cls(values, values)

    @classmethod
    def around(cls, *values: Floats) -> "Bounds":
        """The narrowest bounds that hold all of these."""
        return cls(np.minimum.reduce(values), np.maximum.reduce(values))

    def times(self, other: "Bounds") -> "Bounds":
        """The bounds of a product."""
        return Bounds.around(*(ours * theirs for ours in self for theirs in other))


class Rule(NamedTuple):
    """An algorithm, and whether its loop leaves out the actions that the environment's mask rules out."""

    algorithm: str
    is_masked: bool = False

    @property
    def needs_next_action(self) -> bool:
        """Whether its update depends on a′."""
        return LEARNERS[self.algorithm].needs_next_action

    @property
    def needs_epsilon(self) -> bool:
        """Whether its update depends on ε."""
        options = Settings().changed({"algorithm": self.algorithm}).options
        return "epsilon" in LEARNERS[self.algorithm].given_settings(options)

    def next_rows(self, steps: Steps) -> Floats:
        """Q(s′,·), with NaN for an action that is not available. A row that cannot be used is all 0."""
        counts = np.isfinite(steps.next_row) & (steps.next_mask | (not self.is_masked))
        rows = np.where(counts, steps.next_row, np.nan)
        rows[~steps.is_usable | ~counts.any(axis=1)] = 0.0
        return rows

    def next_values(self, steps: Steps) -> "NextValues":
        """What γ multiplies in each step. As an episode ends a′ is not seen, and may have been any action."""
        rows = np.where(steps.terminated[:, None], 0.0, self.next_rows(steps))
        best = np.nanmax(rows, axis=1)
        greedy = Bounds.exactly(best)
        spread = np.zeros(len(steps))
        if self.needs_next_action:
            is_seen = _is_next_action_seen(steps, rows)
            taken = rows[np.arange(len(steps)), steps.next_action]
            greedy = Bounds(np.where(is_seen, taken, np.nanmin(rows, axis=1)), np.where(is_seen, taken, best))
        if self.needs_epsilon:
            spread = np.nanmean(rows - best[:, None], axis=1)
        return NextValues(self, greedy, spread)

    def records(
        self, steps: Steps, *, alpha: Floats, gamma: float, epsilon: float, names: Sequence[str] = (), first: int = 0
    ) -> tuple[list[StepRecord], World]:
        """The engine's update for each step, and a world that names what is in them.

        The world has two states for each step, s and s′, which `names` may name. Actions count from `first`.
        """
        rows = self.next_rows(steps)
        next_actions = np.where(_is_next_action_seen(steps, rows), steps.next_action, np.nanargmax(rows, axis=1))
        q = np.repeat(np.where(steps.terminated[:, None], np.nan, rows), 2, axis=0)
        q[::2] = steps.old[:, None]
        world = World(
            states=names or [""] * len(q),
            actions=[str(first + slot) for slot in range(q.shape[1])],
            slots=np.where(np.isnan(q), -1, np.arange(q.shape[1])),
        )
        experience = [
            Experience(
                state=2 * index,
                action=int(steps.action[index]),
                reward=float(steps.reward[index]),
                next_state=2 * index + 1,
                next_action=None if steps.terminated[index] else int(next_actions[index]),
                alpha=float(alpha[index]),
            )
            for index in range(len(steps))
        ]
        settings = Settings().changed({"algorithm": self.algorithm, "gamma": gamma, "epsilon": epsilon})
        records = Replay(world, settings, experience, q).finish().records
        # The mistakes are tried on the row that the student had of s′, even if it is terminal.
        # A cut-off is explained only in an episode of more than one step.
        return [
            replace(record, cut_off=bool(steps.cut_off[index]), next_q=rows[index], episode_steps=2)
            for index, record in enumerate(records)
        ], world


class NextValues(NamedTuple):
    """By step, what γ multiplies under a rule: `greedy` + ε · `spread`."""

    rule: Rule
    greedy: Bounds  # the max, or Q(s′,a′)
    spread: Floats  # the mean less the max, or 0 for a rule that has no ε

    @property
    def looks_ahead(self) -> Bools:
        """By step, whether γ makes any difference."""
        return np.asarray((self.greedy.low != 0) | (self.spread != 0))

    def td_errors(self, steps: Steps, gamma: float, epsilon: Bounds) -> Bounds:
        """The bounds of each step's TD error."""
        exploring = epsilon.times(Bounds.exactly(self.spread))
        low = steps.reward + gamma * (self.greedy.low + exploring.low) - steps.old
        high = steps.reward + gamma * (self.greedy.high + exploring.high) - steps.old
        return Bounds(low, high)


def _is_next_action_seen(steps: Steps, rows: Floats) -> Bools:
    return np.asarray((steps.next_action != UNKNOWN_ACTION) & ~np.isnan(rows[np.arange(len(rows)), steps.next_action]))
