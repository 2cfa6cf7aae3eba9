"""What differs on Windows and macOS. Most of it is tried on any system, by giving that system's name."""

import errno
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QMenuBar

from app import application
from app.cli import qboard
from app.widgets import actions
from engine.errors import system_cause
from engine.files.archive import write_archive

ROOT = Path(__file__).parents[2]
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows locks a file that is open.")


def test_a_saved_run_has_the_same_bytes_on_windows(tmp_path, monkeypatch):
    for name in ("linux", "win32"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", name)
            write_archive(tmp_path / name, {"run.json": "{}\n"}, {})
    assert (tmp_path / "linux").read_bytes() == (tmp_path / "win32").read_bytes()
    with ZipFile(tmp_path / "win32") as archive:
        assert archive.getinfo("run.json").create_system == 3


@pytest.mark.parametrize("arguments", [["--version"], ["worlds", "--json"]])
def test_a_closed_pipe_ends_quietly(arguments):
    program = "import sys; from app.cli import main; sys.stdin.read(); main()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, *arguments], cwd=ROOT, **pipes) as process:
        process.stdout.close()
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (PermissionError(errno.EACCES, "Access is denied", "q.csv"), "Excel"),
        (FileNotFoundError(errno.ENOENT, "Not found", "q" * 260), "too long for Windows"),
        (FileNotFoundError(errno.ENOENT, "Not found", "q" * 259), "No such file"),
    ],
)
def test_windows_is_given_its_likely_cause(monkeypatch, error, cause):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert cause in system_cause(error)


@on_windows
def test_a_table_that_excel_has_open_is_read_but_never_replaced(tmp_path):
    import _winapi

    table = tmp_path / "q.csv"
    export = ["export", "cliff", str(table)]
    assert CliRunner().invoke(qboard, export).exit_code == 0
    content = table.read_bytes()
    others_may_read = 1
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    handle = _winapi.CreateFile(str(table), access, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        refused = CliRunner().invoke(qboard, export)
        assert table.read_bytes() == content
    finally:
        _winapi.CloseHandle(handle)
    assert refused.exit_code == 2 and "Excel" in refused.stderr
    assert list(tmp_path.glob(".*.tmp")) == []


def test_macos_moves_only_about_and_quit_to_its_own_menu(lecturer):
    roles = {}
    for menu in lecturer.window.menuBar().actions():
        for action in menu.menu().actions():
            if not action.isSeparator() and action.menuRole() != QAction.MenuRole.NoRole:
                roles[action.objectName() or action.text()] = action.menuRole()
    assert roles == {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


@pytest.mark.parametrize("action", ["homework", "keys"])
def test_on_macos_a_second_window_does_not_share_the_main_windows_menus(lecturer, monkeypatch, action):
    monkeypatch.setattr(actions, "sys", SimpleNamespace(platform="darwin"))
    lecturer.trigger(action)
    (window,) = [dialog for dialog in lecturer.window.findChildren(QDialog) if dialog.isVisible()]
    assert window.findChild(QMenuBar).actions() == []


def test_presenting_needs_no_function_key(lecturer):
    lecturer.press(Qt.Key.Key_P, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    assert lecturer.context.appearance.presenting


def test_qt_is_told_which_words_macos_will_send_as_files(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(sys, "argv", ["-c", "open", "cliff", "--style"])
        patch.setattr(sys, "orig_argv", ["python", "-P", "-c", "main()", "open", "cliff", "--style"])
        arguments = application._qt_arguments()
    assert set(arguments[1:]) == {"python", "main()", "open", "cliff"}
