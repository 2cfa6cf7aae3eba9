"""A match on any painter: its goal or its result, the two totals, and the arms."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.bandit.match import Match, Pull
from app.board import draw, plotting
from app.board.charts.chart import line_colour
from app.board.pages.layout import columns, cut_bottom, cut_top, panel
from app.board.plotting import KeyItem
from app.board.textbook.arms import Arms, ArmsChart, Row
from app.board.textbook.bandit import revealed
from app.style import theme
from engine.formula.symbols import action_word
from engine.i18n import count, localised, number, tr


class MatchPicture:
    """Lays out and paints a match in a rectangle. The learner's pulls stay hidden until the end, or they would help."""

    def __init__(self, match: Match, rect: QRectF) -> None:
        self.match = match
        self.colours = theme.current()
        self.size = min(rect.width() / 52, rect.height() / 32)
        size = self.size
        room = rect.adjusted(size * 0.6, size * 0.5, -size * 0.6, -size * 0.3)
        self.heading, room = cut_top(room, size * 4.2, size * 0.3)
        self.scores, room = cut_top(room, size * 4.6, size * 0.5)
        self.arms_area, self.foot = cut_bottom(room, size * 1.7, size * 0.2)

    def paint(self, painter: QPainter, aim: int | None = None) -> None:
        """Paint the match, with an outline on the arm that the keys or the pointer aim at."""
        match = self.match
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        headline, detail = headings(match)
        self._line(painter, self.heading, 0.3, headline, 1.6, self.colours.ink, bold=True)
        self._line(painter, self.heading, 0.78, detail, 1.0, self.colours.faint)
        self._totals(painter)
        if match.over:
            for pulls, area in zip(match.sides, columns(self.arms_area, 2, self.size), strict=True):
                ArmsChart(match.world, area, revealed(self._arms(pulls), match.world)).paint(painter)
        else:
            arms = self._arms(match.pulls)
            if match.pulls:
                arms = replace(arms, pulled=match.pulls[-1].arm, reward=match.pulls[-1].reward)
            if aim is not None:
                arms = replace(arms, outlines={aim: None})
            ArmsChart(match.world, self.arms_area, arms).paint(painter)
        self._key(painter)

    def _line(
        self, painter: QPainter, box: QRectF, down: float, text: str, ems: float, shade: str, bold: bool = False
    ) -> None:
        """Write a centred line, a share of the way down a box."""
        size = self.size * ems
        text = draw.elided(text, size, box.width(), bold)
        draw.text(painter, box.center().x(), box.top() + box.height() * down, text, size, shade, bold)

    def _arms(self, pulls: list[Pull]) -> Arms:
        tally = self.match.tally(pulls)
        rows = [Row("Q", tally.averages, self.colours.ink), Row("N", tally.counts, self.colours.ink, places=0)]
        return Arms(heights=tally.averages, rows=rows, untried=tally.counts == 0)

    def _totals(self, painter: QPainter) -> None:
        match = self.match
        names = (tr("You"), f"{tr('The learner')} · {_strategy(match)}")
        for side, box in enumerate(columns(self.scores, 2, self.size)):
            panel(painter, box, self.colours.window)
            total = _written(match.tally(match.sides[side]).total)
            self._line(painter, box, 0.23, names[side], 1.05, self.colours.ink, bold=True)
            self._line(painter, box, 0.66, total, 2.3, line_colour(side), bold=True)

    def _key(self, painter: QPainter) -> None:
        items = [
            KeyItem(f"Q: {tr('average reward')}", self.colours.ink),
            KeyItem(f"N: {tr('pulls')}", self.colours.ink),
        ]
        if self.match.over:
            items.append(KeyItem(f"q*: {tr('true mean')}", self.colours.roles["probability"]))
        else:
            items.append(KeyItem(tr("Page Up aims, and Page Down pulls."), self.colours.faint))
        width = sum(draw.text_width(item.text, self.size) + self.size * 0.9 for item in items)
        start = self.foot.center()
        start.setX(max(self.foot.left(), start.x() - width / 2))
        plotting.paint_words(painter, start, items, self.size, self.foot.width())


def headings(match: Match) -> tuple[str, str]:
    """The goal, the pulls that are left or the result; and a line to go under it."""
    world = match.world
    if not match.over:
        headline = tr("Earn more than the learner in {count} pulls", count=count(match.length))
        if match.pulls:
            headline = tr("Pulls left: {count}", count=count(match.length - len(match.pulls)))
        return headline, tr(
            "Click an arm, or press its number. The learner has the same arms, and starts from nothing."
        )
    ours, theirs = (match.tally(pulls).total for pulls in match.sides)
    headline = tr("A draw")
    if ours > theirs:
        headline = tr("You win")
    elif ours < theirs:
        headline = tr("The learner wins")
    detail = tr(
        "The best arm was {arm}. Pulling only that one earns {total} on average.",
        arm=action_word(world, 0, int(world.means.argmax())),
        total=_written(world.means.max() * match.length),
    )
    return headline, detail


def _strategy(match: Match) -> str:
    settings = match.settings
    if settings.rule.behaviour:
        return tr(settings.rule.title)
    if settings.uses("epsilon"):
        return f"ε = {number(settings.epsilon, 3)}"
    return tr(settings.acting.title)


def _written(total: float) -> str:
    if total == round(total) or not 0.005 <= abs(total) < 1000:
        return number(total, 3)
    return localised(f"{total:.2f}")
