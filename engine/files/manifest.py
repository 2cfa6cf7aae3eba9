"""`run.json`, which says what a saved run holds. Worlds, settings and checkpoints are listed once, and go by number."""

import json
from typing import Annotated, Any

from pydantic import Field, FiniteFloat

from engine.core.schemas import Schema, validated
from engine.errors import InputError
from engine.files.archive import damaged
from engine.i18n import N_, tr
from engine.settings import OPTIONAL_SETTINGS, SCHEDULES, SETTINGS, Settings
from engine.timeline.timeline import MAX_CHECKPOINTS

NAME = "run.json"
FORMAT = 3  # raise it whenever an older qboard would misread a file
LARGEST = 32 * 2**20
MAX_EDITS = 50_000  # in one branch
MAX_WORLDS = 10_000
_MAX_KEPT = 2 * (MAX_CHECKPOINTS + 2)  # by two branches, with the present
_MAX_SKILL_POINTS = 1_000

Count = Annotated[int, Field(ge=0, le=2**53)]


class SavedArray(Schema):
    """Where one array of a checkpoint is."""

    member: str  # the array is this member's next items
    shape: Annotated[list[Count], Field(max_length=4)]


class SavedCheckpoint(Schema):
    """A checkpoint."""

    step: Count
    world: Count
    settings: Count
    stepped_with: Count
    arrays: Annotated[dict[str, SavedArray], Field(max_length=64)]


class SavedEdit(Schema):
    """An edit, and when it was made. `engine.files.names.EDITS` has the kinds."""

    step: Count
    episodes: Count
    kind: str
    fields: dict[str, Any]


class SavedSkill(Schema):
    """An evaluation that was made as the run learned."""

    step: Count
    episodes: Count
    played: Count
    mean_return: FiniteFloat
    mean_steps: FiniteFloat
    mean_score: FiniteFloat
    cut_off: Count
    max_steps: Count


class SavedBranch(Schema):
    """A branch of the timeline."""

    world: Count
    settings: Count
    edits: Annotated[list[SavedEdit], Field(max_length=MAX_EDITS)]
    checkpoints: Annotated[list[Count], Field(max_length=_MAX_KEPT)]
    end: Count
    at: Count
    exact_from: Count
    skill: Annotated[list[SavedSkill], Field(default_factory=list, max_length=_MAX_SKILL_POINTS)]


class Manifest(Schema):
    """The whole of `run.json`."""

    format: int
    stream: int
    worlds: Annotated[list[str], Field(max_length=MAX_WORLDS)]  # their names
    settings: Annotated[list[dict[str, Any]], Field(max_length=2 * _MAX_KEPT + 2)]
    checkpoints: Annotated[list[SavedCheckpoint], Field(max_length=_MAX_KEPT)]
    present: Count  # a checkpoint that, unlike the others, was taken after its step's edits
    branch: SavedBranch
    left: SavedBranch | None


def world_member(index: int) -> str:
    """The name of the member that holds a world's file."""
    return f"worlds/{index}.toml"


def read_manifest(text: str) -> Manifest:
    """Parse and check `run.json`. Raises InputError if it is damaged, or of a newer format."""
    try:
        table = json.loads(text)
        version = table["format"]
    except (ValueError, RecursionError, TypeError, KeyError):
        raise damaged(NAME) from None
    if type(version) is not int or version < 1:
        raise damaged("format")
    if version > FORMAT:
        message = N_("A newer qboard saved this run, in format {found}; this one reads up to {known}. Update qboard.")
        raise InputError(tr(message, found=version, known=FORMAT))
    try:
        return validated(Manifest, table)
    except InputError as error:
        raise InputError(f"{damaged(NAME)} {error}") from None


def settings_table(settings: Settings) -> dict[str, Any]:
    """Settings as `run.json` holds them."""
    return settings.as_dict() | {f"constant_{name}": getattr(settings, name) for name in SCHEDULES}


def read_settings(table: dict[str, Any]) -> Settings:
    """The reverse of `settings_table`. Only another algorithm's settings may be missing, as it may be newer."""
    constants = {f"constant_{name}": name for name in SCHEDULES}  # what a rate goes back to without its schedule
    settings = Settings().changed({constants[key]: value for key, value in table.items() if key in constants})
    settings = settings.changed({name: value for name, value in table.items() if name not in constants})
    for name in (*SETTINGS, *constants):
        if name not in table and (name not in OPTIONAL_SETTINGS or settings.uses(name)):
            raise damaged(name)
    return settings
