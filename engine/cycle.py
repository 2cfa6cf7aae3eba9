"""One turn of the agent's cycle, in stages: the pseudo-code, and the run as it stood part-way through its last step."""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.algorithms import ALGORITHMS
from engine.explain import has_switch_stage
from engine.records import Table, Update
from engine.settings import Settings
from engine.snapshot import Snapshot
from engine.words import phrase, tr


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
    q, values, best, visits = snapshot.q.copy(), snapshot.values.copy(), snapshot.best.copy(), snapshot.visits.copy()
    own = [(update.state, update.action, update.old)]
    for state, action, old in [(echo.state, echo.action, echo.old) for echo in reversed(update.echoes)] + own:
        for row in snapshot.rows_for(state):
            if ALGORITHMS[update.algorithm].predicts:
                values[row] = old
                continue
            # Double Q shows the mean of two tables, of which one has changed.
            q[row, action] = q[row, action] + (old - update.new) / 2 if update.algorithm == "double-q" else old
            values[row] = np.nanmax(q[row])
            best[row] = sum(1 << slot for slot in np.flatnonzero(q[row] == values[row]).tolist())
    visits[snapshot.rows_for(update.state), update.action] -= 1
    table = snapshot.table
    if table is not None and update.switch is not None and stage < Stage.SWITCH:
        table = Table(table.choice.copy(), table.mixtures)
        table.choice[snapshot.rows_for(update.switch.state)] = update.switch.old
    return replace(snapshot, q=q, values=values, best=best, visits=visits, table=table)


class CodeLine(NamedTuple):
    depth: int
    text: str
    stage: Stage | None = None


_CHOOSE = {
    "epsilon-greedy": phrase("{a} ← best in {s}; at random with chance ε"),
    "softmax": phrase("{a} ← drawn by softmax in {s}"),
    "table": phrase("{a} ← π({s}); at random with chance ε"),
}
_TARGETS = {
    "sarsa": "r + γ Q(s′,a′)", "sarsa-lambda": "r + γ Q(s′,a′)", "expected-sarsa": "r + γ Σ π Q(s′,·)",
    "td0": "r + γ V(s′)", "double-q": "r + γ Q₂(s′, argmax Q₁)",
}  # fmt: skip
_UPDATES = {
    "td0": ["V(s) += α [target − V(s)]"],
    "double-q": [phrase("Q₁(s,a) += α [target − Q₁(s,a)]"), phrase("(a coin swaps Q₁ and Q₂)")],
    "sarsa-lambda": [phrase("e ← γλ e; mark e(s,a)"), "Q += α [target − Q(s,a)] e"],
    "q-lambda": [phrase("e ← γλ e, or 0 if a was not best"), phrase("mark e(s,a)"), "Q += α [target − Q(s,a)] e"],
    "monte-carlo": [phrase("at the end, for each first visit:"), "Q(s,a) += α [G − Q(s,a)]"],
    "monte-carlo-v": [phrase("at the end, for each first visit:"), "V(s) += α [G − V(s)]"],
}
_PLANNING = {
    "dyna-q": phrase("n times: the same on a remembered step"),
    "prioritized-sweeping": phrase("n times: the same on the largest error"),
}


def pseudo_code(settings: Settings) -> list[CodeLine]:
    name, rule, choose = settings.algorithm, settings.rule, _CHOOSE[settings.acts_by]
    soft = "soft " * (settings.soft_max and settings.uses("soft_max"))
    target = f"target ← {_TARGETS.get(name, f'r + γ {soft}max Q(s′,·)')}"
    first = tr("a ← the action already chosen") if rule.needs_next_action else tr(choose, a="a", s="s")
    step = [(first, Stage.CHOOSE), (tr("take a; observe r and s′"), Stage.MOVE)]
    step += [(tr(choose, a="a′", s="s′"), Stage.LOOK_AHEAD)] * rule.needs_next_action
    step += [(tr("keep r for the return G") if name.startswith("monte") else target, Stage.LOOK_AHEAD)]
    step += [(tr("if an action beats π(s′): π(s′) ← it"), Stage.SWITCH)] * (
        rule.off_policy and settings.acts_by == "table"
    )
    updates = [*_UPDATES.get(name, ["Q(s,a) += α [target − Q(s,a)]"]), _PLANNING.get(name, "")]
    step += [(tr(text), Stage.UPDATE) for text in updates if text]
    return [
        CodeLine(0, tr("each episode: reduce α; s ← a start")),
        CodeLine(0, tr("until it ends:")),
        *(CodeLine(1, text, stage) for text, stage in step),
        CodeLine(1, "s ← s′"),
    ]
