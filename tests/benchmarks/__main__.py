"""`python run.py benchmark`. Each case runs in a process and a folder of its own, and this one only gathers."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.benchmarks.measuring import MARK, Figure, in_full
from tests.benchmarks.report import report
from tests.benchmarks.sections import ON_REQUEST, ONLY_IN_FULL, SECTIONS

PROJECT = Path(__file__).resolve().parents[2]


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--case", "wanted", default="", metavar="TEXT", help="Only the columns whose title has this in it.")
@click.option("--only", multiple=True, metavar="NAME", help="Only this built-in world or lesson. It may be repeated.")
@click.option("--all", "everything", is_flag=True, help="Also every rule, command and export that has no target.")
def benchmark(sections, wanted, only, everything):
    """Time qboard and its peers: in these sections, or in all but `monkey`."""
    began = time.perf_counter()
    os.environ["QBOARD_BENCHMARK_ONLY"] = " ".join(only)
    os.environ["QBOARD_BENCHMARK_ALL"] = "1" if everything else "0"
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # a user's Python does not read every module afresh at each start
    figures = {name: measure(name, wanted) for name in sections or SECTIONS if sections or name not in ON_REQUEST}
    click.echo(report(figures, every_target=not sections))
    click.echo(f"\nThis took {time.perf_counter() - began:.0f} s.")
    if any("failed" in features for features in figures.values()):
        sys.exit("Some cases failed; their errors are above the tables.")


def measure(name, wanted):
    features = {}
    for case, argument in SECTIONS[name].cases.items():
        is_usual = in_full() or (name, case) not in ONLY_IN_FULL
        if wanted in case and (wanted or is_usual):
            began = time.perf_counter()
            for feature, *figure in run_case(SECTIONS[name].function, argument):
                features.setdefault(feature, {})[case] = Figure(*figure)
            click.echo(f"{name}, {case}: {time.perf_counter() - began:.0f} s", err=True)
    return features


def run_case(function, argument):
    module, name = function.split(":")
    program = f"from tests.benchmarks.{module} import {name}; {name}({argument!r})"
    paths = os.pathsep.join(filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": paths, "QBOARD_HOME": folder}
        done = subprocess.run([sys.executable, "-c", program], cwd=folder, env=environment, stdout=subprocess.PIPE)
    lines = done.stdout.decode(errors="replace").splitlines()
    found = [json.loads(line.removeprefix(MARK)) for line in lines if line.startswith(MARK)]
    return found + [["failed", "yes", ""]] * bool(done.returncode)


if __name__ == "__main__":
    benchmark(prog_name="python run.py benchmark")
