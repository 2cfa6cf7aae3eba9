"""File ▸ Export and Edit ▸ Copy. What does the work is imported on first use, to keep the window's start quick."""

import re
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QGuiApplication, QImage

from app.board.scene import Scene
from app.context import AppContext
from app.export.commas import COMMAS, set_commas, table_language, uses_commas
from app.export.exporter import Exporter, Rows
from app.export.handouts import LESSON_EXPORTS, write_lesson, write_stretch
from app.panels.series import value_series
from app.style.retranslation import menu_text
from app.widgets.actions import ActionSpec
from app.widgets.file_dialogs import choose_destination
from engine.core.records import StepRecord
from engine.errors import InputError
from engine.explain.formula import formula_lines
from engine.explain.updates import explain
from engine.explain.views import VIEWS_WITHOUT_TRUTH
from engine.formula.terms import plain
from engine.i18n import N_, tr
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from app.board.drawing import Drawing
    from app.export.animation import Animation
    from engine.lessons.stretch import Stretch
    from engine.simulation import Simulation

_FIGURES = {
    "board": N_("Board"),
    "bare_board": N_("Board without the agent"),
    "curve": N_("Learning curve"),
    "history": N_("History of the selected value"),
    "error": N_("Error curve"),
}
_TABLES = {"q": N_("Q table"), "weights": N_("Weights"), "log": N_("Log of updates")}
_OTHERS = {
    "animation": N_("Animated GIF"),
    "steps": N_("Latest steps as a web page"),
    "worksheet": N_("Worksheet"),
    "formula": N_("Formula"),
}
_TITLES = _FIGURES | _TABLES | _OTHERS
_KEYS = {"export_board": "Ctrl+Shift+E", "copy_board": "Ctrl+Shift+C"}
_FIGURE_TIP = N_("Write it as PDF, SVG or PNG.")
_TABLE_TIP = N_("Write it as CSV or LaTeX.")
_LOG_TIP = N_("The last 1,000 updates, as CSV or LaTeX.")
_ANIMATION_TIP = N_("The run from its start to this step, for slides.")
_STEPS_TIP = N_("The 50 steps up to this one, for students to step through and work out on a phone or a laptop.")
_SLIDES_TIP = N_("The whole lesson as a PDF, with a slide for each press of the clicker.")
_WEB_PAGE_TIP = N_("The whole lesson and its questions as one file, which opens in any browser with no network.")
_WORKSHEET_TIP = N_("Exercises in this world, a different one for each student, with their keys apart.")
_COMMAS_TIP = N_("Write and copy tables for an Italian spreadsheet, with semicolons between the cells of a CSV.")
_FORMATS = {"PDF": ".pdf", "SVG": ".svg", "PNG": ".png", "CSV": ".csv", "LaTeX": ".tex", "GIF": ".gif", "HTML": ".html"}
_IMAGE_TIP = N_("Copy it as an image.")
_TEXT_TIP = N_("Copy it as text.")


