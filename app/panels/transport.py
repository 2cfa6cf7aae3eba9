"""The buttons that move a run: Back, Step, Play, Stop, Jump and Reset."""

from PySide6.QtWidgets import QLabel, QWidget

from app.actions import Actions
from app.conductor import FULL_SPEED, Conductor
from app.panels.boxes import CountBox
from app.panels.inputs import Choice, Slider, button
from app.panels.layout import column, row
from app.wording import say
from engine.mdp import World
from engine.words import phrase
from engine.worlds.cat_and_mouse import ChaseWorld

STEP_SIZES = {"stage": phrase("one stage"), "step": phrase("one step"), "episode": phrase("one episode")}
JUMP_UNITS = {"episodes": phrase("episodes"), "steps": phrase("steps")}
PLANNING_UNITS = {"episodes": phrase("sweeps"), "steps": phrase("backups")}


class Transport(QWidget):
    def __init__(self, conductor: Conductor, actions: Actions) -> None:
        super().__init__()
        self.conductor = conductor
        tip = phrase(
            "How far Step and Back go. A stage is one part of a step: choose, move, look ahead, switch, update."
        )
        self.step_size = say(Choice(STEP_SIZES), tip=tip, name=phrase("Size of a step"))
        self.step_size.show_value(conductor.step_size)
        self.step_size.picked.connect(self._set_step_size)
        tip = phrase("How fast Play goes: from one animated move at a time to full speed.")
        self.speed = say(Slider(FULL_SPEED), tip=tip, name=phrase("Speed"))
        self.speed.setValue(conductor.speed)
        self.speed.valueChanged.connect(conductor.set_speed)
        tip = phrase("How many episodes, or steps, a jump learns from.")
        self.jump_episodes = say(CountBox(1, 10**9, ems=5), tip=tip, name=phrase("Length of a jump"))
        self.jump_episodes.setValue(conductor.jump_length)
        self.jump_episodes.valueChanged.connect(self._set_jump)
        tip = phrase("Whether a jump is counted in episodes or in steps.")
        self.jump_unit = say(Choice(JUMP_UNITS), tip=tip, name=phrase("Unit of a jump"))
        self.jump_unit.picked.connect(self._set_jump_unit)
        self._usual_jump: int | None = None  # of the world on show; None is the conductor's own
        self._jumps: dict[int | None, int] = {}  # what the user made of each usual length
        for name in ("step_size", "speed", "jump_episodes", "jump_unit"):
            getattr(self, name).setObjectName(name)
        self._lay_out(actions)
        conductor.showing.changed.connect(self.refresh)
        self.refresh()

    def _lay_out(self, actions: Actions) -> None:
        self.buttons = made = {
            name: button(actions[name]) for name in ("back", "step", "play", "stop", "jump", "reset")
        }
        slow, fast = say(QLabel(), phrase("slow")), say(QLabel(), phrase("fast"))
        self.setLayout(column(
            row((made["back"], 2), (made["step"], 3), self.step_size),
            row((made["play"], 2), (made["stop"], 2), slow, (self.speed, 3), fast),
            row((made["jump"], 2), (self.jump_episodes, 4), self.jump_unit, (made["reset"], 2)),
        ))  # fmt: skip

    def refresh(self) -> None:
        snapshot = self.conductor.showing.snapshot
        plans = snapshot is not None and snapshot.settings.rule.plans
        if (units := PLANNING_UNITS if plans else JUMP_UNITS) is not self.jump_unit.titles:
            self.jump_unit.titles = units
            self.jump_unit.refresh()
        if snapshot is not None and self.conductor.session.up_to_date:
            self.suit(snapshot.world, plans)

    def suit(self, world: World, plans: bool) -> None:
        """Cat & Mouse needs a longer jump than a grid, so each keeps its own."""
        usual = world.episodes_to_learn if isinstance(world, ChaseWorld) and not plans else None
        if usual != self._usual_jump:
            self._jumps[self._usual_jump], self._usual_jump = self.conductor.jump_length, usual
            self.jump_episodes.setValue(self._jumps.get(usual) or usual or 1)

    def _set_jump_unit(self, unit: str) -> None:
        self.conductor.jump_unit = unit

    def _set_step_size(self, size: str) -> None:
        self.conductor.step_size = size

    def _set_jump(self) -> None:
        self.conductor.jump_length = self.jump_episodes.value()
