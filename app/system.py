"""What Qt needs from Linux, without which it aborts and blames the wrong library; and how to speak without Qt.

In English this needs only the standard library, because `run.py` asks before anything is installed.
"""

import ctypes
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

from engine.i18n import N_, tr


class Library(NamedTuple):
    """A shared library, and the packages that hold it on Debian and on Fedora."""

    file: str
    apt: str
    dnf: str


COMMON = (
    Library("libGL.so.1", "libgl1", "libglvnd-glx"),
    Library("libEGL.so.1", "libegl1", "libglvnd-egl"),
    Library("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    Library("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
    Library("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    Library("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    Library("libX11.so.6", "libx11-6", "libX11"),
    Library("libzstd.so.1", "libzstd1", "libzstd"),
)
BY_PLATFORM = {
    "xcb": (
        Library("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
        Library("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
        Library("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
        Library("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
        Library("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
        Library("libxcb-util.so.1", "libxcb-util1", "xcb-util"),
        Library("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
        Library("libxcb-render.so.0", "libxcb-render0", "libxcb"),
        Library("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
        Library("libxcb-shm.so.0", "libxcb-shm0", "libxcb"),
        Library("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
        Library("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
        Library("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
        Library("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
        Library("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    ),
    "wayland": (
        Library("libwayland-client.so.0", "libwayland-client0", "libwayland-client"),
        Library("libwayland-cursor.so.0", "libwayland-cursor0", "libwayland-cursor"),
    ),
}
DISPLAYS = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}  # in the order that Qt tries them

NO_DISPLAY = N_(
    "qboard cannot open its window, because there is no display ({unset}).\n"
    "Start it from a desktop, or connect with `ssh -X`. The commands that `qboard --help` lists work without one."
)
MISSING = N_(
    "qboard's window needs system libraries that are missing: {files}. To install them:\n"
    "    Debian, Ubuntu:  sudo apt install {apt}\n"
    "    Fedora:          sudo dnf install {dnf}"
)

# Programs that show a message, given as their last argument and never as markup or code.
MESSENGERS = (
    ("osascript", "-e", "on run words_", "-e", 'display alert "qboard" message (item 1 of words_)', "-e", "end run"),
    ("zenity", "--error", "--title", "qboard", "--no-markup", "--text"),
    ("kdialog", "--title", "qboard", "--error"),
    ("xmessage", "-center"),
    ("notify-send", "qboard"),
)


def missing_libraries_message(platform: str | None = None) -> str | None:
    """What to tell the user if Qt could not start, or None. `platform` takes the place of QT_QPA_PLATFORM."""
    if sys.platform != "linux":
        return None
    asked = _platforms(os.environ.get("QT_QPA_PLATFORM", "") if platform is None else platform)
    usable = [name for name in asked if name not in DISPLAYS or os.environ.get(DISPLAYS[name])]
    if not usable:
        unset = [tr("{variable} is not set", variable=DISPLAYS[name]) for name in asked]
        return tr(NO_DISPLAY, unset=", ".join(unset))
    for name in usable:
        missing = [library for library in (*COMMON, *BY_PLATFORM.get(name, ())) if not _loads(library.file)]
        if not missing:
            return None
    files, apt, dnf = (dict.fromkeys(names) for names in zip(*missing, strict=True))
    return tr(MISSING, files=", ".join(files), apt=" ".join(apt), dnf=" ".join(dnf))


def alert(message: str) -> None:
    """Show a message with the system's own means, to someone who has no console."""
    if sys.platform == "win32":
        error_icon = 0x10
        ctypes.windll.user32.MessageBoxW(None, message, "qboard", error_icon)
        return
    for program, *options in MESSENGERS:
        if found := shutil.which(program):
            subprocess.call([found, *options, message])
            return


def _platforms(setting: str) -> list[str]:
    """The platforms that Qt would try, from a setting such as `wayland-egl;xcb:option`."""
    names = [part.partition(":")[0].partition("-")[0].strip().lower() for part in setting.split(";")]
    return list(filter(None, names)) or list(DISPLAYS)


def _loads(file: str) -> bool:
    try:
        ctypes.CDLL(file)
    except OSError:
        return False
    return True
