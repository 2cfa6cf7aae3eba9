"""The Compare screen's controls: the world, the set-ups and their settings, and the transport."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QLayout, QMenu, QWidget

from app.board import draw
from app.compare.bench import Bench
from app.compare.figure import letter
from app.panels.settings import MORE, Rates, SettingsForm, algorithm_list
from app.panels.transport import Transport
from app.screens.switcher import title_in
from app.style import theme
from app.style.retranslation import menu_text, set_texts
from app.widgets.actions import Actions
from app.widgets.inputs import Choice, Popup, button, menu_button
from app.widgets.layout import column, container, row
from engine.compare.plan import COMPARABLE
from engine.core.mdp import World
from engine.explain.views import VIEWS_WITHOUT_TRUTH
from engine.i18n import N_, tr
from engine.lessons.experiments import MAX_ON_SCREEN
from engine.worlds import built_in_worlds, load_world


class Controls(QWidget):
    def __init__(self, bench: Bench, actions: Actions, own_world: Callable[[], World | None]) -> None:
        super().__init__()
        self.bench = bench
        self.own_world = own_world
        self.rates = Rates()
        self.transport = Transport(bench, actions)
        self.form = SettingsForm(name for name in MORE if name in COMPARABLE)
        self.algorithm = algorithm_list()
        self.popup = Popup(self, column(self.algorithm, self.form, margin=4))
        self.choices = container(self._world_row())
        self.setLayout(column(self.choices, self._setup_row(), self.rates, self.transport))
        self.rates.changed.connect(self._configure)
        self.form.changed.connect(self._configure)
        self.algorithm.picked.connect(self._pick_algorithm)
        for name in ("worlds", "view", "edited", "add_setup", "remove_setup", "more"):
            getattr(self, name).setObjectName(f"compare_{name}")
        self.refresh()

    def _world_row(self) -> QLayout:
        self.world_menu = QMenu(self)
        tip = N_("The world in which every set-up learns.")
        self.worlds = set_texts(menu_button(self.world_menu), tip=tip, name=N_("World"))
        self.world_menu.aboutToShow.connect(self._list_worlds)
        tip = N_("What the two boards show.")
        self.view = set_texts(
            Choice({name: view.title for name, view in VIEWS_WITHOUT_TRUTH.items()}), tip=tip, name=tip
        )
        self.view.picked.connect(self.show_view)
        return row(self.worlds, None, self.view)

    def _setup_row(self) -> QLayout:
        tip = N_("Which set-up the settings below change. The boards show the first and the last.")
        self.edited = set_texts(QComboBox(), tip=tip, name=N_("Set-up to change"))
        self.edited.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.edited.currentIndexChanged.connect(self._show_settings)
        add = N_("Add a copy of this set-up.")
        remove = N_("Remove this set-up.")
        self.add_setup = set_texts(button(stretches=False), "+", add, add)
        self.remove_setup = set_texts(button(stretches=False), "−", remove, remove)
        self.more = set_texts(button(stretches=False), N_("More ▾"), N_("The other settings that this algorithm uses."))
        self.add_setup.clicked.connect(self._add)
        self.remove_setup.clicked.connect(self._remove)
        self.more.clicked.connect(lambda: self.popup.open_by(self.more, above=True))
        return row(set_texts(QLabel(), N_("Change")), (self.edited, 1), self.add_setup, self.remove_setup, self.more)

    @property
    def chosen(self) -> int | None:
        """The set-up that is being changed; None for all."""
        return self.edited.currentIndex() - 1 if self.edited.currentIndex() > 0 else None

    def show_view(self, view: str) -> None:
        self.view.show_value(view)
        for view_state in self.bench.view_states:
            view_state.change(view=view)

    def refresh(self) -> None:
        plan = self.bench.plan
        index = self.edited.currentIndex()
        self.worlds.setText(menu_text(draw.elided(plan.world.title, theme.em(), theme.em(14))) + " ▾")
        names = [tr("all"), *(tr("only {letter}", letter=letter(i)) for i in range(len(plan.setups)))]
        if names != [self.edited.itemText(place) for place in range(self.edited.count())]:
            self.edited.clear()
            self.edited.addItems(names)
            self.edited.setCurrentIndex(index if 0 < index < len(names) else 0)
        self._show_settings()

    def _show_settings(self) -> None:
        """For all the set-ups, the first one stands in."""
        plan = self.bench.plan
        settings = plan.setups[self.chosen or 0]
        self.rates.show_settings(settings)
        self.form.show_settings(settings, plan.world)
        self.algorithm.show_value(settings.algorithm)
        self.algorithm.setVisible(self.chosen is not None)
        if self.chosen is None:
            for name, field in self.form.fields.items():
                if user := next((setup for setup in plan.setups if setup.uses(name)), None):
                    self.form.form.setRowVisible(field, True)
                    if user.get(name) != settings.get(name) and not isinstance(field, QCheckBox):
                        field.show_value(user.get(name))
        self.add_setup.setEnabled(len(plan.setups) < MAX_ON_SCREEN)
        self.remove_setup.setEnabled(len(plan.setups) > 2 and self.chosen is not None)

    def _configure(self, changes: dict[str, Any]) -> None:
        self.bench.configure(changes, self.chosen)

    def _pick_algorithm(self, name: str) -> None:
        self._configure({"algorithm": name})

    def _add(self) -> None:
        setups = self.bench.plan.setups
        self.bench.ask(setups=(*setups, setups[-1 if self.chosen is None else self.chosen]))
        self.edited.setCurrentIndex(self.edited.count() - 1)

    def _remove(self) -> None:
        chosen = self.chosen
        self.edited.setCurrentIndex(0)
        self.bench.ask(setups=tuple(setup for index, setup in enumerate(self.bench.plan.setups) if index != chosen))

    def _list_worlds(self) -> None:
        self.world_menu.clear()
        if (world := self.own_world()) is not None:
            title = draw.elided(world.title, theme.em(), theme.em(20))
            text = tr("From the Gridworld tab: {title}", title=title)
            self.world_menu.addAction(menu_text(text), partial(self.bench.move_to, world))
            self.world_menu.addSeparator()
        for name, path in built_in_worlds().items():
            self.world_menu.addAction(menu_text(title_in(path)), partial(self._open_world, name))

    def _open_world(self, name: str) -> None:
        self.bench.move_to(load_world(name))
