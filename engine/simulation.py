"""A run that takes commands and gives snapshots. The window, the command line and notebooks all go through it."""

from dataclasses import replace
from typing import Any

from engine import commands
from engine.commands import Command
from engine.core.layout import FOREVER
from engine.core.mdp import World
from engine.core.work import Progress, Stopping, Work, finish
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.learner import Learner
from engine.process.base import Goal, Process
from engine.process.snapshot import History, Snapshot, WatchedEntry
from engine.settings import STABILITY_UNKNOWN, Settings, checked, entailed, settings_for, with_files_read
from engine.timeline import history
from engine.timeline.skill import SkillMeter
from engine.timeline.timeline import Branch, Timeline
from engine.worlds import Source, as_world
from engine.worlds.gym_object import Environment


class Simulation:
    """A run of a learner or a planner. It takes the commands of `engine.commands`, and gives snapshots.

    Args:
        timeline: The run's history. `Simulation.of` begins a new one.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._watched: WatchedEntry | None = None
        self._watched_world: World | None = None
        self._focus: tuple[int, int] | None = None

    @classmethod
    def of(cls, world: Source | Environment, **settings: Any) -> "Simulation":
        """Begin a new run.

        Args:
            world: A built-in name, a world file, `gym:ID` or a `World`.
            **settings: The algorithm and its settings, such as `alpha=0.5`. The rest are the world's.

        Raises:
            InputError: The world cannot be opened, or a setting is unknown or out of range.
        """
        world = as_world(world)
        return cls.begun(world, settings_for(world, with_files_read(settings)))

    @classmethod
    def begun(cls, world: World, settings: Settings) -> "Simulation":
        """A new run in a world that is already open, with exactly these settings."""
        return cls(Timeline(Branch(world.for_seed(settings.seed), settings)))

    @property
    def process(self) -> Process:
        """The learner or the planner."""
        return self.timeline.process

    @property
    def world(self) -> World:
        """The world at the present step."""
        return self.process.world

    @property
    def settings(self) -> Settings:
        """The settings at the present step, as they were set, before any decay."""
        return self.process.settings

    def measure_skill(self) -> None:
        """From now on, evaluate the agent as it learns, for the snapshots' `history.skill`. The run is the same.

        A run that has learned without being measured gets the points of its past too.
        """
        self.timeline.skill_meter = SkillMeter()
        for branch in (self.timeline.branch, self.timeline.left):
            if branch is not None and branch.end and not branch.skill:
                branch.skill = history.skill_of(branch, self.process if branch is self.timeline.branch else None)

    def apply(self, command: Command) -> Snapshot:
        """Carry out a command to its end, and return the snapshot after it.

        Raises:
            InputError: The command is not possible here. An edit that is refused changes nothing.
        """
        self.do(command)
        return self.snapshot()

    def do(self, command: Command) -> None:
        """Carry out a command as `apply` does, without making a snapshot."""
        finish(self.work(command))

    def work(self, command: Command) -> Progress:
        """Carry out a command in short chunks.

        Between chunks the simulation may be read and edited. To stop it, drop the iterator. Or throw `Stopping`
        into it, which may take a few more steps, but keeps the first Back quick in a large world.

        Yields:
            The share that is done, from 0 to 1, or None where that is not known.

        Raises:
            InputError: The command is not possible here.
        """
        before = self.process.steps
        timeline = self.timeline
        match command:
            case commands.Advance():
                yield from self._advance(command)
            case commands.FinishPhase():
                yield from self._finish_phase()
            case commands.Back(steps):
                yield from self._seek(before - steps)
            case commands.Seek(step):
                yield from self._seek(step)
            case commands.Reset():
                timeline.restart(self.world, self.settings)
            case commands.Begin(world, settings):
                timeline.restart(world, settings)
            case commands.ChangeWorld(world) if self.settings.horizon:
                timeline.restart(world, self.settings)
            case commands.Return():
                yield from timeline.swap()
            case commands.Watch(entry):
                self._watch(entry)
            case commands.Focus(places):
                self._focus = places
            case commands.Configure(changes):
                self._configure(checked(changes))
            case commands.Choose(action):
                yield from self._choose(action)
            case _:
                timeline.edit(command)
        if self._watched and (self.process.steps > before + 1 or isinstance(command, commands.Return)):
            if self.world is self._watched_world:
                self._watch(self._watched.entry)
            else:
                self._watch(None)

    def snapshot(self, whole: bool = False) -> Snapshot:
        """The run as it stands. The snapshot never changes afterwards.

        Args:
            whole: Hold every state. Otherwise it holds those that the world's picture shows, which in Cat & Mouse
                are only some.
        """
        branch = self.timeline.branch
        left = self.timeline.left
        if self._watched and self.world is self._watched_world:
            self._watched = history.extended(self._watched, self.timeline)
        else:
            self._watched = None
        past = History(
            end=branch.end,
            edits=tuple(branch.edits),
            left=left.end if left else None,
            watched=self._watched,
            skill=tuple(point for point in branch.skill if point.step <= self.process.steps),
        )
        snapshot = self.process.snapshot() if whole else self._snapshot_on_show()
        if isinstance(learner := self.process, Learner) and learner.algorithm.result_names:
            if whole:
                snapshot = replace(snapshot, memory=learner.memory.rows())
            elif self._watched and snapshot.memory:
                snapshot = replace(snapshot, memory=learner.algorithm.rows_to_show(learner.memory, self._watched.entry))
        if snapshot.last_step is not None and past.is_recorded(snapshot.last_step.number):
            snapshot = replace(snapshot, last_step=replace(snapshot.last_step, recorded=True))
        return replace(snapshot, history=past, focus=self._focus)

    def _snapshot_on_show(self) -> Snapshot:
        if self._focus and not self.world.has_focus(self._focus):
            self._focus = None
        return self.process.snapshot_on_show(self.process.position, self._focus)

    def goals(self, command: commands.Advance) -> list[Goal]:
        """The counts that an advance from here has to reach, one after the other."""
        episodes = self.process.episodes
        goal = Goal(_after(self.process.steps, command.steps), _after(episodes, command.episodes))
        if command.stable is None:
            return [goal]
        if not self.settings.tracks_stability:
            raise InputError(tr(STABILITY_UNKNOWN))
        # Episodes that were stable before the command do not count.
        first = goal._replace(episodes=min(goal.episodes, episodes + command.stable))
        return [first, goal._replace(stable=command.stable)]

    def _advance(self, command: commands.Advance) -> Progress:
        steps = self.process.steps
        episodes = self.process.episodes
        for part in self.goals(command):
            for _ in self.timeline.jump(part):
                try:
                    yield command.share_done(self.process.steps - steps, self.process.episodes - episodes)
                except Stopping:
                    self.timeline.end_jump_early(part)
                    raise

    def _finish_phase(self) -> Work[None]:
        phase = self.process.phase
        while phase and self.process.phase == phase:
            yield from self.timeline.advance(Goal(episodes=self.process.episodes + 1))
            yield

    def _seek(self, step: int) -> Progress:
        start = None
        for _ in self.timeline.seek(step):
            if start is None:
                start = self.process.steps
            yield (self.process.steps - start) / max(1, step - start)

    def _configure(self, changes: dict[str, Any]) -> None:
        if self.settings.restarting(changes):
            self.timeline.restart(
                self.world, self.settings.changed(entailed(self.world, self.settings, changes) | changes)
            )
        elif changes:
            self.timeline.edit(commands.Configure(changes))

    def _choose(self, action: int) -> Progress:
        """SARSA's a′ is the action really taken, so choosing another means doing the last update again with it."""
        learner = self.process
        timeline = self.timeline
        step = self.process.steps
        if not (isinstance(learner, Learner) and learner.bound_to_action and step > timeline.branch.exact_from):
            timeline.edit(commands.Choose(action))
        elif action != learner.run["action"]:
            self.world.check_entry(learner.state, action)
            later = [logged.edit for logged in timeline.branch.edits if logged.step == step]
            at_end = step == timeline.branch.end
            yield from self._seek(step - 1)
            timeline.edit(commands.ChooseAfter(action), keep_future=not at_end)
            yield from timeline.advance(Goal(steps=step))
            for edit in later:
                if not isinstance(edit, commands.ChooseAfter):
                    timeline.edit(edit)

    def _watch(self, entry: int | None) -> None:
        if entry is None:
            self._watched = None
        else:
            self.world.check_entry(*divmod(entry, self.world.n_actions))
            self._watched = history.history_of(self.timeline, entry)
        self._watched_world = self.world


def _after(count: int, more: int | None) -> int:
    if more is None:
        return FOREVER
    return min(FOREVER, count + more)
