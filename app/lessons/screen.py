"""The lesson screen: the page, and under it a slim row of controls that a presentation does without."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu, QProgressBar

from app.board.drawing import Drawing
from app.board.pages.painter import PAGE_SIZE, paint_page
from app.context import AppContext
from app.export.handouts import LESSON_EXPORTS
from app.lessons.canvas import PageCanvas
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.buttons import icon_button, menu_button, primary_button, quiet_button
from app.widgets.layout import column, container, row
from engine.i18n import N_, tr
from engine.lessons.page import Page

_WAIT_MS = 300  # after which a page that is still being played says so
_HAND_OUT_TIP = N_("Write the lesson as a web page for the students, or as PDF slides.")
_TURNS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Space: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}


class LessonScreen(ScreenWidget):
    """Shows the page that the lesson controller is on."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.controller = context.lesson_controller
        self.canvas = PageCanvas()
        self.canvas.setObjectName("page")
        self.waiting = set_texts(QProgressBar(self.canvas, maximum=0, textVisible=False), name=N_("Preparing the page"))
        self.waiting.hide()
        self._wait_timer = QTimer(self, singleShot=True, interval=_WAIT_MS)
        self._wait_timer.timeout.connect(self.waiting.show)
        self.previous = icon_button("chevron-left")
        set_texts(self.previous, N_("Previous page"), N_("The page before (Page Up)."), N_("Previous page"))
        self.following = set_texts(
            primary_button(icon="chevron-right"), N_("Next page"), N_("The next page (Page Down).")
        )
        self.previous.clicked.connect(context.actions["page_up"].trigger)
        self.following.clicked.connect(context.actions["page_down"].trigger)
        self.try_it = quiet_button(context.actions["try_page"], "mouse-pointer-click")
        self.edit = quiet_button(context.actions["edit_lesson"], "pencil")
        handouts = QMenu(self)
        handouts.addActions([context.actions[name] for name in LESSON_EXPORTS])
        self.hand_out = set_texts(menu_button(handouts, icon="save"), N_("Hand out"), _HAND_OUT_TIP)
        self.controls = container(
            row(self.try_it, self.edit, self.hand_out, None, self.previous, self.following, spacing=theme.GAP)
        )
        self.setLayout(column((self.canvas, 1), self.controls, spacing=theme.GAP))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.controller.turned.connect(self._show_page)
        self.present(context.appearance.presenting)
        self._show_page()

    def present(self, presenting: bool) -> None:
        super().present(presenting)
        self.controls.setVisible(not presenting)

    def figures(self) -> dict[str, Callable[[], Drawing]]:
        page = self.canvas.page
        if page is None:
            return {}
        return {tr("This page"): lambda: Drawing(PAGE_SIZE, partial(_paint, page))}

    def refresh(self) -> None:
        """Follow the language."""
        lesson = self.controller.lesson
        page = self.controller.page
        self.setWindowTitle(lesson.title if lesson else "")
        self.canvas.setAccessibleName(page.caption if page else "")
        self.canvas.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if pages := _TURNS.get(Qt.Key(event.key())):
            self.controller.turn(pages)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.waiting.setGeometry(0, 0, self.width(), theme.TIGHT)

    def _show_page(self) -> None:
        controller = self.controller
        page = controller.page
        shown = self.canvas.page
        if page is not shown:
            goes_back = page is not None and shown is not None and shown.number == page.number + 1
            self.canvas.show_page(page, animated=not goes_back)
        if not controller.waiting:
            self._wait_timer.stop()
            self.waiting.hide()
        elif not self._wait_timer.isActive():
            self._wait_timer.start()
        self.previous.setEnabled(controller.can_turn(-1))
        self.following.setEnabled(controller.can_turn(1))
        self.refresh()


def _paint(page: Page, painter: QPainter, rect: QRectF) -> None:
    paint_page(painter, rect, page)
