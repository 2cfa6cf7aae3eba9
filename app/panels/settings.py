"""The controls for settings, made from `engine.settings`: sliders for α, γ and ε, and a form for the rest."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QWidget

from app.board import formula_layout
from app.control.playback import STABLE_EPISODES
from app.panels.features_choice import FeaturesChoice
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import CountBox, NumberBox, TextBox
from app.widgets.choosers import GroupedChoice
from app.widgets.inputs import Choice, Slider
from app.widgets.labels import FitLabel
from app.widgets.layout import column, row
from engine.algorithms.base.families import FAMILIES
from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.i18n import N_, number, tr
from engine.settings import SCHEDULE_HELP, SCHEDULES, SETTINGS, Settings

RATES = {"alpha": N_("Learning rate"), "gamma": N_("Discount"), "epsilon": N_("Exploration"), "c": N_("Bonus")}
MORE = tuple(name for name in SETTINGS if name not in RATES and name != "algorithm")
_CONSTANT = "constant"
_SCHEDULE_LABELS = {"alpha": N_("α schedule"), "epsilon": N_("ε schedule")}
_SCHEDULE_TIP = N_("Keep the slider's number, or let it fall as learning goes on.")
_ABOUT_CHOOSING = ("behaviour", "epsilon", "epsilon_decay", "temperature", "c", "until_stable")
_OWN_DECAYS = {"alpha": "alpha_steps", "epsilon": "epsilon_step"}
_BOX_EMS = 5.4  # room for a falling α, such as 0.04225
_SLIDER_END = 4  # for a setting that may be larger; its box takes any value


def in_use(name: str, settings: Settings, world: World | None) -> bool:
    """Whether a setting has any effect, given the others and the world."""
    if world is not None and not world.has_actions and name in _ABOUT_CHOOSING:
        return False
    if world is not None and world.is_bandit and name == "gamma":
        return False
    return settings.uses(name)


class SliderRow(QWidget):
    """A symbol, a slider under its title, and a box for the exact number. The texts are marked by `N_`."""

    def __init__(self, symbol: str, title: str, tip: str, slider: Slider, box: NumberBox) -> None:
        super().__init__()
        self.symbol = QLabel(symbol)
        self.title = title
        self._last: float | None = None
        self.caption = FitLabel(theme.SMALL, faint=True)
        for widget in (slider, box):
            set_texts(widget, tip=tip, name=title)
        set_texts(self, tip=tip)
        self.setLayout(row(self.symbol, (column(self.caption, slider, spacing=0), 1), box, spacing=theme.GAP))
        self.refresh()

    def refresh(self) -> None:
        self.symbol.setFont(formula_layout.font(theme.em(1.7), italic=True))
        self.symbol.setFixedWidth(theme.em(1.2))
        self.show_last(self._last)

    def show_last(self, value: float | None) -> None:
        """Write the value that a schedule last gave in the title's place; or with None, the title."""
        self._last = value
        if value is None:
            self.caption.show_text(tr(self.title))
        else:
            self.caption.show_text(tr("Last used: {value}", value=number(value, 2)))


