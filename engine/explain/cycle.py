"""One turn of the agent's cycle, in stages, and the run as it stood part-way through its last step."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from engine.core.records import Table, Update
from engine.explain.updates import has_switch_stage
from engine.process.snapshot import Snapshot


class Stage(IntEnum):
    CHOOSE = 0
    MOVE = 1
    LOOK_AHEAD = 2
    SWITCH = 3
    UPDATE = 4


def stages_of(update: Update) -> list[Stage]:
    return [stage for stage in Stage if stage != Stage.SWITCH or has_switch_stage(update)]


def part_way(snapshot: Snapshot, stage: Stage) -> Snapshot:
    """The snapshot with what its last step did after that stage taken back, from the step's own record."""
    update = snapshot.update
    if update is None or stage == Stage.UPDATE:
        return snapshot
    q = snapshot.q.copy()
    values = snapshot.values.copy()
    best = snapshot.best.copy()
    visits = snapshot.visits.copy()
    own = [(update.state, update.action, update.old)]
    for state, action, old in [(echo.state, echo.action, echo.old) for echo in reversed(update.echoes)] + own:
        for row in snapshot.rows_for(state):
            if update.rule.predicts:
                values[row] = old
                continue
            # Double Q shows the mean of two tables, of which one has changed.
            q[row, action] = q[row, action] + (old - update.new) / 2 if update.rule.doubled else old
            values[row] = np.nanmax(q[row])
            best[row] = sum(1 << slot for slot in np.flatnonzero(q[row] == values[row]).tolist())
    visits[snapshot.rows_for(update.state), update.action] -= 1
    table = snapshot.table
    if table is not None and update.switch is not None and stage < Stage.SWITCH:
        table = Table(table.choice.copy(), table.mixtures)
        table.choice[snapshot.rows_for(update.switch.state)] = update.switch.old
    return replace(snapshot, q=q, values=values, best=best, visits=visits, table=table)
