"""The screen for one learner: the board and its explanation on the left, settings and plots on the right.

Cat & Mouse is this screen with another board.
"""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QStackedWidget, QTabWidget, QWidget

from app.board.canvas import Canvas
from app.control.playback import Playback
from app.panels.backup import BackupDiagram
from app.panels.code import PseudoCode
from app.panels.controls import Controls
from app.panels.counters import Counters, Unchanged
from app.panels.curves import Curves, ValueHistory
from app.panels.legend import Legend
from app.panels.model import ModelPanel, has_model
from app.panels.network import BatchPanel, NetworkPanel
from app.panels.series import Series
from app.panels.step_travel import StepTravel
from app.panels.transport_bar import TransportBar
from app.panels.update import UpdatePanel
from app.panels.weights import WeightsPanel
from app.screens.manual_control import ManualControl
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.card import Card
from app.widgets.choosers import TabMenu
from app.widgets.layout import column, container, row
from engine.core.mdp import World
from engine.explain.network import has_network
from engine.explain.weight_list import has_weights
from engine.i18n import N_, tr
from engine.process.snapshot import Snapshot
from engine.settings import Settings

Condition = Callable[[Snapshot], bool]
_EXPLANATION_EMS = 10.1
_TALL_EXPLANATION_EMS = 13
_WEIGHTS_EMS = 1.1  # more, for Q as a sum of weights
_PANEL_AND_CURVE_EMS = 24  # the height below which there is room for a tab or the curve but not both
_TALL_PANEL_AND_CURVE_EMS = 38
_CURVE_EMS = 16  # the least for the curve under a tab that is folded to its name


class _Tab(NamedTuple):
    """What `add_tab` was told."""

    title: str
    shown_when: Condition
    is_tall: Callable[[], bool]
    large: bool
    opens_itself: bool
    presented: bool


