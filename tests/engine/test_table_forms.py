"""Steps and Q tables in the forms that people bring. The expected values come from a plain loop, or by hand."""

import io
import json
import pickle
import random
import time
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import pytest

import engine
from engine.core.reading import read_text
from engine.errors import InputError
from engine.homework.replay import replay
from engine.process.results import results
from engine.worlds import load_world

HEAD = "state,action,reward,next_state\n"
ONES = {"alpha": 1, "gamma": 1}


def news(table, world=None, q=None, actions="all", **changes):
    done = replay(table, world and load_world(world), ONES | changes, q, actions)
    return [update.new for update in done.records]


def learned(table, q=None, actions="all", **changes):
    done = replay(table, None, ONES | changes, q, actions)
    return {name: dict(items) for name, items in results(done.snapshot()).items()}


def workbook(path, extra=None, **sheets):
    """Write a small .xlsx. A sheet is a list of rows, or its own XML."""

    def cell(address, value):
        if isinstance(value, str):
            return f'<c r="{address}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        kind = ' t="b"' if isinstance(value, bool) else ""
        return f'<c r="{address}"{kind}><v>{value + 0}</v></c>'

    def row(number, values):
        cells = (cell(f"{chr(65 + at)}{number}", value) for at, value in enumerate(values) if value is not None)
        return f'<row r="{number}">{"".join(cells)}</row>'

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(f'<Relationship Id="{s}" Type="{schema}/worksheet" Target="worksheets/{s}.xml"/>' for s in sheets)
    root = f'<Relationship Id="r" Type="{schema}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        archive.writestr("xl/workbook.xml", f'<workbook xmlns:r="{schema}"><sheets>{listed}</sheets></workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, rows in sheets.items():
            body = rows if isinstance(rows, str) else "".join(row(n, values) for n, values in enumerate(rows, 1))
            archive.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{body}</sheetData></worksheet>")
        if extra:
            archive.writestr("xl/sharedStrings.xml", extra)
    return path


# Endings


@pytest.mark.parametrize("heading", ["done", "Terminated", "is_done", "Done?", "terminale"])
@pytest.mark.parametrize(
    ("yes", "no"), [("True", "False"), ("1", "0"), ("1.0", "0.0"), ("yes", "no"), ("VERO", "FALSO"), ("x", "")]
)
def test_a_flag_ends_the_episode(heading, yes, no):
    table = f"s,a,r,s',{heading}\nA,go,1,A,{yes}\nA,go,1,A,{no}\nA,go,1,A,{yes}"
    assert news(table) == [1, 2, 1]


@pytest.mark.parametrize(
    ("headings", "ending"),
    [("terminated,truncated", "False,True"), ("done,truncated", "0,1"), ("done,truncated", "1,1")],
)
def test_a_truncated_step_looks_ahead_and_starts_a_new_episode(headings, ending):
    table = f"s,a,r,s',{headings}\nA,go,1,A,0,0\nA,go,1,A,{ending}\nA,go,1,A,0,0"
    updates = replay(table, None, ONES).records
    assert [(update.episode, update.new) for update in updates] == [(1, 1), (1, 2), (2, 3)]


@pytest.mark.parametrize("name", ["terminal", "End", "fine", "TERMINAL_STATE", "None", "NaN", "<NA>", "—"])
def test_a_name_for_the_end_is_terminal(name):
    assert news(HEAD + f"A,go,2,{name}", initial_q=4) == [2]


def test_a_state_called_end_that_is_left_or_has_values_is_a_state():
    assert news(HEAD + "A,go,2,end\nend,go,0,", initial_q=4) == [6, 0]
    assert news(HEAD + "A,go,2,end", q="state,go\nend,7") == [9]


@pytest.mark.parametrize(
    "table",
    [
        "Episode #,s,a,r,sp\n1,A,go,1,A\n2,A,go,5,",
        "ep,s,a,r,s_new\n1.0,A,go,1,A\n2.0,A,go,5,",
        "t,s,a,r,s_\n0,A,go,1,A\n0,A,go,5,",
        "step,t,s,a,r,s'\n0,0,A,go,1,A\n1,0,A,go,5,",
        "s,a,r,s'\nEpisode 1\nA,go,1,A\nEpisode 2\nA,go,5,",
        "Episode 1: (A, go, 1, A)\nEpisode 2: (A, go, 5, end)",
        "[[('A', 'go', 1, 'A')], [('A', 'go', 5, None)]]",
    ],
)
def test_episodes_are_told_apart(table):
    assert learned(table, algorithm="monte-carlo")["q"]["A"]["go"] == 5  # as one episode, the return would be 6


