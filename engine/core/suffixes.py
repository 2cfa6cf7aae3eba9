"""What a file's name says of it. Unlike the readers, this loads nothing heavy."""

import os
from pathlib import Path

from engine.errors import InputError
from engine.i18n import listing, tr

RUN_SUFFIX = ".qboard"
WORLD_SUFFIX = ".toml"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".xlsx", ".json", ".jsonl", ".npy")  # that are read
MAP_SUFFIXES = (".txt", ".lay", ".map")  # that dialogs list; a bare map may have any
PICKLE_SUFFIXES = (".pkl", ".pickle")  # that are refused with advice
LESSON_PREFIX = "lesson:"  # before the name of a built-in lesson


def has_suffix(source: object, *suffixes: str) -> bool:
    """False for a source that is not the name of a file, such as a world that has been built."""
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in suffixes


def suffix_of(path: str | os.PathLike[str], allowed: tuple[str, ...]) -> str:
    """The suffix in lower case, if it is one of those allowed."""
    if (suffix := Path(path).suffix.lower()) not in allowed:
        raise InputError(f"{path}: " + tr("The name must end in one of: {suffixes}.", suffixes=listing(allowed)))
    return suffix
