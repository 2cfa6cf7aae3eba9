"""Exact planning on a slippery grid, beside QuantEcon and bettermdptools."""

from functools import partial
from importlib.util import find_spec

import numpy as np

from engine import solve
from engine.solver.exact import TOLERANCE
from engine.worlds import parse_world
from tests.benchmarks.measuring import admit_peers, cpu_seconds, interleaved, record
from tests.benchmarks.worlds import GAMMA, slippery_grid

MAX_FOR_BETTERMDPTOOLS = 10_000  # states; on 300 × 300 it would outlast all the others together


def measure(side):
    admit_peers()
    world = parse_world(slippery_grid(side))
    solvers = {"qboard": lambda: solve(world).snapshot().values}
    solvers |= quantecon_methods(world) | bettermdptools_methods(world)
    assert np.ptp([solver() for solver in solvers.values()], axis=0).max() < 1e-6, "the answers differ"
    times = interleaved({name: partial(cpu_seconds, solver) for name, solver in solvers.items()}, 3)
    for name, time in times.items():
        record(name, time)
    theirs = [time for name, time in times.items() if name.startswith("QuantEcon")]
    record("QuantEcon's best ÷ qboard", min(theirs) / times["qboard"] if theirs else "QuantEcon is missing", "×")


def quantecon_methods(world):
    """Its two fast methods, on a model built beforehand. Its policy iteration is many times slower on these grids."""
    if find_spec("quantecon") is None:
        return {}
    from quantecon.markov import DiscreteDP
    from scipy import sparse

    outcomes = world.outcomes
    entries = np.arange(world.slots.size)
    shape = (len(entries), world.size)
    ended = entries[~world.available.ravel()]
    flow = sparse.csr_matrix((outcomes.probability, outcomes.next_state, outcomes.first), shape)
    flow += sparse.csr_matrix((np.ones(len(ended)), (ended, ended // world.n_actions)), shape)
    paid = np.bincount(np.repeat(entries, np.diff(outcomes.first)), outcomes.probability * outcomes.reward, shape[0])
    problem = DiscreteDP(paid, flow, GAMMA, *np.divmod(entries, world.n_actions))

    def values(method):
        return problem.solve(method, epsilon=2 * TOLERANCE, max_iter=10**5).v

    methods = {"value iteration": "vi", "modified policy iteration": "mpi"}
    return {f"QuantEcon, {name}": partial(values, method) for name, method in methods.items()}


def bettermdptools_methods(world):
    """Its fastest method, on a Gymnasium table built beforehand."""
    name = "bettermdptools, vectorized value iteration"
    if find_spec("bettermdptools") is None or world.size > MAX_FOR_BETTERMDPTOOLS:
        record(name, "not run" if find_spec("bettermdptools") else "bettermdptools is missing")
        return {}
    from bettermdptools.algorithms.planner import Planner

    def outcomes(state, action):
        listed = world.outcomes.of(state * world.n_actions + action) or [(1.0, state, 0.0)]
        return [(chance, to, reward, bool(world.terminal[to])) for chance, to, reward in listed]

    planner = Planner([[outcomes(state, action) for action in range(world.n_actions)] for state in range(world.size)])
    return {name: lambda: planner.value_iteration_vectorized(GAMMA, 3000, TOLERANCE * (1 - GAMMA), np.float64)[0]}
