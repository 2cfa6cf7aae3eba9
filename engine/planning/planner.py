"""The planner, as the timeline meets it."""

from engine.commands import Edit
from engine.core.mdp import Floats, Ints
from engine.planning import edits, reports
from engine.planning.state import PlannerState
from engine.process.base import Checkpoint
from engine.process.snapshot import Snapshot
from engine.solver.model import Model

_SAVED = (
    "q",
    "visits",
    "choice",
    "proposal",
    "switched",
    "endless",
    "latest_v",
    "last_sweep_v",
    "next_values",
    "curve",
)


class Planner(PlannerState):
    """Sweeps over a world, which can be stepped, edited, looked at, saved and loaded."""

    def edit(self, edit: Edit) -> None:
        """Apply an edit whole, or raise InputError and change nothing."""
        edits.apply(edit, self)

    def snapshot(self, states: Ints | None = None, positions: Ints | Floats | None = None) -> Snapshot:
        """The planner as it stands, for these states or for all."""
        return reports.snapshot(self, states)

    def save(self) -> Checkpoint:
        """A copy of all that the planner needs to go on from here."""
        arrays = {name: getattr(self, name).copy() for name in ("plan", *_SAVED)}
        return Checkpoint(
            step=self.steps, world=self.world, settings=self.settings, stepped_with=self.settings, arrays=arrays
        )

    def load(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint."""
        if checkpoint.world is not self.world:
            self.enter_world(Model(checkpoint.world), checkpoint.settings)
        self.settings = checkpoint.settings
        self.plan[:] = checkpoint.arrays["plan"]
        for name in _SAVED:
            setattr(self, name, checkpoint.arrays[name].copy())
        self._clear_cached()
