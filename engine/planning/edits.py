"""What each edit does to a planner."""

from engine.commands import ChangeWorld, Configure, Edit, Improve, SetPolicy, SetValue
from engine.core.given_numbers import check_value
from engine.core.matching import carry_choices, matching
from engine.errors import InputError
from engine.i18n import tr
from engine.planning.state import PlannerState, StateSelection
from engine.settings import Settings
from engine.solver.improvement import improved
from engine.solver.model import Model


def apply(edit: Edit, planner: PlannerState) -> None:
    """Apply an edit to a planner, or raise InputError and change nothing."""
    match edit:
        case Configure(changes):
            _configure(planner, planner.settings.changed(changes))
        case SetValue() | SetPolicy() | Improve() if planner.settings.horizon:
            raise InputError(tr("With a horizon, each sweep follows from the last. Set the horizon to 0 to edit."))
        case SetValue(state, action, value):
            planner.world.check_entry(state, action)
            check_value(value)
            if planner.on_v:
                planner.q_rows[state, planner.world.available[state]] = value
            else:
                planner.q_rows[state, action] = value
            _mark_unconverged(planner, [state])
        case SetPolicy() | Improve() if planner.greedy:
            raise InputError(tr("Value iteration has no policy table."))
        case SetPolicy(state, action):
            planner.world.check_entry(state, action)
            planner.choice[state] = action
            _mark_unconverged(planner, [state])
        case Improve():
            choice = improved(planner.model, planner.settings.gamma, planner.epsilon, planner.table, planner.q_rows)
            planner.switched[:] = choice != planner.choice
            planner.choice[:] = choice
            if planner.switched.any():
                _mark_unconverged(planner, planner.switched)
        case ChangeWorld(world):
            _change_world(planner, Model(world))
        case _:
            raise InputError(tr("A planner has no agent to move or to choose for."))


def _configure(planner: PlannerState, settings: Settings) -> None:
    if not settings.rule.plans:
        raise InputError(tr("A learner cannot take over a planner's run."))
    before = planner.settings
    planner.settings = settings
    if settings.algorithm != before.algorithm:
        _mark_unconverged(planner, slice(None))
    elif settings.gamma != before.gamma:
        _mark_unconverged(planner, [])


def _change_world(planner: PlannerState, model: Model) -> None:
    """Keep the Q and the policy of the states that remain, and begin the sweep again."""
    old = planner.world
    new = model.world
    q = planner.q
    visits = planner.visits
    choice = planner.choice
    entries = matching(old, new)[1][: len(q)]
    planner.enter_world(model, planner.settings)
    kept = entries >= 0
    planner.q[entries[kept]] = q[kept]
    planner.visits[entries[kept]] = visits[kept]
    carry_choices(entries, old, choice, new, planner.choice)
    run = planner.run
    run["cursor"] = 0
    run["change"] = 0.0
    run["entry"] = -1
    run["improved_state"] = -1
    _mark_unconverged(planner, slice(None))


def _mark_unconverged(planner: PlannerState, rows: StateSelection) -> None:
    """Mark the run as not converged, and recompute V for these states."""
    run = planner.run
    run["stable_for"] = 0
    run["was_improved"] = False
    if planner.on_v:  # the last backup's max or mean may no longer hold
        run["entry"] = -1
    planner.take_policy(rows)
    run["edited"] = run["cursor"] > 0
