import re
from fractions import Fraction

import pytest
from pytest import approx

from app.board.diagrams.bellman_tree import nodes
from app.board.scene import BoardItem
from engine import commands
from engine.explain.sums import weight, written
from engine.formula.terms import Role, plain
from engine.planning.bellman import FORMS, Values, equation
from engine.simulation import Simulation


def worked_out(text):
    """A sum on show, done again as a student would."""
    text = re.sub(r"\s+", " ", text).translate(str.maketrans("[]·−", "()*-"))
    text = re.sub(r"\(the other \d+\)", "", text)
    return eval(re.sub(r"[\d.]+(e-?\d+)?", r"F('\g<0>')", text), {"F": Fraction})


@pytest.fixture
def panel(lecturer):
    lecturer.open("four-by-three")
    return lecturer.show_panel("bellman")


@pytest.mark.parametrize(
    ("world", "settings"),
    [
        ("four-by-three", {"algorithm": "sarsa"}),
        ("cliff", {"algorithm": "sarsa"}),
        ("max-bias", {"algorithm": "sarsa"}),
    ],
)
def test_rounded_sums_come_out_right(world, settings):
    snapshot = Simulation.of(world, **settings).apply(commands.Advance(episodes=30))
    world = snapshot.world
    values = Values.of_snapshot(snapshot)
    for state in range(min(world.size, 12)):
        for form in FORMS if not world.terminal[state] else ():
            found = equation(form, world, 0.93, values, state, 0)
            shown = written(found)
            left, right, gap = map(worked_out, (shown.left, shown.right, shown.gap))
            places = len(shown.right.partition(".")[2])
            assert abs(worked_out(plain(shown.sum)) - right) <= Fraction(1, 2 * 10**places)
            assert right - left == gap and (gap == 0) == shown.balanced
            assert float(right) == approx(found.right, abs=0.006)


def test_a_third_is_written_as_one():
    assert [weight(chance)[0] for chance in (1 / 3, 0.25, 0.8, 1.0, 1e-9)] == ["1/3", "0.25", "0.8", "1", "1e−9"]


def test_the_lesson_balances_each_form_and_then_shows_a_gap(lecturer):
    panel = lecturer.panel("bellman")
    forms = []
    for page in range(1, 7):
        lecturer.try_page("bellman", page)
        lecturer.wait(lambda: panel.equation)
        forms.append((panel.equation.form, "no gap" in lecturer.text("bellman_result")))
        assert panel.sum_panel.isVisible()
    assert sorted(forms[:4]) == sorted((form, True) for form in FORMS)
    assert forms[4:] == [("q-from-v", False), ("q-from-v", True)]


def test_an_action_of_the_slippery_world_has_the_textbook_numbers(lecturer, panel):
    world = lecturer.snapshot.world
    lecturer.view_state.select(BoardItem(state := world.find_state("C1"), world.find_action(state, "east")))
    panel.sources.setCurrentIndex(1)
    lecturer.wait(lambda: panel.equation)
    assert panel.equation.right == approx(0.918, abs=5e-4)  # Russell and Norvig, Figure 17.3
    assert [term.text for term in written(panel.equation).sum if term.role == Role.PROBABILITY] == ["0.8", "0.1", "0.1"]


def test_a_tree_keeps_to_its_rows(lecturer, panel):
    lecturer.view_state.select(BoardItem(lecturer.snapshot.world.find_state("C1")))
    panel.show_form("v-from-v")
    for room, rows in ((12, 12), (8, 8), (3, 3)):
        assert sum(node.rows for node in nodes(lecturer.snapshot.world, panel.equation.terms, room, True)) == rows


def test_a_terminal_state_and_a_rule_without_q(lecturer, panel):
    lecturer.open("random-walk")
    lecturer.configure(algorithm="td0")
    assert panel.equation.form == "v-from-v" and not panel.forms.isEnabled()
    lecturer.view_state.select(BoardItem(int(lecturer.snapshot.world.terminal.argmax())))
    assert "terminal" in lecturer.text("bellman_sum")
    assert not panel.grab().isNull()


def test_a_large_worlds_equation_is_the_same(lecturer, panel, monkeypatch):
    lecturer.do("jump")
    at_once = panel.equation
    monkeypatch.setattr("app.truth.bellman.MAX_AT_ONCE", 0)
    panel.refresh()
    assert panel.equation is None
    lecturer.wait(lambda: panel.equation == at_once)


def test_a_question_to_the_class_is_not_covered(lecturer, panel):
    lecturer.playback.quiz = True
    lecturer.step()
    assert lecturer.panel("update").isVisible()
    lecturer.wait(lambda: not panel.isVisible())
