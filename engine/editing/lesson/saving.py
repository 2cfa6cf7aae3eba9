"""Saving a lesson with the worlds that it needs. No world's file is ever written over."""

import itertools
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.core.atomic import holds_data, other_kind, write_atomically
from engine.core.reading import read_text, read_toml
from engine.editing.lesson.blocks import proper
from engine.editing.lesson.document import LessonDocument
from engine.editing.lesson.moments import WORLDS_FOLDER, file_name
from engine.errors import InputError, located
from engine.lessons.file import is_world_file
from engine.resources import built_in_lessons


def save_lesson(document: LessonDocument, read_from: Path, path: Path) -> LessonDocument:
    """Write a lesson whose files were looked for beside `read_from`. Returns it as the new file has it."""
    if holds_data(path) and not _is_lesson(path):
        raise other_kind(path)
    moves = read_from.parent.resolve() != path.parent.resolve()
    names = {}
    for name in dict.fromkeys(document.world_names()):
        if name in document.worlds:
            names[name] = _place_world(document.worlds[name], Path(name).stem, path.parent)
        elif moves and is_world_file(name):
            with located(name):
                text = read_text(read_from.parent / name)
            names[name] = _place_world(text, Path(name).stem, path.parent)
    for index in range(len(document.pages)):
        included = document.step(index).include
        if moves and included and included.lower() not in built_in_lessons():
            names[included] = _seen_from(path.parent, read_from.parent / included)
    saved = document.renamed({old: new for old, new in names.items() if old != new})
    write_atomically(path, saved.text.encode())
    return replace(saved, worlds={})


def free_path(folder: Path, title: str) -> Path:
    """A path in a folder, named after a title, where there is no file yet."""
    paths = (folder / file_name(title, number) for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _seen_from(folder: Path, file: Path) -> str:
    """A relative path, which names no user and still holds when both are moved together."""
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # they are on two drives
        return file.resolve().as_posix()


def _place_world(text: str, stem: str, folder: Path) -> str:
    """Write a world unless it is there already, and return its name as seen from the lesson's folder."""
    for number in itertools.count(1):
        name = f"{WORLDS_FOLDER}/{file_name(stem, number)}"
        path = folder / name
        if not path.exists():
            with suppress(OSError):  # writing will say why
                path.parent.mkdir(exist_ok=True)
            write_atomically(path, text.encode())
            break
        with suppress(InputError):
            if read_text(path) == text:
                break
    return name


def _is_lesson(path: Path) -> bool:
    """Whether a file is a lesson. One that cannot be read counts, since it may be this lesson with a typo."""
    try:
        return "world" in proper(read_toml(read_text(path)))
    except InputError:
        return True
