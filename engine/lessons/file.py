"""A lesson's file: where it is found, and its keys."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from engine.core.mdp import World
from engine.core.reading import Schema, Text, Value, read_text, read_toml
from engine.errors import InputError, hint, located, one_of
from engine.explain.views import VIEWS
from engine.formula.pseudo_code import Stage
from engine.i18n import tr
from engine.planning.bellman import FORMS
from engine.resources import ROOT
from engine.worlds import GYM, built_in_worlds, load_world

MAX_STEPS = 50_000_000  # in one step of a lesson
STAGES = {stage.name.lower().replace("_", "-"): stage for stage in Stage}
Count = Annotated[int, Field(ge=1, le=MAX_STEPS)]
Pair = Annotated[list[str], Field(min_length=1, max_length=2)]  # a state, and one of its actions


class LessonStep(Schema):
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


class LessonFile(Schema):
    """The file of a lesson."""

    title: Text
    world: str
    settings: dict[str, Any] = Field(default_factory=dict)
    truth: bool = True
    table: list[Pair] = Field(default_factory=list)
    step: Annotated[list[LessonStep], Field(min_length=1, max_length=500)]


def built_in_lessons() -> dict[str, Path]:
    """In teaching order, which the number that begins each file's name gives."""
    return {path.stem.partition("-")[2]: path for path in sorted((ROOT / "lessons").glob("*.toml"))}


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
        if name.lower() in built_in_worlds() or name.lower().startswith(GYM) or not Path(name).suffix:
            return load_world(name)
        return load_world(path.parent / name)


def with_known_words(step: LessonStep) -> LessonStep:
    """The step with its `stage`, `view` and `bellman` checked, and spelled as the code has them."""
    if step.bellman is not None and step.select is None:
        raise InputError("bellman: " + tr("The key '{key}' is missing.", key="select"))
    keys: dict[str, Collection[str]] = {"stage": STAGES, "view": VIEWS, "bellman": FORMS}
    given = {key: word for key in keys if (word := getattr(step, key)) is not None}
    return step.model_copy(update={key: one_of(key, word, keys[key]) for key, word in given.items()})


def find_pair(world: World, pair: list[str]) -> tuple[int, int | None]:
    """The numbers for a state's name and, if there is one, an action's."""
    state = world.find_state(pair[0])
    if len(pair) == 1:
        return state, None
    return state, world.find_action(state, pair[1])
