"""Whatever is clicked, what was trained can be had again, and a lesson stays on its page."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.commands import Advance, ChangeWorld, Return, Seek
from engine.files.kept_runs import KeptRuns
from engine.files.runs import load_run, save_run
from engine.simulation import Simulation
from engine.worlds import load_world


def train(user, steps):
    user.send(Advance(steps=steps))


def visit(user, tab):
    user.go_to(tab)
    user.wait()


def save_to(user, path):
    files = user.files
    user.close_message()
    files.saver.save_to(files.open_runs.current, path)
    user.until(lambda: "Saved" in user.message)


def recoverable(trained, paths):
    """Whether one of these files comes to the same Q at the same step, on either of its branches."""
    for path in paths:
        simulation = load_run(path)
        for _ in range(2):
            simulation.do(Seek(trained.steps))
            found = simulation.snapshot()
            if found.steps == trained.steps and np.array_equal(found.q, trained.q, equal_nan=True):
                return True
            simulation.do(Return())
    return False


def kept_files():
    return [kept.path for kept in KeptRuns().runs()]


def planner_and_back(user):
    user.configure(algorithm="value-iteration")
    user.step()
    user.configure(algorithm="q-learning")


def reset_twice(user):
    user.do("reset")
    user.step()
    user.do("reset")


def two_seeds(user):
    user.configure(seed=5)
    user.step()
    user.configure(initial_q=1.0)


def two_branches(user):
    for alpha in (0.3, 0.4):
        user.do("back", 2)
        user.configure(alpha=alpha)
        user.step()


WAYS = [planner_and_back, reset_twice, two_seeds, two_branches]


@pytest.mark.parametrize("way", WAYS)
def test_a_run_that_falls_off_the_timeline_is_a_file_of_its_own(lecturer, way):
    train(lecturer, 500)
    trained = lecturer.snapshot
    way(lecturer)
    lecturer.step()
    lecturer.window.close()
    (kept,) = [kept for kept in KeptRuns().runs() if kept.steps == 500]
    np.testing.assert_array_equal(load_run(kept.path).snapshot().q, trained.q)


@pytest.mark.parametrize("way", [*WAYS, lambda user: user.do("reset")])
def test_save_asks_for_a_name_once_the_run_no_longer_continues_its_file(lecturer, tmp_path, way):
    train(lecturer, 500)
    save_to(lecturer, tmp_path / "long.qboard")
    before = (tmp_path / "long.qboard").read_bytes()
    way(lecturer)
    assert "long" not in lecturer.window.windowTitle()
    lecturer.do("save")
    lecturer.pick(tmp_path / "new.qboard")
    lecturer.until(lambda: "Saved new.qboard" in lecturer.message)
    assert (tmp_path / "long.qboard").read_bytes() == before


def test_save_straight_after_reset_spares_the_file(lecturer, tmp_path):
    train(lecturer, 500)
    save_to(lecturer, tmp_path / "long.qboard")
    for action in ("reset", "save"):
        lecturer.trigger(action)
    lecturer.pick(tmp_path / "new.qboard")
    lecturer.until(lambda: "Saved new.qboard" in lecturer.message)
    assert load_run(tmp_path / "long.qboard").process.steps == 500


def test_save_as_over_another_run_moves_it_to_the_kept_runs(lecturer, tmp_path):
    other = Simulation.of("cliff")
    other.do(Advance(steps=70))
    save_run(other, tmp_path / "other.qboard")
    save_to(lecturer, tmp_path / "other.qboard")
    assert "Kept runs" in lecturer.message
    assert [(kept.name, kept.steps) for kept in KeptRuns().runs()] == [("other", 70)]


@pytest.mark.parametrize("seed", range(4))
def test_trained_work_survives_any_clicks(lecturer, tmp_path, seed):
    rng = random.Random(seed)
    user = lecturer
    trained = []

    def learn():
        user.configure(alpha=rng.uniform(0.1, 0.9))  # so that no lesson or other run takes the same steps
        train(user, rng.randrange(50, 400))
        trained.append(user.snapshot)
        train(user, 1)  # a seek shows a step after its edits, so a new world must come at a later one

    def rewind_and_change():
        user.send(Seek(user.snapshot.steps // 2))
        user.configure(epsilon=rng.random())

    def save():
        files = user.files
        if files.open_runs.current.own_file:
            user.do("save")
        else:
            save_to(user, tmp_path / f"{rng.randrange(2)}.qboard")

    def reopen():
        for path in sorted(tmp_path.glob("*.qboard"))[:1]:
            user.open(path)

    def lesson():
        user.try_page("lecture-2", 2)
        learn()
        user.do("page_down")
        user.do("page_up")

    clicks = [
        *[learn] * 4,
        rewind_and_change,
        save,
        reopen,
        lambda: user.send(Return()),
        lesson,
        lambda: user.send(ChangeWorld(load_world("windy"))),  # as the editor hands a world over
        lambda: user.do("reset"),
        lambda: user.step(),
        lambda: user.configure(seed=rng.randrange(100)),
        lambda: user.configure(initial_q=rng.random()),
        lambda: user.configure(algorithm=rng.choice(["value-iteration", "q-learning"])),
        lambda: user.open(rng.choice(["cliff", "maze", load_world("gridworld")])),
        lambda: [visit(user, "cat-and-mouse"), visit(user, "gridworld")],
    ]
    for _ in range(60):
        rng.choice(clicks)()
    user.window.close()
    paths = [*kept_files(), *tmp_path.glob("*.qboard")]
    assert len(trained) > 5
    assert [snapshot.steps for snapshot in trained if not recoverable(snapshot, paths)] == []


def test_paging_through_a_lesson_at_speed_keeps_nothing(lecturer):
    lecturer.open("lesson:lecture-1")
    for action in ["page_down"] * 12 + ["page_up"] * 12:
        lecturer.trigger(action)
    lecturer.wait()
    lecturer.window.close()
    assert kept_files() == []


@pytest.mark.parametrize("tabs", [["cat-and-mouse"], ["compare"], ["edit"], ["edit", "cat-and-mouse", "compare"]])
def test_a_lesson_waits_on_its_page_while_another_tab_is_visited(lecturer, tabs):
    lecturer.open("lesson:lecture-1")
    for _ in range(4):
        lecturer.do("page_down")
        before = lecturer.page
        for tab in tabs:
            visit(lecturer, tab)
            assert not lecturer.find("page").isVisible()
        lecturer.do("resume_lesson")
        assert lecturer.find("page").page is before
        assert lecturer.find("page").isVisible()
    assert lecturer.page.number == 4


def test_a_lesson_leaves_the_users_run_alone_and_trying_a_page_keeps_it(lecturer):
    lecturer.open("cliff")
    lecturer.jump(20)
    trained = lecturer.snapshot
    lecturer.open("lesson:lecture-2")
    lecturer.do("page_down", 3)
    assert (lecturer.snapshot.steps, lecturer.snapshot.world) == (trained.steps, trained.world)
    lecturer.do("try_page")
    assert lecturer.snapshot.steps == 7
    lecturer.window.close()
    (kept,) = kept_files()
    assert recoverable(trained, [kept])


def test_a_long_lesson_opens_as_a_lesson(lecturer, tmp_path):
    page = f'[[step]]\nsteps = 1\ncaption = "{"word " * 300}"\n'
    path = tmp_path / "long.toml"
    path.write_text('title = "Long"\nworld = "lecture-2"\n' + page * 200)
    assert path.stat().st_size > 300_000
    lecturer.open(path)
    assert lecturer.message == ""
    assert len(lecturer.lesson_controller.lesson) == 200


def test_a_kill_in_mid_write_spares_the_older_files_and_what_it_leaves_is_cleared(launch, tmp_path):
    command = [sys.executable, "-m", "tests.app.stalled_writes", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]) as child:
        said = child.stdout.readline()
        child.kill()
    assert said == "stalled\n"
    leftovers = list(tmp_path.rglob(".*.tmp"))
    assert len(leftovers) == 3
    assert (tmp_path / "q.csv").read_text() == "older"
    assert load_run(tmp_path / "run.qboard").process.steps == 100

    user = launch()
    user.menu_items("kept")[0].trigger()
    user.wait()
    train(user, 50)
    unbroken = Simulation.of("cart-pole", learning_starts=10).apply(Advance(steps=250))
    np.testing.assert_array_equal(user.snapshot.q, unbroken.q)  # so the replay and Adam's moments were kept too
    for leftover in leftovers:
        os.utime(leftover, (0, leftover.stat().st_mtime - 60))  # the user takes a minute to come back
    save_to(user, tmp_path / "run.qboard")
    user.window.exports.exporter.table([["newer"]], "en", tmp_path / "q.csv")
    user.until(lambda: "Wrote" in user.message)
    user.menu_items("lesson_drafts")[0].trigger()
    lesson = user.screen.controller
    assert lesson.title == "Older"
    lesson.write_draft()
    assert list(tmp_path.rglob(".*.tmp")) == []
