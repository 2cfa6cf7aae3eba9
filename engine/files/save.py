"""Saving a run, in two stages: a quick copy by whoever owns the simulation, then the writing by any thread."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from engine.commands import ChangeWorld, Configure
from engine.core.mdp import MAX_ENTRIES, World
from engine.errors import InputError
from engine.files import manifest
from engine.files.archive import write_archive
from engine.files.names import EDITS, with_saved_names
from engine.i18n import tr
from engine.native.rng import STREAM_VERSION
from engine.process.base import Checkpoint
from engine.process.snapshot import LoggedEdit, SkillPoint
from engine.settings import Settings
from engine.simulation import Simulation
from engine.timeline.timeline import Branch
from engine.worlds import can_be_stored, stored_text

MAX_WORLD_ENTRIES = 4 * MAX_ENTRIES  # of all the worlds in one file, each of which is built on opening it
_EDIT_NAMES = {command.kind: name for name, command in EDITS.items()}
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class CapturedRun:
    """A run as it stood. It shares only what never changes, so the simulation may go on meanwhile."""

    present: Checkpoint
    branch: Branch
    left: Branch | None

    def save(self, path: str | PathLike[str]) -> bool:
        """Write the file. Returns False if the run's past and future were left out, as more than a file may hold."""
        contents = _Contents(self)
        whole = contents.fits_limits()
        if not whole:
            contents = _Contents(self._without_past())
        texts = {manifest.NAME: json.dumps(contents.manifest, default=lambda number: number.item())}
        for world, index in contents.worlds.items():
            if not can_be_stored(world):
                raise InputError(tr("This world has no file, so a run in it cannot be saved."))
            texts[manifest.world_member(index)] = stored_text(world)
        write_archive(Path(path), texts, contents.members)
        return whole

    def _without_past(self) -> "CapturedRun":
        now = self.present
        branch = Branch(
            now.world, now.settings, edits=[], checkpoints=[now], end=now.step, at=now.step, exact_from=now.step
        )
        return CapturedRun(now, branch, None)


def capture_run(simulation: Simulation) -> CapturedRun:
    """Copy a run for saving. It costs one copy of the tables, and may be done between any two chunks of work."""
    timeline = simulation.timeline
    present = timeline.present()
    left = None
    if timeline.left:
        left = timeline.left.copy()
    return CapturedRun(present, timeline.branch.copy(), left)


class _Contents:
    """A captured run as the tables that `manifest.Manifest` describes, and the arrays for each member."""

    def __init__(self, run: CapturedRun) -> None:
        self.worlds: dict[World, int] = {}
        self.members: dict[str, list[NDArray[Any]]] = {}
        self._settings: dict[Settings, int] = {}
        self._checkpoints = {run.present: 0}
        self._kinds: dict[Hashable, int] = {}
        self._n_edits = max(len(branch.edits) for branch in (run.branch, run.left) if branch)
        branches = {"branch": self._branch(run.branch), "left": self._branch(run.left) if run.left else None}
        checkpoints = [self._checkpoint(checkpoint) for checkpoint in self._checkpoints]
        self.manifest = {
            "format": manifest.FORMAT,
            "stream": STREAM_VERSION,
            "worlds": [world.name for world in self.worlds],
            "settings": [manifest.settings_table(settings) for settings in self._settings],
            "present": 0,
            **branches,
            "checkpoints": checkpoints,
        }

    def fits_limits(self) -> bool:
        """Whether one file may hold all these edits and worlds."""
        few = self._n_edits <= manifest.MAX_EDITS and len(self.worlds) <= manifest.MAX_WORLDS
        return few and sum(world.slots.size for world in self.worlds) <= MAX_WORLD_ENTRIES

    def _branch(self, branch: Branch) -> dict[str, Any]:
        return {
            "world": _number(self.worlds, branch.world),
            "settings": _number(self._settings, branch.settings),
            "edits": [self._edit(logged) for logged in branch.edits],
            "checkpoints": [_number(self._checkpoints, checkpoint) for checkpoint in branch.checkpoints],
            "end": branch.end,
            "at": branch.at,
            "exact_from": branch.exact_from,
            "skill": [_skill(point) for point in branch.skill],
        }

    def _edit(self, logged: LoggedEdit) -> dict[str, Any]:
        edit = logged.edit
        name = _EDIT_NAMES[type(edit)]
        match edit:
            case ChangeWorld(world, same_states):
                fields: dict[str, Any] = {"world": _number(self.worlds, world)}
                if same_states:
                    fields["same_states"] = True
            case Configure(changes):
                fields = dict(changes)
            case _:
                fields = {saved: getattr(edit, in_code) for saved, in_code in EDITS[name].fields.items()}
        return {"step": logged.step, "episodes": logged.episodes, "kind": name, "fields": fields}

    def _checkpoint(self, checkpoint: Checkpoint) -> dict[str, Any]:
        arrays = {}
        for name, array in with_saved_names(checkpoint.arrays).items():
            member = f"arrays/{name}.{_number(self._kinds, array.dtype)}.npy"
            self.members.setdefault(member, []).append(array)
            arrays[name] = {"member": member, "shape": array.shape}
        return {
            "step": checkpoint.step,
            "world": _number(self.worlds, checkpoint.world),
            "settings": _number(self._settings, checkpoint.settings),
            "stepped_with": _number(self._settings, checkpoint.stepped_with),
            "arrays": arrays,
        }


def _skill(point: SkillPoint) -> dict[str, Any]:
    evaluation = point.evaluation
    return {
        "step": point.step,
        "episodes": point.episodes,
        "played": evaluation.episodes,
        "mean_return": evaluation.mean_return,
        "mean_steps": evaluation.mean_steps,
        "mean_score": evaluation.mean_score,
        "cut_off": evaluation.cut_off,
        "max_steps": evaluation.max_steps,
    }


def _number(numbers: dict[Key, int], item: Key) -> int:
    return numbers.setdefault(item, len(numbers))
