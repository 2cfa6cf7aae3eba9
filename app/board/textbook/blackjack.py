"""The picture of blackjack: the book's two charts, of the player's total against the dealer's card."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from app.board import draw, plotting
from app.board.plotting import KeyItem
from app.board.scene import BoardItem, Scene
from app.board.textbook.blackjack_hand import SIGNS, paint_hand
from app.style import theme
from app.style.theme import colour
from engine.formula.symbols import action_word
from engine.i18n import tr
from engine.worlds.blackjack import CARDS, DEALS, HIT, STATE_OF, STICK, TOTALS, BlackjackWorld, Deal, Hand, card_name


class BlackjackFigure:
    """Soft hands on the left and hard ones on the right. A cell's lower left half is `hit`, and the other `stick`."""

    max_zoom = 3.0

    def __init__(self, world: BlackjackWorld) -> None:
        self.world = world

    def chart(self, area: QRectF, soft: bool) -> QRectF:
        """The rectangle of a chart's cells."""
        size = plotting.type_size(area)
        half = QRectF(area.left(), area.top(), area.width() / 2 - size * 0.2, area.height())
        if not soft:
            half.translate(half.width(), 0)
        return half.adjusted(size * 2.2, size * 4.5, -size * 0.3, -size * 2.7)

    def cells(self, area: QRectF) -> list[QRectF]:
        """The rectangle of each state."""
        charts = {soft: self.chart(area, soft) for soft in (True, False)}
        width = charts[True].width() / len(CARDS)
        height = charts[True].height() / len(TOTALS)
        return [
            QRectF(
                charts[hand.soft].left() + (showing - 1) * width,
                charts[hand.soft].top() + (TOTALS[-1] - hand.total) * height,
                width,
                height,
            )
            for hand, showing in DEALS
        ]

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The position of a state."""
        return self.cells(area)[state].center()

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state in the middle of a cell, and an action toward its corner."""
        for state, cell in enumerate(self.cells(area)):
            if cell.contains(point):
                across = (point.x() - cell.left()) / cell.width() - (point.y() - cell.top()) / cell.height()
                if abs(across) < 0.25:
                    return BoardItem(state)
                return BoardItem(state, STICK if across > 0 else HIT)
        return None

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        _BlackjackPainting(self, painter, area, scene).paint()


def _half(cell: QRectF, action: int) -> QPolygonF:
    corner = cell.bottomLeft() if action == HIT else cell.topRight()
    return QPolygonF([cell.topLeft(), corner, cell.bottomRight()])


