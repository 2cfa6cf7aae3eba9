"""Given steps as a worked solution: a sum for each step, and for each other entry that the step changed."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from engine.algorithms.base.algorithm import Working
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.explain.updates import move_sentence, switch_sentence
from engine.explain.weights import WeightWorking, as_on_a_table, weight_working
from engine.formula.terms import Line, Role, Term, plain
from engine.formula.updates import MAX_REWARDS, subscript
from engine.i18n import number, tr
from engine.process.step_rows import step_rows
from engine.values.feature_table import NUMBERED_FEATURE

_ERROR = -1
_AFTER = -2


class SolutionLine(NamedTuple):
    """One sum of a worked solution."""

    step: int | None  # None for another entry that the step above changed
    sum: Line
    reason: str

    def text(self) -> str:
        label = f"{self.step}." if self.step else ""
        return f"{label:<5} {plain(self.sum)}\n{'':<5} {self.reason}".rstrip()


class WorkedSolution:
    """A sequence of `SolutionLine`s. Each is put into words only when asked for, so a long solution costs little."""

    def __init__(self, steps: Sequence[StepRecord], world: World) -> None:
        self.world = world
        self.steps = steps
        self.rows = step_rows(steps)
        self._lines: list[tuple[int, Update | Callable[[], Working] | None]] = []
        first = 0  # of the episode
        for index, row in enumerate(self.rows):
            self._lines.append((index, None))
            self._lines += [(index, other) for other in row.others if other.new != other.old]
            if row.step.features and row.update:
                moved = [rank for rank, weight in enumerate(row.update.weights) if weight.feature]
                self._lines += [(index, partial(self._weight_line, index, rank)) for rank in (_ERROR, *moved, _AFTER)]
            if row.step.ends or index + 1 == len(steps):
                more = LEARNERS[row.step.algorithm].after_episode(steps[first : index + 1], world)
                self._lines += [(index, working) for working in more]
                first = index + 1

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, line: int) -> SolutionLine:
        index, other = self._lines[line]
        step = self.steps[index]
        if other is not None:
            working = other() if callable(other) else self.other_working(index, other)
            return SolutionLine(None, working.sum, working.reason)
        working = self.working(index)
        if step.features and self.rows[index].update:
            return SolutionLine(step.number, self._weights(index).before, move_sentence(step, self.world))
        sentences = (move_sentence(step, self.world), working.reason, switch_sentence(step, self.world))
        return SolutionLine(step.number, working.sum, " ".join(filter(None, sentences)))

    def lines_of(self, index: int) -> list[SolutionLine]:
        """The lines that belong to one step."""
        first, end = (bisect_left(self._lines, each, key=lambda line: line[0]) for each in (index, index + 1))
        return [self[line] for line in range(first, end)]

    def step_at(self, line: int) -> int | None:
        """The number that a line begins with, without the cost of putting it into words."""
        index, other = self._lines[line]
        return self.steps[index].number if other is None else None

    def working(self, index: int) -> Working:
        """The update of one step's entry, whenever it was made."""
        row = self.rows[index]
        algorithm = LEARNERS[row.step.algorithm]
        if row.update is None:
            return Working((Term(algorithm.why_no_update()),), (), "")
        since = self.steps[index : min(row.made_at + 1, index + MAX_REWARDS)]
        step = self.steps[row.made_at]
        if not step.features:
            return algorithm.explain_update(step, row.update, self.world, since)
        tabular = as_on_a_table(step)
        reason = algorithm.explain_update(
            tabular, tabular.updates[step.updates.index(row.update)], self.world, since
        ).reason
        weights = self._weights(index)
        return Working(weights.error, weights.after, reason)

    def _weights(self, index: int) -> WeightWorking:
        row = self.rows[index]
        assert row.update is not None
        return weight_working(self.steps[row.made_at], row.update, self.world)

    def _weight_line(self, index: int, rank: int) -> Working:
        """With features, the lines that follow a step's first: the error, each weight that moved, and the new value."""
        if rank == _ERROR:
            return self.working(index)
        if rank == _AFTER:
            return Working(self._weights(index).after, (), tr("The same sum with the new weights."))
        name, *rest = self._weights(index).weights[rank]
        update = self.rows[index].update
        assert update is not None
        value = number(update.weights[rank].feature, 4)
        reason = tr("Its feature, {feature}, is {value} here.", feature=name.text, value=value)
        return Working((Term(_weight_sign(name.text), Role.OLD), *rest), (), reason)

    def other_working(self, index: int, update: Update) -> Working:
        """One of the row's `others`."""
        step = self.steps[index]
        return LEARNERS[step.algorithm].explain_update(step, update, self.world, ())


def _weight_sign(feature: str) -> str:
    """w₁ for the feature f1, and w(near) for one that has a name."""
    if numbered := NUMBERED_FEATURE.fullmatch(feature):
        return "w" + subscript(numbered[1])
    return f"w({feature})"
