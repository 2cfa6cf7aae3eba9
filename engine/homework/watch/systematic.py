"""Inferring α and γ where every update has the same mistake, so that no values of them fit the right rule."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Floats
from engine.homework.watch.fit import USUAL_GAMMAS, Fit
from engine.homework.watch.mistakes import mistakes_at
from engine.homework.watch.rates import Rate, agrees, fit_rate
from engine.homework.watch.rules import Bounds, Rule
from engine.homework.watch.steps import Steps

_SAMPLE = 120  # steps
_GAMMAS = np.linspace(1, 0, 101).round(2)
_FINER = np.array(sorted(range(-20, 21), key=abs)) / 2000  # added to the best of those
_NEARLY = np.array([1e-2, 1e-3, 1e-5])  # a gap between two values of α counts once for each that it is under
_FINALISTS = 8  # mistakes, counted once for each rule
_ENOUGH = 0.9  # the share of the sample that a mistake must explain


class _Formula(NamedTuple):
    """By step, a mistake's value where α and γ are each 0 or 1. Every mistake is linear in both, so that is all."""

    rule: Rule
    mistake: str
    corners: Floats  # [α, γ, step]

    def at(self, gammas: Floats) -> tuple[Floats, Floats]:
        """By [γ, step], the value at α = 0, and what it gains for each unit of α."""
        without, with_alpha = (ends[0] + gammas[:, None] * (ends[1] - ends[0]) for ends in self.corners)
        return without, with_alpha - without


def fit_with_mistake(right: Fit, rules: list[Rule], alpha: float | str | None, gamma: float | None) -> Fit | None:
    """The rule and rates under which one mistake gives nearly all the updates, if that beats the `right` fit."""
    steps = right.steps
    chosen = steps.sample(_SAMPLE)
    needed = max(_ENOUGH, right.agrees[chosen].mean() + 0.01)
    if len(chosen) < 5 or needed > 1:
        return None
    sample = steps.select(chosen)
    plain_rules = [rule for rule in rules if not rule.needs_epsilon and not rule.is_masked]
    formulas = [formula for rule in plain_rules for formula in _formulas(rule, sample)]
    best = None
    for formula, its_gamma in _likeliest(formulas, sample, gamma):
        base, slope = np.full((2, len(steps)), np.nan)
        base[chosen], slope[chosen] = formula.at(np.array([its_gamma]))
        if alpha is None:
            rate = fit_rate(steps, Bounds.exactly(slope), steps.new - base, steps.tolerance)
        else:
            rate = Rate.given(alpha, steps)
        share = agrees(rate, Bounds.exactly(slope), steps.new - base, steps.tolerance)[chosen].mean()
        if share >= needed and rate.cost <= len(chosen) / 2:
            needed = share + 0.01
            best = Fit(
                steps=steps,
                next_values=formula.rule.next_values(steps),
                alpha=rate,
                gamma=its_gamma,
                epsilon=Rate.constant(0, steps),
                mistake=formula.mistake,
            )
    # With an α that varies, a mistake may be only another way to write a right update.
    if best is not None and best.alpha.cost and replace(right, alpha=Rate.free(steps)).share == 1:
        return None
    return best


def _likeliest(formulas: list[_Formula], steps: Steps, gamma: float | None) -> Iterator[tuple[_Formula, float]]:
    """The few mistakes under which α is steadiest, each with the values of γ to try."""
    gammas = _GAMMAS if gamma is None else np.array([gamma])
    steadiness = [_steadiness(formula, steps, gammas) for formula in formulas]
    for index in np.argsort([-by_gamma.max() for by_gamma in steadiness], kind="stable")[:_FINALISTS]:
        formula = formulas[index]
        if gamma is not None:
            yield formula, gamma
            continue
        near = (gammas[steadiness[index].argmax()] + _FINER).round(4).clip(0, 1)
        for tried in (*USUAL_GAMMAS, near[_steadiness(formula, steps, near).argmax()]):
            yield formula, float(tried)


def _formulas(rule: Rule, steps: Steps) -> list[_Formula]:
    """Each mistake of the rule. At a step where it cannot be made, such as a terminal one, it gives the right value."""
    right = np.zeros((2, 2, len(steps)))
    corners: dict[tuple[str, int], Floats] = defaultdict(lambda: np.full_like(right, np.nan))
    for alpha, gamma in np.ndindex(2, 2):
        records, _ = rule.records(steps, alpha=np.full(len(steps), alpha), gamma=gamma, epsilon=0.0)
        for index, record in enumerate(records):
            right[alpha, gamma, index] = record.new
            forms: Counter[str] = Counter()
            for mistake, value in mistakes_at(record, steps, index):
                forms[mistake] += 1
                corners[mistake, forms[mistake]][alpha, gamma, index] = value
    return [
        _Formula(rule, mistake, np.where(np.isnan(values), right, values)) for (mistake, _), values in corners.items()
    ]


def _steadiness(formula: _Formula, steps: Steps, gammas: Floats) -> Floats:
    """By γ, how many updates give nearly the same α as the one before, in time or in their count of visits."""
    base, slope = formula.at(gammas)
    alphas = (steps.new - base) / slope
    alphas[(alphas <= 0) | (alphas > 1.001)] = np.nan
    counts = np.zeros(len(gammas))
    for ordered in (alphas, alphas[:, np.argsort(steps.visits, kind="stable")]):
        gaps = np.abs(np.diff(ordered)) / ordered[:, 1:]
        counts = np.maximum(counts, (gaps[..., None] < _NEARLY).sum(axis=(1, 2)))
    return counts