class Rates(QWidget):
    """A slider and a box for each of α, γ, ε and UCB's c."""

    changed = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, SliderRow] = {}
        self.sliders: dict[str, Slider] = {}
        self.boxes: dict[str, NumberBox] = {}
        self._notches = dict.fromkeys(RATES, 100)  # of each slider, in one unit
        self._usual_notches = 100  # of α's, before it has made room for a larger α
        for name, title in RATES.items():
            high = SETTINGS[name].high
            slider = Slider(round(100 * min(high, _SLIDER_END)))
            box = NumberBox(0, high, ems=_BOX_EMS)
            box.setObjectName(name)
            slider.valueChanged.connect(partial(self._slid, name))
            box.valueChanged.connect(partial(self._typed, name))
            self.sliders[name] = slider
            self.boxes[name] = box
            self.rows[name] = SliderRow(SETTINGS[name].label, title, SETTINGS[name].help, slider, box)
        self.setLayout(column(*self.rows.values()))

    def show_settings(self, settings: Settings, world: World | None = None) -> None:
        """Show the rates that the algorithm uses. The box of one that follows a schedule names it."""
        schedules = {name: _schedule(name, settings) for name in self.boxes}
        self._scale_alpha(settings, world)
        for name, box in self.boxes.items():
            value = getattr(settings, name)
            box.ems = max(_BOX_EMS, 0.7 * max(map(len, schedules.values())))
            box.updateGeometry()
            box.show_value(value, schedules[name])
            self.sliders[name].show_value(round(value * self._notches[name]))
            self.rows[name].show_last(None)
            self.rows[name].setEnabled(in_use(name, settings, world))
            self.rows[name].setVisible(in_use(name, settings, world))

    def _scale_alpha(self, settings: Settings, world: World | None) -> None:
        """The slider grows to hold a larger α than usual. It does not shrink again under the user's hand."""
        usual = _notches_of_alpha(settings, world)
        if usual != self._usual_notches:
            self._usual_notches = self._notches["alpha"] = usual
        while round(settings.alpha * self._notches["alpha"]) > self.sliders["alpha"].maximum():
            self._notches["alpha"] //= 10

    def show_scheduled(self, settings: Settings, step: StepRecord | None) -> None:
        """Move the slider of each rate that follows a schedule to its value in a step."""
        used: dict[str, float] = {}
        if step is not None:
            used["epsilon"] = step.epsilon
            if step.update is not None:  # a rule that waits for a return has none in most steps
                of_actor = (update for update in step.updates if update.gradient is not None)
                used["alpha"] = next(of_actor, step.update).alpha  # a critic has a rate of its own
        for name in SCHEDULES:
            if _schedule(name, settings) and name in used:
                self.rows[name].show_last(used[name])
                self.sliders[name].show_value(round(used[name] * self._notches[name]))
            elif _schedule(name, settings) and step is None:
                self.rows[name].show_last(None)
                self.sliders[name].show_value(100)

    def _slid(self, name: str, value: int) -> None:
        rate = value / self._notches[name]
        self.boxes[name].show_value(rate)
        self.changed.emit({name: rate})

    def _typed(self, name: str, value: float) -> None:
        self.sliders[name].show_value(round(value * self._notches[name]))
        self.changed.emit({name: value})


