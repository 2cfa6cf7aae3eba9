"""All that a feature may use. A feature is a QObject that is given the `AppContext` and plugs itself in.

It sees the window's screens and the learning screen only through the protocols here, so their layout is free to change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QWidget

from app.control.appearance import Appearance
from app.control.lesson_controller import LessonController
from app.control.opening import Opener
from app.control.playback import Playback
from app.control.session import Session
from app.control.view_state import ViewState
from app.panels.series import Series
from app.screens.learn import Condition
from app.screens.screen import Saves, Screen, ScreenWidget
from app.widgets.actions import Actions
from app.widgets.banner import Banner


class Screens(Protocol):
    """The window's screens, of which one is showing. That of a run is named after its world's `family`."""

    @property
    def switched(self) -> SignalInstance:
        """Emitted when another screen is showing."""

    @property
    def title_changed(self) -> SignalInstance:
        """Emitted when the current screen's `windowTitle` or `isWindowModified` has changed."""

    @property
    def current(self) -> Screen:
        """The screen that is showing."""

    @property
    def current_name(self) -> str:
        """The name that the current screen was added under."""

    @property
    def is_learning(self) -> bool:
        """Whether the current screen is the learning screen."""

    def add(self, name: str, title: str, build: Callable[[], ScreenWidget], *, icon: str = "", tip: str = "") -> None:
        """Add a screen, which is built when it is first shown. One with an icon has a button in the top bar.

        The title and the tip are marked by `N_`.
        """

    def offer(self, action: QAction, icon: str) -> None:
        """Put a button in the top bar, for as long as its action is visible."""

    def add_to_world_list(self, action: QAction) -> None:
        """Put an action above the worlds in the top bar's list."""

    def go_to(self, name: str) -> Screen:
        """Show a screen, and return it."""

    def go_to_board(self) -> None:
        """Show the learning screen, with the run that it had."""

    def open_world(self, name: str) -> None:
        """Start a run in a built-in world. If the run of another family was left in it, go back to that instead."""


class LearningPanels(Protocol):
    """What a feature may add to the learning screen, or ask of it. `shown_when` is tested on every snapshot."""

    saver: Saves | None
    clicker: Callable[[int], None] | None  # takes Page Down as 1 and Page Up as −1, in place of Step and Back

    @property
    def tab_changed(self) -> SignalInstance:
        """Emitted when another of the tabs beside the board is current."""

    @property
    def current_tab(self) -> QWidget | None:
        """The current tab's widget; None if that tab is hidden."""

    def add_board(self, widget: QWidget, shown_when: Condition) -> None:
        """Add a widget to show in the board's place. Of those whose condition holds, the last added is shown."""

    def add_explanation(self, widget: QWidget, shown_when: Condition, *, tall: bool = False) -> None:
        """Add a widget to show in the update panel's place, chosen as a board is. A tall one takes more room."""

    def add_tab(
        self,
        widget: QWidget,
        title: str,
        shown_when: Condition,
        *,
        tall: bool | Callable[[], bool] = False,
        large: bool = False,
        opens_itself: bool = False,
        presented: bool = False,
    ) -> None:
        """Add a tab beside the board.

        Args:
            widget: What the tab shows.
            title: Its name, marked by `N_`.
            shown_when: Whether the run has such a tab.
            tall: It takes the learning curves' room too, unless the window is high. A function says when it does.
            large: It has more of the height than the curves.
            opens_itself: It becomes the current tab when it appears.
            presented: It stays on show in a presentation.
        """

    def add_caption(self, widget: QWidget) -> None:
        """Add a line under the board and its legend."""

    def add_counter(self, widget: QWidget) -> None:
        """Add a line under the learning curve."""

    def add_settings(self, widget: QWidget, switch: QAbstractButton) -> None:
        """Add a widget under α, γ and ε, and under More the button that shows it."""

    def add_series(self, name: str, series: Callable[[], Series | None]) -> None:
        """Make a plot's data available to other features."""

    def series(self, name: str) -> Series | None:
        """The data that was added under this name, if there is any now."""

    def show_tab(self, widget: QWidget) -> None:
        """Make a tab current."""

    def show_history(self) -> None:
        """Make the History tab current."""

    def show_batch(self) -> None:
        """Make a network's Batch tab current."""

    def follow_selection(self) -> None:
        """After a click on a board: show the selected value's history, unless the current tab is about it too."""

    def set_legend_visible(self, visible: bool) -> None:
        """Show or hide the legend under the board."""

    def set_tabs_visible(self, visible: bool) -> None:
        """Show the tabs beside the board, or give their room to the learning curves."""

    def set_step_primary(self, primary: bool) -> None:
        """Make Step the screen's filled button, or leave that to one of the board's."""


@dataclass(frozen=True, kw_only=True)
class AppContext:
    """The parts of one window that its features share."""

    window: QMainWindow
    closed: SignalInstance  # the workers have ended, so `opener.runs` may be read; it may come twice
    actions: Actions
    appearance: Appearance
    banner: Banner
    session: Session
    view_state: ViewState
    playback: Playback
    lesson_controller: LessonController
    opener: Opener
    screens: Screens
    learn: LearningPanels
