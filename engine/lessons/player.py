"""Playing a lesson's file through, which gives each page its commands and its numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine import commands
from engine.commands import Command
from engine.core.mdp import World
from engine.core.reading import validated
from engine.core.records import StepRecord
from engine.core.work import Work, finish
from engine.errors import InputError, located
from engine.formula.pseudo_code import Stage
from engine.i18n import count, in_language, tr
from engine.lessons.captions import filled, numbers_for, value_in
from engine.lessons.file import (
    MAX_STEPS,
    STAGES,
    LessonFile,
    LessonStep,
    find_pair,
    read_lesson_table,
    with_known_words,
    world_beside,
)
from engine.process.snapshot import Snapshot
from engine.settings import checked, settings_for
from engine.simulation import Simulation
from engine.timeline.summary import BranchSummary

MAX_LISTED = 40  # updates that one step of a lesson lists, and rows that it adds to the table


@dataclass(frozen=True)
class Page:
    """A step of the lesson, played."""

    step: LessonStep
    commands: tuple[Command, ...]  # that lead here from the page before
    numbers: Mapping[str, float]  # for the caption's fields
    updates: tuple[StepRecord, ...]
    steps: int  # taken on this page; only the first are in `updates`
    rows: tuple[tuple[int, tuple[float, ...]], ...]  # the table so far: an episode, and the values as it left them
    selected: tuple[int, int | None] | None
    branch: BranchSummary  # the run as this page leaves it

    @property
    def caption(self) -> str:
        """The caption in the user's language, with its numbers."""
        return filled(self.step.caption, self.numbers)

    @property
    def stage(self) -> Stage:
        """The stage of the update that the page shows."""
        return STAGES[self.step.stage]


@dataclass(eq=False)
class Lesson:
    """A lesson's file, with the pages that playing it gave."""

    name: str
    file: LessonFile
    world: World
    pages: list[Page] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The title in the user's language."""
        return in_language(self.file.title)

    @property
    def columns(self) -> list[tuple[int, int | None]]:
        """The state, and perhaps the action, of each column of the lesson's table."""
        return [find_pair(self.world, pair) for pair in self.file.table]

    def commands_to(self, page: int) -> list[Command]:
        """The commands that take any simulation to a page."""
        begun = max(index for index in range(page + 1) if index == 0 or self.pages[index].step.reset)
        return [command for played in self.pages[begun : page + 1] for command in played.commands]


def play_lesson(source: str | Path) -> Work[Lesson]:
    """Read a lesson and play it through, in chunks. An impossible step is refused by its number."""
    with located(source):
        path, table = read_lesson_table(source)
        file = validated(LessonFile, table)
        lesson = Lesson(str(source), file, world_beside(path, file.world))
        with located("settings"):
            simulation = Simulation.of(lesson.world, **file.settings)
        with located("table"):
            player = _Player(lesson, simulation)
        for index, step in enumerate(file.step, 1):
            with located(tr("step {number}", number=index)):
                yield from player.play(step)
    return lesson


def load_lesson(source: str | Path) -> Lesson:
    """Read a lesson and play it through at once."""
    return finish(play_lesson(source))


class _Player:
    """Plays a lesson's steps on a simulation of its own."""

    def __init__(self, lesson: Lesson, simulation: Simulation) -> None:
        self.lesson = lesson
        self.simulation = simulation
        self.world = lesson.world
        self.columns = lesson.columns
        self.rows: dict[int, tuple[float, ...]] = {}

    def play(self, step: LessonStep) -> Iterator[None]:
        """Play one step, in chunks, and add its page to the lesson."""
        step = with_known_words(step)
        sent: list[Command] = []
        for command in self._edits(step):
            if isinstance(command, commands.Configure) and self.simulation.restarting(checked(command.changes)):
                self.rows = {}
            self.simulation.do(command)
            sent.append(command)
        updates: list[StepRecord] = []
        before = self.simulation.process.steps
        if step.steps or step.episodes or step.until_stable:
            yield from self._advance(step, updates)
            sent.append(commands.Advance(steps=self.simulation.process.steps - before))
        snapshot = self.simulation.snapshot(whole=True)
        if snapshot.last_step is None and (step.ask or step.stage != "update"):
            raise InputError(tr("There has been no update yet to show or to ask about."))
        with located("caption"):
            numbers = numbers_for(step.caption, snapshot)
        selected = None
        if step.select:
            selected = find_pair(self.world, step.select)
        page = Page(
            step=step,
            commands=tuple(sent),
            numbers=numbers,
            updates=tuple(updates),
            steps=snapshot.steps - before,
            rows=tuple(self.rows.items()),
            selected=selected,
            branch=BranchSummary.of(self.simulation.timeline.branch),
        )
        self.lesson.pages.append(page)

    def _edits(self, step: LessonStep) -> Iterator[Command]:
        """Each is made before the next is worked out, since an action's name depends on where the agent stands."""
        world = self.world
        if step.reset or not self.lesson.pages:
            self.rows = {}
            yield commands.Begin(world, settings_for(world, {**self.lesson.file.settings, **step.settings}))
        elif step.settings:
            yield commands.Configure(step.settings)
        for name, row in step.q.items():
            for action, value in row.items():
                state = world.find_state(name)
                yield commands.SetValue(state, world.find_action(state, action), value)
        for name, action in step.policy.items():
            state = world.find_state(name)
            yield commands.SetPolicy(state, world.find_action(state, action))
        if step.improve:
            yield commands.Improve()
        if step.place is not None:
            yield commands.Place(world.position_of(world.find_state(step.place)))
        if step.action is not None:
            yield commands.Choose(world.find_action(self.simulation.snapshot().state or 0, step.action))

    def _advance(self, step: LessonStep, updates: list[StepRecord]) -> Iterator[None]:
        """Find where the step ends; then go over its beginning again slowly, for the updates and the table."""
        simulation = self.simulation
        first = self.simulation.process.steps
        advance = commands.Advance(steps=step.steps or MAX_STEPS, episodes=step.episodes, stable=step.until_stable)
        for _ in simulation.work(advance):
            yield
        last = simulation.process.steps
        if last - first == MAX_STEPS and not step.steps:
            raise InputError(tr("It has not ended after {steps} steps.", steps=count(MAX_STEPS)))
        simulation.do(commands.Seek(first))
        for _ in range(min(last - first, MAX_LISTED)):
            snapshot = simulation.apply(commands.Advance(steps=1))
            if snapshot.last_step:
                updates.append(snapshot.last_step)
            self._note_row(snapshot)
        for _ in simulation.work(commands.Seek(last)):
            yield
        self._note_row(simulation.snapshot(whole=True))

    def _note_row(self, snapshot: Snapshot) -> None:
        if self.columns and snapshot.states is None:
            self.rows[snapshot.episode] = tuple(value_in(snapshot, *column) for column in self.columns)
