"""A Q table that some program saved, as the starting Q of the world in which it was learned."""

import copy
import math
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np
import tomlkit

from engine.core.mdp import Floats, Ints, World
from engine.core.moves import move_called
from engine.core.suffixes import RUN_SUFFIX, has_suffix
from engine.errors import InputError, located
from engine.i18n import N_, count, listing, tr
from engine.parsing.cells import line_place
from engine.parsing.names import is_index, name_key
from engine.settings import settings_for
from engine.tables.exercise import TableSource, q_text
from engine.tables.lookup import NameLookup
from engine.tables.q_forms import NO_ACTION, QEntry, StartingQ, read_q
from engine.tables.q_layout import Vocabulary
from engine.worlds import Source, as_world, log_assumptions, parse_world
from engine.worlds.common import initial_q_section
from engine.worlds.grid.world import GridWorld
from engine.worlds.gym_object import Environment
from engine.worlds.imported.conversion import check_length

_PAIR = re.compile(r"\((\d{1,9}),(\d{1,9})\)")
_NO_STATE = -1  # a wall, a cell that sends elsewhere, or the row that `WorldEnv` has for the end


def open_with_q(source: Source | Environment, table: TableSource, changes: Mapping[str, object] | None = None) -> World:
    """As `with_saved_q`, for a run with these settings. What was assumed is logged as a warning."""
    if not has_suffix(source, RUN_SUFFIX):
        source = as_world(source)
        settings_for(source, changes).representation.check_starting_table()
    world = with_saved_q(source, table)
    log_assumptions(world, table if isinstance(table, Path) else "Q")
    return world


def with_saved_q(source: Source | Environment, table: TableSource, *, whole: bool = False) -> World:
    """The world with a table's values as its `[initial] q`. What was assumed is in the result's `assumptions`.

    Args:
        source: The world in which the table was learned.
        table: The table's text or file, in any form that a starting Q may have.
        whole: Refuse a table that lacks a state.

    Raises:
        InputError: The table cannot be read, or does not fit the world.
    """
    if has_suffix(source, RUN_SUFFIX):
        raise InputError(f"{source}: " + tr("A saved run has its own Q. Give a world with the Q table."))
    world = as_world(source)
    with located(table) if isinstance(table, Path) else nullcontext():
        text = q_text(table) if isinstance(table, Path) else table
        reader = _SavedQReader(world, text)
        q = reader.values()
        missing = np.flatnonzero(np.isnan(q).all(axis=1) & ~world.terminal)
        if len(missing):
            names = listing(world.states[state] for state in missing[:100].tolist())
            sentence = tr("These states are not in the table, so their values are 0: {states}.", states=names)
            if whole:
                raise InputError(sentence)
            reader.notes.append(sentence)
        entries = np.flatnonzero(np.nan_to_num(q))
        changed = _with_initial_q(world, dict(zip(entries.tolist(), q.flat[entries].tolist(), strict=True)))
    changed.assumptions = tuple(reader.notes)
    return changed


def _with_initial_q(world: World, q: dict[int, float]) -> World:
    if not world.text:
        changed = copy.copy(world)
        changed.initial_q = q
        return changed
    document = tomlkit.parse(world.text)
    policy = {}
    for key in list(document):
        if key.lower() == "initial":
            policy = {name: value for name, value in document.pop(key).unwrap().items() if name.lower() == "policy"}
        elif key.lower() == "learning":
            for name in [name for name in document[key].unwrap() if name.lower().replace("-", "_") == "initial_q"]:
                document.item(key).value.pop(name)
    sections = [document.as_string().rstrip() + "\n", initial_q_section(world, q)]
    if policy:
        sections.insert(1, tomlkit.dumps({"initial": policy}))
    text = "\n".join(sections)
    check_length(text)
    return parse_world(text, world.name)


