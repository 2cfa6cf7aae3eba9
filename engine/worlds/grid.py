"""Grid worlds: the file's keys, and the outcomes that they imply."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from engine.errors import InputError, located, one_of
from engine.files.reading import Chance, Shape, Value
from engine.mdp import Bools, Floats, Ints, Outcomes, TableWorld, World
from engine.moves import EXIT, FOUR_MOVES, MOVES, cell_name, column_name
from engine.words import phrase, tr
from engine.worlds.board import FLOOR, START, WALL, Symbols, moved, read_map, read_moves
from engine.worlds.common import WorldFile, check_sum


class Cell(Shape):
    name: str | None = None
    start: bool = False
    reward: Value | None = None
    terminal: bool = False
    send_to: str | None = None
    exit_reward: Value | None = None
    step_reward: Value | None = None
    jump_to: str | None = None


class Slip(Shape):
    forward: Chance = 0.0
    left: Chance = 0.0
    right: Chance = 0.0
    back: Chance = 0.0


class GridFile(WorldFile):
    map: str
    cells: dict[str, Cell] = Field(default_factory=dict)
    actions: list[str] = Field(default_factory=lambda: list(FOUR_MOVES))
    step_reward: Value = 0.0
    blocked: str = "stay"
    bump_reward: Value | None = None
    slip: Slip = Field(default_factory=lambda: Slip(forward=1.0))
    wind: list[Annotated[int, Field(ge=-250_000, le=250_000)]] | None = None
    gusts: Annotated[Chance, Field(le=0.5)] = 0.0

    def build(self) -> World:
        return _Builder(self).world()


@dataclass(eq=False, kw_only=True)
class GridWorld(TableWorld):
    file: GridFile
    symbols: Symbols  # [row, column]
    kinds: Mapping[str, Cell]  # what each symbol but the wall means
    cell_of: Ints  # state → its cell, numbered in reading order
    state_at: Ints  # [row, column] → its state, or −1 for a wall or a cell that sends elsewhere
    moves: list[str]  # by slot; an exit takes slot 0 of its cell


class _Builder:
    """Works out the outcomes for all states at once; its arrays are by cell or by state."""

    def __init__(self, file: GridFile) -> None:
        self.file = file
        self.kinds = _kinds(file.cells)
        self.symbols = read_map(file.map, [*self.kinds, WALL])
        self.walls = self.symbols == WALL
        self.used, first, self.kind_at, times = np.unique_all(self.symbols.ravel())
        self.occurs = dict(zip(self.used.tolist(), zip(first.tolist(), times.tolist(), strict=True), strict=True))
        self.moves = read_moves(file.actions)
        is_state = ~self.walls.ravel() & np.isnan(self.sends_to("send_to", only_where_set=True))
        self.cells = np.flatnonzero(is_state)
        self.state_at = np.where(is_state, np.cumsum(is_state) - 1, -1)
        self.terminal = self.by_cell("terminal")[self.cells] == 1
        self.exit_reward = self.by_cell("exit_reward")[self.cells]
        self.step_reward = np.nan_to_num(self.by_cell("step_reward")[self.cells], nan=file.step_reward)

    def by_cell(self, key: str) -> Floats:
        """One key of every cell, as a number; NaN where it is not given."""
        values = [getattr(self.kinds.get(symbol), key, None) for symbol in self.used]
        return np.array(values, dtype=float)[self.kind_at]

    def sends_to(self, key: str, only_where_set: bool = False) -> Any:
        """The cell that each cell's `send_to` or `jump_to` names; otherwise the cell itself, or NaN."""
        targets = np.array([self.target(symbol, key) for symbol in self.used], dtype=float)[self.kind_at]
        return targets if only_where_set else np.where(np.isnan(targets), np.arange(targets.size), targets).astype(int)

    def target(self, symbol: str, key: str) -> int | None:
        target = getattr(self.kinds.get(symbol), key, None)
        if target is None:
            return None
        with located(f"cells, {symbol}, {key}"):
            if target == WALL or (target in self.kinds and self.kinds[target].send_to is not None):
                raise InputError(tr("The agent cannot stand on '{symbol}'.", symbol=target))
            return self.only_cell(target)

    def only_cell(self, symbol: str) -> int:
        cell, times = self.occurs.get(symbol, (0, 0))
        if times != 1:
            message = phrase("'{symbol}' must occur once in the map, but occurs {times} times.")
            raise InputError(tr(message, symbol=symbol, times=times))
        return cell

    def world(self) -> GridWorld:
        names, slots = self.names(), self.slots()
        stuck = ~self.terminal & (slots < 0).all(axis=1)
        if stuck.any():
            raise InputError(tr("{state} has no available action, and is not terminal.", state=names[stuck.argmax()]))
        return GridWorld(
            states=names, actions=[*self.moves, EXIT], slots=slots, table=self.outcomes(slots >= 0), file=self.file,
            symbols=self.symbols, kinds=self.kinds, cell_of=self.cells, moves=self.moves,
            state_at=self.state_at.reshape(self.symbols.shape),
        )  # fmt: skip

    def names(self) -> list[str]:
        width = self.symbols.shape[1]
        letters = [column_name(column) for column in range(width)]
        names = [f"{letters[cell % width]}{cell // width + 1}" for cell in self.cells.tolist()]
        given = {}
        for symbol, kind in self.kinds.items():
            if kind.name is not None and kind.send_to is None:
                with located(f"cells, {symbol}, name"):
                    given[int(self.state_at[self.only_cell(symbol)])] = kind.name
        for state, name in given.items():
            names[state] = name
        uses = Counter(names if given else ())
        for state, name in given.items():
            if not name.strip() or uses[name] > 1:
                cell = cell_name(*divmod(int(self.cells[state]), width))
                raise InputError(tr("The name '{name}' of {cell} is empty or already in use.", name=name, cell=cell))
        return names

    def slots(self) -> Ints:
        blocked = one_of("blocked", self.file.blocked, ("stay", "unavailable"))
        slots = np.tile(np.arange(len(self.moves), dtype=np.int8), (len(self.cells), 1))
        if blocked == "unavailable":
            for slot, move in enumerate(self.moves):
                slots[moved(self.walls, self.cells, *MOVES[move])[1], slot] = -1
        exits = ~np.isnan(self.exit_reward)
        slots[self.terminal | exits] = -1
        slots[exits, 0] = len(self.moves)
        return slots

    def starts(self) -> Ints:
        starts = self.by_cell("start")[self.cells] == 1
        starts = starts if starts.any() else ~self.terminal
        if not starts.any():
            raise InputError(tr("There is no state where an episode could start."))
        return np.flatnonzero(starts)

    def slips(self) -> list[tuple[float, int]]:
        """Each way that a move can turn: its chance, and its quarter turns to the right."""
        slip = self.file.slip
        chances = (slip.forward, slip.right, slip.back, slip.left)
        with located("slip"):
            total = check_sum(chances)
        return [(chance / total, turns) for turns, chance in enumerate(chances) if chance]

    def winds(self) -> list[tuple[Floats, Ints]]:
        """Each strength that the wind can have: by state, its chance and the cells that it pushes north."""
        width, gusts = self.symbols.shape[1], self.file.gusts
        wind = [0] * width if self.file.wind is None else self.file.wind
        if len(wind) != width:
            message = phrase("There are {given} numbers, but the map has {columns} columns.")
            raise InputError("wind: " + tr(message, given=len(wind), columns=width))
        push = np.array(wind)[self.cells % width]
        gust = np.where(push != 0, gusts, 0.0)
        return [(1 - 2 * gust, push)] + [(gust, push + more) for more in (1, -1) if gust.any()]

    def blown(self, cells: Ints, push: Ints) -> Ints:
        """Where the wind leaves each cell: `push` cells north, or against the first wall or edge."""
        if not push.any():
            return cells
        height, width = self.walls.shape
        rows = np.arange(height)[:, None]
        top = np.maximum.accumulate(np.where(self.walls, rows + 1, 0), axis=0).ravel()
        bottom = np.minimum.accumulate(np.where(self.walls, rows - 1, height - 1)[::-1], axis=0)[::-1].ravel()
        return np.clip(cells // width - push, top[cells], bottom[cells]) * width + cells % width

    def walks(self) -> Iterator[tuple[Floats, Ints, Floats]]:
        """For each move, slip and gust: by state, the chance, the cell where the step ends, and the reward."""
        slips, winds, reward_at, sent = self.slips(), self.winds(), self.by_cell("reward"), self.sends_to("send_to")
        bump_reward = self.step_reward if self.file.bump_reward is None else self.file.bump_reward
        for move in self.moves:
            for slip_chance, turns in slips:
                down, across = MOVES[move]
                for _ in range(turns):
                    down, across = across, -down
                landed, blocked = moved(self.walls, self.cells, down, across)
                for wind_chance, push in winds:
                    ended = self.blown(landed, push)
                    reward = np.where(np.isnan(reward_at[ended]), self.step_reward, reward_at[ended])
                    reward = np.where(blocked & (ended == self.cells), bump_reward, reward)
                    yield slip_chance * wind_chance, self.state_at[sent[ended]].astype(np.int32), reward

    def outcomes(self, available: Bools) -> Outcomes:
        starts = self.starts()
        shape = (*available.shape, len(self.slips()) * len(self.winds()))
        tables: list[Any] = [np.empty(shape, kind) for kind in (float, np.int32, float)]
        chance, next_state, reward = tables
        for index, walk in enumerate(self.walks()):
            for table, column in zip(tables, walk, strict=True):
                table.reshape(len(table), -1)[:, index] = column
        jumps = ~np.isnan(self.sends_to("jump_to", only_where_set=True)[self.cells])
        exits = ~np.isnan(self.exit_reward)
        chance[jumps | exits] = np.eye(1, chance.shape[2])
        next_state[jumps] = self.state_at[self.sends_to("jump_to")[self.cells[jumps]], None, None]
        reward[jumps] = self.step_reward[jumps, None, None]
        next_state[exits], reward[exits] = len(self.cells), self.exit_reward[exits, None, None]
        real = (chance > 0) & available[:, :, None]
        first = np.concatenate([[0], np.cumsum(real.sum(axis=2))])
        start_chances = np.full(len(starts), 1 / len(starts))
        return Outcomes(first, chance[real], next_state[real], reward[real], None, starts, start_chances)


def _kinds(cells: Mapping[str, Cell]) -> dict[str, Cell]:
    """What each symbol means: the file's cells, and the floor and the start that need no entry."""
    kinds = {FLOOR: Cell(), **cells, START: cells.get(START, Cell()).model_copy(update={"start": True})}
    for symbol, cell in kinds.items():
        with located(f"cells, {symbol}"):
            if len(symbol) != 1 or symbol.isspace() or symbol == WALL:
                raise InputError(tr("A cell's symbol must be one character, and not a blank or '#'."))
            given = {key for key, value in cell if value is not None and value is not False}
            roles = sorted(given & {"terminal", "send_to", "exit_reward", "jump_to"})
            if cell.start and given & {"terminal", "send_to"}:
                roles.append("start")
            if len(roles) > 1:
                raise InputError(tr("A cell cannot have both '{one}' and '{other}'.", one=roles[0], other=roles[-1]))
    return kinds
