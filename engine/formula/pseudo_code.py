"""The stages of a step, and the lines of pseudo-code that belong to them."""

from enum import IntEnum
from typing import NamedTuple


class Stage(IntEnum):
    """One part of a step, which the window can show by itself."""

    CHOOSE = 0
    MOVE = 1
    LOOK_AHEAD = 2
    SWITCH = 3
    UPDATE = 4


class CodeLine(NamedTuple):
    """A line of pseudo-code, which is lit during its stage."""

    text: str
    stage: Stage | None = None
    depth: int = 1
    needs_actions: bool = False  # it is left out in a world with none
