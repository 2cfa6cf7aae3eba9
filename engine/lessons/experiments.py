"""Experiment lessons: a world, set-ups to compare, and captioned pages, in a file with a `[compare]` table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from engine.compare.plan import COMPARABLE, Plan, check_axis, with_an_end
from engine.compare.results import MEASURES
from engine.core.mdp import World
from engine.core.reading import Schema, Text, validated
from engine.errors import InputError, located, one_of
from engine.explain.views import VIEWS_WITHOUT_TRUTH
from engine.i18n import in_language, tr
from engine.lessons.file import read_lesson_table, world_beside
from engine.settings import Settings, checked, settings_for

MAX_ON_SCREEN = 6  # set-ups; more lines could not be told apart
Changes = dict[str, Any]


class CompareTable(Schema):
    """The keys under `[compare]`."""

    setups: Annotated[list[Changes], Field(min_length=2, max_length=MAX_ON_SCREEN)]
    seeds: int = 100
    episodes: int = 500
    measure: str = "return"


class ExperimentStep(Schema):
    """The keys of one `[[step]]`. It changes the file's experiment, not that of the step before."""

    caption: Text
    settings: Changes = Field(default_factory=dict)  # for every set-up
    episodes: Annotated[int, Field(ge=0, le=10**9)] = 0  # that the two boards have learned from
    view: str = "policy"
    measure: str | None = None
    study: Annotated[dict[str, Annotated[list[Any], Field(min_length=2)]], Field(max_length=1)] = {}  # noqa: RUF012


class ExperimentFile(Schema):
    """The file of an experiment lesson."""

    title: Text
    world: str
    settings: Changes = Field(default_factory=dict)
    compare: CompareTable
    step: Annotated[list[ExperimentStep], Field(max_length=100)] = []  # noqa: RUF012


class ExperimentPage(NamedTuple):
    """One page: a caption, the comparison to plot, and what the two boards show."""

    captions: Text
    plan: Plan
    episodes: int
    view: str

    @property
    def caption(self) -> str:
        """The caption in the user's language."""
        return in_language(self.captions)


@dataclass(frozen=True)
class ExperimentLesson:
    """An experiment lesson that has been read and checked."""

    titles: Text
    pages: tuple[ExperimentPage, ...]

    @property
    def title(self) -> str:
        """The title in the user's language."""
        return in_language(self.titles)


def is_experiment(source: str | Path) -> bool:
    """Whether a lesson's file has a `[compare]` table."""
    with located(source):
        return "compare" in map(str.lower, read_lesson_table(source)[1])


def read_experiment(source: str | Path) -> ExperimentLesson:
    """Read a lesson, built in or from a file. Nothing is run, but a page that could not be is refused."""
    with located(source):
        path, table = read_lesson_table(source)
        file = validated(ExperimentFile, table)
        world = with_an_end(world_beside(path, file.world))
        with located("settings"):
            shared = _checked(file.settings)
        with located("[compare]"):
            _plan(world, file.compare, shared, {})
        pages = []
        for index, step in enumerate(file.step or [ExperimentStep(caption=file.title)], 1):
            with located(tr("step {number}", number=index)):
                plan = _plan(world, file.compare, shared, _checked(step.settings))
                view = one_of("view", step.view, VIEWS_WITHOUT_TRUTH)
                pages.append(ExperimentPage(step.caption, _asked(plan, step), step.episodes, view))
    return ExperimentLesson(file.title, tuple(pages))


def _plan(world: World, table: CompareTable, shared: Changes, changes: Changes) -> Plan:
    setups: list[Settings] = []
    for index, own in enumerate(table.setups, 1):
        with located("setups, " + tr("item {number}", number=index)):
            setups.append(settings_for(world, shared | _checked(own) | changes))
    plan = Plan(world, tuple(setups), table.seeds, table.episodes, MEASURES[one_of("measure", table.measure, MEASURES)])
    plan.experiment()
    return plan


def _asked(plan: Plan, step: ExperimentStep) -> Plan:
    """The plan with the measure and the study that a step asks for."""
    if step.measure is not None:
        plan = replace(plan, measure=MEASURES[one_of("measure", step.measure, MEASURES)])
    for key, given in step.study.items():
        with located("study"):
            pairs = [_checked({key: value}) for value in given]
            (name,) = pairs[0]
            plan = replace(plan, studied=name, values=tuple(dict.fromkeys(pair[name] for pair in pairs)))
            check_axis(name, plan.values)
            plan.experiment()
    return plan


def _checked(given: Changes) -> Changes:
    changes = checked(given)
    for name in changes:
        if name not in COMPARABLE:
            raise InputError(tr("{name} plays no part in a comparison.", name=name))
    return changes
