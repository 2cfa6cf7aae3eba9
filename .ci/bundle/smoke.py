"""Try a built bundle as its user would: `python .ci/bundle/smoke.py [FOLDER]`, where FOLDER holds the two programs.

It needs only the standard library and a display. The window's pictures are left in build/smoke.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

BUILT = Path("dist/qboard.app/Contents/MacOS" if sys.platform == "darwin" else "dist/qboard")
PICTURES = Path("build/smoke")
EXAMPLE_2 = [10 * 0.8**3, 10 * 0.8**2, 10 * 0.8, 10]  # the lecture's values after four episodes
PATIENCE = 1200  # seconds; the lecture compiles every algorithm that it shows
STUDENT = """import statistics
import numpy


def q_learning(q, step, alpha, gamma):
    ahead = 0 if step.terminal else numpy.max([q[step.next_state][action] for action in step.next_actions])
    old = q[step.state][step.action]
    return old + alpha * (step.reward + gamma * ahead - old)
"""


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def is_example_2(values: list[float]) -> bool:
    return len(values) == len(EXAMPLE_2) and all(map(math.isclose, values, EXAMPLE_2))


class Bundle:
    """Runs the programs with nothing on the PATH, and with preferences and a cache of their own."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder = folder.resolve()
        self.scratch = scratch
        self.cache = scratch / "cache"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.environment |= {"PATH": str(scratch), "QBOARD_CACHE": str(self.cache)}

    def run(self, program: str, *arguments: object) -> subprocess.CompletedProcess:
        """Each run has a new working folder."""
        folder = tempfile.mkdtemp(dir=self.scratch)
        command = [shutil.which(program, path=self.folder) or sys.exit(f"{self.folder} has no {program}"), *arguments]
        streams = {"stdout": subprocess.PIPE}
        if sys.platform == "win32" and arguments[0] == "--self-test":
            streams = {"creationflags": subprocess.DETACHED_PROCESS}  # none at all, as after a double click
        return subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env=self.environment | {"QBOARD_HOME": folder},
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
            **streams,
        )

    def output(self, *arguments: object) -> str:
        done = self.run("qboard", *arguments)
        expect(done.returncode == 0, f"qboard {' '.join(map(str, arguments))}")
        return done.stdout

    def compiled(self) -> dict[Path, int]:
        """The learning loops alone, since the planner compiles in the background for as long as the window is open."""
        return {path: path.stat().st_mtime_ns for path in self.cache.rglob("loop.*")}


def self_test(bundle: Bundle, name: str, *arguments: str) -> dict:
    """The report of a launch of the window, which must have met no error."""
    file = (PICTURES / f"{name}.json").resolve()
    status = bundle.run("qboard-gui", "--self-test", file, *arguments).returncode
    report = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {"errors": ["There is no report."]}
    expect(status == 0 and not report["errors"], "\n".join([f"the window, at the {name} launch", *report["errors"]]))
    if sys.platform == "win32":
        expect(not report["console"], "it had no console")
    return report


def try_window(bundle: Bundle, name: str) -> None:
    began = time.time()
    report = self_test(bundle, name)
    print("   ", ", ".join(f"{key} after {report[key] - began:.2f} s" for key in ("painted", "opened", "stepped")))
    expect(is_example_2(report["values"]), "Step gives the lecture's numbers")
    expect(report["cancel"] == "Annulla" and report["icon"], "Qt speaks Italian, and the window has its icon")


def try_lecture(bundle: Bundle) -> None:
    began = time.time()
    report = self_test(bundle, "lecture", "lecture")
    pages = report["pages"]
    print(f"    {len(pages)} pages and answers in {time.time() - began:.0f} s, at a scale of {report['scale']:.0%}")
    n_pages = report["n_pages"]
    expect({page["number"] for page in pages} == set(range(n_pages)), f"the clicker reaches all {n_pages} pages")
    pictures = [(PICTURES / page["picture"]).read_bytes() for page in pages]
    expect(all(before != after for before, after in pairwise(pictures)), "each press changes the picture")


def try_commands(bundle: Bundle) -> None:
    saved = bundle.scratch / "a run.qboard"
    student = bundle.scratch / "student.py"
    learned = json.loads(bundle.output("train", "lecture-2", "--episodes", 4, "--json", "--save", saved))
    values = sorted(value for row in learned["q"].values() for value in row.values() if value)
    expect(is_example_2(values), "train gives the lecture's numbers")
    expect("5.12" in bundle.output("train", saved, "--episodes", 0), "a saved run opens, and prints as a table")
    bundle.output("train", "cart-pole", "--steps", 1500, "--json")  # long enough for the network to learn
    bundle.output("--version")
    bundle.output("--help")
    bundle.output("solve", "gym:FrozenLake-v1", "--json")
    student.write_text(STUDENT, encoding="utf-8")
    bundle.output("check", "cliff", student)
    for suffix in ("svg", "png", "pdf"):
        bundle.output("export", saved, bundle.scratch / f"board.{suffix}")
    bundle.output("worksheet", "lecture-2", bundle.scratch / "sheet.pdf")


def main(folder: Path) -> None:
    shutil.rmtree(PICTURES, ignore_errors=True)
    PICTURES.mkdir(parents=True)
    inside = folder / ("../Frameworks" if sys.platform == "darwin" else "_internal")
    expect((inside / "engine" / "native" / "jit.py").exists(), "the sources that name the cache are there")
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Bundle(folder, Path(scratch))
        try_window(bundle, "first")
        compiled = bundle.compiled()
        try_window(bundle, "second")
        expect(compiled and bundle.compiled() == compiled, "the compiled code is reused from another folder")
        warming = bundle.run("qboard-gui", "--warm-cache", "sarsa-improve")
        expect(warming.returncode == 0 and bundle.compiled() != compiled, "a lesson is compiled ahead of its use")
        try_commands(bundle)
        try_lecture(bundle)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else BUILT)
