"""Pages of words and symbols: a title, a list, and rules."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.formula import LEFT, fit
from app.board.pages.frame import unbroken
from app.board.pages.layout import BODY, LEAST, Slide, centred, cut_top, fitted, paint_text, panel, rows
from app.board.robot import Pose, paint_robot
from app.style import theme
from engine.lessons.subjects.words import Rules, Words

_TRAIL = 6  # cells


def _texts(slide: Slide) -> list[str]:
    return [unbroken(slide.page.marked(text)) for text in slide.page.step.text]


def paint_title(slide: Slide, subject: Words) -> None:
    """The caption, very large, over a bar in the accent colour and the page's text."""
    colours = theme.current()
    room = slide.room.adjusted(theme.em(1.5), 0, -theme.em(1.5), 0)
    (title,) = fitted(
        [slide.page.marked(slide.page.step.caption)], cut_top(room, room.height() * 0.38)[0], 3.1, bold=True
    )
    lines = fitted(_texts(slide) or [""], cut_top(room, room.height() * 0.3)[0], 1.3)
    gap = theme.em(0.4)
    block = centred(room, room.width(), title.height + theme.em(7.7) + sum(line.height + gap for line in lines))
    box, block = cut_top(block, theme.em(4), theme.em(1.5))
    paint_emblem(slide.painter, box)
    box, block = cut_top(block, title.height)
    title.paint(slide.painter, box, colours.ink)
    box, block = cut_top(block, theme.em(2.2))
    bar = QRectF(box.left(), box.center().y() - theme.em(0.25), theme.em(4), theme.em(0.3))
    slide.painter.fillRect(bar, theme.colour(colours.accent))
    for line in lines:
        box, block = cut_top(block, line.height, gap)
        line.paint(slide.painter, box, colours.faint)


def paint_emblem(painter: QPainter, rect: QRectF) -> None:
    """The emblem of a title page: the agent at the start of a row of cells, whose values grow toward a reward."""
    side = rect.height()
    fills = draw.fills(theme.current())
    painter.setPen(Qt.PenStyle.NoPen)
    for index in range(_TRAIL):
        cell = QRectF(rect.left() + index * side * 1.1, rect.top(), side, side)
        painter.setBrush(fills[int(draw.palette_index(0.7 ** (_TRAIL - 1 - index)))])
        painter.drawRoundedRect(cell, side / 7, side / 7)
    painter.fillPath(draw.star(cell.center(), 5, side * 0.34, side * 0.16), theme.colour(theme.current().paper))
    paint_robot(painter, Pose(QPointF(rect.left() + side / 2, rect.top() + side * 0.56), side * 0.3))


def paint_list(slide: Slide, subject: Words) -> None:
    """The page's text, each line on a panel of its own."""
    texts = _texts(slide)
    if not texts:
        return
    colours = theme.current()
    gap = theme.em(0.45)
    room = centred(slide.room, slide.room.width(), theme.em(8) * len(texts))
    boxes = rows(room, len(texts), gap)
    insides = [box.adjusted(theme.em(2.4), theme.em(0.2), -theme.em(0.8), -theme.em(0.2)) for box in boxes]
    size = min(fitted([text], insides[0], 1.36)[0].pixels for text in texts)
    for text, box, inside in zip(texts, boxes, insides, strict=True):
        panel(slide.painter, box, colours.window)
        dot = QPointF(box.left() + theme.em(1.25), box.center().y())
        draw.disc(slide.painter, dot, theme.em(0.3), theme.colour(colours.accent))
        paint_text(slide.painter, inside, text, size / theme.em(), colours.ink)


def paint_rules(slide: Slide, subject: Rules) -> None:
    """Each rule on a panel under its title, all in one type size."""
    colours = theme.current()
    titled = subject.titled()
    room = centred(slide.room, theme.em(48), theme.em(8.5) * len(titled))
    boxes = rows(room, len(titled), theme.em(0.5))
    margin = theme.em(0.9)
    parts = [cut_top(box.adjusted(margin, theme.em(0.4), -margin, -theme.em(0.3)), theme.em(1.6)) for box in boxes]
    size = min(fit(rule, parts[0][1].size(), theme.em(1.8), theme.em(LEAST)).pixels for _, rule in titled)
    for (title, rule), box, (heading, rect) in zip(titled, boxes, parts, strict=True):
        panel(slide.painter, box, colours.window)
        y = heading.center().y()
        draw.text(slide.painter, heading.left(), y, title, theme.em(BODY), colours.accent, bold=True, align=0)
        formula = fit(rule, rect.size(), size, theme.em(LEAST))
        formula.paint(slide.painter, formula.origin_in(rect, LEFT))
