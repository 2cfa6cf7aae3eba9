"""Where the data that ships with qboard is: worlds, lessons, translations, the font and the art."""

import sys
from pathlib import Path

_ENGINE = Path(__file__).parent
_IN_A_WHEEL = _ENGINE / "data"  # pyproject.toml puts `resources` here
_IN_A_CHECKOUT_OR_BUNDLE = _ENGINE.parent / "resources"

PACKAGES = _ENGINE.parent  # the folder that holds `engine` and `app`, from which a child process imports them
ROOT = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT_OR_BUNDLE
IS_BUNDLE: bool = getattr(sys, "frozen", False)  # whether this is the double-click app, where nothing can be installed


def built_in_lessons() -> dict[str, Path]:
    """The file of each built-in lesson, by name, in teaching order: a number begins each file's name."""
    return {path.stem.partition("-")[2]: path for path in sorted((ROOT / "lessons").glob("*.toml"))}
