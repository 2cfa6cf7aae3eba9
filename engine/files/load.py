"""Reading a saved run. Nothing in the file is believed until it has been checked."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, TypeVar

from engine.commands import ChangeWorld, Choose, Configure, Edit
from engine.core.mdp import World
from engine.core.reading import LARGEST_FILE
from engine.core.records import Evaluation
from engine.core.saved_arrays import Arrays, UnsoundError
from engine.errors import InputError, located
from engine.files import format_1, format_2, manifest
from engine.files.archive import Archive, damaged, oversized
from engine.files.format_1_maps import with_format_1_cells
from engine.files.names import EDITS, SAVED_MEMORY, with_code_names
from engine.files.save import MAX_WORLD_ENTRIES
from engine.learning.checks import check_learner
from engine.native.rng import STREAM_VERSION
from engine.planning.checks import check_planner
from engine.process.base import Checkpoint
from engine.process.snapshot import LoggedEdit, SkillPoint
from engine.settings import checked
from engine.timeline.timeline import Branch, Timeline, new_process
from engine.worlds import rebuild_world

Item = TypeVar("Item")
_SPARE_ITEMS = 2**16  # that an array may have beyond its world's entries, as the curve does


def read_timeline(archive: Archive) -> Timeline:
    """The run that an archive holds, standing where it was saved."""
    saved = manifest.read_manifest(archive.text(manifest.NAME, manifest.LARGEST))
    if saved.format == 1:
        saved = format_1.upgraded_manifest(saved)
    if saved.format <= 2:
        saved = format_2.upgraded_manifest(saved)
    reader = _Reader(archive, saved)
    present = _item(reader.checkpoints, saved.present, "present")
    branch = reader.branch(saved.branch)
    left = None
    if saved.left:
        left = reader.branch(saved.left)
    if present.step > branch.end or present.settings.rule.plans != branch.settings.rule.plans:
        raise damaged("present")
    if saved.stream != STREAM_VERSION:
        if present.step:
            branch = _with_present(branch, present)
        branch = _at_checkpoints_only(branch)
        if left and left.checkpoints:
            left = _at_checkpoints_only(left)
        else:
            left = None
    if saved.stream != STREAM_VERSION and present.step == 0:
        timeline = Timeline(branch)
    else:
        process = new_process(present.world, present.settings)
        process.load(present)
        timeline = Timeline(branch, process)
    timeline.left = left
    return timeline


def _with_present(branch: Branch, present: Checkpoint) -> Branch:
    """Make the present one of the checkpoints. It holds its step's edits already, so they leave the log."""
    others = [checkpoint for checkpoint in branch.checkpoints if checkpoint.step != present.step]
    edits = [logged for logged in branch.edits if logged.step != present.step]
    return dataclasses.replace(branch, edits=edits, checkpoints=sorted([*others, present], key=lambda kept: kept.step))


def _at_checkpoints_only(branch: Branch) -> Branch:
    """Under another random stream no step can be computed again, and step 0 may draw another start."""
    end = branch.checkpoints[-1].step if branch.checkpoints else 0
    edits = [made for made in branch.edits if made.step <= end and (made.step or not isinstance(made.edit, Choose))]
    skill = [point for point in branch.skill if point.step <= end]
    return dataclasses.replace(branch, edits=edits, skill=skill, end=end, at=min(branch.at, end), exact_from=end)


