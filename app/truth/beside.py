"""A Q table that has been opened, with the true values on a second board."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from app.board.canvas import Canvas
from app.board.scene import BoardItem, Scene
from app.control.view_state import ViewState
from app.truth.solver import TruthSolver
from app.widgets.labels import FitLabel
from app.widgets.layout import column, on_paper, row
from engine.core.mdp import World
from engine.i18n import number, tr
from engine.process.snapshot import Snapshot
from engine.worlds.grid.world import GridWorld


class BesideTheTruth(QWidget):
    """Two boards that share their colours and their selection. The usual board comes back with the first step."""

    def __init__(self, view_state: ViewState, solver: TruthSolver) -> None:
        super().__init__()
        self.setObjectName("beside_the_truth")
        self.view_state = view_state
        self.solver = solver
        self.world: World | None = None  # whose starting Q is the table
        self.name = ""
        self.table = Canvas()
        self.truth = Canvas()
        self.table_title = FitLabel(bold=True)
        self.truth_title = FitLabel(bold=True)
        halves = [(column(self.table_title, (self.table, 1)), 1), (column(self.truth_title, (self.truth, 1)), 1)]
        self._halves = row(*halves)
        self.setLayout(self._halves)
        on_paper(self)
        self.setFocusProxy(self.table)
        for title in (self.table_title, self.truth_title):
            title.setIndent(6)
        for canvas in (self.table, self.truth):
            canvas.clicked.connect(self._select)
        view_state.changed.connect(self._show_scenes)

    def is_wanted(self, snapshot: Snapshot | None) -> bool:
        """Whether the run still stands at the table, in a view that does not show the truth itself."""
        if snapshot is None or snapshot.world is not self.world or snapshot.steps:
            return False
        return snapshot.settings.initial_q is None and self.view_state.view in ("q", "v", "policy")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _select(self, item: BoardItem | None) -> None:
        self.view_state.select(item)

    def _arrange(self) -> None:
        """Side by side, or one above the other, whichever gives the larger cells."""
        n_rows = 1
        n_columns = 1
        if isinstance(self.world, GridWorld):
            n_rows, n_columns = self.world.state_at.shape
        beside = min(self.width() / 2 / n_columns, self.height() / n_rows)
        above = min(self.width() / n_columns, self.height() / 2 / n_rows)
        if above > beside:
            self._halves.setDirection(QBoxLayout.Direction.TopToBottom)
        else:
            self._halves.setDirection(QBoxLayout.Direction.LeftToRight)

    def _show_scenes(self) -> None:
        scene = self.view_state.scene
        if scene is None or not self.is_wanted(self.view_state.snapshot):
            return
        self._arrange()
        scene = replace(scene, with_agent=False)
        truth = self.solver.truth
        if scene.truth is None or truth is None:
            self.table_title.show_text(self.name)
            self.truth_title.show_text(self.solver.message)
            self.table.show_scene(scene)
            self.truth.show_scene(None)
            return
        true_scene = _as_if_learned(scene)
        scale = max(scene.scale, true_scene.scale)
        title = self.name
        if (accuracy := self.solver.accuracy) is not None:
            title = tr("{name}: largest error {error}", name=self.name, error=number(accuracy.largest, 3))
        self.table_title.show_text(title)
        self.truth_title.show_text(tr("The truth: {name}.", name=truth.name).removesuffix("."))
        self.table.show_scene(replace(scene, least_scale=scale))
        self.truth.show_scene(replace(true_scene, least_scale=scale))


def _as_if_learned(scene: Scene) -> Scene:
    """The scene in the same view, with the true values in place of the agent's."""
    truth = scene.truth
    assert truth is not None
    snapshot = replace(scene.snapshot, q=truth.q, values=truth.values, best=truth.best)
    return replace(scene, snapshot=snapshot, truth=truth._replace(wrong=np.zeros_like(truth.wrong)))
