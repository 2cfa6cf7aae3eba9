"""One value's history, found by running the past again."""

import time

import numpy as np

from engine.process import Goal
from engine.snapshot import Watched
from engine.timeline import Branch, Timeline

_PATIENCE = 0.04  # seconds of replay; the rest of a long run is read from its checkpoints
_MOST_REPLAYED_STATES = 100_000
_MOST_POINTS = 2000


def history_of(timeline: Timeline, entry: int) -> Watched:
    branch, now, points = timeline.branch, timeline.process, []
    if now.world.size <= _MOST_REPLAYED_STATES and not branch.exact_from:
        again = Timeline(Branch(branch.world, branch.settings, branch.edits))
        again.keeps_checkpoints, deadline = False, time.perf_counter() + _PATIENCE
        while (step := again.process.steps) < now.steps and (step < 200 or time.perf_counter() < deadline):
            if again.process.world is now.world:
                points.append((step, again.process.value(entry)))
            for _ in again.advance(Goal(steps=min(now.steps, step + 1 + step // 100))):
                pass
    for checkpoint in branch.checkpoints:
        if (points[-1][0] if points else -1) < checkpoint.step < now.steps and checkpoint.world is now.world:
            on_v = checkpoint.settings.rule.predicts
            value = checkpoint.arrays["values"][entry // now.world.width] if on_v else checkpoint.arrays["q"][entry]
            points.append((checkpoint.step, float(value)))
    return Watched(entry, *np.array([*points, (now.steps, now.value(entry))], float).T)


def extended(watched: Watched, timeline: Timeline) -> Watched:
    """The same history, brought up to the step where the run now stands."""
    now, past = timeline.process, np.flatnonzero(watched.steps < timeline.process.steps)
    past = past[:: 1 + len(past) // _MOST_POINTS]
    steps, values = np.append(watched.steps[past], now.steps), np.append(watched.values[past], now.value(watched.entry))
    return Watched(watched.entry, steps, values)
