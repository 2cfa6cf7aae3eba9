"""Any qboard world as a Gymnasium environment, which moves by the same compiled rules as qboard's own agent."""

from typing import Any

import numpy as np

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
    """An observation is a state's number, or `world.end`; an action is a slot.

    `info["action_mask"]` marks the available actions. Any other acts as the first available one, so an agent that
    ignores the mask meets the same optimal values.
    """

    def __init__(self, world: Source, render_mode: str | None = None) -> None:
        """Any `render_mode` is accepted, since libraries pass one unasked, but nothing is drawn."""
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
        super().reset(seed=seed)
        self._run["rng_state"] = self.np_random.integers(2**64, dtype=np.uint64)
        self._state = int(_start(self.world.dynamics, self._run))
        self._steps = 0
        self._running = True
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        if not self.action_space.contains(action):
            raise InputError(f"An action is a whole number from 0 to {self.world.n_actions - 1}, not {action!r}.")
        mask = self.action_masks()
        taken = int(action) if mask[int(action)] else int(mask.argmax())
        state, reward = _move(self.world.dynamics, self._run, taken, self.world.n_actions)
        self._state = int(state)
        self._steps += 1
        terminated = not self.action_masks().any()
        truncated = not terminated and self._steps == self._limit
        self._running = not (terminated or truncated)
        return self._state, float(reward), terminated, truncated, self._info() | {"action": taken}

    def render(self) -> None:
        """Draw nothing, as Gymnasium expects where `render_mode` is None."""

    def action_masks(self) -> Any:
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
