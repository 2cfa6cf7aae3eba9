"""A snapshot or an update by name, as notebooks and `--json` give them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.mdp import World
from engine.records import Update
from engine.snapshot import Snapshot


def values_by_name(snapshot: Snapshot) -> dict[str, float]:
    return dict(zip(snapshot.world.states, (snapshot.values + 0.0).tolist(), strict=True))


def q_by_name(snapshot: Snapshot) -> dict[str, dict[str, float]]:
    """Available actions only; empty under a rule that learns no Q."""
    if snapshot.settings.rule.predicts:
        return {}
    rows = _rows(snapshot.world, snapshot.q + 0.0)
    return {state: dict(pairs) for state, pairs in rows}


def policy_by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    """The table's actions where the policy is a table, and otherwise all the best."""
    world = snapshot.world
    chosen: Any
    if snapshot.table is None:
        chosen = snapshot.best[:, None] >> np.arange(world.width, dtype=snapshot.best.dtype) & 1
    else:
        chosen = snapshot.table.chances(world.available)
    return {state: [action for action, taken in pairs if taken] for state, pairs in _rows(world, chosen)}


def results(snapshot: Snapshot) -> dict[str, Any]:
    return {"values": values_by_name(snapshot), "q": q_by_name(snapshot), "policy": policy_by_name(snapshot)}


def update_by_name(update: Update, world: World) -> dict[str, Any]:
    return {
        "state": world.states[update.state],
        "action": world.action_name(update.state, update.action),
        "reward": update.reward,
        "next_state": None if update.next_state == world.end else world.states[update.next_state],
        "old": update.old,
        "target": update.target,
        "new": update.new,
    }


def _rows(world: World, table: Any) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """Each state that has actions, with their names and their cells of the table."""
    for state, slots, row in zip(world.states, world.slots.tolist(), table.tolist(), strict=True):
        if pairs := [(world.actions[index], cell) for index, cell in zip(slots, row, strict=True) if index >= 0]:
            yield state, pairs
