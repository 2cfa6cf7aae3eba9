"""Rounding an update's numbers so that the sum on show comes out right when a student checks it."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from engine.core.records import StepRecord, Update
from engine.i18n import language, list_separator, number

FEWEST_FIGURES = 4
MAX_FIGURES = 15
_EXACT_FIGURES = 8  # a value that has no more than these is shown whole
_MAX_LISTED = 8


class Figures(NamedTuple):
    """The numbers of new = old + α · (reward + γ · next value − old) · trace, as they are shown."""

    old: str
    reward: str
    next_value: str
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


class _Sum(NamedTuple):
    """The same numbers, unrounded."""

    update: Update
    reward: float
    next_value: float
    gamma: float
    by_count: bool
    result: Literal["new value", "TD error", "target"]  # of the sum on show: on a table, with features, in a network


def figures_of_step(step: StepRecord) -> Figures:
    """The figures of a step's own update. If it made none at once, they are those that a one-step update would have."""
    update = step.update
    if update is None or update.delay != 0:
        target = step.reward + step.gamma * step.next_value
        update = Update(
            step.state, step.action, step.old, target, step.old + step.alpha * (target - step.old), step.alpha
        )
    return _figures_in(step, update, step.reward, step.next_value)


def figures_toward(step: StepRecord, update: Update) -> Figures:
    """The figures of one of a step's updates, with its target taken as one number."""
    return _figures_in(step, update, update.target, 0.0)


def figures_of_target(update: Update, reward: float, next_value: float, gamma: float) -> Figures:
    """The figures of a network's update, whose new value follows from no sum."""
    update = update._replace(target=reward + gamma * next_value)  # the network's own has single precision
    return _figures(_Sum(update, reward, next_value, gamma, False, "target"), language())


def _figures_in(step: StepRecord, update: Update, reward: float, next_value: float) -> Figures:
    numbers = _Sum(update, reward, next_value, step.gamma, step.by_count, "TD error" if step.features else "new value")
    return _figures(numbers, language())


@functools.lru_cache(16)  # one explanation asks several times
def _figures(numbers: _Sum, in_language: str) -> Figures:
    """The shortest figures for which target, TD error and new value all follow from the rounded inputs."""
    update = numbers.update
    values = (update.old, numbers.reward, numbers.next_value, update.target, update.new)
    whole_digits = math.floor(math.log10(max(map(abs, values)) or 1)) + 1
    if 2 < whole_digits <= 4:  # a value in the hundreds still gets its two decimals
        whole_digits = 2
    if all(map(is_short, values)):
        shown, _ = _rounded(numbers, places=_places(13, whole_digits), figures=13, more=0)
        if shown.exact:
            return shown
    change = abs(update.new - update.old)
    for figures, more in itertools.product(range(FEWEST_FIGURES, MAX_FIGURES - 1), (0, 1)):
        shown, adds_up = _rounded(numbers, places=_places(figures, whole_digits), figures=figures, more=more)
        shows_change = change == 0 or change >= 10.0 ** (more - shown.places)
        if adds_up and (shows_change or figures >= 6):
            break
    return shown


