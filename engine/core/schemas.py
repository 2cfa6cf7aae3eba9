"""Checking the tables of a file that a person wrote, with messages that name the key and the cause."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from engine.core.given_numbers import LARGEST_VALUE, typed_number
from engine.errors import InputError, hint
from engine.i18n import N_, count, number, tr, trn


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
