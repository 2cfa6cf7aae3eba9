"""One of the two boards, with its algorithm, its counts, its greedy path and its last update."""

from dataclasses import replace

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QWidget

from app.board.canvas import Canvas
from app.board.chart import line_colour
from app.board.scene import Scene
from app.compare.controller import BOARD_SETUPS, CompareController
from app.compare.figure import letter
from app.panels.formula import FormulaLabel
from app.panels.settings import algorithm_list
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.labels import FitLabel
from app.widgets.layout import column, on_paper, row
from engine.compare.experiment import differences, labels
from engine.compare.paths import GreedyPath, greedy_path
from engine.core.mdp import World
from engine.explain.updates import explain
from engine.formula.pseudo_code import Stage
from engine.i18n import N_, count, tr, trn


class Board(QWidget):
    """The left (`side` 0) or right (`side` 1) board, with its labels."""

    def __init__(self, controller: CompareController, side: int) -> None:
        super().__init__()
        self.controller = controller
        self.side = side
        self.view_state = controller.view_states[side]
        self.path = GreedyPath()
        self.letter = QLabel()
        self.algorithm = algorithm_list()
        self.differences = FitLabel(1.05, bold=True)
        self.episode = FitLabel(1.15, bold=True)
        self.step = FitLabel(1.15, bold=True)
        self.canvas = Canvas()
        self.formula = FormulaLabel(1.5)
        tip = N_("Where the agent would go from the start if it stopped exploring, by the likeliest outcomes.")
        self.path_label = set_texts(FitLabel(1.05, bold=True), tip=tip)
        prefix = "other_" if side else ""
        self.algorithm.setObjectName(f"{prefix}algorithm")
        self.episode.setObjectName(f"{prefix}episode_count")
        self.step.setObjectName(f"{prefix}step_count")
        self.path_label.setObjectName(f"{prefix}greedy_path")
        self.canvas.setObjectName(f"{prefix}board")
        counts = row(
            set_texts(QLabel(), N_("Episode")),
            (self.episode, 2),
            set_texts(QLabel(), N_("Step")),
            (self.step, 3),
            (self.path_label, 8),
            spacing=6,
        )
        header = row(self.letter, self.algorithm, (self.differences, 1), spacing=8)
        self.setLayout(column(header, (self.canvas, 1), counts, self.formula, margin=5, spacing=2))
        on_paper(self)
        self.algorithm.picked.connect(self._pick)
        self.view_state.changed.connect(self._update_view)
        self.view_state.glided.connect(self._redraw)
        controller.view_states[1 - side].changed.connect(self._match_colours)
        self.refresh()

    @property
    def setup(self) -> int:
        """The index of the set-up that this board shows."""
        return BOARD_SETUPS[self.side] % len(self.controller.plan.setups)

    def show_plan(self) -> None:
        """Show the set-up's letter, its algorithm, and how it differs from the others."""
        setups = self.controller.plan.setups
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, theme.colour(line_colour(self.setup)))
        self.letter.setPalette(palette)
        self.letter.setText(letter(self.setup))
        self.algorithm.show_value(setups[self.setup].algorithm)
        self.differences.show_text(", ".join(differences(setups)[self.setup]))
        if self.canvas.scene and self.canvas.scene.world is not self.controller.plan.world:
            self._update_view()

    def refresh(self) -> None:
        """Apply the current theme and language."""
        self.letter.setFont(theme.font(theme.em(1.5), bold=True))
        self.show_plan()
        self._update_view()

    def titled_scene(self) -> tuple[str, Scene | None]:
        """The set-up's label and the scene without the agent, for export."""
        scene = self.view_state.scene
        if scene:
            scene = replace(scene, path=self.path.states, with_agent=False, least_scale=self._scale())
        return labels(self.controller.plan.setups)[self.setup], scene

    def _pick(self, algorithm: str) -> None:
        self.controller.configure({"algorithm": algorithm}, only=self.setup)

    def _update_view(self) -> None:
        snapshot = self.view_state.snapshot
        shown = self.canvas.scene
        if (
            snapshot is None or snapshot.world is not self.controller.plan.world
        ):  # the new one may wait for the compiler
            self.episode.show_text("0")
            self.step.show_text("0")
            self.path_label.show_text("")
            self.formula.show_terms(())
            self.canvas.show_scene(None)
            return
        if shown and shown.world is snapshot.world and not snapshot.steps and self.controller.replaying:
            return  # an empty board would flash by with each move of a slider
        self.path = greedy_path(snapshot)
        self.episode.show_text(count(snapshot.episode))
        self.step.show_text(count(snapshot.steps))
        self.path_label.show_text(_path_text(self.path, snapshot.world))
        if snapshot.last_step and self.view_state.stage == Stage.UPDATE:
            self.formula.show_terms(explain(snapshot.last_step, snapshot.world).sum)
        else:
            self.formula.show_terms(())
        self._redraw()

    def _redraw(self) -> None:
        scene = self.view_state.moving_scene()
        if scene and scene.world is self.controller.plan.world:
            self.canvas.show_scene(replace(scene, path=self.path.states, least_scale=self._scale()))

    def _scale(self) -> float:
        """The colour scale that both boards share: the wider of the two, ignoring a board of zeros."""
        scenes = (view_state.scene for view_state in self.controller.view_states)
        return max((scene.scale for scene in scenes if scene and scene.values.any()), default=0.0)

    def _match_colours(self) -> None:
        if (scene := self.canvas.scene) and scene.least_scale != (scale := self._scale()):
            self.canvas.show_scene(replace(scene, least_scale=scale))


def _path_text(path: GreedyPath, world: World) -> str:
    if not path.ends:
        if len(path.states) <= 1:
            return ""
        return tr("Greedy path: reaches no end")
    if len(path.states) <= 3:
        return tr("Greedy: {states}", states=" → ".join(map(world.state_label, path.states)))
    return trn("Greedy path: {count} step", "Greedy path: {count} steps", path.steps)