# Steps


@pytest.mark.parametrize(
    "table",
    [
        "State (s),Action (a),Reward (r),Next state (s′)\nA,up,-1,B\nB,up,3,A\nA,up,-1,B",
        "Unnamed: 0,states,actions,rewards,next_states\n0,A,up,-1,B\n1,B,up,3,A\n2,A,up,-1,B",
        "$S_t$;$A_t$;$R_{t+1}$;$S_{t+1}$\nA;up;–1;B\nB;up;+3;A\nA;up;−1;B",
        ",obs,act,rew,new_obs,info\n0,0,0,-1,1.0,{}\n1,1,0,3,0.0,{}\n2,0,0,-1,1.0,{}",
        "s,a,r,sp\n(1,1),up,-1,(1, 2)\n(1,2),up,3,[1 1]\n(1,1),up,-1,(1,2)",
        "(1,1),up,-1,(1,2)\n(1,2),up,3,(1,1)\n(1,1),up,-1,(1,2)",
        "(A, up, -1, B)\n(B, up, 3, A)\n(A, up, -1, B)",
        "Exam (June)\n1. (A, up, B, -1)\n2. (B, up, A, 3)\n3. (A, up, B, -1)",
        "⟨A, up, −1, B⟩, ⟨B, up, 3, A⟩, ⟨A, up, −1, B⟩.",
        "(A; up; -1,0; B) (B; up; 3,0; A) (A; up; -1,0; B)",
        "Observed (s, a, s', r):\n(0, 0, 1, -1)\n(1, 0, 0, 3)\n(0, 0, 1, -1)",
        "s, a, s', r\n(0, 0, 1, -1)\n(1, 0, 0, 3)\n(0, 0, 1, -1)",
        "Episode 1\nA, up, B, -1\nB, up, A, +3\nA, up, B, -1",
        "steps = [('A', 'up', -1, 'B', False),\n  (\"B\", 'up', 3, 'A', False),\n  ('A', 'up', -1, 'B', False),\n]",
        "[(np.int64(0), 0, np.float64(-1.0), 1), (1, 0, 3, np.int64(0)), (array([0]), 0, -1, array(1))]",
        "(array([0, 1]), 0, -1, array([1., 1.], dtype=float32))\n((1, 1), 0, 3, [0, 1])\n((0, 1), 0, -1, (1, 1))",
        "deque([T(state=0, action=0, next_state=1, reward=-1), T(state=1, action=0, next_state=0, reward=3),"
        " T(state=0, action=0, next_state=1, reward=-1)], maxlen=10)",
        "| s | a | r | s' |\n|:--|---|--:|---|\n| **A** | up | -1 | B |\n| B | up | 3 | A |\n| A | up | -1 | `B` |",
        "  state action  reward next state\n0     A     up      -1     B\n1  B  up  3  A\n2  A  up  -1  B",
        "# state action reward next_state\n0.0e+00 0.0e+00 -1.0e+00 1.0e+00\n1 0 3 0\n0 0 -1 1",
        ",0,1,2,3\n0,A,up,-1,B\n1,B,up,3,A\n2,A,up,-1,B",
        HEAD + "A,up,-1,“B”\n‘B’,'up',3,\"A\"\nA,up,-1,B",
        HEAD + "A,up.,-1,B\u200b\nＢ,up,3,A\nA,UP,-1,B",
        "<A, up, -1, B>\n<B, up, 3, A>, <A, up, -1, B>",
        "1. A, up, -1, B\n2. B, up, 3, A\nEpisode 2: A, up, -1, B",
        "state,reward,next_state\nA,-1,B\nB,3,A\nA,-1,B",
        "(A, -1, B)\n(B, 3, A)\n(A, -1, B)",
    ],
)
def test_steps_as_people_write_them(table):
    assert news(table) == [-1, 2, 1]


def test_berkeleys_episodes():
    table = "Episode 1\nB, east, C, -1\nC, exit, x, +10\nEpisode 2\nB, east, C, -1\nC, exit, x, +10"
    assert news(table, initial_q=1) == [0, 10, 9, 10]


def test_two_columns_of_numbers_are_read_in_the_usual_order_with_a_note():
    done = replay("(0, 0, 5, 1)", None, ONES)
    assert done.records[0].new == 5
    assert "state, action, reward, next_state" in done.notes[0]


def test_a_word_for_the_end_tells_numbered_next_states_from_rewards():
    assert news("(1, up, T, 5)\n(0, up, 1, 2)") == [5, 7]


