"""Pages whose subject is a chart: one run's curve, or a comparison over many seeds."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from app.board import draw
from app.board.charts.chart import Chart, ChartLine, line_colour, paint_chart
from app.board.charts.comparison_chart import chart_of, short_labels
from app.board.pages.boards import paint_keyed_board, paint_labelled_boards, scene_of, still_scene
from app.board.pages.layout import LEAST, Slide, centred, columns, cut_bottom, cut_top, panel, split
from app.board.pages.update import cut_for_sum, paint_sum, sum_of
from app.style import theme
from engine.compare.results import late_episodes
from engine.explain.network import has_network
from engine.explain.weight_list import has_weights
from engine.formula.symbols import entry_sign, probability_sign
from engine.i18n import count, in_language, number, tr
from engine.lessons.captions import Fact, Kind
from engine.lessons.runs import updated_entry
from engine.lessons.subjects.comparison import Curves
from engine.lessons.subjects.curve import Curve
from engine.process.snapshot import Snapshot

_CHART = 0.91  # the type size, in ems


def curve_has_sum(subject: Curve) -> bool:
    """Whether the last update is of the value whose history is shown, and not of weights that are out of sight."""
    snapshot = subject.board.moment.snapshot
    if subject.history is None or has_weights(snapshot) or (entry := updated_entry(snapshot)) is None:
        return False
    state, action = divmod(subject.history.entry, snapshot.world.n_actions)
    return entry[0] == state and (entry[1] == action or snapshot.settings.rule.learns_v)


def paint_curve(slide: Slide, subject: Curve) -> None:
    """The curve beside the board, over the last update if that is of the curve's value."""
    board = subject.board
    room = slide.room
    scene = still_scene(board)
    if curve_has_sum(subject):
        room, strip = cut_for_sum(room, board)
        paint_sum(slide, strip, sum_of(board))
        scene = replace(scene_of(board), selected=None)
    if slide.page.step.view:
        left, room = split(room, 0.5, theme.em(0.6))
        paint_keyed_board(slide.painter, centred(left, left.width(), left.width()), scene)
    chart = _learning_chart(board.moment.snapshot)
    if subject.history is not None:
        chart = _history_chart(subject)
    paint_chart(slide.painter, room, chart, theme.em(_CHART))


def _history_chart(subject: Curve) -> Chart:
    history = subject.history
    assert history is not None
    snapshot = subject.board.moment.snapshot
    state, action = divmod(history.entry, snapshot.world.n_actions)
    line = ChartLine("", history.steps, history.values, shade=theme.current().roles["old"])
    if history.of_policy:
        return Chart([line], tr("Step"), title=probability_sign(snapshot.world, state, action), spans=(0.0, 1.0))
    on_v = snapshot.settings.shows_v
    levels = []
    if truth := subject.board.truth:
        exact = float(truth.values_under(snapshot.settings)[state] if on_v else truth.target.q[state, action])
        levels.append((f"{tr('exact value')} {number(exact, 4)}", exact))
    elif curve_has_sum(subject) and snapshot.last_step and (update := snapshot.last_step.update):
        levels.append((f"{tr('target')} {number(update.target, 4)}", update.target))
    return Chart([line], tr("Step"), title=entry_sign(snapshot.world, state, action, on_v), levels=levels)


def _learning_chart(snapshot: Snapshot) -> Chart:
    if planning := snapshot.planning:
        line = ChartLine("", planning.sweeps, planning.changes)
        return Chart([line], tr("Sweep"), title=tr("Largest change in each sweep"))
    curve = snapshot.curve
    assert curve is not None
    measure = snapshot.world.measures[0]
    line = ChartLine("", np.asarray(curve.episode, float), np.asarray(getattr(curve, measure.column), float))
    spans = measure.axis_includes
    if has_network(snapshot) and len(line.y):  # its best episodes are the point, though the running mean hides them
        spans = (*spans, float(np.nanmax(line.y)))
    return Chart([line], tr("Episode"), title=tr(measure.title), spans=spans, smooth=True)


def paint_comparison(slide: Slide, subject: Curves) -> None:
    """The chart, under the two boards if there are any, and over those of its figures that the caption quotes."""
    plan = subject.plan
    room = slide.room
    if subject.boards:
        above, room = cut_top(room, room.height() * 0.42, theme.em(0.3))
        paint_labelled_boards(slide.painter, above, subject.boards, last=len(plan.setups) - 1)
    quoted = [fact for fact in slide.page.facts.values() if fact.kind is Kind.SUBJECT and fact.run is not None]
    if quoted:
        room, strip = cut_bottom(room, theme.em(3.6), theme.em(0.3))
        strip = centred(strip, theme.em(22) * len(quoted), strip.height())
        for fact, box in zip(quoted, columns(strip, len(quoted), theme.em(0.5)), strict=True):
            _paint_figure(slide, box, subject, fact)
    paint_chart(slide.painter, room, _comparison_chart(subject), theme.em(_CHART))


def _comparison_chart(subject: Curves) -> Chart:
    chart = chart_of(subject.comparison, subject.plan.measure, subject.plan.studied)
    if subject.axis is None:
        return chart
    lines = []
    for line in chart.lines:
        band = line.band and (subject.on_axis(line.band[0]), subject.on_axis(line.band[1]))
        lines.append(replace(line, y=subject.on_axis(line.y), band=band))
    return replace(chart, lines=lines, y_title=in_language(subject.axis.title), spans=(0,), percent=False)


def _paint_figure(slide: Slide, box: QRectF, subject: Curves, fact: Fact) -> None:
    colours = theme.current()
    run = fact.run or 0
    meanings = {
        "mean": tr("mean of all episodes"),
        "late": tr("mean of the last {count}", count=count(late_episodes(subject.plan.episodes))),
        "highest": tr("at its highest"),
        "lowest": tr("at its lowest"),
    }
    panel(slide.painter, box, colours.window)
    x = box.center().x()
    size = theme.em(LEAST)
    draw.text(slide.painter, x, box.top() + theme.em(1.1), fact.text, theme.em(1.5), line_colour(run), bold=True)
    meaning = f"{short_labels(subject.comparison)[run]}: {meanings[fact.name]}"
    if draw.text_width(meaning, size) > box.width() - size:
        meaning = draw.elided(meanings[fact.name], size, box.width() - size)
    draw.text(slide.painter, x, box.top() + theme.em(2.7), meaning, size, colours.ink)