class _Reader:
    """The worlds, settings and checkpoints of a file, from which its branches are made."""

    def __init__(self, archive: Archive, saved: manifest.Manifest) -> None:
        self._archive = archive
        self._format = saved.format
        with located(manifest.NAME):
            self._settings = [manifest.read_settings(table) for table in saved.settings]
        self._worlds = self._read_worlds(saved.worlds)
        arrays = self._read_arrays(saved.checkpoints)
        self.checkpoints = [self._checkpoint(*pair) for pair in zip(saved.checkpoints, arrays, strict=True)]

    def branch(self, saved: manifest.SavedBranch) -> Branch:
        """A branch, once its parts have been checked against one another."""
        world = _item(self._worlds, saved.world, "world")
        settings = _item(self._settings, saved.settings, "settings")
        edits = [LoggedEdit(edit.step, edit.episodes, self._edit(edit.kind, edit.fields)) for edit in saved.edits]
        kept = [_item(self.checkpoints, index, "checkpoints") for index in saved.checkpoints]
        edited = [logged.step for logged in edits]
        checkpointed = [checkpoint.step for checkpoint in kept]
        measured = [point.step for point in saved.skill]
        checks = {
            "edits": edited == sorted(edited),
            "checkpoints": checkpointed == sorted(set(checkpointed)),
            "skill": measured == sorted(set(measured)),
            "settings": all(checkpoint.settings.rule.plans == settings.rule.plans for checkpoint in kept),
            "end": max([saved.at, *edited, *checkpointed, *measured]) <= saved.end,
            "exact_from": saved.exact_from in (0, *checkpointed),
        }
        for part, sound in checks.items():
            if not sound:
                raise damaged(part)
        return Branch(
            world,
            settings,
            edits=edits,
            checkpoints=kept,
            end=saved.end,
            at=saved.at,
            exact_from=saved.exact_from,
            skill=[_skill_point(point) for point in saved.skill],
        )

    def _read_worlds(self, names: list[str]) -> list[World]:
        worlds = []
        entries = 0
        for index, name in enumerate(names):
            member = manifest.world_member(index)
            text = self._archive.text(member, LARGEST_FILE)
            with located(member):
                if self._format == 1:
                    text = with_format_1_cells(text)
                worlds.append(rebuild_world(name, text))
            entries += worlds[-1].slots.size
            if entries > MAX_WORLD_ENTRIES:
                raise oversized()
        return worlds

    def _read_arrays(self, checkpoints: list[manifest.SavedCheckpoint]) -> list[Arrays]:
        shapes: dict[str, list[list[int]]] = {}
        for checkpoint in checkpoints:
            most = 4 * _item(self._worlds, checkpoint.world, "world").slots.size + _SPARE_ITEMS
            for name, array in checkpoint.arrays.items():
                # Only the archive's size bounds these.
                may_be_larger = name.startswith(SAVED_MEMORY) or name.endswith("weights")
                if math.prod(array.shape) > most and not may_be_larger:
                    raise damaged(name)
                shapes.setdefault(array.member, []).append(array.shape)
        members = {member: iter(self._archive.arrays(member, pieces)) for member, pieces in shapes.items()}
        return [{name: next(members[array.member]) for name, array in kept.arrays.items()} for kept in checkpoints]

    def _checkpoint(self, saved: manifest.SavedCheckpoint, arrays: Arrays) -> Checkpoint:
        settings = _item(self._settings, saved.settings, "settings")
        before = _item(self._settings, saved.stepped_with, "settings")
        if settings.rule.plans != before.rule.plans:
            raise damaged("stepped_with")
        check = check_planner if settings.rule.plans else check_learner
        try:
            if self._format == 1 and not settings.rule.plans:
                arrays = format_1.upgraded_learner(arrays, before.algorithm, before.by_count)
            if self._format <= 2 and not settings.rule.plans:
                arrays = format_2.upgraded_learner(arrays)
            checkpoint = Checkpoint(
                step=saved.step,
                world=self._worlds[saved.world],
                settings=settings,
                stepped_with=before,
                arrays=with_code_names(arrays),
            )
            check(checkpoint)
        except UnsoundError as error:
            raise damaged(error) from None
        return checkpoint

    def _edit(self, name: str, fields: dict[str, Any]) -> Edit:
        """Only the types are checked here. Whether an edit can be made is checked whenever it is applied."""
        if name not in EDITS:
            raise damaged(name)
        kind, names = EDITS[name]
        if kind is ChangeWorld:
            world = _item(self._worlds, fields.get("world"), name)
            return ChangeWorld(world, same_states=fields.get("same_states") is True)
        if kind is Configure:
            try:
                return Configure(checked(fields))
            except InputError as error:
                raise InputError(f"{damaged(name)} {error}") from None
        if names.keys() != fields.keys():
            raise damaged(name)
        types = {field.name: field.type for field in dataclasses.fields(kind)}
        given = {names[saved]: value for saved, value in fields.items()}
        if not all(type(value) in (int, types[key]) and abs(value) < 2**63 for key, value in given.items()):
            raise damaged(name)
        return kind(**given)


def _skill_point(saved: manifest.SavedSkill) -> SkillPoint:
    evaluation = Evaluation(
        episodes=saved.played,
        mean_return=saved.mean_return,
        mean_steps=saved.mean_steps,
        mean_score=saved.mean_score,
        cut_off=saved.cut_off,
        max_steps=saved.max_steps,
    )
    return SkillPoint(saved.step, saved.episodes, evaluation)


def _item(items: Sequence[Item], index: object, part: str) -> Item:
    if type(index) is not int or not 0 <= index < len(items):
        raise damaged(part)
    return items[index]
