"""The picture of the gambler's problem, as in the book: value against capital, and stake against capital."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from app.board import draw, plotting
from app.board.plotting import KeyItem, Plot
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.formula.terms import Role
from engine.i18n import listing, tr
from engine.worlds.gambler import GamblerWorld

_MAX_LISTED = 3  # stakes in the caption
_MAX_PAINTED = 8  # marks; with more, the values that a backup read are underlined and not painted over


class GamblerFigure:
    """Two charts, one above the other, with a column for each capital."""

    max_zoom = 1.0

    def __init__(self, world: GamblerWorld) -> None:
        self.world = world
        self.goal = world.file.gambler.goal

    def plots(self, area: QRectF) -> tuple[Plot, Plot]:
        """The chart of values, from 0 to 1, and that of stakes."""
        size = plotting.type_size(area)
        room = area.adjusted(size * 3.2, size * 2.3, -size * 1.3, -size * 2.7)
        height = (room.height() - size * 1.3) / 2
        upper = QRectF(room.left(), room.top(), room.width(), height)
        lower = QRectF(room.left(), room.bottom() - height, room.width(), height)
        values = Plot(upper, left=-0.5, right=self.goal + 0.5, low=0, high=1)
        return values, values._replace(rect=lower, high=self.world.n_actions + 0.5)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The position of a capital, between the two charts."""
        values, stakes = self.plots(area)
        return QPointF(values.x(state), (values.rect.bottom() + stakes.rect.top()) / 2)

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """A stake, where the lower chart has one, and otherwise the capital."""
        stakes = self.plots(area)[1]
        capital = stakes.nearest_x(point)
        if not 0 <= capital <= self.goal:
            return None
        stake = round((stakes.rect.bottom() - point.y()) / stakes.rect.height() * stakes.high)
        if self.world.can_take(capital, stake - 1):
            return BoardItem(capital, stake - 1)
        return BoardItem(capital)

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        _GamblerPainting(self, painter, area, scene).paint()


