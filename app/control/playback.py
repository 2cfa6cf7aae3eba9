"""What Step, Back, Jump, Play, Stop and Reset do, to one session or to several in lockstep."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from app.control.view_state import GLIDE_MS, TRAVEL_MS, ViewState
from app.control.worker import Job
from engine import commands
from engine.algorithms.registry import LEARNERS
from engine.commands import Advance, Command
from engine.errors import InputError
from engine.explain.cycle import stages_of
from engine.explain.weights import asks_for_error
from engine.formula.pseudo_code import Stage
from engine.process.planning_progress import IMPROVE
from engine.process.snapshot import Snapshot

FULL_SPEED = 100  # the end of the speed slider; before it, each 16 is ten times as many steps a second
STABLE_EPISODES = 50  # for "until stable", where the settings name no other number
_LOCKSTEP_STEPS = 1_000_000  # sent at a time at full speed to several sessions, so that they do not drift apart
_SLOWEST = 0.7  # steps a second
_CATCH_UP_MS = 100  # the most lost time that Play makes up for


def speed_for(steps_per_second: float) -> int:
    """The place on the speed slider that is nearest to a pace."""
    return round(16 * math.log10(steps_per_second / _SLOWEST))


class Playback(QObject):
    """Turns the Run menu's actions into commands for its sessions."""

    running_changed = Signal()
    accepted = Signal()  # a command has gone through since the last refusal, which is therefore out of date
    jumped = Signal(object)  # the Advance of a jump that has run to its end

    def __init__(self, view_states: Sequence[ViewState], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.view_states = view_states
        self.sessions = [view_state.session for view_state in view_states]
        # The first stands for all, where only one is read.
        self.view_state = view_states[0]
        self.session = self.sessions[0]
        self.step_size = "step"  # or "stage", or "episode"
        self.quiz = False
        self.jump_length = 100
        self.jump_unit = "episodes"  # or "steps"
        self.playing = False
        self._speed = 6
        self._long_tickets: list[int] = []  # of the jump under way, by session
        self._seeking = False
        self._play_timer = QTimer(self)
        self._play_timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._play_timer.timeout.connect(self._play_tick)
        self._since_tick = QElapsedTimer()
        self._steps_owed = 0.0
        self._was_running = (False, False)
        self._refusal: object = None  # the token of the last one, until a later command has gone through
        for session in self.sessions:
            session.busy_changed.connect(self._check_running)
            session.refused.connect(self._note_refusal)
            session.crashed.connect(self.stop_playing)

    @property
    def running(self) -> bool:
        """Whether a jump, play or a long rewind is under way."""
        return self.playing or self._under_way(self._long_tickets)

    def _under_way(self, tickets: Sequence[int]) -> bool:
        """Whether any session is still working on the tickets that `send` returned."""
        return any(session.is_open(ticket) for session, ticket in zip(self.sessions, tickets, strict=False))

    def send(self, *sent: Command, then: Callable[[], None] | None = None) -> list[int]:
        """Send commands to every session, and return a ticket for each. `then` is called as each one finishes."""
        if self._refusal is not None:
            then = partial(self._accept, self._refusal, then)
        return [session.send(*sent, then=then) for session in self.sessions]

    def _note_refusal(self) -> None:
        self._refusal = object()
        self.stop_playing()

    def _accept(self, refusal: object, then: Callable[[], None] | None) -> None:
        if refusal is self._refusal:
            self._refusal = None
            self.accepted.emit()
        if then is not None:
            then()

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Change settings. A change that starts a new run first stops the present one."""
        with suppress(InputError):  # the worker will refuse it
            if any(session.snapshot and session.snapshot.settings.restarting(changes) for session in self.sessions):
                self.stop()
        self.send(commands.Configure(changes))

    def step(self) -> None:
        """Go forward by `step_size`, or reveal the rest of a step that is partly shown."""
        self._interrupt()
        view_state = self.view_state
        later = [stage for stage in self._stages() if stage > view_state.stage]
        if later:
            if self.step_size == "stage" and not view_state.asking:
                self._show_stage(later[0])
            else:
                self._show_stage(Stage.UPDATE)
        elif self.step_size == "episode":
            self.finish_episode()
        elif self.quiz or self.step_size == "stage":
            if view_state.session.busy:  # which stage comes next depends on the answer
                return
            if self.quiz:
                self.send(Advance(steps=1), then=self._ask)
            else:
                self.send(Advance(steps=1), then=partial(self._show_stage, Stage.CHOOSE))
        else:
            self.send(Advance(steps=1))

    def back(self) -> None:
        """Go back by `step_size`."""
        self._interrupt()
        view_state = self.view_state
        earlier = [stage for stage in self._stages() if stage < view_state.stage]
        if self.step_size == "stage" and earlier:
            self._show_stage(earlier[-1])
        elif self.step_size == "episode" and (snapshot := view_state.snapshot):
            self._rewind(commands.Back(_steps_of_last_episode(snapshot)))
        else:
            self._rewind(commands.Back())

    def seek(self, step: int) -> None:
        """Go to a step of the timeline."""
        self.stop()
        self._rewind(commands.Seek(step))

    def take(self, action: int, then: Callable[[], None] | None = None) -> None:
        """Manual control: make this the next action, and take it."""
        self._interrupt()
        if self.view_state.stage != Stage.UPDATE:
            self._show_stage(Stage.UPDATE)
        self.send(commands.Choose(action), Advance(steps=1), then=self._ask if self.quiz else then)

    def finish_episode(self) -> None:
        """Run to the end of the episode, or of a planner's sweep."""
        self._run(Advance(episodes=1))

    def jump(self) -> None:
        """Run for `jump_length` episodes or steps, at full speed."""
        advance = Advance(**{self.jump_unit: self.jump_length})
        self._run(advance, then=partial(self.jumped.emit, advance))

    def run_job(self, job: Job) -> None:
        """Run a job that moves the first session's run, as a jump does: it shows as running, and Stop ends it."""
        self._interrupt()
        self._long_tickets = [self.session.submit(job)]
        self._seeking = False
        self._check_running()

    def finish_phase(self) -> None:
        """Run to the end of policy iteration's present phase."""
        self._run(commands.FinishPhase())

    def until_stable(self) -> None:
        """Run until the policy has stopped changing."""
        snapshot = self.session.snapshot
        if snapshot and snapshot.settings.until_stable:
            episodes = snapshot.settings.until_stable
        elif snapshot and snapshot.settings.rule.plans:
            episodes = 1
        else:
            episodes = STABLE_EPISODES
        self._run(Advance(stable=episodes))

    def play(self) -> None:
        """Start, or pause if it is playing."""
        was_playing = self.playing
        self._interrupt()
        if not was_playing:
            self.playing = True
            self.set_speed(self._speed)
            self._play_tick()
            self._check_running()

    def stop(self) -> None:
        """Stop any jump, play or rewind, and keep what has been learned."""
        for session in self.sessions:
            session.stop()
        self.stop_playing()

    def reset(self) -> None:
        """Start the run again from its first step."""
        self.stop()
        self.send(commands.Reset())

    def other_branch(self) -> None:
        """Return to the branch that was last left."""
        self.stop()
        self._rewind(commands.Return())

    def improve(self) -> None:
        """Make the policy table greedy."""
        self.send(commands.Improve())

    @property
    def speed(self) -> int:
        return self._speed

    def set_speed(self, speed: int) -> None:
        """Set the speed of Play, from 0 to `FULL_SPEED`."""
        was_full_speed = self._speed == FULL_SPEED
        self._speed = speed
        if self.playing:
            if was_full_speed and speed < FULL_SPEED:
                for session in self.sessions:
                    session.stop()
            self._play_timer.start(max(25, round(1000 / self._steps_per_second())))
            self._since_tick.start()
            self.set_pace(self._play_timer.interval())

    def _steps_per_second(self) -> float:
        return _SLOWEST * 10 ** (self._speed / 16)

    def _play_tick(self) -> None:
        if any(session.busy for session in self.sessions):
            return
        if self._speed < FULL_SPEED:
            steps = self._steps_due()
        elif len(self.sessions) > 1:
            steps = _LOCKSTEP_STEPS
        else:
            steps = None  # until it is stopped
        self._long_tickets = self.send(Advance(steps=steps))

    def _steps_due(self) -> int:
        """Those of the time since the last tick, so that Play keeps its pace between ticks and over a slow frame."""
        milliseconds = min(self._since_tick.restart(), max(_CATCH_UP_MS, self._play_timer.interval()))
        owed = self._steps_owed + self._steps_per_second() * milliseconds / 1000
        steps = max(1, int(owed))
        self._steps_owed = max(0.0, owed - steps)
        return steps

    def _run(self, command: Command, then: Callable[[], None] | None = None) -> None:
        if self.playing or self._seeking:
            self.stop()
        self._long_tickets = self.send(command, then=then)
        self._seeking = False
        self._check_running()

    def _rewind(self, command: Command) -> None:
        """Most rewinds are over at once. One that is not becomes a long job, which Stop can end."""
        tickets = self.send(command)

        def promote() -> None:
            if not self.running and self._under_way(tickets):
                self._long_tickets = tickets
                self._seeking = True
                self._check_running()

        QTimer.singleShot(250, self, promote)

    def _interrupt(self) -> None:
        if self.running:
            self.stop()

    def stop_playing(self) -> None:
        """Send no more steps for Play. Those already sent go on."""
        if self.playing:
            self.playing = False
            self._play_timer.stop()
            self.set_pace(None)
        self._check_running()

    def set_pace(self, interval: int | None) -> None:
        """Fit a step's animations into so many milliseconds. With None they take their own time."""
        for view_state in self.view_states:
            view_state.glide_ms = GLIDE_MS if interval is None else min(400, interval * 3 // 4)
            view_state.travel_ms = TRAVEL_MS if interval is None else interval * 9 // 10

    def _check_running(self) -> None:
        state = (self.running, self.playing)
        if state != self._was_running:
            self._was_running = state
            self.running_changed.emit()

    def _stages(self) -> list[Stage]:
        snapshot = self.view_state.snapshot
        if snapshot is None or snapshot.last_step is None:
            return []
        return stages_of(snapshot.last_step)

    def _ask(self) -> None:
        self._show_stage(Stage.MOVE, asking=True)

    def _show_stage(self, stage: Stage, asking: bool = False) -> None:
        for view_state in self.view_states:
            step = view_state.snapshot and view_state.snapshot.last_step
            answerable = bool(step and (LEARNERS[step.algorithm].can_ask(step) or asks_for_error(step)))
            if step and (answerable or not asking):
                view_state.change(stage=stage, asking=asking)
            else:
                view_state.change(stage=Stage.UPDATE, asking=False)


def _steps_of_last_episode(snapshot: Snapshot) -> int:
    """How many steps have been taken in the episode, or the sweep, that the last step belongs to."""
    if snapshot.last_step:
        return snapshot.last_step.episode_steps
    planning = snapshot.planning
    if planning is None:
        return 1
    if planning.done:
        return planning.done
    if planning.phase == IMPROVE or snapshot.settings.shows_v:
        return int((~snapshot.world.terminal).sum())
    return int(snapshot.world.available.sum())
