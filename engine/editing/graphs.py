"""Edits of a graph: its transitions and its states."""

import itertools
from collections.abc import Mapping, Sequence

from tomlkit.items import Array, InlineTable, Table

from engine.editing.document import Document, Tree, editing, item, put, spelled
from engine.errors import InputError
from engine.i18n import tr

_DEFAULTS = {"action": "", "probability": 1, "reward": 0, "reward_sd": 0}


def state_called(document: Document, name: str) -> str | None:
    """A state's name as [states] spells it."""
    states = document.file.states
    if name in states:
        return name
    alike = [state for state in states if state.casefold() == name.casefold()]
    if len(alike) != 1:
        return None
    return alike[0]


def starts(document: Document) -> list[str]:
    """The start states' names, as [states] spells them."""
    given = document.file.start
    if isinstance(given, str):
        given = [given]
    return [state_called(document, name) or name for name in given]


def with_transition(document: Document, index: int, key: str, value: str | float) -> Document:
    """Set one key of a transition. Naming a state that does not exist adds it."""
    if key in ("from", "to") and state_called(document, str(value)) is None:
        document = with_new_state(document, str(value))
    place = ("transitions", index, key)
    if _DEFAULTS.get(key) == value:
        return document.with_value(place, None)
    return document.with_value(place, value)


def with_new_transition(document: Document, source: str | None = None, target: str | None = None) -> Document:
    """Add a transition with an action of its own, so that the chances still add up; or with none, if none has one."""
    if not document.file.states:
        document = with_new_state(document)
    states = document.file.states
    source = source or next((name for name, state in states.items() if not state.terminal), next(iter(states)))
    taken = {given.action for given in document.file.transitions if state_called(document, given.from_) == source}
    transition = {"from": source, "action": _unused("a", taken), "to": target or list(states)[-1]}
    if document.file.transitions and all(given.action is None for given in document.file.transitions):
        del transition["action"]
    with editing(document) as tree:
        transitions = tree[spelled(tree, "transitions")]
        if isinstance(transitions, Array):
            transitions.append(item(transition))
            if "\n" not in transitions.as_string():
                transitions.multiline(True)
        else:
            transitions.append(transition)
    return document.with_frame(tree.as_string())


def without_transitions(document: Document, indices: Sequence[int]) -> Document:
    """Remove the transitions with these indices."""
    with editing(document) as tree:
        key = spelled(tree, "transitions")
        for index in sorted(indices, reverse=True):
            del tree[key][index]
        emptied = not tree[key] and not isinstance(tree[key], Array)  # no [[section]] is left to name the key
        if emptied:
            del tree[key]
    frame = tree.as_string()
    if emptied:
        frame = "transitions = []\n" + frame
    return document.with_frame(frame)


def with_new_state(document: Document, name: str | None = None, at: Sequence[float] | None = None) -> Document:
    """Add a state. With no name or place given, it takes the first that is free."""
    if name is None:
        name = _unused("s", set(document.file.states))
    name = _free_name(document, name)
    places = [state.at for state in document.file.states.values() if state.at]
    if at is None and len(places) == len(document.file.states):
        spots = ([float(column), float(row)] for row in itertools.count() for column in range(3))
        at = next(spot for spot in spots if spot not in places)
    if not at:
        return document.with_value(("states", name), {})
    return document.with_value(("states", name), {"at": list(at)})


def without_state(document: Document, name: str) -> Document:
    """Remove a state, and the transitions that touch it."""
    ends = [(state_called(document, each.from_), state_called(document, each.to)) for each in document.file.transitions]
    result = without_transitions(document, [index for index, pair in enumerate(ends) if name in pair])
    return with_start(result, name, False).with_value(("states", name), None)


def with_start(document: Document, name: str, start: bool) -> Document:
    """Make a state a start, or no longer one."""
    names = starts(document)
    if (name in names) == start:
        return document
    if start:
        return document.with_value(("start",), [*names, name])
    others = [each for each in names if each != name]
    return document.with_value(("start",), others or None)


def with_places(document: Document, places: Mapping[str, Sequence[float]]) -> Document:
    """Move states to these [column, row] places."""
    moved = {name: list(at) for name, at in places.items() if document.file.states[name].at != list(at)}
    if not moved:
        return document
    return document.with_values({("states", name, "at"): at for name, at in moved.items()})


def renamed(document: Document, old: str, new: str) -> Document:
    """Rename a state wherever it is named."""
    if new == old:
        return document
    new = _free_name(document, new)
    with editing(document) as tree:
        for index, given in enumerate(document.file.transitions):
            for key, name in (("from", given.from_), ("to", given.to)):
                if state_called(document, name) == old:
                    put(tree, ("transitions", index, key), new)
        if old in (names := starts(document)):
            put(tree, ("start",), [new if name == old else name for name in names])
        _rename_key(tree, spelled(tree, "states"), old, new)
        initial = tree.get(spelled(tree, "initial"), {})
        for key in [key for key, value in initial.items() if isinstance(value, dict)]:
            for name in [name for name in initial[key] if state_called(document, name) == old]:
                _rename_key(initial, key, name, new)
    return document.with_frame(tree.as_string())


def _rename_key(parent: Tree, key: str | int, old: str, new: str) -> None:
    table = parent[key]
    if isinstance(table, InlineTable):
        parent[key] = item({new if name == old else name: value for name, value in table.unwrap().items()})
    elif isinstance(table, Table) and not isinstance(table[old], Table):
        table.value._replace(old, new, table[old])  # tomlkit has no public way that keeps the line in its place
    else:
        for name in list(table):
            value = table.pop(name)
            if isinstance(value, Table):
                value = value.unwrap()
            table[new if name == old else name] = value


def _free_name(document: Document, name: str) -> str:
    if not name.strip():
        raise InputError(tr("A state has no name."))
    if name in document.file.states:
        raise InputError(tr("There is already a state '{name}'.", name=name))
    return name


def _unused(stem: str, taken: set[str]) -> str:
    return next(name for index in itertools.count(1) if (name := f"{stem}{index}") not in taken)
