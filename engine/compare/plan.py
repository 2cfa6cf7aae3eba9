"""A question for a comparison to answer, as the command line, a lesson or the window puts it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.compare.experiment import Experiment, along
from engine.compare.results import Measure
from engine.core.mdp import Floats, World
from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import N_, count, listing, tr
from engine.planning.truth import aim_of, find_truth
from engine.settings import SETTINGS, Settings

CUT_OFF = 1000  # steps, in a world whose episodes cannot end
MAX_TRUE_VALUES = 10_000_000
COMPARABLE = tuple(name for name in SETTINGS if name not in ("in_place", "until_stable"))
AXES: dict[str, tuple[float, ...]] = {  # the settings that a plot can have along its axis, each with a useful spread
    "alpha": (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "gamma": (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99),
    "epsilon": (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    "alpha_decay": (0.98, 0.99, 0.995, 0.999, 1),
    "epsilon_decay": (0.5, 0.8, 0.9, 0.95, 0.99, 1),
    "temperature": (0.1, 0.25, 0.5, 1, 2, 4),
    "lambda": (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95),
    "planning_steps": (0, 1, 2, 5, 10, 20, 50),
    "initial_q": (-10, -5, -1, 0, 1, 5, 10),
}


@dataclass(frozen=True)
class Plan:
    """Set-ups, and what to plot of them: a measure by episode or, in a study, against one setting."""

    world: World
    setups: tuple[Settings, ...]
    seeds: int = 100
    episodes: int = 500
    measure: Measure = Measure.RETURN
    studied: str = ""
    values: tuple[object, ...] = ()  # of the studied setting

    def experiment(self) -> Experiment:
        """Without the true values, so it is quick; it refuses what could not be run."""
        setups = along(self.setups, self.studied, self.values) if self.studied else self.setups
        return Experiment(
            self.world, list(dict.fromkeys(setups)) if self.studied else setups, self.seeds, self.episodes
        )

    def prepare(self) -> Work[Experiment]:
        """The experiment, with the true values if the measure needs them."""
        experiment = self.experiment()
        if self.measure != Measure.ERROR:
            return experiment
        return replace(experiment, truth=(yield from true_values(self.world, experiment.setups)))


def check_axis(name: str, values: Sequence[object]) -> None:
    if name not in AXES or not all(isinstance(value, int | float) for value in values):
        raise InputError(tr("A plot's axis takes numbers for one of: {names}.", names=listing(AXES)))


def with_an_end(world: World, max_steps: int | None = None) -> World:
    """The world with its episodes cut off at `max_steps`, or at CUT_OFF if they would never end."""
    if max_steps is None and not world.can_end:
        max_steps = CUT_OFF
    return world if max_steps is None else replace(world, max_steps=max_steps)


def true_values(world: World, setups: Sequence[Settings]) -> Work[Floats]:
    """The values that each set-up is heading for."""
    if len(setups) * world.size > MAX_TRUE_VALUES:
        message = N_("The RMS error takes at most {most} states × set-ups. Use fewer set-ups.")
        raise InputError(tr(message, most=count(MAX_TRUE_VALUES)))
    aims = [aim_of(world, setup) for setup in setups]
    values = {}
    for aim in dict.fromkeys(aims):
        values[aim] = (yield from find_truth(aim)).target.values[: world.size]
    return np.array([values[aim] for aim in aims])
