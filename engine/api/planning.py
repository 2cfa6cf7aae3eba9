"""A world's exact values."""

from dataclasses import replace

from engine.algorithms.registry import PLANNERS
from engine.api.given_worlds import GivenWorld, given_world
from engine.api.result import Result
from engine.core.mdp import World
from engine.core.notes import warn
from engine.core.work import finish
from engine.errors import InputError, one_of
from engine.explain.subjects import Board
from engine.planning.accuracy import check_overestimate
from engine.planning.planner import Planner
from engine.planning.truth import horizon_setting, solution_snapshot, solved
from engine.process.base import Goal
from engine.process.snapshot import Snapshot
from engine.settings import SETTINGS, Settings, settings_for
from engine.timeline.timeline import Branch, Timeline
from engine.training import whole_number


class Solved(Result):
    """A world's exact values."""

    def _board(self, view: str) -> Board:
        return Board(self.snapshot(), view, is_exact=True)


def solve(
    world: GivenWorld,
    method: str = "value-iteration",
    gamma: float | None = None,
    epsilon: float = 0,
    horizon: int | None = None,
    *,
    sweeps: int | None = None,
    in_place: bool | None = None,
    on_v: bool | None = None,
    initial_q: float | None = None,
) -> Result:
    """Compute a world's values: exactly, or as they stand after some sweeps.

    Args:
        world: A built-in name, a world file, `gym:ID`, a `World` or a Gymnasium environment.
        method: `value-iteration` or `policy-iteration` for the optimal values, or `policy-evaluation` for those of
            the world's initial policy.
        gamma: The discount. With none, it is the world's.
        epsilon: The probability with which the policy explores.
        horizon: The number of steps to go, from 1. With none, there is no limit. Policy iteration takes none.
        sweeps: Stop after this many sweeps from the initial Q or V.
        in_place: Each backup of a sweep reads the newest values, and not those of the sweep before.
        on_v: The sweeps back up V, and not Q.
        initial_q: Where the sweeps start, in place of the world's values.

    Returns:
        The `q`, `values` and `policy`.

    Raises:
        InputError: An argument is not valid, the world cannot list its outcomes, or the values diverge at γ = 1.
    """
    method = one_of("method", method, PLANNERS)
    world = given_world(world)
    epsilon = SETTINGS["epsilon"].read("epsilon", epsilon)
    changes: dict[str, object] = {"algorithm": method}
    if gamma is not None:
        changes["gamma"] = gamma
    of_sweeps = {"in_place": in_place, "on_v": on_v, "initial_q": initial_q}
    for name, value in of_sweeps.items():
        if value is not None:
            if sweeps is None:
                raise InputError(f"{name} has no effect on the exact values. Add sweeps.")
            changes[name] = value
    if horizon is not None:
        if sweeps is not None:
            raise InputError("A horizon makes its own sweeps from 0. Give horizon or sweeps, not both.")
        changes |= horizon_setting(method, horizon)
    settings = settings_for(world, changes)
    if sweeps is not None:
        return Result(_swept(world, settings, epsilon, whole_number("sweeps", sweeps) or 0))
    solution = finish(solved(world, settings, epsilon))
    if not solution.bound <= 1e-6:
        warn([f"Rounding leaves the values uncertain by {solution.bound:.2g}."])
    warn(solution.notes(world))
    return Solved(solution_snapshot(solution, world, settings))


def _swept(world: World, settings: Settings, epsilon: float, sweeps: int) -> Snapshot:
    planner = Planner(world, settings, epsilon)
    timeline = Timeline(Branch(world, settings), planner)
    timeline.keeps_checkpoints = False
    finish(timeline.advance(Goal(episodes=sweeps)))
    snapshot = planner.snapshot()
    if note := finish(check_overestimate(snapshot, settings, epsilon)):
        warn([note])
    return replace(snapshot, table=None)
