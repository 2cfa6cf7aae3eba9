"""The memory that a very long session takes: the tests' monkey, given 100,000 actions."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tests.benchmarks.measuring import record, record_peak_memory

TEST = Path(__file__).parents[1] / "app" / "test_monkey.py"


def measure(actions):
    if find_spec("pytest") is None:
        record("peak memory", "needs the tests' tools", "")
        return
    environment = os.environ | {"QBOARD_MONKEY": str(actions)}
    subprocess.run([sys.executable, "-m", "pytest", "-q", TEST], env=environment, stdout=sys.stderr, check=True)
    record_peak_memory(whose="RUSAGE_CHILDREN")
