"""Blanks in a map: spacing, floor, or refused."""

import zipfile

import pytest

from engine.core.work import finish
from engine.editing.document import Document
from engine.errors import InputError
from engine.files.format_1_maps import with_format_1_cells
from engine.files.runs import load_run, save_run
from engine.solver.exact import optimal_values
from engine.worlds import parse_world
from engine.worlds.maps import read_rows
from tests.engine.histories import FORMAT_1

SHAFT = 'step_reward = -1  # a comment\nmap = """\nS  ##\n##  #\n# # G\n"""\ncells.G.terminal = true\n'


@pytest.mark.parametrize(
    ("drawing", "rows"),
    [
        ("S G", "SG"),
        ("S . G\n. # .", "S.G .#."),
        ("S   #   G\n#   #   #", "S#G ###"),
        ("S    .\n.    G", "S. .G"),
        ("S\t#\tG\n#\t#\t#", "S#G ###"),
        ("\n    S#G  \n\n    ###\n    ", "S#G ###"),
        ("S . G\n       . # .", "S.G .#."),
        ("S\nG", "S G"),
    ],
)
def test_spacing(drawing, rows):
    assert read_rows(drawing) == rows.split()


@pytest.mark.parametrize(
    ("drawing", "rows"),
    [
        ("S    G", "S....G"),
        ("S  G", "S..G"),
        ("#S G#", "#S.G#"),
        ("\n  #####\n  #S G#  \n  #####\n  ", "##### #S.G# #####"),
        (" S#\nG# ", ".S# G#."),
        ("S  \n   \n  G", "S.. ... ..G"),
        ("S#G\n   \n###", "S#G ... ###"),
        ("S#G\n#  ", "S#G #.."),
        ("#S\u00a0\u00a0G", "#S..G"),
        ("# # # #\n# S   #\n#   G #\n# # # #", "#### #S.# #.G# ####"),
    ],
)
def test_floor(drawing, rows):
    assert read_rows(drawing) == rows.split()


@pytest.mark.parametrize(
    ("drawing", "row"),
    [
        ("S.. \n ..G", 2),
        ("S. .G\n.. ..", 1),
        ("S . . G\n.   . .", 2),
        ("S # G\n#   #", 2),
        ("S\t\tG", 1),
        ("S  #G\n# #", 1),
    ],
)
def test_blanks_that_may_be_either_are_refused(drawing, row):
    with pytest.raises(InputError, match=f"blanks in row {row} "):
        read_rows(drawing)


def test_floor_counts_toward_the_limit():
    with pytest.raises(InputError, match="the limit is"):
        read_rows("S" + " " * 300_000 + "G")


def test_the_values_the_editor_and_the_mouse_see_the_floor():
    assert finish(optimal_values(parse_world(SHAFT), 0.9)).values[0] == pytest.approx(-4.68559)
    edited = Document.of(SHAFT)
    assert edited.rows == ("S..##", "##..#", "#.#.G")
    assert list(parse_world(edited.text).states) == list(parse_world(SHAFT).states)
    blanks = parse_world('map = "####\\n#  #\\n#  #"\n[cat]')
    assert blanks.size == parse_world('map = "####\\n#..#\\n#..#"\n[cat]').size


def test_only_a_map_that_would_change_is_rewritten():
    plain = 'map = "S..G"\ncells.G = {}'
    assert with_format_1_cells(plain) == plain
    assert with_format_1_cells("") == ""
    rewritten = with_format_1_cells(SHAFT)
    assert Document.of(rewritten).rows == ("S##", "###", "##G")
    assert "# a comment" in rewritten


@pytest.mark.parametrize("drawing", ["S    G", "S\\t\\tG"])
def test_a_run_of_format_1_keeps_its_cells_when_it_is_saved_again(tmp_path, drawing):
    path = tmp_path / "old.qboard"
    with zipfile.ZipFile(FORMAT_1 / "two-cells.qboard") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    learned = [pytest.approx(1 - 0.9**5), 0]
    members["worlds/0.toml"] = members["worlds/0.toml"].replace(b"SG", drawing.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    for _ in range(2):
        opened = load_run(path)
        assert opened.snapshot().values.tolist() == learned
        save_run(opened, path)
