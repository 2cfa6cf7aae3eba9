"""Updates that land on the wrong entry, and the mistakes of a loop that send them there."""

from dataclasses import replace

import numpy as np

from engine.homework.watch.steps import UNKNOWN_ACTION, Recording, Steps, StrayChange
from engine.i18n import N_, tr

_NOT_ADVANCED = N_("The state is never advanced: after the update, set state = next_state.")
_NOT_RESET = N_("The state is left over from the last episode: take it from env.reset().")
_ADVANCED_EARLY = N_("The next state's entry is updated. The update is to Q(s,a), so advance the state only after it.")
_ACTION_EARLY = N_("The next action's entry is updated. The update is to Q(s,a), so advance the action only after it.")
_WHOLE_ROW = N_("Every action of the state is updated. Only the one that was taken may be: Q[state][action].")
_OTHER_ACTION = N_("Another action's entry is updated than that of the action given to env.step.")
_SWAPPED = N_("The state and the action are swapped in the index.")
_SHARED_ROW = N_("All the states share one row, as [[0] * n] * m or dict.fromkeys makes them. Give each its own.")
_VOTERS = 60  # stray changes that a mistake has to explain


def misplaced_updates(recording: Recording) -> Steps:
    """The steps, each with the old and new value of the one entry that it changed, even if that was the wrong one."""
    steps = recording.steps
    counts = np.bincount([stray.step for stray in recording.strays], minlength=len(steps))
    alone = [stray for stray in recording.strays if counts[stray.step] == 1 and not steps.changed[stray.step]]
    if not alone:
        return steps
    old = steps.old.copy()
    new = steps.new.copy()
    for stray in alone:
        old[stray.step] = stray.change.old
        new[stray.step] = stray.change.new
    return replace(steps, old=old, new=new, tolerance=np.maximum(steps.tolerance, 1e-6 * np.abs(old)))


def is_one_step_late(recording: Recording) -> bool:
    """Whether each step changes the entry of the step before it, which a right loop may do."""
    steps = recording.steps
    return all(
        stray.step > 0
        and stray.change.state == recording.states[steps.state[stray.step - 1]]
        and stray.change.action == steps.action[stray.step - 1]
        for stray in _voters(recording)
    )


def stray_mistake(recording: Recording) -> str | None:
    """The mistake that accounts for all the first stray changes."""
    behind = [_mistakes_behind(stray, recording) for stray in _voters(recording)]
    return next((tr(mistake) for mistake in behind[0] if all(mistake in others for others in behind)), None)


def _voters(recording: Recording) -> list[StrayChange]:
    exact = [stray for stray in recording.strays if stray.is_exact]
    return (exact or recording.strays)[:_VOTERS]


def _mistakes_behind(stray: StrayChange, recording: Recording) -> list[str]:
    steps = recording.steps
    states = recording.states
    index = stray.step
    entry = (stray.change.state, stray.change.action)
    state = states[steps.state[index]]
    action = int(steps.action[index])
    start = int(np.searchsorted(steps.episode, steps.episode[index]))
    is_instead = not steps.changed[index]
    in_own_row = stray.change.state == state
    could_be_next = steps.next_action[index] in (stray.change.action, UNKNOWN_ACTION)
    in_next_row = stray.change.state == states[steps.next_state[index]]
    fits = {
        _NOT_ADVANCED: is_instead and entry in ((states[steps.state[start]], action), (states[0], action)),
        _NOT_RESET: is_instead and index == start > 0 and entry == (states[steps.next_state[start - 1]], action),
        _ADVANCED_EARLY: is_instead and in_next_row and (stray.change.action == action or could_be_next),
        _ACTION_EARLY: is_instead and in_own_row and could_be_next,
        _OTHER_ACTION: is_instead and in_own_row,
        _WHOLE_ROW: in_own_row and _changes_whole_row(stray, recording),
        _SWAPPED: is_instead and entry == (action, state),
        _SHARED_ROW: recording.shares_rows,
    }
    return [mistake for mistake, does_fit in fits.items() if does_fit]


def _changes_whole_row(stray: StrayChange, recording: Recording) -> bool:
    n_actions = recording.steps.row.shape[1]
    return len(recording.strays_by_step[stray.step]) >= (n_actions - 1) / 2
