"""A world's exact values."""

from engine.algorithms.registry import PLANNERS
from engine.api.notes import warn
from engine.api.result import Result
from engine.core.work import finish
from engine.errors import one_of
from engine.planning.truth import horizon_setting, solution_snapshot, solved
from engine.settings import SETTINGS, settings_for
from engine.worlds import Source, as_world


def solve(
    world: Source,
    method: str = "value-iteration",
    gamma: float | None = None,
    epsilon: float = 0,
    horizon: int | None = None,
) -> Result:
    """Compute a world's exact values.

    Args:
        world: A built-in name, a world file, `gym:ID`, a `World` or a Gymnasium environment.
        method: `value-iteration` or `policy-iteration` for the optimal values, or `policy-evaluation` for those of
            the world's initial policy.
        gamma: The discount. With none, it is the world's.
        epsilon: The probability with which the policy explores.
        horizon: The number of steps to go, from 1. With none, there is no limit. Policy iteration takes none.

    Returns:
        The exact `q`, `values` and `policy`.

    Raises:
        InputError: An argument is not valid, the world cannot list its outcomes, or the values diverge at γ = 1.
    """
    method = one_of("method", method, PLANNERS)
    world = as_world(world)
    epsilon = SETTINGS["epsilon"].read("epsilon", epsilon)
    changes: dict[str, object] = {"algorithm": method}
    if gamma is not None:
        changes["gamma"] = gamma
    if horizon is not None:
        changes |= horizon_setting(method, horizon)
    settings = settings_for(world, changes)
    solution = finish(solved(world, settings, epsilon))
    if not solution.bound <= 1e-6:
        warn([f"Rounding leaves the values uncertain by {solution.bound:.2g}."])
    warn(solution.notes(world))
    return Result(solution_snapshot(solution, world, settings))
