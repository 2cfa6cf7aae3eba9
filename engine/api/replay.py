"""Learning from given steps."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from engine.api.notes import warn
from engine.api.result import Result
from engine.core.records import StepRecord
from engine.errors import InputError
from engine.homework.batch import BatchReplay
from engine.homework.replay import Replay
from engine.process.results import row_by_name
from engine.process.snapshot import Snapshot
from engine.process.step_rows import step_rows
from engine.worlds import Source, as_world


class Replayed(Result):
    """The values that a table of steps led to. `updates` has a dict for each step, as `Run.step` gives."""

    def __init__(self, snapshot: Snapshot, records: Sequence[StepRecord]) -> None:
        super().__init__(snapshot)
        self._records = records
        self._replayed_in = snapshot.world

    @cached_property
    def updates(self) -> list[dict[str, Any]]:
        """A dict for each step."""
        return [row_by_name(row, self._replayed_in) for row in step_rows(self._records)]


def replay_steps(
    steps: str | PathLike[str],
    world: Source | None = None,
    q: str | PathLike[str] | None = None,
    actions: str = "all",
    batch: bool = False,
    **settings: Any,
) -> Replayed:
    """Learn from a table of given steps, as `qboard replay` does.

    Args:
        steps: The table's file, or its text.
        world: The world in which the steps were taken. With none, the states and actions are those named.
        q: The starting Q, as a file or as text.
        actions: With no world, a state has `"all"` the actions that are named, or only those `"seen"` in it.
        batch: Repeat the steps until V settles, under `td0` or `monte-carlo-v`. The updates are then those of one
            more pass, in which nothing moves.
        **settings: The algorithm and its settings, such as `alpha=0.5`.

    Returns:
        The values after the last step, and each step's update.

    Raises:
        InputError: A table cannot be read, names what the world lacks, a setting is not valid, or a batch cannot
            settle.
    """
    kind = BatchReplay if batch else Replay
    done = kind.of(
        _table(steps),
        world=None if world is None else as_world(world),
        changes=settings,
        q=None if q is None else _table(q),
        actions=actions,
    ).finish()
    warn(done.notes)
    return Replayed(done.snapshot(), done.records)


def _table(source: str | PathLike[str]) -> str | Path:
    """A table's text as it is, and anything else as a path. Text has several lines, or stands in brackets."""
    if not isinstance(source, str | PathLike):
        raise InputError("Give a table as a file's name or as text, such as str(steps) or frame.to_csv().")
    if isinstance(source, str) and ("\n" in source or source.rstrip().endswith((")", "]", "}"))):
        return source
    return Path(source)
