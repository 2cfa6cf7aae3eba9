"""Starting with no console, and the bundle's own code. .ci/bundle/smoke.py tries the built bundle."""

import configparser
import json
import linecache
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from xml.etree import ElementTree

import click
import pytest
from click.testing import CliRunner

from app import launch as starting
from app import system
from app.preferences import preferences

ROOT = Path(__file__).parents[2]
BUNDLE = ROOT / ".ci" / "bundle"


def script(name):
    return SimpleNamespace(**runpy.run_path(str(BUNDLE / f"{name}.py")))


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(BUNDLE)])}
    return subprocess.run([sys.executable, *map(str, arguments)], env=environment, timeout=120).returncode


@pytest.fixture
def double_click(monkeypatch, tmp_path):
    """Starts with no console, and gives what the user is shown."""

    def start(launch, missing=None):
        shown = []
        with monkeypatch.context() as patch, pytest.raises(SystemExit, match="2"):
            patch.setattr(starting, "launch", launch)
            patch.setattr(starting, "missing_libraries_message", lambda: missing)
            patch.setattr(starting, "alert", shown.append)
            patch.setattr(sys, "stdout", None)
            patch.setattr(sys, "stderr", None)
            starting.main()
        return shown

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return start


def test_a_failure_to_start_is_shown_and_written_down(double_click, tmp_path):
    preferences().setValue("language", "it")
    (shown,) = double_click(lambda source: 1 / 0)
    (log,) = tmp_path.glob("qboard-*.txt")
    assert shown.startswith("qboard non è riuscito ad avviarsi: ZeroDivisionError") and shown.endswith(str(log))
    assert "Traceback" in log.read_text("utf-8")


def test_with_nowhere_to_write_the_details_are_shown(double_click, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert "Traceback" in double_click(lambda source: 1 / 0)[0]


def test_a_missing_library_is_shown(double_click):
    assert double_click(None, missing="Install this.") == ["Install this."]


def test_the_first_messenger_that_is_there_gets_the_message(monkeypatch):
    calls = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "linux")
        patch.setattr(system.shutil, "which", lambda name: name if name in ("xmessage", "notify-send") else None)
        patch.setattr(system.subprocess, "call", calls.append)
        system.alert("<b>$HOME")
    assert calls == [["xmessage", "-center", "<b>$HOME"]]


def test_the_self_test_steps_through_the_lecture(tmp_path):
    assert python(BUNDLE / "start.py", "--self-test", tmp_path / "report.json") == 0
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert report["errors"] == [] and report["icon"] and report["cancel"] == "Annulla"
    assert report["values"] == pytest.approx([5.12, 6.4, 8, 10])


def test_a_file_that_comes_as_an_event_is_passed_on():
    code = """if True:
        from PySide6.QtGui import QFileOpenEvent
        from app.application import Application
        application, files = Application(), []
        application.file_opened.connect(files.append)
        application.sendEvent(application, QFileOpenEvent("a run.qboard"))
        assert files == ["a run.qboard"], files
    """
    assert python("-c", code) == 0


def test_the_bundle_runs_a_students_file(tmp_path):
    student, calls, answers = (tmp_path / name for name in ("student.py", "calls.json", "answers.json"))
    calls.write_text(json.dumps({"cells": [["", "def sarsa(q): pass"]], "cases": {}, "patience": 60}))
    assert python(BUNDLE / "start.py", "--homework-runner", student, calls, answers) == 0
    lines = [json.loads(line) for line in answers.read_text().splitlines()]
    assert lines == [{"printed": ""}, {"definitions": ["sarsa(q)"], "faults": [], "loop": None}]


