"""The screen on which a class pulls the arms, by pointer, keys or clicker."""

import secrets
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.bandit.match import Match, new_match
from app.bandit.painting import MatchPicture, headings
from app.board import draw
from app.board.drawing import Drawing
from app.board.textbook.arms import arm_at
from app.context import AppContext
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.buttons import primary_button
from app.widgets.card import Card
from app.widgets.layout import column, row
from engine.i18n import N_, tr
from engine.worlds.bandit import BanditWorld

RESULT_SECONDS = 1.5  # for which the result stays, so that one press too many does not wipe it
_FIGURE_SIZE = QSizeF(1024, 680)
_SIDEWAYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class MatchCanvas(QWidget):
    """Paints a match, and reports the arm that is clicked."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.match: Match | None = None
        self.aim: int | None = None
        self.setMouseTracking(True)

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = QRectF(self.rect())
        with QPainter(self) as painter:
            if self.match is None:
                draw.text(painter, rect.center().x(), rect.center().y(), "…", theme.em(2), theme.current().faint)
            else:
                MatchPicture(self.match, rect).paint(painter, self.aim)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        arm = self._arm_under(event)
        self.setCursor(Qt.CursorShape.ArrowCursor if arm is None else Qt.CursorShape.PointingHandCursor)
        if arm not in (None, self.aim):
            self.aim = arm
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (arm := self._arm_under(event)) is not None:
            self.clicked.emit(arm)

    def _arm_under(self, event: QMouseEvent) -> int | None:
        if self.match is None or self.match.over:
            return None
        area = MatchPicture(self.match, QRectF(self.rect())).arms_area
        return arm_at(area, self.match.world.n_actions, event.position())


class MatchScreen(ScreenWidget):
    """A match on the arms of the run's world, against a new learner with the run's settings."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.clicker = self._click
        self.canvas = MatchCanvas()
        self.canvas.setObjectName("match_board")
        self.again = set_texts(primary_button(icon="rotate-ccw"), N_("New match"), N_("Start again, with a new seed."))
        self.again.setObjectName("match_again")
        self._last_pull_at = 0.0
        card = Card(column((self.canvas, 1)), padding=theme.TIGHT)
        self.setLayout(column((card, 1), row(None, self.again), spacing=theme.GAP))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.again.clicked.connect(self.begin)
        self.canvas.clicked.connect(self._pull)
        self.present(context.appearance.presenting)

    def begin(self) -> None:
        """Have the worker prepare a new match. The run is only read."""
        snapshot = self.context.view_state.snapshot
        if snapshot is None or not isinstance(world := snapshot.world, BanditWorld):
            return
        self._show(None)
        seed = secrets.randbits(31)
        self.context.session.ask(lambda simulation: new_match(world, simulation.settings, seed), self._show)

    def refresh(self) -> None:
        """Follow the match and the language."""
        match = self.canvas.match
        self.setWindowTitle(tr("Pull the arms yourself"))
        self.canvas.setAccessibleName(" ".join(headings(match)) if match else tr("Board"))
        self.canvas.update()

    def figures(self) -> dict[str, Callable[[], Drawing]]:
        match = self.canvas.match
        if match is None:
            return {}
        return {tr("Board"): lambda: Drawing(_FIGURE_SIZE, partial(_paint, match.as_it_stands()))}

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _SIDEWAYS:
            self._move_aim(_SIDEWAYS[key])
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._click(1)
        elif Qt.Key.Key_0 <= key <= Qt.Key.Key_9:
            self._pull((key - Qt.Key.Key_1) % 10)
        else:
            super().keyPressEvent(event)

    def _show(self, match: Match | None) -> None:
        self.canvas.match = match
        self.canvas.aim = None
        self.setFocus()
        self.refresh()

    def _click(self, pages: int) -> None:
        """Page Up aims at the next arm, and Page Down pulls it. After the result, Page Down begins again."""
        match = self.canvas.match
        if match is not None and match.over:
            if pages > 0 and time.monotonic() - self._last_pull_at >= RESULT_SECONDS:
                self.begin()
        elif pages > 0 and self.canvas.aim is not None:
            self._pull(self.canvas.aim)
        else:
            self._move_aim(1)

    def _move_aim(self, places: int) -> None:
        canvas = self.canvas
        if canvas.match is None:
            return
        if canvas.aim is None:
            canvas.aim = 0
        else:
            canvas.aim = (canvas.aim + places) % canvas.match.world.n_actions
        canvas.update()

    def _pull(self, arm: int) -> None:
        match = self.canvas.match
        if match is not None and not match.over and arm < match.world.n_actions:
            match.pull(arm)
            self.canvas.aim = arm
            self._last_pull_at = time.monotonic()
            self.refresh()


def _paint(match: Match, painter: QPainter, rect: QRectF) -> None:
    MatchPicture(match, rect).paint(painter)
