"""The Run and Lessons menus. Their actions drive whichever screen is showing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from app.actions import Actions, Entry
from app.conductor import Conductor
from app.opening import LESSON, Opener
from app.screens.switcher import title_in
from app.wording import menu_text, say
from engine import commands
from engine.lessons import built_in_lessons
from engine.words import phrase

_RUN = [  # each names a method of Conductor
    ("step", phrase("Step ▶"), "step", "Space", phrase("Take one step, and learn from it.")),
    ("back", phrase("◀ Back"), "back", "Backspace", phrase("Undo the last step. Going on again repeats it.")),
    ("finish_episode", phrase("End episode"), "finish_episode", "E", phrase("Learn to the end of this episode.")),
    ("jump", phrase("Jump"), "jump", "J", phrase("Learn from that many episodes, at full speed.")),
    ("until_stable", phrase("Until stable"), "until_stable", "U", phrase("Learn until the policy has stopped changing.")),
    ("play", phrase("Play"), "play", "P", phrase("Keep stepping at the chosen speed, or pause.")),
    ("stop", phrase("Stop"), "stop", "S", phrase("Stop, and keep what has been learned.")),
    ("reset", phrase("Reset"), "reset", "Ctrl+R", phrase("Forget everything and start again. This can be undone.")),
    ("return", phrase("↶ Other branch"), "return_to_branch", "Ctrl+B", phrase("Go back to the run that a reset, or a change in the past, left.")),
]  # fmt: skip


class RunMenu(QObject):
    def __init__(self, actions: Actions, opener: Opener) -> None:
        super().__init__(actions)
        self.actions, self.opener, self.tutor = actions, opener, opener.tutor
        self.conductor: Conductor | None = None
        self.turn_page: Callable[[int], bool] = self._turn_lesson  # says whether there was a lesson to turn
        actions.add(
            "run", [Entry(name, text, partial(self._do, method), keys, tip) for name, text, method, keys, tip in _RUN]
        )
        actions.add("run", [
            Entry("improve", phrase("Improve policy"), self._improve, "I", phrase("Make the policy table greedy; it must then be evaluated again.")),
            Entry("quiz", phrase("Ask the class"), self._set_quiz, "A", phrase("Hide each step's result until it is answered or revealed."), False),
        ])  # fmt: skip
        actions.add(
            "lessons", [Entry(f"lesson_{name}", "", partial(opener.open, LESSON + name)) for name in built_in_lessons()]
        )
        actions.add("lessons", [
            Entry("page_down", phrase("Next page, or Step"), partial(self._page, 1), "PgDown"),
            Entry("page_up", phrase("Previous page, or Back"), partial(self._page, -1), "PgUp"),
            Entry("leave_lesson", phrase("Free play"), self.tutor.leave, "", phrase("Leave the lesson, and go on from here by yourself.")),
        ])  # fmt: skip
        self.tutor.turned.connect(self._enable)
        self.drive(opener.conductor)
        self.refresh()

    def drive(self, conductor: Conductor | None) -> None:
        for old, change in ((self.conductor, "disconnect"), (conductor, "connect")):
            for signal in (old.running_changed, old.showings[0].changed) if old else ():
                getattr(signal, change)(self._enable)
        self.conductor = conductor
        self._enable()

    def refresh(self) -> None:
        for name, path in built_in_lessons().items():
            self.actions[f"lesson_{name}"].setText(menu_text(title_in(path)))

    def _enable(self) -> None:
        conductor = self.conductor
        snapshot, running = conductor and conductor.showings[0].snapshot, bool(conductor and conductor.running)
        special = {
            "stop": running,
            "return": bool(snapshot and snapshot.history.left is not None),
            "improve": bool(snapshot and snapshot.table is not None and not snapshot.settings.rule.predicts),
            "quiz": conductor is self.opener.conductor,
            "leave_lesson": self.tutor.lesson is not None,
        }
        for name in (*(entry[0] for entry in _RUN), "page_down", "page_up", *special):
            self.actions[name].setEnabled(special.get(name, conductor is not None))
        text = phrase("Pause") if conductor and conductor.playing else phrase("Play")
        if (said := self.actions["play"].property("said"))[0] != text:
            say(self.actions["play"], text, said[1])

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

    def _improve(self) -> None:
        if self.conductor is not None:
            self.conductor.send(commands.Improve())

    def _set_quiz(self, quiz: bool) -> None:
        self.opener.conductor.quiz = quiz
