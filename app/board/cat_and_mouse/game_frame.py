"""One frame of a game: where the mouse, the cat and the cheese are, and what has just happened."""

from dataclasses import dataclass

from app.board.scene import Scene
from engine.core.records import StepRecord
from engine.formula.pseudo_code import Stage
from engine.process.snapshot import Snapshot
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import FIRST_FOCUS

GLIDE_MS = 220  # of a turn's animation
TURN_MS = 300
ENDING_MS = 1300  # for which a game's last turn stays
MOUSE_LANDS = 0.6  # a share of the animation


@dataclass(frozen=True)
class GameFrame:
    """The positions to draw, and the step that is being animated."""

    places: Places
    score: int | None = None  # cheeses in this game; None where no game is being played
    step: StepRecord | None = None  # the turn that led here
    glide: float = 1.0  # how much of that turn has been shown
    heading: int | None = None  # the mouse's coming move, where that is given away

    @classmethod
    def after(cls, step: StepRecord, glide: float = 1.0) -> "GameFrame":
        """The frame of a step, `glide` of the way through its animation."""
        return cls(Places.of(step.next_position), step.score, step, glide)

    @property
    def before(self) -> Places:
        """The positions before the step."""
        if self.step:
            return Places.of(self.step.position)
        return self.places

    @property
    def caught(self) -> bool:
        """Whether the cat is on the mouse's cell."""
        return self.places.mouse == self.places.cat

    @property
    def ate(self) -> bool:
        """Whether the mouse ate the cheese in this step."""
        return self.places.cheese != self.before.cheese

    @property
    def score_on_show(self) -> int | None:
        """The score, which goes up only as the mouse bites."""
        if self.score is not None and self.ate and self.glide < MOUSE_LANDS:
            return self.score - 1
        return self.score


def game_frame_of(scene: Scene, hold_ending: bool = False) -> GameFrame:
    """The frame for a scene. A game's last step stays while it is animated or explained, or if `hold_ending`."""
    snapshot = scene.snapshot
    step = None
    if scene.snapshot.trail:
        step = scene.snapshot.last_step
    if step is not None and scene.stage == Stage.CHOOSE:
        chosen = GameFrame.after(step)
        return GameFrame(chosen.before, step.score - chosen.ate, heading=step.action)
    if snapshot.position is None or snapshot.focus is not None:
        return GameFrame(_focus_places(snapshot))
    last = snapshot.last_step
    over = last is None or last.ends
    if step is not None and (not over or hold_ending or scene.glide < 1 or scene.stage < Stage.UPDATE):
        return GameFrame.after(step, scene.glide)
    score = None  # until the game's first step, since a 0 after a jump would look like failure
    if last is not None and not over:
        score = last.score
    return GameFrame(Places.of(snapshot.position), score)


def focus_of(snapshot: Snapshot) -> tuple[int, int]:
    """The cat's and the cheese's cells, for which the snapshot holds the mouse's values."""
    if snapshot.focus:
        return snapshot.focus
    if snapshot.position is None:
        return FIRST_FOCUS
    return Places.of(snapshot.position)[1:]


def _focus_places(snapshot: Snapshot) -> Places:
    """Positions for the snapshot's focus. The mouse keeps its cell if it has one and that is free."""
    others = focus_of(snapshot)
    last = len(snapshot.values) - 1
    if snapshot.position is None:
        real = []
    else:
        real = [Places.of(snapshot.position).mouse]
    return Places(next(cell for cell in (*real, last, last - 1, last - 2) if cell not in others), *others)
