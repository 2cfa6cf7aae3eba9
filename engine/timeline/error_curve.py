"""How far a run has been from the truth, step by step."""

import numpy as np

from engine.core.mdp import Floats
from engine.core.work import Work
from engine.planning.accuracy import root_mean_square
from engine.planning.truth import Truth
from engine.process.base import Checkpoint
from engine.timeline.history import past
from engine.timeline.timeline import Branch

_REPLAY_SECONDS = 0.5  # seconds of replay
_POINTS = 150
_MAX_REPLAYED_ENTRIES = 400_000  # a replay holds a second copy of the run


def error_curve(branch: Branch, now: Checkpoint, truth: Truth) -> Work[Floats]:
    """Rows of a step and its RMS error, up to `now`. The past is measured against the present truth."""
    points = []
    stride = max(1, now.step // _POINTS)
    replay_seconds = None
    if now.world.slots.size <= _MAX_REPLAYED_ENTRIES:
        replay_seconds = _REPLAY_SECONDS
    for moment in past(branch, now.world, now.step, lambda step: min(stride, 1 + step // 2), replay_seconds):
        if moment is not None:
            saved = moment if isinstance(moment, Checkpoint) else moment.save()
            points.append((saved.step, _error(saved, truth, now.settings.rule.learns_v)))
        yield
    return np.array([*points, (now.step, _error(now, truth, now.settings.rule.learns_v))], float)


def _error(saved: Checkpoint, truth: Truth, on_v: bool) -> float:
    """A checkpoint's RMS error: of V if `on_v`, even if the run was learning Q then."""
    if on_v:
        return root_mean_square((saved.values() - truth.target.values)[~saved.world.terminal])
    return root_mean_square(saved.q() - truth.target.q)
