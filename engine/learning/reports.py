"""Reading a learner's log into step records, curves and snapshots."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.layout import CUT_OFF, LAST_STEP, TERMINATED, TRAIL_LENGTH, UNKNOWN
from engine.core.mdp import Floats, Ints
from engine.core.policy_arrays import as_bits, ties
from engine.core.policy_table import PolicyTable
from engine.core.records import Curve, Detail, PathStep, Reason, StepRecord, Switch, Update, WeightUpdate
from engine.learning.state import LearnerState
from engine.process.snapshot import Snapshot
from engine.process.values import is_by_state
from engine.values.approximation import ApproximateValues

MAX_STATES_WITH_MEMORY = 12_000  # past this a cell is too small to show an algorithm's memory, so none is copied


def last_step(learner: LearnerState) -> StepRecord | None:
    """The last step, unless there has been none in this world."""
    world = learner.world
    last = dict(zip(LAST_STEP.names or (), learner.last_step_array.item(0), strict=True))
    if learner.steps == 0 or last["state"] >= world.size:
        return None
    settings = learner.stepped_with
    terminal = last["ending"] == TERMINATED
    own = []
    if not math.isnan(last["target"]):
        numbers: dict[str, Any] = {name: last[name] for name in ("old", "target", "new", "alpha", "trace")}
        own.append(Update(last["state"], last["action"], **numbers))
    if terminal:
        next_q = np.full(world.n_actions, np.nan)
    else:
        next_q = np.where(world.available[last["next_state"]], learner.log.next_q, np.nan)
    has_next_action = LEARNERS[settings.algorithm].bootstraps_on_one_action and not terminal
    switch = last_switch(learner)
    updates = (*own, *_other_updates(learner))
    points: list[list[float]] = [[], []]
    if world.axes:
        points = learner.motion.last_points(1).tolist()
    features = ""
    n_tilings = 1
    if isinstance(learner.values, ApproximateValues) and settings.uses_features:
        updates = _with_weights(updates, learner, learner.values)
        features = settings.features
        n_tilings = learner.values.n_tilings
    return StepRecord(
        number=learner.steps,
        episode=_episode_of_last_step(learner),
        episode_steps=last["episode_steps"],
        episode_return=last["episode_return"],
        score=last["score"],
        algorithm=settings.algorithm,
        options=settings.options,
        behaviour=settings.acts_by,
        by_count=settings.by_count,
        alpha=last["alpha"],
        gamma=last["gamma"],
        epsilon=last["epsilon"],
        temperature=last["temperature"],
        position=last["position"],
        next_position=last["next_position"],
        state=last["state"],
        action=last["action"],
        reason=Reason(last["reason"]),
        reward=last["reward"],
        next_state=last["next_state"],
        terminal=terminal,
        cut_off=last["ending"] == CUT_OFF,
        next_q=next_q,
        next_action=last["next_action"] if has_next_action else None,
        next_value=last["next_value"],
        table=last["table"],
        old=last["old"],
        new=last["new"],
        updates=updates,
        n_updates=len(own) + int(learner.run["n_updates"]),
        path=_path(learner),
        details=_details(learner),
        switch=switch if switch and switch.step == learner.steps else None,
        features=features,
        n_tilings=n_tilings,
        point=tuple(points[0]),
        next_point=tuple(points[1]),
    )


def _with_weights(updates: tuple[Update, ...], learner: LearnerState, values: ApproximateValues) -> tuple[Update, ...]:
    """Each update with its weights, as far as the log had room for them."""
    records = learner.log.weight_updates[: learner.run["n_weight_updates"]].tolist()
    by_update = defaultdict(list)
    for update, index, feature, old, new in records:
        if update < len(updates):
            number = values.weight_number(index)
            by_update[update].append(WeightUpdate(number, values.names[number], feature, old, new))
    if records and len(records) < learner.run["n_weight_updates"]:
        by_update.pop(records[-1][0], None)  # which may lack some
    return tuple(update._replace(weights=tuple(by_update[index])) for index, update in enumerate(updates))


def _other_updates(learner: LearnerState) -> list[Update]:
    updates = []
    for entry, next_state, delay, *numbers in learner.log.updates[: learner.run["n_updates"]].tolist():
        state, action = divmod(entry, learner.world.n_actions)
        old, target, new, alpha, trace, gradient = numbers
        gradient = None if math.isnan(gradient) else gradient
        update = Update(state, action, old, target, new, alpha, trace, _known(delay), _known(next_state), gradient)
        updates.append(update)
    return updates


def _known(number: int) -> int | None:
    return None if number == UNKNOWN else number


def _path(learner: LearnerState) -> tuple[PathStep, ...]:
    path = []
    for entry, reward in learner.log.path[: learner.run["n_path"]].tolist():
        state, action = divmod(entry, learner.world.n_actions)
        path.append(PathStep(state, action, reward))
    return tuple(path)


def _details(learner: LearnerState) -> tuple[Detail, ...]:
    records = learner.log.details[: learner.run["n_details"]].tolist()
    return tuple(Detail(record[0], record[1:]) for record in records)


def _episode_of_last_step(learner: LearnerState) -> int:
    under_way = learner.run["episode_steps"] > 0
    return learner.episodes + 1 if under_way else learner.episodes


def last_switch(learner: LearnerState) -> Switch | None:
    """The policy table's latest switch."""
    run = learner.run
    if not run["switch_step"]:
        return None
    return Switch(int(run["switch_step"]), int(run["switch_state"]), int(run["switch_from"]), int(run["switch_to"]))


