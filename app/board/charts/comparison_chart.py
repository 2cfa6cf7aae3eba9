"""A comparison as a chart. The window, its Export menu and `qboard compare --plot` all draw this."""

import math
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from app.board.charts.chart import Chart, ChartLine, smoothed, y_range_of
from app.board.charts.smoothing import finite_values
from engine.compare.experiment import differences
from engine.compare.results import Band, Comparison, Measure
from engine.core.mdp import Floats, Ints
from engine.i18n import N_, count, tr
from engine.settings import SETTINGS

TITLES = {
    Measure.RETURN: N_("Return"),
    Measure.STEPS: N_("Steps"),
    Measure.ERROR: N_("RMS error"),
    Measure.OPTIMAL: N_("Share of optimal actions"),
    Measure.REGRET: N_("Regret"),
}
MAX_POINTS = 1000  # of a curve; in a longer one, each is the mean of a block of episodes
MAX_EPISODES = 100_000  # that are read; of more, every nth, so that the window stays quick
_SEEDS_FOR_SINGLE_PULLS = 1000  # from so many, a bandit's curve is not smoothed: its spikes are real
_WIDEST_BAND = 0.6  # as a share of the chart's height


def letter(setup: int) -> str:
    """The letter that names a set-up: A for the first."""
    return ascii_uppercase[setup]


def short_labels(comparison: Comparison) -> list[str]:
    """The set-ups' labels. On a bandit, the point is how they choose, so an algorithm that all share goes unsaid."""
    setups = comparison.experiment.setups
    if comparison.experiment.world.is_bandit and len({setup.algorithm for setup in setups}) == 1:
        return [", ".join(own) or label for own, label in zip(differences(setups), comparison.labels, strict=True)]
    return comparison.labels


def chart_of(comparison: Comparison, measure: Measure, studied: str = "", *, lettered: bool = False) -> Chart:
    """A chart of a measure by episode, or by the setting `studied`. `lettered` puts A, B, … before the labels."""
    seeds = min((runs.seeds for runs in comparison.runs if not runs.problem), default=0)
    title = ""
    if seeds == 1:
        title = tr("One seed")
    elif seeds > 1:
        title = tr("Mean of {count} seeds, with 95% confidence bands", count=count(seeds))
    episodes = comparison.experiment.episodes
    name = tr(TITLES[measure])
    if measure is Measure.RETURN and comparison.experiment.world.is_bandit:
        name = tr("Reward")
    percent = measure is Measure.OPTIMAL
    if studied:
        lines = [_line(line.label, line.values, line.band) for line in comparison.study(studied, measure)]
        y_title = tr("{measure}, ep. 1–{count}", measure=name, count=count(episodes))
        return Chart(lines, tr(SETTINGS[studied].label), y_title, title, percent=percent)
    stride = math.ceil(episodes / MAX_EPISODES)
    lines = []
    for index, (label, runs) in enumerate(zip(short_labels(comparison), comparison.runs, strict=True)):
        if measure is Measure.ERROR and not comparison.experiment.setups[index].learns_values:
            label = tr("{setup} (learns no V)", setup=label)
        if lettered:
            label = f"{letter(index)}: {label}"
        x, mean, low, high = map(_block_means, (np.arange(1.0, episodes + 1, stride), *runs.curve(measure, stride)))
        lines.append(ChartLine(label, x, mean, (low, high)))
    is_bandit = comparison.experiment.world.is_bandit
    smooth = measure is not Measure.REGRET and not (is_bandit and seeds >= _SEEDS_FOR_SINGLE_PULLS)
    chart = Chart(lines, tr("Pull") if is_bandit else tr("Episode"), name, title, smooth=smooth, percent=percent)
    if _bands_would_flood(chart):
        title = tr("Mean of {count} seeds, too few for confidence bands", count=count(seeds))
        return replace(chart, title=title, lines=[replace(line, band=None) for line in lines])
    return chart


def _block_means(values: Floats) -> Floats:
    starts = np.arange(0, len(values), math.ceil(len(values) / MAX_POINTS))
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


def _bands_would_flood(chart: Chart) -> bool:
    """Whether a noisy chart's bands would cover most of it, and so say nothing."""
    lines, episodes = smoothed(chart)
    if not episodes:
        return False
    low, high = y_range_of(chart)
    widths = [finite_values([line.band[1] - line.band[0]]) for line in lines if line.band]
    return any(np.median(width) > _WIDEST_BAND * (high - low) for width in widths if width.size)


def _line(label: str, x: Sequence[object] | Ints, band: Band) -> ChartLine:
    places = np.asarray(x, float)
    order = np.argsort(places)
    return ChartLine(label, places[order], band.mean[order], (band.low[order], band.high[order]))
