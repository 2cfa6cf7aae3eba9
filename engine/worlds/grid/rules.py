"""One step on a grid: slip turns the move, a wall may block it, the wind pushes, and the cell reached takes effect.

It is worked out for all states at once, so the arrays here are by cell or by state.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from engine.core.mdp import Floats, Ints, Outcomes
from engine.core.moves import MOVES
from engine.errors import InputError, located
from engine.i18n import N_, tr
from engine.worlds.common import check_sum
from engine.worlds.grid.layout import CellType, GridLayout
from engine.worlds.maps import WALL, Symbols, moved, wind_mismatch


class Legend:
    """A map, with what its symbols mean."""

    def __init__(self, symbols: Symbols, kinds: Mapping[str, CellType]) -> None:
        self.symbols = symbols
        self.kinds = kinds
        self.walls = symbols == WALL
        used, first, self._used_at, times = np.unique_all(symbols.ravel().view(np.uint32))
        self._used = list(map(chr, used.tolist()))
        self._occurs = dict(zip(self._used, zip(first.tolist(), times.tolist(), strict=True), strict=True))

    def by_cell(self, key: str) -> Floats:
        """One key of every cell, as a number; NaN where it is not given."""
        return np.array([getattr(self.kinds.get(symbol), key, None) for symbol in self._used], float)[self._used_at]

    def targets(self, key: str) -> Ints:
        """The cell that each cell's `send_to` or `jump_to` names, or −1."""
        return np.array([self._target(symbol, key) for symbol in self._used], np.int32)[self._used_at]

    def only_cell(self, symbol: str) -> int:
        """The one cell that has a symbol. Raises InputError if there is none, or several."""
        cell, times = self._occurs.get(symbol, (0, 0))
        if times != 1:
            message = N_("'{symbol}' must occur once in the map, but occurs {times} times.")
            raise InputError(tr(message, symbol=symbol, times=times))
        return cell

    def _target(self, symbol: str, key: str) -> int:
        target = getattr(self.kinds.get(symbol), key, None)
        if target is None:
            return -1
        with located(f"cells, {symbol}, {key}"):
            kind = self.kinds.get(target, CellType())
            if target == WALL or kind.wall or kind.send_to is not None:
                raise InputError(tr("The agent cannot stand on '{symbol}'.", symbol=target))
            return self.only_cell(target)


class SlotOutcome(NamedTuple):
    """One way that an action can turn out, by state."""

    probability: Floats  # 0 where it cannot
    next_state: Ints
    reward: Floats