@pytest.mark.skipif(sys.platform != "linux", reason="It is Linux's desktop.")
def test_install_and_uninstall(monkeypatch, tmp_path):
    data = tmp_path / "data"
    command = click.Command("qboard")
    monkeypatch.setenv("XDG_DATA_HOME", str(data))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(sys, "executable", "/my apps/qboard/qboard")
    script("desktop").add_options(command)
    assert CliRunner().invoke(command, ["--install"]).exit_code == 0
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(data / "applications/qboard.desktop", "utf-8")
    mime_type = ElementTree.parse(data / "mime/packages/qboard.xml").getroot()[0]
    assert entry["Desktop Entry"]["Exec"] == '"/my apps/qboard/qboard-gui" %f'
    assert entry["Desktop Entry"]["MimeType"] == mime_type.get("type") + ";"
    assert mime_type.find("{*}glob").get("pattern") == "*.qboard"
    assert list(data.glob("icons/**/qboard.svg"))
    assert CliRunner().invoke(command, ["--uninstall"]).exit_code == 0
    assert not list(data.rglob("*qboard*.desktop")) + list(data.rglob("qboard.*"))


def test_an_awkward_folder_is_quoted():
    desktop = script("desktop")
    assert desktop.exec_argument(PurePosixPath('/100% "$a\\b')) == r'"/100%% \\"\\$a\\\\b"'
    values = desktop.registry_values(PureWindowsPath(r"C:\My Apps\qboard-gui.exe"))
    assert values[values[".qboard"] + r"\shell\open\command"] == r'"C:\My Apps\qboard-gui.exe" "%1"'


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        (r"PySide6\plugins\platforms\qwindows.dll", True),
        (r"PySide6\translations\qtbase_it.qm", True),
        ("resources/translations/it.po", True),
        ("babel/global.dat", True),
        ("babel/locale-data/root.dat", True),
        ("babel/locale-data/en.dat", True),
        (r"babel\locale-data\it.dat", True),
        ("babel/locale-data/it_CH.dat", False),
        ("babel/locale-data/zu.dat", False),
        ("PySide6/Qt/translations/qtbase_de.qm", False),
        ("PySide6/Qt/plugins/platformthemes/libqgtk3.so", False),
        (r"PySide6\opengl32sw.dll", False),
    ],
)
def test_trimming(name, kept):
    assert script("trim").is_kept(name) == kept


def test_a_locale_keeps_those_that_it_inherits_from():
    assert script("trim").locale_chain("es_MX") == ["es_MX", "es_419", "es", "root"]


def test_the_desktop_files_speak_every_language():
    desktop = script("desktop")
    assert "\nComment[it]=Un simulatore per insegnare il Q-learning\n" in desktop.desktop_entry(Path("qboard-gui"))
    assert '<comment xml:lang="it">Esecuzione di qboard</comment>' in desktop.mime_type()


@pytest.mark.parametrize("qt_core_loads", [True, False])
def test_a_missing_library_is_named_in_the_users_language(monkeypatch, capsys, qt_core_loads):
    with monkeypatch.context() as patch:
        if qt_core_loads:
            preferences().setValue("language", "it")
        else:
            patch.setitem(sys.modules, "app.preferences", None)
            patch.setattr(starting.locale, "getlocale", lambda: ("it_IT", "UTF-8"))
        patch.setenv("QT_QPA_PLATFORM", "offscreen")
        patch.setattr(sys, "platform", "linux")
        patch.setattr(system, "_loads", lambda file: file != "libEGL.so.1")
        assert starting.launch(None) == 2
    assert "mancano alcune librerie di sistema: libEGL.so.1" in capsys.readouterr().err


def test_the_english_window_opens_without_babel():
    preferences().setValue("language", "en")
    program = (
        "import os, sys; from app.launch import launch; "
        "launch(None, lambda window: (window.grab(), os._exit('babel' in sys.modules)))"
    )
    assert python("-c", program) == 0


def test_the_source_of_an_imported_module_is_not_kept_in_memory(lecturer, tmp_path, monkeypatch):
    (tmp_path / "imported_late.py").write_text("NUMBER = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert __import__("imported_late").__file__ not in linecache.cache
