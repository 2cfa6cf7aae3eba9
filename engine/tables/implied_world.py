"""The world of an exam that gives no model: the states and actions that its tables name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.mdp import ONLY_ACTION, World, check_size
from engine.core.moves import move_called
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.names import DASHES, NULLS, is_index, name_key, spellings
from engine.tables.lookup import is_ending
from engine.tables.q_forms import NO_ACTION, QEntry, StartingQ
from engine.tables.steps import GivenStep
from engine.values.feature_table import FeatureTable

ACTION_READINGS = ("all", "seen")


def implied_worlds(steps: Sequence[GivenStep], q: Sequence[QEntry]) -> dict[str, World]:
    """The world under each reading: a state has `all` the actions that are named, or only those `seen` in it."""
    left = {name_key(step.state) for step in steps}
    valued = {name_key(entry.state) for entry in q if entry.value is not None}
    taken = {name_key(step.action) for step in steps}
    state_names = [entry.state for entry in q]
    action_names = [entry.action for entry in q]
    for step in steps:
        state_names += (step.state, step.next_state)
        action_names += (step.action, step.next_action)
    states = {key: name for key, name in spellings(state_names).items() if _is_real(key, left, valued)}
    actions = {key: name for key, name in spellings(action_names).items() if key in taken or key not in NULLS}
    if not states:
        raise InputError(tr("The table names no state or no action."))
    has_actions = bool(actions)
    actions = actions or {"": ONLY_ACTION}
    check_size(len(states), len(actions))
    state_numbers = {key: number for number, key in enumerate(states)}
    action_numbers = {key: number for number, key in enumerate(actions)}

    exists = np.ones((len(states), len(actions)), dtype=bool)
    for key in _endings(steps) - left - valued:
        if key in state_numbers:
            exists[state_numbers[key]] = False
    seen = np.zeros_like(exists)
    pairs = {(step.state, step.action) for step in steps}
    pairs |= {(step.next_state, step.next_action) for step in steps if step.next_action and not step.terminated}
    pairs |= {(entry.state, entry.action) for entry in q if entry.value is not None}
    for state_name, action_name in pairs:
        state = state_numbers.get(name_key(state_name))
        action = action_numbers.get(name_key(action_name))
        if state is not None and action is not None:
            seen[state, action] = True
    for state_name, action_name in pairs:
        state = state_numbers.get(name_key(state_name))
        if not action_name and state is not None and not seen[state].any():
            seen[state] = True  # it has a V, or is left by an action that the table does not name

    slots = np.where(exists, np.arange(len(actions)), -1).astype(np.int8)
    world = World(
        states=list(states.values()), actions=list(actions.values()), slots=slots, name="steps", has_actions=has_actions
    )
    return {"all": world, "seen": replace(world, slots=np.where(seen, slots, -1).astype(np.int8))}


def world_of_features(steps: Sequence[GivenStep], features: FeatureTable) -> World:
    """The world of an exam with a table of features. If that has actions, a state has those that it has rows for."""
    rows = [QEntry(0, row.state, row.action, 0.0) for row in features.rows]
    readings = implied_worlds(steps, rows)
    if not features.has_actions:
        return readings["all"]
    lacking = readings["seen"].terminal & ~readings["all"].terminal  # which will be refused for having no rows
    return replace(readings["all"], slots=np.where(lacking[:, None], readings["all"].slots, readings["seen"].slots))


def _is_real(key: str, left: set[str], valued: set[str]) -> bool:
    """False for a dash, and for a word such as `None` that no step leaves and that has no values."""
    return key not in DASHES and (key not in NULLS or key in left or key in valued)


def _endings(steps: Sequence[GivenStep]) -> set[str]:
    """The next states that are reached only as an episode ends."""
    arrivals = {(step.next_state, step.action, step.terminated) for step in steps}
    ending = set()
    going_on = set()
    for next_state, action, terminated in arrivals:
        if terminated or (terminated is None and is_ending(next_state, action)):
            ending.add(name_key(next_state))
        else:
            going_on.add(name_key(next_state))
    return ending - going_on


def match_q_to_steps(q: StartingQ, steps: Sequence[GivenStep]) -> None:
    """Spell the moves of a starting Q as the steps do, and refuse a Q whose values the steps would never find."""
    if not q.entries:
        raise InputError(tr("The starting Q has no row of numbers. Write a row for each state, under headings."))
    taken = spellings(name for step in steps for name in (step.action, step.next_action))
    columns = spellings(entry.action for entry in q.entries)
    moves_taken = {move_called(key): name for key, name in taken.items() if key not in columns}
    for key, name in columns.items():
        if key not in taken and (move := move_called(key)) and (spelling := moves_taken.pop(move, None)):
            q.entries = [
                entry._replace(action=spelling) if name_key(entry.action) == key else entry for entry in q.entries
            ]
            q.notes.append(
                tr("'{name}' in the starting Q is taken as the steps' '{other}'.", name=name, other=spelling)
            )
    if q.numbers_states:
        visited = [step.state for step in steps]
        visited += [step.next_state for step in steps if not step.terminated and not is_ending(step.next_state, "")]
        message = N_("The starting Q has no names for its states, so they are 0 to {last}. The steps have '{name}'.")
        _check_numbered(visited, {entry.state for entry in q.entries}, message)
    if q.numbers_actions:
        message = N_("The starting Q has no names for its actions, so they are 0 to {last}. The steps have '{name}'.")
        _check_numbered(list(taken.values()), set(columns), message)
    if (
        columns
        and taken
        and all(map(is_index, columns)) != all(map(is_index, taken))
        and taken.keys().isdisjoint(columns)
    ):
        message = N_("The starting Q has the action '{name}' and the steps '{other}'. Use numbers in both, or names.")
        raise InputError(tr(message, name=next(iter(columns.values())), other=next(iter(taken.values()))))
    has_values = any(entry.value not in (None, NO_ACTION) for entry in q.entries)
    states = {name_key(name) for step in steps for name in (step.state, step.next_state)}
    if has_values and states.isdisjoint(name_key(entry.state) for entry in q.entries):
        example = q.entries[0].state
        raise InputError(tr("No state of the starting Q, such as '{name}', is in the steps.", name=example))


def _check_numbered(names: list[str], numbers: set[str], message: str) -> None:
    for name in dict.fromkeys(names):
        if name and name_key(name) not in numbers and name_key(name) not in NULLS:
            raise InputError(tr(message, last=len(numbers) - 1, name=name))
