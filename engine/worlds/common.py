"""The keys that every kind of world file has."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from engine.core.mdp import Floats, World
from engine.core.reading import read_toml
from engine.core.schemas import Probability, Schema, Text, Value, validated
from engine.core.toml_writing import assignment
from engine.errors import InputError, located
from engine.i18n import N_, number, tr
from engine.settings import checked

INITIAL_Q = "[initial.q]"


class Initial(Schema):
    """The keys under `[initial]`."""

    q: Value | dict[str, dict[str, Value]] = 0.0
    v: Value | dict[str, Value] | None = None
    policy: dict[str, str | dict[str, Probability]] = Field(default_factory=dict)


class WorldFile(Schema):
    """The keys that every kind of world file has."""

    title: Text = ""
    description: Text = ""
    topic: Text = ""  # with `place`, where the gallery lists a built-in world
    place: int | None = None
    labels: dict[str, Text] = Field(default_factory=dict)
    gamma: Probability = 0.9
    max_steps: Annotated[int, Field(ge=1, le=10**15)] | None = None
    initial: Initial = Field(default_factory=Initial)
    learning: dict[str, Any] = Field(default_factory=dict)

    def build(self) -> World:
        """The states, actions and outcomes, which each kind of file gives in its own way."""
        raise NotImplementedError

    def world(self, name: str, text: str) -> World:
        """The world that this file describes, with the name it was opened as and the file's text."""
        world = self.build()
        world.name = name
        world.text = text
        world.titles = self.title
        world.descriptions = self.description
        world.labels = self.labels
        world.gamma = self.gamma
        world.max_steps = self.max_steps or world.max_steps
        with located("[learning]"):
            world.learning = self._implied_settings(world) | checked(self.learning)
        with located("[initial] q"):
            if isinstance(self.initial.q, dict):
                world.initial_q = _entries(world, self.initial.q)
            else:
                world.initial_q = self.initial.q
        if self.initial.v is not None:
            with located("[initial] v"):
                if "q" in self.initial.model_fields_set:
                    raise InputError(tr("Give either v or q, not both."))
                world.initial_q = _q_from_v(world, self.initial.v)
        with located("[initial] policy"):
            rows = ((world.find_state(state), row) for state, row in self.initial.policy.items())
            given = {state: _probabilities(world, state, row) for state, row in rows}
            world.initial_policy = {**world.initial_policy, **given}
        return world

    def _implied_settings(self, world: World) -> dict[str, object]:
        """A world that is given in terms of V starts with the methods that work on V."""
        implied: dict[str, object] = {}
        if self.initial.v is not None or not world.has_actions:
            implied["on_v"] = True
        if not world.has_actions:
            implied["algorithm"] = "td0"
        return implied


def check_sum(probabilities: Iterable[float]) -> float:
    """Refuse probabilities that do not add up to 1. Returns their sum, which rounding may leave slightly off."""
    total = math.fsum(probabilities)
    if abs(total - 1) > 1e-6 + 1e-12:
        message = N_('The chances add up to {total}, not to 1. A fraction may be written as "1/3".')
        raise InputError(tr(message, total=number(total, 8)))
    return total


def initial_q_section(world: World, q: Mapping[int, float]) -> str:
    """The section of a world file that gives these values, which are by entry."""
    rows: dict[str, dict[str, float]] = {}
    for entry, value in q.items():
        state, action = divmod(entry, world.n_actions)
        rows.setdefault(world.states[state], {})[world.action_name(state, action)] = value
    return "\n".join([INITIAL_Q, *(assignment(state, row) for state, row in rows.items()), ""])


def read_initial_q(world: World, section: str) -> dict[int, float]:
    """The values, by entry, in a text that `initial_q_section` wrote."""
    q = validated(WorldFile, read_toml(section)).initial.q
    assert isinstance(q, dict)
    return _entries(world, q)


def _entries(world: World, q: dict[str, dict[str, float]]) -> dict[int, float]:
    entries = {}
    for name, row in q.items():
        state = world.find_state(name)
        for action, value in row.items():
            entry = state * world.n_actions + world.find_action(state, action)
            if entry in entries:
                raise InputError(f"{name}: " + tr("'{word}' is given twice.", word=action))
            entries[entry] = value
    return entries


def _q_from_v(world: World, v: float | dict[str, float]) -> float | dict[int, float]:
    """Every action starts with its state's V, which is then both their max and their mean."""
    if not isinstance(v, dict):
        return v
    entries = {}
    seen = set()
    for name, value in v.items():
        state = world.find_state(name)
        if state in seen:
            raise InputError(tr("'{word}' is given twice.", word=name))
        if value and world.terminal[state]:
            message = N_("{state} is terminal, so its value is 0. Put its reward on the steps that reach it.")
            raise InputError(tr(message, state=name))
        seen.add(state)
        for slot in world.actions_of(state).values():
            entries[state * world.n_actions + slot] = value
    return entries


def _probabilities(world: World, state: int, row: str | dict[str, float]) -> Floats:
    if isinstance(row, str):
        row = {row: 1.0}
    probabilities = np.zeros(world.n_actions)
    for action, probability in row.items():
        probabilities[world.find_action(state, action)] += probability
    with located(world.states[state]):
        return probabilities / check_sum(probabilities)
