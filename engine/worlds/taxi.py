"""Gymnasium's Taxi: what the numbers of its states and actions stand for, and its map."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from engine.i18n import N_, tr
from engine.worlds.tabular import TabularWorld

SIDE = 5  # of the map, in cells
STANDS = "RGYB"
IN_TAXI = len(STANDS)  # where a passenger is who is at no stand
MOVE_NAMES = ("south", "north", "east", "west", N_("pick up"), N_("drop off"))  # by action
PICK_UP = 4
DROP_OFF = 5
_TRIPS = (len(STANDS) + 1) * len(STANDS)
SHAPE = (SIDE * SIDE * _TRIPS, len(MOVE_NAMES))  # of the Q table

Cell = tuple[int, int]  # a row and a column


class Trip(NamedTuple):
    """Where the passenger is, and the stand where they want to go."""

    passenger: int
    destination: int

    @classmethod
    def of(cls, state: int) -> "Trip":
        """The trip of a state."""
        return cls(*divmod(state % _TRIPS, len(STANDS)))

    @property
    def is_over(self) -> bool:
        """Whether the passenger has arrived."""
        return self.passenger == self.destination

    def state_at(self, row: int, column: int) -> int:
        """The state in which the taxi is in this cell, on this trip."""
        return (row * SIDE + column) * _TRIPS + self.passenger * len(STANDS) + self.destination


def cell_of(state: int) -> Cell:
    """Where the taxi is in a state."""
    return divmod(state // _TRIPS, SIDE)


@dataclass(eq=False, kw_only=True)
class TaxiWorld(TabularWorld):
    """Taxi with its map. Files and commands name its states and actions by their numbers, as Gymnasium does."""

    usual_view: ClassVar[str] = "v"  # six numbers in every cell would hide the map

    stands: tuple[Cell, ...]  # in the order of `STANDS`
    walls: tuple[Cell, ...]  # the cells that have a wall on their east side, within the map

    def move_name(self, state: int, action: int) -> str:
        return MOVE_NAMES[action]

    def label(self, name: str) -> str:
        if name in MOVE_NAMES:
            return tr(name)
        return super().label(name)


def taxi_map(env: Any) -> dict[str, Any]:
    """The stands and the walls of a `TaxiEnv`, whose picture in text has a sign between each two cells."""
    cells = [(row, column) for row in range(SIDE) for column in range(SIDE - 1)]
    return {
        "stands": tuple((int(row), int(column)) for row, column in env.locs),
        "walls": tuple((row, column) for row, column in cells if env.desc[row + 1, 2 * column + 2] == b"|"),
    }