class _SavedQReader:
    """Finds each entry of a table in a world. Programs number their states and actions in several ways."""

    def __init__(self, world: World, text: str) -> None:
        self._world = world
        self._lookup = NameLookup(world)
        vocabulary = Vocabulary(
            states=set(), actions=set(), is_state=self._is_state, is_action=self._is_action, is_complete=True
        )
        self._table: StartingQ = read_q(text, vocabulary)
        self.notes = list(self._table.notes)
        self._split_pairs()

    def _split_pairs(self) -> None:
        """Keys such as `(14, 2)` with one value each are (state, action), unless they are all cells of the map."""
        world = self._world
        entries = self._table.entries
        if not entries or any(entry.action or self._lookup.has_state(entry.state) for entry in entries):
            return
        pairs = [pair for entry in entries if (pair := _PAIR.fullmatch(name_key(entry.state)))]
        if len(pairs) < len(entries):
            return
        numbers = np.array([pair.groups() for pair in pairs], dtype=int)
        if numbers[:, 1].min() > 0:  # cells that are counted from 1
            return
        if isinstance(world, GridWorld):
            extent = numbers.max(axis=0) + 1
            shape = world.state_at.shape
            if (extent <= shape).all() or tuple(extent[::-1]) == shape:
                return
        self._table.entries = [
            entry._replace(state=pair[1], action=pair[2]) for entry, pair in zip(entries, pairs, strict=True)
        ]
        self.notes.append(tr("The table's keys are taken as (state, action)."))

    def values(self) -> Floats:
        """Q by [state, slot], with NaN where the table gives nothing."""
        world = self._world
        find_state = self._state_finder()
        self._check_actions()
        names = self._action_names()
        q = np.full(world.slots.shape, np.nan)
        unused = 0
        given = (entry for entry in self._table.entries if entry.value is not None)
        for (line, name), entries in groupby(given, attrgetter("line", "state")):
            with located(line_place(line)):
                state = find_state(name)
                actions = {} if state == _NO_STATE else world.actions_of(state)
                for entry in entries:
                    slot = actions.get(names.get(entry.action, ""))
                    slots = [slot] if slot is not None else self._slots(state, actions, entry)
                    if not slots and entry.value not in (0, NO_ACTION):
                        unused += 1
                    for slot in slots:
                        _put(q, state, slot, entry)
        if np.isnan(q).all():
            raise InputError(tr("The table has no value for any action of this world."))
        if unused:
            self.notes.append(tr("Values for walls, terminal states and unavailable actions are left out."))
        return q

    def _is_state(self, name: str) -> bool:
        is_row = is_index(name) and int(name_key(name)) < self._world.size
        return is_row or self._lookup.has_state(name) or _PAIR.fullmatch(name_key(name)) is not None

    def _is_action(self, name: str) -> bool:
        world = self._world
        if is_index(name):
            return int(name_key(name)) < world.n_actions or name_key(name) in world.actions
        if name.casefold() == "v":
            return "v" in world.actions
        state = int(world.available.sum(axis=1).argmax())
        names = [*world.actions, *(world.move_name(state, slot) for slot in world.actions_of(state).values())]
        return _word(name) in map(_word, names)

    def _state_finder(self) -> Callable[[str], int]:
        """The function that gives the state which a row's name or number stands for."""
        world = self._world
        names = list(dict.fromkeys(entry.state for entry in self._table.entries))
        keys = [name_key(name) for name in names]
        pairs = [pair for key in keys if (pair := _PAIR.fullmatch(key))]
        if isinstance(world, GridWorld) and len(pairs) == len(names):
            return self._by_row_and_column(world, names, [(int(pair[1]), int(pair[2])) for pair in pairs]).__getitem__
        has_own_numbers = all(map(is_index, world.states))
        if not all(map(is_index, names)) or (has_own_numbers and not self._table.numbers_states):
            return self._lookup.state
        states = self._numbering(max(map(int, keys)) + 1, is_complete=self._table.numbers_states)
        return lambda name: int(states[int(name_key(name))])

    def _by_row_and_column(self, world: GridWorld, names: list[str], cells: list[tuple[int, int]]) -> dict[str, int]:
        n_rows, n_columns = world.state_at.shape
        for name, (row, column) in zip(names, cells, strict=True):
            if row >= n_rows or column >= n_columns:
                message = N_("As (row, column), counted from 0, {state} is outside the map of {rows} × {columns}.")
                raise InputError(tr(message, state=name, rows=n_rows, columns=n_columns))
        self.notes.append(tr("A state of the table is taken as (row, column), counted from 0 at the top left."))
        return {name: int(world.state_at[cell]) for name, cell in zip(names, cells, strict=True)}

    def _numbering(self, n_rows: int, is_complete: bool) -> Ints:
        """The state of each row. On a board, the rows may count all the cells, or only those that are states."""
        world = self._world
        by_state = np.append(np.arange(world.size), _NO_STATE)
        readings = {N_("The table's rows are taken as the world's states, in their order."): by_state}
        sizes = {world.size, world.size + 1}
        if isinstance(world, GridWorld) and world.state_at.size != world.size:
            readings[N_("The table's rows are taken as the map's cells, walls included, in reading order.")] = (
                world.state_at.ravel()
            )
            sizes.add(world.state_at.size)
        if n_rows > max(sizes) or (is_complete and n_rows not in sizes):
            message = N_("The table has {rows} rows, but this world has {states} states. Open its own world first.")
            raise InputError(tr(message, rows=count(n_rows), states=count(world.size)))
        fitting = {
            note: states
            for note, states in readings.items()
            if n_rows == len(states) or (n_rows < len(states) and (not is_complete or states is by_state))
        }
        if len({tuple(states[:n_rows]) for states in fitting.values()}) > 1:
            fitting = {note: states for note, states in fitting.items() if self._has_values_only_in(states)}
            if len(fitting) != 1:
                message = N_("The table's numbers may count all the cells, or only the states. Name its states, as A1.")
                raise InputError(tr(message))
        note, states = next(iter(fitting.items()))
        if not all(world.states[state] == str(state) for state in range(world.size)):
            self.notes.append(tr(note))
        return states

    def _has_values_only_in(self, states: Ints) -> bool:
        """Whether, by this numbering, every row with a value is a state in which an agent can learn."""
        can_learn = np.append(~self._world.terminal, False)[states]
        rows = {int(name_key(entry.state)) for entry in self._table.entries if entry.value not in (None, 0, NO_ACTION)}
        return bool(can_learn[list(rows)].all())

    def _check_actions(self) -> None:
        world = self._world
        actions = list(dict.fromkeys(entry.action for entry in self._table.entries))
        if actions == [""]:
            self.notes.append(tr("The table has one value for each state, which all of its actions are given."))
            return
        order = world.moves if isinstance(world, GridWorld) else world.actions
        if self._table.numbers_actions and len(actions) not in (len(order), world.n_actions):
            message = N_("The table has {columns} columns, but this world has {actions} actions.")
            raise InputError(tr(message, columns=len(actions), actions=world.n_actions))
        if all(map(is_index, actions)) and not all(map(is_index, world.actions)):
            message = N_("Its actions 0, 1, … are taken as: {actions}. For another order, name them in headings.")
            self.notes.append(tr(message, actions=listing(map(world.action_title, order))))
            if not isinstance(world, GridWorld) and len(order) != world.n_actions:
                self.notes[-1] = tr("Its actions 0, 1, … are taken as each state's own, in their order.")
        for action in actions:
            if not self._is_action(action) and not (is_index(action) and int(name_key(action)) < len(order)):
                message = N_("This world has no action '{name}'. Its actions are: {actions}.")
                raise InputError(tr(message, name=action, actions=listing(order)))

    def _action_names(self) -> dict[str, str]:
        """The world's name for each heading that means one action in every state, which spares a search for each."""
        world = self._world
        names = {}
        for heading in {entry.action for entry in self._table.entries}:
            if heading in world.actions:
                names[heading] = heading
            elif isinstance(world, GridWorld) and self._lookup.is_move_number(heading):
                names[heading] = world.moves[int(name_key(heading))]
        return names

    def _slots(self, state: int, actions: Mapping[str, int], entry: QEntry) -> list[int]:
        """Where a value goes. An array has room for actions that a state lacks, and those go nowhere."""
        world = self._world
        if not entry.action or not actions:
            return list(actions.values())
        if is_index(entry.action) and not isinstance(world, GridWorld) and not any(map(is_index, world.actions)):
            name = name_key(entry.action)
            if len(world.actions) == world.n_actions:
                return [slot for action, slot in actions.items() if action == world.actions[int(name)]]
            return [slot for slot in actions.values() if slot == int(name)]
        try:
            return [self._lookup.action(state, entry.action)]
        except InputError:
            return []


def _put(q: Floats, state: int, slot: int, entry: QEntry) -> None:
    if entry.value == NO_ACTION:
        message = N_("The table marks '{action}' as missing in {state}, but the world has it there.")
        raise InputError(tr(message, action=entry.action, state=entry.state))
    if not math.isnan(q[state, slot]):
        raise InputError(tr("A value of {state} is given twice.", state=entry.state))
    q[state, slot] = entry.value


def _word(name: str) -> str:
    return move_called(name) or re.sub(r"[ _-]", "", name_key(name))
