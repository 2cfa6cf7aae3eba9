"""The log of a run's updates, found by running the past again."""

from engine.algorithms.registry import LEARNERS
from engine.commands import ChangeWorld
from engine.core.records import StepRecord
from engine.core.work import Progress, finish, paced
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.learner import Learner
from engine.learning.state import USUAL_LOG, LogSize
from engine.process.base import Goal
from engine.timeline.timeline import Timeline

LOG_LENGTH = 1000


def recent_steps(timeline: Timeline, most: int = LOG_LENGTH) -> list[StepRecord]:
    """The last `most` steps up to the present step. See `gather_steps`."""
    steps: list[StepRecord] = []
    finish(gather_steps(timeline, steps, most))
    return steps


def gather_steps(timeline: Timeline, steps: list[StepRecord], most: int = LOG_LENGTH) -> Progress:
    """Append the last `most` steps up to the present step, in short chunks. The run itself is not touched.

    The log starts no earlier than the last change of world, so the present world names all that is in it.
    """
    branch = timeline.branch.copy()
    now = timeline.process.steps
    settings = timeline.process.settings
    if settings.rule.plans:
        raise InputError(tr("A planner takes no steps, so it has no log of updates."))
    changes = (logged.step for logged in branch.edits if isinstance(logged.edit, ChangeWorld) and logged.step <= now)
    first = max(0, now - most, branch.exact_from, *changes)
    log_size = USUAL_LOG
    if LEARNERS[settings.algorithm].delays_updates:  # one step may then make the updates of all the rows
        log_size = LogSize(updates=max(log_size.updates, most))
    learner = Learner(branch.world, branch.settings, log_size)
    for logged in branch.edits:
        if logged.step == 0:
            learner.edit(logged.edit)
    replay = Timeline(branch, learner)
    replay.keeps_checkpoints = False
    yield from replay.seek(first)

    def step_by_step() -> Progress:
        for step in range(first + 1, now + 1):
            yield from replay.advance(Goal(steps=step))
            if record := learner.last_step():
                steps.append(record)
            yield (step - first) / (now - first)

    yield from paced(step_by_step())
