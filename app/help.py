"""The Help menu: the keys, and what qboard is."""

from html import escape
from importlib.metadata import version

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser

from app import theme
from app.actions import Entry
from app.desk import Desk
from app.panels.layout import column
from engine.words import phrase, tr

_ON_THE_BOARD = [
    (phrase("Arrow keys, or 1 to 9"), phrase("Take that action; with Shift, only make it the next one.")),
    (phrase("Click a value"), phrase("Plot its history, and show its Bellman equation.")),
    (phrase("Double-click a value"), phrase("Set it.")),
    (phrase("Right-click a state"), phrase("Choose the next action, place the agent, or point the policy.")),
    (phrase("Drag the agent"), phrase("Place it.")),
    (phrase("Wheel, or + and −"), phrase("Zoom; then drag to pan.")),
    (phrase("Hover"), phrase("See the exact figures.")),
]


class Help(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.desk = desk
        self.page: QTextBrowser | None = None
        keys = Entry("keys", phrase("Keys and clicks"), self.show_keys, "F1")
        desk.actions.add("help", [keys, Entry("about", phrase("About qboard"), self.show_about)])

    def show_keys(self) -> None:
        rows = [(tr(how), tr(what)) for how, what in _ON_THE_BOARD]
        keyed = [
            (action.shortcut().toString(QKeySequence.SequenceFormat.NativeText), action.text().replace("&&", "&"))
            for action in self.desk.actions.by_name.values()
            if action.shortcuts()
        ]
        self._show(tr("Keys and clicks"), _table(tr("On the board"), rows) + _table(tr("Anywhere"), keyed))

    def show_about(self) -> None:
        paragraphs = [
            tr("A simulator for teaching Q-learning."),
            tr("It follows A. Borghese's lecture at the University of Milan, and Sutton and Barto's book."),
            tr("The Italian is a model-made translation."),
            tr("Built with Qt (LGPL), numba and pyqtgraph; the type is DejaVu Sans."),
        ]
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
        self._show(tr("About qboard"), f"<h2>qboard {version('qboard')}</h2>{text}")

    def _show(self, title: str, text: str) -> None:
        if self.page is None:
            self.page = QTextBrowser()
            self.page.setObjectName("help_page")
            QDialog(self.desk.window, Qt.WindowType.Dialog).setLayout(column(self.page))
        dialog = self.page.window()
        self.page.setHtml(text)
        self.page.setAccessibleName(title)
        dialog.setWindowTitle(title)
        dialog.resize(theme.em(50), min(theme.em(46), self.desk.window.height() - theme.em(4)))
        dialog.show()


def _table(title: str, rows: list[tuple[str, str]]) -> str:
    body = "".join(f'<tr><td width="36%"><b>{escape(how)}</b></td><td>{escape(what)}</td></tr>' for how, what in rows)
    return f'<h3>{escape(title)}</h3><table width="100%" cellpadding="2">{body}</table>'
