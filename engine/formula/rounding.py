"""Rounding an update's numbers so that the sum on show comes out right when a student checks it."""

import itertools
import math
from fractions import Fraction
from typing import NamedTuple

from engine.core.records import Update
from engine.i18n import number

_EXACT_FIGURES = 8  # a value that has no more than these is shown whole
FEWEST_FIGURES = 4
MAX_FIGURES = 15


class Figures(NamedTuple):
    old: str
    reward: str
    ahead: str
    alpha: str
    gamma: str
    trace: str
    target: str
    td_error: str
    new: str
    exact: bool
    places: int  # after the decimal point

    @property
    def sign(self) -> str:
        return "=" if self.exact else "≈"


def figures_of(update: Update, trace: float = 1.0) -> Figures:
    """The shortest figures for which target, TD error and new value all follow from the rounded inputs."""
    target = update.old if update.target is None else update.target
    values = (update.old, update.reward, update.ahead, target, update.new)
    size = math.floor(math.log10(max(map(abs, values)) or 1)) + 1
    size = 2 if 2 < size <= 4 else size  # a value in the hundreds still gets its two decimals
    if all(map(is_short, values)) and (whole := _try(update, trace, values, max(13 - size, 0), 13, 0)[0]).exact:
        return whole
    for figures, more in itertools.product(range(FEWEST_FIGURES, MAX_FIGURES - 1), (0, 1)):
        shown, adds_up = _try(update, trace, values, max(figures - size, 0), figures, more)
        shows_change = update.new == update.old or abs(update.new - update.old) >= 10.0 ** (more - shown.places)
        if adds_up and (shows_change or figures >= 6):
            break
    return shown


def is_short(value: float) -> bool:
    """Whether a value has so few figures, but for the arithmetic's own dust, that it can be shown whole."""
    return float(f"{value:.13g}") == float(f"{value:.{_EXACT_FIGURES}g}")


def _try(
    update: Update, trace: float, values: tuple[float, ...], places: int, figures: int, more: int
) -> tuple[Figures, bool]:
    """The results to so many places, what they come from a little `more` exactly; and whether the sums come out."""
    old, reward, ahead = (round(Fraction(value), places + more) for value in values[:3])
    target, new = (round(Fraction(value), places) for value in values[3:])
    alpha, weight = (Fraction(f"{rate:.{figures + 2 * more}g}") for rate in (update.alpha, trace))
    alpha = Fraction(1, round(1 / update.alpha)) if update.by_count and update.alpha else alpha
    gamma = Fraction(f"{update.gamma:.{max(figures + 2 * more, 6)}g}")
    summed = reward + gamma * ahead
    errors = [summed - target, *(old + alpha * weight * (either - old) - new for either in (summed, target))]
    shown = (old, reward, ahead, alpha, gamma, weight, target, target - old, new)
    texts = [number(float(value), MAX_FIGURES) for value in shown]
    texts[3] = str(alpha) if update.by_count else texts[3]
    return Figures._make([*texts, not any(errors), places + more]), max(map(abs, errors)) < Fraction(1, 2 * 10**places)


def rounded(value: float, places: int) -> str:
    return number(round(value, places), MAX_FIGURES)


def bracketed(text: str) -> str:
    """A negative number that follows a sign is put in brackets."""
    return f"({text})" if text.startswith("−") else text
