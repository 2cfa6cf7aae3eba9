"""The interface of an algorithm. The rest of qboard knows nothing else of any."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.families import DYNAMIC_PROGRAMMING, TEMPORAL_DIFFERENCE
from engine.algorithms.base.memory import ENTRIES, Column, Memory, NoMemory, Rows
from engine.algorithms.base.mistakes import Mistakes, ShownRow
from engine.behaviours.base import Behaviour
from engine.core.mdp import Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import require
from engine.core.setting import Options, Setting
from engine.formula.pseudo_code import CodeLine
from engine.formula.terms import Line
from engine.i18n import N_
from engine.values.base import ValueFunction

Rule = Callable[[Agent, Any, Step], OwnUpdate]  # its second argument is the algorithm's own memory


class TargetPolicy(Enum):
    """The policy whose values an algorithm heads for."""

    GREEDY = "greedy"
    SOFTMAX = "softmax"
    TABLE = "table"  # the policy table, without exploring
    BEHAVIOUR = "behaviour"  # the one that it acts by


class Working(NamedTuple):
    """One update in its own numbers."""

    sum: Line  # the rule with the numbers put in, and the result
    parts: Line  # what the sum is made of, such as the target and the TD error
    reason: str  # where the target comes from


class SeenOutcome(NamedTuple):
    """One branch of an expected backup in a learned model."""

    next_state: int
    times: int
    reward: float  # the mean
    next_value: float


class RememberedOutcome(NamedTuple):
    """Where a step from the replay led, and the estimate that stood for the rest of its return."""

    next_state: int | None  # None for the end of the episode
    next_value: float


class SampleBackup(NamedTuple):
    """What a step's backup diagram shows, from the top down."""

    state: int
    action: int
    old: float
    new: float
    rewards: tuple[float, ...]
    label: str  # of the next value, such as "max ="; empty if no estimate was used
    next_actions: Sequence[int]  # those of s′ that make up the next value
    symbol: str = ""  # of what was updated, if that is neither Q nor V. Then `old` is NaN until there is an update
    outcomes: Sequence[SeenOutcome] = ()  # if there are any, the diagram branches into these instead
    remembered: RememberedOutcome | None = None  # where the update is not of the step just taken


class Counts(NamedTuple):
    """A learned model, with an item in each array for every outcome that has been seen."""

    entries: Ints
    next_states: Ints
    times: Floats
    rewards: Floats  # the mean


class StateMap(NamedTuple):
    """A number for each state, which the board shows while an entry is selected."""

    name: str  # such as "M(s1,→,·)"
    meaning: str
    values: Floats


class Marks(NamedTuple):
    """What the board shows of an algorithm's memory or of its other updates.

    The kind "trace" is a bar of each entry's length; "updated" a dashed bar; "moved" a light of each entry's strength;
    and "tables" puts each entry's numbers in place of Q.
    """

    kind: str
    legend: str
    by_entry: Mapping[int, object]

    @classmethod
    def of_updates(cls, legend: str, updates: Sequence[Update], world: World) -> "Marks":
        """A dashed bar on each entry that was updated."""
        entries = [update.state * world.n_actions + update.action for update in updates]
        return cls("updated", legend, dict.fromkeys(entries))


class Algorithm:
    """What a learning algorithm and a planning algorithm both declare."""

    title: ClassVar[str]
    family: ClassVar[str] = TEMPORAL_DIFFERENCE  # its heading in a list, marked by `N_`
    settings: ClassVar[Mapping[str, Setting]] = MappingProxyType({})  # its own; methods get their values as `options`
    plans: ClassVar[bool] = False  # it reads the world's outcomes instead of acting
    learns_v: ClassVar[bool] = False  # it learns the policy table's V, and no Q
    off_policy: ClassVar[bool] = False  # it learns about the greedy policy, and so switches a policy table
    needs_next_action: ClassVar[bool] = False  # a′ is chosen before the update
    behaviour: ClassVar[Behaviour | None] = None  # its own way to act, in place of the setting
    takes_features: ClassVar[bool] = False  # its rule moves estimates by `Agent.move_estimate` alone
    usual_rates: ClassVar[Mapping[str, float]] = MappingProxyType({})  # α and ε, where a world's own would not do

    def n_hidden_units(self, options: Options) -> int:
        """The size of its network's hidden layers; 0 if it has no network."""
        return 0

    def uses(self, name: str, options: Options) -> bool:
        """Whether α, or one of its own settings, has any effect, given the others."""
        return True

    def is_lectures_rule(self, options: Options) -> bool:
        """Whether it is the rule of the lecture's project, whose pseudo-code a lesson can then show."""
        return False

    def learns_values(self, options: Options) -> bool:
        return True

    def target_policy(self, options: Options) -> TargetPolicy:
        return TargetPolicy.GREEDY if self.off_policy else TargetPolicy.BEHAVIOUR


