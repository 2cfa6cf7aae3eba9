"""Adds Cat & Mouse to the window. Only manual control changes the run."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from app.cat_and_mouse.canvas import CatAndMouseCanvas, CatAndMouseControl
from app.cat_and_mouse.games import EvaluationGames, Games, PlayerGames
from app.cat_and_mouse.panels import CatAndMouseBoard, GamesPanel
from app.context import AppContext
from app.widgets.actions import ActionSpec
from engine.commands import Focus, Place
from engine.evaluation import GameResults, MouseEvaluator
from engine.formula.pseudo_code import Stage
from engine.i18n import N_
from engine.process.snapshot import Snapshot
from engine.simulation import Simulation
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

_ACTIONS = {
    "chase_inside": (
        N_("Inside the mouse"),
        "M",
        N_("Show on every cell what the mouse would do there, with the cat and the cheese where they are."),
    ),
    "chase_exam": (N_("Exam"), "X", N_("Watch games with learning and exploring off. The run stays as it is.")),
    "chase_match": (N_("Play the cat"), "C", N_("Steer the cat against this mouse. The run stays as it is.")),
    "chase_next": (N_("Next game"), "N", N_("Skip the rest of this game.")),
    "chase_back": (N_("Back to the run"), "", N_("Show the three where they really are in the run.")),
}


class CatAndMouseFeature(QObject):
    """Owns the Cat & Mouse actions, board and games, and keeps them in step with the run."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.view_state = context.view_state
        self.canvas = CatAndMouseCanvas()
        self.board: CatAndMouseBoard | None = None  # built, with the games panel, when it is first needed
        self._run_at: tuple[object, int, object] = (None, 0, None)  # world, steps and edits
        self._asked = 0  # numbers the requests for games, so that an overtaken one is dropped
        switches: dict[str, Callable[..., None]] = {
            "chase_inside": self._set_inside,
            "chase_exam": partial(self._begin, True),
            "chase_match": partial(self._begin, False),
        }
        buttons = {"chase_next": self._next_game, "chase_back": self.leave}
        context.actions.submenu("run", "chase", N_("Cat && Mouse"))
        context.actions.add(
            "chase",
            [
                ActionSpec(name, text, (switches | buttons)[name], keys, tip, False if name in switches else None)
                for name, (text, keys, tip) in _ACTIONS.items()
            ],
        )
        context.actions["chase_inside"].setChecked(self.canvas.inside)
        self.canvas.left.connect(self.leave)
        self.canvas.hypothetical_changed.connect(self._show)
        self.view_state.changed.connect(self._follow)
        self.view_state.glided.connect(self._redraw)
        context.screens.switched.connect(self.leave)
        context.closed.connect(self.leave)
        context.appearance.presenting_changed.connect(self._show)
        self._show()

    @property
    def snapshot(self) -> Snapshot | None:
        """The snapshot on show, if it is of Cat & Mouse."""
        snapshot = self.view_state.snapshot
        if snapshot and isinstance(snapshot.world, CatAndMouseWorld):
            return snapshot
        return None

    def leave(self) -> None:
        """Return to the run from games or from a hypothetical position."""
        self._asked += 1
        self.canvas.set_hypothetical(None)
        self._set_games(None)

    def _build(self) -> None:
        learn = self.context.learn
        self.board = CatAndMouseBoard(self.canvas, self.context.actions)
        self.games_panel = GamesPanel(self.canvas)
        self.manual_control = CatAndMouseControl(self.context.playback, self.canvas)
        self.canvas.clicked.connect(learn.follow_selection)
        learn.add_explanation(self.games_panel, lambda _: self.canvas.games is not None)
        learn.add_board(self.board, lambda snapshot: isinstance(snapshot.world, CatAndMouseWorld))

    def _follow(self) -> None:
        """Follow the run. Any change ends the games, which use the old policy. A jump keeps a hypothetical position."""
        snapshot = self.view_state.snapshot
        world, steps, edits = self._run_at
        assert snapshot is not None
        self._run_at = (snapshot.world, snapshot.steps, snapshot.history.edits)
        if self.snapshot is not None and self.board is None:
            self._build()
        self._redraw()
        if self._run_at != (world, steps, edits):
            stepped = snapshot.world is world and snapshot.steps == steps + 1
            if stepped:
                self.canvas.ending_timer.start()
            else:
                self.canvas.ending_timer.stop()
            if snapshot.world is not world or abs(snapshot.steps - steps) == 1 or self._was_placed(snapshot, edits):
                self.canvas.set_hypothetical(None)
            self._set_games(None)
        self._show()

    def _was_placed(self, snapshot: Snapshot, edits_before: object) -> bool:
        edits = snapshot.history.edits
        return bool(edits) and edits != edits_before and isinstance(edits[-1].edit, Place)

    def _redraw(self) -> None:
        self.canvas.show_scene(self.view_state.moving_scene() if self.snapshot else None)

    def _show(self) -> None:
        actions = self.context.actions
        games = self.canvas.games
        here = self.snapshot is not None and self.context.screens.is_learning
        enabled = {"chase_inside": not games, "chase_next": games, "chase_back": self.canvas.hypothetical}
        for name in _ACTIONS:
            actions[name].setEnabled(here and bool(enabled.get(name, True)))
        actions["chase_exam"].setChecked(isinstance(games, EvaluationGames))
        actions["chase_match"].setChecked(isinstance(games, PlayerGames))
        if self.board is not None and self.snapshot is not None:
            self.board.button_row.setVisible(not self.context.appearance.presenting)
            self.board.refresh()
            self.games_panel.follow(games)
            self._keep_focus(self.snapshot)
        self.canvas.update()

    def _keep_focus(self, snapshot: Snapshot) -> None:
        """Ask for the values that go with the picture: before a step's move, those that the mouse chose from."""
        places = self.canvas.hypothetical
        if self.view_state.stage == Stage.CHOOSE and snapshot.last_step is not None and snapshot.trail:
            places = places or Places.of(snapshot.last_step.position)
        wanted = None
        if places:
            wanted = places[1:]
        if wanted != snapshot.focus and self.context.session.up_to_date:
            self.context.session.send(Focus(wanted))

    def _set_inside(self, inside: bool) -> None:
        self.canvas.inside = inside
        self._show()

    def _begin(self, evaluation: bool, checked: bool) -> None:
        self.leave()
        if checked:
            self.context.playback.stop()
            self.context.session.ask(partial(_evaluate, evaluation), partial(self._receive, self._asked))

    def _receive(self, asked: int, answer: tuple[MouseEvaluator, GameResults | None]) -> None:
        evaluator, results = answer
        if asked == self._asked and self.snapshot is not None and self.snapshot.world is evaluator.world:
            if results is None:
                self._set_games(PlayerGames(evaluator))
            else:
                self._set_games(EvaluationGames(evaluator, results))
            self.canvas.setFocus()

    def _set_games(self, games: Games | None) -> None:
        before = self.canvas.games
        self.canvas.games = games
        if before is not None:
            before.end()
        if games is not None:
            games.changed.connect(self._show)
            games.glided.connect(self.canvas.update)
        if games is not before:
            self.context.learn.set_legend_visible(games is None)
            self.view_state.refresh()
        self._show()

    def _next_game(self) -> None:
        if self.canvas.games is not None:
            self.canvas.games.next_game()


def _evaluate(evaluation: bool, simulation: Simulation) -> tuple[MouseEvaluator, GameResults | None]:
    """On the worker: an evaluator of the present policy and, if asked for, the results of its games."""
    evaluator = MouseEvaluator(simulation.process)
    if evaluation:
        return evaluator, evaluator.play()
    return evaluator, None
