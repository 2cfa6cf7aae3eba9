"""A lesson: the steps of its file and of those that it includes, as one list of pages."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from engine.compare.plan import Plan
from engine.core.schemas import Text, validated
from engine.core.work import Work, finish
from engine.errors import InputError, located
from engine.i18n import in_language, tr
from engine.lessons.chapter import Chapter
from engine.lessons.file import (
    MAX_PAGES,
    LessonFile,
    LessonStep,
    lesson_after,
    read_lesson_table,
)
from engine.lessons.page import Page
from engine.resources import built_in_lessons

MAX_DEPTH = 8  # of lessons that include one another
REWORDING = {
    "caption",
    "text",
    "choices",
    "show",
    "ask",
    "view",
    "select",
}  # the keys that one included page may be given


class Origin(NamedTuple):
    """Where a page is written."""

    chapter: Chapter
    step: int  # its index in that chapter's file
    place: str = ""  # for a refusal: the includes that lead to the chapter


class Lesson:
    """A lesson that has been read. Each page is played when it is first wanted, and then kept.

    One thread at a time may play it. The pages themselves never change, and any thread may read them.
    """

    def __init__(
        self, name: str, path: Path, file: LessonFile, origins: list[Origin], worlds: Mapping[str, str] | None = None
    ) -> None:
        self.name = name
        self.path = path
        self.file = file
        self.origins = origins
        self.following = lesson_after(name, {origin.chapter.path for origin in origins})  # the last page offers it
        self._worlds = worlds
        self._pages: dict[int, Page] = {}

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def title(self) -> str:
        """The title in the user's language."""
        return in_language(self.file.title)

    @property
    def pages(self) -> list[Page]:
        """Every page. Those that have not been played yet are played now, at once."""
        return [self.page(number) for number in range(len(self))]

    def unplayed(self) -> "Lesson":
        """The same lesson with runs of its own, for another thread to play."""
        return lesson_of(self.name, self.path, self.file, self._worlds)

    def page(self, number: int) -> Page:
        """A page, counted from 0. If it has not been played yet it is played now, at once."""
        return finish(self.play(number))

    def played(self, number: int) -> Page | None:
        """A page, if it has been played."""
        return self._pages.get(number)

    def plan(self, number: int) -> Plan | None:
        """The comparison that a page is about, if any. Nothing is run."""
        origin = self.origins[number]
        return origin.chapter.plans.get(origin.step)

    def play(self, number: int) -> Work[Page]:
        """Play a page, in chunks. An impossible step is refused by its file and its number."""
        if number not in self._pages:
            origin = self.origins[number]
            with located(self.name + origin.place):
                page = yield from origin.chapter.play(origin.step)
            following: Text | None = None
            if number == len(self) - 1 and self.following:
                following = read_lesson_table(self.following)[1]["title"]
            self._pages[number] = replace(page, number=number, count=len(self), following=following)
        return self._pages[number]

    def check(self) -> Work[None]:
        """Play all but the comparisons, which reading has checked, so that any impossible step is refused."""
        for number in range(len(self)):
            if self.plan(number) is None:
                yield from self.play(number)


def read_lesson(source: str | Path) -> Lesson:
    """Read a lesson, by its built-in name or its file. Nothing is run."""
    with located(source):
        path, table = read_lesson_table(source)
        return lesson_of(str(source), path, validated(LessonFile, table))


def lesson_of(name: str, path: Path, file: LessonFile, worlds: Mapping[str, str] | None = None) -> Lesson:
    """The lesson of a file's content. Its worlds, and the lessons that it includes, are looked for beside `path`.

    `worlds` has the texts of those that are in no file yet, by name.
    """
    return Lesson(name, path, file, _origins(path, file, {}, depth=0, worlds=worlds), worlds)


def load_lesson(source: str | Path) -> Lesson:
    """Read a lesson and check it at once."""
    lesson = read_lesson(source)
    finish(lesson.check())
    return lesson


def _origins(
    path: Path, file: LessonFile, known: dict[Path, list[Origin]], depth: int, worlds: Mapping[str, str] | None = None
) -> list[Origin]:
    """A file's pages. `known` holds those of the files that have been included already."""
    if not file.step:
        file = file.model_copy(update={"step": [LessonStep(caption=file.title)]})
    chapter = Chapter(path, file, worlds)
    origins: list[Origin] = []
    for index, step in enumerate(file.step):
        if step.include is None:
            origins.append(Origin(chapter, index))
        else:
            place = f"{tr('step {number}', number=index + 1)}: {step.include}"
            with located(place):
                included = _included(path, step, known, depth + 1)
            origins += [origin._replace(place=f": {place}{origin.place}") for origin in included]
        if len(origins) > MAX_PAGES:
            raise InputError(tr("A lesson may have {count} pages.", count=MAX_PAGES))
    return origins


def _included(beside: Path, step: LessonStep, known: dict[Path, list[Origin]], depth: int) -> list[Origin]:
    rewording = set()
    if step.pages and len(step.pages) == 1:
        rewording = step.model_fields_set & REWORDING
    if others := sorted(step.model_fields_set - {"include", "pages"} - rewording):
        raise InputError(tr("The key '{key}' plays no part in this kind of page.", key=others[0]))
    if depth > MAX_DEPTH:
        raise InputError(tr("The lessons include one another without end."))
    source: str | Path = str(step.include)
    if Path(source).suffix and str(source).lower() not in built_in_lessons():
        source = beside.parent / source
    path, table = read_lesson_table(source)
    if path not in known:
        known[path] = _origins(path, validated(LessonFile, table), known, depth)
    origins = known[path]
    if step.pages is None:
        return origins
    if not all(1 <= number <= len(origins) for number in step.pages):
        raise InputError("pages: " + tr("That lesson has pages 1 to {count}.", count=len(origins)))
    if rewording:
        return [_reworded(origins[step.pages[0] - 1], {key: getattr(step, key) for key in rewording})]
    return [origins[number - 1] for number in step.pages]


def _reworded(origin: Origin, changes: Mapping[str, object]) -> Origin:
    chapter = origin.chapter
    steps = list(chapter.file.step)
    steps[origin.step] = steps[origin.step].model_copy(update=changes)
    return origin._replace(chapter=Chapter(chapter.path, chapter.file.model_copy(update={"step": steps})))
