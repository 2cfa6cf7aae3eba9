"""The live learning curve, and the history of one value."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from app import theme
from app.panels.labels import column, on_paper
from app.panels.plot import Plot
from app.showing import Showing
from app.wording import say
from engine.commands import ChangeWorld, Configure, Improve
from engine.cycle import Stage
from engine.explain import entry_sign
from engine.snapshot import Snapshot
from engine.words import count, phrase, tr
from engine.worlds.cat_and_mouse import ChaseWorld


class Throttle(QTimer):
    """Redraws a plot a moment after the board, and a dozen times a second at most, so that it never delays a step."""

    def __init__(self, parent: QObject, redraw: Callable[[], None]) -> None:
        super().__init__(parent, singleShot=True, interval=70)
        self.timeout.connect(redraw)

    def poke(self) -> None:
        if not self.isActive():
            self.start()


class Curves(QWidget):
    def __init__(self, showing: Showing) -> None:
        super().__init__()
        self.showing, self.above, self.below = showing, Plot(), Plot()
        self.setLayout(column(self.above, self.below, spacing=0))
        say(self, tip=phrase("Each episode's result. A dashed line marks a change of settings, policy or world."))
        self._throttle = Throttle(self, self.redraw)
        showing.changed.connect(self._throttle.poke)

    def refresh(self) -> None:
        self._throttle.poke()

    def redraw(self) -> None:
        snapshot, look = self.showing.snapshot, theme.current()
        if snapshot is None:
            return
        self.below.setVisible(snapshot.curve is not None)
        marks = _marks(snapshot)
        if (curve := snapshot.curve) is None:
            planning = snapshot.planning
            self.above.draw(tr("Largest change in each sweep"), planning.sweeps, planning.changes, look.accent, marks)
            return
        mean = " " + tr("(means of {count})", count=count(curve.bucket)) if curve.bucket > 1 else ""
        series = [(tr("Return by episode"), curve.returns), (tr("Steps by episode"), curve.steps)]
        if isinstance(snapshot.world, ChaseWorld):
            series = [(tr("Cheese by game"), curve.score), (tr("Share of captures"), curve.terminations)]
        self.above.draw(series[0][0] + mean, curve.episode, series[0][1], look.accent, marks)
        self.below.draw(series[1][0], curve.episode, series[1][1], look.ink, marks)


def _marks(snapshot: Snapshot) -> list[float]:
    marked = (Configure, Improve, ChangeWorld)
    edits = snapshot.history.edits
    return sorted(
        {edit.episodes + 0.5 for edit in edits if 0 < edit.step <= snapshot.steps and isinstance(edit.edit, marked)}
    )[-100:]


class ValueHistory(QStackedWidget):
    def __init__(self, showing: Showing) -> None:
        super().__init__()
        self.showing, self.plot = showing, Plot()
        self.hint = say(QLabel(wordWrap=True, margin=12), phrase("Click a value on the board to plot its history."))
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.hint)
        self.addWidget(self.plot)
        on_paper(self)
        self._throttle = Throttle(self, self.redraw)
        showing.changed.connect(self._throttle.poke)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def redraw(self) -> None:
        scene = self.showing.scene
        watched = scene.snapshot.history.watched if scene else None
        self.setCurrentWidget(self.plot if watched else self.hint)
        if scene is None or watched is None or not self.isVisible():
            return
        snapshot, (state, action) = scene.snapshot, divmod(watched.entry, scene.world.width)
        on_v, update = snapshot.settings.rule.predicts, snapshot.update
        name, level = entry_sign(scene.world, state, action, on_v), None
        title = tr("{name} by step", name=name)
        if scene.truth is not None and snapshot.states is None:
            level, title = (
                scene.truth.values[state] if on_v else scene.truth.q[state, action],
                title + "   ┅ " + tr("truth"),
            )
        elif (
            update
            and (update.state, update.action) == (state, action)
            and update.target is not None
            and not self.showing.asking
        ):
            level, title = update.target, title + "   ┅ " + tr("target")
        shown = np.s_[: None if scene.stage == Stage.UPDATE else -1]  # the last point would give the answer away
        self.plot.draw(title, watched.steps[shown], watched.values[shown], theme.current().roles["old"], level=level)
