"""Policies as arrays of π(a|s) by [state, slot]. A Q given here has NaN or −∞ where there is no action."""

import functools
from typing import Any

import numpy as np

from engine.core.mdp import Bools, Floats, Ints


def max_q(q: Floats) -> Floats:
    """Each state's largest Q; 0 where it has no action."""
    largest = functools.reduce(np.fmax, q.T)  # by column, which is several times faster than along short rows
    return np.where(np.isfinite(largest), largest, 0.0)


def ties(q: Floats, slack: Floats | float = 0.0) -> Bools:
    """The actions within `slack` of the best."""
    return q >= (max_q(q) - slack)[:, None]


def evenly(actions: Bools) -> Floats:
    return actions / np.maximum(actions.sum(axis=1, keepdims=True), 1)


def certainly(choice: Ints, n_actions: int) -> Floats:
    """The policy that takes one slot in each state, and none where the choice is negative."""
    return (choice[:, None] == np.arange(n_actions)).astype(float)


def exploring(chances: Floats, available: Bools, epsilon: float) -> Floats:
    """With chance ε, any available action instead."""
    return (1 - epsilon) * chances + epsilon * evenly(available) if epsilon else chances


def softmax(q: Floats, temperature: float) -> Floats:
    if temperature <= 1e-300:
        return evenly(ties(q))
    with np.errstate(over="ignore"):
        weights = np.nan_to_num(np.exp((q - max_q(q)[:, None]) / temperature))
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def mean_under(chances: Floats, q: Floats) -> Floats:
    """Σ π(a|s) · Q(s,a)"""
    return np.einsum("sa,sa->s", chances, np.where(chances > 0, q, 0.0))


def as_bits(actions: Bools) -> Ints:
    """Each state's actions as one number, which is one byte where they fit in that."""
    kind: Any = np.uint8 if actions.shape[1] <= 8 else np.uint64
    bits = np.zeros(len(actions), kind)
    for slot, column in enumerate(actions.T):
        bits |= column.astype(kind) << kind(slot)
    return bits


def as_flags(bits: Ints, n_actions: int) -> Bools:
    return (bits[:, None] >> np.arange(n_actions, dtype=bits.dtype) & 1).astype(bool)
