"""Pages about what stands in for a table: weights, a network, and its batch."""

from PySide6.QtCore import QRectF

from app.board.diagrams.batch import paint_batch
from app.board.diagrams.network import paint_network
from app.board.pages.boards import paint_keyed_board, still_scene
from app.board.pages.layout import BODY, LEAST, Slide, centred, split
from app.board.pages.update import cut_for_sum, paint_sum, paint_weight_bars, sum_of
from app.style import theme
from engine.explain.network import network_view
from engine.lessons.subjects.weights import Batch, Network, Weights


def _beside_board(slide: Slide, subject: Weights | Network, share: float) -> QRectF:
    """Paint the board in a share of the room, if the step asks for it, and return the rest."""
    if not slide.page.step.view:
        return centred(slide.room, theme.em(40), slide.room.height())
    left, right = split(slide.room, share, theme.em(0.8))
    paint_keyed_board(slide.painter, left, still_scene(subject.board))
    return right


def paint_weights_page(slide: Slide, subject: Weights) -> None:
    """The weights as they stand."""
    paint_weight_bars(slide, _beside_board(slide, subject, 0.6), subject.board, stage=None)


def paint_network_page(slide: Slide, subject: Network) -> None:
    """The network."""
    room = _beside_board(slide, subject, 0.42)
    paint_network(slide.painter, room, network_view(subject.board.moment.snapshot), theme.em(LEAST * 1.1))


def paint_batch_page(slide: Slide, subject: Batch) -> None:
    """The batch over the sum of its first row."""
    board = subject.board
    snapshot = board.moment.snapshot
    assert snapshot.last_step is not None
    room, strip = cut_for_sum(slide.room, board)
    room = centred(room, theme.em(40), room.height())
    paint_batch(slide.painter, room, snapshot.last_step, snapshot.world, board.stage, theme.em(BODY))
    paint_sum(slide, strip, sum_of(board))
