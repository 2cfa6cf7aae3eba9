"""The log of a run's updates, found by running the past again."""

from collections.abc import Sequence
from dataclasses import replace

from engine.commands import ChangeWorld
from engine.core.records import Update
from engine.core.work import Progress, finish, paced
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.learner import ECHOES, Learner
from engine.process.base import Goal
from engine.timeline.timeline import Timeline

LOG_LENGTH = 1000


def recent_updates(timeline: Timeline, most: int = LOG_LENGTH) -> list[Update]:
    updates: list[Update] = []
    finish(gather_updates(timeline, updates, most))
    return updates


def gather_updates(timeline: Timeline, updates: list[Update], most: int = LOG_LENGTH) -> Progress:
    """Append the last `most` updates up to the present step, in short chunks. The run itself is not touched.

    The log starts no earlier than the last change of world, so the present world names all that is in it.
    """
    branch = timeline.branch.copy()
    now = timeline.process.steps
    settings = timeline.process.settings
    if settings.rule.plans:
        raise InputError(tr("A planner takes no steps, so it has no log of updates."))
    changes = (logged.step for logged in branch.edits if isinstance(logged.edit, ChangeWorld) and logged.step <= now)
    first = max(0, now - most, branch.exact_from, *changes)
    learner = Learner(branch.world, branch.settings, echoes=ECHOES if settings.rule.traced else max(ECHOES, most))
    for logged in branch.edits:
        if logged.step == 0:
            learner.edit(logged.edit)
    again = Timeline(branch, learner)
    again.keeps_checkpoints = False
    yield from again.seek(first)

    def step_by_step() -> Progress:
        for step in range(first + 1, now + 1):
            yield from again.advance(Goal(steps=step))
            if update := learner.last_update():
                updates.append(update)
            yield (step - first) / (now - first)

    yield from paced(step_by_step())


def with_returns(updates: Sequence[Update]) -> list[Update]:
    """The same updates as a table shows them: each Monte Carlo return stands on the row of its first visit.

    Rows that learn nothing (a later visit, or an episode that is not all there) have no target.
    """
    rows = list(updates)
    first_visits: dict[tuple[int, int], int] | None = None
    for index, update in enumerate(updates):
        if update.target is not None:
            first_visits = None
            continue
        if update.episode_steps == 1 or (index and update.state != updates[index - 1].next_state):
            first_visits = {}
        rows[index] = replace(update, new=update.old, echoes=(), echo_count=0)
        if first_visits is not None:
            first_visits.setdefault((update.state, 0 if update.rule.predicts else update.action), index)
            for echo in update.echoes:
                if (at := first_visits.get((echo.state, echo.action))) is not None:
                    rows[at] = replace(rows[at], old=echo.old, target=echo.target, new=echo.new, alpha=echo.weight)
    return rows
