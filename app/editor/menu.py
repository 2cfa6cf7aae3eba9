"""The Edit menu."""

from functools import partial
from typing import TYPE_CHECKING, Protocol

from app.widgets.actions import Actions, ActionSpec
from engine.i18n import N_

if TYPE_CHECKING:
    from app.editor.screen import EditScreen

_KINDS = {"grid": N_("Grid"), "graph": N_("Graph"), "chase": N_("Cat && Mouse board")}


class EditCommands(Protocol):
    """What the Edit menu asks of the editor."""

    def shown(self) -> "EditScreen": ...

    def new(self, kind: str) -> None: ...

    def edit_learned(self) -> None: ...

    def ask_for_file(self) -> None: ...

    def list_drafts(self) -> None: ...

    def reload(self) -> None: ...

    def discard(self) -> None: ...

    def apply_to_run(self) -> None: ...

    def learn_here(self) -> None: ...


def add_edit_menu(actions: Actions, editor: EditCommands) -> None:
    actions.add(
        "edit",
        [
            ActionSpec(
                "undo", N_("Undo"), lambda: editor.shown().bench.stack.undo(), "Ctrl+Z", N_("Undo the last edit.")
            ),
            ActionSpec(
                "redo",
                N_("Redo"),
                lambda: editor.shown().bench.stack.redo(),
                "Ctrl+Shift+Z Ctrl+Y",
                N_("Make the undone edit again."),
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
            ActionSpec("edit_learned", N_("From the learner's world"), editor.edit_learned, "Ctrl+E"),
            ActionSpec("edit_file", N_("From a file…"), editor.ask_for_file),
        ],
    )
    actions.submenu("edit", "drafts", N_("Unsaved worlds")).aboutToShow.connect(editor.list_drafts)
    actions.add(
        "edit",
        [
            ActionSpec("maze", N_("Generate a maze"), lambda: editor.shown().rules.generate_maze()),
            ActionSpec("reload", N_("Reload"), editor.reload, "Ctrl+Shift+R", N_("Read the world's file again.")),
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
                "Ctrl+Shift+Return",
                N_("Put this world under the learner, which keeps its Q and has to adapt."),
            ),
            ActionSpec(
                "learn_here", N_("Learn here"), editor.learn_here, "Ctrl+Return", N_("Start a new run in this world.")
            ),
        ],
    )
