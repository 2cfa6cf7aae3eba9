"""The mistakes that code makes, and a sum by hand would not."""

from collections.abc import Sequence

import numpy as np

from engine.algorithms.base.mistakes import FROM_OWN_STATE, TAKES_THE_MAX_KEY, Mistakes, toward
from engine.core.mdp import Floats
from engine.homework.check.cases import LEFT_OVER, Case
from engine.homework.check.runner.tables import Layout
from engine.homework.mistakes import typing_mistakes

_MIN_FITTED = 8  # wrong answers, of which a few would fit some rate by chance


def code_mistakes(case: Case, layout: str | None) -> Mistakes:
    """Each mistake, with the new value that comes of it in a table of this layout."""
    step = case.record
    for mistake, next_value in _wrong_next_values(case, layout):
        yield mistake, toward(step.updates[0], step.reward + step.gamma * next_value)
    yield from typing_mistakes(step)
    yield "The new value loses its decimals. Does the table hold whole numbers? Make it of floats.", int(step.new)


def _wrong_next_values(case: Case, layout: str | None) -> Mistakes:
    row = list(case.q[case.step["state"]].values())
    next_row = case.next_row.values
    yield FROM_OWN_STATE, max(row)
    inverted = "The test of the end is the wrong way round: this looks ahead only when the episode is over."
    yield inverted, LEFT_OVER if case.record.terminal else 0.0
    if layout in (Layout.ARRAY, Layout.FRAME):
        yield "This takes the max of the whole table, not of the next state's row.", max(0, *row, *next_row)
        column = [values[case.step["action"]] for values in case.q.values()]
        yield "This takes the max of the action's column, not of the next state's row.", max(0, *column)
    if layout == Layout.DICTS:
        yield TAKES_THE_MAX_KEY, len(row) - 1


def systematic_mistake(wrong: Sequence[tuple[Case, float]]) -> str | None:
    """A mistake that shows only over many wrong answers: rounding, or a rate that is written into the sum."""
    if len(wrong) < _MIN_FITTED:
        return None
    for decimals in range(7):
        half = 0.5001 * 10**-decimals
        if all(value == round(value, decimals) and abs(value - case.record.new) <= half for case, value in wrong):
            return "The new value is rounded. Store it whole, and round only what is printed."
    steps = [case.record for case, _ in wrong]
    alpha, gamma, own_error, next_value = np.array(
        [(step.alpha, step.gamma, step.reward - step.old, step.next_value) for step in steps]
    ).T
    change = np.array([value - case.record.old for case, value in wrong])
    tolerance = np.array([case.tolerance for case, _ in wrong])

    def fitted(columns: list[Floats], rest: Floats) -> list[float]:
        factors = np.linalg.lstsq(np.transpose(columns), rest)[0]
        fits = (abs(factors @ columns - rest) <= 10 * tolerance).all() and ((factors > 0) & (factors < 1.001)).all()
        return factors.tolist() if fits else []

    if factors := fitted([alpha * next_value], change - alpha * own_error):
        return f"This uses γ = {factors[0]:.4g}, whatever γ it is given."
    if factors := fitted([own_error + gamma * next_value], change):
        return f"This uses α = {factors[0]:.4g}, whatever α it is given."
    if factors := fitted([own_error, next_value], change):
        return f"This uses α = {factors[0]:.4g} and γ = {factors[1] / factors[0]:.4g}, whatever it is given."
    return None
