"""Cat & Mouse: the file's keys, and how the places of mouse, cat and cheese make a state.

The free cells are numbered in reading order. The turn itself is in `chase_rules`, which is compiled.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from engine.core.mdp import Bools, Ints, Outcomes, World, check_size
from engine.core.moves import FOUR_MOVES, MOVES, cell_name
from engine.core.reading import Chance, Shape, Value
from engine.core.round_numbers import round_above
from engine.errors import InputError, located, one_of
from engine.i18n import N_, count, tr
from engine.worlds.common import WorldFile
from engine.worlds.maps import FLOOR, WALL, moved, read_map, read_moves

if TYPE_CHECKING:
    from engine.worlds.tabular import Dynamics

MAX_LISTED_ENTRIES = 1_100_000  # 8 × 8 with four moves; its outcomes take about 110 MB
MAX_FREE_CELLS = 900  # the rules keep tables by pairs of cells
GAME_STEPS = 200  # unless the file has its own `max_steps`
FIRST_FOCUS = (0, 1)  # the cat and the cheese on show for a planner, which plays no game


class Places(NamedTuple):
    """The free cells that the three stand on. The mouse is caught when it shares the cat's."""

    mouse: int
    cat: int
    cheese: int

    @property
    def position(self) -> int:
        return self.mouse | self.cat << 16 | self.cheese << 32

    @classmethod
    def of(cls, position: int) -> "Places":
        return cls(position & 0xFFFF, position >> 16 & 0xFFFF, position >> 32)


class Cat(Shape):
    chase: Chance = 0.8
    actions: list[str] | None = None
    reward: Value = -100.0


class Cheese(Shape):
    reward: Value = 50.0


class Mouse(Shape):
    sees: str = "everything"
    sight: Annotated[int, Field(ge=1, le=10**6)] | None = None


class CatAndMouseFile(WorldFile):
    map: str
    actions: list[str] = Field(default_factory=lambda: list(FOUR_MOVES))
    step_reward: Value = -1.0
    cat: Cat
    cheese: Cheese = Field(default_factory=Cheese)
    mouse: Mouse = Field(default_factory=Mouse)

    def build(self) -> World:
        walls = read_map(self.map, (FLOOR, WALL)) == WALL
        cells = np.flatnonzero(~walls)
        if len(cells) < 3:
            raise InputError(tr("The board needs at least three free cells."))
        moves = read_moves(self.actions)
        with located("cat"):
            cat_moves = moves if self.cat.actions is None else read_moves(self.cat.actions)
        states = self._view(walls, len(cells), len(moves))
        return CatAndMouseWorld(
            states=states,
            actions=moves,
            slots=np.broadcast_to(np.arange(len(moves)), (len(states), len(moves))),
            max_steps=GAME_STEPS,
            file=self,
            walls=walls,
            cell_of=cells,
            cat_moves=cat_moves,
        )

    def _view(self, walls: Bools, cells: int, moves: int) -> Sequence[str]:
        sees = one_of("mouse, sees", self.mouse.sees, ("everything", "relative"))
        sight = self.mouse.sight
        if sees == "everything":
            if sight is not None:
                raise InputError("mouse, sight: " + tr('This needs sees = "relative".'))
            check_size(cells * (cells - 1) ** 2, moves)
            return WholeView(walls)
        check_size(RelativeView.most_states(walls, sight), moves)
        if cells > MAX_FREE_CELLS:
            message = N_("The board has {size} free cells; the limit is {most}.")
            raise InputError(tr(message, size=count(cells), most=count(MAX_FREE_CELLS)))
        return RelativeView(walls, sight)


class WholeView(Sequence[str]):
    """The states of a mouse that sees where all three are. It is never on the cat or on the cheese."""

    def __init__(self, walls: Bools) -> None:
        self.names = [cell_name(row, column) for row, column in np.argwhere(~walls).tolist()]

    def __len__(self) -> int:
        return len(self.names) * (len(self.names) - 1) ** 2

    def places(self, state: Any) -> Places:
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
    def most_states(walls: Bools, sight: int | None) -> int:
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


def _spans(walls: Bools, sight: int | None) -> list[int]:
    """How many distances, 0 among them, the mouse can tell apart: down the board and across it."""
    return [length if sight is None else min(length, sight + 1) for length in walls.shape]


@dataclass(eq=False, kw_only=True)
class CatAndMouseWorld(World):
    family: ClassVar[str] = "cat-and-mouse"

    file: CatAndMouseFile
    walls: Bools  # [row, column]
    cell_of: Ints  # free cell → its cell on the board, numbered in reading order
    cat_moves: list[str]

    def state_label(self, state: int) -> str:
        characters = {"mouse": tr("mouse"), "cat": tr("cat"), "cheese": tr("cheese")}
        return " ".join(characters.get(word, word) for word in self.state_name(state).split())

    @property
    def episodes_to_learn(self) -> int:
        """A round number of games after which Q-learning plays well: a rule of thumb that fits the presets."""
        return round(round_above(max(2000, self.size * self.n_actions**2 // 16)))

    @cached_property
    def can_end(self) -> bool:
        return True

    def neighbours(self, moves: Sequence[str]) -> Ints:
        """[free cell, move] → the free cell that it leads to; a blocked move stays."""
        cells = np.stack([moved(self.walls, self.cell_of, *MOVES[move])[0] for move in moves], axis=1)
        return np.searchsorted(self.cell_of, cells).astype(np.uint16)

    @cached_property
    def dynamics(self) -> "Dynamics":
        from engine.worlds.cat_and_mouse.rules import chase_dynamics

        return chase_dynamics(self)

    def states_around(self, cat: int, cheese: int) -> Ints:
        """The state for each free cell that the mouse could be on; `end` on the cat's and the cheese's."""
        from engine.worlds.cat_and_mouse.rules import observe_all

        states = np.empty(len(self.cell_of), np.int64)
        observe_all(self.dynamics.data, cat, cheese, states)
        return states

    def state_seen(self, position: int) -> int:
        mouse, cat, cheese = places = Places.of(position)
        on_board = position >= 0 and max(places) < len(self.cell_of)
        return int(self.states_around(cat, cheese)[mouse]) if on_board else self.end

    def position_of(self, state: int) -> int:
        if not isinstance(self.states, WholeView):
            raise InputError(
                tr("To this mouse many positions look alike, so a state does not say where the three stand.")
            )
        return self.states.places(state).position

    @cached_property
    def outcomes(self) -> Outcomes:
        from engine.worlds.cat_and_mouse.rules import list_outcomes

        if not isinstance(self.states, WholeView):
            raise InputError(tr("This mouse does not see the whole state, so its states have no exact values."))
        if self.size * self.n_actions > MAX_LISTED_ENTRIES:
            message = N_("This board has {size} entries of Q; exact values are worked out for up to {most}.")
            raise InputError(tr(message, size=count(self.size * self.n_actions), most=count(MAX_LISTED_ENTRIES)))
        return list_outcomes(self, self.states)
