"""The names that a saved run uses, each with the name that the code has for the same thing.

The left side of every table is the format, and never changes without a new FORMAT and a migration. The right side
follows the code. An algorithm's memory is stored under the names of its `memory_columns`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine import commands
from engine.core.layout import DETAIL, LAST_STEP, PATH, RUN, UPDATE, WEIGHT_UPDATE
from engine.core.saved_arrays import Arrays, UnsoundError, require
from engine.learning.checks import MEMORY
from engine.process.planning_progress import PLAN

SAVED_MEMORY = "memory."


class SavedRecord(NamedTuple):
    """A type of record, and its fields."""

    kind: np.dtype[np.void]
    fields: dict[str, str]


class SavedCommand(NamedTuple):
    """An edit's class, and its fields. `Configure` and `ChangeWorld` have fields of their own making."""

    kind: type[commands.Edit]
    fields: dict[str, str]


EDITS = {
    "Configure": SavedCommand(commands.Configure, {}),
    "ChangeWorld": SavedCommand(commands.ChangeWorld, {}),
    "Improve": SavedCommand(commands.Improve, {}),
    "Choose": SavedCommand(commands.Choose, {"action": "action"}),
    "ChooseAfter": SavedCommand(commands.ChooseAfter, {"action": "action"}),
    "FixOutcome": SavedCommand(
        commands.FixOutcome,
        {"reward": "reward", "next_state": "next_state", "cut_off": "cut_off", "next_start": "next_start"},
    ),
    "Place": SavedCommand(commands.Place, {"position": "position"}),
    "Push": SavedCommand(commands.Push, {"direction": "direction"}),
    "SetValue": SavedCommand(commands.SetValue, {"state": "state", "action": "action", "value": "value"}),
    "SetPolicy": SavedCommand(commands.SetPolicy, {"state": "state", "action": "action"}),
}

ARRAYS = {
    # A learner's, and `q`, `visits` and `curve` a planner's too.
    "run": "run",
    "last_step": "last_step",
    "next_q": "next_q",
    "updates": "updates",
    "path": "path",
    "details": "details",
    "trail": "trail",
    "table": "table",
    "curve": "curve",
    "q": "q",
    "values": "values",
    "visits": "visits",
    "weights": "weights",
    "previous_weights": "previous_weights",
    "weight_updates": "weight_updates",
    "point": "point",
    "reached_point": "reached_point",
    "points": "points",
    "moves": "moves",
    # A planner's.
    "plan": "plan",
    "choice": "choice",
    "proposal": "proposal",
    "switched": "switched",
    "endless": "endless",
    "newest": "latest_v",
    "swept": "last_sweep_v",
    "read": "next_values",
}

RECORDS = {
    "run": SavedRecord(
        RUN,
        {
            "rng_state": "rng_state",
            "position": "position",
            "action": "action",
            "forced_action": "forced_action",
            "explore_below": "explore_below",
            "alpha": "alpha",
            "gamma": "gamma",
            "epsilon": "epsilon",
            "alpha_decay": "alpha_decay",
            "epsilon_decay": "epsilon_decay",
            "temperature": "temperature",
            "episode_return": "episode_return",
            "steps": "steps",
            "episodes": "episodes",
            "episode_steps": "episode_steps",
            "max_steps": "max_steps",
            "reason": "reason",
            "stable": "stable",
            "stable_for": "stable_for",
            "new_path": "new_path",
            "moved_by_hand": "moved_by_hand",
            "trail_from": "trail_from",
            "score": "score",
            "curve_shift": "curve_shift",
            "n_updates": "n_updates",
            "n_path": "n_path",
            "n_details": "n_details",
            "n_weight_updates": "n_weight_updates",
            "diverged": "diverged",
            "switch_step": "switch_step",
            "switch_state": "switch_state",
            "switch_from": "switch_from",
            "switch_to": "switch_to",
        },
    ),
    "last_step": SavedRecord(
        LAST_STEP,
        {
            "position": "position",
            "next_position": "next_position",
            "state": "state",
            "action": "action",
            "next_state": "next_state",
            "next_action": "next_action",
            "reward": "reward",
            "old": "old",
            "next_value": "next_value",
            "target": "target",
            "new": "new",
            "alpha": "alpha",
            "trace": "trace",
            "gamma": "gamma",
            "epsilon": "epsilon",
            "temperature": "temperature",
            "episode_return": "episode_return",
            "reason": "reason",
            "ending": "ending",
            "episode_steps": "episode_steps",
            "score": "score",
            "table": "table",
        },
    ),
    "updates": SavedRecord(
        UPDATE,
        {
            "entry": "entry",
            "next_state": "next_state",
            "delay": "delay",
            "old": "old",
            "target": "target",
            "new": "new",
            "alpha": "alpha",
            "trace": "trace",
            "gradient": "gradient",
        },
    ),
    "path": SavedRecord(
        PATH,
        {
            "entry": "entry",
            "reward": "reward",
        },
    ),
    "details": SavedRecord(
        DETAIL,
        {
            "state": "state",
            "first": "first",
            "second": "second",
            "third": "third",
        },
    ),
    "weight_updates": SavedRecord(
        WEIGHT_UPDATE,
        {
            "update": "update",
            "index": "index",
            "feature": "feature",
            "old": "old",
            "new": "new",
        },
    ),
    "plan": SavedRecord(
        PLAN,
        {
            "steps": "steps",
            "sweeps": "sweeps",
            "cursor": "cursor",
            "stable_for": "stable_for",
            "round": "round",
            "curve_shift": "curve_shift",
            "entry": "entry",
            "judged": "improved_state",
            "improving": "improving",
            "was_improving": "was_improving",
            "was_improved": "was_improved",
            "edited": "edited",
            "change": "change",
            "old": "old",
            "new": "new",
            "gamma": "gamma",
        },
    ),
}

_SAVED_ARRAYS = {in_code: saved for saved, in_code in ARRAYS.items()}
_SAVED_KINDS = {
    name: np.dtype([(saved, record.kind[in_code]) for saved, in_code in record.fields.items()])
    for name, record in RECORDS.items()
}


def with_saved_names(arrays: Arrays) -> Arrays:
    """A checkpoint's arrays as a file holds them."""
    saved = {}
    for in_code, array in arrays.items():
        if in_code.startswith(MEMORY):
            saved[SAVED_MEMORY + in_code.removeprefix(MEMORY)] = array
            continue
        name = _SAVED_ARRAYS[in_code]
        if name in RECORDS:
            array = array[list(RECORDS[name].fields.values())].astype(_SAVED_KINDS[name])
        saved[name] = array
    return saved


def with_code_names(saved: Arrays) -> Arrays:
    """The reverse. Raises UnsoundError for an unknown array, or a record that lacks a field."""
    arrays = {}
    for name, array in saved.items():
        if name.startswith(SAVED_MEMORY):
            arrays[MEMORY + name.removeprefix(SAVED_MEMORY)] = array
        elif name in RECORDS:
            arrays[ARRAYS[name]] = _read_records(name, array)
        elif name in ARRAYS:
            arrays[ARRAYS[name]] = array
        else:
            raise UnsoundError(name)
    return arrays


def _read_records(name: str, saved: NDArray[np.void]) -> NDArray[np.void]:
    kind, fields = RECORDS[name]
    require(name, saved.dtype.names)
    records = np.zeros(saved.shape, kind)
    for field, in_code in fields.items():
        require(field, field in (saved.dtype.names or ()) and np.can_cast(saved.dtype[field], kind[in_code], "safe"))
        records[in_code] = saved[field]
    return records
