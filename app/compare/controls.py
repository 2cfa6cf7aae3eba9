"""The Compare screen's card of settings: the world, α, γ and ε, and More for the rest and for the set-ups."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QMenu

from app.board import draw
from app.board.charts.comparison_chart import letter
from app.compare.controller import CompareController
from app.panels.settings import MORE, Rates, SettingsForm, algorithm_list
from app.screens.topics import add_worlds
from app.style import theme
from app.style.retranslation import menu_text, set_texts
from app.widgets.buttons import button, menu_button, quiet_button
from app.widgets.card import Card
from app.widgets.inputs import Choice, Popup
from app.widgets.layout import column, container, row
from engine.compare.plan import COMPARABLE
from engine.core.mdp import World
from engine.explain.views import VIEWS_WITHOUT_TRUTH
from engine.i18n import N_, tr
from engine.lessons.file import MAX_ON_SCREEN
from engine.worlds import load_world


class Controls(Card):
    """The card beside the curves. `gridworld` returns the world of the learning screen's run, if it has one."""

    def __init__(self, controller: CompareController, gridworld: Callable[[], World | None]) -> None:
        layout = column(spacing=theme.TIGHT)
        super().__init__(layout)
        self.controller = controller
        self.gridworld = gridworld
        self.world_menu = QMenu(self)
        tip = N_("The world in which every set-up learns.")
        self.worlds = set_texts(menu_button(self.world_menu), tip=tip, name=N_("World"))
        self.worlds.bold = True
        self.worlds.ems = theme.LARGE
        self.worlds.let_elide()
        self.rates = Rates()
        self.rates.setContentsMargins(0, theme.GAP, 0, theme.GAP)
        tip = N_("Which set-up these settings change. The boards show the first and the last.")
        self.setup_box = set_texts(QComboBox(), tip=tip, name=N_("Set-up to change"))
        self.setup_box.setProperty("quiet", True)
        self.setup_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setup_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.more = set_texts(quiet_button(), N_("More"), N_("The other settings, more set-ups, and the boards' view."))
        self.more.drops = True
        self.more.ems = theme.SMALL
        self._build_popup()
        self.foot = container(row(self.setup_box, None, self.more))
        layout.addLayout(column(row(self.worlds, None), self.rates, self.foot, None))
        layout.setContentsMargins(theme.PADDING, theme.TIGHT, theme.PADDING, theme.GAP)
        self.worlds.setObjectName("compare_worlds")
        self.setup_box.setObjectName("compare_edited")
        self.more.setObjectName("compare_more")
        self.world_menu.aboutToShow.connect(self._list_worlds)
        self.rates.changed.connect(self._configure)
        self.setup_box.currentIndexChanged.connect(self._show_settings)
        self.more.clicked.connect(lambda: self.popup.open_by(self.more, above=True))
        self.refresh()

    def _build_popup(self) -> None:
        self.form = SettingsForm(name for name in MORE if name in COMPARABLE)
        self.algorithm = algorithm_list()
        tip = N_("What the two boards show.")
        titles = {name: view.title for name, view in VIEWS_WITHOUT_TRUTH.items()}
        self.view = set_texts(Choice(titles), tip=tip, name=tip)
        self.add_setup = set_texts(button(icon="plus"), N_("Add a set-up"), N_("Add a copy of this set-up."))
        self.remove_setup = set_texts(button(icon="x"), N_("Remove"), N_("Remove this set-up."))
        view = row(set_texts(QLabel(), N_("The boards show")), (self.view, 1), spacing=theme.GAP)
        setups = row(self.add_setup, self.remove_setup)
        self.form.form.setContentsMargins(0, 0, 0, 0)
        parts = column(self.algorithm, self.form, view, setups, margin=theme.PADDING, spacing=theme.PADDING)
        self.popup = Popup(self, parts)
        self.view.setObjectName("compare_view")
        self.add_setup.setObjectName("compare_add_setup")
        self.remove_setup.setObjectName("compare_remove_setup")
        self.form.changed.connect(self._configure)
        self.form.refused.connect(self.controller.seeds.session.refused)
        self.algorithm.picked.connect(self._pick_algorithm)
        self.view.picked.connect(self.show_view)
        self.add_setup.clicked.connect(self._add)
        self.remove_setup.clicked.connect(self._remove)

    @property
    def selected_setup(self) -> int | None:
        """The index of the set-up that the settings change, or None for all of them."""
        index = self.setup_box.currentIndex()
        if index <= 0:
            return None
        return index - 1

    def show_view(self, view: str) -> None:
        """Switch both boards to a view."""
        self.view.show_value(view)
        for view_state in self.controller.view_states:
            view_state.change(view=view)

    def refresh(self) -> None:
        """Show the current plan, in the current theme and language."""
        plan = self.controller.plan
        index = self.setup_box.currentIndex()
        self.worlds.setText(menu_text(plan.world.title))
        self.setup_box.setFont(theme.font(theme.em(theme.SMALL)))
        names = [
            tr("For all set-ups"),
            *(tr("For {letter} only", letter=letter(setup)) for setup in range(len(plan.setups))),
        ]
        if names != [self.setup_box.itemText(place) for place in range(self.setup_box.count())]:
            self.setup_box.clear()
            self.setup_box.addItems(names)
            self.setup_box.setCurrentIndex(index if 0 < index < len(names) else 0)
        self._show_settings()

    def _show_settings(self) -> None:
        """Show the selected set-up's settings. With "all", each comes from the first set-up that uses it."""
        plan = self.controller.plan
        settings = plan.setups[self.selected_setup or 0]
        self.rates.show_settings(settings, plan.world)
        self.form.show_settings(settings, plan.world)
        self.algorithm.show_value(settings.algorithm)
        self.algorithm.setVisible(self.selected_setup is not None)
        if self.selected_setup is None:
            for name, field in self.form.fields.items():
                if setup_using := next((setup for setup in plan.setups if setup.uses(name)), None):
                    self.form.form.setRowVisible(field, True)
                    if setup_using.get(name) != settings.get(name) and not isinstance(field, QCheckBox):
                        field.show_value(setup_using.get(name))
        self.add_setup.setEnabled(len(plan.setups) < MAX_ON_SCREEN)
        self.remove_setup.setEnabled(len(plan.setups) > 2 and self.selected_setup is not None)

    def _configure(self, changes: dict[str, object]) -> None:
        self.controller.configure(changes, only=self.selected_setup)

    def _pick_algorithm(self, name: str) -> None:
        self._configure({"algorithm": name})

    def _add(self) -> None:
        setups = self.controller.plan.setups
        copied = setups[-1]
        if self.selected_setup is not None:
            copied = setups[self.selected_setup]
        self.controller.change_plan(setups=(*setups, copied))
        self.setup_box.setCurrentIndex(self.setup_box.count() - 1)

    def _remove(self) -> None:
        selected_setup = self.selected_setup
        self.setup_box.setCurrentIndex(0)
        self.controller.change_plan(
            setups=tuple(setup for index, setup in enumerate(self.controller.plan.setups) if index != selected_setup)
        )

    def _list_worlds(self) -> None:
        self.world_menu.clear()
        if (world := self.gridworld()) is not None:
            title = draw.elided(world.title, theme.em(), theme.em(20))
            text = tr("From the board: {title}", title=title)
            self.world_menu.addAction(menu_text(text), partial(self.controller.set_world, world))
            self.world_menu.addSeparator()
        add_worlds(self.world_menu, self._open_world)

    def _open_world(self, name: str) -> None:
        self.controller.set_world(load_world(name))
