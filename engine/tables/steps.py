"""A table of steps, as an exam sets it: state, action, reward, next_state, and perhaps next_action and episode."""

import unicodedata
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Outcome, TableWorld, World, check_size
from engine.errors import InputError, located
from engine.i18n import N_, number, tr
from engine.tables.spreadsheet import DASHES, read_sheet

MAX_STEPS = 100_000
_ENDS = ("end", "fine", "terminal", "terminale", *DASHES)  # as a next state, where no state is so called


class Written(NamedTuple):
    """A row as it stands in the table."""

    place: str
    state: str
    action: str
    reward: float | None
    next_state: str
    next_action: str
    episode: str


class Experience(NamedTuple):
    """A row, checked against a world. Actions are slots."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int | None = None
    goes_on: bool = False  # the next row belongs to the same episode, and starts where this one ends


def read_steps(text: str) -> list[Written]:
    text = unicodedata.normalize("NFC", text)  # or one name, typed in two ways, would be two states
    sheet = read_sheet(text, ("state", "action", "next_state"), MAX_STEPS)
    columns = [sheet.column(name) for name in Written._fields[1:]]
    steps = []
    episode = ""
    for row in sheet.rows:
        state, action, reward, next_state, next_action, label = ("" if at is None else row.cells[at] for at in columns)
        episode = label or episode  # people write it once, on the episode's first row
        with located(place := row.place):
            if not state or not action:
                raise InputError(tr("The column '{name}' is empty.", name="action" if state else "state"))
            paid = sheet.number(reward) if reward else None
        steps.append(Written(place, state, action, paid, next_state, next_action, episode))
    return steps


def world_named(steps: list[Written], states: Iterable[str] = (), actions: Iterable[str] = ()) -> World:
    """The world of an exam with no model: the states that are named, each with every action that is named."""
    visited = (name for step in steps for name in (step.state, step.next_state))
    taken = (name for step in steps for name in (step.action, step.next_action))
    states = _distinct([*states, *visited])
    actions = _distinct([*actions, *taken])
    if not states or not actions:
        raise InputError(tr("The table names no state or no action."))
    check_size(len(states), len(actions))
    slots = np.tile(np.arange(len(actions), dtype=np.int8), (len(states), 1))
    return World(states=states, actions=actions, slots=slots, name="steps")


def _distinct(names: Iterable[str]) -> list[str]:
    """The first spelling of each name, whatever its letter case."""
    spellings: dict[str, str] = {}
    for name in names:
        if name and name not in DASHES:
            spellings.setdefault(name.casefold(), name)
    return list(spellings.values())


def experience_of(steps: list[Written], world: World, needs_next_action: bool) -> list[Experience]:
    found = []
    for row in steps:
        with located(row.place):
            found.append(_found(row, world))
    for index, (step, following) in enumerate(zip_longest(found[:], found[1:])):
        if following and following.state == step.next_state and steps[index].episode == steps[index + 1].episode:
            next_action = following.action if step.next_action is None else step.next_action
            found[index] = step._replace(next_action=next_action, goes_on=True)
        elif needs_next_action and step.next_action is None and world.actions_of(step.next_state):
            message = N_(
                "SARSA needs the action taken in {state}, and no row goes on from this one. "
                "Give it under next_action, or leave next_state empty if the episode ends here."
            )
            raise InputError(f"{steps[index].place}: " + tr(message, state=world.states[step.next_state]))
    return found


def _found(step: Written, world: World) -> Experience:
    state = world.find_state(step.state)
    action = world.find_action(state, step.action)
    next_state = _next_state(step.next_state, world)
    next_action = None
    if step.next_action and world.actions_of(next_state):
        with located("next_action"):
            blank = step.next_action in DASHES and step.next_action not in world.actions
            next_action = None if blank else world.find_action(next_state, step.next_action)
    reward = _fixed_reward(world, state, action, next_state) if step.reward is None else step.reward
    return Experience(state, action, reward, next_state, next_action)


def _next_state(name: str, world: World) -> int:
    try:
        return world.find_state(name) if name else world.end
    except InputError:
        if name.casefold() in _ENDS:
            return world.end
        raise


def _fixed_reward(world: World, state: int, action: int, next_state: int) -> float:
    rewards = {outcome.reward for outcome in _leading_to(world, state, action, next_state)}
    if len(rewards) != 1 or _is_noisy(world, state, action, next_state):
        raise InputError(tr("The reward is missing, and no world fixes it for this step."))
    return rewards.pop()


def _leading_to(world: World, state: int, action: int, next_state: int) -> list[Outcome]:
    if not isinstance(world, TableWorld):
        return []
    outcomes = world.outcomes.of(state * world.n_actions + action)
    return [outcome for outcome in outcomes if _arrives(world, outcome.next_state, next_state)]


def _arrives(world: World, reached: int, next_state: int) -> bool:
    return reached == next_state or (next_state == world.end and not world.actions_of(reached))


def _is_noisy(world: World, state: int, action: int, next_state: int) -> bool:
    table = world.outcomes
    entry = state * world.n_actions + action
    return table.reward_sd is not None and any(
        table.reward_sd[item] and _arrives(world, int(table.next_state[item]), next_state)
        for item in range(table.first[entry], table.first[entry + 1])
    )


def disagreement(step: Experience, world: World) -> str | None:
    """How a step goes against the world's own outcomes, if it does. It may be a typing slip, or the exam's will."""
    if not isinstance(world, TableWorld):
        return None
    way = (world, step.state, step.action, step.next_state)
    rewards = [outcome.reward for outcome in _leading_to(*way)]
    if not rewards:
        return tr("In this world, that action never leads to {state}.", state=world.state_name(step.next_state))
    if step.reward not in rewards and not _is_noisy(*way):
        return tr("In this world, that step pays {reward}.", reward=number(rewards[0]))
    return None
