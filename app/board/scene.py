"""What the board draws: a snapshot and the options for viewing it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.algorithms.base.algorithm import Marks, StateMap
from engine.algorithms.registry import LEARNERS
from engine.behaviours.ucb import bonuses
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.policy_arrays import softmax
from engine.core.records import StepRecord
from engine.core.round_numbers import round_above
from engine.explain.model import entry_on_show
from engine.explain.views import VIEWS
from engine.explain.weight_list import moved_entries
from engine.formula.pseudo_code import Stage
from engine.formula.terms import Role
from engine.planning.accuracy import Accuracy
from engine.planning.truth import Truth
from engine.process.planning_progress import Planning
from engine.process.snapshot import Snapshot, rows_of

_ERROR_PLACES = 6  # the truth is known no better, so further places would show only rounding error
_MAX_LISTED = 2500  # states that are gone through one by one; more would slow the painting


class BoardItem(NamedTuple):
    """A state, or one action of a state: what can be clicked, selected or marked."""

    state: int
    action: int | None = None

    def action_in(self, snapshot: Snapshot) -> int | None:
        """The action whose value is meant. A rule that only predicts keeps a state's V under its first action.

        Where only a policy is learned, or a map of real numbers has only V, a state stands for its best action.
        """
        actions = list(snapshot.world.actions_of(self.state).values())
        settings = snapshot.settings
        stands_for_best = not settings.learns_values or (snapshot.world.axes and not settings.shows_v)
        if actions and stands_for_best and (row := snapshot.row_of(self.state)) is not None:
            return snapshot.best_actions(row)[0] if self.action is None else self.action
        if actions and settings.shows_v:
            return actions[0]
        return self.action

    def entry_in(self, snapshot: Snapshot) -> int | None:
        """The item's index in the flattened Q table, or None for a whole state."""
        action = self.action_in(snapshot)
        if action is None:
            return None
        return self.state * snapshot.world.n_actions + action


class TrueValues(NamedTuple):
    """The exact values, with the same rows as the snapshot."""

    world: World
    q: Floats
    values: Floats
    best: Ints  # as bits
    wrong: Bools  # where the agent's action is not optimal

    @classmethod
    def of(cls, snapshot: Snapshot, truth: Truth, accuracy: Accuracy | None) -> "TrueValues":
        """Select the snapshot's rows from the exact solution."""
        target = truth.target
        if accuracy:
            wrong = accuracy.not_optimal
        else:
            wrong = np.zeros(len(snapshot.q), bool)
        columns = ((target.q, np.nan), (truth.values_under(snapshot.settings), 0), (target.best_bits, 0))
        q, values, best = (rows_of(snapshot.states, *column) for column in columns)
        return cls(snapshot.world, q, values, best, wrong)


