"""A lesson as PDF slides: a page for each press of the clicker."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSizeF

from app.board.pages.painter import paint_page
from app.export import formats
from engine.lessons.player import Lesson

SLIDE_SIZE = QSizeF(1366, 768)


def lesson_slides(lesson: Lesson) -> Generator[float, None, bytes]:
    """Play a lesson and paint it, yielding the share that is done. Returns the PDF file."""
    with formats.PdfFile(SLIDE_SIZE, lesson.title) as file:
        for number in range(len(lesson)):
            for _ in lesson.play(number):
                yield number / len(lesson)
            page = replace(lesson.page(number), following=None)  # on paper, no lesson comes next
            for slide in page.slides():
                file.add_page(partial(paint_page, page=slide))
            yield (number + 1) / len(lesson)
    return file.content()
