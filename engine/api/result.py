"""What a run, a solution and a replay have in common: values by name."""

from typing import Any

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats
from engine.core.notes import warn
from engine.core.pictures import Picture, Pictured
from engine.errors import InputError, one_of
from engine.explain.subjects import Board
from engine.explain.views import VIEWS
from engine.i18n import counted
from engine.process.results import own_results, policy_by_name, q_by_name, values_by_name
from engine.process.snapshot import Snapshot
from engine.worlds.grid.world import GridWorld

_OF_WEIGHTS = ("weights", "network")


class Result(Pictured):
    """Values by name. Each read builds a new dict, which the caller may keep or change."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def snapshot(self) -> Snapshot:
        """The values, the policy and more as arrays, by the world's numbers for states and actions."""
        return self._snapshot

    @property
    def q(self) -> dict[str, dict[str, float]]:
        """{state: {action: value}}, for the available actions."""
        return q_by_name(self._by_state())

    @property
    def values(self) -> dict[str, float]:
        """{state: value}, terminal states included."""
        return values_by_name(self._by_state())

    @property
    def policy(self) -> dict[str, list[str]]:
        """{state: actions}: the table's where the policy is one, and otherwise all the best."""
        return policy_by_name(self._by_state())

    def _by_state(self) -> Snapshot:
        now = self.snapshot()
        if not now.is_by_state:
            instead = "`q_at` gives them at a point" if now.world.axes else "each `step` gives its own"
            warn([f"These values depend on more than the state, so they cannot be listed; {instead}."])
        return now

    @property
    def value_grid(self) -> Floats:
        """A grid's values by [row, column], with NaN in a cell that is no state, such as a wall.

        Raises:
            InputError: The world is not a grid.
        """
        now = self.snapshot()
        if not isinstance(now.world, GridWorld):
            raise InputError(f"'{now.world.name}' is not a grid. Its values by state are in `values`.")
        return np.where(now.world.state_at >= 0, now.values[now.world.state_at] + 0.0, np.nan)

    def picture(self, view: str | None = None) -> Picture:
        """The picture that a notebook shows; or, with a view, the board alone.

        Args:
            view: `q`, `v`, `policy`, `visits`, `truth` or `error`.

        Raises:
            InputError: There is no such view.
        """
        if view is None:
            return Picture(self._overview(), repr(self))
        return Picture(self._board(one_of("view", view, VIEWS)), repr(self))

    def _board(self, view: str) -> Board:
        return Board(self.snapshot(), view)

    def _overview(self) -> Board:
        return self._board(self.snapshot().world.usual_view)

    def __getattr__(self, name: str) -> Any:
        """What only some algorithms learn, under the name that `--json` gives it, such as `weights`."""
        if name in _OF_WEIGHTS or any(name in algorithm.result_names for algorithm in LEARNERS.values()):
            results = own_results(self.snapshot())
            if name in results:
                return results[name]
        raise AttributeError(f"This {type(self).__name__} has no '{name}'.")

    def __repr__(self) -> str:
        now = self.snapshot()
        states = counted(now.world.size, "state")
        return f"<{type(self).__name__} {now.world.name!r}: {states}, gamma={now.settings.gamma}>"
