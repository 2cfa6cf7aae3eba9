"""What the painters of all subjects share: the scale of type, cutting up a rectangle, paragraphs and timing."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTextLayout, QTextOption

from app.board import draw
from app.board.pages import maths
from app.style import theme
from app.style.caching import cached_by_thread
from engine.formula.tex import MATHS_BEGIN, unmarked
from engine.lessons.page import Page

# Type sizes, in ems. On a page of 1024 × 768 an em is 22 pixels, and so the least is 18.
LEAST = 0.82
BODY = 1.1
FORMULA = 1.75
CAPTION = 1.36
_LEADING = 1.24
_NARROW = 30  # ems


class Slide(NamedTuple):
    """What a subject's painter is given."""

    painter: QPainter
    room: QRectF  # between the caption and the footer
    page: Page
    progress: float  # of the page's animation, from 0 to 1

    def during(self, start: float, end: float) -> float:
        """How far a part of the animation has come, from 0 to 1, easing in and out."""
        share = min(1.0, max(0.0, (self.progress - start) / (end - start)))
        return share * share * (3 - 2 * share)


def cut_top(rect: QRectF, height: float, gap: float = 0) -> tuple[QRectF, QRectF]:
    """A strip off the top of a rectangle, and the rest."""
    return QRectF(rect.left(), rect.top(), rect.width(), height), rect.adjusted(0, height + gap, 0, 0)


def cut_bottom(rect: QRectF, height: float, gap: float = 0) -> tuple[QRectF, QRectF]:
    """The rest of a rectangle, and a strip off its bottom."""
    return cut_top(rect, rect.height() - height - gap, gap)


def cut_left(rect: QRectF, share: float, gap: float = 0) -> tuple[QRectF, QRectF]:
    """A share of a rectangle's width on the left, and the rest."""
    width = (rect.width() - gap) * share
    return QRectF(rect.left(), rect.top(), width, rect.height()), rect.adjusted(width + gap, 0, 0, 0)


def is_narrow(rect: QRectF) -> bool:
    """Whether a rectangle is as narrow as a phone held upright."""
    return rect.width() < theme.em(_NARROW)


def split(rect: QRectF, share: float, gap: float = 0) -> tuple[QRectF, QRectF]:
    """Room for two pictures: side by side, or the first above the second where it is narrow."""
    if is_narrow(rect):
        return cut_top(rect, (rect.height() - gap) * share, gap)
    return cut_left(rect, share, gap)


def columns(rect: QRectF, count: int, gap: float = 0) -> list[QRectF]:
    """A rectangle in equal parts, side by side."""
    width = (rect.width() - gap * (count - 1)) / count
    return [QRectF(rect.left() + index * (width + gap), rect.top(), width, rect.height()) for index in range(count)]


def rows(rect: QRectF, count: int, gap: float = 0) -> list[QRectF]:
    """A rectangle in equal parts, one above another."""
    height = (rect.height() - gap * (count - 1)) / count
    return [QRectF(rect.left(), rect.top() + index * (height + gap), rect.width(), height) for index in range(count)]


def centred(rect: QRectF, width: float, height: float) -> QRectF:
    """The middle of a rectangle, at most this wide and high."""
    middle = QRectF(0, 0, min(width, rect.width()), min(height, rect.height()))
    middle.moveCenter(rect.center())
    return middle


def between(start: QPointF, end: QPointF, share: float) -> QPointF:
    """The point that is a share of the way from one to another."""
    return start + (end - start) * share


def panel(painter: QPainter, rect: QRectF, fill: str, rim: str | None = None) -> None:
    """A rounded box, with a rim if it has a colour for one."""
    painter.setPen(Qt.PenStyle.NoPen)
    if rim is not None:
        painter.setPen(draw.pen(rim, theme.em(0.11)))
    painter.setBrush(theme.colour(fill))
    painter.drawRoundedRect(rect, theme.em(0.5), theme.em(0.5))


class Paragraph(NamedTuple):
    """Text, broken into lines. It may have marked mathematics."""

    lines: tuple[str, ...]
    pixels: int
    bold: bool

    @property
    def height(self) -> float:
        """That of all its lines."""
        return sum(map(self._height_of, self.lines))

    def _height_of(self, line: str) -> float:
        return max(self.pixels * _LEADING, maths.tallest(line, self.pixels))

    def paint(self, painter: QPainter, rect: QRectF, shade: str, *, across: float = 0, down: float = 0.5) -> None:
        """Paint it in a rectangle. `across` and `down` place it there, from 0 to 1."""
        x = rect.left() + rect.width() * across
        top = rect.top() + (rect.height() - self.height) * down
        for line in self.lines:
            y = top + 0.5 * self.pixels * _LEADING
            if MATHS_BEGIN in line:
                maths.paint_line(painter, QPointF(x, y), line, self.pixels, shade, self.bold, across)
            else:
                draw.text(painter, x, y, line, self.pixels, shade, bold=self.bold, align=across)
            top += self._height_of(line)


@cached_by_thread(256)
def wrapped(text: str, pixels: int, width: float, bold: bool = False) -> Paragraph:
    """A text at a type size, on as many lines as it needs at this width."""
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    lines = []
    for part in text.splitlines():
        if MATHS_BEGIN in part:
            lines += maths.broken(part, pixels, width, bold)
            continue
        whole_names = part.replace("Q-", "Q\u2011")  # no break in "Q-learning"
        layout = QTextLayout(whole_names, theme.font(pixels, bold))
        layout.setTextOption(option)
        units = part.encode("utf-16-le")  # which Qt counts in
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
    return Paragraph(tuple(lines), pixels, bold)


def fitted(texts: Sequence[str], room: QRectF, ems: float, *, bold: bool = False) -> list[Paragraph]:
    """Texts in the largest type, from `ems` down to the least, in which together they fit the room.

    What does not fit even then is cut, and ends in an ellipsis.
    """
    for pixels in range(max(theme.em(ems), theme.em(LEAST)), theme.em(LEAST) - 1, -1):
        paragraphs = [wrapped(text, pixels, room.width(), bold) for text in texts]
        if sum(paragraph.height for paragraph in paragraphs) <= room.height():
            return paragraphs
    most = max(1, int(room.height() / (pixels * _LEADING) / len(texts)))
    return [_cut(paragraph, most) for paragraph in paragraphs]


def _cut(paragraph: Paragraph, most: int) -> Paragraph:
    if len(paragraph.lines) <= most:
        return paragraph
    return paragraph._replace(lines=(*paragraph.lines[: most - 1], unmarked(paragraph.lines[most - 1])[:-2] + "…"))


def paint_text(
    painter: QPainter, rect: QRectF, text: str, ems: float, shade: str, *, bold: bool = False, across: float = 0
) -> None:
    """Fit one text into a rectangle, and paint it half-way down."""
    fitted([text], rect, ems, bold=bold)[0].paint(painter, rect, shade, across=across)
