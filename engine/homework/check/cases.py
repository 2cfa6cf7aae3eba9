"""Updates from real runs, in the form that a student's function is given them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.algorithms.base.mistakes import ShownRow
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import MAX_ACTIONS, Floats, World
from engine.core.records import StepRecord
from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.resources import ROOT
from engine.settings import settings_for
from engine.worlds import load_world

FUNCTIONS = {"q-learning": "q_learning", "sarsa": "sarsa", "expected-sarsa": "expected_sarsa"}
STEPS = 300  # in each world
LEFT_OVER = 5.0  # in a terminal state's row, so that looking past the end shows
_TOLERANCE = 1e-6  # relative to the numbers in the update, which lets 32-bit floats pass
_PLAIN_RULE = {"behaviour": "epsilon-greedy", "soft_max": False, "features": "none"}


@dataclass(frozen=True, eq=False)
class Case:
    """One update, with the table and the step that a function is given for it."""

    world: World
    record: StepRecord
    q: dict[str, dict[str, float]]
    step: dict[str, Any]
    with_actions: bool = True  # whether it is for a function that is told which actions are available
    without_actions: bool = False  # whether it is for one that is not

    @property
    def rates(self) -> dict[str, float]:
        """The arguments that follow the step: ε too, where the update depends on it."""
        names = ["alpha", "gamma"]
        if "epsilon" in LEARNERS[self.record.algorithm].given_settings(self.record.options):
            names.append("epsilon")
        return {name: getattr(self.record, name) for name in names}

    @property
    def tolerance(self) -> float:
        """How far an answer may be from the new value."""
        step = self.record
        return _TOLERANCE * max(abs(step.old), abs(step.reward), abs(step.next_value), 1e-3)

    @property
    def as_given(self) -> StepRecord:
        """The step with the row that the student saw of a terminal state, for the mistakes to be tried on."""
        if self.record.terminal:
            return replace(self.record, next_q=np.array([LEFT_OVER]))
        return self.record

    @property
    def next_row(self) -> ShownRow:
        """The next state's row as the function sees it."""
        row = self.q[self.step["next_state"]]
        return ShownRow(list(row.values()), row.get(self.step["next_action"]))


def cases_for(algorithm: str, world: World, changes: Mapping[str, object]) -> list[Case]:
    """First the user's world with the user's settings, then those with every trap that the first may lack."""
    rule = {"algorithm": algorithm, "epsilon": 0.4} | _PLAIN_RULE
    traps = load_world(ROOT / "templates" / "traps.toml")
    open_traps = load_world(ROOT / "templates" / "open-traps.toml")
    cases = []
    for case in _run(world, {**rule, **changes, "algorithm": algorithm}):
        has_every_action = len(case.step["next_actions"]) == len(case.next_row.values)
        cases.append(replace(case, without_actions=has_every_action or case.record.terminal))
    cases += _run(traps, rule)
    cases += [replace(case, with_actions=False, without_actions=True) for case in _run(open_traps, rule)]
    return cases


def _run(world: World, changes: Mapping[str, object]) -> Iterator[Case]:
    learner = Learner(world, settings_for(world, changes))
    in_use = [world.actions[index] for index in np.unique(world.slots) if index >= 0][:MAX_ACTIONS]
    for step in range(1, STEPS + 1):
        row = learner.values.sample(np.array([learner.state]), learner.steps).q[0]
        learner.advance(Goal(steps=step))
        record = learner.last_step()
        assert record is not None
        yield _case(world, in_use, record, row, None if record.cut_off else int(learner.run["action"]))


def _case(world: World, in_use: list[str], record: StepRecord, row: Floats, drawn: int | None) -> Case:
    def named(state: int, values: Floats) -> dict[str, float]:
        actions = world.actions_of(state)
        filler = 0.0 if actions else LEFT_OVER
        return {name: float(values[actions[name]]) if name in actions else filler for name in every_action}

    next_actions = list(world.actions_of(record.next_state))
    every_action = [*in_use, *world.actions_of(record.state), *next_actions]
    if record.next_action is None:
        slot = drawn
    else:
        slot = record.next_action
    if record.terminal:
        if record.next_state == world.end:
            next_state = "(end)"
        else:
            next_state = world.states[record.next_state]
        next_action = None
    else:
        next_state = world.states[record.next_state]
        if slot is None:
            next_action = next_actions[0]
        else:
            next_action = world.action_name(record.next_state, slot)
    state = world.states[record.state]
    step = {
        "state": state,
        "action": world.action_name(record.state, record.action),
        "reward": record.reward,
        "next_state": next_state,
        "next_actions": next_actions,
        "next_action": next_action,
        "terminal": record.terminal,
        "cut_off": record.cut_off,
    }
    return Case(
        world, record, {state: named(record.state, row), next_state: named(record.next_state, record.next_q)}, step
    )
