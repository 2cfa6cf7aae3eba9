"""Monte Carlo control. The rule here is first-visit and on-policy; the others are in `base/whole_episodes.py`."""

from types import MappingProxyType

from engine.algorithms.base.agent import Agent, OwnUpdate, Step, no_own_update
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.families import MONTE_CARLO
from engine.algorithms.base.monte_carlo_variants import MonteCarloVariants, keeps_episode
from engine.algorithms.base.returns import FirstVisits
from engine.algorithms.base.whole_episodes import whole_episode_q
from engine.core.layout import UNKNOWN
from engine.core.mdp import World
from engine.core.setting import Options, Setting
from engine.i18n import N_
from engine.native.instructions import Index
from engine.native.jit import inlined

CUT_OFF = Setting(
    kind=int,
    label=N_("Cut-off"),
    help=N_("Where the world sets no limit, an episode is cut off after this many steps. 0 means never."),
    default=1000,
    high=1e9,
)


@inlined
def monte_carlo(agent: Agent, visits: FirstVisits, step: Step) -> OwnUpdate:
    """At the episode's end, backward along the path: Q(s,a) ← Q(s,a) + α · [ G − Q(s,a) ]"""
    before = agent.values.q(step.state, step.action)
    visits.remember(agent, agent.entry(step.state, step.action), step.reward)
    rest = 0.0
    if step.ends:
        rest = agent.policy.expected_q(agent.values, agent.run, step.next_state)
        target = rest
        for index in range(visits.length[0] - 1, -1, -1):
            entry = Index(visits.path[index])
            state, action = agent.state_and_action(entry)
            old = agent.values.q(state, action)
            target = visits.return_from(index, target)
            error = target - old
            alpha = agent.alpha(visits.count_return(entry))
            new = agent.move_estimate(step, False, state, action, alpha * error)
            agent.record_update(step, entry, old, target, new, alpha, 1.0, UNKNOWN, UNKNOWN)
    return no_own_update(agent, step, before, agent.values.q(step.state, step.action), rest)


class MonteCarlo(MonteCarloVariants):
    """Its policy is fixed for a whole episode, and a poor one may never reach the end. Hence the cut-off."""

    title = N_("Monte Carlo control")
    family = MONTE_CARLO
    settings = MappingProxyType({**MonteCarloVariants.settings, "cut_off": CUT_OFF})

    def rule(self, options: Options) -> Rule:
        return whole_episode_q if keeps_episode(options) else monte_carlo

    def max_steps(self, options: Options, world: World) -> int | None:
        return world.max_steps or options["cut_off"] or None


ALGORITHM = MonteCarlo()
