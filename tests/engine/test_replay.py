import random

import numpy as np
import pytest

from engine.algorithms.registry import LEARNERS
from engine.errors import InputError
from engine.homework.replay import Replay, replay
from engine.process.results import results
from engine.process.step_rows import step_rows
from engine.tables.steps import MAX_STEPS
from engine.worlds import load_world, parse_world

HEAD = "state,action,reward,next_state\n"
EXAM = HEAD + "A,go,2,B\nB,stop,4,\nA,go,2,B\nB,stop,8,\n"
HALVES = {"alpha": 0.5, "gamma": 0.5}
EXAMPLE_1 = "state,action,reward,next_state,next_action\n" + "s1,east,0,s2,south\n" * 6
PRESET = parse_world("""
blocked = "unavailable"
map = "S..\\n...\\n..."
initial.q = { A1 = { east = -5, south = -3 }, B2 = { north = 1, east = 2, south = 3, west = 4 } }
""")


def learned(table, world=None, q=None, **changes):
    return {name: dict(items) for name, items in results(replay(table, world, changes, q).snapshot()).items()}


def news(table, world=None, q=None, **changes):
    return [update.new for update in replay(table, world, changes, q).records]


def test_the_lectures_first_example():
    world = load_world("lecture-1")
    assert news(EXAMPLE_1, world) == pytest.approx([73.8, 75.42, 76.878, 78.1902, 79.37118, 80.434062])
    assert learned(EXAMPLE_1, world)["policy"]["s2"] == ["east"]
    assert news(EXAMPLE_1, world, algorithm="sarsa") == pytest.approx([72] * 6)


def test_the_lectures_second_example_with_rewards_from_the_world():
    round_trip = "s1,dx,s2\ns2,E,s3\ns3,giù,s4\ns4,left,s5\n"
    short_cut = "s1,east,s2\ns2,south,\n"
    q = learned("state,action,next_state\n" + round_trip * 4 + short_cut * 2, load_world("lecture-2"))["q"]
    assert [q["s1"]["east"], q["s2"]["east"], q["s2"]["south"], q["s3"]["south"]] == pytest.approx([8, 6.4, 10, 8])


def test_with_no_world_each_state_has_every_action():
    assert learned(EXAM, **HALVES)["q"] == {"A": {"go": 2, "stop": 0}, "B": {"go": 0, "stop": 5}}


@pytest.mark.parametrize(
    ("changes", "a", "b"),
    [
        ({"alpha": "1/n"}, 3, 6),
        ({"alpha_decay": 0.5}, 0.75, 1.875),
        ({"initial_q": 4}, 4, 6),
        ({"algorithm": "sarsa"}, 2, 5),
        ({"algorithm": "expected-sarsa", "epsilon": 0.5}, 1.875, 5),
        ({"algorithm": "td0"}, 2, 5),
        ({"algorithm": "monte-carlo"}, 4, 5),
        ({"algorithm": "monte-carlo-v", "alpha": "1/n"}, 5, 6),
        ({"algorithm": "sarsa-lambda", "lambda": 1}, 4, 5),
        ({"algorithm": "q-lambda", "lambda": 0.5}, 3, 5),
        ({"algorithm": "dyna-q", "planning_steps": 0}, 2, 5),
        ({"algorithm": "dyna-q", "planning_steps": 500}, 6, 8),
    ],
)
def test_rules_against_sums_done_by_hand(changes, a, b):
    assert learned(EXAM, **HALVES | changes)["values"] == pytest.approx({"A": a, "B": b})


def test_double_q_updates_one_table_and_shows_the_mean():
    assert learned(HEAD + "A,go,8,", algorithm="double-q", **HALVES)["q"] == {"A": {"go": 2}}


def test_prioritized_sweeping_carries_the_reward_back():
    values = learned(EXAM, algorithm="prioritized-sweeping", alpha=1, gamma=0.5)["values"]
    assert values == {"A": 6, "B": 8}


@pytest.mark.parametrize(
    ("row", "changes", "new"),
    [
        ("B1,west,-1,A1", {}, -3.7),
        ("A2,east,0,B2", {"gamma": 1, "algorithm": "expected-sarsa", "epsilon": 0.1}, 3.85),
        ("A2,east,0,B2", {"gamma": 1, "soft_max": True}, 3.492653),
    ],
)
def test_what_is_looked_ahead_to(row, changes, new):
    assert news(HEAD + row, PRESET, alpha=1, **changes) == pytest.approx([new])


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_random_tables_against_a_plain_loop(algorithm):
    luck = random.Random(1)
    q = dict.fromkeys(((s, a) for s in "XYZ" for a in "lm"), 0.0)
    lines = []
    state = "X"
    expected = []
    for _ in range(300):
        action = luck.choice("lm")
        reward = luck.randint(-5, 5)
        following = luck.choice([*"XYZ", ""])
        taken = luck.choice("lm")
        ahead = following and (q[following, taken] if algorithm == "sarsa" else max(q[following, a] for a in "lm"))
        q[state, action] += 0.3 * (reward + 0.9 * (ahead or 0) - q[state, action])
        expected.append(q[state, action])
        lines.append(f"{state},{action},{reward},{following},{taken}\n")
        state = following if following and luck.random() < 0.7 else luck.choice("XYZ")
    table = "state,action,reward,next_state,next_action\n" + "".join(lines)
    assert news(table, algorithm=algorithm, alpha=0.3) == pytest.approx(expected)


