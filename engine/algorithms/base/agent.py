"""What a compiled rule is given, and what it returns: `rule(agent, memory, step) -> OwnUpdate`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.behaviours.base import Policy
from engine.core.layout import LastStepFields, RunFields
from engine.core.mdp import Floats, Ints
from engine.native.instructions import Index, rarely
from engine.native.jit import inlined
from engine.values.base import Values

RUNAWAY = 1e100  # a number this large stops the run, before anything overflows


class Step(NamedTuple):
    """One piece of experience: s, a, r, s′ and, if the algorithm `needs_next_action`, a′."""

    state: Index
    action: Index
    reward: float
    next_state: Index
    next_action: Index
    ends: bool  # whether the episode does, at a terminal state or at the cut-off
    pauses: bool  # whether the loop was asked for no more steps


class OwnUpdate(NamedTuple):
    """What a step did to its own entry. Any other update goes through `Agent.record_update`."""

    old: float
    next_value: float  # the estimate that stood for the rest of the return
    target: float  # NaN if the entry was not updated at once
    alpha: float
    new: float
    trace: float
    next_action: Index  # whose value was used, if the algorithm `bootstraps_on_one_action`
    table: int  # which was updated, if the algorithm keeps several


class Log(NamedTuple):
    """What the loop writes down for Python to read."""

    last_step: LastStepFields
    next_q: Floats  # Q(s′,·) before the last step's updates
    updates: NDArray[np.void]  # UPDATE records: the first of the last step's other updates
    path: NDArray[np.void]  # PATH records
    details: NDArray[np.void]  # DETAIL records, with as much room as the path
    weight_updates: NDArray[np.void]  # WEIGHT_UPDATE records
    trail: Ints  # the entries of the last moves, in a ring by step
    curve: Floats  # [bucket, column]: sums over the bucket's episodes


class Schedules(NamedTuple):
    """Which rates follow a count. The loop is compiled for each combination, so that testing one costs nothing."""

    by_count: bool  # α = 1 / (offset + n)
    offset: int
    by_step: bool  # α = 1/t
    by_episode: bool  # ε = 1/k


class Agent(NamedTuple):
    """A learner in compiled code. α, γ and ε are in `run`."""

    run: RunFields
    values: Values
    policy: Policy
    log: Log
    schedules: Schedules
    last_episode: int = 0  # the counts at which the loop will return
    enough_stable: int = 0

    @inlined
    def entry(self, state: Index, action: Index) -> Index:
        """One number for a state and an action, by which a rule's memory is indexed."""
        return self.values.state_of(state) * self.values.n_actions + action

    @inlined
    def state_and_action(self, entry: Index) -> tuple[Index, Index]:
        """The reverse of `entry`."""
        state = self.values.observation_of(Index(entry) // self.values.n_actions)
        return state, Index(entry) % self.values.n_actions

    @inlined
    def alpha(self, count: float) -> float:
        """The step size for a value's update number `count`."""
        if self.schedules.by_count:
            return 1 / (self.schedules.offset + max(count, 1))
        return self.run.alpha

    @inlined
    def add_to_q(self, state: Index, action: Index, amount: float) -> float:
        """Move Q(s,a) by α · TD error, and return its new value."""
        if rarely(self.values.add_to_q(state, action, amount)):
            self.note_new_best_action()
        return self.values.q(state, action)

    @inlined
    def move_estimate(self, step: Step, on_v: bool, state: Index, action: Index, amount: float) -> float:
        """Move V(s) or Q(s,a) by α · TD error, and return its new value, for the notes.

        With features, it is the weights that move, and the new value is worked out only for a step that is recorded.
        """
        if self.values.has_weights() and rarely(not abs(amount) <= RUNAWAY):
            self.run.diverged = True
            amount = 0.0
        first = self.run.n_weight_updates
        if self.values.has_weights() and rarely(self.records(step)):
            self.record_weights(state, Index(0) if on_v else action)
        if on_v:
            self.values.add_to_v(state, amount)
        elif rarely(self.values.add_to_q(state, action, amount)):
            self.note_new_best_action()
        if self.values.has_weights():
            if not rarely(self.records(step)):
                return math.nan
            for record in self.log.weight_updates[first : self.run.n_weight_updates]:
                record.new = self.values.weight(Index(record.index))
        return self.values.v(state) if on_v else self.values.q(state, action)

    @inlined
    def record_weights(self, state: Index, action: Index) -> None:
        """Write down an entry's features and their weights, as far as there is room, before they are moved."""
        first = self.run.n_weight_updates
        self.run.n_weight_updates += self.values.n_active()
        for rank in range(min(self.values.n_active(), len(self.log.weight_updates) - first)):
            index, feature = self.values.active(state, action, rank)
            record = self.log.weight_updates[first + rank]
            record.update = self.run.n_updates
            record.index = index
            record.feature = feature
            record.old = self.values.weight(index)

    @inlined
    def has_blown_up(self) -> bool:
        """Whether the weights have. The loop then stops at once, since an episode may never end."""
        return self.values.has_weights() and rarely(self.run.diverged != 0)

    @inlined
    def note_new_best_action(self) -> None:
        """The policy is no longer stable, unless it is a table, which only a switch changes."""
        if self.policy.follows_q():
            self.run.stable = False

    @inlined
    def records(self, step: Step) -> bool:
        """Whether anyone may look at this step. The loop keeps notes of no other."""
        return step.pauses or (self.may_return() if step.ends else self.has_blown_up())

    @inlined
    def may_return(self) -> bool:
        """Whether the episode under way may be the last before the loop returns."""
        run = self.run
        return run.episodes + 1 >= self.last_episode or run.stable_for + 1 >= self.enough_stable or run.diverged != 0

    @inlined
    def record_update(
        self,
        step: Step,
        entry: Index,
        old: float,
        target: float,
        new: float,
        alpha: float,
        trace: float,
        delay: int,
        next_state: int,
    ) -> None:
        """Add to the step's list of updates. `delay` and `next_state` may be UNKNOWN; see `records.Update`."""
        if rarely(self.records(step)):
            if self.run.n_updates < len(self.log.updates):
                record = self.log.updates[self.run.n_updates]
                record.entry = entry
                record.old = old
                record.target = target
                record.new = new
                record.alpha = alpha
                record.trace = trace
                record.delay = delay
                record.next_state = next_state
                record.gradient = math.nan
            self.run.n_updates += 1

    @inlined
    def record_gradient(self, step: Step, gradient: float) -> None:
        """Mark the update that was just recorded as one of a preference, with this gradient of ln π."""
        if rarely(self.records(step)) and self.run.n_updates <= len(self.log.updates):
            self.log.updates[self.run.n_updates - 1].gradient = gradient

    @inlined
    def record_path(self, step: Step, entry: Index, reward: float) -> None:
        """Add to the steps whose rewards make up this step's targets, oldest first."""
        if rarely(self.records(step)) and self.run.n_path < len(self.log.path):
            record = self.log.path[self.run.n_path]
            record.entry = entry
            record.reward = reward
            self.run.n_path += 1

    @inlined
    def record_detail(self, step: Step, state: int, first: float, second: float, third: float) -> None:
        """Write down anything else that the explanation of this step needs. See `records.Detail`."""
        if rarely(self.records(step)) and self.run.n_details < len(self.log.details):
            record = self.log.details[self.run.n_details]
            record.state = state
            record.first = first
            record.second = second
            record.third = third
            self.run.n_details += 1


@inlined
def no_own_update(agent: Agent, step: Step, old: float, new: float, next_value: float) -> OwnUpdate:
    """The result of a rule whose updates are all delayed. `old` and `new` are the values of the step's own entry."""
    return OwnUpdate(old, next_value, math.nan, agent.run.alpha, new, 1.0, step.next_action, 0)
