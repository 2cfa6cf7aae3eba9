"""The planner, as the timeline meets it."""

from engine.commands import Edit
from engine.core.mdp import Ints
from engine.planning import edits, reports
from engine.planning.state import PlannerState
from engine.process.base import Checkpoint
from engine.process.snapshot import Snapshot
from engine.solver.model import Model

_SAVED = ("q", "visits", "choice", "proposal", "switched", "endless", "newest", "swept", "read", "curve")


class Planner(PlannerState):
    """Sweeps over a world, which can be stepped, edited, looked at, saved and loaded."""

    def edit(self, edit: Edit) -> None:
        edits.apply(edit, self)

    def value(self, entry: int) -> float:
        return float(self.q[entry])

    def snapshot(self, states: Ints | None = None) -> Snapshot:
        return reports.snapshot(self, states)

    def save(self) -> Checkpoint:
        arrays = {name: getattr(self, name).copy() for name in ("plan", *_SAVED)}
        return Checkpoint(self.steps, self.world, self.settings, self.settings, arrays)

    def load(self, checkpoint: Checkpoint) -> None:
        if checkpoint.world is not self.world:
            self.enter_world(Model(checkpoint.world), checkpoint.settings)
        self.settings = checkpoint.settings
        self.plan[:] = checkpoint.arrays["plan"]
        for name in _SAVED:
            setattr(self, name, checkpoint.arrays[name].copy())
        self._forget()
