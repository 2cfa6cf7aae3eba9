"""Policies as arrays of π(a|s) by [state, slot]. A Q given here has NaN or −∞ where there is no action."""

import functools
from typing import Any

import numpy as np

from engine.mdp import Bools, Floats, Ints
from engine.snapshot import Snapshot


def top(q: Floats) -> Floats:
    """Each state's largest Q; 0 where it has no action."""
    largest = functools.reduce(np.fmax, q.T)  # by column, which is several times faster than along short rows
    return np.where(np.isfinite(largest), largest, 0.0)


def ties(q: Floats, slack: Floats | float = 0.0) -> Bools:
    """The actions within `slack` of the best."""
    return q >= (top(q) - slack)[:, None]


def evenly(actions: Bools) -> Floats:
    return actions / np.maximum(actions.sum(axis=1, keepdims=True), 1)


def certainly(choice: Ints, width: int) -> Floats:
    """The policy that takes one slot in each state, and none where the choice is negative."""
    return (choice[:, None] == np.arange(width)).astype(float)


def exploring(chances: Floats, available: Bools, epsilon: float) -> Floats:
    """With chance ε, any available action instead."""
    return (1 - epsilon) * chances + epsilon * evenly(available) if epsilon else chances


def softmax(q: Floats, temperature: float) -> Floats:
    if temperature <= 1e-300:
        return evenly(ties(q))
    with np.errstate(over="ignore"):
        weights = np.nan_to_num(np.exp((q - top(q)[:, None]) / temperature))
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def mean_under(chances: Floats, q: Floats) -> Floats:
    """Σ π(a|s) · Q(s,a)"""
    return np.einsum("sa,sa->s", chances, np.where(chances > 0, q, 0.0))


def as_bits(actions: Bools) -> Ints:
    return actions @ (np.uint64(1) << np.arange(actions.shape[1], dtype=np.uint64))


def as_flags(bits: Ints, width: int) -> Bools:
    return (bits[:, None] >> np.arange(width, dtype=bits.dtype) & 1).astype(bool)


def rows_of(states: Ints | None, array: Any, filler: object) -> Any:
    """The rows of an array for a snapshot's `states`. Those that stand for the end get the filler."""
    if states is None:
        return array
    rows = array[np.minimum(states, len(array) - 1)]
    rows[states >= len(array)] = filler
    return rows


def chances_of(snapshot: Snapshot, kind: str = "behaviour") -> Floats:
    """π(a|s) for a snapshot's rows: its `behaviour` with the exploring, the `greedy` policy, or its `target`,
    which is the policy whose values its rule learns."""
    settings, available = snapshot.settings, rows_of(snapshot.states, snapshot.world.available, False)
    if kind == "target" and settings.soft_max and settings.uses("soft_max"):
        return softmax(snapshot.q, settings.temperature)
    greedy = evenly(as_flags(snapshot.best, snapshot.world.width) & available)
    if kind == "greedy" or (kind == "target" and settings.rule.off_policy):
        return greedy
    if settings.acts_by == "softmax" and not settings.rule.plans:
        return softmax(snapshot.q, settings.temperature)
    intended = greedy if snapshot.table is None else snapshot.table.chances(available)
    return exploring(intended, available, 0.0 if settings.rule.plans else settings.epsilon)
