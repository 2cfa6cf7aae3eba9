"""Playing the edited lesson's pages and painting their thumbnails, on a thread of their own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QRectF, QSize, Signal
from PySide6.QtGui import QImage, QPainter

from app.board.pages.painter import paint_page
from app.control.session import Session
from app.lessons.editor.controller import LessonEditController, State
from app.style import theme
from engine.core.work import Work, paced
from engine.editing.lesson.previews import Preview, Previewer
from engine.errors import InputError
from engine.i18n import language
from engine.lessons.page import Page

THUMBNAIL = QSize(448, 336)


@dataclass
class Outcome:
    """What has become of a page. After a `problem`, the rest is of its last good version."""

    preview: Preview | None = None
    problem: str = ""
    image: QImage | None = None
    look: object = None  # all that the image depends on, besides the page


class Previews(QObject):
    """Plays the page in hand first, and then those in sight. A page is played again only if it has changed."""

    changed = Signal()

    def __init__(self, controller: LessonEditController) -> None:
        super().__init__(controller)
        self.controller = controller
        self.session = Session(self)
        self.previewer = Previewer()  # the worker's
        self.in_sight: Callable[[], Iterable[int]] = list
        self._state = controller.state
        self._keys: list[str] = []
        self._outcomes: dict[str, Outcome] = {}  # by key
        self._shown: list[Outcome] = []  # by page: its own, or that of the version before
        self._playing: int | None = None
        self.session.busy_changed.connect(self.go_on)
        self.session.crashed.connect(self._give_up)
        controller.opened.connect(self._forget)
        controller.changed.connect(self._follow)

    def outcome(self, index: int) -> Outcome:
        """The latest that is known of a page."""
        return self._shown[index]

    def is_ready(self, index: int) -> bool:
        """Whether `outcome` is of the page as it now is."""
        return self._keys[index] in self._outcomes

    def page(self, index: int) -> Page | None:
        """A page with its place in the lesson, or its last good version."""
        preview = self.outcome(index).preview
        if preview is None:
            return None
        document = self._state.document
        page = replace(preview.page, number=index, count=len(document.pages))
        if document.step(index).include is None:
            return replace(page, titles=document.header.title)
        return page

    def go_on(self) -> None:
        """Begin the most urgent job, unless one is under way."""
        if self.session.busy:
            return
        self._playing = None
        in_sight = [index for index in self.in_sight() if index < len(self._keys)]
        if self._keys and not self.is_ready(self._state.index):
            self._play(self._state.index)
            return
        for index in in_sight:
            page = self.page(index)
            outcome = self.outcome(index)
            look = (theme.current(), language(), index, len(self._keys), page and page.title)
            if page and self.is_ready(index) and outcome.look != look:
                outcome.look = look
                self.session.run(partial(_thumbnail, page, theme.current()), partial(self._painted, outcome))
                return
        for index in in_sight:
            if not self.is_ready(index):
                self._play(index)
                return

    def refresh(self) -> None:
        """Follow the theme and the language."""
        self.go_on()

    def _forget(self) -> None:
        self._outcomes = {}
        self._shown = []
        self.session.stop()

    def _follow(self) -> None:
        before = self._state
        self._state = self.controller.state
        if (before.document, before.base) != (self._state.document, self._state.base) or not self._shown:
            self._keys = [_key_of(self._state, index) for index in range(len(self._state.document.pages))]
            if len(self._shown) != len(self._keys):
                self._shown = [Outcome() for _ in self._keys]
            self._outcomes = {key: self._outcomes[key] for key in self._keys if key in self._outcomes}
        if self._playing not in (None, self._state.index) and self._keys and not self.is_ready(self._state.index):
            self.session.stop()
        self._announce()
        self.go_on()

    def _announce(self) -> None:
        self._shown = [self._outcomes.get(key, old) for key, old in zip(self._keys, self._shown, strict=True)]
        self.changed.emit()

    def _play(self, index: int) -> None:
        self._playing = index
        then = partial(self._played, index, self._keys[index])
        self.session.attempt(partial(_play, self.previewer, self._state, index), then, stoppable=True)

    def _played(self, index: int, key: str, result: Preview | InputError) -> None:
        if key not in self._keys:  # it has been typed over, but this is still newer than what is on show
            if isinstance(result, Preview) and index == self._state.index < len(self._shown):
                self._shown[index] = Outcome(result, image=self._shown[index].image)
        elif isinstance(result, InputError):
            before = self._shown[self._keys.index(key)]
            self._outcomes[key] = Outcome(before.preview, str(result), before.image)
        else:
            self._outcomes[key] = Outcome(result, image=self._shown[self._keys.index(key)].image)
        self._announce()

    def _painted(self, outcome: Outcome, image: QImage) -> None:
        outcome.image = image
        self.changed.emit()

    def _give_up(self, details: str) -> None:
        """A page that crashes is not tried for ever."""
        if self._playing is not None and self._playing < len(self._keys):
            self._played(self._playing, self._keys[self._playing], InputError(details.strip().splitlines()[-1]))


def _key_of(state: State, index: int) -> str:
    """All that a page depends on."""
    file = state.document.alone(index).model_dump_json(exclude={"title"}, exclude_unset=True)
    worlds = [hash(text) for name, text in state.document.worlds.items() if name in file]
    return f"{state.base.parent} {worlds} {file}"


def _play(previewer: Previewer, state: State, index: int) -> Work[Preview]:
    document = state.document
    return paced(previewer.play(state.base, document.alone(index), document.worlds, keep=index == state.index))


def _thumbnail(page: Page, colours: theme.Theme) -> QImage:
    image = QImage(THUMBNAIL, QImage.Format.Format_RGB32)
    with QPainter(image) as painter, theme.painting_in(colours, theme.BASE_PIXELS):
        paint_page(painter, QRectF(image.rect()), page)
    return image
