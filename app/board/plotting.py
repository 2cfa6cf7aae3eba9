"""What the boards that are drawn as charts share: their type size, axes, colours and marks."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from app.board import draw
from app.board.scene import Scene
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Floats
from engine.core.round_numbers import round_above
from engine.formula.terms import Role
from engine.i18n import count, number, tr

_WIDTH = 33  # the least room that such a board needs, in sizes of its type
_HEIGHT = 18
_LARGEST_TYPE = 32  # pixels


def type_size(area: QRectF) -> float:
    """The size of all the words and numbers on a board that fills this area."""
    return min(area.width() / _WIDTH, area.height() / _HEIGHT, _LARGEST_TYPE)


class Plot(NamedTuple):
    """A rectangle, with the numbers at its four sides."""

    rect: QRectF
    left: float
    right: float
    low: float
    high: float

    @property
    def pitch(self) -> float:
        """The pixels for one unit of x."""
        return self.rect.width() / (self.right - self.left)

    def x(self, value: float) -> float:
        """Where a number lies across."""
        return self.rect.left() + (value - self.left) * self.pitch

    def y(self, value: float) -> float:
        """Where a number lies down. One that is out of range lies on the edge."""
        share = (value - self.low) / (self.high - self.low)
        return self.rect.bottom() - min(1.0, max(0.0, share)) * self.rect.height()

    def point(self, x: float, y: float) -> QPointF:
        """Where a pair of numbers lies."""
        return QPointF(self.x(x), self.y(y))

    def nearest_x(self, point: QPointF) -> int:
        """The whole x that is nearest to a point."""
        return round(self.left + (point.x() - self.rect.left()) / self.pitch)

    def paint_levels(self, painter: QPainter, levels: Iterable[float], size: float) -> None:
        """Draw a rule across at each level, with its number on the left."""
        colours = theme.current()
        for level in levels:
            y = self.y(level)
            painter.setPen(draw.pen(colours.hairline if level else colours.line, max(1.0, size / 16)))
            painter.drawLine(QLineF(self.rect.left(), y, self.rect.right(), y))
            label = draw.fit_number(level, room=4.4 if level < 0 else 3.8)
            draw.text(painter, self.rect.left() - size * 0.4, y, label, size, colours.faint, align=1)

    def paint_ticks(self, painter: QPainter, ticks: Iterable[float], size: float) -> None:
        """Write these values of x beneath the plot."""
        for tick in ticks:
            y = self.rect.bottom() + size * 0.85
            draw.text(painter, self.x(tick), y, number(tick), size, theme.current().faint)

    def paint_curve(self, painter: QPainter, xs: Sequence[float], ys: Floats, shade: str, width: float) -> None:
        """Join the points. Separate segments are much faster to draw than one wide path."""
        points = [self.point(x, y) for x, y in zip(xs, ys.tolist(), strict=True)]
        painter.setPen(draw.pen(shade, width))
        painter.drawLines(list(map(QLineF, points, points[1:])))


class KeyItem(NamedTuple):
    """A piece of a line of text."""

    text: str
    shade: str
    bold: bool = False


def paint_words(painter: QPainter, at: QPointF, items: Sequence[KeyItem], size: float, room: float) -> None:
    """Write the items one after the other from a point, leaving out the last ones if there is no room."""
    x = at.x()
    for text, shade, bold in items:
        if x + draw.text_width(text, size, bold) > at.x() + room:
            return
        x += draw.text(painter, x, at.y(), text, size, shade, bold=bold, align=0) + size * 0.9


def value_range(*values: Floats | list[float]) -> tuple[float, float]:
    """Round numbers for the bottom and the top of an axis that takes in 0 and all the values."""
    low = min(float(np.nanmin(each, initial=0)) for each in values)
    high = max(float(np.nanmax(each, initial=0)) for each in values)
    largest = max(-low, high)
    if not 1e-9 < largest < np.inf:
        return 0.0, 1.0
    reach = round_above(largest * (1 - 1e-9))
    return (-reach if low < 0 else 0.0), (reach if high > 0 else 0.0)


def fill(scene: Scene, value: float, untried: bool) -> QColor:
    """The colour of a value on the scene's scale."""
    colours = theme.current()
    if untried:
        return colour(colours.untried)
    return draw.fills(colours)[draw.palette_index(scene.normalise(value))]


def shown_number(scene: Scene, value: float) -> str:
    """A value or a count of visits, as a caption gives it."""
    if scene.mode == "visits":
        return count(int(value))
    return number(value, 3)


def state_heading(scene: Scene) -> str:
    """What the view's number for a whole state is called."""
    if scene.state_map is not None:
        return scene.state_map.name
    headings = {"visits": tr("Visits"), "error": tr("Error")}
    return headings.get(scene.mode, "V")


def outline(painter: QPainter, box: QRectF, role: Role | None, size: float) -> None:
    """Outline a term of the last update in its role's colour, or with no role the selection."""
    painter.setPen(draw.pen(theme.current().roles[role or "plain"], max(1.5, size / 7), dashed=role is None))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, size / 6, size / 6)


def state_in_focus(scene: Scene) -> int | None:
    """The state whose numbers are written out: the selected one, or else that of the last step."""
    if scene.selected:
        return scene.selected.state
    if scene.snapshot.planning and scene.with_agent:
        return scene.snapshot.planning.last_state
    if scene.agent_move:
        return scene.agent_move[0]
    return None


def policy_slots(scene: Scene, state: int) -> list[int]:
    """The slots of a state's policy. There are none while its values give no reason to choose."""
    if scene.is_undecided(state):
        return []
    bits = scene.arrows(state)[0]
    return [slot for slot in range(bits.bit_length()) if bits >> slot & 1]
