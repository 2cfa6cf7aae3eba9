"""Checking a learner's checkpoint that came from a file, before compiled code trusts its indices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.algorithms.base.memory import ENTRIES, ROW
from engine.algorithms.registry import LEARNERS
from engine.core.layout import (
    CUT_OFF,
    DETAIL,
    FOREVER,
    LAST_STEP,
    NONE,
    PATH,
    RUN,
    TERMINATED,
    TRAIL_LENGTH,
    UNKNOWN,
    UPDATE,
    WEIGHT_UPDATE,
)
from engine.core.motion import PATH_LENGTH
from engine.core.policy_table import UNIFORM, PolicyTable
from engine.core.records import Reason
from engine.core.saved_arrays import (
    LARGEST,
    MAX_COUNT,
    all_within,
    are_entries,
    are_in_acting_states,
    array_of,
    require,
)
from engine.learning.state import USUAL_LOG, buckets_in_use
from engine.process.base import Checkpoint
from engine.process.values import value_function_for
from engine.values.approximation import ApproximateValues
from engine.values.table import TabularValues

MEMORY = "memory."  # begins the names of an algorithm's own arrays in a checkpoint
MOTION = ("point", "reached_point", "points", "moves")  # the names of the arrays of a `Motion`
_LARGEST_COORDINATE = 1e3


def check_learner(checkpoint: Checkpoint) -> None:
    """Raise UnsoundError unless `Learner.load` may safely be given this checkpoint."""
    check = _Check(checkpoint)
    check.counts()
    check.next_step()
    check.values()
    check.motion()
    check.policy_table()
    check.last_step()
    check.updates()
    check.trail_and_curve()
    check.memory()


class _Check:
    """The checks, by the part of the checkpoint."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.world = checkpoint.world
        self.arrays = checkpoint.arrays
        self.run = _fields(self.records("run", RUN, 1))

    def counts(self) -> None:
        run = self.run
        steps = self.checkpoint.step
        for name, value in run.items():
            if RUN[name].kind == "f":
                require(name, abs(value) <= LARGEST)
            elif RUN[name].kind == "i":
                require(name, 0 <= value <= FOREVER)
        require("steps", run["steps"] == steps)
        require("episode_steps", run["episode_steps"] < (self.world.max_steps or FOREVER))
        bounds = {
            **dict.fromkeys(("episodes", "episode_steps", "trail_from", "switch_step", "score"), steps),
            **dict.fromkeys(("alpha", "epsilon", "stable", "new_path", "moved_by_hand", "diverged"), 1),
            "stable_for": run["episodes"],
            "reason": max(Reason),
            "curve_shift": 53,
            "n_updates": MAX_COUNT,
            "n_weight_updates": MAX_COUNT,
            "n_path": USUAL_LOG.path,
            "n_details": USUAL_LOG.path,
        }
        for name, bound in bounds.items():
            require(name, 0 <= run[name] <= bound)

    def next_step(self) -> None:
        run = self.run
        require("position", run["position"] < NONE and self.world.can_act(run["position"]))
        require("action", self.world.can_take(self.world.state_seen(run["position"]), run["action"]))
        require("forced_action", run["forced_action"] == NONE or run["forced_action"] < self.world.n_actions)

    def values(self) -> None:
        settings = self.checkpoint.settings
        require("stepped_with", self.checkpoint.stepped_with.representation == settings.representation)
        if settings.representation.is_table:
            TabularValues.check(self.arrays, self.world, self.checkpoint.step, settings.rule.learns_v)
            require("n_weight_updates", self.run["n_weight_updates"] == 0)
            self.records("weight_updates", WEIGHT_UPDATE, 0)
            return
        values = value_function_for(self.world, settings)
        assert isinstance(values, ApproximateValues)
        values.check(self.arrays, self.checkpoint.step)
        moved = self.records("weight_updates", WEIGHT_UPDATE, min(self.run["n_weight_updates"], USUAL_LOG.weights))
        require("weight_updates", all_within(moved["index"], 0, len(values.weights) - 1))
        require("weight_updates", all(values.weight_number(index) < len(values.names) for index in moved["index"]))
        require("weight_updates", all_within(moved["update"], 0, MAX_COUNT))
        require("weight_updates", all(all_within(moved[name]) for name in ("feature", "old", "new")))

    def motion(self) -> None:
        n_axes = len(self.world.axes)
        if not n_axes:
            return
        for name, shape in zip(MOTION, ((n_axes,), (n_axes,), (PATH_LENGTH, n_axes)), strict=False):
            require(
                name, all_within(array_of(self.arrays, name, "f", *shape), -_LARGEST_COORDINATE, _LARGEST_COORDINATE)
            )
        require("moves", array_of(self.arrays, "moves", "u", 1)[0] <= self.checkpoint.step)
        require("point", self.world.can_start_at(tuple(self.arrays["point"].tolist())))

    def policy_table(self) -> None:
        world = self.world
        run = self.run
        choice = array_of(self.arrays, "table", "i", world.size + 1)
        chosen = np.flatnonzero(choice >= 0)
        require("table", choice.max() < world.n_actions)
        require("table", are_entries(world, chosen * world.n_actions + choice[chosen]))
        mixed = choice < UNIFORM
        if mixed.any():
            first = PolicyTable.of(world.initial_policy, world.size + 1, world.n_actions)
            require("table", (choice == first.choice)[mixed].all())
        if run["switch_step"]:
            require("switch", world.can_take(run["switch_state"], run["switch_from"]))
            require("switch", world.can_take(run["switch_state"], run["switch_to"]))

    def last_step(self) -> None:
        world = self.world
        last = _fields(self.records("last_step", LAST_STEP, 1))
        algorithm = LEARNERS[self.checkpoint.stepped_with.algorithm]
        next_q = array_of(self.arrays, "next_q", "f", world.n_actions)
        require("next_q", all_within(next_q[next_q != -np.inf]))
        if self.checkpoint.step == 0 or last["state"] == world.end:  # there is none, or it was in another world
            return
        if algorithm.delays_updates and np.isnan(last["target"]):
            del last["target"]
        terminal = not world.can_act(last["next_position"])
        conditions = (
            world.can_take(last["state"], last["action"]),
            self.sees(last["position"], last["state"]),
            self.sees(last["next_position"], last["next_state"]),
            0 <= last["reason"] <= max(Reason),
            0 <= last["ending"] <= CUT_OFF,
            terminal == (last["ending"] == TERMINATED),
            0 < last["episode_steps"] <= self.checkpoint.step,
            last["score"] >= 0,
            0 <= last["table"] <= 1,
            all_within(np.array([value for value in last.values() if isinstance(value, float)])),
        )
        require("last_step", all(conditions))
        if algorithm.bootstraps_on_one_action and not terminal:
            require("last_step", world.can_take(last["next_state"], last["next_action"]))

    def updates(self) -> None:
        world = self.world
        path = self.records("path", PATH, self.run["n_path"])
        require("path", are_in_acting_states(world, path["entry"]) and all_within(path["reward"]))
        updates = self.records("updates", UPDATE, min(self.run["n_updates"], USUAL_LOG.updates))
        require("updates", are_in_acting_states(world, updates["entry"]))
        require("updates", all_within(updates["next_state"], UNKNOWN, world.end))
        require("updates", all_within(updates["delay"], UNKNOWN, self.checkpoint.step))
        details = self.records("details", DETAIL, self.run["n_details"])
        require("details", all_within(details["state"], 0, world.end))
        require("details", all(all_within(details[name]) for name in ("first", "second", "third")))
        require("updates", all(all_within(updates[name]) for name in ("old", "target", "new", "alpha", "trace")))
        require("updates", all_within(updates["gradient"][~np.isnan(updates["gradient"])], -1, 1))

    def trail_and_curve(self) -> None:
        run = self.run
        trail = array_of(self.arrays, "trail", "u", TRAIL_LENGTH)
        moves = np.arange(min(run["steps"] - run["trail_from"], TRAIL_LENGTH))  # older ones may be of another world
        require("trail", are_entries(self.world, trail[(run["steps"] - moves) % TRAIL_LENGTH]))
        buckets = buckets_in_use(run["episodes"], run["curve_shift"])
        require("curve", buckets <= USUAL_LOG.buckets and all_within(array_of(self.arrays, "curve", "f", buckets, 4)))

    def memory(self) -> None:
        world = self.world
        algorithm = LEARNERS[self.checkpoint.settings.algorithm]
        entries = array_of(self.arrays, MEMORY + ENTRIES, "iu", None)
        are_valid = are_in_acting_states if algorithm.learns_v else are_entries
        require(ENTRIES, are_valid(world, entries))
        rows = {ENTRIES: entries}
        lengths = {ROW: len(entries)}
        for name, column in algorithm.memory_columns.items():
            shape = [lengths.get(axis) for axis in column.axes]
            if column.holds_states:
                rows[name] = array_of(self.arrays, MEMORY + name, "iu", *shape)
                require(name, all_within(rows[name], 0, world.end))
            else:
                rows[name] = array_of(self.arrays, MEMORY + name, "f", *shape, float_bytes=4 if column.single else 8)
                require(name, all_within(rows[name], column.low, column.high))
            lengths.update(zip(column.axes, rows[name].shape, strict=True))
        algorithm.check_world(world)
        algorithm.check_rows(rows)

    def records(self, name: str, kind: np.dtype[np.void], length: int) -> NDArray[np.void]:
        records = array_of(self.arrays, name, "V", length)
        require(name, records.dtype == kind)
        return records

    def sees(self, position: int, state: int) -> bool:
        """Whether this is a position of the world, in which the agent sees that state."""
        return self.world.is_position(position) and self.world.state_seen(position) == state


def _fields(records: NDArray[np.void]) -> dict[str, Any]:
    return dict(zip(records.dtype.names or (), records.item(0), strict=True))
