"""The window: wiring only."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QLayout, QMainWindow

from app.actions import Actions, Entry
from app.appearance import Appearance
from app.chase.feature import Chase
from app.collector import Collector
from app.compare.feature import Comparing
from app.conductor import Conductor
from app.desk import Desk
from app.editor.feature import Editor
from app.export.menus import ExportMenus
from app.files.menu import FileMenu
from app.help import Help
from app.homework.menu import Homework
from app.opening import Opener
from app.panels.banner import Banner
from app.panels.layout import boxed, column
from app.running import RunMenu
from app.screens.learn import LearnScreen
from app.screens.switcher import Switcher
from app.session import Session
from app.showing import Showing
from app.truth.feature import TruthFeature
from app.tutor import Tutor
from engine.words import phrase
from engine.worlds import Source


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("qboard")
        self.resize(1024, 768)
        self.setMinimumSize(800, 480)
        appearance, actions, banner = Appearance(self), Actions(self), Banner()
        session = Session(self)
        showing = Showing(session)
        conductor = Conductor([showing], self)
        tutor = Tutor(conductor)
        opener = Opener(conductor, tutor)
        self.run_menu = RunMenu(actions, opener)
        learn = LearnScreen(conductor, tutor, actions)
        switcher = Switcher(learn, opener, actions.menus["lessons"])
        self.desk = Desk(
            self, self.closed, actions, appearance, banner, session, showing, conductor, tutor, opener, learn, switcher
        )
        layout = column(switcher, banner, (switcher.stack, 1), margin=6)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)  # large type must not keep the window large
        self.setCentralWidget(boxed(layout))
        self._plug_in_features()
        appearance.add_actions(actions)
        Help(self.desk)
        actions.add("file", [Entry("quit", phrase("Quit"), self.close, "Ctrl+Q")])
        actions.add(
            None, [Entry("escape", phrase("Stop, close a message, or leave presentation mode"), self._escape, "Esc")]
        )
        self._connect()
        switcher.refresh()
        learn.setFocus()

    def _connect(self) -> None:
        desk = self.desk
        desk.session.refused.connect(desk.banner.refuse)
        desk.session.crashed.connect(desk.banner.crash)
        desk.opener.opened.connect(desk.banner.clear_refusal)
        desk.switcher.switched.connect(self._drive_current_screen)
        desk.appearance.presenting_changed.connect(self._present)
        self.closed.connect(Collector(self, lambda: desk.session.busy).finish)
        self._drive_current_screen()

    def _plug_in_features(self) -> None:
        """Each adds its own menus, tabs, stages or screens, in this order."""
        self.files = FileMenu(self.desk)
        self.exports = ExportMenus(self.desk)
        self.homework = Homework(self.desk)
        self.truth = TruthFeature(self.desk)
        self.chase = Chase(self.desk)
        self.comparing = Comparing(self.desk)
        self.editor = Editor(self.desk)

    def open(self, source: Source) -> None:
        """Show a world, a saved run or a lesson. It never asks a question; a refusal appears in the banner."""
        self.desk.opener.open(source)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.desk.conductor.stop()
        for session in self.findChildren(Session):
            session.close()
        self.closed.emit()

    def _drive_current_screen(self) -> None:
        self.run_menu.drive(self.desk.switcher.current)

    def _present(self, presenting: bool) -> None:
        self.desk.switcher.setVisible(not presenting)
        for screen in set(self.desk.switcher.screens.values()):
            screen.present(presenting)

    def _escape(self) -> None:
        desk = self.desk
        if desk.actions["stop"].isEnabled():
            desk.actions["stop"].trigger()
        elif desk.banner.isVisible():
            desk.banner.hide()
        else:
            desk.appearance.present(False)
