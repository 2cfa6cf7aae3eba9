"""The slips that people make in an update, and which of them gives a wrong answer."""

import math
from collections.abc import Iterator

from engine.core.records import Update
from engine.i18n import N_, tr

Slips = Iterator[tuple[str, float]]  # what went wrong, and the number that comes of it


def diagnose(update: Update, answer: float, tolerance: float) -> str | None:
    """The likeliest slip behind an answer for the new value. None if it is right, or if no known slip gives it."""
    return next(iter(slips_behind(update, answer, tolerance)), None)


def slips_behind(update: Update, answer: float, tolerance: float) -> list[str]:
    """Every slip that gives this wrong answer, the likeliest first."""
    if update.target is None or abs(answer - update.new) <= tolerance:
        return []
    found = [slip for slip, value in _slips(update, update.target) if abs(answer - value) <= tolerance]
    return [tr(slip) for slip in dict.fromkeys(found)]


def _slips(update: Update, target: float) -> Slips:
    old = update.old
    reward = update.reward
    ahead = update.ahead
    alpha = update.alpha
    gamma = update.gamma

    def toward(wrong_target: float) -> float:
        return old + alpha * (wrong_target - old)

    yield N_("α is missing: this is the target itself. The value moves only a share α of the way to it."), target
    yield N_("γ is missing: what lies ahead must be multiplied by γ."), toward(reward + ahead)
    for slip, wrong_ahead in _wrong_aheads(update):
        yield slip, toward(reward + gamma * wrong_ahead)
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


def _wrong_aheads(update: Update) -> Slips:
    """What may have been looked ahead to in place of the right thing."""
    fan = [value for value in update.fan.tolist() if not math.isnan(value)]
    if update.terminal:
        past_the_end = N_("The next state is terminal, so nothing lies ahead: the target is the reward alone.")
        yield from ((past_the_end, value) for value in (*fan, update.old))
        return
    if update.cut_off:
        yield N_("A cut-off is not a terminal state: the next state still has its value."), 0.0
    if not update.rule.predicts and not update.rule.doubled:
        yield from _wrong_choices(update, fan)
    yield N_("Nothing is looked ahead to: the target needs the next state's value too."), 0.0
    yield N_("This looks ahead from the state that was left, not from the next state."), update.old


def _wrong_choices(update: Update, fan: list[float]) -> Slips:
    rule = update.rule
    best = max(fan)
    mean = sum(fan) / len(fan)
    if rule.off_policy and not update.soft_max:
        if best < 0:
            yield N_("The max has counted a 0: an action that is not available, or a search that starts at 0."), 0.0
        not_the_max = N_("This looks ahead to one action's value, as SARSA does. Q-learning takes the max.")
        yield from ((not_the_max, value) for value in fan)
        yield N_("This takes the mean of the next values, not their max."), mean
    elif rule.needs_next_action:
        yield N_("This takes the max, as Q-learning does. SARSA uses the action that is really taken next."), best
        yield from ((N_("This looks ahead to another action than the one taken next."), value) for value in fan)
    else:
        yield N_("This takes the max. Here every next action counts, each by its weight."), best
        yield N_("This takes the plain mean. Each next action counts by its own weight."), mean
        if update.behaviour == "epsilon-greedy" and not update.soft_max and len(fan) > 1:
            others = (sum(fan) - best) / (len(fan) - 1)
            slip = N_("Exploring picks among all the available actions, the best included.")
            yield slip, best + update.epsilon * (others - best)
            yield slip, best + update.epsilon * (sum(fan) / len(update.fan) - best)