def test_a_fifth_column_of_actions_is_sarsas():
    assert news("(A, go, 1, B, stop)", q="state,go,stop\nB,9,2", algorithm="sarsa") == [3]


def test_a_reward_process_in_a_world():
    assert news("state,next_state\nA4,A3", "cliff", algorithm="td0") == [-1]


def test_numbers_stand_for_a_boards_cells_and_moves():
    q = np.zeros((48, 4))
    q[24] = [-9, -3, -9, -9]
    table = "obs,action,reward,next_obs\n36,0,-1,24.0\n24,2,-1,36\n36,1,-100,36"
    assert news(table, "cliff", q=json.dumps(q.tolist())) == [-4, -1, -100]


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        ("state,action,payoff,next_state\nA4,north,-5,A3", {"world": "cliff"}, "'payoff'.*'reward'"),
        ("state,action,return,next_state\nA4,north,-5,A3", {"world": "cliff"}, "'return'.*'reward'"),
        ("state,choice,reward,next_state\nA,go,1,B", {}, "'choice'.*'action'"),
        ("state,action,reward,whither\nA,go,1,B", {}, "'next_state'.*whither"),
        ("s,a,r,s',over\nA,go,1,A,True", {}, "'over'.*'done'"),
        ("s,a,r,s',status\nA,go,1,A,running\nA,go,1,A,terminated", {}, "'status'.*'done'"),
        ("s,a,r,s',done,info\nA,go,1,A,True,{'TimeLimit.truncated': True}", {}, "'info'.*'truncated'"),
        ("Steps of exercise 3\nA up B -1\nB up A 3", {}, "row of headings"),
        ("A, up, -1, B\n(B, up, 3, A)\n(A, up, -1, B)", {}, "not understood"),
        ("(A, up, -1, B", {}, "A bracket is left open"),
        (HEAD + "\n" * 5_000_000 + "A,go,?,B", {}, "line 5000002"),
        ("hand,s,a,r,s'\n7,A,go,1,A\n8,A,go,1,A", {}, "'hand'.*'episode'"),
        ("s,a,r,s',then\nA,go,1,A,go\nA,go,1,,", {"algorithm": "sarsa"}, "'then'.*'next_action'"),
        ("s,a,r,s',count\nA,go,1,B,3", {}, "'count' cannot be used"),
        ("s,a,r,s',gamma\nA,go,1,B,0.123", {}, "'gamma' differs"),
        ("s,a,r,s',done\nA,go,1,B,maybe", {}, "line 2: 'maybe' is neither"),
        ("s,a,r,s',truncated\nA,go,1,,True", {}, "needs a next state"),
        (HEAD + 'A,go,2,"B\nB,stop,4,', {}, "line 2: A quote is left open"),
        (HEAD + 'A,go,2,"B\nB,stop,4,\nA,go,2,B"', {}, "line 2: A quote is left open"),
        (HEAD + "A,go,2,B”", {}, "line 2: A quote is left open"),
        ("[('A', 'go', 2, 'B)]", {}, "A quote is left open"),
        ("[(A, go, 2, B),\n (B, go, 1", {}, "line 2: A bracket is left open"),
        ("(A, go, 2, B) twice\n(B, go, 1, A)", {}, "'twice' is not understood"),
        ("Episode 1   Episode 2\n(A, go, 2, B)  (B, go, 1, A)", {}, "not understood"),
        ("(0, 1, 5, 1, 0)\n(1, 0, 5, 2, 1)", {}, "done or next_action"),
        ("0,5,1,-1,6,False\n1,6,0,4,6,True", {}, "row of headings"),
        ("A,go,0,5,B", {}, "row of headings"),
        (HEAD + "A,go,1,#REF!", {}, "'#REF!' is no name"),
        ("state,reward,next_state\nA4,-1,A3", {"world": "cliff"}, "No column is called 'action'"),
        (HEAD + "36,3,-1,24", {"world": "cliff"}, "do not walk this board"),
        (HEAD + "25,0,-1,13", {"world": "cliff"}, "do not walk this board"),
        (HEAD + "A4,north,-1,A3", {"world": "cliff", "actions": "seen"}, "needs no world"),
        (HEAD + "A,go,1,B", {"actions": "some"}, "'some' is unknown"),
    ],
    ids=lambda given: given[-30:] if isinstance(given, str) else "",
)
def test_steps_that_are_not_clear_are_refused(table, options, said):
    with pytest.raises(InputError, match=said):
        news(table, **options)


