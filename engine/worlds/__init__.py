"""Opening a world: a file, a built-in name, or `gym:NAME`."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike, fsencode
from pathlib import Path

from engine.core.atomic import write_atomically
from engine.core.mdp import World
from engine.core.notes import warn
from engine.core.reading import LARGEST_FILE, read_text, read_toml
from engine.core.schemas import validated
from engine.core.suffixes import LESSON_PREFIX, RUN_SUFFIX, WORLD_SUFFIX, has_suffix
from engine.errors import InputError, hint, located, nearest
from engine.i18n import in_language, tr
from engine.parsing.files import table_text
from engine.resources import ROOT, built_in_lessons
from engine.worlds.baird import BairdFile
from engine.worlds.bandit import BanditFile
from engine.worlds.blackjack import BlackjackFile
from engine.worlds.cart_pole import CartPoleFile
from engine.worlds.cat_and_mouse.world import CatAndMouseFile
from engine.worlds.common import INITIAL_Q, WorldFile, initial_q_section, read_initial_q
from engine.worlds.corridor import CorridorFile
from engine.worlds.gambler import GamblerFile
from engine.worlds.graph import GraphFile
from engine.worlds.grid.world import GridFile
from engine.worlds.gym import gym_world
from engine.worlds.gym_object import Environment, environment_world
from engine.worlds.imported.conversion import Conversion
from engine.worlds.imported.forms import holds_world, reader_of
from engine.worlds.mountain_car import MountainCarFile
from engine.worlds.walk import WalkFile

# The key that marks each kind of file. Cat & Mouse has a map too, so it comes first.
KINDS: dict[str, type[WorldFile]] = {
    "cat": CatAndMouseFile,
    "map": GridFile,
    "transitions": GraphFile,
    "arms": BanditFile,
    "blackjack": BlackjackFile,
    "corridor": CorridorFile,
    "gambler": GamblerFile,
    "walk": WalkFile,
    "baird": BairdFile,
    "mountain_car": MountainCarFile,
    "cart_pole": CartPoleFile,
}
GYM = "gym:"
Source = World | str | PathLike[str]  # a world, a built-in name, `gym:NAME` or a file


def built_in_worlds() -> dict[str, Path]:
    """The file of each built-in world, by name."""
    return {path.stem: path for path in sorted((ROOT / "worlds").glob("*.toml"), key=lambda path: path.stem)}


def load_world(source: str | PathLike[str]) -> World:
    """Open a world.

    Args:
        source: A built-in name, `gym:ID`, or the path of a world file, a bare map, a table of transitions or a reward
            matrix. A built-in name always means the built-in world; write `./cliff` for a file so called.

    Returns:
        The world, which does not change afterwards. Its `text` is a world file, and its `assumptions` are also logged
        as a warning.

    Raises:
        InputError: There is no such world, or it is not valid or too large. The message names the place and cause.
    """
    with located(source):
        if isinstance(source, str) and source.lower().startswith(GYM):
            return gym_world(source[len(GYM) :])
        built_in = built_in_worlds()
        path = Path(source)
        if isinstance(source, str):
            path = built_in.get(source.lower(), path)
        if not path.suffix and len(path.parts) == 1 and len(path.name) < 200 and not path.exists():
            raise InputError(_no_such_world(path.name))
        world = converted_world(conversion_of(path), world_name(path))
    log_assumptions(world, source)
    return world


def _no_such_world(name: str) -> str:
    """The refusal of a name, with what may have been meant: a world's title, a lesson, or one of Gymnasium's."""
    if name.lower().startswith(LESSON_PREFIX):
        return tr("This is a lesson, but a world is needed here.")
    titles = {world: in_language(read_toml(read_text(path))["title"]) for world, path in built_in_worlds().items()}
    advice = hint(name, titles, titles)
    if re.match(r"\w+-v\d+(,|$)", name):
        advice = tr("For Gymnasium's, write {name}", name=GYM + name)
    elif name.lower() in built_in_lessons():
        lesson = tr("To open or export the lesson, write {name}", name=LESSON_PREFIX + name)
        advice = f"{advice} {lesson}" if nearest(name, titles, titles) else lesson
    return tr("There is no such file or built-in world.") + " " + advice


def log_assumptions(world: World, source: object) -> None:
    """Say what was assumed to read a source, if anything."""
    if world.assumptions:
        warn([f"{source}: {' '.join(world.assumptions)}"])


def world_name(path: Path) -> str:
    """What the world in a file is called. A file's name may be any bytes."""
    return fsencode(path.stem).decode(errors="replace")


