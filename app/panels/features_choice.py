"""The list of features, from which a file of them can also be opened."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.widgets.file_dialogs import choose_file
from app.widgets.inputs import Choice, Popup
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.values.feature_table import is_table, read_file
from engine.values.representation import FEATURES, NO_FEATURES

_TABLE = "table"
_FILE = "file"
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".ods")


class FeaturesChoice(Choice):
    """`picked` gives a name, or the text of a table. The last table that was shown stays in the list."""

    refused = Signal(str)  # why a file cannot be read

    def __init__(self) -> None:
        super().__init__({**FEATURES, _TABLE: N_("The given table"), _FILE: N_("From a file…")})
        self._shown = NO_FEATURES
        self._table = ""
        self.show_value(NO_FEATURES)

    def show_value(self, name: str) -> None:
        self._shown = name
        if is_table(name):
            self._table = name
            name = _TABLE
        self.view().setRowHidden(self.findData(_TABLE), not self._table)  # type: ignore[attr-defined]
        super().show_value(name)

    def _emit_picked(self) -> None:
        picked = self.currentData()
        if picked == _TABLE and self._table:
            self.picked.emit(self._table)
        elif picked in (_TABLE, _FILE):
            self.show_value(self._shown)
            choose_file(self._main_window(), tr("Open a table of features"), {tr("Tables"): _SUFFIXES}, self._read)
        else:
            self.picked.emit(picked)

    def _read(self, path: Path) -> None:
        try:
            self.picked.emit(read_file(path))
        except InputError as error:
            self.refused.emit(str(error))

    def _main_window(self) -> QWidget:
        """The list's own window, or the one under its popup, which closes when a dialog opens."""
        window = self.window()
        if isinstance(window, Popup) and (owner := window.parentWidget()):
            return owner.window()
        return window
