"""Prioritized sweeping: Dyna-Q that imagines first the steps whose error is largest, working back from a change."""

from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.memory import ENTRIES, Column, Rows, by_entry, counter, padded
from engine.algorithms.base.td import update_q
from engine.algorithms.dyna_q import DynaQ, LearnedModel, imagine
from engine.core.mdp import Floats, Ints
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.i18n import N_, count, tr
from engine.native.instructions import Index, signed
from engine.native.jit import inlined
from engine.values.base import ValueFunction

THETA = 1e-4  # a smaller error is not worth queueing


class PriorityQueue(NamedTuple):
    """A heap of entries, the most urgent first; of two that are as urgent, the lower entry."""

    heap: Ints
    length: Ints
    place: Ints  # by entry: where it is in the heap
    priority: Floats  # by entry; 0 for one that is not queued

    @classmethod
    def of(cls, entries: Ints, priorities: Floats, size: int) -> "PriorityQueue":
        priority = by_entry(entries, priorities, size, float)
        queued = entries[priorities > 0]
        heap = queued[np.lexsort((queued, -priority[queued]))]  # a sorted list is a heap
        place = by_entry(heap, np.arange(len(heap)), size, np.int32)
        return cls(padded(heap, size, np.int32), counter(len(heap)), place, priority)

    @inlined
    def raise_priority(self, entry: int, priority: float) -> None:
        """Queue an entry, or move it up."""
        place = signed(self.place[entry])
        if self.priority[entry] == 0:
            place = self.length[0]
            self.length[0] += 1
        self.priority[entry] = priority
        while place > 0:
            parent = (place - 1) >> 1
            if not self.precedes(entry, signed(self.heap[parent])):
                break
            self.put(signed(self.heap[parent]), place)
            place = parent
        self.put(entry, place)

    @inlined
    def pop(self) -> int:
        """Take out the most urgent entry."""
        self.length[0] -= 1
        length = self.length[0]
        first = signed(self.heap[0])
        last = signed(self.heap[length])
        place = 0
        while 2 * place + 1 < length:
            child = 2 * place + 1
            if child + 1 < length and self.precedes(signed(self.heap[child + 1]), signed(self.heap[child])):
                child += 1
            if self.precedes(last, signed(self.heap[child])):
                break
            self.put(signed(self.heap[child]), place)
            place = child
        self.put(last, place)
        self.priority[first] = 0.0
        return first

    @inlined
    def precedes(self, one: int, other: int) -> bool:
        priority = self.priority[Index(one)]
        other_priority = self.priority[Index(other)]
        return priority > other_priority or (priority == other_priority and one < other)

    @inlined
    def put(self, entry: int, place: int) -> None:
        self.heap[Index(place)] = entry
        self.place[Index(entry)] = place


class Predecessors(NamedTuple):
    """For each state, a linked list of the entries that lead to it. A link is an entry + 1, and 0 ends the list."""

    head: Ints  # by state
    later: Ints  # by entry
    earlier: Ints

    @classmethod
    def of(cls, entries: Ints, next_states: Ints, n_states: int, size: int) -> "Predecessors":
        lists = cls(np.zeros(n_states, np.int32), np.zeros(size, np.int32), np.zeros(size, np.int32))
        order = np.argsort(next_states)
        entries = entries[order]
        next_states = next_states[order]
        states, firsts = np.unique(next_states, return_index=True)
        lists.head[states] = entries[firsts] + 1
        linked = np.flatnonzero(next_states[1:] == next_states[:-1])
        lists.later[entries[linked]] = entries[linked + 1] + 1
        lists.earlier[entries[linked + 1]] = entries[linked] + 1
        return lists

    @inlined
    def remove(self, entry: int, state: Index) -> None:
        later = self.later[entry]
        earlier = self.earlier[entry]
        if later:
            self.earlier[later - 1] = earlier
        if earlier:
            self.later[earlier - 1] = later
        else:
            self.head[state] = later

    @inlined
    def add(self, entry: int, state: Index) -> None:
        first = self.head[state]
        if first:
            self.earlier[first - 1] = entry + 1
        self.later[entry] = first
        self.earlier[entry] = 0
        self.head[state] = entry + 1


class SweepingMemory(NamedTuple):
    """The model, the queue, and the way back from each state."""

    model: LearnedModel
    queue: PriorityQueue
    predecessors: Predecessors

    def rows(self) -> Rows:
        rows = self.model.rows()
        return {**rows, "priorities": self.queue.priority[rows[ENTRIES]]}


@inlined
def prioritized_sweeping(agent: Agent, memory: SweepingMemory, step: Step) -> OwnUpdate:
    """Q-learning on the real step, and then on the most urgent entries. Each update queues those that it affects."""
    model, queue, predecessors = memory
    update = update_q(agent, step, agent.values.max_q(step.next_state))
    entry = signed(agent.entry(step.state, step.action))
    if not model.known[entry]:
        predecessors.add(entry, step.next_state)
    elif model.next_states[entry] != step.next_state:
        predecessors.remove(entry, Index(model.next_states[entry]))
        predecessors.add(entry, step.next_state)
    model.remember(Index(entry), step)

    for remaining in range(model.planning_steps, -1, -1):
        queue_if_wrong(agent, model, queue, Index(entry))
        link = predecessors.head[agent.state_and_action(Index(entry))[0]]
        while link:
            queue_if_wrong(agent, model, queue, Index(link - 1))
            link = predecessors.later[Index(link - 1)]
        if remaining == 0 or queue.length[0] == 0:
            break
        entry = queue.pop()
        imagine(agent, model, step, Index(entry))
    return update


@inlined
def queue_if_wrong(agent: Agent, model: LearnedModel, queue: PriorityQueue, entry: Index) -> None:
    """Queue an entry whose error under the model is above θ, and above the priority that it has."""
    state, action = agent.state_and_action(entry)
    target = model.rewards[entry] + agent.run.gamma * agent.values.max_q(Index(model.next_states[entry]))
    error = abs(target - agent.values.q(state, action))
    if error > max(THETA, queue.priority[entry]):
        queue.raise_priority(signed(entry), error)


class PrioritizedSweeping(DynaQ):
    """Moore and Atkeson's, and Peng and Williams's, order for the imagined steps."""

    title = N_("Prioritized sweeping")
    memory_columns = MappingProxyType({**DynaQ.memory_columns, "priorities": Column(low=0)})

    def rule(self, options: Options) -> Rule:
        return prioritized_sweeping

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> SweepingMemory:
        world = values.world
        size = world.slots.size
        entries = rows[ENTRIES].astype(np.int64)
        return SweepingMemory(
            model=LearnedModel.of(rows, size, options["planning_steps"]),
            queue=PriorityQueue.of(entries, rows["priorities"], size),
            predecessors=Predecessors.of(entries, rows["next_states"], world.size + 1, size),
        )

    def planning_code(self) -> str:
        return tr("n times: the same on the largest error")

    def other_updates(self, step: StepRecord) -> str:
        return tr("Imagined steps, the largest errors first: {count}.", count=count(step.n_updates - 1))


ALGORITHM = PrioritizedSweeping()