def test_a_column_that_cannot_matter_is_skipped():
    table = "s,a,r,s',who,td,alpha\nA,go,1,A,Ann,0.3,1\nA,go,1,A,Bob,-2.5,1\nA,go,1,A,Ann,7,1"
    assert news(table) == [1, 2, 3]
    assert news("frame,s,a,r,s'\n7,A,go,1,A\n8,A,go,1,A\n9,A,go,1,A") == [1, 2, 3]


# Which actions exist

UNTRIED = HEAD + "L,right,-1,P\nP,exit,-8,\nL,right,-1,P"


@pytest.mark.parametrize("mark", ["-", "—", "N/A", "x", "-inf", "−∞", "NaN"])
def test_a_marked_action_stays_out_of_the_max(mark):
    q = f"state,right,exit\nL,-2,{mark}\nP,{mark},-6\nT,{mark},{mark}"
    result = learned(HEAD + "L,right,-1,P\nP,exit,2,T", q=q, initial_q=4)
    assert (result["q"]["L"], result["q"]["P"]) == ({"right": -7}, {"exit": 2})


def test_a_mark_counts_in_a_world_too():
    q = "state,north,east,south,west\nA3,-5,-4,-6,-"
    assert news(HEAD + "A4,north,-1,A3", "cliff", q=q) == [-5]


def test_a_step_cannot_take_a_marked_action():
    with pytest.raises(InputError, match="'exit' is not available in P"):
        news(UNTRIED, q="state,right,exit\nP,1,-")


def test_only_the_actions_seen():
    assert news(UNTRIED) == [-1, -8, -1]
    assert news(UNTRIED, actions="seen") == [-1, -8, -9]
    assert engine.replay_steps(UNTRIED, actions="seen", **ONES).updates[2]["new"] == -9


@pytest.mark.parametrize(
    ("table", "options", "is_named"),
    [
        (UNTRIED, {}, True),
        (UNTRIED, {"actions": "seen"}, False),
        (UNTRIED, {"q": "state,right,exit\nL,0,0\nP,0,0"}, False),
        (UNTRIED.replace("-", ""), {}, False),
        (UNTRIED.replace("-", ""), {"changes": {"algorithm": "expected-sarsa"}}, True),
        (HEAD + "A,go,-1,\nB,stop,1,", {}, True),  # only V(A) differs
        (HEAD + "A,go,1,\n" * 2100 + "B,stop,-1,\nA,go,0,B", {}, True),
    ],
    ids=range(7),
)
def test_the_other_reading_is_named_where_it_gives_other_numbers(table, options, is_named):
    assert any("--actions seen" in note for note in replay(table, **options).notes) == is_named


# Q tables

NAMED_STEP = HEAD + "A,go,1,B"
NUMBERED_STEP = HEAD + "0,0,1,1"


