"""Judging a recorded loop: which steps are wrong, which is the first, and what in the loop is the likely cause."""

from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.base.mistakes import UNCHANGED
from engine.core.mdp import Ints
from engine.homework.watch.excuses import could_be_right
from engine.homework.watch.fit import Fit
from engine.homework.watch.inference import Given, infer
from engine.homework.watch.mistakes import (
    LAST_STEP_MISSED,
    find_mistake,
    is_one_mistake,
    loop_mistake,
    other_reward,
    with_other_causes,
)
from engine.homework.watch.rates import Rate, Schedule
from engine.homework.watch.steps import Recording, StrayChange
from engine.homework.watch.strays import is_one_step_late, misplaced_updates, stray_mistake
from engine.i18n import N_, tr

_MANY_STRAYS = 5
_ENOUGH_UPDATES = 40  # that look ahead, to tell a mistake from another rule or other rates
_ENOUGH_FOR_A_DECAY = 400  # the same, where a rate was fitted with some freedom
_NO_COINCIDENCE = 5  # updates
_INTEGERS = N_("The table holds whole numbers, so every new value loses its fraction. Make it with dtype=float.")
_ONLY_OWN_ENTRY = N_("Only Q(s,a) may change: the entry of the state that was left and the action that was taken.")

# Why a loop may be neither right nor wrong
_NEVER_CHANGES = N_(
    "The table never changes. Is the new value stored in it? "
    "If the loop makes a new table, give a function that returns it: watch(env, lambda: Q)."
)
_OTHER_KEYS = N_(
    "The table has no entry Q[state][action] or Q[state, action] for observations such as {state}. "
    "If the loop turns them into other keys, do that in an ObservationWrapper, and watch the wrapped environment."
)
_DEFAULT_UNKNOWN = N_(
    "The updates do not fit if an entry that the dict lacks counts as 0. "
    "If it has another value, fill the dict before the loop, or use a defaultdict."
)
_NOT_ONE_STEP = N_(
    "The loop changes other entries than that of the step just taken, as Monte Carlo, n-step methods, "
    "traces and planning do. If it is meant to be a one-step method, name it: report(algorithm=...)."
)
_LATE = N_("Each update is made only after the next step. To have it checked, make it before the next env.step.")
_NO_RULE_FITS = N_(
    "No one-step rule fits most of the updates. "
    "To see the first that differs, say what the loop should do: report(algorithm=..., alpha=..., gamma=...)."
)
_TOO_FEW = N_(
    "The updates are too few to tell a mistake from another algorithm or other rates. "
    "Run more episodes, or keep the rates constant and give all the settings to report."
)
_DECAYED_UNSEEN = N_("α is less than the one given. That is right only if it decayed before the first update.")
_RATE_UNCLEAR = N_(
    "Each update moves toward its target, but the rates follow no clear schedule. "
    "Run more episodes, or keep the rates constant and give them to report."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Diagnosis:
    """What is wrong with a loop, if anything. With a `doubt` it could not be judged, and nothing is called wrong."""

    fit: Fit
    wrong: int = 0  # updates, as far as they were counted
    step: int | None = None  # the index of the first
    stray: StrayChange | None = None  # if that step changed another entry
    mistake: str | None = None
    other_fit: Fit | None = None  # other settings than those given, under which the loop is right
    doubt: str | None = None


def diagnose(recording: Recording, given: Given) -> Diagnosis:
    """Hold a recording against the rule and rates that are given, and those that fit best for the rest."""
    steps = recording.steps
    inferred = infer(misplaced_updates(recording), given)
    fit = replace(inferred, steps=steps)
    if not steps.learns.any():
        return _without_learning(recording, fit)
    wrong = np.flatnonzero(fit.is_wrong)
    strays = recording.strays
    if strays and (len(strays) >= _MANY_STRAYS or not fit.is_wrong[: strays[0].step].any()):
        return _with_stray(recording, replace(inferred, mistake=None), wrong, given)
    if not len(wrong):
        return Diagnosis(fit=fit)
    if recording.holds_integers:
        return Diagnosis(fit=fit, wrong=len(wrong), step=int(wrong[0]), mistake=tr(_INTEGERS))
    if mistake := loop_mistake(fit, wrong):
        found = Diagnosis(fit=fit, wrong=len(wrong), step=int(wrong[0]), mistake=mistake)
    else:
        found = _with_wrong_values(fit, wrong, given)
    may_be_chance = not steps.cut_off[wrong].all() and not is_one_mistake(fit)
    if found.wrong and (may_be_chance or _rests_on_little(fit, given)) and could_be_right(steps, given, wrong):
        return Diagnosis(fit=fit, doubt=tr(_TOO_FEW))
    return found


def _rests_on_little(fit: Fit, given: Given) -> bool:
    """Whether something was inferred, and from few updates that look ahead."""
    steps = fit.steps
    telling = np.count_nonzero(steps.tells_rates & ~steps.is_guessed & (fit.next_values.greedy.low != 0))
    may_count_otherwise = fit.alpha.formula is not None and not steps.learns.all()  # by leaving out evaluations
    if fit.alpha.cost > 0 or fit.epsilon.cost > 0 or may_count_otherwise:
        return bool(telling < _ENOUGH_FOR_A_DECAY)
    is_inferred = None in (given.algorithm, given.alpha, given.gamma)
    lacks_epsilon = fit.rule.needs_epsilon and given.epsilon is None
    return (is_inferred or lacks_epsilon) and bool(telling < _ENOUGH_UPDATES)


def _without_learning(recording: Recording, fit: Fit) -> Diagnosis:
    steps = recording.steps
    due = np.flatnonzero(fit.is_due & steps.is_usable)
    if not steps.is_usable.any() or recording.has_other_keys:
        return Diagnosis(fit=fit, doubt=tr(_OTHER_KEYS, state=recording.states[0]))
    if not len(due):
        return Diagnosis(fit=fit)
    if recording.holds_integers:
        return Diagnosis(fit=fit, wrong=len(due), step=int(due[0]), mistake=tr(_INTEGERS))
    if steps.terminated[due].all():  # as on a lake, where the only reward comes with the last step
        mistake = f"{tr(LAST_STEP_MISSED)} {tr(_NEVER_CHANGES)}"
        return Diagnosis(fit=fit, wrong=len(due), step=int(due[0]), mistake=mistake)
    return Diagnosis(fit=fit, doubt=tr(_NEVER_CHANGES))


def _with_stray(recording: Recording, fit: Fit, wrong: Ints, given: Given) -> Diagnosis:
    """Another entry than the step's own has changed."""
    strays = recording.strays
    mistake = stray_mistake(recording)
    if mistake is None and is_one_step_late(recording):
        return Diagnosis(fit=fit, doubt=tr(_LATE))
    if mistake is None and given.algorithm is None:
        return Diagnosis(fit=fit, doubt=tr(_NOT_ONE_STEP))
    count = len(np.union1d(wrong, [stray.step for stray in strays]))
    return Diagnosis(fit=fit, wrong=count, step=strays[0].step, stray=strays[0], mistake=mistake or tr(_ONLY_OWN_ENTRY))


def _with_wrong_values(fit: Fit, wrong: Ints, given: Given) -> Diagnosis:
    """Unless a mistake explains them, values are called wrong only if that does not rest on a guess."""
    sure = wrong[~fit.steps.is_guessed[wrong]]
    n_updates = np.count_nonzero(fit.steps.tells_rates)
    alpha, epsilon = given.any_rates(fit.steps)
    with_any_rates = replace(fit, alpha=alpha, epsilon=epsilon)
    is_blip = fit.alpha.cost > 0 and len(wrong) < _NO_COINCIDENCE and not fit.steps.cut_off[wrong].all()
    if is_blip and with_any_rates.agrees[wrong].all():
        return Diagnosis(fit=fit, doubt=tr(_RATE_UNCLEAR))
    finding = find_mistake(fit, sure) if len(sure) and fit.alpha.schedule is not Schedule.FREE else None
    if finding is not None:
        if given.algorithm is None and finding.mistake == tr(UNCHANGED):  # as in half of Double Q-learning's steps
            return Diagnosis(fit=fit, doubt=tr(_NO_RULE_FITS))
        with_guesses = find_mistake(fit, wrong) if len(wrong) > len(sure) else None
        if with_guesses is not None and with_guesses.mistake == finding.mistake:  # so the guesses were right
            finding = with_guesses
            sure = wrong
        borne_out = replace(fit, mistake=finding.mistake)
        return Diagnosis(fit=borne_out, wrong=len(sure), step=finding.step, mistake=with_other_causes(finding, fit))
    fit = replace(fit, mistake=None)
    if not len(sure):
        return Diagnosis(fit=fit, doubt=None if fit.is_sound else tr(_DEFAULT_UNKNOWN))
    found = Diagnosis(fit=fit, wrong=len(sure), step=int(sure[0]))
    if given != Given() and n_updates >= _NO_COINCIDENCE:
        other = infer(fit.steps, Given())
        if other.mistake is None and other.alpha.cost == 0 and not other.is_wrong.any():
            if _may_have_decayed_unseen(fit, other.alpha):
                return Diagnosis(fit=fit, other_fit=other, doubt=tr(_DECAYED_UNSEEN))
            return replace(found, other_fit=other)
    if with_any_rates.agrees[sure].all():
        return Diagnosis(fit=fit, doubt=tr(_RATE_UNCLEAR))
    if mistake := other_reward(fit, sure):
        return replace(found, mistake=mistake)
    if not fit.is_sound and None in (given.algorithm, given.alpha, given.gamma):
        return Diagnosis(fit=fit, doubt=tr(_NO_RULE_FITS))
    return found


def _may_have_decayed_unseen(fit: Fit, alpha: Rate) -> bool:
    """Whether a smaller α makes every update right, and whole episodes went by with nothing to learn."""
    is_smaller = (alpha.bounds.high <= fit.alpha.bounds.low).all()
    return bool(is_smaller and not fit.steps.learns[0] and not replace(fit, alpha=alpha).is_wrong.any())
