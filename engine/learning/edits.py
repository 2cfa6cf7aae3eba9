"""What each edit does to a learner. Every index is checked here, before compiled code can meet it."""

import functools
from typing import TYPE_CHECKING, Any

from engine.commands import ChangeWorld, Choose, ChooseAfter, Configure, Improve, Place, SetPolicy, SetValue
from engine.errors import InputError
from engine.learning.double import TwoTables
from engine.matching import carry_choices, matching
from engine.records import NONE, Reason, Table
from engine.settings import check_value, checked
from engine.words import tr

if TYPE_CHECKING:
    from engine.learning.learner import Learner


@functools.singledispatch
def apply(edit: Any, learner: "Learner") -> None:
    raise TypeError(edit)


@apply.register(Configure)
def _configure(edit: Configure, learner: "Learner") -> None:
    changes, before, run = checked(edit.changes), learner.settings, learner.run
    settings = before.changed(changes)
    if settings.rule.plans:
        raise InputError(tr("A planner cannot take over a learner's run."))
    for name in ("alpha", "epsilon"):
        if name in changes:
            run[name] = getattr(settings, name)
    if settings.algorithm == before.algorithm:
        learner.tune(settings)
    else:
        if settings.rule.predicts != before.rule.predicts:
            learner.refresh()
        learner.adopt(settings, None)
    if settings.acts_by != before.acts_by:
        _unsettle(learner)
    if learner.steps == 0 and not run["steered"]:
        learner.deal()  # so that a run set up with the sliders is the one that the same options give


@apply.register(Improve)
def _improve(edit: Improve, learner: "Learner") -> None:
    if learner.settings.rule.predicts:
        raise InputError(tr("This rule learns no Q, so there is nothing to make the policy greedy about."))
    agent, allowed = learner.agent, learner.allowed
    best = (learner.q == agent.top[:, None]) & allowed
    beaten = ((Table(agent.table, learner.first_table.mixtures).chances(allowed) > 0) & ~best).any(axis=1)
    agent.table[beaten] = best[beaten].argmax(axis=1)
    if beaten.any():
        _unsettle(learner)
        _reconsider(learner, beaten[_state(learner)])


@apply.register(Choose)
def _choose(edit: Choose, learner: "Learner") -> None:
    learner.world.check_entry(_state(learner), edit.action)
    learner.run["action"], learner.run["reason"], learner.run["steered"] = edit.action, Reason.MANUAL, True


@apply.register(ChooseAfter)
def _choose_after(edit: ChooseAfter, learner: "Learner") -> None:
    if not 0 <= edit.action < learner.world.width:
        raise InputError(tr("There is no such action."))
    learner.run["forced"] = edit.action


@apply.register(Place)
def _place(edit: Place, learner: "Learner") -> None:
    if not learner.world.can_act(edit.position):
        raise InputError(tr("The agent cannot be placed there."))
    run = learner.run
    run["position"], run["action"], run["steered"], run["trail_from"] = edit.position, NONE, True, learner.steps
    run["fresh"] = True  # what follows did not come of what went before, so traces and returns start anew
    learner.decide()


@apply.register(SetValue)
def _set_value(edit: SetValue, learner: "Learner") -> None:
    state, agent = edit.state, learner.agent
    learner.world.check_entry(state, edit.action)
    check_value(edit.value)
    if learner.settings.rule.predicts:
        agent.top[state] = edit.value
        return
    best = agent.best[state]
    learner.q[state, edit.action] = edit.value
    if isinstance(learner.memory, TwoTables):
        learner.memory.q[:, state * learner.world.width + edit.action] = edit.value
        learner.memory.refresh(slice(state, state + 1))
    learner.refresh(slice(state, state + 1))
    if agent.best[state] != best and learner.settings.acts_by != "table":
        _unsettle(learner)
        _reconsider(learner, state == _state(learner))


@apply.register(SetPolicy)
def _set_policy(edit: SetPolicy, learner: "Learner") -> None:
    learner.world.check_entry(edit.state, edit.action)
    learner.agent.table[edit.state] = edit.action
    _unsettle(learner)
    _reconsider(learner, edit.state == _state(learner) and learner.settings.acts_by == "table")


@apply.register(ChangeWorld)
def _change_world(edit: ChangeWorld, learner: "Learner") -> None:
    old, new, was, run = learner.world, edit.world, learner.agent, learner.run
    states, entries = matching(old, new)
    rows, state, action = learner.memory.rows(), _state(learner), int(run["action"])
    pending = entries[state * old.width + action]
    learner.move_in(new)
    agent, kept = learner.agent, entries >= 0
    learner.q[:-1] = new.starting_q(learner.settings.initial_q)
    agent.q[entries[kept]], agent.visits[entries[kept]] = was.q[kept], was.visits[kept]
    carry_choices(entries, old, was.table, new, agent.table)
    learner.refresh()
    if learner.settings.rule.predicts:
        acting = (states >= 0) & (was.available != 0) & (agent.available[states] != 0)
        agent.top[states[acting]] = was.top[acting]

    renumbered = {"entries": entries, "next_states": states}
    rows = {name: renumbered[name][column] if name in renumbered else column for name, column in rows.items()}
    known = (rows["entries"] >= 0) & (rows.get("next_states", 0) >= 0)
    learner.adopt(learner.settings, {name: column[known] for name, column in rows.items()})

    position = int(states[state]) if int(run["position"]) == state else -1
    run["position"] = position if new.can_act(position) else NONE
    run["action"] = pending % new.width if pending >= 0 and new.can_act(position) else NONE
    run["episode_steps"] = min(run["episode_steps"], run["max_steps"] - 1)
    run["fresh"], run["trail_from"], run["switch_step"], run["echoes"] = True, learner.steps, 0, 0
    learner.log.last["state"], run["forced"] = new.end, NONE
    _unsettle(learner)
    learner.decide()


def _state(learner: "Learner") -> int:
    return learner.world.state_seen(int(learner.run["position"]))


def _unsettle(learner: "Learner") -> None:
    learner.run["stable"] = learner.run["stable_for"] = 0


def _reconsider(learner: "Learner", here: bool) -> None:
    """The policy has changed where the agent stands: draw its next action again, unless an update has used it."""
    run = learner.run
    if here and not learner.bound_to_action and run["reason"] not in (Reason.MANUAL, Reason.EXPLORED):
        run["action"] = NONE
        learner.decide()
