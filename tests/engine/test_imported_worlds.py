"""Bare maps, tables of transitions and reward matrices, as people save them."""

import io
import json
import random
import zipfile

import gymnasium
import numpy as np
import pytest

from engine import Run, solve
from engine.errors import InputError
from engine.worlds import convert, load_world, parse_world
from engine.worlds.imported.forms import holds_world, reader_of
from engine.worlds.maps import read_rows

MAZE = "#######\n#S  # #\n# #   #\n#   #G#\n#######\n"
PACMAN = "%%%%%%%\n%    P%\n% %%% %\n%  %  %\n%%   %%\n%. %%%%\n%%%%%%%\n"
TRANSITIONS = """from,action,to,probability,reward
low,wait,low,1,1
low,climb,high,0.5,0
low,climb,low,0.5,0
high,wait,high,0.9,4
high,wait,low,0.1,0
"""
ROOMS = [
    [-1, -1, -1, -1, 0, -1],
    [-1, -1, -1, 0, -1, 100],
    [-1, -1, -1, 0, -1, -1],
    [-1, 0, 0, -1, 0, -1],
    [0, -1, -1, 0, -1, 100],
    [-1, 0, -1, -1, 0, 100],
]


def world_of(text, answers=None):
    return parse_world(convert(text, answers).text)


def rows_of(text, answers=None):
    return read_rows(world_of(text, answers).file.map)


def model_of(world):
    """Every outcome, by names."""
    return {
        (world.states[state], action): sorted(
            (world.state_name(to), round(probability, 9), reward)
            for probability, to, reward in world.outcomes.of(state * world.n_actions + slot)
        )
        for state in range(world.size)
        for action, slot in world.actions_of(state).items()
    }


def joined(rows, separator, end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def markdown(rows):
    return joined([["", *row, ""] for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]], "|")


