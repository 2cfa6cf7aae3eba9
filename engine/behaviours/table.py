"""The lecture's policy table: the agent acts by a policy that is kept apart from Q."""

from typing import NamedTuple

import numpy as np

from engine.behaviours.base import (
    FROM_TABLE,
    UNDECIDED,
    Action,
    Behaviour,
    average_q,
    random_action,
    share_of,
    with_exploring,
)
from engine.core.layout import RunFields
from engine.core.mdp import Floats, Ints
from engine.core.policy_table import UNIFORM
from engine.i18n import N_
from engine.native.instructions import Index, lowest_bit, rarely
from engine.native.jit import inlined
from engine.native.rng import draw, pick_weighted
from engine.values.base import Values


class TablePolicy(NamedTuple):
    """See `engine.behaviours.base.Policy`. The arrays are those of a `PolicyTable`."""

    choice: Ints
    mixtures: Floats  # flat

    @inlined
    def choose(self, values: Values, run: RunFields, state: Index, bits: Index, drawn: Action) -> Action:
        if drawn.reason != UNDECIDED:
            return drawn
        return Action(self.draw_action(values, run, state), FROM_TABLE)

    @inlined
    def switch(self, values: Values, run: RunFields, state: Index, step_number: int) -> Action:
        """If some action beats the table's, the table takes it for good. A tie changes nothing."""
        action = self.draw_action(values, run, state)
        if rarely(values.best_actions(state) >> action & Index(1) == 0):
            best = lowest_bit(values.best_actions(state))
            self.choice[values.state_of(state)] = best
            run.stable = False
            run.switch_step = step_number
            run.switch_state = int(values.state_of(state))
            run.switch_from = int(action)
            run.switch_to = int(best)
            action = best
        return Action(action, FROM_TABLE)

    @inlined
    def draw_action(self, values: Values, run: RunFields, state: Index) -> Index:
        """The table's action in a state, which is drawn if the row is stochastic."""
        choice = self.choice[values.state_of(state)]
        if not rarely(choice < 0):
            return Index(choice)
        bits = draw(run)
        if choice == UNIFORM:
            return random_action(values, state, bits)
        return pick_weighted(self.mixtures, Index(-2 - choice) * values.n_actions, values.n_actions, 1.0, bits)

    @inlined
    def expected_q(self, values: Values, run: RunFields, state: Index) -> float:
        average = average_q(values, state)
        choice = self.choice[values.state_of(state)]
        if choice >= 0:
            intended = values.q(state, Index(choice))
        elif choice == UNIFORM:
            intended = average
        else:
            intended = 0.0
            for action in range(np.int64(values.n_actions)):
                probability = self.mixtures[Index(-2 - choice) * values.n_actions + Index(action)]
                if probability > 0:
                    intended += probability * values.q(state, Index(action))
        return intended + run.epsilon * (average - intended)

    @inlined
    def probability(self, values: Values, run: RunFields, state: Index, action: Index) -> float:
        return with_exploring(self.own_probability(values, state, action), values, run, state)

    @inlined
    def own_probability(self, values: Values, state: Index, action: Index) -> float:
        """The table's π(a|s), without exploring."""
        choice = self.choice[values.state_of(state)]
        if choice >= 0:
            return 1.0 if Index(choice) == action else 0.0
        if choice == UNIFORM:
            return share_of(values.available(state), action)
        return self.mixtures[Index(-2 - choice) * values.n_actions + action]

    @inlined
    def follows_q(self) -> bool:
        return False


TABLE = Behaviour(
    name="table",
    title=N_("Policy table"),
    settings=("epsilon", "epsilon_decay"),
    pseudo_code=N_("{a} ← π({s}); at random with chance ε"),
    policy=lambda given: TablePolicy(given.table.choice, given.table.mixtures.ravel()),
    has_table=True,
)
