"""A comparison as a chart. The window, its Export menu and `qboard compare --plot` all draw this."""

import math
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.board.chart import SHADES, Chart, ChartLine, paint_chart
from app.style import theme
from engine.compare.results import Band, Comparison, Measure
from engine.core.mdp import Ints
from engine.i18n import N_, count, tr
from engine.settings import SETTINGS

TITLES = {Measure.RETURN: N_("Return"), Measure.STEPS: N_("Steps"), Measure.ERROR: N_("RMS error")}
MAX_POINTS = 1000  # of a curve; a longer one shows every nth episode, so that its band stays a true one
_DARK_SHADES = ("#8ab9f7", "#ffab66", "#7fe08a", "#eaa8ff", "#f4f6f8", "#4fe3f2")


def letter(setup: int) -> str:
    """The letter that names a set-up: A for the first."""
    return ascii_uppercase[setup]


def setup_colour(setup: int) -> str:
    """The colour of a set-up's line in the current theme."""
    shades = _DARK_SHADES if theme.current() is theme.DARK else SHADES
    return shades[setup % len(shades)]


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
        return Chart(lines, tr(SETTINGS[studied].label), y_title, title, y_range=_y_range(lines, early=0))
    stride = math.ceil(episodes / MAX_POINTS)
    lines = []
    for index, (label, runs) in enumerate(zip(comparison.labels, comparison.runs, strict=True)):
        if lettered:
            label = f"{letter(index)}: {label}"
        lines.append(_line(label, np.arange(1, episodes + 1, stride), runs.curve(measure, stride)))
    return Chart(lines, tr("Episode"), name, title, y_range=_y_range(lines, early=len(lines[0].x) // 20))


def paint(chart: Chart, painter: QPainter, rect: QRectF) -> None:
    """Paint a chart in the current theme's colours. An export uses the light theme."""
    lines = [replace(line, shade=setup_colour(index)) for index, line in enumerate(chart.lines)]
    paint_chart(painter, rect, replace(chart, lines=lines))


def _line(label: str, x: Sequence[object] | Ints, band: Band) -> ChartLine:
    places = np.asarray(x, float)
    order = np.argsort(places)
    return ChartLine(label, places[order], band.mean[order], (band.low[order], band.high[order]))


def _y_range(lines: list[ChartLine], early: int) -> tuple[float, float] | None:
    """The range of the y axis. It covers the means only, since the first seeds' wide bands would make it jump.

    The first `early` points are left out if they would flatten the rest of the curves.
    """
    means = np.array([line.y for line in lines])
    whole = means[np.isfinite(means)]
    later = means[:, early:]
    later = later[np.isfinite(later)]
    if not whole.size or not np.ptp(whole):
        return None
    kept = later if 0 < 4 * np.ptp(later) < np.ptp(whole) else whole
    margin = 0.1 * np.ptp(kept)
    return float(kept.min() - margin), float(kept.max() + margin)
