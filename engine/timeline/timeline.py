"""A run's past: a world, settings, a log of edits, and checkpoints from which any step is computed again.

"At step t" means after step t and after the edits made there. A checkpoint is taken before them.
"""

import time
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import ceil
from operator import attrgetter

from engine.commands import ChangeWorld, ChooseAfter, Configure, Edit, FixOutcome, is_adjustment
from engine.core.layout import FOREVER
from engine.core.mdp import World
from engine.core.work import CHUNK_SECONDS, Work, finish, next_chunk
from engine.learning.learner import Learner
from engine.native import IS_COMPILED
from engine.planning.planner import Planner
from engine.process.base import Checkpoint, Goal, Process
from engine.process.snapshot import LoggedEdit, SkillPoint
from engine.settings import SETTINGS, Settings
from engine.timeline.skill import SkillMeter, next_measured

BUDGET = 40 * 2**20  # bytes of checkpoints; the branch that was left may keep a quarter of it
MAX_CHECKPOINTS = 192
SECONDS_PER_BYTE = 4e-8  # of work between checkpoints, for each byte that one copies
LONGEST_GAP = 1.0  # seconds of work between checkpoints, however large they are
_FIRST_CHUNK = 64 if IS_COMPILED else 1
# A long jump or seek leaves a checkpoint up to this many updates before its end, since Back often follows.
_CHECKPOINT_MARGIN = 10_000
_LEAST_MARGIN = 20  # steps
SLOW_BACK_SECONDS = 0.03  # of steps to replay, from which that checkpoint is worth its copy
_SECONDS_PER_UPDATE = 1e-8  # what a repeatable timeline takes an update to cost, in place of reading the clock
_step = attrgetter("step")


@dataclass(eq=False)
class Branch:
    """One line of a run's history: how it began, its edits, and its checkpoints."""

    world: World  # at step 0, as are the settings
    settings: Settings
    edits: list[LoggedEdit] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)  # by step
    end: int = 0
    at: int = 0  # the step where it was left
    exact_from: int = 0  # earlier steps came of another version's random stream, and open only at the checkpoints
    skill: list[SkillPoint] = field(default_factory=list)  # by step; like a checkpoint, taken before the step's edits

    @property
    def size(self) -> int:
        """The bytes that its checkpoints take."""
        return sum(checkpoint.size for checkpoint in self.checkpoints)

    def copy(self) -> "Branch":
        """A copy with lists of its own. The edits and checkpoints in them never change, and are shared."""
        return replace(self, edits=list(self.edits), checkpoints=list(self.checkpoints), skill=list(self.skill))

    def thin(self, budget: int, spared: list[Checkpoint]) -> None:
        """Drop the checkpoints that leave the smallest gaps, until the rest fit."""
        kept = self.checkpoints
        while len(kept) > MAX_CHECKPOINTS or self.size > budget:
            steps = [0, *map(_step, kept), self.end]
            candidates = [
                (checkpoint in spared, steps[index + 2] - steps[index], index)
                for index, checkpoint in enumerate(kept)
                if checkpoint.step != self.exact_from  # that one cannot be computed again
            ]
            if not candidates:
                return
            _, _, index = min(candidates)
            del kept[index]


def new_process(world: World, settings: Settings) -> Process:
    """A learner or a planner, at step 0."""
    if settings.rule.plans:
        return Planner(world, settings)
    return Learner(world, settings)


