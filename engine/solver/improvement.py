"""Policy iteration's second phase, as the textbook has it: from the policy table and its Q to the next table."""

from typing import NamedTuple

import numpy as np

from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.policy_arrays import exploring, max_q, ties
from engine.core.policy_table import PolicyTable
from engine.core.work import Work
from engine.solver import undiscounted
from engine.solver.exact import policy_values
from engine.solver.model import Model
from engine.solver.solution import Solution

TIE = 1e-7  # well above what an evaluation by sweeps leaves unsettled


class Round(NamedTuple):
    """One evaluation of a policy table, and the improvement that follows it."""

    table: PolicyTable
    solution: Solution | None  # None if the table's values diverge
    endless: Bools  # the states from which it never ends
    switched: Bools


def first_table(world: World) -> PolicyTable:
    """The world's initial policy, as a policy table."""
    return PolicyTable.of(world.initial_policy, world.size, world.n_actions)


def near_best(q: Floats) -> Bools:
    """The actions that tie for best, within what an evaluation by sweeps leaves unsettled."""
    size = np.abs(max_q(q))
    return ties(q, TIE * min(1.0, size.max()) + 1e-13 * size)


def improved(model: Model, gamma: float, epsilon: float, table: PolicyTable, q: Floats) -> Ints:
    """Switch only where an action is beaten, so that ties cannot cycle."""
    best = near_best(q)
    beaten = table.beaten(best, model.available)
    if gamma == 1 and not epsilon and not beaten.any():
        # A free loop only ever ties with the way out, however much that costs. Staying in it is worth 0.
        rest = undiscounted.resting_choice(model)
        choice = np.where((rest >= 0) & (max_q(q) < -TIE), rest, table.choice)
        # Where the table mixes one way on with a free self-loop, the loop is only a delay.
        taken = table.probabilities(model.available) > 0
        onward = taken & model.moves
        delayed = (onward.sum(axis=1) == 1) & (taken.sum(axis=1) > 1) & (max_q(q) > TIE)
        return np.where(delayed, onward.argmax(axis=1), choice)
    return np.where(beaten, best.argmax(axis=1), table.choice)


def repaired(model: Model, epsilon: float, table: PolicyTable, endless: Bools) -> Ints:
    """A table that never ends has no Q to be greedy about, so its endless states are shown the way out."""
    way = undiscounted.way_out(model, epsilon > 0)
    return np.where(endless, np.where(way >= 0, way, undiscounted.resting_choice(model)), table.choice)


def rounds(world: World, gamma: float, epsilon: float, found: list[Round], max_rounds: int) -> Work[None]:
    """Add to `found` the rounds from the initial policy, each evaluated exactly. The optimum must be finite."""
    model = Model(world)
    table = first_table(world)
    while len(found) < max_rounds and not any(np.array_equal(table.choice, earlier.table.choice) for earlier in found):
        probabilities = exploring(table.probabilities(model.available), model.available, epsilon)
        solution = None
        endless = undiscounted.trapped_states(model, probabilities > 0) & (gamma == 1)
        if endless.any():
            choice = repaired(model, epsilon, table, endless)
        else:
            solution = yield from policy_values(world, gamma, probabilities)
            choice = improved(model, gamma, epsilon, table, solution.q)
        found.append(Round(table, solution, endless, choice != table.choice))
        table = PolicyTable(choice, table.mixtures)
        yield
