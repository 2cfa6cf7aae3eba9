"""Games to watch beside the run, with learning off: the mouse before and after, and an exam."""

from PySide6.QtCore import QElapsedTimer, QObject, QRectF, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QPainter

from app.board.cat_and_mouse.game_frame import ENDING_MS, GLIDE_MS, TURN_MS, GameFrame
from app.board.cat_and_mouse.side_by_side import paint_mice
from app.style import theme
from engine.core.records import StepRecord
from engine.evaluation import GameResults, MouseEvaluator, RecordedGames
from engine.i18n import count, tr, trn

_FRAME_MS = 33
_PACE = 1.5  # of the mice side by side, against that of an exam


class Games(QObject):
    """What the board shows in place of the run."""

    changed = Signal()
    glided = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.timer = QTimer(self)

    def end(self) -> None:
        """Stop the timer and any animation."""
        self.timer.stop()


class BeforeAndAfter(Games):
    """An untrained mouse and the run's own, side by side, each playing typical games."""

    def __init__(self, before: RecordedGames, after: RecordedGames, planned: bool) -> None:
        super().__init__()
        self.before = before
        self.after = after
        self.planned = planned
        self._clock = QElapsedTimer()
        self._clock.start()
        self.timer.timeout.connect(self.glided)
        self.timer.start(_FRAME_MS)

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        """Paint both mice as they are by now."""
        if self.planned:
            title = trn("After {count} sweep", "After {count} sweeps", self.after.trained_for)
        else:
            title = trn("After {count} game", "After {count} games", self.after.trained_for)
        mice = [(tr("Before training"), self.before), (title, self.after)]
        paint_mice(painter, rect.adjusted(0, theme.TIGHT, 0, 0), mice, _PACE * self._clock.elapsed() / 1000)


class LiveGames(Games):
    """A series of games that are played turn by turn. A turn takes microseconds, so they run on the GUI thread."""

    def __init__(self, evaluator: MouseEvaluator) -> None:
        super().__init__()
        self.evaluator = evaluator
        self.game = 1
        self.last: StepRecord | None = None  # of the game on show
        self.timer.setSingleShot(True)
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setDuration(GLIDE_MS)
        self._glide.valueChanged.connect(self.glided)

    @property
    def status(self) -> str:
        """The line shown under the board."""
        raise NotImplementedError

    @property
    def over(self) -> bool:
        """Whether the present game has ended."""
        return self.last is not None and self.last.ends

    @property
    def game_frame(self) -> GameFrame:
        """The frame to draw."""
        if self.last:
            return GameFrame.after(self.last, self._glide.currentValue())
        return GameFrame(self.evaluator.places, 0)

    def next_game(self) -> None:
        """Finish the present game and start the next."""
        if self.last is None or not self.last.ends:
            self.evaluator.finish_game()
        self.game = self.game + 1
        self.last = None
        self.changed.emit()

    def click(self, pages: int) -> None:
        """Answer a clicker: 1 is Page Down, and −1 is Page Up."""
        if pages > 0:
            self.next_game()

    def end(self) -> None:
        super().end()
        self._glide.stop()

    def _show(self, step: StepRecord) -> None:
        self.last = step
        self._glide.stop()
        self._glide.start()
        self.changed.emit()


class EvaluationGames(LiveGames):
    """Replays slowly the games of an evaluation."""

    def __init__(self, evaluator: MouseEvaluator, results: GameResults) -> None:
        super().__init__(evaluator)
        self.results = results
        self.timer.timeout.connect(self.advance)
        self.timer.start(TURN_MS * 2)

    @property
    def status(self) -> str:
        return tr("Exam: game {game} of {games}", game=count(self.game), games=count(len(self.results.cheeses)))

    def advance(self) -> None:
        """Play one turn, or start the next game if this one is over."""
        if self.over:
            self.next_game()
        else:
            self._show(self.evaluator.turn())
            self.timer.start(ENDING_MS if self.over else TURN_MS)

    def next_game(self) -> None:
        """Finish the present game and start the next."""
        if self.game == len(self.results.cheeses):
            self.evaluator.rewind()
            self.game = 1
            self.last = None
            self.changed.emit()
        else:
            super().next_game()
        self.timer.start(TURN_MS * 2)
