"""What the plots show, for the window and for exports alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.board.charts.chart import Chart, ChartLine
from app.board.scene import Scene
from app.style import theme
from engine.algorithms.registry import LEARNERS
from engine.commands import ChangeWorld, Configure, Improve
from engine.core.mdp import Floats
from engine.core.records import Evaluation
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign, probability_sign
from engine.i18n import count, tr
from engine.process.snapshot import Snapshot

_SKILL_BY_COLUMN: dict[str, Callable[[Evaluation], float]] = {
    "returns": lambda evaluation: evaluation.mean_return,
    "steps": lambda evaluation: evaluation.mean_steps,
    "score": lambda evaluation: evaluation.mean_score,
    "terminations": lambda evaluation: 1 - evaluation.cut_off / evaluation.episodes,
}


class Series(NamedTuple):
    """The data and titles of one plot."""

    title: str
    x_title: str
    x: Floats
    y: Floats
    level: tuple[str, float] | None = None  # a named value to rule across
    spans: tuple[float, ...] = ()  # values that the axis takes in, whatever the data
    smooth: bool = False  # it is by episode, and is averaged where it is noisy
    skill: tuple[Floats, Floats] | None = None  # x and y of the same measure without exploring
    by_episode: bool = True  # otherwise the marks of changes, which count episodes, are left out

    def chart(self, marks: Sequence[float] = (), shade: str | None = None) -> Chart:
        """The series as a chart, with dashed lines at the x of `marks`."""
        line = ChartLine("", np.asarray(self.x, float), np.asarray(self.y, float), shade=shade)
        lines = [line]
        if self.skill is not None:
            lines = [
                ChartLine(tr("without exploring"), *self.skill, shade=shade or theme.current().accent, sparse=True),
                replace(line, name=tr("while learning"), shade=theme.current().faint),
            ]
        if not self.by_episode:
            marks = ()
        levels = []
        if self.level:
            levels.append(self.level)
        return Chart(
            lines, self.x_title, title=self.title, marks=marks, levels=levels, spans=self.spans, smooth=self.smooth
        )


def learning_series(snapshot: Snapshot) -> list[Series]:
    """The learning curves of a run: a planner has one, and a network also its loss."""
    if planning := snapshot.planning:
        return [Series(tr("Largest change in each sweep"), tr("Sweep"), planning.sweeps, planning.changes)]
    curve = snapshot.curve
    assert curve is not None
    mean = ""
    if curve.bucket > 1 and not snapshot.history.skill:
        mean = " " + tr("(means of {count})", count=count(curve.bucket))
    series: list[Series] = []
    for measure in snapshot.world.measures:
        title = tr(measure.title)
        if not series:
            title += mean
        values = getattr(curve, measure.column)
        made = Series(title, tr("Episode"), curve.episode, values, spans=measure.axis_includes, smooth=True)
        series.append(_with_skill(made, snapshot, measure.column))
    if snapshot.memory and (loss := LEARNERS[snapshot.settings.algorithm].loss_curve(snapshot.memory)):
        series.append(Series(tr("Loss by update"), tr("Update"), *loss, spans=(0,), by_episode=False))
    return series


def _with_skill(series: Series, snapshot: Snapshot, column: str) -> Series:
    """Add the measure without exploring, if the run has it. The axis takes in what it reached when it did not loop."""
    points = snapshot.history.skill
    if not points or column not in _SKILL_BY_COLUMN:
        return series
    if snapshot.world.axes and snapshot.settings.epsilon == 0 and snapshot.settings.uses("epsilon"):
        return series  # which is then without exploring already
    episodes = np.array([point.episodes for point in points], float)
    values = np.array([_SKILL_BY_COLUMN[column](point.evaluation) for point in points])
    in_range = [
        value
        for point, value in zip(points, values.tolist(), strict=True)
        if point.episodes > snapshot.episodes / 10 and not point.evaluation.may_be_endless(snapshot.world)
    ]
    return series._replace(skill=(episodes, values), spans=(*series.spans, *in_range))


def change_marks(snapshot: Snapshot) -> list[float]:
    """Where, among the episodes, the settings, the policy or the world were changed."""
    marked = (Configure, Improve, ChangeWorld)
    edits = snapshot.history.edits
    return sorted(
        {edit.episodes + 0.5 for edit in edits if 0 < edit.step <= snapshot.steps and isinstance(edit.edit, marked)}
    )[-100:]


def value_series(scene: Scene, asking: bool = False) -> Series | None:
    """The history of the watched value, if any. The target is left out while the class is `asking`."""
    snapshot = scene.snapshot
    update = None
    if snapshot.last_step and snapshot.last_step.update and snapshot.last_step.update.gradient is None:
        update = snapshot.last_step.update
    if (watched := snapshot.history.watched) is None:
        return None
    state, action = divmod(watched.entry, scene.world.n_actions)
    on_v = snapshot.settings.shows_v
    level = None
    if scene.truth is not None and snapshot.states is None:
        level = tr("truth"), float(scene.truth.values[state] if on_v else scene.truth.q[state, action])
    elif update and update.state == state and (on_v or update.action == action) and not asking:
        level = tr("target"), update.target
    shown = slice(None)
    if scene.stage != Stage.UPDATE:
        shown = slice(-1)  # the last point would give the answer away
    if watched.of_policy:
        title = tr("{name} by step", name=probability_sign(scene.world, state, action))
        return Series(title, tr("Step"), watched.steps[shown], watched.values[shown], spans=(0.0, 1.0))
    title = tr("{name} by step", name=entry_sign(scene.world, state, action, on_v))
    return Series(title, tr("Step"), watched.steps[shown], watched.values[shown], level)
