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
from app.files.dialogs import choose_destination
from app.panels.series import value_series
from app.style.retranslation import menu_text
from app.widgets.actions import ActionSpec
from engine.core.records import StepRecord
from engine.errors import InputError
from engine.explain.formula import formula_lines
from engine.formula.terms import plain
from engine.i18n import N_, tr

if TYPE_CHECKING:
    from app.board.drawing import Drawing
    from app.export.animation import Animation
    from engine.homework.worksheet import Exercise
    from engine.simulation import Simulation

_FIGURES = {
    "board": N_("Board"),
    "bare_board": N_("Board without the agent"),
    "curve": N_("Learning curve"),
    "history": N_("History of the selected value"),
    "error": N_("Error curve"),
}
_TABLES = {"q": N_("Q table"), "log": N_("Log of updates")}
_OTHERS = {"animation": N_("Animated GIF"), "worksheet": N_("Worksheet"), "formula": N_("Formula")}
_TITLES = _FIGURES | _TABLES | _OTHERS
_KEYS = {"export_board": "Ctrl+Shift+E", "copy_board": "Ctrl+Shift+C"}
_FIGURE_TIP = N_("Write it as PDF, SVG or PNG.")
_TABLE_TIP = N_("Write it as CSV or LaTeX.")
_LOG_TIP = N_("The last 1,000 updates, as CSV or LaTeX.")
_FILM_TIP = N_("The run from its start to this step, for slides.")
_SHEET_TIP = N_("An exercise in this world, with its key. Another seed gives another.")
_COMMAS_TIP = N_("Write and copy tables for an Italian spreadsheet, with semicolons between the cells of a CSV.")
_FORMATS = {"PDF": ".pdf", "SVG": ".svg", "PNG": ".png", "CSV": ".csv", "LaTeX": ".tex", "GIF": ".gif"}
_IMAGE_TIP = N_("Copy it as an image.")
_TEXT_TIP = N_("Copy it as text.")