def test_a_chain_that_breaks_off_is_cut_off_and_not_terminal():
    table = "episode,state,action,reward,next_state\n1,A,go,1,A\n,A,go,1,A\n2,A,go,1,B\n2,A,go,1,\n"
    updates = replay(table, None, {"alpha": 1, "gamma": 1}).records
    assert [(u.episode, u.cut_off, u.terminal, u.new) for u in updates] == [
        (1, False, False, 1),
        (1, True, False, 2),
        (2, True, False, 1),
        (3, False, True, 1),
    ]


def test_each_return_stands_on_its_first_visit():
    table = HEAD + "".join(f"s{n},go,1,s{n + 1}\n" for n in range(100)) + "s100,go,1,s0\ns0,go,1,\n"
    rows = step_rows(replay(table, None, {"algorithm": "monte-carlo", "alpha": 1, "gamma": 1}).records)
    assert [row.update and row.update.target for row in rows] == [*range(102, 1, -1), None]


@pytest.mark.parametrize(
    "table",
    [
        "\ufeff" + EXAM.replace("\n", "\r\n"),
        EXAM.replace(",", "\t"),
        EXAM.replace(",", " , "),
        "sep=;\n" + EXAM.replace(",", ";").replace(";2;", ";2,0;"),
        "Exam of June;;;\n;;;\n" + EXAM.replace(",", ";") + ";;;\n",
        EXAM.replace(HEAD, "Stato,Azione,Ricompensa,Stato successivo\n"),
        EXAM.replace(HEAD, "s,a,r,s′\n").replace("4,", "4,-"),
        EXAM.replace("B,stop,8,", "b,STOP,16/2"),
        "note,next_state,reward,action,state\nhm,B,2,go,A\n,,4,stop,B\n,B,2,go,A\n,,8,stop,B",
    ],
)
def test_a_table_as_people_save_it(table):
    assert learned(table, **HALVES) == learned(EXAM, **HALVES)


@pytest.mark.parametrize(
    ("separator", "cell", "value"),
    [
        (";", "1,125", 1.125),
        (",", "1.125", 1.125),
        (";", "1.000,5", 1000.5),
        ("\t", "1,000.5", 1000.5),
        ("\t", "−0,5", -0.5),
    ],
)
def test_numbers(separator, cell, value):
    assert news(HEAD.replace(",", separator) + separator.join(["A", "go", cell, ""]), alpha=1) == [value]


@pytest.mark.parametrize(
    ("table", "world", "said"),
    [
        ("", None, "row of headings"),
        ("state,action,reward\nA,go,1", None, "No column is called 'next_state'"),
        (HEAD, None, "no rows"),
        ("state,s,action,next_state\nA,A,go,", None, "'state' is given twice"),
        (HEAD + "A,,1,B", None, "line 2: The column 'action' is empty"),
        (HEAD + "\nA,go,nan,B", None, "line 3: 'nan' is not a number"),
        (HEAD + "A,go,1e13,B", None, "must lie between"),
        (HEAD + "A,go,2,5,B", None, "more cells than headings"),
        (HEAD + "A,go,2,5,", None, "more cells than headings"),
        (HEAD.replace(",", ";") + "A;go;1.000;B", None, "'1.000' is ambiguous"),
        (HEAD + "A,go,,B", None, "reward is missing"),
        (HEAD + "A1,east,,C3", PRESET, "reward is missing"),
        (HEAD + "A1,north,0,A1", PRESET, "line 2: 'north' is not available in A1"),
        (HEAD + "A1,east,0,Z9", PRESET, "no state 'Z9'"),
        (HEAD + "s5,east,0,s4", load_world("lecture-2"), "s5 is terminal"),
        (HEAD + "".join(f"A,a{n},0,A\n" for n in range(65)), None, "limit is 64"),
        (HEAD + "A,go,0,A\n" * (MAX_STEPS + 1), None, "limit of 100,000 rows"),
        (HEAD + 'A,go,0,"' + "x" * 200_000, None, "too long"),
    ],
    ids=lambda given: str(given)[-30:] if isinstance(given, str) else "",
)
def test_refusal(table, world, said):
    with pytest.raises(InputError, match=said):
        replay(table, world)


