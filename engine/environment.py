"""Any qboard world as a Gymnasium environment, which moves by the same compiled rules as qboard's own agent."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.core.records import RUN, Index
from engine.errors import InputError
from engine.native.jit import compiled
from engine.worlds import Source, as_world
from engine.worlds.gym import import_gymnasium

try:
    import_gymnasium()
except InputError as error:
    raise ImportError(str(error)) from None

import gymnasium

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
        self._run = np.zeros(1, RUN).view(np.recarray)
        self._state = self.world.end
        self._steps = 0
        self._running = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self._run["luck"] = self.np_random.integers(2**64, dtype=np.uint64)
        self._turn(-1)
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
        reward = self._turn(taken)
        self._steps += 1
        terminated = not self.action_masks().any()
        truncated = not terminated and self._steps == self._limit
        self._running = not (terminated or truncated)
        return self._state, reward, terminated, truncated, self._info() | {"action": taken}

    def render(self) -> None:
        """Draw nothing, as Gymnasium expects where `render_mode` is None."""

    def action_masks(self) -> Any:
        if self._state == self.world.end:
            return np.zeros(self.world.n_actions, np.int8)
        return self.world.available[self._state].astype(np.int8)

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "state": self.world.state_name(self._state)}

    def _turn(self, action: int) -> float:
        name, n_outcomes, start, move, observe, data = self.world.dynamics
        state, reward = _turn_for(name, start, move, observe)(
            data, self._run[0], action, self.world.n_actions, n_outcomes
        )
        self._state = int(state)
        return float(reward)


@functools.cache
def _turn_for(name: str, start: Any, move: Any, observe: Any) -> Callable[..., Any]:
    def turn(world: Any, run: Any, action: int, n_actions: int, n_outcomes: int) -> Any:
        """Take an action, or start an episode if it is negative."""
        reward = 0.0
        if action < 0:
            run.position = start(world, run)
        else:
            run.position, reward = move(world, run, run.position, Index(action), Index(n_actions), Index(n_outcomes))
        return observe(world, run.position), reward

    return compiled(turn, name)
