"""All that can be changed of the page in hand: what it shows, its caption, and its question."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel, QMenu, QSizePolicy, QWidget

from app.lessons.editor.boxes import LineBox, TextBox
from app.lessons.editor.choices import Choices
from app.lessons.editor.controller import in_own_language
from app.lessons.editor.previews import Previews
from app.style import theme
from app.style.retranslation import menu_text, set_texts
from app.widgets.buttons import Look, menu_button
from app.widgets.inputs import Choice
from app.widgets.layout import column, row
from engine.editing.lesson.subjects import TITLES, fitting_subjects, keys_for
from engine.explain.views import VIEWS
from engine.i18n import N_, in_language, tr
from engine.lessons.captions import Fact
from engine.lessons.subjects.registry import board_of

_MAX_LINES = 8
_CAPTION_HINT = N_("Type the caption. Click a number on the page to put it here. Mathematics goes between $ signs.")


class PageForm(QWidget):
    """Shows the step of the page in hand, and turns each change into an edit."""

    def __init__(self, previews: Previews) -> None:
        super().__init__()
        self.previews = previews
        self.controller = previews.controller
        self.subjects = QMenu(self)
        self.subjects.aboutToShow.connect(self._list_subjects)
        self.subject = menu_button(self.subjects, look=Look.OUTLINED)
        set_texts(self.subject, tip=N_("What this page shows of its moment."), name=N_("Subject"))
        self.view = Choice({name: view.title for name, view in VIEWS.items()})
        set_texts(self.view, tip=N_("Which numbers the board has."), name=N_("View"))
        self.view.picked.connect(self._set_view)
        self.hides = set_texts(QCheckBox(), N_("Hide the result"), N_("Leave the sum for the class to work out."))
        self.hides.clicked.connect(self._set_hidden)
        self.asks = set_texts(QCheckBox(), N_("Multiple choice"), N_("One more press of the clicker gives the answer."))
        self.asks.clicked.connect(self._set_question)
        self.numbers = QMenu(self)
        self.numbers.aboutToShow.connect(self._list_numbers)
        self.number = menu_button(self.numbers, icon="plus")
        set_texts(self.number, N_("Number"), N_("Put a number in the text. It follows the run, and is never typed."))
        self.caption = TextBox(N_("Caption"), _CAPTION_HINT, lines=2)
        self.caption.setObjectName("caption")
        self.caption.typed.connect(self._type_caption)
        self.lines = TextBox(N_("Text"), N_("Up to eight more lines."), lines=3)
        self.lines.typed.connect(self._type_lines)
        self.choices = Choices(self.controller)
        self.problem = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.problem.setProperty("danger", True)
        self.problem.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        options = row(self.subject, self.view, self.hides, self.asks, None, self.number, spacing=theme.PADDING)
        parts = (options, self.caption, self.lines, self.choices, self.problem)
        self.setLayout(column(*parts, spacing=theme.GAP))
        previews.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Follow the page in hand."""
        controller = self.controller
        if not controller.document.pages:
            return
        step = controller.step
        outcome = self.previews.outcome(controller.index)
        page = outcome.preview.page if outcome.preview else None
        board = board_of(page.subject) if page else None
        subjects = fitting_subjects(page) if page else []
        self.caption.show_text(in_language(step.caption))
        self.lines.setVisible(step.show in ("title", "text"))
        if not self.lines.hasFocus() or self._typed_lines() != [in_language(line) for line in step.text]:
            self.lines.show_text("\n".join(in_language(line) for line in step.text))
        self.choices.show_choices(step.choices)
        self.subject.setText(tr(TITLES.get(str(step.show), N_("Subject"))))
        self.subject.setEnabled(len(subjects) > 1 and not step.choices)
        self.view.setVisible(board is not None)
        if board is not None:
            self.view.show_value(step.view or board.view)
        self.hides.setVisible(step.ask or ("backup" in subjects and step.show in ("update", "backup", "question")))
        self.hides.setChecked(step.ask)
        self.asks.setVisible(bool(step.choices) or (bool(subjects) and "boards" not in subjects and not step.runs))
        self.asks.setChecked(bool(step.choices))
        self.number.setVisible(bool(self.offers))
        self.problem.setText(outcome.problem)
        self.problem.setVisible(bool(outcome.problem))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.number.show_text(self.width() > theme.em(50))

    @property
    def offers(self) -> Mapping[str, Fact]:
        """The numbers that the page in hand has, by field."""
        preview = self.previews.outcome(self.controller.index).preview
        if preview is None:
            return {}
        return preview.offers

    def insert_field(self, field: str) -> None:
        """Put a field where the user is typing, or else in the caption."""
        box = QApplication.focusWidget()
        if isinstance(box, LineBox) and self.isAncestorOf(box):
            box.insert(f"{{{field}}}")
            return
        if box is not self.lines:
            box = self.caption
        box.insertPlainText(f"{{{field}}}")
        box.setFocus()

    def _list_numbers(self) -> None:
        self.numbers.clear()
        for field, fact in self.offers.items():
            text = menu_text(f"{fact.label() or field} = {fact.text}\t{{{field}}}")
            self.numbers.addAction(text, partial(self.insert_field, field))

    def _list_subjects(self) -> None:
        self.subjects.clear()
        if page := self.previews.page(self.controller.index):
            for name in fitting_subjects(page):
                self.subjects.addAction(tr(TITLES[name]), partial(self._set, keys_for(name, page)))

    def _set(self, changes: Mapping[str, Any]) -> None:
        """A key that is off is left out, unless it has to override that of an included page."""
        if self.controller.document.step(self.controller.index).include is None:
            changes = {key: value or None for key, value in changes.items()}
        self.controller.set_keys(changes)

    def _set_view(self, view: str) -> None:
        self._set({"view": view})

    def _set_hidden(self, hidden: bool) -> None:
        show = self.controller.step.show
        self._set({"ask": hidden, "show": "update" if show == "ask" else show})

    def _set_question(self, asks: bool) -> None:
        page = self.previews.page(self.controller.index)
        board = board_of(page.subject) if page else None
        if asks:
            choices = [{"text": "", "right": True}, {"text": ""}]
            self._set({"show": "question", "choices": choices, "view": board.view if board else None})
            self.choices.rows[0].text.setFocus()
        else:
            self._set({"show": "update" if board else "text", "choices": []})

    def _type_caption(self, typed: str) -> None:
        self.controller.set_keys({"caption": in_own_language(self.controller.step.caption, typed)}, typing="caption")

    def _typed_lines(self) -> list[str]:
        """What is typed past the last line that a page may have joins that line."""
        lines = [line for line in self.lines.toPlainText().splitlines() if line.strip()]
        if len(lines) > _MAX_LINES:
            return [*lines[: _MAX_LINES - 1], " ".join(lines[_MAX_LINES - 1 :])]
        return lines

    def _type_lines(self, _: str) -> None:
        """A line that has only moved keeps its other languages, and so does one that is changed in its place."""
        old = self.controller.step.text
        typed = self._typed_lines()
        if len(typed) == len(old):
            lines = [in_own_language(before, line) for before, line in zip(old, typed, strict=True)]
        else:
            known = {in_language(line): line for line in old}
            lines = [known.get(line, line) for line in typed]
        self.controller.set_keys({"text": lines}, typing="text")
