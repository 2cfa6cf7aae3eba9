"""Prioritized sweeping: Dyna-Q that imagines first the steps whose error is largest, working back from a change."""

from typing import Any, NamedTuple

import numpy as np

from engine.core.records import Index
from engine.learning.agent import Agent, Change, Step, entry_of, max_q
from engine.learning.dyna import Model, imagine, memorise
from engine.learning.memory import Rows, length, room, scattered
from engine.learning.rules import update_q
from engine.native.jit import inlined

THRESHOLD = 1e-4  # θ: a smaller error is not worth queueing


class Queue(NamedTuple):
    """A heap of entries, the most urgent first; of two that are as urgent, the lower entry."""

    heap: Any
    size: Any
    place: Any  # by entry
    priority: Any  # by entry; 0 for one that is not queued


class Sources(NamedTuple):
    """For each state, a linked list of the entries that lead to it. A link is an entry + 1, and 0 ends the list."""

    head: Any  # by state
    later: Any  # by entry
    earlier: Any


class Sweeper(NamedTuple):
    model: Model
    queue: Queue
    sources: Sources

    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "Sweeper":
        size = len(agent.q)
        model = Model.of(agent, rows)
        priority = scattered(size, float, rows, "priorities")
        entries = model.rows()["entries"].astype(np.int64)
        queued = entries[priority[entries] > 0]
        heap = {"entries": queued[np.lexsort((queued, -priority[queued]))]}  # a sorted list is a heap
        place = scattered(size, np.int32, heap, np.arange(len(queued)))
        sources = Sources(np.zeros(len(agent.top), np.int32), np.zeros(size, np.int32), np.zeros(size, np.int32))
        entries = entries[np.argsort(model.next_states[entries])]
        states = model.next_states[entries]
        linked = np.flatnonzero(states[1:] == states[:-1])
        heads = np.unique(states, return_index=True)
        sources.head[heads[0]] = entries[heads[1]] + 1
        sources.later[entries[linked]] = entries[linked + 1] + 1
        sources.earlier[entries[linked + 1]] = entries[linked] + 1
        return cls(model, Queue(room(size, np.int32, heap, "entries"), length(heap), place, priority), sources)

    def rows(self) -> Rows:
        rows = self.model.rows()
        return {**rows, "priorities": self.queue.priority[rows["entries"]]}


@inlined
def prioritized_sweeping(agent: Agent, sweeper: Sweeper, step: Step) -> Change:
    model, queue, sources = sweeper
    change = update_q(agent, step, max_q(agent, step.next_state))
    agent.run.echoes = 0
    entry = np.int64(entry_of(agent, step.state, step.action))
    if not model.known[entry] or model.next_states[entry] != step.next_state:
        relink(sources, entry, np.int64(model.next_states[entry]) if model.known[entry] else -1, step.next_state)
    memorise(model, Index(entry), step)
    for remaining in range(agent.run.planning_steps, -1, -1):
        queue_if_wrong(agent, model, queue, entry)
        link = sources.head[Index(entry) // agent.n_actions]
        while link:
            queue_if_wrong(agent, model, queue, np.int64(link - 1))
            link = sources.later[link - 1]
        if remaining == 0 or queue.size[0] == 0:
            break
        entry = pop(queue)
        imagine(agent, model, Index(entry))
    return change


@inlined
def queue_if_wrong(agent: Agent, model: Model, queue: Queue, entry: Any) -> None:
    error = abs(model.rewards[entry] + agent.run.gamma * max_q(agent, model.next_states[entry]) - agent.q[entry])
    if error > max(THRESHOLD, queue.priority[entry]):
        place = np.int64(queue.place[entry])
        if queue.priority[entry] == 0:
            place = queue.size[0]
            queue.size[0] = queue.size[0] + 1
        queue.priority[entry] = error
        while place > 0 and precedes(queue, entry, np.int64(queue.heap[(place - 1) // 2])):
            queue.heap[place] = queue.heap[(place - 1) // 2]
            queue.place[queue.heap[place]] = place
            place = (place - 1) // 2
        queue.heap[place] = entry
        queue.place[entry] = place


@inlined
def precedes(queue: Queue, one: Any, other: Any) -> bool:
    return queue.priority[one] > queue.priority[other] or (queue.priority[one] == queue.priority[other] and one < other)


@inlined
def pop(queue: Queue) -> Any:
    size = queue.size[0] = queue.size[0] - 1
    first = np.int64(queue.heap[0])
    last = np.int64(queue.heap[size])
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and precedes(queue, np.int64(queue.heap[child + 1]), np.int64(queue.heap[child])):
            child += 1
        if precedes(queue, last, np.int64(queue.heap[child])):
            break
        queue.heap[place] = queue.heap[child]
        queue.place[queue.heap[place]] = place
        place = child
    queue.heap[place] = last
    queue.place[last] = place
    queue.priority[first] = 0.0
    return first


@inlined
def relink(sources: Sources, entry: Any, old_state: Any, new_state: Any) -> None:
    """Move an entry from one state's list (−1 for none) to the front of another's."""
    later = sources.later[entry]
    earlier = sources.earlier[entry]
    if later:
        sources.earlier[later - 1] = earlier
    if earlier:
        sources.later[earlier - 1] = later
    elif old_state >= 0:
        sources.head[old_state] = later
    first = sources.head[new_state]
    if first:
        sources.earlier[first - 1] = entry + 1
    sources.later[entry] = first
    sources.earlier[entry] = 0
    sources.head[new_state] = entry + 1
