import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from app.main_window import MainWindow
from app.preferences import preferences

PATIENCE = 60_000  # ms; the first use of a loop compiles it


class Lecturer:
    """Uses the window as a person does, and waits as a person would."""

    def __init__(self, window, qtbot):
        self.window = window
        self.context = window.context
        self.qtbot = qtbot

    @property
    def snapshot(self):
        return self.context.session.snapshot

    def wait(self, condition=lambda: True):
        self.qtbot.waitUntil(lambda: not self.context.session.busy and bool(condition()), timeout=PATIENCE)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def open(self, source):
        self.window.open(source)
        self.wait()

    def do(self, action, times=1):
        for _ in range(times):
            self.context.actions[action].trigger()
            self.wait()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, modifier)
        self.wait()

    def find(self, name):
        found = self.window.findChildren(QWidget, name)
        return next((widget for widget in found if widget.isVisible()), found[0])

    def type(self, name, text):
        box = self.find(name)
        box.setFocus()
        box.selectAll()
        self.qtbot.keyClicks(box, text)
        self.qtbot.keyClick(box, Qt.Key.Key_Return)
        self.wait()

    def pick(self, path):
        """Answer the file dialog, once it is there."""

        def shown():
            return [dialog for dialog in self.window.findChildren(QFileDialog) if dialog.isVisible()]

        self.until(shown)
        shown()[0].findChild(QWidget, "fileNameEdit").setText(str(path))
        shown()[0].accept()

    def configure(self, **changes):
        self.context.playback.configure(changes)
        self.wait()

    def count(self, name):
        return int("".join(filter(str.isdigit, self.find(name).text())))

    @property
    def message(self):
        return self.context.banner.label.text() if self.context.banner.isVisible() else ""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Preferences and kept work go to a folder of the test's own."""
    monkeypatch.setenv("QBOARD_HOME", str(tmp_path / "home"))
    preferences().setValue("language", "en")
    return tmp_path / "home"


@pytest.fixture
def launch(qtbot):
    """Opens a window. A test fails if the worker meets an unexpected error."""
    windows = []
    crashes = []

    def open_window():
        window = MainWindow()
        windows.append(window)
        window.context.session.crashed.connect(crashes.append)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        lecturer = Lecturer(window, qtbot)
        lecturer.crashes = crashes
        lecturer.wait()
        return lecturer

    yield open_window
    for window in windows:
        window.close()
        window.deleteLater()
    assert not crashes, crashes[0]


@pytest.fixture
def lecturer(launch):
    return launch()
