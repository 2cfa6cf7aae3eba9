"""A card of the gallery: a picture, a title and a line about it. The whole card is one button."""

import textwrap
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPen, QTextLayout
from PySide6.QtWidgets import QAbstractButton, QWidget

from app.board import draw
from app.gallery.catalogue import Entry, Kind
from app.gallery.picture import SIZE, Picture
from app.style import theme
from app.style.icons import paint_icon
from app.style.retranslation import plain_tip
from engine.i18n import tr, trn

_ICONS = {Kind.LESSON: "presentation", Kind.WORLD: "layout-grid", Kind.RUN: "folder-open"}
_ASPECT = SIZE.height() / SIZE.width()
_LINE = 1.3  # the height of a line of text, in type sizes
_TEXT_EMS = 7.4  # under the picture
_BANNER_EMS = 13
_TIP_COLUMNS = 70


class EntryCard(QAbstractButton):
    """The card of one entry. A `wide` one takes a row to itself, with its text beside the picture."""

    def __init__(self, entry: Entry, wide: bool, parent: QWidget) -> None:
        super().__init__(parent)
        self.entry = entry
        self.wide = wide
        self.picture: Picture | None = None
        self.opening = False
        self._scaled = QImage()
        self.setObjectName(f"card_{entry.source}")
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(f"{entry.title} ({tr(entry.kind.value)})")
        self._describe()

    @property
    def problem(self) -> str:
        """Why the entry cannot be opened, as far as is known."""
        if self.picture and self.picture.problem:
            return self.picture.problem.removeprefix(f"{self.entry.path}: ")
        return self.entry.problem

    def heightForWidth(self, width: int) -> int:
        if self.wide:
            return theme.em(_BANNER_EMS)
        return round((width - 2 * theme.GAP) * _ASPECT) + 2 * theme.GAP + theme.em(_TEXT_EMS)

    def show_picture(self, picture: Picture) -> None:
        """Show a picture in place of the last."""
        self.picture = picture
        self._scaled = QImage()
        self._describe()
        self.update()

    def show_opening(self, opening: bool) -> None:
        """Say that the entry is on its way, or stop saying so."""
        self.opening = opening
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        inside = QRectF(self.rect()).adjusted(theme.GAP, theme.GAP, -theme.GAP, -theme.GAP)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_face(painter)
            if self.wide:
                width = min(inside.height() / _ASPECT, inside.width() * 0.45)
                self._paint_picture(painter, QRectF(inside.left(), inside.top(), width, inside.height()))
                self._paint_banner_text(painter, inside.adjusted(width + theme.em(2), theme.em(), -theme.em(), 0))
            else:
                height = inside.width() * _ASPECT
                self._paint_picture(painter, QRectF(inside.left(), inside.top(), inside.width(), height))
                self._paint_text(painter, inside.adjusted(theme.TIGHT, height + theme.GAP, -theme.TIGHT, 0))

    def _describe(self) -> None:
        about = self.problem or self.entry.description
        self.setAccessibleDescription(about)
        lines = [self.entry.title, *textwrap.wrap(about, _TIP_COLUMNS)]
        if isinstance(self.entry.source, Path):
            lines.append(str(self.entry.source))
        self.setToolTip(plain_tip("\n".join(lines)))

    def _paint_face(self, painter: QPainter) -> None:
        colours = theme.current()
        pen = QPen(theme.colour(colours.hairline), 1)
        if self.hasFocus():
            pen = QPen(theme.colour(colours.accent), 3)
        elif self.underMouse():
            pen = QPen(theme.colour(colours.accent), 1)
        inset = pen.widthF() / 2
        painter.setPen(pen)
        painter.setBrush(theme.colour(colours.paper))
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), theme.RADIUS, theme.RADIUS)

    def _paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        colours = theme.current()
        if self.picture and self.picture.image:
            density = self.devicePixelRatioF()
            size: QSize = self.picture.image.size()
            size.scale((rect.size() * density).toSize(), Qt.AspectRatioMode.KeepAspectRatio)
            if self._scaled.size() != size:
                self._scaled = self.picture.image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
                self._scaled.setDevicePixelRatio(density)
            corner = rect.center() - QPointF(size.width(), size.height()) / density / 2
            painter.drawImage(corner.toPoint(), self._scaled)
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.button))
        painter.drawRoundedRect(rect, theme.TIGHT, theme.TIGHT)
        square = QRectF(0, 0, theme.em(2.5), theme.em(2.5))
        square.moveCenter(rect.center())
        if self.problem:
            paint_icon(painter, square, "triangle-alert", colours.danger)
        else:
            paint_icon(painter, square, _ICONS[self.entry.kind], colours.disabled)

    def _paint_text(self, painter: QPainter, room: QRectF) -> None:
        """The kind, and then four lines, of which the description has those that the title leaves."""
        colours = theme.current()
        top = self._paint_kind(painter, room, theme.em(theme.SMALL))
        title = _wrapped(self.entry.title, theme.em(), room.width(), lines=2, bold=True)
        top = _paint_lines(painter, room.left(), top, title, theme.em(), colours.ink, bold=True)
        size = theme.em(theme.SMALL)
        about = _wrapped(self.problem or self.entry.description, size, room.width(), lines=4 - len(title))
        _paint_lines(painter, room.left(), top + 2, about, size, colours.faint)

    def _paint_banner_text(self, painter: QPainter, room: QRectF) -> None:
        colours = theme.current()
        top = self._paint_kind(painter, room, theme.em())
        size = theme.em(theme.DISPLAY)
        title = _wrapped(self.entry.title, size, room.width(), lines=1, bold=True)
        top = _paint_lines(painter, room.left(), top, title, size, colours.ink, bold=True)
        lines = _wrapped(self.entry.description, theme.em(), room.width(), lines=2)
        _paint_lines(painter, room.left(), top + theme.TIGHT, lines, theme.em(), colours.faint)
        label = tr("Start the lecture")
        size = theme.em(theme.LARGE)
        width = draw.text_width(label, size, bold=True) + size * 3.6
        box = QRectF(room.left(), room.bottom() - theme.em(0.8) - size * 2.2, width, size * 2.2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.accent))
        painter.drawRoundedRect(box, theme.RADIUS, theme.RADIUS)
        paint_icon(painter, QRectF(box.left() + size, box.center().y() - size / 2, size, size), "play", colours.paper)
        draw.text(painter, box.left() + size * 2.5, box.center().y(), label, size, colours.paper, bold=True, align=0)

    def _paint_kind(self, painter: QPainter, room: QRectF, size: int) -> float:
        """Paint what the entry is, with its icon, and return the y below that."""
        colours = theme.current()
        entry = self.entry
        shade = colours.accent if entry.kind is Kind.LESSON else colours.faint
        label = tr(entry.kind.value)
        if self.opening:
            label = tr("Opening…")
        elif self.problem:
            label = tr("Cannot be opened")
            shade = colours.danger
        elif entry.pages:
            label += " · " + trn("{count} page", "{count} pages", entry.pages)
        paint_icon(painter, QRectF(room.left(), room.top() + size * 0.1, size, size), _ICONS[entry.kind], shade)
        draw.text(painter, room.left() + size * 1.4, room.top() + size * 0.6, label, size, shade, align=0)
        return room.top() + size * 1.55


def _wrapped(text: str, size: int, width: float, lines: int, bold: bool = False) -> list[str]:
    """A text broken into at most so many lines, the last of them cut short if need be."""
    layout = QTextLayout(text, theme.font(size, bold))
    units = text.encode("utf-16-le", "replace")  # in which Qt counts
    rows: list[str] = []
    layout.beginLayout()
    while len(rows) < lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        rest = units[2 * line.textStart() :]
        if len(rows) < lines - 1:
            rest = rest[: 2 * line.textLength()]
        rows.append(draw.elided(rest.decode("utf-16-le", "replace").strip(), size, width, bold))
    layout.endLayout()
    return rows


def _paint_lines(
    painter: QPainter, left: float, top: float, lines: list[str], size: int, shade: str, bold: bool = False
) -> float:
    for line in lines:
        draw.text(painter, left, top + size * _LINE / 2, line, size, shade, bold=bold, align=0)
        top += size * _LINE
    return top
