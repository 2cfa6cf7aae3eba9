"""The form beside the board: a world's title, size, moves, rewards and chances."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QWidget

from app.editor.bench import Bench
from app.editor.brushes import Toggle
from app.editor.keys import ALL, CHASE, GRID, MAPS, NUMBERS, PICKS, Kinds, Number
from app.style import theme
from app.style.retranslation import Target, set_texts
from app.widgets.boxes import CountBox, NumberBox
from app.widgets.inputs import Choice, button
from app.widgets.layout import container, row
from engine.core.moves import ARROWS, move_called
from engine.editing import painting
from engine.editing.document import Document
from engine.editing.mazes import maze
from engine.i18n import N_, in_language
from engine.worlds.cat_and_mouse.world import GAME_STEPS, CatAndMouseFile
from engine.worlds.maps import MAX_CELLS


class Rules(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench
        self.form = QFormLayout(self)
        self.form.setContentsMargins(4, 4, 4, 4)
        self.form.setVerticalSpacing(3)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows: list[tuple[Kinds, Callable[[Document], None]]] = []
        tip = N_("The name that the window shows.")
        self._add_text("title", ALL, N_("Title"), tip, lambda file: in_language(file.title), Document.with_title)
        self._add_size()
        self._add_maze()
        self._add_moves("actions", MAPS, N_("Moves"))
        self._add_moves("cat.actions", CHASE, N_("The cat's moves"))
        for pick in PICKS:
            self._add_choice(*pick)
        for number in NUMBERS:
            self._add_number(number)
        tip = N_("For each column, the cells that the agent is pushed north: 0 0 1 2 1 0.")
        self._add_text(
            "wind", GRID, N_("Wind"), tip, lambda file: " ".join(map(str, file.wind or ())), painting.with_wind
        )
        self._add_step_limit()
        bench.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        document = self.bench.document
        for index, (kinds, show) in enumerate(self._rows):
            if (wanted := isinstance(document.file, kinds)) != self.form.isRowVisible(index):
                self.form.setRowVisible(index, wanted)
            if wanted:
                show(document)

    def _add(
        self, kinds: Kinds, label: str, widget: QWidget, show: Callable[[Document], None], wide: bool = False
    ) -> None:
        title = set_texts(QLabel(), label)
        if wide:
            widget.layout().insertWidget(0, title)  # type: ignore[union-attr]
            title.setContentsMargins(0, 0, 4, 0)
            self.form.addRow(widget)
        else:
            self.form.addRow(title, widget)
        self._rows.append((kinds, show))

    def _set(self, key: str, value: Any) -> None:
        place = key.split(".")
        if place[0] == "slip":
            self.bench.edit(lambda document: painting.with_slip(document, place[1], value))
        else:
            self.bench.edit(lambda document: document.with_value(place, value))

    def _add_number(self, number: Number) -> None:
        def show(document: Document) -> None:
            value = _value(document, number.key)
            box.show_value(document.file.step_reward if value is None else value)

        box = _named(
            NumberBox(*number.limits, step=0.05 if number.limits[1] <= 1 else 1), number.key, number.label, number.tip
        )
        box.valueChanged.connect(partial(self._set, number.key))
        self._add(number.kinds, number.label, box, show)

    def _add_step_limit(self) -> None:
        def show(document: Document) -> None:
            box.show_value(document.file.max_steps or (GAME_STEPS if isinstance(document.file, CatAndMouseFile) else 0))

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
        read: Callable[[Any], str],
        write: Callable[[Document, str], Document],
    ) -> None:
        def accept() -> None:
            if field.isModified():
                field.setModified(False)
                self.bench.edit(lambda document: write(document, field.text().strip()))

        def show(document: Document) -> None:
            if not field.isModified() and field.text() != (text := read(document.file)):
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
        def given(document: Document) -> list[str]:
            moves = _value(document, key)
            return [move_called(word) or word for word in (document.file.actions if moves is None else moves)]

        def toggle(move: str, *_: bool) -> None:
            moves = given(self.bench.document)
            self._set(key, [each for each in moves if each != move] if move in moves else [*moves, move])

        def show(document: Document) -> None:
            for move, each in buttons.items():
                each.setChecked(move in given(document))

        buttons = {move: _named(Toggle(), f"{key}_{move}", move, move) for move in ARROWS}
        for move, each in buttons.items():
            each.setText(ARROWS[move])
            each.setMinimumWidth(theme.em())
            each.clicked.connect(partial(toggle, move))
        self._add(kinds, label, container(row(*buttons.values(), spacing=1)), show, wide=True)

    def _add_size(self) -> None:
        def resize() -> None:
            self.bench.edit(lambda document: painting.resized(document, *(box.value() for box in boxes)))

        def show(document: Document) -> None:
            for box, size in zip(boxes, document.shape, strict=True):
                box.show_value(size)

        tip = N_("The map grows and shrinks at its south and east.")
        sides = (("rows", N_("Rows")), ("columns", N_("Columns")))
        boxes = [_named(CountBox(1, MAX_CELLS, 3.4), key, name, tip) for key, name in sides]
        for box in boxes:
            box.valueChanged.connect(resize)
        self._add(MAPS, N_("Rows × columns"), container(row((boxes[0], 1), QLabel("×"), (boxes[1], 1))), show)

    def _add_maze(self) -> None:
        self.seed = _named(CountBox(0, 1e9, 3.4), "seed", N_("Maze seed"), N_("The same seed gives the same maze."))
        self.seed.setValue(1)
        dig = set_texts(
            button(),
            N_("Generate"),
            N_("Replace the map by a maze of the same size. Press again for the next seed."),
        )
        dig.setObjectName("edit_maze")
        dig.clicked.connect(self.generate_maze)
        self._dug: tuple[Document, int] | None = None
        self._add(MAPS, N_("Maze seed"), container(row(self.seed, dig)), lambda _: None)

    def generate_maze(self) -> None:
        def take(rows: tuple[str, ...]) -> None:
            if self.bench.sheet is sheet:
                self.bench.edit(lambda document: painting.with_maze(document, rows))
                self._dug = (self.bench.document, seed)

        self.seed.interpretText()
        if self._dug == (self.bench.document, self.seed.value()):
            self.seed.setValue(self.seed.value() + 1)
        sheet = self.bench.sheet
        shape = self.bench.document.shape
        seed = self.seed.value()
        if self.bench.document.rows:
            self.bench.session.run(partial(maze, *shape, seed), take)


def _named(widget: Target, key: str, name: str, tip: str) -> Target:
    widget.setObjectName("edit_" + key.replace(".", "_"))
    return set_texts(widget, tip=tip, name=name)


def _value(document: Document, key: str) -> Any:
    return reduce(getattr, key.split("."), document.file)
