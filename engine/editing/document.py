"""A world file that is being edited. It always has the right keys and types, but need not yet make a world."""

import json
import re
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from engine.core.mdp import World
from engine.core.reading import read_shape, read_toml
from engine.errors import InputError
from engine.i18n import language, tr
from engine.worlds import kind_of
from engine.worlds.common import WorldFile
from engine.worlds.maps import read_rows

Place = Sequence[str | int]  # the keys that lead to a value
_MARK = "\ue000map\ue000"  # stands for the map, which is too long to parse with each edit
_PLAIN_MAP = re.compile(r'^([ \t]*map[ \t]*=[ \t]*)"""([^"\\]*)"""', re.MULTILINE | re.IGNORECASE)
_LONG_VALUE = re.compile(rf'^(?:.*"{_MARK}".*|transitions *=.*)\n?', re.MULTILINE)
_SECTIONS = ("cells", "states", "cat", "cheese", "mouse")


@dataclass(frozen=True)
class Document:
    """Every edit gives a new one, which shares the rows that did not change."""

    frame: str  # the file's text without its map
    rows: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str) -> "Document":
        frame, drawing = _split(text)
        rows = () if drawing is None else tuple(read_rows(drawing))
        return cls(frame, rows).checked()

    def checked(self) -> "Document":
        _read(self.frame)
        return self

    @property
    def file(self) -> Any:
        """Its keys, as a GridFile, a ChaseFile or a GraphFile. The map is in `rows`."""
        return _read(self.frame)

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset("".join(self.rows))

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.rows), len(self.rows[0])) if self.rows else (0, 0)

    @property
    def text(self) -> str:
        if len(self.rows) == 1:
            return self.frame.replace(f'"{_MARK}"', _quoted(" ".join(self.rows[0])), 1)
        drawing = "".join(_quoted(" ".join(row))[1:-1] + "\n" for row in self.rows)
        return self.frame.replace(f'"{_MARK}"', f'"""\n{drawing}"""', 1)

    def world(self, name: str = "world") -> World:
        """Raises InputError, with the cause, while it is not a world."""
        file = self.file.model_copy(update={"map": "\n".join(self.rows)}) if self.rows else self.file
        return file.world(name, self.text)

    def with_value(self, place: Place, value: Any) -> "Document":
        """Set one key, or with None remove it."""
        return self.with_values({tuple(place): value})

    def with_values(self, changes: dict[Any, Any]) -> "Document":
        added = tomlkit.document()  # tomlkit would put new plain keys between a section and its comment
        with editing(self) as tree:
            for place, value in changes.items():
                is_new = spelled(tree, place[0]) not in tree and place[0] not in _SECTIONS
                put(added if is_new and _LONG_VALUE.search(self.frame) else tree, place, value)
        return self.with_frame(_beside_long_value(tree.as_string(), added.as_string()))

    def with_frame(self, frame: str) -> "Document":
        return replace(self, frame=frame.rstrip("\n") + "\n").checked()

    def with_title(self, title: str) -> "Document":
        """A title that is given by language changes only in the present one."""
        by_language = isinstance(self.file.title, dict)
        return self.with_value(("title", language()) if by_language else ("title",), title or None)


@contextmanager
def editing(document: Document) -> Iterator[Any]:
    """The document's frame as a tree that remembers its comments."""
    try:
        yield tomlkit.parse(document.frame)
    except TOMLKitError as error:
        raise InputError(tr("This part of the file must be changed in a text editor ({cause}).", cause=error)) from None


def spelled(table: Any, key: Any, exact: bool = False) -> Any:
    """A key as the author spelled it."""
    if exact or isinstance(key, int) or key in table:
        return key
    return next((given for given in table if given.lower().replace("-", "_") == key), key)


def put(tree: Any, place: Place, value: Any) -> None:
    """Set or remove a value in a tree. The names of cells and states are taken exactly."""
    table = tree
    holder = None
    for depth, name in enumerate(place):
        key = spelled(table, name, exact=depth == 1 and place[0] in ("cells", "states"))
        present = isinstance(key, int) or key in table
        if depth == len(place) - 1 or not present:
            break
        if isinstance(table[key], InlineTable) and holder is None:  # it is written afresh, to stay evenly spaced
            holder = (table, key, table[key].unwrap())
            table = holder[2]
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
        table[key] = value if holder else item(value)
    if holder:
        holder[0][holder[1]] = item(holder[2])


def item(value: Any) -> Any:
    return tomlkit.value(written(value))


def written(value: Any) -> str:
    """A value on one line, as the built-in worlds write it."""
    if isinstance(value, MutableMapping):
        pairs = ", ".join(f"{tomlkit.key(key).as_string()} = {written(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _quoted(value) if isinstance(value, str) else tomlkit.item(value).as_string()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")  # JSON's escapes are TOML's too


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
    return read_shape(kind_of(table), table)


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
