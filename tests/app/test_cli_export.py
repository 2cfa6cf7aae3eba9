import csv
import json
import re
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest
from PIL import Image
from PySide6.QtGui import QColor

from app.board import draw
from app.export import figure
from app.export.animation import MAX_FRAMES, Animation, frame_steps
from app.style import theme
from engine.commands import Advance, Back, Configure
from engine.simulation import Simulation
from tests.app.command_line import run

ODD = """
title = "<i>Odd</i>"
start = ["=1+1"]
transitions = [
  { from = "=1+1", action = "go", to = "50%_", reward = 1 },
  { from = "50%_", action = "go", to = "<b>", reward = 5 },
]
[states]
"=1+1" = {}
"50%_" = {}
"<b>" = { terminal = true }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, qapp):
    """Holds a run of two episodes. With α = 0.5 and γ = 0.9, its Q is 0.5 and 2.5, and then 1.875 and 3.75."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "odd.toml").write_text(ODD)
    run("train odd.toml --episodes 2 --alpha 0.5 --save odd.qboard")
    return tmp_path


def texts(path):
    return ["".join(node.itertext()).strip() for node in ET.parse(path).iterfind(".//{*}text")]


def pages(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def test_a_board_holds_its_names_and_numbers_as_text():
    run("export odd.qboard board.SVG")
    written = texts("board.SVG")
    assert {"=1+1", "50%_", "<b>"} <= set(written)
    assert "3.75" in " ".join(written)


def test_a_control_character_does_not_spoil_an_svg(folder):
    (folder / "odd.toml").write_text(ODD.replace("50%_", r"a\u0001b"))
    run("export odd.toml board.svg")
    assert "ab" in texts("board.svg")


@pytest.mark.parametrize(("view", "value"), [("truth", "5.5"), ("error", "−1.25")])
def test_the_truth_is_worked_out_for_its_views(view, value):
    run(f"export odd.qboard board.svg --view {view}")
    assert value in " ".join(texts("board.svg"))


@pytest.mark.parametrize(("side", "numbers"), [(2, 4 * 4), (30, 4 * 900), (31, 961), (61, 0)])
def test_a_grid_has_room_for_its_numbers(folder, side, numbers):
    rows = "\n".join(["." * side] * side)
    (folder / "grid.toml").write_text(f'map = """\n{rows}\n"""\n[initial]\nq = 7.5')
    run("export grid.toml grid.svg --no-agent")
    assert texts("grid.svg").count("7.5") == numbers


@pytest.mark.parametrize("world", ["cliff", "lecture-2", "cat-and-mouse"])
def test_a_pdf_is_one_page_with_an_embedded_font(folder, world):
    assert json.loads(run(f"export {world} b.pdf --json").stdout) == {"file": "b.pdf", "content": "board", "steps": 0}
    assert pages(folder / "b.pdf") == 1
    assert b"/FontFile2" in (folder / "b.pdf").read_bytes()


def test_a_figure_is_the_same_in_any_theme(folder, monkeypatch):
    run("export cliff light.png")
    monkeypatch.setattr(theme._style, "theme", theme.DARK)
    monkeypatch.setattr(theme._style, "pixels", 25)
    run("export cliff dark.png")
    assert (folder / "light.png").read_bytes() == (folder / "dark.png").read_bytes()
    assert (theme.current(), theme.em()) == (theme.DARK, 25)


def test_the_curve_has_the_windows_series():
    run("export odd.qboard curve.svg --curve")
    assert {"Return by episode", "Steps by episode", "Episode", "6"} <= set(texts("curve.svg"))


def test_tables_in_both_languages(folder):
    run("export odd.qboard q.csv --language it")
    assert (folder / "q.csv").read_text("utf-8-sig").splitlines()[:2] == ["stato;go", "'=1+1;1,875"]
    run("export odd.qboard q.tex")
    assert r"50\%\_ & $3.75\phantom{0}$" in (folder / "q.tex").read_text()
    run("export odd.qboard log.csv --log --last 3")
    rows = list(csv.DictReader((folder / "log.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["step"], row["new"]) for row in rows] == [("2", "2.5"), ("3", "1.875"), ("4", "3.75")]


def test_a_short_run_is_animated_step_by_step():
    run("export odd.qboard run.gif")
    with Image.open("run.gif") as render_frames:
        assert (render_frames.n_frames, render_frames.info["loop"]) == (5, 0)
        assert min(render_frames.convert("RGB").getpixel((0, 0))) >= 254


@pytest.mark.parametrize("last", [59, 60, 61, 75, 1000, 10**15])
@pytest.mark.parametrize("entries", [1, 152, 10**7])
def test_a_long_run_is_sampled_from_end_to_end(last, entries):
    steps = frame_steps(last, entries)
    assert (steps[0], steps[-1], len(steps)) == (0, last, MAX_FRAMES)
    assert steps == sorted(set(steps))


def test_an_animations_fills_are_the_scales_own(folder):
    run("train cliff --episodes 20 --save cliff.qboard")
    run("export cliff.qboard cliff.gif --view v")
    scale = {QColor(argb).getRgb()[:3] for argb in draw.palette(theme.LIGHT).tolist()}
    with Image.open(folder / "cliff.gif") as render_frames:
        render_frames.seek(render_frames.n_frames - 1)
        last = render_frames.convert("RGB")
    fills = {last.getpixel((last.width * (2 * column + 1) // 24, 69)) for column in range(12)}  # the first row
    assert len(fills) > 3 and fills <= scale


def test_an_animation_repeats_the_run_and_leaves_it_alone():
    simulation = Simulation.of("cliff")
    early = simulation.apply(Advance(steps=10))
    for command in (Configure({"alpha": 0.9}), Advance(steps=30), Back(5)):
        late = simulation.apply(command)
    animation = Animation(simulation)
    seen = {}

    def note(snapshot):
        seen[snapshot.steps] = snapshot.q.tobytes()
        return paint(snapshot)

    paint = animation._frame
    animation._frame = note
    list(animation.render_frames())
    assert (max(seen), seen[10], seen[35]) == (35, early.q.tobytes(), late.q.tobytes())
    assert (simulation.process.steps, simulation.timeline.branch.end) == (35, 40)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("export cliff out.jpg", "out.jpg: The name must end in one of: .pdf"),
        ("export cliff out.csv --curve", ".pdf, .svg, .png."),
        ("export cliff out.pdf --log", ".csv, .tex."),
        ("export cliff out.pdf --curve", "no curve yet"),
        ("export cliff out.gif", "nothing to animate"),
        ("export odd.qboard out.gif --view truth", "cannot have --view truth"),
        ("export cliff nowhere/out.svg", "cannot be written"),
        ("worksheet cliff out.png", ".pdf"),
        ("worksheet cliff out.pdf --algorithm dyna-q", "cannot be worked by hand"),
        ("worksheet odd.toml out.pdf --algorithm expected-sarsa --behaviour table", "policy table"),
    ],
)
def test_refusals_write_nothing(folder, line, cause):
    assert cause in run(line, 2).stderr
    assert not list(folder.glob("*out*"))


def test_a_missing_library_is_named_before_qt_is_loaded(monkeypatch):
    probe = "import sys, app.cli.export, app.cli.worksheet; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0
    monkeypatch.setattr(figure, "missing_libraries_message", lambda _: "libGL is missing")
    figure.headless_application.cache_clear()
    assert "libGL is missing" in run("export cliff b.png", 2).stderr
    run("export cliff q.csv")
