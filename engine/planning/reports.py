"""A planner's snapshots."""

from dataclasses import replace

import numpy as np

from engine.core.mdp import Ints
from engine.core.policy_arrays import as_bits, max_q, ties
from engine.core.policy_table import UNIFORM, PolicyTable
from engine.planning.state import PlannerState, items_read
from engine.process.planning_progress import EVALUATE, IMPROVE, ActionSum, Backup, BackupTerm, Planning
from engine.process.snapshot import Array, Snapshot, rows_of
from engine.solver import undiscounted
from engine.solver.improvement import TIE, near_best


def last_backup(planner: PlannerState) -> Backup | None:
    """The last step, if it was a backup."""
    run = planner.run
    world = planner.world
    entry = int(run["entry"])
    if entry < 0:
        return None
    read = world.outcomes.next_state[items_read(world, entry, planner.on_v)]
    next_values = dict(zip(read.tolist(), planner.next_values.tolist(), strict=True))

    def terms_of(entry: int) -> tuple[BackupTerm, ...]:
        return tuple(BackupTerm(*outcome, next_values[outcome.next_state]) for outcome in world.outcomes.of(entry))

    state, action = divmod(entry, world.n_actions)
    backup = Backup(
        entry=entry,
        state=state,
        action=action,
        old=float(run["old"]),
        new=float(run["new"]),
        gamma=float(run["gamma"]),
        terms=terms_of(entry),
    )
    if not planner.on_v:
        return backup
    weights, max_weight = planner.weights
    totals = planner.q_rows[state]
    probabilities = weights[state].copy()
    if max_weight < 1:  # the best ε-greedy policy is a mean too
        probabilities[np.nanargmax(totals)] += max_weight
    sums = tuple(
        ActionSum(slot, float(probabilities[slot]), float(totals[slot]), terms_of(state * world.n_actions + slot))
        for slot in world.actions_of(state).values()
    )
    terms = tuple(term for each in sums for term in each.terms)
    return replace(backup, action=None, terms=terms, sums=sums, maximises=max_weight == 1)


def progress(planner: PlannerState) -> Planning:
    """Where the planner is in its sweep, and how much each sweep has changed."""
    run = planner.run
    phase = None
    if planner.iterates:
        phase = IMPROVE if run["was_improving"] else EVALUATE
    improved_state = None
    if run["improved_state"] >= 0:
        improved_state = int(run["improved_state"])
    endless = None
    if planner.endless.any():
        endless = int(planner.endless.argmax())
    bucket = 1 << int(run["curve_shift"])
    changes = planner.curve[: -(-planner.episodes // bucket)].copy()
    return Planning(
        backup=last_backup(planner),
        improved_state=improved_state,
        phase=phase,
        next_phase=planner.phase,
        round=int(run["round"]),
        switched=np.flatnonzero(planner.switched),
        endless=endless,
        done=int(run["cursor"]),
        sweep_size=planner.sweep_size,
        change=float(run["change"]),
        bucket=bucket,
        sweeps=np.arange(1, planner.episodes + 1, bucket, dtype=float),
        changes=changes,
    )


def snapshot(planner: PlannerState, states: Ints | None) -> Snapshot:
    """The planner as it stands, for these states or for all."""
    world = planner.world
    run = planner.run

    def rows(array: Array, at_end: float) -> Array:
        if states is None:
            return array.copy()
        return rows_of(states, array, at_end)

    q = rows(planner.q_rows, np.nan)
    if states is None:
        values = planner.values()
    else:
        values = planner.values(states % world.end) * (states != world.end)  # the end is worth 0
    table = None
    if not planner.greedy:
        table = PolicyTable(rows(planner.choice, UNIFORM), planner.mixtures)
    if run["stable_for"] or planner.settings.horizon:
        best = near_best(q)
    else:
        best = ties(q, 1e-13 * np.abs(max_q(q)))
    if run["stable_for"] and planner.may_diverge and states is None:
        best = undiscounted.arriving(planner.model, best, np.abs(max_q(q)) <= TIE)
    if run["improving"] or planner.on_v:
        state = int(planner.nonterminal_states[run["cursor"]])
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
        values=values,
        best=as_bits(best),
        visits=rows(planner.visits.reshape(world.slots.shape), False).astype(np.int64),
        table=table,
        states=states,
        state=state,
        action=action,
        planning=progress(planner),
    )
