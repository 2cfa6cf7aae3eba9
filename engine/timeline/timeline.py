"""A run's past: a world, settings, a log of edits, and checkpoints from which any step is computed again.

"At step t" means after step t and after the edits made there. A checkpoint is taken before them.
"""

import time
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import attrgetter

from engine.commands import ChooseAfter, Configure, Edit
from engine.core.mdp import World
from engine.core.work import CHUNK_SECONDS, Work
from engine.learning.learner import Learner
from engine.planning.planner import Planner
from engine.process.base import Checkpoint, Goal, Process
from engine.process.snapshot import LoggedEdit
from engine.settings import BY_COUNT, SETTINGS, Settings

BUDGET = 40 * 2**20  # bytes of checkpoints; the branch that was left may keep a quarter of it
MAX_CHECKPOINTS = 192
SECONDS_A_BYTE = 4e-8  # of work between checkpoints, for each byte that one copies
LONGEST_GAP = 1.0  # seconds of work between checkpoints, however large they are
_FIRST_CHUNK = 64
_FOOTHOLD = 10_000  # steps: a long seek leaves a checkpoint so far before its end, since Back is often pressed again
_step = attrgetter("step")


@dataclass(eq=False)
class Branch:
    world: World  # at step 0, as are the settings
    settings: Settings
    edits: list[LoggedEdit] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)  # by step
    end: int = 0
    at: int = 0  # the step where it was left
    exact_from: int = 0  # earlier steps came of another version's random stream, and open only at the checkpoints

    @property
    def size(self) -> int:
        return sum(checkpoint.size for checkpoint in self.checkpoints)

    def copy(self) -> "Branch":
        return replace(self, edits=list(self.edits), checkpoints=list(self.checkpoints))

    def thin(self, budget: int, spared: list[Checkpoint]) -> None:
        """Drop the checkpoints that leave the smallest gaps, until the rest fit."""
        kept = self.checkpoints
        while len(kept) > MAX_CHECKPOINTS or self.size > budget:
            steps = [0, *map(_step, kept), self.end]
            gaps = [
                (kept[index].step == self.exact_from, kept[index] in spared, steps[index + 2] - steps[index], index)
                for index in range(len(kept))
            ]
            if min(gaps)[0]:
                return
            del kept[min(gaps)[-1]]


def new_process(world: World, settings: Settings) -> Process:
    """A learner or a planner, at step 0."""
    if settings.rule.plans:
        return Planner(world, settings)
    return Learner(world, settings)


