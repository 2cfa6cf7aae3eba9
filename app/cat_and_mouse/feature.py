"""Cat & Mouse's place in the window. Nothing here changes the run, but for the edits of manual control."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from app.cat_and_mouse.canvas import CatAndMouseCanvas, CatAndMouseControl
from app.cat_and_mouse.games import EvaluationGames, Games, PlayerGames
from app.cat_and_mouse.panels import CatAndMouseBoard, GamesPanel
from app.context import AppContext
from app.widgets.actions import ActionSpec
from engine.commands import Focus, Place
from engine.formula.pseudo_code import Stage
from engine.i18n import N_
from engine.process.snapshot import Snapshot
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

if TYPE_CHECKING:
    from engine.evaluation import Evaluator, GameResults
    from engine.simulation import Simulation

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
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.view_state = context.view_state
        self.canvas = CatAndMouseCanvas()
        self.stage: CatAndMouseBoard | None = None  # built, with the strip, when it is first needed
        self._run_at: tuple[Any, ...] = (None, 0, None)
        self._asked = 0  # numbers the requests for a bout, so that an overtaken one is dropped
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
        self.canvas.supposed_changed.connect(self._show)
        self.view_state.changed.connect(self._follow)
        self.view_state.glided.connect(self._redraw)
        context.screens.switched.connect(self.leave)
        context.closed.connect(self.leave)
        context.appearance.presenting_changed.connect(self._show)
        self._show()

    @property
    def snapshot(self) -> Snapshot | None:
        snapshot = self.view_state.snapshot
        return snapshot if snapshot and isinstance(snapshot.world, CatAndMouseWorld) else None

    def leave(self) -> None:
        """Back to the run, from a bout or from a supposed position."""
        self._asked += 1
        self.canvas.suppose(None)
        self._set_bout(None)

    def _build(self) -> None:
        learn = self.context.learn
        self.stage, self.strip = CatAndMouseBoard(self.canvas, self.context.actions), GamesPanel(self.canvas)
        self.manual_control = CatAndMouseControl(self.context.playback, self.canvas)
        self.canvas.clicked.connect(learn.follow_selection)
        learn.add_explanation(self.strip, lambda _: self.canvas.games is not None)
        learn.add_board(self.stage, lambda snapshot: isinstance(snapshot.world, CatAndMouseWorld))

    def _follow(self) -> None:
        """A bout is of the mouse as it was, so any change to the run ends it. A jump keeps a supposed position."""
        snapshot = self.view_state.snapshot
        (world, steps, edits) = self._run_at
        assert snapshot is not None
        self._run_at = (snapshot.world, snapshot.steps, snapshot.history.edits)
        if self.snapshot is not None and self.stage is None:
            self._build()
        self._redraw()
        if self._run_at != (world, steps, edits):
            stepped = snapshot.world is world and snapshot.steps == steps + 1
            self.canvas.lingering.start() if stepped else self.canvas.lingering.stop()
            if snapshot.world is not world or abs(snapshot.steps - steps) == 1 or self._was_placed(snapshot, edits):
                self.canvas.suppose(None)
            self._set_bout(None)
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
        enabled = {"chase_inside": not games, "chase_next": games, "chase_back": self.canvas.supposed}
        for name in _ACTIONS:
            actions[name].setEnabled(here and bool(enabled.get(name, True)))
        actions["chase_exam"].setChecked(isinstance(games, EvaluationGames))
        actions["chase_match"].setChecked(isinstance(games, PlayerGames))
        if self.stage is not None and self.snapshot is not None:
            self.stage.button_row.setVisible(not self.context.appearance.presenting)
            self.stage.refresh()
            self.strip.follow(games)
            self._keep_focus(self.snapshot)
        self.canvas.update()

    def _keep_focus(self, snapshot: Snapshot) -> None:
        """Ask for the values that go with the picture: before a step's move, those that the mouse chose from."""
        places = self.canvas.supposed
        if self.view_state.stage == Stage.CHOOSE and snapshot.last_step is not None and snapshot.trail:
            places = places or Places.of(snapshot.last_step.position)
        wanted = places[1:] if places else None
        if wanted != snapshot.focus and self.context.session.up_to_date:
            self.context.session.send(Focus(wanted))

    def _set_inside(self, inside: bool) -> None:
        self.canvas.inside = inside
        self._show()

    def _begin(self, exam: bool, checked: bool) -> None:
        self.leave()
        if checked:
            self.context.playback.stop()
            self.context.session.ask(partial(_examinee, exam), partial(self._arrive, self._asked))

    def _arrive(self, asked: int, answer: tuple["Evaluator", "GameResults | None"]) -> None:
        mouse, marks = answer
        if asked == self._asked and self.snapshot is not None and self.snapshot.world is mouse.world:
            self._set_bout(PlayerGames(mouse) if marks is None else EvaluationGames(mouse, marks))
            self.canvas.setFocus()

    def _set_bout(self, games: Games | None) -> None:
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


def _examinee(exam: bool, simulation: "Simulation") -> tuple["Evaluator", "GameResults | None"]:
    """On the worker."""
    from engine.evaluation import Evaluator

    mouse = Evaluator(simulation.process)
    return mouse, mouse.play() if exam else None
