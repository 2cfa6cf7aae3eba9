"""A page of a lesson, played: all that is needed to paint it, and none of it ever changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from engine.compare.plan import Plan
from engine.core.records import StepRecord
from engine.core.schemas import Text
from engine.formula.tex import unmarked
from engine.i18n import in_language
from engine.lessons.captions import Fact, filled
from engine.lessons.file import LessonStep
from engine.lessons.runs import Moment
from engine.lessons.subjects.base import Subject


@dataclass(frozen=True, eq=False, kw_only=True)
class Page:
    """A step of a lesson with its subject and its numbers. Its texts follow the user's language."""

    step: LessonStep
    subject: Subject
    facts: Mapping[str, Fact]  # by field
    moment: Moment | None  # the run on show; of two, the second
    plan: Plan | None  # if its runs are set-ups of a comparison
    shows_truth: bool
    titles: Text  # of the lesson whose file has the step
    number: int  # from 0
    count: int  # of the lesson's pages
    following: Text | None = None  # on a last page, the title of the lesson that comes next
    revealed: bool = False  # a question, with its answer

    @property
    def caption(self) -> str:
        """The caption, with its numbers."""
        return self.fill(self.step.caption)

    @property
    def show(self) -> str:
        """The name of its subject, whether the step gives it or implies it."""
        return str(self.step.show)

    @property
    def title(self) -> str:
        """The title of the lesson that the page was written for."""
        return in_language(self.titles)

    @property
    def numbers(self) -> dict[str, float]:
        """The number for each field."""
        return {field: fact.value for field, fact in self.facts.items()}

    @property
    def updates(self) -> tuple[StepRecord, ...]:
        """The first steps that the lesson's run took on this page."""
        if self.moment is None:
            return ()
        return self.moment.updates

    @property
    def has_answer(self) -> bool:
        """Whether one more press of the clicker reveals something on this page."""
        return bool(self.step.choices) and not self.revealed

    def fill(self, text: Text) -> str:
        """One of the step's texts, with its numbers."""
        return unmarked(self.marked(text))

    def marked(self, text: Text) -> str:
        """The same for a painter, with its mathematics marked as in `engine.formula.tex`."""
        return filled(text, self.facts)

    def with_answer(self) -> "Page":
        """The page with its question answered."""
        return replace(self, revealed=True)

    def slides(self) -> Iterator["Page"]:
        """What each press of the clicker shows: the page, and then its answer if it has one."""
        yield self
        if self.has_answer:
            yield self.with_answer()
