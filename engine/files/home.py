"""The folder where qboard keeps what belongs to the user: preferences, drafts and kept runs."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The system's folder for an application's data, unless QBOARD_HOME names another."""
    return Path(os.environ.get("QBOARD_HOME") or platformdirs.user_data_dir("qboard", appauthor=False))
