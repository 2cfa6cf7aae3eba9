"""Comparing branches without their tables, to tell whether one run holds the work of another.

A run is deterministic, so two branches with the same world, settings and edits have taken the same steps.
"""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from engine.commands import ChangeWorld, ChooseAfter, is_adjustment
from engine.core.mdp import World
from engine.process.snapshot import LoggedEdit
from engine.settings import Settings
from engine.timeline.timeline import Branch


class BranchSummary(NamedTuple):
    """All that decides the steps of a branch. Where the run stands among them is no part of it."""

    world: World
    settings: Settings
    exact_from: int
    end: int
    edits: tuple[LoggedEdit, ...]

    @classmethod
    def of(cls, branch: Branch) -> "BranchSummary":
        """The summary of a branch as it is now."""
        return cls(branch.world, branch.settings, branch.exact_from, branch.end, tuple(branch.edits))

    @property
    def work(self) -> int:
        """The number of steps and of edits by hand. Changing a setting is not work."""
        return self.end + sum(not is_adjustment(logged.edit) for logged in self.edits)

    def shared_steps(self, other: "BranchSummary") -> int:
        """How many steps the two branches took alike before they parted."""
        if not self._begins_like(other):
            return 0
        parting = [logged.step for logged in self._first_difference(other)]
        return min(self.end, other.end, *parting)

    def is_start_of(self, other: "BranchSummary") -> bool:
        """Whether the other branch has all the steps and the edits by hand of this one."""
        if self.end > other.end or not self._begins_like(other):
            return False
        ours = self._decisive(self.edits)
        theirs = self._decisive(other.edits)
        if len(theirs) < len(ours) or not all(map(_same_edit, ours, theirs)):
            return False
        return all(logged.step >= self.end for logged in theirs[len(ours) :])

    def branches_off(self, other: "BranchSummary") -> bool:
        """Whether this branch shares the other's first steps, and then has an edit of its own."""
        has_own_edit = len(self.edits) > len(other.edits) or not all(map(_same_edit, self.edits, other.edits))
        return has_own_edit and self.shared_steps(other) > 0

    def _begins_like(self, other: "BranchSummary") -> bool:
        alike = self.settings == other.settings and self.exact_from == other.exact_from
        return alike and _same_world(self.world, other.world)

    def _first_difference(self, other: "BranchSummary") -> list[LoggedEdit]:
        for ours, theirs in zip_longest(self.edits, other.edits):
            if ours is None or theirs is None or not _same_edit(ours, theirs):
                return [logged for logged in (ours, theirs) if logged is not None]
        return []

    def _decisive(self, edits: Iterable[LoggedEdit]) -> list[LoggedEdit]:
        """Leave out what going on from this branch's end may revise: a setting changed there, and SARSA's last a′."""
        return [
            logged
            for logged in edits
            if not (is_adjustment(logged.edit) and logged.step >= self.end)
            and not (isinstance(logged.edit, ChooseAfter) and logged.step >= self.end - 1)
        ]


RunSummary = tuple[BranchSummary, ...]  # the present branch, then the one that was left, if any


def summarise(branch: Branch, left: Branch | None) -> RunSummary:
    """The summary of a run with these branches."""
    return tuple(BranchSummary.of(each) for each in (branch, left) if each is not None)


def holds(holders: Iterable[BranchSummary], branch: BranchSummary) -> bool:
    """Whether nothing is lost with `branch` while the `holders` remain."""
    return branch.work == 0 or any(branch.is_start_of(holder) for holder in holders)


def holds_all(run: RunSummary, earlier: RunSummary) -> bool:
    """Whether `run` has all the work of `earlier`, on either of its branches."""
    return all(holds(run, branch) for branch in earlier)


def continues(run: RunSummary, saved: RunSummary) -> bool:
    """Whether `run` goes on from `saved`, or branches off it and can still go back. One begun again does neither."""
    present = run[0]
    if not any(branch.work for branch in saved):
        return True
    if not holds(run, saved[0]):
        return False
    return any(branch.is_start_of(present) or present.branches_off(branch) for branch in saved)


def _same_world(first: World, second: World) -> bool:
    """A world that is read twice is two objects. One with no file goes by its name."""
    return first is second or (first.text or first.name) == (second.text or second.name)


def _same_edit(first: LoggedEdit, second: LoggedEdit) -> bool:
    if isinstance(first.edit, ChangeWorld) and isinstance(second.edit, ChangeWorld):
        return first.step == second.step and _same_world(first.edit.world, second.edit.world)
    return first == second
