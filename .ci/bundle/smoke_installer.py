"""Try dist/qboard-setup.exe on Windows: install, smoke-test what was installed, and uninstall.

It replaces, and then removes, any qboard that this user has installed.
"""

import os
import subprocess
import time
import winreg
from pathlib import Path

import smoke
from smoke import expect

INSTALLER = Path("dist/qboard-setup.exe")
FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "qboard")
SHORTCUT = Path(os.environ["APPDATA"], r"Microsoft\Windows\Start Menu\Programs\qboard.lnk")
OPEN_KEY = r"Software\Classes\qboard.run\shell\open\command"
UNINSTALL_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\qboard"


def registry_value(key: str, name: str = "") -> str | None:
    """One of this user's values, or None."""
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return None


def install() -> None:
    """Install over what an earlier version might have left."""
    stale = FOLDER / "_internal" / "stale.dll"
    stale.parent.mkdir(parents=True, exist_ok=True)
    stale.touch()
    expect(subprocess.call([INSTALLER, "/S"]) == 0, "the installer")
    expect(not stale.exists(), "an earlier version's libraries are gone")
    expect(SHORTCUT.exists(), "qboard is in the Start menu")
    expect(registry_value(OPEN_KEY) == f'"{FOLDER / "qboard-gui.exe"}" "%1"', "it opens .qboard files")


def uninstall() -> None:
    """The uninstaller hands over to a copy of itself and ends, so this waits for that copy's last act."""
    saved = FOLDER / "a student's.qboard"
    saved.touch()
    subprocess.call(f"{registry_value(UNINSTALL_KEY, 'UninstallString')} /S")
    deadline = time.time() + smoke.PATIENCE
    while registry_value(UNINSTALL_KEY, "DisplayName") and time.time() < deadline:
        time.sleep(0.5)
    expect(list(FOLDER.iterdir()) == [saved], "the uninstaller leaves only the user's own file")
    expect(not SHORTCUT.exists() and registry_value(OPEN_KEY) is None, "the shortcut and the file type are gone")
    saved.unlink()
    FOLDER.rmdir()


if __name__ == "__main__":
    install()
    smoke.main(FOLDER)
    uninstall()
