"""Which of an algorithm's usual mistakes gives a wrong answer."""

from engine.algorithms.base.mistakes import Mistakes, ShownRow
from engine.algorithms.registry import LEARNERS
from engine.core.records import StepRecord, Update
from engine.i18n import N_, tr

_ADDED_TWICE = N_("The old value is added twice: write either `Q += change` or `Q = Q + change`.")
_BRACKET_MISSING = N_("A bracket is missing: α multiplies the whole target, r + γ · ahead.")


def typing_mistakes(step: StepRecord) -> Mistakes:
    """The slips of typing an update as code, each with the new value that comes of it."""
    yield _ADDED_TWICE, step.old + step.new
    yield _BRACKET_MISSING, step.old + step.alpha * (step.reward - step.old) + step.gamma * step.next_value


def answer_tolerance(update: Update, decimals: int) -> float:
    """How far from the new value an answer may be: it must match to the decimals typed, and those show the change."""
    moved = abs(update.new - update.old) or 1.0
    return max(min(0.5 * 10.0**-decimals, 0.05 * moved), 1e-9 * abs(update.new)) * 1.001


def diagnose(step: StepRecord, answer: float, tolerance: float) -> str | None:
    """The likeliest mistake behind an answer for the new value. None if it is right, or if none gives it."""
    return next(iter(mistakes_behind(step, answer, tolerance)), None)


def mistakes_behind(step: StepRecord, answer: float, tolerance: float, shown: ShownRow | None = None) -> list[str]:
    """Every mistake that gives this wrong answer for the update on show, the likeliest first."""
    if step.update is None or abs(answer - step.update.new) <= tolerance:
        return []
    mistakes = LEARNERS[step.algorithm].mistakes(step, shown)
    found = [mistake for mistake, value in mistakes if abs(answer - value) <= tolerance]
    return [tr(mistake) for mistake in dict.fromkeys(found)]
