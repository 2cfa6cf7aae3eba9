"""Graph worlds: states, and a list of the transitions between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.core.mdp import ONLY_ACTION, Ints, Outcomes, World, check_size
from engine.core.schemas import Probability, Schema, Value
from engine.errors import InputError, hint, located
from engine.i18n import N_, tr
from engine.worlds.common import WorldFile, check_sum
from engine.worlds.tabular import TabularWorld


class Transition(Schema):
    """One item of `transitions`."""

    from_: str = Field(alias="from")
    action: str | None = None
    to: str
    probability: Probability = 1.0
    reward: Value = 0.0
    reward_sd: Annotated[Value, Field(ge=0)] = 0.0


class State(Schema):
    """The keys of one state under `[states]`."""

    at: list[Annotated[float, Field(ge=-10_000, le=10_000)]] | None = None
    terminal: bool = False
    reward: Value = 0.0  # added to that of every transition that leaves it


class GraphFile(WorldFile):
    """The file of a graph world."""

    transitions: list[Transition]
    states: dict[str, State]
    start: str | list[str] = Field(default_factory=list)
    actions: list[str] = Field(default_factory=list)  # each then has the same slot in every state

    def build(self) -> World:
        """The world, with its transitions checked and tabulated."""
        numbers = {name: state for state, name in enumerate(self.states)}
        caseless = {name.casefold(): state for name, state in numbers.items()}

        def find(name: str) -> int:
            state = numbers.get(name)
            if state is None and len(caseless) == len(numbers):
                state = caseless.get(name.casefold())
            if state is None:
                raise InputError(
                    tr("There is no state '{name}' under [states].", name=name) + " " + hint(name, numbers)
                )
            return state

        has_actions = any(given.action is not None for given in self.transitions)
        state_rewards = [state.reward for state in self.states.values()]
        arcs = []
        for index, given in enumerate(self.transitions, 1):
            with located("transitions, " + tr("item {number}", number=index)):
                if has_actions and given.action is None:
                    raise InputError(tr("This has no action. Name one in every transition, or in none."))
                if given.action is not None and not given.action.strip():
                    raise InputError(tr("The action has no name."))
                state = find(given.from_)
                next_state = find(given.to)
                arcs.append(
                    Arc(
                        state=state,
                        action=given.action or ONLY_ACTION,
                        next_state=next_state,
                        probability=given.probability,
                        reward=given.reward + state_rewards[state],
                        reward_sd=given.reward_sd,
                    )
                )
        with located("start"):
            names = [self.start] if isinstance(self.start, str) else self.start
            starts = {find(name) for name in names}
        self._check_states({arc.state for arc in arcs}, starts)
        starts = starts or {arc.state for arc in arcs}
        actions, slots, table = tabulate(
            list(numbers), arcs, dict.fromkeys(sorted(starts), 1.0), has_actions=has_actions, order=self.actions
        )
        return GraphWorld(
            states=list(numbers), actions=actions, slots=slots, table=table, has_actions=has_actions, file=self
        )

    def _check_states(self, acting: set[int], starts: set[int]) -> None:
        for index, (name, state) in enumerate(self.states.items()):
            if not name.strip():
                raise InputError(tr("A state has no name."))
            if state.at is not None and len(state.at) != 2:
                raise InputError(tr("{state}: 'at' must be [column, row].", state=name))
            if state.terminal and index in acting:
                raise InputError(tr("{state} is terminal, so no transition may leave it.", state=name))
            if state.terminal and index in starts:
                raise InputError(tr("{state} is terminal, so it cannot be a start.", state=name))
            if state.terminal and state.reward:
                message = N_("{state} is terminal, so its value is 0. Put its reward on the steps that reach it.")
                raise InputError(tr(message, state=name))
            if not state.terminal and index not in acting:
                raise InputError(tr("{state} has no available action, and is not terminal.", state=name))
        if not acting:
            raise InputError(tr("There is no state where an episode could start."))


@dataclass(eq=False, kw_only=True)
class GraphWorld(TabularWorld):
    """A world that is drawn as states and arrows."""

    file: GraphFile

    @cached_property
    def state_rewards(self) -> dict[int, float]:
        """The states that have a reward of their own, which is part of that of each outcome that leaves them."""
        return {state: given.reward for state, given in enumerate(self.file.states.values()) if given.reward}


class Arc(NamedTuple):
    """A transition, with its states as numbers."""

    state: int
    action: str
    next_state: int
    probability: float = 1.0
    reward: float = 0.0
    reward_sd: float = 0.0


def tabulate(
    states: Sequence[str],
    arcs: Iterable[Arc],
    starts: dict[int, float],
    has_actions: bool = True,
    order: Sequence[str] = (),
) -> tuple[list[str], Ints, Outcomes]:
    """A world's `actions`, `slots` and outcomes, from its arcs and the weight of each start.

    A state's actions fill its slots in the order of its arcs. With an `order`, each action has its place in that as
    its slot in every state, and any others follow.
    """
    by_state: dict[int, dict[str, list[Arc]]] = {}
    for arc in arcs:
        by_state.setdefault(arc.state, {}).setdefault(arc.action, []).append(arc)
    fixed: dict[str, int] = {}
    if order:
        names = dict.fromkeys([*order, *(action for by_action in by_state.values() for action in by_action)])
        fixed = {action: slot for slot, action in enumerate(names)}
    n_actions = len(fixed) or max(map(len, by_state.values()))
    check_size(len(states), n_actions)
    actions = dict(fixed)
    slots = np.full((len(states), n_actions), -1, np.int32)
    counts = np.zeros((len(states), n_actions), np.int64)
    rows: list[tuple[float, int, float, float]] = []
    for state, by_action in sorted(by_state.items()):
        slotted = sorted((fixed.get(action, index), action) for index, action in enumerate(by_action))
        for slot, action in slotted:
            group = by_action[action]
            place = states[state]
            if has_actions:
                place += f", {action}"
            with located(place):
                total = check_sum(arc.probability for arc in group)
            real = [arc for arc in group if arc.probability > 0]
            slots[state, slot] = actions.setdefault(action, len(actions))
            counts[state, slot] = len(real)
            rows += [(arc.probability / total, arc.next_state, arc.reward, arc.reward_sd) for arc in real]
    probability, next_state, reward, noise = np.array(rows).T.copy()
    weights = np.array(list(starts.values()), dtype=float)
    outcomes = Outcomes(
        first=np.concatenate([[0], np.cumsum(counts)]),
        probability=probability,
        next_state=next_state.astype(np.int32),
        reward=reward,
        reward_sd=noise if noise.any() else None,
        starts=np.array(list(starts)),
        start_probability=weights / weights.sum(),
    )
    return list(actions), slots, outcomes
