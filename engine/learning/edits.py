"""What each edit does to a learner. Every index is checked here, before compiled code can meet it."""

from collections.abc import Mapping

import numpy as np

from engine.algorithms.base.memory import ENTRIES, ROW, Column, Rows
from engine.algorithms.registry import LEARNERS
from engine.commands import (
    ChangeWorld,
    Choose,
    ChooseAfter,
    Configure,
    Edit,
    FixOutcome,
    Improve,
    Place,
    Push,
    SetPolicy,
    SetValue,
)
from engine.core.given_numbers import check_value
from engine.core.layout import NONE
from engine.core.matching import carry_choices, matching
from engine.core.mdp import Ints, World
from engine.core.policy_arrays import as_flags
from engine.core.policy_table import PolicyTable
from engine.core.records import Reason
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.state import LearnerState
from engine.process.values import fit_values
from engine.settings import checked
from engine.worlds.tabular import TabularWorld


def apply(edit: Edit, learner: LearnerState) -> None:
    """Make the edit whole, or raise InputError and change nothing."""
    match edit:
        case Configure(changes):
            _configure(learner, checked(changes))
        case Improve():
            _improve(learner)
        case Choose(action):
            _choose(learner, action)
        case ChooseAfter(action):
            _choose_after(learner, action)
        case FixOutcome():
            _fix_outcome(learner, edit)
        case Place(position):
            _place(learner, position)
        case Push(direction):
            _push(learner, direction)
        case SetValue(state, action, value):
            _set_value(learner, state, action, value)
        case SetPolicy(state, action):
            _set_policy(learner, state, action)
        case ChangeWorld(world):
            _change_world(learner, world)


def _configure(learner: LearnerState, changes: Mapping[str, object]) -> None:
    before = learner.settings
    settings = before.changed(changes)
    if settings.rule.plans:
        raise InputError(tr("A planner cannot take over a learner's run."))
    if settings.representation != before.representation:
        raise InputError(tr("Other features, or a network, need a new run."))
    LEARNERS[settings.algorithm].check_world(learner.world)
    fit_values(learner.values, settings)
    for name in ("alpha", "epsilon"):
        if name in changes:
            learner.run[name] = getattr(settings, name)
    if settings.algorithm != before.algorithm:
        learner.adopt(settings, LEARNERS[settings.algorithm].rows_taken_over(learner.algorithm, learner.memory))
    elif settings.options != before.options:
        learner.adopt(settings, learner.memory.rows())
    else:
        learner.tune(settings)
    if settings.features_off != before.features_off:
        _mark_unstable(learner)
        _choose_again(learner)
    if settings.acts_by != before.acts_by:
        _mark_unstable(learner)
    if learner.steps == 0 and not learner.run["moved_by_hand"]:
        learner.draw_first_step()  # so that a run set up with the sliders is the one that the same options give


def _improve(learner: LearnerState) -> None:
    if learner.settings.rule.learns_v:
        raise InputError(tr("This rule learns no Q, so there is nothing to make the policy greedy about."))
    world = learner.world
    best = as_flags(learner.values.sample(None, learner.steps).best, world.n_actions)
    table = PolicyTable(learner.table.choice[: world.size], learner.table.mixtures)
    beaten = table.beaten(best, world.available)
    table.choice[beaten] = best[beaten].argmax(axis=1)
    if beaten.any():
        _mark_unstable(learner)
    if beaten[learner.state]:
        _choose_again(learner)


def _choose(learner: LearnerState, action: int) -> None:
    learner.world.check_entry(learner.state, action)
    learner.run["action"] = action
    learner.run["reason"] = Reason.MANUAL
    learner.run["moved_by_hand"] = True


def _choose_after(learner: LearnerState, action: int) -> None:
    if not 0 <= action < learner.world.n_actions:
        raise InputError(tr("There is no such action."))
    learner.run["forced_action"] = action


def _fix_outcome(learner: LearnerState, outcome: FixOutcome) -> None:
    world = learner.world
    check_value(outcome.reward)
    can_start = outcome.next_start < 0 or world.can_act(outcome.next_start)
    if not (isinstance(world, TabularWorld) and 0 <= outcome.next_state <= world.end and can_start):
        raise InputError(tr("The agent cannot be placed there."))
    learner.fixed_outcome = outcome


def _place(learner: LearnerState, position: int) -> None:
    if not learner.world.can_act(position):
        raise InputError(tr("The agent cannot be placed there."))
    run = learner.run
    if learner.world.axes:
        learner.motion.now[:] = learner.world.positions_of(np.array([position]))
    run["position"] = position
    run["action"] = NONE
    run["moved_by_hand"] = True
    run["trail_from"] = learner.steps
    run["new_path"] = True
    learner.draw_missing()