@dataclass(frozen=True, eq=False)
class Scene:
    """A snapshot with its view, selection and animation progress, and what the figures derive from them."""

    snapshot: Snapshot
    view: str = "q"
    stage: Stage = Stage.UPDATE
    selected: BoardItem | None = None
    truth: TrueValues | None = None
    glide: float = 1.0  # how much of the agent's move has been shown, from 0 to 1
    animated: bool = False  # it will be painted many times, as the agent or something over the board moves
    path: tuple[int, ...] = ()  # states to join with a line
    since: int | None = None  # the step shown before this one; a policy switch after it is marked
    with_agent: bool = True  # and with the marks of its last step
    with_maps: bool = True  # in a world of real numbers; otherwise only the thing that moves is shown
    least_scale: float = 0.0  # lets boards that stand side by side share their colours

    @property
    def world(self) -> World:
        """The snapshot's world."""
        return self.snapshot.world

    @cached_property
    def mode(self) -> str:
        """The view in force: one that needs the truth falls back while there is none, as do values."""
        view = self.view
        if VIEWS[self.view].needs_truth and self.truth is None:
            view = "q"
        if view in ("q", "v", "error") and not self.snapshot.settings.learns_values:
            return "policy"
        if self.state_map is not None:
            return "map"
        return view

    @cached_property
    def probabilities(self) -> Floats | None:
        """π(a|s) by [row, slot], where the policy on show is a softmax over preferences."""
        if self.snapshot.preferences is None or self.mode == "truth" or not self.world.has_actions:
            return None
        return softmax(self.snapshot.preferences)

    @cached_property
    def state_map(self) -> StateMap | None:
        """What the algorithm shows of the selected entry, in place of Q."""
        snapshot = self.snapshot
        if self.view != "q" or snapshot.settings.rule.plans or not snapshot.memory or self._selected_entry is None:
            return None
        state, action = self._selected_entry
        entry = state * self.world.n_actions + action
        return LEARNERS[snapshot.settings.algorithm].state_map(snapshot.memory, entry, self.world)

    @cached_property
    def _selected_entry(self) -> tuple[int, int] | None:
        """A whole state stands for the action most often tried in it."""
        if self.selected is None:
            return None
        return entry_on_show(self.snapshot, self.selected)

    # The numbers and their colours.

    @property
    def by_action(self) -> bool:
        """Whether each action has a number of its own."""
        if not self.world.has_actions:
            return False
        return self.mode == "visits" or (self.mode not in ("v", "policy", "map") and not self.snapshot.settings.shows_v)

    def q_row(self, row: int) -> list[float]:
        """The number that the view shows for each action of a row."""
        q = self.snapshot.q[row]
        if self.mode == "visits":
            return np.where(np.isnan(q), np.nan, self.snapshot.visits[row]).tolist()
        if self.truth is not None and self.mode == "truth":
            return self.truth.q[row].tolist()
        if self.truth is not None and self.mode == "error":
            return (q - self.truth.q[row]).round(_ERROR_PLACES).tolist()
        return q.tolist()

    @cached_property
    def values(self) -> Floats:
        """The number that the view shows for each row."""
        if self.state_map is not None:
            return rows_of(self.snapshot.states, self.state_map.values, 0)
        if self.mode == "visits":
            return self._visits.astype(float)
        if self.truth is not None and self.mode == "truth":
            return self.truth.values
        if self.truth is not None and self.mode == "error":
            return (self.snapshot.values - self.truth.values).round(_ERROR_PLACES)
        if not self.snapshot.settings.learns_values:  # those of the start, or of an earlier algorithm, mean nothing
            return np.zeros_like(self.snapshot.values)
        return self.snapshot.values

    @cached_property
    def _visits(self) -> Ints:
        return np.einsum("ij->i", self.snapshot.visits)

    @cached_property
    def initial_value(self) -> float:
        """The value that every entry starts with; NaN if starting weights give each its own."""
        settings = self.snapshot.settings
        if settings.uses_features and settings.weights:
            return math.nan
        return self.world.uniform_starting_q(settings.initial_q)

    def untried(self, row: int) -> list[bool]:
        """For each action, whether it still has its initial value and has never been taken."""
        untried = self.snapshot.visits[row] == 0
        if self.mode != "visits":
            untried &= self.snapshot.q[row] == self.initial_value
        return (untried & (self.mode not in ("truth", "error"))).tolist()

    @cached_property
    def unvisited(self) -> Bools:
        """For each row, whether it still has its initial value and has never been visited."""
        unvisited = self._visits == 0
        if self.mode != "visits":
            unvisited &= self.snapshot.values == self.initial_value
        return unvisited & (self.mode not in ("truth", "error", "map"))

    @cached_property
    def scale(self) -> float:
        """The value at the ends of the colour scale: a round number, so that it seldom changes."""
        largest = float(np.abs(self.values).max(initial=0))
        if largest == 0 and self.by_action and len(self.values) <= _MAX_LISTED:
            largest = float(np.abs(np.nan_to_num([self.q_row(row) for row in range(len(self.values))])).max())
        largest = max(largest, self.least_scale)
        if 1e-9 < largest < math.inf:
            return round_above(largest)
        return 1.0

    def normalise(self, values: ArrayLike) -> Floats:
        """Where values lie on the colour scale, from −1 to 1."""
        if self.mode == "visits":
            return np.log1p(values) / math.log1p(self.scale)
        return np.clip(np.divide(values, self.scale), -1, 1)

    # The policy.

    def arrows(self, row: int) -> tuple[int, int]:
        """As bits: the policy's actions, and the greedy ones where a policy table disagrees with them."""
        snapshot = self.snapshot
        if not self.world.has_actions:
            return 0, 0
        if self.state_map is not None and (entry := self._selected_entry):
            is_selected = row in snapshot.rows_for(entry[0])
            return (1 << entry[1] if is_selected else 0), 0
        if self.truth and self.mode == "truth":
            return int(self.truth.best[row]), 0
        best = int(snapshot.best[row])
        if snapshot.table is None or not best:
            return best, 0
        choice = int(snapshot.table.choice[row])
        if choice >= 0:
            policy = 1 << choice
        else:
            policy = sum(1 << slot for slot in snapshot.policy_actions(row))
        if snapshot.settings.rule.learns_v or not policy & ~best:
            return policy, 0
        return policy, best

    def is_undecided(self, row: int) -> bool:
        """Whether a row has no policy yet: nothing has been learned there, and no policy table says what to do."""
        return bool(self.unvisited[row]) and self.snapshot.table is None

    def is_wrong(self, row: int) -> bool:
        """Whether to mark a row's action as not optimal."""
        return self.truth is not None and self.mode in ("policy", "error") and bool(self.truth.wrong[row])

    # The agent.

    @cached_property
    def agent_move(self) -> tuple[int, int] | None:
        """The states that the agent is drawn between."""
        snapshot = self.snapshot
        step = self.snapshot.last_step
        if snapshot.position is None or snapshot.state is None or not self.with_agent:
            return None
        if step is None or not snapshot.trail:
            return snapshot.state, snapshot.state
        if self.stage == Stage.CHOOSE or step.next_state == self.world.end:
            return step.state, step.state
        return step.state, step.next_state

    @property
    def move_on_show(self) -> StepRecord | None:
        """The last step, if the agent is shown to have made its move."""
        if self.agent_move is None or not self.snapshot.trail or self.stage == Stage.CHOOSE:
            return None
        return self.snapshot.last_step

    @property
    def facing(self) -> int | None:
        """The action that the agent looks toward: that of the step on show until it is over, and then the next."""
        step = self.snapshot.last_step
        if step is not None and (self.stage < Stage.UPDATE or self.next_start is not None):
            return step.action
        return self.snapshot.action

    @cached_property
    def occupied(self) -> set[int]:
        """The states in which the agent stands, or waits to start its next episode."""
        if self.agent_move is None:
            return set()
        if self.next_start is None:
            return {self.agent_move[1]}
        return {self.agent_move[1], self.next_start}

    @property
    def next_start(self) -> int | None:
        """Where the next episode begins, while the agent still stands where the last one ended."""
        waits = self.agent_move and self.stage == Stage.UPDATE and self.agent_move[1] != self.snapshot.state
        if waits:
            return self.snapshot.state
        return None

    # The terms of the last update.

    @cached_property
    def marks(self) -> dict[BoardItem, Role]:
        """The items that are terms of the last update, each with its role."""
        if not self.with_agent or self.mode in ("truth", "visits", "map"):
            return {}
        if self.snapshot.planning:
            return self._planner_marks(self.snapshot.planning)
        if self.snapshot.last_step:
            return self._learner_marks(self.snapshot.last_step)
        return {}

    def _planner_marks(self, planning: Planning) -> dict[BoardItem, Role]:
        backup = planning.backup
        if backup and self.selected:  # the panel is then about the selection
            return {}
        if backup:
            next_states = (term.next_state for term in backup.terms if term.next_state != self.world.end)
            read = {BoardItem(state): Role.NEXT_VALUE for state in next_states}
            return read | {BoardItem(backup.state, backup.action): Role.OLD}
        if planning.improved_state is None:
            return {}
        switched = {BoardItem(state): Role.POLICY for state in planning.switched[-_MAX_LISTED:].tolist()}
        return {BoardItem(planning.improved_state): Role.OLD} | switched

    def _learner_marks(self, step: StepRecord) -> dict[BoardItem, Role]:
        if step.update is None:
            return {}
        algorithm = LEARNERS[step.algorithm]
        diagram = algorithm.backup(step)
        marks = {}
        has_moved = step.next_state in self.moved_states  # then its number is no longer the one in the sum
        if diagram.label and self.stage >= Stage.LOOK_AHEAD and not step.terminal and not has_moved:
            if algorithm.learns_v:
                marks = {BoardItem(step.next_state): Role.NEXT_VALUE}
            else:
                marks = {BoardItem(step.next_state, action): Role.NEXT_VALUE for action in diagram.next_actions}
        return marks | {BoardItem(step.update.state, step.update.action): Role.OLD}

    @property
    def outlines(self) -> list[tuple[BoardItem, Role | None]]:
        """The marks, and then the selection, which has no role."""
        outlines: list[tuple[BoardItem, Role | None]] = [*self.marks.items()]
        if self.selected:
            outlines.append((self.selected, None))
        return outlines

    @cached_property
    def marked_states(self) -> dict[int, Role]:
        """The role of each state that has a marked item."""
        return {item.state: role for item, role in self.marks.items()}

    @cached_property
    def return_path(self) -> list[int]:
        """The states from the updated visit to s′, where the target has the rewards of several steps."""
        step = self.snapshot.last_step
        if step is None or step.update is None or not self.marks:
            return []
        delay = step.update.delay
        if not delay or delay >= len(step.path):
            return []
        return [*(earlier.state for earlier in step.path[-1 - delay :]), step.next_state]

    # What the algorithm and the behaviour add.

    @cached_property
    def algorithm_marks(self) -> Marks | None:
        """What the algorithm shows of its memory, or of its other updates."""
        snapshot = self.snapshot
        if snapshot.settings.rule.plans or not self.with_agent or self.mode in ("truth", "error", "visits", "map"):
            return None
        step = snapshot.last_step
        if step and (self.stage != Stage.UPDATE or step.algorithm != snapshot.settings.algorithm):
            step = None
        if step and step.features and self.is_one_step_on:
            return moved_entries(snapshot)
        return LEARNERS[snapshot.settings.algorithm].marks(snapshot.memory, step, self.world)

    @property
    def is_one_step_on(self) -> bool:
        """Whether the last step is all that has changed since the scene before, unless that is not known."""
        return self.since is None or self.since >= self.snapshot.steps - 1

    @cached_property
    def notes(self) -> dict[BoardItem, tuple[str, Any]]:
        """The algorithm's marks by item, each as its kind and its numbers."""
        marks = self.algorithm_marks
        if marks is None:
            return {}
        return {
            BoardItem(*divmod(entry, self.world.n_actions)): (marks.kind, note)
            for entry, note in marks.by_entry.items()
        }

    @cached_property
    def noted_states(self) -> dict[int, float]:
        """The states that the algorithm marks, each with a strength up to 1: its trace or its change, if it has one."""
        strengths: dict[int, float] = {}
        for item, (kind, note) in self.notes.items():
            if kind in ("trace", "moved"):
                strengths[item.state] = max(strengths.get(item.state, 0.0), min(1.0, note))
            elif kind != "tables":
                strengths[item.state] = 1.0
        return strengths

    @property
    def moved_states(self) -> dict[int, float]:
        """The states whose values the last step moved through shared weights, each with its share of the most."""
        if self.algorithm_marks is not None and self.algorithm_marks.kind == "moved":
            return self.noted_states
        return {}

    @cached_property
    def bonuses(self) -> Floats | None:
        """Under UCB, what is added to each Q at its state's next visit, by [row, slot]: ∞ for an untried action."""
        snapshot = self.snapshot
        if self.mode in ("truth", "error", "visits") or not snapshot.settings.uses("c"):
            return None
        return bonuses(snapshot.visits, ~np.isnan(snapshot.q), snapshot.settings.c)

    @cached_property
    def _largest_bonus(self) -> float:
        assert self.bonuses is not None
        return float(self.bonuses.max(initial=0, where=np.isfinite(self.bonuses))) or 1.0

    def bonus_shares(self, row: int) -> dict[int, float]:
        """By slot, each bonus as a share of the board's largest finite one. A state never visited shows none."""
        if self.bonuses is None or not self._visits[row] or not self.world.has_actions:
            return {}
        shares = (self.bonuses[row] / self._largest_bonus).tolist()
        return {slot: share for slot, share in enumerate(shares) if not math.isnan(share)}

    @cached_property
    def has_bars(self) -> bool:
        """Whether the algorithm marks actions with bars, which need room beside their numbers."""
        return self.algorithm_marks is not None and self.algorithm_marks.kind not in ("tables", "moved")

    @property
    def switched(self) -> int | None:
        """The state whose row of the policy table has just changed."""
        snapshot = self.snapshot
        switch = snapshot.switch
        if (planning := snapshot.planning) and planning.improved_state is not None:
            if self.marks.get(BoardItem(planning.improved_state)) == Role.POLICY:
                return planning.improved_state
            return None
        if switch is None or snapshot.table is None or not self.with_agent or self.stage < Stage.SWITCH:
            return None
        is_new = switch.step >= snapshot.steps or (self.since is not None and switch.step > self.since)
        return switch.state if is_new else None
