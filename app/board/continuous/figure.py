"""The picture of a world of real numbers: the thing that moves, with maps of its values and its policy."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.continuous import agent
from app.board.continuous.hill import Hill
from app.board.continuous.layout import Layout, lay_out, maps_of
from app.board.continuous.maps import MapPainting, has_some_ties
from app.board.continuous.scenery import BODY, OUTLINE, Pose, Scenery
from app.board.continuous.track import Track
from app.board.plotting import KeyItem
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.core.motion import Axis, Point
from engine.core.records import PathStep
from engine.formula.symbols import action_word
from engine.i18n import count, fixed, number, tr, trn
from engine.worlds.cart_pole import CartPoleWorld
from engine.worlds.continuous import ContinuousWorld


class ContinuousFigure:
    """A state on a map is a cell of the space, and a row of the snapshot is one of the map's points."""

    max_zoom = 4.0

    def __init__(self, world: ContinuousWorld) -> None:
        self.world = world

    def layout(self, area: QRectF, scene: Scene) -> Layout:
        """Where the parts of a scene are."""
        step = scene.snapshot.last_step
        return lay_out(self.world, area, maps_of(scene), step.action if step else 0)

    def scenery(self, layout: Layout) -> Scenery:
        """The hill or the track."""
        if isinstance(self.world, CartPoleWorld):
            return Track(self.world, layout.scenery, layout.size, layout.has_words)
        return Hill(layout.scenery)

    # Finding.

    def centre(self, area: QRectF, state: int) -> QPointF:
        """Where one of the snapshot's rows is, on the map of V."""
        layout = lay_out(self.world, area, [("v", None), ("policy", None)])
        return layout.maps[0].place(self.world.positions_on_show(None, None)[state])

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """Nothing, since the maps depend on the view: see `item_in`."""
        return None

    def item_in(self, scene: Scene, area: QRectF, point: QPointF) -> BoardItem | None:
        """The cell under a point, with the action if the map is of one."""
        under = self.layout(area, scene).map_at(point)
        if under is None:
            return None
        return BoardItem(int(self.world.states_on_show(None, None)[under.row_at(point)]), under.action)

    def value_point(self, area: QRectF, scene: Scene, item: BoardItem) -> QPointF:
        """Where the last step started or ended, on the map of that action if there is one."""
        maps = self.layout(area, scene).maps
        on = next((each for each in maps if each.action == item.action), maps[0])
        step = scene.snapshot.last_step
        if step and item.state in (step.state, step.next_state):
            return on.place(step.point if item.state == step.state else step.next_point)
        return on.place(self.world.positions_of(np.array([item.state]))[0])

    def reward_point(self, area: QRectF, scene: Scene, step: PathStep, next_state: int) -> QPointF:
        """Beside the car or the pole."""
        last = scene.snapshot.last_step
        return self.scenery(self.layout(area, scene)).reward_point(last.next_point if last else scene.snapshot.point)

    def push_at(self, scene: Scene, area: QRectF, point: QPointF) -> int:
        """The direction in which a click pushes the car or the pole, which is away from it; 0 off the scenery."""
        layout = self.layout(area, scene)
        shown = agent.point_on_show(scene)
        if shown is None or not layout.scenery.contains(point):
            return 0
        return 1 if point.x() < self.scenery(layout).body_centre(shown).x() else -1

    def tip_at(self, scene: Scene, area: QRectF, point: QPointF) -> str:
        """The numbers of the map's point under the pointer."""
        under = self.layout(area, scene).map_at(point)
        if under is None:
            return ""
        snapshot = scene.snapshot
        row = under.row_at(point)
        place = zip(self.world.axes, self.world.positions_on_show(None, None)[row].tolist(), strict=True)
        lines = [",  ".join(f"{tr(axis.name)} {_reading(axis, value)}" for axis, value in place)]
        if snapshot.settings.learns_values:
            lines.append(f"V = {number(snapshot.values[row], 8)}")
        for slot in range(self.world.n_actions):
            text = action_word(self.world, 0, slot) + ":  "
            if snapshot.settings.learns_values and not snapshot.settings.shows_v:
                text += f"Q = {number(snapshot.q[row, slot], 8)}   "
            if scene.probabilities is not None:
                text += f"π = {number(scene.probabilities[row, slot])}   "
            lines.append(text + tr("tries in this cell: {count}", count=count(int(snapshot.visits[row, slot]))))
        return "\n".join(lines)

    def key(self, scene: Scene) -> list[KeyItem]:
        """What lies on the maps, and which slice of the space they are."""
        colours = theme.current()
        items: list[KeyItem] = []
        if not scene.with_maps:
            return items
        others = [axis.symbol for index, axis in enumerate(self.world.axes) if index not in self.world.shown_axes]
        if others:
            items.append(KeyItem(tr("Maps: the slice {equation}", equation=" = ".join([*others, "0"])), colours.ink))
        if (tiles := agent.tiles_on_show(scene)) is not None:
            text = trn("{count} active tile", "{count} active tiles", len(tiles))
            items.append(KeyItem("▭ " + text, colours.roles["old"]))
        if (path := agent.path_on_show(scene)) is not None and len(path) > 2:  # or the point would hide it
            items.append(KeyItem("━ " + agent.path_name(scene), colours.ink))
        if agent.point_on_show(scene):
            items.append(KeyItem("◉ " + tr("the state now"), colours.ink))
        if ("policy", None) in maps_of(scene) and has_some_ties(scene):
            items.append(KeyItem("= " + tr("a tie"), colours.faint))
        if scene.unvisited.any():
            items.append(KeyItem(tr("green: not tried"), colours.faint))
        return items

    # Painting.

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        self.paint_still(painter, area, visible, scene)
        self.paint_agent(painter, area, scene)

    def paint_still(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint the ground and the maps."""
        layout = self.layout(area, scene)
        self.scenery(layout).paint_ground(painter)
        if layout.maps:
            MapPainting(self.world, painter, layout, scene).paint()

    def paint_agent(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        """Paint the car or the cart, and its point on each map. Without an agent, it stands where episodes begin."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        layout = self.layout(area, scene)
        scenery = self.scenery(layout)
        point = agent.point_on_show(scene)
        if point is None:
            scenery.paint_body(painter, Pose(self.world.resting_point))
            return
        step = scene.move_on_show
        action = agent.action_on_show(scene)
        direction = None if action is None else self.world.directions[action]
        scenery.paint_body(painter, Pose(point, direction, agent.push_on_show(scene), bool(step and step.terminal)))
        start = agent.next_start(scene)
        for each in layout.maps:
            if start:
                draw.agent(painter, each.place(start), layout.size * 0.36, waiting=True)
            draw.disc(painter, each.place(point), layout.size * 0.36, colour(BODY), draw.pen(OUTLINE, layout.size / 9))
        if layout.has_words:
            self._paint_readings(painter, layout, scene, point)
            if step:
                at = scenery.reward_point(point)
                y = max(at.y(), layout.scenery.top() + layout.size * 0.65)
                draw.pill(painter, at.x(), y, draw.signed(step.reward), layout.size, theme.current().roles["reward"])

    def _paint_readings(self, painter: QPainter, layout: Layout, scene: Scene, point: Point) -> None:
        """The state's numbers, each in a place of its own so that they do not jiggle; then the episode's length."""
        colours = theme.current()
        size = layout.size
        line = layout.readings
        y = line.center().y()
        axes = self.world.axes
        step = scene.move_on_show
        length = trn("{count} step", "{count} steps", step.episode_steps) if step else ""
        widths = [draw.text_width(_reading(axis, -0.08), size, bold=True) + size * 1.2 for axis in axes]
        names = [tr(axis.name) for axis in axes]
        needed = sum(widths) + draw.text_width("".join(names), size)
        if scene.snapshot.last_step:
            needed += size * 5  # for the episode's length
        if needed > line.width():
            names = [axis.symbol for axis in axes]
            shrink = line.width() / (sum(widths) + draw.text_width("".join(names), size))
            shrink = min(1.0, max(shrink, 0.75))  # smaller type, sooner than a state with a number missing
            size *= shrink
            widths = [width * shrink for width in widths]
        x = line.left()
        for axis, name, value, width in zip(axes, names, point, widths, strict=True):
            if x + draw.text_width(name, size) + width - size * 0.8 > line.right():
                return
            x += draw.text(painter, x, y, name, size, colours.faint, align=0)
            draw.text(painter, x + size * 0.35, y, _reading(axis, value), size, colours.ink, bold=True, align=0)
            x += width
        if x + draw.text_width(length, size, bold=True) <= line.right():
            draw.text(painter, line.right(), y, length, size, colours.ink, bold=bool(step and step.ends), align=1)


def _reading(axis: Axis, value: float) -> str:
    """To a fixed number of places, at which a step's change mostly shows."""
    if axis.high < 0.1:
        places = 4
    elif axis.high < 1:
        places = 3
    else:
        places = 2
    return fixed(value, places)
