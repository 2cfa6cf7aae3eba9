"""A graph's two tables: its transitions and its states."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from app.editor.controller import EditController
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.buttons import button
from app.widgets.layout import column, row
from engine.editing import graphs
from engine.editing.document import Document
from engine.errors import InputError
from engine.i18n import N_, number, read_number, tr

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Row = tuple[Any, ...]  # each column has its own type: text, number or bool
_ROOT = QModelIndex()


class DocumentTableModel(QAbstractTableModel):
    """A list in the document, as an editable table of texts, numbers and check boxes."""

    columns: Sequence[tuple[str, str, str]]  # key, heading, tip

    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self.controller = controller
        self.rows: list[Row] = []
        controller.changed.connect(self.refresh)
        self.refresh()

    def read(self, document: Document) -> list[Row]:
        """The table's rows in a document."""
        raise NotImplementedError

    def with_cell(self, document: Document, index: int, key: str, value: Any) -> Document:
        """The document with one cell changed: that of row `index` and column `key`."""
        raise NotImplementedError

    def with_new_row(self, document: Document, near: int | None) -> Document:
        """The document with a row added at the end. `near` is the current row, if there is one."""
        raise NotImplementedError

    def without_rows(self, document: Document, indices: list[int]) -> Document:
        """The document with these rows removed."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Read the rows again from the current document."""
        rows = []
        if self.controller.document.is_graph:
            rows = self.read(self.controller.document)
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self.columns) - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Role.DisplayRole else None
        _, heading, tip = self.columns[section]
        if role == Role.DisplayRole:
            return tr(heading)
        if role == Role.ToolTipRole:
            return tr(tip)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        checkable = index.isValid() and isinstance(self.rows[index.row()][index.column()], bool)
        if checkable:
            return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        value = self.rows[index.row()][index.column()]
        if isinstance(value, bool):
            if role != Role.CheckStateRole:
                return None
            return Qt.CheckState.Checked if value else Qt.CheckState.Unchecked
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if isinstance(value, str):
            return value
        if role == Role.EditRole:
            return number(value, 15)
        return number(value, 4)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        old = self.rows[index.row()][index.column()]
        key = self.columns[index.column()][0]

        def change(document: Document) -> Document:
            if isinstance(old, bool):
                return self.with_cell(document, index.row(), key, Qt.CheckState(value) == Qt.CheckState.Checked)
            typed = value.strip()
            if isinstance(old, str):
                return self.with_cell(document, index.row(), key, typed)
            return self.with_cell(document, index.row(), key, _number(typed))

        if value != self.data(index, role):
            self.controller.edit(change)
        return True


class TransitionsModel(DocumentTableModel):
    """A row for each transition of a graph."""

    columns = (
        ("from", "s", N_("The state that it leaves. A new name adds a state.")),
        ("action", "a", N_("The action. Rows with the same state and action are its outcomes.")),
        ("to", "s′", N_("The state that it reaches. A new name adds a state.")),
        ("probability", "p", N_("Its chance, such as 0.5 or 1/3.")),
        ("reward", "r", N_("Its reward.")),
        ("reward_sd", "σ", N_("The standard deviation of the noise on its reward.")),
    )

    def read(self, document: Document) -> list[Row]:
        return [
            (each.from_, each.action or "", each.to, each.probability, each.reward, each.reward_sd)
            for each in document.file.transitions
        ]

    def with_cell(self, document: Document, index: int, key: str, value: Any) -> Document:
        return graphs.with_transition(document, index, key, value)

    def with_new_row(self, document: Document, near: int | None) -> Document:
        if near is None:
            return graphs.with_new_transition(document, source=None)
        return graphs.with_new_transition(document, source=self.rows[near][0])

    def without_rows(self, document: Document, indices: list[int]) -> Document:
        return graphs.without_transitions(document, indices)


class StatesModel(DocumentTableModel):
    """A row for each state of a graph."""

    columns = (
        ("name", N_("State"), N_("Its name. Renaming it changes its transitions too.")),
        ("start", N_("Starting"), N_("Whether an episode may begin here.")),
        ("terminal", N_("Terminal"), N_("Whether arriving here ends the episode.")),
        ("reward", "r", N_("Paid by every step that leaves it, on top of the transition's own reward.")),
    )

    def read(self, document: Document) -> list[Row]:
        starts = set(graphs.starts(document))
        return [(name, name in starts, state.terminal, state.reward) for name, state in document.file.states.items()]

    def with_cell(self, document: Document, index: int, key: str, value: Any) -> Document:
        name = self.rows[index][0]
        if key in ("terminal", "reward"):
            return document.with_value(("states", name, key), value or None)
        if key == "name":
            return graphs.renamed(document, name, value)
        return graphs.with_start(document, name, value)

    def with_new_row(self, document: Document, near: int | None) -> Document:
        return graphs.with_new_state(document)

    def without_rows(self, document: Document, indices: list[int]) -> Document:
        return reduce(graphs.without_state, [self.rows[index][0] for index in indices], document)


class TablePage(QWidget):
    """A table with buttons to add and remove rows. `key` goes into their objectNames."""

    def __init__(self, model: DocumentTableModel, key: str, name: str) -> None:
        super().__init__()
        self.model = model
        self.view = set_texts(QTableView(), tip=N_("Type in a cell to change it."), name=name)
        self.view.setModel(model)
        self.view.setTabKeyNavigation(False)
        self.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        add = set_texts(button(), N_("Add a row"), N_("Add a row at the end of the table."))
        remove = set_texts(button(), N_("Remove rows"), N_("Remove the selected rows."))
        for widget, suffix in ((self.view, ""), (add, "_add"), (remove, "_remove")):
            widget.setObjectName(f"edit_{key}{suffix}")
        add.clicked.connect(self._add)
        remove.clicked.connect(self._remove)
        self.setLayout(column((self.view, 1), row(add, remove), margin=2))
        self.refresh()

    def refresh(self) -> None:
        """Fit the rows to the current font size."""
        self.view.verticalHeader().setDefaultSectionSize(theme.em(1.8))

    def _add(self) -> None:
        current = self.view.currentIndex()
        self.model.controller.edit(partial(self.model.with_new_row, near=current.row() if current.isValid() else None))
        self.view.setCurrentIndex(self.model.index(len(self.model.rows) - 1, 0))
        self.view.setFocus()

    def _remove(self) -> None:
        if indices := sorted({index.row() for index in self.view.selectionModel().selectedIndexes()}):
            self.model.controller.edit(partial(self.model.without_rows, indices=indices))


def _number(typed: str) -> float | str:
    """A fraction is kept as it was typed, since that is how its author would write it in the file."""
    try:
        value = read_number(typed)
    except ValueError:
        raise InputError(tr("'{typed}' is not a number.", typed=typed)) from None
    if "/" in typed:
        return typed
    return value
