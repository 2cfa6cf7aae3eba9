"""The window's screens, and what the top bar does: changing the screen, the world and the algorithm."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget

from app.board import draw
from app.control.opening import FIRST_WORLDS, Opener
from app.screens.learn import LearnScreen
from app.screens.screen import ScreenWidget
from app.screens.top_bar import TopBar
from app.screens.topics import add_worlds
from app.style import theme
from app.style.retranslation import menu_text
from engine.core.mdp import World
from engine.core.reading import read_text, read_toml
from engine.i18n import N_, in_language, tr
from engine.settings import settings_for
from engine.worlds import GYM, built_in_worlds


def title_in(path: Path) -> str:
    """The title of a built-in world or lesson."""
    return in_language(read_toml(read_text(path)).get("title", path.stem))


class Switcher(QObject):
    """The top bar, and the stack of screens under it. `Screens` documents what features may call."""

    switched = Signal()
    title_changed = Signal()
    informed = Signal(str)

    def __init__(self, learn: LearnScreen, opener: Opener, parent: QObject) -> None:
        super().__init__(parent)
        self.learn = learn
        self.opener = opener
        self.session = opener.session
        self.bar = TopBar()
        self.stack = QStackedWidget()
        self.screens: dict[str, ScreenWidget] = dict.fromkeys(FIRST_WORLDS, learn)  # those that have been built
        self.current_name = World.family
        self._builders: dict[str, Callable[[], ScreenWidget]] = {}
        self._family = World.family  # of the run that the learning screen has
        self._worlds: dict[str, World] = {}  # that of each family's run
        self._world_actions: list[QAction] = []
        self.stack.addWidget(learn)
        self._gym_menu = QMenu("Gymnasium", self.bar)
        for name in ("FrozenLake", "CliffWalking", "Taxi"):
            self._gym_menu.addAction(name, partial(opener.open, GYM + name))
        self.bar.world_menu.aboutToShow.connect(self._list_worlds)
        self.bar.algorithms.picked.connect(self._pick_algorithm)
        self.bar.to_board.clicked.connect(self.go_to_board)
        self.session.busy_changed.connect(self._show_snapshot)
        opener.coming.connect(self._show_coming_world)
        opener.opened.connect(self._show_learner)

    def add(self, name: str, title: str, build: Callable[[], ScreenWidget], *, icon: str = "", tip: str = "") -> None:
        self._builders[name] = build
        if icon:
            self.bar.add_screen(name, title, icon, tip).clicked.connect(partial(self._toggle, name))

    def offer(self, action: QAction, icon: str) -> None:
        self.bar.add_offer(action, icon)

    def add_to_world_list(self, action: QAction) -> None:
        self._world_actions.append(action)

    @property
    def current(self) -> ScreenWidget:
        return self.screens[self.current_name]

    @property
    def is_learning(self) -> bool:
        return self.current is self.learn

    def go_to(self, name: str) -> ScreenWidget:
        if name != self.current_name:
            self._switch(name)
        return self.current

    def go_to_board(self) -> None:
        self.go_to(self._family)

    def open_world(self, name: str) -> None:
        for family, world in self._worlds.items():
            if family != self._family and world.name == name and world.text == read_text(built_in_worlds()[name]):
                self.go_to(family)
                return
        self.opener.open(name)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowTitleChange, QEvent.Type.ModifiedChange) and watched is self.current:
            self.title_changed.emit()
        return False

    def _toggle(self, name: str, *_: bool) -> None:
        if name == self.current_name:
            self.go_to_board()
        else:
            self.go_to(name)

    def _switch(self, name: str) -> None:
        if name not in self.screens:
            screen = self._builders[name]()
            self.screens[name] = screen
            self.stack.addWidget(screen)
            screen.installEventFilter(self)
        previous = self.current
        self.current_name = name
        if self.is_learning and self._family != name:
            self._family = name
            self.opener.resume(name)
        if previous is not self.current and previous.playback:
            previous.playback.stop()
        self.stack.setCurrentWidget(self.current)
        self.bar.show_screen(name, is_learning=self.is_learning)
        self.current.setFocus()
        self.switched.emit()

    def _show_coming_world(self, world: World) -> None:
        self._enter(world)
        self.learn.show_settings(settings_for(world), world)

    def _show_learner(self) -> None:
        if self.session.snapshot is not None and self.session.up_to_date:
            self._enter(self.session.snapshot.world)

    def _enter(self, world: World) -> None:
        self._family = world.family
        self.go_to(self._family)

    def _show_snapshot(self) -> None:
        snapshot = self.session.snapshot
        if snapshot is not None and self.session.up_to_date:
            self.bar.algorithms.show_value(snapshot.settings.algorithm)
            if snapshot.world is not self.bar.world:
                self._worlds[snapshot.world.family] = snapshot.world
                self.bar.show_world(snapshot.world)
                if self.is_learning:
                    self._enter(snapshot.world)

    def _pick_algorithm(self, name: str) -> None:
        snapshot = self.session.snapshot
        if snapshot and snapshot.settings.uses_features:
            picked = snapshot.settings.changed({"algorithm": name})
            if picked.representation.is_table:
                message = N_("{algorithm} takes no features, so the run starts again with a table.")
                self.informed.emit(tr(message, algorithm=tr(picked.rule.title)))
        self.learn.playback.configure({"algorithm": name})

    def _list_worlds(self) -> None:
        menu = self.bar.world_menu
        menu.clear()
        for family, world in self._worlds.items():
            if family != self._family:
                title = draw.elided(world.title, theme.em(), theme.em(20))
                menu.addAction(menu_text(tr("Back to your run in {world}", world=title)), partial(self.go_to, family))
                menu.addSeparator()
        menu.addActions(self._world_actions)
        menu.addSeparator()
        add_worlds(menu, self.open_world)
        menu.addSeparator()
        menu.addMenu(self._gym_menu)
