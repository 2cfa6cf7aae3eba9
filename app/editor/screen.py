"""The Edit screen: the board, its brushes, the world's rules, and a line that says how things stand."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFrame, QLineEdit, QScrollArea, QTabWidget, QToolButton, QWidget

from app import theme
from app.desk import Desk
from app.editor.bench import Bench
from app.editor.brushes import Brushes
from app.editor.easel import Easel
from app.editor.rules import Rules
from app.editor.tables import States, TablePage, Transitions
from app.panels.inputs import button, finish_typing
from app.panels.labels import FitLabel, column, row
from app.wording import say
from engine.editing.painting import missing_end
from engine.errors import InputError
from engine.explain import Role, Term
from engine.moves import cell_name
from engine.words import phrase, tr

_TABS = (phrase("Transitions"), phrase("States"), phrase("Rules"))


class EditScreen(QWidget):
    def __init__(self, desk: Desk, bench: Bench) -> None:
        super().__init__()
        self.banner, self.bench, actions = desk.banner, bench, desk.actions
        self.dialog: QFileDialog | None = None
        self.brushes, self.rules = Brushes(bench), Rules(bench)
        self.easel = Easel(bench, self.brushes)
        self.states = TablePage(States(bench), "states", _TABS[1])
        self.side = self._side()
        self.name, self.status = FitLabel(bold=True), FitLabel(lines=2)
        self.status.setObjectName("edit_status")
        self.forget = say(
            button(stretches=False),
            phrase("Remove [initial]"),
            phrase("Remove the starting Q and policy, which no longer fit this world."),
        )
        self.forget.setObjectName("edit_forget_initial")
        self.forget.clicked.connect(lambda: bench.edit(lambda document: document.with_value(("initial",), None)))
        new = say(button(stretches=False), phrase("New"), phrase("Begin another world. Undo brings this one back."))
        new.setObjectName("edit_new")
        new.setMenu(actions.menus["new_world"])
        new.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        save = say(button(stretches=False), phrase("Save"), phrase("Save this world as a file."))
        save.setObjectName("edit_save")
        save.clicked.connect(self.save)
        undo, redo, apply, learn = (
            button(actions[name], False) for name in ("undo", "redo", "apply_world", "learn_here")
        )
        board = column(self.brushes, (self.easel, 1), row((self.status, 1), self.forget))
        top = row(new, save, undo, redo, (self.name, 1), apply, learn)
        self.setLayout(column(top, (row((board, 1), self.side, spacing=8), 1)))
        self.setFocusProxy(self.easel)
        bench.changed.connect(self.refresh)
        bench.judged.connect(self._tell)
        self.easel.pointed.connect(self._point)
        self.states.view.selectionModel().currentRowChanged.connect(lambda index: self.easel.select(index.row()))
        self.refresh()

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
        sheet, is_map = self.bench.sheet, bool(self.bench.document.rows)
        for index, title in enumerate(_TABS):
            self.side.setTabText(index, tr(title))
        if self.brushes.isHidden() == is_map or is_map:
            self.side.setCurrentIndex(2 if is_map else 0)
        self.side.tabBar().setVisible(not is_map)
        self.side.setFixedWidth(theme.em(23.5 if is_map else 27))
        self.brushes.setVisible(is_map)
        name = sheet.path.name if sheet.path else sheet.name
        self.name.show_text("  " + (tr("{name} (not saved)", name=name) if sheet.unsaved else name))
        self._tell()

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
            self.banner.inform(text, tr("Overwrite"), lambda: self.bench.sheet is sheet and self.write(path))
        else:
            self.write(path)

    def save_as(self) -> None:
        self.finish_typing()
        sheet = self.bench.sheet
        self.dialog = dialog = world_dialog(self, tr("Save the world"))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(str(sheet.path or f"{sheet.name}.toml"))
        dialog.fileSelected.connect(lambda name: self.write(Path(name)))
        dialog.open()

    def write(self, path: Path) -> bool:
        try:
            self.bench.write(path)
        except InputError as error:
            self.banner.refuse(str(error))
            return False
        self.banner.inform(tr("Saved as {path}.", path=path))
        return True

    def _point(self) -> None:
        if not self.bench.document.rows and self.easel.state is not None:
            self.states.view.selectRow(self.easel.state)
        self._tell()

    def _tell(self) -> None:
        bench = self.bench
        self.forget.setVisible(bench.problem.startswith("[initial]"))
        if bench.refusal:
            warning = tr("Not changed: {cause}", cause=bench.refusal)
        elif bench.document.rows and (end := missing_end(bench.document)):
            warning = tr("A teleport has no end. Click a cell with the Teleport brush to place '{symbol}'.", symbol=end)
        else:
            warning = bench.problem and tr("Not yet a world: {cause}", cause=bench.problem)
        if warning:
            self.status.show_terms([Term("⚠ " + warning[:300], Role.REWARD)])
        elif bench.document.rows:
            hint = tr("Drag to paint, or use the arrows and Space. The wheel zooms, and the right button pans.")
            self.status.show_text(f"{cell_name(*self.easel.square)} · {hint}")
        else:
            self.status.show_text(
                tr("Drag a state to move it. Double-click to add one. Shift-click joins the selected state to another.")
            )


def world_dialog(parent: QWidget, title: str) -> QFileDialog:
    dialog = QFileDialog(parent, title, "", tr("Worlds") + " (*.toml)")
    dialog.setDefaultSuffix("toml")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog
