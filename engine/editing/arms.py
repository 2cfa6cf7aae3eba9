"""A bandit's arms as one line of text, for the editor's form."""

import tomlkit

from engine.core.reading import read_toml
from engine.editing.document import Document
from engine.errors import InputError
from engine.i18n import number, read_number, tr
from engine.worlds.bandit import BanditFile


def arms_text(document: Document) -> str:
    """How many are drawn, or their means, or a TOML table of named ones."""
    file = document.file
    assert isinstance(file, BanditFile)
    if isinstance(file.arms, int):
        return str(file.arms)
    if isinstance(file.arms, list):
        return " ".join(number(mean, 15) for mean in file.arms)
    table = tomlkit.inline_table()
    table.update(file.model_dump(include={"arms"}, exclude_none=True)["arms"])
    return table.as_string()


def with_arms(document: Document, typed: str) -> Document:
    """The document with the arms that were typed, in any form of `arms_text`."""
    if typed.startswith("{"):
        table = tomlkit.inline_table()
        table.update(read_toml(f"arms = {typed}")["arms"])
        return document.with_value(["arms"], table)
    words = typed.strip("[] ").replace(", ", " ").replace(";", " ").split()
    try:
        numbers = [read_number(word) for word in words]
    except ValueError:
        raise InputError(tr("Give how many arms there are, such as 10, or their means, such as 1 2.5 -1.")) from None
    if len(numbers) == 1 and numbers[0].is_integer():
        return document.with_value(["arms"], int(numbers[0]))
    return document.with_value(["arms"], numbers)
