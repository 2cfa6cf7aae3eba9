"""Reading a file that a person wrote: its text, then its TOML, then its shape."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from engine.core.toml_errors import explain
from engine.errors import InputError, hint, system_cause
from engine.i18n import N_, count, number, tr, trn
from engine.settings import LARGEST_VALUE, typed_number

LARGEST_FILE = 16 * 2**20


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
        if len(content) > largest:
            raise InputError(tr("The file is larger than the limit of {size} MB.", size=count(largest >> 20)))
        if content.startswith(b"PK\x03\x04"):
            raise InputError(tr("This is a saved run, a workbook or another archive, but a text file is needed here."))
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(tr("The file cannot be read ({cause}).", cause=system_cause(error))) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(tr("Line {line} is not UTF-8 text. Save the file as UTF-8.", line=line)) from None


def read_toml(text: str) -> dict[str, Any]:
    if re.search(r"\b0[xob][\da-fA-F_]{3000}", text):  # Python would read it, and then refuse to print it
        raise InputError(tr("A number is too long."))
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(tr("The brackets are nested too deeply.")) from None
    except ValueError as error:
        raise InputError(explain(error, text)) from None


def _typed_number(given: object) -> object:
    return given if not isinstance(given, str) or (value := typed_number(given)) is None else value


Value = Annotated[float, BeforeValidator(_typed_number), Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Chance = Annotated[float, BeforeValidator(_typed_number), Field(ge=0, le=1)]
Text = str | dict[str, str]  # plain, or by language


class Shape(BaseModel):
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


ShapeT = TypeVar("ShapeT", bound=Shape)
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


def read_shape(shape: type[ShapeT], table: Mapping[str, Any]) -> ShapeT:
    try:
        return shape.model_validate(table)
    except ValidationError as errors:
        # Of a union's complaints, the deepest is about the form that the writer meant.
        every = errors.errors()
        error = max((error for error in every if error["loc"][:1] == every[0]["loc"][:1]), key=lambda e: len(e["loc"]))
        place = _place(error, table)
        raise InputError(f"{place}: {_cause(error)}" if place else _cause(error)) from None


def _place(error: ErrorDetails, table: Any) -> str:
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
