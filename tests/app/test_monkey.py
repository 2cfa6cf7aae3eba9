"""A seeded monkey at the window. QBOARD_MONKEY sets its number of actions, and QBOARD_MONKEY_SEED its seed.

It goes on after a fault, and fails at the end. With `pytest -s`, it prints each fault and its progress as it goes.
"""

import gc
import os
import random
import re
import sys
import threading
import traceback
from collections import deque
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QThread, QTimer
from PySide6.QtGui import QContextMenuEvent, QDesktopServices, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from app.control.session import Session
from app.preferences import preferences
from engine.commands import Advance
from engine.files.runs import save_run
from engine.resources import built_in_lessons
from engine.simulation import Simulation
from engine.worlds import built_in_worlds
from tests.app.driver import PATIENCE
from tests.engine.test_imported_worlds import MAZE, PACMAN, ROOMS, TRANSITIONS

ACTIONS = int(os.environ.get("QBOARD_MONKEY", 1000))
SEED = int(os.environ.get("QBOARD_MONKEY_SEED", 0))
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
KEYS = ["Space", "PageDown", "PageUp", "Up", "Down", "Left", "Right", "Escape", "Return", "Tab", "Backspace", "Delete"]
KEYS += ["J", "P", "S", "E", "U", "A", "I", "1", "2", "Plus", "Minus", "Period"]
TYPED = ["0", "1", "0,5", "0.99", "3", "40", "1000", "-1", "1e9", "1/3", "", "x", "<b>"]
TYPED += ["1 2 3", "x=2 y=-1", "bias", "x, y", "1e300 1e300 1e300", "nan", "{new}", "$x^$"]
ARROWS = [Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Down]
MODIFIERS = [PLAIN, PLAIN, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier]
ROUND = 250  # actions, after which everything is stopped and the display is checked
# Runs that chance alone would seldom come to: a world, and the settings to change in it.
RUNS = [
    ("gridworld", {"features": "coordinates"}),
    ("maze", {"features": "blocks"}),
    ("lecture-2", {"features": "one-hot"}),
    ("cat-and-mouse", {"features": "mouse"}),
    ("cat-30x30", {}),
    ("baird", {}),
    ("mountain-car", {}),
    ("cart-pole", {}),
    ("four-by-three", {"algorithm": "dqn", "learning_starts": 5}),
]
# The actions that lead to each of the other screens and windows.
PLACES = [
    ["gallery"],
    ["homework"],
    ["edit_learned"],
    ["add_page"],
    ["new_lesson"],
    ["paste_world"],
    ["mouse_large", "mouse_match", "bandit_match"],
]


