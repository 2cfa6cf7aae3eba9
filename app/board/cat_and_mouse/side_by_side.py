"""Mice side by side, each playing its own games, on any painter and any thread.

Record each mouse once, where its simulation lives, and then paint as often as you like:

    before = finish(record_games(simulation.process))  # from engine.evaluation; it takes a few milliseconds
    simulation.do(Advance(episodes=100_000))
    after = finish(record_games(simulation.process))
    paint_mice(painter, rect, [("Before", before), ("After", after)], seconds=clock.elapsed() / 1000)

The mice may be of different worlds. Repaint with a later `seconds` to animate them, or leave it out for a still.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse import art
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.cat_and_mouse.game_frame import ENDING_MS, GLIDE_MS, TURN_MS, GameFrame
from app.board.grids.layout import frame_in
from app.style import theme
from engine.core.records import Evaluation
from engine.evaluation import RecordedGames
from engine.i18n import count, number, tr, trn

_HEADING_LINES = 4.6  # the room above a board, and that below it, in units of the type size
_TALLY_LINES = 2.0


def cheeses_a_game(mean: float) -> str:
    """A mean score in words, such as "33.6 cheeses a game"."""
    rounded = round(mean, 1 if mean >= 1 else 2)
    form = 1 if rounded == 1 else 2
    return trn("{cheeses} cheese a game", "{cheeses} cheeses a game", form, cheeses=number(rounded, 4))


def share_caught(evaluation: Evaluation) -> str:
    """How often the mouse was caught, in words."""
    caught = evaluation.episodes - evaluation.cut_off
    return tr("caught in {caught} of {games} games", caught=count(caught), games=count(evaluation.episodes))


def frame_at(games: RecordedGames, seconds: float | None) -> GameFrame:
    """The frame that is on show after so many seconds; the games go round and round.

    With None it is one that tells the first game's story: its last bite, or its end if the mouse never ate.
    """
    if seconds is None:
        end = next(index for index, turn in enumerate(games.turns) if turn.ends)
        frames = [GameFrame.after(turn) for turn in games.turns[: end + 1]]
        return next((frame for frame in reversed(frames[:-1]) if frame.ate), frames[-1])
    starts = [0, *accumulate(ENDING_MS if turn.ends else TURN_MS for turn in games.turns)]
    now = seconds * 1000 % starts[-1]
    index = bisect_right(starts, now) - 1
    return GameFrame.after(games.turns[index], min(1.0, (now - starts[index]) / GLIDE_MS))


def paint_mice(
    painter: QPainter,
    rect: QRectF,
    mice: Sequence[tuple[str, RecordedGames]],
    seconds: float | None = None,
    size: float | None = None,
    *,
    stacked: bool = False,
) -> None:
    """Paint a column for each mouse: its title, its cheeses a game, how often it is caught, and a game being played.

    Args:
        painter: Any painter. The background is left as it is.
        rect: The room for all the columns.
        mice: A title, already translated, and the recorded games of each mouse.
        seconds: How long the games have been running; None for a still.
        size: The least type size in pixels. By default it follows the size of the columns.
        stacked: Whether the mice are one above another instead.
    """
    width = rect.width() / len(mice)
    size = size or max(theme.em(), min(width / 26, rect.height() / 30))
    best = max(games.evaluation.mean_score for _, games in mice)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for index, (title, games) in enumerate(mice):
        column = QRectF(rect.left() + index * width, rect.top(), width, rect.height())
        if stacked:
            height = rect.height() / len(mice)
            column = QRectF(rect.left(), rect.top() + index * height, rect.width(), height)
        column.adjust(size * 0.7, 0, -size * 0.7, 0)
        figure = CatAndMouseFigure(games.world)
        room = column.adjusted(0, size * (_HEADING_LINES + 0.5), 0, -size * _TALLY_LINES)
        floor = frame_in(room, figure.rows, figure.columns, 1)
        heading = QRectF(column.left(), floor.top() - size * (_HEADING_LINES + 0.5), column.width(), 0)
        _paint_heading(painter, heading, title, games.evaluation, size, games.evaluation.mean_score == best)
        frame = frame_at(games, seconds)
        figure.paint_game(painter, floor, frame, size)
        _paint_tally(painter, floor, frame.score_on_show or 0, size)
    painter.restore()


def _paint_heading(
    painter: QPainter, line: QRectF, title: str, evaluation: Evaluation, size: float, is_best: bool
) -> None:
    colours = theme.current()
    x = line.center().x()
    top = line.top()
    title = draw.elided(title, size, line.width(), bold=True)
    draw.text(painter, x, top + size * 0.7, title, size, colours.ink, bold=True)
    score = cheeses_a_game(evaluation.mean_score)
    large = size * 1.6
    large *= min(1.0, line.width() / draw.text_width(score, large, bold=True))
    draw.text(painter, x, top + size * 2.2, score, large, colours.accent if is_best else colours.ink, bold=True)
    draw.text(painter, x, top + size * 3.7, share_caught(evaluation), size, colours.faint)


def _paint_tally(painter: QPainter, floor: QRectF, cheeses: int, size: float) -> None:
    """The cheeses of the game on show, in a row under its floor, with their number at the end."""
    if cheeses == 0:
        return
    y = floor.bottom() + size * 1.2
    piece = size * 1.4
    label = count(cheeses)
    room = floor.width() - piece - draw.text_width(label, size, bold=True) - size / 2
    drawn = min(cheeses, max(1, int(room / (piece * 0.25))))
    spacing = min(piece, room / drawn)
    for index in range(drawn):
        art.stamp(painter, "cheese", QPointF(floor.left() + piece / 2 + index * spacing, y), piece)
    x = floor.left() + piece + (drawn - 1) * spacing + size / 3
    draw.text(painter, x, y, label, size, theme.current().ink, bold=True, align=0)
