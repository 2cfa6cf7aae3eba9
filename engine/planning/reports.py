"""Reading a planner's notes into snapshots."""

from typing import Any

import numpy as np

from engine.core.mdp import Ints
from engine.core.policy_arrays import as_bits, max_q, ties
from engine.core.policy_table import UNIFORM, PolicyTable
from engine.planning.state import PlannerState
from engine.process.planning_progress import EVALUATE, IMPROVE, Backup, BackupTerm, Planning
from engine.process.snapshot import Snapshot, rows_of
from engine.solver import undiscounted
from engine.solver.improvement import TIE, near_best


def last_backup(planner: PlannerState) -> Backup | None:
    run = planner.run
    outcomes = planner.world.outcomes
    entry = int(planner.run["entry"])
    if entry < 0:
        return None
    read = dict(zip(outcomes.next_state[outcomes.first[entry] :][: len(planner.read)], planner.read, strict=True))
    terms = tuple(BackupTerm(*outcome, float(read[outcome.next_state])) for outcome in outcomes.of(entry))
    old, new, gamma = (float(run[name]) for name in ("old", "new", "gamma"))
    return Backup(entry, *divmod(entry, planner.world.n_actions), old, new, gamma, terms)


def progress(planner: PlannerState) -> Planning:
    run = planner.run
    phases = (EVALUATE, IMPROVE) if planner.iterates else (None, None)
    bucket = 1 << int(run["curve_shift"])
    changes = planner.curve[: -(-planner.episodes // bucket)].copy()
    return Planning(
        backup=last_backup(planner),
        improved_state=int(run["improved_state"]) if run["improved_state"] >= 0 else None,
        phase=phases[run["was_improving"]],
        next_phase=planner.phase,
        round=int(run["round"]),
        switched=np.flatnonzero(planner.switched),
        endless=int(planner.endless.argmax()) if planner.endless.any() else None,
        done=int(run["cursor"]),
        sweep_size=len(planner.acting if run["improving"] else planner.entries),
        change=float(run["change"]),
        bucket=bucket,
        sweeps=np.arange(1, planner.episodes + 1, bucket, dtype=float),
        changes=changes,
    )


def snapshot(planner: PlannerState, states: Ints | None) -> Snapshot:
    world = planner.world
    run = planner.run

    def rows(array: Any, at_end: float) -> Any:
        return array.copy() if states is None else rows_of(states, array, at_end)

    q = rows(planner.q_rows, np.nan)
    best = near_best(q) if run["stable_for"] else ties(q, 1e-13 * np.abs(max_q(q)))
    if run["stable_for"] and planner.settings.gamma == 1 and states is None:
        best = undiscounted.arriving(planner.model, best, np.abs(max_q(q)) <= TIE)
    if run["improving"]:
        state = int(planner.acting[run["cursor"]])
        action = None
    else:
        state, action = divmod(int(planner.entries[run["cursor"]]), world.n_actions)
    return Snapshot(
        world=world,
        settings=planner.settings,
        steps=planner.steps,
        episodes=planner.episodes,
        episode=planner.episodes + bool(run["cursor"]),
        stable_for=int(run["stable_for"]),
        q=q,
        values=planner.values() if states is None else planner.values(states % world.end) * (states != world.end),
        best=as_bits(best),
        visits=rows(planner.visits.reshape(world.slots.shape), False).astype(np.int64),
        table=None if planner.greedy else PolicyTable(rows(planner.choice, UNIFORM), planner.mixtures),
        states=states,
        state=state,
        action=action,
        planning=progress(planner),
    )