class Monkey:
    def __init__(self, driver, folder):
        self.driver = driver
        self.window = driver.window
        self.folder = folder
        self.random = random.Random(SEED)
        self.done = 0
        self.faults = {}  # each traceback, with the actions that first led to it
        self.recent = deque(maxlen=12)
        self.errand = iter(())
        self.way_out = QTimer(interval=50)  # of the menu of a number's box, which runs an event loop of its own
        self.way_out.timeout.connect(lambda: (popup := QApplication.activePopupWidget()) and popup.close())
        self.tricks = {
            self.trigger: 22,
            self.click: 14,
            self.key: 16,
            self.slide: 8,
            self.type: 6,
            self.choose: 4,
            self.tab: 4,
            self.poke: 18,
            self.use_menu: 2,
            self.open: 1,
            self.set_out: 2,
            self.resize: 0.2,
        }

    def act(self):
        self.done += 1
        popup = QApplication.activePopupWidget()
        modal = QApplication.activeModalWidget()
        self.root = popup or modal or self.window
        others = [w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not self.window]
        if self.root is self.window and others and self.random.random() < 0.5:
            self.root = self.random.choice(others)
        if isinstance(self.root, QMenu):
            trick = self.pick_item
        elif isinstance(self.root, QFileDialog):
            trick = self.answer_file_dialog
        elif self.root is not self.window and self.random.random() < 0.15:
            trick = self.root.close
        else:
            trick = next(self.errand, None) or self.random.choices(list(self.tricks), self.tricks.values())[0]
        self.recent.append(getattr(trick, "func", trick).__name__ + str(getattr(trick, "args", "")))
        self.way_out.start()
        with self.noting_faults():
            trick()
        self.way_out.stop()
        self.driver.pause(0.001)

    def note(self, fault):
        if fault not in self.faults:
            self.faults[fault] = f"At action {self.done}, after {', '.join(self.recent)}:\n{fault}"
            print(self.faults[fault], flush=True)

    def note_exception(self, kind, error, trace):
        self.note("".join(traceback.format_exception(error)))

    @contextmanager
    def noting_faults(self):
        try:
            yield
        except Exception:
            self.note(traceback.format_exc())

    def stop_and_look(self):
        """Whatever it has started, Stop must end. The controls must then show the run's own settings."""
        driver = self.driver
        driver.trigger("stop")
        driver.playback.stop()
        driver.stop_exports()
        if driver.lesson_controller.waiting:  # a page may compare networks for many seconds
            driver.trigger("leave_lesson")
        driver.wait()
        settings = driver.snapshot.settings
        assert driver.top_bar.algorithms.currentData() == settings.algorithm
        assert driver.top_bar.world is driver.snapshot.world
        for name, box in self.window.learn.controls.rates.boxes.items():
            if box.isVisible() and not box.hasFocus() and settings.get(name) == getattr(settings, name):
                assert box.value() == pytest.approx(settings.get(name), abs=1e-4), name
        assert not re.search(r"\b(nan|inf)\b", driver.formula), driver.formula

    def any(self, things):
        things = [thing for thing in things if thing.isEnabled() and thing.isVisible()]
        return self.random.choice(things) if things else None

    def widget(self, kind):
        return self.any(self.root.findChildren(kind))

    def point(self, widget):
        return QPoint(self.random.randrange(max(1, widget.width())), self.random.randrange(max(1, widget.height())))

    def trigger(self):
        actions = self.driver.actions
        usual = [actions[name] for name in ("step", "back", "jump", "play", "stop", "page_down")]
        rare = [action for name, action in actions.items() if name != "quit"]
        if action := self.any(usual if self.random.random() < 0.7 else rare):
            self.recent.append(action.objectName())
            action.trigger()

    def trigger_one_of(self, names):
        if action := self.any([self.driver.action(name) for name in names]):
            action.trigger()

    def pick_item(self):
        action = self.any([action for action in self.root.actions() if action.objectName() != "quit"])
        self.root.close()
        if action:
            action.trigger()

    def use_menu(self):
        """Those that are filled as they open, and so have no actions with names."""
        name = self.random.choice(["recent", "kept", "export", "copy", "drafts", "copy_lesson", "lesson_drafts"])
        action = self.any(self.driver.menu_items(name))
        if action and (submenu := QMenu.menuInAction(action)):
            action = self.any(submenu.actions())
        if action:
            self.recent.append(action.text())
            action.trigger()

    def answer_file_dialog(self):
        """Open one of the monkey's own files, or save beside them. A name that is taken brings a question."""
        dialog = self.root
        if self.random.random() < 0.3:
            dialog.close()
            return
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            dialog.selectNameFilter(self.random.choice(dialog.nameFilters()))
            path = self.folder / f"saved {self.random.randrange(3)}"
        else:
            path = self.any_file()
        self.recent.append(path.name)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def any_file(self):
        return self.random.choice(sorted(self.folder.glob("[!.]*.*")))

    def click(self):
        if button := self.widget(QAbstractButton):
            QTest.mouseClick(button, LEFT)

    def key(self):
        focused = self.any(filter(None, [self.root.focusWidget()]))  # in a window that is not active it may be hidden
        QTest.keyClick(focused or self.root, Qt.Key[f"Key_{self.random.choice(KEYS)}"])

    def slide(self):
        if slider := self.widget(QSlider):
            slider.setValue(self.random.choice([0, slider.maximum(), self.random.randint(0, slider.maximum())]))

    def type(self, box=None):
        if box := box or self.widget(self.random.choice([QAbstractSpinBox, QLineEdit, QPlainTextEdit])):
            box.setFocus()
            box.selectAll()
            QTest.keyClicks(box, self.random.choice(TYPED))
            QTest.keyClick(box, Qt.Key.Key_Return)

    def choose(self, choice=None):
        if (choice := choice or self.widget(QComboBox)) and choice.count():
            choice.setCurrentIndex(index := self.random.randrange(choice.count()))
            choice.activated.emit(index)

    def tab(self):
        if tabs := self.widget(QTabBar):
            QTest.mouseClick(tabs, LEFT, PLAIN, self.point(tabs))

    def poke(self, area=None):
        """Click, drag, scroll or right-click wherever the pointer happens to be."""
        area = area if area is not None and area.isVisible() else self.root
        spot = self.point(area)
        widget = area.childAt(spot) or area
        here = widget.mapFrom(area, spot)
        trick = self.random.randrange(6)
        if trick == 0:
            QTest.mousePress(widget, LEFT, PLAIN, here)
            QTest.mouseMove(widget, there := self.point(widget))
            QTest.mouseRelease(widget, LEFT, PLAIN, there)
        elif trick == 1:
            turn = QPoint(0, self.random.choice([-240, 240]))
            at = QPointF(here)
            phase = Qt.ScrollPhase.NoScrollPhase
            QApplication.sendEvent(
                widget, QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
            )
        elif trick == 2:
            QApplication.sendEvent(
                widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, here, widget.mapToGlobal(here))
            )
        elif widget is not self.window.menuBar():
            (QTest.mouseDClick if trick == 3 else QTest.mouseClick)(widget, LEFT, PLAIN, here)

    def open(self):
        others = ["gym:FrozenLake-v1", "gym:FrozenLake-v1,is_slippery=false", "gym:Taxi-v4", "nowhere"]
        source = self.random.choice([self.any_file(), self.random.choice([*built_in_worlds(), *others])])
        self.recent.append(str(source))
        self.window.open(source)

    def resize(self):
        self.window.resize(*self.random.choice([(800, 560), (1024, 768), (1366, 768), (1920, 1080)]))

    # Errands: a few actions in a row that belong together.

    def set_out(self):
        errands = [self.work_a_run, self.work_a_run, self.give_a_lesson, self.visit, self.visit, self.compare]
        self.errand = self.random.choice(errands)()

    def work_a_run(self):
        world, changes = self.random.choice(RUNS)
        yield partial(self.window.open, world)
        yield partial(self.driver.playback.configure, changes)
        tricks = [self.trigger, self.trigger, self.use_panel, self.use_panel, self.drive, self.drive, self.tab]
        tricks += [self.change_setting, self.slide, partial(self.poke, self.driver.board)]
        yield from self.random.choices(tricks, k=20)

    def use_panel(self):
        """Among the weights, a click switches a feature off or on."""
        self.poke(self.window.learn.current_tab)

    def drive(self):
        """An arrow may stay down while other things happen."""
        send = self.random.choice([QTest.keyPress, QTest.keyRelease, QTest.keyClick])
        send(self.driver.board, self.random.choice(ARROWS), self.random.choice(MODIFIERS))

    def change_setting(self):
        """In the form that the More button opens."""
        form = self.window.learn.controls.form
        fields = [field for field in form.fields.values() if not field.isHidden()]
        if not fields:
            return
        field = self.random.choice(fields)
        self.recent.append(field.objectName())
        if isinstance(field, QComboBox):
            self.choose(field)
        elif isinstance(field, QAbstractButton):
            field.click()
        else:
            self.type(field)

    def give_a_lesson(self):
        yield partial(self.window.open, f"lesson:{self.random.choice(list(built_in_lessons()))}")
        for _ in range(self.random.randrange(12)):
            yield self.random.choice([self.poke, *[partial(self.trigger_one_of, ["page_down"])] * 3])
        yield partial(self.trigger_one_of, ["try_page", "try_page", "edit_lesson", "export_slides", "export_web_page"])

    def visit(self):
        yield self.copy_a_file
        yield partial(self.trigger_one_of, self.random.choice(PLACES))
        yield from self.random.choices([self.click, self.poke, self.type, self.choose, self.key], k=10)

    def copy_a_file(self):
        QApplication.clipboard().setText(self.any_file().read_bytes()[:5000].decode(errors="replace"))

    def compare(self):
        yield partial(self.driver.go_to, "compare")
        yield from self.random.choices([self.trigger, self.click, self.choose, self.type], k=10)


