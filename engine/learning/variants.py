"""Which rule goes with each algorithm, and all that is fixed when the loop is compiled, so that no step tests it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from engine.core.mdp import World
from engine.learning import double, dyna, monte_carlo, rules, sweeping, traces
from engine.learning.agent import EPSILON_GREEDY, SOFTMAX, TABLE
from engine.learning.memory import Memory, NoMemory
from engine.settings import Settings

RULES: dict[str, tuple[Callable[..., Any], type[Memory]]] = {
    "q-learning": (rules.q_learning, NoMemory),
    "sarsa": (rules.sarsa, NoMemory),
    "expected-sarsa": (rules.expected_sarsa, NoMemory),
    "double-q": (double.double_q, double.TwoTables),
    "sarsa-lambda": (traces.sarsa_lambda, traces.Traces),
    "q-lambda": (traces.q_lambda, traces.Traces),
    "monte-carlo": (monte_carlo.monte_carlo, monte_carlo.FirstVisits),
    "dyna-q": (dyna.dyna_q, dyna.Model),
    "prioritized-sweeping": (sweeping.prioritized_sweeping, sweeping.Sweeper),
    "td0": (rules.td0, NoMemory),
    "monte-carlo-v": (monte_carlo.monte_carlo_v, monte_carlo.FirstVisits),
}
_BEHAVIOURS = {"epsilon-greedy": EPSILON_GREEDY, "softmax": SOFTMAX, "table": TABLE}
_UNROLLED_WIDTHS = (4, 8)


class Variant(NamedTuple):
    algorithm: str
    behaviour: int
    soft_max: bool
    by_count: bool
    n_actions: int  # slots in a state; 0 to read it at run time
    world: str
    n_outcomes: int

    @classmethod
    def of(cls, world: World, settings: Settings) -> "Variant":
        n_actions = world.n_actions if world.n_actions in _UNROLLED_WIDTHS else 0
        behaviour = _BEHAVIOURS[settings.acts_by]
        dynamics = world.dynamics
        return cls(
            settings.algorithm,
            behaviour,
            settings.soft_ahead,
            settings.by_count,
            n_actions,
            dynamics.name,
            dynamics.n_outcomes,
        )
