"""Checking a learner's checkpoint that came from a file. Compiled code tests no index, so all are tested here."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.records import CUT_OFF, ECHO, FOREVER, LAST, NONE, RUN, TRAIL, UNIFORM, Reason, Table
from engine.learning.agent import Agent
from engine.learning.learner import BUCKETS, ECHOES, MEMORY
from engine.learning.variants import RULES
from engine.process.base import Checkpoint, UnsoundError, need
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld, Places

LARGEST = 1e150  # beyond what a diverging run reaches, and far enough from overflow
_MAX_COUNTED = 2**53
_COLUMN_RANGES = {  # of the rules' memories; any other column holds values or rewards
    "traces": (0, _MAX_COUNTED),
    "discounts": (0, 1),
    "on_path": (0, 1),
    "priorities": (0, LARGEST),
    "returns": (0, _MAX_COUNTED),
    "first_updates": (0, _MAX_COUNTED),
    "second_updates": (0, _MAX_COUNTED),
}


def checked_learner(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint with its arrays in this version's types, if `Learner.load` may safely be given it."""
    check = _Check(checkpoint)
    for part in (check.counts, check.next_step, check.tables, check.last_step, check.notes, check.curve, check.memory):
        part()
    return replace(checkpoint, arrays=check.arrays)