def curve(learner: LearnerState) -> Curve:
    """The learning curve so far."""
    bucket = 1 << int(learner.run["curve_shift"])
    sums = learner.curve_sums()
    before = np.arange(len(sums)) * bucket
    counts = np.minimum(bucket, learner.episodes - before)
    return Curve(bucket, before + (counts + 1) / 2, *(sums.T / counts))


def snapshot(learner: LearnerState, states: Ints | None, positions: Ints | Floats | None) -> Snapshot:
    """The learner as it stands, with a row for each of these states, or for all."""
    world = learner.world
    run = learner.run
    step = last_step(learner)
    sample = learner.values.sample(states, learner.steps, positions)
    preferences = learner.preferences(states)
    table = None
    if learner.settings.acting.has_table:
        rows = slice(world.size) if states is None else states
        table = PolicyTable(learner.table.choice[rows].copy(), learner.table.mixtures)
    shows_memory = world.size <= MAX_STATES_WITH_MEMORY or bool(learner.representation.n_hidden)
    now = Snapshot(
        world=world,
        settings=learner.current_settings,
        steps=learner.steps,
        episodes=learner.episodes,
        episode=_episode_of_last_step(learner),
        stable_for=int(run["stable_for"]) if run["stable"] else 0,
        q=sample.q,
        values=sample.values,
        best=sample.best if preferences is None else as_bits(ties(preferences)),
        preferences=preferences,
        visits=sample.visits,
        table=table,
        states=states,
        position=learner.position,
        state=learner.state,
        action=int(run["action"]),
        reason=Reason(run["reason"]),
        last_step=step,
        switch=last_switch(learner),
        trail=_trail(learner, step),
        curve=curve(learner),
        memory=learner.algorithm.rows_to_show(learner.memory, None) if shows_memory else {},
        seen=0 if states is None else learner.values.states_visited(),
    )
    if world.axes:
        path = learner.motion.last_points(_moves_to_show(learner, step)) if step else None
        now = replace(now, point=tuple(learner.motion.now.tolist()), path=path)
    if isinstance(learner.values, ApproximateValues):
        now = _with_parameters(now, learner, learner.values, positions)
    return now


def _with_parameters(
    now: Snapshot, learner: LearnerState, values: ApproximateValues, positions: Ints | Floats | None
) -> Snapshot:
    """The snapshot with the weights, and with what the last step did to its rows."""
    before = None
    n_moved = learner.run["n_weight_updates"]
    if now.last_step and len(now.q) <= MAX_STATES_WITH_MEMORY and n_moved <= len(learner.log.weight_updates):
        before = values.sample_with(values.weights_before(learner.log.weight_updates[:n_moved]), now.states, positions)
    return replace(
        now,
        parameters=values.parameters(learner.state, learner.position),
        before=before,
        is_by_state=is_by_state(values),
        tiles=values.tiles_at(now.last_step.point if now.last_step else now.point),
    )


def _moves_to_show(learner: LearnerState, step: StepRecord) -> int:
    """Those of the last step's episode, since the agent was last moved by hand."""
    return min(step.episode_steps, learner.steps - int(learner.run["trail_from"]))


def _trail(learner: LearnerState, step: StepRecord | None) -> tuple[int, ...]:
    if step is None:
        return ()
    length = min(_moves_to_show(learner, step), TRAIL_LENGTH)
    numbers = range(learner.steps - length + 1, learner.steps + 1)
    return tuple(int(learner.log.trail[number % TRAIL_LENGTH]) for number in numbers)