IN_PLACE = Setting(
    kind=bool,
    label=N_("In place"),
    help=N_("Each backup reads the newest values, not those of the last sweep."),
    default=False,
)
ON_V = Setting(
    kind=bool,
    label=N_("Sweep on V"),
    help=N_("A step backs up a whole state: V is the max or the mean of its actions' sums."),
    default=False,
    restarts=True,
)
HORIZON = Setting(
    kind=int,
    label=N_("Horizon"),
    help=N_("The values and the policy with this many steps to go. With 0 there is no limit."),
    default=0,
    high=10**6,
    restarts=True,
)


class PlanningAlgorithm(Algorithm):
    """Sweeps of expected updates on Q, which `engine.planning` carries out."""

    settings: ClassVar[Mapping[str, Setting]] = MappingProxyType(
        {"in_place": IN_PLACE, "on_v": ON_V, "horizon": HORIZON}
    )
    family = DYNAMIC_PROGRAMMING
    plans = True
    maximises: ClassVar[bool] = False  # a backup reads max Q(s′,·), and not its mean under the policy table
    improves: ClassVar[bool] = False  # once Q has settled, the policy table is made greedy

    def target_policy(self, options: Options) -> TargetPolicy:
        return TargetPolicy.GREEDY if self.maximises or self.improves else TargetPolicy.BEHAVIOUR