class LearnScreen(ScreenWidget):
    """The board, its explanation and the controls of one run. `LearningPanels` documents what features may call."""

    tab_changed = Signal()

    playback: Playback

    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__()
        self.playback = playback
        self.view_state = playback.view_state
        self.boards = QStackedWidget()
        self.explanations = QStackedWidget()
        self.tabs = QTabWidget()
        self._conditions: dict[QWidget, Condition] = {}
        self._explanation_ems: dict[QWidget, float] = {}
        self._tabs: dict[QWidget, _Tab] = {}
        self._series: dict[str, Callable[[], Series | None]] = {}
        self._tabs_visible = True
        self._tab_was_picked = False  # since there last was room for both a tab and the curve
        self.canvas = Canvas()
        self.update_panel = UpdatePanel(self.view_state)
        self.manual_control = ManualControl(playback, self.canvas)
        self.legend = Legend(self.view_state, actions)
        self.transport_bar = TransportBar(playback, actions)
        self.controls = Controls(playback, actions)
        self.curves = Curves(self.view_state)
        self.backup = BackupDiagram(self.view_state)
        self.code = PseudoCode(self.view_state)
        self.model = ModelPanel(self.view_state)
        self.weights = WeightsPanel(playback)
        self.network = NetworkPanel(self.view_state)
        self.batch = BatchPanel(self.view_state)
        self.history = ValueHistory(self.view_state)
        self._add_panels()
        self._lay_out()
        self.setFocusProxy(self.canvas)
        self.view_state.changed.connect(self._show_snapshot)
        self.view_state.glided.connect(self._redraw)
        sums = (self.update_panel.sum, self.update_panel.parts)
        self.travel = StepTravel(self, self.view_state, sums)
        self.canvas.clicked.connect(self.follow_selection)
        self.controls.needs_changed.connect(self._arrange_side)
        self.tabs.currentChanged.connect(self.tab_changed)
        self.tab_menu.picked.connect(self._unfold_tab)
        self.refresh()

    def _add_panels(self) -> None:
        self._add_to(self.boards, self.canvas, _always)
        self.add_explanation(self.update_panel, _always)
        self.add_tab(self.backup, N_("Backup diagram"), _learns, opens_itself=True)
        self.add_tab(self.code, N_("Pseudo-code"), _learns, presented=True)
        self.add_tab(self.model, N_("Model"), has_model, tall=True, opens_itself=True)
        self.add_tab(
            self.weights,
            N_("Weights"),
            has_weights,
            tall=self.weights.needs_height,
            large=True,
            opens_itself=True,
            presented=True,
        )
        self.add_tab(self.network, N_("Network"), has_network, large=True, opens_itself=True, presented=True)
        self.add_tab(self.batch, N_("Batch"), has_network, large=True, presented=True)
        self.add_tab(self.history, N_("History"), _always)
        self.tabs.setDocumentMode(True)

    def _lay_out(self) -> None:
        self.tab_menu = set_texts(TabMenu(self.tabs), tip=N_("What this panel shows."))
        self.tab_menu.setObjectName("panel")
        self.tab_card = Card(column(self.tab_menu, (self.tabs, 1), spacing=0), padding=theme.TIGHT)
        self._progress_lines = column(Unchanged(self.view_state), spacing=0)
        self._progress_lines.setContentsMargins(theme.GAP, 0, theme.GAP, theme.TIGHT)
        self.curve_card = Card(column((self.curves, 1), self._progress_lines, spacing=0), padding=theme.TIGHT)
        self.counters_card = Card(column())  # it holds the counters while presenting
        self.counters_card.hide()
        cards = (self.controls, (self.counters_card, 1), (self.tab_card, 10), (self.curve_card, 12))
        self._cards = column(*cards, spacing=theme.GAP)
        self.side = container(self._cards)
        self._board_column = column((self.boards, 1), self.legend, spacing=0)
        board_card = Card(self._board_column, padding=theme.TIGHT)
        self._explanation_card = Card(column(self.explanations), padding=theme.TIGHT)
        self._left = column((board_card, 1), self._explanation_card, spacing=theme.GAP)
        self._middle = column((row((self._left, 1), self.side, spacing=theme.GAP), 1), spacing=theme.GAP)
        self.setLayout(column((self._middle, 1), self.transport_bar, spacing=theme.GAP))

    def _add_to(self, stack: QStackedWidget, widget: QWidget, shown_when: Condition) -> None:
        self._conditions[widget] = shown_when
        stack.addWidget(widget)

    # For features.

    def add_board(self, widget: QWidget, shown_when: Condition) -> None:
        had_focus = self.canvas.hasFocus()
        self._add_to(self.boards, widget, shown_when)
        self.refresh()
        if had_focus:
            self.setFocus()

    def add_explanation(self, widget: QWidget, shown_when: Condition, *, tall: bool = False) -> None:
        self._explanation_ems[widget] = _TALL_EXPLANATION_EMS if tall else _EXPLANATION_EMS
        self._add_to(self.explanations, widget, shown_when)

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
        is_tall = tall if callable(tall) else lambda: tall
        self._tabs[widget] = _Tab(title, shown_when, is_tall, large, opens_itself, presented)
        self.tabs.addTab(widget, tr(title))

    def add_caption(self, widget: QWidget) -> None:
        self._board_column.addWidget(widget)

    def add_counter(self, widget: QWidget) -> None:
        self._progress_lines.addWidget(widget)
        widget.installEventFilter(self)

    def add_settings(self, widget: QWidget, switch: QAbstractButton) -> None:
        self.controls.add_section(widget, switch)

    def add_series(self, name: str, series: Callable[[], Series | None]) -> None:
        self._series[name] = series

    def series(self, name: str) -> Series | None:
        if name not in self._series:
            return None
        return self._series[name]()

    @property
    def current_tab(self) -> QWidget | None:
        if not self.tabs.isTabVisible(self.tabs.currentIndex()):
            return None
        return self.tabs.currentWidget()

    def show_tab(self, widget: QWidget) -> None:
        self.tabs.setCurrentWidget(widget)

    def show_history(self) -> None:
        self.show_tab(self.history)

    def show_batch(self) -> None:
        self.show_tab(self.batch)

    def follow_selection(self) -> None:
        if self.view_state.selected and self.tabs.currentWidget() in (self.backup, self.code):
            self.show_history()

    def set_legend_visible(self, visible: bool) -> None:
        self.legend.setVisible(visible)

    def set_tabs_visible(self, visible: bool) -> None:
        if visible != self._tabs_visible:
            self._tabs_visible = visible
            self._arrange_side()

    def set_step_primary(self, primary: bool) -> None:
        self.transport_bar.transport.set_step_primary(primary)

    # For the window.

    def show_settings(self, settings: Settings, world: World) -> None:
        """Show the settings of a run whose first snapshot is still on its way."""
        self.controls.show_settings(settings, world)
        self.transport_bar.transport.adapt_jump_length(world, settings)

    def present(self, presenting: bool) -> None:
        super().present(presenting)
        self.controls.present(presenting)
        self.transport_bar.present(presenting)
        self._place_counters()
        for part in (self.legend.chooser, self.tab_menu):
            part.setVisible(not presenting)
        self.refresh()

    def refresh(self) -> None:
        if self.presenting:
            self.side.setFixedWidth(theme.em(17))
        else:
            self.side.setFixedWidth(theme.em(22))
        self.explanations.setFixedHeight(theme.em(_EXPLANATION_EMS))
        for widget, tab in self._tabs.items():
            self.tabs.setTabText(self.tabs.indexOf(widget), tr(tab.title))
        self.tab_menu.refresh()
        self._show_snapshot()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.manual_control.press(event):
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Hear the lines under the curve come and go."""
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._arrange_side()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_side()

    def _place_counters(self) -> None:
        """A presentation has them beside the board, where they can be larger."""
        counters = self.transport_bar.beside
        assert isinstance(counters, Counters)
        counters.arrange(large=self.presenting)
        self.counters_card.setVisible(self.presenting)
        if self.presenting:
            self.counters_card.add(counters)
        else:
            self.transport_bar.add(counters, stretch=1)

    def _show_snapshot(self) -> None:
        snapshot = self.view_state.snapshot
        if snapshot is None:
            return
        explanation = self._choose_in(self.explanations, snapshot)
        more = _WEIGHTS_EMS if has_weights(snapshot) else 0
        self.explanations.setFixedHeight(theme.em(self._explanation_ems[explanation] + more))
        board = self._choose_in(self.boards, snapshot)
        if self.focusProxy() is not board:
            self.setFocusProxy(board)
        for widget, tab in self._tabs.items():
            index = self.tabs.indexOf(widget)
            visible = tab.shown_when(snapshot)
            if visible != self.tabs.isTabVisible(index):
                if not visible and self.tabs.currentIndex() == index and _learns(snapshot):
                    self.show_tab(self.backup)
                self.tabs.setTabVisible(index, visible)
                if visible and tab.opens_itself:
                    self.show_tab(widget)
        self._arrange_side()
        self._redraw()

    def _choose_in(self, stack: QStackedWidget, snapshot: Snapshot) -> QWidget:
        """Show the last of a stack's widgets whose condition holds, and return it."""
        own = [widget for widget in self._conditions if widget.parent() is stack]
        chosen = next(widget for widget in reversed(own) if self._conditions[widget](snapshot))
        stack.setCurrentWidget(chosen)
        return chosen

    def _unfold_tab(self) -> None:
        self._tab_was_picked = True
        self._arrange_side()

    def _arrange_side(self) -> None:
        """The curves give way to a tab that needs the height, but not to the first tab, unless that has been picked.

        A presentation shows a tab only where it is the point.
        """
        tab = self._tabs[self.tabs.currentWidget()]
        room = self.height() - self.transport_bar.sizeHint().height() - self.controls.sizeHint().height()
        is_tall = tab.is_tall()
        both_fit = room >= theme.em(_TALL_PANEL_AND_CURVE_EMS if is_tall else _PANEL_AND_CURVE_EMS)
        self._tab_was_picked = self._tab_was_picked and not both_fit
        is_unasked = self.tabs.currentIndex() == 0 and not (self._tab_was_picked or self.presenting)
        folded = is_unasked and not both_fit and room >= theme.em(_CURVE_EMS)
        self.tabs.setVisible(not folded)
        self._show_curves(both_fit or folded or not self._tabs_visible)
        stretch = 18 if is_tall or tab.large else 10
        self._cards.setStretchFactor(self.tab_card, 0 if folded else stretch)
        tab_wanted = not self.presenting or bool(self.view_state.selected) or tab.presented
        self.tab_card.setVisible(tab_wanted and self._tabs_visible)
        needed = self.counters_card.sizeHint().height() + self.explanations.height() + 5 * theme.GAP
        self._place_explanation(full_width=self.presenting and not tab_wanted and self._tabs_visible and room >= needed)

    def _show_curves(self, shown: bool) -> None:
        """The lines under the curve stay without it, once there is an episode for them to speak of."""
        snapshot = self.view_state.snapshot
        has_lines = snapshot is not None and snapshot.episodes > 0 and snapshot.is_by_state
        lines = map(self._progress_lines.itemAt, range(self._progress_lines.count()))
        has_lines = has_lines and any(line is not None and not line.isEmpty() for line in lines)
        self.curves.setVisible(shown)
        self.curve_card.setVisible(not self._tabs_visible or (not self.presenting and (shown or has_lines)))
        self._cards.setStretchFactor(self.curve_card, 12 if shown else 0)

    def _place_explanation(self, *, full_width: bool) -> None:
        """Put the explanation under the board, or under the cards beside it too."""
        wanted = self._middle if full_width else self._left
        if wanted.indexOf(self._explanation_card) < 0:
            for layout in (self._middle, self._left):
                layout.removeWidget(self._explanation_card)
            wanted.addWidget(self._explanation_card)

    def _redraw(self) -> None:
        if self.boards.currentWidget() is self.canvas:
            self.canvas.show_scene(self.view_state.moving_scene())
        else:
            self.canvas.show_scene(None)


def _always(snapshot: Snapshot) -> bool:
    return True


def _learns(snapshot: Snapshot) -> bool:
    return not snapshot.settings.rule.plans
