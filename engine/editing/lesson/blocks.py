"""A lesson's text as blocks: the head, and one for each `[[step]]` with the comments above it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import tomli
import tomlkit

from engine.core.toml_writing import written
from engine.editing.document import Tree, item

Table = dict[str, Any]
HEADER = "[[step]]"
_OF_A_STEP = re.compile(r"""^([ \t]*\[\[?[ \t]*)["']?step["']?(?=[ \t]*[.\]])""", re.IGNORECASE | re.MULTILINE)
_BEGINS_STEP = re.compile(r"^[ \t]*\[\[[ \t]*step[ \t]*\]\]", re.MULTILINE)
_LISTS_OF_TABLES = ("history", "choices")  # which are written with an item on each line


def split(text: str) -> tuple[str, list[str]]:
    """The head and the steps of a valid file. Tables that come after the steps join the head."""
    head, *sections = _sections(text)
    steps: list[str] = []
    for section in sections:
        if "step" not in proper(tomli.loads(section)):
            head += section
            continue
        section = _OF_A_STEP.sub(r"\1step", section, count=1)
        if _BEGINS_STEP.search(section):
            steps.append(section)
        else:
            steps[-1] += section
    if listed := proper(tomli.loads(head)).get("step"):  # written as `step = [{ … }]`
        steps = [block_of(table) for table in listed]
    return _trimmed(changed(head, {"step": None})), [_trimmed(step) for step in steps]


def _sections(text: str) -> Iterator[str]:
    """The text cut above each table's header and its comments. A `[` in a long text or a list is no header."""
    lines: list[str] = []
    for line in re.split(r"(?<=\n)", text):
        if line.lstrip().startswith("[") and _is_whole("".join(lines)):
            end = len(lines)
            while end and lines[end - 1].lstrip().startswith("#") and _is_whole("".join(lines[: end - 1])):
                end -= 1
            yield "".join(lines[:end])
            lines = lines[end:]
        lines.append(line)
    yield "".join(lines) + "\n"


def _is_whole(text: str) -> bool:
    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError:
        return False
    return True


def _trimmed(block: str) -> str:
    return block.strip("\n") + "\n"


def _proper(key: str) -> str:
    return key.lower().replace("-", "_")


def proper(table: Mapping[str, Any]) -> Table:
    """A table with its keys spelled as the code has them."""
    return {_proper(key): value for key, value in table.items()}


@lru_cache(maxsize=2048)
def table_of(block: str) -> Mapping[str, Any]:
    """The keys of a step, or of the head."""
    table = proper(tomli.loads(block))
    if "step" in table:
        return proper(table["step"][0])
    return table


def block_of(table: Mapping[str, Any]) -> str:
    """The text of a step with these keys."""
    return "".join([f"{HEADER}\n", *(f"{key} = {_written(key, value)}\n" for key, value in table.items())])


def changed(block: str, changes: Mapping[str, Any]) -> str:
    """A block with some keys set, or removed by None. Its comments and its other keys stay as they are."""
    document = tomlkit.parse(block)
    table: Tree = document
    if _BEGINS_STEP.search(block):
        table = table["step"][0]
    before = table_of(block) if table is not document else proper(document.unwrap())
    for name, value in changes.items():
        key = next((key for key in table if _proper(key) == name), name)
        old = before.get(name)
        if value == old:
            continue
        if isinstance(value, dict) and isinstance(old, dict) and value.keys() == old.keys():
            for inner in value:
                if value[inner] != old[inner]:
                    table[key][inner] = item(value[inner])
            continue
        if value is None or (key in table and _is_spread(table[key])):
            del table[key]
        if value is not None:
            table[key] = tomlkit.value(_written(name, value))
    return _trimmed(document.as_string())


def _is_spread(value: Tree) -> bool:
    """Whether it is written under dotted keys or headers, and not as one value."""
    if isinstance(value, Mapping):
        return not isinstance(value, tomlkit.items.InlineTable)
    return isinstance(value, tomlkit.items.AoT)


def _written(key: str, value: object) -> str:
    if key in _LISTS_OF_TABLES and isinstance(value, list) and len(value) > 1:
        return "".join(["[\n", *(f"  {written(each)},\n" for each in value), "]"])
    return written(value)
