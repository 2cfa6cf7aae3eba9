"""The strip under the board: the key to its colours, and the choice of view."""

from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app import theme
from app.actions import Actions, Entry
from app.board.painter import paint_legend
from app.board.scene import VIEWS
from app.panels.inputs import button
from app.panels.layout import boxed, on_paper, row
from app.showing import Showing


class Key(QWidget):
    def __init__(self, showing: Showing) -> None:
        super().__init__()
        self.showing = showing
        showing.changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(theme.em(12), theme.em(1.7))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.showing.scene is not None:
            with QPainter(self) as painter:
                paint_legend(painter, QRectF(self.rect()), self.showing.scene)


class Legend(QWidget):
    def __init__(self, showing: Showing, actions: Actions) -> None:
        super().__init__()
        self.showing = showing
        entries = [
            Entry(f"view_{view}", title, partial(self._pick, view), f"Ctrl+{index}", tip, view == showing.view)
            for index, (view, (title, tip)) in enumerate(VIEWS.items(), 1)
        ]
        actions.add("view", entries, exclusive=True)
        self.views = {view: actions[f"view_{view}"] for view in VIEWS}
        self.buttons = boxed(row(*(button(action, stretches=False) for action in self.views.values()), spacing=0))
        self.setLayout(row((Key(showing), 1), self.buttons, margin=2))
        on_paper(self)
        showing.changed.connect(self._follow)

    def _pick(self, view: str, checked: bool) -> None:
        self.showing.change(view=view)

    def _follow(self) -> None:
        self.views[self.showing.view].setChecked(True)
        for view in ("truth", "error"):
            self.views[view].setEnabled(not self.showing.truth_hidden)
