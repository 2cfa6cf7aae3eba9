"""Asking what the unknown characters of a bare map are."""

import html
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QPlainTextEdit, QWidget

from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.buttons import button, primary_button
from app.widgets.card import Card
from app.widgets.inputs import Choice
from app.widgets.layout import column, row
from engine.i18n import N_, tr, trn
from engine.worlds.imported.bare_map import BareMap

_MEANINGS = {
    "floor": N_("Floor"),
    "wall": N_("Wall"),
    "start": N_("Start cell"),
    "goal": N_("Goal, which ends the episode"),
    "pit": N_("Pit, which ends it and pays −100"),
    "cliff": N_("Cliff, which pays −100 and sends back to S"),
}
_SHOWN_CELLS = 200  # down and across
_MAX_MARKED_CELLS = 2500  # more would be slow to lay out


class MapDialog(QDialog):
    """Shows the map beside a list of meanings for each character. `then` is given the chosen ones."""

    def __init__(
        self, parent: QWidget, name: str, bare_map: BareMap, then: Callable[[Mapping[str, str]], None]
    ) -> None:
        super().__init__(parent)
        self.setObjectName("map_dialog")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(name)
        self._then = then
        self.choices: dict[str, Choice] = {}
        question = QLabel(tr("What do these characters of the map stand for?"))
        remark = QLabel(tr("The editor can change the rewards afterwards."))
        self.open_map = set_texts(primary_button(), N_("Open"), N_("Read the map with these meanings."))
        self.open_map.setObjectName("map_open")
        self.open_map.clicked.connect(self._send)
        cancel = set_texts(button(stretches=False), N_("Cancel"), N_("Close this window."))
        cancel.clicked.connect(self.reject)
        middle = row((_picture(bare_map), 1), self._form(bare_map), spacing=theme.PADDING)
        foot = row(remark, None, cancel, self.open_map, spacing=theme.GAP)
        self.setLayout(column(question, (Card(middle), 1), foot, margin=theme.PADDING, spacing=theme.PADDING))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.open_map.click()
        else:
            super().keyPressEvent(event)

    def _form(self, bare_map: BareMap) -> QFormLayout:
        form = QFormLayout()
        form.setSpacing(theme.GAP)
        cells = "".join(bare_map.rows)
        for symbol, likely in bare_map.unknown.items():
            choice = Choice({meaning: _MEANINGS[meaning] for meaning in bare_map.meanings})
            choice.show_value(likely)
            self.choices[symbol] = choice
            text = trn("'{symbol}' in {count} cell", "'{symbol}' in {count} cells", cells.count(symbol), symbol=symbol)
            choice.setAccessibleName(text)
            cell_count = trn("{count} cell", "{count} cells", cells.count(symbol))
            form.addRow(QLabel(f"{_marked(symbol)}&nbsp; {cell_count}", textFormat=Qt.TextFormat.RichText), choice)
        return form

    def _send(self) -> None:
        answers = {symbol: choice.currentData() for symbol, choice in self.choices.items()}
        self.accept()
        self._then(answers)


def _marked(symbol: str) -> str:
    """A character that is asked about, as it stands out on the map and beside its question."""
    colours = theme.current()
    family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    style = f"font-family: '{family}'; font-weight: bold; color: {colours.paper}; background: {colours.accent}"
    return f'<span style="{style}">{html.escape(symbol)}</span>'


def _picture(bare_map: BareMap) -> QPlainTextEdit:
    marked = {symbol: _marked(symbol) for symbol in bare_map.unknown}
    rows = [cells[:_SHOWN_CELLS] for cells in bare_map.shown_rows[:_SHOWN_CELLS]]
    if sum(map(len, rows)) > _MAX_MARKED_CELLS:
        marked = {}
    lines = (" ".join(marked.get(symbol) or html.escape(symbol) for symbol in cells) for cells in rows)
    picture = QPlainTextEdit(readOnly=True)
    picture.appendHtml("".join(f'<div style="white-space: pre">{line}</div>' for line in lines))
    picture.moveCursor(QTextCursor.MoveOperation.Start)
    picture.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    picture.setTabChangesFocus(True)
    picture.setMinimumSize(theme.em(20), theme.em(14))
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(theme.em(1.3 if max(len(rows), len(rows[0])) <= 8 else 0.9))
    picture.setFont(font)
    return set_texts(picture, name=N_("Map"))
