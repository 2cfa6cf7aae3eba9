"""Inferring the rule, α, γ and ε from the updates themselves.

Neighbouring updates mostly share their α, and two that do fix γ. Each rule is tried with the values of γ that many
pairs give, on a sample of the steps. The best few are then held against all the steps.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.core.mdp import Floats
from engine.errors import InputError
from engine.homework.watch.fit import USUAL_GAMMAS, Fit
from engine.homework.watch.mistakes import is_one_mistake
from engine.homework.watch.rates import FORMULAS, Rate, Schedule, agrees, fit_rate
from engine.homework.watch.rules import ALGORITHMS, Bounds, NextValues, Rule
from engine.homework.watch.steps import Steps
from engine.homework.watch.systematic import fit_with_mistake
from engine.i18n import listing, tr
from engine.settings import checked

_SAMPLE = 1800  # steps
_FINALISTS = 4
_CLEARLY_MORE = 0.3  # the share of the updates that a decay must gain over the given rate, unless it fits all


class Given(NamedTuple):
    """What the student says that the loop does. None is to be inferred."""

    algorithm: str | None = None
    alpha: float | str | None = None
    gamma: float | None = None
    epsilon: float | None = None

    @classmethod
    def checked(cls, **settings: object) -> "Given":
        """Raises InputError for a value that is not valid."""
        given = cls(**checked({name: value for name, value in settings.items() if value is not None}))
        if given.algorithm not in (None, *ALGORITHMS):
            message = tr(
                "{name} cannot be watched. The choices are: {choices}.",
                name=given.algorithm,
                choices=listing(ALGORITHMS),
            )
            raise InputError(f"algorithm: {message}")
        if isinstance(given.epsilon, str):  # a schedule, which is inferred
            return given._replace(epsilon=None)
        return given

    def any_rates(self, steps: Steps) -> tuple[Rate, Rate]:
        """α and ε, each anywhere up to its given value at each step."""
        alpha = Rate.free(steps, most=self.alpha if isinstance(self.alpha, float) else 1.0)
        return alpha, Rate.free(steps, most=1.0 if self.epsilon is None else self.epsilon)


class Guess(NamedTuple):
    """Enough to make a `Fit` of any steps. A rate that is None is fitted to them."""

    rule: Rule
    gamma: float
    alpha: float | str | None
    epsilon: float | Schedule | None


def infer(steps: Steps, given: Given) -> Fit:
    """The best account of the updates that agrees with what is given. A given rate may be the first of a decay."""
    fit = _best_fit(steps, given)
    if fit.share == 1 or (given.alpha is None and given.epsilon is None):
        return fit
    if fit.alpha.cost == fit.epsilon.cost == 0 and is_one_mistake(fit):  # which a free decay may imitate
        return fit
    decaying = _best_fit(steps, given._replace(alpha=None, epsilon=None))
    fits_more = decaying.mistake is not None or decaying.share > fit.share + _CLEARLY_MORE
    is_better = decaying.share == 1 or (fits_more and decaying.epsilon.schedule is not Schedule.FREE)
    alpha_follows = _follows_from(decaying.alpha, given.alpha, steps)
    if is_better and alpha_follows and _follows_from(decaying.epsilon, given.epsilon, steps):
        return decaying
    return fit


def _best_fit(steps: Steps, given: Given) -> Fit:
    rules = rules_to_try(steps, given)
    fit = _best_of(steps, rules, given, free_epsilon=False)
    if fit.share == 1:
        return _best_on_all_steps(fit, rules, given)
    if given.alpha is None or given.gamma is None:
        mistaken = fit_with_mistake(fit, rules, alpha=given.alpha, gamma=given.gamma)
        if mistaken is not None:
            # It may have found only γ: a SARSA that takes the max is Q-learning.
            right = _best_of(steps, rules, given._replace(gamma=mistaken.gamma), free_epsilon=False)
            is_as_simple = right.alpha.cost + right.epsilon.cost <= mistaken.alpha.cost
            return right if right.share == 1 and is_as_simple else mistaken
    averaging = [rule for rule in rules if rule.needs_epsilon]
    if averaging and given.epsilon is None:
        loose = _best_of(steps, averaging, given, free_epsilon=True)
        if loose.rank > fit.rank and not _is_one_extreme(loose):
            return loose
    if fit.rule.needs_epsilon and given.epsilon is None and not fit.is_sound:
        return replace(fit, epsilon=Rate.roughly(_exploring_seen(steps), steps))
    if given.algorithm is None and not fit.rule.needs_next_action and _draws_next_action(fit):
        return _best_of(steps, [rule for rule in rules if rule.needs_next_action], given, free_epsilon=False)
    return fit


def rules_to_try(steps: Steps, given: Given) -> list[Rule]:
    """The simplest first. A mask makes no difference to a rule that looks at one action."""
    has_masks = not steps.next_mask[~steps.terminated].all()
    rules = []
    for algorithm in ALGORITHMS if given.algorithm is None else (given.algorithm,):
        rules.append(Rule(algorithm))
        if has_masks and not Rule(algorithm).needs_next_action:
            rules.append(Rule(algorithm, is_masked=True))
    return rules


def _best_on_all_steps(fit: Fit, rules: list[Rule], given: Given) -> Fit:
    """Where several rules or rates give the telling steps equally well, the other steps decide."""
    if not fit.is_wrong.any():
        return fit
    gammas = USUAL_GAMMAS if given.gamma is None else ()
    others = [replace(fit, gamma=gamma) for gamma in gammas]
    if given.alpha is None:
        others += [replace(fit, alpha=Rate.given(formula, fit.steps)) for formula in FORMULAS]
    others += [replace(fit, next_values=rule.next_values(fit.steps)) for rule in rules if not rule.needs_epsilon]
    return next((other for other in others if not other.is_wrong.any()), fit)


def _best_of(steps: Steps, rules: list[Rule], given: Given, free_epsilon: bool) -> Fit:
    sample = steps.select(steps.sample(_SAMPLE)) if steps.tells_rates.any() else steps
    ranks: dict[Guess, tuple[bool, float]] = {}
    for rule in rules:
        next_values = rule.next_values(sample)
        for guess in _guesses(sample, next_values, given, free_epsilon):
            fit = _fit(sample, next_values, guess)
            if fit.share == 1 and fit.alpha.cost == fit.epsilon.cost == 0:
                whole = _fit(steps, rule.next_values(steps), guess)
                if whole.share == 1:
                    return whole
            ranks[guess] = fit.rank
    fits = []
    for guess in sorted(ranks, key=ranks.__getitem__, reverse=True)[:_FINALISTS]:
        fits.append(_fit(steps, guess.rule.next_values(steps), guess))
        if fits[-1].share == 1:
            break
    return max(fits, key=lambda fit: fit.rank)


def _fit(steps: Steps, next_values: NextValues, guess: Guess) -> Fit:
    alpha = None if guess.alpha is None else Rate.given(guess.alpha, steps)
    if isinstance(guess.epsilon, Schedule):
        epsilon = Rate.free(steps)
    elif guess.epsilon is None:
        assert alpha is not None
        greedy = next_values.td_errors(steps, guess.gamma, Rate.constant(0, steps).bounds).low
        slope = Bounds.exactly(alpha.bounds.low * guess.gamma * next_values.spread)
        epsilon = fit_rate(steps, slope, steps.change - alpha.bounds.low * greedy, steps.tolerance)
        if epsilon.schedule is Schedule.FREE or not _could_explore_so(epsilon.value, steps):
            epsilon = Rate.constant(_exploring_seen(steps), steps)
    else:
        epsilon = Rate.constant(guess.epsilon, steps)
    if alpha is None:
        td_errors = next_values.td_errors(steps, guess.gamma, epsilon.bounds)
        alpha = fit_rate(steps, td_errors, steps.change, steps.tolerance)
    return Fit(steps=steps, next_values=next_values, alpha=alpha, gamma=guess.gamma, epsilon=epsilon)


def _guesses(steps: Steps, next_values: NextValues, given: Given, free_epsilon: bool) -> Iterator[Guess]:
    rule = next_values.rule
    alphas, gammas, epsilons = _local_solutions(steps, next_values)
    tried = [given.gamma] if given.gamma is not None else dict.fromkeys([*_commonest(gammas), *USUAL_GAMMAS])
    for gamma in tried:
        if not rule.needs_epsilon:
            yield Guess(rule, gamma, given.alpha, epsilon=0.0)
        elif given.epsilon is not None:
            yield Guess(rule, gamma, given.alpha, given.epsilon)
        elif free_epsilon:
            yield Guess(rule, gamma, given.alpha, Schedule.FREE)
        else:
            constants = [epsilon for epsilon in _commonest(epsilons) if _could_explore_so(epsilon, steps)]
            for epsilon in constants or [_exploring_seen(steps)]:
                yield Guess(rule, gamma, given.alpha, epsilon)
            for alpha in _commonest(alphas) if given.alpha is None else [given.alpha]:
                yield Guess(rule, gamma, alpha, epsilon=None)


def _local_solutions(steps: Steps, next_values: NextValues) -> tuple[Floats, Floats, Floats]:
    """α, γ and ε from every few updates that are neighbours in time or in their count of visits.

    An update's change is linear in α, α·γ and α·γ·ε, so two updates fix the first two, and three fix all.
    """
    terms = [steps.reward - steps.old, next_values.greedy.low]
    if next_values.rule.needs_epsilon:
        terms.append(next_values.spread)
    equations = np.column_stack([*terms, steps.change])
    equations /= np.abs(equations).max(axis=1, keepdims=True)
    usable = np.flatnonzero(steps.tells_rates & (next_values.greedy.low == next_values.greedy.high))
    products = np.zeros((0, len(terms)))
    if len(usable) >= len(terms):
        orders = [
            usable[np.argsort(clock[usable], kind="stable")]
            for clock in (steps.number, steps.visits, steps.state_visits)
        ]
        systems = equations[sliding_window_view(np.concatenate(orders), len(terms))]
        systems = systems[np.abs(np.linalg.det(systems[..., :-1])) > 1e-4]
        products = np.linalg.solve(systems[..., :-1], systems[..., -1:])[..., 0]
    products = products[products[:, 0] > 0]
    return products[:, 0], products[:, 1] / products[:, 0], products[:, -1] / products[:, 1]


def _commonest(estimates: Floats) -> list[float]:
    """The value from 0 to 1 that most estimates give, rounded to a few decimals and to more."""
    found = []
    for decimals in (2, 3, 5, 9):
        rounded = estimates.round(decimals) + 0.0
        values, counts = np.unique(rounded[(rounded >= 0) & (rounded <= 1)], return_counts=True)
        if len(values):
            found.append(float(values[counts.argmax()]))
    return list(dict.fromkeys(found))


def _exploring_seen(steps: Steps) -> float:
    """ε as the actions suggest it, to two decimals."""
    are_worse = steps.row < np.fmax.reduce(steps.row, axis=1, keepdims=True)
    by_chance = are_worse.mean(axis=1).sum()
    taken = np.count_nonzero(are_worse[np.arange(len(steps)), steps.action])
    return min(1.0, round(float(taken / by_chance), 2)) if by_chance else 0.0


def _could_explore_so(epsilon: float | None, steps: Steps) -> bool:
    """False for ε = 0 or 1 where the actions deny it: the loop then takes the max or the plain mean by mistake."""
    if epsilon is not None and epsilon < 1e-3:
        return _exploring_seen(steps) < 0.02
    if epsilon is not None and epsilon > 1 - 1e-3:
        return _exploring_seen(steps) > 0.8
    return True


def _is_one_extreme(fit: Fit) -> bool:
    """Whether a fit with any ε at each step does no better than with 0 at all, or 1 at all."""
    extremes = [replace(fit, epsilon=Rate.constant(epsilon, fit.steps)) for epsilon in (0, 1)]
    return any(extreme.share > fit.share - 0.01 for extreme in extremes)


def _draws_next_action(fit: Fit) -> bool:
    """Whether the updates that miss the rule each look ahead to the value of some action, as SARSA's would."""
    steps = fit.steps
    missed = np.flatnonzero(steps.tells_rates & ~fit.agrees & ~steps.cut_off)
    td_errors = (steps.reward + fit.gamma * next_value - steps.old for next_value in steps.next_row.T)
    by_action = [agrees(fit.alpha, Bounds.exactly(errors), steps.change, steps.tolerance) for errors in td_errors]
    fits_an_action = np.any(by_action, axis=0)[missed]
    return len(missed) > 0 and fits_an_action.mean() > 0.9


def _follows_from(rate: Rate, given: float | str | None, steps: Steps) -> bool:
    """Whether an inferred rate is the given one, or may have decayed from it."""
    if given is None:
        return True
    if rate.schedule is Schedule.FREE:
        return False
    if isinstance(given, str):  # the loop's counts leave out its evaluations, and those of `steps` do not
        return rate.cost > 0 and not steps.learns.all()
    if rate.value is not None:
        return abs(rate.value - given) <= 1e-5 * given or rate.value == 0
    first_few = rate.bounds.low[steps.tells_rates][:4]
    return bool(np.median(first_few) <= given * (1 + 1e-5))
