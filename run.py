"""Run qboard from this folder, with nothing but Python 3.11 to 3.15.

    python run.py               opens the window
    python run.py ARGS          is `qboard ARGS`
    python run.py test [ARGS]   runs the tests, and hands ARGS to pytest
    python run.py setup         only installs, with the tools for development
    python run.py bundle        builds the double-click app, in `dist`
    python run.py benchmark     times every feature beside its peers; see docs/reference/speed.md
    python run.py translations  updates the catalogues from the code; see docs/contributing/translating.md
    python run.py pictures      renews the manual's pictures, or only those named

The first use installs the pinned libraries into `.venv`, beside this file. Nothing is written into the system's Python.
An old Python must be able to read this file far enough to be told so, hence the annotations in quotes.
"""

import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-deps", "--no-user")
UNFINISHED = VENV / "qboard-unfinished"  # is there while an install runs, and so after one that was cut short
OLDEST = (3, 11)
NEWEST = (3, 15)  # that Qt has a build for; .ci/pins/update checks the pins for each version between
OLDEST_DARWIN = 23  # the kernel of macOS 14. Some builds of Python are told that every macOS is 10.16.
OLDEST_GLIBC = {"linux-x86_64": (2, 34), "linux-aarch64": (2, 39)}
LONGEST_WINDOWS_FOLDER = 115  # a path may have 259 characters, and Qt's deepest file in `.venv` adds 143
# Each worker takes its own stretch of the tests, so that two seldom compile the same loop.
IN_PARALLEL = ("--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal")
VERSION = ".".join(map(str, sys.version_info[:2]))

NO_VENV = f"""This Python cannot make a virtual environment. On Debian and Ubuntu, that part comes separately:
    sudo apt install python{VERSION}-venv
Then run this command again."""
NOT_WHOLE = """qboard's folder is not whole: {file} is missing.
If it came as a zip file, unpack all of it first. If it was copied, copy its hidden folders too."""
NO_INSTALL = f"""The libraries could not be installed; pip's message above says why.
If the network or the disk was the cause, run this command again: it goes on from where it stopped.
If pip found no matching version, the libraries have no build for this system or for Python {VERSION}."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)  # standard output belongs to qboard, whose JSON must stay alone


def show_progress(text: str) -> None:
    """Write over the terminal's last line. A log gets nothing."""
    if sys.stderr.isatty():
        print(f"\r{text:<60}\r", end="", file=sys.stderr, flush=True)


