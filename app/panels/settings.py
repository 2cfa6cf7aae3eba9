"""The controls for settings, made from `engine.settings`: sliders for α, γ and ε, and a form for the rest."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QWidget

from app.board import formula_layout
from app.control.playback import STABLE_EPISODES
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import CountBox, NumberBox
from app.widgets.choosers import GroupedChoice
from app.widgets.inputs import Choice, Slider
from app.widgets.labels import FitLabel
from app.widgets.layout import column, row
from engine.algorithms.base.families import FAMILIES
from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.core.mdp import World
from engine.i18n import N_, tr
from engine.settings import BY_COUNT, SETTINGS, Settings

RATES = {"alpha": N_("Learning rate"), "gamma": N_("Discount"), "epsilon": N_("Exploration")}
MORE = tuple(name for name in SETTINGS if name not in RATES and name != "algorithm")


class SliderRow(QWidget):
    """A symbol, a slider under its title, and a box for the exact number. The texts are marked by `N_`."""

    def __init__(self, symbol: str, title: str, tip: str, slider: Slider, box: NumberBox) -> None:
        super().__init__()
        self.symbol = QLabel(symbol)
        self.title = title
        self.caption = FitLabel(theme.SMALL, faint=True)
        for widget in (slider, box):
            set_texts(widget, tip=tip, name=title)
        set_texts(self, tip=tip)
        self.setLayout(row(self.symbol, (column(self.caption, slider, spacing=0), 1), box, spacing=theme.GAP))
        self.refresh()

    def refresh(self) -> None:
        self.symbol.setFont(formula_layout.font(theme.em(1.7), italic=True))
        self.symbol.setFixedWidth(theme.em(1.2))
        self.caption.show_text(tr(self.title))


class Rates(QWidget):
    """A slider and a box for each of α, γ and ε."""

    changed = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, SliderRow] = {}
        self.sliders: dict[str, Slider] = {}
        self.boxes: dict[str, NumberBox] = {}
        for name, title in RATES.items():
            slider = Slider(100)
            box = NumberBox(0, 1, ems=4.6)
            box.setObjectName(name)
            slider.valueChanged.connect(partial(self._slid, name))
            box.valueChanged.connect(partial(self._typed, name))
            self.sliders[name] = slider
            self.boxes[name] = box
            self.rows[name] = SliderRow(SETTINGS[name].label, title, SETTINGS[name].help, slider, box)
        self.setLayout(column(*self.rows.values()))

    def show_settings(self, settings: Settings) -> None:
        """Show the rates that the algorithm uses."""
        for name, box in self.boxes.items():
            value = getattr(settings, name)
            box.show_value(value, BY_COUNT if settings.get(name) == BY_COUNT else "")
            self.sliders[name].show_value(round(value * 100))
            self.rows[name].setEnabled(settings.uses(name))
            self.rows[name].setVisible(settings.uses(name))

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


def algorithm_list(names: Iterable[str] = LEARNERS) -> GroupedChoice:
    """A list of the named algorithms, by family."""
    groups: dict[str, dict[str, str]] = {family: {} for family in FAMILIES}
    for name in names:
        algorithm = ALGORITHMS[name]
        groups.setdefault(algorithm.family, {})[name] = algorithm.title
    choice = GroupedChoice({family: titles for family, titles in groups.items() if titles})
    return set_texts(choice, tip=SETTINGS["algorithm"].help, name=SETTINGS["algorithm"].label)
