"""What is given: the steps, a starting Q or features, a world or none, and the settings."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, Signal
from PySide6.QtWidgets import QCheckBox, QLabel, QPlainTextEdit, QScrollArea, QTabWidget, QWidget

from app.homework.draft import Draft, TableDraft
from app.panels.settings import MORE, Rates, SettingsForm, algorithm_list
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import TextBox
from app.widgets.buttons import button
from app.widgets.file_dialogs import choose_file, files_in
from app.widgets.inputs import Choice
from app.widgets.layout import column, container, row
from engine.core.mdp import World
from engine.core.suffixes import TABLE_SUFFIXES
from engine.errors import InputError, located
from engine.i18n import N_, tr
from engine.learning.batch import has_batch_form
from engine.settings import SETTINGS, Settings, settings_for
from engine.tables.exercise import holds_q, q_text, steps_text
from engine.values.feature_table import features_text, is_file_of_features, is_table
from engine.values.representation import ONE_HOT

LONGEST_EDITED = 100_000  # bytes or characters; laying out a longer text would hold up the window
_NO_WORLD = World(states=(), actions=(), slots=np.empty((0, 0), int))  # for its default settings
_WORLDS = {
    "none": N_("No world: every action named"),
    "seen": N_("No world: only the actions seen"),
    "present": N_("In the world on the board"),
}
_TABS = (N_("Steps"), N_("Starting Q"), N_("Features"), N_("More settings"))
_STEPS_HINT = N_(
    "Paste or type a table, such as:\n\nstate, action, reward, next state\nA, go, 2, B\nB, stop, 4,\n\n"
    "An empty next state ends the episode."
)
_Q_HINT = N_("Optional. Paste or type a table, such as:\n\nstate, go, stop\nA, 1, 0\nB, 0, 2")
_FEATURES_HINT = N_(
    "Optional. For Q as a weighted sum, paste or type a table, such as:\n\n"
    "state, action, near, cost\nA, go, 2, -1\nA, stop, 0, 1"
)
_NOT_IN_THE_FORM = ("in_place", "until_stable", "weights")


class TableBox(QPlainTextEdit):
    """A table's text. A long file is worked from where it is, and only its name is shown."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, name: str, title: str, hint: str, table: TableDraft, read: Callable[[Path], str]) -> None:
        super().__init__(table.text)
        self._read = read
        self.hint = hint
        self.file = table.file
        self.opened_from = table.file  # the last file opened here, which a saved table must not replace
        self.setObjectName(name)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabChangesFocus(True)
        set_texts(
            self,
            tip=N_("Type, paste or drop a table: CSV, cells from a spreadsheet, Markdown, tuples or JSON."),
            name=title,
        )
        self.textChanged.connect(self._typed)
        self.refresh()

    @property
    def table(self) -> TableDraft:
        """The table as it now stands."""
        return TableDraft(text=self.toPlainText(), file=self.file)

    def choose(self) -> None:
        """Ask for a file, and open it."""
        choose_file(self.window(), tr("Open"), {tr("Tables"): TABLE_SUFFIXES}, self.open)

    def open(self, path: Path) -> None:
        """Show a file's table; a workbook or an array is shown as text. Undo brings back the text that it replaces."""
        try:
            long = path.stat().st_size > LONGEST_EDITED
        except OSError:
            long = False  # reading it will give the cause
        try:
            with located(path):
                text = "" if long else self._read(path)
        except InputError as error:
            self.refused.emit(str(error))
            return
        if len(text) > LONGEST_EDITED:  # a workbook is smaller than its text
            long = True
            text = ""
        self.selectAll()
        self.insertPlainText(text)
        self.moveCursor(self.textCursor().MoveOperation.Start)
        self.opened_from = path.absolute()
        self._take(path.absolute() if long else None)

    def empty(self) -> None:
        """Clear the table in a way that Undo takes back."""
        self.selectAll()
        self.insertPlainText("")
        self._take(None)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := files_in(source):
            self.open(files[0])
        else:
            super().insertFromMimeData(source)

    def refresh(self) -> None:
        long = N_("{name} is too long to edit here, and is read from its file. Type to replace it.")
        self.setPlaceholderText(tr(long, name=self.file.name) if self.file else tr(self.hint))
        self.setTabStopDistance(theme.em(4.5))

    def _typed(self) -> None:
        self._take(None)

    def _take(self, file: Path | None) -> None:
        self.file = file
        self.refresh()
        self.changed.emit()


