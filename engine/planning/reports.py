"""Reading a planner's notes into snapshots."""

from typing import TYPE_CHECKING, Any

import numpy as np

from engine.chances import as_bits, ties, top
from engine.mdp import Ints
from engine.planning import loops
from engine.planning.improvement import TIE, near_best
from engine.planning.progress import EVALUATE, IMPROVE, Backup, Planning, Read
from engine.records import UNIFORM, Table
from engine.snapshot import Snapshot, rows_of

if TYPE_CHECKING:
    from engine.planning.planner import Planner


def last_backup(planner: "Planner") -> Backup | None:
    run, outcomes, entry = planner.run, planner.world.outcomes, int(planner.run["entry"])
    if entry < 0:
        return None
    read = dict(zip(outcomes.next_state[outcomes.first[entry] :][: len(planner.read)], planner.read, strict=True))
    terms = tuple(Read(*outcome, float(read[outcome.next_state])) for outcome in outcomes.of(entry))
    old, new, gamma = (float(run[name]) for name in ("old", "new", "gamma"))
    return Backup(entry, *divmod(entry, planner.world.width), old, new, gamma, terms)


def progress(planner: "Planner") -> Planning:
    run, phases = planner.run, (EVALUATE, IMPROVE) if planner.iterates else (None, None)
    bucket = 1 << int(run["curve_shift"])
    changes = planner.curve[: -(-planner.episodes // bucket)].copy()
    return Planning(
        backup=last_backup(planner),
        judged=int(run["judged"]) if run["judged"] >= 0 else None,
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


def snapshot(planner: "Planner", states: Ints | None) -> Snapshot:
    world, run = planner.world, planner.run

    def rows(array: Any, at_end: float) -> Any:
        return array.copy() if states is None else rows_of(states, array, at_end)

    q = rows(planner.q_rows, np.nan)
    best = near_best(q) if run["stable_for"] else ties(q, 1e-13 * np.abs(top(q)))
    if run["stable_for"] and planner.settings.gamma == 1 and states is None and (planner.greedy or planner.iterates):
        best = loops.arriving(planner.model, best, np.abs(top(q)) <= TIE)
    if run["improving"]:
        state, action = int(planner.acting[run["cursor"]]), None
    else:
        state, action = divmod(int(planner.entries[run["cursor"]]), world.width)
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
        table=None if planner.greedy else Table(rows(planner.choice, UNIFORM), planner.mixtures),
        states=states,
        state=state,
        action=action,
        planning=progress(planner),
    )
