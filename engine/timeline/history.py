"""A run's past, found by running it again, and one value's history."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from engine.core.mdp import World
from engine.process.base import Checkpoint, Goal, Process
from engine.process.snapshot import WatchedEntry
from engine.timeline.timeline import Branch, Timeline

_PATIENCE = 0.04  # seconds of replay; the rest of a long run is read from its checkpoints
_MAX_REPLAYED_STATES = 100_000
_MAX_POINTS = 2000


def past(
    branch: Branch, world: World, end: int, stride: Callable[[int], int], patience: float | None
) -> Iterator[Process | Checkpoint | None]:
    """A run's moments in this world before a step: replayed for so many seconds, if any, and then its checkpoints.

    A process is good only until the next is asked for. None is a chance to stop.
    """
    last = -1
    if patience is not None and not branch.exact_from:
        again = Timeline(Branch(branch.world, branch.settings, branch.edits))
        again.keeps_checkpoints = False
        deadline = time.perf_counter() + patience
        while (step := again.process.steps) < end and (step < 200 or time.perf_counter() < deadline):
            if again.process.world is world:
                last = step
                yield again.process
            yield from again.advance(Goal(steps=min(end, step + stride(step))))
    yield from (saved for saved in branch.checkpoints if last < saved.step < end and saved.world is world)


def history_of(timeline: Timeline, entry: int) -> WatchedEntry:
    now = timeline.process
    points = []
    patience = _PATIENCE if now.world.size <= _MAX_REPLAYED_STATES else None
    for moment in past(timeline.branch, now.world, now.steps, lambda step: 1 + step // 100, patience):
        if isinstance(moment, Checkpoint):
            points.append((moment.step, moment.value(entry)))
        elif moment is not None:
            points.append((moment.steps, moment.value(entry)))
    return WatchedEntry(entry, *np.array([*points, (now.steps, now.value(entry))], float).T)


def extended(watched: WatchedEntry, timeline: Timeline) -> WatchedEntry:
    """The same history, brought up to the step where the run now stands."""
    now = timeline.process
    kept = np.flatnonzero(watched.steps < timeline.process.steps)
    kept = kept[:: 1 + len(kept) // _MAX_POINTS]
    steps = np.append(watched.steps[kept], now.steps)
    values = np.append(watched.values[kept], now.value(watched.entry))
    return WatchedEntry(watched.entry, steps, values)
