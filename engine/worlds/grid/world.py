"""Grid worlds: the states and actions that a file implies. What a step does is in `rules`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import Any

import numpy as np

from engine.core.mdp import Dynamics, Ints, Outcomes, World
from engine.core.moves import EXIT, MOVES, cell_name, column_name, move_title
from engine.errors import InputError, located, one_of
from engine.i18n import tr
from engine.worlds.grid.layout import CellType, GridKeys, GridLayout
from engine.worlds.grid.rules import Legend, Physics
from engine.worlds.maps import FLOOR, START, WALL, Symbols, moved, read_map, read_moves
from engine.worlds.tabular import dynamics_of


class GridFile(GridKeys):
    """The file of a grid world."""

    def build(self) -> World:
        """The world, with a state for each cell where the agent can stand."""
        kinds = _kinds(self.cells)
        legend = Legend(with_plain_walls(read_map(self.map, [*kinds, WALL]), kinds), kinds)
        moves = read_moves(self.actions)
        is_state = ~legend.walls.ravel() & (legend.targets("send_to") < 0)
        cells = np.flatnonzero(is_state).astype(np.int32)
        state_at = np.where(is_state, np.cumsum(is_state) - 1, -1)
        world = GridWorld(
            states=_names(legend, cells, state_at),
            actions=[*moves, EXIT],
            slots=self._slots(legend, cells, moves),
            file=self,
            symbols=legend.symbols,
            kinds=legend.kinds,
            cell_of=cells,
            moves=moves,
            state_at=state_at.astype(np.int32).reshape(legend.symbols.shape),
        )
        stuck = world.terminal & (legend.by_cell("terminal")[cells] != 1)
        if stuck.any():
            raise InputError(
                tr("{state} has no available action, and is not terminal.", state=world.states[stuck.argmax()])
            )
        Physics(world, legend)  # which refuses rules that make no sense
        return world

    def _slots(self, legend: Legend, cells: Ints, moves: list[str]) -> Ints:
        slots = np.tile(np.arange(len(moves), dtype=np.int8), (len(cells), 1))
        if one_of("blocked", self.blocked, ("stay", "unavailable")) == "unavailable":
            for slot, move in enumerate(moves):
                slots[moved(legend.walls, cells, *MOVES[move])[1], slot] = -1
        exits = ~np.isnan(legend.by_cell("exit_reward")[cells])
        slots[(legend.by_cell("terminal")[cells] == 1) | exits] = -1
        slots[exits, 0] = len(moves)
        return slots


@dataclass(eq=False, kw_only=True)
class GridWorld(GridLayout):
    """Unless it is given a `table`, its outcomes follow from its map, and are listed only when they are wanted."""

    @property
    def outcomes(self) -> Outcomes:
        """The whole model, listed on first use."""
        self.table = self.table or self._physics().outcomes()
        return self.table

    @cached_property
    def dynamics(self) -> Dynamics:
        """The list is not kept for a learner alone: it is several times the size of what the loop needs."""
        return dynamics_of(self.table or self._physics().outcomes())

    @cached_property
    def can_end(self) -> bool:
        """Whether an episode can end, found without listing the outcomes."""
        if self.table or self.max_steps:
            return super().can_end
        return self._physics().can_end()

    def coordinates(self) -> Ints:
        """Each state's column, and its row counted from the bottom."""
        rows, columns = np.divmod(self.cell_of, self.symbols.shape[1])
        return np.column_stack([columns, len(self.symbols) - 1 - rows])

    def move_name(self, state: int, action: int) -> str:
        """The compass move that an action makes."""
        name = self.action_name(state, action)
        if name.isdigit():  # Gymnasium numbers its actions
            return self.moves[action]
        return name

    def action_title(self, name: str) -> str:
        """A move's name in a table that is written."""
        return move_title(name)

    def _physics(self) -> Physics:
        return Physics(self, Legend(self.symbols, self.kinds))


def with_plain_walls(symbols: Symbols, kinds: Mapping[str, CellType]) -> Symbols:
    """The map with `#` in place of every character that has `wall = true`."""
    walls = [symbol for symbol, kind in kinds.items() if kind.wall]
    if not walls:
        return symbols
    return np.where(np.isin(symbols, walls), WALL, symbols)


class CellNames(Sequence[str]):
    """The states' names, spelled on demand, since a large map's would take more memory than its Q."""

    def __init__(self, cells: Ints, columns: int, given: Mapping[int, str]) -> None:
        self.cells = cells
        self.letters = [column_name(column) for column in range(columns)]
        self.given = given

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, state: Any) -> Any:
        if isinstance(states := range(len(self))[state], range):
            return [self[each] for each in states]
        return self._spelled(states, int(self.cells[states]))

    def __iter__(self) -> Iterator[str]:
        return starmap(self._spelled, enumerate(self.cells.tolist()))

    def _spelled(self, state: int, cell: int) -> str:
        if state in self.given:
            return self.given[state]
        row, column = divmod(cell, len(self.letters))
        return f"{self.letters[column]}{row + 1}"


def _names(legend: Legend, cells: Ints, state_at: Ints) -> CellNames:
    columns = legend.symbols.shape[1]
    given = {}
    for symbol, kind in legend.kinds.items():
        if kind.name is not None and kind.send_to is None:
            with located(f"cells, {symbol}, name"):
                given[int(state_at[legend.only_cell(symbol)])] = kind.name
    names = CellNames(cells, columns, given)
    if not given:
        return names
    uses = Counter(names)
    for state, name in given.items():
        if not name.strip() or uses[name] > 1:
            cell = cell_name(*divmod(int(cells[state]), columns))
            raise InputError(tr("The name '{name}' of {cell} is empty or already in use.", name=name, cell=cell))
    return names


def _kinds(cells: Mapping[str, CellType]) -> dict[str, CellType]:
    """What each symbol means: the file's cells, and the floor and the start that need no entry."""
    kinds = {FLOOR: CellType(), **cells, START: cells.get(START, CellType()).model_copy(update={"start": True})}
    for symbol, cell in kinds.items():
        with located(f"cells, {symbol}"):
            if len(symbol) != 1 or symbol.isspace() or symbol == WALL:
                raise InputError(tr("A cell's symbol must be one character, and not a blank or '#'."))
            given = {key for key, value in cell if value is not None and value is not False}
            roles = sorted(given & {"terminal", "send_to", "exit_reward", "jump_to"})
            if cell.wall and len(given) > 1:
                roles = ["wall", min(given - {"wall"})]
            elif cell.start and given & {"terminal", "send_to"}:
                roles.append("start")
            if len(roles) > 1:
                raise InputError(tr("A cell cannot have both '{one}' and '{other}'.", one=roles[0], other=roles[-1]))
    return kinds
