"""Every control of the main screen, driven as a person drives it."""

import gc
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QTabBar,
    QToolTip,
)

from app.board.charts.chart import y_range_of
from app.control.playback import FULL_SPEED
from app.panels.series import learning_series
from engine.commands import Advance
from engine.process.results import q_by_name
from engine.simulation import Simulation

Key = Qt.Key
ENDLESS = 'map = "S . ."\nstep_reward = -1\n'


def same_run(one, other):
    counts = (one.steps, one.episodes, one.action, one.position) == (
        other.steps,
        other.episodes,
        other.action,
        other.position,
    )
    return counts and one.q.tobytes() == other.q.tobytes() and np.array_equal(one.visits, other.visits)


def start_long_jump(lecturer):
    lecturer.start_endless_jump()
    lecturer.until(lambda: lecturer.snapshot.steps > 1000)


def test_it_opens_paused_and_the_first_step_changes_a_number(lecturer):
    before = lecturer.snapshot
    assert (lecturer.count("step_count"), lecturer.is_enabled("stop")) == (0, False)
    lecturer.click(lecturer.button("step"))
    assert (lecturer.count("step_count"), lecturer.count("episode_count")) == (1, 1)
    assert np.nansum(lecturer.snapshot.q != before.q, where=~np.isnan(before.q)) == 1
    assert lecturer.formula.endswith("← 1 + 0.5 · [ −1 + 0.9 · 1 − 1 ] = 0.45")


def test_there_is_one_of_each_named_action(lecturer):
    for name in ("step", "back", "jump", "play", "stop", "reset"):
        assert len(lecturer.window.findChildren(QAction, name)) == 1


def test_steps_equal_one_jump_and_the_command_line(lecturer):
    lecturer.open("cliff")
    lecturer.type("epsilon", "0,3")
    lecturer.type("jump_episodes", "3")
    lecturer.do("jump")
    jumped = lecturer.snapshot
    assert lecturer.count("episode_count") == 3
    assert same_run(jumped, Simulation.of("cliff", epsilon=0.3).apply(Advance(episodes=3)))
    lecturer.do("reset")
    for _ in range(jumped.steps):
        lecturer.trigger("step")
    lecturer.wait()
    assert same_run(lecturer.snapshot, jumped)


@pytest.mark.parametrize("speed", [40, FULL_SPEED])
def test_play_equals_a_jump(lecturer, speed):
    lecturer.open("cliff")
    lecturer.find("speed").setValue(speed)
    lecturer.trigger("play")
    assert lecturer.is_enabled("stop")
    lecturer.until(lambda: lecturer.snapshot.steps > 20)
    lecturer.do("stop")
    assert not lecturer.is_enabled("stop")
    assert same_run(lecturer.snapshot, Simulation.of("cliff").apply(Advance(steps=lecturer.snapshot.steps)))


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_the_next_action_shown_is_the_one_taken(lecturer, algorithm):
    lecturer.choose("algorithm", algorithm)
    lecturer.step()
    for index in range(30):
        promised = lecturer.find("next_action").text()
        lecturer.set_rate("epsilon", index % 2)
        lecturer.step()
        assert lecturer.find("action").text() == promised
    assert lecturer.snapshot.last_step.algorithm == algorithm


def test_example_2_settles_and_stops_when_stable(lecturer):
    lecturer.open("lecture-2")
    assert [lecturer.find(name).value() for name in ("alpha", "gamma", "epsilon")] == [1, 0.8, 0]
    lecturer.do("finish_episode", 3)
    assert q_by_name(lecturer.snapshot)["s2"]["east"] == pytest.approx(6.4)
    lecturer.type("until_stable", "5")
    lecturer.do("until_stable")
    assert (lecturer.count("episode_count"), lecturer.count("unchanged")) == (8, 8)


def test_the_cliffs_arrows_settle(lecturer):
    lecturer.open("cliff")
    lecturer.type("jump_episodes", "100,000")
    lecturer.do("jump")
    assert lecturer.count("episode_count") == 100_000
    assert q_by_name(lecturer.snapshot)["A4"]["north"] == pytest.approx(-13)
    lecturer.until(lambda: 500 < sum(len(line.x) for line in lecturer.panel("curves").plot.chart.lines) <= 1024)


