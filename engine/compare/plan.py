"""A question for a comparison to answer, as the command line, a lesson or the window puts it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.compare.experiment import Experiment, along
from engine.compare.results import Measure
from engine.core.mdp import Floats, World
from engine.core.work import Work, finish
from engine.errors import InputError
from engine.i18n import N_, count, listing, tr
from engine.planning.truth import find_truth, truth_query
from engine.settings import LEARNERS_SETTINGS, SETTINGS, Settings
from engine.solver.exact import optimal_values

CUT_OFF = 1000  # steps, in a world whose episodes cannot end
MAX_TRUE_VALUES = 10_000_000
MAX_REGRET_STATES = 2500
MAX_SOLVED_UNASKED = 20_000  # states
COMPARABLE = tuple(name for name in LEARNERS_SETTINGS if name != "until_stable")
AXES = {name: setting.study_values for name, setting in SETTINGS.items() if setting.study_values}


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
    batch: bool = False

    def experiment(self) -> Experiment:
        """The experiment without its true values, which is quick. It refuses what could not be run."""
        setups: Sequence[Settings] = self.setups
        if self.studied:
            setups = list(dict.fromkeys(along(self.setups, self.studied, self.values)))
        return Experiment(self.world, setups, seeds=self.seeds, episodes=self.episodes, batch=self.batch)

    def prepare(self) -> Work[Experiment]:
        """The experiment, with the true values if the measure needs them."""
        experiment = self.experiment()
        return (yield from measuring(experiment, [self.measure]))


def measuring(experiment: Experiment, measures: Collection[Measure]) -> Work[Experiment]:
    """The experiment, with the true figures that these measures need."""
    world = experiment.world
    if Measure.ERROR in measures:
        experiment = replace(experiment, truth=(yield from true_values(world, experiment.setups)))
    if Measure.REGRET in measures and world.size > MAX_REGRET_STATES:
        raise InputError(
            tr("The regret is measured in worlds of at most {most} states.", most=count(MAX_REGRET_STATES))
        )
    if Measure.OPTIMAL in measures or Measure.REGRET in measures:
        gaps = {}
        for gamma in dict.fromkeys(setup.gamma for setup in experiment.setups):
            optimum = yield from optimal_values(world, gamma)
            below = optimum.values[: world.size, None] - optimum.q
            gaps[gamma] = np.where(optimum.tied | ~world.available, 0.0, below).ravel()
        experiment = replace(experiment, action_gaps=gaps, with_regret=Measure.REGRET in measures)
    return experiment


def with_optimal_share(experiment: Experiment) -> Experiment:
    """The experiment with the share of optimal actions measured, if the world is quick to solve and has a solution."""
    if experiment.action_gaps is None and experiment.world.size <= MAX_SOLVED_UNASKED:
        with suppress(InputError):
            return finish(measuring(experiment, [Measure.OPTIMAL]))
    return experiment


def check_axis(name: str, values: Sequence[object]) -> None:
    """Raise InputError unless a plot can have this setting, with these values, along its axis."""
    if name not in AXES or not all(isinstance(value, int | float) for value in values):
        raise InputError(tr("A plot's axis takes numbers for one of: {names}.", names=listing(AXES)))


def with_an_end(world: World, max_steps: int | None = None) -> World:
    """The world with its episodes cut off at `max_steps`, or at CUT_OFF if they would never end."""
    if max_steps is None and not world.can_end:
        max_steps = CUT_OFF
    if max_steps is None:
        return world
    return replace(world, max_steps=max_steps)


def true_values(world: World, setups: Sequence[Settings]) -> Work[Floats]:
    """The values that each set-up is heading for."""
    if len(setups) * world.size > MAX_TRUE_VALUES:
        message = N_("The RMS error takes at most {most} states × set-ups. Use fewer set-ups.")
        raise InputError(tr(message, most=count(MAX_TRUE_VALUES)))
    queries = [truth_query(world, setup) for setup in setups]
    truths = {}
    for query in dict.fromkeys(queries):
        truths[query] = yield from find_truth(query)
    return np.array(
        [truths[query].values_under(setup)[: world.size] for query, setup in zip(queries, setups, strict=True)]
    )
