"""A seeded monkey at the window. QBOARD_MONKEY sets its number of actions, and QBOARD_MONKEY_SEED its seed."""

import gc
import os
import random
import sys
import threading

from PySide6.QtCore import QPoint, QPointF, Qt, QThread
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QWidget,
)

from app.control.session import Session
from engine.commands import Advance
from engine.files.runs import save_run
from engine.simulation import Simulation
from engine.worlds import built_in_worlds
from tests.app.driver import PATIENCE

ACTIONS = int(os.environ.get("QBOARD_MONKEY", 1500))
SEED = int(os.environ.get("QBOARD_MONKEY_SEED", 0))
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
KEYS = ["Space", "PageDown", "PageUp", "Up", "Down", "Left", "Right", "Escape", "Return", "Tab", "Backspace", "Delete"]
KEYS += ["J", "P", "S", "E", "U", "A", "I", "1", "2", "Plus", "Minus", "Period"]
TYPED = ["0", "1", "0,5", "0.99", "3", "40", "1000", "-1", "1e9", "1/3", "", "x", "<b>"]


class Monkey:
    def __init__(self, driver, files):
        self.driver = driver
        self.window = driver.window
        self.files = files
        self.random = random.Random(SEED)
        self.tricks = {
            self.trigger: 22,
            self.click: 14,
            self.key: 16,
            self.slide: 8,
            self.type: 6,
            self.choose: 4,
            self.tab: 4,
            self.poke: 18,
            self.open: 2,
            self.resize: 0.2,
        }

    def act(self):
        popup = QApplication.activePopupWidget()
        modal = QApplication.activeModalWidget()
        self.root = popup or modal or self.window
        others = [w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not self.window]
        if self.root is self.window and others and self.random.random() < 0.5:
            self.root = self.random.choice(others)
        if isinstance(self.root, QMenu):
            action = self.any([action for action in self.root.actions() if action.objectName() != "quit"])
            self.root.close()
            return action and action.trigger()
        if isinstance(self.root, QFileDialog) or (self.root is not self.window and self.random.random() < 0.15):
            return self.root.close()
        return self.random.choices(list(self.tricks), self.tricks.values())[0]()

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
            action.trigger()

    def click(self):
        if button := self.widget(QAbstractButton):
            QTest.mouseClick(button, LEFT)

    def key(self):
        QTest.keyClick(self.root.focusWidget() or self.root, Qt.Key[f"Key_{self.random.choice(KEYS)}"])

    def slide(self):
        if slider := self.widget(QSlider):
            slider.setValue(self.random.choice([0, slider.maximum(), self.random.randint(0, slider.maximum())]))

    def type(self):
        if box := self.widget(self.random.choice([QAbstractSpinBox, QLineEdit])):
            box.setFocus()
            box.selectAll()
            QTest.keyClicks(box, self.random.choice(TYPED))
            QTest.keyClick(box, Qt.Key.Key_Return)

    def choose(self):
        if (choice := self.widget(QComboBox)) and choice.count():
            choice.setCurrentIndex(index := self.random.randrange(choice.count()))
            choice.activated.emit(index)

    def tab(self):
        if tabs := self.widget(QTabBar):
            QTest.mouseClick(tabs, LEFT, PLAIN, self.point(tabs))

    def poke(self):
        """Click, drag, scroll or right-click wherever the pointer happens to be."""
        spot = self.point(self.root)
        widget = self.root.childAt(spot) or self.root
        here = widget.mapFrom(self.root, spot)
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
        self.window.open(self.random.choice(self.files))

    def resize(self):
        self.window.resize(*self.random.choice([(800, 560), (1024, 768), (1366, 768), (1920, 1080)]))


def files_to_open(folder):
    run = Simulation.of("lecture-2")
    run.do(Advance(episodes=3))
    save_run(run, folder / "run.qboard")
    texts = {
        "endless.toml": 'map = "S ."',
        "bad.toml": "map = 3",
        "bad.qboard": "PK",
        "big.toml": f'map = """{("." * 150 + chr(10)) * 150}"""',
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    others = ["gym:FrozenLake-v1", "gym:Taxi-v4", "nowhere"]
    return [*built_in_worlds(), *others, *(folder / name for name in (*texts, "run.qboard"))]


def test_a_monkey_breaks_nothing(lecturer, qtbot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = lecturer.window
    threads = set(threading.enumerate())
    monkey = Monkey(lecturer, files_to_open(tmp_path))
    widgets = []
    for done in range(1, ACTIONS + 1):
        monkey.act()
        lecturer.pause(0.001)
        if done % 250 == 0:  # whatever it has started, Stop must end
            lecturer.trigger("stop")
            lecturer.playback.stop()
            lecturer.wait()
            assert not lecturer.crashes, (done, lecturer.crashes[0])
            gc.collect()
            widgets.append(len(window.findChildren(QWidget)))
            print(done, "actions:", widgets[-1], "widgets,", sys.getallocatedblocks(), "blocks", flush=True)
    assert widgets[-1] < 1500, widgets
    for other in QApplication.topLevelWidgets():
        other.close()
    assert not [session for session in window.findChildren(Session) if session._worker.isRunning()]
    assert not [thread for thread in window.findChildren(QThread) if thread.isRunning()]

    def none_is_left():
        assert [thread for thread in set(threading.enumerate()) - threads if not thread.name.startswith("Dummy")] == []

    qtbot.waitUntil(none_is_left, timeout=PATIENCE * 1000)  # one that is compiling cannot be stopped
