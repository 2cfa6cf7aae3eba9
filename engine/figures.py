"""Rounding an update's numbers so that the sum on show comes out right when a student checks it."""

import math
from fractions import Fraction
from typing import NamedTuple

from engine.records import Update
from engine.words import number

_EXACT_FIGURES = 8  # a value that has no more than these is shown whole
_FEWEST_FIGURES, _MOST_FIGURES = 4, 15


class Figures(NamedTuple):
    old: str
    reward: str
    ahead: str
    alpha: str
    gamma: str
    target: str
    td_error: str
    new: str
    exact: bool
    places: int  # after the decimal point


def figures_of(update: Update) -> Figures:
    """The shortest figures for which target, TD error and new value all follow from the rounded inputs."""
    target = update.old if update.target is None else update.target
    values = (update.old, update.reward, update.ahead, target, update.new)
    size = math.floor(math.log10(max(map(abs, values)) or 1)) + 1
    size = 2 if 2 < size <= 4 else size  # a value in the hundreds still gets its two decimals
    short = all(float(f"{v:.13g}") == float(f"{v:.{_EXACT_FIGURES}g}") for v in values)
    for figures in [13] * short + list(range(_FEWEST_FIGURES, _MOST_FIGURES + 1)):
        places = max(figures - size, 0)
        old, reward, ahead, shown_target, new = (round(Fraction(value), places) for value in values)
        alpha, gamma = _rate(update, figures), Fraction(f"{update.gamma:.{max(figures, 6)}g}")
        sum_target = reward + gamma * ahead
        sums = (sum_target, old + alpha * (sum_target - old), old + alpha * (shown_target - old))
        errors = [abs(total - shown) for total, shown in zip(sums, (shown_target, new, new), strict=True)]
        moves = new != old or figures >= 6 or update.new == update.old
        if max(errors) < Fraction(1, 2 * 10**places) and moves and not (short and figures == 13 and any(errors)):
            break
    shown = (old, reward, ahead, alpha, gamma, shown_target, shown_target - old, new)
    texts = [number(float(value), _MOST_FIGURES) for value in shown]
    texts[3] = str(alpha) if update.by_count else texts[3]
    return Figures._make([*texts, not any(errors), places])


def _rate(update: Update, figures: int) -> Fraction:
    return (
        Fraction(1, round(1 / update.alpha))
        if update.by_count and update.alpha
        else Fraction(f"{update.alpha:.{figures}g}")
    )


def rounded(value: float, places: int) -> str:
    return number(round(value, places), _MOST_FIGURES)


def bracketed(text: str) -> str:
    """A negative number that follows a sign is put in brackets."""
    return f"({text})" if text.startswith("−") else text
