"""Policies as arrays of π(a|s) by [state, slot]. A Q given here has NaN or −∞ where there is no action."""

import functools
import math

import numpy as np

from engine.core.mdp import Bools, Floats, Ints
from engine.native.jit import compiled, inlined

_MAX_WEIGHED_IN_PYTHON = 4096  # entries; for so few, the window need not wait for the compiler


def max_q(q: Floats) -> Floats:
    """Each state's largest Q; 0 where it has no action."""
    largest = functools.reduce(np.fmax, q.T)  # by column, which is several times faster than along short rows
    return np.where(np.isfinite(largest), largest, 0.0)


def ties(q: Floats, slack: Floats | float = 0.0) -> Bools:
    """The actions within `slack` of the best."""
    return q >= (max_q(q) - slack)[:, None]


def evenly(actions: Bools) -> Floats:
    """The policy that is uniform over these actions."""
    return actions / np.maximum(actions.sum(axis=1, keepdims=True), 1)


def certainly(choice: Ints, n_actions: int) -> Floats:
    """The policy that takes one slot in each state, and none where the choice is negative."""
    return (choice[:, None] == np.arange(n_actions)).astype(float)


def exploring(policy: Floats, available: Bools, epsilon: float) -> Floats:
    """The policy that takes any available action with probability ε, and otherwise follows this one."""
    if not epsilon:
        return policy
    return (1 - epsilon) * policy + epsilon * evenly(available)


@inlined
def softmax_weight(gap: float, temperature: float) -> float:
    """exp(Q / temperature), scaled so that the best action has 1. `gap` is Q less the largest Q."""
    inverse_temperature = 1 / temperature if temperature > 1e-300 else math.inf
    if gap == 0:
        return 1.0
    return math.exp(gap * inverse_temperature)


@compiled
def _weigh_in_place(gaps: Floats, temperature: float) -> None:
    for entry in range(len(gaps)):
        gaps[entry] = softmax_weight(gaps[entry], temperature)


def softmax(q: Floats, temperature: float = 1.0) -> Floats:
    """The policy that takes each action in proportion to exp(Q / temperature)."""
    weights = np.fmax(q - max_q(q)[:, None], -np.inf).ravel()
    if len(weights) > _MAX_WEIGHED_IN_PYTHON:
        _weigh_in_place(weights, float(temperature))
    else:
        weights[:] = [softmax_weight(gap, temperature) for gap in weights.tolist()]
    rows = weights.reshape(q.shape)
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)


def mean_under(policy: Floats, q: Floats) -> Floats:
    """Σ π(a|s) · Q(s,a)"""
    return np.einsum("sa,sa->s", policy, np.where(policy > 0, q, 0.0))


def as_bits(actions: Bools) -> Ints:
    """Each state's actions as one number, which is one byte where they fit in that."""
    kind: type[np.uint8 | np.uint64] = np.uint8 if actions.shape[1] <= 8 else np.uint64
    bits = np.zeros(len(actions), kind)
    for slot, column in enumerate(actions.T):
        bits |= column.astype(kind) << kind(slot)
    return bits


def as_flags(bits: Ints, n_actions: int) -> Bools:
    """The reverse of `as_bits`."""
    return (bits[:, None] >> np.arange(n_actions, dtype=bits.dtype) & 1).astype(bool)
