"""Colours and type. Fills are kept pale (or deep, in the dark theme) enough for text to have 4.5:1 on any of them."""

import functools
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from app.style.caching import cached_by_thread
from engine.resources import ROOT


@dataclass(frozen=True, eq=False)
class Theme:
    """A set of colours, each written as `#rrggbb`."""

    window: str
    paper: str  # behind the board, the formula and the plots
    ink: str
    faint: str  # text that matters less
    line: str
    wall: str
    low: str  # the two ends of the scale of values, whose zero is `paper`
    high: str
    untried: str
    agent: str
    accent: str
    danger: str
    roles: Mapping[str, str]  # by engine.explain.Role
    tints: Mapping[str, str]  # behind the two roles whose dark shades a projector would confuse
    button: str


LIGHT = Theme(
    window="#eef1f4",
    paper="#ffffff",
    ink="#14181d",
    faint="#4d5661",
    line="#a9b2bc",
    wall="#3d4651",
    low="#7db4ea",
    high="#f7a54a",
    untried="#e9ebee",
    agent="#ffd426",
    accent="#1a5fb4",
    danger="#b3261e",
    roles={
        "plain": "#14181d",
        "old": "#8618a8",
        "reward": "#b3261e",
        "next_value": "#1238c4",
        "policy": "#006d8a",
        "probability": "#276f00",
    },
    tints={"policy": "#c4f4ff", "probability": "#d9f7c0"},
    button="#eef1f4",
)
DARK = Theme(
    window="#23282f",
    paper="#14181d",
    ink="#f4f6f8",
    faint="#b4bcc6",
    line="#59636f",
    wall="#8793a1",
    low="#1c4f8a",
    high="#86430a",
    untried="#262b32",
    agent="#7d6500",
    accent="#8ab9f7",
    danger="#ff9a90",
    roles={
        "plain": "#f4f6f8",
        "old": "#eaa8ff",
        "reward": "#ffa59c",
        "next_value": "#a9c3ff",
        "policy": "#4fe3f2",
        "probability": "#7fe08a",
    },
    tints={"policy": "#0b3a45", "probability": "#1d3a12"},
    button="#48525e",
)
BASE_PIXELS = 14


class _ThreadStyle(threading.local):
    """A thread's theme and type size. Only the window's thread changes them, so all others paint for print."""

    theme = LIGHT
    pixels = BASE_PIXELS


_style = _ThreadStyle()


def current() -> Theme:
    """The theme of the calling thread."""
    return _style.theme


def em(times: float = 1) -> int:
    """A length in units of the window's type size."""
    return round(_style.pixels * times)


@functools.cache
def _family() -> str:
    """The bundled font, so that every sign is there on every system."""
    faces = [QFontDatabase.addApplicationFont(str(path)) for path in sorted((ROOT / "fonts").glob("*.ttf"))]
    return QFontDatabase.applicationFontFamilies(faces[0])[0]


@cached_by_thread(1024)
def font(pixels: int, bold: bool = False, italic: bool = False) -> QFont:
    """The bundled font, at a size in pixels."""
    face = QFont(_family())
    face.setPixelSize(max(1, pixels))
    face.setBold(bold)
    face.setItalic(italic)
    face.setFeature(QFont.Tag("liga"), 0)  # or a search for "cliff" in an exported PDF would find nothing
    return face


@functools.lru_cache(maxsize=1024)
def colour(name: str, alpha: int = 255) -> QColor:
    """The QColor for a theme's `#rrggbb`. It is shared, so it must not be changed."""
    result = QColor(name)
    result.setAlpha(alpha)
    return result


@contextmanager
def for_print() -> Iterator[None]:
    """Paint in the light theme and a fixed type size, whatever the window has."""
    theme = _style.theme
    pixels = _style.pixels
    _style.theme = LIGHT
    _style.pixels = BASE_PIXELS
    try:
        yield
    finally:
        _style.theme = theme
        _style.pixels = pixels


def apply(theme: Theme, pixels: int) -> None:
    """Give the whole application a theme, and a type size in pixels."""
    _style.theme = theme
    _style.pixels = pixels
    if QApplication.style().objectName() != "fusion":
        QApplication.setStyle("Fusion")
    palette = QPalette(colour(theme.button), colour(theme.window))
    role = QPalette.ColorRole
    for name, roles in (
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.window, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour(theme.faint, 150))
    QApplication.setPalette(palette)
    QApplication.setFont(font(pixels))
