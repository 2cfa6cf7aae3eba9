"""Reading format 1, by turning it into format 2. Every name here is a file's; `format_1_maps` rewrites the maps."""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import rename_fields
from numpy.typing import NDArray

from engine.core.saved_arrays import Arrays, require
from engine.files.manifest import Manifest
from engine.files.records import extended, records_of

_RUN_FIELDS = {
    "luck": "rng_state",
    "forced": "forced_action",
    "fresh": "new_path",
    "steered": "moved_by_hand",
    "echoes": "n_updates",
}
_LAST_STEP_FIELDS = {"ahead": "next_value", "ended": "ending"}
_ECHO_FIELDS = ("entry", "next_state", "old", "target", "new", "weight")
_UPDATE = np.dtype(
    [(name, "i8") for name in ("entry", "next_state", "delay")]
    + [(name, "f8") for name in ("old", "target", "new", "alpha", "trace", "gradient")]
)
_PATH = np.dtype([("entry", "i8"), ("reward", "f8")])
_DETAIL = np.dtype([("state", "i8"), ("first", "f8"), ("second", "f8"), ("third", "f8")])
_MONTE_CARLO_SETTINGS = {"visits": "first", "importance": "none"}
_KEPT_UPDATES = 64
_SWEEPS = {"on_v": False, "horizon": 0}  # as every planner swept
_TRACED = ("sarsa-lambda", "q-lambda")
_WITH_ECHOES = (*_TRACED, "monte-carlo", "monte-carlo-v", "dyna-q", "prioritized-sweeping")


def upgraded_manifest(saved: Manifest) -> Manifest:
    """The same run, with the settings that it lacks."""
    tables = [_SWEEPS | _MONTE_CARLO_SETTINGS | _with_schedules(table) for table in saved.settings]
    saved = saved.model_copy(update={"settings": tables})
    # Monte Carlo had no cut-off, and a run that used it has to go on without one to give the same steps.
    branches = [branch for branch in (saved.branch, saved.left) if branch]
    changes = [edit.fields for branch in branches for edit in branch.edits]
    if all(table.get("algorithm") != "monte-carlo" for table in (*saved.settings, *changes)):
        return saved
    return saved.model_copy(update={"settings": [table | {"cut_off": 0} for table in saved.settings]})


def _with_schedules(table: dict[str, Any]) -> dict[str, Any]:
    upgraded = {name: value for name, value in table.items() if name != "by_count"}
    upgraded |= {f"constant_{name}": table[name] for name in ("alpha", "epsilon") if name in table}
    if table.get("by_count") is True:
        upgraded["alpha"] = "1/n"
    return upgraded


def upgraded_learner(arrays: Arrays, algorithm: str, by_count: bool) -> Arrays:
    """A learner's checkpoint, given the settings of its last step. A planner's is the same in both formats."""
    run = records_of(arrays, "run", (*_RUN_FIELDS, "used_action", "used_table"), length=1)
    last = records_of(arrays, "last", (*_LAST_STEP_FIELDS, "next_action", "old", "target", "alpha"), length=1)
    echoes = records_of(arrays, "echoes", _ECHO_FIELDS, length=None)
    require("echoes", len(echoes) == min(run["echoes"][0], _KEPT_UPDATES))
    run = extended(rename_fields(run, _RUN_FIELDS), n_path=0, n_details=0)
    last = extended(rename_fields(last, _LAST_STEP_FIELDS), trace=1.0, table=0)
    if algorithm == "double-q":
        last["next_action"] = run["used_action"]
        last["table"] = run["used_table"]
    if algorithm not in _WITH_ECHOES:  # they were left over from an earlier algorithm
        echoes = echoes[:0]
        run["n_updates"] = 0

    updates = np.zeros(len(echoes), _UPDATE)
    for field in ("entry", "next_state", "old", "target", "new"):
        updates[field] = echoes[field]
    updates["delay"] = -1
    updates["gradient"] = np.nan
    if algorithm in _TRACED and len(echoes):
        updates["trace"] = echoes["weight"]
        updates["alpha"] = _traced_alphas(echoes, last) if by_count else last["alpha"]
        last["trace"] = updates["trace"][0]
        updates = updates[1:]  # the first was the step's own
        run["n_updates"] -= 1
    else:
        updates["trace"] = 1.0
        updates["alpha"] = echoes["weight"]
        updates = updates[: _KEPT_UPDATES - 1]

    renamed = {"next_q" if name == "fan" else name: array for name, array in arrays.items()}
    del renamed["last"], renamed["echoes"]
    renamed["details"] = np.zeros(0, _DETAIL)
    if "memory.discounts" in arrays:  # Monte Carlo's, which kept only first visits
        for column in ("memory.in_episode", "memory.probabilities"):
            renamed[column] = np.zeros(arrays["memory.discounts"].shape)
    return renamed | {"run": run, "last_step": last, "updates": updates, "path": np.zeros(0, _PATH)}


def _traced_alphas(echoes: NDArray[Any], last: NDArray[Any]) -> NDArray[Any]:
    """Under 1/n each entry had its own α, which was not recorded, but follows from its change."""
    with np.errstate(all="ignore"):
        alphas = (echoes["new"] - echoes["old"]) / ((last["target"] - last["old"]) * echoes["weight"])
    return np.where(np.isfinite(alphas), alphas, last["alpha"])