@pytest.mark.parametrize(
    ("steps", "q"),
    [
        (NAMED_STEP, ",go,stop\nA,5,0\nB,2,7"),
        (NAMED_STEP, "go,stop\nA,5,0\nB,2,7"),
        (NAMED_STEP, "Starting values\n\ns\\a;go;stop\nA;5,0;0\nB;2;7"),
        (NAMED_STEP, "Q,A,B\ngo,5,2\nstop,0,7"),
        (NAMED_STEP, "state,A,B\ngo,5,2\nstop,0,7"),
        (NAMED_STEP, "       go  stop\nstate\nA     5.0   0.0\nB     2.0   7.0"),
        (NAMED_STEP, "action  go  stop\nstate\nA  5.0  0.0\nB  2.0  7.0"),
        (NUMBERED_STEP, "action  0  1\nstate\n0  5.0  0.0\n1  2.0  7.0"),
        (NAMED_STEP, "  state action    0\n0  A  go  5.0\n1  B  stop  7.0"),
        (NAMED_STEP, ",Unnamed: 0,go,stop\n0,A,5,0\n1,B,2,7"),
        (NAMED_STEP, "state,go,max\nA,5,0\nB,2,7"),
        (NUMBERED_STEP, '{"0":{"0":5,"1":0},"1":{"0":0,"1":7}}'),
        (HEAD + "A,E,1,B", "Q,A,B\nN,1,7\nS,2,6\nE,5,3"),
        (NAMED_STEP, ",go,stop\nS,0,1\nA,5,0\nB,2,7"),
        (NAMED_STEP, "state,action,value\nA,stop,-inf\nA,go,5\nB,stop,7"),
        (NAMED_STEP, "state,go,stop\nZ,,\nA,5,0\nB,2,7"),
        (NAMED_STEP, "state,A,B\nV,5,7"),
        (NAMED_STEP, ",state,go,stop\n0,A,5,0\n1,B,2,7"),
        (NAMED_STEP, "| s | Q(s, go) | Q(s, stop) |\n|---|---|---|\n| A | 5 | 0 |\n| B | 2 | 7 |"),
        (NAMED_STEP, "state,go,stop,Total,best action\nA,5,0,5,go\nB,2,7,9,stop\nTotal,7,7,14,"),
        (NAMED_STEP, ",Q-value,action,state\n0,5,go,A\n1,7,stop,B"),
        (NAMED_STEP, "A,go,5\nB,stop,7"),
        (NAMED_STEP, "Q(A, go) = 5, Q(B, go) = 2\nQ(B, stop) = 7"),
        (NAMED_STEP, '{"A": {"go": 5}, "B": {"go": 2, "stop": 7}}'),
        (NAMED_STEP, '{"go":{"A":5,"B":2},"stop":{"A":null,"B":7}}'),
        (NAMED_STEP, "defaultdict(<class 'float'>, {('A', 'go'): 5.0, ('B', 'stop'): np.float64(7.0)})"),
        (NAMED_STEP, '{"A,go": 5, "B,stop": 7}'),
        (NAMED_STEP, '[{"state": "A", "action": "go", "q": 5}, {"state": "B", "action": "stop", "q": 7}]'),
        (HEAD + "A,right,1,B", ",N,S,E,W\nA,0,0,5,0\nB,2,7,0,0"),
        (HEAD + "(0,0),0,1,(0,1)", '{"(0, 0)": [5, 0], "(0, 1)": [2, 7]}'),
        (HEAD + "(0,0),0,1,(0,1)", "[[[5, 0], [2, 7]], [[0, 0], [0, 0]]]"),
        (NUMBERED_STEP, ",0,1\n0,5.0,0.0\n1,2.0,7.0"),
        (NUMBERED_STEP, "0,1\n5.0,0.0\n2.0,7.0"),
        (NUMBERED_STEP, "     0    1\n0  5.0  0.0\n1  2.0  7.0"),
        (NUMBERED_STEP, "# my table\n5.000000e+00 0.000000e+00\n2.000000e+00 7.000000e+00"),
        (NUMBERED_STEP, "[[5. 0.]\n [2. 7.]]"),
        (NUMBERED_STEP, "array([[5., 0.],\n       [2., 7.]], dtype=float32)"),
        (NUMBERED_STEP, "{0: array([5., 0.]), np.int64(1): array([2., 7.])}"),
        (NUMBERED_STEP, '{"0": {"0": 5, "1": 0}, "1": {"0": 2, "1": 7}}'),
        (NUMBERED_STEP, '{"(0, 0)": 5, "(1, 1)": 7}'),
        (NUMBERED_STEP, "action,0,1\n0,5,2\n1,0,7"),
    ],
)
def test_q_tables_as_people_save_them(steps, q):
    (update,) = replay(steps, None, ONES, q).records
    assert (update.old, update.new) == (5, 8)


@pytest.mark.parametrize(
    ("steps", "q", "said"),
    [
        (NAMED_STEP, "5 0\n2 7", "no names for its states"),
        (NAMED_STEP, '{"A": [5, 0], "B": [2, 7]}', "no names for its actions"),
        (NAMED_STEP, ",0,1\nA,5,0\nB,2,7", "numbers in both, or names"),
        (NAMED_STEP, "state,go\ns1,5", "No state of the starting Q"),
        (NAMED_STEP, ",go,stop\nA,5,?", "line 2, stop: '\\?' is not a number"),
        (NAMED_STEP, '{"A": {"go": 1}, "A": {"go": 2}}', "'A' is given twice"),
        (NAMED_STEP, "state,action,before,after\nA,go,1,2", "exactly one column"),
        (HEAD + "0,0,1,2", "5.0 0\n2 7", "0 to 1. The steps have '2'"),
        (NUMBERED_STEP, "0,1\n5,0\n2,7", "two ways"),
        (NUMBERED_STEP, "0,5.5,0\n1,2,7", "two ways"),
        (NUMBERED_STEP, "0,0,5\n0,1,0\n1,0,2\n1,1,7", "two ways"),
        (NUMBERED_STEP, '{"0":{"0":5,"1":2},"1":{"0":0,"1":7}}', "two ways"),
    ],
)
def test_a_q_table_that_is_not_clear_is_refused(steps, q, said):
    with pytest.raises(InputError, match=said):
        news(steps, q=q)


