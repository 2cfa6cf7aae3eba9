"""Adding what the window shows as a page: a run's moment, or a comparison."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import QObject, Signal

from app.context import AppContext
from app.control.view_state import ViewState
from app.lessons.editor.previews import Previews
from engine.compare.plan import Plan
from engine.core.work import Work, paced
from engine.editing.lesson.blocks import Table
from engine.editing.lesson.document import LessonDocument
from engine.editing.lesson.moments import Recording, StepWriter
from engine.editing.lesson.previews import Previewer
from engine.errors import InputError
from engine.explain.views import VIEWS_WITHOUT_TRUTH
from engine.explain.weight_list import has_weights
from engine.formula.pseudo_code import Stage
from engine.i18n import tr
from engine.lessons.file import STAGES


@runtime_checkable
class Comparing(Protocol):
    """The playback of the Compare screen."""

    plan: Plan
    view_states: list[ViewState]


class Written(NamedTuple):
    """A new page's keys, and the document with the worlds that it needs."""

    table: Table
    document: LessonDocument


class Adding(QObject):
    """A moment is played again before it becomes a page, and is refused unless it gives the same numbers."""

    added = Signal()

    def __init__(self, context: AppContext, previews: Previews) -> None:
        super().__init__(previews)
        self.context = context
        self.previews = previews
        self.controller = previews.controller
        self._lesson = 0  # counts those that have been in hand
        self._busy = False
        self.controller.opened.connect(self._count_lesson)
        previews.session.crashed.connect(self._give_up)

    def add_page(self) -> None:
        """Add the moment of the screen on show, after the page in hand."""
        playback: Any = self.context.screens.current.playback
        if self._busy or playback is None:
            return
        playback.stop()
        if isinstance(playback, Comparing):
            self.controller.attempt(partial(self._add_comparison, playback))
        else:
            self.context.session.ask(Recording.of, partial(self._write, _look_of(self.context.view_state)))

    def _add_comparison(self, playback: Comparing) -> None:
        snapshots = [state.snapshot for state in playback.view_states if state.snapshot]
        episodes = min((snapshot.episodes for snapshot in snapshots), default=0)
        writer = StepWriter(self.controller.document)
        table = writer.comparison(playback.plan, episodes) | {"show": "comparison"}
        if (view := playback.view_states[0].view) in VIEWS_WITHOUT_TRUTH:
            table["view"] = view
        self._insert(self._lesson, Written(table | {"caption": ""}, writer.document))
        if any(snapshot.episodes != episodes or snapshot.episode > episodes for snapshot in snapshots):
            message = tr("A comparison's page has whole episodes, so its boards stop after {count}.", count=episodes)
            self.context.banner.inform(message)

    def _write(self, look: Callable[[Recording], Table], recording: Recording) -> None:
        state = self.controller.state
        work = partial(_written, self.previews.previewer, state.document, state.base, recording, look(recording))
        self._busy = True
        self.context.banner.inform(tr("Playing this moment again, for its page…"))
        self.previews.session.stop()
        self.previews.session.attempt(work, partial(self._played, self._lesson, recording))

    def _played(self, lesson: int, recording: Recording, result: Written | InputError) -> None:
        self._insert(lesson, result)
        if isinstance(result, Written) and recording.snapshot.focus is not None:
            self.context.banner.inform(tr("The page shows the values for where the cat and the cheese really are."))

    def _insert(self, lesson: int, result: Written | InputError) -> None:
        self._give_up()
        if isinstance(result, InputError):
            self.controller.refused.emit(tr("No page was added.") + f" {result}")
            return
        add = partial(self.controller.add_page, result.table, result.document.worlds)
        if lesson == self._lesson and self.controller.attempt(add):
            self.added.emit()

    def _give_up(self) -> None:
        self._busy = False
        self.context.banner.withdraw(tr("Playing this moment again, for its page…"))

    def _count_lesson(self) -> None:
        self._lesson += 1


def _look_of(view_state: ViewState) -> Callable[[Recording], Table]:
    """The keys by which a page looks at a run as the user is looking now."""
    view = view_state.scene.mode if view_state.scene else "q"
    stage = view_state.stage
    asking = view_state.asking
    selected = view_state.selected

    def keys(recording: Recording) -> Table:
        snapshot = recording.snapshot
        world = snapshot.world
        table: Table = {"show": "board", "view": view}
        if snapshot.steps and (snapshot.states is None or has_weights(snapshot)):
            table["show"] = "update"
        if snapshot.last_step and asking:
            table |= {"show": "update", "ask": True}
        elif snapshot.last_step and stage != Stage.UPDATE:
            table |= {"show": "update", "stage": next(name for name in STAGES if STAGES[name] == stage)}
        if selected and selected.state < world.size:
            table["select"] = [world.state_name(selected.state)]
            if selected.action is not None and world.can_take(selected.state, selected.action):
                table["select"].append(world.action_name(selected.state, selected.action))
        return table | {"caption": ""}

    return keys


def _written(
    previewer: Previewer, document: LessonDocument, base: Path, recording: Recording, look: Table
) -> Work[Written]:
    writer = StepWriter(document)
    table = (yield from paced(writer.moment(recording))) | look
    trial = writer.document.inserted(0, table)
    preview = yield from paced(previewer.play(base, trial.alone(0), trial.worlds))
    recording.check(preview.page)
    return Written(table, writer.document)
