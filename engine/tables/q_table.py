"""The Q table as rows of cells, to show or to write."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.by_name import listed
from engine.core.mdp import MAX_ACTIONS, Floats, Ints
from engine.core.policy_arrays import softmax
from engine.i18n import tr
from engine.parsing.headings import Role, column_called
from engine.parsing.spreadsheet import Cell
from engine.process.snapshot import Snapshot
from engine.tables.names import action_cell, state_cell


def q_rows(snapshot: Snapshot) -> Iterator[list[Cell]]:
    """The headings, then a row for each state with a column for each action; or V, under a rule that learns no Q.

    Where the states share too few actions for that, or the policy is learned as preferences,
    there is a row for each entry instead. Values that depend on a point are given at the middle of each cell.

    Raises:
        InputError: The values depend on more than the state, and not on a point.
    """
    snapshot.check_by_state()
    if snapshot.is_by_state:
        return _state_rows(snapshot)
    return _point_rows(snapshot)


def _point_rows(snapshot: Snapshot) -> Iterator[list[Cell]]:
    """Of a snapshot with a row for every cell."""
    world = snapshot.world
    points = np.round(np.asarray(world.positions_of(np.arange(world.size)), float), 12)
    on_v = snapshot.settings.rule.learns_v
    yield [*(tr(axis.name) for axis in world.axes), *([tr("value")] if on_v else map(world.label, world.actions))]
    yield from map(list, listed(np.column_stack([points, snapshot.values if on_v else snapshot.q])))


def _state_rows(snapshot: Snapshot) -> Iterator[list[Cell]]:
    world = snapshot.world
    names = world.states
    slots = world.slots
    if world.labels or world.axes:
        names = [state_cell(world, state) for state in range(world.size)]
    if snapshot.states is not None:
        names = [state_cell(world, state) for state in snapshot.states.tolist()]
        slots = world.slots[snapshot.states]
    used = [index for index in np.unique(slots).tolist() if index >= 0]
    by_state = zip(names, listed(slots), listed(snapshot.q), strict=True)
    if snapshot.preferences is not None and world.has_actions:
        yield from _policy_rows(snapshot, snapshot.preferences, names, slots)
    elif snapshot.settings.rule.learns_v or not world.has_actions:
        yield [tr("state"), tr("value")]
        yield from map(list, zip(names, listed(snapshot.values), strict=True))
    elif len(used) > MAX_ACTIONS or any(column_called(world.actions[index]) is Role.VALUE for index in used):
        yield [tr("state"), tr("action"), tr("value")]
        for name, actions, q in by_state:
            yield from ([name, world.actions[a], value] for a, value in zip(actions, q, strict=True) if a >= 0)
    else:
        yield [tr("state"), *(action_cell(world, world.actions[index]) for index in used)]
        for name, actions, q in by_state:
            yield [name, *map(dict(zip(actions, q, strict=True)).get, used)]


def _policy_rows(snapshot: Snapshot, preferences: Floats, names: Sequence[str], slots: Ints) -> Iterator[list[Cell]]:
    """A row for each entry, with its preference and its probability, and its state's V if one is learned."""
    world = snapshot.world
    width = 5 if snapshot.settings.learns_values else 4
    headings: list[Cell] = [tr("state"), tr("action"), tr("preference"), tr("probability"), "V(s)"]
    yield headings[:width]
    columns = map(listed, (slots, preferences + 0.0, softmax(preferences), snapshot.values))
    for name, actions, of_state, probabilities, value in zip(names, *columns, strict=True):
        for action, preference, probability in zip(actions, of_state, probabilities, strict=True):
            if action >= 0:
                yield [name, action_cell(world, world.actions[action]), preference, probability, value][:width]
