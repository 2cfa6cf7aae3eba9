"""What qboard remembers between launches."""

from pathlib import Path

from PySide6.QtCore import QLocale, QLockFile, QSettings

from engine.files.home import home


def preferences() -> QSettings:
    """The stored preferences."""
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def chosen_language() -> str:
    """The language that the user chose, or else the system's."""
    system = QLocale.system().uiLanguages()[0]
    return str(preferences().value("language", system))


def lock_of(file: Path) -> QLockFile:
    """The lock by which a window claims a file of unsaved work."""
    lock = QLockFile(f"{file}.lock")
    lock.setStaleLockTime(0)  # it is stale only when its process has gone
    return lock
