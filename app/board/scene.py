"""What the board draws: a snapshot, and the way that it is being looked at."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.base.algorithm import Marks
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.round_numbers import round_above
from engine.explain.views import VIEWS
from engine.formula.pseudo_code import Stage
from engine.formula.terms import Role
from engine.planning.accuracy import Accuracy
from engine.planning.truth import Truth
from engine.process.snapshot import Snapshot, rows_of

_ERROR_PLACES = 6  # the truth is known no better, and what is left beyond is the arithmetic's dust


class BoardItem(NamedTuple):
    state: int
    action: int | None = None

    def action_in(self, snapshot: Snapshot) -> int | None:
        """The action whose value is meant. A rule that only predicts keeps a state's V under its first action."""
        actions = list(snapshot.world.actions_of(self.state).values())
        return actions[0] if actions and snapshot.settings.rule.learns_v else self.action

    def entry_in(self, snapshot: Snapshot) -> int | None:
        action = self.action_in(snapshot)
        return None if action is None else self.state * snapshot.world.n_actions + action


class TrueValues(NamedTuple):
    """The truth, with the same rows as the snapshot."""

    world: World
    q: Floats
    values: Floats
    best: Ints  # as bits
    wrong: Bools  # where the agent's action is not optimal

    @classmethod
    def of(cls, snapshot: Snapshot, truth: Truth, accuracy: Accuracy | None) -> "TrueValues":
        target = truth.target
        wrong = accuracy.not_optimal if accuracy else np.zeros(len(snapshot.q), bool)
        columns = ((target.q, np.nan), (truth.values_under(snapshot.settings), 0), (target.best_bits, 0))
        q, values, best = (rows_of(snapshot.states, *column) for column in columns)
        return cls(snapshot.world, q, values, best, wrong)


