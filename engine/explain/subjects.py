"""What a notebook asks to have painted. Each is pickled for the process that draws, so it holds only data."""

from typing import NamedTuple

from engine.core.mdp import World
from engine.core.motion import Point
from engine.formula.terms import Line
from engine.process.snapshot import Snapshot


class Sum(NamedTuple):
    """A line of mathematics, and a sentence about it. Either may be empty."""

    terms: Line
    reason: str = ""
    label: str = ""  # such as the number of its step


class Sums(NamedTuple):
    """Worked sums, one under another."""

    lines: tuple[Sum, ...]


class Board(NamedTuple):
    """A snapshot's board, with what stands under it."""

    snapshot: Snapshot  # with a row for every state, or for those on show
    view: str
    with_agent: bool = False
    is_exact: bool = False  # its values are the truth
    with_curve: bool = False
    sums: tuple[Sum, ...] = ()


class Curves(NamedTuple):
    """A run's learning curves."""

    snapshot: Snapshot


class Frame(NamedTuple):
    """A world with its agent at a position, and no values."""

    world: World
    position: int
    point: Point = ()  # in a world of real numbers
