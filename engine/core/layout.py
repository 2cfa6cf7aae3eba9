"""The records that compiled code writes. Each class documents the fields of the numpy type that is made from it.

Compiled code reads a field as an attribute. Python reads it as an item, which numpy does ten times faster.
Flags are whole numbers, so that a record has no padding.
"""

from typing import Any

import numpy as np

from engine.native.instructions import Index

NONE = Index(2**63 - 1)  # no position yet, or no action chosen yet
FOREVER = 2**62
TRAIL_LENGTH = 16  # moves remembered for the board
MAX_PATH = 1000  # steps whose rewards can make up one target
VANISHED = 1e-100  # a decayed rate below this is 0; left alone it would reach numbers that processors are slow with
UNKNOWN = -1  # in an update's `delay` or `next_state`
TERMINATED, CUT_OFF = 1, 2  # in the last step's `ending`
RETURN, STEPS, TERMINATIONS, SCORE = range(4)  # the columns of the learning curve


class Record:
    """What a type checker needs to know of a numpy record."""

    def __getitem__(self, field: str) -> Any: ...

    def __setitem__(self, field: str, value: object) -> None: ...


class RunFields(Record):
    """A learner's scalars."""

    rng_state: Index
    position: Index
    action: Index  # the next one
    forced_action: Index  # the a′ that the coming step has to choose, or NONE
    explore_below: Index  # ε, as a threshold for 32 random bits
    alpha: float  # as it has decayed
    gamma: float
    epsilon: float  # as it has decayed
    alpha_decay: float
    epsilon_decay: float
    temperature: float
    episode_return: float
    steps: int
    episodes: int
    episode_steps: int
    max_steps: int
    reason: int  # for the next action
    stable: int  # whether the policy is unchanged so far in this episode
    stable_for: int  # episodes in a row
    new_path: int  # whether the next step does not follow from the last, so that traces and returns start anew
    moved_by_hand: int  # whether the user has placed the agent or chosen an action
    trail_from: int  # the step before the first that the trail may show
    score: int  # what the world counts in an episode, such as cheeses
    curve_shift: int  # a point of the learning curve holds 2 ** curve_shift episodes
    n_updates: int  # that the last step made to other entries than its own
    n_path: int  # steps in the last step's path
    n_details: int
    n_weight_updates: int
    diverged: int
    switch_step: int  # the policy table's latest switch, or 0
    switch_state: int
    switch_from: int
    switch_to: int


class LastStepFields(Record):
    """The last step, with the update of its own entry. See `engine.core.records.StepRecord`."""

    position: Index
    next_position: Index
    state: Index
    action: Index
    next_state: Index
    next_action: Index
    reward: float
    old: float
    next_value: float
    target: float  # NaN if the step did not update its own entry at once
    new: float
    alpha: float
    trace: float
    gamma: float
    epsilon: float
    temperature: float
    episode_return: float
    reason: int
    ending: int
    episode_steps: int
    score: int
    table: int


class UpdateFields(Record):
    """One more update of the last step. See `engine.core.records.Update`."""

    entry: int
    next_state: int
    delay: int
    old: float
    target: float
    new: float
    alpha: float
    trace: float
    gradient: float  # NaN unless a preference was updated


class PathFields(Record):
    """One of the steps whose rewards made up the last step's targets."""

    entry: int
    reward: float


class DetailFields(Record):
    """Numbers about a state, which a rule wrote down for its own explanation of the last step."""

    state: int
    first: float
    second: float
    third: float


class WeightUpdateFields(Record):
    """What one of the last step's updates did to one weight. See `engine.core.records.WeightUpdate`."""

    update: int  # which of them, counting from 0
    index: int
    feature: float
    old: float
    new: float


def record_type(fields: type[Record]) -> np.dtype[np.void]:
    """The numpy type with these fields, which are attributes in plain Python too."""
    kinds = {Index: "u8", int: "i8", float: "f8"}
    layout = np.dtype([(name, kinds[kind]) for name, kind in fields.__annotations__.items()], align=True)
    return np.dtype((np.record, layout))


RUN = record_type(RunFields)
LAST_STEP = record_type(LastStepFields)
UPDATE = record_type(UpdateFields)
PATH = record_type(PathFields)
DETAIL = record_type(DetailFields)
WEIGHT_UPDATE = record_type(WeightUpdateFields)
