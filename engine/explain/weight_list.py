"""What an update of weights has done: to each weight that is worth showing, and to the states that share them."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.base.algorithm import Marks
from engine.core.mdp import Floats
from engine.explain.weights import weight_sum
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import feature_label
from engine.formula.terms import Line
from engine.i18n import N_, count, tr, trn
from engine.process.snapshot import Snapshot

MAX_ROWS = 12
_MAX_MOVED = 5000  # entries


class WeightRow(NamedTuple):
    """One weight."""

    name: str  # as the setting `without` has it
    label: str
    value: float
    old: float  # before the update on show
    in_use: bool
    sum: Line  # old + α · δ · feature = new; empty if the update left it alone


class WeightList(NamedTuple):
    """All the weights if they are few; otherwise those of the last update, or else the largest."""

    rows: list[WeightRow]
    total: int
    are_active: bool

    @property
    def has_nothing_to_single_out(self) -> bool:
        """Whether the rows are an arbitrary few of many zeros."""
        return self.total > MAX_ROWS and not self.are_active and not any(row.value for row in self.rows)

    def note(self, n_shown: int) -> str:
        """What to say of the weights that are left out, if any are."""
        if n_shown == self.total:
            return ""
        message = N_("{shown} of {total} weights")
        if self.total > MAX_ROWS and self.are_active:
            message = N_("{shown} of {total}: active here")
        elif self.total > MAX_ROWS:
            message = N_("{shown} of {total}: the largest")
        return tr(message, shown=count(n_shown), total=count(self.total))


def has_weights(snapshot: Snapshot) -> bool:
    """Whether the run's values are a weighted sum of features."""
    return snapshot.parameters is not None and snapshot.parameters.weights is not None


def n_weights(snapshot: Snapshot) -> int:
    """How many weights a run with features has."""
    assert snapshot.parameters is not None and snapshot.parameters.weights is not None
    return len(snapshot.parameters.weights)


def weight_list(snapshot: Snapshot, stage: Stage | None = Stage.UPDATE) -> WeightList:
    """The weights as far as a stage of the last step; with None, as they stand, and nothing of that step."""
    parameters = snapshot.parameters
    assert parameters is not None and parameters.weights is not None
    weights = parameters.weights
    step = snapshot.last_step
    before: dict[int, float] = {}  # by number: each weight that the step moved
    sums: dict[int, Line] = {}
    if stage is not None and step is not None and step.features and step.update is not None:
        before = {weight.number: weight.old for update in reversed(step.updates) for weight in update.weights}
        active = [weight for weight in step.update.weights if weight.feature != 0]
        sums = {weight.number: weight_sum(step, step.update, weight) for weight in active}
    numbers = list(range(min(len(weights), MAX_ROWS)))
    if len(weights) > MAX_ROWS:
        numbers = list(sums)[:MAX_ROWS] or _largest(weights)
    rows = []
    for number in numbers:
        name = parameters.names[number]
        old = before.get(number, float(weights[number]))
        has_moved = stage == Stage.UPDATE and old != weights[number]
        rows.append(
            WeightRow(
                name=name,
                label=feature_label(name, snapshot.settings.features, snapshot.world),
                value=float(weights[number]) if has_moved else old,
                old=old,
                in_use=parameters.in_use is None or bool(parameters.in_use[number]),
                sum=sums.get(number, ()) if has_moved else (),
            )
        )
    return WeightList(rows, len(weights), are_active=bool(sums))


def _largest(weights: Floats) -> list[int]:
    """The numbers of the weights furthest from 0, the furthest first."""
    numbers: list[int] = np.argpartition(-np.abs(weights), MAX_ROWS)[:MAX_ROWS].tolist()
    return sorted(numbers, key=lambda number: (-abs(weights[number]), number))


def moved_entries(snapshot: Snapshot) -> Marks | None:
    """The entries on show whose values the last step moved, each with its change as a share of the largest."""
    if snapshot.before is None or snapshot.world.axes:
        return None
    if snapshot.settings.shows_v:
        changes = np.abs(snapshot.values - snapshot.before.values)[:, None]
    else:
        changes = np.nan_to_num(np.abs(snapshot.q - snapshot.before.q))
    rows, slots = np.nonzero(changes)
    if not 0 < len(rows) <= _MAX_MOVED:
        return None
    states = rows if snapshot.states is None else snapshot.states[rows]
    entries = states.astype(np.int64) * snapshot.world.n_actions + slots
    shares = changes[rows, slots] / changes.max()
    legend = trn("{count} state moved", "{count} states moved", len(np.unique(rows)))
    return Marks("moved", f"▣ {legend}", dict(zip(entries.tolist(), shares.tolist(), strict=True)))
