"""The Edit screen: the canvas, its brushes, the world's rules, and a status line."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QTabWidget

from app.context import AppContext
from app.editor.brushes import Brushes
from app.editor.controller import EditController
from app.editor.drafts import Buffer
from app.editor.rules import RulesForm
from app.editor.tables import StatesModel, TablePage, TransitionsModel
from app.editor.tool_canvas import EditCanvas
from app.files.recent import note_recent
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.buttons import button, icon_button, menu_button, primary_button, quiet_button
from app.widgets.card import Card
from app.widgets.file_dialogs import choose_destination
from app.widgets.focus import finish_typing
from app.widgets.labels import FitLabel
from app.widgets.layout import column, on_paper, row
from engine.core.moves import cell_name
from engine.core.suffixes import WORLD_SUFFIX
from engine.editing.document import Document
from engine.editing.painting import missing_end
from engine.errors import InputError
from engine.files.kept_runs import file_name
from engine.formula.terms import Role, Term
from engine.i18n import N_, tr

_TABS = (N_("Transitions"), N_("States"), N_("Rules"))
_TRANSITIONS_TAB = 0
_RULES_TAB = 2


class EditScreen(ScreenWidget):
    """Lays out the editor's widgets, and saves the document."""

    def __init__(self, context: AppContext, controller: EditController, takes: Callable[[Path], bool]) -> None:
        super().__init__()
        self.banner = context.banner
        self.controller = controller
        self.saver = self
        self._takes = takes
        self._saved: Document | None = None  # what has just been saved
        self.brushes = Brushes(controller)
        self.rules = RulesForm(controller)
        self.canvas = EditCanvas(controller, self.brushes)
        self.states = TablePage(StatesModel(controller), "states", _TABS[1])
        self.side = self._side()
        self.name = FitLabel(bold=True)
        self.status = FitLabel(lines=2, faint=True)
        self.status.setObjectName("edit_status")
        self.remove_initial = set_texts(
            button(stretches=False),
            N_("Remove [initial]"),
            N_("Remove the starting Q and policy, which no longer fit this world."),
        )
        self.remove_initial.setObjectName("edit_forget_initial")
        self.remove_initial.clicked.connect(
            lambda: controller.edit(lambda document: document.with_value(("initial",), None))
        )
        status = row((self.status, 1), self.remove_initial, margin=theme.TIGHT)
        board = Card(column((self.canvas, 1), status), padding=theme.TIGHT)
        self.brush_card = Card(row(self.brushes), padding=theme.TIGHT)
        middle = row((board, 1), Card(column(self.side), padding=theme.GAP), spacing=theme.GAP)
        self.setLayout(column(self.brush_card, (middle, 1), self._action_bar(context.actions), spacing=theme.GAP))
        self.setFocusProxy(self.canvas)
        controller.changed.connect(self.refresh)
        controller.validated.connect(self._update_status)
        self.canvas.cursor_moved.connect(self._on_cursor_moved)
        self.states.view.selectionModel().currentRowChanged.connect(
            lambda index: self.canvas.graph_tool.select(index.row())
        )
        self.refresh()

    def _action_bar(self, actions: Actions) -> Card:
        new = menu_button(actions.menus["new_world"], icon="plus")
        set_texts(new, N_("New"), N_("Begin another world. Undo brings this one back."))
        new.setObjectName("edit_new")
        save = set_texts(quiet_button(icon="save"), N_("Save"), N_("Save this world as a file."))
        save.setObjectName("edit_save")
        save.clicked.connect(self.save)
        undo = icon_button("undo-2", actions["undo"])
        redo = icon_button("redo-2", actions["redo"])
        apply = button(actions["apply_world"], stretches=False)
        learn = primary_button(actions["learn_here"], icon="play")
        learn.ems = theme.LARGE
        return Card(row(new, save, undo, redo, (self.name, 1), apply, learn, spacing=theme.GAP), padding=theme.GAP)

    def _side(self) -> QTabWidget:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.rules)
        on_paper(scroll.viewport())
        on_paper(self.rules)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tabs = QTabWidget(documentMode=True)
        for page in (TablePage(TransitionsModel(self.controller), "transitions", _TABS[0]), self.states, scroll):
            tabs.addTab(page, "")
        return tabs

    def refresh(self) -> None:
        """Show the document's name, and the widgets for its kind of world."""
        buffer = self.controller.buffer
        is_map = bool(self.controller.document.rows)
        for index, title in enumerate(_TABS):
            self.side.setTabText(index, tr(title))
        is_graph = self.controller.document.is_graph
        if not is_graph:
            self.side.setCurrentIndex(_RULES_TAB)
        elif self.side.tabBar().isHidden():
            self.side.setCurrentIndex(_TRANSITIONS_TAB)
        self.side.tabBar().setVisible(is_graph)
        self.side.setFixedWidth(theme.em(24.5 if is_map else 27))
        self.brush_card.setVisible(is_map)
        name = buffer.path.name if buffer.path else buffer.name
        if buffer.unsaved:
            self.name.show_text("  " + tr("{name} (not saved)", name=name))
        else:
            self.name.show_text("  " + name)
        self.setWindowTitle(name + "[*]")
        self.setWindowModified(buffer.unsaved)
        self._update_status()

    def takes(self, path: Path) -> bool:
        """Open a world file for editing. Returns False for any other file."""
        return self._takes(path)

    def finish_typing(self) -> None:
        """Commit the text of the field that has the focus."""
        finish_typing(self)
        if isinstance(field := self.window().focusWidget(), QLineEdit) and self.isAncestorOf(field):
            field.editingFinished.emit()
            self.canvas.setFocus()  # which makes a table take the cell that is open

    def save(self) -> None:
        """Save to the buffer's file. It asks first if there is none, or if another program has changed it."""
        self.finish_typing()
        if (path := self.controller.buffer.path) is None:
            self.save_as()
        elif self.controller.changed_on_disk():
            buffer = self.controller.buffer
            text = tr(
                "Not saved: another program has changed {name}. Reload it, save under another name, or overwrite it.",
                name=path.name,
            )
            self.banner.inform(text, tr("Overwrite"), partial(self._write_buffer, buffer, path))
        else:
            self.write(path)

    def save_as(self) -> None:
        """Ask for a file, and save to it."""
        self.finish_typing()
        buffer = self.controller.buffer
        suggested = buffer.path or Path(file_name(buffer.name) + WORLD_SUFFIX)
        kinds = {tr("Worlds"): WORLD_SUFFIX}
        choose_destination(self.banner, tr("Save the world"), kinds, suggested, partial(self._write_buffer, buffer))

    def write(self, path: Path) -> bool:
        """Save to a file, and return whether it worked. It shows no banner on success, which would move the canvas."""
        try:
            self.controller.write(path)
        except InputError as error:
            self.banner.refuse(str(error))
            return False
        note_recent(path)
        self.banner.hide()
        self._saved = self.controller.document
        self._update_status()
        return True

    def _write_buffer(self, buffer: Buffer, path: Path) -> None:
        """Save, unless another buffer has been opened since the user was asked."""
        if buffer is self.controller.buffer:
            self.write(path)

    def _on_cursor_moved(self) -> None:
        self._saved = None
        if self.controller.document.is_graph and self.canvas.graph_tool.state is not None:
            self.states.view.selectRow(self.canvas.graph_tool.state)
        self._update_status()

    def _update_status(self) -> None:
        controller = self.controller
        self.remove_initial.setVisible(controller.problem.startswith("[initial]"))
        if controller.refusal:
            warning = tr("Not changed: {cause}", cause=controller.refusal)
        elif controller.document.rows and (end := missing_end(controller.document)):
            warning = tr("A teleport has no end. Click a cell with the Teleport brush to place '{symbol}'.", symbol=end)
        elif controller.problem:
            warning = tr("Not yet a world: {cause}", cause=controller.problem)
        elif controller.unreached:
            warning = tr("No way leads from a start to {state}.", state=controller.unreached)
        else:
            warning = ""
        if warning:
            self.status.show_terms([Term("⚠ " + warning[:300], Role.REWARD)])
        elif self._saved is controller.document:
            self.status.show_text(tr("Saved as {path}.", path=controller.buffer.path))
        elif controller.document.rows:
            hint = tr("Drag to paint, or use the arrows and Space. The wheel zooms, and the right button pans.")
            self.status.show_text(f"{cell_name(*self.canvas.map_tool.square)} · {hint}")
        elif not controller.document.is_graph:
            self.status.show_text(tr("This world is made from the numbers beside it."))
        else:
            self.status.show_text(
                tr("Drag a state to move it. Double-click to add one. Shift-click joins the selected state to another.")
            )
