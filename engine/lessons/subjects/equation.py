"""A Bellman equation with the numbers of one state or action."""

from dataclasses import dataclass
from typing import Self

from engine.core.mdp import Floats
from engine.core.work import Work
from engine.explain.sums import written
from engine.i18n import read_number
from engine.lessons.subjects.base import Situation, Subject
from engine.lessons.subjects.board import BoardView
from engine.planning.bellman import Q_FROM_V, V_FROM_Q, V_FROM_V, Equation, Values, equation


@dataclass(frozen=True, eq=False)
class Bellman(Subject):
    """The tree and the sum of an equation: of the exact values in the `truth` view, and otherwise of the run's."""

    board: BoardView
    equation: Equation
    values: Floats  # V by state, as the equation reads it

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        situation.require("select")
        run = situation.runs[0]
        board = yield from BoardView.of(situation, run)
        assert board.selected is not None
        state, action = board.selected
        world = run.simulation.world
        if board.view == "truth" and board.truth:
            values = Values.of_solution(board.truth.target)
        else:
            values = Values.of_snapshot(run.simulation.snapshot(whole=True))
        form = situation.step.bellman or (V_FROM_Q if action is None else Q_FROM_V)
        if world.terminal[state] or values.q is None or not world.has_actions:
            form = V_FROM_V
        if action is None:
            action = int(values.probabilities[state].argmax())
        return cls(board, equation(form, world, run.simulation.settings.gamma, values, state, action), values.v)

    def numbers(self) -> dict[str, float]:
        """The two sides and their gap, rounded as the page writes them."""
        shown = written(self.equation)
        return {"left": read_number(shown.left), "right": read_number(shown.right), "gap": read_number(shown.gap)}
