"""Reading a learner's notes into updates, curves and snapshots."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from engine.core.mdp import Ints
from engine.core.records import CUT_OFF, TERMINATED, TRAIL, Curve, Echo, Reason, Switch, Table, Update
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.learning.learner import Learner

MAX_STATES_WITH_MEMORY = 12_000  # past this a cell is too small to show a rule's memory, so none is copied


def last_update(learner: "Learner") -> Update | None:
    if learner.steps == 0:
        return None
    last = dict(zip(learner.log.last.dtype.names, learner.log.last.item(), strict=True))
    run = learner.run
    settings = learner.stepped_with
    ended = last.pop("ended")
    if last["state"] >= learner.world.size:  # the world has changed under it
        return None
    rule = settings.rule
    next_action = last.pop("next_action")
    echo_count = int(run["echoes"]) if rule.echoes else 0
    used = int(run["used_action"]) if rule.doubled else next_action if rule.needs_next_action else None
    switch = last_switch(learner)
    last["reason"], last["target"] = Reason(last["reason"]), None if math.isnan(last["target"]) else last["target"]
    return Update(
        **last,
        step=learner.steps,
        episode=learner.episodes + (run["episode_steps"] > 0).item(),
        algorithm=settings.algorithm,
        behaviour=settings.acts_by,
        soft_max=settings.soft_ahead,
        by_count=settings.by_count,
        terminal=ended == TERMINATED,
        cut_off=ended == CUT_OFF,
        fan=np.where(learner.allowed[last["next_state"]], learner.log.fan, np.nan),
        used_action=None if ended == TERMINATED else used,
        used_table=int(run["used_table"]),
        switch=switch if switch and switch.step == learner.steps else None,
        echoes=tuple(_echoes(learner, echo_count)),
        echo_count=echo_count,
    )


def _echoes(learner: "Learner", count: int) -> Iterator[Echo]:
    for entry, next_state, *numbers in learner.agent.echoes[:count].tolist():
        yield Echo._make([*divmod(entry, learner.world.n_actions), None if next_state < 0 else next_state, *numbers])


def last_switch(learner: "Learner") -> Switch | None:
    switch = Switch(*(int(learner.run["switch_" + name]) for name in ("step", "state", "from", "to")))
    return switch if switch.step else None


def curve(learner: "Learner") -> Curve:
    bucket = 1 << int(learner.run["curve_shift"])
    sums = learner.curve_sums()
    before = np.arange(len(sums)) * bucket
    counts = np.minimum(bucket, learner.episodes - before)
    return Curve(bucket, before + (counts + 1) / 2, *(sums.T / counts))


def snapshot(learner: "Learner", states: Ints | None) -> Snapshot:
    world = learner.world
    run = learner.run
    agent = learner.agent
    update = last_update(learner)
    rows = slice(world.size) if states is None else states
    moves = min(update.episode_steps if update else 0, learner.steps - int(run["trail_from"]), TRAIL)
    has_table = learner.settings.acts_by == "table"
    return Snapshot(
        world=world,
        settings=learner.current_settings,
        steps=learner.steps,
        episodes=learner.episodes,
        episode=learner.episodes + (run["episode_steps"] > 0).item(),
        stable_for=int(run["stable_for"]) if run["stable"] else 0,
        q=np.where(learner.allowed[rows], learner.q[rows], np.nan),
        values=agent.top[rows].copy(),
        best=agent.best[rows].copy(),
        visits=_narrowed(learner.visits[rows], learner.steps),
        table=Table(agent.table[rows].copy(), learner.first_table.mixtures) if has_table else None,
        states=states,
        position=learner.position,
        state=learner.state,
        action=int(run["action"]),
        reason=Reason(run["reason"]),
        update=update,
        switch=last_switch(learner),
        trail=tuple(int(learner.log.trail[(learner.steps - back) % TRAIL]) for back in reversed(range(moves))),
        curve=curve(learner),
        memory=learner.memory.rows() if world.size <= MAX_STATES_WITH_MEMORY else {},
        seen=0 if states is None else _seen(learner),
    )


def _narrowed(visits: Ints, steps: int) -> Ints:
    """A copy. That of a large table takes half the memory, for as long as no state's sum could overflow."""
    fits = len(visits) > MAX_STATES_WITH_MEMORY and (steps < 2**31 or visits.max() < 2**31 // visits.shape[1])
    return visits.astype(np.int32 if fits else np.int64)


def _seen(learner: "Learner") -> int:
    tried = learner.visits != 0
    return int(np.count_nonzero(tried.view(f"u{tried.shape[1]}") if tried.shape[1] in (4, 8) else tried.any(axis=1)))
