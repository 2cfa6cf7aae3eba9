"""Where a learner or a planner is heading: the exact values that it should arrive at."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.algorithm import HORIZON, TargetPolicy
from engine.algorithms.registry import PLANNERS
from engine.core.mdp import Floats, World
from engine.core.policy_arrays import exploring, max_q, softmax
from engine.core.policy_table import PolicyTable
from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import N_, number, tr, trn
from engine.process.snapshot import Snapshot
from engine.settings import Settings
from engine.solver.exact import optimal_values, policy_values
from engine.solver.horizon import horizon_values
from engine.solver.improvement import first_table
from engine.solver.solution import Solution

OPTIMUM = "optimum"
EPSILON_GREEDY = "epsilon-greedy"
TABLE = "table"
SOFTMAX = "softmax"
_SOFTMAX_ROUNDS = 200
_NAMES = {
    OPTIMUM: N_("the optimal values, Q*"),
    EPSILON_GREEDY: N_("the values of the best ε-greedy policy, with ε = {epsilon}"),
    TABLE: N_("the values of the policy table"),
    SOFTMAX: N_("values that agree with their own softmax policy, at temperature {temperature}"),
}


class TruthQuery(NamedTuple):
    """Which exact values are wanted. It is hashable, and equal queries have the same truth."""

    world: World
    kind: str
    gamma: float
    epsilon: float = 0.0
    temperature: float = 0.0
    table: tuple[bytes, bytes] | None = None
    horizon: int = 0

    @property
    def name(self) -> str:
        """These values in words, for the user."""
        text = _NAMES[self.kind]
        if self.kind == TABLE and self.epsilon:
            text = N_("the values of the policy table, with ε = {epsilon}")
        name = tr(text, epsilon=number(self.epsilon, 3), temperature=number(self.temperature, 3))
        if self.horizon:
            return trn("{name}, with {count} step to go", "{name}, with {count} steps to go", self.horizon, name=name)
        return name


def truth_query(world: World, settings: Settings, table: PolicyTable | None = None) -> TruthQuery:
    """The exact values that a run with these settings converges to.

    `table` must have a row for every state. Without one, the world's initial policy is used.
    """
    gamma = settings.gamma
    target = settings.target_policy
    on_policy = target == TargetPolicy.BEHAVIOUR and not settings.rule.plans
    epsilon = settings.epsilon
    if settings.epsilon_decay != 1 or settings.epsilon_schedule:
        # A decaying ε would ask for a new truth in every episode; two figures of it are enough to follow.
        epsilon = round(float(f"{epsilon:.2g}"), 4)
    if not (on_policy and settings.uses("epsilon")):
        epsilon = 0.0
    of_table = target == TargetPolicy.BEHAVIOUR and (settings.rule.plans or settings.acting.has_table)
    if of_table or target == TargetPolicy.TABLE:
        choice, mixtures = table or PolicyTable.of(world.initial_policy, world.size, world.n_actions)
        if len(choice) < world.size:
            raise InputError(tr("The policy table is needed for all the states."))
        key = choice[: world.size].astype(np.int32).tobytes(), mixtures.tobytes()
        return TruthQuery(world, TABLE, gamma, epsilon, table=key, horizon=settings.horizon)
    if (on_policy and settings.acts_by == "softmax") or target == TargetPolicy.SOFTMAX:
        if settings.temperature:
            return TruthQuery(world, SOFTMAX, gamma, temperature=settings.temperature)
    elif epsilon:
        return TruthQuery(world, EPSILON_GREEDY, gamma, epsilon)
    return TruthQuery(world, OPTIMUM, gamma, horizon=settings.horizon)


@dataclass(frozen=True, eq=False)
class Truth:
    """The exact values that a run converges to, and the optimal ones."""

    query: TruthQuery
    target: Solution  # where the run is heading
    optimum: Solution | None  # None where it diverges, though the target does not
    found: bool = True  # False where no softmax values were found, and the optimum stands in for them

    def values_under(self, settings: Settings) -> Floats:
        """What a run's V should come to. Where Q is learned, V is the largest Q, whichever policy that Q is of."""
        if settings.rule.learns_v or settings.rule.plans:
            return self.target.values
        return max_q(self.target.q)

    @property
    def name(self) -> str:
        """These values in words, for the user."""
        if self.found:
            return self.query.name
        return tr("the optimal values, Q*, since the softmax values do not settle")


