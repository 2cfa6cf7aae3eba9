"""Colours and type. Fills are kept pale (or deep, in the dark theme) enough for text to have 4.5:1 on any of them."""

import functools
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from app.style.caching import cached_by_thread
from engine.resources import ROOT

# Qt keeps the pixels of letters up to this size, and fills larger ones afresh each time, which is ten times slower.
# Its own limit of 64 is below a lesson's captions on a screen with 200% scaling.
os.environ.setdefault("QT_MAX_CACHED_GLYPH_SIZE", "128")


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
    button: str  # a quiet fill, as behind a segmented choice
    hairline: str  # the edge of a card
    accent_tint: str  # behind what is chosen
    disabled: str


LIGHT = Theme(
    window="#f1f3f7",
    paper="#ffffff",
    ink="#14181d",
    faint="#4d5661",
    line="#a9b2bc",
    wall="#3d4651",
    low="#7db4ea",
    high="#f7a54a",
    untried="#e6f4ea",
    agent="#ffd426",
    accent="#4338ca",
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
    button="#f1f3f7",
    hairline="#dfe3ea",
    accent_tint="#e9e9fd",
    disabled="#939ba7",
)
DARK = Theme(
    window="#0b0e12",
    paper="#14181d",
    ink="#f4f6f8",
    faint="#b4bcc6",
    line="#59636f",
    wall="#8793a1",
    low="#1c4f8a",
    high="#86430a",
    untried="#1b2a27",
    agent="#7d6500",
    accent="#a9b1ff",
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
    button="#232932",
    hairline="#2e3540",
    accent_tint="#2b2f5c",
    disabled="#6b7582",
)
BASE_PIXELS = 14

# The scale of type, in ems: `font(em(TITLE), bold=True)`.
SMALL = 0.9
BODY = 1.0
LARGE = 1.15
TITLE = 1.45
DISPLAY = 2.0

# The scale of spacing, in pixels.
TIGHT = 4  # between the parts of one control
GAP = 8  # between controls, and between cards
PADDING = 12  # inside a card
SECTION = 20  # between groups
RADIUS = 8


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
def _families() -> list[str]:
    """The bundled fonts: Inter, and DejaVu Sans for the signs that it lacks, so that every system has them all."""
    for path in sorted((ROOT / "fonts").glob("*.?tf")):
        QFontDatabase.addApplicationFont(str(path))
    return ["Inter", "DejaVu Sans"]


@cached_by_thread(1024)
def font(pixels: int, bold: bool = False, italic: bool = False) -> QFont:
    """The bundled font, at a size in pixels."""
    face = QFont(_families())
    face.setPixelSize(max(1, pixels))
    face.setBold(bold)
    face.setItalic(italic)
    face.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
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
    with painting_in(LIGHT, BASE_PIXELS):
        yield


@contextmanager
def painting_in(colours: Theme, type_pixels: int) -> Iterator[None]:
    """Give the calling thread a theme and a type size for the length of the block."""
    theme = _style.theme
    pixels = _style.pixels
    _style.theme = colours
    _style.pixels = type_pixels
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
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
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
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour(theme.disabled))
    QApplication.setPalette(palette)
    QApplication.setFont(font(pixels))
