"""What stands around each map: its title, its key or colour bar, and its axes."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw, plotting
from app.board.continuous.layout import Layout, Map
from app.board.scene import Scene
from app.style import theme
from engine.core.mdp import Floats
from engine.formula.symbols import action_word
from engine.i18n import number, tr
from engine.worlds.continuous import ContinuousWorld

SIGNS = {-1: "←", 0: "•", 1: "→"}  # by the direction of an action's force
_FAINTEST = 0.05  # the least share of the scale whose colour can be seen


class FramePainting:
    """Paints the frames of one scene's maps. `mapped` is all their numbers, and `scale` the end of the colour scale."""

    def __init__(
        self, world: ContinuousWorld, painter: QPainter, layout: Layout, scene: Scene, *, mapped: Floats, scale: float
    ) -> None:
        self.world = world
        self.painter = painter
        self.layout = layout
        self.scene = scene
        self.mapped = mapped
        self.scale = scale
        self.size = layout.size
        self.colours = theme.current()

    def paint(self, of: Map) -> None:
        """Paint one map's border and words. The maps share one y axis, which is beside the first."""
        self.painter.setPen(draw.hairline(self.colours.line))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(of.rect)
        if self.layout.has_words:
            self._title(of)
            self._x_axis(of)
            if of is self.layout.maps[0]:
                self._y_axis(of)

    def _title(self, of: Map) -> None:
        size = self.size
        rect = of.rect
        y = rect.top() - size * 0.8
        shade = self.colours.ink
        if of.action is not None:
            title = f"Q(s, {action_word(self.world, 0, of.action)})"
            if self.scene.marks and self.layout.shows_update(of, self.scene):
                shade = self.colours.roles["old"]
        elif of.kind == "policy":
            title = tr("Policy")
            shade = self.colours.roles["policy"]
        elif of.kind == "visits" or self.scene.state_map is not None:
            title = plotting.state_heading(self.scene)
        else:
            title = tr("Value V")
        title = draw.elided(title, size, rect.width(), bold=True)
        left = rect.left() + size * 0.8 + draw.text(self.painter, rect.left(), y, title, size, shade, True, align=0)
        room = QRectF(left, y - size * 0.35, rect.right() - left, size * 0.7)
        if of.kind == "policy":
            self._action_key(room)
        elif of.kind != "q" or of is self.layout.maps[-1]:
            self._colour_bar(room)

    def _action_key(self, room: QRectF) -> None:
        words = [
            f"{SIGNS[direction]} {action_word(self.world, 0, slot)}"
            for slot, direction in enumerate(self.world.directions)
        ]
        for text in ("   ".join(words), "  ".join(word for word in words if word.startswith(SIGNS[0]))):
            if draw.text_width(text, self.size) <= room.width():
                draw.text(self.painter, room.right(), room.center().y(), text, self.size, self.colours.faint, align=1)
                return

    def _colour_bar(self, room: QRectF) -> None:
        """The part of the scale that is in use, if there is room for it."""
        size = self.size
        shares = self.mapped / self.scale
        low = -1 if shares.min() < -_FAINTEST else 0
        high = 1 if shares.max() > _FAINTEST else 0
        texts = [draw.fit_number(end * self.scale, room=5.5) for end in (low, high)]
        widths = [draw.text_width(text, size) + size * 0.3 for text in texts]
        length = min(size * 5, room.width() - sum(widths))
        if low == high or length < size * 1.2:
            return
        bar = QRectF(room.right() - widths[1] - length, room.top(), length, room.height())
        stops = (self.colours.low, self.colours.paper, self.colours.high)[low + 1 : high + 2]
        draw.colour_bar(self.painter, bar, stops, draw.hairline(self.colours.line))
        y = bar.center().y()
        draw.text(self.painter, bar.left() - size * 0.3, y, texts[0], size, self.colours.faint, align=1)
        draw.text(self.painter, room.right(), y, texts[1], size, self.colours.faint, align=1)

    def _x_axis(self, on: Map) -> None:
        size = self.size
        rect = on.rect
        axis = self.world.axes[on.axes[0]]
        y = rect.bottom() + size * 0.8
        low = draw.text(self.painter, rect.left(), y, number(axis.low, 2), size, self.colours.faint, align=0)
        draw.text(self.painter, rect.right(), y, number(axis.high, 2), size, self.colours.faint, align=1)
        name = self._axis_name(on.axes[0], rect.width() - 2 * low - size * 0.6)
        draw.text(self.painter, rect.center().x(), y, name, size, self.colours.ink)

    def _y_axis(self, on: Map) -> None:
        size = self.size
        rect = on.rect
        axis = self.world.axes[on.axes[1]]
        x = rect.left() - size * 0.3
        for value, y in ((axis.high, rect.top() + size * 0.4), (axis.low, rect.bottom() - size * 0.5)):
            draw.text(self.painter, x, y, number(value, 2), size, self.colours.faint, align=1)
        draw.text(self.painter, x, on.plot.y(0), "0", size, self.colours.faint, align=1)
        reach = max(draw.text_width(number(end, 2), size) for end in (axis.low, axis.high))
        room = rect.height() + size if reach < size * 1.6 else rect.height() - size * 2.2
        at = QPointF(rect.left() - size * 2.5, rect.center().y())
        draw.vertical_text(self.painter, at, self._axis_name(on.axes[1], room), size, self.colours.ink)

    def _axis_name(self, index: int, room: float) -> str:
        axis = self.world.axes[index]
        names = (f"{tr(axis.name)} {axis.symbol}", tr(axis.name))
        return next((name for name in names if draw.text_width(name, self.size) <= room), axis.symbol)
