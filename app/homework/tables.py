"""The answer as two tables. Only the rows in sight are put into words, so their length does not matter."""

from collections.abc import Sequence
from html import escape
from typing import cast

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from app.board.formula import paint_formula
from app.homework.answer import cell_text
from app.style import theme
from app.widgets.labels import fitting_font
from engine.explain.batch import BatchSolution
from engine.explain.worked import SolutionLine, WorkedSolution
from engine.formula.terms import plain
from engine.i18n import count
from engine.parsing.spreadsheet import Cell

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Align = Qt.AlignmentFlag


class _Workings(QAbstractTableModel):
    """One row for each sum of a worked solution."""

    solution: WorkedSolution | BatchSolution | None = None

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.solution or ())

    def columnCount(self, parent: Index | None = None) -> int:
        return 1

    def working(self, row: int) -> SolutionLine:
        assert self.solution is not None
        return self.solution[row]

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        working = self.working(index.row())
        text = f"{plain(working.sum)}\n{working.reason}"
        if role == Role.ToolTipRole:
            return f'<p style="white-space:pre-wrap">{escape(text)}</p>'
        return text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Vertical and self.solution:
            step = self.solution.step_at(section)
            return count(step) if step else ""
        return Align.AlignCenter if role == Role.TextAlignmentRole else None


class _WorkingPainter(QStyledItemDelegate):
    """The sum in its roles' colours, and the reason beneath it. Each shrinks to fit."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = cast(_Workings, index.model())
        working = model.working(index.row())
        look = theme.current()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.colour(look.window))
        room = option.rect.adjusted(theme.em(0.5 if working.step else 2), theme.em(0.2), -theme.em(0.3), 0)
        top = QRect(room.left(), room.top(), room.width(), theme.em(1.7))
        painter.save()
        painter.setClipRect(option.rect)
        paint_formula(painter, QRectF(top), working.sum, theme.em(1.4))
        room.setTop(top.bottom())
        painter.setFont(fitting_font(working.reason, room, 0.95, Qt.TextFlag.TextWordWrap, spare=4))
        painter.setPen(theme.colour(look.faint))
        painter.drawText(room, Qt.TextFlag.TextWordWrap, working.reason)
        painter.restore()


class WorkingsView(QTableView):
    """The sums, each with its reason."""

    def __init__(self) -> None:
        super().__init__()
        self.workings = _Workings(self)
        self.setModel(self.workings)
        self.setItemDelegate(_WorkingPainter(self))
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.refresh()

    def show_solution(self, solution: WorkedSolution | BatchSolution | None) -> None:
        place = self.verticalScrollBar().value()
        self.workings.beginResetModel()
        self.workings.solution = solution
        self.workings.endResetModel()
        self.verticalScrollBar().setValue(place)

    def refresh(self) -> None:
        self.verticalHeader().setDefaultSectionSize(theme.em(4.5))
        self.verticalHeader().setMinimumWidth(theme.em(2.2))


class _Cells(QAbstractTableModel):
    """Rows of cells under their headings."""

    rows: Sequence[Sequence[Cell]] = [[]]  # the headings first

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows) - 1

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.rows[0])

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        cell = self.rows[index.row() + 1][index.column()]
        if role == Role.TextAlignmentRole:
            return Align.AlignCenter
        return cell_text(cell) if role == Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.rows[0][section]
        return None


class CellsView(QTableView):
    """The final table of values."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.refresh()

    def show_rows(self, rows: Sequence[Sequence[Cell]]) -> None:
        self.cells.beginResetModel()
        self.cells.rows = rows
        self.cells.endResetModel()
        self.resizeColumnsToContents()

    def refresh(self) -> None:
        self.setFont(theme.font(theme.em(1.15)))
        self.verticalHeader().setDefaultSectionSize(theme.em(2))
        self.horizontalHeader().setMinimumSectionSize(theme.em(5.5))
        self.resizeColumnsToContents()
