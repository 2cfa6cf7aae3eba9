"""With no world, a misspelt name makes a new state or action, and a note says so."""

import pytest

from engine.homework.replay import replay

HEAD = "state;action;reward;next_state\n"


def notes(states="A B", actions="go", q=None):
    rows = [f"{state};go;0;" for state in states.split()] + [f"A;{action};0;" for action in actions.split()]
    return replay(HEAD + "\n".join(rows), q=q).notes


@pytest.mark.parametrize(
    ("typo", "meant"),
    [("go!", "go"), ("rigth", "right"), ("serch", "search"), ("waitt", "wait"), ("up", "north"), ("giu", "giù")],
)
def test_a_mistyped_action(typo, meant):
    (note,) = notes(actions=f"{typo} {meant} {meant}")
    assert note.startswith(f"'{typo}' and '{meant}' are taken as two actions.")


@pytest.mark.parametrize(("typo", "meant"), [("s_1", "s1"), ("B,", "B"), ("hihg", "high")])
def test_a_mistyped_state(typo, meant):
    (note,) = notes(f"{meant} {typo} {meant.upper()}")
    assert note.startswith(f"'{typo}' and '{meant}' are taken as two states.")


def test_a_row_or_a_column_that_sums_up_the_starting_q():
    column, row = notes(q="state;go;Max\nA;1;1\nB;2;2\nTotal:;3;3")
    assert row.startswith("'Total:' in the starting Q is skipped")
    assert column.startswith("'Max' in the starting Q is skipped")


def test_names_that_differ_on_purpose_pass():
    states = "s s' s1 s11 s12 s21 1,2 12 1.2 -1 +1 1 roomA roomB low slow total N up"
    assert notes(states, "east west north south north-east charge recharge", q="state;go\ntotal;1\nunseen;2") == []
