"""Any qboard world as a Gymnasium environment, which moves by the same compiled rules as qboard's own agent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.layout import RUN
from engine.errors import InputError
from engine.native.instructions import Index
from engine.native.jit import compiled
from engine.worlds import Source, as_world
from engine.worlds.gym import import_gymnasium

try:
    import_gymnasium()
except InputError as error:
    raise ImportError(str(error)) from None

import gymnasium

from engine.core.layout import RunFields
from engine.core.mdp import Dynamics

Info = dict[str, Any]


class WorldEnv(gymnasium.Env[int, int]):
    """A world as a Gymnasium environment. An observation is a state's number or `world.end`; an action is a slot.

    `info["action_mask"]` marks the available actions. Any other acts as the first available one, so an agent that
    ignores the mask meets the same optimal values.

    Args:
        world: A built-in name, a world file, `gym:ID` or a `World`.
        render_mode: Any is accepted, since libraries pass one unasked, but nothing is drawn.

    Raises:
        InputError: The world cannot be opened.
    """

    def __init__(self, world: Source, render_mode: str | None = None) -> None:
        self.world = as_world(world)
        self.observation_space: Any = gymnasium.spaces.Discrete(self.world.size + 1)
        self.action_space: Any = gymnasium.spaces.Discrete(self.world.n_actions)
        # Gymnasium's checker rejects a cut-off after one step. A later one changes no value.
        self._limit = self.world.max_steps and max(2, self.world.max_steps)
        self._run = np.zeros(1, RUN)[0]
        self._state = self.world.end
        self._steps = 0
        self._running = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        """Begin an episode.

        Args:
            seed: Seeds the environment's random numbers. With none, they go on from where they were.
            options: Ignored.

        Returns:
            The first observation, and an info with its `action_mask` and the name of its `state`.
        """
        super().reset(seed=seed)
        self._run["rng_state"] = self.np_random.integers(2**64, dtype=np.uint64)
        self._state = int(_start(self.world.dynamics, self._run))
        self._steps = 0
        self._running = True
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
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
        mask = self.action_masks()
        taken = int(action)
        if not mask[taken]:
            taken = int(mask.argmax())
        state, reward = _move(self.world.dynamics, self._run, taken, self.world.n_actions)
        self._state = int(state)
        self._steps += 1
        terminated = not self.action_masks().any()
        truncated = not terminated and self._steps == self._limit
        self._running = not (terminated or truncated)
        return self._state, float(reward), terminated, truncated, self._info() | {"action": taken}

    def render(self) -> None:
        """Draw nothing, as Gymnasium expects where `render_mode` is None."""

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
