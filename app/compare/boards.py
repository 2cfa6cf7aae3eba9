"""One of the two boards, with its algorithm, its counts, its greedy path and its last update."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from app.board import draw
from app.board.canvas import Canvas
from app.board.charts.chart import line_colour
from app.board.charts.comparison_chart import letter
from app.board.scene import Scene
from app.compare.controller import BOARD_SETUPS, CompareController
from app.panels.formula import FormulaLabel
from app.panels.settings import algorithm_list
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.card import Card
from app.widgets.labels import FitLabel
from app.widgets.layout import column, row
from engine.compare.experiment import differences, labels
from engine.compare.paths import GreedyPath, greedy_path
from engine.core.mdp import World
from engine.explain.updates import explain
from engine.formula.pseudo_code import Stage
from engine.i18n import N_, count, tr, trn


class LetterBadge(QWidget):
    """A set-up's letter, on the colour of its line."""

    def __init__(self) -> None:
        super().__init__()
        self.setup = 0

    def show_setup(self, setup: int) -> None:
        """Show the letter of the set-up with this index."""
        self.setup = setup
        self.setAccessibleName(letter(setup))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = QRectF(self.rect()).center()
        size = theme.em(theme.LARGE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw.disc(painter, middle, self.height() / 2, theme.colour(line_colour(self.setup)))
            draw.text(painter, middle.x(), middle.y(), letter(self.setup), size, theme.current().paper, bold=True)


class Board(Card):
    """The left (`side` 0) or right (`side` 1) board, with its labels."""

    def __init__(self, controller: CompareController, side: int) -> None:
        layout = column(spacing=0)
        super().__init__(layout, padding=theme.GAP)
        self.controller = controller
        self.side = side
        self.view_state = controller.view_states[side]
        self.path = GreedyPath()
        self.letter = LetterBadge()
        self.algorithm = algorithm_list()
        self.differences = FitLabel(bold=True)
        self.episode = FitLabel(bold=True)
        self.step = FitLabel(bold=True)
        self.canvas = Canvas()
        self.formula = FormulaLabel(1.35)
        tip = N_("Where the agent would go from the start if it stopped exploring, by the likeliest outcomes.")
        self.path_label = set_texts(FitLabel(theme.LARGE, bold=True), tip=tip)
        self.path_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.formula.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.algorithm.setProperty("quiet", True)
        self._steps_shown = 0
        self._stepped = False  # the last move was of one step
        prefix = "other_" if side else ""
        self.algorithm.setObjectName(f"{prefix}algorithm")
        self.episode.setObjectName(f"{prefix}episode_count")
        self.step.setObjectName(f"{prefix}step_count")
        self.path_label.setObjectName(f"{prefix}greedy_path")
        self.canvas.setObjectName(f"{prefix}board")
        titles = [set_texts(QLabel(), title) for title in (N_("Episode"), N_("Step"))]
        for title in titles:
            title.setProperty("faint", True)
        counts = row(titles[0], (self.episode, 3), titles[1], (self.step, 4), (self.path_label, 9), spacing=6)
        header = row(self.letter, self.algorithm, (self.differences, 1))
        layout.addLayout(column(header, (self.canvas, 1), self.formula, counts, spacing=2))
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
        self.letter.show_setup(self.setup)
        self.algorithm.show_value(setups[self.setup].algorithm)
        self.differences.show_text(", ".join(differences(setups)[self.setup]))
        if self.canvas.scene and self.canvas.scene.world is not self.controller.board_world:
            self._update_view()

    def refresh(self) -> None:
        """Apply the current theme and language."""
        self.algorithm.setFont(theme.font(theme.em(theme.LARGE), bold=True))
        self.letter.setFixedSize(theme.em(1.9), theme.em(1.9))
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
        # A new world's first snapshot may have to wait for the compiler.
        if snapshot is None or snapshot.world is not self.controller.board_world:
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
        if snapshot.steps != self._steps_shown:  # after a jump, the last update is of no interest
            self._stepped = abs(snapshot.steps - self._steps_shown) == 1
            self._steps_shown = snapshot.steps
        if snapshot.last_step and self._stepped and self.view_state.stage == Stage.UPDATE:
            self.formula.show_terms(explain(snapshot.last_step, snapshot.world).sum)
        else:
            self.formula.show_terms(())
        self._redraw()

    def _redraw(self) -> None:
        scene = self.view_state.moving_scene()
        if scene and scene.world is self.controller.board_world:
            step = scene.snapshot.last_step
            has_result = self.path.states or scene.world.is_bandit  # which is then the point, and not the last step
            at_rest = step and step.terminal and has_result and not self._stepped
            scene = replace(scene, path=self.path.states, least_scale=self._scale(), with_agent=not at_rest)
            self.canvas.show_scene(scene)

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
