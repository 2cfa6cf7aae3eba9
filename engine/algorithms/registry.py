"""The algorithms by name, and what the rest of qboard needs to know about each."""

from dataclasses import dataclass

from engine.i18n import N_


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


_TRACES = ("lambda", "traces")
_MODEL = ("planning_steps",)
_SWEEPS = ("in_place",)
ALGORITHMS = {
    "q-learning": Algorithm(N_("Q-learning"), uses=("soft_max",), off_policy=True),
    "sarsa": Algorithm(N_("SARSA"), "Q(s′,a′)", needs_next_action=True),
    "expected-sarsa": Algorithm(N_("Expected SARSA"), "Σ π(a′|s′) Q(s′,a′)"),
    "double-q": Algorithm(N_("Double Q-learning"), "Q₂(s′, argmax Q₁(s′,·))", off_policy=True, doubled=True),
    "sarsa-lambda": Algorithm(N_("SARSA(λ)"), "Q(s′,a′)", _TRACES, needs_next_action=True),
    "q-lambda": Algorithm(N_("Watkins's Q(λ)"), uses=_TRACES, off_policy=True),
    "monte-carlo": Algorithm(N_("Monte Carlo control"), by_return=True),
    "dyna-q": Algorithm(N_("Dyna-Q"), uses=_MODEL, off_policy=True),
    "prioritized-sweeping": Algorithm(N_("Prioritized sweeping"), uses=_MODEL, off_policy=True),
    "td0": Algorithm(N_("TD(0) on V"), "V(s′)", predicts=True),
    "monte-carlo-v": Algorithm(N_("Monte Carlo on V"), by_return=True, predicts=True),
    "value-iteration": Algorithm(N_("Value iteration"), uses=_SWEEPS, plans=True),
    "policy-iteration": Algorithm(N_("Policy iteration"), uses=_SWEEPS, plans=True),
    "policy-evaluation": Algorithm(N_("Policy evaluation"), uses=_SWEEPS, plans=True),
}
LEARNERS = tuple(name for name, algorithm in ALGORITHMS.items() if not algorithm.plans)
PLANNERS = tuple(name for name, algorithm in ALGORITHMS.items() if algorithm.plans)
