"""qboard for notebooks and scripts. States and actions go by their names. See docs/reference/python.md."""

from engine.api.comparison import compare_setups
from engine.api.planning import solve
from engine.api.replay import Replayed, replay_steps
from engine.api.result import Result
from engine.api.run import Run
from engine.errors import InputError
from engine.homework.watch import watch
from engine.worlds.arrays import from_arrays

__all__ = ["InputError", "Replayed", "Result", "Run", "compare_setups", "from_arrays", "replay_steps", "solve", "watch"]
