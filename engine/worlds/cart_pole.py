"""The cart and pole of Barto, Sutton and Anderson (1983), with the constants and limits of Gymnasium's CartPole-v1."""

import math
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
from engine.native.instructions import Index, rarely
from engine.native.jit import inlined
from engine.native.trigonometry import cos, sin
from engine.worlds.common import WorldFile
from engine.worlds.continuous import Cells, ContinuousWorld, cell_names, uniform

GRAVITY = 9.8
CART_MASS = 1.0
POLE_MASS = 0.1
SECONDS = 0.02  # of a step
MAX_DISTANCE = 2.4  # from the middle of the track
MAX_ANGLE = 12 * 2 * math.pi / 360
PUSH = 0.4  # of the pole's angular velocity, by hand
MAX_PUSHED = 10.0
ACTIONS = ("left", "right")
AXES = (
    Axis(N_("position"), "x", -MAX_DISTANCE, MAX_DISTANCE, scale=2.4),
    Axis(N_("velocity"), "v", -2.0, 2.0, scale=2.0),
    Axis(N_("angle"), "θ", -MAX_ANGLE, MAX_ANGLE, scale=0.21),
    Axis(N_("angular velocity"), "ω", -2.0, 2.0, scale=2.0),
)


class CartPole(Schema):
    """The keys under `[cart_pole]`."""

    force: Annotated[float, Field(ge=0, le=100)] = 10.0
    length: Annotated[float, Field(ge=0.2, le=10)] = 1.0  # of the whole pole
    cells: Annotated[int, Field(ge=1, le=20)] = 6  # along each axis, for a table


class CartPoleFile(WorldFile):
    """The file of a cart and pole."""

    gamma: Probability = 0.99
    cart_pole: CartPole

    def build(self) -> World:
        """The world, with a state for each cell of the four numbers."""
        states = cell_names(AXES, self.cart_pole.cells)
        return CartPoleWorld(
            states=states,
            actions=ACTIONS,
            slots=np.broadcast_to(np.arange(len(ACTIONS)), (len(states), len(ACTIONS))),
            max_steps=500,
            cells_per_axis=self.cart_pole.cells,
            file=self,
        )


class CartPoleRules(NamedTuple):
    """The world's `Dynamics`."""

    motion: Motion
    cells: Cells
    force: float
    half_length: float

    @inlined
    def start(self, run: RunFields) -> Index:
        """Nearly upright and nearly still."""
        x = uniform(run, -0.05, 0.05)
        velocity = uniform(run, -0.05, 0.05)
        angle = uniform(run, -0.05, 0.05)
        angular_velocity = uniform(run, -0.05, 0.05)
        point = (x, velocity, angle, angular_velocity)
        self.motion.place(point)
        return self.cells.cell_of(point)

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        """One step of Euler's method. Every step pays 1, the one on which the pole falls too."""
        x = self.motion.now[0]
        velocity = self.motion.now[1]
        angle = self.motion.now[2]
        angular_velocity = self.motion.now[3]
        force = self.force if action else -self.force
        cosine = cos(angle)
        sine = sin(angle)
        mass = CART_MASS + POLE_MASS
        moment = POLE_MASS * self.half_length
        drive = (force + moment * angular_velocity * angular_velocity * sine) / mass
        inertia = self.half_length * (4 / 3 - POLE_MASS * cosine * cosine / mass)
        angular_acceleration = (GRAVITY * sine - cosine * drive) / inertia
        acceleration = drive - moment * angular_acceleration * cosine / mass
        x += SECONDS * velocity
        angle += SECONDS * angular_velocity
        point = (x, velocity + SECONDS * acceleration, angle, angular_velocity + SECONDS * angular_acceleration)
        self.motion.move_to(point)
        if rarely(abs(x) > MAX_DISTANCE or abs(angle) > MAX_ANGLE):
            return self.cells.end, 1.0
        return self.cells.cell_of(point), 1.0

    @inlined
    def observe(self, position: Index) -> Index:
        return position


@dataclass(eq=False, kw_only=True)
class CartPoleWorld(ContinuousWorld):
    """A point is the cart's position and velocity, and the pole's angle and angular velocity, in radians."""

    axes: ClassVar[tuple[Axis, ...]] = AXES
    shown_axes: ClassVar[tuple[int, int]] = (2, 3)
    directions: ClassVar[tuple[int, ...]] = (-1, 1)
    resting_point: ClassVar[Point] = (0.0, 0.0, 0.0, 0.0)
    steps_per_second: ClassVar[float] = 1 / SECONDS
    driving_pace: ClassVar[float] = 8
    usual_steps: ClassVar[int | None] = 50_000
    measures: ClassVar[tuple[SuccessMeasure, ...]] = (
        SuccessMeasure("returns", N_("Return by episode"), axis_includes=(0,)),
    )

    file: CartPoleFile

    @cached_property
    def dynamics(self) -> CartPoleRules:
        """The physics."""
        cart = self.file.cart_pole
        return CartPoleRules(Motion.empty(len(AXES)), self.cells, cart.force, cart.length / 2)

    def can_start_at(self, point: Point) -> bool:
        return abs(point[0]) <= MAX_DISTANCE and abs(point[2]) <= MAX_ANGLE and abs(point[3]) <= 10 * MAX_PUSHED

    def pushed(self, point: Point, direction: int) -> Point:
        x, velocity, angle, angular_velocity = point
        return x, velocity, angle, min(max(angular_velocity + direction * PUSH, -MAX_PUSHED), MAX_PUSHED)