@pytest.mark.parametrize(
    ("steps", "q"),
    [
        ("1,go,1,2", {"go": [5, 2, 0], "stop": [0, 7, 0]}),
        ("1,go,1,0", {"go": [5, 2, 0], "stop": [0, 7, 0]}),
        ("1,0,1,2", {0: [5, 2, 0], 1: [0, 7, 0]}),
        ("3,0,1,2", {0: [0, 2, 5], 1: [0, 7, 0]}),
        ("2,1,1,1", {1: [2, 5, 0], 2: [7, 0, 0]}),
        ("2,1,1,1", {1: [2, 5], 2: [7, 0]}),
    ],
)
@pytest.mark.parametrize("write", [repr, json.dumps])
def test_pandas_lists_are_refused_where_their_index_may_have_counted_from_one(steps, q, write):
    with pytest.raises(InputError, match="to_csv"):
        news(HEAD + steps, q=write(q))


@pytest.mark.parametrize("q", ["go,stop\n5,0\n2,7\n0,0", repr([{"go": 5, "stop": 0}, {"go": 2, "stop": 7}, {"go": 0}])])
def test_rows_with_no_index_need_a_step_from_state_zero(q):
    assert news(HEAD + "0,go,1,1", q=q) == [8]
    with pytest.raises(InputError, match="from 0 or from 1"):
        news(HEAD + "1,go,1,2", q=q)


def test_pandas_lists_are_read_where_the_states_plainly_count_from_zero():
    assert news(HEAD + "0,go,1,1", q=repr({"go": [5, 2, 0], "stop": [0, 7, 0]})) == [8]
    q = {action: [0, 4 + action] + [0] * 14 for action in range(4)}
    assert news(HEAD + "2,0,0,1", "gym:FrozenLake-v1", q=repr(q)) == [7]
    with pytest.raises(InputError, match="from 0 or from 1"):
        news(HEAD + "2,0,0,1", "gym:FrozenLake-v1", q=repr({action: row[1:] for action, row in q.items()}))


def test_a_gymnasium_world_tells_pandas_columns_from_its_rows():
    q = {action: {state: 4 * state + action if state < 2 else 0 for state in range(16)} for action in range(4)}
    table = "[(0, 2, 0.0, 1, False, False, {'prob': 0.33}), (14, 2, 1.0, 15, True, False, {'prob': 0.33})]"
    assert news(table, "gym:FrozenLake-v1", q=json.dumps(q)) == [7, 1]


def test_an_array_does_not_say_which_of_a_boards_moves_is_which():
    with pytest.raises(InputError, match="must use them too"):
        news(HEAD + "A4,north,-1,A3", "cliff", q=json.dumps(np.eye(48, 4).tolist()))