def workbook(rows):
    """The least that is an .xlsx file."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    related = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    cells = "".join(
        f'<row r="{down}">'
        + "".join(
            f'<c r="{chr(65 + across)}{down}" t="inlineStr"><is><t>{cell}</t></is></c>'
            for across, cell in enumerate(row)
            if cell != ""
        )
        + "</row>"
        for down, row in enumerate(rows, 1)
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        sheets = '<sheets><sheet name="A" sheetId="1" r:id="a"/></sheets>'
        archive.writestr("xl/workbook.xml", f'<workbook {main} xmlns:r="{related}">{sheets}</workbook>')
        for name, kind, target in (
            ("_rels/.rels", "officeDocument", "xl/workbook.xml"),
            ("xl/_rels/workbook.xml.rels", "worksheet", "worksheets/a.xml"),
        ):
            relation = f'<Relationship Id="a" Type="{related}/{kind}" Target="{target}"/>'
            archive.writestr(name, f"<Relationships>{relation}</Relationships>")
        archive.writestr("xl/worksheets/a.xml", f"<worksheet {main}><sheetData>{cells}</sheetData></worksheet>")
    return content.getvalue()


# Maps.

MAP_FORMS = {
    "plain": lambda rows: joined(rows, ""),
    "windows": lambda rows: "\ufeff" + joined(rows, "", "\r\n"),
    "blanks": lambda rows: joined(rows, "").replace(".", " "),
    "dots and blanks": lambda rows: joined(rows, "").replace(".", " ", 3),
    "spaced": lambda rows: joined(rows, " "),
    "spaced blanks": lambda rows: joined(rows, " ").replace(".", " "),
    "spaced blanks, other walls": lambda rows: joined(rows, " ").replace(".", " ").replace("#", "X"),
    "percent": lambda rows: joined(rows, "").replace("#", "%").replace(".", " "),
    "indented": lambda rows: "".join(f"\t{row}\n" for row in rows),
    "titled": lambda rows: "My first maze, version 2\n\n" + joined(rows, "") + "\n# drawn by hand\n",
    "fenced": lambda rows: "```text\n" + joined(rows, "") + "```\n",
    "commas": lambda rows: joined(rows, ","),
    "empty cells": lambda rows: joined(rows, ";").replace(".", ""),
    "tabs": lambda rows: joined(rows, "\t").replace(".", ""),
    "away from A1": lambda rows: joined([" " * (len(rows[0]) + 1), *(" " + row for row in rows)], ",").replace(" ", ""),
    "markdown": markdown,
    "json": lambda rows: json.dumps(rows),
    "named list": lambda rows: (
        "map = [\n" + "".join(f"    '{row}',  # a row\n" for row in rows).replace(".", " ") + "]"
    ),
    "quoted lines": lambda rows: "".join(f'"{row}",\n' for row in rows),
    "lists": lambda rows: "maze = " + repr([list(row.replace(".", " ")) for row in rows]),
    "numpy": lambda rows: repr(np.array([list(row) for row in rows])),
    "bytes": lambda rows: str(np.array(rows, dtype="c")),
    "with its size": lambda rows: f"{len(rows)} {len(rows[0])}\n" + joined(rows, ""),
    "word processor": lambda rows: joined(rows, "").replace("...", "…"),
    "titled sheet": lambda rows: "Second maze,,\n,,\n" + joined(rows, ",").replace(".", ""),
    "boxes": lambda rows: "".join(
        f"{line}\n{'+---' * len(rows[0])}+\n" for line in ["", *(f"| {' | '.join(row)} |" for row in rows)]
    ).replace(".", " "),
    "coloured": lambda rows: joined(rows, "").replace("S", "\x1b[41mS\x1b[0m"),
    "numbered margins": lambda rows: joined(
        [[" ", *range(len(rows[0]))], *([n, *row] for n, row in enumerate(rows))], " "
    ),
    "triple quotes": lambda rows: 'MAZE = """\n' + joined(rows, "") + '"""\n',
}


@pytest.mark.parametrize("form", MAP_FORMS)
def test_a_map_reads_back_the_same_in_every_form(form):
    rng = random.Random(form)
    for _ in range(15):
        height = rng.randint(1, 5)
        width = rng.randint(3, 6)
        cells = ["S", "G", *rng.choices("..#", k=height * width - 2)]
        rng.shuffle(cells)
        inner = ["#" + "".join(cells[start : start + width]) + "#" for start in range(0, len(cells), width)]
        rows = ["#" * (width + 2), *inner, "#" * (width + 2)]
        assert rows_of(MAP_FORMS[form](rows)) == rows


def test_a_maze_costs_one_a_step_and_says_so(tmp_path, caplog):
    (tmp_path / "maze.txt").write_text(MAZE)
    assert solve(tmp_path / "maze.txt", gamma=1).values["B2"] == -6
    assert "maze.txt: This is read as a maze of 5 × 7, in which every step pays −1" in caplog.text


@pytest.mark.parametrize("text", ["SFFF\nFHFH\nFFFH\nHFFG", 'desc=["SFFF", "FHFH", "FFFH", "HFFG"]'])
def test_a_lake_is_gymnasiums(text):
    lake = world_of(text)
    theirs = load_world("gym:FrozenLake-v1")
    assert lake.max_steps == theirs.max_steps
    ours = [list(row.values()) for row in solve(lake).q.values()]
    for row, expected in zip(ours, solve(theirs).q.values(), strict=True):
        assert row == pytest.approx(list(expected.values()))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("S . . G", ["S..G"]),
        ('["  S ", " #G "]', ["..S.", ".#G."]),
        ('["S . .", ". # G"]', ["S..", ".#G"]),
        ("SG", ["SG"]),
        ("S  X\n X\n   G\n", ["S..#", ".#..", "...G"]),
        ("S..    (S: the start)\n.#G    (G: the goal)", ["S..", ".#G"]),
        ("My maze,,\n,,\nS,,\n,#,G", ["S..", ".#G"]),
        ("| | |\n|--|--|\n|S|#|\n| | |\n|#|G|", ["S#", "..", "#G"]),
        ("S,,\n,,\n,#,G\n", ["S..", "...", ".#G"]),
        ("S,,G\n,,\n", ["S.G", "..."]),
        ("S X .\n. . G", ["S#.", "..G"]),
        ("..G\n.#.\n...", ["..G", ".#.", "..."]),
        (",0,1,2\n0,S,.,.\n1,#,.,G\n", ["S..", "#.G"]),
    ],
)
def test_small_and_open_maps(text, rows):
    assert rows_of(text) == rows


@pytest.mark.parametrize(
    ("text", "guesses", "start", "value"),
    [
        (PACMAN, {"P": "start", ".": "goal"}, "F2", -8),
        ("##O##\n#   #\n###X#", {"O": "start", "X": "goal"}, "C1", -3),
        ("[[0, 1, 0],\n [0, 0, 'G']]", {"0": "floor", "1": "wall"}, "A1", -3),
        ("S 1 0\n0 0 G", {"0": "floor", "1": "wall"}, "A1", -3),
        ("....\nSCCG", {"C": "cliff"}, "A2", -5),
        ("🐭⬜\ufe0f⬛\n⬜⬜🧀", {"🐭": "start", "⬜": "floor", "⬛": "wall", "🧀": "goal"}, "A1", -3),
        ("█████\n█A  █\n█ █B█\n█████", {"█": "wall", "A": "start", "B": "goal"}, "B2", -3),
    ],
)
def test_the_lines_that_a_refusal_shows_make_the_map_a_world(text, guesses, start, value):
    assert reader_of(text).unknown == guesses
    with pytest.raises(InputError, match=r"\n\[cells\]\n") as refusal:
        convert(text)
    completed = text + "\n" + "\n".join(str(refusal.value).split("\n")[1:-1])
    assert convert(completed) == convert(text, guesses)
    assert solve(world_of(completed), gamma=1).values[start] == value


FOUR_BY_THREE = [[".", ".", ".", "+1"], [".", "#", ".", "-1"], ["S", ".", ".", "."]]


@pytest.mark.parametrize(
    "text",
    [
        joined(FOUR_BY_THREE, " "),
        joined(FOUR_BY_THREE, ""),
        joined(FOUR_BY_THREE, "  ").replace("-", "−").replace("#", "X"),
        joined(FOUR_BY_THREE, " ").replace(".", "0").replace("+", ""),
        joined(FOUR_BY_THREE, " ").replace("1", "1.0"),
        joined(FOUR_BY_THREE, ",").replace(".", ""),
        joined(FOUR_BY_THREE, "\t"),
        markdown(FOUR_BY_THREE),
        MAP_FORMS["boxes"](FOUR_BY_THREE),
        "grid = [[' ', ' ', ' ', +1],\n [' ', '#', ' ', -1],\n ['S', ' ', ' ', ' ']]",
    ],
)
def test_a_number_on_a_map_pays_and_ends_the_episode(text):
    assert holds_world(text)
    assert rows_of(text) == ["...+", ".#.-", "S..."]
    best = solve(world_of(text), gamma=0.9)
    assert best.values["A3"] == pytest.approx(0.9**4)
    assert best.q["C2"]["east"] == -1
    assumed = " ".join(convert(text).assumptions)
    assert "any other pays 0." in assumed
    assert "four-by-three" in assumed


def test_a_map_with_numbers_and_a_goal_still_costs_one_a_step():
    best = solve(world_of("S -10 G\n. . .\n-2.5 # 100"), gamma=1)
    assert (best.q["A1"]["east"], best.q["A2"]["south"], best.q["C2"]["north"]) == (-10, -2.5, -1)
    assert best.values["A1"] == 97


def test_a_map_with_numbers_is_asked_about_its_other_characters():
    text = joined(FOUR_BY_THREE, " ").replace("#", "W")
    with pytest.raises(InputError, match=r"\n\[cells\]\nW = \{ wall"):
        convert(text)
    assert rows_of(text, {"W": "wall"}) == ["...+", ".#.-", "S..."]


@pytest.mark.parametrize(
    "text", ["S,r,-1,B\nB,l,-1,G", "0,1,-1,2\n2,0,0,", "X 0 -1 Y\nY 0 0 X", "0.5,-1.5\n2,0\n0.25,"]
)
def test_steps_and_values_with_a_sign_are_no_map(text):
    assert not holds_world(text)


def test_cells_under_a_map_take_every_key_of_a_cell():
    world = world_of('S X G\n[cells]\nX = { reward = -100, send_to = "S" }\nG = { terminal = true, reward = 5 }')
    assert model_of(world)["A1", "east"] == [("A1", 1, -100)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#####\n#S G\n#####", "row 2"),
        ("S..\n.G", "row 2"),
        ("S . .\n.   .\n. . G", "row 2"),
        ("S,.,.\n.,wall,G\n.,.,.", "line 2: 'wall'"),
        ("S.C\n..G", "C1 is 'C'"),
        ("S.G\n[cells]\nG = { terminal = }", "line 3"),
        ("S.G\n[cells]\n[learning]", "only \\[cells\\]"),
        ("Dear class,\nthe exam is on Monday.", "This is no world"),
        ("", "nothing in it"),
        ('{"name": "maze", "grid": ["S..#.", ".#...", ".#.#.", "...#G"]}', "Keep only its rows"),
        ("  SFFF\n  FHF\n  HFFG", "row 2 has 3 cells"),
        (". . +1 +1\nS +1 -1 -1", "(?s)line 1: '\\+1' is no cell.*reward = \\+1"),
        ("." * 501 + ("\n" + "." * 501) * 500, "the limit is 250,000"),
        ("state,action,reward,next_state\nA,go,1,B", "'probability'"),
        (TRANSITIONS.replace("0.9", "0.8"), "line 5, high, wait: The chances add up to 0.9"),
        (TRANSITIONS.replace("0.9", "90"), "line 5: '90' is not a probability"),
        (TRANSITIONS.replace("reward", "cost"), "'cost' is not understood"),
        (TRANSITIONS.replace("low,1,1", "low,,1"), "line 2: The column 'probability' is empty"),
        (TRANSITIONS.replace("0.5,0", "0,5,0"), "line 3: There are more cells"),
        (TRANSITIONS.replace("low,0.1,0", "low,0.1"), "line 6: This row has fewer"),
        (TRANSITIONS.replace("high,0.5", '"high,0.5'), "quote"),
        ("0 -1 0\n0 0 0\n-1 0 10", "no reward matrix of rooms"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_place_and_the_cause(text, words):
    with pytest.raises(InputError, match=words):
        world_of(text)


# Tables of transitions.


def without_repeats(rows):
    for above, row in zip([[None, None], *rows], rows, strict=False):
        n_same = (above[0] == row[0]) + (above[:2] == row[:2])
        yield [""] * n_same + row[n_same:]


def as_gymnasiums(rows):
    model = {}
    for state, action, to, probability, reward in rows:
        model.setdefault(state, {}).setdefault(action, []).append((probability, to, reward, False))
    return model


HEADINGS = ["from", "action", "to", "probability", "reward"]
TABLE_FORMS = {
    "commas": lambda rows: joined([HEADINGS, *rows], ","),
    "italian": lambda rows: joined(
        [["stato", "azione", "stato successivo", "probabilità", "ricompensa"], *rows], ";"
    ).replace(".", ","),
    "craam": lambda rows: joined([["idstatefrom", "idaction", "idstateto", "probability", "reward"], *rows], ","),
    "symbols": lambda rows: joined([["s", "a", "s'", "p(s'|s,a)", "r(s,a,s')"], *rows], "\t"),
    "berkeley": lambda rows: joined([["s", "a", "s'", "T(s,a,s')", "R(s,a,s')"], *rows], " "),
    "reordered": lambda rows: joined([row[::-1] for row in [HEADINGS, *rows]], ", "),
    "titled": lambda rows: "Exercise 3,,,,\n,,,,\n" + joined([HEADINGS, *rows], ","),
    "pandas": lambda rows: joined([["", *HEADINGS], *([index, *row] for index, row in enumerate(rows))], ","),
    "printed": lambda rows: joined([HEADINGS, *([index, *row] for index, row in enumerate(rows))], "  "),
    "percent": lambda rows: joined([HEADINGS, *([*row[:3], f"{row[3]:.1%}", row[4]] for row in rows)], ","),
    "markdown": lambda rows: markdown([HEADINGS, *rows]),
    "records": lambda rows: json.dumps([dict(zip(HEADINGS, row, strict=True)) for row in rows], indent=1),
    "edges": lambda rows: joined([["source", "action", "target", "prob", "reward"], *rows], ","),
    "percent in the heading": lambda rows: joined(
        [["s", "a", "s'", "P (%)", "r"], *([*row[:3], 100 * row[3], row[4]] for row in rows)], ","
    ),
    "merged cells": lambda rows: joined([HEADINGS, *without_repeats(sorted(rows))], ","),
    "with what cannot happen": lambda rows: joined([HEADINGS, *rows, [*rows[0][:3], 0, "-"]], ","),
    "gymnasium": lambda rows: repr(as_gymnasiums(rows)),
    "gymnasium in json": lambda rows: json.dumps(as_gymnasiums(rows), indent=1),
    "tuples": lambda rows: repr([tuple(HEADINGS), *map(tuple, rows)]),
}


@pytest.mark.parametrize("form", TABLE_FORMS)
def test_a_table_reads_back_the_same_in_every_form(form):
    rng = random.Random(form)
    for _ in range(10):
        states = rng.choice([["0", "1", "2"], ["città", "B", "s3"]])
        expected = {}
        for state in states:
            for action in rng.sample(["go", "1", "stop"], rng.randint(1, 3)):
                probabilities = rng.choice([[1], [0.5, 0.5], [0.125, 0.375, 0.5]])
                outcomes = zip(rng.sample(states, 3), probabilities, strict=False)
                expected[state, action] = sorted((to, share, rng.choice([-1, 2.5, 10])) for to, share in outcomes)
        rows = [[*entry, *outcome] for entry, outcomes in expected.items() for outcome in outcomes]
        rng.shuffle(rows)
        assert model_of(world_of(TABLE_FORMS[form](rows))) == expected


def test_gymnasiums_own_table_gives_its_values():
    import gymnasium

    for name in ("FrozenLake-v1", "CliffWalking-v1"):
        table = gymnasium.make(name).unwrapped.P
        rows = [[state, action, *row] for state in table for action in table[state] for row in table[state][action]]
        text = joined([["state", "action", "prob", "next_state", "reward", "done"], *rows], ",")
        assert holds_world(text)
        assert solve(world_of(text)).q["0"] == pytest.approx(solve(f"gym:{name}").q["0"])


def test_endings_and_rounding_are_assumed_aloud():
    text = "from,to,p,reward\na,b,0.33,3\na,c,0.33,3\na,,0.33,3\nc,c,1,0\n"
    world = world_of(text)
    assert not world.has_actions
    assert solve(world).values == pytest.approx({"a": 3, "b": 0, "c": 0, "end": 0})
    said = " ".join(convert(text).assumptions)
    assert "terminal: c, b." in said
    assert "scaled to add up to 1, first at line 2" in said
    assert "not available, first at line 7" in " ".join(convert(TRANSITIONS + "low,rest,low,0,1").assumptions)


@pytest.mark.parametrize(
    "text",
    [
        "state,action,reward,next_state\nA,go,2,B\n",
        "episode,state,action,reward,next_state,prob\n1,0,1,0,4,0.33\n",
        "state,action,reward,next_state,done,prob\n0,1,0,4,False,0.33\n",
        "(A, go, 2, B)\n(B, stop, 4, C)\n",
        "0,1,0,4\n4,2,1,5\n",
        "0,1,0,1\n1,0,1,2\n2,1,0,0\n",
        "A,a,1,B\nB,b,0,A\n",
        "state,go,stop\nA,1,0\nB,0,2\n",
        "0.5 0.25\n0.0 1.5\n",
        "[[0.0, 0.0], [0.0, 0.0], [0.0, 0.5]]",
    ],
)
def test_steps_and_q_tables_are_not_taken_for_worlds(text):
    assert not holds_world(text)


# Reward matrices.

LABELLED = [[room, *row] for room, row in enumerate(ROOMS)]
MATRIX_FORMS = {
    "commas": joined(ROOMS, ","),
    "blanks": "Rewards of the rooms\n" + joined(ROOMS, " "),
    "dashes": joined(ROOMS, ";").replace("-1", "-"),
    "savetxt": joined([[f"{reward:.18e}" for reward in row] for row in ROOMS], " "),
    "pandas": joined([["", *range(6)], *LABELLED], ","),
    "pandas with no index": joined([range(6), *ROOMS], ","),
    "printed": joined([range(6), *LABELLED], "  "),
    "corner": markdown([["State\\Action", *range(6)], *LABELLED]),
    "matlab": "R=[" + joined(ROOMS, ", ", ";\n").replace("-1", "-inf").rstrip(";\n") + "];",
    "numpy": str(np.array(ROOMS, dtype=float)),
    "tutorial": f"import numpy as np\n\n# R matrix\nR = np.matrix({ROOMS})\n\ngamma = 0.8\n".replace(
        "], ", "],  # a\n"
    ),
}


@pytest.mark.parametrize("form", MATRIX_FORMS)
def test_the_rooms_have_the_tutorials_q(form):
    q = solve(world_of(MATRIX_FORMS[form])).q
    assert q["1"] == pytest.approx({"3": 320, "5": 500})
    assert q["3"] == pytest.approx({"1": 400, "2": 256, "4": 400})
    assert list(q) == list("012345")


def test_rooms_may_have_names_and_a_way_to_end():
    world = world_of(",hall,bath,out\nhall,-1,0,-1\nbath,0,-1,10\nout,-1,-1,-1\n")
    assert solve(world).values == pytest.approx({"hall": 8, "bath": 10, "out": 0})


# Every form.


def test_workbooks_and_arrays_are_read_too(tmp_path):
    for text, rows in (
        (MAZE, [[cell.strip() for cell in row] for row in MAZE.splitlines()]),
        (TRANSITIONS, [row.split(",") for row in TRANSITIONS.splitlines()]),
        (MATRIX_FORMS["commas"], ROOMS),
    ):
        (tmp_path / "world.xlsx").write_bytes(workbook(rows))
        assert model_of(load_world(tmp_path / "world.xlsx")) == model_of(world_of(text))
    np.save(tmp_path / "rooms.npy", np.array(ROOMS))
    assert solve(tmp_path / "rooms.npy").values["5"] == pytest.approx(500)


def test_rich_text_is_refused_as_such(tmp_path):
    (tmp_path / "maze.rtf").write_text("{\\rtf1\\ansi S..\\\n..G}")
    with pytest.raises(InputError, match="Save it as plain text"):
        load_world(tmp_path / "maze.rtf")


def test_a_world_file_may_have_any_suffix(tmp_path):
    (tmp_path / "cliff.txt").write_text(load_world("cliff").text)
    world = load_world(tmp_path / "cliff.txt")
    assert world.text == load_world("cliff").text
    assert not world.assumptions


def test_python_takes_a_world_in_its_own_objects():
    lake = gymnasium.make("FrozenLake-v1").unwrapped
    expected = list(solve("gym:FrozenLake-v1").values.values())
    for given in (lake.P, lake.desc, ["SFFF", "FHFH", "FFFH", "HFFG"], "\nSFFF\nFHFH\nFFFH\nHFFG\n"):
        assert list(solve(given).values.values()) == pytest.approx(expected)
    assert solve(np.array(ROOMS)).q["1"]["5"] == pytest.approx(500)
    assert Run(MAZE).train(episodes=1).episodes == 1
    with pytest.raises(InputError, match="world: In the map, row 2"):
        solve(["S..", ".G"])


def test_an_id_without_its_prefix_is_told_what_to_write():
    with pytest.raises(InputError, match=r"write gym:Taxi-v4$"):
        load_world("Taxi-v4")


def test_a_saved_run_does_not_need_the_map(tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    run = Run(tmp_path / "maze.txt").train(20)
    run.save(tmp_path / "maze.qboard")
    (tmp_path / "maze.txt").unlink()
    assert Run(tmp_path / "maze.qboard").q == run.q


def test_any_text_gives_a_world_or_a_refusal():
    rng = random.Random(0)
    rows = [row.split(",") for row in TRANSITIONS.splitlines()[1:]]
    rows = [[*row[:3], float(row[3]), row[4]] for row in rows]
    samples = [PACMAN + "[cells]\nP = { start = true }\n", *MATRIX_FORMS.values()]
    samples += [form(rows) for form in TABLE_FORMS.values()]
    samples += [form(["#####", "#S.G#", "#####"]) for form in MAP_FORMS.values()]
    pieces = [*"\n\t ,;|\"'[](){}#%.=\\-01SGFHé\x0c\x7f", "", "1e999", "nan", '"""', "[cells]", "end"]
    opened = 0
    for _ in range(1500):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 8, 1000]) :]
        try:
            opened += world_of(text).size > 0
        except InputError as error:
            assert len(str(error)) > 15
    assert opened > 50
