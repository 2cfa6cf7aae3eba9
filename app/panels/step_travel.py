"""In a slow step, the reward and the next value fly from the board into the sum, and the result flies back."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QObject, QPointF
from PySide6.QtWidgets import QWidget

from app.board.canvas import Canvas
from app.board.flight import Flight
from app.board.travel import Traveller, travellers
from app.control.view_state import ViewState
from app.panels.flights import FlightOverlay
from app.panels.formula import FormulaLabel
from app.style import theme
from engine.formula.pseudo_code import Stage

_MIN_TRAVEL_MS = 500  # in less time, the eye could not follow
_HURRIED_SECONDS = 0.3  # between steps
_MAX_HELD_ENTRIES = 100_000  # of a Q that is copied to show it as it was before the update
_WHOLE_STEP = {Stage.MOVE: (0.08, 0.44), Stage.LOOK_AHEAD: (0.24, 0.6), Stage.UPDATE: (0.66, 1.0)}  # leaves, lands
_ONE_STAGE = (0.1, 1.0)


class StepTravel(QObject):
    """Watches a view's steps, and flies their terms between the board on show and the labels of the update."""

    def __init__(self, screen: QWidget, view_state: ViewState, labels: Sequence[FormulaLabel]) -> None:
        super().__init__(screen)
        self.screen = screen
        self.view_state = view_state
        self.labels = labels
        self.overlay = FlightOverlay(screen)
        self._travellers: list[Traveller] = []  # one for each flight
        self._shown: tuple[object, int, Stage] = (None, 0, Stage.UPDATE)  # the world, the step and the stage
        self._stepped_at = 0.0
        self.overlay.advanced.connect(self._fade_terms)
        self.overlay.finished.connect(self._finish)
        view_state.changed.connect(self._follow)

    def _follow(self) -> None:
        view_state = self.view_state
        snapshot = view_state.snapshot
        if snapshot is None:
            return
        world, steps, stage = self._shown
        self._shown = (snapshot.world, snapshot.steps, view_state.stage)
        if self._shown == (world, steps, stage) and not view_state.asking:
            if self.overlay.flights:
                self._hold_board()
            return
        self.overlay.stop()
        hurried = False
        if snapshot.steps == steps + 1:
            hurried = time.monotonic() - self._stepped_at < _HURRIED_SECONDS
            self._stepped_at = time.monotonic()
            stage = Stage.CHOOSE
        slow = view_state.travel_ms >= _MIN_TRAVEL_MS and not hurried
        if slow and snapshot.world is world and snapshot.steps - steps in (0, 1) and not view_state.asking:
            self._start(after=stage)

    def _start(self, after: Stage) -> None:
        """Fly the terms of the stages that have come on show since this one."""
        view_state = self.view_state
        board = next((canvas for canvas in self.screen.findChildren(Canvas) if canvas.isVisible()), None)
        if board is None or view_state.scene is None or not self.labels[0].isVisible():
            return
        found = travellers(view_state.scene, board.area, [label.terms for label in self.labels])
        self._travellers = [each for each in found if after < each.stage <= view_state.stage]
        if not self._travellers:
            return
        if len({each.stage for each in self._travellers}) == 1:
            flights = [self._flight(each, board, _ONE_STAGE) for each in self._travellers]
            self.overlay.fly(flights, view_state.travel_ms // 2)
        else:
            flights = [self._flight(each, board, _WHOLE_STEP[each.stage]) for each in self._travellers]
            self.overlay.fly(flights, view_state.travel_ms)
        self._fade_terms()
        self._hold_board()

    def _flight(self, traveller: Traveller, board: Canvas, times: tuple[float, float]) -> Flight:
        label = self.labels[traveller.line]
        term = label.terms[traveller.term]
        pixels = max(label.typeset().pixels, theme.em(1.6))
        in_sum = label.mapTo(self.screen, label.term_rects()[traveller.term].center())
        x = min(max(traveller.point.x(), 0), board.width())  # a zoomed board may have it out of sight
        y = min(max(traveller.point.y(), 0), board.height())
        on_board = board.mapTo(self.screen, QPointF(x, y))
        if traveller.stage == Stage.UPDATE:
            return Flight(term, in_sum, on_board, pixels, *times)
        return Flight(term, on_board, in_sum, pixels, *times)

    def _hold_board(self) -> None:
        """The board keeps the old value until the result lands on it."""
        snapshot = self.view_state.snapshot
        small = snapshot is not None and snapshot.q.size <= _MAX_HELD_ENTRIES
        self.view_state.show_travel(True, before_update=small and self._travellers[-1].stage == Stage.UPDATE)

    def _fade_terms(self) -> None:
        """A term is faint in the sum until it has landed there, and the result until it leaves."""
        awaited = [
            traveller
            for traveller, flight in zip(self._travellers, self.overlay.flights, strict=False)
            if self.overlay.time < (flight.leaves if traveller.stage == Stage.UPDATE else flight.lands)
        ]
        for line, label in enumerate(self.labels):
            label.fade_terms({traveller.term for traveller in awaited if traveller.line == line})

    def _finish(self) -> None:
        self._fade_terms()
        self.view_state.show_travel(False)
