"""The screen on which a lesson is written: its strip of pages, the page in hand, and that page's form."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu

from app.context import AppContext
from app.lessons.editor.adding import Adding
from app.lessons.editor.boxes import LineBox
from app.lessons.editor.controller import LessonEditController
from app.lessons.editor.files import LessonFiles
from app.lessons.editor.form import PageForm
from app.lessons.editor.preview import PagePreview
from app.lessons.editor.previews import Previews
from app.lessons.editor.strip import Strip
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.banner import Refusals
from app.widgets.buttons import Look, icon_button, menu_button, primary_button, quiet_button
from app.widgets.card import Card
from app.widgets.layout import column, container, row
from engine.core.work import Work, paced
from engine.editing.lesson.document import LessonDocument
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.lessons.page import Page
from engine.lessons.player import Lesson

_GIVE_TIP = N_("Show the lesson from its first page, as the class will see it.")
_OPEN_TIP = N_("Open this page's moment with every control, to play on to the next page.")


class LessonEditScreen(ScreenWidget):
    """Wiring and layout. `open_page` opens a page's moment on the screen where it can be played on."""

    def __init__(self, context: AppContext, open_page: Callable[[Page], None]) -> None:
        super().__init__()
        self.context = context
        self.open_page = open_page
        self.controller = LessonEditController(self)
        self.previews = Previews(self.controller)
        self.files = LessonFiles(self.previews, context.banner)
        self.adding = Adding(context, self.previews)
        self.saver = self.files
        self.undo_stack = self.controller.stack
        self.clicker = self._turn
        self.strip = Strip(self.previews)
        self.preview = PagePreview()
        self.form = PageForm(self.previews)
        self._shown: object = None  # what the preview was last given
        self.given: Lesson | None = None  # the lesson as it was last given from here
        self.side = container(column((self.strip, 1), self._page_buttons(), spacing=theme.TIGHT))
        work = column((self.preview, 1), Card(column(self.form)), spacing=theme.GAP)
        body = row(self.side, spacing=theme.TIGHT)
        body.addLayout(work, 1)
        self.setLayout(column(self._toolbar(), (container(body), 1), spacing=theme.GAP))
        self.setFocusProxy(self.strip)
        context.session.relay(self.previews.session, self.files.session)
        self.refusals = Refusals(context.banner)
        self.controller.refused.connect(self.refusals.show)
        self.controller.opened.connect(self.refusals.withdraw)
        self.controller.stack.indexChanged.connect(self.refusals.withdraw)
        self.preview.picked.connect(self.form.insert_field)
        self.previews.changed.connect(self.refresh)
        self.controller.opened.connect(self._forget_given)
        self.controller.stack.indexChanged.connect(self._enable_undo)

    def _toolbar(self) -> Card:
        actions = self.context.actions
        self.title = LineBox(N_("The lesson's title"))
        self.title.setObjectName("lesson_title")
        self.title.textEdited.connect(self.controller.set_title)
        self.play_on = set_texts(quiet_button(icon="mouse-pointer-click"), N_("Play on from here"), _OPEN_TIP)
        self.play_on.clicked.connect(self._play_on)
        self.give = set_texts(primary_button(icon="play"), N_("Give the lesson"), _GIVE_TIP)
        self.give.setObjectName("give_lesson")
        self.give.clicked.connect(self._give)
        undo = icon_button("undo-2", actions["undo"])
        redo = icon_button("redo-2", actions["redo"])
        save = quiet_button(actions["save"], "save")
        parts = row((self.title, 1), undo, redo, save, self.play_on, self.give, spacing=theme.GAP)
        return Card(parts, padding=theme.GAP)

    def _page_buttons(self) -> Card:
        controller = self.controller
        self.duplicate = self._page_action(N_("Duplicate the page"), "Ctrl+D", controller.duplicate_page)
        self.delete = self._page_action(N_("Delete the page"), "Del Backspace", controller.delete_page)
        self._page_action(N_("Move the page up"), "Ctrl+Up", lambda: controller.move_page(controller.index - 1))
        self._page_action(N_("Move the page down"), "Ctrl+Down", lambda: controller.move_page(controller.index + 1))
        self.new_pages = QMenu(self)
        for text, callback in (
            (N_("A moment from the board…"), self._go_to_board),
            (N_("A title page"), partial(self._add_words, "title")),
            (N_("A page of text"), partial(self._add_words, "text")),
        ):
            set_texts(self.new_pages.addAction("", callback), text)
        add = menu_button(self.new_pages, look=Look.QUIET, icon="plus")
        set_texts(add, tip=N_("Add a page after this one."), name=N_("Add a page after this one."))
        return Card(row(add, None, icon_button("copy", self.duplicate), icon_button("trash-2", self.delete)), padding=2)

    def _page_action(self, text: str, keys: str, callback: Callable[[], None]) -> QAction:
        action = QAction(self)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: callback())
        self.strip.addAction(action)
        return set_texts(action, text)

    def refresh(self) -> None:
        """Follow the lesson, and the language."""
        controller = self.controller
        self.setWindowTitle(controller.title.replace("[*]", "") + "[*]")
        self.setWindowModified(controller.unsaved)
        self.title.show_text(controller.title)
        self.title.setFont(theme.font(theme.em(theme.LARGE), bold=True))
        if not controller.document.pages:
            return
        page = self.previews.page(controller.index)
        has_problem = bool(self.previews.outcome(controller.index).problem)
        shown = (has_problem, page and (page.subject, page.number, page.count, page.title))
        if shown != self._shown:
            self._shown = shown
            self.preview.show_page(page, dict(self.form.offers), has_problem=has_problem)
        self.delete.setEnabled(len(controller.document.pages) > 1)
        self.play_on.setEnabled(page is not None and page.moment is not None)

    def showEvent(self, event: QShowEvent) -> None:
        self._enable_undo()
        self.previews.go_on()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.side.setFixedWidth(max(theme.em(13), self.width() // 7))
        self.previews.go_on()

    def _enable_undo(self) -> None:
        if self.context.screens.current is self:
            self.context.actions["undo"].setEnabled(self.controller.stack.canUndo())
            self.context.actions["redo"].setEnabled(self.controller.stack.canRedo())

    def _forget_given(self) -> None:
        self.given = None

    def _turn(self, pages: int) -> None:
        self.controller.select(self.controller.index + pages)

    def _add_words(self, show: str) -> None:
        self.controller.attempt(partial(self.controller.add_page, {"show": show, "caption": ""}))
        self.form.caption.setFocus()

    def _go_to_board(self) -> None:
        self.context.screens.go_to_board()
        self.context.banner.inform_briefly(tr("Play up to the moment that you want, and press Add as a page."))

    def _play_on(self) -> None:
        if page := self.previews.page(self.controller.index):
            self.open_page(page)

    def _give(self) -> None:
        self.controller.write_draft()
        path = self.controller.state.base
        self.files.session.attempt(partial(_checked, self.controller.document, path), self._begin)

    def _begin(self, result: Lesson | InputError) -> None:
        if isinstance(result, InputError):
            self.refusals.show(str(result))
            return
        self.given = result
        self.context.lesson_controller.begin(result)
        if self.controller.path is not None and not self.controller.unsaved:
            self.context.lesson_controller.opened.emit(self.controller.path)


def _checked(document: LessonDocument, path: Path) -> Work[Lesson]:
    lesson = document.lesson(path)
    yield from paced(lesson.check())
    return lesson
