"""How the places of the mouse, the cat and the cheese make a state. The free cells are numbered in reading order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.core.mdp import Bools
from engine.core.moves import cell_name


class Places(NamedTuple):
    """The free cells that the three stand on. The mouse is caught when it shares the cat's."""

    mouse: int
    cat: int
    cheese: int

    @property
    def position(self) -> int:
        """The three cells packed into one number, 16 bits each."""
        return self.mouse | self.cat << 16 | self.cheese << 32

    @classmethod
    def of(cls, position: int) -> "Places":
        """The places that a position stands for."""
        return cls(position & 0xFFFF, position >> 16 & 0xFFFF, position >> 32)


class WholeView(Sequence[str]):
    """The states of a mouse that sees where all three are. It is never on the cat or on the cheese."""

    def __init__(self, walls: Bools) -> None:
        self.names = [cell_name(row, column) for row, column in np.argwhere(~walls).tolist()]

    def __len__(self) -> int:
        return len(self.names) * (len(self.names) - 1) ** 2

    def places(self, state: Any) -> Places:
        """The places in a state; or, for an array of states, an array for each of the three."""
        others = len(self.names) - 1
        mouse = state // others**2
        cat = state // others % others
        cheese = state % others
        return Places(mouse, cat + (cat >= mouse), cheese + (cheese >= mouse))

    def __getitem__(self, state: Any) -> Any:
        mouse, cat, cheese = self.places(range(len(self))[state])
        return f"mouse {self.names[mouse]} cat {self.names[cat]} cheese {self.names[cheese]}"


class RelativeView(Sequence[str]):
    """The states of a mouse that sees only how far east and south of it the cat and the cheese are.

    Any distance past its `sight` looks the same to it as that one.
    """

    def __init__(self, walls: Bools, sight: int | None) -> None:
        rows, columns = np.nonzero(~walls)
        self.height, self.width = _spans(walls, sight)
        east = np.clip(columns - columns[:, None] + self.width - 1, 0, 2 * self.width - 2)
        south = np.clip(rows - rows[:, None] + self.height - 1, 0, 2 * self.height - 2)
        self.offset = south * (2 * self.width - 1) + east  # [from, to]
        possible = np.zeros(((2 * self.height - 1) * (2 * self.width - 1),) * 2, bool)
        for mouse, offsets in enumerate(self.offset):
            others = np.delete(offsets, mouse)
            possible[np.ix_(others, others)] = True
        self.state = (np.cumsum(possible, dtype=np.int32) - 1).reshape(possible.shape)  # [cat's offset, cheese's]
        self.pairs = np.flatnonzero(possible)

    @staticmethod
    def max_states(walls: Bools, sight: int | None) -> int:
        """Exact on a board with no walls: the pairs of offsets that fit each way, but for those on the mouse."""
        pairs = 1
        offsets = 1
        for length, span in zip(walls.shape, _spans(walls, sight), strict=True):
            too_far_apart = max(0, 2 * span - 1 - length)
            pairs *= (2 * span - 1) ** 2 - too_far_apart * (too_far_apart + 1)
            offsets *= 2 * span - 1
        return pairs - 2 * offsets + 1

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, state: Any) -> Any:
        offsets = (divmod(offset, 2 * self.width - 1) for offset in divmod(int(self.pairs[state]), len(self.state)))
        cat, cheese = (f"{east - self.width + 1:+}{south - self.height + 1:+}" for south, east in offsets)
        return f"cat {cat} cheese {cheese}"


class CellView(Sequence[str]):
    """The states of a mouse that goes by features, on a board too large for any table: just the cell that it is on.

    Its two tables are laid out as those of `RelativeView`, so that the rules read both alike.
    """

    def __init__(self, walls: Bools) -> None:
        self.names = [f"mouse {cell_name(row, column)}" for row, column in np.argwhere(~walls).tolist()]
        cells = np.arange(len(self.names))
        self.offset = np.broadcast_to(cells[:, None], (len(cells), len(cells)))
        self.state = self.offset

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, state: Any) -> Any:
        return self.names[state]


def _spans(walls: Bools, sight: int | None) -> list[int]:
    """How many distances, 0 among them, the mouse can tell apart: down the board and across it."""
    if sight is None:
        return list(walls.shape)
    return [min(length, sight + 1) for length in walls.shape]
