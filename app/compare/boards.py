"""One of the two boards, with its algorithm, its counts, its greedy path and its last update."""

from dataclasses import replace

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QWidget

from app.board.canvas import Canvas
from app.board.scene import Scene
from app.compare.bench import ON_BOARDS, Bench
from app.compare.figure import letter, shade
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
    def __init__(self, bench: Bench, side: int) -> None:
        super().__init__()
        self.bench = bench
        self.side = side
        self.view_state = bench.view_states[side]
        self.path = GreedyPath()
        self.letter = QLabel()
        self.algorithm = algorithm_list()
        self.differences = FitLabel(1.05, bold=True)
        self.episode = FitLabel(1.15, bold=True)
        self.step = FitLabel(1.15, bold=True)
        self.canvas = Canvas()
        self.formula = FitLabel(1)
        tip = N_("Where the agent would go from the start if it stopped exploring, by the likeliest outcomes.")
        self.verdict = set_texts(FitLabel(1.05, bold=True), tip=tip)
        names = {"algorithm": self.algorithm, "episode_count": self.episode, "step_count": self.step}
        for name, widget in (names | {"greedy_path": self.verdict, "board": self.canvas}).items():
            widget.setObjectName("other_" * side + name)
        counts = row(
            set_texts(QLabel(), N_("Episode")),
            (self.episode, 2),
            set_texts(QLabel(), N_("Step")),
            (self.step, 3),
            (self.verdict, 8),
            spacing=6,
        )
        header = row(self.letter, self.algorithm, (self.differences, 1), spacing=8)
        self.setLayout(column(header, (self.canvas, 1), counts, self.formula, margin=5, spacing=2))
        on_paper(self)
        self.algorithm.picked.connect(self._pick)
        self.view_state.changed.connect(self._follow)
        self.view_state.glided.connect(self._redraw)
        bench.view_states[1 - side].changed.connect(self._match_colours)
        self.refresh()

    @property
    def setup(self) -> int:
        return ON_BOARDS[self.side] % len(self.bench.plan.setups)

    def show_plan(self) -> None:
        setups = self.bench.plan.setups
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, theme.colour(shade(self.setup)))
        self.letter.setPalette(palette)
        self.letter.setText(letter(self.setup))
        self.algorithm.show_value(setups[self.setup].algorithm)
        self.differences.show_text(", ".join(differences(setups)[self.setup]))
        if self.canvas.scene and self.canvas.scene.world is not self.bench.plan.world:
            self._follow()

    def refresh(self) -> None:
        self.letter.setFont(theme.font(theme.em(1.5), bold=True))
        self.show_plan()
        self._follow()

    def titled_scene(self) -> tuple[str, Scene | None]:
        """For a file."""
        scene = self.view_state.scene
        scene = scene and replace(scene, path=self.path.states, with_agent=False, least_scale=self._scale())
        return labels(self.bench.plan.setups)[self.setup], scene

    def _pick(self, algorithm: str) -> None:
        self.bench.configure({"algorithm": algorithm}, self.setup)

    def _follow(self) -> None:
        snapshot = self.view_state.snapshot
        shown = self.canvas.scene
        if snapshot is None or snapshot.world is not self.bench.plan.world:  # the new one may wait for the compiler
            self.episode.show_text("0")
            self.step.show_text("0")
            self.verdict.show_text("")
            self.formula.show_terms(())
            self.canvas.show_scene(None)
            return
        if shown and shown.world is snapshot.world and not snapshot.steps and self.bench.replaying:
            return  # an empty board would flash by with each move of a slider
        self.path = greedy_path(snapshot)
        self.episode.show_text(count(snapshot.episode))
        self.step.show_text(count(snapshot.steps))
        self.verdict.show_text(_verdict(self.path, snapshot.world))
        update = snapshot.last_step if self.view_state.stage == Stage.UPDATE else None
        self.formula.show_terms(explain(update, snapshot.world).sum if update else ())
        self._redraw()

    def _redraw(self) -> None:
        scene = self.view_state.moving_scene()
        if scene and scene.world is self.bench.plan.world:
            self.canvas.show_scene(replace(scene, path=self.path.states, least_scale=self._scale()))

    def _scale(self) -> float:
        """The wider of the two, so that a colour means the same on both boards. An empty board has no say."""
        scenes = (view_state.scene for view_state in self.bench.view_states)
        return max((scene.scale for scene in scenes if scene and scene.values.any()), default=0.0)

    def _match_colours(self) -> None:
        if (scene := self.canvas.scene) and scene.least_scale != (scale := self._scale()):
            self.canvas.show_scene(replace(scene, least_scale=scale))


def _verdict(path: GreedyPath, world: World) -> str:
    if not path.ends:
        return tr("Greedy path: reaches no end") if len(path.states) > 1 else ""
    if len(path.states) <= 3:
        return tr("Greedy: {states}", states=" → ".join(map(world.state_label, path.states)))
    return trn("Greedy path: {count} step", "Greedy path: {count} steps", path.steps)