class SettingsForm(QWidget):
    """A row for each of the named settings, shown only while the algorithm uses it."""

    changed = Signal(dict)
    refused = Signal(str)

    def __init__(self, names: Iterable[str] = MORE) -> None:
        super().__init__()
        self.form = QFormLayout(self)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        self._settings = Settings()
        self.schedules = {name: self._schedule_list(name) for name in SCHEDULES}
        self.fields = {name: self._field(name) for name in names}
        waiting = dict(self.schedules)
        for name, field in self.fields.items():
            rate = name.removesuffix("_decay")
            if rate in waiting:
                self._add_row(_SCHEDULE_LABELS[rate], waiting.pop(rate), _SCHEDULE_TIP)
            field.setObjectName(name)
            self._add_row(SETTINGS[name].label, field, SETTINGS[name].help)
        for rate, choice in waiting.items():
            self._add_row(_SCHEDULE_LABELS[rate], choice, _SCHEDULE_TIP)
        self.refresh()

    def _add_row(self, title: str, field: QWidget, tip: str) -> None:
        label = set_texts(QLabel(), title)
        label.setBuddy(set_texts(field, tip=tip, name=title))
        self.form.addRow(label, field)

    def _schedule_list(self, name: str) -> Choice:
        choice = Choice({_CONSTANT: N_("constant"), **{schedule: schedule for schedule in SCHEDULES[name]}})
        choice.setObjectName(f"{name}_schedule")
        choice.picked.connect(partial(self._pick_schedule, name))
        return choice

    def refresh(self) -> None:
        """Say what each schedule counts, in the present language."""
        for name, choice in self.schedules.items():
            for schedule in SCHEDULES[name]:
                choice.setItemData(choice.findData(schedule), tr(SCHEDULE_HELP[schedule]), Qt.ItemDataRole.ToolTipRole)

    def _field(self, name: str) -> Choice | QCheckBox | NumberBox | TextBox:
        setting = SETTINGS[name]
        announce = partial(self._announce, name)
        field: Choice | QCheckBox | NumberBox | TextBox
        if name == "features":
            field = FeaturesChoice()
            field.refused.connect(self.refused)
            field.picked.connect(announce)
        elif setting.choices:
            field = Choice(setting.choices)
            field.picked.connect(announce)
        elif setting.kind is bool:
            field = QCheckBox()
            field.clicked.connect(partial(self._ticked, name))
        elif setting.kind is str:
            field = TextBox()
            field.entered.connect(announce)
        elif setting.kind is int:
            field = CountBox(setting.low, setting.high, ems=8)
            field.valueChanged.connect(announce)
        else:
            field = NumberBox(setting.low, setting.high, ems=8)
            field.valueChanged.connect(announce)
        return field

    def show_settings(self, settings: Settings, world: World) -> None:
        """Show the settings, and hide those that the algorithm does not use."""
        self._settings = settings
        for name, choice in self.schedules.items():
            choice.show_value(_schedule(name, settings) or _CONSTANT)
            self.form.setRowVisible(choice, in_use(name, settings, world) and not _has_own_decay(name, settings))
        unset = {
            "until_stable": STABLE_EPISODES,
            "initial_q": world.initial_q if isinstance(world.initial_q, float) else 0,
        }
        for name, field in self.fields.items():
            if settings.get(name) is None:
                value = unset[name]
            else:
                value = settings.get(name)
            if isinstance(field, QCheckBox):
                field.setChecked(bool(value))
            elif isinstance(field, Choice | TextBox):
                field.show_value(str(value))
            else:
                field.show_value(value)
            is_replaced = name.endswith("_decay") and _has_own_decay(name.removesuffix("_decay"), settings)
            self.form.setRowVisible(field, in_use(name, settings, world) and not is_replaced)

    def _announce(self, name: str, value: object) -> None:
        self.changed.emit({name: value})

    def _ticked(self, name: str, *_: object) -> None:
        box = self.fields[name]
        assert isinstance(box, QCheckBox)
        self._announce(name, box.isChecked())

    def _pick_schedule(self, name: str, schedule: str) -> None:
        if schedule == _CONSTANT:
            self._announce(name, getattr(self._settings, name))
        else:
            self._announce(name, schedule)


def _has_own_decay(rate: str, settings: Settings) -> bool:
    """Whether only a setting of the algorithm's lowers a rate, so that a schedule of "constant" would mislead."""
    own = _OWN_DECAYS.get(rate)
    if own is None or not settings.uses(own) or not settings.get(own):
        return False
    return not _schedule(rate, settings) and settings.get(f"{rate}_decay") == 1


def _notches_of_alpha(settings: Settings, world: World | None) -> int:
    """The notches of α's slider in one unit. Weights need a small α, so the slider then ends at 0.1 or 0.01."""
    usual = settings.usual_rates.get("alpha")
    if usual is None and world is not None and settings.uses_features:
        usual = world.learning.get("alpha")
    if not isinstance(usual, float) or usual >= 0.05:
        return 100
    return 1000 if usual >= 0.005 else 10_000


def _schedule(name: str, settings: Settings) -> str:
    """The schedule that a rate follows; empty if it has none."""
    if settings.get(name) in SCHEDULES.get(name, ()):
        return str(settings.get(name))
    return ""


def algorithm_list(names: Iterable[str] = LEARNERS) -> GroupedChoice:
    """A list of the named algorithms, by family."""
    groups: dict[str, dict[str, str]] = {family: {} for family in FAMILIES}
    for name in names:
        algorithm = ALGORITHMS[name]
        groups.setdefault(algorithm.family, {})[name] = algorithm.title
    choice = GroupedChoice({family: titles for family, titles in groups.items() if titles})
    return set_texts(choice, tip=SETTINGS["algorithm"].help, name=SETTINGS["algorithm"].label)
