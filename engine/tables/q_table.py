"""The Q table as rows of cells, and back again."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.core.mdp import MAX_ACTIONS, MAX_STATES, Floats, World
from engine.core.moves import EXIT, MOVES
from engine.errors import InputError, located
from engine.i18n import tr
from engine.process.results import listed
from engine.process.snapshot import Snapshot
from engine.tables.spreadsheet import DASHES, Cell, column_called, read_sheet
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld
from engine.worlds.grid.world import GridWorld

LARGEST_Q_FILE = 128 * 2**20


class Given(NamedTuple):
    place: str
    state: str
    action: str  # empty for a value of the whole state
    value: float | None  # None where the cell is empty


def action_title(world: World, name: str) -> str:
    """A board's moves in the user's language, which is read back as the same. Other names are their author's."""
    return tr(name) if isinstance(world, GridWorld | CatAndMouseWorld) and (name in MOVES or name == EXIT) else name


def q_rows(snapshot: Snapshot) -> Iterator[list[Cell]]:
    """The headings, then a row for each state with a column for each action; or V, under a rule that learns no Q.

    Where the states share too few actions for that, there is a row for each entry instead.
    """
    world = snapshot.world
    names = world.states if snapshot.states is None else [world.states[state] for state in snapshot.states.tolist()]
    slots = world.slots if snapshot.states is None else world.slots[snapshot.states]
    used = [index for index in np.unique(slots).tolist() if index >= 0]
    by_state = zip(names, listed(slots), listed(snapshot.q), strict=True)
    if snapshot.settings.rule.predicts:
        yield [tr("state"), tr("value")]
        yield from map(list, zip(names, listed(snapshot.values), strict=True))
    elif len(used) > MAX_ACTIONS or any(column_called(world.actions[index]) == "value" for index in used):
        yield [tr("state"), tr("action"), tr("value")]
        for name, actions, q in by_state:
            yield from ([name, world.actions[a], value] for a, value in zip(actions, q, strict=True) if a >= 0)
    else:
        yield [tr("state"), *(action_title(world, world.actions[index]) for index in used)]
        for name, actions, q in by_state:
            yield [name, *map(dict(zip(actions, q, strict=True)).get, used)]


def read_q(text: str) -> list[Given]:
    """The cells of a table in any of the forms of `q_rows`."""
    sheet = read_sheet(text, ("state",), MAX_STATES)
    kinds = [column_called(heading) for heading in sheet.headings]
    at = kinds.index("state")
    given = []
    for row in sheet.rows:
        cells = row.cells
        if kinds == ["state", "action", "value"]:
            pairs = [(cells[1], cells[2])]
        elif kinds == ["state", "value"]:
            pairs = [("", cells[1])]
        else:
            pairs = [pair for column, pair in enumerate(zip(sheet.headings, cells, strict=True)) if column != at]
        place = row.place
        for action, cell in pairs:
            with located(f"{place}, {action or tr('value')}"):
                given.append(Given(place, cells[at], action, sheet.number(cell) if cell not in ("", *DASHES) else None))
    return given


def starting_q(given: list[Given], world: World, rest: Floats) -> Floats:
    """Q by [state, slot]: the values that are given, and elsewhere those of `rest`."""
    q = np.full(rest.shape, np.nan)
    for place, name, action, value in given:
        with located(place):
            state = world.find_state(name)
            if value is None:
                continue
            for slot in _slots(world, state, action, value):
                if not math.isnan(q[state, slot]):
                    raise InputError(tr("A value of {state} is given twice.", state=name))
                q[state, slot] = value
    return np.where(np.isnan(q), rest, q)


def _slots(world: World, state: int, action: str, value: float) -> list[int]:
    """Where a value goes. Printed tables have a 0 where there is no action, and that goes nowhere."""
    if world.terminal[state] and value:
        raise InputError(tr("{state} is terminal, so its value is 0.", state=world.states[state]))
    try:
        return [world.find_action(state, action)] if action else list(world.actions_of(state).values())
    except InputError:
        if value:
            raise
        return []
