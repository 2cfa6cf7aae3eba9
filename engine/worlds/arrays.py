"""A world from a model in arrays, as textbooks and MDP toolboxes write it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import Bools, Floats, Outcomes, World, check_size
from engine.errors import InputError
from engine.settings import SETTINGS
from engine.worlds import parse_world
from engine.worlds.imported.conversion import graph_file
from engine.worlds.tabular import TabularWorld

MAX_WRITTEN_OUTCOMES = 30_000  # the world file of a larger model would take seconds to read
_NAME = "arrays"
_TOLERANCE = 1e-6


def from_arrays(
    P: ArrayLike,
    R: ArrayLike,
    *,
    gamma: float = 0.9,
    start: int | Iterable[int] | None = None,
    max_steps: int | None = None,
) -> World:
    """Make a world from a model. Its states and actions are named by their numbers.

    A state is terminal if it has no action, or if every action leaves it where it is and pays 0.

    Args:
        P: The probabilities, as `P[action, state, next_state]`.
        R: The rewards, as `R[state, action]`, `R[action, state, next_state]` or `R[state]`. A reward of −∞ makes an
            action unavailable.
        gamma: The discount.
        start: The state, or the states, where an episode begins. With none, it is any that is not terminal.
        max_steps: The step at which an episode is cut off.

    Returns:
        The world. Up to `MAX_WRITTEN_OUTCOMES` outcomes, it is a graph whose `text` is its world file.

    Raises:
        InputError: The shapes do not agree, a number is not valid, or the probabilities of an action do not add up
            to 1. The message names the entry.
    """
    probabilities = _by_state(_numbers("P", P))
    rewards = _rewards(_numbers("R", R), probabilities.shape)
    gamma = SETTINGS["gamma"].read("gamma", gamma)
    if max_steps is not None and not _is_whole(max_steps, 1, 10**15):
        raise InputError(f"max_steps must be a whole number of 1 or more, not {max_steps!r}.")
    available = _available(probabilities, rewards)
    n_states, n_actions = available.shape
    world = TabularWorld(
        states=[str(state) for state in range(n_states)],
        actions=[str(action) for action in range(n_actions)],
        slots=np.where(available, np.arange(n_actions), -1).astype(np.int32),
        table=_outcomes(probabilities, rewards, available, _starts(start, available)),
        name=_NAME,
        gamma=gamma,
        max_steps=None if max_steps is None else int(max_steps),
    )
    if len(world.outcomes.reward) > MAX_WRITTEN_OUTCOMES:
        return world
    return parse_world(_world_file(world), _NAME)


def _numbers(name: str, given: ArrayLike) -> Floats:
    try:
        array = np.asarray(given)
        if array.dtype.kind in "biufO":
            return array.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a dense array of real numbers, with rows of one length.")


def _by_state(given: Floats) -> Floats:
    """P by [state, action, next state]."""
    if given.ndim != 3 or given.shape[1] != given.shape[2] or not given.size:
        message = f"P must have the shape (actions, states, states), not {given.shape}."
        if given.ndim == 3 and given.shape[0] == given.shape[2]:
            message += " For P[state, action, next_state], give P.transpose(1, 0, 2)."
        raise InputError(message)
    check_size(given.shape[1], given.shape[0])
    return given.transpose(1, 0, 2)


def _rewards(given: Floats, shape: tuple[int, ...]) -> Floats:
    """R by [state, action, next state]."""
    n_states, n_actions, _ = shape
    shapes = ((n_states,), (n_states, n_actions), (n_actions, n_states, n_states))
    if given.shape not in shapes:
        raise InputError(
            f"R must have the shape {shapes[1]} as R[state, action], {shapes[2]} as R[action, state, next_state], "
            f"or {shapes[0]} as R[state], not {given.shape}."
        )
    wrong = ~((np.abs(given) <= LARGEST_VALUE) | np.isneginf(given))
    if wrong.any():
        place = np.argwhere(wrong)[0].tolist()
        raise InputError(f"R{place} is {given[*place]}. A reward is a number within ±{LARGEST_VALUE:g}, or −∞.")
    if given.ndim == 3:
        return given.transpose(1, 0, 2)
    return np.broadcast_to(given.reshape(n_states, -1, 1), shape)


def _available(probabilities: Floats, rewards: Floats) -> Bools:
    """By [state, action], whether the action can be taken. Refuses one whose probabilities are not valid."""
    possible = probabilities != 0
    forbidden = np.isneginf(rewards)
    available = ~((forbidden & possible).any(axis=2) | forbidden.all(axis=2))
    wrong = ~(probabilities >= 0) & available[:, :, None]
    if wrong.any():
        state, action, next_state = np.argwhere(wrong)[0].tolist()
        value = probabilities[state, action, next_state]
        raise InputError(f"P[{action}, {state}, {next_state}] is {value}, which is no probability.")
    states = np.arange(len(probabilities))
    stays = possible.sum(axis=2) == possible[states, :, states]  # also where the whole row is 0
    is_idle = stays & (rewards[states, :, states] == 0)
    is_terminal = (is_idle | ~available).all(axis=1)
    totals = probabilities.sum(axis=2)
    wrong = available & (np.abs(totals - 1) > _TOLERANCE) & ~(is_terminal[:, None] & (totals == 0))
    if wrong.any():
        state, action = np.argwhere(wrong)[0].tolist()
        message = f"P[{action}, {state}] adds up to {totals[state, action]:.8g}, not to 1."
        if not totals[state, action]:
            message += f" If state {state} has no action {action}, give it a reward of -np.inf."
        raise InputError(message)
    return np.asarray(available & ~is_terminal[:, None])


def _starts(given: int | Iterable[int] | None, available: Bools) -> list[int]:
    can_act = np.asarray(available.any(axis=1))
    if not can_act.any():
        raise InputError("Every state is terminal, so no episode could start.")
    if given is None:
        return np.flatnonzero(can_act).tolist()
    starts = list(given) if isinstance(given, Iterable) else [given]
    if not starts or not all(_is_whole(state, 0, len(can_act) - 1) for state in starts):
        raise InputError(f"start must be a state's number from 0 to {len(can_act) - 1}, or a list of them.")
    for state in starts:
        if not can_act[state]:
            raise InputError(f"State {state} is terminal, so it cannot be a start.")
    return sorted(set(map(int, starts)))


def _is_whole(value: object, least: int, most: int) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and least <= int(value) <= most


def _outcomes(probabilities: Floats, rewards: Floats, available: Bools, starts: list[int]) -> Outcomes:
    possible = (probabilities > 0) & available[:, :, None]
    states, actions, next_states = np.nonzero(possible)
    return Outcomes(
        first=np.concatenate([[0], np.cumsum(possible.sum(axis=2))]),
        probability=probabilities[possible] / probabilities.sum(axis=2)[states, actions],
        next_state=next_states.astype(np.int32),
        reward=rewards[possible],
        reward_sd=None,
        starts=np.array(starts),
        start_probability=np.full(len(starts), 1 / len(starts)),
    )


def _world_file(world: World) -> str:
    """The file of a graph with the same states, slots and outcomes."""
    starts = [str(state) for state in world.outcomes.starts.tolist()]
    keys: dict[str, object] = {"gamma": world.gamma, "actions": list(world.actions), "start": starts}
    if world.max_steps:
        keys["max_steps"] = world.max_steps
    transitions = [
        {"from": str(state), "action": str(action), "to": str(next_state), "probability": probability, "reward": reward}
        for state, action in np.argwhere(world.available).tolist()
        for probability, next_state, reward in world.outcomes.of(state * world.n_actions + action)
    ]
    states = {str(state): {"terminal": True} if ends else {} for state, ends in enumerate(world.terminal)}
    return graph_file(transitions, states, keys).text
