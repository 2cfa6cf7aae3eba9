"""Exact planning on slippery grids, beside QuantEcon if it is installed: `python -m tests.benchmarks.planning`."""

import importlib.util
import statistics
import time

import numpy as np

from engine.planning.exact import TOLERANCE, optimal_values
from engine.planning.work import finish
from engine.worlds import parse_world

GAMMA = 0.99


def slippery_grid(side):
    rows = "\n".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])
    slip = "slip = { forward = 0.8, left = 0.1, right = 0.1 }"
    return parse_world(f'step_reward = -1\n{slip}\nmap = """\n{rows}\n"""\ncells.G.terminal = true')


def quantecon_methods(world):
    """Its two fast methods, on a model built beforehand. Its policy iteration is many times slower on these grids."""
    if importlib.util.find_spec("quantecon") is None:
        return {}
    from quantecon.markov import DiscreteDP
    from scipy import sparse

    outcomes, entries = world.outcomes, np.arange(world.slots.size)
    shape, ended = (len(entries), world.size), entries[~world.available.ravel()]
    flow = sparse.csr_matrix((outcomes.probability, outcomes.next_state, outcomes.first), shape)
    flow += sparse.csr_matrix((np.ones(len(ended)), (ended, ended // world.width)), shape)
    paid = np.bincount(np.repeat(entries, np.diff(outcomes.first)), outcomes.probability * outcomes.reward, shape[0])
    problem = DiscreteDP(paid, flow, GAMMA, *np.divmod(entries, world.width))
    return {
        f"QuantEcon {method}": lambda method=method: problem.solve(method, epsilon=2 * TOLERANCE, max_iter=10**5).v
        for method in ("vi", "mpi")
    }


def measure(sides=(100, 300), repeats=3):
    """{side: {contender: median seconds of CPU time}}, from interleaved runs whose answers must agree."""
    medians = {}
    for side in sides:
        world = slippery_grid(side)
        contenders = {"qboard": lambda world=world: finish(optimal_values(world, GAMMA)).values}
        contenders |= quantecon_methods(world)
        answers, seconds = [solve() for solve in contenders.values()], {name: [] for name in contenders}
        assert np.ptp(answers, axis=0).max() < 1e-6
        for _ in range(repeats):
            for name, solve in contenders.items():
                began = time.process_time()
                solve()
                seconds[name].append(time.process_time() - began)
        medians[side] = {name: statistics.median(times) for name, times in seconds.items()}
    return medians


if __name__ == "__main__":
    for side, times in measure().items():
        print(f"{side} × {side}:", ", ".join(f"{name} {seconds:.3f} s" for name, seconds in times.items()))
