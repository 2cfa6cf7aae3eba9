"""A graph's two tables: its transitions and its states."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from app.editor.bench import Bench
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.inputs import button
from app.widgets.layout import column, row
from engine.editing import graphs
from engine.editing.document import Document
from engine.errors import InputError
from engine.i18n import N_, number, read_number, tr

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class Rows(QAbstractTableModel):
    """A list in the document, whose cells are texts, numbers or ticks."""

    columns: Sequence[tuple[str, str, str]]  # key, heading, tip

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.bench = bench
        self.rows: list[tuple[Any, ...]] = []
        bench.changed.connect(self.refresh)
        self.refresh()

    def read(self, document: Document) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def written(self, document: Document, index: int, key: str, value: Any) -> Document:
        raise NotImplementedError

    def added(self, document: Document, near: int | None) -> Document:
        raise NotImplementedError

    def removed(self, document: Document, indices: list[int]) -> Document:
        raise NotImplementedError

    def refresh(self) -> None:
        rows = [] if self.bench.document.rows else self.read(self.bench.document)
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

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Role.DisplayRole else None
        _, heading, tip = self.columns[section]
        return tr(heading) if role == Role.DisplayRole else tr(tip) if role == Role.ToolTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        ticks = index.isValid() and isinstance(self.rows[index.row()][index.column()], bool)
        return super().flags(index) | (Qt.ItemFlag.ItemIsUserCheckable if ticks else Qt.ItemFlag.ItemIsEditable)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value = self.rows[index.row()][index.column()]
        if isinstance(value, bool):
            return (
                (Qt.CheckState.Checked if value else Qt.CheckState.Unchecked) if role == Role.CheckStateRole else None
            )
        if role in (Role.DisplayRole, Role.EditRole):
            return value if isinstance(value, str) else number(value, 4 if role == Role.DisplayRole else 15)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        old = self.rows[index.row()][index.column()]
        key = self.columns[index.column()][0]

        def change(document: Document) -> Document:
            if isinstance(old, bool):
                return self.written(document, index.row(), key, Qt.CheckState(value) == Qt.CheckState.Checked)
            typed = value.strip()
            return self.written(document, index.row(), key, typed if isinstance(old, str) else _number(typed))

        if value != self.data(index, role):
            self.bench.edit(change)
        return True


class Transitions(Rows):
    columns = (
        ("from", "s", N_("The state that it leaves. A new name adds a state.")),
        ("action", "a", N_("The action. Rows with the same state and action are its outcomes.")),
        ("to", "s′", N_("The state that it reaches. A new name adds a state.")),
        ("probability", "p", N_("Its chance, such as 0.5 or 1/3.")),
        ("reward", "r", N_("Its reward.")),
        ("reward_sd", "σ", N_("The standard deviation of the noise on its reward.")),
    )

    def read(self, document: Document) -> list[tuple[Any, ...]]:
        return [tuple(value for _, value in transition) for transition in document.file.transitions]

    def written(self, document: Document, index: int, key: str, value: Any) -> Document:
        return graphs.with_transition(document, index, key, value)

    def added(self, document: Document, near: int | None) -> Document:
        return graphs.with_new_transition(document, None if near is None else self.rows[near][0])

    def removed(self, document: Document, indices: list[int]) -> Document:
        return graphs.without_transitions(document, indices)


class States(Rows):
    columns = (
        ("name", N_("State"), N_("Its name. Renaming it changes its transitions too.")),
        ("start", N_("Starting"), N_("Whether an episode may begin here.")),
        ("terminal", N_("Terminal"), N_("Whether arriving here ends the episode.")),
    )

    def read(self, document: Document) -> list[tuple[Any, ...]]:
        starts = set(graphs.starts(document))
        return [(name, name in starts, state.terminal) for name, state in document.file.states.items()]

    def written(self, document: Document, index: int, key: str, value: Any) -> Document:
        name = self.rows[index][0]
        if key == "terminal":
            return document.with_value(("states", name, key), value or None)
        return graphs.renamed(document, name, value) if key == "name" else graphs.with_start(document, name, value)

    def added(self, document: Document, near: int | None) -> Document:
        return graphs.with_new_state(document)

    def removed(self, document: Document, indices: list[int]) -> Document:
        return reduce(graphs.without_state, [self.rows[index][0] for index in indices], document)


class TablePage(QWidget):
    def __init__(self, model: Rows, key: str, name: str) -> None:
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
        self.view.verticalHeader().setDefaultSectionSize(theme.em(1.8))

    def _add(self) -> None:
        current = self.view.currentIndex()
        self.model.bench.edit(partial(self.model.added, near=current.row() if current.isValid() else None))
        self.view.setCurrentIndex(self.model.index(len(self.model.rows) - 1, 0))
        self.view.setFocus()

    def _remove(self) -> None:
        if indices := sorted({index.row() for index in self.view.selectionModel().selectedIndexes()}):
            self.model.bench.edit(partial(self.model.removed, indices=indices))


def _number(typed: str) -> float | str:
    """A fraction is kept as it was typed, since that is how its author would write it in the file."""
    try:
        value = read_number(typed)
    except ValueError:
        raise InputError(tr("'{typed}' is not a number.", typed=typed)) from None
    return typed if "/" in typed else value
