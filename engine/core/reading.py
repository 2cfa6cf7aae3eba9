"""Reading a file that a person wrote: its text, then its TOML, then its schema."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import charset_normalizer
import tomli
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from engine.core.given_numbers import LARGEST_VALUE, typed_number
from engine.core.toml_errors import explain
from engine.errors import InputError, hint, system_cause
from engine.i18n import N_, count, number, tr, trn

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


def _typed_number(given: object) -> object:
    if isinstance(given, str) and (value := typed_number(given)) is not None:
        return value
    return given


Value = Annotated[float, BeforeValidator(_typed_number), Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Probability = Annotated[float, BeforeValidator(_typed_number), Field(ge=0, le=1)]
Text = str | dict[str, str]  # plain, or by language


class Schema(BaseModel):
    """A table in a file. Its keys may be in any letter case, and an unknown one is refused."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        table = {}
        for key, value in given.items():
            name = key.lower().replace("-", "_")
            if name not in known:
                raise InputError(tr("The key '{key}' is unknown.", key=key) + " " + hint(name, known))
            if name in table:
                raise InputError(tr("The key '{key}' is given twice.", key=name))
            table[name] = value
        return table


SchemaT = TypeVar("SchemaT", bound=Schema)
_WANTED = {
    "float": N_("a number"),
    "finite": N_("a finite number"),
    "int": N_("a whole number"),
    "bool": N_("true or false"),
    "string": N_("text in quotes"),
    "list": N_("a list in [ ]"),
    "dict": N_("a table in { }"),
    "model": N_("a table in { }"),
}


def validated(schema: type[SchemaT], table: Mapping[str, Any]) -> SchemaT:
    """A table as an instance of its schema. Raises InputError, naming the key, if it does not fit."""
    try:
        return schema.model_validate(table)
    except ValidationError as errors:
        # Of a union's complaints, the deepest is about the form that the writer meant.
        every = errors.errors()
        of_first_key = [error for error in every if error["loc"][:1] == every[0]["loc"][:1]]
        error = max(of_first_key, key=lambda error: len(error["loc"]))
        place = _place(error, table)
        message = _cause(error)
        if place:
            message = f"{place}: {message}"
        raise InputError(message) from None


def _place(error: ErrorDetails, table: object) -> str:
    """The keys that lead to an error, without the names of types that pydantic mixes in."""
    place = ""
    for key in error["loc"]:
        if isinstance(key, int) and isinstance(table, list):
            place = place + ", " + tr("item {number}", number=key + 1)
            table = table[key]
        elif isinstance(table, dict):
            table = {name.lower().replace("-", "_"): value for name, value in table.items()} | table
            if key in table:
                place = f"{place}, {key}"
                table = table[key]
    return place.removeprefix(", ")


def _cause(error: ErrorDetails) -> str:
    kind = error["type"]
    context = error.get("ctx", {})
    given = str(error["input"])[:60]
    if isinstance(error["input"], bool):
        given = given.lower()  # as the file spells it
    if kind == "too_long":
        return tr(
            "There are {size} items; the limit is {most}.",
            size=count(len(error["input"])),
            most=count(context["max_length"]),
        )
    if kind == "too_short":
        return trn("This needs at least {count} item.", "This needs at least {count} items.", context["min_length"])
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return tr("The key '{key}' is missing.", key=error["loc"][-1])
    if kind == "greater_than_equal" and given != "nan":
        return tr("{given} is below the least allowed, {least}.", given=given, least=number(context["ge"]))
    if kind == "less_than_equal" and given != "nan":
        return tr("{given} is above the most allowed, {most}.", given=given, most=number(context["le"]))
    wanted = _WANTED.get("finite" if given == "nan" else kind.split("_")[0])
    if wanted is None or not kind.endswith(("_type", "_number", "_equal")):
        return tr("'{given}' cannot be used here.", given=given)
    return tr("This must be {wanted}, not '{given}'.", wanted=tr(wanted), given=given)
