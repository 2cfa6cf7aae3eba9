"""What the window and its features may ask of a screen."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from PySide6.QtGui import QUndoStack
from PySide6.QtWidgets import QWidget

from app.board.drawing import Drawing
from app.control.playback import Playback


class Saves(Protocol):
    """What File ▸ Save and Save as call."""

    def save(self) -> None: ...

    def save_as(self) -> None: ...


class Screen(Protocol):
    """One of the window's screens, as the rest of the window sees it."""

    @property
    def playback(self) -> Playback | None:
        """What the Run menu drives."""

    @property
    def saver(self) -> Saves | None:
        """What the File menu saves."""

    @property
    def clicker(self) -> Callable[[int], None] | None:
        """What takes Page Down as 1 and Page Up as −1 for now, in place of Step and Back."""

    @property
    def undo_stack(self) -> QUndoStack | None:
        """What Undo and Redo work on, in place of the edited world. The screen enables them."""

    def windowTitle(self) -> str:
        """The name of its document, for the window's title."""

    def isWindowModified(self) -> bool:
        """Whether its document has unsaved changes."""

    def present(self, presenting: bool) -> None:
        """Enter or leave presentation mode, which shows only what the class needs to see."""

    def figures(self) -> dict[str, Callable[[], Drawing]]:
        """What Export and Copy offer, by title. Each function returns a drawing of the figure as it then is."""

    def takes(self, path: Path) -> bool:
        """Open this file if it is meant for this screen, and return whether it was."""


class ScreenWidget(QWidget):
    """The base of every screen: a `Screen` with nothing to run, save, export or open."""

    playback: Playback | None = None
    saver: Saves | None = None
    clicker: Callable[[int], None] | None = None
    undo_stack: QUndoStack | None = None
    presenting = False

    def present(self, presenting: bool) -> None:
        self.presenting = presenting

    def figures(self) -> dict[str, Callable[[], Drawing]]:
        return {}

    def takes(self, path: Path) -> bool:
        return False
