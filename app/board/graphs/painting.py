"""Painting a graph, layer by layer: arrows, states, and then the names and labels on top."""

from itertools import pairwise

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw, plotting
from app.board.graphs.geometry import GraphGeometry, Link
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.formula.pseudo_code import Stage
from engine.i18n import tr


class GraphPainting:
    """Paints one scene of a graph world."""

    def __init__(self, figure: GraphGeometry, painter: QPainter, area: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.world = figure.world
        self.painter = painter
        self.area = area
        self.scene = scene
        self.colours = theme.current()
        self.radius = figure.radius(area)
        self.thin = max(1.5, self.radius / 20)
        self.centres = [figure.centre(area, state) for state in range(self.world.size)]

    def paint(self) -> None:
        """Paint all the layers."""
        layout = self.figure.layout(self.area)
        if (move := self.scene.agent_move) is not None:
            draw.disc(self.painter, self.centres[move[1]], self.radius * 1.18, colour(self.colours.agent, 200))
        for link in layout.links:
            self.arrow(link)
        for loop in self.figure.terminal_loops(self.area):
            self.curve(loop, self.colours.faint, self.thin)
        for state in range(self.world.size):
            self.disc(state)
        for state in range(self.world.size):
            self.name(state)
            self.flags(state)
        for column, place in layout.columns:
            column.paint(self.painter, place, self.area, self.scene)

    def arrow(self, link: Link) -> None:
        """Draw a link, highlighted if the policy or the last step takes it, or if its reward is in the target."""
        scene = self.scene
        colours = self.colours
        step = self.scene.snapshot.last_step
        if link[:2] in pairwise(scene.path):
            self.painter.strokePath(link.curve, draw.pen(colours.roles["policy"], self.radius * 0.6, alpha=80))
        if link[:2] in pairwise(scene.return_path):
            self.painter.strokePath(link.curve, draw.pen(colours.roles["reward"], self.radius * 0.6, alpha=70))
        if step and scene.marks and scene.stage >= Stage.MOVE and (step.state, step.next_state) == link[:2]:
            self.painter.strokePath(link.curve, draw.pen(colours.agent, self.radius * 0.45, alpha=200))
        policy, greedy = scene.arrows(link.state)
        actions = sum({1 << label.action for label in self.figure.pairs[link[:2]]})
        undecided = scene.is_undecided(link.state)
        followed = policy & actions and not undecided
        if scene.probabilities is not None:
            slots = list({label.action for label in self.figure.pairs[link[:2]]})
            probability = scene.probabilities[link.state, slots].sum()
            shade = colours.line if undecided else colours.roles["policy"]
            self.curve(link.curve, shade, self.thin * (0.6 + 3.4 * probability))
        elif followed and policy.bit_count() == 1:
            self.curve(link.curve, colours.roles["policy"], self.thin * 3)
        elif followed:
            self.curve(link.curve, colours.roles["policy"], self.thin * 1.8)
        elif greedy & actions:
            self.curve(link.curve, colours.ink, self.thin * 1.8)
        else:
            self.curve(link.curve, colours.line, self.thin)

    def curve(self, curve: QPainterPath, shade: str, width: float) -> None:
        """Draw a curve with an arrowhead."""
        head = max(width * 1.9, self.radius * 0.15)
        draw.curved_arrow(self.painter, curve, shade, width, head)

    def disc(self, state: int) -> None:
        """Draw a state's circle in the colour of its value."""
        scene = self.scene
        colours = self.colours
        chosen = self.scene.selected == BoardItem(state)
        fill = plotting.fill(scene, scene.values[state], scene.unvisited[state] and not self.world.terminal[state])
        rim = draw.pen(colours.ink, max(1.5, self.radius / (9 if chosen else 20)), dashed=chosen)
        draw.disc(self.painter, self.centres[state], self.radius, fill, rim)

    def name(self, state: int) -> None:
        """Draw a state's name, with its value beneath if the arrows show no values."""
        scene = self.scene
        colours = self.colours
        radius = self.radius
        centre = self.centres[state]
        if self.world.terminal[state]:
            draw.disc(self.painter, centre, radius * 0.88, None, draw.pen(colours.ink, max(1.0, radius / 26)))
        name = self.world.state_label(state)
        min_size = draw.min_font_size()
        x = centre.x()
        y = centre.y()
        size = max(min_size, min(radius * 0.62, radius * 1.45 * 20 / max(1, draw.text_width(name[:40], 20, bold=True))))
        valued = not scene.by_action and scene.mode != "policy" and radius * 0.4 >= min_size
        if not self.world.has_actions:
            size = max(min_size, min(radius * 0.44, size * 1.34))
            y -= radius * 0.06
        if size <= radius:
            text = draw.elided(name, size * (0.85 if valued else 1), radius * 1.8, bold=True)
            if valued:
                draw.text(self.painter, x, y - radius * 0.3, text, size * 0.85, colours.ink, bold=True)
            else:
                draw.text(self.painter, x, y, text, size, colours.ink, bold=True)
        if valued:
            role = scene.marked_states.get(state)
            text = draw.fit_number(scene.values[state], 5)
            draw.text(
                self.painter, x, y + radius * 0.33, text, radius * 0.42, colours.roles[role or "plain"], bold=bool(role)
            )

    def flags(self, state: int) -> None:
        """Write a state's own reward, and mark one whose action is not optimal, or has just been switched."""
        radius = self.radius
        x = self.centres[state].x()
        y = self.centres[state].y() - self.radius
        if reward := self.world.state_rewards.get(state):
            size = max(draw.min_font_size(), radius * 0.37)
            label = "r " + draw.signed(reward)
            draw.pill(self.painter, x, y + radius * 1.9, label, size, self.colours.roles["reward"])
        if self.scene.is_wrong(state):
            draw.text(self.painter, x - radius, y, "✕", radius * 0.6, self.colours.danger, bold=True)
        if self.scene.switched == state:
            size = max(draw.min_font_size(), radius * 0.38)
            below = y + radius * 1.6 + size * 0.65  # the agent stands above
            if reward:
                below += size * 1.4
            draw.pill(self.painter, x, below, tr("switched"), size, self.colours.roles["policy"])
