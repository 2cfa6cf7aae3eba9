"""The Run and Lessons menus. Their actions drive whichever screen is showing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from app.actions import Actions, Entry
from app.conductor import Conductor
from app.guide import Guide
from app.opening import LESSON, Opener
from app.screens.screen import Screen
from app.screens.switcher import title_in
from app.wording import menu_text, say
from engine.explain.cycle import Stage
from engine.lessons.file import built_in_lessons
from engine.words import phrase

_RUN: dict[Callable[[Conductor], None], tuple[str, str, str]] = {  # text, key, tip; each is named after its method
    Conductor.step: (phrase("Step ▶"), "Space", phrase("Take one step, and learn from it.")),
    Conductor.back: (phrase("◀ Back"), "Backspace", phrase("Undo the last step. Going on again repeats it.")),
    Conductor.finish_episode: (phrase("End episode"), "E", phrase("Learn to the end of this episode.")),
    Conductor.jump: (phrase("Jump"), "J", phrase("Learn from that many episodes or steps, at full speed.")),
    Conductor.until_stable: (phrase("Until stable"), "U", phrase("Learn until the policy has stopped changing.")),
    Conductor.play: (phrase("Play"), "P", phrase("Keep stepping at the chosen speed, or pause.")),
    Conductor.stop: (phrase("Stop"), "S", phrase("Stop, and keep what has been learned.")),
    Conductor.reset: (phrase("Reset"), "Ctrl+R", phrase("Forget everything and start again. This can be undone.")),
    Conductor.other_branch: (phrase("↶ Other branch"), "Ctrl+B", phrase("Undo a reset, or a change made in the past.")),
    Conductor.improve: (phrase("Improve policy"), "I", phrase("Make the policy table greedy; then evaluate it again.")),
}
_QUIZ_TIP = phrase("Hide each step's result until it is answered or revealed.")
_LEAVE_TIP = phrase("Leave the lesson, and go on from here by yourself.")


class RunMenu(QObject):
    def __init__(self, actions: Actions, opener: Opener) -> None:
        super().__init__(actions)
        self.actions, self.opener = actions, opener
        self.conductor: Conductor | None = None
        self.guide: Guide[Any] | None = None
        self._followed: set[Screen] = set()
        runs = [Entry(do.__name__, text, partial(self._do, do), keys, tip) for do, (text, keys, tip) in _RUN.items()]
        actions.add("run", runs)
        actions.add("run", [Entry("quiz", phrase("Ask the class"), self._set_quiz, "A", _QUIZ_TIP, False)])
        self._lessons = built_in_lessons()
        lessons = [Entry(f"lesson_{name}", "", partial(opener.open, LESSON + name)) for name in self._lessons]
        actions.add("lessons", lessons)
        actions.add("lessons", [
            Entry("page_down", phrase("Next page, or Step"), partial(self._page, 1), "PgDown"),
            Entry("page_up", phrase("Previous page, or Back"), partial(self._page, -1), "PgUp"),
            Entry("leave_lesson", phrase("Free play"), self._leave_lesson, tip=_LEAVE_TIP),
        ])  # fmt: skip
        self.refresh()

    def drive(self, screen: Screen) -> None:
        self.conductor, self.guide = screen.conductor, screen.guide
        if screen.conductor and screen.guide and screen not in self._followed:
            self._followed.add(screen)
            for signal in (screen.conductor.running_changed, screen.conductor.showing.changed, screen.guide.turned):
                signal.connect(self._enable)
        self._enable()

    def refresh(self) -> None:
        for name, path in self._lessons.items():
            self.actions[f"lesson_{name}"].setText(menu_text(title_in(path)))

    def _enable(self) -> None:
        conductor = self.conductor
        snapshot, running = conductor and conductor.showing.snapshot, bool(conductor and conductor.running)
        special = {
            "stop": running,
            "other_branch": bool(snapshot and snapshot.history.left is not None),
            "improve": bool(snapshot and snapshot.table is not None and not snapshot.settings.rule.predicts),
            "quiz": conductor is self.opener.conductor,
            "leave_lesson": bool(self.guide and self.guide.lesson),
        }
        for name in (*(do.__name__ for do in _RUN), "page_down", "page_up", *special):
            self.actions[name].setEnabled(special.get(name, conductor is not None))
        self._retitle("play", phrase("Pause") if conductor and conductor.playing else phrase("Play"))
        plans = snapshot and snapshot.settings.rule.plans
        self._retitle("finish_episode", phrase("End sweep") if plans else phrase("End episode"))

    def _retitle(self, name: str, text: str) -> None:
        if (said := self.actions[name].property("said"))[0] != text:
            say(self.actions[name], text, said[1])

    def _do(self, method: Callable[[Conductor], None]) -> None:
        if self.conductor is not None:
            method(self.conductor)

    def _page(self, pages: int) -> None:
        if self.guide and self.guide.lesson:
            self.guide.turn(pages)
        else:
            self._do(Conductor.step if pages > 0 else Conductor.back)

    def _leave_lesson(self) -> None:
        if self.guide:
            self.guide.leave()

    def _set_quiz(self, quiz: bool) -> None:
        self.opener.conductor.quiz = quiz
        if not quiz:
            self.opener.tutor.showing.change(stage=Stage.UPDATE, asking=False)
