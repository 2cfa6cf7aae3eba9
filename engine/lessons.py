"""Lessons: a world, settings and captioned steps in a file. The engine plays them, and so computes every number."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from engine import commands
from engine.commands import Command
from engine.cycle import Stage
from engine.errors import InputError, hint, located, one_of
from engine.figures import is_short
from engine.files.reading import Shape, Text, Value, read_shape, read_text, read_toml
from engine.mdp import World
from engine.planning.bellman import FORMS
from engine.records import Update
from engine.settings import checked
from engine.snapshot import Snapshot
from engine.words import count, in_language, number, tr
from engine.work import Work, finish
from engine.worlds import GYM, built_in_worlds, load_world
from resources import ROOT

if TYPE_CHECKING:
    from engine.simulation import Simulation

MOST_STEPS = 50_000_000  # in one step of a lesson
MOST_LISTED = 40  # updates that one step of a lesson lists, and rows that it adds to the table
VIEWS = ("q", "v", "policy", "visits", "truth", "error")
STAGES = {stage.name.lower().replace("_", "-"): stage for stage in Stage}
_OF_UPDATE = ("old", "reward", "ahead", "target", "td_error", "new", "episode_steps", "episode_return")
Count = Annotated[int, Field(ge=1, le=MOST_STEPS)]
Pair = Annotated[list[str], Field(min_length=1, max_length=2)]  # a state, and one of its actions


class LessonStep(Shape):
    """What one press of the clicker does, in the order of these keys, and then what it shows."""

    reset: bool = False
    settings: dict[str, Any] = Field(default_factory=dict)
    q: dict[str, dict[str, Value]] = Field(default_factory=dict)
    policy: dict[str, str] = Field(default_factory=dict)
    improve: bool = False
    place: str | None = None
    action: str | None = None
    steps: Count | None = None
    episodes: Count | None = None
    until_stable: Count | None = None
    caption: Text
    stage: str = "update"
    ask: bool = False
    view: str = "q"
    select: Pair | None = None
    bellman: str | None = None


class LessonFile(Shape):
    title: Text
    world: str
    settings: dict[str, Any] = Field(default_factory=dict)
    truth: bool = True
    table: list[Pair] = Field(default_factory=list)
    step: Annotated[list[LessonStep], Field(min_length=1, max_length=500)]


@dataclass(frozen=True)
class Page:
    """A step of the lesson, played."""

    step: LessonStep
    commands: tuple[Command, ...]  # that lead here from the page before
    numbers: Mapping[str, float]  # for the caption's fields
    updates: tuple[Update, ...]
    steps: int  # taken on this page; only the first are in `updates`
    rows: tuple[tuple[int, tuple[float, ...]], ...]  # the table so far: an episode, and the values as it left them
    selected: tuple[int, int | None] | None

    @property
    def caption(self) -> str:
        def fill(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0][0]
            value = self.numbers[match[1]]
            return count(value) if isinstance(value, int) else number(value, 8 if is_short(value) else 4)

        return _FIELD.sub(fill, in_language(self.step.caption))

    @property
    def stage(self) -> Stage:
        return STAGES[self.step.stage]


@dataclass
class Lesson:
    name: str
    file: LessonFile
    world: World
    pages: list[Page] = field(default_factory=list)

    @property
    def title(self) -> str:
        return in_language(self.file.title)

    @property
    def columns(self) -> list[tuple[int, int | None]]:
        return [_find(self.world, pair) for pair in self.file.table]

    def commands_to(self, page: int) -> list[Command]:
        """What takes any simulation to that page."""
        begun = max(index for index in range(page + 1) if index == 0 or self.pages[index].step.reset)
        return [command for played in self.pages[begun : page + 1] for command in played.commands]


_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")  # a doubled brace stands for itself


def built_in_lessons() -> dict[str, Path]:
    """In teaching order, which the number that begins each file's name gives."""
    return {path.stem.partition("-")[2]: path for path in sorted((ROOT / "lessons").glob("*.toml"))}


def read_lesson_table(source: str | Path) -> tuple[Path, dict[str, Any]]:
    built_in = built_in_lessons()
    path = built_in.get(source.lower(), Path(source)) if isinstance(source, str) else source
    if not path.suffix and len(path.name) < 200 and not path.exists():
        raise InputError(tr("There is no such file or built-in lesson.") + " " + hint(path.name, built_in))
    return path, read_toml(read_text(path))


def world_beside(path: Path, name: str) -> World:
    """A lesson's world: a built-in one, or a file that is looked for beside the lesson's."""
    with located("world"):
        known = name.lower() in built_in_worlds() or name.lower().startswith(GYM) or not Path(name).suffix
        return load_world(name if known else path.parent / name)


def play_lesson(source: str | Path) -> Work[Lesson]:
    """Read a lesson and play it through, in chunks. An impossible step is refused by its number."""
    from engine.simulation import Simulation

    with located(source):
        path, table = read_lesson_table(source)
        file = read_shape(LessonFile, table)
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
    return finish(play_lesson(source))


