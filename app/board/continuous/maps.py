"""Maps of a world's space: the values or the policy, with the tiles and the path over them."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from app.board import draw, plotting
from app.board.continuous import agent
from app.board.continuous.contours import contours
from app.board.continuous.frames import SIGNS, FramePainting
from app.board.continuous.labels import Label, contour_labels, patch_labels
from app.board.continuous.layout import Layout, Map
from app.board.scene import Scene
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Bools, Floats, Ints
from engine.core.round_numbers import round_above
from engine.worlds.continuous import PICTURE_SIDE, ContinuousWorld

_AQUA = "#22c3d6"
_MAX_OUTLINED_TILINGS = 2  # more would hide the map
_FEW_TILINGS = 4  # each of which can be told from the others
_MAX_EDGES = 24  # along an axis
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
        frames = FramePainting(
            self.world, self.painter, self.layout, self.scene, mapped=self._mapped(), scale=self.scale
        )
        for each in self.layout.maps:
            labels: list[Label] = []
            if each.kind == "policy":
                self._policy(each)
            else:
                labels = self._values(each)
            self._cell_edges(each)
            self._tiles(each)
            self._path(each)
            self._outlines(each)
            for label in labels:
                label.paint(self.painter, self.size)
            frames.paint(each)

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
        return q, (snapshot.visits[:, of.action] == 0) & (q == scene.initial_value)

    def _values(self, on: Map) -> list[Label]:
        """Paint the colours and the contours. Returns their labels, which go over the path."""
        snapshot = self.scene.snapshot
        numbers, untouched = self._numbers(on)
        if on.kind == "visits":
            self._image(on, draw.heat(self.scene.normalise(numbers), untouched), smooth=False)
            return []
        is_smooth = snapshot.tiles is None and not snapshot.is_by_state
        self._image(on, draw.heat(np.clip(numbers / self.scale, -1, 1), untouched), is_smooth)
        if snapshot.parameters is None:
            return patch_labels(self.layout, on, numbers, untouched, self.world.cells_per_axis)
        if snapshot.tiles is not None and len(snapshot.tiles) <= _FEW_TILINGS:
            return patch_labels(self.layout, on, numbers, untouched, len(snapshot.tiles) * snapshot.settings.tiles)
        lines = {
            level: on.at_shares((segments + 0.5) / PICTURE_SIDE)
            for level, segments in contours(numbers.reshape(PICTURE_SIDE, PICTURE_SIDE)).items()
        }
        self.painter.setPen(draw.hairline(self.colours.ink, 130))
        for segments in lines.values():
            self._lines(segments.reshape(-1, 4))
        return contour_labels(self.layout, on, self.scene, lines)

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

    def _cell_edges(self, on: Map) -> None:
        """The edges of all a table's cells, or of all the tiles of a few tilings."""
        snapshot = self.scene.snapshot
        if on.kind == "visits" or snapshot.parameters is None:
            examples = [cell_edges(self.world, 0)]
        elif snapshot.tiles is not None and len(snapshot.tiles) <= _MAX_OUTLINED_TILINGS:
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

    def _tiles(self, on: Map) -> None:
        tiles = agent.tiles_on_show(self.scene)
        if tiles is None or not self.layout.shows_update(on, self.scene):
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
        path = agent.path_on_show(self.scene)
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


def _repeats(edges: Floats, low: float, high: float) -> list[float]:
    """Where an interval's edges recur between two numbers; nowhere, if that would be too often to draw."""
    width = edges[1] - edges[0]
    if round((high - low) / width) > _MAX_EDGES:
        return []
    return np.arange(low + (edges[0] - low) % width, high, width).tolist()


def _blend(shade: str, share: float) -> int:
    """A colour thinned with that of the paper, as ARGB."""
    ends = np.array([colour(name).getRgb() for name in (shade, theme.current().paper)])
    return QColor(*np.dot((share, 1 - share), ends).round().astype(int).tolist()).rgba()
