"""What the loop recorded, in the form that Python reads. States are numbers and actions are slots."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from engine.core.mdp import Floats, World
from engine.core.motion import Point
from engine.core.setting import Options


class Reason(IntEnum):
    """Why an action was taken."""

    BEST = 0
    TIE = 1
    EXPLORED = 2
    TABLE = 3
    SOFTMAX = 4
    MANUAL = 5
    UNTRIED = 6
    UPPER_BOUND = 7
    PREFERENCES = 8


class WeightUpdate(NamedTuple):
    """One weight's share of an update: new = old + α · TD error · feature."""

    number: int  # among the value function's names
    name: str
    feature: float
    old: float
    new: float


class Update(NamedTuple):
    """One value moved toward a target: new = old + α · (target − old), unless it has a trace, or comes of weights."""

    state: int
    action: int
    old: float
    target: float
    new: float
    alpha: float
    trace: float = 1.0
    delay: int | None = 0  # steps since the visit that it learns from; None if the loop does not know of one
    next_state: int | None = None  # where a simulated step led
    gradient: float | None = None  # of ln π. With one, this is a preference: new = old + α · trace · target · gradient
    weights: tuple[WeightUpdate, ...] = ()  # of the features that can be active here; empty past the end of a long log

    @property
    def td_error(self) -> float:
        return self.target - self.old


class PathStep(NamedTuple):
    """One of the steps whose rewards make up a target."""

    state: int
    action: int
    reward: float


class Detail(NamedTuple):
    """Numbers about a state, which a rule wrote down for its own explanation. Its algorithm says what they mean."""

    state: int
    numbers: tuple[float, float, float]


class Switch(NamedTuple):
    """The policy table changed its action in a state."""

    step: int
    state: int
    old: int
    new: int


@dataclass(frozen=True, eq=False, kw_only=True)
class StepRecord:
    """One step and the updates that it made, exactly as the loop computed them."""

    number: int
    episode: int
    episode_steps: int  # so far, with this one
    episode_return: float
    score: int  # so far in this episode

    algorithm: str
    options: Options  # the algorithm's own settings
    behaviour: str
    by_count: bool  # whether α follows a schedule, and so is one over a count
    alpha: float
    gamma: float
    epsilon: float
    temperature: float

    position: int  # the world's own state, of which `state` is what the agent sees
    next_position: int
    state: int
    action: int
    reason: Reason
    reward: float
    next_state: int
    terminal: bool
    cut_off: bool

    next_q: Floats  # Q(s′,·) before the updates, with NaN where there is no action
    next_action: int | None  # the action of s′ whose value was used, if just one was
    next_value: float  # the estimate that stood for the rest of the return
    table: int  # which of the algorithm's tables was updated, if it keeps several
    old: float  # the value of the step's own entry, before and after
    new: float
    updates: tuple[Update, ...]  # the first is the one on show; a long list is cut short
    n_updates: int
    path: tuple[PathStep, ...]  # oldest first, and ending with this step; empty unless a target has several rewards
    details: tuple[Detail, ...]
    switch: Switch | None

    features: str = ""  # the setting, if the values are a weighted sum of features
    n_tilings: int = 1  # that share α
    point: Point = ()  # where the step started and ended, in a world of real numbers
    next_point: Point = ()
    recorded: bool = False  # whether it repeats a step that a student's own loop took

    @property
    def ends(self) -> bool:
        """Whether this was its episode's last step."""
        return self.terminal or self.cut_off

    @property
    def update(self) -> Update | None:
        """The update on show, if the step made any."""
        return self.updates[0] if self.updates else None


class Curve(NamedTuple):
    """Means by episode. A long run's episodes are merged, `bucket` of them to a point."""

    bucket: int
    episode: Floats  # the middle of each bucket, counting from 1
    returns: Floats  # not discounted
    steps: Floats
    terminations: Floats  # the share that ended in a terminal state, and not at the cut-off
    score: Floats


class Evaluation(NamedTuple):
    """How some episodes went that were played with no learning and no exploring."""

    episodes: int
    mean_return: float  # not discounted
    mean_steps: float
    mean_score: float  # of what the world counts, such as cheeses; 0 if it counts nothing
    cut_off: int  # how many of the episodes had not ended after `max_steps` steps
    max_steps: int

    def may_be_endless(self, world: World) -> bool:
        """Whether some episode was cut off before the world's own rules would have ended it."""
        return self.cut_off > 0 and self.max_steps != world.max_steps
