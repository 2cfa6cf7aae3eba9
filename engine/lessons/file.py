"""A lesson's file: where it is found, and its keys."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from engine.core.mdp import World
from engine.core.reading import read_text, read_toml
from engine.core.schemas import Schema, Text, Value
from engine.core.suffixes import WORLD_SUFFIX, has_suffix
from engine.errors import InputError, hint, located, one_of
from engine.explain.views import VIEWS
from engine.formula.pseudo_code import Stage
from engine.i18n import tr, trn
from engine.planning.bellman import FORMS
from engine.resources import built_in_lessons
from engine.worlds import GYM, built_in_worlds, load_world

MAX_STEPS = 50_000_000  # in one step of a lesson
MAX_PAGES = 500
MAX_HISTORY = 5000  # items in one step's
MAX_ON_SCREEN = 6  # set-ups; more lines could not be told apart
MAX_SEEDS = 10  # each has a row on the page
STAGES = {stage.name.lower().replace("_", "-"): stage for stage in Stage}
_WORLD_KEY = re.compile(r"""^[ \t]*["']?world["']?[ \t]*=""", re.IGNORECASE | re.MULTILINE)
Changes = dict[str, Any]
Count = Annotated[int, Field(ge=1, le=MAX_STEPS)]
Episodes = Annotated[int, Field(ge=0, le=10**9)]
Pair = Annotated[list[str], Field(min_length=1, max_length=2)]  # a state, and one of its actions


class CompareTable(Schema):
    """The keys under `[compare]`."""

    setups: Annotated[list[Changes], Field(min_length=2, max_length=MAX_ON_SCREEN)]
    seeds: int = 100
    episodes: int = 500
    measure: str = "return"
    batch: bool = False


class RunTable(Schema):
    """One of a step's `runs`. What it leaves out is the step's."""

    label: Text | None = None
    world: str | None = None
    settings: Changes = Field(default_factory=dict)
    episodes: Episodes | None = None


class AxisTable(Schema):
    """A step's `axis`: a comparison plots factor · (measure − zero), under a title that says what that is."""

    title: Text
    zero: Value = 0.0
    factor: Annotated[float, Field(ge=1e-9, le=1e9)] = 1.0


class ChoiceTable(Schema):
    """One of a question's `choices`."""

    text: Text
    right: bool = False
    why: Text = ""


class RunChanges(Schema):
    """What is done to the lesson's run, in the order of these keys."""

    settings: Changes = Field(default_factory=dict)
    q: dict[str, dict[str, Value]] = Field(default_factory=dict)
    policy: dict[str, str] = Field(default_factory=dict)
    improve: bool = False
    place: str | None = None
    push: str | None = None
    action: str | None = None
    steps: Count | None = None
    episodes: Episodes | None = None
    until_stable: Count | None = None
    drag: dict[str, str] = Field(default_factory=dict)

    @property
    def advances(self) -> bool:
        """Whether the run goes forward."""
        return bool(self.steps or self.episodes or self.until_stable)


class HistoryTable(RunChanges):
    """One item of a step's `history`. These two keys come before the others."""

    change_world: str | None = None
    position: Annotated[int, Field(ge=0, lt=2**62)] | None = None  # where a state's name does not say it all


class LessonStep(RunChanges):
    """One `[[step]]`: what a press of the clicker does, and then what it shows."""

    include: str | None = None
    pages: Annotated[list[int], Field(min_length=1, max_length=MAX_PAGES)] | None = None

    world: str | None = None
    reset: bool = False
    history: Annotated[list[HistoryTable], Field(max_length=MAX_HISTORY)] = Field(default_factory=list)

    compare: CompareTable | None = None
    runs: Annotated[list[RunTable], Field(max_length=2)] = Field(default_factory=list)
    seeds: Annotated[int, Field(ge=2, le=MAX_SEEDS)] | None = None
    measure: str | None = None
    axis: AxisTable | None = None
    study: Annotated[dict[str, Annotated[list[Any], Field(min_length=2)]], Field(max_length=1)] = Field(
        default_factory=dict
    )

    caption: Text = ""
    show: str | None = None
    about: Pair | None = None
    stage: str = "update"
    ask: bool = False
    view: str | None = None
    path: bool = False
    select: Pair | None = None
    bellman: str | None = None
    text: Annotated[list[Text], Field(max_length=8)] = Field(default_factory=list)
    rules: Annotated[list[str], Field(max_length=4)] = Field(default_factory=list)
    phase: str | None = None
    lines: list[int] = Field(default_factory=list)
    choices: Annotated[list[ChoiceTable], Field(max_length=5)] = Field(default_factory=list)

    @property
    def restarts(self) -> bool:
        """Whether the run begins again."""
        return self.reset or self.world is not None

    @property
    def acts(self) -> bool:
        """Whether anything is done to the run."""
        edits = (self.settings, self.q, self.policy, self.improve, self.place, self.push, self.action, self.drag)
        return self.restarts or self.advances or bool(self.history) or any(edits)


class LessonFile(Schema):
    """The file of a lesson."""

    title: Text
    summary: Text = ""
    topic: Text = ""
    world: str
    settings: Changes = Field(default_factory=dict)
    truth: bool = True
    table: list[Pair] = Field(default_factory=list)
    compare: CompareTable | None = None
    step: Annotated[list[LessonStep], Field(max_length=MAX_PAGES)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_a_page(self) -> Self:
        """A comparison needs no steps: it makes a page by itself."""
        if self.step or self.compare is not None:
            return self
        if "step" not in self.model_fields_set:
            raise missing("step")
        raise InputError("step: " + trn("This needs at least {count} item.", "This needs at least {count} items.", 1))


def lesson_after(name: str, given: Collection[Path]) -> str | None:
    """For a built-in lesson, the next whose file is not among those just `given`. After the last comes the first."""
    names = [other for other, path in built_in_lessons().items() if other == name.lower() or path not in given]
    if name.lower() not in names:
        return None
    return names[(names.index(name.lower()) + 1) % len(names)]


def is_lesson_file(source: object) -> bool:
    """Whether it is a TOML file with the key `world`, which a world file never has."""
    if not has_suffix(source, WORLD_SUFFIX):
        return False
    with located(source):
        text = read_text(Path(str(source)))
        if not _WORLD_KEY.search(text):  # which spares a large world being parsed twice
            return False
        return "world" in {key.lower() for key in read_toml(text)}


def read_lesson_table(source: str | Path) -> tuple[Path, dict[str, Any]]:
    """The path and the TOML of a lesson, given by its built-in name or its file."""
    built_in = built_in_lessons()
    path = Path(source)
    if isinstance(source, str):
        path = built_in.get(source.lower(), path)
    if not path.suffix and len(path.name) < 200 and not path.exists():
        raise InputError(tr("There is no such file or built-in lesson.") + " " + hint(path.name, built_in))
    return path, read_toml(read_text(path))


def world_beside(path: Path, name: str) -> World:
    """A lesson's world: a built-in one, or a file that is looked for beside the lesson's."""
    with located("world"):
        if is_world_file(name):
            return load_world(path.parent / name)
        return load_world(name)


def is_world_file(name: str) -> bool:
    """Whether a lesson's name for a world is that of a file."""
    return name.lower() not in built_in_worlds() and not name.lower().startswith(GYM) and bool(Path(name).suffix)


def with_known_words(step: LessonStep) -> LessonStep:
    """The step with its `stage`, `view` and `bellman` checked, and spelled as the code has them."""
    if step.bellman is not None and step.select is None:
        raise InputError("bellman: " + str(missing("select")))
    keys: dict[str, Collection[str]] = {"stage": STAGES, "view": VIEWS, "bellman": FORMS}
    given = {key: word for key in keys if (word := getattr(step, key)) is not None}
    return step.model_copy(update={key: one_of(key, word, keys[key]) for key, word in given.items()})


def missing(key: str) -> InputError:
    """The refusal of a step that lacks a key."""
    return InputError(tr("The key '{key}' is missing.", key=key))


def find_pair(world: World, pair: list[str]) -> tuple[int, int | None]:
    """The numbers for a state's name and, if there is one, an action's."""
    state = world.find_state(pair[0])
    if len(pair) == 1:
        return state, None
    return state, world.find_action(state, pair[1])
