"""Every command, from the start of its process to the end."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.benchmarks import worlds
from tests.benchmarks.measuring import in_full, record, record_peak_memory, seconds

LONG_REPLAY = "replay world.toml long.csv"
APPROXIMATE = (
    "train mountain-car --episodes 500",
    "train cart-pole --steps 20000",
    "train cat-30x30 --episodes 1000",
)
COMPILING = (
    *APPROXIMATE,
    "lesson lecture",
    "train world.toml --steps 1",
    "solve world.toml",
    "compare world.toml --episodes 1 --seeds 1",
)
COMMANDS = (
    "train world.toml --steps 1000000 --save run.qboard",
    "train run.qboard --steps 1 --json",
    "solve world.toml --json",
    "compare world.toml --episodes 1 --seeds 4",
    "replay world.toml steps.csv",
    "check world.toml student.py",
    *(f"export run.qboard out.{suffix}" for suffix in ("svg", "pdf", "png", "csv", "tex", "gif")),
)
STUDENT = """
def q_learning(q, step, alpha, gamma):
    old, ahead = q[step.state][step.action], max((q[step.next_state][a] for a in step.next_actions), default=0)
    return old + alpha * (step.reward + gamma * ahead - old)
"""
FOR_A_CLASS = (
    "worlds",
    "lesson lecture-1",
    "worksheet world.toml out.pdf",
    "worksheet world.toml class.pdf --copies 30",
    "export lesson:lecture slides.pdf",
    "export lesson:lecture page.html",
    "export run.qboard out.svg --curve",
)


def measure(side):
    worlds.written(worlds.walled_grid(side))
    Path("steps.csv").write_text(worlds.STEPS, encoding="utf-8")
    Path("long.csv").write_text(worlds.STEPS + "A1,east,B1\nB1,west,A1\n" * 49_500, encoding="utf-8")
    Path("student.py").write_text(STUDENT, encoding="utf-8")
    compiling, timed = (), COMMANDS
    if side == min(worlds.SIZES.values()):
        compiling = timed = (LONG_REPLAY,)
        if in_full():
            compiling += COMPILING
            timed += COMMANDS + FOR_A_CLASS + APPROXIMATE
    for command in compiling:
        qboard(command)
    for command in timed:
        record(f"`{command}`", seconds(partial(qboard, command)))
    record_peak_memory("peak memory of any", "RUSAGE_CHILDREN")


def qboard(command):
    program = [sys.executable, "-c", "from app.cli import main; main()", *command.split()]
    done = subprocess.run(program, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert done.returncode == 0, (command, done.stderr)
