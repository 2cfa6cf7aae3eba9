"""Every feature of the window, at 1920 × 1080."""

import statistics
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.export.worksheet.dialog import WorksheetDialog
from engine.commands import Advance, Begin
from engine.errors import InputError
from engine.explain.views import VIEWS
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import parse_world
from tests.benchmarks import worlds
from tests.benchmarks.driver import drive
from tests.benchmarks.measuring import in_full, interleaved, record, record_peak_memory, seconds, typical

JUMP_SECONDS = 0.7
EVERY_FEATURE = (*worlds.SIZES.values(), 30)  # 30 × 30 is the largest whose figure has every number
EXPORTS = ("board.svg", "board.pdf", "board.png", "curve.svg", "q.csv", "q.tex", "log.csv", "animation.gif")
EXPORTS += ("worksheet.pdf",)


def measure(case):
    """A grid's side, or `cat`. On the largest, only the main features are timed."""
    text, side = (worlds.cat_and_mouse, 10) if case == "cat" else (worlds.walled_grid, case)
    path = worlds.written(text(side))

    def script(driver):
        show(driver)
        driver.until_shown(partial(driver.window.open, parse_world(text(4))))  # compiles
        record("open the world", driver.until_shown(partial(driver.window.open, path)))
        measure_stepping(driver)
        measure_jumping(driver)
        driver.until_shown(driver.playback.reset)
        jump(driver, 3 * JUMP_SECONDS)  # with the branch that was left beside it
        record_peak_memory("peak memory in learning")
        if case == "cat":
            record("an exam", driver.until_shown(driver.action("mouse_exam").trigger))
        if case in EVERY_FEATURE:
            measure_files(driver)
        if case in EVERY_FEATURE and in_full():
            for part in (measure_painting, measure_rules, measure_editing):
                part(driver)
            record_peak_memory("peak memory after all")
        record("jump ÷ the API", share_of_the_api(driver), "×")  # last, since it holds a second run

    drive(script)


def measure_comparing(_):
    def script(driver):
        show(driver)
        screen = driver.go_to("compare")
        driver.settle()
        seeds = screen.playback.seeds
        slider = driver.rate_slider("alpha")

        def move_slider(done):
            driver.settle()
            driver.pause(0.05)
            return seconds(lambda: (slider.setValue(slider.value() - 1), driver.until(done), screen.curves.repaint()))

        moves = {"first curves": lambda: seeds.comparison is not None, "all 100 seeds": lambda: seeds.finished}
        for name, spent in interleaved({name: partial(move_slider, done) for name, done in moves.items()}, 5).items():
            record(f"from a slider to {name}", spent)

    drive(script)


def show(driver):
    driver.window.showNormal()
    driver.window.resize(1920, 1080)
    driver.window.activateWindow()
    driver.settle()


def press(driver, *key):
    driver.pause(0.03)
    return driver.until_shown(partial(QTest.keyClick, driver.window.focusWidget() or driver.window, *key))


def measure_stepping(driver):
    driver.view_state.glide_ms = 0  # or a key would wait for a frame of the last step's glide
    record("Step, from key to pixels", statistics.median(press(driver, Qt.Key.Key_Space) for _ in range(7)))
    assert driver.snapshot.steps == 7


def jump(driver, duration):
    """Returns steps and frames a second, and the seconds that Stop took."""
    driver.playback.jump_length = 10**9
    steps = driver.snapshot.steps
    frames = len(driver.paints)
    began = time.perf_counter()
    driver.trigger("jump")
    driver.pause(duration)
    frame_rate = (len(driver.paints) - frames) / (time.perf_counter() - began)
    driver.trigger("stop")
    stopping = seconds(partial(driver.until, lambda: not driver.session.busy))
    return (driver.snapshot.steps - steps) / (time.perf_counter() - began), frame_rate, stopping


def measure_jumping(driver):
    with driver.watching_stalls(gaps := []):
        _, frame_rates, stops = zip(*(jump(driver, JUMP_SECONDS) for _ in range(3)), strict=True)
    record("frames in a jump", statistics.median(frame_rates), "fps")
    record("longest stall in a jump", max(gaps))
    record("Stop", statistics.median(stops))
    driver.settle()
    first, *later = (press(driver, Qt.Key.Key_Backspace) for _ in range(4))
    record("Back", first)
    record("Back again", statistics.median(later))
    seek = driver.playback.seek
    end = driver.snapshot.steps
    record("scrub", statistics.median(driver.until_shown(partial(seek, end * part // 7)) for part in (1, 5, 3)))


def share_of_the_api(driver):
    """The same steps of the same run, by turns with the window and without. Later steps of a run are often faster."""
    world = driver.snapshot.world
    shares = []
    driver.until_shown(partial(driver.playback.send, Begin(world, settings_for(world))))
    twin = Simulation.of(world)
    for _ in range(3):
        rate = jump(driver, 1)[0]
        driver.settle()
        steps = driver.snapshot.steps - twin.process.steps
        shares.append(rate * seconds(partial(twin.do, Advance(steps=steps))) / steps)
    return statistics.median(shares)


def measure_painting(driver):
    for view in VIEWS:
        driver.view_state.change(view=view)
        driver.until(lambda view=view: driver.view_state.truth or view not in ("truth", "error"))
        driver.settle()
        record(f"paint the {view} view", typical(driver.board.repaint, 0.05))
    driver.view_state.change(view="q")


def measure_files(driver):
    def write(action, path):
        """The time in which the dialog is open is left out."""
        began = time.perf_counter()
        driver.trigger(action)
        if action == "export_worksheet":
            driver.window.findChild(WorksheetDialog).save.click()
        dialog = driver.file_dialog()
        asking = time.perf_counter() - began
        driver.name_file(path)
        with driver.watching_stalls(gaps):
            return asking + seconds(lambda: (dialog.accept(), driver.until(path.exists)))

    gaps = []
    saved = Path("run.qboard").absolute()
    driver.until_shown(driver.playback.reset)
    driver.until_shown(partial(driver.playback.send, Advance(steps=1_000_000), Advance(episodes=1)))
    for name in EXPORTS:
        record(f"export {name}", write(f"export_{Path(name).stem}", Path(name).absolute()))
    record("save the run", write("save_as", saved))
    record("longest stall in writing", max(gaps))
    record("open the run", driver.until_shown(partial(driver.window.open, saved)))


def measure_rules(driver):
    world = driver.snapshot.world
    planners = ("value-iteration", "policy-iteration")
    for name, settings in (worlds.LEARNERS | {name: {"algorithm": name} for name in planners}).items():
        try:
            Simulation.of(world, **settings)
        except InputError:
            record(name, "refused", "")
            continue
        driver.until_shown(partial(driver.playback.send, Begin(world, settings_for(world, settings)), Advance(steps=1)))
        record(name, jump(driver, 0.15)[0] / 1e6, "M backups/s" if name in planners else "M steps/s")


def measure_editing(driver):
    def until_done(act):
        return seconds(lambda: (act(), driver.settle(), driver.window.repaint()))

    walls = driver.manual_control.walls
    driver.until_shown(partial(driver.playback.configure, {"algorithm": "q-learning"}))
    record("put a wall under the learner", driver.until_shown(partial(walls.set, (0, 2), True)))
    record("open the editor", until_done(partial(driver.go_to, "edit")))
    driver.edit_screen.brushes.pick("wall")
    strokes = (press(driver, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier) for _ in range(5))
    record("paint a cell, from key to pixels", statistics.median(strokes))
    driver.go_to("gridworld")
