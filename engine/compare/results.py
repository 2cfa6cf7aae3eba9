"""What a comparison has found so far: means over seeds, each with its 95% confidence band."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.compare.experiment import Experiment, labels
from engine.core.mdp import Floats
from engine.settings import Settings

MAX_LINES = 12  # in a plot
# after a seed's episodes come two more rows: its mean over all of them, and over the last tenth
ALL = -2
LATE = -1
FIRST, GAPS, SQUARES = range(3)  # the first seed's value, and the sums of each seed's gap from it and of its square


class Measure(IntEnum):
    """What is measured in each episode."""

    RETURN = 0  # not discounted
    STEPS = 1
    ERROR = 2  # RMS, over the states that are not terminal, as the episode ends; 0 where no truth was given
    OPTIMAL = 3  # 1 if the episode's first action was a truly best one
    REGRET = 4  # the sum of V*(s) − Q*(s,a) over all the steps so far


MEASURES = {measure.name.lower(): measure for measure in Measure}


class Band(NamedTuple):
    """Means with the ends of their 95% confidence intervals, by episode or along a study's axis."""

    mean: Floats
    low: Floats
    high: Floats


class Estimate(NamedTuple):
    """One mean over seeds, with the ends of its 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Runs:
    """One set-up over its first `seeds` seeds. With none yet, or with a `problem`, every figure is NaN."""

    settings: Settings
    seeds: int
    sums: Floats  # [FIRST | GAPS | SQUARES, episode | ALL | LATE, measure]
    problem: str = ""  # why it was given up

    def curve(self, measure: Measure, stride: int = 1) -> Band:
        """The mean of a measure in each episode, or in every `stride`-th from the first."""
        return _band(self.sums[:, :ALL:stride, measure], self.seeds)

    def overall(self, measure: Measure) -> Estimate:
        """The mean of a measure over all episodes."""
        return Estimate(*map(float, _band(self.sums[:, ALL, measure], self.seeds)))

    def late(self, measure: Measure) -> Estimate:
        """The mean of a measure over the last tenth of the episodes."""
        return Estimate(*map(float, _band(self.sums[:, LATE, measure], self.seeds)))


class StudyLine(NamedTuple):
    """One set-up of a parameter study, at each value of the setting."""

    label: str
    values: list[object]
    band: Band


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of an experiment, finished or so far."""

    experiment: Experiment
    runs: tuple[Runs, ...]  # by set-up
    compiling: bool = False  # a set-up is waiting for its loop, which is built on first use

    @property
    def share(self) -> float:
        """How much of the work is done, from 0 to 1."""
        seeds = self.experiment.seeds
        return sum(seeds if runs.problem else runs.seeds for runs in self.runs) / (seeds * len(self.runs))

    @property
    def finished(self) -> bool:
        """Whether every set-up has run all its seeds, or has been given up."""
        return self.share == 1

    @property
    def labels(self) -> list[str]:
        """A name for each set-up, in the order of `runs`."""
        return labels(self.experiment.setups)

    def study(self, name: str, measure: Measure, late: bool = False) -> list[StudyLine]:
        """Mean performance against one setting.

        Args:
            name: The setting along the axis.
            measure: What is averaged.
            late: Average over the last tenth of the episodes, and not over all.

        Returns:
            A line for each group of set-ups that differ only in that setting.
        """
        groups: dict[Settings, list[Runs]] = {}
        for runs in self.runs:
            groups.setdefault(_without(runs.settings, name), []).append(runs)
        lines = []
        for label, group in zip(labels(list(groups), leaving_out=name), groups.values(), strict=True):
            estimate = Runs.late if late else Runs.overall
            points = np.array([estimate(runs, measure) for runs in group])
            lines.append(StudyLine(label, [runs.settings.get(name) for runs in group], Band(*points.T)))
        return lines


def _without(settings: Settings, name: str) -> Settings:
    plain = settings.changed({name: Settings().get(name)})
    if plain.by_count:
        return replace(plain, alpha=Settings.alpha)
    return plain


def late_episodes(episodes: int) -> int:
    """How many episodes make the last tenth, rounded up."""
    return -(-episodes // 10)


def _band(sums: Floats, seeds: int) -> Band:
    """Student's interval for the mean. One seed has no spread to go by, and gets a band of no width."""
    if seeds == 0:
        return Band(*np.full_like(sums, np.nan))
    mean = sums[FIRST] + sums[GAPS] / seeds
    if seeds == 1:
        return Band(mean, mean, mean)
    variance = np.maximum(sums[SQUARES] - sums[GAPS] ** 2 / seeds, 0) / (seeds - 1)
    half = student_t(seeds - 1) * np.sqrt(variance / seeds)
    return Band(mean, mean - half, mean + half)


def student_t(freedom: int) -> float:
    """The 97.5% point of Student's t, to within 0.001: from tables, then by Fisher's series in 1/ν."""
    if freedom <= 4:
        return (12.7062, 4.3027, 3.1824, 2.7764)[freedom - 1]
    terms = (1.959964, 2.372271, 2.822499, 2.555850, 1.589534)
    return math.fsum(term / freedom**power for power, term in enumerate(terms))