def test_an_accent_is_the_same_however_it_is_typed():
    assert learned(HEAD + "città,go,1,citta\u0300", alpha=1)["values"] == {"città": 1}


def test_sarsa_does_not_guess_the_next_action():
    with pytest.raises(InputError, match=r"line 2: .*next_action"):
        replay(HEAD + "s1,east,0,s2\n" * 2, load_world("lecture-1"), {"algorithm": "sarsa"})


def test_the_states_of_cat_and_mouse_are_not_taken_for_positions():
    world = load_world("cat-and-mouse")
    state = world.states[np.flatnonzero(~world.terminal)[0]]
    action = next(iter(world.actions_of(world.find_state(state))))
    table = f"s;a;r;s';a'\n{state};{action};1;{state};{action}"
    assert news(table, world, algorithm="sarsa", initial_q=10, **HALVES) == [8]
    assert replay(table, world, {"algorithm": "sarsa"}).steps[0].next_action is not None


def test_a_step_that_the_world_would_not_make_is_followed_with_a_note():
    run = replay(HEAD + "A1,east,0,B2", PRESET, {"alpha": 1})
    assert run.records[0].new == pytest.approx(3.6)
    assert "line 2: In this world, that action never leads to B2" in run.notes[0]
    assert not replay(HEAD + "A1,east,0,B1", PRESET).notes


def test_a_starting_q_names_states_and_actions_too():
    q = learned(HEAD + "A,go,2,B", q="state;go;fly\nB;1;6,0\nC;3;", **HALVES)["q"]
    assert q == {"A": {"go": 2.5, "fly": 0}, "B": {"go": 1, "fly": 6}, "C": {"go": 3, "fly": 0}}
    assert news(HEAD + "A,go,2,B", q="state,V\nA,1\nB,6", algorithm="td0", **HALVES) == [3]


@pytest.mark.parametrize(
    ("q", "said"),
    [("state,north\nA1,1", "line 2: 'north' is not available"), ("state,east\nA1,1\nA1,2", "line 3: .*given twice")],
)
def test_a_bad_starting_q(q, said):
    with pytest.raises(InputError, match=said):
        replay(HEAD + "A1,east,0,B1", PRESET, q=q)


def test_it_stops_when_stable():
    run = replay(HEAD + "A,go,1,\n" * 9, None, {"until_stable": 3})
    assert len(run.records) == 3
    assert "stable after 3 steps" in run.notes[0]


def test_work_can_be_dropped_and_taken_up_again(monkeypatch):
    monkeypatch.setattr("engine.core.work.CHUNK_SECONDS", -1)
    run = Replay.of(EXAM, None, HALVES)
    assert next(run.work()) == 0.25
    assert [update.new for update in run.finish().records] == [1, 2, 2, 5]


def test_a_mutated_table_gives_a_result_or_a_refusal():
    luck = random.Random(0)
    outcomes = set()
    for _ in range(400):
        signs = list(EXAM)
        for _ in range(luck.randint(1, 3)):
            signs[luck.randrange(len(signs))] = luck.choice(["", *"\",;\t\n\r\0-.'9", "inf", "1e99", "A"])
        try:
            outcomes.add(bool(replay("".join(signs), None, {"algorithm": luck.choice(list(LEARNERS)[:2])}).records))
        except InputError:
            outcomes.add(None)
    assert outcomes == {True, None}


@pytest.mark.parametrize("algorithm", ["q-learning", "n-step-sarsa"])
def test_a_long_table_is_worked_as_a_short_one_is(algorithm, monkeypatch):
    rows = [f"A,go,{n % 7},B\nB,{'ab'[n % 2]},-1,C\nC,go,{n % 3}," for n in range(50)]
    table = HEAD + "\n".join(rows)
    changes = HALVES | {"algorithm": algorithm}
    short = replay(table, None, changes)
    monkeypatch.setattr("engine.homework.replay._MAX_UNCOMPILED", 0)
    long = replay(table, None, changes)
    assert list(map(repr, long.records)) == list(map(repr, short.records))
    assert len(long.records) == 150


@pytest.mark.parametrize(("reward", "differs"), [(1, False), (-1, True)])
def test_the_other_reading_of_a_long_table_is_worked_out(reward, differs):
    notes = replay(HEAD + f"A,go,0,B\nB,stop,{reward},\n" * 1500, None, HALVES).notes
    assert len(notes) == differs
    assert all("the numbers differ" in note for note in notes)
