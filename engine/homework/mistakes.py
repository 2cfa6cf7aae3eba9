"""The mistakes that people make in an update, and which of them gives a wrong answer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from engine.core.records import Update
from engine.i18n import N_, tr

Mistakes = Iterator[tuple[str, float]]  # what went wrong, and the number that comes of it


class NextRow(NamedTuple):
    """What a student's code is given of the next state, beyond what the update records."""

    values: list[float]  # with a number for every action, available or not
    taken: float | None  # the value of the action that is taken next


def diagnose(update: Update, answer: float, tolerance: float) -> str | None:
    """The likeliest mistake behind an answer for the new value. None if it is right, or if none gives it."""
    return next(iter(mistakes_behind(update, answer, tolerance)), None)


def mistakes_behind(update: Update, answer: float, tolerance: float, row: NextRow | None = None) -> list[str]:
    """Every mistake that gives this wrong answer, the likeliest first."""
    if update.target is None or abs(answer - update.new) <= tolerance:
        return []
    found = [mistake for mistake, value in _mistakes(update, update.target, row) if abs(answer - value) <= tolerance]
    return [tr(mistake) for mistake in dict.fromkeys(found)]


def _mistakes(update: Update, target: float, row: NextRow | None) -> Mistakes:
    old = update.old
    reward = update.reward
    ahead = update.ahead
    alpha = update.alpha
    gamma = update.gamma

    def toward(wrong_target: float) -> float:
        return old + alpha * (wrong_target - old)

    yield N_("α is missing: this is the target itself. The value moves only a share α of the way to it."), target
    yield N_("γ is missing: what lies ahead must be multiplied by γ."), toward(reward + ahead)
    for mistake, wrong_ahead in _wrong_aheads(update, row):
        yield mistake, toward(reward + gamma * wrong_ahead)
    yield N_("The old value is not subtracted: α multiplies target − old, not the target."), old + alpha * target
    yield N_("The reward is missing from the target."), toward(gamma * ahead)
    yield N_("The old value is not added back: this is only the change."), alpha * (target - old)
    yield N_("The old value is dropped: the new one keeps a share 1 − α of it."), alpha * target
    yield N_("γ multiplies the reward too. It discounts only what lies ahead."), toward(gamma * (reward + ahead))
    yield N_("α and γ are swapped."), old + gamma * (reward + alpha * ahead - old)
    yield N_("α and 1 − α are swapped: α weighs the target."), alpha * old + (1 - alpha) * target
    yield N_("The error has the wrong sign: it is target − old."), old - alpha * (target - old)
    yield N_("The reward has the wrong sign."), toward(gamma * ahead - reward)
    yield (
        N_("The old value is taken away twice: use either 1 − α or − old, not both."),
        (1 - alpha) * old + alpha * (target - old),
    )
    for misbracketed in (old + alpha * (reward + gamma * (ahead - old)), alpha * reward + gamma * ahead):
        yield N_("A bracket is misplaced: it is old + α · (r + γ · ahead − old)."), misbracketed
    yield N_("The value has not changed: this is the old one."), old


def _wrong_aheads(update: Update, row: NextRow | None) -> Mistakes:
    """What may have been looked ahead to in place of the right thing."""
    fan = [value for value in update.fan.tolist() if not math.isnan(value)]
    if update.terminal:
        past_the_end = N_("The next state is terminal, so nothing lies ahead: the target is the reward alone.")
        yield from ((past_the_end, value) for value in (*fan, update.old))
        return
    if update.cut_off:
        yield N_("A cut-off is not a terminal state: the next state still has its value."), 0.0
    chooses = not update.rule.predicts and not update.rule.doubled
    if chooses:
        yield from _wrong_choices(update, fan, row)
    yield N_("Nothing is looked ahead to: the target needs the next state's value too."), 0.0
    yield N_("This looks ahead from the state that was left, not from the next state."), update.old
    if chooses:
        yield from _argmaxes(update, fan, row)


def _argmaxes(update: Update, fan: list[float], row: NextRow | None) -> Mistakes:
    """The best action's index in place of its value, among the available actions or in the whole row."""
    mistake = N_("This takes the argmax, which is the best action's index. The update needs its value, the max.")
    rows = [fan] if row is None else [fan, row.values]
    for values in rows:
        index = values.index(max(values))
        yield mistake, index
        if not update.rule.off_policy and not update.rule.needs_next_action:
            yield mistake, (1 - update.epsilon) * index + update.epsilon * sum(values) / len(values)


def _wrong_choices(update: Update, fan: list[float], row: NextRow | None) -> Mistakes:
    rule = update.rule
    best = max(fan)
    worst = min(fan)
    mean = sum(fan) / len(fan)
    the_min = N_("This takes the min of the next values, not their max.")
    if rule.off_policy and not update.soft_max:
        if best < 0:
            yield N_("The max has counted a 0: an action that is not available, or a search that starts at 0."), 0.0
        as_sarsa = N_("This looks ahead to one action's value, as SARSA does. Q-learning takes the max.")
        if row is None:
            # One typed answer tells the min from any other action only if it stands out among several.
            if len(fan) > 2 and fan.count(worst) == 1:
                yield the_min, worst
            yield from ((as_sarsa, value) for value in fan)
        else:
            if row.taken is not None:
                yield as_sarsa, row.taken
            yield the_min, worst
            yield the_min, min(row.values)
            not_the_best = N_("This looks ahead to an action that is not the best. Q-learning takes the max.")
            yield from ((not_the_best, value) for value in fan)
        yield N_("This takes the mean of the next values, not their max."), mean
    elif rule.needs_next_action:
        yield N_("This takes the max, as Q-learning does. SARSA uses the action that is really taken next."), best
        yield from ((N_("This looks ahead to another action than the one taken next."), value) for value in fan)
    else:
        yield N_("This takes the max. Here every next action counts, each by its weight."), best
        yield N_("This takes the plain mean. Each next action counts by its own weight."), mean
        if update.behaviour == "epsilon-greedy" and not update.soft_max and len(fan) > 1:
            others = (sum(fan) - best) / (len(fan) - 1)
            mistake = N_("Exploring picks among all the available actions, the best included.")
            yield mistake, best + update.epsilon * (others - best)
            yield mistake, best + update.epsilon * (sum(fan) / len(update.fan) - best)
            yield the_min, worst + update.epsilon * (mean - worst)
