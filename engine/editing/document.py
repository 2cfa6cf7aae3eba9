"""A world file that is being edited. It always has the right keys and types, but need not yet make a world."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Item

from engine.core.mdp import World
from engine.core.reading import read_toml
from engine.core.schemas import validated
from engine.core.toml_writing import written
from engine.errors import InputError
from engine.i18n import language, tr
from engine.worlds import kind_of
from engine.worlds.common import WorldFile
from engine.worlds.graph import GraphFile
from engine.worlds.maps import read_rows

Place = Sequence[str | int]  # the keys that lead to a value
Tree = Any  # a tomlkit document, table or array, whose items' types depend on the file
_MARK = "\ue000map\ue000"  # stands for the map, which is too long to parse with each edit
_PLAIN_MAP = re.compile(r'^([ \t]*map[ \t]*=[ \t]*)"""([^"\\]*)"""', re.MULTILINE | re.IGNORECASE)
_LONG_VALUE = re.compile(rf'^(?:.*"{_MARK}".*|transitions *=.*)\n?', re.MULTILINE)
_LISTED_TRANSITIONS = re.compile(r"^transitions = \[\n((?: *\{.*\},\n){100,}+)\]", re.MULTILINE)  # slow for tomlkit
_OMITTED = "# \ue000transitions\ue000\n"
_SECTIONS = ("cells", "states", "cat", "cheese", "mouse")


@dataclass(frozen=True)
class Document:
    """A world file in the editor. Every edit gives a new one, which shares the rows that did not change."""

    frame: str  # the file's text without its map
    rows: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str) -> "Document":
        """The document for a world file's text."""
        frame, drawing = _split(text)
        if drawing is None:
            return cls(frame).checked()
        return cls(frame, tuple(read_rows(drawing))).checked()

    def checked(self) -> "Document":
        """The document itself. Raises InputError if a key or a type is wrong."""
        _read(self.frame)
        return self

    @property
    def file(self) -> Any:
        """Its keys, as one of the kinds of `WorldFile`. The map is in `rows`."""
        return _read(self.frame)

    @property
    def is_graph(self) -> bool:
        """Whether it lists its transitions. A file with neither those nor a map has only parameters to edit."""
        return isinstance(self.file, GraphFile)

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The characters that the map uses."""
        return frozenset("".join(self.rows))

    @property
    def shape(self) -> tuple[int, int]:
        """The map's rows and columns; (0, 0) for a graph."""
        if not self.rows:
            return 0, 0
        return len(self.rows), len(self.rows[0])

    @property
    def text(self) -> str:
        """The whole file, with its map evenly spaced."""
        if len(self.rows) == 1:
            return self.frame.replace(f'"{_MARK}"', written(" ".join(self.rows[0])), 1)
        drawing = "".join(written(" ".join(row))[1:-1] + "\n" for row in self.rows)
        return self.frame.replace(f'"{_MARK}"', f'"""\n{drawing}"""', 1)

    def world(self, name: str = "world") -> World:
        """Raises InputError, with the cause, while it is not a world."""
        file = self.file
        if self.rows:
            file = file.model_copy(update={"map": "\n".join(self.rows)})
        return file.world(name, self.text)

    def with_value(self, place: Place, value: object) -> "Document":
        """Set one key, or with None remove it."""
        return self.with_values({tuple(place): value})

    def with_values(self, changes: Mapping[Any, object]) -> "Document":
        """Set several keys, each given by its place. None removes one."""
        if shortened := self._with_few_transitions(changes):
            return shortened
        added = tomlkit.document()  # tomlkit would put new plain keys between a section and its comment
        with editing(self) as tree:
            for place, value in changes.items():
                is_new = spelled(tree, place[0]) not in tree and place[0] not in _SECTIONS
                if is_new and _LONG_VALUE.search(self.frame):
                    put(added, place, value)
                else:
                    put(tree, place, value)
        return self.with_frame(_beside_long_value(tree.as_string(), added.as_string()))

    def _with_few_transitions(self, changes: Mapping[Any, object]) -> "Document | None":
        """The same as `with_values`, with a comment in place of the many transitions that stay as they are."""
        listed = _LISTED_TRANSITIONS.search(self.frame)
        places = [place for place in changes if place[0] == "transitions"]
        if listed is None or len(places) > 1 or any(len(place) < 3 for place in places):
            return None
        lines = re.findall(".*\n", listed[1])
        if len(lines) != len(self.file.transitions):
            return None
        index = places[0][1] if places else 0
        short = f"{self.frame[: listed.start(1)]}{_OMITTED}{lines[index]}{_OMITTED}{self.frame[listed.end(1) :]}"
        changes = {(place[0], 0, *place[2:]) if place in places else place: value for place, value in changes.items()}
        above, line, below = Document(short).with_values(changes).frame.split(_OMITTED)
        return self.with_frame("".join([above, *lines[:index], line, *lines[index + 1 :], below]))

    def with_frame(self, frame: str) -> "Document":
        """The same map with another text around it."""
        return replace(self, frame=frame.rstrip("\n") + "\n").checked()

    def with_title(self, title: str) -> "Document":
        """A title that is given by language changes only in the present one."""
        if isinstance(self.file.title, dict):
            return self.with_value(("title", language()), title or None)
        return self.with_value(("title",), title or None)


@contextmanager
def editing(document: Document) -> Iterator[Tree]:
    """The document's frame as a tree that remembers its comments."""
    try:
        yield tomlkit.parse(document.frame)
    except TOMLKitError as error:
        raise InputError(tr("This part of the file must be changed in a text editor ({cause}).", cause=error)) from None


def spelled(table: Tree, key: str | int, exact: bool = False) -> str | int:
    """A key as the author spelled it."""
    if exact or isinstance(key, int) or key in table:
        return key
    return next((given for given in table if given.lower().replace("-", "_") == key), key)


class _Unwrapped(NamedTuple):
    """An inline table as a plain dict, and where it belongs."""

    parent: Tree
    key: str | int
    content: Tree


def put(tree: Tree, place: Place, value: object) -> None:
    """Set or remove a value in a tree. The names of cells and states are taken exactly."""
    table = tree
    inline = None
    for depth, name in enumerate(place):
        key = spelled(table, name, exact=depth == 1 and place[0] in ("cells", "states"))
        present = isinstance(key, int) or key in table
        if depth == len(place) - 1 or not present:
            break
        if isinstance(table[key], InlineTable) and inline is None:  # it is written afresh, to stay evenly spaced
            inline = _Unwrapped(parent=table, key=key, content=table[key].unwrap())
            table = inline.content
        else:
            table = table[key]
    if value is None:
        if present:
            del table[key]
    elif depth == 0 and key in _SECTIONS and not present:
        tree[key] = tomlkit.table()
        put(tree, place, value)
    else:
        for inner in reversed(place[depth + 1 :]):
            value = {inner: value}
        if inline is None:
            value = item(value)
        table[key] = value
    if inline is not None:
        inline.parent[inline.key] = item(inline.content)


def item(value: object) -> Item:
    """A value as a tomlkit item, written on one line."""
    return tomlkit.value(written(value))


def _beside_long_value(frame: str, lines: str) -> str:
    """New plain keys go above the map or the transitions, and above the comment that belongs to those."""
    found = _LONG_VALUE.search(frame)
    if not lines or found is None:
        return frame
    above = frame[: found.start()].splitlines(keepends=True)
    while above and above[-1].lstrip().startswith("#"):
        above.pop()
    at = len("".join(above)) or found.start()  # a comment at the very top is the file's own
    return frame[:at] + lines + frame[at:]


@lru_cache(maxsize=8)
def _read(frame: str) -> WorldFile:
    table = read_toml(frame)
    return validated(kind_of(table), table)


def _split(text: str) -> tuple[str, str | None]:
    """The frame, and the map if there is one."""
    if found := _PLAIN_MAP.search(text):
        frame = f'{text[: found.end(1)]}"{_MARK}"{text[found.end() :]}'
        try:
            if getattr(_read(frame), "map", None) == _MARK:
                return frame, found[2]
        except InputError:
            pass  # it is read again below, where the refusal names the file's own lines
    drawing = getattr(_read(text), "map", None)
    if drawing is None:
        return text, None
    with editing(Document(text)) as tree:
        put(tree, ("map",), _MARK)
    return tree.as_string(), drawing
