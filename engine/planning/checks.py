"""Whether a planner's checkpoint from a file is sound. Compiled code trusts its indices, so this comes first."""

import numpy as np

from engine.algorithms.registry import PLANNERS
from engine.core.layout import FOREVER
from engine.core.policy_table import UNIFORM
from engine.core.saved_arrays import require
from engine.planning.state import items_read
from engine.process.base import Checkpoint
from engine.process.planning_progress import MAX_POINTS, PLAN
from engine.solver.improvement import first_table

_LARGEST = 1e100  # far past what any run reaches, and far short of overflow


def check_planner(checkpoint: Checkpoint) -> None:
    """Raise UnsoundError unless `Planner.load` may safely be given this checkpoint."""
    require("algorithm", checkpoint.settings.rule.plans)
    _check_layout(checkpoint)
    _check_plan(checkpoint)
    world = checkpoint.world
    arrays = checkpoint.arrays
    available = world.available.ravel()
    first = first_table(world).choice
    require("q", (np.abs(arrays["q"][available]) < _LARGEST).all() and np.isnan(arrays["q"][~available]).all())
    for name in ("latest_v", "last_sweep_v"):
        require(name, (np.abs(arrays[name]) < _LARGEST).all())
        require(name, not arrays[name][np.append(world.terminal, True)].any())
    require("next_values", (np.abs(arrays["next_values"]) < _LARGEST).all())
    require("curve", not ((arrays["curve"] < 0) | (arrays["curve"] > _LARGEST)).any())
    for name in ("choice", "proposal"):
        choice = arrays[name]
        real = (
            (choice >= 0)
            & (choice < world.n_actions)
            & world.available[np.arange(world.size), choice % world.n_actions]
        )
        require(name, (real | (choice == UNIFORM) | (choice == first)).all())


def _check_layout(checkpoint: Checkpoint) -> None:
    states = checkpoint.world.size
    entries = checkpoint.world.slots.size
    layout = {
        "plan": (PLAN, 1),
        "q": ("f8", entries),
        "visits": ("?", entries),
        "choice": ("i4", states),
        "proposal": ("i4", states),
        "switched": ("?", states),
        "endless": ("?", states),
        "latest_v": ("f8", states + 1),
        "last_sweep_v": ("f8", states + 1),
        "next_values": ("f8", None),
        "curve": ("f8", MAX_POINTS),
    }
    for name in checkpoint.arrays:
        require(name[:40], name in layout)
    for name, (kind, size) in layout.items():
        array = checkpoint.arrays.get(name)
        require(name, array is not None and array.dtype == kind and array.ndim == 1 and size in (None, len(array)))


def _check_plan(checkpoint: Checkpoint) -> None:
    world = checkpoint.world
    run = checkpoint.arrays["plan"][0]
    on_v = checkpoint.settings.shows_v
    if run["improving"] or on_v:
        sweep_size = np.count_nonzero(~world.terminal)
    else:
        sweep_size = np.count_nonzero(world.available)
    ranges = {
        "steps": (max(0, checkpoint.step), min(FOREVER, checkpoint.step)),
        "sweeps": (0, checkpoint.step),
        "stable_for": (0, run["sweeps"]),
        "round": (1, checkpoint.step + 1),
        "cursor": (0, sweep_size - 1),
        "curve_shift": (0, 53),
        "entry": (-1, world.slots.size - 1),
        "improved_state": (-1, world.size - 1),
        "improving": (0, PLANNERS[checkpoint.settings.algorithm].improves),
        "was_improving": (0, 1),
        "was_improved": (0, 1),
        "edited": (0, 1),
        "change": (0, _LARGEST),
        "gamma": (0, 1),
        "old": (-_LARGEST, _LARGEST),
        "new": (-_LARGEST, _LARGEST),
    }
    for name, (low, high) in ranges.items():
        require(name, low <= run[name] <= high)
    require("curve_shift", int(run["sweeps"]) <= MAX_POINTS << int(run["curve_shift"]))
    if (entry := int(run["entry"])) >= 0:
        read = items_read(world, entry, on_v)
        require("next_values", 0 < len(checkpoint.arrays["next_values"]) == read.stop - read.start)
