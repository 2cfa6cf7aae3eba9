"""Painting a graph, layer by layer: arrows, states, the agent, and then the names and labels on top."""

from itertools import pairwise

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw
from app.board.graph_geometry import GraphGeometry, Link
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.formula.pseudo_code import Stage
from engine.i18n import tr


class GraphPainting:
    def __init__(self, figure: GraphGeometry, painter: QPainter, area: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.world = figure.world
        self.painter = painter
        self.area = area
        self.scene = scene
        self.look = theme.current()
        self.radius = figure.radius(area)
        self.thin = max(1.5, self.radius / 20)
        self.centres = [figure.centre(area, state) for state in range(self.world.size)]

    def paint(self) -> None:
        links, columns = self.figure.layout(self.area)
        for link in links:
            self.arrow(link)
        for loop in self.figure.terminal_loops(self.area):
            self.curve(loop, self.look.faint, self.thin)
        for state in range(self.world.size):
            self.disc(state)
        self.agent()
        for state in range(self.world.size):
            self.name(state)
            self.flags(state)
        for column, place in columns:
            column.paint(self.painter, place, self.area, self.scene)

    def arrow(self, link: Link) -> None:
        scene = self.scene
        look = self.look
        update = self.scene.snapshot.last_step
        if link[:2] in pairwise(scene.path):
            self.painter.strokePath(link.curve, draw.pen(look.roles["policy"], self.radius * 0.6, 80))
        if update and scene.marks and scene.stage >= Stage.MOVE and (update.state, update.next_state) == link[:2]:
            self.painter.strokePath(link.curve, draw.pen(look.agent, self.radius * 0.45, 200))
        policy, greedy = scene.arrows(link.state)
        actions = sum({1 << label.action for label in self.figure.pairs[link[:2]]})
        undecided = scene.unvisited[link.state] and scene.snapshot.table is None
        if policy & actions and not undecided:
            self.curve(link.curve, look.roles["policy"], self.thin * (3 if policy.bit_count() == 1 else 1.8))
        elif greedy & actions:
            self.curve(link.curve, look.ink, self.thin * 1.8)
        else:
            self.curve(link.curve, look.line, self.thin)

    def curve(self, curve: QPainterPath, shade: str, width: float) -> None:
        head = max(width * 1.9, self.radius * 0.15)
        length = curve.length() or 1
        tip = curve.pointAtPercent(1)
        neck = curve.pointAtPercent(curve.percentAtLength(max(0, length - head * 1.45)))
        stem = draw.pen(shade, width)
        stem.setCapStyle(Qt.PenCapStyle.FlatCap)
        stem.setDashPattern([max(0.01, length - head * 1.2) / width, 1e3])  # it stops inside the head
        self.painter.strokePath(curve, stem)
        self.painter.fillPath(draw.arrow((neck.x(), neck.y()), (tip.x(), tip.y()), 0, head), colour(shade))

    def disc(self, state: int) -> None:
        scene = self.scene
        look = self.look
        chosen = self.scene.selected == BoardItem(state)
        fill = draw.fills(look)[draw.shade_index(scene.shade(scene.values[state]))]
        rim = draw.pen(look.ink, max(1.5, self.radius / (9 if chosen else 20)), dashed=chosen)
        untried = scene.unvisited[state] and not self.world.terminal[state]
        draw.disc(self.painter, self.centres[state], self.radius, colour(look.untried) if untried else fill, rim)

    def agent(self) -> None:
        scene = self.scene
        if scene.next_start is not None:
            draw.agent(self.painter, self.centres[scene.next_start], self.radius * 0.8, waiting=True)
        if scene.journey is not None:
            start, end = (self.centres[state] for state in scene.journey)
            draw.agent(self.painter, start + (end - start) * scene.glide, self.radius * 0.8)

    def name(self, state: int) -> None:
        """With its value beneath, where the arrows carry none."""
        scene = self.scene
        look = self.look
        radius = self.radius
        centre = self.centres[state]
        if self.world.terminal[state]:
            draw.disc(self.painter, centre, radius * 0.88, None, draw.pen(look.ink, max(1.0, radius / 26)))
        name = self.world.state_label(state)
        least = draw.min_font_size()
        x = centre.x()
        y = centre.y()
        size = max(least, min(radius * 0.62, radius * 1.45 * 20 / max(1, draw.text_width(name[:40], 20, True))))
        valued = not scene.by_action and scene.mode != "policy" and radius * 0.4 >= least
        if size <= radius:
            text = draw.elided(name, size, radius * 1.8, True)
            draw.text(self.painter, x, y - radius * 0.3 * valued, text, size * (0.85 if valued else 1), look.ink, True)
        if valued:
            role = scene.marked_states.get(state)
            text = draw.fitted(scene.values[state], 5)
            draw.text(self.painter, x, y + radius * 0.33, text, radius * 0.42, look.roles[role or "plain"], bool(role))

    def flags(self, state: int) -> None:
        radius = self.radius
        x = self.centres[state].x()
        y = self.centres[state].y() - self.radius
        if self.scene.is_wrong(state):
            draw.text(self.painter, x - radius, y, "✕", radius * 0.6, self.look.danger, True)
        if self.scene.switched == state:
            size = max(draw.min_font_size(), radius * 0.38)
            draw.pill(self.painter, x, y - size * 0.75, tr("switched"), size, self.look.roles["policy"])
