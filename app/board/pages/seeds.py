"""Several seeds of a run: a row of bars for each, with a bar for each test."""

from PySide6.QtCore import QRectF

from app.board import draw
from app.board.charts.chart import line_colour
from app.board.pages.layout import BODY, LEAST, Slide, centred, cut_bottom, cut_top, paint_text, rows, split
from app.style import theme
from engine.i18n import count, tr
from engine.lessons.subjects.seeds import Seeds, SeedsOfRun

_WIDEST_EMS = 40  # of one run


def paint_seeds(slide: Slide, subject: Seeds) -> None:
    """The runs side by side and to one scale, over a line that says how to read them. The bars come in order."""
    low, high = (subject.written(end) for end in subject.span)
    key = tr("A row for each seed. A bar is the return without exploring, from {low} to {high}.", low=low, high=high)
    lines = 1 if draw.text_width(key, theme.em(LEAST)) < slide.room.width() else 2
    room, foot = cut_bottom(slide.room, theme.em(1.2 * lines), theme.em(0.3))
    paint_text(slide.painter, foot, key, LEAST, theme.current().faint, across=0.5)
    parts = [centred(room, theme.em(_WIDEST_EMS), room.height())]
    if len(subject.runs) > 1:
        parts = list(split(room, 0.5, theme.em(1.8)))
    for index, (run, part) in enumerate(zip(subject.runs, parts, strict=True)):
        _paint_run(slide, part, subject, run, line_colour(index))


def _paint_run(slide: Slide, rect: QRectF, subject: Seeds, run: SeedsOfRun, shade: str) -> None:
    painter = slide.painter
    colours = theme.current()
    size = theme.em(LEAST)
    heading, rect = cut_top(rect, theme.em(1.6), theme.em(0.3))
    rect, axis = cut_bottom(rect, theme.em(1.5))
    mean = tr("final mean {value}", value=subject.written(run.final))
    room = heading.width() - draw.text_width(mean, size, bold=True) - size
    title = draw.elided(run.label(), theme.em(BODY), room, bold=True)
    draw.text(painter, heading.left(), heading.center().y(), title, theme.em(BODY), shade, bold=True, align=0)
    draw.text(painter, heading.right(), heading.center().y(), mean, size, shade, bold=True, align=1)
    numbers = max(draw.text_width(subject.written(end), size, bold=True) for end in subject.span) + size * 0.6
    for tests, row in zip(run.returns, rows(rect, len(run.returns), rect.height() / 70), strict=True):
        _paint_tests(slide, row.adjusted(0, 0, -numbers, 0), tests, subject.span, shade)
        last = subject.written(tests[-1])
        draw.text(painter, row.right(), row.center().y(), last, size, colours.ink, bold=True, align=1)
    axis.setRight(axis.right() - numbers)
    draw.text(painter, axis.left(), axis.center().y(), "0", size, colours.faint, align=0)
    draw.text(painter, axis.center().x(), axis.center().y(), tr("Step"), size, colours.ink)
    draw.text(painter, axis.right(), axis.center().y(), count(subject.steps), size, colours.faint, align=1)


def _paint_tests(slide: Slide, rect: QRectF, tests: tuple[float, ...], span: tuple[float, float], shade: str) -> None:
    low, high = span
    slide.painter.fillRect(rect, theme.colour(theme.current().window))
    width = rect.width() / len(tests)
    for index, value in enumerate(tests[: round(slide.progress * len(tests))]):
        height = rect.height() * (value - low) / (high - low or 1)
        bar = QRectF(rect.left() + (index + 0.06) * width, rect.bottom() - height, width * 0.88, height)
        slide.painter.fillRect(bar, theme.colour(shade))
