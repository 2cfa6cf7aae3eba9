"""Run qboard from this folder, with nothing but Python 3.11 or later.

    python run.py               opens the window
    python run.py ARGS          is `qboard ARGS`
    python run.py test [ARGS]   runs the tests, and hands ARGS to pytest
    python run.py setup         only installs, with the tools for development
    python run.py bundle        builds the double-click app, in `dist`
    python run.py benchmark     times every feature beside its peers; see docs/speed.md
    python run.py translations  updates the catalogues from the code; see docs/translating.md

The first use installs the pinned libraries into `.venv`, beside this file. Nothing is written into the system's Python.
An old Python must be able to read this file far enough to be told so, hence the annotations in quotes.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-deps")
UNFINISHED = VENV / "qboard-unfinished"  # is there while an install runs, and so after one that was cut short
OLDEST = (3, 11)
VERSION = ".".join(map(str, sys.version_info[:2]))

NO_VENV = f"""This Python cannot make a virtual environment. On Debian and Ubuntu, that part comes separately:
    sudo apt install python{VERSION}-venv
Then run this command again."""
NO_INSTALL = f"""The libraries could not be installed; pip's message above says why.
If the network or the disk was the cause, run this command again: it goes on from where it stopped.
If pip found no matching version, the libraries have no build for this system or for Python {VERSION}."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)  # standard output belongs to qboard, whose JSON must stay alone


def succeeds(*command: object, quietly: bool = False) -> bool:
    output = subprocess.DEVNULL if quietly else sys.stderr
    try:
        return subprocess.call([str(part) for part in command], stdout=output, stderr=output) == 0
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
    broken = UNFINISHED.exists() or ((VENV / "pyvenv.cfg").exists() and not succeeds(PYTHON, "-c", "", quietly=True))
    # In two stages, because clearing the folder would take the mark away.
    made = succeeds(sys.executable, "-m", "venv", "--without-pip", *["--clear"] * broken, VENV)
    if made:
        UNFINISHED.touch()
    if not (made and succeeds(PYTHON, "-m", "ensurepip", quietly=True)):
        sys.exit(f"The environment could not be made. Check that {ROOT} can be written to, and that its disk has room.")


def install(group: str) -> None:
    """Bring `.venv` up to one of the files in .ci/pins, unless it is there already."""
    pins, stamp = ROOT / ".ci" / "pins" / f"{group}.txt", VENV / f"qboard-{group}"
    if PYTHON.exists() and not UNFINISHED.exists() and stamp.exists() and stamp.read_text() == fingerprint(pins):
        return
    make_environment()
    say("Installing qboard's libraries. This needs the network and a minute or two, once.")
    UNFINISHED.touch()
    installed = succeeds(*PIP, "--only-binary", ":all:", "--requirement", pins)
    installed = installed and succeeds(*PIP, "--quiet", "--no-build-isolation", "--editable", ROOT)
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
    hand_over("-m", "pytest", *(arguments or ["--numprocesses", "auto", "--maxprocesses", "4"]))


def bundle() -> None:
    install("bundle")
    os.chdir(ROOT)
    say("Building the app. This takes about a minute.")
    hand_over("-m", "PyInstaller", "--noconfirm", "--clean", "--log-level", "ERROR", ".ci/bundle/qboard.spec")


def benchmark(arguments: "list[str]") -> None:
    """The peers go into a folder that only the benchmark reads. Without them it still runs, and says so."""
    install("app")
    pins = ROOT / ".ci" / "pins" / "peers.txt"
    peers = VENV / f"peers-{fingerprint(pins)[:8]}"
    if not (peers / "installed").exists():
        say("Installing the peers. This needs the network, once.")
        if succeeds(*PIP, "--only-binary", ":all:", "--upgrade", "--target", peers, "--requirement", pins):
            (peers / "installed").touch()
        else:
            say("The peers could not be installed, so they are left out.")
    os.environ.update(PYTHONPATH=str(ROOT), QBOARD_PEERS=str(peers))
    hand_over("-m", "tests.benchmarks", *arguments)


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
