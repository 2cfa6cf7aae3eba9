"""Monte Carlo that keeps the whole episode, as every-visit updates and importance sampling need.

ordinary:  V(s) ← V(s) + α · [ ρ G − V(s) ]
weighted:  C(s) += ρ;  V(s) ← V(s) + ρ / C(s) · [ G − V(s) ]

ρ is the product of π(a|s) / b(a|s) over the actions that G depends on: π is the target policy, and b the behaviour.
"""

from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import RUNAWAY, Agent, OwnUpdate, Step, no_own_update
from engine.algorithms.base.estimates import estimate, key_of
from engine.algorithms.base.memory import ENTRIES, Rows, by_entry, counter, padded
from engine.behaviours.base import share_of
from engine.behaviours.table import TablePolicy
from engine.core.layout import UNKNOWN
from engine.core.mdp import Floats, Ints
from engine.core.setting import Options
from engine.native.instructions import Index, signed
from engine.native.jit import inlined

MAX_KEPT = 20_000  # steps; a longer episode is learned from in pieces, each as if it were cut off


class WholeEpisode(NamedTuple):
    """This episode's steps, in order."""

    entries: Ints
    rewards: Floats
    behaviour_probabilities: Floats  # b(a|s) when the action was taken
    length: Ints
    counts: Floats  # by key: the returns that it has learned from, or under weighted sampling the sum of their ρ
    every_visit: bool
    off_policy: bool
    weighted: bool
    # Room to work in at the episode's end.
    target_probabilities: Floats
    returns: Floats
    ratios: Floats
    first_visits: Ints  # by key: the index of a step

    @classmethod
    def of(cls, rows: Rows, size: int, options: Options) -> "WholeEpisode":
        """The memory for a world with `size` entries. See `rows`."""
        steps = rows["in_episode"] != 0
        weighted = options["importance"] == "weighted"
        counts = by_entry(rows[ENTRIES][~steps], rows["returns"][~steps], size, float)
        return cls(
            entries=padded(rows[ENTRIES][steps], MAX_KEPT, np.uint32),
            rewards=padded(rows["rewards"][steps], MAX_KEPT, float),
            behaviour_probabilities=padded(rows["probabilities"][steps], MAX_KEPT, float),
            length=counter(int(steps.sum())),
            counts=counts if weighted else np.ceil(counts),
            every_visit=options["visits"] == "every",
            off_policy=options["importance"] != "none",
            weighted=weighted,
            target_probabilities=np.zeros(MAX_KEPT),
            returns=np.zeros(MAX_KEPT),
            ratios=np.zeros(MAX_KEPT),
            first_visits=np.zeros(size, np.uint32),
        )

    def rows(self) -> Rows:
        """The steps in their order, then each estimate that has had a return."""
        length = self.length[0]
        counted = np.flatnonzero(self.counts)
        total = length + len(counted)
        return {
            ENTRIES: np.concatenate([self.entries[:length], counted]),
            "returns": np.concatenate([np.zeros(length), self.counts[counted]]),
            "in_episode": padded(np.ones(length), total, float),
            "rewards": padded(self.rewards[:length], total, float),
            "probabilities": padded(self.behaviour_probabilities[:length], total, float),
            "on_path": np.zeros(total),
            "discounts": np.zeros(total),
        }

    @inlined
    def remember(self, agent: Agent, step: Step) -> None:
        """Add a step to the episode."""
        if agent.run.new_path:
            self.length[0] = 0
            agent.run.new_path = False
        index = self.length[0]
        self.entries[index] = agent.entry(step.state, step.action)
        self.rewards[index] = step.reward
        self.behaviour_probabilities[index] = agent.policy.probability(agent.values, agent.run, step.state, step.action)
        self.length[0] += 1

    @inlined
    def is_due(self, step: Step) -> bool:
        """Whether it is time to learn from the steps."""
        return step.ends or self.length[0] == MAX_KEPT

    @inlined
    def find_returns(self, agent: Agent, on_v: bool, rest: float) -> None:
        """Work out each step's return, with ρ = 1 for now, and which visits are first."""
        total = rest
        for index in range(self.length[0] - 1, -1, -1):
            total = self.rewards[index] + agent.run.gamma * total
            self.returns[index] = total
            self.ratios[index] = 1.0
            self.first_visits[key_of(agent, on_v, self.entries[index])] = index

    @inlined
    def extend_ratio(self, agent: Agent, index: int, probability: float, ratio: float) -> float:
        """The ratio with one more step's factor, given its π(a|s). An action that b rules out counts for nothing."""
        self.target_probabilities[index] = probability
        if self.behaviour_probabilities[index] == 0:
            return 0.0
        ratio *= probability / self.behaviour_probabilities[index]
        if ratio > RUNAWAY:
            agent.run.diverged = True
            return 0.0
        return ratio

    @inlined
    def learn(self, agent: Agent, step: Step, on_v: bool, index: int) -> None:
        """Update the estimate of one step, if that visit counts."""
        entry = Index(self.entries[index])
        key = key_of(agent, on_v, entry)
        if self.every_visit or self.first_visits[key] == index:
            state, action = agent.state_and_action(entry)
            old = estimate(agent, on_v, state, action)
            ratio = self.ratios[index]
            if self.weighted:
                self.counts[key] += ratio
                alpha = ratio / self.counts[key] if ratio > 0 else 0.0
                target = self.returns[index]
            else:
                self.counts[key] += 1
                alpha = agent.alpha(self.counts[key])
                target = ratio * self.returns[index]
            if abs(target) > RUNAWAY:
                agent.run.diverged = True
                target = old
            new = agent.move_estimate(step, on_v, state, action, alpha * (target - old))
            agent.record_update(step, entry, old, target, new, alpha, ratio, self.length[0] - 1 - index, UNKNOWN)

    @inlined
    def finish(self, agent: Agent, step: Step) -> None:
        """Record the last steps, with π, b and G of each as its detail, and forget them all."""
        for index in range(max(0, self.length[0] - len(agent.log.path)), self.length[0]):
            entry = Index(self.entries[index])
            agent.record_path(step, entry, self.rewards[index])
            if self.off_policy:
                state = signed(agent.state_and_action(entry)[0])
                target = self.target_probabilities[index]
                agent.record_detail(step, state, target, self.behaviour_probabilities[index], self.returns[index])
        self.length[0] = 0


