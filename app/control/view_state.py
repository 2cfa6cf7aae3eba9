"""How a session's snapshot is being looked at. Every panel draws from here, when `changed` says so."""

from dataclasses import replace
from typing import TypedDict, Unpack

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation, Signal

from app.board.scene import BoardItem, Scene, TrueValues
from app.control.session import Session
from engine import commands
from engine.core.mdp import World
from engine.explain.cycle import part_way
from engine.formula.pseudo_code import Stage
from engine.process.snapshot import Snapshot

GLIDE_MS = 180  # the agent's animated move from one state to the next
TRAVEL_MS = 1500  # for the numbers to go from the board into the sum, and the result back
_MIN_GLIDE_MS = 40  # a shorter one would not be seen


class _Changes(TypedDict, total=False):
    """The fields that `ViewState.change` sets."""

    view: str
    stage: Stage
    asking: bool
    truth_hidden: bool


class ViewState(QObject):
    """The latest snapshot and how it is shown: the view, the stage of the step, the selection and the truth."""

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
        self.selected: BoardItem | None = None
        self.truth: TrueValues | None = None
        self.truth_hidden = False  # by a lesson
        self.glide_ms = GLIDE_MS
        self.travel_ms = TRAVEL_MS
        self._travelling = False
        self._before_update: Scene | None = None
        self._since: int | None = None
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutSine)
        self._glide.valueChanged.connect(self.glided)
        session.shown.connect(self._receive)

    @property
    def glide(self) -> float:
        """How far the agent has come along its last move, from 0 to 1."""
        if self._glide.state() != QVariantAnimation.State.Running:
            return 1.0
        return self._glide.currentValue()

    def change(self, **fields: Unpack[_Changes]) -> None:
        """Set some fields, and redraw."""
        moves = self.stage == Stage.CHOOSE and fields.get("stage") == Stage.MOVE
        for name, value in fields.items():
            setattr(self, name, value)
        if moves:
            self._start_glide()
        self.refresh()

    def single_out_last_step(self) -> None:
        """Show what the last step changed as if Step had just taken it, even after a jump."""
        self._since = None
        self.refresh()

    def select(self, item: BoardItem | None) -> None:
        """Pick out a state or one of its actions, and follow its value through the run."""
        if item != self.selected and self.snapshot is not None:
            self.selected = item
            self.session.send(commands.Watch(item.entry_in(self.snapshot) if item else None))
            self.refresh()

    def refresh(self) -> None:
        """Build the scene again, and emit `changed`."""
        if self.snapshot is not None:
            shown = part_way(self.snapshot, self.stage)
            self.preparing.emit(shown)
            self.scene = Scene(
                shown,
                view=self.view,
                stage=self.stage,
                selected=self.selected,
                truth=self._visible_truth(self.snapshot),
                since=self._since,
            )
            self._before_update = None
            self.changed.emit()

    def moving_scene(self) -> Scene | None:
        """The scene as far as the animations have come: the agent on its way, and perhaps the update too."""
        scene = self._before_update or self.scene
        if scene is None or (self.glide == 1 and not self._travelling):
            return scene
        return replace(scene, glide=self.glide, animated=True)

    def show_travel(self, travelling: bool, *, before_update: bool = False) -> None:
        """Say whether numbers are travelling over the board, and whether it is to wait for the update's result."""
        self._travelling = travelling
        self._before_update = None
        if before_update and self.scene is not None and self.snapshot is not None:
            earlier = part_way(self.snapshot, Stage.SWITCH)
            self._before_update = replace(self.scene, snapshot=earlier, stage=Stage.SWITCH)
        self.glided.emit()

    def _visible_truth(self, snapshot: Snapshot) -> TrueValues | None:
        if self.truth is None or self.truth_hidden or self.truth.world is not snapshot.world:
            return None
        return self.truth

    def _receive(self, snapshot: Snapshot) -> None:
        before = self.snapshot
        self.snapshot = snapshot
        if before is None or before.world is not snapshot.world:
            self.selected = None
            is_another = before is not None and before.world.name != snapshot.world.name  # and not this one, edited
            would_mislead = is_another and self.view in ("truth", "error")  # a new run would look solved
            if would_mislead or self.view == (before.world.usual_view if before else World.usual_view):
                self.view = snapshot.world.usual_view
            self._show_new_step(since=None)
        elif before.steps != snapshot.steps:
            self._show_new_step(since=before.steps)
        if before is not None and snapshot.steps == before.steps + 1:
            self._start_glide()
        self.refresh()

    def _show_new_step(self, since: int | None) -> None:
        self.stage = Stage.UPDATE
        self.asking = False
        self._since = since
        self._glide.stop()

    def _start_glide(self) -> None:
        self._glide.stop()
        if self.glide_ms > _MIN_GLIDE_MS:
            self._glide.setDuration(self.glide_ms)
            self._glide.start()