def test_sliders_act_in_mid_jump_and_stop_keeps_what_was_learned(lecturer):
    start_long_jump(lecturer)
    lecturer.trigger("jump")  # an impatient second press must not hold the slider up
    lecturer.rate_slider("gamma").setValue(50)
    lecturer.until(lambda: lecturer.snapshot.settings.gamma == 0.5)
    assert lecturer.is_enabled("stop")
    assert lecturer.find("gamma").value() == 0.5
    lecturer.press(Key.Key_Escape)
    assert lecturer.snapshot.steps > 1000
    assert not lecturer.is_enabled("stop")


def test_stop_does_not_cancel_a_reset_that_is_waiting(lecturer):
    lecturer.step(3)
    playback = lecturer.playback
    free = threading.Event()
    lecturer.session.run(free.wait)
    playback.reset()
    playback.stop()
    free.set()
    lecturer.wait()
    assert lecturer.count("step_count") == 0


def test_sliders_show_the_decayed_rates_without_sending_them(lecturer):
    lecturer.open("lecture-2")
    lecturer.type("alpha_decay", "0.5")
    lecturer.do("finish_episode", 2)
    assert lecturer.find("alpha").value() == 0.25
    assert len(lecturer.snapshot.history.edits) == 1
    lecturer.do("reset")
    assert lecturer.find("alpha").value() == 1


@pytest.mark.parametrize(("typed", "value"), [("0,25", 0.25), ("0.25", 0.25), ("1/4", 0.25), ("7", 0.5), ("", 0.5)])
@pytest.mark.parametrize("language", ["en", "it"])
def test_a_box_takes_either_decimal_sign(lecturer, language, typed, value):
    lecturer.do(f"language_{language}")
    lecturer.type("alpha", typed)
    assert lecturer.snapshot.settings.alpha == value


def test_keys_work_wherever_the_focus_is(lecturer, qtbot):
    slider = lecturer.rate_slider("alpha")
    slider.setFocus()
    lecturer.press(Key.Key_PageDown)
    lecturer.press(Key.Key_PageDown)
    lecturer.press(Key.Key_PageUp)
    assert (lecturer.count("step_count"), slider.value()) == (1, 50)
    box = lecturer.find("alpha")
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, "0,2")
    lecturer.press(Key.Key_Space)
    assert (lecturer.count("step_count"), lecturer.snapshot.last_step.alpha) == (2, 0.2)
    lecturer.press(Key.Key_Left)
    assert lecturer.find("action").text() == "← west"


def test_more_shows_only_the_settings_in_use(lecturer):
    form = lecturer.settings_form
    lecturer.click(lecturer.find("more"))

    def shown():
        return {name for name, field in form.fields.items() if field.isVisible()}

    assert {"behaviour", "soft_max", "seed", "initial_q"} <= shown()
    assert not {"temperature", "lambda", "planning_steps"} & shown()
    form.fields["soft_max"].click()
    lecturer.choose("alpha_schedule", "1/n")
    lecturer.wait(lambda: "temperature" in shown())
    assert (lecturer.find("alpha").text(), "alpha_decay" in shown()) == ("1/n", False)
    form.fields["behaviour"].setCurrentIndex(1)
    lecturer.wait(lambda: not lecturer.find("epsilon").isEnabled())
    assert lecturer.snapshot.settings.behaviour == "softmax"


def test_a_slider_follows_its_schedule_until_it_is_moved(lecturer):
    lecturer.choose("epsilon_schedule", "1/k")
    lecturer.jump(4)
    assert (lecturer.find("epsilon").text(), lecturer.rate_slider("epsilon").value()) == ("1/k", 25)
    lecturer.rate_slider("epsilon").setValue(40)
    lecturer.wait()
    assert (lecturer.snapshot.settings.get("epsilon"), lecturer.find("epsilon_schedule").currentText()) == (
        0.4,
        "constant",
    )
    lecturer.choose("alpha_schedule", "1/t")
    lecturer.choose("alpha_schedule", "constant")
    assert (lecturer.snapshot.settings.get("alpha"), lecturer.find("alpha").text()) == (0.5, "0.5")


def test_a_scheduled_alpha_is_that_of_the_update_on_show(lecturer):
    lecturer.configure(algorithm="monte-carlo", alpha="1/t")
    lecturer.jump(30)
    assert lecturer.rate_slider("alpha").value() == round(100 * lecturer.snapshot.last_step.update.alpha) < 5


