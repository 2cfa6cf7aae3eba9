"""Driving and pushing by hand, in a world that moves: held arrow keys, and clicks beside the car or the pole."""

from PySide6.QtCore import QElapsedTimer, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent

from app.board.canvas import Canvas
from app.board.continuous.figure import ContinuousFigure
from app.board.painter import figure_of
from app.control.playback import Playback
from engine import commands
from engine.formula.pseudo_code import Stage
from engine.process.snapshot import Snapshot
from engine.worlds.continuous import ContinuousWorld

HOLD_MS = 200  # a key that is down for less takes one step
ROLL_MS = 1500  # for which a car coasts on once every key is up
_DIRECTIONS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Down: 0, Qt.Key.Key_Right: 1}
_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class Driving(QObject):
    """A tap on an arrow takes one step. A held one goes on at the world's pace, until the episode ends."""

    def __init__(self, playback: Playback, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.playback = playback
        self.canvas = canvas
        self._held: list[int] = []  # the directions of the keys that are down, the latest last
        self._last_step = 0  # the number of the last step taken by hand
        self._since_held = QElapsedTimer()
        self._wait = QTimer(self, singleShot=True, interval=HOLD_MS)
        self._wait.timeout.connect(self._start_clock)
        self._clock = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        playback.running_changed.connect(self._stop_if_running)
        playback.session.refused.connect(self.stop)
        canvas.installEventFilter(self)

    @property
    def is_under_way(self) -> bool:
        """Whether steps are being taken at the world's pace."""
        return self._clock.isActive()

    def press(self, event: QKeyEvent, snapshot: Snapshot) -> bool:
        """Handle a key, and return whether it was an arrow.

        With Ctrl it pushes, as it does while Play balances a pole. With Shift it only chooses the next action.
        """
        world = snapshot.world
        assert isinstance(world, ContinuousWorld)
        direction = _DIRECTIONS.get(Qt.Key(event.key()))
        if direction not in world.directions or direction is None:
            return direction is not None or event.key() == Qt.Key.Key_Up
        if event.isAutoRepeat():
            return True
        modifiers = event.modifiers()
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._edit(commands.Choose(world.directions.index(direction)))
        elif modifiers & Qt.KeyboardModifier.ControlModifier or (self.playback.playing and not _coasts(world)):
            self.push(direction)
        else:
            self.canvas.setFocus()  # so that it hears the key come up
            self._held.append(direction)
            if not self.is_under_way:
                self._take(snapshot, direction)
                self._wait.start()
        return True

    def push(self, direction: int) -> None:
        """Push the car or the pole to the left for −1, and to the right for 1. Play goes on."""
        if direction:
            self._edit(commands.Push(direction))

    def stop(self) -> None:
        """End the drive. A key that is still down has to be pressed again."""
        self._held.clear()
        self._wait.stop()
        if self.is_under_way:
            self._clock.stop()
            self.playback.set_pace(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Hear the board's keys come up, and clicks on its scenery."""
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.stop()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease and not event.isAutoRepeat():
            self._release(_DIRECTIONS.get(Qt.Key(event.key())))
        elif isinstance(event, QMouseEvent) and event.type() in _CLICKS and event.button() == Qt.MouseButton.LeftButton:
            scene = self.canvas.scene
            if scene and isinstance(figure := figure_of(scene.world), ContinuousFigure):
                self.push(figure.push_at(scene, self.canvas.area, event.position()))
        return False

    def _release(self, direction: int | None) -> None:
        self._held = [held for held in self._held if held != direction]
        self._since_held.start()
        if not self._held:
            self._wait.stop()

    def _start_clock(self) -> None:
        snapshot = self.playback.view_state.snapshot
        if snapshot and isinstance(snapshot.world, ContinuousWorld):
            self._clock.start(round(1000 / snapshot.world.driving_pace))
            self.playback.set_pace(self._clock.interval())

    def _tick(self) -> None:
        if self.playback.session.busy:
            return
        snapshot = self.playback.view_state.snapshot
        step = snapshot.last_step if snapshot else None
        if snapshot is None or step is None or step.ends or step.number != self._last_step:
            self.stop()  # at the end, or because something else has moved the run
        elif self._held:
            self._take(snapshot, self._held[-1])
        elif self._since_held.hasExpired(ROLL_MS):
            self.stop()
        elif _coasts(snapshot.world):
            self._take(snapshot, 0)

    def _take(self, snapshot: Snapshot, direction: int) -> None:
        assert isinstance(snapshot.world, ContinuousWorld)
        self.playback.take(snapshot.world.directions.index(direction), then=self._note_step)

    def _note_step(self) -> None:
        if snapshot := self.playback.session.snapshot:
            self._last_step = snapshot.steps

    def _stop_if_running(self) -> None:
        if self.playback.running:
            self.stop()

    def _edit(self, edit: commands.Edit) -> None:
        self.playback.view_state.change(stage=Stage.UPDATE, asking=False)
        self.playback.send(edit)


def _coasts(world: object) -> bool:
    """Whether one of a world's actions is to do nothing."""
    return isinstance(world, ContinuousWorld) and 0 in world.directions
