"""Saved runs (`.qboard`): a world, its settings, the learner and its whole timeline.

See docs/reference/saved-runs.md.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from engine.commands import Configure
from engine.core.atomic import check_output
from engine.core.suffixes import RUN_SUFFIX, has_suffix
from engine.errors import InputError, located
from engine.files.archive import read_archive
from engine.files.load import read_timeline
from engine.files.overwriting import check_is_run, save_safely
from engine.files.save import CapturedRun, capture_run
from engine.i18n import N_, tr
from engine.settings import SETTINGS, checked
from engine.simulation import Simulation
from engine.timeline.timeline import Branch, Timeline
from engine.worlds import Source
from engine.worlds.gym_object import Environment

_REPLAY_SECONDS = 5  # of processor time; checkpoints are a second apart, except in the largest worlds


def save_run(simulation: Simulation, path: str | os.PathLike[str]) -> list[str]:
    """Write the run, whole or not at all, and return notes for the user. Another run there goes to the kept runs."""
    return save_safely(capture_run(simulation), Path(path)).notes(Path(path))


def capture_branch(branch: Branch) -> CapturedRun:
    """A branch as a run of its own, at the step where it was left. If that takes long, the rest is its future."""
    timeline = Timeline(branch.copy())
    deadline = time.thread_time() + _REPLAY_SECONDS
    with suppress(InputError):  # its values diverged there
        for _ in timeline.seek(branch.at):
            if time.thread_time() > deadline:
                break
    return capture_run(Simulation(timeline))


def load_run(path: str | os.PathLike[str]) -> Simulation:
    """Open a saved run at the step where it was saved."""
    with located(path), read_archive(Path(path)) as archive:
        return Simulation(read_timeline(archive))


def open_run(source: Source | Environment, **settings: object) -> Simulation:
    """A new run in a world, or a saved run where it was left. The settings given replace its own from there."""
    if not isinstance(source, str | os.PathLike) or not has_suffix(source, RUN_SUFFIX):
        return Simulation.of(source, **settings)
    simulation = load_run(source)
    with located(source):
        change_settings(simulation, settings)
    return simulation


def change_settings(simulation: Simulation, settings: Mapping[str, object]) -> None:
    """Change settings where the run stands, but refuse a change that would throw away what it has learned."""
    changes = checked(settings)
    restarting = simulation.settings.restarting(changes)
    if restarting and simulation.timeline.branch.end:
        message = N_("Changing {name} would begin this run again. Leave it as it is, or start a new run.")
        raise InputError(tr(message, name=restarting[0]))
    # Naming the seed that it has already is no edit, and so must not cut off the run's future.
    changes = {name: value for name, value in changes.items() if name in restarting or not SETTINGS[name].restarts}
    simulation.do(Configure(changes))


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a name under which the run could not be saved or opened again."""
    if not has_suffix(path, RUN_SUFFIX):
        raise InputError(f"{path}: " + tr("The name of a saved run must end in {suffix}.", suffix=RUN_SUFFIX))
    check_output(path)
    check_is_run(Path(path))