class Timeline:
    """A learner or a planner, the branch that it is on, and the branch that was left.

    Long moves are generators, which yield between chunks of work. Dropping one stops it between two steps.
    """

    def __init__(self, branch: Branch, process: Process | None = None) -> None:
        """Stand at step 0, or wherever the given process stands on this branch, with that step's edits applied."""
        self.branch = branch
        self.left: Branch | None = None
        self.on_dropped: Callable[[Branch], None] | None = None  # gets the branch that a newer `left` pushed out
        self.process = process or new_process(branch.world, branch.settings)
        self._applied = 0  # how many of the branch's edits the process has had
        if process:
            self._applied = bisect_right(branch.edits, process.steps, key=_step)
        last = self._applied - 1
        if last >= 0 and branch.edits[last].step == self.process.steps and self._waits(last):
            self._applied = last
        self._recent: list[Checkpoint] = []
        self._chunk = _FIRST_CHUNK
        self._unsaved_seconds = 0.0  # of work since the last checkpoint
        self._ready_for_back = False  # the last checkpoint lies just before the end of a jump
        self.keeps_checkpoints = True
        self.repeatable = False  # checkpoints fall by counts, not by the clock, so the same moves save the same file
        self.skill_meter: SkillMeter | None = None  # with one, the branch gets its points of skill on the way
        self._apply_due_edits()

    def advance(self, goal: Goal) -> Work[None]:
        """Go forward to the goal, applying the logged edits on the way."""
        if self.process.steps < self.branch.exact_from:
            self._fork()
        self._chunk = _FIRST_CHUNK
        while not self.process.reached(goal):
            self._apply_due_edits(leaving=True)
            edits = self.branch.edits
            before = self.process.steps
            began = time.perf_counter()
            last_step = min(goal.steps, before + self._chunk)
            if self._applied < len(edits):
                last_step = min(last_step, edits[self._applied].step)
            if self.repeatable:
                last_step = min(last_step, max(before + 1, self._step_after(1)))
            measure_at = self._next_measured()
            try:
                self.process.advance(goal._replace(steps=last_step, episodes=min(goal.episodes, measure_at)))
            finally:
                self.branch.end = max(self.branch.end, self.process.steps)
            self._pace(self.process.steps - before, time.perf_counter() - began)
            if self.process.episodes == measure_at:
                yield from self._measure_skill()
            self._apply_due_edits()
            if not self.process.reached(goal):
                yield

    def seek(self, step: int) -> Work[None]:
        """Go to a step of this branch, from the nearest checkpoint before it."""
        step = max(0, min(step, self.branch.end))
        self._go_near(step)
        if step >= self.branch.exact_from:
            yield from self.jump(Goal(steps=step))

    def jump(self, goal: Goal) -> Work[None]:
        """Advance to the goal, so that going back a little from there is quick."""
        may_grow = isinstance(self.process, Learner)  # as a replay does, and the gaps between checkpoints with it
        if may_grow or _interval(self._size) > SLOW_BACK_SECONDS:
            stable = goal.stable if goal.stable == FOREVER else goal.stable - 1
            yield from self.advance(Goal(goal.steps - self._margin, goal.episodes - 1, stable))
            self._keep_checkpoint_for_back()
        yield from self.advance(goal)

    def end_jump_early(self, goal: Goal) -> None:
        """Leave the same checkpoint for a jump that is being stopped, by going a few steps beyond it."""
        if self._keep_checkpoint_for_back():
            last_step = min(goal.steps, self.process.steps + min(self._margin, self._chunk))
            finish(self.advance(goal._replace(steps=last_step)))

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
        """The run as it stands. In a large world it doubles as the latest checkpoint, which spares a copy.

        It does not if that might push out the checkpoint that a jump has left for Back.
        """
        spares_one = self._ready_for_back and not self._back_is_slow
        if self._unedited and self._size >= BUDGET // 8 and not spares_one:
            return self._keep_checkpoint()
        return self.process.save()

    def restart(self, world: World, settings: Settings) -> None:
        """Begin a new branch at step 0. The present one becomes the branch that was left, if it has any work."""
        previous = self.branch
        at = self.process.steps
        world = world.for_seed(settings.seed)
        self._start(world, settings)
        self.branch = Branch(world, settings)
        self._applied = 0
        if previous.end or any(not is_adjustment(logged.edit) for logged in previous.edits):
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
        """Go to the last checkpoint before a step, unless the run already stands between the two."""
        nearest = self._checkpoint_before(step)
        nearest_step = nearest.step if nearest else 0
        if not nearest_step <= self.process.steps <= step:
            self._restore(nearest)

    def _checkpoint_before(self, step: int) -> Checkpoint | None:
        earlier = bisect_right(self.branch.checkpoints, step, key=_step)
        return self.branch.checkpoints[earlier - 1] if earlier else None

    def _fork(self, keep_future: bool = True) -> None:
        """Begin a new branch that shares this one's past up to the present step."""
        step = self.process.steps
        previous = self.branch
        self.branch = Branch(
            world=previous.world,
            settings=previous.settings,
            edits=previous.edits[: self._applied],
            checkpoints=[checkpoint for checkpoint in previous.checkpoints if checkpoint.step <= step],
            end=step,
            at=step,
            exact_from=min(step, previous.exact_from),
            skill=[point for point in previous.skill if point.step <= step],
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
        self._unsaved_seconds = 0.0
        self._apply_due_edits()

    def _waits(self, index: int) -> bool:
        """Whether this edit is held back until the next step begins.

        An a′ that was chosen, or an outcome that was fixed, belongs to the coming step. So a branch made before
        that step is free of it.
        """
        step, _, edit = self.branch.edits[index]
        later = self.branch.edits[index + 1 : index + 2]
        is_last = not (later and later[0].step == step)
        return isinstance(edit, ChooseAfter | FixOutcome) and step < self.branch.end and is_last

    def _apply_due_edits(self, leaving: bool = False) -> None:
        edits = self.branch.edits
        while self._applied < len(edits) and edits[self._applied].step == self.process.steps:
            if self._waits(self._applied) and not leaving:
                return
            self.process.edit(edits[self._applied].edit)
            self._applied += 1
            self._chunk = _FIRST_CHUNK

    def _next_measured(self) -> int:
        if self.skill_meter is None or not self.skill_meter.applies_to(self.process):
            return FOREVER
        return next_measured(self.process.episodes)

    def _measure_skill(self) -> Work[None]:
        """The policy is copied before this step's edits, and played after them, when the run may be stopped."""
        assert self.skill_meter is not None
        points = self.branch.skill
        if self.process.steps not in map(_step, points):
            measuring = self.skill_meter.work(self.process)
            self._apply_due_edits()
            insort(points, (yield from measuring), key=_step)

    def _pace(self, steps: int, seconds: float) -> None:
        """Size the next chunk, and take a checkpoint when that costs about a hundredth of the work that it spares."""
        if steps == self._chunk:
            self._chunk = next_chunk(steps, seconds)
        self._unsaved_seconds += seconds
        if self.repeatable:
            is_due = self.process.steps >= self._step_after(1)
        else:
            is_due = self._unsaved_seconds >= _interval(self._size)
        if self.keeps_checkpoints and is_due:
            self._keep_checkpoint()

    def _step_after(self, intervals: float) -> int:
        """The step that lies so many intervals past the last checkpoint, by an estimate that no clock enters."""
        step, size = 0, self.branch.world.slots.nbytes
        if last := self._checkpoint_before(self.process.steps):
            step, size = last.step, last.size
        return step + ceil(intervals * _interval(size) / (_SECONDS_PER_UPDATE * self._updates_per_step))

    @property
    def _back_is_slow(self) -> bool:
        """Whether much would have to be replayed from the last checkpoint."""
        if self.repeatable:
            return self.process.steps > self._step_after(1 / 16)  # a step may cost many times the estimate
        return self._unsaved_seconds > SLOW_BACK_SECONDS

    @property
    def _updates_per_step(self) -> int:
        if not isinstance(learner := self.process, Learner):
            return 1
        return learner.algorithm.updates_per_step(learner.settings.options)

    @property
    def _margin(self) -> int:
        """How many steps before the end of a jump its checkpoint lies: fewer where a step is slow, as a network's."""
        return max(_LEAST_MARGIN, _CHECKPOINT_MARGIN // self._updates_per_step)

    def _keep_checkpoint_for_back(self) -> bool:
        """Take a checkpoint if much would have to be replayed without it, and say whether it was taken."""
        wanted = self.keeps_checkpoints and self._back_is_slow and self._unedited
        if wanted:
            self._keep_checkpoint()
        self._ready_for_back = True
        return wanted

    @property
    def _unedited(self) -> bool:
        """Whether a checkpoint could be taken now: no edit of this step has been applied."""
        step = self.process.steps
        edits = self.branch.edits[self._applied - 1 : self._applied]
        return step > self.branch.exact_from and not (edits and edits[-1].step == step)

    @property
    def _size(self) -> int:
        """The rough size of a checkpoint, in bytes."""
        return self.process.checkpoint_bytes

    def _keep_checkpoint(self) -> Checkpoint:
        self._unsaved_seconds = 0.0
        self._ready_for_back = False
        if here := [checkpoint for checkpoint in self.branch.checkpoints if checkpoint.step == self.process.steps]:
            return here[0]
        if self._size < BUDGET // 8:
            self._recent = self._recent[-2:]
        else:
            self._recent = []
        room = BUDGET - self._size
        if self.left:
            room -= self.left.size
        self.branch.thin(max(0, room), self._recent)  # first, so that a large one never stands twice
        self._recent.append(self.process.save())
        insort(self.branch.checkpoints, self._recent[-1], key=_step)
        return self._recent[-1]


def _interval(size: int) -> float:
    """The seconds of work between checkpoints of so many bytes."""
    return min(LONGEST_GAP, max(1.5 * CHUNK_SECONDS, size * SECONDS_PER_BYTE))


def _supersedes(edit: Edit, earlier: Edit) -> bool:
    """Whether an edit makes the one before it needless, as when a dragged slider sends many values."""
    if isinstance(edit, ChangeWorld) and isinstance(earlier, ChangeWorld):
        return edit.same_states and earlier.same_states
    return (
        isinstance(edit, Configure)
        and isinstance(earlier, Configure)
        and edit.changes.keys() == earlier.changes.keys()
        and all(SETTINGS[name].kind in (float, int) for name in edit.changes)
        and not any(isinstance(value, str) for value in edit.changes.values())
    )
