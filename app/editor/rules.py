"""The form beside the board: a world's title, size, moves, rewards and probabilities."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QWidget

from app.editor.brushes import Toggle
from app.editor.controller import EditController
from app.editor.fields import ALL, BANDIT, CAT_AND_MOUSE, CHOICE_FIELDS, GRID, MAPS, NUMBER_FIELDS, Kinds, NumberField
from app.style import theme
from app.style.retranslation import Target, set_texts
from app.widgets.boxes import CountBox, NumberBox
from app.widgets.buttons import button
from app.widgets.inputs import Choice
from app.widgets.layout import container, row
from engine.core.moves import ARROWS, move_called
from engine.editing import painting
from engine.editing.arms import arms_text, with_arms
from engine.editing.document import Document
from engine.editing.mazes import maze
from engine.i18n import N_, in_language
from engine.worlds.cat_and_mouse.world import GAME_STEPS, CatAndMouseFile
from engine.worlds.maps import MAX_CELLS


class RulesForm(QWidget):
    """A row for each key of a world file. Rows that the document's kind of file lacks are hidden."""

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self.controller = controller
        self.form = QFormLayout(self)
        self.form.setContentsMargins(4, 4, 4, 4)
        self.form.setVerticalSpacing(5)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows: list[tuple[Kinds, Callable[[Document], None]]] = []
        tip = N_("The name that the window shows.")
        self._add_text(
            "title",
            ALL,
            N_("Title"),
            tip,
            read=lambda document: in_language(document.file.title),
            write=Document.with_title,
        )
        self._add_size()
        self._add_maze()
        self._add_moves("actions", MAPS, N_("Moves"))
        self._add_moves("cat.actions", CAT_AND_MOUSE, N_("The cat's moves"))
        tip = N_("How many arms the seed draws: 10. Or their means: 1 2.5 -1. Or with names, as in a world file.")
        self._add_text("arms", BANDIT, N_("Arms"), tip, read=arms_text, write=with_arms)
        for choice in CHOICE_FIELDS:
            self._add_choice(*choice)
        for number in NUMBER_FIELDS:
            self._add_number(number)
        tip = N_("For each column, the cells that the agent is pushed north: 0 0 1 2 1 0.")
        self._add_text("wind", GRID, N_("Wind"), tip, read=_wind_text, write=painting.with_wind)
        self._add_step_limit()
        controller.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        """Show the document's values."""
        document = self.controller.document
        for index, (kinds, show) in enumerate(self._rows):
            if (wanted := isinstance(document.file, kinds)) != self.form.isRowVisible(index):
                self.form.setRowVisible(index, wanted)
            if wanted:
                show(document)

    def _add(
        self, kinds: Kinds, label: str, widget: QWidget, show: Callable[[Document], None], *, wide: bool = False
    ) -> None:
        title = set_texts(QLabel(), label)
        if wide:
            widget.layout().insertWidget(0, title)  # type: ignore[union-attr]
            title.setContentsMargins(0, 0, 4, 0)
            self.form.addRow(widget)
        else:
            self.form.addRow(title, widget)
        self._rows.append((kinds, show))

    def _set(self, key: str, value: float | str | list[str] | None) -> None:
        place = key.split(".")
        if place[0] == "slip":
            assert isinstance(value, int | float)
            self.controller.edit(lambda document: painting.with_slip(document, place[1], value))
        else:
            self.controller.edit(lambda document: document.with_value(place, value))

    def _add_number(self, number: NumberField) -> None:
        def show(document: Document) -> None:
            value = _value(document, number.key)
            if value is None:  # a bump pays the reward of a step, unless it has its own
                value = document.file.step_reward
            box.show_value(value)

        low, high = number.limits
        step = number.step or (0.05 if high <= 1 else 1)
        box = _named(NumberBox(low, high, step=step), number.key, number.label, number.tip)
        box.valueChanged.connect(partial(self._set, number.key))
        self._add(number.kinds, number.label, box, show)

    def _add_step_limit(self) -> None:
        def show(document: Document) -> None:
            default = 0
            if isinstance(document.file, CatAndMouseFile):
                default = GAME_STEPS
            box.show_value(document.file.max_steps or default)

        label = N_("Step limit")
        tip = N_("An episode is cut off after this many steps. With 0, a grid or a graph has no limit.")
        box = _named(CountBox(0, 1e15), "max_steps", label, tip)
        box.valueChanged.connect(lambda: self._set("max_steps", box.value() or None))
        self._add(ALL, label, box, show)

    def _add_text(
        self,
        key: str,
        kinds: Kinds,
        label: str,
        tip: str,
        *,
        read: Callable[[Document], str],
        write: Callable[[Document, str], Document],
    ) -> None:
        def accept() -> None:
            if field.isModified():
                field.setModified(False)
                self.controller.edit(lambda document: write(document, field.text().strip()))

        def show(document: Document) -> None:
            if not field.isModified() and field.text() != (text := read(document)):
                field.setText(text)
                field.setCursorPosition(0)

        field = _named(QLineEdit(maxLength=2**21), key, label, tip)
        field.editingFinished.connect(accept)
        self._add(kinds, label, container(row(field)), show, wide=True)

    def _add_choice(self, key: str, kinds: Kinds, label: str, tip: str, titles: dict[str, str]) -> None:
        choice = _named(Choice(titles), key, label, tip)
        choice.picked.connect(partial(self._set, key))
        self._add(kinds, label, choice, lambda document: choice.show_value(_value(document, key).lower()))

    def _add_moves(self, key: str, kinds: Kinds, label: str) -> None:
        def current_moves(document: Document) -> list[str]:
            moves = _value(document, key)
            if moves is None:  # the cat has the mouse's moves, unless it has its own
                moves = document.file.actions
            return [move_called(word) or word for word in moves]

        def toggle(move: str, *_: bool) -> None:
            moves = current_moves(self.controller.document)
            if move in moves:
                self._set(key, [other for other in moves if other != move])
            else:
                self._set(key, [*moves, move])

        def show(document: Document) -> None:
            for move, toggle_button in buttons.items():
                toggle_button.setChecked(move in current_moves(document))

        buttons = {move: _named(Toggle(), f"{key}_{move}", move, move) for move in ARROWS}
        for move, toggle_button in buttons.items():
            toggle_button.setText(ARROWS[move])
            toggle_button.setMinimumWidth(theme.em())
            toggle_button.clicked.connect(partial(toggle, move))
        self._add(kinds, label, container(row(*buttons.values(), spacing=1)), show, wide=True)

    def _add_size(self) -> None:
        def resize() -> None:
            self.controller.edit(lambda document: painting.resized(document, *(box.value() for box in boxes)))

        def show(document: Document) -> None:
            for box, size in zip(boxes, document.shape, strict=True):
                box.show_value(size)

        tip = N_("The map grows and shrinks at its south and east.")
        sides = (("rows", N_("Rows")), ("columns", N_("Columns")))
        boxes = [_named(CountBox(1, MAX_CELLS, ems=3.4), key, name, tip) for key, name in sides]
        for box in boxes:
            box.valueChanged.connect(resize)
        self._add(MAPS, N_("Rows × columns"), container(row((boxes[0], 1), QLabel("×"), (boxes[1], 1))), show)

    def _add_maze(self) -> None:
        self.seed = _named(CountBox(0, 1e9, ems=3.4), "seed", N_("Maze seed"), N_("The same seed gives the same maze."))
        self.seed.setValue(1)
        generate = set_texts(
            button(),
            N_("Generate"),
            N_("Replace the map by a maze of the same size. Press again for the next seed."),
        )
        generate.setObjectName("edit_maze")
        generate.clicked.connect(self.generate_maze)
        self._last_maze: tuple[Document, int] | None = None
        self._add(MAPS, N_("Maze seed"), container(row(self.seed, generate)), lambda _: None)

    def generate_maze(self) -> None:
        """Replace the map by a maze. If the map is already this seed's maze, the next seed is used."""

        def apply_maze(rows: tuple[str, ...]) -> None:
            if self.controller.buffer is buffer:
                self.controller.edit(lambda document: painting.with_maze(document, rows))
                self._last_maze = (self.controller.document, seed)

        self.seed.interpretText()
        if self._last_maze == (self.controller.document, self.seed.value()):
            self.seed.setValue(self.seed.value() + 1)
        buffer = self.controller.buffer
        shape = self.controller.document.shape
        seed = self.seed.value()
        if self.controller.document.rows:
            self.controller.session.run(partial(maze, *shape, seed), apply_maze)


def _named(widget: Target, key: str, name: str, tip: str) -> Target:
    widget.setObjectName("edit_" + key.replace(".", "_"))
    return set_texts(widget, tip=tip, name=name)


def _wind_text(document: Document) -> str:
    return " ".join(map(str, document.file.wind or ()))


def _value(document: Document, key: str) -> Any:
    """The value of a dotted key in the document's file."""
    return reduce(getattr, key.split("."), document.file)
