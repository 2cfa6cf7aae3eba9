"""Asking what the unknown characters of a bare map are."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QKeyEvent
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
}
_SHOWN_CELLS = 200  # down and across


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
            choice = Choice(_MEANINGS)
            choice.show_value(likely)
            self.choices[symbol] = choice
            text = trn("'{symbol}' in {count} cell", "'{symbol}' in {count} cells", cells.count(symbol), symbol=symbol)
            choice.setAccessibleName(text)
            form.addRow(QLabel(text, textFormat=Qt.TextFormat.PlainText), choice)
        return form

    def _send(self) -> None:
        answers = {symbol: choice.currentData() for symbol, choice in self.choices.items()}
        self.accept()
        self._then(answers)


def _picture(bare_map: BareMap) -> QPlainTextEdit:
    rows = [" ".join(cells[:_SHOWN_CELLS]) for cells in bare_map.shown_rows[:_SHOWN_CELLS]]
    picture = QPlainTextEdit("\n".join(rows), readOnly=True)
    picture.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    picture.setTabChangesFocus(True)
    picture.setMinimumWidth(theme.em(20))
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(theme.em(0.9))
    picture.setFont(font)
    return set_texts(picture, name=N_("Map"))
