"""One turn of the agent's cycle, in stages, and the run as it stood part-way through its last step."""

from dataclasses import replace

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.behaviours.registry import BEHAVIOURS
from engine.core.policy_arrays import as_bits, ties
from engine.core.policy_table import PolicyTable
from engine.core.records import StepRecord
from engine.formula.pseudo_code import Stage
from engine.process.snapshot import Snapshot


def stages_of(step: StepRecord) -> list[Stage]:
    """The stages that this step went through."""
    may_switch = LEARNERS[step.algorithm].off_policy and BEHAVIOURS[step.behaviour].has_table and not step.terminal
    return [stage for stage in Stage if stage != Stage.SWITCH or may_switch]


def part_way(snapshot: Snapshot, stage: Stage) -> Snapshot:
    """The snapshot with what its last step did after that stage taken back, from the step's own record."""
    step = snapshot.last_step
    if step is None or stage == Stage.UPDATE:
        return snapshot
    algorithm = LEARNERS[step.algorithm]
    q = snapshot.q.copy()
    values = snapshot.values.copy()
    best = snapshot.best.copy()
    preferences = None if snapshot.preferences is None else snapshot.preferences.copy()
    if snapshot.before is not None:
        q, values, best, _ = snapshot.before
    for update in reversed(step.updates if snapshot.parameters is None else ()):
        for row in snapshot.rows_for(update.state):
            if preferences is not None and update.gradient is not None:
                preferences[row, update.action] = update.old
                best[row] = as_bits(ties(preferences[[row]]))[0]
            elif algorithm.learns_v:
                values[row] = update.old
            else:
                q[row, update.action] = algorithm.q_before(update, q[row, update.action])
                values[row] = np.nanmax(q[row])
                best[row] = as_bits(ties(q[[row]]))[0]
    visits = snapshot.visits.copy()
    visits[snapshot.rows_for(step.state), step.action] -= 1
    table = snapshot.table
    if table is not None and step.switch is not None and stage < Stage.SWITCH:
        table = PolicyTable(table.choice.copy(), table.mixtures)
        table.choice[snapshot.rows_for(step.switch.state)] = step.switch.old
    return replace(snapshot, q=q, values=values, best=best, preferences=preferences, visits=visits, table=table)
