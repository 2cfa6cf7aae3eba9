"""What the loop writes down, in the layout that compiled code uses and in the form that Python reads."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.registry import ALGORITHMS, Algorithm
from engine.core.mdp import Bools, Floats, Ints
from engine.core.policy_arrays import evenly

Index = np.uint64  # of states and actions in compiled code, where a signed index costs a test for being negative
NONE = Index(2**63 - 1)  # no position yet, or no action chosen yet
FOREVER = 2**62
TRAIL = 16  # moves remembered for the board
UNIFORM = -1  # in the policy table; an action's slot is 0 or more, and mixture k is −2 − k


class Reason(IntEnum):
    """Why an action was taken."""

    BEST = 0
    TIE = 1
    EXPLORED = 2
    TABLE = 3
    SOFTMAX = 4
    MANUAL = 5


def _record(**fields: str) -> np.dtype[np.void]:
    layout = np.dtype([(name, kind) for kind, names in fields.items() for name in names.split()], align=True)
    return np.dtype((np.record, layout))  # whose fields are attributes in plain Python too, as they are when compiled


# The learner's scalars. Flags are whole numbers, so that the record has no padding.
RUN = _record(
    u8="luck position action forced explore_below",
    f8="alpha gamma epsilon alpha_decay epsilon_decay temperature trace_decay episode_return",
    i8="steps episodes episode_steps max_steps reason stable stable_for fresh steered trail_from score curve_shift "
    "accumulate planning_steps echoes used_action used_table diverged switch_step switch_state switch_from switch_to",
)
LAST = _record(
    u8="position next_position state action next_state next_action",
    f8="reward old ahead target new alpha gamma epsilon temperature episode_return",
    i8="reason ended episode_steps score",
)
ECHO = _record(i8="entry next_state", f8="old target new weight")
# in LAST's `ended`
TERMINATED = 1
CUT_OFF = 2
RETURN, STEPS, TERMINATIONS, SCORE = range(4)  # the columns of the curve


class Echo(NamedTuple):
    """An entry that a step changed indirectly: by a trace, by a return, or in imagination."""

    state: int
    action: int
    next_state: int | None  # where an imagined step led
    old: float
    target: float
    new: float
    weight: float  # the trace; otherwise the α that was used


class Switch(NamedTuple):
    """The policy table changed its action in a state."""

    step: int
    state: int
    old: int
    new: int


@dataclass(frozen=True, eq=False)
class Update:
    """One step and what it taught, exactly as the loop computed it. Actions are slots."""

    step: int
    episode: int
    episode_steps: int  # so far, with this one
    episode_return: float
    score: int  # cheeses so far in this episode
    algorithm: str
    behaviour: str
    soft_max: bool
    by_count: bool
    position: int  # the world's own state, of which `state` is what the agent sees
    next_position: int
    state: int
    action: int
    reason: Reason
    reward: float
    next_state: int
    terminal: bool
    cut_off: bool
    fan: Floats  # Q(s′, ·) as the update saw it, with NaN where there is no action
    used_action: int | None  # the one action of the fan that was looked ahead to, if just one was
    used_table: int  # Double Q: 0 if the first table was updated, 1 if the second
    old: float
    ahead: float  # what γ multiplies
    target: float | None  # None while Monte Carlo waits for the episode's end
    new: float
    alpha: float
    gamma: float
    epsilon: float
    temperature: float
    switch: Switch | None
    echoes: tuple[Echo, ...]  # the first of them
    echo_count: int

    @property
    def rule(self) -> Algorithm:
        return ALGORITHMS[self.algorithm]

    @property
    def ends(self) -> bool:
        """Whether this was its episode's last step."""
        return self.terminal or self.cut_off

    @property
    def own_echo(self) -> Echo:
        """The reverse of `like`, for a row that `with_returns` has given its return."""
        assert self.target is not None
        return Echo(self.state, self.action, None, self.old, self.target, self.new, self.alpha)

    @property
    def td_error(self) -> float:
        return math.nan if self.target is None else self.target - self.old

    def like(self, echo: Echo) -> "Update":
        """One of Monte Carlo's echoes as an update of its own, whose reward is the whole return."""
        numbers = {"old": echo.old, "reward": echo.target, "target": echo.target, "new": echo.new, "alpha": echo.weight}
        return replace(self, state=echo.state, action=echo.action, ahead=0.0, **numbers)  # type: ignore[arg-type]


class Curve(NamedTuple):
    """Means by episode. A long run's episodes are merged, `bucket` of them to a point."""

    bucket: int
    episode: Floats  # the middle of each bucket, counting from 1
    returns: Floats  # not discounted
    steps: Floats
    terminations: Floats  # the share that ended in a terminal state, and not at the cut-off
    score: Floats


class Table(NamedTuple):
    """The policy table: by state, an action's slot, UNIFORM, or −2 − k for row k of `mixtures`."""

    choice: Ints
    mixtures: Floats

    def chances(self, available: Any, states: Any = slice(None)) -> Floats:
        """π(a|s) by [state, slot] for some or all of the states, given the world's `available`."""
        choice = self.choice[states]
        allowed = available[states]
        chances = evenly(allowed)
        chances[choice >= 0] = np.eye(allowed.shape[-1])[choice[choice >= 0]]
        chances[choice < UNIFORM] = self.mixtures[-2 - choice[choice < UNIFORM]]
        return chances

    def beaten(self, best: Bools, available: Bools) -> Bools:
        """The states in which it may take an action that is not among the best."""
        return np.asarray(((self.chances(available) > 0) & ~best).any(axis=1))

    @classmethod
    def of(cls, rows: Any, states: int, n_actions: int) -> "Table":
        """The table for a world's `initial_policy`."""
        choice = np.full(states, UNIFORM, np.int32)
        mixtures: list[Floats] = []
        for state, chances in rows.items():
            if np.count_nonzero(chances) == 1:
                choice[state] = chances.argmax()
            else:
                choice[state] = -2 - len(mixtures)
                mixtures.append(chances)
        return cls(choice, np.array(mixtures, float).reshape(-1, n_actions))
