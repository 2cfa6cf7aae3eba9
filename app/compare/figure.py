"""A comparison as a chart. The window, its Export menu and `qboard compare --plot` all draw this."""

import math
from dataclasses import replace
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.board.chart import SHADES, Chart, ChartLine, paint_chart
from app.style import theme
from engine.compare.results import Band, Comparison, Measure
from engine.i18n import N_, count, tr
from engine.settings import SETTINGS

TITLES = {Measure.RETURN: N_("Return"), Measure.STEPS: N_("Steps"), Measure.ERROR: N_("RMS error")}
MAX_POINTS = 1000  # of a curve; a longer one shows every nth episode, so that its band stays a true one
_DARK_SHADES = ("#8ab9f7", "#ffab66", "#7fe08a", "#eaa8ff", "#f4f6f8", "#4fe3f2")


def letter(setup: int) -> str:
    return ascii_uppercase[setup]


def shade(setup: int) -> str:
    shades = _DARK_SHADES if theme.current() is theme.DARK else SHADES
    return shades[setup % len(shades)]


def chart_of(comparison: Comparison, measure: Measure, studied: str = "", lettered: bool = False) -> Chart:
    seeds = min((runs.seeds for runs in comparison.runs if not runs.problem), default=0)
    title = tr("Mean of {count} seeds, with 95% confidence bands", count=count(seeds)) if seeds > 1 else ""
    title = tr("One seed") if seeds == 1 else title
    episodes = comparison.experiment.episodes
    name = tr(TITLES[measure])
    if studied:
        lines = [_line(line.label, line.values, line.band) for line in comparison.study(studied, measure)]
        height = tr("{measure}, ep. 1–{count}", measure=name, count=count(episodes))
        return Chart(lines, tr(SETTINGS[studied].label), height, title, y_range=_range_of(lines, 0))
    stride = math.ceil(episodes / MAX_POINTS)
    lines = []
    for index, (label, runs) in enumerate(zip(comparison.labels, comparison.runs, strict=True)):
        label = f"{letter(index)}: {label}" if lettered else label
        lines.append(_line(label, np.arange(1, episodes + 1, stride), runs.curve(measure, stride)))
    return Chart(lines, tr("Episode"), name, title, y_range=_range_of(lines, len(lines[0].x) // 20))


def paint(chart: Chart, painter: QPainter, rect: QRectF) -> None:
    """In the colours of the theme in force, which for a file is the light one."""
    lines = [replace(line, shade=shade(index)) for index, line in enumerate(chart.lines)]
    paint_chart(painter, rect, replace(chart, lines=lines))


def _line(label: str, x: object, band: Band) -> ChartLine:
    order = np.argsort(places := np.asarray(x, float))
    return ChartLine(label, places[order], band.mean[order], (band.low[order], band.high[order]))


def _range_of(lines: list[ChartLine], early: int) -> tuple[float, float] | None:
    """By the means, as the first seeds' wide bands would make the axis leap.

    The `early` episodes run off the chart where they would flatten all the rest.
    """
    means = np.array([line.y for line in lines])
    whole, later = (part[np.isfinite(part)] for part in (means, means[:, early:]))
    if not whole.size or not np.ptp(whole):
        return None
    kept = later if 0 < 4 * np.ptp(later) < np.ptp(whole) else whole
    margin = 0.1 * np.ptp(kept)
    return float(kept.min() - margin), float(kept.max() + margin)
