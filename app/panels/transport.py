"""The buttons that move a run: Back, Step, Play, Stop, Jump and Reset."""

from PySide6.QtWidgets import QFormLayout, QLabel, QSizePolicy, QWidget

from app.board import draw
from app.control.playback import FULL_SPEED, Playback, speed_for
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.boxes import CountBox
from app.widgets.buttons import Look, button, icon_button, primary_button
from app.widgets.inputs import Choice, Popup, Slider
from app.widgets.layout import column, container, row
from engine.core.mdp import World
from engine.i18n import N_, tr
from engine.settings import Settings
from engine.worlds.continuous import ContinuousWorld

STEP_SIZES = {"stage": N_("one stage"), "step": N_("one step"), "episode": N_("one episode")}
JUMP_UNITS = {"episodes": N_("episodes"), "steps": N_("steps")}
PLANNING_UNITS = {"episodes": N_("sweeps"), "steps": N_("backups")}
_PLAY_TEXTS = (N_("Play"), N_("Pause"), N_("Stop"))
_JUMP_EMS = 6.8  # enough for millions
_PLAY_EMS = 6  # roughly, with its word
Jump = tuple[int, str]  # a length, and its unit


class Transport(QWidget):
    """The playback buttons, with the speed and the length of a jump. The rest is in a popup."""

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
        self.jump_episodes = set_texts(CountBox(1, 10**9, ems=_JUMP_EMS), tip=tip, name=N_("Length of a jump"))
        self.jump_episodes.setValue(playback.jump_length)
        self.jump_episodes.valueChanged.connect(self._set_jump)
        tip = N_("Whether a jump is counted in episodes or in steps.")
        self.jump_unit = set_texts(Choice(JUMP_UNITS), tip=tip, name=N_("Unit of a jump"))
        self.jump_unit.picked.connect(self._set_jump_unit)
        self._usual_jump: Jump | None = None  # of the world on show; None is the playback's own
        self._jumps: dict[Jump | None, Jump] = {}  # what the user made of each usual jump
        self._usual_speed: int | None = None  # likewise
        self._speeds: dict[int | None, int] = {}
        for name in ("step_size", "speed", "jump_episodes", "jump_unit"):
            getattr(self, name).setObjectName(name)
        self._lay_out(actions)
        playback.view_state.changed.connect(self._follow)
        playback.running_changed.connect(self._show_running)
        self._show_running()
        self.refresh()

    def _lay_out(self, actions: Actions) -> None:
        made = {
            "reset": icon_button("rotate-ccw", actions["reset"]),
            "back": icon_button("step-back", actions["back"]),
            "step": primary_button(actions["step"], icon="step-forward"),
            "play": button(actions["play"], stretches=False, icon="play"),
            "stop": button(actions["stop"], stretches=False, icon="square"),
            "jump": button(actions["jump"], stretches=False, icon="fast-forward"),
        }
        self.buttons = made
        made["step"].ems = theme.LARGE
        for name in ("reset", "back"):
            made[name].setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)  # as high as their row
        self.unit = QLabel()
        self.unit.setProperty("faint", True)
        tip = N_("Other ways to run, and how far Step and Jump go.")
        self.more = set_texts(icon_button("ellipsis"), tip=tip, name=N_("More ways to run"))
        self.more.setObjectName("run_options")
        self._build_popup(actions)
        self.going_back = container(row(made["reset"], made["back"], spacing=0))
        self._stepping = row(self.going_back, made["step"])
        playing = row(made["play"], made["stop"], self.speed, spacing=theme.GAP)
        jumping = row(made["jump"], self.jump_episodes, self.unit, self.more, spacing=6)
        self.jump_episodes.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self._stepping, playing, jumping, spacing=theme.PADDING))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def _build_popup(self, actions: Actions) -> None:
        self._options = QFormLayout()
        self._options.setSpacing(theme.GAP)
        self.add_option(set_texts(QLabel(), N_("Size of a step")), self.step_size)
        self.add_option(set_texts(QLabel(), N_("Unit of a jump")), self.jump_unit)
        runs = [button(actions[name]) for name in ("finish_episode", "until_stable")]
        self.popup = Popup(self, column(self._options, row(*runs), margin=theme.PADDING, spacing=theme.PADDING))
        for run in runs:
            run.clicked.connect(self.popup.close)
        self.more.clicked.connect(lambda: self.popup.open_by(self.more, above=True))

    def set_step_primary(self, primary: bool) -> None:
        """Fill the Step button, or only outline it."""
        step = self.buttons["step"]
        look = Look.PRIMARY if primary else Look.OUTLINED
        if look is not step.look:
            step.look = look
            step.refresh()

    def hold_going_back(self) -> None:
        """Put Reset and Back before Step again, after the timeline has had them."""
        self._stepping.insertWidget(0, self.going_back)
        self.going_back.show()

    def add_option(self, label: QLabel, field: QWidget) -> None:
        """Add a row to the popup."""
        self._options.addRow(label, field)

    def present(self, presenting: bool) -> None:
        """Hide Reset and the popup's button while presenting, or show them again."""
        for part in (self.buttons["reset"], self.more):
            part.setVisible(not presenting)

    def fit(self, width: int) -> None:
        """Leave Play and Stop their words only if the row is then no wider than this."""
        parts = [self.speed, self.jump_episodes, self.unit, self.more]
        parts += [self.buttons["step"], self.buttons["jump"]]
        if self.going_back.parent() is self:
            parts.append(self.going_back)
        widths = (min(part.maximumWidth(), max(part.minimumWidth(), part.sizeHint().width())) for part in parts)
        self._size_play(with_text=sum(widths) + theme.em(_PLAY_EMS) + len(parts) * theme.GAP <= width)

    def refresh(self) -> None:
        self.speed.setFixedWidth(theme.em(5))
        self.jump_episodes.setFixedHeight(theme.em(2.15))
        units = (*JUMP_UNITS.values(), *PLANNING_UNITS.values())
        self.unit.setFixedWidth(round(max(draw.text_width(tr(unit), theme.em()) for unit in units)) + 2)
        self._follow()

    def _size_play(self, with_text: bool) -> None:
        """Play, Pause and Stop take turns in one place, so they have one width."""
        width = theme.em(2.6)
        if with_text:
            width = theme.em(2.9) + round(max(draw.text_width(tr(text), theme.em()) for text in _PLAY_TEXTS))
        for name in ("play", "stop"):
            self.buttons[name].show_text(with_text)
            self.buttons[name].setFixedWidth(width)

    def _show_running(self) -> None:
        working = self.playback.running and not self.playback.playing
        play = self.buttons["play"]
        play.icon_name = "pause" if self.playback.playing else "play"
        play.update()
        play.setVisible(not working)
        self.buttons["stop"].setVisible(working)

    def _follow(self) -> None:
        """Show the units and the length of a jump for the present run."""
        snapshot = self.playback.view_state.snapshot
        plans = snapshot is not None and snapshot.settings.rule.plans
        units = JUMP_UNITS
        if plans:
            units = PLANNING_UNITS
        if units is not self.jump_unit.titles:
            self.jump_unit.titles = units
            self.jump_unit.refresh()
        self.unit.setText(tr(units[self.playback.jump_unit]))
        if snapshot is not None and self.playback.session.up_to_date:
            self.adapt_jump_length(snapshot.world, snapshot.settings)
            self._adapt_speed(snapshot.world)

    def adapt_jump_length(self, world: World, settings: Settings) -> None:
        """Keep a separate jump for worlds that need many episodes, such as Cat & Mouse, or are measured in steps."""
        usual = None
        episodes = settings.usual_episodes(world)
        if world.usual_steps and not settings.rule.plans:
            usual = (world.usual_steps, "steps")
        elif episodes and not settings.rule.plans:
            usual = (episodes, "episodes")
        if usual != self._usual_jump:
            self._jumps[self._usual_jump] = (self.playback.jump_length, self.playback.jump_unit)
            self._usual_jump = usual
            length, unit = self._jumps.get(usual) or usual or (1, "episodes")
            self.jump_episodes.setValue(length)
            self.jump_unit.show_value(unit)
            self.playback.jump_unit = unit
            self.unit.setText(tr(self.jump_unit.titles[unit]))

    def _adapt_speed(self, world: World) -> None:
        """Keep a separate speed for a world that moves. At first it is the one at which the motion looks real."""
        usual = speed_for(world.steps_per_second) if isinstance(world, ContinuousWorld) else None
        if usual != self._usual_speed:
            self._speeds[self._usual_speed] = self.playback.speed
            self._usual_speed = usual
            self.speed.setValue(self._speeds.get(usual, usual or 0))

    def _set_jump_unit(self, unit: str) -> None:
        self.playback.jump_unit = unit
        self._follow()

    def _set_step_size(self, size: str) -> None:
        self.playback.step_size = size

    def _set_jump(self) -> None:
        self.playback.jump_length = self.jump_episodes.value()
