"""What γ = 1 needs: which states can end, which can loop at no cost, and which can do neither.

A value is finite if the rewards stop: at a terminal state, or in a loop that pays nothing, which is worth 0.
"""

import numpy as np

from engine.core.mdp import Bools, Ints
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.solver.model import Model

POLICY_NEVER_ENDS = N_(
    "At γ = 1 the values diverge: from {state} this policy never ends, and the rewards never stop. "
    "Use a γ below 1, or another policy."
)
NO_WAY_OUT = N_(
    "At γ = 1 the values diverge: from {state} no episode can end, and the rewards never stop. Use a γ below 1."
)
ENDLESS_GAIN = N_("At γ = 1 the values diverge: from {state} the agent can gain reward for ever. Use a γ below 1.")


def refuse(model: Model, states: Bools, message: str) -> None:
    """If there are any such states, name the first."""
    if states.any():
        raise InputError(tr(message, state=model.world.states[int(states.argmax())]))


def quiet_states(model: Model, taken: Bools) -> Bools:
    """The states from which a policy that may take these actions never meets a reward. The terminal ones too."""
    return model.distances(taken, np.append((taken & (model.reward != 0)).any(axis=1), False)) < 0


def trapped_states(model: Model, taken: Bools) -> Bools:
    """The states from which the rewards of such a policy can never stop."""
    return model.distances(taken, quiet_states(model, taken))[:-1] < 0


def free_actions(model: Model, allowed: Bools) -> Bools:
    """The allowed actions by which the agent can go on without ever paying or being paid."""
    return model.lasting(allowed & (model.reward == 0), np.zeros_like(model.terminal))


def way_out(model: Model, explores: bool) -> Ints:
    """A policy whose rewards stop, with −1 where they can stop at once. Refuses a world that has none."""
    if explores:
        resting = quiet_states(model, model.available)
    else:
        resting = model.terminal | np.append(free_actions(model, model.available).any(axis=1), True)
    choice = toward(model, model.available, resting)
    refuse(model, (choice < 0) & ~resting[:-1], NO_WAY_OUT)
    return choice


def toward(model: Model, allowed: Bools, goals: Bools) -> Ints:
    """In each state, an allowed action that heads for a goal; −1 at the goals, and where none can be reached."""
    distance = model.distances(allowed, goals)
    outcomes = model.world.outcomes
    # The least distance on average: an action that gets nearer only by a slip could take for ever.
    steps = outcomes.probability * np.where(distance < 0, model.size, distance)[outcomes.next_state]
    ahead = np.bincount(model.item_entries, steps, allowed.size).reshape(allowed.shape)
    choice = np.where(allowed & _nearer(model, distance), ahead, np.inf).argmin(axis=1)
    return np.where(distance[:-1] > 0, choice, -1)


def arriving(model: Model, tied: Bools, worthless: Bools) -> Bools:
    """Of the actions that tie for best, those left when the ones that could go round for ever are dropped.

    Whichever of them is taken, the episode ends; or, where that is worse, it comes to a free loop among the
    `worthless` states.
    """
    looping = model.lasting(tied, model.terminal)
    if not looping.any():
        return tied
    distance = model.distances(tied, model.terminal)
    kept = _nearer(model, distance) & (distance[:-1, None] > 0)
    if (distance < 0).any():
        free = free_actions(model, tied & worthless[:, None])
        to_rest = model.distances(tied, np.append(free.any(axis=1), False))
        otherwise = free | (_nearer(model, to_rest) & (to_rest[:-1, None] > 0)) | (to_rest[:-1, None] < 0)
        kept = np.where(distance[:-1, None] < 0, otherwise, kept)
    return tied & (kept | ~looping)


def resting_choice(model: Model) -> Ints:
    """In each state, an action that keeps it free of rewards for ever, or −1."""
    free = free_actions(model, model.available)
    return np.where(free.any(axis=1), free.argmax(axis=1), -1)


def _nearer(model: Model, distance: Ints) -> Bools:
    """The actions that may lead to a state at a smaller distance."""
    ahead = distance[model.world.outcomes.next_state]
    entries = model.item_entries
    nearer = np.zeros(model.available.shape, bool)
    nearer.flat[entries[(ahead >= 0) & (ahead < distance[entries // model.world.n_actions])]] = True
    return nearer
