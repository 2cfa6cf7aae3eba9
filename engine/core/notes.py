"""Telling the caller what was assumed or could not be done."""

import logging
from collections.abc import Sequence

_log = logging.getLogger("qboard")  # unless logging is set up otherwise, its warnings go to standard error


def warn(notes: Sequence[str]) -> None:
    """Log each note as a warning."""
    for note in notes:
        _log.warning(note)
