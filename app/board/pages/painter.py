"""The one way to paint a lesson's page: for the window, a thumbnail, slides and a web page alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.board.cat_and_mouse.side_by_side import paint_mice
from app.board.pages import (
    boards,
    code,
    curves,
    diagrams,
    equation,
    estimates,
    frame,
    model,
    question,
    seeds,
    table,
    update,
    weights,
    words,
)
from app.board.pages.layout import Slide, is_narrow
from app.style import theme
from engine.lessons.page import Page
from engine.lessons.subjects.pairs import Games

PAGE_SIZE = QSizeF(1024, 768)  # the least that a page is laid out in; a smaller one is that, scaled down
_SUBJECT_SIZE = QSizeF(850, 510)  # the same, for a subject alone
_EM = 22  # pixels, at that size
_GAME_SECONDS = 90


def _paint_games(slide: Slide, subject: Games) -> None:
    seconds = None
    if slide.progress < 1:
        seconds = slide.progress * _GAME_SECONDS
    mice = [(label(), games) for label, games in subject.mice]
    paint_mice(slide.painter, slide.room, mice, seconds, theme.em(0.95), stacked=is_narrow(slide.room))


def _walk_seconds(subject: Any) -> float:
    return boards.walk_seconds(subject.board)


class SubjectPainter(NamedTuple):
    """How one kind of subject is painted."""

    paint: Callable[[Slide, Any], None]  # it is given the page's subject
    seconds: Callable[[Any], float] = lambda subject: 0  # how long its animation lasts
    has_sum: Callable[[Any], bool] = lambda page: False  # whether it writes out the last update
    has_caption: bool = True  # otherwise it paints the caption itself


def _always(page: Page) -> bool:
    return True


PAINTERS = {  # by the names of engine.lessons.subjects.registry
    "title": SubjectPainter(words.paint_title, has_caption=False),
    "text": SubjectPainter(words.paint_list),
    "rules": SubjectPainter(words.paint_rules),
    "board": SubjectPainter(boards.paint_board_page, boards.drag_seconds),
    "update": SubjectPainter(update.paint_update, update.update_seconds, _always),
    "ask": SubjectPainter(update.paint_update, update.update_seconds, _always),
    "backup": SubjectPainter(update.paint_backup, lambda subject: 1.8, _always),
    "equation": SubjectPainter(equation.paint_equation),
    "table": SubjectPainter(table.paint_table, update.update_seconds, table.table_has_sum),
    "curve": SubjectPainter(curves.paint_curve, has_sum=lambda page: curves.curve_has_sum(page.subject)),
    "loop": SubjectPainter(diagrams.paint_loop, lambda subject: 2.6, _always),
    "cycle": SubjectPainter(diagrams.paint_cycle, _walk_seconds),
    "code": SubjectPainter(code.paint_code, _walk_seconds),
    "model": SubjectPainter(model.paint_model),
    "weights": SubjectPainter(weights.paint_weights_page),
    "network": SubjectPainter(weights.paint_network_page),
    "batch": SubjectPainter(weights.paint_batch_page, has_sum=_always),
    "question": SubjectPainter(question.paint_question, has_sum=lambda page: page.step.ask),
    "boards": SubjectPainter(boards.paint_boards),
    "estimates": SubjectPainter(estimates.paint_estimates, lambda subject: 0.6),
    "games": SubjectPainter(_paint_games, lambda subject: _GAME_SECONDS),
    "seeds": SubjectPainter(seeds.paint_seeds, lambda subject: 1.5),
    "comparison": SubjectPainter(curves.paint_comparison),
}


def seconds_of(page: Page) -> float:
    """How long a page's animation lasts; 0 if it has none."""
    return PAINTERS[page.show].seconds(page.subject)


def paint_page(painter: QPainter, rect: QRectF, page: Page, progress: float = 1.0) -> None:
    """Paint a page into a rectangle of any shape, in the thread's theme and the user's language.

    `progress` is how far its animation has come, from 0 to 1. At 1 it is the page as it is printed.
    """
    kind = PAINTERS[page.show]
    with _laid_out(painter, rect) as whole:
        painter.fillRect(whole, theme.colour(theme.current().paper))
        frame.paint_progress(painter, whole, page)
        kind.paint(Slide(painter, _paint_frame(painter, whole, page), page, progress), page.subject)


def paint_subject(painter: QPainter, rect: QRectF, page: Page, least: QSizeF = _SUBJECT_SIZE) -> None:
    """Paint a page's subject alone, with no caption or footer. In less room than `least`, it is scaled down."""
    with _laid_out(painter, rect, least) as whole:
        margin = theme.em(0.3)
        room = whole.adjusted(margin, margin, -margin, -margin)
        PAINTERS[page.show].paint(Slide(painter, room, page, progress=1.0), page.subject)


def _paint_frame(painter: QPainter, whole: QRectF, page: Page) -> QRectF:
    """Paint the caption and the footer, and return the subject's room."""
    kind = PAINTERS[page.show]
    side = max(theme.em(1.5), whole.width() * 0.035)
    room = whole.adjusted(side, theme.em(0.9), -side, -theme.em(0.5))
    room = frame.paint_footer(painter, room, page, has_sum=kind.has_sum(page))
    if kind.has_caption:
        return frame.paint_caption(painter, room, page)
    return room


@contextmanager
def _laid_out(painter: QPainter, rect: QRectF, least: QSizeF = PAGE_SIZE) -> Iterator[QRectF]:
    """Give the painter the page's own coordinates and type size, and yield the page's rectangle in them."""
    scale = min(rect.width() / least.width(), rect.height() / least.height())
    shrink = max(0.01, min(1.0, scale))
    painter.save()
    painter.translate(rect.topLeft())
    painter.scale(shrink, shrink)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    try:
        with theme.painting_in(theme.current(), int(_EM * max(1.0, scale))):
            yield QRectF(0, 0, rect.width() / shrink, rect.height() / shrink)
    finally:
        painter.restore()
