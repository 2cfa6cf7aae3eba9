"""The screen for one learner: the board and its explanation on the left, controls and plots on the right.

Cat & Mouse is this screen with another stage. Features plug in with `add_stage`, `add_strip` and `add_tab`.
"""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from app.board.canvas import Canvas
from app.control.lesson_controller import LessonController
from app.control.playback import Playback
from app.panels.backup import BackupDiagram
from app.panels.code import PseudoCode
from app.panels.controls import Controls
from app.panels.curves import Curves, ValueHistory
from app.panels.legend import Legend
from app.panels.lesson import LessonBar, LessonTable
from app.panels.timeline import TimelineBar
from app.panels.update import UpdatePanel
from app.screens.manual_control import ManualControl
from app.screens.screen import Screen
from app.style import theme
from app.widgets.actions import Actions
from app.widgets.layout import boxed, column, row
from engine.i18n import N_, tr
from engine.process.snapshot import Snapshot

Wanted = Callable[[Snapshot], bool]
_NARROWEST_SIDE = 300  # pixels; the style pads tabs and buttons by the same however small the type
_SHORT = 500  # pixels of height, below which there is room for the tabs or the curves but not both


class LearnScreen(Screen):
    playback: Playback
    pager: LessonController

    def __init__(self, playback: Playback, lesson_controller: LessonController, actions: Actions) -> None:
        super().__init__()
        self.playback = playback
        self.pager = lesson_controller
        self.view_state = playback.view_state
        self.stages = QStackedWidget()
        self.strips = QStackedWidget()
        self.tabs = QTabWidget()
        self._wanted: dict[QWidget, Wanted] = {}
        self._tall: set[QWidget] = set()
        self._tab_titles: dict[QWidget, str] = {}
        self.canvas = Canvas()
        self.update_panel = UpdatePanel(self.view_state)
        self.manual_control = ManualControl(playback, self.canvas)
        self.legend = Legend(self.view_state, actions)
        self.timeline = TimelineBar(playback, actions)
        self.controls = Controls(playback, actions)
        self.curves = Curves(self.view_state)
        self.lesson_bar = LessonBar(lesson_controller, actions)
        self.lesson_table = LessonTable(lesson_controller)
        self._add_panels()
        self.side = boxed(column(self.controls, (self.tabs, 10), (self.curves, 10), None))
        self.board = column((self.stages, 1), self.legend, spacing=0)
        left = column((self.board, 1), self.strips, self.timeline)
        self.setLayout(column(self.lesson_bar, (row((left, 1), self.side, spacing=8), 1)))
        self.setFocusProxy(self.canvas)
        self.view_state.changed.connect(self._follow)
        self.view_state.glided.connect(self._redraw)
        self.canvas.clicked.connect(self.show_history)
        lesson_controller.turned.connect(self._turned)
        self.refresh()

    def _add_panels(self) -> None:
        self.backup, self.code = BackupDiagram(self.view_state), PseudoCode(self.view_state)
        self.history = ValueHistory(self.view_state)
        self.add_stage(self.canvas, lambda _: True)
        self.add_strip(self.update_panel, lambda _: True)
        self.add_tab(self.lesson_table, N_("Table"), lambda _: self.pager.has_table, tall=True)
        self.add_tab(self.backup, N_("Backup"), lambda snapshot: not snapshot.settings.rule.plans)
        self.add_tab(self.code, N_("Code"), lambda snapshot: not (snapshot.settings.rule.plans or self.pager.has_table))
        self.add_tab(self.history, N_("History"))
        self.tabs.setTabVisible(0, False)
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def add_stage(self, widget: QWidget, wanted: Wanted) -> None:
        """Something to show in the board's place. Of those that are wanted, the last added is shown."""
        self._wanted[widget] = wanted
        self.stages.addWidget(widget)

    def add_strip(self, widget: QWidget, wanted: Wanted) -> None:
        """Something to show in the update panel's place."""
        self._wanted[widget] = wanted
        self.strips.addWidget(widget)

    def add_tab(self, widget: QWidget, title: str, wanted: Wanted = lambda _: True, tall: bool = False) -> None:
        """A tall one takes the learning curves' room too."""
        self._tall |= {widget} if tall else set()
        self._wanted[widget] = wanted
        self._tab_titles[widget] = title
        self.tabs.addTab(widget, tr(title))

    def present(self, presenting: bool) -> None:
        super().present(presenting)
        self.controls.present(presenting)
        for part in (self.timeline, self.curves, self.legend.buttons, self.lesson_bar.buttons, self.tabs.tabBar()):
            part.setVisible(not presenting)
        self.refresh()

    def refresh(self) -> None:
        self.side.setFixedWidth(theme.em(16.5) if self.presenting else max(theme.em(23.5), _NARROWEST_SIDE))
        self.strips.setFixedHeight(theme.em(9.7) + 6)
        self.tabs.tabBar().setFont(theme.font(theme.em(0.88)))
        for widget, title in self._tab_titles.items():
            self.tabs.setTabText(self.tabs.indexOf(widget), tr(title))
        self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.manual_control.press(event):
            super().keyPressEvent(event)

    def _follow(self) -> None:
        if (snapshot := self.view_state.snapshot) is None:
            return
        for stack in (self.strips, self.stages):
            shown = [widget for widget, wanted in self._wanted.items() if widget.parent() is stack and wanted(snapshot)]
            stack.setCurrentWidget(shown[-1])
        if self.focusProxy() is not shown[-1]:
            self.setFocusProxy(shown[-1])
        for widget in self._tab_titles:
            if (wanted := self._wanted[widget](snapshot)) != self.tabs.isTabVisible(index := self.tabs.indexOf(widget)):
                self.tabs.setTabVisible(index, wanted)
                if wanted and widget is self.backup:
                    self.tabs.setCurrentWidget(widget)
        self._share_the_side()
        self._redraw()

    def _share_the_side(self) -> None:
        """The curves give way to a tab that needs the height. A presentation shows a tab only where it is the point."""
        tab = self.tabs.currentWidget()
        taught = self.pager.lesson is not None and tab in (self.backup, self.lesson_table)
        self.curves.setVisible(not (self.presenting or tab in self._tall or self.height() < _SHORT))
        self.tabs.setVisible(not self.presenting or bool(self.view_state.selected) or tab is self.code or taught)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_the_side()

    def _redraw(self) -> None:
        self.canvas.show_scene(self.view_state.moving_scene() if self.stages.currentWidget() is self.canvas else None)

    def show_history(self) -> None:
        if self.view_state.selected and self.tabs.currentWidget() in (self.backup, self.code, self.lesson_table):
            self.tabs.setCurrentWidget(self.history)

    def _turned(self) -> None:
        self._follow()
        if (page := self.pager.page) is not None and page.step.bellman is None:
            table = self.lesson_table if self.pager.has_table else self.backup
            self.tabs.setCurrentWidget(self.history if page.selected else table)
