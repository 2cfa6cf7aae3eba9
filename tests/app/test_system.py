import importlib.util
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from app import system

ROOT = Path(__file__).parents[2]


@pytest.fixture
def linux(monkeypatch):
    def message(lacking=(), **environment):
        for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
            monkeypatch.setenv(name, environment.get(name, ""))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "linux")
            patch.setattr(system, "_loads", lambda file: file not in lacking)
            return system.missing_libraries_message()

    return message


def test_a_whole_system_gets_no_message(linux):
    assert linux(DISPLAY=":0") is None
    assert linux(WAYLAND_DISPLAY="wayland-0") is None


def test_the_library_that_is_missing_is_the_one_named(linux):
    message = linux(["libxcb-icccm.so.4", "libEGL.so.1"], DISPLAY=":0")
    assert "sudo apt install libegl1 libxcb-icccm4\n" in message
    assert message.endswith("sudo dnf install libglvnd-egl xcb-util-wm")


def test_only_the_platform_in_use_counts(linux):
    assert linux(["libxcb-cursor.so.0"], QT_QPA_PLATFORM="offscreen") is None
    assert linux(["libxcb-cursor.so.0"], DISPLAY=":0", WAYLAND_DISPLAY="wayland-0") is None
    assert linux(["libwayland-cursor.so.0"], DISPLAY=":0", QT_QPA_PLATFORM="wayland-egl;xcb") is None
    assert "libxcb-cursor0" in linux(["libxcb-cursor.so.0"], DISPLAY=":0", WAYLAND_DISPLAY="w", QT_QPA_PLATFORM="xcb")
    assert "libgl1" in linux(["libGL.so.1"], QT_QPA_PLATFORM="offscreen:size=1")


def test_no_display_is_explained(linux):
    assert "no display" in linux()
    assert "WAYLAND_DISPLAY is not set" in linux(DISPLAY=":0", QT_QPA_PLATFORM="wayland")


def test_other_systems_bring_their_own(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        assert system.missing_libraries_message("xcb") is None


def test_it_needs_only_the_standard_library():
    script = "from app.system import _loads, missing_libraries_message as m; assert not (m('offscreen') or _loads('?'))"
    assert subprocess.call([sys.executable, "-S", "-c", script], cwd=ROOT) == 0


@pytest.fixture
def run(tmp_path):
    """run.py in an empty folder, with its commands noted and not run. Those with a word in `run.failing` fail."""
    spec = importlib.util.spec_from_file_location("run", ROOT / "run.py")
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    run.VENV = tmp_path
    run.PYTHON = tmp_path / "python"
    run.UNFINISHED = tmp_path / "unfinished"
    run.commands = []
    run.failing = set()
    run.interrupted = set()

    def succeeds(*command, quietly=False):
        run.commands.append(command)
        if run.interrupted & set(command):
            raise KeyboardInterrupt
        if "venv" in command:
            run.PYTHON.touch()
        return not run.failing & set(command) and (command[0] != run.PYTHON or run.PYTHON.exists())

    run.succeeds = succeeds
    return run


def test_the_install_is_done_once(run):
    run.install("dev")
    assert any("--requirement" in command for command in run.commands)
    run.commands.clear()
    run.install("dev")
    run.install("app")
    assert run.commands == []


def test_an_interrupted_install_starts_again_from_nothing(run):
    run.interrupted = {"--requirement"}
    with pytest.raises(KeyboardInterrupt):
        run.install("app")
    run.interrupted = set()
    run.install("app")
    assert any("--clear" in command for command in run.commands) and not run.UNFINISHED.exists()


def test_a_failed_download_leaves_the_environment_as_it_was(run):
    run.install("app")
    run.failing = {"--requirement"}
    with pytest.raises(SystemExit, match="run this command again"):
        run.install("dev")
    run.commands.clear()
    run.install("app")
    assert run.commands == []


def test_a_missing_venv_module_is_explained(run):
    run.failing = {"import ensurepip, venv"}
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        run.install("app")


def test_an_old_python_is_told_so(run):
    run.OLDEST = (9, 0)
    with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        run.main([])


@pytest.mark.parametrize(("group", "extras"), [("app", ["gym"]), ("dev", ["gym", "dev"]), ("bundle", ["bundle"])])
def test_the_pins_meet_the_projects_requirements(group, extras):

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / ".ci" / "pins" / f"{group}.txt").read_text("utf-8"), re.M))
    wanted = project["dependencies"] + [line for extra in extras for line in project["optional-dependencies"][extra]]
    for requirement in map(Requirement, wanted):
        assert pins[requirement.name.lower()] in requirement.specifier


def test_bundle_installs_pyinstaller_and_hands_it_the_recipe(run, monkeypatch):
    monkeypatch.chdir(run.VENV)
    handed = []
    run.hand_over = lambda *arguments: handed.extend(arguments)
    run.main(["bundle"])
    assert any(ROOT / ".ci" / "pins" / "bundle.txt" in command for command in run.commands)
    assert "PyInstaller" in handed and Path(handed[-1]).is_file()
