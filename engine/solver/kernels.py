"""Planning's compiled loops. Those that take `low` and `high` do that part of a pass, so that it can be stopped."""

import math
from typing import NamedTuple

from engine.core.mdp import Bools, Floats, Ints
from engine.native.instructions import Index
from engine.native.jit import compiled, inlined

ROUNDING = 2.0**-52
ONE = Index(1)
Number = int | Index  # of a state or an entry


class Arrays(NamedTuple):
    """A world's outcomes, laid out as in `engine.core.mdp.Outcomes`."""

    first: Ints
    probability: Floats
    next_state: Ints
    reward: Floats  # by entry: the expected reward, or −∞ where there is no action
    n_actions: Index


@inlined
def entries_of(model: Arrays, state: Number) -> range:
    """A state's entries, one for each action slot."""
    return range(Index(state) * model.n_actions, (Index(state) + ONE) * model.n_actions)


@inlined
def items_of(model: Arrays, entry: Number) -> range:
    """The indices of an entry's outcomes."""
    return range(model.first[Index(entry)], model.first[Index(entry) + ONE])


@inlined
def backup(model: Arrays, gamma: float, values: Floats, entry: Number) -> float:
    """Σ P(s′|s,a) · [ R + γ · V(s′) ]"""
    next_value = 0.0
    for item in items_of(model, entry):
        next_value += model.probability[item] * values[model.next_state[item]]
    return model.reward[entry] + gamma * next_value


@compiled
def expect_rewards(model: Arrays, rewards: Floats) -> None:
    """Add each entry's expected reward to `model.reward`."""
    for entry in range(len(model.reward)):
        total = 0.0
        size = 0.0
        for item in items_of(model, entry):
            total += model.probability[item] * rewards[item]
            size += model.probability[item] * abs(rewards[item])
        if abs(total) > 4 * ROUNDING * size:  # a fair bet costs exactly nothing
            model.reward[entry] += total


@compiled
def look_ahead(model: Arrays, gamma: float, values: Floats, q: Floats, low: int, high: int) -> None:
    """Write Q, by one backup from these values."""
    for entry in range(Index(low) * model.n_actions, Index(high) * model.n_actions):
        q[entry] = backup(model, gamma, values, entry)


@compiled
def sweep(
    model: Arrays, gamma: float, epsilon: float, values: Floats, backward: bool, relative: bool, low: int, high: int
) -> float:
    """Value iteration on V, in place. Returns the largest change; if `relative`, as a share of any value below 1."""
    largest = 0.0
    for rank in range(low, high):
        state = Index(len(values) - 2 - rank if backward else rank)
        best = -math.inf
        total = 0.0
        actions = 0
        for entry in entries_of(model, state):
            q = backup(model, gamma, values, entry)
            best = max(best, q)
            if epsilon > 0 and q > -math.inf:
                total = total + q
                actions = actions + 1
        if best > -math.inf:
            value = best
            if epsilon > 0:
                value = best + epsilon * (total / actions - best)
            change = abs(value - values[state])
            if relative and 0 < value < 1:
                change = change / value
            largest = max(largest, change)
            values[state] = value
    return largest


@compiled
def back_up(
    model: Arrays,
    gamma: float,
    entries: Ints,
    read: Floats,
    q: Floats,
    values: Floats,
    probabilities: Floats,
    greed: float,
) -> float:
    """The textbook's backups of these entries from `read`. Returns the largest change.

    A state's value, greed · max Q + Σ chance · Q, is written once its last action has been backed up.
    """
    largest = 0.0
    for entry in entries:
        new = backup(model, gamma, read, entry)
        largest = max(largest, abs(new - q[entry]))
        q[entry] = new
        state = entry // model.n_actions
        last = entry
        best = -math.inf
        mean = 0.0
        for other in entries_of(model, state):
            if model.reward[other] > -math.inf:
                last = other
                best = max(best, q[other])
                mean = mean + probabilities[other] * q[other]
        if entry == last:
            values[state] = greed * best + mean
    return largest


@inlined
def row(model: Arrays, gamma: float, probabilities: Floats, x: Floats, state: Number) -> tuple[float, float]:
    """A state's row of (I − γP)·x, and its diagonal. Summing differences keeps the digits when γ is near 1."""
    drop = 0.0
    leaving = 0.0
    acts = False
    for entry in entries_of(model, state):
        if probabilities[entry] > 0:
            acts = True
            for item in items_of(model, entry):
                chance = probabilities[entry] * model.probability[item]
                next_state = model.next_state[item]
                drop += chance * (x[state] - x[next_state])
                if next_state != state:
                    leaving += chance
    if not acts:
        return x[state], 1.0
    return (1 - gamma) * x[state] + gamma * drop, 1 - gamma + gamma * leaving