def _rounded(numbers: _Sum, *, places: int, figures: int, more: int) -> tuple[Figures, bool]:
    """The results rounded to `places` and the inputs to `more` places beyond that; and whether the sums then hold."""
    update = numbers.update
    old = round(Fraction(update.old), places + more)
    reward = round(Fraction(numbers.reward), places + more)
    if places < 0:  # the values have diverged, and dwarf it
        reward = Fraction(f"{numbers.reward:.{figures}g}")
    next_value = round(Fraction(numbers.next_value), places + more)
    target = round(Fraction(update.target), places)
    new = round(Fraction(update.new), places)
    rate_figures = figures + 2 * more
    trace = Fraction(f"{update.trace:.{rate_figures}g}")
    gamma = Fraction(f"{numbers.gamma:.{max(rate_figures, 6)}g}")
    alpha = Fraction(f"{update.alpha:.{rate_figures}g}")
    as_fraction = numbers.by_count and update.alpha > 0 and update.alpha == 1 / round(1 / update.alpha)
    if as_fraction:
        alpha = Fraction(1, round(1 / update.alpha))
    summed = reward + gamma * next_value
    errors = [summed - target, *(old + alpha * trace * (either - old) - new for either in (summed, target))]
    td_error = target - old
    is_whole = True
    if numbers.result == "TD error":
        td_error = round(Fraction(update.td_error), places)
        errors = [summed - old - td_error]
        is_whole = math.isclose(td_error, update.td_error, abs_tol=1e-12)  # the weights' sums may show more of it
    elif numbers.result == "target":
        errors = [summed - target]
    shown = Figures(
        old=_whole(old),
        reward=_whole(reward),
        next_value=_whole(next_value),
        alpha=str(alpha) if as_fraction else _whole(alpha),
        gamma=_whole(gamma),
        trace=_whole(trace),
        target=_whole(target),
        td_error=_whole(td_error),
        new=_whole(new),
        exact=is_whole and not any(errors),
        places=places + more,
    )
    return shown, max(map(abs, errors)) < _half_unit(places)


def product_figures(
    values: Sequence[float], result: float, formula: Callable[..., Fraction], whole: int = _EXACT_FIGURES
) -> tuple[list[str], str, str]:
    """The values, rounded as far as the formula still gives the rounded result; that result; and `=` or `≈`.

    A value that has no more than `whole` figures is not rounded.
    """
    whole_digits = math.floor(math.log10(abs(result) or 1)) + 1
    for figures in range(FEWEST_FIGURES, MAX_FIGURES):
        shown = [Fraction(f"{value:.{whole if is_short(value, whole) else figures}g}") for value in values]
        worked = formula(*shown)
        if is_short(result) and worked == Fraction(f"{result:.13g}"):
            return list(map(_whole, shown)), _whole(worked), "="
        places = _places(FEWEST_FIGURES + (figures - FEWEST_FIGURES) // 2, whole_digits)
        new = round(Fraction(result), places)
        if abs(worked - new) < _half_unit(places) and (new != round(shown[0], places) or figures >= 10):
            break
    return list(map(_whole, shown)), _whole(new), "≈"


def _places(figures: int, whole_digits: int) -> int:
    """The decimal places that give so many figures. Whole digits are all kept, unless the values have diverged."""
    if whole_digits > MAX_FIGURES:
        return figures - whole_digits
    return max(figures - whole_digits, 0)


def _half_unit(places: int) -> Fraction:
    return Fraction(10) ** -places / 2


def _whole(value: Fraction) -> str:
    return number(float(value), MAX_FIGURES)


def is_short(value: float, figures: int = _EXACT_FIGURES) -> bool:
    """Whether a value has so few figures, apart from floating-point error, that it can be shown whole."""
    return float(f"{value:.13g}") == float(f"{value:.{figures}g}")


def rounded(value: float, places: int) -> str:
    """A value to so many decimal places, with no trailing zeros."""
    return number(round(value, places), MAX_FIGURES)


def bracketed(text: str) -> str:
    """A negative number that follows a sign is put in brackets."""
    return f"({text})" if text.startswith("−") else text


def equals_sign(*values: float) -> str:
    """`=` if `number` shows each of these whole, and otherwise `≈`."""
    return "=" if all(number(value) == number(value, 13) for value in values) else "≈"


def listed_figures(values: Sequence[float], next_value: float, shown: Figures) -> str:
    """The values of the next state's actions, rounded as the next value is."""
    texts = []
    for value in values:
        if value == next_value:
            texts.append(shown.next_value)
        elif shown.exact:
            texts.append(number(value, 5))
        else:
            texts.append(rounded(value, shown.places))
    return short_list(texts)


def short_list(numbers: Sequence[str]) -> str:
    """The first few numbers, with a separator that is not the decimal mark."""
    shown = list(numbers[:_MAX_LISTED])
    if len(numbers) > _MAX_LISTED:
        shown.append("…")
    return f"{list_separator()} ".join(shown)
