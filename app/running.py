"""The Run and Lessons menus. Their actions drive whichever screen is showing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from app.actions import Actions, Entry
from app.conductor import Conductor
from app.opening import LESSON, Opener
from app.screens.switcher import title_in
from app.wording import menu_text, say
from engine.explain.cycle import Stage
from engine.lessons.file import built_in_lessons
from engine.words import phrase

_RUN = {  # by the method of Conductor that it calls: text, key, tip
    "step": (phrase("Step ▶"), "Space", phrase("Take one step, and learn from it.")),
    "back": (phrase("◀ Back"), "Backspace", phrase("Undo the last step. Going on again repeats it.")),
    "finish_episode": (phrase("End episode"), "E", phrase("Learn to the end of this episode.")),
    "jump": (phrase("Jump"), "J", phrase("Learn from that many episodes or steps, at full speed.")),
    "until_stable": (phrase("Until stable"), "U", phrase("Learn until the policy has stopped changing.")),
    "play": (phrase("Play"), "P", phrase("Keep stepping at the chosen speed, or pause.")),
    "stop": (phrase("Stop"), "S", phrase("Stop, and keep what has been learned.")),
    "reset": (phrase("Reset"), "Ctrl+R", phrase("Forget everything and start again. This can be undone.")),
    "other_branch": (phrase("↶ Other branch"), "Ctrl+B", phrase("Undo a reset, or a change made in the past.")),
    "improve": (phrase("Improve policy"), "I", phrase("Make the policy table greedy; then evaluate it again.")),
}
_QUIZ_TIP = phrase("Hide each step's result until it is answered or revealed.")
_LEAVE_TIP = phrase("Leave the lesson, and go on from here by yourself.")


class RunMenu(QObject):
    def __init__(self, actions: Actions, opener: Opener) -> None:
        super().__init__(actions)
        self.actions, self.opener, self.tutor = actions, opener, opener.tutor
        self.conductor: Conductor | None = None
        self._followed: list[Conductor] = []
        self.turn_page: Callable[[int], bool] = self._turn_lesson  # says whether there was a lesson to turn
        self._leavers: dict[Conductor | None, Callable[[], None] | None] = {}
        runs = [Entry(name, text, partial(self._do, name), keys, tip) for name, (text, keys, tip) in _RUN.items()]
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
        self.tutor.turned.connect(self._enable)
        self.drive(opener.conductor)
        self.refresh()

    def drive(self, conductor: Conductor | None) -> None:
        self.conductor = conductor
        if conductor is not None and conductor not in self._followed:
            self._followed.append(conductor)
            conductor.running_changed.connect(self._enable)
            conductor.showings[0].changed.connect(self._enable)
        self._enable()

    def note_lesson(self, conductor: Conductor, leave: Callable[[], None] | None) -> None:
        """Another screen has begun a lesson of its own, which `leave` ends, or has left it."""
        self._leavers[conductor] = leave
        self._enable()

    @property
    def _leaver(self) -> Callable[[], None] | None:
        if self.conductor is self.opener.conductor and self.tutor.lesson is not None:
            return self.tutor.leave
        return self._leavers.get(self.conductor)

    def _leave_lesson(self) -> None:
        if self._leaver is not None:
            self._leaver()

    def refresh(self) -> None:
        for name, path in self._lessons.items():
            self.actions[f"lesson_{name}"].setText(menu_text(title_in(path)))

    def _enable(self) -> None:
        conductor = self.conductor
        snapshot, running = conductor and conductor.showings[0].snapshot, bool(conductor and conductor.running)
        special = {
            "stop": running,
            "other_branch": bool(snapshot and snapshot.history.left is not None),
            "improve": bool(snapshot and snapshot.table is not None and not snapshot.settings.rule.predicts),
            "quiz": conductor is self.opener.conductor,
            "leave_lesson": self._leaver is not None,
        }
        for name in (*_RUN, "page_down", "page_up", *special):
            self.actions[name].setEnabled(special.get(name, conductor is not None))
        self._retitle("play", phrase("Pause") if conductor and conductor.playing else phrase("Play"))
        plans = snapshot and snapshot.settings.rule.plans
        self._retitle("finish_episode", phrase("End sweep") if plans else phrase("End episode"))

    def _retitle(self, name: str, text: str) -> None:
        if (said := self.actions[name].property("said"))[0] != text:
            say(self.actions[name], text, said[1])

    def _do(self, method: str) -> None:
        if self.conductor is not None:
            getattr(self.conductor, method)()

    def _page(self, pages: int) -> None:
        if not self.turn_page(pages):
            self._do("step" if pages > 0 else "back")

    def _turn_lesson(self, pages: int) -> bool:
        if teaching := self.tutor.lesson is not None and self.conductor is self.opener.conductor:
            self.tutor.turn(pages)
        return teaching

    def _set_quiz(self, quiz: bool) -> None:
        self.opener.conductor.quiz = quiz
        if not quiz:
            self.opener.tutor.showing.change(stage=Stage.UPDATE, asking=False)
