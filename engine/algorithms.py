"""The algorithms by name, and what the rest of qboard needs to know about each."""

from dataclasses import dataclass

from engine.words import phrase


@dataclass(frozen=True)
class Algorithm:
    title: str
    uses: tuple[str, ...] = ()  # the settings that only some algorithms have
    off_policy: bool = False  # looks ahead to the best action, and so switches a policy table
    needs_next_action: bool = False  # draws a′ before the update
    predicts: bool = False  # learns the table's V, and no Q
    plans: bool = False  # reads the world's outcomes instead of acting


ALGORITHMS = {
    "q-learning": Algorithm(phrase("Q-learning"), ("soft_max",), off_policy=True),
    "sarsa": Algorithm(phrase("SARSA"), needs_next_action=True),
    "expected-sarsa": Algorithm(phrase("Expected SARSA")),
    "double-q": Algorithm(phrase("Double Q-learning"), off_policy=True),
    "sarsa-lambda": Algorithm(phrase("SARSA(λ)"), ("lambda", "traces"), needs_next_action=True),
    "q-lambda": Algorithm(phrase("Watkins's Q(λ)"), ("lambda", "traces"), off_policy=True),
    "monte-carlo": Algorithm(phrase("Monte Carlo control")),
    "dyna-q": Algorithm(phrase("Dyna-Q"), ("planning_steps",), off_policy=True),
    "prioritized-sweeping": Algorithm(phrase("Prioritized sweeping"), ("planning_steps",), off_policy=True),
    "td0": Algorithm(phrase("TD(0) on V"), predicts=True),
    "monte-carlo-v": Algorithm(phrase("Monte Carlo on V"), predicts=True),
    "value-iteration": Algorithm(phrase("Value iteration"), ("in_place",), plans=True),
    "policy-iteration": Algorithm(phrase("Policy iteration"), ("in_place",), plans=True),
    "policy-evaluation": Algorithm(phrase("Policy evaluation"), ("in_place",), plans=True),
}
LEARNERS = tuple(name for name, algorithm in ALGORITHMS.items() if not algorithm.plans)
PLANNERS = tuple(name for name, algorithm in ALGORITHMS.items() if algorithm.plans)