@compiled
def multiply(
    model: Arrays, gamma: float, probabilities: Floats, x: Floats, product: Floats, low: int, high: int
) -> None:
    """Write (I − γP)·x to `product`."""
    for state in range(Index(low), Index(high)):
        product[state] = row(model, gamma, probabilities, x, state)[0]


@compiled
def relax(
    model: Arrays, gamma: float, probabilities: Floats, order: Ints, x: Floats, right_side: Floats, low: int, high: int
) -> None:
    """A Gauss–Seidel pass toward (I − γP)·x = right_side."""
    for state in order[low:high]:
        product, diagonal = row(model, gamma, probabilities, x, state)
        x[state] += (right_side[state] - product) / diagonal


@compiled
def order_upstream(model: Arrays, probabilities: Floats, seen: Bools, order: Ints) -> None:
    """Put each state after its likeliest successor, so that one pass carries a value along a whole path."""
    placed = 0
    for origin in range(len(order)):
        state = Index(origin)
        start = placed
        while state < len(order) and not seen[state]:
            seen[state] = True
            order[placed] = state
            placed = placed + 1
            likeliest = 0.0
            successor = state
            for entry in entries_of(model, state):
                for item in items_of(model, entry):
                    chance = probabilities[entry] * model.probability[item]
                    if chance > likeliest and model.next_state[item] != state:
                        likeliest = chance
                        successor = Index(model.next_state[item])
            state = successor
        for index in range((placed - start) // 2):
            swapped = order[start + index]
            order[start + index] = order[placed - 1 - index]
            order[placed - 1 - index] = swapped


@compiled
def list_sources(model: Arrays, places: Ints, sources: Ints) -> None:
    """Sort the entries by the states that they lead to. `places` moves from each state's end to its start."""
    for entry in range(len(model.reward)):
        for item in items_of(model, entry):
            places[model.next_state[item]] -= 1
            sources[places[model.next_state[item]]] = entry


@compiled
def spread(
    places: Ints, sources: Ints, n_actions: int, allowed: Bools, needed: Ints, rank: Ints, queue: Ints, size: int
) -> None:
    """Search backward from the queue. An allowed entry that leads to a ranked state is struck out, and a state
    joins once it has lost as many entries as it `needed`."""
    head = 0
    while head < size:
        reached = queue[head]
        head = head + 1
        for entry in sources[places[reached] : places[reached + 1]]:
            if allowed[entry]:
                state = entry // n_actions
                allowed[entry] = False
                needed[state] -= 1
                if needed[state] == 0 and rank[state] < 0:
                    rank[state] = rank[reached] + 1
                    queue[size] = state
                    size = size + 1


@compiled
def label_components(model: Arrays, followed: Bools, component: Ints, scratch: Ints) -> None:
    """Tarjan's strongly connected components, along the outcomes that are `followed`, with no recursion.

    `component` starts at −1 for each state. `scratch` has five rows of zeros, each as long as `component`.
    """
    found_at = scratch[0]
    lowest = scratch[1]
    next_item = scratch[2]
    path = scratch[3]
    waiting = scratch[4]  # the states that have been found, and have no component yet
    n_found = 0
    n_waiting = 0
    for root in range(len(component) - 1):
        if found_at[root]:
            continue
        depth = 0
        path[0] = root
        while depth >= 0:
            state = path[depth]
            if not found_at[state]:
                n_found += 1
                found_at[state] = n_found
                lowest[state] = n_found
                next_item[state] = model.first[Index(state) * model.n_actions]
                waiting[n_waiting] = state
                n_waiting += 1
            item = next_item[state]
            if Index(item) < model.first[Index(state + 1) * model.n_actions]:
                next_state = model.next_state[item]
                if followed[item] and not found_at[next_state]:
                    depth += 1  # this outcome is looked at again on the way back
                    path[depth] = next_state
                else:
                    if followed[item] and component[next_state] < 0:
                        lowest[state] = min(lowest[state], lowest[next_state])
                    next_item[state] += 1
            else:
                depth -= 1
                while lowest[state] == found_at[state] and component[state] < 0:
                    n_waiting -= 1
                    component[waiting[n_waiting]] = state


@compiled
def reach(first: Ints, next_states: Ints, taken: Bools, reached: Bools, queue: Ints, size: int) -> None:
    """Search forward from the queue, along the actions that are taken."""
    head = 0
    n_actions = taken.shape[1]
    while head < size:
        state = queue[head]
        head = head + 1
        for action in range(n_actions):
            if taken[state, action]:
                entry = state * n_actions + action
                for next_state in next_states[first[entry] : first[entry + 1]]:
                    if not reached[next_state]:
                        reached[next_state] = True
                        queue[size] = next_state
                        size = size + 1
