"""Learning from given steps."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

from engine.api.given_features import with_features_written
from engine.api.given_tables import Table, table_source
from engine.api.given_worlds import GivenWorld, given_world
from engine.api.result import Result
from engine.api.updates import Update
from engine.core.notes import warn
from engine.explain.subjects import Board, Sum
from engine.explain.worked import WorkedSolution
from engine.homework.batch import BatchReplay
from engine.homework.replay import Replay
from engine.i18n import counted
from engine.process.results import row_by_name

_MAX_SUMS = 12  # under a replay's board


class Replayed(Result):
    """The values that a table of steps led to. `updates` has a dict for each step, as `Run.step` gives."""

    def __init__(self, replay: Replay) -> None:
        super().__init__(replay.snapshot())
        self._records = replay.records
        self._batch = replay.solution() if isinstance(replay, BatchReplay) else None

    @cached_property
    def updates(self) -> list[Update]:
        """A dict for each step."""
        world = self._worked.world
        rows = enumerate(self._worked.rows)
        return [Update(row_by_name(row, world), partial(self._sums_of, index)) for index, row in rows]

    @cached_property
    def _worked(self) -> WorkedSolution:
        return WorkedSolution(self._records, self.snapshot().world)

    def _sums_of(self, index: int) -> list[Sum]:
        if self._records[index].features:
            return [Sum(line.sum, line.reason) for line in self._worked.lines_of(index)]
        working = self._worked.working(index)
        return [Sum(working.sum, working.reason)]

    def _overview(self) -> Board:
        """Under the board is the start of the worked solution."""
        solution = self._batch or self._worked
        lines = [solution[index] for index in range(min(len(solution), _MAX_SUMS))]
        sums = [Sum(line.sum, line.reason, label=f"{line.step}." if line.step else "") for line in lines]
        if more := len(solution) - len(lines):
            sums.append(Sum((), f"… and {counted(more, 'more line')}."))
        return super()._overview()._replace(sums=tuple(sums))


def replay_steps(
    steps: Table,
    world: GivenWorld | None = None,
    q: Table | None = None,
    actions: str = "all",
    batch: bool = False,
    **settings: Any,
) -> Replayed:
    """Learn from a table of given steps, as `qboard replay` does.

    Args:
        steps: A list of tuples or of dicts, an array, a DataFrame, or a table's file or text.
        world: The world in which the steps were taken. With none, the states and actions are those named.
        q: The starting Q, as a dict, an array, a DataFrame, a file or a text.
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
    world = None if world is None else given_world(world)
    done = kind.of(
        table_source("steps", steps),
        world=world,
        changes=with_features_written(settings, world),
        q=None if q is None or _is_empty_dict(q) else table_source("q", q),
        actions=actions,
    ).finish()
    warn(done.notes)
    return Replayed(done)


def _is_empty_dict(q: Table) -> bool:
    """A loop's dict starts with no entries, which leaves every value at its default."""
    return isinstance(q, Mapping) and not q
