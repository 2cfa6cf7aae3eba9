"""Mountain Car, with the rules of Sutton and Barto's Example 10.1: too weak to climb the hill, it has to swing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from engine.core.layout import RunFields
from engine.core.mdp import SuccessMeasure, World
from engine.core.motion import Axis, Motion, Point
from engine.core.schemas import Probability, Schema
from engine.i18n import N_
from engine.native.instructions import Index, rarely, signed
from engine.native.jit import inlined
from engine.native.trigonometry import cos
from engine.worlds.common import WorldFile
from engine.worlds.continuous import Cells, ContinuousWorld, cell_names, uniform

WALL = -1.2
GOAL = 0.5
MAX_SPEED = 0.07
PUSH = 0.01  # of velocity, by hand
ACTIONS = ("left", "coast", "right")
AXES = (
    Axis(N_("position"), "x", WALL, GOAL, scale=0.85),
    Axis(N_("velocity"), "v", -MAX_SPEED, MAX_SPEED, scale=MAX_SPEED),
)


class MountainCar(Schema):
    """The keys under `[mountain_car]`."""

    force: Annotated[float, Field(ge=0, le=MAX_SPEED)] = 0.001
    gravity: Annotated[float, Field(ge=0, le=MAX_SPEED)] = 0.0025
    cells: Annotated[int, Field(ge=1, le=200)] = 24  # along each axis, for a table


class MountainCarFile(WorldFile):
    """The file of a Mountain Car."""

    gamma: Probability = 1.0
    mountain_car: MountainCar

    def build(self) -> World:
        """The world, with a state for each cell of position and velocity."""
        states = cell_names(AXES, self.mountain_car.cells)
        return MountainCarWorld(
            states=states,
            actions=ACTIONS,
            slots=np.broadcast_to(np.arange(len(ACTIONS)), (len(states), len(ACTIONS))),
            max_steps=10_000,
            cells_per_axis=self.mountain_car.cells,
            file=self,
        )


class MountainCarRules(NamedTuple):
    """The world's `Dynamics`."""

    motion: Motion
    cells: Cells
    force: float
    gravity: float

    @inlined
    def start(self, run: RunFields) -> Index:
        """At rest, near the bottom of the valley."""
        point = (uniform(run, -0.6, -0.4), 0.0)
        self.motion.place(point)
        return self.cells.cell_of(point)

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        """The engine and the slope change the velocity, which then moves the car. The wall stops it."""
        x = self.motion.now[0]
        velocity = self.motion.now[1] + self.force * (signed(action) - 1) - self.gravity * cos(3 * x)
        if rarely(abs(velocity) > MAX_SPEED):
            velocity = MAX_SPEED if velocity > 0 else -MAX_SPEED
        x += velocity
        if rarely(x <= WALL):
            x = WALL
            velocity = 0.0
        self.motion.move_to((x, velocity))
        if rarely(x >= GOAL):
            return self.cells.end, -1.0
        return self.cells.cell_of((x, velocity)), -1.0

    @inlined
    def observe(self, position: Index) -> Index:
        return position


@dataclass(eq=False, kw_only=True)
class MountainCarWorld(ContinuousWorld):
    """A point is the car's position and its velocity. The hill's height is sin(3x)."""

    axes: ClassVar[tuple[Axis, ...]] = AXES
    shown_axes: ClassVar[tuple[int, int]] = (0, 1)
    directions: ClassVar[tuple[int, ...]] = (-1, 0, 1)
    resting_point: ClassVar[Point] = (-0.5, 0.0)
    steps_per_second: ClassVar[float] = 30
    driving_pace: ClassVar[float] = 30
    measures: ClassVar[tuple[SuccessMeasure, ...]] = (SuccessMeasure("steps", N_("Steps by episode")),)

    file: MountainCarFile

    @cached_property
    def dynamics(self) -> MountainCarRules:
        """The physics."""
        car = self.file.mountain_car
        return MountainCarRules(Motion.empty(len(AXES)), self.cells, car.force, car.gravity)

    def can_start_at(self, point: Point) -> bool:
        return WALL <= point[0] <= GOAL and abs(point[1]) <= MAX_SPEED

    def pushed(self, point: Point, direction: int) -> Point:
        x, velocity = point
        return x, min(max(velocity + direction * PUSH, -MAX_SPEED), MAX_SPEED)
