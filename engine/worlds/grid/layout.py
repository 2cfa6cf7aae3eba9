"""A grid's keys, and where its states lie on its map."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from engine.core.mdp import Ints
from engine.core.moves import FOUR_MOVES
from engine.core.schemas import Probability, Schema, Value
from engine.worlds.common import WorldFile
from engine.worlds.maps import Symbols
from engine.worlds.tabular import TabularWorld


class CellType(Schema):
    """What one character of the map means."""

    name: str | None = None
    wall: bool = False
    start: bool = False
    reward: Value | None = None
    terminal: bool = False
    send_to: str | None = None
    exit_reward: Value | None = None
    step_reward: Value | None = None
    jump_to: str | None = None


class Slip(Schema):
    """The probability of each way that a move can turn."""

    forward: Probability = 0.0
    left: Probability = 0.0
    right: Probability = 0.0
    back: Probability = 0.0


class GridKeys(WorldFile):
    """The keys of a grid's file."""

    map: str
    cells: dict[str, CellType] = Field(default_factory=dict)
    actions: list[str] = Field(default_factory=lambda: list(FOUR_MOVES))
    step_reward: Value = 0.0
    blocked: str = "stay"
    bump_reward: Value | None = None
    slip: Slip = Field(default_factory=lambda: Slip(forward=1.0))
    wind: list[Annotated[int, Field(ge=-250_000, le=250_000)]] | None = None
    gusts: Annotated[Probability, Field(le=0.5)] = 0.0


@dataclass(eq=False, kw_only=True)
class GridLayout(TabularWorld):
    """The part of `GridWorld` from which its rules work out what a step does."""

    file: GridKeys
    symbols: Symbols  # [row, column]
    kinds: Mapping[str, CellType]  # what each symbol but the wall means
    cell_of: Ints  # state → its cell, numbered in reading order
    state_at: Ints  # [row, column] → its state, or −1 for a wall or a cell that sends elsewhere
    moves: list[str]  # by slot; an exit takes slot 0 of its cell