class Physics:
    """The rules of a step on one grid. Making it refuses rules that make no sense."""

    def __init__(self, world: GridLayout, legend: Legend) -> None:
        self.world = world
        self.file = world.file
        self.legend = legend
        self.cells = world.cell_of
        self.starts = self._starts()
        self.slips = self._slips()
        self.winds = self._winds()
        self.reward_at = legend.by_cell("reward")
        self.sent_to = legend.targets("send_to")
        self.step_reward = np.nan_to_num(legend.by_cell("step_reward")[self.cells], nan=self.file.step_reward)
        # A state with an exit or a jump has one outcome, whatever the slip and the wind.
        jumps = legend.targets("jump_to")[self.cells]
        exits = legend.by_cell("exit_reward")[self.cells]
        self.certain = np.flatnonzero((jumps >= 0) | ~np.isnan(exits))
        jumps = jumps[self.certain]
        exits = exits[self.certain]
        self.certain_state = np.where(jumps >= 0, world.state_at.ravel()[jumps], world.end)
        self.certain_reward = np.where(jumps >= 0, self.step_reward[self.certain], exits)

    def outcomes(self) -> Outcomes:
        """Every outcome of every action."""
        counts = sum(probability > 0 for probability, _, _ in self._turns())
        first = np.zeros(self.world.slots.size + 1, np.int64)
        np.cumsum(np.asarray(counts)[:, None] * self.world.available, out=first[1:])
        tables: list[Any] = [np.empty(first[-1], kind) for kind in (float, np.int32, float)]
        for slot in range(self.world.n_actions):
            places = first[slot : -1 : self.world.n_actions].copy()
            for way in self._ways(slot):
                real = way.probability > 0
                for table, column in zip(tables, way, strict=True):
                    table[places[real]] = column[real]
                places += real
        probability, next_state, reward = tables
        start_probabilities = np.full(len(self.starts), 1 / len(self.starts))
        return Outcomes(
            first=first,
            probability=probability,
            next_state=next_state,
            reward=reward,
            reward_sd=None,
            starts=self.starts,
            start_probability=start_probabilities,
        )

    def can_end(self) -> bool:
        """Whether any outcome ends an episode."""
        ends = np.append(self.world.terminal, True)
        if not ends[:-1].any() and not len(self.certain):
            return False
        ways = (way for slot in range(self.world.n_actions) for way in self._ways(slot))
        return any(ends[way.next_state[way.probability > 0]].any() for way in ways)

    def _turns(self) -> Iterator[tuple[Floats, int, Ints]]:
        """Each slip with each strength of the wind: its probability, its quarter turns to the right, and its push."""
        for index, ((slip, turns), (wind, push)) in enumerate(product(self.slips, self.winds)):
            probability = slip * wind
            probability[self.certain] = index == 0
            yield probability, turns, push

    def _ways(self, slot: int) -> Iterator[SlotOutcome]:
        bump_reward: Floats | float = self.step_reward
        if self.file.bump_reward is not None:
            bump_reward = self.file.bump_reward
        for probability, turns, push in self._turns():
            down, across = MOVES[self.world.moves[slot]]
            for _ in range(turns):
                down, across = across, -down
            landed, blocked = moved(self.legend.walls, self.cells, down, across)
            ended = self._blown(landed, push)
            reward = np.where(np.isnan(self.reward_at[ended]), self.step_reward, self.reward_at[ended])
            reward = np.where(blocked & (ended == self.cells), bump_reward, reward)
            next_state = self.world.state_at.ravel()[np.where(self.sent_to[ended] < 0, ended, self.sent_to[ended])]
            next_state[self.certain] = self.certain_state
            reward[self.certain] = self.certain_reward
            yield SlotOutcome(probability * self.world.available[:, slot], next_state, reward)

    def _blown(self, cells: Ints, push: Ints) -> Ints:
        """Where the wind leaves each cell: `push` cells north, or against the first wall or edge."""
        if not push.any():
            return cells
        walls = self.legend.walls
        n_rows, n_columns = walls.shape
        rows = np.arange(n_rows)[:, None]
        top = np.maximum.accumulate(np.where(walls, rows + 1, 0), axis=0).ravel()
        bottom = np.minimum.accumulate(np.where(walls, rows - 1, n_rows - 1)[::-1], axis=0)[::-1].ravel()
        return np.clip(cells // n_columns - push, top[cells], bottom[cells]) * n_columns + cells % n_columns

    def _starts(self) -> Ints:
        starts = self.legend.by_cell("start")[self.cells] == 1
        if not starts.any():
            starts = ~self.world.terminal
        if not starts.any():
            raise InputError(tr("There is no state where an episode could start."))
        return np.flatnonzero(starts)

    def _slips(self) -> list[tuple[float, int]]:
        """Each way that a move can turn: its probability, and its quarter turns to the right."""
        slip = self.file.slip
        probabilities = (slip.forward, slip.right, slip.back, slip.left)
        with located("slip"):
            total = check_sum(probabilities)
        return [(probability / total, turns) for turns, probability in enumerate(probabilities) if probability]

    def _winds(self) -> list[tuple[Floats, Ints]]:
        """Each strength that the wind can have: by state, its probability and the cells that it pushes north."""
        n_columns = self.legend.symbols.shape[1]
        gusts = self.file.gusts
        wind = [0] * n_columns if self.file.wind is None else self.file.wind
        if len(wind) != n_columns:
            raise InputError("wind: " + wind_mismatch(len(wind), n_columns))
        push = np.array(wind)[self.cells % n_columns]
        gust = np.where(push != 0, gusts, 0.0)
        winds = [(1 - 2 * gust, push)]
        if gust.any():
            winds += [(gust, push + 1), (gust, push - 1)]
        return winds