@inlined
def whole_episode_v(agent: Agent, episode: WholeEpisode, step: Step) -> OwnUpdate:
    """Update V for the visits in their order. The target policy is the table, without its exploring."""
    before = agent.values.v(step.state)
    episode.remember(agent, step)
    rest = 0.0
    if episode.is_due(step):
        rest = agent.values.v(step.next_state)
        episode.find_returns(agent, True, rest)
        if episode.off_policy:
            table: TablePolicy = agent.policy  # type: ignore[assignment]
            ratio = 1.0
            for index in range(episode.length[0] - 1, -1, -1):
                state, action = agent.state_and_action(Index(episode.entries[index]))
                ratio = episode.extend_ratio(agent, index, table.own_probability(agent.values, state, action), ratio)
                episode.ratios[index] = ratio
        for index in range(episode.length[0]):
            episode.learn(agent, step, True, index)
        episode.finish(agent, step)
    return no_own_update(agent, step, before, agent.values.v(step.state), rest)


@inlined
def whole_episode_q(agent: Agent, episode: WholeEpisode, step: Step) -> OwnUpdate:
    """Update Q for the visits in their order; or, for the greedy policy, backward, as that changes on the way."""
    before = agent.values.q(step.state, step.action)
    episode.remember(agent, step)
    rest = 0.0
    if episode.is_due(step):
        if episode.off_policy:
            rest = agent.values.max_q(step.next_state)
            episode.find_returns(agent, False, rest)
            ratio = 1.0
            for index in range(episode.length[0] - 1, -1, -1):
                episode.ratios[index] = ratio
                episode.learn(agent, step, False, index)
                state, action = agent.state_and_action(Index(episode.entries[index]))
                ratio = episode.extend_ratio(agent, index, share_of(agent.values.best_actions(state), action), ratio)
        else:
            rest = agent.policy.expected_q(agent.values, agent.run, step.next_state)
            episode.find_returns(agent, False, rest)
            for index in range(episode.length[0]):
                episode.learn(agent, step, False, index)
        episode.finish(agent, step)
    return no_own_update(agent, step, before, agent.values.q(step.state, step.action), rest)