class ExportMenus(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.exporter = Exporter(context)
        self._own: dict[QAction, str] = {}  # those for the learner's screen, with what each is of
        self._offered: list[QAction] = []  # those for another screen's figures
        for parent, menu, title in (("file", "export", N_("Export")), ("edit", "copy", N_("Copy"))):
            context.actions.submenu(parent, menu, title).aboutToShow.connect(self._offer_screen)
        self._add("export", dict.fromkeys(_FIGURES, (self._export_figure, _FIGURE_TIP)))
        self._add("export", {"q": (self._export_table, _TABLE_TIP), "log": (self._export_table, _LOG_TIP)})
        self._add("export", {"animation": (self._animate, _FILM_TIP), "worksheet": (self._set_exercise, _SHEET_TIP)})
        commas = ActionSpec(COMMAS, N_("Decimal commas in tables"), set_commas, "", _COMMAS_TIP, False)
        context.actions.add("export", [commas])
        self._add("copy", dict.fromkeys(_FIGURES, (self._copy_figure, _IMAGE_TIP)))
        texts = dict.fromkeys(_TABLES, (self._copy_table, _TEXT_TIP))
        self._add("copy", texts | {"formula": (self._copy_formula, _TEXT_TIP)})
        context.view_state.changed.connect(self._enable)
        context.screens.switched.connect(self._offer_screen)
        self._enable()
        self.refresh()

    def refresh(self) -> None:
        self.context.actions[COMMAS].setChecked(uses_commas())

    def _add(self, menu: str, items: dict[str, tuple[Callable[[str, Scene], None], str]]) -> None:
        entries = {
            what: ActionSpec(
                name := f"{menu}_{what}", _TITLES[what], partial(self._do, do, what), _KEYS.get(name, ""), tip
            )
            for what, (do, tip) in items.items()
        }
        self.context.actions.add(menu, entries.values())
        self._own |= {self.context.actions[entry.name]: what for what, entry in entries.items()}

    def _enable(self) -> None:
        snapshot = self.context.view_state.snapshot if self.context.screens.is_learning else None
        for action, what in self._own.items():
            action.setEnabled(snapshot is not None and (what != "history" or snapshot.history.watched is not None))

    def _offer_screen(self) -> None:
        """A screen that has figures of its own offers them in place of the learner's."""
        while self._offered:
            (action := self._offered.pop()).setVisible(False)
            action.deleteLater()
        figures = self.context.screens.current.figures()
        for action in self._own:
            action.setVisible(not figures)
        self._enable()
        for name, do in (("export", self._export_drawing), ("copy", self._copy_drawing)):
            for title, draw in figures.items():
                self._offered.append(self.context.actions.menus[name].addAction(menu_text(title)))
                self._offered[-1].triggered.connect(partial(_hand_over, do, title, draw))

    def _do(self, do: Callable[[str, Scene], None], what: str) -> None:
        try:
            if (scene := self.context.view_state.scene) is not None:
                do(what, scene)
        except InputError as error:
            self.context.banner.refuse(str(error))

    def _ask_where(self, name: str, formats: tuple[str, ...], write: Callable[[Path], None]) -> None:
        kinds = {kind: _FORMATS[kind] for kind in formats}
        suggested = Path(re.sub(r"\W+", "-", name.lower()).strip("-") + kinds[formats[0]])
        choose_destination(self.context.banner, tr("Export"), kinds, suggested, write)

    def _export_figure(self, what: str, scene: Scene) -> None:
        self._export_drawing(_name(what, scene), self._drawing(what, scene))

    def _export_drawing(self, name: str, drawing: "Drawing") -> None:
        self._ask_where(name, ("PDF", "SVG", "PNG"), partial(self.exporter.figure, drawing))

    def _export_table(self, what: str, scene: Scene) -> None:
        def ask(rows: Rows) -> None:
            write = partial(self.exporter.table, rows, table_language())
            self._ask_where(_name(what, scene), ("CSV", "LaTeX"), write)

        self.context.session.ask(partial(_rows, what), ask)

    def _animate(self, what: str, scene: Scene) -> None:
        def prepare(simulation: "Simulation") -> "Animation":
            from app.export.animation import Animation

            return Animation(simulation, scene.view)

        def ask(animation: "Animation") -> None:
            self._ask_where(_name(what, scene), ("GIF",), partial(self.exporter.animation, animation))

        self.context.session.ask(prepare, ask)

    def _set_exercise(self, what: str, scene: Scene) -> None:
        settings = scene.snapshot.settings

        def make() -> "Exercise":
            from engine.homework.worksheet import make_exercise

            return make_exercise(scene.world, {"algorithm": settings.algorithm, "seed": settings.seed})

        def ask(exercise: "Exercise") -> None:
            self._ask_where(
                f"{_name(what, scene)} {settings.seed}", ("PDF",), partial(self.exporter.worksheet, exercise)
            )

        self.exporter.aside(make, ask)

    def _copy_figure(self, what: str, scene: Scene) -> None:
        self._copy_drawing(tr(_TITLES[what]), self._drawing(what, scene))

    def _copy_drawing(self, title: str, drawing: "Drawing") -> None:
        from app.export.formats import image

        def paste_up(picture: QImage) -> None:
            QGuiApplication.clipboard().setImage(picture)
            self.context.banner.inform_briefly(tr("Copied as an image: {what}.", what=title))

        self.exporter.aside(partial(image, *drawing), paste_up)

    def _copy_table(self, what: str, _: Scene) -> None:
        def spell(rows: Rows) -> None:
            from engine.tables.spreadsheet import csv_text

            self.exporter.aside(partial(csv_text, rows, table_language(), tabs=True), partial(self._copy_text, what))

        self.context.session.ask(partial(_rows, what), spell)

    def _copy_formula(self, what: str, scene: Scene) -> None:
        self._copy_text(what, "\n".join(map(plain, formula_lines(scene.snapshot))))

    def _copy_text(self, what: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.context.banner.inform_briefly(tr("Copied as text: {what}.", what=tr(_TITLES[what])))

    def _drawing(self, what: str, scene: Scene) -> "Drawing":
        from app.export.drawings import board_drawing, curve_drawing, plots_drawing

        if what == "curve":
            return curve_drawing(scene.snapshot)
        if what == "error":
            if (errors := self.context.learn.series("error")) is None:
                raise InputError(tr("Open the Error tab beside the board first: its curve is worked out there."))
            return plots_drawing([errors])
        if what == "history" and (series := value_series(scene, self.context.view_state.asking)):
            return plots_drawing([series])
        return board_drawing(replace(scene, selected=None, with_agent=what == "board"))


def _hand_over(do: Callable[[str, "Drawing"], None], title: str, draw: Callable[[], "Drawing"]) -> None:
    do(title, draw())


def _rows(what: str, simulation: "Simulation") -> Generator[float | None, None, Rows]:
    """On the run's own thread. The rows are spelled out later, from copies."""
    from engine.tables.export import update_rows
    from engine.tables.q_table import q_rows
    from engine.timeline.update_log import gather_steps

    if what == "q":
        return q_rows(simulation.snapshot(whole=True))
    updates: list[StepRecord] = []
    yield from gather_steps(simulation.timeline, updates)
    if not updates:
        raise InputError(tr("There are no updates yet. The log starts again when the world is changed."))
    return update_rows(updates, simulation.world)


def _name(what: str, scene: Scene) -> str:
    return f"{scene.world.title[:40]} {tr(_TITLES[what])}"
