"""Adds Cat & Mouse to the window. Only Train and manual control change the run."""

from collections.abc import Callable
from functools import partial
from typing import TypeVarTuple

from PySide6.QtCore import QObject

from app.cat_and_mouse import work
from app.cat_and_mouse.canvas import CatAndMouseCanvas, CatAndMouseControl
from app.cat_and_mouse.games import BeforeAndAfter, EvaluationGames, Games, LiveGames
from app.cat_and_mouse.match import PlayerGames
from app.cat_and_mouse.panels import CatAndMouseBoard, GamesPanel, StatesSeen
from app.context import AppContext
from app.control.worker import Job
from app.widgets.actions import ActionSpec
from app.widgets.buttons import button
from engine.commands import Advance, ChangeWorld, Focus, Place
from engine.core.work import Work
from engine.explain.weight_list import has_weights
from engine.formula.pseudo_code import Stage
from engine.i18n import N_
from engine.process.snapshot import Snapshot
from engine.simulation import Simulation
from engine.values.representation import MOUSE
from engine.worlds import load_world
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

Parts = TypeVarTuple("Parts")
_LONG_JUMP = 1000  # games; a jump of so many ends as Train does
_LARGE_BOARD = "cat-30x30"
_ACTIONS = {
    "mouse_train": (
        N_("Train"),
        "R",
        N_("Learn from enough games to play well, and then show the mouse before and after."),
    ),
    "mouse_inside": (
        N_("Inside the mouse"),
        "M",
        N_("Show on every cell what the mouse would do there, with the cat and the cheese where they are."),
    ),
    "mouse_before_after": (
        N_("Before and after"),
        "",
        N_("Watch an untrained mouse beside this one, with learning and exploring off."),
    ),
    "mouse_exam": (N_("Exam"), "X", N_("Watch games with learning and exploring off. The run stays as it is.")),
    "mouse_match": (N_("Play the cat"), "C", N_("Steer the cat against this mouse. The run stays as it is.")),
    "mouse_large": (
        N_("Take it to 30 × 30"),
        "",
        N_("Go on with the same five weights on a board that no table could hold."),
    ),
    "mouse_next": (N_("Next game"), "N", N_("Skip the rest of this game.")),
    "mouse_back": (N_("Back to the run"), "", N_("Show the three where they really are in the run.")),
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
        self._training: int | None = None  # the ticket of Train's job
        self._just_trained = False  # the last step is then some game's last, which is no news
        switches: dict[str, Callable[..., None]] = {
            "mouse_inside": self._set_inside,
            "mouse_exam": partial(self._switch_to, work.examined_mouse, EvaluationGames),
            "mouse_match": partial(self._switch_to, work.opponent, PlayerGames),
            "mouse_before_after": partial(self._switch_to, work.two_mice, BeforeAndAfter),
        }
        buttons = {
            "mouse_train": self._train,
            "mouse_large": self._go_to_large_board,
            "mouse_next": self._next_game,
            "mouse_back": self.leave,
        }
        context.actions.submenu("run", "cat_and_mouse", N_("Cat && Mouse"))
        context.actions.add(
            "cat_and_mouse",
            [
                ActionSpec(name, text, (switches | buttons)[name], keys, tip, False if name in switches else None)
                for name, (text, keys, tip) in _ACTIONS.items()
            ],
        )
        context.actions["mouse_inside"].setChecked(self.canvas.inside)
        self.canvas.left.connect(self.leave)
        self.canvas.hypothetical_changed.connect(self._show)
        self.view_state.changed.connect(self._follow)
        self.view_state.glided.connect(self._redraw)
        context.playback.jumped.connect(self._jumped)
        context.playback.running_changed.connect(self._show_panels)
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

    @property
    def _is_training(self) -> bool:
        return self._training is not None and self.context.session.is_open(self._training)

    @property
    def _replaces_update(self) -> bool:
        """Whether the last update gives way, in its panel and in the tabs, to what the board is showing."""
        return self.canvas.games is not None or self._is_training or self._just_trained

    @property
    def _can_go_to_large_board(self) -> bool:
        """Whether the mouse goes by facts about its moves, which mean the same on any board."""
        snapshot = self.snapshot
        if snapshot is None or snapshot.world.name == _LARGE_BOARD:
            return False
        return snapshot.settings.uses_features and snapshot.settings.features == MOUSE

    def leave(self) -> None:
        """Return to the run from games or from a hypothetical position."""
        self._asked += 1
        self.canvas.set_hypothetical(None)
        self._set_games(None)

    def _build(self) -> None:
        learn = self.context.learn
        self.board = CatAndMouseBoard(self.canvas, self.context.actions)
        self.games_panel = GamesPanel(self.canvas)
        self.states_seen = StatesSeen()
        learn.add_counter(self.states_seen)
        self.large_board = button(self.context.actions["mouse_large"])
        learn.add_counter(self.large_board)
        self.manual_control = CatAndMouseControl(self.context.playback, self.canvas)
        self.canvas.clicked.connect(learn.follow_selection)
        learn.add_explanation(self.games_panel, lambda _: self._replaces_update)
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
        replaced_update = self._replaces_update
        if self._run_at != (world, steps, edits):
            self._just_trained = False
            stepped = snapshot.world is world and snapshot.steps == steps + 1
            if stepped:
                self.canvas.ending_timer.start()
            else:
                self.canvas.ending_timer.stop()
            if snapshot.world is not world:
                self._asked += 1
            if snapshot.world is not world or abs(snapshot.steps - steps) == 1 or self._was_placed(snapshot, edits):
                self.canvas.set_hypothetical(None)
            self._set_games(None)
        self._show()
        if replaced_update != self._replaces_update:
            self.view_state.refresh()

    def _was_placed(self, snapshot: Snapshot, edits_before: object) -> bool:
        edits = snapshot.history.edits
        return bool(edits) and edits != edits_before and isinstance(edits[-1].edit, Place)

    def _redraw(self) -> None:
        self.canvas.show_scene(self.view_state.moving_scene() if self.snapshot else None)

    def _show(self) -> None:
        actions = self.context.actions
        games = self.canvas.games
        here = self.snapshot is not None and self.context.screens.is_learning
        enabled = {
            "mouse_train": not self._is_training,
            "mouse_large": self._can_go_to_large_board,
            "mouse_next": isinstance(games, LiveGames),
            "mouse_back": self.canvas.hypothetical is not None,
        }
        for name in _ACTIONS:
            actions[name].setEnabled(here and enabled.get(name, True))
        actions["mouse_inside"].setChecked(self.canvas.inside and games is None)
        actions["mouse_before_after"].setChecked(isinstance(games, BeforeAndAfter))
        actions["mouse_exam"].setChecked(isinstance(games, EvaluationGames))
        actions["mouse_match"].setChecked(isinstance(games, PlayerGames))
        if self.board is not None:
            learn = self.context.learn
            in_lesson = self.context.lesson_controller.lesson is not None
            self.board.button_row.setVisible(not (self.context.appearance.presenting and in_lesson))
            self.board.present(self.context.appearance.presenting)
            self.states_seen.follow(self.snapshot)
            self.large_board.setVisible(self._can_go_to_large_board)
            learn.set_step_primary(self.snapshot is None)
            shows_weights = self.snapshot is not None and has_weights(self.snapshot)
            learn.set_tabs_visible(not self._replaces_update or bool(self.view_state.selected) or shows_weights)
        if self.board is not None and self.snapshot is not None:
            self.board.refresh()
            self.games_panel.follow(self.snapshot, self._is_training)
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

    def _show_panels(self) -> None:
        """Once training has ended or been stopped, have the screen choose its panels again."""
        if self._training is not None and not self._is_training:
            self._training = None
            self.view_state.refresh()

    def _set_inside(self, inside: bool) -> None:
        self.canvas.inside = inside
        if self.canvas.games is not None:
            self.leave()
        self._show()

    def _go_to_large_board(self) -> None:
        self.leave()
        self.context.playback.stop()
        show_games = partial(self._switch_to, work.examined_mouse, EvaluationGames, True)
        self.context.playback.send(ChangeWorld(load_world(_LARGE_BOARD)), then=show_games)

    def _train(self) -> None:
        self.leave()
        job = Job(lambda worker: work.train(worker.simulation), partial(self._trained, self._asked), stoppable=True)
        self.context.playback.run_job(job)
        self._training = job.ticket
        self.view_state.refresh()

    def _trained(self, asked: int, mice: work.TwoMice) -> None:
        self._just_trained = self.snapshot is not None
        self._receive(BeforeAndAfter, asked, mice)

    def _jumped(self, jump: Advance) -> None:
        """A long jump ends as Train does, unless the user is following a position, a value or a lesson."""
        following = self.canvas.hypothetical or self.view_state.selected or self.context.lesson_controller.lesson
        if self.snapshot and (jump.episodes or 0) >= _LONG_JUMP and not following and not self.context.session.busy:
            self.context.session.ask(work.two_mice, partial(self._trained, self._asked))

    def _switch_to(
        self, prepare: Callable[[Simulation], Work[tuple[*Parts]]], kind: Callable[[*Parts], Games], checked: bool
    ) -> None:
        """Have the worker prepare what a kind of games is made from, and then show them."""
        self.leave()
        if checked:
            self.context.playback.stop()
            self.context.session.ask(prepare, partial(self._receive, kind, self._asked))

    def _receive(self, kind: Callable[[*Parts], Games], asked: int, parts: tuple[*Parts]) -> None:
        if asked == self._asked and self.snapshot is not None:
            self._set_games(kind(*parts))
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
            self.context.learn.clicker = games.click if isinstance(games, LiveGames) else None
            self.context.learn.set_legend_visible(games is None)
            self.view_state.refresh()
        self._show()

    def _next_game(self) -> None:
        if isinstance(self.canvas.games, LiveGames):
            self.canvas.games.next_game()
