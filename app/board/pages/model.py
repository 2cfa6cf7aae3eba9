"""A learned model on a page: its graph, beside one entry's counts."""

from app.board.diagrams.learned_model import counts_height, has_graph, paint_counts, paint_model_graph
from app.board.pages.layout import LEAST, Slide, centred, split
from app.style import theme
from engine.lessons.subjects.model import Model


def paint_model(slide: Slide, subject: Model) -> None:
    """The table has the page to itself if the model is too large to draw."""
    room = slide.room
    if has_graph(subject.world, subject.counts):
        left, room = split(room, 0.52, theme.em(0.5))
        paint_model_graph(slide.painter, left, subject.world, subject.counts, subject.entry, theme.em(LEAST * 1.1))
    pixels = theme.em()
    room = centred(room, theme.em(26), counts_height(len(subject.rows), pixels))
    paint_counts(slide.painter, room, subject.world, subject.entry, subject.rows, pixels)
