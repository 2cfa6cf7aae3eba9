"""A run's settings. Options, controls and files are all made from `SETTINGS`."""

from engine.settings.changes import entailed, settings_for, with_files_read
from engine.settings.definitions import (
    BY_COUNT,
    BY_COUNT_FROM_TWO,
    BY_STEP,
    LEARNERS_SETTINGS,
    OF_ALGORITHMS,
    OPTIONAL_SETTINGS,
    SCHEDULE_HELP,
    SCHEDULES,
    SETTINGS,
    checked,
    with_label,
)
from engine.settings.settings import GAMES_WITH_FEATURES, STABILITY_UNKNOWN, Settings

__all__ = [
    "BY_COUNT",
    "BY_COUNT_FROM_TWO",
    "BY_STEP",
    "GAMES_WITH_FEATURES",
    "LEARNERS_SETTINGS",
    "OF_ALGORITHMS",
    "OPTIONAL_SETTINGS",
    "SCHEDULES",
    "SCHEDULE_HELP",
    "SETTINGS",
    "STABILITY_UNKNOWN",
    "Settings",
    "checked",
    "entailed",
    "settings_for",
    "with_files_read",
    "with_label",
]
