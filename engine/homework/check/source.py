"""The code in a student's file: a script, or the cells of a notebook."""

import json
from pathlib import Path

from engine.core.reading import read_text
from engine.errors import InputError

SUFFIXES = (".py", ".ipynb")
_LARGEST_NOTEBOOK = 64 * 2**20  # its pictures are in it


def read_cells(file: Path) -> list[tuple[str, str]]:
    """The texts to run, each after the words that place it in a message. Only code cells are counted."""
    if file.suffix.lower() not in SUFFIXES:
        raise InputError("The file to run must be Python, and end in .py or .ipynb.")
    if file.suffix.lower() == ".py":
        return [("", read_text(file))]
    text = read_text(file, _LARGEST_NOTEBOOK)
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("This is not a notebook as Jupyter saves it. Open it there, and save it again.") from None
    return [(f"code cell {number}, ", source) for number, source in enumerate(sources, 1)]
