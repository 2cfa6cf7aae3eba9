"""TD(λ): TD(0) whose error reaches back along the path. A worked solution also has the forward view.

δ = r + γ · V(s′) − V(s)
V(x) ← V(x) + α · δ · e(x)
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule, Working
from engine.algorithms.base.families import MULTI_STEP
from engine.algorithms.base.traces import Traces, WithTraces, update_traced
from engine.algorithms.td0 import BootstrapsOnV
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.formula.rounding import bracketed, equals_sign, short_list
from engine.formula.symbols import state_sign
from engine.formula.terms import Line, Role, Term
from engine.formula.updates import MAX_REWARDS, discounted_sum, given_next_value, subscript, summed
from engine.i18n import N_, count, number, tr
from engine.native.jit import inlined


@inlined
def td_lambda(agent: Agent, traces: Traces, step: Step) -> OwnUpdate:
    """δ = r + γ · V(s′) − V(s)"""
    return update_traced(agent, traces, step, agent.values.v(step.next_state), True)


class TdLambda(WithTraces, BootstrapsOnV):
    """Sutton and Barto's section 12.2, with a table."""

    title = N_("TD(λ) on V")
    family = MULTI_STEP

    def rule(self, options: Options) -> Rule:
        return td_lambda

    def question(self, step: StepRecord, world: World) -> Line:
        return (*super().question(step, world), *given_next_value(step, world))

    def update_code(self) -> list[str]:
        return [tr("e ← γλ e; mark e(s)"), "V += α [target − V(s)] e"]

    def shared_error_sentence(self) -> str:
        return tr("An earlier state shares the error: α · TD error · its trace.")

    def other_updates(self, step: StepRecord) -> str:
        message = N_("Earlier states that share this error through their traces: {count}.")
        return tr(message, count=count(step.n_updates - 1))

    def after_episode(self, episode: Sequence[StepRecord], world: World) -> Iterator[Callable[[], Working]]:
        """For each visit its λ-return; and before that, in a short episode, each n-step return on its own line."""
        for visit in range(len(episode)):
            if len(episode) <= MAX_REWARDS:
                for n in range(1, len(episode) - visit + 1):
                    yield partial(_n_step_working, episode, visit, n, world)
            yield partial(_lambda_working, episode, visit, world)

    def instructions(self, options: Options) -> Sequence[str]:
        return [
            N_("Every state is updated by its trace e. Traces start each episode at 0, and fade by γλ at each step.")
        ]


def _n_step_returns(steps: Sequence[StepRecord]) -> list[float]:
    """G₁, G₂, … from the first of these steps. Each ends with V(s′) as it stood when s′ was reached."""
    returns = []
    rewards = 0.0
    discount = 1.0
    for step in steps:
        rewards += discount * step.reward
        discount *= step.gamma
        returns.append(rewards + discount * step.next_value)
    return returns


def _n_step_working(episode: Sequence[StepRecord], visit: int, n: int, world: World) -> Working:
    steps = episode[visit : visit + n]
    last = steps[-1]
    rewards = [step.reward for step in steps]
    total = _n_step_returns(steps)[-1]
    terms = discounted_sum(rewards, last.gamma, None if last.terminal else last.next_value)
    name = Term(f"G{subscript(n)}({state_sign(world, steps[0].state)}) = ")
    result = (Term(f" {equals_sign(total, last.next_value, *rewards)} "), Term(number(total), Role.REWARD))
    reason = tr("The {n}-step return from step {step}.", n=n, step=count(steps[0].number))
    if len(terms) == 1:
        return Working((name, *terms), (), reason)
    return Working((name, *terms, *result), (), reason)


def _lambda_working(episode: Sequence[StepRecord], visit: int, world: World) -> Working:
    first = episode[visit]
    lambda_ = first.options["lambda"]
    returns = _n_step_returns(episode[visit:])
    weights = [(1 - lambda_) * lambda_**power for power in range(len(returns) - 1)]
    weights.append(lambda_ ** (len(returns) - 1))
    total = sum(weight * value for weight, value in zip(weights, returns, strict=True))
    products = [
        (Term(f"{number(weight)} · "), Term(bracketed(number(value)), Role.REWARD))
        for weight, value in zip(weights, returns, strict=True)
    ]
    terms = (
        Term(f"Gλ({state_sign(world, first.state)}) = "),
        *summed(products),
        Term(f" {equals_sign(total, *weights, *returns)} "),
        Term(number(total), Role.REWARD),
    )
    reason = tr(
        "The λ-return from step {step}. Of the n-step returns ({returns}), each weighs (1 − λ) λⁿ⁻¹, "
        "and the last has the rest.",
        step=count(first.number),
        returns=short_list([number(value) for value in returns]),
    )
    return Working(terms, (), reason)


ALGORITHM = TdLambda()