class _BlackjackPainting:
    """Paints one scene of blackjack."""

    def __init__(self, figure: BlackjackFigure, painter: QPainter, area: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.painter = painter
        self.area = area
        self.scene = scene
        self.colours = theme.current()
        self.size = plotting.type_size(area)
        self.cells = figure.cells(area)
        self.policy = [plotting.policy_slots(scene, state) for state in range(len(DEALS))]
        self.words = [action_word(scene.world, 0, action) for action in (HIT, STICK)]

    def paint(self) -> None:
        """Paint both charts, and the hand above them."""
        self._fills()
        for soft in (True, False):
            self._axes(soft)
        self._where_it_sticks()
        self._agent()
        self._texts()
        self._marks()
        self._key()
        size = self.size
        strip = QRectF(self.area.left() + size * 0.6, self.area.top(), self.area.width() - size * 0.9, size * 3)
        paint_hand(self.painter, strip, self.scene, size)

    def _fills(self) -> None:
        painter = self.painter
        scene = self.scene
        painter.setPen(Qt.PenStyle.NoPen)
        if scene.mode == "policy":
            for cell, slots in zip(self.cells, self.policy, strict=True):
                if slots == [STICK]:
                    painter.fillRect(cell, colour(self.colours.tints["policy"]))
                elif not slots:
                    painter.fillRect(cell, colour(self.colours.untried))
            return
        numbers = scene.values[:, None]
        untried = scene.unvisited[:, None]
        if scene.by_action:
            numbers = np.array([scene.q_row(state) for state in range(len(DEALS))])
            untried = np.array([scene.untried(state) for state in range(len(DEALS))])
        shades = [*draw.fills(self.colours), colour(self.colours.untried)]
        indices = np.where(untried, len(shades) - 1, draw.palette_index(scene.normalise(numbers))).tolist()
        for cell, row in zip(self.cells, indices, strict=True):
            painter.fillRect(cell, shades[row[HIT]])
            if scene.by_action:
                painter.setBrush(shades[row[STICK]])
                painter.drawConvexPolygon(_half(cell, STICK))

    def _axes(self, soft: bool) -> None:
        painter = self.painter
        size = self.size
        colours = self.colours
        chart = self.figure.chart(self.area, soft)
        xs = np.linspace(chart.left(), chart.right(), len(CARDS) + 1).tolist()
        ys = np.linspace(chart.bottom(), chart.top(), len(TOTALS) + 1).tolist()
        painter.setPen(draw.hairline(colours.line, alpha=150))
        painter.drawLines([QLineF(x, chart.top(), x, chart.bottom()) for x in xs])
        painter.drawLines([QLineF(chart.left(), y, chart.right(), y) for y in ys])
        for card, x in zip(CARDS, xs, strict=False):
            draw.text(
                painter, x + (xs[1] - xs[0]) / 2, chart.bottom() + size * 0.75, card_name(card), size, colours.faint
            )
        for total, y in zip(TOTALS, ys, strict=False):
            draw.text(
                painter, chart.left() - size * 0.35, y + (ys[1] - ys[0]) / 2, str(total), size, colours.faint, align=1
            )
        title = tr("No usable ace (hard)")
        if soft:
            title = tr("Usable ace (soft)")
        draw.text(painter, chart.center().x(), chart.top() - size * 0.8, title, size, colours.ink, bold=True)

    def _where_it_sticks(self) -> None:
        """Draw round the states in which the policy sticks."""
        sticks = {DEALS[state] for state, slots in enumerate(self.policy) if slots == [STICK]}
        edges = []
        for deal in sticks:
            (total, soft), showing = deal
            cell = self.cells[STATE_OF[deal]]
            for up, across, edge in (
                (1, 0, QLineF(cell.topLeft(), cell.topRight())),
                (-1, 0, QLineF(cell.bottomLeft(), cell.bottomRight())),
                (0, -1, QLineF(cell.topLeft(), cell.bottomLeft())),
                (0, 1, QLineF(cell.topRight(), cell.bottomRight())),
            ):
                if Deal(Hand(total + up, soft), showing + across) not in sticks:
                    edges.append(edge)
        self.painter.setPen(draw.pen(self.colours.roles["policy"], max(1.5, self.size / 6)))
        self.painter.drawLines(edges)

    def _agent(self) -> None:
        scene = self.scene
        radius = min(self.cells[0].width(), self.cells[0].height()) * 0.42
        if scene.next_start is not None:
            draw.agent(self.painter, self.cells[scene.next_start].center(), radius, waiting=True)
        if scene.agent_move is not None:
            start, end = (self.cells[state].center() for state in scene.agent_move)
            draw.agent(self.painter, start + (end - start) * scene.glide, radius)

    def _texts(self) -> None:
        """Each cell's action, or its numbers where they can be read."""
        scene = self.scene
        width = self.cells[0].width()
        height = self.cells[0].height()
        size = min(self.size, width / 3.1, height * 0.8)
        if scene.by_action:
            size = min(size, width / 4.2, height * 0.42)
        for state, cell in enumerate(self.cells):
            x = cell.center().x()
            y = cell.center().y()
            if scene.is_wrong(state):
                draw.text(self.painter, x, y, "✕", self.size, self.colours.danger, bold=True)
            elif scene.mode == "policy":
                self._letter(state, x, y)
            elif size < min(self.size, 18) or scene.unvisited[state]:
                continue
            elif scene.by_action:
                hit, stick = scene.q_row(state)
                self._number(hit, QPointF(cell.left() + size * 0.2, y + height * 0.26), size, align=0)
                self._number(stick, QPointF(cell.right() - size * 0.2, y - height * 0.26), size, align=1)
            else:
                self._number(scene.values[state], cell.center(), size, align=0.5)

    def _letter(self, state: int, x: float, y: float) -> None:
        slots = self.policy[state]
        if slots == [STICK]:
            draw.text(
                self.painter, x, y, self.words[STICK][:1].upper(), self.size, self.colours.roles["policy"], bold=True
            )
        elif slots == [HIT]:
            draw.text(self.painter, x, y, self.words[HIT][:1].upper(), self.size, self.colours.faint)
        elif slots:
            draw.text(self.painter, x, y, "=", self.size, self.colours.faint)

    def _number(self, value: float, at: QPointF, size: float, align: float) -> None:
        label = draw.fit_number(round(value, 2), room=4.8, figures=3)
        draw.text(self.painter, at.x(), at.y(), label, size, self.colours.ink, align=align)

    def _marks(self) -> None:
        size = self.size
        for state, strength in self.scene.noted_states.items():
            corner = self.cells[state].topLeft() + QPointF(size * 0.3, size * 0.3)
            draw.disc(self.painter, corner, size * 0.22 * math.sqrt(abs(strength)), colour(self.colours.roles["old"]))
        for (state, action), role in self.scene.outlines:
            if action is None or not self.scene.by_action:
                plotting.outline(self.painter, self.cells[state], role, size)
            else:
                self.painter.setPen(draw.pen(self.colours.roles[role or "plain"], max(1.5, size / 7), dashed=not role))
                self.painter.setBrush(Qt.BrushStyle.NoBrush)
                self.painter.drawPolygon(_half(self.cells[state], action))

    def _key(self) -> None:
        colours = self.colours
        items = [KeyItem(tr("Dealer's card"), colours.ink, bold=True)]
        items.append(KeyItem("▢ " + tr("the policy sticks"), colours.roles["policy"], bold=True))
        if self.scene.by_action:
            items += [KeyItem(f"{SIGNS[action]} {word}", colours.faint) for action, word in enumerate(self.words)]
        at = self.figure.chart(self.area, soft=True).bottomLeft() + QPointF(0, self.size * 2)
        plotting.paint_words(self.painter, at, items, self.size, self.area.right() - at.x())
