"""Whether any right loop could have made the updates. Where they are few, the best fit may be a mistake by chance."""

from itertools import pairwise

import numpy as np

from engine.core.mdp import Floats, Ints
from engine.homework.watch.inference import Given, rules_to_try
from engine.homework.watch.rates import Rate
from engine.homework.watch.rules import Bounds
from engine.homework.watch.steps import Steps

_MAX_STEPS = 600  # of those that changed the table, and as many that are suspected
_GAMMAS = np.linspace(0, 1, 101)  # any γ between two of these is tried
_LEAST_ALPHA = 1e-4
_FIRST_DECAY = 0.9  # a loop may lower α before its first update


def could_be_right(steps: Steps, given: Given, suspected: Ints) -> bool:
    """Whether some rule, some γ, any ε and an α that never rises give the updates, within what is given."""
    has_evaluations = not steps.learns.all()  # which a loop may leave out of its counts
    chosen = np.union1d(np.flatnonzero(steps.tells_rates)[:_MAX_STEPS], suspected[:_MAX_STEPS])
    steps = steps.select(chosen[~(steps.is_guessed & steps.changed)[chosen]])
    if not len(steps):
        return True
    limits, epsilon = (rate.bounds for rate in given.any_rates(steps))
    if isinstance(given.alpha, float):
        limits.low[steps.number == 1] = _FIRST_DECAY * given.alpha
    elif given.alpha is not None and not has_evaluations:
        limits = Rate.given(given.alpha, steps).bounds
    gammas = _GAMMAS if given.gamma is None else [given.gamma] * 2
    for rule in rules_to_try(steps, given):
        next_values = rule.next_values(steps)
        td_errors = [next_values.td_errors(steps, gamma, epsilon) for gamma in gammas]
        for below, above in pairwise(td_errors):
            low, high = _alphas(steps, Bounds.around(*below, *above))
            alphas = Bounds(np.maximum(low, limits.low), np.minimum(high, limits.high))
            if (alphas.low <= alphas.high).all() and _may_decay(steps, alphas, has_evaluations):
                return True
    return False


def _alphas(steps: Steps, td_errors: Bounds) -> Bounds:
    """By step, the values of α that give its change. The low bound is above the high one where none does."""
    size = np.abs(steps.change)
    is_seen = size > steps.tolerance
    direction = np.sign(np.where(is_seen, steps.change, td_errors.low + td_errors.high))
    least, most = Bounds.around(direction * td_errors.low, direction * td_errors.high)
    low = np.where(is_seen, (size - steps.tolerance) / np.abs(most.clip(min=0)), 0.0)
    high = (size + steps.tolerance) / np.abs(least.clip(min=0))
    return Bounds(np.maximum(low, _LEAST_ALPHA), high)


def _may_decay(steps: Steps, alphas: Bounds, by_any_count: bool) -> bool:
    """Whether α can be a function of time, or of a count of visits, that never rises."""
    if not by_any_count:
        return any(_never_rises(clock, *alphas) for clock in (steps.number, steps.visits, steps.state_visits))
    entries = (steps.entry == entry for entry in np.unique(steps.entry))
    return all(_never_rises(steps.number[own], alphas.low[own], alphas.high[own]) for own in entries)


def _never_rises(clock: Ints, low: Floats, high: Floats) -> bool:
    order = np.argsort(clock)
    ceiling = np.minimum.accumulate(high[order])
    last_of_its_time = np.searchsorted(clock[order], clock, side="right") - 1
    return bool((low <= ceiling[last_of_its_time]).all())
