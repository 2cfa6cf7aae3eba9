"""The answers of a multiple-choice question."""

from functools import partial
from string import ascii_uppercase
from typing import Any

from PySide6.QtWidgets import QButtonGroup, QWidget

from app.lessons.editor.boxes import LineBox
from app.lessons.editor.controller import LessonEditController, in_own_language
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.buttons import button, icon_button, quiet_button
from app.widgets.layout import column, row
from engine.i18n import N_, in_language
from engine.lessons.file import ChoiceTable

MOST = 5
FEWEST = 2


class ChoiceRow(QWidget):
    """One answer: whether it is the right one, its text, and why."""

    def __init__(self, letter: str) -> None:
        super().__init__()
        self.right = set_texts(button(stretches=False), tip=N_("Make this the right answer."), name=N_("Right answer"))
        self.right.setText(letter)
        self.right.setCheckable(True)
        self.text = LineBox(N_("An answer"))
        self.why = LineBox(N_("Why it is right or wrong (optional)"))
        self.remove = set_texts(icon_button("x"), tip=N_("Remove this answer."), name=N_("Remove this answer."))
        self.setLayout(row(self.right, (self.text, 2), (self.why, 3), self.remove, spacing=theme.GAP))


class Choices(QWidget):
    """A row for each answer of the page in hand."""

    def __init__(self, controller: LessonEditController) -> None:
        super().__init__()
        self.controller = controller
        self.rows = [ChoiceRow(letter) for letter in ascii_uppercase[:MOST]]
        self._choices: list[dict[str, Any]] = []
        group = QButtonGroup(self)
        for index, each in enumerate(self.rows):
            group.addButton(each.right)
            each.right.clicked.connect(partial(self._make_right, index))
            each.text.textEdited.connect(partial(self._type, index, "text"))
            each.why.textEdited.connect(partial(self._type, index, "why"))
            each.remove.clicked.connect(partial(self._remove, index))
        self.add = set_texts(quiet_button(icon="plus"), N_("Another answer"), N_("A question may have five answers."))
        self.add.clicked.connect(self._add)
        self.setLayout(column(*self.rows, row(self.add, None), spacing=theme.TIGHT))

    def show_choices(self, choices: list[ChoiceTable]) -> None:
        """Show these answers. With none, it is hidden."""
        self._choices = [choice.model_dump(exclude_defaults=True) for choice in choices]
        self.setVisible(bool(choices))
        self.add.setVisible(0 < len(choices) < MOST)
        for index, each in enumerate(self.rows):
            each.setVisible(index < len(choices))
        for each, choice in zip(self.rows, choices, strict=False):
            each.right.setChecked(choice.right)
            each.right.icon_name = "check" if choice.right else "circle-x"
            each.right.refresh()
            each.text.show_text(in_language(choice.text))
            each.why.show_text(in_language(choice.why))
            each.remove.setEnabled(len(choices) > FEWEST and not choice.right)

    def _type(self, index: int, key: str, typed: str) -> None:
        choices = [dict(choice) for choice in self._choices]
        choices[index][key] = in_own_language(choices[index].get(key, ""), typed)
        self.controller.set_keys({"choices": choices}, typing=(index, key))

    def _make_right(self, index: int, *_: bool) -> None:
        choices = [{key: value for key, value in choice.items() if key != "right"} for choice in self._choices]
        choices[index]["right"] = True
        self.controller.set_keys({"choices": choices})

    def _remove(self, index: int, *_: bool) -> None:
        self.controller.set_keys({"choices": [*self._choices[:index], *self._choices[index + 1 :]]})

    def _add(self) -> None:
        self.controller.set_keys({"choices": [*self._choices, {"text": ""}]})
        self.rows[len(self._choices) - 1].text.setFocus()
