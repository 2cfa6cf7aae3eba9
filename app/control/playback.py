"""What Step, Back, Jump, Play, Stop and Reset do, to one session or to several in lockstep."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from app.control.view_state import GLIDE_MS, ViewState
from engine import commands
from engine.algorithms.registry import ALGORITHMS
from engine.commands import Advance, Command
from engine.explain.cycle import Stage, stages_of
from engine.settings import SETTINGS

FULL_SPEED = 100  # the end of the speed slider; before it, each 16 is ten times as many steps a second
STABLE_EPISODES = 50  # for "until stable", where the settings name no other number


class Playback(QObject):
    running_changed = Signal()

    def __init__(self, view_states: Sequence[ViewState], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.view_states = view_states
        self.sessions = [view_state.session for view_state in view_states]
        # which speak for all
        self.view_state = view_states[0]
        self.session = self.sessions[0]
        self.step_size = "step"  # or "stage", or "episode"
        self.quiz = False
        # or "steps"
        self.jump_length = 100
        self.jump_unit = "episodes"
        self.playing = False
        self._speed = 6
        self._long_tickets: list[int] = []  # of the jump under way, by session
        self._seeking = False
        self._metronome = QTimer(self)
        self._metronome.setTimerType(Qt.TimerType.PreciseTimer)
        self._metronome.timeout.connect(self._beat)
        self._was_running = (False, False)
        for session in self.sessions:
            session.busy_changed.connect(self._check_running)
            session.refused.connect(self.stop_playing)
            session.crashed.connect(self.stop_playing)

    @property
    def running(self) -> bool:
        """Whether a jump, play or a long rewind is under way."""
        return self.playing or self._under_way(self._long_tickets)

    def _under_way(self, tickets: Sequence[int]) -> bool:
        """Whether any session is still at what `send` gave these tickets for."""
        return any(session.is_open(ticket) for session, ticket in zip(self.sessions, tickets, strict=False))

    def send(self, *sent: Command, then: Callable[[], None] | None = None) -> list[int]:
        return [session.send(*sent, then=then) for session in self.sessions]

    def configure(self, changes: Mapping[str, Any]) -> None:
        snapshots = [session.snapshot for session in self.sessions if session.snapshot]
        plans = any(snapshot.settings.rule.plans for snapshot in snapshots)
        new_kind = "algorithm" in changes and (plans or ALGORITHMS[changes["algorithm"]].plans)
        if new_kind or any(SETTINGS[name].restarts for name in changes):
            self.stop()
        self.send(commands.Configure(changes))

    def step(self) -> None:
        self._interrupt()
        view_state = self.view_state
        later = [stage for stage in self._stages() if stage > view_state.stage]
        if later:
            self._show_stage(later[0] if self.step_size == "stage" and not view_state.asking else Stage.UPDATE)
        elif self.step_size == "episode":
            self.finish_episode()
        elif self.quiz or self.step_size == "stage":
            if not view_state.session.busy:  # which stage comes next depends on the answer
                self.send(Advance(steps=1), then=self._ask if self.quiz else lambda: self._show_stage(Stage.CHOOSE))
        else:
            self.send(Advance(steps=1))

    def back(self) -> None:
        self._interrupt()
        view_state = self.view_state
        earlier = [stage for stage in self._stages() if stage < view_state.stage]
        if self.step_size == "stage" and earlier:
            self._show_stage(earlier[-1])
        elif self.step_size == "episode" and (snapshot := view_state.snapshot):
            sweep = snapshot.steps // max(1, snapshot.episodes)
            self._rewind(commands.Back(snapshot.update.episode_steps if snapshot.update else max(1, sweep)))
        else:
            self._rewind(commands.Back())

    def seek(self, step: int) -> None:
        self.stop()
        self._rewind(commands.Seek(step))

    def take(self, action: int) -> None:
        """Manual control: make this the next action, and take it."""
        self._interrupt()
        self._show_stage(Stage.UPDATE)
        self.send(commands.Choose(action), Advance(steps=1), then=self._ask if self.quiz else None)

    def finish_episode(self) -> None:
        self._run(Advance(episodes=1))

    def jump(self) -> None:
        self._run(Advance(**{self.jump_unit: self.jump_length}))

    def finish_phase(self) -> None:
        self._run(commands.FinishPhase())

    def until_stable(self) -> None:
        snapshot = self.session.snapshot
        default = 1 if snapshot and snapshot.settings.rule.plans else STABLE_EPISODES
        self._run(Advance(stable=(snapshot and snapshot.settings.until_stable) or default))

    def play(self) -> None:
        """Start, or pause if it is playing."""
        was_playing = self.playing
        self._interrupt()
        if not was_playing:
            self.playing = True
            self.set_speed(self._speed)
            self._beat()
            self._check_running()

    def stop(self) -> None:
        for session in self.sessions:
            session.stop()
        self.stop_playing()

    def reset(self) -> None:
        self.stop()
        self.send(commands.Reset())

    def other_branch(self) -> None:
        self.stop()
        self._rewind(commands.Return())

    def improve(self) -> None:
        self.send(commands.Improve())

    @property
    def speed(self) -> int:
        return self._speed

    def set_speed(self, speed: int) -> None:
        was_flat_out = self._speed == FULL_SPEED
        self._speed = speed
        if self.playing:
            if was_flat_out and speed < FULL_SPEED:
                for session in self.sessions:
                    session.stop()
            self._metronome.start(max(25, round(1000 / self._steps_a_second())))
            self._glide(min(400, self._metronome.interval() * 3 // 4))

    def _steps_a_second(self) -> float:
        return 0.7 * 10 ** (self._speed / 16)

    def _beat(self) -> None:
        if not any(session.busy for session in self.sessions):
            steps = max(1, round(self._steps_a_second() * self._metronome.interval() / 1000))
            flat_out = None if len(self.sessions) == 1 else 1_000_000  # several must not drift apart
            self._long_tickets = self.send(Advance(steps=flat_out if self._speed == FULL_SPEED else steps))

    def _run(self, command: Command) -> None:
        if self.playing or self._seeking:
            self.stop()
        self._long_tickets = self.send(command)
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
        if self.playing:
            self.playing = False
            self._metronome.stop()
            self._glide(GLIDE_MS)
        self._check_running()

    def _glide(self, milliseconds: int) -> None:
        for view_state in self.view_states:
            view_state.glide_ms = milliseconds

    def _check_running(self) -> None:
        if self._was_running != (state := (self.running, self.playing)):
            self._was_running = state
            self.running_changed.emit()

    def _stages(self) -> list[Stage]:
        snapshot = self.view_state.snapshot
        return stages_of(snapshot.update) if snapshot and snapshot.update else []

    def _ask(self) -> None:
        self._show_stage(Stage.MOVE, asking=True)

    def _show_stage(self, stage: Stage, asking: bool = False) -> None:
        for view_state in self.view_states:
            update = view_state.snapshot and view_state.snapshot.update
            answerable = bool(update and update.target is not None)
            held = stage if update and (answerable or not asking) else Stage.UPDATE
            view_state.change(stage=held, asking=asking and answerable)
