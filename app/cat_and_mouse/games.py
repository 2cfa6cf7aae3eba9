"""Games beside the run, with learning off: watching an evaluation, and playing the cat."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, QVariantAnimation, Signal

from app.board.cat_and_mouse.game_frame import ENDING_MS, GLIDE_MS, TURN_MS, GameFrame
from engine.core.records import StepRecord
from engine.evaluation import GameResults, MouseEvaluator
from engine.i18n import count, tr


class Games(QObject):
    """A series of games against a fixed policy. A turn takes microseconds, so they run on the GUI thread."""

    changed = Signal()
    glided = Signal()

    def __init__(self, evaluator: MouseEvaluator) -> None:
        super().__init__()
        self.evaluator = evaluator
        self.game = 1
        self.last: StepRecord | None = None  # of the game on show
        self.timer = QTimer(self, singleShot=True)
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setDuration(GLIDE_MS)
        self._glide.valueChanged.connect(self.glided)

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

    @property
    def status(self) -> str:
        """The line shown above the board."""
        raise NotImplementedError

    def next_game(self) -> None:
        """Finish the present game and start the next."""
        if not self.over:
            self.evaluator.finish_game()
        self.game = self.game + 1
        self.last = None
        self.changed.emit()

    def end(self) -> None:
        """Stop the timer and the animation."""
        self.timer.stop()
        self._glide.stop()

    def _show(self, step: StepRecord) -> None:
        self.last = step
        self._glide.stop()
        self._glide.start()
        self.changed.emit()


class EvaluationGames(Games):
    """Replays slowly the games of an evaluation."""

    def __init__(self, evaluator: MouseEvaluator, results: GameResults) -> None:
        super().__init__(evaluator)
        self.results = results
        self.timer.timeout.connect(self.advance)
        self.timer.start(TURN_MS * 2)

    @property
    def status(self) -> str:
        """The line shown above the board."""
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


class PlayerGames(Games):
    """A player steers the cat. The world's own cat moves after the mouse, so the player is shown the mouse's move."""

    def __init__(self, evaluator: MouseEvaluator) -> None:
        super().__init__(evaluator)
        self.captures = 0
        self.cheeses = 0
        self.timer.timeout.connect(self.next_game)

    @property
    def status(self) -> str:
        """The line shown above the board."""
        return tr("Cat {captures} – {cheeses} Mouse", captures=count(self.captures), cheeses=count(self.cheeses))

    @property
    def game_frame(self) -> GameFrame:
        """The frame to draw."""
        game_frame = super().game_frame
        if self.over or game_frame.glide < 1:
            return game_frame
        return replace(game_frame, heading=self.evaluator.next_action)

    def steer(self, move: str) -> None:
        """Play one turn with this move of the cat, if it is allowed."""
        if not self.over and move in (*self.evaluator.world.cat_moves, "stay"):
            step = self.evaluator.turn(move)
            if step.terminal:
                self.captures += 1
            if GameFrame.after(step).ate:
                self.cheeses += 1
            self._show(step)
            if self.over:
                self.timer.start(ENDING_MS)

    def next_game(self) -> None:
        """Finish the present game and start the next."""
        self.timer.stop()
        super().next_game()