def write_files(folder):
    """Files of qboard's own and of other tools, sound and unsound."""
    folder.mkdir()
    run = Simulation.of("lecture-2")
    run.do(Advance(episodes=3))
    save_run(run, folder / "run.qboard")
    np.save(folder / "q.npy", np.linspace(0, 1, 64).reshape(16, 4))
    texts = {
        "endless.toml": 'map = "S ."',
        "bad.toml": "map = 3",
        "bad.qboard": "PK",
        "big.toml": f'map = """{("." * 150 + chr(10)) * 150}"""',
        "maze.txt": MAZE,
        "pacman.lay": PACMAN,
        "transitions.csv": TRANSITIONS,
        "rooms.txt": str(ROOMS),
        "steps.csv": "state,action,reward,next_state\na,left,1,b\nb,right,-1,a\n",
        "features.csv": "state;near\n" + "".join(f"s{state};0,{state}\n" for state in range(1, 7)),
        "empty.csv": "",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)


def test_a_monkey_breaks_nothing(lecturer, qtbot, tmp_path, monkeypatch):
    folder = tmp_path / "files"
    write_files(folder)
    monkeypatch.chdir(folder)
    preferences().setValue("folder", str(folder))
    window = lecturer.window
    threads = set(threading.enumerate())
    monkey = Monkey(lecturer, folder)
    lecturer.session.crashed.connect(monkey.note)
    monkeypatch.setattr(sys, "excepthook", monkey.note_exception)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)  # it starts no other program
    widgets = []
    while monkey.done < ACTIONS:
        for _ in range(ROUND):
            monkey.act()
        with monkey.noting_faults():
            monkey.stop_and_look()
        gc.collect()
        widgets.append(len(window.findChildren(QWidget)))
        print(monkey.done, "actions:", widgets[-1], "widgets,", sys.getallocatedblocks(), "blocks", flush=True)
    assert not monkey.faults, "\n".join(monkey.faults.values())
    assert widgets[-1] < 2000, widgets
    for other in QApplication.topLevelWidgets():
        other.close()
    assert not [session for session in window.findChildren(Session) if session._worker.isRunning()]
    assert not [thread for thread in window.findChildren(QThread) if thread.isRunning()]

    def none_is_left():
        assert [thread for thread in set(threading.enumerate()) - threads if not thread.name.startswith("Dummy")] == []

    qtbot.waitUntil(none_is_left, timeout=PATIENCE * 1000)  # one that is compiling cannot be stopped
