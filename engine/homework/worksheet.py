"""An exercise to be done by hand, and its key: a starting Q, a few steps, and the updates that they give."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats, World
from engine.core.records import StepRecord
from engine.core.work import finish
from engine.errors import InputError
from engine.homework.replay import Replay
from engine.i18n import tr
from engine.process.base import Goal
from engine.settings import Settings, checked, settings_for
from engine.tables.steps import Experience
from engine.timeline.timeline import Branch, Timeline
from engine.timeline.update_log import recent_steps
from engine.worlds.tabular import TabularWorld

MAX_STEPS = 20
_MAX_WALKED = 500_000  # steps, in search of each episode's end
_MAX_CUT_OFFS = 200
_SHORTEST_WALK = 20  # steps


@dataclass(frozen=True, eq=False)
class Exercise:
    """A starting Q and some steps. Their records are the question, and hold the key too."""

    world: World
    settings: Settings
    states: list[int]  # those whose values the student needs, in the world's order
    q: Floats  # at the start, by [state, slot]; under a rule that learns no Q, a row holds V in every slot
    steps: list[StepRecord]
    final_q: Floats  # in the same form as `q`


def make_exercise(world: World, changes: Mapping[str, object] | None = None, length: int = 6) -> Exercise:
    """The exercise for the seed among the `changes`. Unless they say otherwise, α is ½ and γ has one decimal."""
    if not 1 <= length <= MAX_STEPS:
        raise InputError(tr("An exercise has from 1 to {most} steps.", most=MAX_STEPS))
    own = settings_for(world, changes)
    gamma = int(own.gamma * 10 + 1e-9) / 10 or own.gamma  # a cut to 0 would leave nothing to look ahead to
    friendly = {"algorithm": own.algorithm, "alpha": 0.5, "gamma": gamma, "seed": own.seed}
    settings = Settings().changed(friendly | checked(changes or {}) | {"until_stable": None})
    rule = settings.rule
    if rule.plans or not LEARNERS[settings.algorithm].has_worksheet(settings.options):
        raise InputError(tr("{algorithm} cannot be worked by hand from a table of steps.", algorithm=tr(rule.title)))
    rng = np.random.default_rng(settings.seed)
    steps = _steps(world, settings.seed, length, rng)
    states = sorted({state for step in steps for state in (step.state, step.next_state) if world.actions_of(state)})
    q = world.starting_q(settings.initial_q or 0.0)
    if settings.initial_q is None:
        q[states] += _friendly_values(len(states), world.n_actions, settings, steps, rng)
    key = Replay(world, settings, steps, q).finish()
    learned = key.snapshot()
    if settings.rule.learns_v:
        final_q = q * 0 + learned.values[:, None]
    else:
        final_q = learned.q
    return Exercise(world, settings, states, q, list(key.records), final_q)


def _friendly_values(
    rows: int, n_actions: int, settings: Settings, steps: list[Experience], rng: np.random.Generator
) -> Floats:
    """Even numbers, which halve; all different in a row, so that a wrong choice of action shows."""
    lowest = -8 if any(step.reward < 0 for step in steps) else 0
    evens = lowest + 2.0 * np.arange(max(7, n_actions))
    values = np.array([rng.permutation(evens)[:n_actions] for _ in range(rows)])
    if settings.rule.learns_v:
        return values[:, :1]
    return values


def _steps(world: World, seed: int, length: int, rng: np.random.Generator) -> list[Experience]:
    """The last steps of a few real episodes. These often meet, so a later update builds on an earlier one."""
    walker = _walker(world, seed)
    steps: list[Experience] = []
    while len(steps) < length:
        tail = _next_tail(walker, min(length - len(steps), -(-length // 2)))
        for step, following in zip(tail, [*tail[1:], None], strict=True):
            next_action = None
            if following:
                next_action = following.action
            elif choices := list(world.actions_of(step.next_state).values()):
                next_action = int(rng.choice(choices))
            reward = _reward(world, step)
            steps.append(Experience(step.state, step.action, reward, step.next_state, next_action, bool(following)))
    return steps


def _reward(world: World, step: StepRecord) -> float:
    """The reward exactly as the world pays it. One that is drawn with noise is cut to the first figure of the noise."""
    if not isinstance(world, TabularWorld) or world.outcomes.reward_sd is None:
        return step.reward
    outcomes = world.outcomes
    entry = step.state * world.n_actions + step.action
    items = slice(outcomes.first[entry], outcomes.first[entry + 1])
    noise = float(world.outcomes.reward_sd[items].max())
    if noise == 0 or step.reward in outcomes.reward[items]:
        return step.reward
    places = max(0, -math.floor(math.log10(noise)))
    return round(step.reward, places) + 0.0


def _walker(world: World, seed: int) -> Timeline:
    """Episodes that are cut very short would all be much the same, so such a world is roamed at random for longer."""
    if cramped := world.max_steps is not None and world.max_steps < _SHORTEST_WALK:
        world = copy.copy(world)
        world.max_steps = _SHORTEST_WALK
    return Timeline(Branch(world, Settings(alpha=0.5, epsilon=1.0 if cramped else 0.5, seed=seed)))


def _next_tail(walker: Timeline, most: int) -> list[StepRecord]:
    """Walk on to a terminal state, if one is within reach, and give that episode's last steps."""
    process = walker.process
    last_step = process.steps + _MAX_WALKED
    for _ in range(_MAX_CUT_OFFS):
        finish(walker.advance(Goal(steps=last_step, episodes=process.episodes + 1)))
        last = process.snapshot(np.empty(0, int)).last_step
        if last is None or not last.cut_off:
            break
    steps = recent_steps(walker, most)
    return [step for step in steps if step.episode == steps[-1].episode]
