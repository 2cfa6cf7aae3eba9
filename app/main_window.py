"""The window: wiring only."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QLayout, QMainWindow

from app.bandit.feature import BanditFeature
from app.cat_and_mouse.feature import CatAndMouseFeature
from app.compare.feature import CompareFeature
from app.context import AppContext
from app.control.appearance import Appearance
from app.control.clicker import Clicker
from app.control.garbage_collector import GarbageCollector
from app.control.lesson_controller import LessonController
from app.control.opening import Opener
from app.control.playback import Playback
from app.control.session import Session
from app.control.view_state import ViewState
from app.editor.feature import Editor
from app.export.menus import ExportMenus
from app.files.menu import FileMenu
from app.gallery.feature import GalleryFeature
from app.help import Help
from app.homework.menu import Homework
from app.lessons.feature import LessonFeature
from app.screens.learn import LearnScreen
from app.screens.run_menu import RunMenu
from app.screens.switcher import Switcher
from app.screens.top_bar import GALLERY
from app.style import gil, theme
from app.truth.feature import TruthFeature
from app.widgets.actions import Actions, ActionSpec
from app.widgets.banner import Banner, Refusals
from app.widgets.layout import column, container
from engine.i18n import N_
from engine.worlds import Source


class MainWindow(QMainWindow):
    """Builds the parts of the window, and lets each feature plug itself in."""

    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("qboard")
        self.resize(1024, 768)
        self.setMinimumSize(800, 480)
        appearance = Appearance(self)
        actions = Actions(self)
        banner = Banner()
        session = Session(self)
        view_state = ViewState(session)
        playback = Playback([view_state], self)
        lesson_controller = LessonController(session)
        opener = Opener(playback, lesson_controller)
        self.run_menu = RunMenu(actions, opener)
        self.learn = LearnScreen(playback, actions)
        self.switcher = Switcher(self.learn, opener, self)
        self.context = AppContext(
            window=self,
            closed=self.closed,
            actions=actions,
            appearance=appearance,
            banner=banner,
            session=session,
            view_state=view_state,
            playback=playback,
            lesson_controller=lesson_controller,
            opener=opener,
            screens=self.switcher,
            learn=self.learn,
        )
        layout = column(self.switcher.bar, banner, (self.switcher.stack, 1), spacing=6)
        layout.setContentsMargins(theme.GAP, 0, theme.GAP, theme.GAP)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)  # large type must not keep the window large
        self._page = container(layout)
        self.setCentralWidget(self._page)
        self._plug_in_features()
        appearance.add_actions(actions)
        Help(self.context)
        actions.add("file", [ActionSpec("quit", N_("Quit"), self.close, keys="Ctrl+Q")])
        escape = ActionSpec("escape", N_("Stop, close a message, or leave presentation mode"), self._escape, keys="Esc")
        actions.add(None, [escape])
        self._connect()
        gil.claim_for_painting(self)
        self.learn.setFocus()

    def _connect(self) -> None:
        context = self.context
        refusals = Refusals(context.banner)
        context.session.refused.connect(refusals.show)
        context.playback.accepted.connect(refusals.withdraw)
        context.opener.table.connect(refusals.withdraw)
        context.session.crashed.connect(context.banner.crash)
        context.opener.opened.connect(context.banner.clear_refusal)
        self.switcher.informed.connect(context.banner.inform)
        self.switcher.switched.connect(self._drive_current_screen)
        self.switcher.bar.present.clicked.connect(context.actions["present"].trigger)
        self.switcher.bar.connect_gallery(context.actions[GALLERY])
        context.appearance.presenting_changed.connect(self._present)
        self.closed.connect(GarbageCollector(self, lambda: context.session.busy).finish)
        self.clicker = Clicker(context.actions, context.appearance)
        self._drive_current_screen()

    def _plug_in_features(self) -> None:
        """Each adds its own menus, tabs, boards or screens, in this order."""
        self.files = FileMenu(self.context)
        self.exports = ExportMenus(self.context)
        self.homework = Homework(self.context)
        self.truth = TruthFeature(self.context)
        self.cat_and_mouse = CatAndMouseFeature(self.context)
        self.bandit = BanditFeature(self.context)
        self.comparing = CompareFeature(self.context)
        self.editor = Editor(self.context)
        self.lessons = LessonFeature(self.context)
        self.gallery = GalleryFeature(self.context)

    def open(self, source: Source) -> None:
        """Show a world, a saved run or a lesson. It never asks a question; a refusal appears in the banner."""
        self.context.opener.open(source)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.context.playback.stop()
        for session in self.findChildren(Session):
            session.close()
        self.closed.emit()

    def _drive_current_screen(self) -> None:
        self.run_menu.drive(self.switcher.current)
        self.clicker.watch_popups()

    def _present(self, presenting: bool) -> None:
        self.switcher.bar.setVisible(not presenting)
        self._page.setContentsMargins(0, theme.GAP if presenting else 0, 0, 0)
        for screen in set(self.switcher.screens.values()):
            screen.present(presenting)

    def _escape(self) -> None:
        context = self.context
        if context.actions["stop"].isEnabled():
            context.actions["stop"].trigger()
        elif context.banner.isVisible():
            context.banner.hide()
        else:
            context.appearance.present(False)
