"""A grid with another slip or step reward. Its states and actions stay the same, so a run can go on in it."""

from engine.core.mdp import World
from engine.editing.document import Document
from engine.worlds.grid.layout import Slip

_TURNS = ("left", "right", "back")


def with_dynamics(world: World, *, slip: float | None = None, step_reward: float | None = None, like: Slip) -> World:
    """The same grid with whichever of the two is given.

    Args:
        world: A grid that has a file.
        slip: The probability that a move does not go forward.
        step_reward: What each move pays.
        like: The slip is shared among left, right and back as it is here; with none here, between left and right.
    """
    changes: dict[tuple[str], object] = {}
    if step_reward is not None:
        changes["step_reward",] = step_reward
    if slip is not None:
        changes["slip",] = _shared_out(slip, like)
    return Document.of(world.text).with_values(changes).world(world.name)


def _shared_out(slip: float, like: Slip) -> dict[str, float] | None:
    if slip == 0:
        return None
    weights = {turn: weight for turn in _TURNS if (weight := getattr(like, turn))} or {"left": 1.0, "right": 1.0}
    total = sum(weights.values())
    turns = {turn: round(slip * weight / total, 12) for turn, weight in weights.items()}
    return {"forward": round(1 - slip, 12), **turns}
