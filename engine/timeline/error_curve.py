"""How far a run has been from the truth, step by step."""

import numpy as np

from engine.core.mdp import Floats
from engine.core.policy_arrays import max_q
from engine.core.work import Work
from engine.planning.judgement import root_mean_square
from engine.planning.truth import Truth
from engine.process.base import Checkpoint
from engine.timeline.history import past
from engine.timeline.timeline import Branch

_PATIENCE = 0.5  # seconds of replay
_POINTS = 150
_MAX_REPLAYED_ENTRIES = 400_000  # a replay holds a second copy of the run


def error_curve(branch: Branch, now: Checkpoint, truth: Truth) -> Work[Floats]:
    """Rows of a step and its RMS error, up to `now`. The past is judged by the present truth."""
    points = []
    stride = max(1, now.step // _POINTS)
    patience = _PATIENCE if now.world.slots.size <= _MAX_REPLAYED_ENTRIES else None
    for moment in past(branch, now.world, now.step, lambda step: min(stride, 1 + step // 2), patience):
        if moment is not None:
            saved = moment if isinstance(moment, Checkpoint) else moment.save()
            points.append((saved.step, _error(saved, truth, now.settings.rule.predicts)))
        yield
    return np.array([*points, (now.step, _error(now, truth, now.settings.rule.predicts))], float)


def _error(saved: Checkpoint, truth: Truth, on_v: bool) -> float:
    world = saved.world
    target = truth.target
    q = saved.arrays["q"].ravel()[: target.q.size].reshape(target.q.shape)
    if not on_v:
        return root_mean_square(q - target.q)
    learned = saved.settings.rule.predicts  # the run may have begun under a rule that learns Q
    values = saved.arrays["values"][: world.size] if learned else max_q(np.where(world.available, q, np.nan))
    return root_mean_square((values - target.values)[~world.terminal])
