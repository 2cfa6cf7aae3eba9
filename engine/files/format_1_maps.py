"""Maps as format 1 read them, when no blank was ever floor."""

from contextlib import suppress

import tomlkit

from engine.core.reading import read_toml
from engine.errors import InputError
from engine.worlds.maps import read_rows, rows_without_blanks


def with_format_1_cells(text: str) -> str:
    """A world's text, with its map spaced evenly if it would otherwise give other cells than it did in format 1."""
    for key, drawing in read_toml(text).items():
        if key.lower() == "map" and isinstance(drawing, str):
            rows = rows_without_blanks(drawing)
            with suppress(InputError):
                if read_rows(drawing) == rows:
                    return text
            document = tomlkit.parse(text)
            spaced = "".join(" ".join(row) + "\n" for row in rows)
            document[key] = tomlkit.string("\n" + spaced, multiline=True)
            return document.as_string()
    return text
