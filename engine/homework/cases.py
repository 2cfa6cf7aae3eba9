"""Updates from real runs, in the form that a student's function is given them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.mdp import MAX_ACTIONS, Floats, World
from engine.core.records import Update
from engine.homework.mistakes import NextRow
from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.resources import ROOT
from engine.worlds import load_world

FUNCTIONS = {"q-learning": "q_learning", "sarsa": "sarsa", "expected-sarsa": "expected_sarsa"}
STEPS = 300  # in each world
LEFT_OVER = 5.0  # in a terminal state's row, so that looking past the end shows
_PLAIN_RULE = {"behaviour": "epsilon-greedy", "soft_max": False}


@dataclass(frozen=True, eq=False)
class Case:
    """One update, with the table and the step that a function is given for it."""

    world: World
    update: Update
    q: dict[str, dict[str, float]]
    step: dict[str, Any]

    @property
    def rates(self) -> dict[str, float]:
        names = ("alpha", "gamma", "epsilon") if self.update.algorithm == "expected-sarsa" else ("alpha", "gamma")
        return {name: getattr(self.update, name) for name in names}

    @property
    def as_given(self) -> Update:
        """The update with the row that the student saw of a terminal state, for the mistakes to be tried on."""
        return replace(self.update, fan=np.array([LEFT_OVER])) if self.update.terminal else self.update

    @property
    def next_row(self) -> NextRow:
        """The next state's row as the function sees it."""
        row = self.q[self.step["next_state"]]
        return NextRow(list(row.values()), row.get(self.step["next_action"]))


def cases_for(algorithm: str, world: World, changes: Mapping[str, object]) -> list[Case]:
    """First the user's world with the user's settings, then one that has every trap that the first may lack."""
    rule = {"algorithm": algorithm, "epsilon": 0.4} | _PLAIN_RULE
    traps = load_world(ROOT / "templates" / "traps.toml")
    return [*_run(world, {**rule, **changes, "algorithm": algorithm}), *_run(traps, rule)]


def _run(world: World, changes: Mapping[str, object]) -> Iterator[Case]:
    learner = Learner(world, world.settings(changes))
    in_use = [world.actions[index] for index in np.unique(world.slots) if index >= 0][:MAX_ACTIONS]
    for step in range(1, STEPS + 1):
        row = learner.q[learner.state].copy()
        learner.advance(Goal(steps=step))
        update = learner.last_update()
        assert update is not None
        yield _case(world, in_use, update, row, None if update.cut_off else int(learner.run["action"]))


def _case(world: World, in_use: list[str], update: Update, row: Floats, drawn: int | None) -> Case:
    def named(state: int, values: Floats) -> dict[str, float]:
        actions = world.actions_of(state)
        filler = 0.0 if actions else LEFT_OVER
        return {name: float(values[actions[name]]) if name in actions else filler for name in every_action}

    next_actions = list(world.actions_of(update.next_state))
    every_action = [*in_use, *world.actions_of(update.state), *next_actions]
    slot = drawn if update.used_action is None else update.used_action
    if update.terminal:
        next_state = "(end)" if update.next_state == world.end else world.states[update.next_state]
        next_action = None
    else:
        next_state = world.states[update.next_state]
        next_action = next_actions[0] if slot is None else world.action_name(update.next_state, slot)
    state = world.states[update.state]
    step = {
        "state": state,
        "action": world.action_name(update.state, update.action),
        "reward": update.reward,
        "next_state": next_state,
        "next_actions": next_actions,
        "next_action": next_action,
        "terminal": update.terminal,
        "cut_off": update.cut_off,
    }
    return Case(
        world, update, {state: named(update.state, row), next_state: named(update.next_state, update.fan)}, step
    )
