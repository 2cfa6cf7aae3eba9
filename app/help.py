"""The Help menu: the keys, and what qboard is."""

from html import escape
from importlib.metadata import version

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser

from app.context import AppContext
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import ActionSpec, keep_own_keys
from app.widgets.buttons import primary_button
from app.widgets.card import Card
from app.widgets.layout import column, row
from engine.i18n import N_, tr

_ON_THE_BOARD = [
    (N_("Arrow keys, or 1 to 9"), N_("Take that action; with Shift, only make it the next one.")),
    (N_("Hold an arrow key"), N_("Drive the car, or the cart.")),
    (N_("Ctrl and an arrow key"), N_("Push the car or the pole, as a click beside it does.")),
    (N_("Click a value"), N_("Plot its history, and show its Bellman equation.")),
    (N_("Double-click a value"), N_("Set it.")),
    (N_("Right-click a state"), N_("Choose the next action, place the agent, or point the policy.")),
    (N_("Drag the agent"), N_("Place it.")),
    (N_("Wheel, or + and −"), N_("Zoom; then drag to pan.")),
    (N_("Hover"), N_("See the exact figures.")),
]


class Help(QObject):
    """Adds the Help menu's actions, which share one dialog."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.page: QTextBrowser | None = None
        keys = ActionSpec("keys", N_("Keys and clicks"), self.show_keys, "F1")
        context.actions.add("help", [keys, ActionSpec("about", N_("About qboard"), self.show_about)])

    def show_keys(self) -> None:
        """Show the board's controls and every keyboard shortcut."""
        rows = [(tr(how), tr(what)) for how, what in _ON_THE_BOARD]
        keyed = [
            (action.shortcut().toString(QKeySequence.SequenceFormat.NativeText), action.text().replace("&&", "&"))
            for action in self.context.actions.by_name.values()
            if action.shortcuts()
        ]
        self._show(tr("Keys and clicks"), _table(tr("On the board"), rows) + _table(tr("Anywhere"), keyed))

    def show_about(self) -> None:
        """Show the version and the credits."""
        paragraphs = [
            tr("A simulator for teaching Q-learning."),
            tr("It follows A. Borghese's lecture at the University of Milan, and Sutton and Barto's book."),
            tr("The Italian is a model-made translation."),
            tr("Built with Qt (LGPL) and numba; the type is Inter and STIX Two, and the icons are Lucide's."),
        ]
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
        self._show(tr("About qboard"), f"<h1>qboard {version('qboard')}</h1>{text}", ems=(34, 22))

    def _frame(self, page: QTextBrowser) -> None:
        dialog = QDialog(self.context.window, Qt.WindowType.Dialog)
        keep_own_keys(dialog)
        close = set_texts(primary_button(), N_("Close"), N_("Close this window."))
        close.clicked.connect(dialog.accept)
        dialog.setLayout(column((Card(column(page)), 1), row(None, close), margin=theme.PADDING, spacing=theme.PADDING))

    def _show(self, title: str, text: str, ems: tuple[int, int] = (52, 46)) -> None:
        if self.page is None:
            self.page = QTextBrowser()
            self.page.setObjectName("help_page")
            self._frame(self.page)
        dialog = self.page.window()
        self.page.setHtml(text)
        self.page.setAccessibleName(title)
        dialog.setWindowTitle(title)
        width, height = ems
        dialog.resize(theme.em(width), min(theme.em(height), self.context.window.height() - theme.em(4)))
        dialog.show()


def _table(title: str, rows: list[tuple[str, str]]) -> str:
    colours = theme.current()
    cell = f'style="border-bottom:1px solid {colours.hairline}"'
    body = "".join(
        f'<tr><td width="36%" {cell}><b>{escape(how)}</b></td><td {cell}>{escape(what)}</td></tr>' for how, what in rows
    )
    heading = f'<h3 style="color:{colours.accent}">{escape(title)}</h3>'
    return f'{heading}<table width="100%" cellpadding="5" style="border-collapse:collapse">{body}</table>'
