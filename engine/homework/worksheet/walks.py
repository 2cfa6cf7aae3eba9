"""Real experience to cut exercises from: the last steps of some episodes."""

import copy
import math

import numpy as np

from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.core.work import finish
from engine.process.base import Goal
from engine.settings import Settings
from engine.tables.steps import Experience
from engine.timeline.timeline import Branch, Timeline
from engine.timeline.update_log import recent_steps
from engine.worlds.tabular import TabularWorld

_MAX_WALKED = 500_000  # steps, in search of each episode's end
_MAX_CUT_OFFS = 200
_SHORTEST_WALK = 20  # steps


class Walker:
    """An agent that explores much and learns as it goes, so that its episodes vary and yet end."""

    def __init__(self, world: World, seed: int) -> None:
        self.world = world
        epsilon = 0.5
        if world.max_steps is not None and world.max_steps < _SHORTEST_WALK:
            world = copy.copy(world)  # episodes that are cut very short would all be much the same
            world.max_steps = _SHORTEST_WALK
            epsilon = 1.0
        self._timeline = Timeline(Branch(world, Settings(alpha=0.5, epsilon=epsilon, seed=seed)))

    def next_tail(self, most: int) -> list[Experience]:
        """Walk on to a terminal state, if one is within reach, and give that episode's last steps."""
        process = self._timeline.process
        last_step = process.steps + _MAX_WALKED
        for _ in range(_MAX_CUT_OFFS):
            finish(self._timeline.advance(Goal(steps=last_step, episodes=process.episodes + 1)))
            last = process.snapshot(np.empty(0, int)).last_step
            if last is None or not last.cut_off:
                break
        steps = recent_steps(self._timeline, most)
        return [
            Experience(step.state, step.action, _reward(self.world, step), step.next_state)
            for step in steps
            if step.episode == steps[-1].episode
        ]


def _reward(world: World, step: StepRecord) -> float:
    """The reward exactly as the world pays it. One that is drawn with noise is cut to the size of the noise."""
    if not isinstance(world, TabularWorld) or world.outcomes.reward_sd is None:
        return step.reward
    outcomes = world.outcomes
    entry = step.state * world.n_actions + step.action
    items = slice(outcomes.first[entry], outcomes.first[entry + 1])
    noise = float(world.outcomes.reward_sd[items].max())
    if noise == 0 or step.reward in outcomes.reward[items]:
        return step.reward
    places = max(0, -math.floor(math.log10(noise / 2)))
    return round(step.reward, places) + 0.0