class _GamblerPainting:
    """Paints one scene of the gambler's problem."""

    def __init__(self, figure: GamblerFigure, painter: QPainter, area: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.world = figure.world
        self.painter = painter
        self.area = area
        self.scene = scene
        self.colours = theme.current()
        self.size = plotting.type_size(area)
        self.capitals = range(1, figure.goal)
        values, self.stakes = figure.plots(area)
        least = np.array([float(scene.mode != "error")])
        low, high = plotting.value_range(scene.values, least)
        self.values = values._replace(low=low, high=high)

    def paint(self) -> None:
        """Paint both charts, and the step over them."""
        self._value_chart()
        self._stake_chart()
        self._titles()
        self._marks()
        self._agent()
        self._caption()

    def _bar(self, capital: int) -> QRectF:
        top = self.values.point(capital - 0.42, self.scene.values[capital])
        return QRectF(top, self.values.point(capital + 0.42, 0)).normalized()

    def _cell(self, capital: int, slot: int) -> QRectF:
        return QRectF(self.stakes.point(capital - 0.5, slot + 1.5), self.stakes.point(capital + 0.5, slot + 0.5))

    def _value_chart(self) -> None:
        plot = self.values
        scene = self.scene
        plot.paint_levels(self.painter, np.linspace(plot.low, plot.high, 3).tolist(), self.size)
        for capital in self.capitals:
            shade = self.colours.low if scene.values[capital] < 0 else self.colours.high
            self.painter.fillRect(self._bar(capital), colour(shade))
        if self._shows_truth and scene.truth:
            plot.paint_curve(self.painter, self.capitals, scene.truth.values[1:-1], self.colours.ink, self.size / 11)

    @property
    def _shows_truth(self) -> bool:
        return self.scene.truth is not None and self.scene.mode in ("q", "v", "policy")

    def _stake_chart(self) -> None:
        plot = self.stakes
        most = self.world.n_actions
        plot.paint_levels(self.painter, sorted({0, most // 2, most}), self.size)
        goal = self.figure.goal
        plot.paint_ticks(self.painter, sorted({round(goal * quarter / 4) for quarter in range(5)}), self.size)
        if self.scene.by_action:
            self._entries()
        for capital in self.capitals:
            self._policy(capital)
            if self.scene.is_wrong(capital):
                self._cross(capital)

    def _entries(self) -> None:
        """Every stake's number, as a colour."""
        scene = self.scene
        states = range(self.world.size)
        numbers = np.nan_to_num([scene.q_row(state) for state in states])
        pixels = draw.heat(scene.normalise(numbers), np.array([scene.untried(state) for state in states]))
        pixels[~self.world.available] = 0  # transparent
        rows = np.ascontiguousarray(pixels.T[::-1])
        image = QImage(rows.data, rows.shape[1], rows.shape[0], QImage.Format.Format_ARGB32_Premultiplied)
        corner = self._cell(self.figure.goal, 0).bottomRight()
        self.painter.drawImage(QRectF(self.stakes.rect.topLeft(), corner), image.copy())

    def _policy(self, capital: int) -> None:
        """A dot for each stake of the policy, with a bar up to the least. A long run of ties is one pale bar."""
        slots = plotting.policy_slots(self.scene, capital)
        if not slots:
            return
        plot = self.stakes
        shade = self.colours.roles["policy"]
        if len(slots) > 4:
            for run in np.split(slots, np.flatnonzero(np.diff(slots) > 1) + 1):
                box = self._cell(capital, run[0]).united(self._cell(capital, run[-1]))
                self.painter.fillRect(box.adjusted(plot.pitch * 0.2, 0, -plot.pitch * 0.2, 0), colour(shade, 90))
            return
        if not self.scene.by_action:
            stem = QRectF(plot.point(capital - 0.36, slots[0] + 1), plot.point(capital + 0.36, 0))
            self.painter.fillRect(stem, colour(shade, 90))
        radius = min(self.size * 0.35, max(self.size * 0.12, plot.pitch * 0.48))
        for slot in slots:
            draw.disc(self.painter, plot.point(capital, slot + 1), radius, colour(shade))

    def _cross(self, capital: int) -> None:
        centre = self.figure.centre(self.area, capital)
        reach = min(self.values.pitch * 0.36, self.size * 0.3)
        self.painter.setPen(draw.pen(self.colours.danger, max(1.0, reach * 0.55)))
        for slant in (QPointF(reach, reach), QPointF(reach, -reach)):
            self.painter.drawLine(QLineF(centre - slant, centre + slant))

    def _titles(self) -> None:
        size = self.size
        ink = self.colours.ink
        upper = [KeyItem(plotting.state_heading(self.scene), ink, bold=True)]
        if self._shows_truth:
            upper.append(KeyItem("— " + tr("true values"), ink))
        inset = QPointF(size * 0.4, size * 0.8)
        room = self.values.rect.width()
        plotting.paint_words(self.painter, self.values.rect.topLeft() + inset, upper, size, room)
        lower = [KeyItem(tr("Stake"), ink, bold=True)]
        plotting.paint_words(self.painter, self.stakes.rect.topLeft() + inset, lower, size, room)
        rect = self.stakes.rect
        key = "● " + tr("best, with ties")
        if self.scene.snapshot.table is not None and self.scene.mode != "truth":
            key = "● " + tr("table")
        draw.text(self.painter, rect.right(), rect.top() + inset.y(), key, size, self.colours.roles["policy"], align=1)
        draw.text(self.painter, rect.center().x(), rect.bottom() + size * 2, tr("Capital"), size, ink, bold=True)

    def _marks(self) -> None:
        size = self.size
        for capital, strength in self.scene.noted_states.items():
            radius = size * 0.22 * math.sqrt(abs(strength))
            draw.disc(self.painter, self.figure.centre(self.area, capital), radius, colour(self.colours.roles["old"]))
        outlined = set()
        reads_many = len(self.scene.marks) > _MAX_PAINTED
        for (capital, slot), role in self.scene.outlines:
            shade = self.colours.roles[role or "plain"]
            if role is None:
                self.painter.setPen(draw.pen(shade, max(1.0, size / 14), dashed=True))
                x = self.values.x(capital)
                self.painter.drawLine(QLineF(x, self.values.rect.top(), x, self.stakes.rect.bottom()))
            if reads_many and role == Role.NEXT_VALUE and slot is None:
                foot = self.values.point(capital - 0.5, 0)
                self.painter.fillRect(QRectF(foot.x(), foot.y(), self.values.pitch, size * 0.25), colour(shade))
            elif (capital, role) not in outlined:
                outlined.add((capital, role))
                self.painter.fillRect(self._bar(capital).adjusted(0, -1, 0, 1), colour(shade))
                if slot is not None and not self.scene.snapshot.settings.shows_v:
                    ring = draw.pen(shade, max(1.5, size / 8))
                    draw.disc(self.painter, self._cell(capital, slot).center(), size * 0.38, None, ring)

    def _agent(self) -> None:
        scene = self.scene
        radius = self.size * 0.45
        if scene.next_start is not None:
            draw.agent(self.painter, self.figure.centre(self.area, scene.next_start), radius, waiting=True)
        if scene.agent_move is not None:
            start, end = (self.figure.centre(self.area, capital) for capital in scene.agent_move)
            self.painter.setPen(draw.pen(self.colours.ink, radius * 0.3))
            self.painter.drawLine(QLineF(start, end))
            draw.agent(self.painter, start + (end - start) * scene.glide, radius)

    def _caption(self) -> None:
        """The numbers of the capital in focus."""
        scene = self.scene
        capital = plotting.state_in_focus(scene)
        if capital is None:
            return
        ink = self.colours.ink
        items = [KeyItem(f"{tr('Capital')} {self.world.state_label(capital)}", ink, bold=True)]
        items.append(
            KeyItem(f"{plotting.state_heading(scene)} = {plotting.shown_number(scene, scene.values[capital])}", ink)
        )
        if slots := plotting.policy_slots(scene, capital):
            stakes = listing((self.world.action_name(capital, slot) for slot in slots), _MAX_LISTED)
            items.append(KeyItem(f"{tr('Stake')} {stakes}", self.colours.roles["policy"], bold=True))
        at = QPointF(self.values.rect.left(), self.area.top() + self.size * 1.05)
        plotting.paint_words(self.painter, at, items, self.size, self.area.right() - at.x())
