"""Episode and Step, Action and Next action, and how long the policy has been unchanged."""

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.labels import FitLabel
from engine.core.mdp import World
from engine.core.moves import ARROWS
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import action_word
from engine.i18n import N_, count, tr, trn
from engine.process.snapshot import Snapshot

_NONE = "–"
_WIDTHS = (10, 12, 9, 14)  # of the four counters, relative to one another


class Counters(QWidget):
    """The counters of a run. A planner shows sweeps and backups in place of episodes and steps."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.titles = [FitLabel(theme.SMALL, faint=True) for _ in range(4)]
        self.episode = FitLabel(theme.TITLE, bold=True)
        self.step = FitLabel(theme.TITLE, bold=True)
        self.action = FitLabel(theme.LARGE, bold=True)
        self.next_action = FitLabel(theme.LARGE, bold=True)
        grid = QGridLayout(self)
        self._grid = grid
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(theme.PADDING)
        grid.setVerticalSpacing(0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        values = {
            "episode_count": self.episode,
            "step_count": self.step,
            "action": self.action,
            "next_action": self.next_action,
        }
        for index, (name, value) in enumerate(values.items()):
            value.setObjectName(name)
            value.show_text("0" if index < 2 else _NONE)
        self.arrange(large=False)
        view_state.changed.connect(self.refresh)
        self.refresh()

    def arrange(self, large: bool) -> None:
        """Set the four in one row, or larger in two."""
        widths = (1, 1) if large else _WIDTHS
        values = (self.episode, self.step, self.action, self.next_action)
        for index, (title, value) in enumerate(zip(self.titles, values, strict=True)):
            line, place = divmod(index, len(widths))
            self._grid.addWidget(title, 3 * line, place)
            self._grid.addWidget(value, 3 * line + 1, place)
            self._grid.setColumnStretch(index, widths[index] if index < len(widths) else 0)
        self._grid.setRowMinimumHeight(2, theme.GAP if large else 0)
        for label in (self.episode, self.step):
            label.ems = theme.DISPLAY if large else theme.TITLE
            label.refresh()

    def refresh(self) -> None:
        """Show the counts of the present snapshot."""
        snapshot = self.view_state.snapshot
        planning = snapshot is not None and snapshot.settings.rule.plans
        if planning:
            titles = [tr("Sweep"), tr("Backups"), tr("Last"), tr("Next")]
        else:
            titles = [tr("Episode"), tr("Step"), tr("Action"), tr("Next action")]
        by_state = planning
        if snapshot is not None and not snapshot.world.has_actions:
            titles[2:] = [tr("Last"), tr("Next")]
            by_state = True
        for label, title in zip(self.titles, titles, strict=True):
            label.show_text(title)
        if snapshot is None:
            return
        self.episode.show_text(count(snapshot.episode))
        self.step.show_text(count(snapshot.steps))
        state = None
        action = None
        if snapshot.planning:
            state = snapshot.planning.last_state
            if snapshot.planning.backup:
                action = snapshot.planning.backup.action
        elif snapshot.last_step:
            state = snapshot.last_step.state
            action = snapshot.last_step.action
        self.action.show_text(_action_text(snapshot.world, state, action, with_state=by_state))
        drawn = self.view_state.stage == Stage.UPDATE or (
            self.view_state.stage >= Stage.LOOK_AHEAD and snapshot.settings.rule.needs_next_action
        )
        next_action = None
        if drawn:
            next_action = snapshot.action
        self.next_action.show_text(_action_text(snapshot.world, snapshot.state, next_action, with_state=by_state))


class Unchanged(FitLabel):
    """For how many episodes a learner's policy has been the same."""

    def __init__(self, view_state: ViewState) -> None:
        self.view_state = view_state
        super().__init__(theme.SMALL, faint=True)
        self.setObjectName("unchanged")
        set_texts(self, tip=N_("A policy that no longer changes need not be the best one."))
        view_state.changed.connect(self._follow)

    def refresh(self) -> None:
        super().refresh()
        self._follow()

    def _follow(self) -> None:
        snapshot = self.view_state.snapshot
        if snapshot is not None and snapshot.episodes > 0 and _learns_a_policy(snapshot) and snapshot.is_by_state:
            self.show_text(_unchanged(snapshot))
        else:
            self.show_text("")
        if self.parentWidget() is not None:
            self.setVisible(snapshot is None or snapshot.settings.tracks_stability)


def _learns_a_policy(snapshot: Snapshot) -> bool:
    settings = snapshot.settings
    return snapshot.world.has_actions and settings.tracks_stability and not (settings.rule.plans or settings.predicts)


def _action_text(world: World, state: int | None, action: int | None, with_state: bool) -> str:
    if state is None or action is None or not world.has_actions:
        if with_state and state is not None:
            return world.state_label(state)
        return _NONE
    word = action_word(world, state, action)
    arrow = ARROWS.get(world.move_name(state, action))
    if with_state:
        return f"{world.state_label(state)} {arrow or word}"
    if arrow:
        return f"{arrow} {word}"
    return word


def _unchanged(snapshot: Snapshot) -> str:
    if snapshot.stable_for == 0:
        return tr("The policy is still changing")
    return trn("Policy unchanged for {count} episode", "Policy unchanged for {count} episodes", snapshot.stable_for)
