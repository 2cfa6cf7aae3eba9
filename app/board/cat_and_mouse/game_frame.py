"""Where the three are drawn, and what has just happened to them."""

from dataclasses import dataclass

from app.board.scene import Scene
from engine.core.records import StepRecord
from engine.formula.pseudo_code import Stage
from engine.process.snapshot import Snapshot
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import FIRST_FOCUS


@dataclass(frozen=True)
class GameFrame:
    places: Places
    score: int | None = None  # cheeses in this game; None where no game is being played
    update: StepRecord | None = None  # the turn that led here
    glide: float = 1.0  # how much of that turn has been shown
    heading: int | None = None  # the mouse's coming move, where that is given away

    @classmethod
    def after(cls, update: StepRecord, glide: float = 1.0) -> "GameFrame":
        return cls(Places.of(update.next_position), update.score, update, glide)

    @property
    def before(self) -> Places:
        return Places.of(self.update.position) if self.update else self.places

    @property
    def caught(self) -> bool:
        return self.places.mouse == self.places.cat

    @property
    def ate(self) -> bool:
        return self.places.cheese != self.before.cheese


def game_frame_of(scene: Scene, lingering: bool = False) -> GameFrame:
    """A game's last turn is shown while it is animated, explained or `lingering`; then comes the next game's start."""
    snapshot = scene.snapshot
    update = scene.snapshot.last_step if scene.snapshot.trail else None
    if update is not None and scene.stage == Stage.CHOOSE:
        chosen = GameFrame.after(update)
        return GameFrame(chosen.before, update.score - chosen.ate, heading=update.action)
    if snapshot.position is None or snapshot.focus is not None:
        return GameFrame(_supposed(snapshot))
    last = snapshot.last_step
    over = last is None or last.ends
    if update is not None and (not over or lingering or scene.glide < 1 or scene.stage < Stage.UPDATE):
        return GameFrame.after(update, scene.glide)
    return GameFrame(Places.of(snapshot.position), 0 if over or last is None else last.score)


def focus_of(snapshot: Snapshot) -> tuple[int, int]:
    """The cat's and the cheese's cells, for which the snapshot holds the mouse's values."""
    return snapshot.focus or (FIRST_FOCUS if snapshot.position is None else Places.of(snapshot.position)[1:])


def _supposed(snapshot: Snapshot) -> Places:
    """The mouse stays where it is, unless it is nowhere or its cell is taken."""
    others = focus_of(snapshot)
    last = len(snapshot.values) - 1
    real = [] if snapshot.position is None else [Places.of(snapshot.position).mouse]
    return Places(next(cell for cell in (*real, last, last - 1, last - 2) if cell not in others), *others)
