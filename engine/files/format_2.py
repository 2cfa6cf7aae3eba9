"""Reading format 2, by turning it into format 3, which added weights. Every name here is a file's."""

import numpy as np

from engine.core.saved_arrays import Arrays
from engine.files.manifest import Manifest
from engine.files.records import extended, records_of

_WEIGHT = np.dtype([("update", "i8"), ("index", "i8"), ("feature", "f8"), ("old", "f8"), ("new", "f8")])


def upgraded_manifest(saved: Manifest) -> Manifest:
    """The same run, on a table."""
    return saved.model_copy(update={"settings": [{"features": "none"} | table for table in saved.settings]})


def upgraded_learner(arrays: Arrays) -> Arrays:
    """A learner's checkpoint, whose last step moved no weights. A planner's is the same in both formats."""
    run = extended(records_of(arrays, "run", (), length=1), n_weight_updates=0)
    return {**arrays, "run": run, "weight_updates": np.zeros(0, _WEIGHT)}
