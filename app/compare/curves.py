"""The curves of many seeds, or a parameter study, with the choice of what to plot and a status line."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLabel

from app.board.charts import comparison_chart
from app.board.charts.chart import Chart, paint_chart
from app.board.drawing import Paint
from app.compare.controller import CompareController
from app.panels.plot import Plot
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import CountBox
from app.widgets.buttons import button, quiet_button
from app.widgets.card import Card
from app.widgets.choosers import GroupedChoice
from app.widgets.inputs import Choice, Popup
from app.widgets.labels import FitLabel
from app.widgets.layout import column, row
from engine.compare.experiment import MAX_SEEDS
from engine.compare.plan import AXES
from engine.compare.results import MEASURES
from engine.i18n import N_, count, tr, trn
from engine.settings import SETTINGS


class Curves(Card):
    """The chart under the choice of its measure. The experiment's size and axis are one click away."""

    def __init__(self, controller: CompareController) -> None:
        layout = column(spacing=0)
        super().__init__(layout, padding=theme.TIGHT)
        self.controller = controller
        self.seeds = controller.seeds
        self._drawn: object = None
        self._chart = Chart([])
        self.view = set_texts(Plot(), name=N_("Curves of many seeds"))
        tip = N_("What is measured in each episode, and then averaged over the seeds.")
        titles = {name: comparison_chart.TITLES[measure] for name, measure in MEASURES.items()}
        self.measure = set_texts(GroupedChoice({N_("Measure"): titles}), tip=tip, name=N_("Measure"))
        self.measure.setProperty("quiet", True)
        tip = N_("How many seeds and episodes are run, and what lies along the axis.")
        self.experiment = set_texts(quiet_button(), tip=tip, name=N_("Experiment"))
        self.experiment.drops = True
        self.experiment.ems = theme.SMALL
        self._build_popup()
        self.status = FitLabel(theme.SMALL, lines=2, faint=True)
        tip = N_("Run the seeds again, to the end.")
        self.run_again = set_texts(button(stretches=False), N_("Run again"), tip)
        header = row(self.measure, (self.status, 1), self.run_again, self.experiment, spacing=theme.GAP)
        layout.addLayout(column(header, (self.view, 1), spacing=0))
        self.view.setObjectName("compare_chart")
        self.measure.setObjectName("compare_measure")
        self.experiment.setObjectName("compare_experiment")
        self.status.setObjectName("compare_status")
        self.run_again.setObjectName("compare_again")
        self.measure.picked.connect(self._pick_measure)
        self.experiment.clicked.connect(lambda: self.popup.open_by(self.experiment))
        self.run_again.clicked.connect(self._run_again)
        self.seeds.changed.connect(self._update_view)
        self.refresh()

    def _build_popup(self) -> None:
        tip = N_("Plot by episode; or study a setting, with the mean of all the episodes at each of its values.")
        titles = {"": N_("Episode")} | {name: setting.label for name, setting in SETTINGS.items() if name in AXES}
        self.axis = set_texts(Choice(titles), tip=tip, name=N_("Along the axis"))
        tip = N_("How many runs of each set-up the means are taken over.")
        self.seed_count = set_texts(CountBox(1, MAX_SEEDS, ems=7), tip=tip, name=N_("Seeds"))
        tip = N_("How many episodes each of those runs has.")
        self.episodes = set_texts(CountBox(1, 10**9, ems=7), tip=tip, name=N_("Episodes"))
        form = QFormLayout()
        form.setSpacing(theme.GAP)
        form.addRow(set_texts(QLabel(), N_("Seeds")), self.seed_count)
        form.addRow(set_texts(QLabel(), N_("Episodes")), self.episodes)
        form.addRow(set_texts(QLabel(), N_("Along the axis")), self.axis)
        self.popup = Popup(self, column(form, margin=theme.PADDING))
        self.axis.setObjectName("compare_axis")
        self.seed_count.setObjectName("compare_seed_count")
        self.episodes.setObjectName("compare_episodes")
        self.axis.picked.connect(self._pick_axis)
        for box in (self.seed_count, self.episodes):
            box.valueChanged.connect(self._set_counts)

    def picture(self) -> Paint:
        """A function that paints the present chart, with all its titles, for an export."""
        return partial(paint_chart, chart=self._chart)

    def show_plan(self) -> None:
        """Set the controls from the current plan."""
        plan = self.controller.plan
        self.measure.show_value(plan.measure.name.lower())
        self.axis.show_value(plan.studied)
        self.seed_count.show_value(plan.seeds)
        self.episodes.show_value(plan.episodes)
        seeds = trn("{count} seed", "{count} seeds", plan.seeds)
        episodes = trn("{count} episode", "{count} episodes", plan.episodes)
        self.experiment.setText(f"{seeds} × {episodes}")

    def refresh(self) -> None:
        """Redraw in the current theme and language."""
        self._drawn = ()
        self.measure.setFont(theme.font(theme.em(theme.LARGE), bold=True))
        self.show_plan()
        self._update_view()

    def _update_view(self) -> None:
        shown = self.seeds.shown
        drawn = shown and (shown.plan, [(runs.seeds, runs.problem) for runs in shown.comparison.runs])
        if drawn != self._drawn:
            self._drawn = drawn
            self._chart = Chart([])
            if shown:
                plan = shown.plan
                self._chart = comparison_chart.chart_of(shown.comparison, plan.measure, plan.studied, lettered=True)
            self.view.show_chart(self._chart)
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