def test_prediction_has_no_q_no_verdict_and_no_exploring_without_actions(lecturer):
    lecturer.open("random-walk-19")
    lecturer.configure(algorithm="td0")
    lecturer.jump(200)
    lecturer.settle()
    assert (lecturer.find("view").text(), lecturer.text("verdict"), lecturer.text("unchanged")) == ("View: V", "", "")
    lecturer.open("student")
    assert not lecturer.find("epsilon").isVisible()
    for algorithm in ("q-learning", "expected-sarsa", "double-q"):
        lecturer.configure(algorithm=algorithm)
        lecturer.step()
        assert lecturer.text("update_rule") == "V(s) ← V(s) + α · [ r + γ · V(s′) − V(s) ]"


def test_the_jump_box_shows_a_long_number_whole(lecturer):
    box = lecturer.find("jump_episodes")
    box.setValue(2_000_000)
    lecturer.pause(0.05)
    assert box.lineEdit().width() >= box.fontMetrics().horizontalAdvance("2,000,000") + 4


def test_a_new_seed_or_starting_q_begins_a_new_run(lecturer):
    lecturer.do("jump")
    lecturer.type("seed", "7")
    lecturer.type("initial_q", "-2,5")
    assert (lecturer.snapshot.steps, np.nanmax(lecturer.snapshot.q)) == (0, -2.5)
    lecturer.do("jump")
    assert same_run(lecturer.snapshot, Simulation.of("gridworld", seed=7, initial_q=-2.5).apply(Advance(episodes=100)))


def test_improve_policy_appears_for_sarsa_under_a_table(lecturer):
    lecturer.open("lecture-1")
    improve = lecturer.button("improve")
    assert not improve.isVisible()
    lecturer.configure(algorithm="sarsa")
    lecturer.click(improve)
    lecturer.step()
    assert lecturer.snapshot.last_step.update.target == 90


def test_an_endless_episode_can_be_stopped(lecturer, tmp_path):
    (tmp_path / "endless.toml").write_text(ENDLESS)
    lecturer.open(tmp_path / "endless.toml")
    lecturer.trigger("finish_episode")
    lecturer.until(lambda: lecturer.snapshot.steps > 10_000)
    lecturer.do("stop")
    assert lecturer.snapshot.episodes == 0


@pytest.mark.parametrize("padding", [0, 30_000], ids=["read at once", "read by the worker"])
def test_a_bad_file_is_refused_and_the_jump_goes_on(lecturer, tmp_path, padding):
    (tmp_path / "typo.toml").write_text(ENDLESS + "gama = 1\n" + "\n" * padding)
    start_long_jump(lecturer)
    lecturer.window.open(tmp_path / "typo.toml")
    lecturer.until(lambda: "typo.toml" in lecturer.message and "gama" in lecturer.message)
    steps = lecturer.snapshot.steps
    lecturer.until(lambda: lecturer.snapshot.steps > steps)
    assert (lecturer.snapshot.world.name, lecturer.is_enabled("stop")) == ("gridworld", True)


def test_opening_a_large_world_ends_the_jump(lecturer, tmp_path):
    (tmp_path / "wide.toml").write_text('map = """\n' + ("." * 500 + "\n") * 500 + '"""')
    start_long_jump(lecturer)
    lecturer.open(tmp_path / "wide.toml")
    assert (lecturer.snapshot.world.size, lecturer.snapshot.steps) == (250_000, 0)


def test_an_error_in_a_key_on_the_board_is_reported_and_survived(lecturer, qtbot):
    canvas = lecturer.board
    canvas.zoom_by = lambda *_: [][0]
    with qtbot.captureExceptions() as errors:
        QApplication.postEvent(canvas, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, "+"))
        lecturer.until(lambda: errors)
    assert errors[0][0] is IndexError


def test_hovering_over_a_state_tells_its_figures(lecturer):
    canvas = lecturer.board
    point = canvas.centre_of(0).toPoint()
    QApplication.sendEvent(canvas, QHelpEvent(QEvent.Type.ToolTip, point, canvas.mapToGlobal(point)))
    assert "A1   V = 1\nnorth:  Q = 1   tries: 0" in QToolTip.text()
    QToolTip.hideText()


def test_an_unexpected_error_is_shown(lecturer):
    lecturer.session.ask(lambda simulation: 1 / 0)
    lecturer.wait(lambda: "ZeroDivisionError" in lecturer.message)
    lecturer.crashes.clear()
    lecturer.step()
    assert lecturer.count("step_count") == 1


