"""What qboard remembers between launches, and where it keeps it. QBOARD_HOME names another folder."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLocale, QLockFile, QSettings


def home() -> Path:
    """The folder of the preferences, the kept runs and the drafts."""
    return Path(os.environ.get("QBOARD_HOME") or platformdirs.user_data_dir("qboard", False))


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
