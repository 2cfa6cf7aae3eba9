"""Adds the writing of lessons to the Lessons menu. Nothing else of it shows until a lesson has been begun."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from app.context import AppContext
from app.lessons.editor.drafts import Draft, DraftFile, abandoned
from app.preferences import preferences
from app.screens.switcher import title_in
from app.style.retranslation import menu_text, set_texts
from app.widgets.actions import ActionSpec
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.resources import built_in_lessons

if TYPE_CHECKING:
    from app.lessons.editor.screen import LessonEditScreen
    from engine.lessons.page import Page

SCREEN = "lesson-editor"
_ADD_TIP = N_("Make this moment a page of your own lesson.")
_EDIT_TIP = N_("Change this lesson's pages. A built-in lesson is copied first.")


class LessonEditorFeature(QObject):
    """Registers the editor's screen, which is imported and built on first use, to keep the start quick."""

    def __init__(self, context: AppContext, open_page: "Callable[[Page], None]") -> None:
        super().__init__(context.window)
        self.context = context
        self.open_page = open_page
        self._screen: LessonEditScreen | None = None
        actions = context.actions
        context.screens.add(SCREEN, N_("Your lesson"), lambda: self.screen)
        actions.add(
            "lessons",
            [
                ActionSpec("new_lesson", N_("New lesson"), self._new, tip=N_("Make a lesson by playing it.")),
                ActionSpec("add_page", N_("Add as a page"), self._add_page, keys="Ctrl+Shift+A", tip=_ADD_TIP),
                ActionSpec("edit_lesson", N_("Edit this lesson"), self._edit_given, tip=_EDIT_TIP),
                ActionSpec("own_lesson", N_("Back to your pages"), self._show, keys="Ctrl+Shift+L"),
            ],
        )
        actions.submenu("lessons", "copy_lesson", N_("Start from a copy of")).aboutToShow.connect(self._list_lessons)
        actions.submenu("lessons", "lesson_drafts", N_("Unsaved lessons")).aboutToShow.connect(self._list_drafts)
        self._discarding = QMenu(context.window)
        set_texts(self._discarding.menuAction(), N_("Discard"))
        self.offer = set_texts(QAction(self, visible=False), N_("Add as a page"), _ADD_TIP)
        self.offer.triggered.connect(actions["add_page"].trigger)
        context.screens.offer(self.offer, "plus")
        context.screens.switched.connect(self._enable)
        context.lesson_controller.turned.connect(self._enable)
        context.closed.connect(self._close)
        QTimer.singleShot(400, self, self._offer_draft)
        self._enable()

    @property
    def screen(self) -> "LessonEditScreen":
        """The editor's screen, which need not be on show."""
        if self._screen is None:
            from app.lessons.editor.screen import LessonEditScreen

            self._screen = LessonEditScreen(self.context, self.open_page)
            self._screen.setParent(self.context.window)
            self._screen.controller.left_unsaved.connect(self._tell_where)
            self._screen.controller.changed.connect(self._enable)
            self._screen.adding.added.connect(self._word_new_page)
        return self._screen

    @property
    def _has_lesson(self) -> bool:
        return self._screen is not None and bool(self._screen.controller.document.pages)

    def _enable(self) -> None:
        context = self.context
        has_moment = context.screens.current.playback is not None
        context.actions["add_page"].setEnabled(has_moment)
        context.actions["edit_lesson"].setEnabled(context.lesson_controller.lesson is not None)
        context.actions["own_lesson"].setEnabled(self._has_lesson)
        self.offer.setVisible(has_moment and self._has_lesson and context.lesson_controller.lesson is None)

    def _show(self) -> None:
        self.context.screens.go_to(SCREEN)
        self.context.lesson_controller.leave()

    def _switch(self, action: Callable[[], None]) -> None:
        if self.screen.controller.attempt(action):
            self._show()

    def _new(self) -> None:
        self._switch(partial(self.screen.controller.new, with_title_page=True))
        self.screen.title.setFocus()
        self.screen.title.selectAll()

    def _add_page(self) -> None:
        if not self._has_lesson:
            self.screen.controller.new(with_title_page=False)
        self.screen.adding.add_page()

    def _word_new_page(self) -> None:
        if len(self.screen.controller.document.pages) == 1:
            self.screen.controller.stack.clear()  # a lesson has at least one page
        self._show()
        self.screen.form.caption.setFocus()

    def _edit_given(self) -> None:
        """If the lesson has unsaved edits, here or in a draft, those are what is edited."""
        lesson = self.context.lesson_controller.lesson
        number = self.context.lesson_controller.number
        controller = self.screen.controller
        if lesson is None:
            return
        drafts = [path for path, draft in abandoned().items() if draft.path == lesson.path]
        is_in_hand = lesson is self.screen.given or (controller.path == lesson.path and controller.unsaved)
        if is_in_hand:
            self._switch(partial(controller.select, number))
        elif drafts:
            self._restore(drafts[0])
        else:
            self._switch(partial(controller.open_file, lesson.path, number))

    def _copy(self, path: Path) -> None:
        self._switch(partial(self.screen.controller.open_file, path))

    def _restore(self, path: Path) -> None:
        self._switch(partial(self.screen.controller.restore, path))

    def _list_lessons(self) -> None:
        menu = self.context.actions.menus["copy_lesson"]
        menu.clear()
        for path in built_in_lessons().values():
            menu.addAction(menu_text(title_in(path)), partial(self._copy, path))

    def _list_drafts(self) -> None:
        menu = self.context.actions.menus["lesson_drafts"]
        menu.clear()
        self._discarding.clear()
        for path, draft in abandoned().items():
            text = menu_text(draft.description)
            menu.addAction(text, partial(self._restore, path))
            self._discarding.addAction(text, partial(self._discard, path))
        if menu.isEmpty():
            menu.addAction(tr("Nothing yet")).setEnabled(False)
        else:
            menu.addSeparator()
            menu.addMenu(self._discarding)

    def _discard(self, path: Path) -> None:
        """The lesson's own file, if it has one, is left as it is."""
        try:
            draft = DraftFile(path).discard()
        except InputError as error:
            self.context.banner.refuse(str(error))
        else:
            text = tr("Your unsaved edits of {name} were discarded.", name=draft.title)
            self.context.banner.inform(text, tr("Keep them"), partial(self._keep, draft))

    def _keep(self, draft: Draft) -> None:
        file = DraftFile()
        try:
            file.write(draft)
        except InputError as error:
            self.context.banner.refuse(str(error), tr("Keep them"), partial(self._keep, draft))
        else:
            self._tell_where(draft.title, file.path)
        finally:
            file.release()

    def _tell_where(self, title: str, draft: Path) -> None:
        text = tr("Your edits of {name} are kept under Lessons ▸ Unsaved lessons.", name=title)
        self.context.banner.inform(text, tr("Go back to them"), partial(self._restore, draft))

    def _offer_draft(self) -> None:
        """The newest is offered once. It goes before a kept run, which whoever makes a lesson leaves behind too."""
        banner = self.context.banner
        only_offers = not banner.refusing and not banner.offer.isHidden()
        if self._screen is not None or not (banner.isHidden() or only_offers):
            return
        for path, draft in list(abandoned().items())[:1]:
            if draft.time.isoformat() != preferences().value("offered_lesson"):
                preferences().setValue("offered_lesson", draft.time.isoformat())
                self._tell_where(draft.title, path)

    def _close(self) -> None:
        if self._screen is not None:
            self._screen.controller.close()
