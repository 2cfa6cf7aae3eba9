"""Finding out what a text file, a workbook or an array holds: a world, a Q table, or steps."""

from pathlib import Path
from typing import NamedTuple

from engine.core.mdp import World
from engine.core.suffixes import TABLE_SUFFIXES, has_suffix
from engine.errors import InputError, located
from engine.worlds import Source, convert, converted_world, is_world_file, source_text, world_name
from engine.worlds.imported.bare_map import BareMap
from engine.worlds.imported.forms import holds_world, reader_of


class UnclearMap(NamedTuple):
    """A bare map with characters that have no meaning yet."""

    text: str
    bare_map: BareMap


class QTable(NamedTuple):
    """A Q table, as the starting Q of its world."""

    world: World


Found = World | UnclearMap | QTable | None  # None is a table for the worked solution


def read_other_file(path: Path, on_show: World | None) -> Found:
    """What a file holds. A Q table counts only if it has every state of the world on show."""
    is_table = has_suffix(path, *TABLE_SUFFIXES)
    with located(path):
        try:
            text = source_text(path)
        except InputError:
            if is_table:  # the worked solution reads larger files, and else gives the cause
                return None
            raise
        is_world = is_world_file(text) or holds_world(text)
        if is_table and not is_world:
            return _whole_q_table(text, on_show)
        if unclear := unclear_map(text):
            return (is_table and _whole_q_table(text, on_show)) or unclear  # a Q table may be all 0 and 1
        return converted_world(convert(text), world_name(path))


def unclear_map(text: str) -> UnclearMap | None:
    """The text's map, if it is one that needs a question. Raises InputError if it is no world."""
    if not is_world_file(text) and isinstance(reader := reader_of(text), BareMap) and reader.unknown:
        return UnclearMap(text, reader)
    return None


def read_q_table(path: Path, source: Source) -> QTable:
    """A file's Q table in this world. Raises InputError if it does not fit."""
    from engine.tables.saved_q import with_saved_q  # it loads the algorithms, for which the first paint must not wait

    return QTable(with_saved_q(source, path))


def _whole_q_table(text: str, world: World | None) -> QTable | None:
    from engine.tables.saved_q import with_saved_q
    from engine.tables.steps import has_step_headings

    try:
        if world is None or has_step_headings(text):
            return None
        return QTable(with_saved_q(world, text, whole=True))
    except InputError:
        return None
