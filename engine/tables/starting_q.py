"""Putting the entries of a starting Q into a world."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.mdp import Floats, World
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.cells import line_place
from engine.tables.lookup import NameLookup
from engine.tables.q_forms import NO_ACTION, QEntry


def given_values(entries: Sequence[QEntry], lookup: NameLookup) -> Floats:
    """Q by [state, slot], with NaN where nothing is given and NO_ACTION where an action is marked as missing."""
    world = lookup.world
    q = np.full(world.slots.shape, np.nan)
    has_row = np.zeros(world.size, dtype=bool)
    has_other_than_marks = np.zeros(world.size, dtype=bool)
    for entry in entries:
        is_empty_or_zero = entry.value in (None, 0, NO_ACTION)
        try:
            try:
                state = lookup.state(entry.state)
            except InputError:
                if is_empty_or_zero and lookup.is_cell_number(entry.state):
                    continue  # an array has rows for walls too
                raise
            has_row[state] = True
            if entry.value != NO_ACTION:
                has_other_than_marks[state] = True
            if entry.value is None:
                continue
            for slot in _slots(lookup, state, entry.action, is_empty_or_zero):
                if not math.isnan(q[state, slot]):
                    raise InputError(tr("A value of {state} is given twice.", state=entry.state))
                q[state, slot] = entry.value
        except InputError as error:
            raise InputError(f"{line_place(entry.line)}: {error}") from None
    if _has_whole_rows(entries):
        q[has_row & ~has_other_than_marks] = NO_ACTION
    return q


def _has_whole_rows(entries: Sequence[QEntry]) -> bool:
    """Whether every state has an entry for every action, as it need not in a table with a row for each entry."""
    states = {entry.state for entry in entries}
    actions = {entry.action for entry in entries}
    return len(actions) > 1 and len(entries) == len(states) * len(actions)


def _slots(lookup: NameLookup, state: int, action: str, is_empty_or_zero: bool) -> list[int]:
    """Where a value goes. Printed tables have a 0 where there is no action, and that goes nowhere."""
    world = lookup.world
    if world.terminal[state]:
        if is_empty_or_zero:
            return []
        raise InputError(tr("{state} is terminal, so its value is 0.", state=world.states[state]))
    if not action:
        return list(world.actions_of(state).values())
    try:
        return [lookup.action(state, action)]
    except InputError:
        if is_empty_or_zero:
            return []
        raise


def without_marked_actions(world: World, given: Floats) -> World:
    """The world without the actions that the starting Q marks as missing."""
    marked = (given == NO_ACTION) & world.available
    if not marked.any():
        return world
    for state, probabilities in world.initial_policy.items():
        if probabilities[marked[state]].any():
            message = N_("The starting Q marks an action of {state} as missing, but the world's policy takes it.")
            raise InputError(tr(message, state=world.states[state]))
    return replace(world, slots=np.where(marked, -1, world.slots).astype(world.slots.dtype))


def filled(given: Floats, world: World, defaults: Floats) -> Floats:
    """The starting Q: what is given, the defaults for the rest, and NaN where there is no action."""
    return np.where(world.available, np.where(np.isnan(given), defaults, given), np.nan)
