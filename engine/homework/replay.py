"""Learning from experience that is given. The one loop runs it, in a world that does as each row says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.inputs import ByState, NamedFeatures
from engine.core.mdp import Bools, Floats, Ints, Outcomes, World
from engine.core.work import Progress, finish, paced
from engine.errors import InputError
from engine.homework.records import StepRecords
from engine.homework.script import Script, StepLog, feeder_for
from engine.i18n import N_, tr, trn
from engine.learning.learner import Learner
from engine.learning.state import LogSize
from engine.native import IS_COMPILED
from engine.process.base import Goal
from engine.process.snapshot import Snapshot
from engine.settings import Settings
from engine.tables.exercise import TableSource, read_replay_input
from engine.tables.steps import Experience
from engine.values.feature_table import MAX_COLUMNS
from engine.worlds.tabular import PaddedOutcomes, TabularWorld, dynamics_of

_MAX_UPDATES = 1_000_000  # that are kept of all the steps together
_MAX_UNCOMPILED = 10_000  # steps; a shorter table is fed to the loop sooner than its feeder would be compiled
_CHUNK_UPDATES = 2000 if IS_COMPILED else 100  # between two chances to stop


class Replay:
    """`work` fills `records`, one for each step. `notes` holds what the user should be told beside the result."""

    def __init__(self, world: World, settings: Settings, steps: Sequence[Experience], q: Floats | None = None) -> None:
        if settings.rule.plans:
            raise InputError(tr("A planner does not learn from steps. Choose an algorithm that does."))
        if settings.representation.n_hidden:
            reason = tr("A network starts from random weights, so given steps have no one answer.")
            raise InputError(f"{reason} {tr('Choose Q-learning, on a table or with features.')}")
        if not (settings.representation.is_table or world.is_position_known()):
            reason = tr("These features see more than the state, which is all that a given step names.")
            raise InputError(
                f"{reason} {tr('Use no features, or give the steps with no world and a file of features.')}"
            )
        self.world = world
        self.settings = settings
        self.steps = steps
        self.starting_q = world.starting_q(settings.initial_q) if q is None else q
        self.notes: list[str] = []
        self._seen_world: World | None = None  # the other reading of a table with no world
        self._scripted = _ScriptedWorld.of(world, self.starting_q, steps)
        log_size = _log_size(settings, len(steps), world.n_actions)
        self._learner = Learner(self._scripted, settings, log_size)
        self.records = StepRecords(Learner(self._scripted, settings, log_size))

    @classmethod
    def of(
        cls,
        table: TableSource,
        world: World | None = None,
        changes: Mapping[str, object] | None = None,
        q: TableSource | None = None,
        actions: str = "all",
    ) -> Self:
        """Read and check a table of steps, and perhaps a starting Q. A `str` is a table's text, not a file's name."""
        exercise = read_replay_input(table, world=world, changes=changes, q=q, actions=actions)
        replay = cls(exercise.world, exercise.settings, exercise.steps, exercise.q)
        replay.notes += exercise.notes
        if q is not None and LEARNERS[exercise.settings.algorithm].has_preferences:
            note = N_("The starting table sets only V. The preferences start from the world's policy, or else at 0.")
            replay.notes.append(tr(note))
        if exercise.settings.uses_features and LEARNERS[exercise.settings.algorithm].waits_for_episode_end:
            note = N_("An episode's updates go from its last step to its first, and each starts from the new weights.")
            replay.notes.append(tr(note))
        replay._seen_world = exercise.seen_world
        return replay

    def work(self) -> Progress:
        """Apply the steps in short chunks, yielding the share that is done. To stop, drop the iterator."""
        return paced(self._apply_and_compare())

    def _apply_and_compare(self) -> Progress:
        yield from self._step_by_step()
        if self._seen_world is not None:
            yield from self._note_other_reading(self._seen_world)
            self._seen_world = None

    def _note_other_reading(self, seen_world: World) -> Progress:
        """Tell the user if `--actions seen` gives other numbers."""
        q = np.where(seen_world.available, self.starting_q, np.nan)
        other = type(self)(seen_world, self.settings, self.steps, q)
        for _ in other._step_by_step():
            yield 1.0
        if _have_same_numbers(self, other):
            return
        finding = tr("Each state is given every action named. With only those seen in it, the numbers differ.")
        advice = tr(
            'For that reading, give --actions seen (in Python, actions="seen"; in the window, "{choice}").',
            choice=tr("No world: only the actions seen"),
        )
        self.notes.append(f"{finding} {advice}")

    def _set_values(self, values: Floats) -> None:
        """Set V in every state that is not terminal."""
        for state in np.flatnonzero(self.world.available.any(axis=1)).tolist():
            self._learner.values.set_value(state, 0, values[state])

    def _step_by_step(self) -> Progress:
        learner = self._learner
        script = Script.of(self.steps, self.world, learner)
        feed = feeder_for(learner.loop, is_compiled=len(self.steps) > _MAX_UNCOMPILED)
        cost = learner.algorithm.updates_per_step(self.settings.options)
        log = StepLog.empty(learner, n_steps=max(1, min(_CHUNK_UPDATES // cost, len(self.steps) // 20)))
        while learner.steps < len(self.steps):
            if learner.run["stable_for"] >= script.until_stable:
                note = trn(
                    "The policy is stable after {count} step, so the rest were left out.",
                    "The policy is stable after {count} steps, so the rest were left out.",
                    len(self.records),
                )
                self.notes.append(note)
                return
            if learner.run["diverged"]:
                learner.advance(Goal(steps=learner.steps + 1))  # which refuses, and says why
            taken = feed(learner.agent, learner.memory, self._scripted.dynamics, script, log)
            self.records.add(log.head(taken))
            yield len(self.records) / len(self.steps)

    def finish(self) -> Self:
        finish(self.work())
        return self

    def snapshot(self) -> Snapshot:
        """What has been learned so far. No next step is drawn, so the agent stands nowhere."""
        snapshot = replace(self._learner.snapshot(), memory=self._learner.memory.rows())
        return replace(snapshot, world=self.world, position=None, state=None, action=None, reason=None)


def replay(
    table: TableSource,
    world: World | None = None,
    changes: Mapping[str, object] | None = None,
    q: TableSource | None = None,
    actions: str = "all",
) -> Replay:
    """`Replay.of`, carried to its end."""
    return Replay.of(table, world=world, changes=changes, q=q, actions=actions).finish()


def _have_same_numbers(first: Replay, second: Replay) -> bool:
    """Whether two replays agree in every update, in V, and in Q wherever both have the action."""
    ours = first.snapshot()
    theirs = second.snapshot()
    shared = first.world.available & second.world.available
    same_table = np.array_equal(ours.values, theirs.values) and np.array_equal(ours.q[shared], theirs.q[shared])
    return same_table and np.array_equal(first.records.numbers(), second.records.numbers(), equal_nan=True)


@dataclass(eq=False, kw_only=True)
class _ScriptedWorld(TabularWorld):
    """A world's states and actions, with one outcome for each entry, which is rewritten before each step."""

    original: World
    q: Floats
    met: Bools  # by state

    @classmethod
    def of(cls, world: World, q: Floats, steps: Sequence[Experience]) -> "_ScriptedWorld":
        size = world.slots.size
        table = Outcomes(
            first=np.arange(size + 1),
            probability=np.ones(size),
            next_state=np.full(size, world.end),
            reward=np.zeros(size),
            reward_sd=None,
            starts=np.array([steps[0].state]),
            start_probability=np.ones(1),
        )
        met = np.zeros(world.size + 1, bool)
        met[[state for step in steps for state in (step.state, step.next_state)]] = True
        return cls(
            states=world.states,
            actions=world.actions,
            slots=world.slots,
            has_actions=world.has_actions,
            initial_policy=world.initial_policy,
            table=table,
            initial_q=world.initial_q,
            original=world,
            q=q,
            met=met[:-1],
        )

    @cached_property
    def dynamics(self) -> PaddedOutcomes:
        dynamics = dynamics_of(self.outcomes)
        assert isinstance(dynamics, PaddedOutcomes)
        return dynamics

    def starting_q(self, everywhere: float | None = None, out: Floats | None = None) -> Floats:
        return np.positive(self.q, out=out)  # a copy

    @property
    def may_be_met(self) -> Bools:
        return self.met

    def coordinates(self) -> Ints | None:
        return self.original.coordinates()

    def move_features(self, on_v: bool) -> NamedFeatures:
        features = self.original.move_features(on_v)
        return features._replace(compiled=ByState(features.compiled))


def _log_size(settings: Settings, n_steps: int, n_actions: int) -> LogSize:
    """Room for every delayed update; and for every other one, unless the table is very long."""
    algorithm = LEARNERS[settings.algorithm]
    per_visit = algorithm.updates_per_visit(n_actions)
    if algorithm.delays_updates:
        return LogSize(updates=n_steps * per_visit, weights=min(n_steps * MAX_COLUMNS, _MAX_UPDATES))
    return LogSize(
        updates=min(n_steps + per_visit + algorithm.updates_per_step(settings.options), _MAX_UPDATES // n_steps)
    )
