"""Playing one page of a lesson that is being edited, quickly enough to follow its typing."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import tr
from engine.lessons.captions import Fact, fact_for
from engine.lessons.chapter import Chapter
from engine.lessons.file import LessonFile, LessonStep
from engine.lessons.page import Page
from engine.lessons.player import Origin, lesson_of
from engine.lessons.runs import Run

_OF_THE_UPDATE = ("old", "reward", "ahead", "target", "td_error", "new")
_SETTINGS = ("alpha", "gamma", "epsilon")
_COUNTS = ("episode", "steps")
_WORDING = {"caption": "", "text": [], "choices": [], "ask": False, "view": None, "select": None, "stage": "update"}


class Preview(NamedTuple):
    """A page, and the numbers that its caption could have."""

    page: Page
    offers: Mapping[str, Fact]  # by field


class _Played(NamedTuple):
    """The runs of a page, and all that they depend on."""

    depends_on: object
    chapter: Chapter
    runs: list[Run]


class Previewer:
    """Keeps the runs of the last page, so that a change of its words runs nothing. It belongs to one thread."""

    def __init__(self) -> None:
        self._played: _Played | None = None

    def play(self, path: Path, file: LessonFile, worlds: Mapping[str, str], *, keep: bool = True) -> Work[Preview]:
        """Play a lesson of one page. Without `keep`, the runs that were kept before stay."""
        try:
            origin = lesson_of(str(path), path, file, worlds).origins[0]
        except InputError as error:  # it is the first step only of this lesson of one page
            raise InputError(str(error).removeprefix(tr("step {number}", number=1) + ": ")) from None
        step = origin.chapter.steps[origin.step]
        depends_on = _depends_on(origin)
        played = self._played
        if played is None or not played.runs or played.depends_on != depends_on:
            played = _Played(depends_on, origin.chapter, (yield from origin.chapter.runs_for(origin.step)))
        if keep:
            self._played = played
        page = yield from played.chapter.page_of(origin.step, step, played.runs)
        return Preview(page, _offers(page, played.runs))


def _depends_on(origin: Origin) -> object:
    chapter = origin.chapter
    steps: list[LessonStep] = [step.model_copy(update=_WORDING) for step in chapter.steps.values()]
    header = chapter.file.model_dump(exclude={"step", "title"})
    return origin.step, header, [step.model_dump() for step in steps], chapter.world_texts()


def _offers(page: Page, runs: list[Run]) -> dict[str, Fact]:
    of_subject = page.subject.numbers()
    fields = [name[0].upper() + name[1:] if name[1:2] == "." else name for name in of_subject]
    if len(runs) == 1:
        settings = runs[0].moment.snapshot.settings
        fields += [*_OF_THE_UPDATE, *filter(settings.uses, _SETTINGS), *_COUNTS]
    offers = {}
    for field in fields:
        with suppress(InputError):  # this page has no such number
            offers[field] = fact_for(field, runs, of_subject)
    return offers
