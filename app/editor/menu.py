"""The Edit menu."""

from functools import partial
from typing import TYPE_CHECKING, Protocol

from PySide6.QtGui import QUndoStack

from app.widgets.actions import Actions, ActionSpec
from engine.i18n import N_

if TYPE_CHECKING:
    from app.editor.screen import EditScreen

_KINDS = {"grid": N_("Grid"), "graph": N_("Graph"), "chase": N_("Cat && Mouse board")}


class EditCommands(Protocol):
    """What the Edit menu asks of the editor."""

    def show_screen(self) -> "EditScreen":
        """Switch to the Edit screen, and return it."""

    def undo_stack(self) -> QUndoStack:
        """That of the screen on show, or else the edited world's."""

    def new(self, kind: str) -> None:
        """Open a blank world."""

    def edit_learner_world(self) -> None:
        """Open the world of the current run."""

    def ask_for_file(self) -> None:
        """Ask for a world file, and open it."""

    def paste(self) -> None:
        """Open the world that is on the clipboard."""

    def list_drafts(self) -> None:
        """Fill the menu of unsaved worlds."""

    def reload(self) -> None:
        """Read the current screen's world file again."""

    def discard(self) -> None:
        """Go back to the saved document."""

    def apply_to_run(self) -> None:
        """Continue the current run in the edited world."""

    def learn_here(self) -> None:
        """Start a new run in the edited world."""


def add_edit_menu(actions: Actions, editor: EditCommands) -> None:
    """Add the editor's actions to the Edit menu."""
    actions.add(
        "edit",
        [
            ActionSpec(
                "undo",
                N_("Undo"),
                lambda: editor.undo_stack().undo(),
                keys="Ctrl+Z",
                tip=N_("Undo the last edit."),
            ),
            ActionSpec(
                "redo",
                N_("Redo"),
                lambda: editor.undo_stack().redo(),
                keys="Ctrl+Shift+Z Ctrl+Y",
                tip=N_("Make the undone edit again."),
            ),
            ActionSpec(
                "paste_world",
                N_("Paste a world"),
                editor.paste,
                keys="Ctrl+V",
                tip=N_("Edit the map, the table of transitions or the world file that is on the clipboard."),
            ),
        ],
    )
    actions.menus["edit"].addSeparator()
    actions.submenu("edit", "new_world", N_("New world"))
    actions.add(
        "new_world", [ActionSpec(f"new_{kind}", title, partial(editor.new, kind)) for kind, title in _KINDS.items()]
    )
    actions.add(
        "new_world",
        [
            ActionSpec("edit_learned", N_("From the learner's world"), editor.edit_learner_world, keys="Ctrl+E"),
            ActionSpec("edit_file", N_("From a file…"), editor.ask_for_file),
        ],
    )
    actions.submenu("edit", "drafts", N_("Unsaved worlds")).aboutToShow.connect(editor.list_drafts)
    actions.add(
        "edit",
        [
            ActionSpec("maze", N_("Generate a maze"), lambda: editor.show_screen().rules.generate_maze()),
            ActionSpec(
                "reload", N_("Reload"), editor.reload, keys="Ctrl+Shift+R", tip=N_("Read the world's file again.")
            ),
            ActionSpec("discard", N_("Discard the unsaved edits"), editor.discard),
        ],
    )
    actions.add(
        "edit",
        [
            ActionSpec(
                "apply_world",
                N_("Apply to the run"),
                editor.apply_to_run,
                keys="Ctrl+Shift+Return",
                tip=N_("Put this world under the learner, which keeps its Q and has to adapt."),
            ),
            ActionSpec(
                "learn_here",
                N_("Learn here"),
                editor.learn_here,
                keys="Ctrl+Return",
                tip=N_("Start a new run in this world."),
            ),
        ],
    )
