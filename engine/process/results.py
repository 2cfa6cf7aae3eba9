"""A snapshot or an update by name, as notebooks and `--json` give them."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any

from engine.algorithms.registry import LEARNERS
from engine.core.by_name import listed, rows_by_name
from engine.core.mdp import Bools, Floats, World
from engine.core.policy_arrays import as_flags
from engine.core.records import StepRecord, Update
from engine.process.snapshot import Snapshot
from engine.process.step_rows import StepRow


def values_by_name(snapshot: Snapshot) -> dict[str, float]:
    """{state: value}, terminal states included."""
    return dict(_values(snapshot))


def q_by_name(snapshot: Snapshot) -> dict[str, dict[str, float]]:
    """{state: {action: value}} for the available actions; empty under a rule that learns no Q."""
    return dict(_q(snapshot))


def policy_by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    """{state: actions}: the table's where the policy is a table, and otherwise all the best."""
    return dict(_policy(snapshot))


def results(snapshot: Snapshot) -> dict[str, Any]:
    """The values, Q and the policy, each as an iterator of items. As dicts, they could take over a gigabyte."""
    return {"values": _values(snapshot), "q": _q(snapshot), "policy": _policy(snapshot), **own_results(snapshot)}


def own_results(snapshot: Snapshot) -> Mapping[str, object]:
    """What the algorithm learns beyond values, such as a model or weights."""
    if (parameters := snapshot.parameters) and parameters.weights is not None:
        return {"weights": dict(zip(parameters.names, (parameters.weights + 0.0).tolist(), strict=True))}
    if parameters:
        layers = [{"weights": layer[:-1].tolist(), "biases": layer[-1].tolist()} for layer in parameters.layers]
        return {"network": {"inputs": parameters.input_names, "outputs": snapshot.world.slot_names(), "layers": layers}}
    if snapshot.settings.rule.plans or not snapshot.memory:
        return {}
    return LEARNERS[snapshot.settings.algorithm].results(snapshot.memory, snapshot.world)


def row_by_name(row: StepRow, world: World) -> dict[str, Any]:
    """A step, and the update of its entry. `target` is None if there was none."""
    step = row.step
    fields: dict[str, Any] = {
        "state": world.states[step.state],
        "action": world.action_name(step.state, step.action),
        "reward": step.reward,
        "next_state": None if step.next_state == world.end else world.states[step.next_state],
        "old": row.old,
        "target": row.update.target if row.update else None,
        "new": row.new,
    }
    if step.point:
        fields |= {"point": list(step.point), "next_point": list(step.next_point)}
    if row.update and row.update.weights:
        fields["weights"] = {weight.name: weight.new for weight in row.update.weights if weight.feature}
    return fields


def step_by_name(step: StepRecord, world: World) -> dict[str, Any]:
    """A step with its own update. The updates that it made for earlier steps are under `delayed`."""
    own = next((update for update in step.updates if update.delay == 0), None)
    fields = row_by_name(StepRow(step, own, made_at=0, others=()), world)
    if own is None:
        fields["new"] = step.new
    delayed = [update for update in step.updates if update is not own]
    if delayed and LEARNERS[step.algorithm].delays_updates:
        fields["delayed"] = [update_by_name(update, world) for update in delayed]
    return fields


def update_by_name(update: Update, world: World) -> dict[str, Any]:
    """An update by itself."""
    fields = {
        "state": world.states[update.state],
        "action": world.action_name(update.state, update.action),
        "old": update.old,
        "target": update.target,
        "new": update.new,
    }
    if update.gradient is not None:
        fields["gradient"] = update.gradient
    return fields


def _values(snapshot: Snapshot) -> Iterator[tuple[str, float]]:
    if snapshot.is_by_state:
        yield from zip(snapshot.world.states, listed(snapshot.values + 0.0), strict=True)


def _q(snapshot: Snapshot) -> Iterator[tuple[str, dict[str, float]]]:
    if snapshot.is_by_state and not snapshot.settings.rule.learns_v:
        yield from rows_by_name(snapshot.world, snapshot.q + 0.0)


def _policy(snapshot: Snapshot) -> Iterator[tuple[str, list[str]]]:
    if not snapshot.is_by_state:
        return
    world = snapshot.world
    chosen: Bools | Floats
    if snapshot.table is None:
        chosen = as_flags(snapshot.best, world.n_actions)
    else:
        chosen = snapshot.table.probabilities(world.available)
    for state, row in rows_by_name(world, chosen):
        yield state, list(compress(row, row.values()))
