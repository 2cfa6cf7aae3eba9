"""What a mouse without a table goes by: a few facts about each move, or the readings that a network takes."""

from typing import NamedTuple

import numpy as np

from engine.core.inputs import Reading, Singles
from engine.core.mdp import Ints
from engine.i18n import N_
from engine.native.instructions import Index
from engine.native.jit import compiled, inlined
from engine.worlds.cat_and_mouse.rules import CatAndMouseRules, places_of

NAMES = (
    N_("bias"),
    N_("eats the cheese"),
    N_("nearer the cheese"),
    N_("cat within one move"),
    N_("cat two moves away"),
)
N_FEATURES = len(NAMES)
SIGHT = 3  # a network sees any greater distance as this one
_UNREACHED = 2**16 - 1


class MoveFeatures(NamedTuple):
    """See `engine.core.inputs.Features`. An observation is the position. Distances are in moves, around the walls."""

    rules: CatAndMouseRules
    mouse_distance: Ints  # [from, to]
    cat_distance: Ints

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        return position

    @inlined
    def state_of(self, observation: Index) -> Index:
        return self.rules.observe(observation)

    @inlined
    def position_of(self, state: Index) -> Index:
        return self.rules.position_of(state)

    @inlined
    def n_active(self) -> int:
        return N_FEATURES

    @inlined
    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        mouse, cat, cheese = places_of(observation)
        cell = Index(self.rules.mouse_to[mouse, action])
        facts = (
            True,
            bool(cell == cheese),
            bool(self.mouse_distance[cell, cheese] < self.mouse_distance[mouse, cheese]),
            bool(self.cat_distance[cat, cell] <= 1),
            bool(self.cat_distance[cat, cell] == 2),
        )
        return Index(rank), 1.0 if facts[rank] else 0.0


def distances(neighbours: Ints) -> Ints:
    """By [from, to], the fewest moves between two free cells, given where each move leads."""
    found = np.full((len(neighbours), len(neighbours)), _UNREACHED, np.uint16)
    _search_breadth_first(neighbours, found, np.zeros(len(neighbours), np.int64))
    return found


@compiled
def _search_breadth_first(neighbours: Ints, found: Ints, queue: Ints) -> None:
    for start in range(len(neighbours)):
        found[start, start] = 0
        queue[0] = start
        done = 0
        queued = 1
        while done < queued:
            for neighbour in neighbours[queue[done]]:
                if found[start, neighbour] == _UNREACHED:
                    found[start, neighbour] = found[start, queue[done]] + 1
                    queue[queued] = neighbour
                    queued += 1
            done += 1


class MouseSensor(NamedTuple):
    """See `engine.core.inputs.Sensor`, and `readings` for what it reads."""

    rules: CatAndMouseRules
    columns: Ints  # by free cell
    rows: Ints

    @inlined
    def read(self, state: Index, position: Index, readings: Singles) -> None:
        mouse, cat, cheese = places_of(position)
        readings[0] = self.columns[mouse]
        readings[1] = self.rows[mouse]
        readings[2] = _seen(self.columns[cat] - self.columns[mouse])
        readings[3] = _seen(self.rows[cat] - self.rows[mouse])
        readings[4] = _seen(self.columns[cheese] - self.columns[mouse])
        readings[5] = _seen(self.rows[cheese] - self.rows[mouse])

    @inlined
    def position_of(self, state: Index) -> Index:
        return self.rules.position_of(state)


@inlined
def _seen(offset: int) -> int:
    return min(max(offset, -SIGHT), SIGHT) + SIGHT


def readings(n_rows: int, n_columns: int) -> list[Reading]:
    """The mouse's cell, and how far east and south of it the cat and the cheese are."""
    offsets = (N_("cat, east"), N_("cat, south"), N_("cheese, east"), N_("cheese, south"))
    return [
        Reading(N_("column"), n_columns),
        Reading(N_("row"), n_rows),
        *(Reading(name, 2 * SIGHT + 1) for name in offsets),
    ]
