"""The timeline: scrub to any step, go back to the branch that was left, and see long work's progress."""

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QWidget

from app.control.playback import Playback
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.boxes import CountBox
from app.widgets.buttons import Button, Look
from app.widgets.inputs import Slider
from app.widgets.labels import FitLabel
from app.widgets.layout import container, row
from engine.i18n import N_, count, tr
from engine.native.activity import compiling

_NOTCHES = 1_000_000  # a slider holds no more than 32 bits, so a long run's is coarser than its steps


class TimelineBar(QWidget):
    """A slider over the run's steps, with the progress of long work.

    The slider and the buttons for `going_back` are shown once there is a step to go back from.
    """

    def __init__(self, playback: Playback, actions: Actions, going_back: QWidget) -> None:
        super().__init__()
        self.going_back = going_back
        self.playback = playback
        self.view_state = playback.view_state
        self._end = 0
        self._has_edits = False
        self._long_work = False
        tip = N_("Drag to any earlier step. Going on repeats the same history; a change there starts a branch.")
        self.slider = set_texts(Slider(0), tip=tip, name=N_("Timeline"))
        self.slider.setObjectName("timeline")
        self.slider.valueChanged.connect(self._scrub)
        self.box = set_texts(CountBox(0, 0, ems=8.5), tip=N_("Type a step to go to it."), name=N_("Go to step"))
        self.box.setObjectName("go_to_step")
        self.box.valueChanged.connect(self._go)
        self.total = QLabel()
        self.total.setProperty("faint", True)
        self.go_to_label = set_texts(QLabel(), N_("Go to step"))
        self.go_to = container(row((self.box, 1), self.total))  # for the transport's popup
        self.status = FitLabel(theme.SMALL, faint=True)
        self.progress = set_texts(QProgressBar(textVisible=False), name=N_("Progress"))
        self.other_branch = Button(actions["other_branch"], Look.ITEM, icon="undo-2")
        self.other_branch.ems = theme.SMALL
        layout = row((self.slider, 10), (self.status, 10), (self.progress, 3), self.other_branch, spacing=theme.GAP)
        layout.insertWidget(0, going_back)
        self._row = layout
        self.status.setIndent(theme.TIGHT)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # the buttons set the least width
        self._busy_timer = QTimer(self, interval=200)
        self._busy_timer.timeout.connect(self._show_long_work)
        self.view_state.changed.connect(self.refresh)
        self.view_state.session.busy_changed.connect(self._busy_changed)
        self._show_work()
        self._busy_changed()
        self.refresh()

    def hold_going_back(self) -> None:
        """Put Reset and Back before the slider again, after the transport has had them."""
        self._row.insertWidget(0, self.going_back)
        self._show_work()

    def refresh(self) -> None:
        """Show the present step and the length of the run."""
        snapshot = self.view_state.snapshot
        self.setFixedHeight(theme.em(1.9))
        self.other_branch.setVisible(snapshot is not None and snapshot.history.left is not None)
        if snapshot is not None and self.view_state.session.up_to_date:
            self._end = end = snapshot.history.end
            self._has_edits = bool(snapshot.history.edits)
            notches = min(end, _NOTCHES)
            self.slider.show_value(snapshot.steps * notches // max(1, end), notches)
            with QSignalBlocker(self.box):
                self.box.setMaximum(end)
                self.box.show_value(snapshot.steps)
            self.total.setText("/ " + count(end))
        self._show_work()

    def _scrub(self, notch: int) -> None:
        self.playback.seek(notch * self._end // max(1, self.slider.maximum()))

    def _go(self) -> None:
        self.playback.seek(self.box.value())

    def _busy_changed(self) -> None:
        if not self.view_state.session.busy:
            self._busy_timer.stop()
            self._long_work = False
            self._show_work()
        elif not self._busy_timer.isActive():
            self._busy_timer.start()

    def _show_long_work(self) -> None:
        self._long_work = True
        self._show_work()

    def _show_work(self) -> None:
        session = self.view_state.session
        waiting = self._long_work
        preparing = waiting and (compiling.is_set() or session.snapshot is None)
        if preparing and compiling.is_set():
            self.status.show_text(tr("Compiling for this computer; only the first time…"))
        elif preparing:
            self.status.show_text(tr("Starting…"))
        else:
            self.status.show_text(tr("Every step is kept here, so that you can go back to it."))
        has_steps = self._end > 0
        self.status.setVisible(preparing or not has_steps)
        self.slider.setVisible(has_steps and not preparing)
        if self.going_back.parent() is self:
            self.going_back.setVisible(has_steps or self._has_edits)
        self.progress.setVisible(waiting)
        self.progress.setMaximum(0 if session.progress is None else 1000)
        self.progress.setValue(round(1000 * (session.progress or 0)))
