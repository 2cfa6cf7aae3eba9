"""What a lesson is handed out as, and which files it must not replace. Nothing that paints is imported until used."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.atomic import check_output, write_atomically
from engine.core.suffixes import suffix_of
from engine.core.work import Progress

if TYPE_CHECKING:
    from engine.lessons.player import Lesson
    from engine.lessons.stretch import Stretch

SLIDES = ".pdf"
WEB_PAGE = ".html"
LESSON_EXPORTS = ("export_web_page", "export_slides")  # the window's actions


def write_lesson(lesson: "Lesson", path: Path) -> Progress:
    """Write a lesson as slides or as a web page, by the path's suffix. It plays a copy, so any thread may call it."""
    suffix = suffix_of(path, (SLIDES, WEB_PAGE))
    check_output(path, inputs=_files_of(lesson))
    copy = lesson.unplayed()
    work: Generator[float, None, bytes]
    if suffix == SLIDES:
        from app.export.slides import lesson_slides

        work = lesson_slides(copy)
    else:
        from app.export.web.document import lesson_web_page

        work = lesson_web_page(copy)
    write_atomically(path, (yield from work))


def write_stretch(stretch: "Stretch", path: Path) -> Progress:
    """Write a stretch of a run as a web page."""
    from app.export.web.document import run_web_page

    write_atomically(path, (yield from run_web_page(stretch)))


def _files_of(lesson: "Lesson") -> set[Path]:
    """Its own file, and every world or lesson that it may name beside itself."""
    files = {lesson.path: lesson.file} | {origin.chapter.path: origin.chapter.file for origin in lesson.origins}
    paths = set(files)
    for path, file in files.items():
        names: list[str | None] = [file.world]
        for step in file.step:
            names += [step.include, step.world, *(run.world for run in step.runs)]
        paths.update(path.parent / name for name in names if name)
    return paths
