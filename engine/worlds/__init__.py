"""Opening a world: a file, a built-in name, or `gym:NAME`."""

from collections.abc import Iterable
from os import PathLike, fsencode
from pathlib import Path

from engine.core.mdp import World
from engine.core.reading import read_text, read_toml, validated
from engine.errors import InputError, hint, located
from engine.i18n import tr
from engine.resources import ROOT
from engine.worlds.bandit import BanditFile
from engine.worlds.blackjack import BlackjackFile
from engine.worlds.cat_and_mouse.world import CatAndMouseFile
from engine.worlds.common import WorldFile
from engine.worlds.corridor import CorridorFile
from engine.worlds.gambler import GamblerFile
from engine.worlds.graph import GraphFile
from engine.worlds.grid.world import GridFile
from engine.worlds.gym import gym_world
from engine.worlds.gym_object import Environment, environment_world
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
}
GYM = "gym:"
Source = World | str | PathLike[str]  # a world, a built-in name, `gym:NAME` or a file


def built_in_worlds() -> dict[str, Path]:
    """The file of each built-in world, by name."""
    return {path.stem: path for path in sorted((ROOT / "worlds").glob("*.toml"), key=lambda path: path.stem)}


def load_world(source: str | PathLike[str]) -> World:
    """Open a world.

    Args:
        source: A built-in name, `gym:ID`, or the path of a world file. A built-in name always means the built-in
            world; write `./cliff` for a file so called.

    Returns:
        The world, which does not change afterwards.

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
            raise InputError(tr("There is no such file or built-in world.") + " " + hint(path.name, built_in))
        return parse_world(read_text(path), fsencode(path.stem).decode(errors="replace"))  # a name may be any bytes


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


def rebuild_world(name: str, text: str) -> World:
    """The world that has this `name` and `text`, as a saved run stores them."""
    if not text and name.startswith(GYM):
        return load_world(name)
    return parse_world(text, name)
