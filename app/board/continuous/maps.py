"""Maps of a world's space: the values or the policy, with the path, the tiles and the axes."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from app.board import draw, plotting
from app.board.continuous import moment
from app.board.continuous.contours import contours
from app.board.continuous.layout import Layout, Map
from app.board.scene import Scene
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Bools, Floats, Ints
from engine.core.round_numbers import round_above
from engine.formula.symbols import action_word
from engine.i18n import number, tr
from engine.worlds.continuous import PICTURE_SIDE, ContinuousWorld

SIGNS = {-1: "←", 0: "•", 1: "→"}  # by the direction of an action's force
_AQUA = "#22c3d6"
_ROOM_FOR_A_LABEL = 55  # in squares of the type's size
_LABEL_PLACES = np.array([(0.45, 0.3), (0.1, 0.6), (0.8, 0.25), (0.5, 0.9)])  # shares of a map; each takes the next
_FAINTEST = 0.05  # the least share of the scale whose colour can be seen
_MAX_RULED_TILINGS = 2  # more would hide the map
_FEW_TILINGS = 4  # each of which can be told from the others
_MAX_RULES = 24  # along an axis
_VECTOR_ZOOM = 8  # a viewer of SVG or PDF blurs an image's pixels, unless there are many


def policy_bits(scene: Scene) -> Ints:
    """The policy's actions in each row, as bits."""
    snapshot = scene.snapshot
    if snapshot.table is None:
        return snapshot.best.astype(np.int64)
    choice = snapshot.table.choice.astype(np.int64)
    return np.where(choice >= 0, 1 << choice.clip(0), (1 << scene.world.n_actions) - 1)


def has_some_ties(scene: Scene) -> bool:
    """Whether actions tie in some rows, though not in all, as they do before any learning."""
    bits = policy_bits(scene)
    ties = bits & (bits - 1) != 0
    return bool(ties.any() and not ties.all())


def cell_edges(world: ContinuousWorld, state: int) -> Floats:
    """By [axis, low | high], the edges of a state's cell."""
    middle = world.positions_of(np.array([state]))[0]
    half = 0.5 / np.array(world.cells.per_unit)
    return np.column_stack([middle - half, middle + half])