class LearningAlgorithm(Algorithm, ABC):
    """An algorithm that learns from steps. Most need only what `TemporalDifference` leaves open."""

    delays_updates: ClassVar[bool] = False  # a step's own entry may be updated some steps later
    waits_for_episode_end: ClassVar[bool] = False  # it learns nothing from an episode that has not ended
    has_preferences: ClassVar[bool] = False  # its policy is a softmax over `preferences`
    weighs_error: ClassVar[bool] = False  # δ is multiplied by the importance ratio ρ, which is the update's `trace`
    by_hand: ClassVar[bool] = True  # a table of steps tells a student which entries it updates
    target_heading: ClassVar[str] = N_("target")  # of a worksheet's column
    stop_message: ClassVar[str] = N_("The values diverge. Try replacing traces or a smaller α or λ.")  # `run.diverged`
    batch_target: ClassVar[str] = ""  # in symbols, if it `has_batch_form`
    batch_sentence: ClassVar[str] = ""  # what its batch settles on, marked by `N_`
    result_names: ClassVar[tuple[str, ...]] = ()  # what it learns beyond values, as fields of its results
    memory_columns: ClassVar[Mapping[str, Column]] = MappingProxyType({})  # those of its rows, beside `entries`

    @property
    def bootstraps_on_one_action(self) -> bool:
        """Whether the next value is that of one action of s′, which the rule returns as `next_action`."""
        return self.needs_next_action

    # Learning

    @abstractmethod
    def rule(self, options: Options) -> Rule:
        """The `inlined` function that learns from one step."""

    def check_world(self, world: World) -> None:
        """Raise InputError if the world is too large for its memory."""

    def check_features(self, options: Options) -> None:
        """Raise InputError if it `takes_features`, but not with these settings."""

    def memory_bytes(self, memory: Any) -> int:
        """The rough size of its rows, if that is far more than the table's."""
        return 0

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Memory:
        """The memory that holds these rows. There are none at the start of a run."""
        return NoMemory()

    def no_rows(self) -> Rows:
        """The columns, all empty."""
        rows: dict[str, Ints | Floats] = {ENTRIES: np.empty(0, int)}
        for name, column in self.memory_columns.items():
            rows[name] = np.empty((0,) * len(column.axes), column.kind)
        return rows

    def first_rows(self, world: World) -> Rows:
        """The rows that a run starts with."""
        return self.no_rows()

    def rows_taken_over(self, previous: "LearningAlgorithm", memory: Any) -> Rows | None:
        """What it keeps of another algorithm's memory, when it takes that one's place in mid-run."""
        return None

    def check_rows(self, rows: Rows) -> None:
        """Raise UnsoundError unless `memory` may be given these rows from a file. Each column is in its range."""
        require(ENTRIES, len(np.unique(rows[ENTRIES])) == len(rows[ENTRIES]))

    def value_was_set(self, memory: Any, state: int, action: int, value: float) -> None:
        """Bring the memory into line with a value that the user typed in."""

    def policy_was_set(self, memory: Any, world: World, state: int, action: int) -> None:
        """Bring the memory into line with an action that the user pointed the policy at."""

    def world_was_changed(self, memory: Any, values: ValueFunction) -> None:
        """Bring the memory and the values into line with an edited world, once both have its numbering."""

    def rows_to_show(self, memory: Any, selected: int | None) -> Rows:
        """What a snapshot keeps of the memory. One that is too large to copy may give only the selected entry's."""
        rows: Rows = memory.rows()
        return rows

    def max_steps(self, options: Options, world: World) -> int | None:
        """The step at which an episode is cut off, if at any."""
        return world.max_steps

    def has_batch_form(self, options: Options) -> bool:
        """Whether given steps may be repeated until V settles. See `engine.learning.batch`.

        Each target must be rewards plus a discounted V of the state that the updating step led to.
        """
        return False

    def updates_per_step(self, options: Options) -> int:
        """Roughly what a step costs."""
        return 1

    def updates_per_visit(self, n_actions: int) -> int:
        """How many numbers, at most, learn from one visit."""
        return 1

    def preferences(self, memory: Any, world: World, states: Ints | None) -> Floats | None:
        """By [row, slot], with NaN where there is no action, if its policy is a softmax over preferences."""
        return None

    def probability(self, rows: Rows, world: World, entry: int) -> float:
        """π(a|s) by these rows, if it `has_preferences`."""
        return math.nan

    def results(self, rows: Rows, world: World) -> Mapping[str, object]:
        """The `result_names`, by the names of states and actions, for `--json` and for Python."""
        return {}

    # Explaining

    @abstractmethod
    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        """The rule in symbols, as it was applied in this step if one is given."""

    @abstractmethod
    def pseudo_code(self, options: Options) -> list[CodeLine]:
        """The lines of a step that follow the move and the choice of a′."""

    @abstractmethod
    def question(self, step: StepRecord, world: World) -> Line:
        """What is given for the update on show. The first term is the name of the value."""

    @abstractmethod
    def explain_step(self, step: StepRecord, world: World) -> Working:
        """The update on show, or why there is none."""

    @abstractmethod
    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        """Any of a step's updates, for a worked solution. `since` has the first steps from the visit, if it has one."""

    @abstractmethod
    def backup(self, step: StepRecord) -> SampleBackup: ...

    def other_updates(self, step: StepRecord) -> str:
        """A sentence on the updates that are not on show. It is asked for only if there are some."""
        return ""

    def why_no_update(self) -> str:
        """What a worked solution says of a step whose entry was never updated for it."""
        return ""

    def remark(self, step: StepRecord, update: Update | None) -> str:
        """A word or two for the update's row in the command line's table, in English."""
        return ""

    def visits_updated(self, steps: Sequence[StepRecord], index: int) -> Iterator[tuple[int, Update]]:
        """Those updates of one step that belong to a visit, each with the index of that visit among the steps."""
        for update in steps[index].updates:
            if update.delay is not None and update.delay <= index:
                yield index - update.delay, update

    def after_episode(self, episode: Sequence[StepRecord], world: World) -> Iterator[Callable[[], Working]]:
        """More lines for a worked solution, after an episode's last step. Each is called only if it is looked at."""
        return iter(())

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        """What the board shows beside Q. A large world gives no rows, and `step` is None until it has updated."""
        return None

    def loss_curve(self, rows: Rows) -> tuple[Floats, Floats] | None:
        """Numbers of updates, and the mean loss around each, if it descends one. The rows are `rows_to_show`."""
        return None

    def counts(self, rows: Rows) -> Counts | None:
        """The model to draw beside the board, if it counts outcomes."""
        return None

    def state_map(self, rows: Rows, entry: int, world: World) -> StateMap | None:
        """What the board shows in place of Q while this entry is selected, if anything."""
        return None

    def q_before(self, update: Update, q: float) -> float:
        """The Q on the board before an update, given that after it."""
        return update.old

    # Teaching

    def can_ask(self, step: StepRecord) -> bool:
        """Whether the class could work out the update on show from its `question` and the board."""
        return step.update is not None and not step.features

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        """The usual mistakes in the update on show, the likeliest first."""
        return iter(())

    def has_worksheet(self, options: Options) -> bool:
        """Whether a sheet with the starting values and the steps gives a student all that the updates need."""
        return self.by_hand

    def given_settings(self, options: Options) -> Sequence[str]:
        """The settings that a worksheet has to state, beside α and γ."""
        return tuple(self.settings)

    def instructions(self, options: Options) -> Sequence[str]:
        """What a worksheet has to say beside the formula, not yet translated."""
        return ()
