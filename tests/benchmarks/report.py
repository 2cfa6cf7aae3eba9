"""The figures as Markdown. They come as {section: {feature: {case: Figure}}}."""

import math
import os
import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from tests.benchmarks.measuring import Figure, admit_peers
from tests.benchmarks.sections import SECTIONS, TARGETS

LIBRARIES = ("numba", "numpy", "PySide6-Essentials", "gymnasium", "quantecon", "bettermdptools")


def report(figures, every_target):
    """The tables of the sections, and last, where the eye falls, the targets."""
    parts = []
    for name, features in figures.items():
        title, _, every_case = SECTIONS[name]
        cases = [case for case in every_case if any(case in by_case for by_case in features.values())]
        rows = [[feature, *(by_case.get(case, "") for case in cases)] for feature, by_case in features.items()]
        parts += f"## {title}", table(["", *cases], rows)
    shown = [target for target in TARGETS if every_target or target.section in figures]
    targets = [target_row(target, figures.get(target.section)) for target in shown]
    return "\n\n".join([*parts, "## Targets", machine(), table(["work", "target", "measured", "verdict"], targets)])


def target_row(target, features):
    """Each case's figure, in the order of its section's columns; in bold where it misses."""
    limit = target.most if target.least is None else target.least
    bound = f"{'≥' if target.least else '≤'} {Figure(limit, target.unit)}"
    if features is None:
        return [target.work, bound, "", f"not measured: `python run.py benchmark {target.section}`"]
    found = features.get(target.feature, {})
    cases = [case for case in target.cases or SECTIONS[target.section].cases if case in found]
    numbers = {case: found[case].value for case in cases if not isinstance(found[case].value, str)}
    most = math.inf if target.most is None else target.most
    missed = [case for case, value in numbers.items() if not (target.least or 0) <= value <= most]
    measured = ", ".join(f"**{found[case]}**" if case in missed else str(found[case]) for case in cases)
    if missed:
        verdict = "**missed**" + (f" on {', '.join(missed)}" if len(missed) < len(cases) else "")
    else:
        verdict = "met" if numbers and len(numbers) == len(cases) and "failed" not in features else "not measured"
    return [target.work, bound, measured, verdict]


def table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def machine():
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    admit_peers()
    libraries = ", ".join(f"{name} {_version(name)}" for name in LIBRARIES)
    return (
        f"Measured on {processor}, {os.cpu_count()} cores, {platform.system()}, with Qt's "
        f"`{os.environ['QT_QPA_PLATFORM']}` platform.\nPython {platform.python_version()}, {libraries}."
    )


def _version(library):
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "(missing)"
