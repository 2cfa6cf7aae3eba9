"""Learning curves over many seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.api.notes import warn
from engine.compare.experiment import Experiment, variations
from engine.compare.plan import with_optimal_share
from engine.compare.pool import compared
from engine.compare.tables import by_episode
from engine.training import whole_number
from engine.worlds import Source, as_world


def compare_setups(world: Source, episodes: int = 500, seeds: int = 100, **settings: Any) -> list[dict[str, Any]]:
    """Compute learning curves, averaged over many seeds.

    Args:
        world: A built-in name, a world file, `gym:ID`, a `World` or a Gymnasium environment.
        episodes: How many episodes each seed learns for.
        seeds: How many seeds each set-up is run with.
        **settings: The algorithm and its settings. One given as a list makes a set-up for each of its values.

    Returns:
        A dict for each set-up, as in the `runs` of `qboard compare --json`: its `label` and `settings`, and by
        episode `mean_return`, `mean_steps` and `optimal_share` with their 95% bands. `problem`
        says why one was given up.

    Raises:
        InputError: A setting is not valid, an algorithm is a planner, no episode can end, or a limit is passed.
    """
    world = as_world(world)
    varied = {name: list(values) for name, values in settings.items() if _is_several(values)}
    setups = variations(world, {name: value for name, value in settings.items() if name not in varied}, varied)
    seeds = whole_number("seeds", seeds) or 0
    episodes = whole_number("episodes", episodes) or 0
    runs = by_episode(compared(with_optimal_share(Experiment(world, setups, seeds, episodes))))
    warn([f"{run['label']} was given up. {run['problem']}" for run in runs if run["problem"]])
    return runs


def _is_several(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)
