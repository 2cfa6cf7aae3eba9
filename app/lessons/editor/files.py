"""The edited lesson's file: saving it, and following it while another program edits it."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from app.control.session import Session
from app.files.recent import note_recent
from app.files.watch import FileWatch
from app.lessons.editor.controller import State, gallery_folder
from app.lessons.editor.previews import Previews
from app.widgets.banner import Banner
from app.widgets.file_dialogs import choose_destination
from engine.core.reading import read_text
from engine.core.suffixes import WORLD_SUFFIX
from engine.core.work import Work, paced
from engine.editing.lesson.document import LessonDocument
from engine.editing.lesson.moments import file_name
from engine.editing.lesson.saving import free_path, save_lesson
from engine.errors import InputError, located
from engine.i18n import tr


class LessonFiles(QObject):
    """What File ▸ Save calls. It never writes over a file that has changed, or a lesson that could not be opened."""

    def __init__(self, previews: Previews, banner: Banner) -> None:
        super().__init__(previews)
        self.previews = previews
        self.controller = previews.controller
        self.banner = banner
        self.session = Session(self)
        self.watch = FileWatch(self)
        self._saving_to: Path | None = None  # once the page in hand has been played
        self.watch.changed.connect(self._changed_outside)
        self.controller.changed.connect(self._follow)
        self.controller.opened.connect(self._cancel)
        previews.changed.connect(self._save_when_ready)

    def save(self) -> None:
        """A lesson that has no file yet gets one in the gallery's folder."""
        path = self.controller.path
        if path is None:
            with suppress(OSError):  # writing will say why
                gallery_folder().mkdir(parents=True, exist_ok=True)
            self._save_to(free_path(gallery_folder(), self.controller.title))
        elif self._differs(path):
            message = tr("Nothing was saved, because another program has changed {name}.", name=path.name)
            self.banner.inform(message, tr("Save as…"), self.save_as)
        else:
            self._save_to(path)

    def save_as(self) -> None:
        """Ask where, and save there with the lesson's worlds."""
        suggested = self.controller.path or Path(file_name(self.controller.title))
        choose_destination(self.banner, tr("Save the lesson"), {tr("Lessons"): WORLD_SUFFIX}, suggested, self._save_to)

    def _differs(self, path: Path) -> bool:
        try:
            return read_text(path) != self.controller.file_text
        except InputError:
            return path.exists()

    def _cancel(self) -> None:
        self._saving_to = None

    def _save_to(self, path: Path) -> None:
        self._saving_to = path
        self._save_when_ready()

    def _save_when_ready(self) -> None:
        controller = self.controller
        path = self._saving_to
        count = len(controller.document.pages)
        if path is None or not count or not self.previews.is_ready(controller.index):
            return
        self._saving_to = None
        for index in range(count):
            if self.previews.is_ready(index) and (problem := self.previews.outcome(index).problem):
                controller.select(index)
                message = tr("Nothing was saved, because page {number} cannot be shown.", number=index + 1)
                controller.refused.emit(f"{message} {problem}")
                return
        controller.attempt(partial(self._write, path))

    def _write(self, path: Path) -> None:
        controller = self.controller
        saved = save_lesson(controller.document, controller.state.base, path)
        controller.mark_saved(saved, path, saved.text)
        note_recent(path)
        self.banner.inform_briefly(tr("Saved as {name}. It is in the gallery.", name=path.name))

    def _follow(self) -> None:
        self.watch.follow(self.controller.path, self.controller.file_text)

    def _changed_outside(self, path: Path) -> None:
        if self.controller.unsaved:
            message = tr("Another program has changed {name}, and you have unsaved edits.", name=path.name)
            self.banner.inform(message, tr("Reload"), partial(self._reload, path))
        else:
            self._reload(path)

    def _reload(self, path: Path) -> None:
        self.session.attempt(partial(_read, path), partial(self._reloaded, path, self.controller.document))

    def _reloaded(self, path: Path, before: LessonDocument, result: tuple[str, LessonDocument] | InputError) -> None:
        """Reloading is an edit, so Undo brings back what was here."""
        controller = self.controller
        if controller.path != path:
            return
        if isinstance(result, InputError):
            self.banner.refuse(f"{result} " + tr("The last good version stays on show."))
        elif controller.document is not before:
            self._changed_outside(path)
        else:
            text, document = result
            controller.push(State(document, path, min(controller.index, len(document.pages) - 1)))
            controller.mark_saved(document, path, text)
            self.banner.clear_refusal()


def _read(path: Path) -> Work[tuple[str, LessonDocument]]:
    with located(path):
        text = read_text(path)
        document = LessonDocument.read(text, path)
    yield from paced(document.lesson(path).check())
    return text, document