@dataclass(frozen=True, eq=False)
class Scene:
    snapshot: Snapshot
    view: str = "q"
    stage: Stage = Stage.UPDATE
    selected: BoardItem | None = None
    truth: TrueValues | None = None
    glide: float = 1.0
    path: tuple[int, ...] = ()  # states to join with a line
    since: int | None = None  # the step shown before this one; a switch after it is news
    with_agent: bool = True  # and with the marks of its last step
    least_scale: float = 0.0  # lets boards that stand side by side share their colours

    @property
    def world(self) -> World:
        return self.snapshot.world

    @cached_property
    def mode(self) -> str:
        """The view in force: one that needs the truth falls back while there is none."""
        return "q" if VIEWS[self.view].needs_truth and self.truth is None else self.view

    @property
    def by_action(self) -> bool:
        """Whether each action has a number of its own."""
        return self.mode == "visits" or (self.mode not in ("v", "policy") and not self.snapshot.settings.rule.learns_v)

    def q_row(self, row: int) -> list[float]:
        """The numbers of one row's actions."""
        q = self.snapshot.q[row]
        if self.mode == "visits":
            return np.where(np.isnan(q), np.nan, self.snapshot.visits[row]).tolist()
        if self.truth is not None and self.mode in ("truth", "error"):
            return (
                self.truth.q[row] if self.mode == "truth" else (q - self.truth.q[row]).round(_ERROR_PLACES)
            ).tolist()
        return q.tolist()

    @cached_property
    def values(self) -> Floats:
        """The number of each row as a whole."""
        if self.mode == "visits":
            return self._visits.astype(float)
        if self.truth is not None and self.mode in ("truth", "error"):
            return (
                self.truth.values
                if self.mode == "truth"
                else (self.snapshot.values - self.truth.values).round(_ERROR_PLACES)
            )
        return self.snapshot.values

    @cached_property
    def _visits(self) -> Ints:
        return np.einsum("ij->i", self.snapshot.visits)

    @cached_property
    def _blank(self) -> float:
        """What an entry holds before anything has been learned or given."""
        given = self.snapshot.settings.initial_q
        return given if given is not None else self.world.initial_q if isinstance(self.world.initial_q, float) else 0.0

    def untried(self, row: int) -> list[bool]:
        """By action: whether its number is only the starting guess."""
        guess = (self.snapshot.visits[row] == 0) & ((self.snapshot.q[row] == self._blank) | (self.mode == "visits"))
        return (guess & (self.mode not in ("truth", "error"))).tolist()

    @cached_property
    def unvisited(self) -> Bools:
        guess = (self._visits == 0) & ((self.snapshot.values == self._blank) | (self.mode == "visits"))
        return guess & (self.mode not in ("truth", "error"))

    @cached_property
    def scale(self) -> float:
        """The value at the ends of the colour scale: a round number, so that it seldom changes."""
        largest = float(np.abs(self.values).max(initial=0))
        if largest == 0 and self.by_action and len(self.values) <= 2500:
            largest = float(np.abs(np.nan_to_num([self.q_row(row) for row in range(len(self.values))])).max())
        largest = max(largest, self.least_scale)
        return round_above(largest) if 1e-9 < largest < math.inf else 1.0

    def shade(self, values: Any) -> Any:
        """Where values lie on the colour scale, from −1 to 1."""
        if self.mode == "visits":
            return np.log1p(values) / math.log1p(self.scale)
        return np.clip(np.divide(values, self.scale), -1, 1)

    def arrows(self, row: int) -> tuple[int, int]:
        """As bits: the policy's actions, and the greedy ones where a policy table disagrees with them."""
        snapshot = self.snapshot
        best = int((self.truth.best if self.truth and self.mode == "truth" else snapshot.best)[row])
        if snapshot.table is None or self.mode == "truth" or not best:
            return best, 0
        choice = int(snapshot.table.choice[row])
        policy = 1 << choice if choice >= 0 else sum(1 << slot for slot in snapshot.policy_actions(row))
        return policy, 0 if snapshot.settings.rule.learns_v or not policy & ~best else best

    def is_wrong(self, row: int) -> bool:
        return self.truth is not None and self.mode in ("policy", "error") and bool(self.truth.wrong[row])

    @cached_property
    def journey(self) -> tuple[int, int] | None:
        """The states that the agent is drawn between."""
        snapshot = self.snapshot
        step = self.snapshot.last_step
        if snapshot.position is None or snapshot.state is None or not self.with_agent:
            return None
        if step is None or not snapshot.trail:
            return snapshot.state, snapshot.state
        stays = self.stage == Stage.CHOOSE or step.next_state == self.world.end
        return step.state, step.state if stays else step.next_state

    @property
    def next_start(self) -> int | None:
        """Where the next episode begins, while the agent still stands where the last one ended."""
        waits = self.journey and self.stage == Stage.UPDATE and self.journey[1] != self.snapshot.state
        return self.snapshot.state if waits else None

    @cached_property
    def marks(self) -> dict[BoardItem, Role]:
        """The places of the formula's terms."""
        step = self.snapshot.last_step
        backup = self.snapshot.planning and self.snapshot.planning.backup
        if not self.with_agent or self.mode in ("truth", "visits"):
            return {}
        if backup and self.selected:  # the panel is then about the selection
            return {}
        if backup:
            read = {
                BoardItem(term.next_state): Role.NEXT_VALUE
                for term in backup.terms
                if term.next_state != self.world.end
            }
            return read | {BoardItem(backup.state, backup.action): Role.OLD}
        if self.snapshot.planning and (judged := self.snapshot.planning.improved_state) is not None:
            switched = {BoardItem(state): Role.POLICY for state in self.snapshot.planning.switched[-2500:].tolist()}
            return {BoardItem(judged): Role.OLD} | switched
        if step is None or step.update is None:
            return {}
        algorithm = LEARNERS[step.algorithm]
        diagram = algorithm.backup(step)
        marks = {}
        if diagram.label and self.stage >= Stage.LOOK_AHEAD and not step.terminal:
            actions = [None] if algorithm.learns_v else diagram.next_actions
            marks = {BoardItem(step.next_state, action): Role.NEXT_VALUE for action in actions}
        return marks | {BoardItem(step.update.state, step.update.action): Role.OLD}

    @property
    def outlines(self) -> list[tuple[BoardItem, Role | None]]:
        """The marks, and then the selection, which has no role."""
        return [*self.marks.items(), *[(item, None) for item in [self.selected] if item]]

    @cached_property
    def marked_states(self) -> dict[int, Role]:
        return {item.state: role for item, role in self.marks.items()}

    @cached_property
    def algorithm_marks(self) -> Marks | None:
        """What the algorithm shows of its memory, or of its other updates."""
        snapshot = self.snapshot
        if snapshot.settings.rule.plans or not self.with_agent or self.mode in ("truth", "error", "visits"):
            return None
        step = snapshot.last_step
        if step and (self.stage != Stage.UPDATE or step.algorithm != snapshot.settings.algorithm):
            step = None
        return LEARNERS[snapshot.settings.algorithm].marks(snapshot.memory, step, self.world)

    @cached_property
    def notes(self) -> dict[BoardItem, tuple[str, Any]]:
        """The same by entry, each with its kind."""
        marks = self.algorithm_marks
        if marks is None:
            return {}
        return {
            BoardItem(*divmod(entry, self.world.n_actions)): (marks.kind, note)
            for entry, note in marks.by_entry.items()
        }

    @property
    def switched(self) -> int | None:
        """The state whose row of the policy table has just changed."""
        switch = self.snapshot.switch
        snapshot = self.snapshot
        if (planning := snapshot.planning) and planning.improved_state is not None:
            return (
                planning.improved_state if self.marks.get(BoardItem(planning.improved_state)) == Role.POLICY else None
            )
        since = snapshot.steps - 1 if self.since is None else min(self.since, snapshot.steps - 1)
        fresh = switch and snapshot.table is not None and switch.step > since and self.stage >= Stage.SWITCH
        return switch.state if switch and fresh and self.with_agent else None
