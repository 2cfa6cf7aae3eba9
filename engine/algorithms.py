"""The algorithms by name, and what the rest of qboard needs to know about each."""

from dataclasses import dataclass

from engine.words import phrase


@dataclass(frozen=True)
class Algorithm:
    title: str
    ahead: str = "max Q(s′,·)"  # what γ multiplies, in symbols
    uses: tuple[str, ...] = ()  # the settings that only some algorithms have
    off_policy: bool = False  # looks ahead to the best action, and so switches a policy table
    needs_next_action: bool = False  # draws a′ before the update
    doubled: bool = False  # keeps two tables, whose mean is its Q
    by_return: bool = False  # learns only as an episode ends, from the returns that followed
    predicts: bool = False  # learns the table's V, and no Q
    plans: bool = False  # reads the world's outcomes instead of acting

    @property
    def traced(self) -> bool:
        return "lambda" in self.uses

    @property
    def imagines(self) -> bool:
        return "planning_steps" in self.uses

    @property
    def echoes(self) -> bool:
        """Whether a step may change other entries than its own."""
        return self.traced or self.imagines or self.by_return


_TRACES, _MODEL, _SWEEPS = ("lambda", "traces"), ("planning_steps",), ("in_place",)
ALGORITHMS = {
    "q-learning": Algorithm(phrase("Q-learning"), uses=("soft_max",), off_policy=True),
    "sarsa": Algorithm(phrase("SARSA"), "Q(s′,a′)", needs_next_action=True),
    "expected-sarsa": Algorithm(phrase("Expected SARSA"), "Σ π(a′|s′) Q(s′,a′)"),
    "double-q": Algorithm(phrase("Double Q-learning"), "Q₂(s′, argmax Q₁(s′,·))", off_policy=True, doubled=True),
    "sarsa-lambda": Algorithm(phrase("SARSA(λ)"), "Q(s′,a′)", _TRACES, needs_next_action=True),
    "q-lambda": Algorithm(phrase("Watkins's Q(λ)"), uses=_TRACES, off_policy=True),
    "monte-carlo": Algorithm(phrase("Monte Carlo control"), by_return=True),
    "dyna-q": Algorithm(phrase("Dyna-Q"), uses=_MODEL, off_policy=True),
    "prioritized-sweeping": Algorithm(phrase("Prioritized sweeping"), uses=_MODEL, off_policy=True),
    "td0": Algorithm(phrase("TD(0) on V"), "V(s′)", predicts=True),
    "monte-carlo-v": Algorithm(phrase("Monte Carlo on V"), by_return=True, predicts=True),
    "value-iteration": Algorithm(phrase("Value iteration"), uses=_SWEEPS, plans=True),
    "policy-iteration": Algorithm(phrase("Policy iteration"), uses=_SWEEPS, plans=True),
    "policy-evaluation": Algorithm(phrase("Policy evaluation"), uses=_SWEEPS, plans=True),
}
LEARNERS = tuple(name for name, algorithm in ALGORITHMS.items() if not algorithm.plans)
PLANNERS = tuple(name for name, algorithm in ALGORITHMS.items() if algorithm.plans)
