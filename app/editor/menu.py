"""The Edit menu."""

from functools import partial
from typing import TYPE_CHECKING

from app.actions import Entry
from engine.words import phrase

if TYPE_CHECKING:
    from app.editor.feature import Editor

_KINDS = {"grid": phrase("Grid"), "graph": phrase("Graph"), "chase": phrase("Cat && Mouse board")}


def add_edit_menu(editor: "Editor") -> None:
    actions = editor.desk.actions
    actions.add("edit", [
        Entry("undo", phrase("Undo"), lambda: editor.shown().bench.stack.undo(), "Ctrl+Z",
              phrase("Undo the last edit.")),
        Entry("redo", phrase("Redo"), lambda: editor.shown().bench.stack.redo(), "Ctrl+Shift+Z Ctrl+Y",
              phrase("Make the undone edit again.")),
    ])  # fmt: skip
    actions.menus["edit"].addSeparator()
    actions.submenu("edit", "new_world", phrase("New world"))
    actions.add("new_world", [Entry(f"new_{kind}", title, partial(editor.new, kind)) for kind, title in _KINDS.items()])
    actions.add("new_world", [
        Entry("edit_learned", phrase("From the learner's world"), editor.edit_learned, "Ctrl+E"),
        Entry("edit_file", phrase("From a file…"), editor.ask_for_file),
    ])  # fmt: skip
    actions.submenu("edit", "drafts", phrase("Unsaved worlds")).aboutToShow.connect(editor.list_drafts)
    actions.add("edit", [
        Entry("maze", phrase("Generate a maze"), lambda: editor.shown().rules.generate_maze()),
        Entry("reload", phrase("Reload"), editor.reload, "Ctrl+Shift+R", phrase("Read the world's file again.")),
        Entry("discard", phrase("Discard the unsaved edits"), editor.discard),
    ])  # fmt: skip
    actions.add("edit", [
        Entry("apply_world", phrase("Apply to the run"), editor.apply_to_run, "Ctrl+Shift+Return",
              phrase("Put this world under the learner, which keeps its Q and has to adapt.")),
        Entry("learn_here", phrase("Learn here"), editor.learn_here, "Ctrl+Return",
              phrase("Start a new run in this world.")),
    ])  # fmt: skip
