"""The controls for settings, made from `engine.settings`: sliders for α, γ and ε, and a form for the rest."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLabel, QWidget

from app.control.playback import STABLE_EPISODES
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import CountBox, NumberBox
from app.widgets.inputs import Choice, Slider
from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.core.mdp import World
from engine.i18n import N_
from engine.settings import BY_COUNT, SETTINGS, Settings

RATES = {"alpha": N_("Learning rate"), "gamma": N_("Discount"), "epsilon": N_("Exploration")}
MORE = tuple(name for name in SETTINGS if name not in RATES and name != "algorithm")


class Rates(QWidget):
    """A slider and a box for each of α, γ and ε."""

    changed = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.labels: dict[str, QLabel] = {}
        self.sliders: dict[str, Slider] = {}
        self.boxes: dict[str, NumberBox] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for index, (name, title) in enumerate(RATES.items()):
            tip = SETTINGS[name].help
            self.labels[name] = set_texts(QLabel(SETTINGS[name].label), tip=tip)
            self.sliders[name] = slider = set_texts(Slider(100), tip=tip, name=title)
            self.boxes[name] = box = set_texts(NumberBox(0, 1, ems=5), tip=tip, name=title)
            box.setObjectName(name)
            slider.valueChanged.connect(partial(self._slid, name))
            box.valueChanged.connect(partial(self._typed, name))
            for place, widget in enumerate((self.labels[name], slider, box)):
                grid.addWidget(widget, index, place)
        self.refresh()

    def refresh(self) -> None:
        """Apply the present font size."""
        for label in self.labels.values():
            label.setFont(theme.font(theme.em(1.25), bold=True))

    def show_settings(self, settings: Settings) -> None:
        """Show the rates, and disable those that the algorithm does not use."""
        for name, box in self.boxes.items():
            value = getattr(settings, name)
            box.show_value(value, BY_COUNT if settings.get(name) == BY_COUNT else "")
            self.sliders[name].show_value(round(value * 100))
            for widget in (self.labels[name], self.sliders[name], box):
                widget.setEnabled(settings.uses(name))

    def _slid(self, name: str, value: int) -> None:
        self.boxes[name].show_value(value / 100)
        self.changed.emit({name: value / 100})

    def _typed(self, name: str, value: float) -> None:
        self.sliders[name].show_value(round(value * 100))
        self.changed.emit({name: value})


class SettingsForm(QWidget):
    """A row for each of the named settings, shown only while the algorithm uses it."""

    changed = Signal(dict)

    def __init__(self, names: Iterable[str] = MORE) -> None:
        super().__init__()
        self.form = QFormLayout(self)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        self._alpha = Settings().alpha
        self.by_count = set_texts(
            QCheckBox(), tip=N_("Each entry becomes the plain mean of its targets."), name="α = 1/n"
        )
        self.by_count.clicked.connect(self._count_visits)
        self.form.addRow(QLabel("α = 1/n"), self.by_count)
        self.fields = {name: self._field(name) for name in names}
        for index, (name, field) in enumerate(self.fields.items()):
            field.setObjectName(name)
            label = set_texts(QLabel(), SETTINGS[name].label)
            label.setBuddy(set_texts(field, tip=SETTINGS[name].help, name=SETTINGS[name].label))
            self.form.insertRow(index + (index > 0), label, field)

    def _field(self, name: str) -> Choice | QCheckBox | CountBox | NumberBox:
        setting = SETTINGS[name]
        announce = partial(self._announce, name)
        field: Choice | QCheckBox | CountBox | NumberBox
        if setting.choices:
            field = Choice(setting.choices)
            field.picked.connect(announce)
        elif setting.kind is bool:
            field = QCheckBox()
            field.clicked.connect(partial(self._ticked, name))
        elif setting.kind is int:
            field = CountBox(setting.low, setting.high, ems=8)
            field.valueChanged.connect(announce)
        else:
            field = NumberBox(setting.low, setting.high, ems=8)
            field.valueChanged.connect(announce)
        return field

    def show_settings(self, settings: Settings, world: World) -> None:
        """Show the settings, and hide those that the algorithm does not use."""
        self._alpha = settings.alpha
        self.by_count.setChecked(settings.by_count)
        self.form.setRowVisible(self.by_count, settings.uses("alpha"))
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
            elif isinstance(field, Choice):
                field.show_value(str(value))
            else:
                field.show_value(value)
            self.form.setRowVisible(field, settings.uses(name))

    def _announce(self, name: str, value: object) -> None:
        self.changed.emit({name: value})

    def _ticked(self, name: str, *_: object) -> None:
        box = self.fields[name]
        assert isinstance(box, QCheckBox)
        self._announce(name, box.isChecked())

    def _count_visits(self, checked: bool) -> None:
        if checked:
            self.changed.emit({"alpha": BY_COUNT})
        else:
            self.changed.emit({"alpha": self._alpha})


def algorithm_list(names: Iterable[str] = LEARNERS) -> Choice:
    """A drop-down list of the named algorithms."""
    setting = SETTINGS["algorithm"]
    return set_texts(Choice({name: ALGORITHMS[name].title for name in names}), tip=setting.help, name=setting.label)
