"""Starting the process that runs a student's code, and ending it in time."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from engine.homework.check.runner.faults import Json
from engine.resources import IS_BUNDLE, PACKAGES

_START = """
import sys
sys.path.insert(0, sys.argv[1])
from engine.homework.check.runner.main import main
del sys.path[0]
main(*sys.argv[2:])
"""
_POLL = 0.01  # seconds


def run_student(file: Path, asked: Json, stop: threading.Event) -> tuple[list[Json], str]:
    """The lines that the runner wrote, and what to say if some are missing."""
    if IS_BUNDLE:  # then the executable is qboard itself
        runner = [sys.executable, "--homework-runner"]
    else:  # -P keeps the working folder off the path
        runner = [sys.executable, "-P", "-c", _START, str(PACKAGES)]
    file = file.absolute()
    environment = os.environ | {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
    if search_path := os.environ.get("PYTHONPATH"):
        environment["PYTHONPATH"] = os.pathsep.join(
            str(Path(part).absolute()) for part in search_path.split(os.pathsep)
        )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        calls = Path(folder, "calls.json")
        answers = Path(folder, "answers.json")
        calls.write_text(json.dumps(asked), encoding="utf-8")
        answers.touch()
        process = subprocess.Popen(
            [*runner, str(file), str(calls), str(answers)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=file.parent,
            env=environment,
            start_new_session=True,
        )
        deadline = time.monotonic() + asked["patience"]
        why_stopped = "it ends the Python process"
        try:
            while process.poll() is None and not stop.wait(_POLL):
                if time.monotonic() > deadline:
                    why_stopped = f"it has not finished after {asked['patience']:g} seconds, so a loop may be endless"
                    break
        finally:
            _end(process)
        written = answers.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
    lines = []
    with suppress(ValueError):  # a process that the code has forked writes its lines among the others
        for line in written:
            lines.append(json.loads(line))
    return lines, why_stopped


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the process, and any that it has started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
