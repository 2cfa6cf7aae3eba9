"""What a scene shows of a world in motion: the point, the action, the tiles and a push by hand."""

from app.board.scene import Scene
from engine.commands import Push
from engine.core.mdp import Floats
from engine.core.motion import Point
from engine.core.records import Reason
from engine.formula.pseudo_code import Stage

_PUSH_STEPS = 12  # for which a push stays in sight


def point_on_show(scene: Scene) -> Point | None:
    """Where things stand, as far along the last step as the scene has come. None if no agent is shown."""
    snapshot = scene.snapshot
    step = snapshot.last_step
    if not scene.with_agent or not snapshot.point:
        return None
    if step is None or not snapshot.trail:
        return snapshot.point
    if scene.stage == Stage.CHOOSE:
        return step.point
    end = step.next_point if step.ends else snapshot.point  # which has any push since the step
    return tuple(old + (new - old) * scene.glide for old, new in zip(step.point, end, strict=True))


def next_start(scene: Scene) -> Point | None:
    """Where the next episode begins, while the end of the last is on show."""
    step = scene.move_on_show
    if step and step.ends and scene.stage == Stage.UPDATE:
        return scene.snapshot.point
    return None


def action_on_show(scene: Scene) -> int | None:
    """The action of the step on show; or the next, if there is no such step or it has been chosen by hand."""
    snapshot = scene.snapshot
    chosen_by_hand = snapshot.reason == Reason.MANUAL and scene.stage == Stage.UPDATE
    if snapshot.last_step is None or not snapshot.trail or chosen_by_hand:
        return snapshot.action
    return snapshot.last_step.action


def path_on_show(scene: Scene) -> Floats | None:
    """By [point, axis], the way that the episode has come."""
    path = scene.snapshot.path
    if path is not None and scene.stage == Stage.CHOOSE:
        path = path[:-1]
    if path is None or len(path) < 2 or not scene.with_agent:
        return None
    return path


def tiles_on_show(scene: Scene) -> Floats | None:
    """The tiles that the step on show updated, or before any step those of the start."""
    snapshot = scene.snapshot
    if scene.with_agent and scene.mode != "visits" and (snapshot.trail or not snapshot.steps):
        return snapshot.tiles
    return None


def push_on_show(scene: Scene) -> int:
    """The direction of a recent push by hand, or 0."""
    snapshot = scene.snapshot
    for step, episodes, edit in reversed(snapshot.history.edits):
        if step < snapshot.steps - _PUSH_STEPS or episodes < snapshot.episodes:
            break
        if step <= snapshot.steps and isinstance(edit, Push):
            return edit.direction
    return 0
