"""The Q table as rows of cells, to show or to write."""

from collections.abc import Iterator

import numpy as np

from engine.core.by_name import listed
from engine.core.mdp import MAX_ACTIONS
from engine.i18n import tr
from engine.process.snapshot import Snapshot
from engine.tables.headings import Role, column_called
from engine.tables.spreadsheet import Cell


def q_rows(snapshot: Snapshot) -> Iterator[list[Cell]]:
    """The headings, then a row for each state with a column for each action; or V, under a rule that learns no Q.

    Where the states share too few actions for that, there is a row for each entry instead.
    """
    world = snapshot.world
    names = world.states
    slots = world.slots
    if snapshot.states is not None:
        names = [world.states[state] for state in snapshot.states.tolist()]
        slots = world.slots[snapshot.states]
    used = [index for index in np.unique(slots).tolist() if index >= 0]
    by_state = zip(names, listed(slots), listed(snapshot.q), strict=True)
    if snapshot.settings.rule.learns_v or not world.has_actions:
        yield [tr("state"), tr("value")]
        yield from map(list, zip(names, listed(snapshot.values), strict=True))
    elif len(used) > MAX_ACTIONS or any(column_called(world.actions[index]) is Role.VALUE for index in used):
        yield [tr("state"), tr("action"), tr("value")]
        for name, actions, q in by_state:
            yield from ([name, world.actions[a], value] for a, value in zip(actions, q, strict=True) if a >= 0)
    else:
        yield [tr("state"), *(world.action_title(world.actions[index]) for index in used)]
        for name, actions, q in by_state:
            yield [name, *map(dict(zip(actions, q, strict=True)).get, used)]
