"""The bar under the board: the key to its colours, and the choice of view."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QWidget

from app.board.painter import paint_legend
from app.board.scene import Scene
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions, ActionSpec
from app.widgets.buttons import menu_button
from app.widgets.layout import on_paper, row
from engine.explain.views import VIEWS
from engine.i18n import N_, tr


class ColourKey(QWidget):
    """The colour scale and key of one board, or of several that share a scale."""

    def __init__(self, scenes: Callable[[], Iterable[Scene | None]], view_states: Iterable[ViewState]) -> None:
        super().__init__()
        self.scenes = scenes
        for view_state in view_states:
            view_state.changed.connect(self.update)
        on_paper(self)

    def sizeHint(self) -> QSize:
        return QSize(theme.em(12), theme.em(1.7))

    def paintEvent(self, event: QPaintEvent) -> None:
        if scenes := list(filter(None, self.scenes())):
            with QPainter(self) as painter:
                paint_legend(
                    painter,
                    QRectF(self.rect()),
                    max(scenes, key=lambda scene: bool(scene.notes) or scene.bonuses is not None),
                )


class Legend(QWidget):
    """The colour key beside the menu of views."""

    def __init__(self, view_state: ViewState, actions: Actions) -> None:
        super().__init__()
        self.view_state = view_state
        entries = [
            ActionSpec(
                f"view_{name}",
                view.title,
                partial(self._pick, name),
                f"Ctrl+{index}",
                view.tip,
                name == view_state.view,
            )
            for index, (name, view) in enumerate(VIEWS.items(), 1)
        ]
        actions.add("view", entries, exclusive=True)
        self.views = {view: actions[f"view_{view}"] for view in VIEWS}
        self.view_menu = QMenu(self)
        self.view_menu.addActions(list(self.views.values()))
        self.chooser = set_texts(menu_button(self.view_menu), tip=N_("What the board shows."))
        self.chooser.setObjectName("view")
        self.setLayout(row((ColourKey(lambda: [view_state.scene], [view_state]), 1), self.chooser))
        self.refresh()
        view_state.changed.connect(self.refresh)

    def _pick(self, view: str, checked: bool) -> None:
        self.view_state.change(view=view)

    def refresh(self) -> None:
        snapshot = self.view_state.snapshot
        has_q = snapshot is None or (snapshot.world.has_actions and not snapshot.settings.shows_v)
        has_values = snapshot is None or snapshot.settings.learns_values
        shown = self.view_state.view
        if shown == "q" and not has_q:
            shown = "v"
        if shown in ("v", "error") and not has_values:
            shown = "policy"
        self.chooser.setText(tr("View: {view}", view=tr(VIEWS[shown].title)))
        self.views[shown].setChecked(True)
        self.views["q"].setEnabled(has_q)
        self.views["v"].setEnabled(has_values)
        self.views["truth"].setEnabled(not self.view_state.truth_hidden)
        self.views["error"].setEnabled(has_values and not self.view_state.truth_hidden)
