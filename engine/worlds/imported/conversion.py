"""What every reader gives: the text of a grid's or a graph's file, and what was assumed to write it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engine.core.reading import LARGEST_FILE
from engine.core.toml_writing import assignment, written
from engine.errors import InputError
from engine.i18n import count, tr

Keys = Mapping[str, object]


class Conversion(NamedTuple):
    """A world file's text, and a sentence for each thing that its source did not say."""

    text: str
    assumptions: Sequence[str] = ()


def grid_file(rows: Iterable[str], cells: Keys, keys: Keys, assumptions: Sequence[str]) -> Conversion:
    """The file of a grid with these rows, `[cells]` and plain keys."""
    drawing = [written(" ".join(row))[1:-1] for row in rows]
    lines = [*_assignments(keys), 'map = """', *drawing, '"""']
    if cells:
        lines += ["", "[cells]", *_assignments(cells)]
    return _conversion(lines, assumptions)


def graph_file(transitions: Iterable[Keys], states: Keys, keys: Keys, assumptions: Sequence[str] = ()) -> Conversion:
    """The file of a graph with these transitions, `[states]` and plain keys."""
    listed = [f"  {written(transition)}," for transition in transitions]
    lines = [*_assignments(keys), "transitions = [", *listed, "]", "", "[states]", *_assignments(states)]
    return _conversion(lines, assumptions)


def check_length(text: str) -> None:
    """Refuse a world file that could be written, alone or in a saved run, but never opened again."""
    if len(text.encode()) > LARGEST_FILE:
        message = tr(
            "As a world file, this would be larger than the limit of {size} MB.", size=count(LARGEST_FILE >> 20)
        )
        raise InputError(message)


def _assignments(keys: Keys) -> list[str]:
    return [assignment(key, value) for key, value in keys.items()]


def _conversion(lines: list[str], assumptions: Sequence[str]) -> Conversion:
    comments = ["# " + "".join(filter(str.isprintable, sentence)) for sentence in assumptions]
    text = "\n".join([*comments, *lines, ""])
    check_length(text)
    return Conversion(text, tuple(assumptions))
