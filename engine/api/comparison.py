"""Learning curves over many seeds."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from engine.api.given_features import with_features_written
from engine.api.given_worlds import GivenWorld, given_world
from engine.compare.experiment import Experiment, variations
from engine.compare.plan import with_optimal_share
from engine.compare.pool import compared
from engine.compare.results import MEASURES, Comparison
from engine.compare.tables import by_episode, measures_of
from engine.core.notes import warn
from engine.core.pictures import Picture, Pictured
from engine.errors import one_of
from engine.i18n import counted
from engine.training import whole_number


class Compared(Pictured, list[dict[str, Any]]):
    """A dict for each set-up of a comparison."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(by_episode(comparison))
        self._comparison = comparison

    def picture(self, measure: str = "return") -> Picture:
        """The curves of `return`, `steps` or, where the truth is known, `optimal`, with their bands.

        Raises:
            InputError: There is no such measure.
        """
        taken = [name for name, each in MEASURES.items() if each in measures_of(self._comparison)]
        shown = MEASURES[one_of("measure", measure, taken)]
        experiment = self._comparison.experiment
        size = f"{counted(experiment.seeds, 'seed')} of {counted(experiment.episodes, 'episode')}"
        text = f"<Compared {experiment.world.name!r}: {'; '.join(self._comparison.labels)}; {size}>"
        return Picture((self._comparison, shown), text)

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """IPython would otherwise put every number into the notebook's file, a line for each."""
        printer.text(repr(self.picture()))

    def __reduce__(self) -> tuple[type[list[dict[str, Any]]], tuple[list[dict[str, Any]]]]:
        """A copy or a pickle is a plain list, which does not drag the world along."""
        return list, (list(self),)


def compare_setups(world: GivenWorld, episodes: int = 500, seeds: int = 100, **settings: Any) -> Compared:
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
    world = given_world(world)
    varied = {
        name: [with_features_written({name: value}, world)[name] for value in values]
        for name, values in settings.items()
        if _is_several(name, values)
    }
    shared = with_features_written({name: value for name, value in settings.items() if name not in varied}, world)
    setups = variations(world, shared, varied)
    seeds = whole_number("seeds", seeds) or 0
    episodes = whole_number("episodes", episodes) or 0
    runs = Compared(compared(with_optimal_share(Experiment(world, setups, seeds, episodes))))
    warn([f"{run['label']} was given up. {run['problem']}" for run in runs if run["problem"]])
    return runs


def _is_several(name: str, value: object) -> bool:
    """An array of features is one value, and so is a list of numbers as weights."""
    if not isinstance(value, Sequence | np.ndarray) or isinstance(value, str):
        return False
    if name == "weights":
        return not all(isinstance(item, Real) for item in value)
    return name != "features" or not isinstance(value, np.ndarray)
