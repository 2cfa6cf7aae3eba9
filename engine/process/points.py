"""The estimates at chosen points of a world of real numbers."""

import numpy as np

from engine.core.mdp import Floats
from engine.process.base import Process
from engine.process.snapshot import Snapshot


def snapshot_at(process: Process, points: Floats) -> Snapshot:
    """A snapshot with a row for each point, given by [point, axis]. A table gives the values of the point's cell."""
    states = [process.world.cell_of_point(tuple(point)) for point in points.tolist()]
    return process.snapshot(np.array(states, np.int64), points)
