"""Taking an older format's records apart, for the migrations."""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import append_fields
from numpy.typing import NDArray

from engine.core.saved_arrays import Arrays, array_of, require


def records_of(arrays: Arrays, name: str, fields: tuple[str, ...], length: int | None) -> NDArray[Any]:
    """The records so called, if they have these fields."""
    records = array_of(arrays, name, "V", length)
    require(name, records.dtype.names)
    for field in fields:
        require(field, field in (records.dtype.names or ()))
    return records


def extended(records: NDArray[Any], **fields: float) -> NDArray[Any]:
    """A copy of one record, with more fields."""
    for field in fields:
        require(field, field not in (records.dtype.names or ()))
    return append_fields(records, list(fields), [np.array([value]) for value in fields.values()], usemask=False)
