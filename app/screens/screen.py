"""What the window asks of the screen that is on show."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from PySide6.QtWidgets import QWidget

from app.control.pager import Pager
from app.control.playback import Playback

if TYPE_CHECKING:
    from app.export.formats import Drawing


class Saves(Protocol):
    def save(self) -> None: ...

    def save_as(self) -> None: ...


class Screen(QWidget):
    """Its `windowTitle` and `isWindowModified` become the window's."""

    playback: Playback | None = None  # what the Run menu drives
    pager: Pager[Any] | None = None  # what the Lessons menu and a clicker turn
    saver: Saves | None = None
    presenting = False

    def present(self, presenting: bool) -> None:
        """Keep only what the class needs to see."""
        self.presenting = presenting

    def figures(self) -> dict[str, Callable[[], "Drawing"]]:
        """For Export and Copy, by title. Each takes a drawing of it as it stands, which any thread may then paint."""
        return {}

    def takes(self, path: Path) -> bool:
        """Whether it has opened this file itself."""
        return False
