"""A bandit's arms as a chart: a column for each, with its bar above and its numbers below."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw, plotting
from app.board.plotting import Plot
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Bools, Floats
from engine.core.round_numbers import round_above
from engine.formula.terms import Role
from engine.i18n import fixed, number
from engine.worlds.bandit import BanditWorld

_BACK_ROW = 18  # pixels of type that a class can read
_LINE = 1.35  # the height of a row of numbers, in sizes of its type
_WIDEST_BAR = 2.4  # in sizes of the type
_SPREAD = np.linspace(-2.6, 2.6, 27)  # where an arm's density is drawn, in standard deviations


class Row(NamedTuple):
    """A number for each arm, written under the chart."""

    symbol: str
    numbers: Floats
    shade: str
    places: int = 2


@dataclass(frozen=True, kw_only=True)
class Arms:
    """What there is to show of each arm."""

    heights: Floats  # NaN where there is no bar
    rows: Sequence[Row]  # the first one is outlined by `outlines`
    untried: Bools
    of_rewards: bool = True  # the heights are on the scale of the rewards
    shade: str | None = None  # of the bars, in place of the colour of their sign
    bonuses: Floats | None = None
    revealed: bool = False  # the means show, with their spread
    best: int = 0  # as bits
    wrong: bool = False  # those are not truly the best
    pulled: int | None = None
    reward: float | None = None
    outlines: Mapping[int, Role | None] = field(default_factory=dict)
    reach: float = 0.0  # the axis goes at least so high


def _readable() -> int:
    return max(_BACK_ROW, draw.min_font_size())


def type_size(area: QRectF) -> float:
    """As on other charts, but no smaller than a class can read while ten arms have room."""
    return max(plotting.type_size(area), min(_readable(), area.width() / 24, area.height() / 11))


def columns(area: QRectF, n_arms: int, n_rows: int = 0) -> Plot:
    """The chart's place in an area, above the arms' names and so many rows of numbers."""
    size = type_size(area)
    rect = area.adjusted(size * 3, size * 1.9, -size * 0.2, -size * (2.3 + _LINE * n_rows))
    return Plot(rect, left=-0.5, right=n_arms - 0.5, low=0, high=1)


def arm_at(area: QRectF, n_arms: int, point: QPointF) -> int | None:
    """The arm whose column holds a point."""
    arm = columns(area, n_arms).nearest_x(point)
    if 0 <= arm < n_arms and area.contains(point):
        return arm
    return None


class ArmsChart:
    """Lays out and paints a bandit's arms in an area."""

    def __init__(self, world: BanditWorld, area: QRectF, arms: Arms) -> None:
        self.world = world
        self.area = area
        self.arms = arms
        self.colours = theme.current()
        self.size = type_size(area)
        self.all_arms = range(world.n_actions)
        pitch = columns(area, world.n_actions).pitch
        self.number_size = min(self.size, pitch / 2.2, max(_readable(), pitch / 3.4))
        self.rows = arms.rows
        if self.number_size < min(self.size, draw.min_font_size()):
            self.rows = ()
        elif area.height() < self.size * 15 and len(self.rows) > 2:
            self.rows = (self.rows[0], self.rows[-1])
        self.levels = self._levels()
        self.plot = columns(area, world.n_actions, len(self.rows))._replace(low=self.levels[0], high=self.levels[-1])
        self.half_bar = min(pitch * 0.3, self.size * _WIDEST_BAR / 2)
        self.names_y = self.plot.rect.bottom() + self.size * 1.2

    def _levels(self) -> list[float]:
        """Round numbers for the axis. It takes in the usual rewards from the start, so that it seldom changes."""
        arms = self.arms
        shown = [arms.heights, np.array([0, arms.reach])]
        if arms.bonuses is not None:
            shown.append(arms.heights + arms.bonuses)
        if arms.of_rewards:
            shown.append(np.array(self.world.usual_rewards))
        if arms.revealed:
            shown.append(np.array(self.world.true_rewards))
        numbers = np.concatenate(shown)
        numbers = numbers[np.isfinite(numbers)].clip(-1e300, 1e300)
        low = float(numbers.min())
        high = float(numbers.max())
        if high - low < 1e-9:
            high = 1.0
        step = round_above((high - low) / 9)
        return [step * index for index in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]

    def _written_levels(self) -> list[float]:
        """As many of the levels as have room, with 0 among them."""
        gap = self.plot.rect.height() / (len(self.levels) - 1)
        every = math.ceil(self.size * 1.5 / max(gap, 1))
        return self.levels[self.levels.index(0) % every :: every]

    def number_point(self, arm: int, row: int = 0) -> QPointF:
        """Where an arm's number is written, or its name if the numbers have no room."""
        if not self.rows:
            return QPointF(self.plot.x(arm), self.names_y)
        return QPointF(self.plot.x(arm), self.names_y + self.size * (0.2 + _LINE * (row + 1)))

    def reward_point(self, arm: int) -> QPointF:
        """Where the reward that an arm paid is written."""
        x = min(self.plot.x(arm), self.area.right() - self.size * 2.2)
        return QPointF(x, self.area.top() + self.size * 0.95)

    def paint(self, painter: QPainter) -> None:
        """Paint the whole chart."""
        self._stripes(painter)
        self._pulled_column(painter)
        self.plot.paint_levels(painter, self._written_levels(), self.size)
        for arm in self.all_arms:
            if self.arms.revealed:
                self._spread(painter, arm)
            elif self.arms.untried[arm] and self.arms.bonuses is None and not self.arms.heights[arm]:
                self._unknown(painter, arm)
            self._bar(painter, arm)
            self._bonus(painter, arm)
            if self.arms.revealed:
                self._mean(painter, arm)
        self._names(painter)
        for index, row in enumerate(self.rows):
            self._row(painter, index, row)
        self._outlines(painter)
        self._reward(painter)

    def _column(self, arm: int) -> QRectF:
        bottom = self.area.bottom() - self.size * 0.15
        return QRectF(QPointF(self.plot.x(arm - 0.5), self.plot.rect.top()), QPointF(self.plot.x(arm + 0.5), bottom))

    def _stripes(self, painter: QPainter) -> None:
        """Where neighbours' numbers nearly touch, a shade behind every other arm's keeps them apart."""
        if self.rows and self.plot.pitch < self.number_size * 3:
            for arm in self.all_arms[::2]:
                box = self._column(arm)
                box.setTop(self.names_y + self.size * 0.8)
                painter.fillRect(box, colour(self.colours.hairline, 150))

    def _pulled_column(self, painter: QPainter) -> None:
        if self.arms.pulled is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(self.colours.agent, 60))
            painter.drawRoundedRect(self._column(self.arms.pulled), self.size * 0.3, self.size * 0.3)

    def _unknown(self, painter: QPainter, arm: int) -> None:
        """A question mark, on the range in which an untried arm's mean may lie."""
        low, high = self.world.usual_rewards
        x = self.plot.x(arm)
        box = QRectF(QPointF(x - self.half_bar, self.plot.y(high)), QPointF(x + self.half_bar, self.plot.y(low)))
        painter.setPen(draw.pen(self.colours.line, max(1.0, self.size / 16), dashed=True))
        painter.setBrush(colour(self.colours.untried))
        painter.drawRoundedRect(box, self.half_bar, self.half_bar)
        if self.half_bar >= self.size * 0.45:
            draw.text(painter, x, box.center().y(), "?", self.size * 1.2, self.colours.faint, bold=True)

    def _bar(self, painter: QPainter, arm: int) -> None:
        height = self.arms.heights[arm]
        if math.isnan(height):
            return
        half = self.half_bar
        if self.arms.revealed:
            half *= 0.45
        x = self.plot.x(arm)
        y = self.plot.y(height)
        shade = self.arms.shade or (self.colours.low if height < 0 else self.colours.high)
        alpha = 255
        if self.arms.untried[arm]:
            alpha = 80
        bar = QRectF(QPointF(x - half, y), QPointF(x + half, self.plot.y(0))).normalized()
        painter.fillRect(bar, colour(shade, alpha))
        if not self.arms.untried[arm]:
            thickness = max(1.0, self.size / 10)
            painter.fillRect(QRectF(x - half, y - thickness / 2, 2 * half, thickness), colour(self.colours.ink))

    def _bonus(self, painter: QPainter, arm: int) -> None:
        """A thin bar that stands on the value. An infinite one is an arrow to the top."""
        if self.arms.bonuses is None:
            return
        x = self.plot.x(arm)
        foot = self.plot.y(self.arms.heights[arm])
        top = self.plot.y(self.arms.heights[arm] + self.arms.bonuses[arm])
        half = self.half_bar * 0.22
        shade = self.colours.accent
        if math.isinf(self.arms.bonuses[arm]):
            painter.fillPath(draw.arrow((x, foot), (x, top), half, half * 2.6), colour(shade, 110))
            return
        painter.fillRect(QRectF(x - half, top, 2 * half, foot - top), colour(shade, 150))
        painter.setPen(draw.pen(shade, max(1.0, self.size / 7)))
        painter.drawLine(QLineF(x - half * 3, top, x + half * 3, top))

    def _spread(self, painter: QPainter, arm: int) -> None:
        """The density of an arm's rewards, as in the book's Figure 2.1; or a disc for each of its two rewards."""
        outcomes = self.world.outcomes
        x = self.plot.x(arm)
        half = min(self.plot.pitch * 0.44, self.half_bar * 1.6)
        fill = colour(self.colours.roles["probability"], 55)
        for outcome in range(outcomes.first[arm], outcomes.first[arm + 1]):
            reward = outcomes.reward[outcome]
            if outcomes.reward_sd is not None and (sd := outcomes.reward_sd[outcome]):
                side = [(half * math.exp(-z * z / 2), self.plot.y(reward + z * sd)) for z in _SPREAD.tolist()]
                points = [(x + across, y) for across, y in side] + [(x - across, y) for across, y in reversed(side)]
                painter.fillPath(draw.outline(*points), fill)
            else:
                radius = min(half, self.size * 0.6) * math.sqrt(outcomes.probability[outcome])
                draw.disc(painter, self.plot.point(arm, reward), radius, fill)

    def _mean(self, painter: QPainter, arm: int) -> None:
        centre = self.plot.point(arm, self.world.means[arm])
        half = QPointF(min(self.plot.pitch * 0.42, self.half_bar * 1.6), 0)
        painter.setPen(draw.pen(self.colours.roles["probability"], max(1.0, self.size / 6)))
        painter.drawLine(centre - half, centre + half)

    def _names(self, painter: QPainter) -> None:
        """Each arm's name, on a tint if it is a best one. Where they are crowded, only some are written."""
        names = [self.world.label(name) for name in self.world.actions]
        pitch = self.plot.pitch
        widest = max(draw.text_width(name[:4], self.size, bold=True) for name in names)
        every = max(1, math.ceil(widest * 1.15 / pitch))
        room = min(pitch * every * 0.96, max(pitch, self.size * 3))
        for arm, name in enumerate(names):
            x = self.plot.x(arm)
            text = draw.elided(name, self.size, room, bold=True)
            shade = self.colours.ink
            is_best = self.arms.best >> arm & 1
            if is_best and every > 1:  # a box would cover its neighbours' names
                dot = QPointF(x, self.names_y - self.size * 0.8)
                draw.disc(painter, dot, min(pitch * 0.4, self.size * 0.25), colour(self.colours.roles["policy"]))
            elif is_best:
                shade = self.colours.danger if self.arms.wrong else self.colours.roles["policy"]
                width = min(pitch * 0.92, max(self.size * 2, draw.text_width(text, self.size, True) + self.size))
                painter.setPen(draw.pen(shade, max(1.0, self.size / 12), dashed=self.arms.wrong))
                painter.setBrush(colour(self.colours.tints["policy"]))
                box = QRectF(x - width / 2, self.names_y - self.size * 0.65, width, self.size * 1.3)
                painter.drawRoundedRect(box, self.size * 0.4, self.size * 0.4)
            if arm % every == 0 and x + draw.text_width(text, self.size, True) / 2 <= self.area.right():
                draw.text(painter, x, self.names_y, text, self.size, shade, bold=True)

    def _row(self, painter: QPainter, index: int, row: Row) -> None:
        y = self.number_point(0, index).y()
        draw.text(painter, self.plot.rect.left() - self.size * 0.4, y, row.symbol, self.size, row.shade, True, align=1)
        for arm, text in enumerate(self._written(row)):
            shade = row.shade
            untried = bool(self.arms.untried[arm]) and shade == self.colours.ink
            if untried:
                shade = self.colours.faint
            if index == 0 and (role := self.arms.outlines.get(arm)):
                shade = self.colours.roles[role]
            draw.text(painter, self.plot.x(arm), y, text, self.number_size, shade, italic=untried)

    def _written(self, row: Row) -> list[str]:
        """A row's numbers, all with the most decimals that fit."""
        numbers = row.numbers.tolist()
        if 0 < np.abs(row.numbers).max() < 0.05:  # fixed decimals would all be 0
            return [draw.fit_number(value, self._digits, 2) for value in numbers]
        for places in range(row.places, min(row.places, 1) - 1, -1):
            room = self.plot.pitch * (0.9 if places > 1 else 0.98)
            texts = [_fixed(value, places) for value in numbers]
            if all(draw.text_width(text, self.number_size) <= room for text in texts):
                return texts
        return [
            draw.fit_number(value, self._digits, 3) if math.isfinite(value) else _fixed(value, 0) for value in numbers
        ]

    @property
    def _digits(self) -> float:
        """How many fit in a column."""
        return self.plot.pitch * 0.9 / (self.number_size * draw.DIGIT)

    def _outlines(self, painter: QPainter) -> None:
        for arm, role in self.arms.outlines.items():
            if role is None:
                plotting.outline(painter, self._column(arm), None, self.size * 0.7)
            elif self.rows:
                box = QRectF(0, 0, min(self.plot.pitch, self.size * 4), self.size * 1.3)
                box.moveCenter(self.number_point(arm))
                plotting.outline(painter, box, role, self.size * 0.7)

    def _reward(self, painter: QPainter) -> None:
        arms = self.arms
        if arms.pulled is None or arms.reward is None:
            return
        shade = self.colours.roles["reward"]
        if arms.of_rewards and self.plot.low <= arms.reward <= self.plot.high:
            rim = draw.pen(self.colours.paper, max(1.0, self.size / 12))
            draw.disc(painter, self.plot.point(arms.pulled, arms.reward), self.size * 0.3, colour(shade), rim)
        at = self.reward_point(arms.pulled)
        text = draw.fit_number(arms.reward, 5.5)
        if arms.reward > 0:
            text = "+" + text
        draw.pill(painter, at.x(), at.y(), text, self.size, shade)


def _fixed(value: float, places: int) -> str:
    if math.isnan(value):
        return ""
    if value == 0 or abs(value) >= 1e6:
        return number(value, 2)
    return fixed(value, places)
