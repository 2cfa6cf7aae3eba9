"""The buttons that move a run: Back, Step, Play, Stop, Jump and Reset."""

from PySide6.QtWidgets import QLabel, QWidget

from app.control.playback import FULL_SPEED, Playback
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.boxes import CountBox
from app.widgets.buttons import button
from app.widgets.inputs import Choice, Slider
from app.widgets.layout import column, row
from engine.core.mdp import World
from engine.i18n import N_

STEP_SIZES = {"stage": N_("one stage"), "step": N_("one step"), "episode": N_("one episode")}
JUMP_UNITS = {"episodes": N_("episodes"), "steps": N_("steps")}
PLANNING_UNITS = {"episodes": N_("sweeps"), "steps": N_("backups")}


class Transport(QWidget):
    """The playback buttons, with the step size, the speed and the length of a jump."""

    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__()
        self.playback = playback
        tip = N_("How far Step and Back go. A stage is one part of a step: choose, move, look ahead, switch, update.")
        self.step_size = set_texts(Choice(STEP_SIZES), tip=tip, name=N_("Size of a step"))
        self.step_size.show_value(playback.step_size)
        self.step_size.picked.connect(self._set_step_size)
        tip = N_("How fast Play goes: from one animated move at a time to full speed.")
        self.speed = set_texts(Slider(FULL_SPEED), tip=tip, name=N_("Speed"))
        self.speed.setValue(playback.speed)
        self.speed.valueChanged.connect(playback.set_speed)
        tip = N_("How many episodes, or steps, a jump learns from.")
        self.jump_episodes = set_texts(CountBox(1, 10**9, ems=5), tip=tip, name=N_("Length of a jump"))
        self.jump_episodes.setValue(playback.jump_length)
        self.jump_episodes.valueChanged.connect(self._set_jump)
        tip = N_("Whether a jump is counted in episodes or in steps.")
        self.jump_unit = set_texts(Choice(JUMP_UNITS), tip=tip, name=N_("Unit of a jump"))
        self.jump_unit.picked.connect(self._set_jump_unit)
        self._usual_jump: int | None = None  # of the world on show; None is the playback's own
        self._jumps: dict[int | None, int] = {}  # what the user made of each usual length
        for name in ("step_size", "speed", "jump_episodes", "jump_unit"):
            getattr(self, name).setObjectName(name)
        self._lay_out(actions)
        playback.view_state.changed.connect(self.refresh)
        self.refresh()

    def _lay_out(self, actions: Actions) -> None:
        self.buttons = made = {
            name: button(actions[name]) for name in ("back", "step", "play", "stop", "jump", "reset")
        }
        slow = set_texts(QLabel(), N_("slow"))
        fast = set_texts(QLabel(), N_("fast"))
        self.setLayout(
            column(
                row((made["back"], 2), (made["step"], 3), self.step_size),
                row((made["play"], 2), (made["stop"], 2), slow, (self.speed, 3), fast),
                row((made["jump"], 2), (self.jump_episodes, 4), self.jump_unit, (made["reset"], 2)),
            )
        )

    def refresh(self) -> None:
        """Show the units and the length of a jump for the present run."""
        snapshot = self.playback.view_state.snapshot
        plans = snapshot is not None and snapshot.settings.rule.plans
        units = JUMP_UNITS
        if plans:
            units = PLANNING_UNITS
        if units is not self.jump_unit.titles:
            self.jump_unit.titles = units
            self.jump_unit.refresh()
        if snapshot is not None and self.playback.session.up_to_date:
            self.adapt_jump_length(snapshot.world, plans)

    def adapt_jump_length(self, world: World, plans: bool) -> None:
        """Keep a separate jump length for worlds that need many episodes, such as Cat & Mouse."""
        if plans:
            usual = None
        else:
            usual = world.usual_episodes
        if usual != self._usual_jump:
            self._jumps[self._usual_jump] = self.playback.jump_length
            self._usual_jump = usual
            self.jump_episodes.setValue(self._jumps.get(usual) or usual or 1)

    def _set_jump_unit(self, unit: str) -> None:
        self.playback.jump_unit = unit

    def _set_step_size(self, size: str) -> None:
        self.playback.step_size = size

    def _set_jump(self) -> None:
        self.playback.jump_length = self.jump_episodes.value()
