import re
import shutil
import subprocess

import pytest

from engine import i18n
from engine.commands import Advance
from engine.simulation import Simulation
from engine.tables.export import update_rows, write_table
from engine.tables.latex import latex_text
from engine.timeline.update_log import recent_steps
from engine.worlds import load_world

needs_pdflatex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")


def tabulars(text):
    """Each table as rows of cells, from its headings down."""
    bodies = re.findall(r"\\begin\{tabular\}.*?\n(.*?)\\end\{tabular\}", text, re.DOTALL)
    return [[line[:-3].split(" & ") for line in body.splitlines() if line != r"\hline"] for body in bodies]


def compile_cleanly(path):
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    result = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
    log = path.with_suffix(".log").read_text(errors="replace")
    assert result.returncode == 0, log[-2000:]
    assert not re.findall("Overfull.*|Missing character.*|LaTeX Warning.*", log)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("50%_", r"50\%\_"),
        ("<b>", "$<$b$>$"),
        ("[\\x]&", r"{[}\textbackslash{}x{]}\&"),
        ("città α", r"città $\alpha$"),
        ("Łódź", r"\L{}ód\'{z}"),
        ("5° …", r"5$^\circ$ \dots{}"),
        ("猫", "{[}U+732B{]}"),
    ],
)
def test_names_stay_text(name, written):
    assert tabulars(latex_text([[name], [name]])) == [[[written], [written]]]


def test_decimal_marks_line_up():
    (table,) = tabulars(latex_text([["n", "Q"], [1, -0.5], [2, 12.125], [3, 7.0], [4, None], [5, 1e-7]], "it"))
    assert table[1:] == [
        ["$1$", r"$-0{,}5\phantom{00}$"],
        ["$2$", "$12{,}125$"],
        ["$3$", r"$7\phantom{{,}000}$"],
        ["$4$", ""],
        ["$5$", r"$1\cdot 10^{-7}$"],
    ]


def test_a_long_table_has_its_headings_on_each_page():
    text = latex_text([["n"], *([n] for n in range(99))])
    assert "portrait" in text
    assert [(table[0], len(table) - 1) for table in tabulars(text)] == [(["n"], 40), (["n"], 40), (["n"], 19)]


def test_a_table_with_no_rows_keeps_its_headings():
    assert tabulars(latex_text([["state", "value"]])) == [[["state", "value"]]]


def test_a_wide_table_is_divided_and_loses_nothing():
    actions = [f"stake {n}" for n in range(50)]
    text = latex_text([["state", *actions], ["A", *range(50)]])
    tables = tabulars(text)
    assert "landscape" in text and len(tables) == 4
    assert all((head[0], row[0]) == ("state", "A") for head, row in tables)
    assert [cell for head, _ in tables for cell in head[1:]] == actions
    assert [cell for _, row in tables for cell in row[1:]] == [f"${n}$" for n in range(50)]


@needs_pdflatex
def test_pdflatex_takes_every_character(tmp_path):
    signs = [*map(chr, range(0x400)), *map(chr, range(0x1E00, 0x2300)), "猫", "😀"]
    names = [sign + sign for sign in signs]  # twice, for the ligatures
    rows = [names[first : first + 6] for first in range(0, len(names) - 5, 6)]
    write_table(tmp_path / "names.TEX", [*rows, ["[1]", "*", "a_b", "50%", "猫", "😀"]])
    compile_cleanly((tmp_path / "names.TEX").rename(tmp_path / "names.tex"))


@needs_pdflatex
@pytest.mark.parametrize(("language", "features"), [("en", "none"), ("it", "coordinates")])
def test_pdflatex_takes_a_log_of_updates(tmp_path, language, features):
    simulation = Simulation.of(load_world("four-by-three"), features=features)
    simulation.do(Advance(steps=200))
    i18n.set_language(language)
    write_table(tmp_path / "log.tex", update_rows(recent_steps(simulation.timeline, 90), simulation.world))
    compile_cleanly(tmp_path / "log.tex")
