"""What a notebook shows. These tests share the one child process, but for that which ends it."""

import ast
import base64
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import engine
from app.export.drawing_server import answer
from engine.core import drawing_process
from engine.environment import WorldEnv

EXAMPLE = Path(__file__).parents[2] / "docs" / "example.ipynb"


def pixels(shown):
    content, metadata = shown._repr_mimebundle_(include=None, exclude=None)
    assert "image/png" in content, content["text/plain"]
    image = Image.open(io.BytesIO(base64.b64decode(content["image/png"])))
    assert image.width == 2 * metadata["image/png"]["width"]
    assert len(image.getcolors(2**24)) > 100
    return np.array(image)


def svg_of(picture):
    """Painted in this process, by the child's own code."""
    drawn = answer(pickle.dumps(drawing_process.Request(picture._subject, ".svg", 1, "en")))
    assert not isinstance(drawn, str), drawn
    return drawn.content.decode()


def test_the_example_runs_beside_a_users_own_app(tmp_path, monkeypatch):
    (tmp_path / "app").mkdir()
    for file in ("app.py", "app/__init__.py", "PySide6.py"):
        (tmp_path / file).write_text("raise SystemExit('This is not qboard.')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QT_QPA_PLATFORM_PLUGIN_PATH", str(tmp_path))
    drawing_process._painter.close()
    names = {}
    children = []
    for cell in json.loads(EXAMPLE.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            *statements, last = ast.parse("".join(cell["source"])).body
            exec(compile(ast.Module(statements, []), "cell", "exec"), names)
            value = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
            if isinstance(value, np.ndarray):
                assert not value[2].any()  # as the notebook says
            elif hasattr(value, "first_wrong"):
                assert "takes the argmax" in value._repr_html_()
            else:
                pixels(value)
                children.append(drawing_process._painter.child.process.pid)
    assert children == children[:1] * 8


def test_a_frame_shows_where_the_agent_is():
    env = WorldEnv("cliff", "rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(env.world.find_action(env.world.find_state("A4"), "north"))
    rows, columns = np.nonzero((env.render() != before).any(axis=2))
    assert (before.dtype, before.shape[2]) == (np.uint8, 3)
    assert rows.min() > before.shape[0] / 2
    assert columns.max() < before.shape[1] / 6


def test_a_picture_is_saved_as_it_was_taken(tmp_path):
    run = engine.Run("lecture-1")
    picture = run.picture("q")
    run.step()
    picture.save(tmp_path / "before.svg")
    run.picture("q").save(tmp_path / "after.svg")
    assert [">73.8<" in (tmp_path / name).read_text("utf-8") for name in ("before.svg", "after.svg")] == [False, True]


def test_what_cannot_be_drawn_is_text_with_the_reason():
    run = engine.Run("lecture-1")
    content, _ = run.picture("curve")._repr_mimebundle_()
    assert content["text/plain"].startswith(f"{run!r}\nThere is no picture. There is no curve yet")
    assert "&lt;Run" in content["text/html"]
    assert "image/png" not in content


@pytest.mark.parametrize(
    ("program", "patience", "said"),
    [("raise SystemExit('No libGL.')", 60, "code 1. No libGL."), ("import time; time.sleep(60)", 0.2, "0.2 seconds")],
)
def test_a_child_that_ends_or_hangs_costs_only_its_picture(monkeypatch, program, patience, said):
    painter = drawing_process._Painter()
    monkeypatch.setattr(drawing_process, "_painter", painter)
    monkeypatch.setattr(drawing_process, "_PROGRAM", program)
    monkeypatch.setattr(drawing_process, "PATIENCE", patience)
    assert said in engine.Run("lecture-1").step()._repr_mimebundle_()[0]["text/plain"]
    assert painter.child is None


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: engine.Run("lecture-1").step().picture(), "73.8"),
        (lambda: engine.Run("lecture-2").picture("truth"), "6.4"),
        (lambda: engine.solve("cat-and-mouse").picture(), "Truth"),
        (lambda: engine.replay_steps([("a", "go", 1, "a")] * 15).picture(), "and 3 more lines"),
        (
            lambda: engine.replay_steps([("a", 7, None), ("a", 0, None)], algorithm="td0", batch=True).picture("v"),
            "3.5",
        ),
    ],
)
def test_a_picture_holds_its_numbers(qapp, make, words):
    assert words in svg_of(make())
