"""The labels on a graph's arrow: each action with its Q, and then, smaller, its probability and reward."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.graphs.label_placement import Placement
from app.board.scene import BoardItem, Scene
from app.style import theme
from engine.core.mdp import Outcome, World
from engine.formula.symbols import action_sign
from engine.i18n import number

MIN_LIST_LENGTH = 4  # labels on one arrow, from which they are a list


class Label(NamedTuple):
    """One outcome of one action."""

    action: int
    outcome: Outcome
    main: bool  # the action's likeliest outcome, which carries its Q


class LabelColumn:
    """One arrow's labels, one to a line. A compact list leaves out probabilities and rewards."""

    def __init__(
        self, world: World, state: int, labels: list[Label], size: float, height: float, compact: bool = False
    ) -> None:
        self.world = world
        self.state = state
        self.size = size
        self.compact = compact and len(labels) >= MIN_LIST_LENGTH
        self.small = max(draw.min_font_size(), size * 0.8)
        most = max(2, int(height / size))
        self.lines: list[Label | None] = [*labels]  # None stands for an ellipsis
        if len(labels) > most:
            self.lines = [*labels[: most - 1], None]
        self.leading = min(size * 1.3, height / len(self.lines))

    def room(self) -> QSizeF:
        """The size needed for typical values, so that labels do not move as the values change."""
        words = 0.0
        more = 0.0
        for label in filter(None, self.lines):
            name = self._name(label)
            if len(self.lines) >= MIN_LIST_LENGTH:
                value = " −0.00 | −0.00"
            elif len(name) == 1:
                value = " 0.00"
            else:
                value = " −0.000"
            if label.main:
                name += value
            words = max(words, draw.text_width(name, self.size) + self.size * 0.6)
            more = max(more, self._width(self._extras(label)))
        if more and len(self.lines) == 1:
            return QSizeF(max(words, more), self.size * 2.3)
        return QSizeF(words + more, self.leading * (len(self.lines) - 1) + min(self.leading, self.size * 1.15))

    def item_at(self, place: Placement, point: QPointF) -> BoardItem | None:
        """The action whose label is under a point, if any."""
        if not place.box.contains(point):
            return None
        label = self.lines[min(len(self.lines) - 1, int((point.y() - place.box.top()) / self.leading))]
        return label and BoardItem(self.state, label.action)

    def line_centre(self, place: Placement, index: int) -> QPointF:
        """The middle of one of the labels."""
        y = place.box.top() + self.leading * index + min(self.leading, self.size * 1.15) / 2
        return QPointF(place.box.center().x(), y)

    def paint(self, painter: QPainter, place: Placement, area: QRectF, scene: Scene) -> None:
        """Paint the labels at their placement."""
        x = place.box.left() + place.box.width() * place.align
        for index, label in enumerate(self.lines):
            y = self.line_centre(place, index).y()
            if label is None:  # zooming in shows the rest
                draw.text(painter, x, y, "…", self.size, theme.current().ink, align=place.align)
            else:
                self._line(painter, label, QPointF(x, y), place.align, area, scene)

    def _name(self, label: Label) -> str:
        if not self.world.has_actions:
            return number(label.outcome.probability, 3)
        name = action_sign(self.world, self.state, label.action)
        if name.isdigit():  # or it would run into the value that follows it
            name += ":"
        return draw.elided(name, self.size, self.size * 6)

    def _extras(self, label: Label) -> list[tuple[str, str]]:
        """Each text, with the role that colours it."""
        outcome = label.outcome
        if self.compact:
            return []
        extras = []
        if outcome.probability < 1 and self.world.has_actions:
            extras.append((number(outcome.probability, 3), "probability"))
        if outcome.reward != 0:
            extras.append(("r " + draw.signed(outcome.reward), "reward"))
        return extras

    def _width(self, extras: list[tuple[str, str]]) -> float:
        return sum(draw.text_width(extra, self.small, bold=True) + self.small * 0.3 for extra, _ in extras)

    def _texts(self, label: Label, scene: Scene) -> tuple[str, list[tuple[str, str]]]:
        text = self._name(label)
        extras = self._extras(label)
        kind, note = scene.notes.get(BoardItem(self.state, label.action), ("", None))
        if label.main and scene.probabilities is not None and not scene.by_action:
            text += f" {scene.probabilities[self.state, label.action]:.0%}"
        elif label.main and scene.by_action:
            if kind == "tables":
                text += " " + " | ".join(draw.fit_number(value, room=5, figures=2) for value in note)
            else:
                text += " " + draw.fit_number(scene.q_row(self.state)[label.action], room=6, figures=3)
        if kind == "trace" and label.main:
            extras.append(("e " + number(note, 2), "old"))
        if kind in ("updated", "moved"):
            extras.append(("↻", "old"))
        return text, extras

    def _line(self, painter: QPainter, label: Label, at: QPointF, align: float, area: QRectF, scene: Scene) -> None:
        colours = theme.current()
        item = BoardItem(self.state, label.action)
        size = self.size
        small = self.small
        untried = scene.untried(self.state)[label.action] and self.world.has_actions
        role = scene.marks.get(item)
        text, extras = self._texts(label, scene)
        width = draw.text_width(text, size, bold=bool(role)) + size * 0.6
        more = self._width(extras)
        below = len(self.lines) == 1
        whole = width
        if not below:
            whole += more
        x = max(area.left(), min(at.x() - align * whole, area.right() - whole))
        if label.main and (role or scene.selected == item):
            draw.pill(painter, x, at.y(), text, size, colours.roles[role or "plain"], align=0)
        else:
            if not self.world.has_actions:
                shade = colours.roles["probability"]
            elif untried:
                shade = colours.faint
            else:
                shade = colours.ink
            draw.text(painter, x + size * 0.3, at.y(), text, size, shade, italic=untried, align=0)
        if label.main and (share := scene.bonus_shares(self.state).get(label.action)) is not None:
            room = QLineF(-size, 0, size, 0).translated(x + width / 2, at.y() + size * 0.62)
            draw.bonus_bar(painter, room, share, max(2.0, size / 7))
        if below:
            x = at.x() - align * more
            y = at.y() + size * 1.15
        else:
            x = x + width
            y = at.y()
        for extra, shade in extras:
            x += small * 0.3 + draw.text(
                painter, x + small * 0.3, y, extra, small, colours.roles[shade], bold=True, align=0
            )