def source_text(path: Path) -> str:
    """The text of a file that holds a world in any form. Of a workbook, it is the sheet with the world."""
    if has_suffix(path, WORLD_SUFFIX, RUN_SUFFIX):
        return read_text(path)
    return table_text(path, LARGEST_FILE, holds_world)


def conversion_of(path: Path) -> Conversion:
    """A file in any form of a world, as the text of a world file."""
    text = source_text(path)
    if has_suffix(path, WORLD_SUFFIX):
        return Conversion(text)
    return convert(text)


def convert(text: str, answers: Mapping[str, str] | None = None) -> Conversion:
    """A text in any form of a world, as the text of a world file. `answers` are as for `BareMap`."""
    if is_world_file(text):
        return Conversion(text)
    return reader_of(text, answers).conversion()


def is_world_file(text: str) -> bool:
    """Whether a text is meant as TOML: it has a key that marks a kind, other than Python's `map = [`."""
    marks = "|".join([*KINDS, "step"])
    line = rf"""^[ \t]*(?:\[+ *(?:{marks}) *[\].]|(?!map *= *[\[(])["']?(?:{marks})["']?(?:\.\w+)? *=)"""
    return re.search(line, text, re.MULTILINE | re.IGNORECASE) is not None


def converted_world(conversion: Conversion, name: str) -> World:
    """The world of a conversion, with what was assumed."""
    world = parse_world(conversion.text, name)
    world.assumptions = conversion.assumptions
    return world


def as_world(source: Source | Environment) -> World:
    """The world itself if it is one already, that of a Gymnasium environment, or else what `load_world` opens."""
    if isinstance(source, World):
        return source
    if isinstance(source, Environment):
        return environment_world(source, open_by_id=gym_world)
    return load_world(source)


def parse_world(text: str, name: str = "world") -> World:
    """Build a world from the text of its file."""
    table = read_toml(text)
    return validated(kind_of(table), table).world(name, text)


def kind_of(table: Iterable[str]) -> type[WorldFile]:
    """The kind of world file that has these top-level keys."""
    keys = {key.lower() for key in table}
    for key, kind in KINDS.items():
        if key in keys:
            return kind
    if {"world", "step"} <= keys:
        raise InputError(tr("This is a lesson, but a world is needed here."))
    raise InputError(tr("A world needs a 'map' or 'transitions', above the first [section] of its file."))


def write_world(world: World, path: Path) -> None:
    """Save a world's file."""
    if not world.text:
        raise InputError(tr("{name} has no file, so it cannot be saved as TOML.", name=world.name))
    write_atomically(path, world.text.encode())


def can_be_stored(world: World) -> bool:
    """Whether a saved run could make the world again, from its file or from its `gym:` name."""
    return bool(world.text) or world.name.startswith(GYM)


def stored_text(world: World) -> str:
    """What a saved run stores of a world, beside its name. A `gym:` world has no file, but may have a starting Q."""
    if not world.text and isinstance(world.initial_q, Mapping):
        return initial_q_section(world, world.initial_q)
    return world.text


def rebuild_world(name: str, text: str) -> World:
    """The world that has this `name` and `stored_text`."""
    if name.startswith(GYM) and not text:
        return load_world(name)
    if name.startswith(GYM) and text.startswith(INITIAL_Q):
        world = load_world(name)
        world.initial_q = read_initial_q(world, text)
        return world
    return parse_world(text, name)
