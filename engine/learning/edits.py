"""What each edit does to a learner. Every index is checked here, before compiled code can meet it."""

from typing import TYPE_CHECKING, Any

from engine.commands import ChangeWorld, Choose, ChooseAfter, Configure, Edit, Improve, Place, SetPolicy, SetValue
from engine.core.matching import carry_choices, matching
from engine.core.mdp import World
from engine.core.records import NONE, Reason, Table
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.double import TwoTables
from engine.settings import check_value, checked

if TYPE_CHECKING:
    from engine.learning.learner import Learner


def apply(edit: Edit, learner: "Learner") -> None:
    match edit:
        case Configure(changes):
            _configure(learner, checked(changes))
        case Improve():
            _improve(learner)
        case Choose(action):
            _choose(learner, action)
        case ChooseAfter(action):
            _choose_after(learner, action)
        case Place(position):
            _place(learner, position)
        case SetValue(state, action, value):
            _set_value(learner, state, action, value)
        case SetPolicy(state, action):
            _set_policy(learner, state, action)
        case ChangeWorld(world):
            _change_world(learner, world)


def _configure(learner: "Learner", changes: dict[str, Any]) -> None:
    before = learner.settings
    run = learner.run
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


def _improve(learner: "Learner") -> None:
    if learner.settings.rule.predicts:
        raise InputError(tr("This rule learns no Q, so there is nothing to make the policy greedy about."))
    agent = learner.agent
    allowed = learner.allowed
    best = (learner.q == agent.top[:, None]) & allowed
    beaten = Table(agent.table, learner.first_table.mixtures).beaten(best, allowed)
    agent.table[beaten] = best[beaten].argmax(axis=1)
    if beaten.any():
        _unsettle(learner)
        _reconsider(learner, beaten[learner.state])


def _choose(learner: "Learner", action: int) -> None:
    learner.world.check_entry(learner.state, action)
    learner.run["action"] = action
    learner.run["reason"] = Reason.MANUAL
    learner.run["steered"] = True


def _choose_after(learner: "Learner", action: int) -> None:
    if not 0 <= action < learner.world.n_actions:
        raise InputError(tr("There is no such action."))
    learner.run["forced"] = action


def _place(learner: "Learner", position: int) -> None:
    if not learner.world.can_act(position):
        raise InputError(tr("The agent cannot be placed there."))
    run = learner.run
    run["position"] = position
    run["action"] = NONE
    run["steered"] = True
    run["trail_from"] = learner.steps
    run["fresh"] = True  # what follows did not come of what went before, so traces and returns start anew
    learner.decide()


def _set_value(learner: "Learner", state: int, action: int, value: float) -> None:
    agent = learner.agent
    learner.world.check_entry(state, action)
    check_value(value)
    if learner.settings.rule.predicts:
        agent.top[state] = value
        return
    best = agent.best[state]
    learner.q[state, action] = value
    if isinstance(learner.memory, TwoTables):
        learner.memory.q[:, state * learner.world.n_actions + action] = value
        learner.memory.refresh(slice(state, state + 1))
    learner.refresh(slice(state, state + 1))
    if agent.best[state] != best and learner.settings.acts_by != "table":
        _unsettle(learner)
        _reconsider(learner, state == learner.state)


def _set_policy(learner: "Learner", state: int, action: int) -> None:
    learner.world.check_entry(state, action)
    learner.agent.table[state] = action
    _unsettle(learner)
    _reconsider(learner, state == learner.state and learner.settings.acts_by == "table")


def _change_world(learner: "Learner", new: World) -> None:
    old = learner.world
    was = learner.agent
    run = learner.run
    states, entries = matching(old, new)
    rows = learner.memory.rows()
    state = learner.state
    action = int(run["action"])
    pending = entries[state * old.n_actions + action]
    learner.move_in(new)
    agent = learner.agent
    kept = entries >= 0
    learner.q[:-1] = new.starting_q(learner.settings.initial_q)
    agent.q[entries[kept]] = was.q[kept]
    agent.visits[entries[kept]] = was.visits[kept]
    carry_choices(entries, old, was.table, new, agent.table)
    learner.refresh()
    if learner.settings.rule.predicts:
        acting = (states >= 0) & (was.available != 0) & (agent.available[states] != 0)
        agent.top[states[acting]] = was.top[acting]

    renumbered = {"entries": entries, "next_states": states}
    rows = {name: renumbered[name][column] if name in renumbered else column for name, column in rows.items()}
    known = (rows["entries"] >= 0) & (rows.get("next_states", 0) >= 0)
    learner.adopt(learner.settings, {name: column[known] for name, column in rows.items()})

    position = int(states[state]) if learner.position == state else -1
    run["position"] = position if new.can_act(position) else NONE
    run["action"] = pending % new.n_actions if pending >= 0 and new.can_act(position) else NONE
    run["episode_steps"] = min(run["episode_steps"], run["max_steps"] - 1)
    run["fresh"] = True
    run["trail_from"] = learner.steps
    run["switch_step"] = 0
    run["echoes"] = 0
    learner.log.last["state"] = new.end
    run["forced"] = NONE
    _unsettle(learner)
    learner.decide()


def _unsettle(learner: "Learner") -> None:
    learner.run["stable"] = learner.run["stable_for"] = 0


def _reconsider(learner: "Learner", here: bool) -> None:
    """The policy has changed where the agent stands: draw its next action again, unless an update has used it."""
    run = learner.run
    if here and not learner.bound_to_action and run["reason"] not in (Reason.MANUAL, Reason.EXPLORED):
        run["action"] = NONE
        learner.decide()
