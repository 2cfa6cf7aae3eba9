"""What a scene shows of the agent in a world of real numbers: its point, action, path and tiles, and any push."""

from dataclasses import replace

from app.board.scene import Scene
from engine.commands import Push
from engine.core.mdp import Floats
from engine.core.motion import PATH_LENGTH, Point
from engine.core.records import Reason
from engine.formula.pseudo_code import Stage
from engine.i18n import tr, trn
from engine.process.snapshot import Snapshot
from engine.worlds.continuous import ContinuousWorld

_PUSH_STEPS = 12  # for which a push stays in sight
_MOVES_ON_A_SLICE = 40  # a path that leaves the map's slice crosses itself, and is soon a tangle
_LONGEST_REPLAY = 8  # seconds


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
    return path[-1 - _most_moves(scene) :]


def path_name(scene: Scene) -> str:
    """What a key calls the path."""
    path = path_on_show(scene)
    if path is not None and len(path) > _most_moves(scene):
        return trn("the last {count} step", "the last {count} steps", len(path) - 1)
    return tr("the episode's path")


def _most_moves(scene: Scene) -> int:
    return PATH_LENGTH if len(scene.world.axes) == 2 else _MOVES_ON_A_SLICE


def replay_seconds(snapshot: Snapshot, steps: int) -> float:
    """How long it takes to watch the last steps again at their real pace, as far as the snapshot has them."""
    world = snapshot.world
    if not isinstance(world, ContinuousWorld) or snapshot.path is None or steps < 2:
        return 0
    return min(min(steps, len(snapshot.path) - 1) / world.steps_per_second, _LONGEST_REPLAY)


def replayed(snapshot: Snapshot, steps: int, share: float) -> Snapshot:
    """The snapshot with its point a share of the way through that replay. The values stay those of its end."""
    seconds = replay_seconds(snapshot, steps)
    if not seconds or snapshot.path is None:
        return snapshot
    assert isinstance(snapshot.world, ContinuousWorld)
    path = snapshot.path[: len(snapshot.path) - round((1 - share) * seconds * snapshot.world.steps_per_second)]
    return replace(snapshot, path=path, point=tuple(path[-1].tolist()), action=None)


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
