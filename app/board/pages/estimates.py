"""Estimates as bars, against their exact values."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.charts.chart import line_colour
from app.board.pages.layout import BODY, LEAST, Slide, columns, cut_bottom, cut_top, rows
from app.style import theme
from engine.formula.symbols import action_sign
from engine.i18n import fixed, tr
from engine.lessons.subjects.pairs import Bars, Estimates

_NARROWEST_EMS = 3.2  # of a bar's place, for its number to fit


def paint_estimates(slide: Slide, subject: Estimates) -> None:
    """A group of bars for each run, all to one scale. They grow from zero."""
    runs = subject.runs
    values = [0.0, *(value for bars in runs for value in (*bars.estimates, *(bars.exact or ())))]
    span = (min(values), max(*values, min(values) + 1e-9))
    parts = columns(slide.room, len(runs), theme.em(1.5))
    if parts[0].width() / len(runs[0].entries) < theme.em(_NARROWEST_EMS):
        parts = rows(slide.room, len(runs), theme.em(0.5))
    last = 1
    if slide.page.plan:
        last = len(slide.page.plan.setups) - 1
    for index, (bars, part) in enumerate(zip(runs, parts, strict=True)):
        _paint_group(slide.painter, part, bars, span, line_colour(last if index else 0), slide.during(0, 1))


def _written(value: float, span: tuple[float, float]) -> str:
    if span[1] - span[0] < 10:
        return fixed(value, 2)
    return draw.fit_number(value, 4.5, 3)


def _paint_group(
    painter: QPainter, rect: QRectF, bars: Bars, span: tuple[float, float], shade: str, grown: float
) -> None:
    colours = theme.current()
    size = theme.em(LEAST)
    heading, rect = cut_top(rect, theme.em(1.7), theme.em(0.6))
    title = draw.elided(bars.label(), theme.em(BODY), heading.width(), bold=True)
    draw.text(painter, heading.center().x(), heading.center().y(), title, theme.em(BODY), shade, bold=True)
    lines = 3 if bars.exact else 2
    pitch = (rect.width() - draw.text_width(tr("estimate"), size)) / len(bars.entries)
    widest = max(draw.text_width(_written(value, span), size, bold=True) for value in span)
    if widest >= pitch:  # no row of numbers is better than one with gaps
        lines = 1
    plot, numbers = cut_bottom(rect, size * 1.35 * lines, size * 0.4)
    names = ["", tr("estimate"), "━ " + tr("exact")][:lines]
    left = max(draw.text_width(name, size) for name in ("0", *names)) + size * 0.4
    if lines == 1 and bars.exact:
        draw.text(painter, rect.right(), heading.center().y(), "━ " + tr("exact"), size, colours.ink, align=1)
    width = (plot.width() - left) / len(bars.entries)
    down = [line.center().y() for line in rows(numbers, lines)]
    for name, y, ink in zip(names, down, (colours.ink, shade, colours.ink), strict=False):
        draw.text(painter, rect.left(), y, name, size, ink, align=0)

    def height_of(value: float) -> float:
        return plot.bottom() - plot.height() * (value - span[0]) / (span[1] - span[0])

    for index, ((state, action), estimate) in enumerate(zip(bars.entries, bars.estimates, strict=True)):
        x = plot.left() + left + (index + 0.5) * width
        bar = QRectF(QPointF(x - width * 0.3, height_of(0)), QPointF(x + width * 0.3, height_of(estimate * grown)))
        painter.fillRect(bar.normalized(), theme.colour(shade, 190))
        name = bars.world.state_label(state) if action is None else action_sign(bars.world, state, action)
        draw.text(painter, x, down[0], draw.elided(name, size, width), size, colours.faint)
        texts = [(_written(estimate, span), shade)]
        if bars.exact:
            y = height_of(bars.exact[index])
            painter.setPen(draw.pen(colours.ink, theme.em(0.18)))
            painter.drawLine(QPointF(x - width * 0.4, y), QPointF(x + width * 0.4, y))
            texts.append((_written(bars.exact[index], span), colours.ink))
        for (text, ink), y in zip(texts, down[1:], strict=False):
            if draw.text_width(text, size, bold=True) < width:
                draw.text(painter, x, y, text, size, ink, bold=ink == shade)
    painter.setPen(draw.pen(colours.line, theme.em(0.07)))
    painter.drawLine(QPointF(plot.left() + left, height_of(0)), QPointF(plot.right(), height_of(0)))
    draw.text(painter, plot.left() + left - size * 0.4, height_of(0), "0", size, colours.faint, align=1)
