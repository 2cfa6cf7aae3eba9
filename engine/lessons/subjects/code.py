"""A learner's pseudo-code, with the lines of this moment lit and their values beside them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from engine.core.records import StepRecord
from engine.core.work import Work
from engine.errors import InputError
from engine.explain.code import pseudo_code
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.symbols import action_sign, state_sign
from engine.i18n import number, tr
from engine.lessons.subjects.base import Situation, Subject
from engine.lessons.subjects.board import BoardView
from engine.process.snapshot import Snapshot


class ShownLine(NamedTuple):
    """A line of pseudo-code, with what it gave in this step."""

    text: str
    depth: int
    lit: bool
    value: str


@dataclass(frozen=True, eq=False)
class Code(Subject):
    """The pseudo-code. Q-learning with a policy table has the students' project, with its `stable` flag."""

    board: BoardView
    lit: tuple[int, ...]  # line numbers, from 1; with none, the lines of the stage are lit

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        rule = situation.snapshot.settings.rule
        if rule.plans:
            raise InputError(tr("{name} has no pseudo-code to show.", name=tr(rule.title)))
        code = cls((yield from BoardView.of(situation, situation.runs[0])), tuple(situation.step.lines))
        size = len(code.lines())
        if not all(1 <= line <= size for line in code.lit):
            raise InputError("lines: " + tr("The pseudo-code has lines 1 to {count}.", count=size))
        return code

    @property
    def stable(self) -> bool | None:
        """The project's flag: whether the table has yet to switch in this episode. None where there is no such flag."""
        snapshot = self.board.moment.snapshot
        step = snapshot.last_step
        if not _is_project(snapshot):
            return None
        if step is None or snapshot.switch is None:
            return True
        if snapshot.switch.step == snapshot.steps and self.board.stage < Stage.SWITCH:
            earlier = [update for update in self.board.moment.updates[:-1] if update.episode == step.episode]
            return not any(update.switch for update in earlier)
        return snapshot.switch.step <= snapshot.steps - step.episode_steps

    def lines(self) -> list[ShownLine]:
        """The lines in the user's language."""
        snapshot = self.board.moment.snapshot
        stage = self.board.stage
        if _is_project(snapshot):
            lines = _project(snapshot)
        else:
            lines = [(line, "") for line in pseudo_code(snapshot.settings, snapshot.world)]
        shown = []
        for index, (line, value) in enumerate(lines, 1):
            lit = index in self.lit or (not self.lit and snapshot.last_step is not None and line.stage == stage)
            if line.stage is not None and line.stage > stage:
                value = ""
            shown.append(ShownLine(line.text, line.depth, lit, value))
        return shown


def _is_project(snapshot: Snapshot) -> bool:
    settings = snapshot.settings
    return settings.switches_table and settings.rule.is_lectures_rule(settings.options)


def _project(snapshot: Snapshot) -> list[tuple[CodeLine, str]]:
    """The lines of the students' project, each with its value."""
    values = {"alpha": f"α = {number(snapshot.settings.alpha, 4)}"}
    if snapshot.last_step:
        values = _values_of(snapshot.last_step, snapshot)
    lines = [
        ("", CodeLine(tr("repeat, for each episode:"), depth=0)),
        ("alpha", CodeLine(tr("α ← α · reduction"))),
        ("", CodeLine(tr("stable ← true;  s ← start"))),
        ("", CodeLine(tr("until s is terminal:"))),
        ("action", CodeLine(tr("a ← π(s), or at random with chance ε"), Stage.CHOOSE, 2)),
        ("move", CodeLine(tr("take a; observe r and s′"), Stage.MOVE, 2)),
        ("test", CodeLine(tr("if some Q(s′,a′) > Q(s′,π(s′)):"), Stage.SWITCH, 2)),
        ("switch", CodeLine(tr("π(s′) ← a′;  stable ← false"), Stage.SWITCH, 3)),
        ("update", CodeLine("Q(s,a) += α [r + γ max Q(s′,·) − Q(s,a)]", Stage.UPDATE, 2)),
        ("", CodeLine("s ← s′", depth=2)),
        ("unchanged", CodeLine(tr("until stable for K episodes in a row"), depth=0)),
    ]
    return [(line, values.get(key, "")) for key, line in lines]


def _values_of(step: StepRecord, snapshot: Snapshot) -> dict[str, str]:
    world = snapshot.world
    reached = state_sign(world, step.next_state, "s′")
    values = {
        "alpha": f"α = {number(step.alpha, 4)}",
        "action": f"a = {action_sign(world, step.state, step.action)}",
        "move": f"r = {number(step.reward, 4)}; s′ = {reached}",
        "test": tr("no"),
        "update": f"Q = {number(step.new, 4)}",
    }
    next_values = {number(value, 4) for value in step.next_q.tolist() if not math.isnan(value)}
    if len(next_values) == 1 and not step.terminal:
        values["test"] = tr("no: all {value}", value=next_values.pop())
    if switch := step.switch:
        values["test"] = f"{number(step.next_q[switch.new], 4)} > {number(step.next_q[switch.old], 4)}"
        values["switch"] = f"π({reached}) = {action_sign(world, switch.state, switch.new)}"
    if step.ends:
        values["unchanged"] = tr("{count} in a row", count=snapshot.stable_for)
    return values