def test_closing_in_mid_jump_ends_the_thread(lecturer):
    start_long_jump(lecturer)
    lecturer.window.close()
    assert lecturer.session._worker.isFinished()


def test_garbage_is_collected_on_the_windows_thread_alone(lecturer):
    class Litter:
        def __del__(self):
            collected_by.add(threading.current_thread())

    def drop_litter(simulation):
        for _ in range(20_000):
            litter = Litter()
            litter.cycle = litter

    collected_by = set()
    lecturer.until(lambda: not gc.isenabled())
    lecturer.session.ask(drop_litter)
    lecturer.wait(lambda: collected_by)
    assert collected_by == {threading.main_thread()}
    lecturer.window.close()
    assert gc.isenabled()


def test_a_grid_and_the_mouse_each_keep_their_own_run(lecturer):
    lecturer.step(3)
    lecturer.window.open("cat-and-mouse")
    assert lecturer.screen_name == "cat-and-mouse"
    lecturer.step()
    lecturer.world_items()[0].trigger()
    lecturer.wait()
    assert (lecturer.snapshot.world.name, lecturer.count("step_count")) == ("gridworld", 3)
    lecturer.world_item("Cat && Mouse").trigger()
    lecturer.wait()
    assert (lecturer.snapshot.world.name, lecturer.count("step_count")) == ("cat-and-mouse", 1)


def test_what_is_set_straight_after_opening_is_kept(lecturer):
    lecturer.window.open("cat-and-mouse")
    lecturer.find("jump_episodes").setValue(7)
    lecturer.find("alpha").setValue(0.9)
    lecturer.do("jump")
    assert [lecturer.count("episode_count"), lecturer.find("jump_episodes").value()] == [7, 7]
    assert lecturer.snapshot.settings.alpha == 0.9


@pytest.mark.parametrize("ending", ["pass", "window.deleteLater(); wait(200)"])
def test_a_script_that_never_closes_the_window_ends_cleanly(ending):
    script = f"""
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from app.main_window import MainWindow
def wait(milliseconds):
    QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
    loop.exec()
application, window = QApplication([]), MainWindow()
wait(200)
{ending}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_world_list_opens_a_world(lecturer):
    lecturer.click(lecturer.find("world"))
    menu = lecturer.world_menu
    lecturer.world_item("Maze").trigger()
    menu.close()
    lecturer.wait(lambda: lecturer.find("world").text().startswith("Maze"))


def test_every_control_has_a_tip_a_name_and_a_way_in(lecturer):
    kinds = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox)
    controls = [control for kind in kinds for control in lecturer.window.centralWidget().findChildren(kind)]
    ours = [control for control in controls if control.isVisible() and not isinstance(control.parent(), QTabBar)]
    assert 15 < len(ours) <= 20  # the first sight stays calm
    lecturer.jump(3)
    lecturer.wait(lecturer.find("curve").isVisible)
    ours = [control for control in controls if control.isVisible() and not isinstance(control.parent(), QTabBar)]
    assert {lecturer.button("back"), lecturer.button("reset"), lecturer.find("timeline")} <= set(ours)
    for control in ours:
        name = control.accessibleName() or control.text()
        assert name and control.toolTip() and control.focusPolicy() & Qt.FocusPolicy.TabFocus, name


def test_help_lists_the_keys(lecturer):
    lecturer.press(Key.Key_F1)
    text = lecturer.find("help_page").toPlainText()
    assert all(word in text for word in ("PgDown", "F5", "Space", "Arrow keys"))


def test_a_greedy_policy_that_loops_does_not_flatten_the_curve(lecturer):
    lecturer.jump(14)
    assert lecturer.snapshot.history.skill[-1].evaluation.mean_return == -1000
    low, high = y_range_of(learning_series(lecturer.snapshot)[0].chart())
    assert -100 < low < high < 20


def test_the_last_steps_of_a_stopped_jump_do_not_spill_into_the_next_run(lecturer, monkeypatch):
    monkeypatch.setattr("engine.timeline.timeline.SLOW_BACK_SECONDS", -1.0)  # as in a large world
    for leave in (lambda: lecturer.do("reset"), lambda: lecturer.open("cliff")):
        lecturer.start_endless_jump()
        lecturer.until(lambda: lecturer.snapshot.steps > 1000)
        leave()
        assert lecturer.snapshot.steps == 0
