"""The Run and Lessons menus. Their actions drive whichever screen is showing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from app.control.opening import Opener
from app.control.playback import Playback
from app.screens.screen import Screen
from app.screens.switcher import title_in
from app.style.retranslation import change_text, menu_text
from app.widgets.actions import Actions, ActionSpec
from engine.core.suffixes import LESSON_PREFIX
from engine.formula.pseudo_code import Stage
from engine.i18n import N_
from engine.process.snapshot import Snapshot
from engine.resources import built_in_lessons

# Each callback is a method of Playback, which is called on the current screen's.
_RUN_ACTIONS = [
    ActionSpec("step", N_("Step"), Playback.step, keys="Space", tip=N_("Take one step, and learn from it.")),
    ActionSpec(
        "back", N_("Back"), Playback.back, keys="Backspace", tip=N_("Undo the last step. Going on again repeats it.")
    ),
    ActionSpec(
        "finish_episode",
        N_("End episode"),
        Playback.finish_episode,
        keys="E",
        tip=N_("Learn to the end of this episode."),
    ),
    ActionSpec(
        "jump", N_("Jump"), Playback.jump, keys="J", tip=N_("Learn from that many episodes or steps, at full speed.")
    ),
    ActionSpec(
        "until_stable",
        N_("Until stable"),
        Playback.until_stable,
        keys="U",
        tip=N_("Learn until the policy has stopped changing."),
    ),
    ActionSpec("play", N_("Play"), Playback.play, keys="P", tip=N_("Keep stepping at the chosen speed, or pause.")),
    ActionSpec("stop", N_("Stop"), Playback.stop, keys="S", tip=N_("Stop, and keep what has been learned.")),
    ActionSpec(
        "reset",
        N_("Reset"),
        Playback.reset,
        keys="Ctrl+R",
        tip=N_("Forget everything and start again. This can be undone."),
    ),
    ActionSpec(
        "other_branch",
        N_("Other branch"),
        Playback.other_branch,
        keys="Ctrl+B",
        tip=N_("Undo a reset, or a change made in the past."),
    ),
    ActionSpec(
        "improve",
        N_("Improve policy"),
        Playback.improve,
        keys="I",
        tip=N_("Make the policy table greedy; then evaluate it again."),
    ),
]
_QUIZ_TIP = N_("Hide each step's result until it is answered or revealed.")


class RunMenu(QObject):
    """Makes the actions of the Run and Lessons menus, and enables those that apply."""

    def __init__(self, actions: Actions, opener: Opener) -> None:
        super().__init__(actions)
        self.actions = actions
        self.opener = opener
        self.playback: Playback | None = None
        self._screen: Screen | None = None
        self._followed: set[Screen] = set()
        actions.add("run", [spec._replace(callback=partial(self._call, spec.callback)) for spec in _RUN_ACTIONS])
        actions.add(
            "run", [ActionSpec("quiz", N_("Ask the class"), self._set_quiz, keys="A", tip=_QUIZ_TIP, checked=False)]
        )
        self._lessons = built_in_lessons()
        lessons = [
            ActionSpec(f"lesson_{name}", "", partial(opener.open, LESSON_PREFIX + name)) for name in self._lessons
        ]
        actions.submenu("lessons", "all_lessons", N_("All lessons"))
        actions.add("all_lessons", lessons)
        actions.add(
            "lessons",
            [
                ActionSpec("page_down", N_("Next page, or Step"), partial(self._page, 1), keys="PgDown"),
                ActionSpec("page_up", N_("Previous page, or Back"), partial(self._page, -1), keys="PgUp"),
            ],
        )
        self.refresh()

    def drive(self, screen: Screen) -> None:
        """Make the actions work on this screen."""
        self.playback = screen.playback
        self._screen = screen
        if screen.playback and screen not in self._followed:
            self._followed.add(screen)
            for signal in (screen.playback.running_changed, screen.playback.view_state.changed):
                signal.connect(self._enable)
        self._enable()

    def refresh(self) -> None:
        for name, path in self._lessons.items():
            self.actions[f"lesson_{name}"].setText(menu_text(title_in(path)))

    def _enable(self) -> None:
        playback = self.playback
        snapshot = playback.view_state.snapshot if playback else None
        running = bool(playback and playback.running)
        special = {
            "stop": running,
            "other_branch": bool(snapshot and snapshot.history.left is not None),
            "until_stable": playback is not None and (snapshot is None or snapshot.settings.tracks_stability),
            "improve": bool(snapshot and _can_improve(snapshot)),
            "quiz": playback is self.opener.playback,
        }
        for name in (*(spec.name for spec in _RUN_ACTIONS), *special):
            self.actions[name].setEnabled(special.get(name, playback is not None))
        change_text(self.actions["play"], N_("Pause") if playback and playback.playing else N_("Play"))
        plans = snapshot and snapshot.settings.rule.plans
        change_text(self.actions["finish_episode"], N_("End sweep") if plans else N_("End episode"))

    def _call(self, method: Callable[[Playback], object]) -> None:
        if self.playback is not None:
            method(self.playback)

    def _page(self, pages: int) -> None:
        if self.opener.lesson_controller.takes_clicker:
            self.opener.lesson_controller.turn(pages)
        elif self._screen is not None and self._screen.clicker is not None:
            self._screen.clicker(pages)
        elif pages > 0:
            self._call(Playback.step)
        else:
            self._call(Playback.back)

    def _set_quiz(self, quiz: bool) -> None:
        self.opener.playback.quiz = quiz
        if not quiz:
            self.opener.playback.view_state.change(stage=Stage.UPDATE, asking=False)


def _can_improve(snapshot: Snapshot) -> bool:
    """Whether there is a policy table that can be made greedy about Q."""
    settings = snapshot.settings
    has_q = snapshot.world.has_actions and not settings.rule.learns_v
    return snapshot.table is not None and has_q and not settings.horizon
