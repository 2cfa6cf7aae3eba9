import importlib.util
import subprocess
import sys
import tomllib
from pathlib import Path
from site import makepath
from types import SimpleNamespace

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

    run.really_succeeds = run.succeeds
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


def test_a_folder_that_is_not_whole_is_explained_before_anything_is_made(run, tmp_path):
    run.ROOT = tmp_path
    with pytest.raises(SystemExit, match="unpack all of it first"):
        run.install("app")
    assert run.commands == []


def test_pip_works_where_it_is_set_to_install_for_the_user(run, monkeypatch):
    monkeypatch.setenv("PIP_USER", "1")
    assert run.really_succeeds(sys.executable, *run.PIP[1:], "--no-index", "--dry-run", "click")


def test_an_old_python_is_told_so(run):
    run.OLDEST = (9, 0)
    with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        run.main([])


def pinned(group, **environment):
    """The version of each library that pip would install, by default on Linux with Python 3.11."""
    environment = {"sys_platform": "linux", "platform_machine": "x86_64", "python_full_version": "3.11.0"} | environment
    lines = (ROOT / ".ci" / "pins" / f"{group}.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    applying = [pin for pin in pins if pin.marker is None or pin.marker.evaluate(environment)]
    return {pin.name: str(pin.specifier).removeprefix("==") for pin in applying}


@pytest.mark.parametrize(
    ("system_name", "machine", "python", "has_numba"),
    [
        ("linux", "aarch64", "3.15", True),
        ("darwin", "arm64", "3.11", True),
        ("darwin", "x86_64", "3.13", False),
        ("win32", "AMD64", "3.11", True),
        ("win32", "ARM64", "3.11", False),
        ("win32", "ARM64", "3.14", True),
    ],
)
def test_numba_is_asked_for_only_where_it_has_a_build(system_name, machine, python, has_numba):
    environment = {
        "sys_platform": system_name,
        "platform_machine": machine,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    pins = pinned("app", **environment)
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    (numba,) = [requirement for requirement in map(Requirement, dependencies) if requirement.name == "numba"]
    assert numba.marker.evaluate(environment) == ("numba" in pins) == ("llvmlite" in pins) == has_numba
    assert "numpy" in pins


@pytest.mark.parametrize(
    ("build", "release", "libc", "reason"),
    [
        ("macosx-10.9-universal2", "22.6.0", ("", ""), "macOS 14"),
        ("linux-x86_64", "5.4", ("glibc", "2.31"), "glibc 2.34 or later, and this one has 2.31"),
        ("linux-aarch64", "6.1", ("glibc", "2.36"), "glibc 2.39"),
        ("linux-x86_64", "6.1", ("", ""), "another C library"),
        ("linux-armv7l", "6.1", ("glibc", "2.39"), "no build for linux-armv7l"),
        ("win32", "10", ("", ""), "64-bit"),
        ("macosx-10.9-universal2", "23.0.0", ("", ""), None),
        ("linux-x86_64", "5.14", ("glibc", "2.34"), None),
    ],
)
def test_a_system_with_no_qt_is_told_so_before_any_download(run, build, release, libc, reason):
    run.sysconfig = SimpleNamespace(get_platform=lambda: build, get_config_var=lambda name: None)
    run.platform = SimpleNamespace(
        python_implementation=lambda: "CPython", release=lambda: release, libc_ver=lambda: libc
    )
    if reason is None:
        run.install("app")
        assert run.commands
    else:
        with pytest.raises(SystemExit, match=reason):
            run.install("app")
        assert run.commands == []


def test_a_python_that_is_too_new_is_told_so(run):
    run.NEWEST = (3, 10)
    with pytest.raises(SystemExit, match=r"Use Python 3\.10"):
        run.install("app")


def test_a_folder_that_is_too_deep_for_windows_is_refused(run):
    run.has_long_paths = lambda: False
    run.ROOT = Path("x" * 115)
    assert run.why_too_deep() is None
    run.ROOT = Path("x" * 116)
    assert "116 characters" in run.why_too_deep()
    run.has_long_paths = lambda: True
    assert run.why_too_deep() is None


@pytest.mark.parametrize("site", ["Lib/site-packages", "lib/python3.11/site-packages"])
def test_the_import_path_is_ascii_in_any_folder(run, tmp_path, site):
    run.ROOT = tmp_path / "Niccolò Á"
    run.VENV = run.ROOT / ".venv"
    file = run.VENV / site / "_editable_impl_qboard.pth"
    file.parent.mkdir(parents=True)
    file.write_text(str(run.ROOT), encoding="utf-8")
    run.make_import_path_relative()
    assert Path(makepath(file.parent, file.read_text("ascii").strip())[0]) == run.ROOT


def test_pip_shows_one_line_unless_it_fails(run, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    pip = "print('Collecting numpy==2 (from pins)'); print('Details'); raise SystemExit({})"
    assert run.really_succeeds(sys.executable, "-S", "-c", pip.format(0))
    shown = capsys.readouterr().err
    assert shown.split() == ["Fetching", "library", "1:", "numpy"] and "\n" not in shown
    assert not run.really_succeeds(sys.executable, "-S", "-c", pip.format(1))
    assert "Details" in capsys.readouterr().err


@pytest.mark.parametrize(("group", "extras"), [("app", ["gym"]), ("dev", ["gym", "dev"]), ("bundle", ["bundle"])])
def test_the_pins_meet_the_projects_requirements(group, extras):

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = pinned(group)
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
