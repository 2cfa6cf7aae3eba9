"""Adds the lesson screen to the window, and takes a page to the screen where it can be tried."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.board.scene import BoardItem
from app.context import AppContext
from app.lessons.editor.feature import LessonEditorFeature
from app.lessons.reloading import Reloading
from app.widgets.actions import ActionSpec
from engine.formula.pseudo_code import Stage
from engine.i18n import N_

if TYPE_CHECKING:
    from app.lessons.screen import LessonScreen
    from engine.lessons.page import Page

SCREEN = "lesson"
_TRY_TIP = N_("Open this page's moment with every control. The lesson waits on its page.")
_BACK_TIP = N_("Go back to the page that the lesson is waiting on (Page Down).")
_LEAVE_TIP = N_("Leave the lesson, and go on from here by yourself.")


class LessonFeature(QObject):
    """Registers the lesson screen, which is imported and built on first use, to keep the start quick."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.controller = context.lesson_controller
        self.screen: LessonScreen | None = None
        context.screens.add(SCREEN, N_("Lesson"), self._build)
        context.actions.add(
            "lessons",
            [
                ActionSpec("try_page", N_("Try it here"), self._try_page, keys="Ctrl+Shift+T", tip=_TRY_TIP),
                ActionSpec("resume_lesson", N_("Back to the lesson"), self._show, keys="Ctrl+L", tip=_BACK_TIP),
                ActionSpec("leave_lesson", N_("Free play"), self._leave, tip=_LEAVE_TIP),
            ],
        )
        self.editor = LessonEditorFeature(context, self.open_page)
        self.reloading = Reloading(context)
        context.screens.offer(context.actions["resume_lesson"], "presentation")
        context.screens.switched.connect(self._follow_screen)
        context.opener.opened.connect(self._forget_trial)
        self.controller.wants_screen.connect(self._show)
        self.controller.turned.connect(self._enable)
        self.controller.given_up.connect(self._leave_screen)
        self._opening = False  # a page's moment is on its way to the learning screen
        self._enable()

    def _build(self) -> "LessonScreen":
        from app.lessons.screen import LessonScreen

        self.screen = LessonScreen(self.context)
        return self.screen

    def _show(self) -> None:
        if self.controller.lesson is not None:
            self.context.banner.clear_refusal()
            self.context.screens.go_to(SCREEN)

    def _follow_screen(self) -> None:
        self.controller.set_on_show(self.context.screens.current_name == SCREEN)
        self._enable()

    def _enable(self) -> None:
        actions = self.context.actions
        controller = self.controller
        page = controller.page
        actions["try_page"].setEnabled(controller.on_show and page is not None and page.moment is not None)
        actions["leave_lesson"].setEnabled(controller.lesson is not None)
        actions["resume_lesson"].setVisible(controller.lesson is not None and not controller.on_show)

    def _leave(self) -> None:
        if self.controller.on_show:
            self._try_page()
        self.controller.leave()
        self._leave_screen()

    def _leave_screen(self) -> None:
        if self.context.screens.current_name == SCREEN:
            self.context.screens.go_to_board()

    def _try_page(self) -> None:
        page = self.controller.page
        if page is not None and page.moment is not None:
            self.open_page(page)
            self.controller.on_trial = True

    def open_page(self, page: "Page") -> None:
        """Open a page's moment with every control."""
        assert page.moment is not None
        if page.plan is not None:
            self.controller.trying_comparison.emit(page)
        else:
            self._opening = True
            self.controller.trying_run.emit(page.moment)
            self.context.opener.open_moment(page.moment, lambda: self._show_as(page))

    def _show_as(self, page: "Page") -> None:
        """Give the learning screen the page's view, stage and selection."""
        from engine.lessons.subjects.board import Update
        from engine.lessons.subjects.registry import board_of
        from engine.lessons.subjects.weights import Batch

        view_state = self.context.view_state
        board = board_of(page.subject)
        stage = Stage.UPDATE
        if board and not page.revealed:
            stage = board.stage
        view_state.change(
            view=board.view if board else "policy",
            stage=stage,
            asking=page.step.ask and not page.revealed,
            truth_hidden=not page.shows_truth,
        )
        if isinstance(page.subject, Update):
            view_state.single_out_last_step()
        if board and board.selected:
            view_state.select(BoardItem(*board.selected))
            self.context.learn.show_history()
            self.controller.showing_selection.emit(page)
        if isinstance(page.subject, Batch):
            self.context.learn.show_batch()

    def _forget_trial(self) -> None:
        """Another run has been opened, for which the page's way of looking was not meant."""
        if self._opening:
            self._opening = False
        elif self.controller.on_trial or self.context.view_state.truth_hidden:
            self.controller.on_trial = False
            self.context.view_state.change(view="q", truth_hidden=False)
