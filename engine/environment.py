"""Any qboard world as a Gymnasium environment, which moves by the same compiled rules as qboard's own agent."""

import io
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine.core.drawing_process import draw
from engine.core.layout import RUN
from engine.core.motion import Motion
from engine.core.pictures import Picture, Pictured
from engine.errors import InputError
from engine.explain.subjects import Frame
from engine.native.instructions import Index
from engine.native.jit import compiled
from engine.worlds import Source, as_world
from engine.worlds.cart_pole import CartPoleWorld
from engine.worlds.grid.world import GridWorld
from engine.worlds.gym import import_gymnasium
from engine.worlds.gym_object import Environment
from engine.worlds.mountain_car import MountainCarWorld
from engine.worlds.tabular import TabularWorld

try:
    import_gymnasium()
except InputError as error:
    raise ImportError(str(error)) from None

import gymnasium

from engine.core.layout import RunFields
from engine.core.mdp import Dynamics, Floats, Outcomes

Info = dict[str, Any]
Transition = tuple[float, int, float, bool]  # probability, next state, reward, terminated
_ANY = (-np.inf, np.inf)
# Of each number of a point, as Gymnasium's own worlds have them. An episode's last step goes past the world's axes.
_BOUNDS: dict[type, list[tuple[float, float]]] = {
    MountainCarWorld: [(-1.2, 0.6), (-0.07, 0.07)],
    CartPoleWorld: [(-4.8, 4.8), _ANY, (-np.radians(24), np.radians(24)), _ANY],
}