class _Check:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.world = checkpoint.world
        self.given = checkpoint.arrays
        self.arrays: dict[str, NDArray[Any]] = {}
        self.allowed = np.concatenate([self.world.available.ravel(), np.zeros(self.world.n_actions, bool)])
        self.run = _fields(self.records("run", RUN, 1))

    def counts(self) -> None:
        run = self.run
        steps = self.checkpoint.step
        for name, value in run.items():
            if RUN[name].kind != "u":
                need(name, abs(value) <= LARGEST if RUN[name].kind == "f" else 0 <= value <= FOREVER)
        need("steps", run["steps"] == steps)
        need("episode_steps", run["episode_steps"] < (self.world.max_steps or FOREVER))
        most = dict.fromkeys(("episodes", "episode_steps", "trail_from", "switch_step", "score"), steps)
        most |= dict.fromkeys(("alpha", "epsilon", "stable", "fresh", "steered", "diverged", "used_table"), 1)
        most |= {"stable_for": run["episodes"], "reason": max(Reason), "curve_shift": 53, "echoes": _MAX_COUNTED}
        for name, bound in most.items():
            need(name, 0 <= run[name] <= bound)

    def next_step(self) -> None:
        run = self.run
        need("position", run["position"] < NONE and self.world.can_act(run["position"]))
        need("action", self.can_take(self.world.state_seen(run["position"]), run["action"]))
        need("forced", run["forced"] == NONE or run["forced"] < self.world.n_actions)

    def tables(self) -> None:
        world = self.world
        rows = self.world.size + 1
        need("q", _within(self.array("q", "f", len(self.allowed))[self.allowed]))  # loading fills in the rest
        need("visits", _within(self.array("visits", "iu", len(self.allowed)), 0, self.checkpoint.step))
        values = self.array("values", "f", rows if self.checkpoint.settings.rule.predicts else 0)
        need("values", _within(values) and not (len(values) and values[np.append(world.terminal, True)].any()))
        table = self.array("table", "i", rows)
        chosen = np.flatnonzero(table >= 0)
        mixed = table < UNIFORM
        need("table", table.max() < world.n_actions and self.are_entries(chosen * world.n_actions + table[chosen]))
        if mixed.any():
            need("table", (table == Table.of(world.initial_policy, rows, world.n_actions).choice)[mixed].all())

    def last_step(self) -> None:
        world = self.world
        last = _fields(self.records("last", LAST, 1))
        rule = self.checkpoint.stepped_with.rule
        fan = self.array("fan", "f", world.n_actions)
        need("fan", _within(fan[fan != -np.inf]))
        if self.checkpoint.step == 0 or last["state"] == world.end:  # there is none, or it was in another world
            return
        need("last", self.can_take(last["state"], last["action"]))
        need("last", self.shows(last["position"], last["state"]))
        need("last", self.shows(last["next_position"], last["next_state"]))
        need("last", 0 <= last["reason"] <= max(Reason) and 0 <= last["ended"] <= CUT_OFF)
        need("last", 0 < last["episode_steps"] <= self.checkpoint.step and last["score"] >= 0)
        awaited = {"target"} if rule.by_return else set()
        numbers = [value for name, value in last.items() if isinstance(value, float) and name not in awaited]
        need("last", _within(np.array(numbers)) and not abs(last["target"]) > LARGEST)
        if world.can_act(last["next_position"]):
            need("last", not rule.needs_next_action or self.can_take(last["next_state"], last["next_action"]))
            need("used_action", not rule.doubled or self.can_take(last["next_state"], self.run["used_action"]))

    def notes(self) -> None:
        run = self.run
        trail = self.array("trail", "u", TRAIL)
        moves = np.arange(min(run["steps"] - run["trail_from"], TRAIL))  # older ones may be of another world
        need("trail", self.are_entries(trail[(run["steps"] - moves) % TRAIL]))
        if run["switch_step"]:
            need("switch", all(self.can_take(run["switch_state"], run[end]) for end in ("switch_from", "switch_to")))
        echoes = self.records("echoes", ECHO, min(run["echoes"], ECHOES))
        need("echoes", self.are_in_acting_states(echoes["entry"]) and _within(echoes["next_state"], -1, self.world.end))
        need("echoes", all(_within(echoes[name]) for name in ("old", "target", "new", "weight")))

    def curve(self) -> None:
        buckets = -(-self.run["episodes"] >> self.run["curve_shift"])
        need("curve", buckets <= BUCKETS and _within(self.array("curve", "f", buckets, 4)))

    def memory(self) -> None:
        settings = self.checkpoint.settings
        entries = self.array(MEMORY + "entries", "iu", None)
        on_v = settings.rule.predicts  # then a state goes by its first slot, which may hold no action
        need("entries", self.are_in_acting_states(entries) if on_v else self.are_entries(entries))
        need("entries", len(np.unique(entries)) == len(entries))
        for name in _columns(settings.algorithm):
            if name == "next_states":
                need(name, _within(self.array(MEMORY + name, "iu", len(entries)), 0, self.world.end))
            elif name != "entries":
                need(name, _within(self.array(MEMORY + name, "f", len(entries)), *_COLUMN_RANGES.get(name, ())))

    def array(self, name: str, kinds: str, *shape: int | None) -> NDArray[Any]:
        """The array so called, if it has this shape (None is any length) and one of these kinds of number."""
        array = self.given.get(name)
        if array is None or array.dtype.kind not in kinds or array.ndim != len(shape):
            raise UnsoundError(name)
        need(name, all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)))
        need(name, array.dtype.kind != "f" or array.dtype.itemsize == 8)
        self.arrays[name] = array
        return array

    def records(self, name: str, kind: np.dtype[np.void], length: int) -> NDArray[Any]:
        """Records are read by field name, so a version may add a field: in an older file it is 0."""
        given = self.array(name, "V", length)
        records = np.zeros(length, kind)
        for field in set(kind.names or ()) & set(given.dtype.names or ()):
            need(field, np.can_cast(given.dtype[field], kind[field], "safe"))
            records[field] = given[field]
        self.arrays[name] = records
        return records

    def can_take(self, state: int, action: int) -> bool:
        world = self.world
        return 0 <= state < world.size and 0 <= action < world.n_actions and bool(world.available[state, action])

    def are_entries(self, entries: NDArray[Any]) -> bool:
        return _within(entries, 0, len(self.allowed) - 1) and bool(self.allowed[entries].all())

    def are_in_acting_states(self, entries: NDArray[Any]) -> bool:
        world = self.world
        return _within(entries, 0, world.slots.size - 1) and not world.terminal[entries // world.n_actions].any()

    def shows(self, position: int, state: int) -> bool:
        """Whether this is a position of the world, in which the agent sees that state."""
        world = self.world
        exists = (
            max(Places.of(position)) < len(world.cell_of)
            if isinstance(world, CatAndMouseWorld)
            else position <= world.end
        )
        return exists and world.state_seen(position) == state


@functools.cache
def _columns(algorithm: str) -> tuple[str, ...]:
    """The columns of a rule's memory, read from an empty one."""
    return tuple(RULES[algorithm][1].of(Agent._make(np.zeros(1, np.uint8) for _ in Agent._fields), None).rows())


def _fields(records: NDArray[Any]) -> dict[str, Any]:
    return dict(zip(records.dtype.names or (), records[0].item(), strict=True))


def _within(values: NDArray[Any], low: float = -LARGEST, high: float = LARGEST) -> bool:
    """NaN is within nothing."""
    return not values.size or bool(low <= values.min().item() and values.max().item() <= high)
