"""The curves of many seeds, or a parameter study, with the choice of what to plot and a status line."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from app.board.chart import Chart, paint_chart
from app.board.drawing import Paint
from app.compare import figure
from app.compare.controller import CompareController
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import CountBox
from app.widgets.buttons import button
from app.widgets.inputs import Choice
from app.widgets.labels import FitLabel
from app.widgets.layout import column, container, row
from engine.compare.experiment import MAX_SEEDS
from engine.compare.plan import AXES
from engine.compare.results import MEASURES
from engine.i18n import N_, count, tr
from engine.settings import SETTINGS


class ChartView(QWidget):
    """A widget that paints a `Chart`."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.setObjectName("compare_chart")
        set_texts(self, name=N_("Curves of many seeds"))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(theme.current().paper))
            self.picture(quick=True)(painter, QRectF(self.rect()))

    def picture(self, quick: bool = False) -> Paint:
        """A function that paints the current chart. `quick` trades quality for speed."""
        if self.chart is None:
            return lambda painter, rect: None
        return partial(paint_chart, chart=replace(self.chart, quick=quick))


class Curves(QWidget):
    """The chart, the controls above it, and the status of the seeds."""

    def __init__(self, controller: CompareController) -> None:
        super().__init__()
        self.controller = controller
        self.seeds = controller.seeds
        self._drawn: object = None
        self.view = ChartView()
        self.status = FitLabel(0.95, lines=3)
        tip = N_("Run the seeds again, to the end.")
        self.run_again = set_texts(button(stretches=False), N_("Run again"), tip)
        self.run_again.clicked.connect(self._run_again)
        self.choices = self._choices()
        self.status_row = container(row((self.status, 1), self.run_again))  # for the screen to place
        self.setLayout(column(self.choices, (self.view, 1), spacing=2))
        self.measure.setObjectName("compare_measure")
        self.axis.setObjectName("compare_axis")
        self.seed_count.setObjectName("compare_seed_count")
        self.episodes.setObjectName("compare_episodes")
        self.status.setObjectName("compare_status")
        self.run_again.setObjectName("compare_again")
        self.seeds.changed.connect(self._update_view)
        self.refresh()

    def _choices(self) -> QWidget:
        tip = N_("An episode's return (not discounted), its length, or how far the values are from the true ones.")
        titles = {name: figure.TITLES[measure] for name, measure in MEASURES.items()}
        self.measure = set_texts(Choice(titles), tip=tip, name=N_("Measure"))
        self.measure.picked.connect(self._pick_measure)
        tip = N_("Plot by episode; or study a setting, with the mean of all the episodes at each of its values.")
        titles = {"": N_("Episode")} | {name: setting.label for name, setting in SETTINGS.items() if name in AXES}
        self.axis = set_texts(Choice(titles), tip=tip, name=N_("Along the axis"))
        self.axis.picked.connect(self._pick_axis)
        tip = N_("How many runs of each set-up the means are taken over.")
        self.seed_count = set_texts(CountBox(1, MAX_SEEDS, ems=4.6), tip=tip, name=N_("seeds"))
        tip = N_("How many episodes each of those runs has.")
        self.episodes = set_texts(CountBox(1, 10**9, ems=4.6), tip=tip, name=N_("episodes"))
        for box in (self.seed_count, self.episodes):
            box.valueChanged.connect(self._set_counts)
        by = set_texts(QLabel(), N_("by"))
        seeds = set_texts(QLabel(), N_("seeds"))
        episodes = set_texts(QLabel(), N_("episodes"))
        return container(row(self.measure, by, self.axis, None, self.seed_count, seeds, self.episodes, episodes))

    def show_plan(self) -> None:
        """Set the controls from the current plan."""
        plan = self.controller.plan
        self.measure.show_value(plan.measure.name.lower())
        self.axis.show_value(plan.studied)
        self.seed_count.show_value(plan.seeds)
        self.episodes.show_value(plan.episodes)

    def refresh(self) -> None:
        """Redraw in the current theme and language."""
        self._drawn = None
        self.show_plan()
        self._update_view()

    def _update_view(self) -> None:
        shown = self.seeds.shown
        drawn = shown and (shown.plan, [(runs.seeds, runs.problem) for runs in shown.comparison.runs])
        if drawn != self._drawn:
            self._drawn = drawn
            self.view.chart = None
            if shown:
                plan = shown.plan
                self.view.chart = figure.chart_of(shown.comparison, plan.measure, plan.studied, lettered=True)
            self.view.update()
        self.status.show_text(self._status())
        self.run_again.setVisible(self.seeds.plan is not None and not (self.seeds.working or self.seeds.finished))

    def _status(self) -> str:
        seeds = self.seeds
        comparison = self.seeds.comparison
        plan = self.controller.plan
        if seeds.working_long:
            if comparison is None or comparison.compiling:
                return tr("Getting ready. An algorithm is compiled the first time that it is used.")
            if not any(runs.seeds for runs in comparison.runs):
                return tr("No run has finished yet: its episodes are very long. Stop ends it.")
            return tr("Running the seeds: {share}% done.", share=int(100 * comparison.share))
        if not (seeds.working or seeds.finished or seeds.plan is None):
            return tr("Stopped before all the seeds were done.")
        if comparison:
            for label, runs in zip(comparison.labels, comparison.runs, strict=True):
                if runs.problem:
                    return f"⚠ {label}. {runs.problem}"
        if plan.studied and not any(setup.uses(plan.studied) for setup in plan.setups):
            return tr("{name} has no effect on these set-ups.", name=tr(SETTINGS[plan.studied].label))
        if plan.world.max_steps is not None:
            return tr("Each episode is cut off at step {count}.", count=count(plan.world.max_steps))
        return ""

    def _pick_measure(self, name: str) -> None:
        self.controller.change_plan(measure=MEASURES[name])

    def _pick_axis(self, name: str) -> None:
        self.controller.change_plan(studied=name, values=AXES.get(name, ()))

    def _set_counts(self) -> None:
        self.controller.change_plan(seeds=self.seed_count.value(), episodes=self.episodes.value())

    def _run_again(self) -> None:
        self.controller.change_plan()
