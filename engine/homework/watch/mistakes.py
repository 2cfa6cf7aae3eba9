"""The mistakes behind wrong values: the algorithm's own, and those that only a whole loop can make."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.mistakes import (
    FROM_OWN_STATE,
    TAKES_ANOTHER_ACTION,
    TAKES_THE_MAX_KEY,
    UNCHANGED,
    Mistakes,
    ShownRow,
    next_values,
    toward,
)
from engine.algorithms.base.td import CUT_OFF_AS_TERMINAL
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Ints
from engine.core.records import StepRecord
from engine.homework.mistakes import typing_mistakes
from engine.homework.watch.fit import Fit
from engine.homework.watch.steps import UNKNOWN_ACTION, Steps
from engine.i18n import N_, number, tr

LAST_STEP_MISSED = N_("The last step of an episode is never learned from. Does the loop break before the update?")
_ONLY_LAST_STEP = N_("Only the last step of each episode is learned from. The update belongs inside the loop of steps.")
_ACTION_KEPT = N_("The action never changes within an episode: after the update, set action = next_action.")
_SAME_ACTION = N_("This looks ahead to Q(s′,a), with the action that was just taken.")
_NEVER_AHEAD = N_(
    "No update uses the next state's value. Is it missing from the sum, or is the test of the end the wrong way round?"
)
_ADVICE = {
    TAKES_ANOTHER_ACTION: N_("Choose a′ once: use it in the update, and then take it. Do not choose again."),
    CUT_OFF_AS_TERMINAL: N_("Drop the γ term only if terminated. Use terminated or truncated only to end the loop."),
}
_VOTERS = 40  # wrong updates that each mistake is tried on
_MAJORITY = 0.6  # of them, where the rates are known only roughly
_NO_COINCIDENCE = 30  # steps
_MIN_ALIKE = 10  # wrong updates that one mistake must give, to be preferred to a decay


class Finding(NamedTuple):
    """A wrong step, by its index, and its mistake."""

    step: int
    mistake: str

    @classmethod
    def worded(cls, step: int, mistake: str) -> "Finding":
        """In the user's language, with the mistake's usual cause in a loop."""
        sentences = [tr(text) for text in (mistake, _ADVICE.get(mistake)) if text]
        return cls(int(step), " ".join(sentences))


def loop_mistake(fit: Fit, wrong: Ints) -> str | None:
    """A mistake that shows in which steps are learned from, or in which actions are taken."""
    steps = fit.steps
    missed = wrong[~steps.changed[wrong]]
    goes_on = steps.learns & (steps.next_action != UNKNOWN_ACTION)
    if len(missed) and steps.terminated[missed].all() and not steps.changed[steps.terminated].any():
        return tr(LAST_STEP_MISSED)
    # With no other updates to show γ, it may be 1.
    if not steps.changed[goes_on].any() and replace(fit, gamma=1.0).is_due[missed].any():
        return tr(_ONLY_LAST_STEP)
    keeps_its_action = (steps.next_action == steps.action)[goes_on].all()
    if keeps_its_action and np.count_nonzero(goes_on) >= _NO_COINCIDENCE:
        return tr(_ACTION_KEPT)
    return None


def other_reward(fit: Fit, wrong: Ints) -> str | None:
    """A sentence, if one other reward would make right all the wrong steps that paid the same as the first."""
    steps = fit.steps
    alike = wrong[(steps.reward[wrong] == steps.reward[wrong[0]]) & steps.changed[wrong]]
    alike = alike[steps.terminated[alike] == steps.terminated[wrong[0]]]
    rewards = steps.reward + steps.change / fit.alpha.bounds.high - fit.td_errors.high
    alike = alike[np.isfinite(rewards[alike])]
    if len(alike) < 3 or not np.allclose(rewards[alike], rewards[alike[0]], rtol=1e-3):
        return None
    return tr(
        "This fits a reward of {used}, but the environment paid {paid}. "
        "If the loop changes rewards on purpose, do that in a wrapper, and watch the wrapped environment.",
        used=number(rewards[alike[0]], 4),
        paid=number(steps.reward[alike[0]]),
    )


def mistakes_at(record: StepRecord, steps: Steps, index: int) -> Mistakes:
    """Each mistake with the value that it gives, the likeliest first. `record` is the engine's for that step."""
    update = record.updates[0]
    taken = None
    if steps.next_action[index] != UNKNOWN_ACTION:
        taken = float(steps.next_row[index, steps.next_action[index]])
    yield from LEARNERS[record.algorithm].mistakes(record, ShownRow(next_values(record), taken))
    yield from typing_mistakes(record)
    if not record.terminal:
        own_row = steps.row[index]
        own_value = np.nanmax(own_row) if record.next_action is None else own_row[record.next_action]
        yield FROM_OWN_STATE, toward(update, record.reward + record.gamma * own_value)
        yield _SAME_ACTION, toward(update, record.reward + record.gamma * steps.next_row[index, record.action])
        yield TAKES_THE_MAX_KEY, toward(update, record.reward + record.gamma * (len(own_row) - 1))