class _Player:
    def __init__(self, lesson: Lesson, simulation: "Simulation") -> None:
        self.lesson, self.simulation, self.world, self.columns = lesson, simulation, lesson.world, lesson.columns
        self.rows: dict[int, tuple[float, ...]] = {}

    def play(self, step: LessonStep) -> Iterator[None]:
        step = _with_known_words(step)
        sent: list[Command] = []
        for command in self._edits(step):
            if isinstance(command, commands.Configure) and self.simulation.restarting(checked(command.changes)):
                self.rows = {}
            self.simulation.do(command)
            sent.append(command)
        updates: list[Update] = []
        before = self.simulation.process.steps
        if step.steps or step.episodes or step.until_stable:
            yield from self._advance(step, updates)
            sent.append(commands.Advance(steps=self.simulation.process.steps - before))
        snapshot = self.simulation.snapshot(whole=True)
        if snapshot.update is None and (step.ask or step.stage != "update"):
            raise InputError(tr("There has been no update yet to show or to ask about."))
        captions = [step.caption] if isinstance(step.caption, str) else step.caption.values()
        with located("caption"):
            numbers = {name: _number(name, snapshot) for text in captions for name in _FIELD.findall(text) if name}
        selected = _find(self.world, step.select) if step.select else None
        rows = tuple(self.rows.items())
        self.lesson.pages.append(
            Page(step, tuple(sent), numbers, tuple(updates), snapshot.steps - before, rows, selected)
        )

    def _edits(self, step: LessonStep) -> Iterator[Command]:
        """Each is made before the next is worked out, since an action's name depends on where the agent stands."""
        world = self.world
        if step.reset or not self.lesson.pages:
            self.rows = {}
            yield commands.Begin(world, world.settings({**self.lesson.file.settings, **step.settings}))
        elif step.settings:
            yield commands.Configure(step.settings)
        for name, row in step.q.items():
            for action, value in row.items():
                yield commands.SetValue(state := world.find_state(name), world.find_action(state, action), value)
        for name, action in step.policy.items():
            yield commands.SetPolicy(state := world.find_state(name), world.find_action(state, action))
        if step.improve:
            yield commands.Improve()
        if step.place is not None:
            yield commands.Place(world.position_of(world.find_state(step.place)))
        if step.action is not None:
            yield commands.Choose(world.find_action(self.simulation.snapshot().state or 0, step.action))

    def _advance(self, step: LessonStep, updates: list[Update]) -> Iterator[None]:
        """Find where the step ends; then go over its beginning again slowly, for the updates and the table."""
        simulation, first = self.simulation, self.simulation.process.steps
        yield from (
            None for _ in simulation.work(commands.Advance(step.steps or MOST_STEPS, step.episodes, step.until_stable))
        )
        last = simulation.process.steps
        if last - first == MOST_STEPS and not step.steps:
            raise InputError(tr("It has not ended after {steps} steps.", steps=count(MOST_STEPS)))
        simulation.do(commands.Seek(first))
        for _ in range(min(last - first, MOST_LISTED)):
            snapshot = simulation.apply(commands.Advance(steps=1))
            updates += [snapshot.update] if snapshot.update else []
            self._note_row(snapshot)
        yield from (None for _ in simulation.work(commands.Seek(last)))
        self._note_row(simulation.snapshot(whole=True))

    def _note_row(self, snapshot: Snapshot) -> None:
        if self.columns and snapshot.states is None:
            self.rows[snapshot.episode] = tuple(_value(snapshot, *column) for column in self.columns)


def _with_known_words(step: LessonStep) -> LessonStep:
    if step.bellman is not None and step.select is None:
        raise InputError("bellman: " + tr("The key '{key}' is missing.", key="select"))
    keys = {"stage": STAGES, "view": VIEWS, "bellman": FORMS}
    given = {key: word for key in keys if (word := getattr(step, key)) is not None}
    return step.model_copy(update={key: one_of(key, word, keys[key]) for key, word in given.items()})


def _find(world: World, pair: list[str]) -> tuple[int, int | None]:
    state = world.find_state(pair[0])
    return state, world.find_action(state, pair[1]) if len(pair) > 1 else None


def _value(snapshot: Snapshot, state: int, action: int | None) -> float:
    if action is not None and snapshot.settings.rule.predicts:
        raise InputError(tr("{rule} learns V, so there is no Q to show.", rule=tr(snapshot.settings.rule.title)))
    return float(snapshot.values[state] if action is None else snapshot.q[state, action])


def _number(name: str, snapshot: Snapshot) -> float:
    """What a caption's field stands for: `{Q(s1,east)}`, `{V(s1)}`, or a name such as `{target}`."""
    if match := re.fullmatch(r"\s*(?:Q\((.+),(.+)\)|V\((.+)\))\s*", name, re.IGNORECASE):
        return _value(snapshot, *_find(snapshot.world, list(filter(None, match.groups()))))
    settings, update, key = snapshot.settings, snapshot.update, name.strip().lower().replace("-", "_")
    known: dict[str, Any] = {"steps": snapshot.steps, "episodes": snapshot.episodes, "unchanged": snapshot.stable_for}
    known |= {field: getattr(settings, field) for field in ("alpha", "gamma", "epsilon", "temperature")}
    known |= {field: getattr(update, field, None) for field in _OF_UPDATE}
    if settings.by_count:
        known["alpha"] = update and update.alpha
    if update is not None and update.target is None:  # Monte Carlo has no sum for a single step
        known |= dict.fromkeys(("ahead", "target", "td_error", "new", *["alpha"] * settings.by_count))
    if key not in known:
        advice = tr("To show a brace, write it twice.")
        raise InputError(tr("'{word}' is unknown.", word=name) + f" {hint(key, known)} {advice}")
    if known[key] is None:
        raise InputError(tr("No update gives '{word}' at this step.", word=name))
    return known[key]
