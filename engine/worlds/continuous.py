"""What Mountain Car and the cart and pole share. See `engine.core.motion`."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

import numpy as np

from engine.core.inputs import NamedSensor, PointSensor, Reading
from engine.core.layout import RunFields
from engine.core.mdp import Dynamics, Floats, Ints, Outcomes, World
from engine.core.motion import Axis, Motion, Point, interval_of
from engine.errors import InputError
from engine.i18n import tr
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.native.rng import CERTAIN, draw
from engine.values.features import Names

PICTURE_SIDE = 48  # points along each side of the picture of the values


class Cells(NamedTuple):
    """The cells of a space, `per_axis` along each axis. They are numbered with the last axis running fastest."""

    lows: Point
    per_unit: Point
    per_axis: int
    end: Index

    @inlined
    def cell_of(self, point: Point) -> Index:
        """The cell that holds a point."""
        cell = Index(0)
        for axis in range(len(point)):
            interval = interval_of(point[axis], self.lows[axis], self.per_unit[axis], self.per_axis)
            cell = cell * Index(self.per_axis) + interval
        return cell


@inlined
def uniform(run: RunFields, low: float, high: float) -> float:
    """A uniform number between two others."""
    return low + (high - low) * (np.int64(draw(run)) + 0.5) / CERTAIN


def cell_names(axes: tuple[Axis, ...], per_axis: int) -> Names:
    """Such as `position 3, velocity 12`, counting from 1."""
    return Names(per_axis ** len(axes), partial(_cell_name, axes, per_axis))


def _cell_name(axes: tuple[Axis, ...], per_axis: int, cell: int) -> str:
    place = np.unravel_index(cell, (per_axis,) * len(axes))
    return ", ".join(f"{axis.name} {index + 1}" for axis, index in zip(axes, place, strict=True))


@dataclass(eq=False, kw_only=True)
class ContinuousWorld(World):
    """A world of points. Its `Dynamics` has a field `motion`, which each learner replaces by its own."""

    shown_axes: ClassVar[tuple[int, int]]  # across and up the picture of the values; any others are 0 there
    usual_view: ClassVar[str] = "v"
    directions: ClassVar[tuple[int, ...]]  # of each action's force: −1 to the left, 0 for none and 1 to the right
    resting_point: ClassVar[Point]  # about which episodes begin
    steps_per_second: ClassVar[float]  # at which the motion looks real
    driving_pace: ClassVar[float]  # steps a second that a person can keep up with

    cells_per_axis: int

    @cached_property
    def cells(self) -> Cells:
        """The cells, for compiled code."""
        return Cells(
            lows=tuple(axis.low for axis in self.axes),
            per_unit=tuple(self.cells_per_axis / (axis.high - axis.low) for axis in self.axes),
            per_axis=self.cells_per_axis,
            end=Index(self.end),
        )

    def dynamics_with(self, motion: Motion) -> Dynamics:
        return self.dynamics._replace(motion=motion)  # type: ignore[attr-defined]

    @property
    def outcomes(self) -> Outcomes:
        """Raises InputError, since there is no list of its points."""
        raise InputError(tr("This world's states are real numbers, so it has no exact values."))

    @cached_property
    def can_end(self) -> bool:
        """Always true, since an episode is cut off."""
        return True

    def state_label(self, state: int) -> str:
        """A cell's name, with the axes in the user's language."""
        if state == self.end:
            return self.state_name(state)
        place = np.unravel_index(state, (self.cells_per_axis,) * len(self.axes))
        return ", ".join(f"{tr(axis.name)} {index + 1}" for axis, index in zip(self.axes, place, strict=True))

    def cell_of_point(self, point: Point) -> int:
        return int(self.cells.cell_of(point))

    @property
    def coordinate_names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.axes)

    def coordinates(self) -> Ints:
        return np.column_stack(np.unravel_index(np.arange(self.size), (self.cells_per_axis,) * len(self.axes)))

    def is_position_known(self) -> bool:
        return False

    def positions_of(self, states: Ints) -> Floats:
        """The middle of each cell."""
        places = np.unravel_index(np.minimum(states, self.size - 1), (self.cells_per_axis,) * len(self.axes))
        return np.asarray(self.cells.lows + (np.column_stack(places) + 0.5) / self.cells.per_unit)

    @cached_property
    def _picture(self) -> tuple[Ints, Floats]:
        shares = (np.arange(PICTURE_SIDE) + 0.5) / PICTURE_SIDE
        points = np.zeros((PICTURE_SIDE, PICTURE_SIDE, len(self.axes)))
        across, up = (self.axes[index] for index in self.shown_axes)
        points[:, :, self.shown_axes[0]] = across.low + shares * (across.high - across.low)
        points[:, :, self.shown_axes[1]] = (up.high - shares * (up.high - up.low))[:, None]
        rows = points.reshape(-1, len(self.axes))
        places = ((rows - self.cells.lows) * self.cells.per_unit).astype(np.int64)
        return np.asarray(np.ravel_multi_index(tuple(places.T), (self.cells_per_axis,) * len(self.axes))), rows

    def states_on_show(self, position: int | None, focus: tuple[int, int] | None) -> Ints:
        """The cell of each point of the picture, in reading order."""
        return self._picture[0]

    def positions_on_show(self, position: int | None, focus: tuple[int, int] | None) -> Floats:
        """The points of the picture, in reading order."""
        return self._picture[1]

    def sensor(self, motion: Motion) -> NamedSensor:
        readings = [Reading(axis.name, middle=(axis.low + axis.high) / 2, scale=axis.scale) for axis in self.axes]
        return NamedSensor(PointSensor(motion.now), readings)
