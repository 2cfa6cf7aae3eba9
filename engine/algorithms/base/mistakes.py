"""The mistakes that people make in any update, each with the number that comes of it."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.core.records import StepRecord, Update
from engine.i18n import N_

Mistakes = Iterator[tuple[str, float]]  # what went wrong, not yet translated, and the number that it gives
UNCHANGED = N_("The value has not changed: this is the old one.")
ALPHA_MISSING = N_("α is missing: this is the target itself. The value moves only a share α of the way to it.")
GAMMA_MISSING = N_("γ is missing: what lies ahead must be multiplied by γ.")
REWARD_MISSING = N_("The reward is missing from the target.")
OLD_NOT_SUBTRACTED = N_("The old value is not subtracted: α multiplies target − old, not the target.")
OLD_NOT_ADDED = N_("The old value is not added back: this is only the change.")
NOT_DISCOUNTED = N_("The rewards are not discounted: the second counts γ, the third γ², and so on.")
FROM_OWN_STATE = N_("This looks ahead from the state that was left, not from the next state.")
TAKES_THE_MIN = N_("This takes the min of the next values, not their max.")
TAKES_ANOTHER_ACTION = N_("This looks ahead to another action than the one taken next.")
TAKES_THE_MAX_KEY = N_("The max of a dict is that of its keys, the actions. Take the max of its .values().")
TAKES_THE_ARGMAX = N_("This takes the argmax, which is the best action's index. The update needs its value, the max.")


class ShownRow(NamedTuple):
    """What a student's code is given of the next state, beyond what the step records."""

    values: list[float]  # with a number for every action, available or not
    taken: float | None  # the value of the action that is taken next


def next_values(step: StepRecord) -> list[float]:
    """Q(s′,·) for the available actions."""
    return [value for value in step.next_q.tolist() if not math.isnan(value)]


def toward(update: Update, target: float) -> float:
    """The new value that another target would give."""
    return update.old + update.alpha * (target - update.old)


def arithmetic_mistakes(
    update: Update, *, reward: float, gamma: float, next_value: float, wrong_next_values: Iterable[tuple[str, float]]
) -> Mistakes:
    """Wrong new values for an update whose target is reward + γ · next value."""
    old = update.old
    alpha = update.alpha
    target = update.target
    yield ALPHA_MISSING, target
    yield GAMMA_MISSING, toward(update, reward + next_value)
    for mistake, wrong_value in wrong_next_values:
        yield mistake, toward(update, reward + gamma * wrong_value)
    yield OLD_NOT_SUBTRACTED, old + alpha * target
    yield REWARD_MISSING, toward(update, gamma * next_value)
    yield OLD_NOT_ADDED, alpha * (target - old)
    yield N_("The old value is dropped: the new one keeps a share 1 − α of it."), alpha * target
    all_discounted = toward(update, gamma * (reward + next_value))
    yield N_("γ multiplies the reward too. It discounts only what lies ahead."), all_discounted
    yield N_("α and γ are swapped."), old + gamma * (reward + alpha * next_value - old)
    yield N_("α and 1 − α are swapped: α weighs the target."), alpha * old + (1 - alpha) * target
    yield N_("The error has the wrong sign: it is target − old."), old - alpha * (target - old)
    yield N_("The reward has the wrong sign."), toward(update, gamma * next_value - reward)
    subtracted_twice = (1 - alpha) * old + alpha * (target - old)
    yield N_("The old value is taken away twice: use either 1 − α or − old, not both."), subtracted_twice
    bracket = N_("A bracket is misplaced: it is old + α · (r + γ · ahead − old).")
    yield bracket, old + alpha * (reward + gamma * (next_value - old))
    yield bracket, alpha * reward + gamma * next_value
    yield UNCHANGED, old


def argmax_mistakes(step: StepRecord, shown: ShownRow | None) -> Iterator[tuple[list[float], int]]:
    """Each row that an argmax may have been taken of, with that argmax."""
    rows = [next_values(step)]
    if shown is not None:
        rows.append(shown.values)
    for row in rows:
        yield row, row.index(max(row))


def weighted_mean_mistakes(step: StepRecord) -> Mistakes:
    """What people take in place of a weighted mean of Q(s′,·)."""
    values = next_values(step)
    yield N_("This takes the max. Here every next action counts, each by its weight."), max(values)
    yield N_("This takes the plain mean. Each next action counts by its own weight."), sum(values) / len(values)
