"""The tabs along the top, the screens behind them, and the lists of worlds and algorithms."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from app.board import draw
from app.control.opening import FIRST_WORLDS, Opener
from app.panels.settings import algorithm_list
from app.screens.learn import LearnScreen
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import menu_text, plain_tip, set_texts
from app.widgets.buttons import menu_button
from app.widgets.layout import container, row
from engine.algorithms.registry import ALGORITHMS
from engine.core.mdp import World
from engine.core.reading import read_text, read_toml
from engine.i18n import N_, in_language, tr
from engine.settings import settings_for
from engine.worlds import GYM, built_in_worlds
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

GRIDWORLD = World.family
CAT_AND_MOUSE = CatAndMouseWorld.family


def title_in(path: Path) -> str:
    """The title of a built-in world or lesson."""
    return in_language(read_toml(read_text(path)).get("title", path.stem))


class Switcher(QWidget):
    """The top row of the window, and the stack of screens under it. `Screens` documents what features may call."""

    switched = Signal()
    title_changed = Signal()

    def __init__(self, learn: LearnScreen, opener: Opener, lessons: QMenu) -> None:
        super().__init__()
        self.learn = learn
        self.opener = opener
        self.session = opener.session
        self.stack = QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.screens: dict[str, ScreenWidget] = {GRIDWORLD: learn, CAT_AND_MOUSE: learn}  # those that have been built
        self._titles: dict[str, str] = {}
        self._builders: dict[str, Callable[[], ScreenWidget]] = {}
        self._family = GRIDWORLD
        self._world: World | None = None
        self.stack.addWidget(learn)
        self.add(GRIDWORLD, N_("Gridworld"), lambda: learn)
        self.add(CAT_AND_MOUSE, N_("Cat & Mouse"), lambda: learn)
        self.world_menu = QMenu(self)
        self.gym_menu = QMenu("Gymnasium", self)
        for name in ("FrozenLake", "CliffWalking", "Taxi"):
            self.gym_menu.addAction(name, partial(opener.open, GYM + name))
        self.worlds = menu_button(self.world_menu)
        self.lessons = set_texts(menu_button(lessons), N_("Lessons"), N_("Guided tours, a page at a time."))
        self.worlds.setObjectName("world")
        self.world_menu.aboutToShow.connect(self._list_worlds)
        self.algorithms = algorithm_list(ALGORITHMS)
        self.algorithms.setObjectName("algorithm")
        self.algorithms.picked.connect(self._pick_algorithm)
        self.selectors = container(row(set_texts(self.worlds, name=N_("World")), self.algorithms))
        self.setLayout(row(set_texts(self.tabs, name=N_("Screens")), None, self.lessons, self.selectors))
        self.tabs.currentChanged.connect(self._switch)
        self.session.busy_changed.connect(self._show_snapshot)
        opener.coming.connect(self._show_coming_world)
        opener.opened.connect(self._show_learner)

    def add(self, name: str, title: str, build: Callable[[], ScreenWidget]) -> None:
        """A screen is built when it is first shown."""
        self._titles[name] = title
        self._builders[name] = build
        self.tabs.addTab(menu_text(tr(title)))

    @property
    def current_name(self) -> str:
        return list(self._titles)[self.tabs.currentIndex()]

    @property
    def current(self) -> ScreenWidget:
        return self.screens[self.current_name]

    @property
    def is_learning(self) -> bool:
        return self.current is self.learn

    def go_to(self, name: str) -> ScreenWidget:
        self.tabs.setCurrentIndex(list(self._titles).index(name))
        return self.current

    def refresh(self) -> None:
        for index, title in enumerate(self._titles.values()):
            self.tabs.setTabText(index, menu_text(tr(title)))
        if self._world is None:
            title = tr("World")
            description = ""
        else:
            title = self._world.title
            description = self._world.description
        self.worlds.setText(menu_text(draw.elided(title, theme.em(), theme.em(17))))
        self.worlds.setToolTip(plain_tip(description))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowTitleChange, QEvent.Type.ModifiedChange) and watched is self.current:
            self.title_changed.emit()
        return False

    def _switch(self) -> None:
        if self.current_name not in self.screens:
            self.screens[self.current_name] = self._builders[self.current_name]()
            self.stack.addWidget(self.current)
            self.current.installEventFilter(self)
        if self.is_learning and self._family != self.current_name:
            self._family = self.current_name
            self.opener.resume(self._family)
        previous = self.stack.currentWidget()
        if previous is not self.current and isinstance(previous, ScreenWidget) and previous.playback:
            previous.playback.stop()
        self.stack.setCurrentWidget(self.current)
        self.selectors.setVisible(self.is_learning)
        self.current.setFocus()
        self.switched.emit()

    def _show_coming_world(self, world: World) -> None:
        self._enter(world)
        self.learn.controls.show_settings(settings_for(world), world)

    def _show_learner(self) -> None:
        if self.session.snapshot is not None and (self.session.up_to_date or self.opener.lesson_controller.lesson):
            self._enter(self.session.snapshot.world)

    def _enter(self, world: World) -> None:
        self._family = world.family
        self.go_to(self._family)

    def _show_snapshot(self) -> None:
        snapshot = self.session.snapshot
        if snapshot is not None and self.session.up_to_date:
            self.algorithms.show_value(snapshot.settings.algorithm)
            if snapshot.world is not self._world:
                self._world = snapshot.world
                self.refresh()
                if self.is_learning:
                    self._enter(snapshot.world)

    def _pick_algorithm(self, name: str) -> None:
        self.learn.playback.configure({"algorithm": name})

    def _list_worlds(self) -> None:
        self.world_menu.clear()
        worlds = built_in_worlds()
        for name in sorted(worlds, key=lambda name: (name not in FIRST_WORLDS.values(), "lecture" not in name)):
            if ("cat" in read_toml(read_text(worlds[name]))) == (self._family == CAT_AND_MOUSE):
                self.world_menu.addAction(menu_text(title_in(worlds[name])), partial(self.opener.open, name))
        if self._family == GRIDWORLD:
            self.world_menu.addSeparator()
            self.world_menu.addMenu(self.gym_menu)