def find_truth(query: TruthQuery, earlier: Truth | None = None) -> Work[Truth]:
    """Solve a query, reusing the optimum of an earlier truth if it holds. Raises InputError if there is no solution."""
    world = query.world
    gamma = query.gamma
    if query.horizon:
        return (yield from _horizon_truth(query))
    optimum = None
    if earlier and earlier.query.world == world and earlier.query.gamma == gamma and not earlier.query.horizon:
        optimum = earlier.optimum
    try:
        optimum = optimum or (yield from optimal_values(world, gamma))
    except InputError:
        if query.kind in (OPTIMUM, SOFTMAX):
            raise
    if query.table:
        probabilities = exploring(_table_probabilities(world, query.table), world.available, query.epsilon)
        return Truth(query, (yield from policy_values(world, gamma, probabilities)), optimum)
    if query.kind == EPSILON_GREEDY or optimum is None:
        return Truth(query, (yield from optimal_values(world, gamma, query.epsilon)), optimum)
    if query.kind != SOFTMAX:
        return Truth(query, target=optimum, optimum=optimum)
    target = yield from _softmax_values(query, optimum)
    return Truth(query, target=target or optimum, optimum=optimum, found=target is not None)


def _table_probabilities(world: World, table: tuple[bytes, bytes]) -> Floats:
    choice = np.frombuffer(table[0], np.int32)
    mixtures = np.frombuffer(table[1]).reshape(-1, world.n_actions)
    return PolicyTable(choice, mixtures).probabilities(world.available)


def _horizon_truth(query: TruthQuery) -> Work[Truth]:
    optimum = yield from horizon_values(query.world, query.gamma, query.horizon)
    target = optimum
    if query.table:
        policy = _table_probabilities(query.world, query.table)
        target = yield from horizon_values(query.world, query.gamma, query.horizon, policy=policy)
    return Truth(query, target=target, optimum=optimum)


def horizon_setting(method: str, horizon: object) -> dict[str, object]:
    """The change of settings that asks for so many steps to go. Raises InputError if the method cannot give them."""
    if "horizon" not in PLANNERS[method].settings:
        raise InputError(tr("With a horizon the best policy changes at each step, so use value-iteration."))
    return {"horizon": replace(HORIZON, low=1).read("horizon", horizon)}


def solved(world: World, settings: Settings, epsilon: float) -> Work[Solution]:
    """The exact values that a planner's method leads to from the world's initial policy, made ε-greedy."""
    if settings.horizon:
        policy = None
        if settings.target_policy != TargetPolicy.GREEDY:
            policy = first_table(world).probabilities(world.available)
        return horizon_values(world, settings.gamma, settings.horizon, policy=policy, epsilon=epsilon)
    if settings.target_policy == TargetPolicy.GREEDY:
        return optimal_values(world, settings.gamma, epsilon)
    probabilities = exploring(first_table(world).probabilities(world.available), world.available, epsilon)
    return policy_values(world, settings.gamma, probabilities)


def _softmax_values(query: TruthQuery, optimum: Solution) -> Work[Solution | None]:
    """A Q that is the value of its own softmax policy. There may be several; this is the one reached from Q*."""
    q = optimum.q
    step = 1.0
    before = np.inf
    for _ in range(_SOFTMAX_ROUNDS):
        try:
            solution = yield from policy_values(query.world, query.gamma, softmax(q, query.temperature))
        except InputError:
            break
        gap = np.nanmax(np.abs(solution.q - q))
        if gap <= 1e-8 + 1e-12 * np.nanmax(np.abs(q)):
            return solution
        if gap > 0.9 * before:  # full steps can oscillate for ever
            step = max(step / 2, 1 / 16)
        before = gap
        q = q + step * (solution.q - q)
        yield
    return None


def solution_snapshot(solution: Solution, world: World, settings: Settings) -> Snapshot:
    """Exact values in the form that the board and the tables take."""
    return Snapshot(
        world=world,
        settings=settings,
        q=solution.q,
        values=solution.values,
        best=solution.best_bits,
        visits=np.zeros(solution.q.shape, np.int8),
    )