# Files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "à", "è;ù", "A,giù,1,“B”\n", "€ –5", "# coding: ascii\ncittà"])
def test_a_short_file_in_each_encoding(text, encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t.csv") == text


@pytest.mark.parametrize("text", ["Ã©", "█▓░#..#\n█▓░🐭🧀", "s′ α ↑→↓←"])
def test_valid_utf_8_is_always_utf_8(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert read_text(tmp_path / "t.csv") == text


def test_one_workbook_holds_the_steps_and_the_starting_q(tmp_path):
    steps = [["Esame"], [], ["stato", "azione", "ricompensa", "stato successivo", "done"]]
    steps += [[1, "giù", 1.125, "città", False], [1, "giù", "0,5", "città", True]]
    path = workbook(tmp_path / "exam.xlsx", values=[[None, "giù"], ["città", 2]], steps=steps)
    assert news(path, q=path) == [3.125, 0.5]
    with pytest.raises(InputError, match="which sheet holds the table: one, two"):
        news(workbook(path, one=steps, two=steps))


def test_a_workbook_that_would_fill_the_memory_is_refused_quickly(tmp_path):
    corners = '<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    sparse = workbook(tmp_path / "sparse.xlsx", steps=corners)
    packed = workbook(tmp_path / "packed.xlsx", extra=b" " * 2**27, steps=[["s"]])
    start = time.process_time()
    for path in (sparse, packed):
        with pytest.raises(InputError, match="limit"):
            news(path)
    assert time.process_time() - start < 1


def test_a_pickle_is_never_opened(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "opened"), "w")

    (tmp_path / "q.dat").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "q.pkl").write_bytes(pickle.dumps(Trap(), protocol=0))
    np.save(tmp_path / "q.npy", {"q": Trap()})
    for name in ("q.dat", "q.pkl", "q.npy"):
        with pytest.raises(InputError, match=r"never opened.*np\.save.*json\.dump"):
            news(NUMBERED_STEP, q=tmp_path / name)
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize("name", ["q.npy", "q.xlsx"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    np.save(tmp_path / "q.npy", np.ones((9, 2)))
    workbook(tmp_path / "q.xlsx", q=[[1, 2]])
    path = tmp_path / name
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="cannot be read as a table"):
        news(NUMBERED_STEP, q=path)


# Any table, in every form


def lines(rows, separator, around="{}"):
    return "\n".join(around.format(separator.join(map(str, row))) for row in rows)


def savetxt(array, **options):
    text = io.StringIO()
    np.savetxt(text, array, **options)
    return text.getvalue()


def step_forms(steps, folder):
    names = ["state", "action", "reward", "next_state", "done"]
    records = [dict(zip(names, step, strict=True)) for step in steps]
    yield lines([names, *steps], ",")
    yield lines([names[::-1], *(step[::-1] for step in steps)], "\t")
    yield lines([names, *steps], ";").replace(".", ",").replace("True", "VERO").replace("False", "FALSO")
    yield lines([["", *names], *([n, *step] for n, step in enumerate(steps))], ",")
    yield lines([names, ["---"] * 5, *steps], " | ", "| {} |")
    yield lines([names, *([n, *step] for n, step in enumerate(steps))], "  ")
    yield lines(steps, ", ", "({})")
    yield str(steps)
    yield str([(np.int64(s), np.int64(a), np.float64(r), np.array([t]), np.bool_(d)) for s, a, r, t, d in steps])
    yield json.dumps(steps, indent=2)
    yield json.dumps(records, indent=1)
    yield "\n".join(map(json.dumps, records))
    yield json.dumps({name: {n: record[name] for n, record in enumerate(records)} for name in names})
    yield json.dumps({"columns": names, "index": list(range(len(steps))), "data": steps})
    yield savetxt(steps, header=" ".join(names))
    yield savetxt(steps, header=",".join(names), delimiter=",")
    yield workbook(folder / "steps.xlsx", steps=[names, *steps])


def q_forms(q, folder):
    rows = q.tolist()
    actions = list(range(q.shape[1]))
    entries = [(s, a, value) for s, row in enumerate(rows) for a, value in enumerate(row)]
    labelled = [[s, *row] for s, row in enumerate(rows)]
    yield lines([["state", *actions], *labelled], ",")
    yield lines([["", *actions], *labelled], ";").replace(".", ",")
    yield lines([actions, *labelled], "  ")
    yield lines([actions, *rows], ",")
    yield lines([["action", *range(len(rows))], *([a, *column] for a, column in enumerate(q.T.tolist()))], "\t")
    yield lines([("Q", "action", "state"), *(entry[::-1] for entry in entries)], ",")
    yield savetxt(q)
    yield savetxt(q, delimiter=",", fmt="%.3f")
    yield str(q)
    yield repr(q)
    yield json.dumps(rows)
    yield json.dumps(dict(enumerate(rows)), indent=2)
    yield json.dumps({s: dict(enumerate(row)) for s, row in enumerate(rows)})
    yield json.dumps({str((s, a)): value for s, a, value in entries})
    yield str(dict(enumerate(q)))
    yield workbook(folder / "q.xlsx", q=[[None, *actions], *labelled])
    np.save(folder / "q.npy", q)
    yield folder / "q.npy"


@pytest.mark.parametrize("seed", range(6))
def test_a_table_reads_the_same_in_every_form(seed, tmp_path):
    rng = random.Random(seed)
    n_states = rng.randint(2, 6)
    n_actions = rng.randint(2, 5)
    q = np.array([[rng.randint(-40, 40) / 4 for _ in range(n_actions)] for _ in range(n_states)])
    values = q.copy()
    steps = []
    expected = []
    for _ in range(rng.randint(1, 12)):
        state = rng.randrange(n_states)
        action = rng.randrange(n_actions)
        reward = rng.randint(-20, 20) / 4
        next_state = rng.randrange(n_states)
        done = rng.random() < 0.3
        target = reward if done else reward + 0.5 * values[next_state].max()
        values[state, action] += 0.5 * (target - values[state, action])
        steps.append((state, action, reward, next_state, done))
        expected.append(values[state, action])
    tables = list(step_forms(steps, tmp_path))
    starts = list(q_forms(q, tmp_path))
    for table, start in [*((table, starts[0]) for table in tables), *((tables[0], start) for start in starts)]:
        assert news(table, q=start, alpha=0.5, gamma=0.5) == expected, (table, start)


def test_a_mutated_table_of_any_form_gives_a_result_or_a_refusal(tmp_path):
    rng = random.Random(0)
    tables = list(step_forms([(0, 1, 0.5, 1, False), (1, 0, 2.0, 0, True)], tmp_path))[:-1]
    starts = list(q_forms(np.array([[1.5, 2], [3, 4]]), tmp_path))[:-2]
    outcomes = set()
    for _ in range(1500):
        pair = [rng.choice(tables), rng.choice(starts)]
        which = rng.randrange(2)
        text = pair[which]
        at = rng.randrange(len(text))
        pair[which] = text[:at] + rng.choice(["", *"\"',;:|#\t\n -()[]{}x"]) + text[at + rng.choice([0, 1, 5, 99]) :]
        try:
            outcomes.add(bool(news(pair[0], q=pair[1])))
        except InputError:
            outcomes.add(None)
    assert outcomes == {True, None}


@pytest.mark.parametrize(
    "q",
    [
        "{0: {0: 1.0, 1: 2.0, 2: 3.0}, 1: {0: 4.0, 1: 5.0, 2: 6.0}}",
        '{"0": {"0": 1.0, "1": 2.0, "2": 3.0}, "1": {"0": 4.0, "1": 5.0, "2": 6.0}}',
        "{0: [1.0, 2.0, 3.0], 1: [4.0, 5.0, 6.0]}",
    ],
)
def test_a_data_frames_dict_is_read_by_columns_or_refused(q):
    assert news(HEAD + "2,0,0,1\n0,1,0,2", q=q) == [5, 6]
    with pytest.raises(InputError, match="actions as pandas writes them"):
        news(HEAD + "0,1,0,1", q=q)


def test_numbered_states_across_the_top_are_told_by_the_steps():
    q = ",0,1,2\n0,1.0,2.0,3.0\n1,4.0,5.0,6.0"
    assert news(HEAD + "2,0,0,1\n0,1,0,2", q=q) == [5, 6]
    assert "rows of the starting Q are taken as states" in replay(HEAD + "0,1,0,1", q=q).notes[0]


@pytest.mark.parametrize(
    "q", ["{'s1': {'a1': 1, 'a2': 2}, 's2': {'a1': 3, 'a2': 7}}", ",,0\ns1,a1,1\ns1,a2,2\ns2,a1,3\ns2,a2,7"]
)
def test_a_dict_by_s1_and_s2_and_a_stacked_frame(q):
    assert news(HEAD + "s1,a1,1,s2", q=q) == [8]


@pytest.mark.parametrize(
    "table",
    [
        "s=0, a=1, r=2.0, s'=4, done=True\ns=3, a=1, r=1.0, s'=0, done=False",
        "Episode 1\nState: (0, 1), Action: 1, Reward: 2, Next State: (4, 1)\n"
        "Episode 2\nState: (3, 1), Action: 1, Reward: 1, Next State: (0, 1)\n",
        json.dumps([[[12, 3], 1, 2.0, [22, 3], True], [[4, 3], 1, 1.0, [12, 3], False]], indent=2),
    ],
)
def test_logs_with_labelled_cells_or_indented_states(table):
    assert news(table) == [2, 3]


@pytest.mark.parametrize(
    "table",
    [
        '[\n  ("A", "go", 2, "B"),  # it\'s the first, of two\n  ("B", "stop", 4, None)  # 2) the last\n]',
        'steps = [  # (s, a, r, s\')\n  ("A", "go", 2, "B"),\n  #("A", "go", 9, "B"),\n'
        '  ("B", "stop", 4, None),\n]  # end',
        '# my steps (two)\nsteps = [\n  # episode 1\n  ["A", "go", 2, "B"],\n  ["B", "stop", 4, None],\n]',
        '[{"s": "A", "a": "go", "r": 2  # paid\n, "next_state": "B"},\n'
        ' {"s": "B", "a": "stop", "r": 4, "next_state": null}]',
    ],
)
def test_comments_in_a_python_list(table):
    assert news(table) == news("s,a,r,s'\nA,go,2,B\nB,stop,4,")


@pytest.mark.parametrize("table", ['[("#1", "go", 2, "room # 2")]', "[(#1, go, 2, room # 2)]"])
def test_a_name_may_have_a_hash(table):
    assert set(learned(table)["values"]) == {"#1", "room # 2"}