def _push(learner: LearnerState, direction: int) -> None:
    if direction not in (-1, 1):
        raise InputError(tr("A push goes to the left or to the right."))
    point = learner.world.pushed(tuple(learner.motion.now.tolist()), direction)
    learner.motion.now[:] = point
    learner.run["position"] = learner.world.cell_of_point(point)
    learner.run["moved_by_hand"] = True
    learner.run["new_path"] = True
    _choose_again(learner)


def _set_value(learner: LearnerState, state: int, action: int, value: float) -> None:
    learner.world.check_entry(state, action)
    check_value(value)
    best_before = _best_actions(learner, state)
    learner.values.set_value(state, action, value)
    learner.algorithm.value_was_set(learner.memory, state, action, value)
    if _best_actions(learner, state) != best_before and not learner.settings.acting.has_table:
        _mark_unstable(learner)
        if state == learner.state:
            _choose_again(learner)


def _best_actions(learner: LearnerState, state: int) -> int:
    return int(learner.values.sample(np.array([state]), learner.steps).best[0])


def _set_policy(learner: LearnerState, state: int, action: int) -> None:
    learner.world.check_entry(state, action)
    learner.table.choice[state] = action
    learner.algorithm.policy_was_set(learner.memory, learner.world, state, action)
    _mark_unstable(learner)
    if state == learner.state and (learner.settings.acting.has_table or learner.algorithm.has_preferences):
        _choose_again(learner)


def _change_world(learner: LearnerState, new: World) -> None:
    """Keep what is known of the states and actions that keep their names."""
    learner.algorithm.check_world(new)
    old = learner.world
    old_values = learner.values
    old_table = learner.table
    run = learner.run
    states, entries = matching(old, new)
    rows = _renumbered(learner, states, entries)
    next_entry = entries[learner.state * old.n_actions + int(run["action"])]
    position = int(states[learner.state]) if learner.position == learner.state and not new.axes else -1

    learner.enter_world(new, learner.settings)
    learner.values.reset(learner.settings.initial_q, learner.settings.seed)
    if type(learner.values) is type(old_values):
        learner.values.carry_over(old_values, states, entries)
    carry_choices(entries, old, old_table.choice, new, learner.table.choice)
    if new.max_steps:
        run["episode_steps"] = min(run["episode_steps"], new.max_steps - 1)
    learner.adopt(learner.settings, rows)
    learner.algorithm.world_was_changed(learner.memory, learner.values)

    run["position"] = NONE
    run["action"] = NONE
    if new.can_act(position):
        run["position"] = position
        if next_entry >= 0:
            run["action"] = next_entry % new.n_actions
    run["forced_action"] = NONE
    run["new_path"] = True
    _forget_last_step(learner)
    _mark_unstable(learner)
    learner.draw_missing()


def _renumbered(learner: LearnerState, states: Ints, entries: Ints) -> Rows:
    """The memory's rows with the new world's numbers, less those that name something that it lacks."""
    rows = dict(learner.memory.rows())
    rows[ENTRIES] = entries[rows[ENTRIES]]
    columns = {ENTRIES: Column(), **learner.algorithm.memory_columns}
    kept = {ROW: rows[ENTRIES] >= 0}
    for name, column in columns.items():
        if column.holds_states:
            (axis,) = column.axes
            rows[name] = states[rows[name]]
            kept[axis] = kept.get(axis, True) & (rows[name] >= 0)
    for name, column in columns.items():
        for place, axis in enumerate(column.axes):
            if axis in kept:
                rows[name] = rows[name].compress(kept[axis], axis=place)
    return rows


def _forget_last_step(learner: LearnerState) -> None:
    run = learner.run
    learner.log.last_step["state"] = learner.world.end
    run["trail_from"] = learner.steps
    run["switch_step"] = 0
    run["n_updates"] = 0
    run["n_path"] = 0
    run["n_details"] = 0
    run["n_weight_updates"] = 0


def _mark_unstable(learner: LearnerState) -> None:
    learner.run["stable"] = False
    learner.run["stable_for"] = 0


def _choose_again(learner: LearnerState) -> None:
    """The policy has changed where the agent stands: draw its next action again, unless an update has used it."""
    if not learner.bound_to_action and learner.run["reason"] not in (Reason.MANUAL, Reason.EXPLORED):
        learner.run["action"] = NONE
        learner.draw_missing()