class MapPainting:
    """Paints the maps of one scene, all but the present point."""

    def __init__(self, world: ContinuousWorld, painter: QPainter, layout: Layout, scene: Scene) -> None:
        self.world = world
        self.painter = painter
        self.layout = layout
        self.scene = scene
        self.size = layout.size
        self.colours = theme.current()
        self.scale = self._scale()

    def paint(self) -> None:
        """Paint every map."""
        for each in self.layout.maps:
            labels: list[tuple[str, QRectF]] = []
            if each.kind == "policy":
                self._policy(each)
            else:
                labels = self._values(each)
            self._rules(each)
            self._tiles(each)
            self._path(each)
            self._outlines(each)
            for text, box in labels:
                self.painter.setPen(Qt.PenStyle.NoPen)
                self.painter.setBrush(colour(self.colours.paper, 215))
                self.painter.drawRoundedRect(box, self.size / 4, self.size / 4)
                draw.text(self.painter, box.center().x(), box.center().y(), text, self.size, self.colours.ink)
            self.painter.setPen(draw.hairline(self.colours.line))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawRect(each.rect)
            if self.layout.has_words:
                self._title(each)
                self._across(each)
        if self.layout.has_words:
            self._up(self.layout.maps[0])

    # What is mapped.

    def _scale(self) -> float:
        """The value at the ends of the colour scale: a round number that takes in all that is mapped."""
        scene = self.scene
        if scene.mode == "visits":
            return scene.scale
        largest = float(np.abs(self._mapped()).max())
        if not 1e-9 < largest < np.inf:
            return scene.least_scale or 1.0
        unit = round_above(largest / 6)
        return max(math.ceil(largest / unit) * unit, scene.least_scale)

    def _mapped(self) -> Floats:
        """The numbers of all the maps."""
        return self.scene.snapshot.q if self.layout.maps[0].kind == "q" else self.scene.values

    def _numbers(self, of: Map) -> tuple[Floats, Bools]:
        """Each row's number, and whether nothing has changed it yet."""
        scene = self.scene
        snapshot = scene.snapshot
        if of.action is None:
            return scene.values, scene.unvisited
        q = snapshot.q[:, of.action]
        start = self.world.uniform_starting_q(snapshot.settings.initial_q)
        return q, (snapshot.visits[:, of.action] == 0) & (q == start)

    def _values(self, on: Map) -> list[tuple[str, QRectF]]:
        """Paint the colours and the contours. Returns their labels, which go over the path."""
        snapshot = self.scene.snapshot
        numbers, untouched = self._numbers(on)
        if on.kind == "visits":
            self._image(on, draw.heat(self.scene.normalise(numbers), untouched), smooth=False)
            return []
        is_smooth = snapshot.tiles is None and not snapshot.is_by_state
        self._image(on, draw.heat(np.clip(numbers / self.scale, -1, 1), untouched), is_smooth)
        if snapshot.parameters is None:
            return self._numbers_by_patch(on, numbers, untouched, self.world.cells_per_axis)
        if snapshot.tiles is not None and len(snapshot.tiles) <= _FEW_TILINGS:
            return self._numbers_by_patch(on, numbers, untouched, len(snapshot.tiles) * snapshot.settings.tiles)
        lines = {
            level: on.at_shares((segments + 0.5) / PICTURE_SIDE)
            for level, segments in contours(numbers.reshape(PICTURE_SIDE, PICTURE_SIDE)).items()
        }
        self.painter.setPen(draw.hairline(self.colours.ink, 130))
        for segments in lines.values():
            self._lines(segments.reshape(-1, 4))
        return self._labels(on, lines) if self.layout.has_words else []

    def _numbers_by_patch(self, on: Map, numbers: Floats, untouched: Bools, count: int) -> list[tuple[str, QRectF]]:
        """Values that are level within each of count × count patches have no contours, but a number where it fits."""
        patch = on.rect.size() / count
        if not self.layout.has_words or patch.width() < self.size * 2.9 or patch.height() < self.size * 1.3:
            return []
        labels = []
        for x, y in on.at_shares((np.indices((count, count)).reshape(2, -1).T + 0.5) / count).tolist():
            if not untouched[row := on.row_at(QPointF(x, y))]:
                text = draw.fit_number(numbers[row], room=4.3, figures=3)
                width = draw.text_width(text, self.size) + self.size * 0.3
                labels.append((text, QRectF(x - width / 2, y - self.size * 0.6, width, self.size * 1.2)))
        return labels

    def _labels(self, on: Map, lines: dict[float, Floats]) -> list[tuple[str, QRectF]]:
        """Some levels' numbers, on their lines and clear of each other, the path, the agent and its tiles."""
        size = self.size
        scene = self.scene
        taken = []
        if scene.snapshot.point:
            place = on.place(scene.snapshot.point)
            taken.append(QRectF(place, place).adjusted(-size / 2, -size / 2, size / 2, size / 2))
        if (tiles := moment.tiles_on_show(scene)) is not None and self._is_updated(on):
            taken.append(on.box(np.column_stack([tiles[:, :, 0].min(axis=0), tiles[:, :, 1].max(axis=0)])))
        path = moment.path_on_show(scene)
        passed = np.empty((0, 2)) if path is None else on.pixels(path[:: len(path) // 64 + 1])
        most = max(1, round(on.rect.width() * on.rect.height() / (size * size * _ROOM_FOR_A_LABEL)))
        labels = []
        for index, level in enumerate(list(lines)[:: math.ceil(len(lines) / most) or 1]):
            text = number(level, 6)
            half = np.array([draw.text_width(text, size) / 2 + size * 0.2, size * 0.6])
            points = lines[level][::2, 0]
            free = _within(points, on.rect, -half - 2)
            for box in taken:
                free &= ~_within(points, box, half + size * 0.4)
            if not free.any():
                continue
            points = points[free]
            hides_path = (np.abs(points[:, None] - passed) / half).max(axis=2).min(axis=1, initial=1) < 1
            distances = np.hypot(*(points - on.at_shares(_LABEL_PLACES[index % len(_LABEL_PLACES)])).T)
            best = points[np.lexsort((distances, hides_path))[0]]
            taken.append(QRectF(*(best - half), *(2 * half)))
            labels.append((text, taken[-1]))
        return labels

    def _policy(self, on: Map) -> None:
        """A tint for each action, and its sign on a lattice, so that nothing depends on colour."""
        bits = policy_bits(self.scene)
        directions = self.world.directions
        tints = {-1: _blend(self.colours.accent, 0.24), 0: _blend(self.colours.paper, 1), 1: _blend(_AQUA, 0.38)}
        by_bits = np.full(1 << len(directions), colour(self.colours.untried).rgba(), np.uint32)
        for slot, direction in enumerate(directions):
            by_bits[1 << slot] = tints[direction]
        self._image(on, by_bits[bits], smooth=False)
        pitch = self.size * 1.9
        across, down = (int(np.clip(side / pitch, 2, 16)) for side in on.rect.size().toTuple())
        down += down % 2  # so that none stands on the middle line, where episodes begin
        shares = (np.indices((across, down)).reshape(2, -1).T + 0.5) / (across, down)
        places = (shares * PICTURE_SIDE).astype(int)
        pixels = on.at_shares(shares).tolist()
        marks_ties = has_some_ties(self.scene)
        signs = {1 << slot: SIGNS[direction] for slot, direction in enumerate(directions)}
        for (x, y), chosen in zip(pixels, bits[places[:, 1] * PICTURE_SIDE + places[:, 0]].tolist(), strict=True):
            if chosen in signs:
                draw.text(self.painter, x, y, signs[chosen], self.size, self.colours.roles["policy"], bold=True)
            elif marks_ties:
                draw.text(self.painter, x, y, "=", self.size, self.colours.disabled)

    def _image(self, on: Map, pixels: NDArray[np.uint32], smooth: bool) -> None:
        pixels = np.ascontiguousarray(pixels)
        image = QImage(pixels.data, PICTURE_SIDE, PICTURE_SIDE, QImage.Format.Format_RGB32).copy()
        painter = self.painter
        if not smooth and not draw.is_raster(painter):
            image = image.scaled(image.size() * _VECTOR_ZOOM)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.drawImage(on.rect, image)
        painter.restore()

    # What lies over it.

    def _rules(self, on: Map) -> None:
        """The edges of all a table's cells, or of all the tiles of a few tilings."""
        snapshot = self.scene.snapshot
        if on.kind == "visits" or snapshot.parameters is None:
            examples = [cell_edges(self.world, 0)]
        elif snapshot.tiles is not None and len(snapshot.tiles) <= _MAX_RULED_TILINGS:
            examples = list(snapshot.tiles)
        else:
            return
        plot = on.plot
        rect = on.rect
        for index, edges in enumerate(examples if self.layout.has_words else []):
            pen = draw.hairline(self.colours.faint, 70 if snapshot.parameters is None or on.kind == "visits" else 190)
            pen.setStyle((Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine)[index])
            self.painter.setPen(pen)
            xs = map(plot.x, _repeats(edges[on.axes[0]], plot.left, plot.right))
            ys = map(plot.y, _repeats(edges[on.axes[1]], plot.low, plot.high))
            self.painter.drawLines([QLineF(x, rect.top(), x, rect.bottom()) for x in xs])
            self.painter.drawLines([QLineF(rect.left(), y, rect.right(), y) for y in ys])

    def _is_updated(self, on: Map) -> bool:
        """Whether the last step's update belongs on a map."""
        step = self.scene.snapshot.last_step
        if on.kind == "q":
            return step is None or step.action == on.action
        return on is self.layout.maps[0]

    def _tiles(self, on: Map) -> None:
        tiles = moment.tiles_on_show(self.scene)
        if tiles is None or not self._is_updated(on):
            return
        shade = self.colours.roles["old"]
        pen = draw.pen(shade, max(1.0, self.size / 20), alpha=200)  # the values have to show through
        if len(tiles) <= _FEW_TILINGS:
            pen = draw.pen(shade, max(1.5, self.size / 7))
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        self.painter.setPen(pen)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRects([on.box(edges) for edges in tiles])

    def _path(self, on: Map) -> None:
        path = moment.path_on_show(self.scene)
        if path is None:
            return
        pixels = on.pixels(path)
        pen = draw.pen(self.colours.ink, max(1.2, self.size / 10))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)  # much the quickest
        self.painter.setPen(pen)
        self._lines(np.hstack([pixels[:-1], pixels[1:]]))

    def _lines(self, ends: Floats) -> None:
        self.painter.drawLines([QLineF(*line) for line in ends.tolist()])

    def _outlines(self, on: Map) -> None:
        """The selected cell, and a table's entries in the last update."""
        is_table = self.scene.snapshot.parameters is None
        for item, role in self.scene.outlines:
            is_here = on.kind != "q" or item.action in (None, on.action)
            if is_here and (role is None or is_table) and item.state != self.world.end:
                plotting.outline(self.painter, on.box(cell_edges(self.world, item.state)), role, self.size * 0.6)

    # The words around it.

    def _title(self, of: Map) -> None:
        size = self.size
        rect = of.rect
        y = rect.top() - size * 0.8
        shade = self.colours.ink
        if of.action is not None:
            title = f"Q(s, {action_word(self.world, 0, of.action)})"
            if self.scene.marks and self._is_updated(of):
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
        shares = self._mapped() / self.scale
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

    def _across(self, on: Map) -> None:
        size = self.size
        rect = on.rect
        axis = self.world.axes[on.axes[0]]
        y = rect.bottom() + size * 0.8
        low = draw.text(self.painter, rect.left(), y, number(axis.low, 2), size, self.colours.faint, align=0)
        draw.text(self.painter, rect.right(), y, number(axis.high, 2), size, self.colours.faint, align=1)
        name = self._axis_name(on.axes[0], rect.width() - 2 * low - size * 0.6)
        draw.text(self.painter, rect.center().x(), y, name, size, self.colours.ink)

    def _up(self, on: Map) -> None:
        size = self.size
        rect = on.rect
        axis = self.world.axes[on.axes[1]]
        x = rect.left() - size * 0.3
        for value, y in ((axis.high, rect.top() + size * 0.4), (axis.low, rect.bottom() - size * 0.5)):
            draw.text(self.painter, x, y, number(value, 2), size, self.colours.faint, align=1)
        draw.text(self.painter, x, on.plot.y(0), "0", size, self.colours.faint, align=1)
        reach = max(draw.text_width(number(end, 2), size) for end in (axis.low, axis.high))
        room = rect.height() + size if reach < size * 1.6 else rect.height() - size * 2.2
        self.painter.save()
        self.painter.translate(QPointF(rect.left() - size * 2.5, rect.center().y()))
        self.painter.rotate(-90)
        draw.text(self.painter, 0, 0, self._axis_name(on.axes[1], room), size, self.colours.ink)
        self.painter.restore()

    def _axis_name(self, index: int, room: float) -> str:
        axis = self.world.axes[index]
        names = (f"{tr(axis.name)} {axis.symbol}", tr(axis.name))
        return next((name for name in names if draw.text_width(name, self.size) <= room), axis.symbol)


def _within(points: Floats, box: QRectF, margin: Floats) -> Bools:
    """Which points lie in a box that has grown by a margin across and a margin down."""
    reach = np.array(box.size().toTuple()) / 2 + margin
    return np.asarray((np.abs(points - box.center().toTuple()) <= reach).all(axis=1))


def _repeats(edges: Floats, low: float, high: float) -> list[float]:
    """Where an interval's edges recur between two numbers; nowhere, if that would be too often to draw."""
    width = edges[1] - edges[0]
    if round((high - low) / width) > _MAX_RULES:
        return []
    return np.arange(low + (edges[0] - low) % width, high, width).tolist()


def _blend(shade: str, share: float) -> int:
    """A colour thinned with that of the paper, as ARGB."""
    ends = np.array([colour(name).getRgb() for name in (shade, theme.current().paper)])
    return QColor(*np.dot((share, 1 - share), ends).round().astype(int).tolist()).rgba()
