"""Formulas set as mathematics."""

import pytest
from PySide6.QtCore import QPointF, QRectF, QSizeF

from app.board.diagrams.backup_diagram import in_spatial_order
from app.board.formula import fit, paint_formula, typeset
from app.board.formula_layout import lay_out
from app.board.formula_tokens import Kind, tokens
from app.export import formats
from engine.algorithms.registry import LEARNERS
from engine.commands import Advance
from engine.explain.sums import RULES
from engine.explain.updates import explain
from engine.formula.symbols import action_sign
from engine.formula.terms import Role, Term
from engine.simulation import Simulation
from tests.engine.histories import learning_at_once

SUM = (Term("Q(s1,→)", Role.OLD), Term(" ← 72 + 0.1 · [ 0 + 0.9 · 100 − 72 ] = "), Term("73.8", Role.OLD))
pytestmark = pytest.mark.usefixtures("qapp")


def runs_of(text, width=100):
    return lay_out((Term(text),), width).runs


def italics(text):
    return [run.text for run in runs_of(text) if run.italic]


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("Q(s,a) + α · 0.5", ["Q", "s", "a", "α"]),
        ("V(A) ← V(b)", ["V", "V"]),
        ("h(s,b) π(b|s)", ["h", "s", "b", "π", "b", "s"]),
        ("target 90 and a coin", []),
        ("osserva r e s′", ["r", "s"]),
        ("γⁿ r₁", ["γ", "n", "r"]),
        ("max Q(s′,·)", ["a", "Q", "s", "a"]),
    ],
)
def test_variables_are_italic_and_numbers_words_and_names_are_not(text, variables):
    assert italics(text) == variables


def test_scripts_are_smaller_and_off_the_line():
    base, low, _, high = runs_of("Q₁ γ²")
    assert (low.text, high.text) == ("1", "2")
    assert high.y < base.y < low.y
    assert low.size == high.size < base.size


@pytest.mark.parametrize("text", ["Σₐ", "argmaxₐ"])
def test_an_index_is_centred_beneath(text):
    sign, index = runs_of(text)
    assert index.y > sign.y + 0.5
    assert index.x + index.width / 2 == pytest.approx(sign.x + sign.width / 2, abs=0.03)


def test_a_sum_weighted_by_the_policy_is_over_its_actions():
    assert tokens((Term("Σ π(a′|s′) Q(s′,a′)"),))[0].below == "a′"


@pytest.mark.parametrize("name", ["<b>x</b>", "Σₐ", "a + b", "max", "x²", "(1,2)"])
def test_a_states_name_stays_as_it_is_spelled(name):
    assert (Kind.TEXT, name) in [token[:2] for token in tokens((Term(f"Q({name},→)"),))]


def test_a_long_sum_breaks_before_an_operator_outside_its_brackets():
    runs = lay_out(SUM, 12).runs
    assert [run.text for run in runs if run.x == 0] == ["Q", "+", "="]


@pytest.mark.parametrize("room", [QSizeF(900, 60), QSizeF(300, 40), QSizeF(200, 200)])
@pytest.mark.parametrize("terms", [SUM, *RULES.values()])
def test_a_formula_fits_its_room(terms, room):
    formula = fit(terms, room, 40)
    assert formula.width <= room.width()
    assert formula.height <= room.height()


def test_each_term_has_its_rectangle_in_order():
    name, middle, result = typeset(SUM, 30).term_rects(QPointF(10, 0))
    assert name.left() == 10
    assert name.right() < middle.left() < middle.right() < result.left()


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_no_figure_of_any_algorithms_sum_is_lost(algorithm):
    snapshot = Simulation.of("gridworld", **learning_at_once(algorithm)).apply(Advance(episodes=2))
    terms = explain(snapshot.last_step, snapshot.world).sum
    written = "".join(term.text for term in terms)
    set_out = "".join(run.text for run in lay_out(terms, 100).runs)
    assert sum(map(str.isdigit, set_out)) == sum(map(str.isdigit, written)) > 0


def test_it_is_text_in_an_svg():
    svg = formats.svg(QSizeF(600, 60), lambda painter, rect: paint_formula(painter, QRectF(rect), SUM, 24)).decode()
    assert ">73.8</text>" in svg
    assert "STIX Two Text" in svg


def test_the_backup_diagram_has_west_on_the_left_and_east_on_the_right():
    world = Simulation.of("gridworld").world
    assert [action_sign(world, 0, action) for action in in_spatial_order(world, 0, range(4))] == list("←↑↓→")
