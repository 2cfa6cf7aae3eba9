"""Reading a file that a person wrote: its text, and then its TOML."""

import math
import re
from pathlib import Path
from typing import Any

import charset_normalizer
import tomli

from engine.core.toml_errors import explain
from engine.errors import InputError, system_cause
from engine.i18n import count, tr

LARGEST_FILE = 16 * 2**20
ZIP_SIGNATURE = b"PK\x03\x04"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path, largest: int = LARGEST_FILE) -> bytes:
    """The content of a file of at most `largest` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
    except OSError as error:
        raise InputError(tr("The file cannot be read ({cause}).", cause=system_cause(error))) from None
    if len(content) > largest:
        raise InputError(tr("The file is larger than the limit of {size} MB.", size=count(largest >> 20)))
    return content


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with `\\n` for every line end."""
    return decode(read_bytes(path, largest))


def decode(content: bytes) -> str:
    """The text that `read_text` gives for a file with this content."""
    if content.startswith(ZIP_SIGNATURE):
        raise InputError(tr("This is a saved run, a workbook or another archive, but a text file is needed here."))
    # Maps and tables are not prose, so the library's score for "looks like a language" is switched off, and the
    # first encoding that fits is taken. By that score, a short UTF-8 file can pass for Windows-1252.
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError(tr("This is not text in UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8."))
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_toml(text: str) -> dict[str, Any]:
    """Parse TOML. Raises InputError, with the place and the cause, if it is not valid."""
    if re.search(r"\b0[xob][\da-fA-F_]{3000}", text):  # Python would read it, and then refuse to print it
        raise InputError(tr("A number is too long."))
    try:
        return tomli.loads(text)
    except RecursionError:
        raise InputError(tr("The brackets are nested too deeply.")) from None
    except ValueError as error:
        raise InputError(explain(error, text)) from None
