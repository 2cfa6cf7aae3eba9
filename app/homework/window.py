"""The question on the left, and on the right its worked solution, which follows every change."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QLabel, QProgressBar, QSplitter, QTabWidget, QWidget

from app.context import AppContext
from app.control.session import Session
from app.export.commas import table_language
from app.files.writer import Writer
from app.homework.answer import Answer, solution_text, table_text, work_out
from app.homework.draft import Draft, claim_draft, read_draft, write_draft
from app.homework.question import Question
from app.homework.tables import CellsView, WorkingsView
from app.panels.formula import FormulaLabel
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import keep_own_keys
from app.widgets.banner import Banner, Refusals
from app.widgets.buttons import button, primary_button
from app.widgets.card import Card
from app.widgets.empty import EmptyState
from app.widgets.file_dialogs import choose_destination
from app.widgets.focus import finish_typing
from app.widgets.layout import column, row
from engine.core.atomic import check_output
from engine.errors import InputError
from engine.i18n import N_, language, tr
from engine.parsing.spreadsheet import Cell
from engine.settings import with_label
from engine.tables.export import update_rows, write_table

PAUSE_MS = 250  # in the typing, after which the table is worked out
_TABS = (N_("Updates"), N_("Final table"), N_("Weights"))


class HomeworkWindow(QDialog):
    """The Worked solution window. It has a session of its own, so the run on the board is never touched."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window, Qt.WindowType.Window)
        self.setObjectName("homework_window")
        keep_own_keys(self)
        self.context = context
        self.session = Session(self)
        self.writer = Writer(self)
        self.banner = Banner()
        self.banner.label.setObjectName("homework_message")
        self.answer: Answer | None = None
        self._file, self._lock = claim_draft()
        self._keeping_fails = False
        self._kept = read_draft(self._file)
        self._language = language()
        self._asked = 0
        self.question = Question(self._kept)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        halves = QSplitter(childrenCollapsible=False)
        halves.setHandleWidth(theme.GAP)
        halves.addWidget(Card(column(self.question)))
        halves.addWidget(self._answer_side())
        halves.setStretchFactor(1, 1)
        self.setLayout(column(self.banner, (halves, 1), margin=theme.GAP, spacing=theme.GAP))
        room = context.window.geometry() if context.window.isVisible() else self.screen().availableGeometry()
        # Lower than the main window, or its title bar could be off the screen.
        self.setGeometry(room.adjusted(theme.em(), theme.em(4), -theme.em(), -theme.em()))
        self._connect()
        self.tabs.setTabVisible(self.tabs.indexOf(self.weights), False)
        self._show(None)
        self.refresh()
        self.question.steps.setFocus()

    @property
    def busy(self) -> bool:
        return self._pause.isActive() or self.session.busy

    def _answer_side(self) -> QWidget:
        self.rule = FormulaLabel(1.5, lines=1.36)
        self.workings = WorkingsView()
        self.final = CellsView()
        self.weights = CellsView()
        self.notes = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.notes.setMinimumWidth(1)
        self.notes.setProperty("danger", True)
        self.progress = set_texts(QProgressBar(textVisible=False), name=N_("Progress"))
        self.tabs = set_texts(QTabWidget(), name=N_("Worked solution"))
        tips = (
            N_("Each step's sum, and the reason for it."),
            N_("The values after the last step."),
            N_("The weights after the last step."),
        )
        for view, title, tip in zip((self.workings, self.final, self.weights), _TABS, tips, strict=True):
            self.tabs.addTab(set_texts(view, tip=tip, name=title), "")
        tip = N_("Copy the whole solution as text or, from its own tab, the final table as cells.")
        self.copy = set_texts(primary_button(icon="copy"), N_("Copy"), tip, N_("Copy"))
        tip = N_("Save the table on show as CSV or LaTeX.")
        self.save = set_texts(button(stretches=False, icon="save"), N_("Save as…"), tip, N_("Save as…"))
        names = {
            "rule": self.rule,
            "notes": self.notes,
            "updates": self.workings,
            "final": self.final,
            "final_weights": self.weights,
        }
        for name, widget in (names | {"answer": self.tabs, "copy": self.copy, "save": self.save}).items():
            widget.setObjectName(f"homework_{name}")
        self.empty = EmptyState("table", N_("Paste or open a table of steps, and each update is worked out here."))
        foot = row((self.progress, 1), None, self.save, self.copy, spacing=theme.GAP)
        return Card(column(self.rule, self.notes, (self.tabs, 1), (self.empty, 1), foot, spacing=theme.GAP))

    def _connect(self) -> None:
        self.question.changed.connect(self._pause.start)
        self._pause.timeout.connect(self._ask)
        self.copy.clicked.connect(self._copy)
        self.save.clicked.connect(self._choose_destination)
        QShortcut(QKeySequence.StandardKey.Save, self, self.save.click)
        QShortcut(QKeySequence.StandardKey.Open, self, self.question.steps.choose)
        refusals = Refusals(self.banner)
        for source in (*self.question.tables, self.question.form):
            source.refused.connect(refusals.show)
        self.question.changed.connect(refusals.withdraw)
        self.writer.refused.connect(self.banner.refuse)
        self.writer.told.connect(self.banner.inform_briefly)
        for signal in (self.writer.crashed, self.session.crashed):
            signal.connect(self.banner.crash)
            signal.connect(self.context.session.crashed)
        self.session.busy_changed.connect(self._show_progress)
        self.context.session.shown.connect(self._follow_board)
        self.context.closed.connect(self._finish)

    def refresh(self) -> None:
        self.setWindowTitle(tr("Worked solution"))
        for index, title in enumerate(_TABS):
            self.tabs.setTabText(index, tr(title))
        self.question.setMinimumWidth(theme.em(24))
        self.rule.show_terms(self.answer.rule if self.answer else ())
        if self._language != language():  # the notes and the headings were written in the other one
            self._language = language()
            self._pause.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_board()
        if self.answer is None:
            self._pause.start()

    def hideEvent(self, event: QHideEvent) -> None:
        finish_typing(self)
        self._keep(self.question.draft)

    def _follow_board(self) -> None:
        if self.isVisible() and (snapshot := self.context.session.snapshot):
            self.question.follow(snapshot.world)

    def _ask(self) -> None:
        draft = self.question.draft
        world = self.question.world
        self._keep(draft)
        self.session.stop()
        self._asked += 1
        if draft.steps.source is None:
            self._show(None)
        else:
            self.session.attempt(partial(work_out, draft, world), partial(self._arrive, self._asked), stoppable=True)

    def _arrive(self, asked: int, result: Answer | InputError) -> None:
        if asked == self._asked:
            self._show(result)

    def _show(self, result: Answer | InputError | None) -> None:
        """A refusal takes the place of the answer, which would no longer be that of the table beside it."""
        notes: Sequence[str] = []
        if isinstance(result, Answer):
            self.answer = result
            notes = result.notes
            self.rule.show_terms(result.rule)
            self.workings.show_solution(result.solution)
            self.final.show_rows(result.q)
            self.weights.show_rows(result.weights or [[]])
            self.tabs.setTabVisible(self.tabs.indexOf(self.weights), bool(result.weights))
        else:
            self.answer = None
            self.rule.show_terms(())
            self.workings.show_solution(None)
            self.final.show_rows([[]])
            self.weights.show_rows([[]])
        if isinstance(result, InputError):
            notes = [f"⚠ {with_label(result)[:600]}"]
        self.notes.setText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        self.tabs.setVisible(result is not None)
        self.empty.setVisible(result is None)
        self._show_progress()

    def _show_progress(self) -> None:
        busy = self.session.busy
        share = self.session.progress
        self.progress.setVisible(busy)
        self.progress.setMaximum(0 if busy and share is None else 100)
        self.progress.setValue(round(100 * (share or 0)))
        for each in (self.copy, self.save):
            each.setEnabled(self.answer is not None)

    def _copy(self) -> None:
        def paste_up(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self.banner.inform_briefly(tr("Copied."))

        if (answer := self.answer) is not None:
            table = self._table_on_show(answer)
            write = partial(table_text, table, table_language()) if table else partial(solution_text, answer)
            self.session.run(write, paste_up, stoppable=True)

    def _table_on_show(self, answer: Answer) -> list[list[Cell]]:
        """Empty while the sums are on show."""
        return ([], answer.q, answer.weights)[self.tabs.currentIndex()]

    def _choose_destination(self) -> None:
        if (answer := self.answer) is not None:
            rows = self._table_on_show(answer) or update_rows(answer.solution.steps, answer.solution.world)
            kinds = {"CSV": ".csv", "LaTeX": ".tex"}
            name = Path(tr(_TABS[self.tabs.currentIndex()]))
            choose_destination(self.banner, tr("Save the table"), kinds, name, partial(self._save, rows))

    def _save(self, rows: Iterable[Sequence[Cell]], path: Path) -> None:
        def write() -> str:
            check_output(path, inputs)
            write_table(path, rows, marks)
            return tr("Saved {name}.", name=path.name)

        marks = table_language()
        inputs = self.question.input_files
        self.writer.submit(write)

    def _keep(self, draft: Draft) -> None:
        def write() -> None:
            try:
                write_draft(self._file, draft)
            except InputError:
                if not self._keeping_fails:
                    self._keeping_fails = True
                    raise

        if draft != self._kept:
            self._kept = draft
            self.writer.submit(write)

    def _finish(self) -> None:
        self.hide()
        self._pause.stop()
        self._keep(self.question.draft)
        self.writer.finish()
        self._lock.unlock()
