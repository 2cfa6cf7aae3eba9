"""A comparison as a chart. The window, its Export menu and `qboard compare --plot` all draw this."""

import math
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from app.board.chart import Chart, ChartLine
from engine.compare.results import Band, Comparison, Measure
from engine.core.mdp import Ints
from engine.i18n import N_, count, tr
from engine.settings import SETTINGS

TITLES = {Measure.RETURN: N_("Return"), Measure.STEPS: N_("Steps"), Measure.ERROR: N_("RMS error")}
MAX_POINTS = 5000  # of a curve; a longer one shows every nth episode, since more could not be seen


def letter(setup: int) -> str:
    """The letter that names a set-up: A for the first."""
    return ascii_uppercase[setup]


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
    if studied:
        lines = [_line(line.label, line.values, line.band) for line in comparison.study(studied, measure)]
        y_title = tr("{measure}, ep. 1–{count}", measure=name, count=count(episodes))
        return Chart(lines, tr(SETTINGS[studied].label), y_title, title)
    stride = math.ceil(episodes / MAX_POINTS)
    lines = []
    for index, (label, runs) in enumerate(zip(comparison.labels, comparison.runs, strict=True)):
        if lettered:
            label = f"{letter(index)}: {label}"
        lines.append(_line(label, np.arange(1, episodes + 1, stride), runs.curve(measure, stride)))
    return Chart(lines, tr("Episode"), name, title, smooth=True)


def _line(label: str, x: Sequence[object] | Ints, band: Band) -> ChartLine:
    places = np.asarray(x, float)
    order = np.argsort(places)
    return ChartLine(label, places[order], band.mean[order], (band.low[order], band.high[order]))