class Timeline:
    """Long moves are generators, which yield between chunks of work. Dropping one stops it at a sound step."""

    def __init__(self, branch: Branch, process: Process | None = None) -> None:
        """Stand at step 0, or wherever the given process stands on this branch, with that step's edits applied."""
        self.branch = branch
        self.left: Branch | None = None
        self.on_dropped: Callable[[Branch], None] | None = None  # gets the branch that a newer `left` pushed out
        self.process = process or new_process(branch.world, branch.settings)
        self._applied = bisect_right(branch.edits, process.steps, key=_step) if process else 0
        if self._applied and branch.edits[self._applied - 1].step == self.process.steps:
            self._applied -= self._waits(self._applied - 1)
        self._recent: list[Checkpoint] = []
        self._chunk = _FIRST_CHUNK
        self._unsaved = 0.0
        self.keeps_checkpoints = True
        self._apply_due_edits()

    def advance(self, goal: Goal) -> Work[None]:
        if self.process.steps < self.branch.exact_from:
            self._fork()
        self._chunk = _FIRST_CHUNK
        while not self.process.reached(goal):
            self._apply_due_edits(leaving=True)
            edits = self.branch.edits
            before = self.process.steps
            began = time.perf_counter()
            next_edit = edits[self._applied].step if self._applied < len(edits) else goal.steps
            try:
                self.process.advance(goal._replace(steps=min(goal.steps, next_edit, before + self._chunk)))
            finally:
                self.branch.end = max(self.branch.end, self.process.steps)
            self._pace(self.process.steps - before, time.perf_counter() - began)
            self._apply_due_edits()
            if not self.process.reached(goal):
                yield

    def seek(self, step: int) -> Work[None]:
        step = max(0, min(step, self.branch.end))
        self._go_near(step)
        if step >= self.branch.exact_from:
            yield from self.advance(Goal(steps=step - _FOOTHOLD))
            if self.keeps_checkpoints and self._unsaved > CHUNK_SECONDS and self._unedited:
                self._keep_checkpoint()
            yield from self.advance(Goal(steps=step))

    def edit(self, edit: Edit, keep_future: bool = True) -> None:
        """Change the run here. If that is in its past, what followed becomes the branch that was left.

        Without `keep_future` it is discarded instead, and the branch that was left stays the same.
        """
        self.process.edit(edit)
        self._chunk = _FIRST_CHUNK
        if self.process.steps < self.branch.end:
            self._fork(keep_future)
        edits = self.branch.edits
        logged = LoggedEdit(self.process.steps, self.process.episodes, edit)
        if edits and edits[-1].step == logged.step and _supersedes(edit, edits[-1].edit):
            edits.pop()
        edits.append(logged)
        self._applied = len(edits)

    def present(self) -> Checkpoint:
        """The run as it stands. In a large world it doubles as the latest checkpoint, which spares a copy."""
        return self._keep_checkpoint() if self._unedited and self._size >= BUDGET // 8 else self.process.save()

    def restart(self, world: World, settings: Settings) -> None:
        previous = self.branch
        at = self.process.steps
        self._start(world, settings)
        self.branch = Branch(world, settings)
        self._applied = 0
        if previous.end or any(not isinstance(logged.edit, Configure) for logged in previous.edits):
            self._leave(previous, at)

    def swap(self) -> Work[None]:
        """Go back to the branch that was left, at the step where it was left."""
        if self.left is not None:
            previous = self.branch
            self.branch = self.left
            self._leave(previous, self.process.steps)
            self._restore(None)
            yield from self.seek(self.branch.at)

    def _go_near(self, step: int) -> None:
        """To the last checkpoint before a step, unless the run already stands between the two."""
        nearest = self.branch.checkpoints[: bisect_right(self.branch.checkpoints, step, key=_step)][-1:]
        if not (nearest[0].step if nearest else 0) <= self.process.steps <= step:
            self._restore(nearest[0] if nearest else None)

    def _fork(self, keep_future: bool = True) -> None:
        step = self.process.steps
        previous = self.branch
        self.branch = Branch(
            previous.world,
            previous.settings,
            previous.edits[: self._applied],
            [checkpoint for checkpoint in previous.checkpoints if checkpoint.step <= step],
            step,
            step,
            min(step, previous.exact_from),
        )
        self._recent = []
        if keep_future:
            self._leave(previous, previous.end)

    def _leave(self, branch: Branch, at: int) -> None:
        dropped = self.left
        branch.at = at
        self.left = branch
        self._recent = []
        branch.thin(BUDGET // 4, branch.checkpoints[-1:])
        if dropped is not None and dropped is not self.branch and self.on_dropped is not None:
            self.on_dropped(dropped)

    def _start(self, world: World, settings: Settings) -> None:
        if settings.rule.plans == self.process.settings.rule.plans:
            self.process.restart(world, settings)
        else:
            self.process = new_process(world, settings)

    def _restore(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint is None:
            self._start(self.branch.world, self.branch.settings)
        else:
            self.process.load(checkpoint)
        self._applied = bisect_left(self.branch.edits, self.process.steps, key=_step)
        self._unsaved = 0.0
        self._apply_due_edits()

    def _waits(self, index: int) -> bool:
        """An a′ that was chosen belongs to the step that draws it, so a branch made before that step is free of it."""
        (step, _, edit) = self.branch.edits[index]
        later = self.branch.edits[index + 1 : index + 2]
        return isinstance(edit, ChooseAfter) and step < self.branch.end and not (later and later[0].step == step)

    def _apply_due_edits(self, leaving: bool = False) -> None:
        edits = self.branch.edits
        while self._applied < len(edits) and edits[self._applied].step == self.process.steps:
            if self._waits(self._applied) and not leaving:
                return
            self.process.edit(edits[self._applied].edit)
            self._applied = self._applied + 1
            self._chunk = _FIRST_CHUNK

    def _pace(self, steps: int, seconds: float) -> None:
        """Size the next chunk, and take a checkpoint when that costs about a hundredth of the work that it spares."""
        if steps == self._chunk:
            self._chunk = max(1, min(4 * steps, int(steps * CHUNK_SECONDS / max(seconds, 1e-9))))
        self._unsaved += seconds
        if self.keeps_checkpoints and self._unsaved >= min(
            LONGEST_GAP, max(1.5 * CHUNK_SECONDS, self._size * SECONDS_A_BYTE)
        ):
            self._keep_checkpoint()

    @property
    def _unedited(self) -> bool:
        """Whether a checkpoint could be taken now: no edit of this step has been applied."""
        step = self.process.steps
        edits = self.branch.edits[self._applied - 1 : self._applied]
        return step > self.branch.exact_from and not (edits and edits[-1].step == step)

    @property
    def _size(self) -> int:
        """Roughly, of a checkpoint."""
        return self.process.world.size * self.process.world.n_actions * 12

    def _keep_checkpoint(self) -> Checkpoint:
        self._unsaved = 0.0
        if here := [checkpoint for checkpoint in self.branch.checkpoints if checkpoint.step == self.process.steps]:
            return here[0]
        self._recent = self._recent[-2:] if self._size < BUDGET // 8 else []
        room = BUDGET - self._size - (self.left.size if self.left else 0)
        self.branch.thin(max(0, room), self._recent)  # first, so that a large one never stands twice
        self._recent.append(self.process.save())
        insort(self.branch.checkpoints, self._recent[-1], key=_step)
        return self._recent[-1]


def _supersedes(edit: Edit, earlier: Edit) -> bool:
    """A slider that is dragged sends many values, of which only the last matters."""
    return (
        isinstance(edit, Configure)
        and isinstance(earlier, Configure)
        and edit.changes.keys() == earlier.changes.keys()
        and all(SETTINGS[name].kind in (float, int) for name in edit.changes)
        and BY_COUNT not in edit.changes.values()
    )
