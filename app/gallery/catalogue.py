"""What the gallery lists. Each file says its own topic, and nothing here builds a world or plays a lesson."""

import importlib.util
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from app.screens.topics import TOPICS
from engine.core.reading import read_text, read_toml
from engine.core.schemas import Text
from engine.core.suffixes import LESSON_PREFIX, RUN_SUFFIX, WORLD_SUFFIX, has_suffix
from engine.errors import InputError
from engine.files.home import home
from engine.i18n import N_, in_language, tr
from engine.resources import built_in_lessons
from engine.worlds import GYM, built_in_worlds

WHOLE_LECTURE = "lecture"  # the lesson that comes before all others
MAX_IN_FOLDER = 60
LARGEST_TOML = 300_000  # bytes; a larger file is listed by its name, with no picture
_MAX_TEXT = 300  # characters of a title or a description
_GYM_WORLDS = {
    "FrozenLake": N_("Cross slippery ice to the goal without falling into a hole."),
    "CliffWalking": N_("Gymnasium's own version of the cliff."),
    "Taxi": N_("Fetch the passenger from one stand, and drive to another."),
}


class Kind(Enum):
    """What an entry is. Its value is its name for the user."""

    LESSON = N_("Lesson")
    WORLD = N_("World")
    RUN = N_("Saved run")


@dataclass(frozen=True)
class Entry:
    """One card of the gallery. Its texts are in the language of the moment when it was listed."""

    kind: Kind
    source: str | Path  # what `Opener.open` takes
    title: str
    description: str = ""
    path: Path | None = None
    topic: str = ""
    place: float = math.inf
    world: str = ""  # a lesson's, as its file names it
    pages: int = 0
    problem: str = ""  # why its file cannot be read


class Section(NamedTuple):
    """A heading and the entries under it. The whole lecture has a section with no heading."""

    heading: str
    entries: list[Entry]


def own_folder() -> Path:
    """The folder whose worlds, lessons and runs the gallery shows."""
    return home() / "gallery"


def catalogue(recent: Sequence[Path]) -> list[Section]:
    """The whole lecture, the user's own files, and then the course by topic. No section is empty."""
    course = _built_in()
    lecture = [entry for entry in course if entry.source == LESSON_PREFIX + WHOLE_LECTURE]
    in_folder = _files_in(own_folder())
    others = [path for path in recent if path not in in_folder and _is_listed(path)]
    by_topic: dict[str, list[Entry]] = {topic: [] for topic in TOPICS}
    for entry in course:
        if entry not in lecture:
            by_topic.setdefault(entry.topic, []).append(entry)
    without_topic = by_topic.pop("", [])
    sections = [
        Section("", lecture),
        Section(tr("Recent"), [_own_entry(path) for path in others]),
        Section(tr("Your folder"), [_own_entry(path) for path in in_folder]),
        *(Section(_heading(topic), entries) for topic, entries in by_topic.items()),
        Section(tr("More to try"), without_topic),
        Section("Gymnasium", _gym_entries()),
    ]
    return [section for section in sections if section.entries]


def _heading(topic: str) -> str:
    if topic in TOPICS:
        return tr(TOPICS[topic])
    return topic


def _built_in() -> list[Entry]:
    """The lessons in their order, and then the worlds in theirs. A lesson with no topic has that of its world."""
    worlds = {name: _entry(path, name) for name, path in built_in_worlds().items()}
    lessons = []
    for name, path in built_in_lessons().items():
        lesson = _entry(path, LESSON_PREFIX + name)
        if not lesson.topic and lesson.world in worlds:
            lesson = replace(lesson, topic=worlds[lesson.world].topic)
        lessons.append(lesson)
    return [*lessons, *sorted(worlds.values(), key=lambda entry: entry.place)]


def _gym_entries() -> list[Entry]:
    if importlib.util.find_spec("gymnasium") is None:
        return []
    return [Entry(Kind.WORLD, GYM + name, name, tr(description)) for name, description in _GYM_WORLDS.items()]


def _files_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        paths = sorted(folder.absolute().iterdir(), key=lambda path: path.name.casefold())
        return [path for path in paths if not path.name.startswith(".") and _is_listed(path)][:MAX_IN_FOLDER]
    return []


def _is_listed(path: Path) -> bool:
    return has_suffix(path, WORLD_SUFFIX, RUN_SUFFIX) and os.path.isfile(path)  # noqa: PTH113 (it never raises)


def _own_entry(path: Path) -> Entry:
    """Its description is the file's name, since copies of a file share a title."""
    if has_suffix(path, RUN_SUFFIX):
        return Entry(Kind.RUN, path, path.stem, path.name, path)
    with suppress(OSError):
        if path.stat().st_size > LARGEST_TOML:
            return Entry(Kind.WORLD, path, path.stem, path.name, path)
    return replace(_entry(path, path), description=path.name)


def _entry(path: Path, source: str | Path) -> Entry:
    try:
        table = {key.lower(): value for key, value in read_toml(read_text(path)).items()}
    except InputError as error:
        return Entry(Kind.WORLD, source, path.stem, path=path, problem=str(error))
    place = table.get("place")
    return Entry(
        kind=Kind.LESSON if "world" in table else Kind.WORLD,
        source=source,
        title=_text(table, "title") or path.stem,
        description=_text(table, "description") or _text(table, "summary"),
        path=path,
        topic=_text(table, "topic"),
        place=place if isinstance(place, int | float) else math.inf,
        world=_text(table, "world"),
        pages=_pages_in(table),
    )


def _pages_in(table: Mapping[str, Any]) -> int:
    """The number of a lesson's pages; 0 if it includes other lessons, which would have to be read too."""
    steps = table.get("step")
    if not isinstance(steps, list) or any(isinstance(step, dict) and "include" in step for step in steps):
        return 0
    return len(steps)


def _text(table: Mapping[str, Any], key: str) -> str:
    """A key's text in the user's language. One of another type counts as missing: opening the file reports it."""
    given: Text = table.get(key, "")
    by_language = isinstance(given, dict) and given and all(isinstance(text, str) for text in given.values())
    if isinstance(given, str) or by_language:
        return " ".join(in_language(given)[:_MAX_TEXT].split())
    return ""