class ExportMenus(QObject):
    """Fills the Export and Copy menus, and carries out their actions."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.exporter = Exporter(context)
        self._learner_actions: dict[QAction, str] = {}  # each with its key in _TITLES
        self._screen_actions: list[QAction] = []  # for another screen's figures
        for parent, menu, title in (("file", "export", N_("Export")), ("edit", "copy", N_("Copy"))):
            context.actions.submenu(parent, menu, title).aboutToShow.connect(self._list_screen_figures)
        self._add("export", dict.fromkeys(_FIGURES, (self._export_figure, _FIGURE_TIP)))
        tables = dict.fromkeys(_TABLES, (self._export_table, _TABLE_TIP))
        self._add("export", tables | {"log": (self._export_table, _LOG_TIP)})
        self._add(
            "export",
            {
                "animation": (self._export_animation, _ANIMATION_TIP),
                "steps": (self._export_steps, _STEPS_TIP),
                "worksheet": (self._export_worksheet, _WORKSHEET_TIP),
            },
        )
        slides = partial(self._export_lesson, "PDF")
        web_page = partial(self._export_lesson, "HTML")
        context.actions.add(
            "export",
            [
                ActionSpec("export_slides", N_("Lesson as PDF slides"), slides, tip=_SLIDES_TIP),
                ActionSpec("export_web_page", N_("Lesson as a web page"), web_page, tip=_WEB_PAGE_TIP),
            ],
        )
        commas = ActionSpec(COMMAS, N_("Decimal commas in tables"), set_commas, tip=_COMMAS_TIP, checked=False)
        context.actions.add("export", [commas])
        self._add("copy", dict.fromkeys(_FIGURES, (self._copy_figure, _IMAGE_TIP)))
        texts = dict.fromkeys(_TABLES, (self._copy_table, _TEXT_TIP))
        self._add("copy", texts | {"formula": (self._copy_formula, _TEXT_TIP)})
        context.view_state.changed.connect(self._enable)
        context.lesson_controller.turned.connect(self._enable)
        context.screens.switched.connect(self._list_screen_figures)
        self._enable()
        self.refresh()

    def refresh(self) -> None:
        """Update the check mark of decimal commas, which follows the language until the user sets it."""
        self.context.actions[COMMAS].setChecked(uses_commas())

    def _add(self, menu: str, items: dict[str, tuple[Callable[[str, Scene], None], str]]) -> None:
        specs = {}
        for item, (handler, tip) in items.items():
            name = f"{menu}_{item}"
            callback = partial(self._run_handler, handler, item)
            specs[item] = ActionSpec(name, _TITLES[item], callback, keys=_KEYS.get(name, ""), tip=tip)
        self.context.actions.add(menu, specs.values())
        self._learner_actions |= {self.context.actions[spec.name]: item for item, spec in specs.items()}

    def _enable(self) -> None:
        snapshot = self.context.view_state.snapshot if self.context.screens.is_learning else None
        for action, item in self._learner_actions.items():
            action.setEnabled(snapshot is not None and _has_item(snapshot, item))
        # Elsewhere, as in the lesson editor, it would be unclear which lesson is meant.
        giving = self.context.screens.current_name == "lesson" and self.context.lesson_controller.lesson is not None
        for name in LESSON_EXPORTS:
            self.context.actions[name].setEnabled(giving)

    def _list_screen_figures(self) -> None:
        """A screen that has figures of its own offers them in place of the learner's."""
        while self._screen_actions:
            action = self._screen_actions.pop()
            action.setVisible(False)
            action.deleteLater()
        figures = self.context.screens.current.figures()
        for action in self._learner_actions:
            action.setVisible(not figures)
        self._enable()
        for name, handler in (("export", self._export_drawing), ("copy", self._copy_drawing)):
            for title, draw in figures.items():
                action = self.context.actions.menus[name].addAction(menu_text(title))
                action.triggered.connect(partial(_draw_and_send, handler, title, draw))
                self._screen_actions.append(action)

    def _run_handler(self, handler: Callable[[str, Scene], None], item: str) -> None:
        try:
            if (scene := self.context.view_state.scene) is not None:
                handler(item, scene)
        except InputError as error:
            self.context.banner.refuse(str(error))

    def _ask_where(self, name: str, formats: tuple[str, ...], write: Callable[[Path], None]) -> None:
        kinds = {kind: _FORMATS[kind] for kind in formats}
        suggested = Path(re.sub(r"\W+", "-", name.lower()).strip("-") + kinds[formats[0]])
        choose_destination(self.context.banner, tr("Export"), kinds, suggested, write)

    def _export_figure(self, item: str, scene: Scene) -> None:
        self._export_drawing(_name(item, scene), self._drawing(item, scene))

    def _export_drawing(self, name: str, drawing: "Drawing") -> None:
        self._ask_where(name, ("PDF", "SVG", "PNG"), partial(self.exporter.figure, drawing))

    def _export_table(self, item: str, scene: Scene) -> None:
        def ask(rows: Rows) -> None:
            write = partial(self.exporter.table, rows, table_language())
            self._ask_where(_name(item, scene), ("CSV", "LaTeX"), write)

        self.context.session.ask(partial(_rows, item), ask)

    def _export_animation(self, item: str, scene: Scene) -> None:
        def prepare(simulation: "Simulation") -> "Animation":
            from app.export.animation import Animation

            return Animation(simulation, scene.view)

        def ask(animation: "Animation") -> None:
            self._ask_where(_name(item, scene), ("GIF",), partial(self.exporter.animation, animation))

        self.context.session.ask(prepare, ask)

    def _export_steps(self, item: str, scene: Scene) -> None:
        def prepare(simulation: "Simulation") -> "Stretch":
            from engine.lessons.stretch import Stretch

            return Stretch.latest(simulation, view=scene.view if scene.view in VIEWS_WITHOUT_TRUTH else "q")

        def ask(stretch: "Stretch") -> None:
            name = f"{scene.world.title[:40]} {stretch.steps[0]} {stretch.steps[-1]}"
            self._ask_where(name, ("HTML",), lambda path: self.exporter.handout(write_stretch(stretch, path), path))

        self.context.session.ask(prepare, ask)

    def _export_lesson(self, kind: str) -> None:
        lesson = self.context.lesson_controller.lesson
        if lesson is not None:
            name = lesson.title[:60]
            self._ask_where(name, (kind,), lambda path: self.exporter.handout(write_lesson(lesson, path), path))

    def _export_worksheet(self, item: str, scene: Scene) -> None:
        from app.export.worksheet.dialog import Order, WorksheetDialog
        from engine.homework.worksheet import ClassSet, make_class_set

        def try_one(order: Order) -> None:
            """Whatever would be refused is refused before the user has to choose a file."""
            work = partial(make_class_set, scene.world, order.changes, order.length)
            self.context.banner.inform(progress)
            self.exporter.run_in_background(work, partial(ask, order))

        def ask(order: Order, _: ClassSet) -> None:
            self.context.banner.withdraw(progress)
            self._ask_where(_name(item, scene), ("PDF",), partial(self.exporter.worksheets, scene.world, order))

        progress = tr("Making the exercises…")
        WorksheetDialog(self.context.window, scene.world, scene.snapshot.settings, try_one).open()

    def _copy_figure(self, item: str, scene: Scene) -> None:
        self._copy_drawing(tr(_TITLES[item]), self._drawing(item, scene))

    def _copy_drawing(self, title: str, drawing: "Drawing") -> None:
        from app.export.formats import image

        def to_clipboard(picture: QImage) -> None:
            QGuiApplication.clipboard().setImage(picture)
            self.context.banner.inform_briefly(tr("Copied as an image: {what}.", what=title))

        self.exporter.run_in_background(partial(image, *drawing), to_clipboard)

    def _copy_table(self, item: str, _: Scene) -> None:
        def to_text(rows: Rows) -> None:
            from engine.parsing.spreadsheet import csv_text

            self.exporter.run_in_background(
                partial(csv_text, rows, table_language(), tabs=True), partial(self._copy_text, item)
            )

        self.context.session.ask(partial(_rows, item), to_text)

    def _copy_formula(self, item: str, scene: Scene) -> None:
        snapshot = scene.snapshot
        lines = formula_lines(snapshot)
        if snapshot.last_step and snapshot.last_step.features and snapshot.last_step.update:
            lines = explain(snapshot.last_step, snapshot.world).formulas()  # δ alone would change no weight
        self._copy_text(item, "\n".join(map(plain, lines)))

    def _copy_text(self, item: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.context.banner.inform_briefly(tr("Copied as text: {what}.", what=tr(_TITLES[item])))

    def _drawing(self, item: str, scene: Scene) -> "Drawing":
        from app.export.drawings import board_drawing, curve_drawing, plots_drawing

        if item == "curve":
            return curve_drawing(scene.snapshot)
        if item == "error":
            if (errors := self.context.learn.series("error")) is None:
                raise InputError(tr("Open the Error panel beside the board first: its curve is worked out there."))
            return plots_drawing([errors])
        if item == "history" and (series := value_series(scene, self.context.view_state.asking)):
            return plots_drawing([series])
        return board_drawing(replace(scene, selected=None, with_agent=item == "board"))


def _has_item(snapshot: Snapshot, item: str) -> bool:
    if item == "history":
        return snapshot.history.watched is not None
    if item == "error":
        return not snapshot.world.axes
    return item != "weights" or snapshot.parameters is not None


def _draw_and_send(handler: Callable[[str, "Drawing"], None], title: str, draw: Callable[[], "Drawing"]) -> None:
    handler(title, draw())


def _rows(item: str, simulation: "Simulation") -> Generator[float | None, None, Rows]:
    """The rows of one of the `_TABLES`. It runs on the run's thread; the rows are lazy, and read copies."""
    from engine.tables.export import update_rows
    from engine.tables.q_table import q_rows
    from engine.tables.weights import weight_rows
    from engine.timeline.update_log import gather_steps

    if item == "q":
        return q_rows(simulation.snapshot(whole=True))
    if item == "weights":
        return weight_rows(simulation.snapshot())
    steps: list[StepRecord] = []
    yield from gather_steps(simulation.timeline, steps)
    if not steps:
        raise InputError(tr("There are no updates yet. The log starts again when the world is changed."))
    return update_rows(steps, simulation.world)


def _name(item: str, scene: Scene) -> str:
    return f"{scene.world.title[:40]} {tr(_TITLES[item])}"
