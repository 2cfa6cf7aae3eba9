"""A run's past, found by running it again, and one value's history."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.work import finish
from engine.errors import InputError
from engine.learning.learner import Learner, memory_rows
from engine.native import IS_COMPILED
from engine.process.base import Checkpoint, Goal, Process
from engine.process.snapshot import SkillPoint, WatchedEntry
from engine.timeline.skill import SkillMeter, next_measured
from engine.timeline.timeline import Branch, Timeline

_REPLAY_SECONDS = 0.04  # seconds of replay; the rest of a long run is read from its checkpoints
_READINGS_A_SECOND = 3000  # about half of what a replay can take, so that it has time left for the steps between them
_MAX_REPLAYED_STATES = 100_000
_MAX_POINTS = 2000
_SKILL_UPDATES = 20_000_000  # of replay, for a run whose skill was not measured as it learned
_MAX_SKILL_ENTRIES = 1_100_000  # a replay holds a second copy of the run


def past(
    branch: Branch, world: World, end: int, stride: Callable[[int], int], replay_seconds: float | None
) -> Iterator[Process | Checkpoint | None]:
    """A run's moments in this world before a step: replayed for so many seconds, if any, and then its checkpoints.

    A process is good only until the next is asked for. None is yielded where the caller may stop.
    """
    last = -1
    if replay_seconds is not None and not branch.exact_from:
        replay = Timeline(Branch(branch.world, branch.settings, branch.edits))
        replay.keeps_checkpoints = False
        deadline = time.thread_time() + replay_seconds
        while (step := replay.process.steps) < end and (step < 200 or time.thread_time() < deadline):
            if replay.process.world is world:
                last = step
                yield replay.process
            yield from replay.advance(Goal(steps=min(end, step + stride(step))))
    yield from (saved for saved in branch.checkpoints if last < saved.step < end and saved.world is world)


def history_of(timeline: Timeline, entry: int, seconds: float = _REPLAY_SECONDS) -> WatchedEntry:
    """An entry's value from the start of the run up to the present step; or its probability, if none is learned."""
    now = timeline.process
    of_policy = not now.settings.learns_values
    points = []
    replay_seconds = None
    if now.world.size <= _MAX_REPLAYED_STATES:
        replay_seconds = seconds
    spacing = now.steps // max(1, round(seconds * _READINGS_A_SECOND))

    def stride(step: int) -> int:
        """Spread the readings over the whole run. A stride grows by degrees, so none runs far past the deadline."""
        return 1 + max(step // 100, min(step // 4, spacing))

    for moment in past(timeline.branch, now.world, now.steps, stride, replay_seconds):
        if moment is not None:
            step = moment.step if isinstance(moment, Checkpoint) else moment.steps
            points.append((step, _reading(moment, entry, of_policy)))
    points.append((now.steps, _reading(now, entry, of_policy)))
    steps, values = np.array(points, float).T
    known = ~np.isnan(values)
    return WatchedEntry(entry, steps[known], values[known], of_policy)


def _reading(moment: Process | Checkpoint, entry: int, of_policy: bool) -> float:
    """The entry's value, or its probability. That is NaN where the algorithm of the time had no preferences."""
    if not of_policy:
        return moment.value(entry)
    if isinstance(moment, Learner):
        return moment.algorithm.probability(moment.memory.rows(), moment.world, entry)
    assert isinstance(moment, Checkpoint)
    return LEARNERS[moment.settings.algorithm].probability(memory_rows(moment), moment.world, entry)


def extended(watched: WatchedEntry, timeline: Timeline) -> WatchedEntry:
    """The same history, brought up to the step where the run now stands."""
    now = timeline.process
    if watched.of_policy == now.settings.learns_values:
        return history_of(timeline, watched.entry)
    kept = np.flatnonzero(watched.steps < timeline.process.steps)
    kept = kept[:: 1 + len(kept) // _MAX_POINTS]
    steps = np.append(watched.steps[kept], now.steps)
    values = np.append(watched.values[kept], _reading(now, watched.entry, watched.of_policy))
    known = ~np.isnan(values)
    return watched._replace(steps=steps[known], values=values[known])


def skill_of(branch: Branch, present: Process | None) -> list[SkillPoint]:
    """Measure a branch's past: its start by running it again, and the rest at its checkpoints and at the present.

    As plain Python that would take minutes, so only the present is measured.
    """
    if branch.settings.rule.plans:
        return []
    meter = SkillMeter()
    points = []
    if IS_COMPILED and branch.world.slots.size <= _MAX_SKILL_ENTRIES:
        replay = Timeline(Branch(branch.world, branch.settings, branch.edits))
        replay.keeps_checkpoints = False
        replay.skill_meter = meter
        process = replay.process
        if not branch.exact_from:
            cost = LEARNERS[branch.settings.algorithm].updates_per_step(branch.settings.options)
            with suppress(InputError):  # its values diverged there
                finish(replay.advance(Goal(steps=min(branch.end, _SKILL_UPDATES // cost))))
        points = replay.branch.skill
        for checkpoint in branch.checkpoints:
            if checkpoint.step > process.steps:
                due = next_measured(process.episodes)
                process.load(checkpoint)
                if process.episodes >= due and meter.applies_to(process):
                    points.append(meter.measure(process))
    measured = max((point.episodes for point in points), default=0)
    if present is not None and meter.applies_to(present) and present.episodes >= next_measured(measured):
        points.append(meter.measure(present))
    return points