class Question(QWidget):
    """The left half of the window, where the tables and the settings are given."""

    changed = Signal()

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.changes = dict(draft.changes)
        self.board = _NO_WORLD
        self.steps = TableBox(
            name="homework_steps", title=_TABS[0], hint=_STEPS_HINT, table=draft.steps, read=steps_text
        )
        self.q = TableBox(name="homework_q", title=_TABS[1], hint=_Q_HINT, table=draft.q, read=q_text)
        self.features = TableBox(
            name="homework_features_table",
            title=_TABS[2],
            hint=_FEATURES_HINT,
            table=draft.features,
            read=features_text,
        )
        self.tables = (self.steps, self.q, self.features)
        self.weights = set_texts(TextBox(), tip=SETTINGS["weights"].help, name=SETTINGS["weights"].label)
        tip = N_(
            "With no world, a state has every action named, or only those seen in it. "
            "With a world, names and rewards are checked against it, and its settings are the defaults."
        )
        self.worlds = set_texts(Choice(_WORLDS), tip=tip, name=N_("World"))
        if draft.in_world:
            self.worlds.show_value("present")
        elif draft.actions == "seen":
            self.worlds.show_value("seen")
        self.algorithms = algorithm_list()
        tip = N_("Repeat the steps, adding up the updates of each pass, until V settles. α then plays no part.")
        self.batch = set_texts(QCheckBox(), N_("Batch: repeat until V settles"), tip, N_("Batch"))
        self.batch.setChecked(draft.batch)
        self._has_batch_form = False
        self.rates = Rates()
        self.form = SettingsForm(name for name in MORE if name not in _NOT_IN_THE_FORM)
        more = QScrollArea(widgetResizable=True)
        more.setWidget(self.form)
        self.tabs = set_texts(QTabWidget(usesScrollButtons=False), name=N_("What is given"))
        label = set_texts(QLabel(), SETTINGS["weights"].label)
        label.setBuddy(self.weights)
        weights = container(row(label, (self.weights, 1)))
        for page in (self._page(self.steps), self._page(self.q), self._page(self.features, weights), more):
            self.tabs.addTab(page, "")
        named = {"world": self.worlds, "algorithm": self.algorithms, "given": self.tabs, "batch": self.batch}
        named["weights"] = self.weights
        for name, widget in (named | self.rates.boxes | self.form.fields).items():
            widget.setObjectName(f"homework_{name}")  # the plain names are the main window's
        self.setLayout(column((self.tabs, 1), self.worlds, self.algorithms, self.batch, self.rates))
        self.worlds.picked.connect(lambda _: self._configure({}))
        self.algorithms.picked.connect(lambda name: self._configure({"algorithm": name}))
        self.batch.toggled.connect(lambda _: self._configure({}))
        self.rates.changed.connect(self._configure)
        self.form.changed.connect(self._configure)
        self.weights.entered.connect(lambda text: self._configure({"weights": text}))
        self.features.changed.connect(self.refresh)
        self.refresh()

    @property
    def world(self) -> World | None:
        """The world on the board, if the question is set in it."""
        if self.worlds.currentData() == "present" and self.board is not _NO_WORLD:
            return self.board
        return None

    @property
    def draft(self) -> Draft:
        """The question as it now stands."""
        choice = self.worlds.currentData()
        return Draft(
            steps=self.steps.table,
            q=self.q.table,
            features=self.features.table,
            in_world=choice == "present",
            actions="seen" if choice == "seen" else "all",
            batch=self._has_batch_form and self.batch.isChecked(),
            changes=self.changes,
        )

    @property
    def input_files(self) -> list[Path]:
        """The files that the tables came from."""
        return [box.opened_from for box in self.tables if box.opened_from is not None]

    def open_table(self, path: Path) -> None:
        """Open a file under Steps or, if it can only be a table of features or of Q, under their tab."""
        box = self.steps
        if is_file_of_features(path):
            box = self.features
        elif holds_q(path, largest=LONGEST_EDITED):
            box = self.q
        self.tabs.setCurrentIndex(self.tables.index(box))
        box.open(path)

    def follow(self, board: World) -> None:
        """Take note of the world on the board."""
        if board is not self.board:
            self.board = board
            if self.world is not None:
                self._configure({})

    def refresh(self) -> None:
        for index, title in enumerate(_TABS):
            self.tabs.setTabText(index, tr(title))
        world = self.world or _NO_WORLD
        settings = self._settings(world)
        self.weights.show_value(settings.weights)
        self.algorithms.show_value(settings.algorithm)
        self._has_batch_form = has_batch_form(settings)
        self.batch.setVisible(self._has_batch_form)
        self.rates.show_settings(settings)
        if self._has_batch_form and self.batch.isChecked():
            self.rates.rows["alpha"].hide()
        self.form.show_settings(settings, world)
        if self.features.table.source is not None:
            self.form.form.setRowVisible(self.form.fields["features"], False)

    def _settings(self, world: World) -> Settings:
        """The settings to show. A table of features may be half typed, so others stand in for it."""
        plain = settings_for(world, {name: value for name, value in self.changes.items() if name != "features"})
        if not plain.rule.takes_features:
            self.changes.pop("features", None)  # whose list is hidden, so that it could not be put right
        elif self.features.table.source is not None:
            return settings_for(world, self.changes | {"features": ONE_HOT})
        return settings_for(world, self.changes)

    def _page(self, box: TableBox, *under: QWidget) -> QWidget:
        opens = set_texts(button(), N_("Open…"), N_("Read this table from a file."), N_("Open"))
        empties = set_texts(button(), N_("Clear"), N_("Empty this table. Undo brings it back."), N_("Clear"))
        for name, each, do in (("open", opens, box.choose), ("clear", empties, box.empty)):
            each.setObjectName(f"{box.objectName()}_{name}")
            each.clicked.connect(do)
        box.changed.connect(self.changed)
        return container(column((box, 1), row(opens, empties), *under, margin=4))

    def _configure(self, changes: dict[str, object]) -> None:
        if is_table(table := str(changes.get("features", ""))):  # the list has read a file
            self.tabs.setCurrentIndex(self.tables.index(self.features))
            self.features.setPlainText(table)
            return
        self.changes |= changes
        self.refresh()
        self.changed.emit()
