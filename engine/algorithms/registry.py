"""The algorithms by name, in the order of the window's list. Each is the `ALGORITHM` of the module with its name."""

import importlib

from engine.algorithms.base.algorithm import Algorithm, LearningAlgorithm, PlanningAlgorithm

NAMES = (
    "q-learning",
    "sarsa",
    "expected-sarsa",
    "double-q",
    "n-step-sarsa",
    "sarsa-lambda",
    "q-lambda",
    "monte-carlo",
    "dyna-q",
    "prioritized-sweeping",
    "model-based",
    "successor",
    "td0",
    "off-policy-td",
    "n-step-td",
    "td-lambda",
    "monte-carlo-v",
    "reinforce",
    "actor-critic",
    "dqn",
    "value-iteration",
    "policy-iteration",
    "policy-evaluation",
)

ALGORITHMS: dict[str, Algorithm] = {
    name: importlib.import_module(f"engine.algorithms.{name.replace('-', '_')}").ALGORITHM for name in NAMES
}
LEARNERS = {name: algorithm for name, algorithm in ALGORITHMS.items() if isinstance(algorithm, LearningAlgorithm)}
PLANNERS = {name: algorithm for name, algorithm in ALGORITHMS.items() if isinstance(algorithm, PlanningAlgorithm)}
