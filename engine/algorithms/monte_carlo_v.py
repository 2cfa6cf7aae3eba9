"""Monte Carlo prediction: learn the policy table's V from the return of each first visit."""

from engine.algorithms.base.agent import Agent, OwnUpdate, Step, no_own_update
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.families import MONTE_CARLO
from engine.algorithms.base.monte_carlo_variants import MonteCarloVariants, keeps_episode
from engine.algorithms.base.returns import FirstVisits
from engine.algorithms.base.whole_episodes import whole_episode_v
from engine.core.layout import UNKNOWN
from engine.core.setting import Options
from engine.i18n import N_
from engine.native.instructions import Index
from engine.native.jit import inlined


@inlined
def monte_carlo_v(agent: Agent, visits: FirstVisits, step: Step) -> OwnUpdate:
    """At the episode's end, backward along the path: V(s) ← V(s) + α · [ G − V(s) ]"""
    before = agent.values.v(step.state)
    visits.remember(agent, agent.entry(step.state, Index(0)), step.reward)
    rest = 0.0
    if step.ends:
        rest = agent.values.v(step.next_state)
        target = rest
        for index in range(visits.length[0] - 1, -1, -1):
            entry = Index(visits.path[index])
            state = agent.state_and_action(entry)[0]
            old = agent.values.v(state)
            target = visits.return_from(index, target)
            error = target - old
            alpha = agent.alpha(visits.count_return(entry))
            new = agent.move_estimate(step, True, state, Index(0), alpha * error)
            agent.record_update(step, entry, old, target, new, alpha, 1.0, UNKNOWN, UNKNOWN)
    return no_own_update(agent, step, before, agent.values.v(step.state), rest)


class MonteCarloV(MonteCarloVariants):
    """Every-visit updates and importance sampling have their rule in `base/whole_episodes.py`."""

    title = N_("Monte Carlo on V")
    family = MONTE_CARLO
    learns_v = True
    batch_target = "G"
    batch_sentence = N_("It settles on the mean of the returns that were seen, which fits these episodes best.")

    def has_batch_form(self, options: Options) -> bool:
        return bool(options["importance"] == "none")

    def rule(self, options: Options) -> Rule:
        return whole_episode_v if keeps_episode(options) else monte_carlo_v


ALGORITHM = MonteCarloV()
