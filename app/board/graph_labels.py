"""What is written on a graph's arrow: each action with its Q, and then, smaller, its chance and its reward."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.label_placement import Place
from app.board.scene import BoardItem, Scene
from app.style import theme
from engine.core.mdp import Outcome, World
from engine.formula.symbols import action_sign
from engine.i18n import number

CROWD = 4  # labels on one arrow, from which they are a list


class Label(NamedTuple):
    action: int
    outcome: Outcome
    main: bool  # the action's likeliest outcome, which carries its Q


class Column:
    """One arrow's labels, a line each, within a height. A terse list leaves out chances and rewards."""

    def __init__(
        self, world: World, state: int, labels: list[Label], size: float, height: float, terse: bool = False
    ) -> None:
        self.world = world
        self.state = state
        self.size = size
        self.terse = terse and len(labels) >= CROWD
        self.small = max(draw.min_font_size(), size * 0.8)
        most = max(2, int(height / size))
        self.lines: list[Label | None] = [*labels] if len(labels) <= most else [*labels[: most - 1], None]
        self.leading = min(size * 1.3, height / len(self.lines))

    def room(self) -> QSizeF:
        """By a typical number and not the present one, so that labels stay put while the agent learns."""
        words = more = 0.0
        for label in filter(None, self.lines):
            name = self._name(label)
            value = " −0.00 | −0.00" if len(self.lines) >= CROWD else " 0.00" if len(name) == 1 else " −0.000"
            words = max(words, draw.text_width(name + value * label.main, self.size) + self.size * 0.6)
            more = max(more, self._width(self._extras(label)))
        if more and len(self.lines) == 1:
            return QSizeF(max(words, more), self.size * 2.3)
        return QSizeF(words + more, self.leading * (len(self.lines) - 1) + min(self.leading, self.size * 1.15))

    def item_at(self, place: Place, point: QPointF) -> BoardItem | None:
        if not place.box.contains(point):
            return None
        label = self.lines[min(len(self.lines) - 1, int((point.y() - place.box.top()) / self.leading))]
        return label and BoardItem(self.state, label.action)

    def paint(self, painter: QPainter, place: Place, area: QRectF, scene: Scene) -> None:
        x = place.box.left() + place.box.width() * place.align
        top = place.box.top()
        for index, label in enumerate(self.lines):
            y = top + self.leading * index + min(self.leading, self.size * 1.15) / 2
            if label is None:  # zooming in shows the rest
                draw.text(painter, x, y, "…", self.size, theme.current().ink, align=place.align)
            else:
                self._line(painter, label, QPointF(x, y), place.align, area, scene)

    def _name(self, label: Label) -> str:
        return draw.elided(action_sign(self.world, self.state, label.action), self.size, self.size * 6)

    def _extras(self, label: Label) -> list[tuple[str, str]]:
        """Each text, with the role that colours it."""
        outcome = label.outcome
        extras = [(number(outcome.probability, 3), "probability")] * (outcome.probability < 1)
        extras += [("r " + draw.signed(outcome.reward), "reward")] * (outcome.reward != 0)
        return [] if self.terse else extras

    def _width(self, extras: list[tuple[str, str]]) -> float:
        return sum(draw.text_width(extra, self.small, True) + self.small * 0.3 for extra, _ in extras)

    def _texts(self, label: Label, scene: Scene) -> tuple[str, list[tuple[str, str]]]:
        text = self._name(label)
        extras = self._extras(label)
        kind, note = scene.notes.get(BoardItem(self.state, label.action), ("", None))
        if label.main and scene.by_action:
            values = note if kind == "tables" else [scene.q_row(self.state)[label.action]]
            text += " " + " | ".join(draw.fitted(value, *((5, 2) if kind == "tables" else (6, 3))) for value in values)
        if kind == "trace" and label.main:
            extras.append(("e " + number(note, 2), "old"))
        return text, extras + [("↻", "old")] * (kind == "updated")

    def _line(self, painter: QPainter, label: Label, at: QPointF, align: float, area: QRectF, scene: Scene) -> None:
        look = theme.current()
        item = BoardItem(self.state, label.action)
        size = self.size
        small = self.small
        untried = scene.untried(self.state)[label.action]
        role = scene.marks.get(item)
        text, extras = self._texts(label, scene)
        width = draw.text_width(text, size, bool(role)) + size * 0.6
        more = self._width(extras)
        below = len(self.lines) == 1
        whole = width + more * (not below)
        x = max(area.left(), min(at.x() - align * whole, area.right() - whole))
        if label.main and (role or scene.selected == item):
            draw.pill(painter, x, at.y(), text, size, look.roles[role or "plain"], align=0)
        else:
            shade = look.faint if untried else look.ink
            draw.text(painter, x + size * 0.3, at.y(), text, size, shade, italic=untried, align=0)
        x, y = (at.x() - align * more, at.y() + size * 1.15) if below else (x + width, at.y())
        for extra, shade in extras:
            x += small * 0.3 + draw.text(painter, x + small * 0.3, y, extra, small, look.roles[shade], True, align=0)
