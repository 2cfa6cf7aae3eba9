"""`qboard --install`: a menu entry, and `.qboard` files that open with a double click, for this user alone.

macOS needs no such step, since it reads the app's Info.plist.
"""

import ctypes
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from html import escape
from pathlib import Path

import click
import platformdirs

from engine.i18n import ENGLISH, N_, language, languages, set_language, tr
from engine.resources import ROOT

ENTRY = """[Desktop Entry]
Type=Application
Name=qboard
{comments}
Exec={program} %f
Icon=qboard
Terminal=false
Categories=Education;Science;ArtificialIntelligence;
MimeType=application/x-qboard;
StartupWMClass=qboard
"""
MIME_TYPE = """<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-qboard">
{comments}
    <icon name="qboard"/>
    <glob pattern="*.qboard"/>
  </mime-type>
</mime-info>
"""


def exec_argument(path: Path) -> str:
    """The Desktop Entry Specification escapes twice: once as an argument, and once as a string."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(path))
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'


def translations(text: str) -> dict[str, str]:
    """A text in each language but English, by the language's code."""
    in_use = language()
    found = {}
    for code in languages():
        if code != ENGLISH:
            set_language(code)
            found[code] = tr(text)
    set_language(in_use)
    return found


def desktop_entry(program: Path) -> str:
    """The file that puts qboard in the desktop's menu."""
    english = N_("A simulator for teaching Q-learning")
    comments = [f"Comment={english}"]
    comments += [f"Comment[{code}]={text}" for code, text in translations(english).items()]
    return ENTRY.format(comments="\n".join(comments), program=exec_argument(program))


def mime_type() -> str:
    """The file that tells the desktop what a `.qboard` file is."""
    english = N_("qboard run")
    comments = [f"    <comment>{english}</comment>"]
    for code, text in translations(english).items():
        comments.append(f'    <comment xml:lang="{code}">{escape(text)}</comment>')
    return MIME_TYPE.format(comments="\n".join(comments))


def set_up_linux(program: Path, wanted: bool) -> None:
    data = platformdirs.user_data_path()
    files = {
        data / "applications/qboard.desktop": desktop_entry(program),
        data / "mime/packages/qboard.xml": mime_type(),
        data / "icons/hicolor/scalable/apps/qboard.svg": (ROOT / "icon.svg").read_text(encoding="utf-8"),
    }
    for path, text in files.items():
        if wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        else:
            path.unlink(missing_ok=True)
    known = _run("update-mime-database", data / "mime")
    opened = _run("update-desktop-database", data / "applications")
    if wanted:
        platformdirs.user_config_path(ensure_exists=True)  # xdg-mime writes there, but does not make it
        opened |= _run("xdg-mime", "default", "qboard.desktop", "application/x-qboard")
        if not (known and opened):
            click.echo("For a double click to open .qboard files, install shared-mime-info and xdg-utils.", err=True)


def _run(tool: str, *arguments: str | Path) -> bool:
    return bool(shutil.which(tool)) and subprocess.run([tool, *arguments], capture_output=True).returncode == 0


def registry_values(program: Path) -> dict[str, str]:
    """The default value of each key under HKEY_CURRENT_USER\\Software\\Classes, parents first."""
    return {
        ".qboard": "qboard.run",
        "qboard.run": "qboard run",
        r"qboard.run\DefaultIcon": f'"{program}",0',
        r"qboard.run\shell": "open",
        r"qboard.run\shell\open": "",
        r"qboard.run\shell\open\command": f'"{program}" "%1"',
    }


def set_up_windows(program: Path, wanted: bool) -> None:
    import winreg

    from PySide6.QtCore import QFile, QStandardPaths

    for key, value in reversed(registry_values(program).items()):
        if wanted:
            winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}", winreg.REG_SZ, value)
        else:
            with suppress(FileNotFoundError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}")
    shortcut = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation), "qboard.lnk")
    shortcut.unlink(missing_ok=True)
    if wanted and not QFile.link(str(program), str(shortcut)):
        raise OSError(f"{shortcut} could not be written")
    associations_changed = 0x08000000
    ctypes.windll.shell32.SHChangeNotify(associations_changed, 0, None, None)


def add_options(command: click.Command) -> None:
    if sys.platform != "darwin":
        shared = {"is_flag": True, "expose_value": False, "callback": _set_up}
        click.option("--install", help="Add qboard to your menu, and open .qboard files with it.", **shared)(command)
        click.option("--uninstall", help="Undo --install.", **shared)(command)


def _set_up(context: click.Context, option: click.Parameter, given: bool) -> None:
    if not given:
        return
    wanted = option.name == "install"
    program = Path(sys.executable).with_stem("qboard-gui")
    try:
        (set_up_windows if sys.platform == "win32" else set_up_linux)(program, wanted)
    except OSError as error:
        click.echo(f"qboard: The menu entry could not be changed: {error}", err=True)
        context.exit(2)
    if wanted:
        click.echo(f"qboard is installed for you. If you move {program.parent}, do this again.")
    else:
        click.echo("qboard is out of your menu. Its folder and your saved runs are left as they are.")
    context.exit()
