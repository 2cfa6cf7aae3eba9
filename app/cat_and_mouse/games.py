"""Games beside the run, with learning off: watching an exam, and playing the cat."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, QVariantAnimation, Signal

from app.board.cat_and_mouse.game_frame import GameFrame
from engine.core.records import StepRecord
from engine.i18n import count, tr

if TYPE_CHECKING:
    from engine.evaluation import Evaluator, GameResults

GLIDE_MS = 220
TURN_MS = 300
ENDING_MS = 1300


class Games(QObject):
    """A turn takes microseconds, so the window plays them itself once the worker has handed over the mouse."""

    changed = Signal()
    glided = Signal()

    def __init__(self, mouse: "Evaluator") -> None:
        super().__init__()
        self.mouse = mouse
        self.game = 1
        self.last: StepRecord | None = None  # of the game on show
        self.clock = QTimer(self, singleShot=True)
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setDuration(GLIDE_MS)
        self._glide.valueChanged.connect(self.glided)

    @property
    def over(self) -> bool:
        return self.last is not None and self.last.ends

    @property
    def game_frame(self) -> GameFrame:
        return GameFrame.after(self.last, self._glide.currentValue()) if self.last else GameFrame(self.mouse.places, 0)

    @property
    def status(self) -> str:
        raise NotImplementedError

    def next_game(self) -> None:
        if not self.over:
            self.mouse.finish_game()
        self.game = self.game + 1
        self.last = None
        self.changed.emit()

    def end(self) -> None:
        self.clock.stop()
        self._glide.stop()

    def _show(self, update: StepRecord) -> None:
        self.last = update
        self._glide.stop()
        self._glide.start()
        self.changed.emit()


class EvaluationGames(Games):
    """The games that gave the marks, played again slowly."""

    def __init__(self, mouse: "Evaluator", marks: "GameResults") -> None:
        super().__init__(mouse)
        self.marks = marks
        self.clock.timeout.connect(self.beat)
        self.clock.start(TURN_MS * 2)

    @property
    def status(self) -> str:
        return tr("Exam: game {game} of {games}", game=count(self.game), games=count(len(self.marks.cheeses)))

    def beat(self) -> None:
        if self.over:
            self.next_game()
        else:
            self._show(self.mouse.turn())
            self.clock.start(ENDING_MS if self.over else TURN_MS)

    def next_game(self) -> None:
        if self.game == len(self.marks.cheeses):
            self.mouse.rewind()
            self.game = 1
            self.last = None
            self.changed.emit()
        else:
            super().next_game()
        self.clock.start(TURN_MS * 2)


class PlayerGames(Games):
    """A player steers the cat. The world's own cat moves after the mouse, so the player is shown the mouse's move."""

    def __init__(self, mouse: "Evaluator") -> None:
        super().__init__(mouse)
        self.captures = self.cheeses = 0
        self.clock.timeout.connect(self.next_game)

    @property
    def status(self) -> str:
        return tr("Cat {captures} – {cheeses} Mouse", captures=count(self.captures), cheeses=count(self.cheeses))

    @property
    def game_frame(self) -> GameFrame:
        game_frame = super().game_frame
        return game_frame if self.over or game_frame.glide < 1 else replace(game_frame, heading=self.mouse.next_action)

    def steer(self, move: str) -> None:
        if not self.over and move in (*self.mouse.world.cat_moves, "stay"):
            update = self.mouse.turn(move)
            self.captures += update.terminal
            self.cheeses += GameFrame.after(update).ate
            self._show(update)
            if self.over:
                self.clock.start(ENDING_MS)

    def next_game(self) -> None:
        self.clock.stop()
        super().next_game()
