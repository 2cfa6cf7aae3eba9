"""Compiled code's footing: the only use of numba, and the random number generator."""

import importlib.util
import os

from engine.i18n import N_

# False where numba is not installed, or NUMBA_DISABLE_JIT=1 turns it off. The same code then runs as plain Python.
IS_COMPILED = importlib.util.find_spec("numba") is not None and os.environ.get("NUMBA_DISABLE_JIT") != "1"
NOT_COMPILED_NOTE = N_(
    "qboard is running without its compiler, numba. The numbers are the same, but long jumps and comparisons are slow."
)
