"""Learning from experience that is given. The one loop runs it, in a world that does as each row says."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.commands import Choose, ChooseAfter, Place
from engine.core.mdp import Floats, Outcomes, TableWorld, World
from engine.core.reading import LARGEST_FILE, read_text
from engine.core.records import FOREVER, Update
from engine.core.work import Progress, finish, paced
from engine.errors import InputError, located
from engine.i18n import tr, trn
from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.process.snapshot import Snapshot
from engine.settings import Settings
from engine.tables.misnamed import doubtful_names
from engine.tables.q_table import LARGEST_Q_FILE, read_q, starting_q
from engine.tables.steps import Experience, disagreement, experience_of, read_steps, world_named

TableSource = str | Path  # a table's text, or its file
_MAX_ECHOES = 1_000_000  # over all the updates
_MAX_COMPARED = 2000  # rows that are compared with the world's own outcomes


class Replay:
    """`work` fills `updates`, one for each step. `notes` holds what the user should be told beside the result."""

    def __init__(self, world: World, settings: Settings, steps: Sequence[Experience], q: Floats | None = None) -> None:
        if settings.rule.plans:
            raise InputError(tr("A planner does not learn from steps. Choose an algorithm that does."))
        self.world = world
        self.settings = settings
        self.steps = steps
        self.starting_q = world.starting_q(settings.initial_q) if q is None else q
        self.updates: list[Update] = []
        self.notes: list[str] = []
        stage = _Stage.of(world, self.starting_q, steps[0].state)
        self._learner = Learner(stage, settings, echoes=_room_for_echoes(settings, len(steps)))

    @classmethod
    def of(
        cls,
        table: TableSource,
        world: World | None = None,
        changes: Mapping[str, object] | None = None,
        q: TableSource | None = None,
    ) -> "Replay":
        """Read and check a table of steps, and perhaps a starting Q. A `str` is a table's text, not a file's name."""
        with _naming(q):
            given = [] if q is None else read_q(_text(q, LARGEST_Q_FILE))
        with _naming(table):
            written = read_steps(_text(table, LARGEST_FILE))
            doubts = [] if world else doubtful_names(written, given)
            world = world or world_named(written, (cell.state for cell in given), (cell.action for cell in given))
        settings = world.settings(changes)
        with _naming(table):
            steps = experience_of(written, world, settings.rule.needs_next_action)
        with _naming(q):
            first_q = starting_q(given, world, world.starting_q(settings.initial_q))
        replay = cls(world, settings, steps, first_q)
        replay.notes += doubts
        for row, step in zip(written[:_MAX_COMPARED], steps, strict=False):
            if doubt := disagreement(step, world):
                replay.notes.append(f"{row.place}: {doubt} " + tr("The table is followed as it stands."))
                break
        return replay

    def work(self) -> Progress:
        """Apply the steps in short chunks, yielding the share that is done. To stop, drop the iterator."""
        return paced(self._step_by_step())

    def _step_by_step(self) -> Progress:
        for step in self.steps[len(self.updates) :]:
            if self._learner.run["stable_for"] >= (self.settings.until_stable or FOREVER):
                note = trn(
                    "The policy is stable after {count} step, so the rest were left out.",
                    "The policy is stable after {count} steps, so the rest were left out.",
                    len(self.updates),
                )
                self.notes.append(note)
                return
            self._take(step)
            yield len(self.updates) / len(self.steps)

    def finish(self) -> "Replay":
        finish(self.work())
        return self

    def snapshot(self) -> Snapshot:
        """What has been learned so far. No next step is drawn, so the agent stands nowhere."""
        return replace(self._learner.snapshot(), world=self.world, position=None, state=None, action=None, reason=None)

    def _take(self, step: Experience) -> None:
        learner = self._learner
        run = self._learner.run
        entry = step.state * self.world.n_actions + step.action
        learner.dynamics.next_states[entry] = step.next_state
        learner.dynamics.rewards[entry] = step.reward
        if run["episode_steps"] == 0:
            learner.edit(Place(step.state))
        learner.edit(Choose(step.action))
        if step.next_action is not None and self.settings.rule.needs_next_action:
            learner.edit(ChooseAfter(step.next_action))
        # The last row leaves its episode unfinished, but Monte Carlo would then learn nothing from that episode.
        unfinished = learner.steps + 1 == len(self.steps) and not self.settings.rule.by_return
        breaks_off = not (step.goes_on or unfinished)
        run["max_steps"] = run["episode_steps"] + 1 if breaks_off else self.world.max_steps or FOREVER // 2
        learner.advance(Goal(steps=learner.steps + 1))
        update = learner.last_update()
        assert update is not None
        self.updates.append(update)


def replay(
    table: TableSource,
    world: World | None = None,
    changes: Mapping[str, object] | None = None,
    q: TableSource | None = None,
) -> Replay:
    """`Replay.of`, carried to its end."""
    return Replay.of(table, world, changes, q).finish()


@dataclass(eq=False, kw_only=True)
class _Stage(TableWorld):
    """A world's states and actions, with one outcome for each entry, which is rewritten before each step."""

    q: Floats

    @classmethod
    def of(cls, world: World, q: Floats, start: int) -> "_Stage":
        size = world.slots.size
        table = Outcomes(
            np.arange(size + 1),
            np.ones(size),
            np.full(size, world.end),
            np.zeros(size),
            None,
            np.array([start]),
            np.ones(1),
        )
        return cls(
            states=world.states,
            actions=world.actions,
            slots=world.slots,
            initial_policy=world.initial_policy,
            table=table,
            q=q,
        )

    def starting_q(self, everywhere: float | None = None, out: Floats | None = None) -> Floats:
        return np.positive(self.q, out=out)  # a copy


def _room_for_echoes(settings: Settings, steps: int) -> int:
    """Enough for every return; and for every trace or imagined step, unless the table is very long."""
    if settings.rule.traced or settings.rule.imagines:
        return min(steps + settings.planning_steps, _MAX_ECHOES // steps)
    return steps


def _text(source: TableSource, largest: int) -> str:
    return read_text(source, largest) if isinstance(source, Path) else source


def _naming(source: TableSource | None) -> AbstractContextManager[None]:
    return located(source) if isinstance(source, Path) else nullcontext()
