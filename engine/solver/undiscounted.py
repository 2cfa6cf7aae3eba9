"""What γ = 1 needs: which states can end, which can loop at no cost, and which can do neither.

A value is finite if the rewards stop: at a terminal state, or in a loop that pays nothing, which is worth 0.
"""

import numpy as np

from engine.core.mdp import Bools, Floats, Ints
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.solver import kernels
from engine.solver.model import Model

POLICY_NEVER_ENDS = N_(
    "At γ = 1 the values diverge: from {state} this policy never ends, and the rewards never stop. "
    "Use a γ below 1, or another policy."
)
NO_WAY_OUT = N_(
    "At γ = 1 the values diverge: from {state} no episode can end, and the rewards never stop. Use a γ below 1."
)
ENDLESS_GAIN = N_("At γ = 1 the values diverge: from {state} the agent can gain reward for ever. Use a γ below 1.")
_WORTHLESS = 1e-9
_MAX_SEARCHED = 50_000_000  # outcomes, in all the rounds of a search for loops
_MIN_ROUNDS = 8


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
    mean_distance = np.bincount(model.item_entries, steps, allowed.size).reshape(allowed.shape)
    choice = np.where(allowed & _nearer(model, distance), mean_distance, np.inf).argmin(axis=1)
    return np.where(distance[:-1] > 0, choice, -1)


def looping_actions(model: Model, allowed: Bools) -> Bools:
    """The allowed actions that some policy takes again and again for ever: those of the end components.

    An action that only leads to a loop is not among them. Where the search would take too long, a few such are left in.
    """
    next_state = model.world.outcomes.next_state
    entries = model.item_entries
    state = entries // model.world.n_actions
    looping = model.lasting(allowed & model.moves, model.terminal)
    for _ in range(max(_MIN_ROUNDS, _MAX_SEARCHED // len(entries))):
        if not looping.any():
            break
        followed = looping.ravel()[entries]
        component = np.full(model.size + 1, -1, np.int32)
        kernels.label_components(model.arrays, followed, component, np.zeros((5, model.size + 1), np.int64))
        leaving = entries[followed & (component[state] != component[next_state])]
        if not len(leaving):
            break
        looping.flat[leaving] = False
        looping = model.lasting(looping, model.terminal)
    return looping | (allowed & ~model.moves)


def arriving(model: Model, tied: Bools, worthless: Bools, looping: Bools | None = None) -> Bools:
    """Of the actions that tie for best, those left when the ones that could go round for ever are dropped.

    Whichever of them is taken, the episode ends; or, where that is worse, it comes to a free loop among the
    `worthless` states. `looping` is the `looping_actions` of the tied ones, if they are known already.
    """
    if looping is None:
        looping = looping_actions(model, tied)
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


def cancelling_state(model: Model, looping: Bools) -> int | None:
    """A state on a loop of best actions that pays something. Such a loop gains nothing, so its rewards cancel."""
    paid = (looping & (model.reward > 0)).any(axis=1)
    if not paid.any():
        return None
    return int(paid.argmax())


def stalled_states(model: Model, taken: Bools, optimal_values: Floats) -> Bools:
    """The states from which these actions only go round, and so never collect the value that lies ahead."""
    settled = model.terminal | np.append(np.abs(optimal_values) <= _WORTHLESS, True)
    return model.distances(taken, settled)[:-1] < 0


def resting_choice(model: Model) -> Ints:
    """In each state, an action that keeps it free of rewards for ever, or −1."""
    free = free_actions(model, model.available)
    return np.where(free.any(axis=1), free.argmax(axis=1), -1)


def _nearer(model: Model, distance: Ints) -> Bools:
    """The actions that may lead to a state at a smaller distance."""
    next_distance = distance[model.world.outcomes.next_state]
    entries = model.item_entries
    nearer = np.zeros(model.available.shape, bool)
    nearer.flat[entries[(next_distance >= 0) & (next_distance < distance[entries // model.world.n_actions])]] = True
    return nearer
