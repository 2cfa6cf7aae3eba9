"""The Edit screen: the board, its brushes, the world's rules, and a line that says how things stand."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QScrollArea, QTabWidget

from app.context import AppContext
from app.editor.bench import Bench
from app.editor.brushes import Brushes
from app.editor.drafts import Sheet
from app.editor.easel import Easel
from app.editor.rules import Rules
from app.editor.tables import States, TablePage, Transitions
from app.files.dialogs import choose_destination
from app.files.recent import note_recent
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.focus import finish_typing
from app.widgets.inputs import button, menu_button
from app.widgets.labels import FitLabel
from app.widgets.layout import column, row
from engine.core.moves import cell_name
from engine.core.suffixes import WORLD_SUFFIX
from engine.editing.document import Document
from engine.editing.painting import missing_end
from engine.errors import InputError
from engine.files.kept_runs import file_name
from engine.formula.terms import Role, Term
from engine.i18n import N_, tr

_TABS = (N_("Transitions"), N_("States"), N_("Rules"))


class EditScreen(ScreenWidget):
    def __init__(self, context: AppContext, bench: Bench, takes: Callable[[Path], bool]) -> None:
        super().__init__()
        self.banner = context.banner
        self.bench = bench
        self.saver = self
        self._takes = takes
        self._saved: Document | None = None  # what has just been saved
        self.brushes = Brushes(bench)
        self.rules = Rules(bench)
        self.easel = Easel(bench, self.brushes)
        self.states = TablePage(States(bench), "states", _TABS[1])
        self.side = self._side()
        self.name = FitLabel(bold=True)
        self.status = FitLabel(lines=2)
        self.status.setObjectName("edit_status")
        self.forget = set_texts(
            button(stretches=False),
            N_("Remove [initial]"),
            N_("Remove the starting Q and policy, which no longer fit this world."),
        )
        self.forget.setObjectName("edit_forget_initial")
        self.forget.clicked.connect(lambda: bench.edit(lambda document: document.with_value(("initial",), None)))
        board = column((self.easel, 1), row((self.status, 1), self.forget))
        self.setLayout(column(self._top_row(context.actions), self.brushes, (row((board, 1), self.side, spacing=8), 1)))
        self.setFocusProxy(self.easel)
        bench.changed.connect(self.refresh)
        bench.judged.connect(self._tell)
        self.easel.pointed.connect(self._point)
        self.states.view.selectionModel().currentRowChanged.connect(
            lambda index: self.easel.graph_tool.select(index.row())
        )
        self.refresh()

    def _top_row(self, actions: Actions) -> QLayout:
        new = menu_button(actions.menus["new_world"])
        set_texts(new, N_("New ▾"), N_("Begin another world. Undo brings this one back."))
        new.setObjectName("edit_new")
        save = set_texts(button(stretches=False), N_("Save"), N_("Save this world as a file."))
        save.setObjectName("edit_save")
        save.clicked.connect(self.save)
        undo, redo, apply, learn = (
            button(actions[name], False) for name in ("undo", "redo", "apply_world", "learn_here")
        )
        return row(new, save, undo, redo, (self.name, 1), apply, learn)

    def _side(self) -> QTabWidget:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.rules)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tabs = QTabWidget(documentMode=True)
        for page in (TablePage(Transitions(self.bench), "transitions", _TABS[0]), self.states, scroll):
            tabs.addTab(page, "")
        return tabs

    def refresh(self) -> None:
        sheet = self.bench.sheet
        is_map = bool(self.bench.document.rows)
        for index, title in enumerate(_TABS):
            self.side.setTabText(index, tr(title))
        if self.brushes.isHidden() == is_map or is_map:
            self.side.setCurrentIndex(2 if is_map else 0)
        self.side.tabBar().setVisible(not is_map)
        self.side.setFixedWidth(theme.em(23.5 if is_map else 27))
        self.brushes.setVisible(is_map)
        name = sheet.path.name if sheet.path else sheet.name
        self.name.show_text("  " + (tr("{name} (not saved)", name=name) if sheet.unsaved else name))
        self.setWindowTitle(name + "[*]")
        self.setWindowModified(sheet.unsaved)
        self._tell()

    def takes(self, path: Path) -> bool:
        return self._takes(path)

    def finish_typing(self) -> None:
        finish_typing(self)
        if isinstance(field := self.window().focusWidget(), QLineEdit) and self.isAncestorOf(field):
            field.editingFinished.emit()
            self.easel.setFocus()  # which makes a table take the cell that is open

    def save(self) -> None:
        self.finish_typing()
        if (path := self.bench.sheet.path) is None:
            self.save_as()
        elif self.bench.changed_on_disk():
            sheet = self.bench.sheet
            text = tr(
                "Not saved: another program has changed {name}. Reload it, save under another name, or overwrite it.",
                name=path.name,
            )
            self.banner.inform(text, tr("Overwrite"), partial(self._write_sheet, sheet, path))
        else:
            self.write(path)

    def save_as(self) -> None:
        self.finish_typing()
        sheet = self.bench.sheet
        suggested = sheet.path or Path(file_name(sheet.name) + WORLD_SUFFIX)
        kinds = {tr("Worlds"): WORLD_SUFFIX}
        choose_destination(self.banner, tr("Save the world"), kinds, suggested, partial(self._write_sheet, sheet))

    def write(self, path: Path) -> bool:
        """Success is told under the board: a banner would move the board from under the brush."""
        try:
            self.bench.write(path)
        except InputError as error:
            self.banner.refuse(str(error))
            return False
        note_recent(path)
        self.banner.hide()
        self._saved = self.bench.document
        self._tell()
        return True

    def _write_sheet(self, sheet: Sheet, path: Path) -> None:
        """An offer in the banner may be taken up after another world has come on the bench."""
        if sheet is self.bench.sheet:
            self.write(path)

    def _point(self) -> None:
        self._saved = None
        if not self.bench.document.rows and self.easel.graph_tool.state is not None:
            self.states.view.selectRow(self.easel.graph_tool.state)
        self._tell()

    def _tell(self) -> None:
        bench = self.bench
        self.forget.setVisible(bench.problem.startswith("[initial]"))
        if bench.refusal:
            warning = tr("Not changed: {cause}", cause=bench.refusal)
        elif bench.document.rows and (end := missing_end(bench.document)):
            warning = tr("A teleport has no end. Click a cell with the Teleport brush to place '{symbol}'.", symbol=end)
        elif bench.problem:
            warning = tr("Not yet a world: {cause}", cause=bench.problem)
        else:
            warning = bench.unreached and tr("No way leads from a start to {state}.", state=bench.unreached)
        if warning:
            self.status.show_terms([Term("⚠ " + warning[:300], Role.REWARD)])
        elif self._saved is bench.document:
            self.status.show_text(tr("Saved as {path}.", path=bench.sheet.path))
        elif bench.document.rows:
            hint = tr("Drag to paint, or use the arrows and Space. The wheel zooms, and the right button pans.")
            self.status.show_text(f"{cell_name(*self.easel.map_tool.square)} · {hint}")
        else:
            self.status.show_text(
                tr("Drag a state to move it. Double-click to add one. Shift-click joins the selected state to another.")
            )