def find_mistake(fit: Fit, wrong: Ints) -> Finding | None:
    """The first wrong step, and the mistake that gives every wrong value at steps of its kind.

    Terminal steps, cut-offs and the others are taken apart, since a loop has a branch for each. Where the rates are
    known only roughly, a right step may seem wrong. So there the mistake need give only most of the values, and the
    step is the first that it gives.
    """
    steps = fit.steps
    first = wrong[0]
    is_alike = (steps.terminated[wrong] == steps.terminated[first]) & (steps.cut_off[wrong] == steps.cut_off[first])
    alike = wrong[is_alike][:_VOTERS]
    voters = np.union1d(alike, wrong[:_VOTERS])
    behind = {int(step): _mistakes_behind(fit, int(step)) for step in voters}
    votes = Counter(mistake for mistakes in behind.values() for mistake in mistakes)
    candidates = [mistake for mistake in behind[first] if all(mistake in behind[step] for step in alike)]
    if len(alike) >= 10 and _SAME_ACTION in candidates:  # it says more than "another action" does
        return Finding.worded(first, _SAME_ACTION)
    if fit.mistake in candidates:
        return Finding.worded(first, fit.mistake)
    if candidates:
        return Finding.worded(first, max(candidates, key=votes.__getitem__))
    is_rough = fit.alpha.cost > 0 or fit.epsilon.cost > 0 or steps.is_guessed[voters].any()
    for mistake, count in votes.most_common(1):
        if is_rough and count >= _MAJORITY * len(voters):
            return Finding.worded(next(step for step in behind if mistake in behind[step]), mistake)
    return None


def is_one_mistake(fit: Fit) -> bool:
    """Whether one mistake gives the updates all along the run: many that miss the rule, and also those that meet it."""
    steps = fit.steps
    telling = steps.tells_rates & ~steps.terminated
    missed = np.flatnonzero(telling & ~fit.agrees)
    if len(missed) < _MIN_ALIKE:
        return False
    shared = set(_mistakes_behind(fit, int(missed[0]))) - {UNCHANGED}
    for chosen in (missed, np.flatnonzero(telling & fit.agrees)):
        for step in chosen[:: max(1, len(chosen) // _VOTERS)].tolist():
            if not shared:
                return False
            gives = _mistakes_tried(fit, step)
            shared = {mistake for mistake in shared if gives.get(mistake, fit.agrees[step])}
    return bool(shared)


def with_other_causes(finding: Finding, fit: Fit) -> str:
    """A finding's mistake. Several mistakes put 0 for every next value, and the updates cannot tell them apart."""
    steps = fit.steps
    goes_on = steps.is_usable & steps.learns & ~steps.terminated & ~steps.cut_off
    if fit.is_wrong[goes_on].any() and replace(fit, gamma=0.0).agrees[goes_on].all():
        return f"{finding.mistake} {tr(_NEVER_AHEAD)}"
    return finding.mistake


def _mistakes_behind(fit: Fit, index: int) -> list[str]:
    return [mistake for mistake, gives in _mistakes_tried(fit, index).items() if gives]


def _mistakes_tried(fit: Fit, index: int) -> dict[str, bool]:
    """Each mistake that a step allows, and whether it gives the new value for some rates within their bounds."""
    step = fit.steps.select(np.array([index]))
    alphas = np.unique([bound[index] for bound in fit.alpha.bounds])
    copies = step.select(np.zeros(len(alphas), np.int64))
    tried: list[list[tuple[str, float]]] = []
    for epsilon in np.unique([bound[index] for bound in fit.epsilon.bounds]).tolist():
        records, _ = fit.rule.records(copies, alpha=alphas, gamma=fit.gamma, epsilon=epsilon)
        tried += [list(mistakes_at(record, step, 0)) for record in records]
    gives: dict[str, bool] = {}
    for same_mistake in zip(*tried, strict=True):
        values = [value for _, value in same_mistake]
        tolerance = step.tolerance[0] + 1e-6 * abs(step.new[0])
        mistake = same_mistake[0][0]
        if not gives.get(mistake):
            gives.pop(mistake, None)  # so that it is ranked by the form that fits
            gives[mistake] = min(values) - tolerance <= step.new[0] <= max(values) + tolerance
    return gives
