"""How a session's snapshot is being looked at. Every panel draws from here, when `changed` says so."""

from dataclasses import replace
from typing import TypedDict, Unpack

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation, Signal

from app.board.scene import Exact, Scene, Spot
from app.control.session import Session
from engine import commands
from engine.explain.cycle import Stage, part_way
from engine.process.snapshot import Snapshot

GLIDE_MS = 180


class _Viewing(TypedDict, total=False):
    view: str
    stage: Stage
    asking: bool
    truth_hidden: bool


class ViewState(QObject):
    preparing = Signal(object)  # the Snapshot about to be drawn: the moment to set `truth` for it
    changed = Signal()
    glided = Signal()  # only the agent has moved, a little further along its last step

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.snapshot: Snapshot | None = None
        self.scene: Scene | None = None
        self.view = "q"
        self.stage = Stage.UPDATE
        self.asking = False  # the result is hidden, for the class to work out
        self.selected: Spot | None = None
        self.truth: Exact | None = None
        self.truth_hidden = False  # by a lesson
        self.glide_ms = GLIDE_MS
        self._since: int | None = None
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutSine)
        self._glide.valueChanged.connect(self.glided)
        session.shown.connect(self._take)

    @property
    def glide(self) -> float:
        """How far the agent has come along its last move, from 0 to 1."""
        running = self._glide.state() == QVariantAnimation.State.Running
        return self._glide.currentValue() if running else 1.0

    def change(self, **fields: Unpack[_Viewing]) -> None:
        moves = self.stage == Stage.CHOOSE and fields.get("stage") == Stage.MOVE
        for name, value in fields.items():
            setattr(self, name, value)
        if moves:
            self._start_glide()
        self.refresh()

    def select(self, spot: Spot | None) -> None:
        """Pick out a state or one of its actions, and follow its value through the run."""
        if spot != self.selected and self.snapshot is not None:
            self.selected = spot
            self.session.send(commands.Watch(spot.entry_in(self.snapshot) if spot else None))
            self.refresh()

    def refresh(self) -> None:
        if self.snapshot is not None:
            shown = part_way(self.snapshot, self.stage)
            self.preparing.emit(shown)
            truth = self.truth if self.truth and self.truth.world is self.snapshot.world else None
            truth = None if self.truth_hidden else truth
            self.scene = Scene(shown, self.view, self.stage, self.selected, truth, since=self._since)
            self.changed.emit()

    def moving_scene(self) -> Scene | None:
        return self.scene and (self.scene if self.glide == 1 else replace(self.scene, glide=self.glide))

    def _take(self, snapshot: Snapshot) -> None:
        before = self.snapshot
        self.snapshot = snapshot
        if before is None or before.world is not snapshot.world:
            self.selected = None
        if before is None or before.world is not snapshot.world or before.steps != snapshot.steps:
            self.stage = Stage.UPDATE
            self.asking = False
            self._since = before.steps if before is not None and before.world is snapshot.world else None
            self._glide.stop()
            if before is not None and snapshot.steps == before.steps + 1:
                self._start_glide()
        self.refresh()

    def _start_glide(self) -> None:
        self._glide.stop()
        if self.glide_ms > 40:
            self._glide.setDuration(self.glide_ms)
            self._glide.start()