def succeeds(*command: object, quietly: bool = False) -> bool:
    """Run a command. What it prints is shown only if it fails, and not even then if `quietly`."""
    lines = []
    try:
        with subprocess.Popen(
            [str(part) for part in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            n_fetched = 0
            for line in process.stdout:
                lines.append(line)
                library = re.match(r"Collecting ([\w.-]+)", line)
                if library:
                    n_fetched += 1
                    show_progress(f"Fetching library {n_fetched}: {library[1]}")
                elif line.startswith("Installing collected packages"):
                    show_progress("Unpacking")
    except OSError:
        return False
    finally:
        show_progress("")
    if process.returncode != 0 and not quietly:
        say("".join(lines))
    return process.returncode == 0


def why_unsupported() -> "str | None":
    """Why the libraries cannot be installed with this Python on this system, or None if they can."""
    build = sysconfig.get_platform()
    newest = ".".join(map(str, NEWEST))
    if sys.version_info[:2] > NEWEST:
        return f"Qt has no build for Python {VERSION} yet. Use Python {newest} or an earlier one."
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "Qt has no build for this kind of Python. Use the ordinary one from python.org, not a free-threaded one."
    if build == "win32":
        return "Qt has no build for a 32-bit Python. Use the 64-bit one from python.org."
    if build == "win-arm64" and sys.version_info[:2] > (3, 14):
        return f"Some libraries have no build for Python {VERSION} on Windows on Arm. Use Python 3.14."
    if build.startswith("win"):
        return why_too_deep()
    if build.startswith("macosx"):
        if int(platform.release().partition(".")[0]) < OLDEST_DARWIN:
            return "Qt needs macOS 14 (Sonoma) or later, and this Mac has an earlier one."
        return None
    if build not in OLDEST_GLIBC:
        return f"Qt has no build for {build}. It needs Windows, macOS, or Linux on x86-64 or 64-bit Arm."
    return why_no_glibc(OLDEST_GLIBC[build])


def why_no_glibc(oldest: "tuple[int, int]") -> "str | None":
    """What Linux's C library lacks, or None."""
    name, version = platform.libc_ver()
    needs = f"Qt needs a Linux with glibc {oldest[0]}.{oldest[1]} or later"
    if name != "glibc":
        return f"{needs}, and this one has another C library."
    if tuple(map(int, version.split(".")[:2])) < oldest:
        return f"{needs}, and this one has {version}."
    return None


def why_too_deep() -> "str | None":
    """Why Windows would refuse the paths of the libraries in this folder, or None."""
    if len(str(ROOT)) <= LONGEST_WINDOWS_FOLDER or has_long_paths():
        return None
    return (
        f"The path of this folder has {len(str(ROOT))} characters, and Windows leaves room for "
        f"{LONGEST_WINDOWS_FOLDER}. Move it to a shorter one, such as {Path.home() / 'qboard'}."
    )


def has_long_paths() -> bool:
    """Whether an administrator has lifted Windows's limit on the length of a path."""
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\FileSystem") as key:
            return winreg.QueryValueEx(key, "LongPathsEnabled")[0] == 1
    except OSError:
        return False


def fingerprint(pins: Path) -> str:
    """Changes when the install must be done again: for new pins, or in a folder that has moved."""
    return hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()


def make_environment() -> None:
    if UNFINISHED.exists():
        say("The last install was cut short, so it starts again.")
    elif succeeds(PYTHON, "-m", "pip", "--version", quietly=True):
        return
    if not succeeds(sys.executable, "-c", "import ensurepip, venv", quietly=True):
        sys.exit(NO_VENV)
    say(f"Making a Python environment in {VENV}")
    options = ["--without-pip"]
    if UNFINISHED.exists() or ((VENV / "pyvenv.cfg").exists() and not succeeds(PYTHON, "-c", "", quietly=True)):
        options.append("--clear")
    # In two stages, because clearing the folder would take the mark away.
    made = succeeds(sys.executable, "-m", "venv", *options, VENV)
    if made:
        UNFINISHED.touch()
    if not (made and succeeds(PYTHON, "-m", "ensurepip", quietly=True)):
        sys.exit(f"The environment could not be made. Check that {ROOT} can be written to, and that its disk has room.")


def make_import_path_relative() -> None:
    """The editable install writes this folder's path in UTF-8, which Python 3.11 reads in the system's encoding.

    With a letter such as ò in the path, qboard would not be found, and with Á, Python would not even start.
    """
    for folder in ("Lib/site-packages", "lib/*/site-packages"):
        for file in VENV.glob(f"{folder}/*qboard*.pth"):
            file.write_text(os.path.relpath(ROOT, file.parent) + "\n", encoding="ascii")


def install(group: str) -> None:
    """Bring `.venv` up to one of the files in .ci/pins, unless it is there already."""
    pins, stamp = ROOT / ".ci" / "pins" / f"{group}.txt", VENV / f"qboard-{group}"
    if not pins.exists():
        sys.exit(NOT_WHOLE.format(file=pins))
    if PYTHON.exists() and not UNFINISHED.exists() and stamp.exists() and stamp.read_text() == fingerprint(pins):
        return
    reason = why_unsupported()
    if reason:
        sys.exit(f"qboard cannot be installed here. {reason}")
    make_environment()
    say("Installing qboard's libraries. This needs the network and a minute or two, once.")
    UNFINISHED.touch()
    installed = succeeds(*PIP, "--only-binary", ":all:", "--requirement", pins)
    installed = installed and succeeds(*PIP, "--quiet", "--no-build-isolation", "--editable", ROOT)
    make_import_path_relative()
    UNFINISHED.unlink()
    if not installed:
        sys.exit(NO_INSTALL)
    for done in {group, "app"}:  # every group of pins includes the app's
        (VENV / f"qboard-{done}").write_text(fingerprint(pins.with_stem(done)))
    say("Ready.")


def hand_over(*arguments: str) -> None:
    """Become the environment's Python. -P keeps a stray `app.py` in the working folder from being imported."""
    command = [str(PYTHON), "-P", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows cannot replace a process; Ctrl-C is the child's to answer
    sys.exit(subprocess.call(command))


def test(arguments: "list[str]") -> None:
    from app.system import missing_libraries_message

    message = missing_libraries_message(os.environ.get("QT_QPA_PLATFORM", "offscreen"))
    if message:
        sys.exit(message)
    install("dev")
    os.chdir(ROOT)
    hand_over("-m", "pytest", *(arguments or IN_PARALLEL))


def bundle() -> None:
    install("bundle")
    os.chdir(ROOT)
    say("Building the app. This takes about a minute.")
    os.environ["PYI_LOG_LEVEL"] = "ERROR"  # as an option, it would come too late for the first lines
    hand_over("-m", "PyInstaller", "--noconfirm", "--clean", ".ci/bundle/qboard.spec")


def benchmark(arguments: "list[str]") -> None:
    """JAX has no build for some computers, so it is installed apart from the other peers."""
    install("app")
    os.environ.update(PYTHONPATH=str(ROOT), QBOARD_PEERS=install_peers("peers"))
    os.environ["QBOARD_JAX"] = os.environ.get("QBOARD_JAX") or install_peers("jax")
    hand_over("-m", "tests.benchmarks", *arguments)


def install_peers(name: str) -> str:
    """Peers go into a folder that only the benchmark reads. Without them it still runs, and says so."""
    pins = ROOT / ".ci" / "pins" / f"{name}.txt"
    folder = VENV / f"{name}-{fingerprint(pins)[:8]}"
    if not (folder / "installed").exists():
        say(f"Installing the peers in {pins.name}. This needs the network, once.")
        if succeeds(*PIP, "--only-binary", ":all:", "--upgrade", "--target", folder, "--requirement", pins):
            (folder / "installed").touch()
        else:
            say("They could not be installed, so they are left out.")
    return str(folder)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST:
        sys.exit(f"qboard needs Python 3.11 or later, and this is {VERSION}. Get one from python.org or your system.")
    if arguments[:1] == ["test"]:
        test(arguments[1:])
    elif arguments == ["setup"]:
        install("dev")
    elif arguments == ["bundle"]:
        bundle()
    elif arguments[:1] == ["benchmark"]:
        benchmark(arguments[1:])
    elif arguments[:1] == ["translations"]:
        install("app")
        hand_over(str(ROOT / ".ci" / "translations.py"), *arguments[1:])
    elif arguments[:1] == ["pictures"]:
        install("app")
        os.environ["PYTHONPATH"] = str(ROOT)  # for the tests' driver
        hand_over(str(ROOT / ".ci" / "pictures.py"), *arguments[1:])
    else:
        install("app")
        hand_over("-c", "from app.cli import main; main()", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        say("\nStopped. Run the same command again to finish the install.")
        sys.exit(130)
    except OSError as error:
        sys.exit(f"qboard could not be set up: {error}")