class WorldEnv(Pictured, gymnasium.Env[Any, int]):
    """A world as a Gymnasium environment. An observation is a state's number or `world.end`; an action is a slot.

    `info["action_mask"]` marks the available actions. Any other acts as the first available one, so an agent that
    ignores the mask meets the same optimal values. In a world of real numbers an observation is the point itself.

    Args:
        world: A built-in name, a world file, `gym:ID` or a `World`.
        render_mode: `rgb_array` or `ansi`. Any other is accepted, since libraries pass one unasked, and draws nothing.

    Raises:
        InputError: The world cannot be opened.
    """

    # Without `human` here, `gymnasium.make` would serve that mode by a wrapper that needs pygame.
    metadata = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": 4}  # noqa: RUF012  # as Gymnasium declares it

    def __init__(self, world: Source | Environment, render_mode: str | None = None) -> None:
        self.world = as_world(world)
        if render_mode in self.metadata["render_modes"]:
            self.render_mode = render_mode
        self.observation_space: Any = gymnasium.spaces.Discrete(self.world.size + 1)
        if self.world.axes:
            low, high = np.array(_BOUNDS[type(self.world)], np.float32).T
            self.observation_space = gymnasium.spaces.Box(low, high)
        self._motion = Motion.empty(len(self.world.axes))
        self._dynamics = self.world.dynamics_with(self._motion)
        self.action_space: Any = gymnasium.spaces.Discrete(self.world.n_actions)
        # Gymnasium's checker rejects a cut-off after one step. A later one changes no value.
        self._limit = self.world.max_steps and max(2, self.world.max_steps)
        self._run = np.zeros(1, RUN)[0]
        self._state = self.world.end
        self._shown: int | None = None  # the position to draw, which is never past the end
        self._steps = 0
        self._running = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Begin an episode.

        Args:
            seed: Seeds the environment's random numbers. With none, they go on from where they were.
            options: Ignored.

        Returns:
            The first observation, and an info with its `action_mask` and the name of its `state`.
        """
        super().reset(seed=seed)
        self._run["rng_state"] = self.np_random.integers(2**64, dtype=np.uint64)
        self._state = int(_start(self._dynamics, self._run))
        self._shown = int(self._run["position"])
        self._steps = 0
        self._running = True
        return self._observation(), self._info()

    def step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        """Take an action.

        Args:
            action: A slot, from 0 to `world.n_actions - 1`.

        Returns:
            The observation, the reward, whether the episode terminated, whether it was cut off, and an info as from
            `reset` that also has the `action` really taken.

        Raises:
            InputError: The action is outside the action space.
            gymnasium.error.ResetNeeded: No episode is under way.
        """
        if not self._running:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        if not self.action_space.contains(action):
            raise InputError(f"An action is a whole number from 0 to {self.world.n_actions - 1}, not {action!r}.")
        taken = self._taken(self._state, int(action))
        state, reward = _move(self._dynamics, self._run, taken, self.world.n_actions)
        self._state = int(state)
        if self._state != self.world.end or not isinstance(self.world, TabularWorld):
            self._shown = int(self._run["position"])
        self._steps += 1
        terminated = not self.action_masks().any()
        truncated = not terminated and self._steps == self._limit
        self._running = not (terminated or truncated)
        return self._observation(), float(reward), terminated, truncated, self._info() | {"action": taken}

    @cached_property
    def P(self) -> dict[int, dict[int, list[Transition]]]:
        """The model, as FrozenLake has it: `P[state][action]` lists (probability, next state, reward, terminated).

        A noisy reward is given by its mean. Once an episode has ended, every action stays and pays 0.

        Raises:
            AttributeError: The world cannot list its outcomes.
        """
        world = self.world
        outcomes = self._outcomes()
        ends = [*world.terminal.tolist(), True]

        def transitions(state: int, action: int) -> list[Transition]:
            if ends[state]:
                return [(1.0, state, 0.0, True)]
            listed = outcomes.of(state * world.n_actions + self._taken(state, action))
            return [(*outcome, ends[outcome.next_state]) for outcome in listed]

        actions = range(world.n_actions)
        return {state: {action: transitions(state, action) for action in actions} for state in range(len(ends))}

    @cached_property
    def initial_state_distrib(self) -> Floats:
        """By observation, the probability that an episode begins there. Raises AttributeError where `P` does."""
        outcomes = self._outcomes()
        return np.bincount(outcomes.starts, outcomes.start_probability, self.world.size + 1).astype(float)

    def render(self) -> Any:
        """The board as an array by [row, column, colour] under `rgb_array`, as text under `ansi`, and otherwise None.

        Raises:
            gymnasium.error.ResetNeeded: No episode has begun.
            DrawingError: The board cannot be drawn.
        """
        if self.render_mode in (None, "human"):
            return None
        if self._shown is None:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        if self.render_mode == "ansi":
            return self._as_text(self._shown)
        drawn = draw(self._frame(self._shown), scale=1)
        return np.array(Image.open(io.BytesIO(drawn.content)).convert("RGB"))

    def picture(self) -> Picture:
        """The board with the agent where it stands, for a notebook."""
        if self._shown is None:
            return self.world.picture()
        return Picture(self._frame(self._shown), self._as_text(self._shown))

    def _observation(self) -> int | NDArray[np.float32]:
        if not self.world.axes:
            return self._state
        return np.clip(self._motion.now.astype(np.float32), self.observation_space.low, self.observation_space.high)

    def _frame(self, position: int) -> Frame:
        return Frame(self.world, position, tuple(self._motion.now.tolist()))

    def _as_text(self, position: int) -> str:
        """A grid's map with the agent in brackets, and then the name of the state; or a point's numbers."""
        if self.world.axes:
            numbers = zip(self.world.coordinate_names, self._motion.now, strict=True)
            return ", ".join(f"{name} {number:.4g}" for name, number in numbers) + "\n"
        lines = []
        if isinstance(self.world, GridWorld):
            cells = np.char.center(self.world.symbols, 3)
            cells.flat[self.world.cell_of[position]] = f"[{self.world.symbols.flat[self.world.cell_of[position]]}]"
            lines = ["".join(row).rstrip() for row in cells]
        return "\n".join([*lines, self.world.state_name(self._state)]) + "\n"

    def _outcomes(self) -> Outcomes:
        """Code that asks `hasattr(env, "P")` needs an AttributeError."""
        try:
            return self.world.outcomes
        except InputError as error:
            raise AttributeError(f"This environment has no table of outcomes. {error}") from None

    def _taken(self, state: int, action: int) -> int:
        """The action itself if it is available, and otherwise the first that is."""
        available = self.world.available[state]
        if available[action]:
            return action
        return int(available.argmax())

    def action_masks(self) -> NDArray[np.int8]:
        """By slot, 1 for each action that is available now and 0 for the others."""
        if self._state == self.world.end:
            return np.zeros(self.world.n_actions, np.int8)
        return self.world.available[self._state].astype(np.int8)

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "state": self.world.state_name(self._state)}


@compiled
def _start(world: Dynamics, run: RunFields) -> Index:
    run.position = world.start(run)
    return world.observe(run.position)


@compiled
def _move(world: Dynamics, run: RunFields, action: int, n_actions: int) -> tuple[Index, float]:
    run.position, reward = world.move(run, run.position, Index(action), Index(n_actions))
    return world.observe(run.position), reward
