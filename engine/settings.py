"""A run's settings. Options, controls and files are made from SETTINGS, to which each algorithm adds its own."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from engine.algorithms.base.algorithm import Algorithm, TargetPolicy
from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.behaviours.base import Behaviour
from engine.behaviours.registry import BEHAVIOURS
from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import World
from engine.core.setting import Options, Setting
from engine.core.suffixes import TABLE_SUFFIXES, has_suffix
from engine.errors import InputError, hint
from engine.i18n import N_, listing, tr
from engine.values.feature_table import as_table_text, is_table, read_file
from engine.values.given_weights import listed_names, names_text, read_weights, weights_text
from engine.values.representation import BLOCKS, FEATURES, MOUSE, NO_FEATURES, ONE_HOT, TILES, Representation

GAMES_WITH_FEATURES = 30
_EPISODES_OF_A_NETWORK = 1000
BY_COUNT = "1/n"
BY_COUNT_FROM_TWO = "1/(1+n)"
BY_STEP = "1/t"
BY_EPISODE = "1/k"
SCHEDULES = {"alpha": (BY_COUNT, BY_COUNT_FROM_TWO, BY_STEP), "epsilon": (BY_EPISODE,)}  # in place of a number
SCHEDULE_HELP = {
    BY_COUNT: N_("n counts the updates of that value, this one included."),
    BY_COUNT_FROM_TWO: N_("n counts the updates of that value, this one included."),
    BY_STEP: N_("t counts all the steps, this one included."),
    BY_EPISODE: N_("k counts the episodes, this one included."),
}

_OF_LEARNING = {
    "algorithm": Setting(
        kind=str,
        label=N_("Algorithm"),
        help=N_("The rule that updates the values."),
        default="q-learning",
        choices={name: algorithm.title for name, algorithm in ALGORITHMS.items()},
    ),
    "behaviour": Setting(
        kind=str,
        label=N_("Behaviour"),
        help=N_("How the agent picks its actions."),
        default="epsilon-greedy",
        choices={name: behaviour.title for name, behaviour in BEHAVIOURS.items()},
    ),
    "alpha": Setting(
        kind=float,
        label="α",
        help=N_("Learning rate: how far each update moves toward its target. 1/n averages all the targets."),
        default=0.1,
        study_values=(0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    ),
    "gamma": Setting(
        kind=float,
        label="γ",
        help=N_("Discount: how much a reward one step later is worth now."),
        default=0.9,
        study_values=(0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99),
    ),
    "epsilon": Setting(
        kind=float,
        label="ε",
        help=N_("Exploration: the chance of taking a random action."),
        default=0.1,
        study_values=(0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    ),
    "alpha_decay": Setting(
        kind=float,
        label=N_("α decay"),
        help=N_("α is multiplied by this as each episode begins."),
        default=1.0,
        study_values=(0.98, 0.99, 0.995, 0.999, 1),
    ),
    "epsilon_decay": Setting(
        kind=float,
        label=N_("ε decay"),
        help=N_("ε is multiplied by this as each episode ends."),
        default=1.0,
        study_values=(0.5, 0.8, 0.9, 0.95, 0.99, 1),
    ),
    "temperature": Setting(
        kind=float,
        label=N_("Temperature"),
        help=N_("Softmax's temperature: near 0 only the best counts; when high, all do."),
        default=1.0,
        high=1e6,
        study_values=(0.1, 0.25, 0.5, 1, 2, 4),
    ),
    "c": Setting(
        kind=float,
        label="c",
        help=N_("The size of the bonus c · √(ln N(s) / N(s,a)), which favours the actions that were tried least."),
        default=2.0,
        high=1e6,
        study_values=(0.125, 0.25, 0.5, 1, 2, 4),
    ),
}
OF_FEATURES = {
    "features": Setting(
        kind=str,
        label=N_("Features"),
        help=N_("Q is a weighted sum of these, in place of a table. A file of features may be given too."),
        default=NO_FEATURES,
        choices=FEATURES,
        as_text=as_table_text,
    ),
    "weights": Setting(
        kind=str,
        label=N_("Starting weights"),
        help=N_("A number for each feature, as in 1 3; or some by name, as in near=1 cost=3. The others start at 0."),
        default="",
        as_text=weights_text,
    ),
    "without": Setting(
        kind=str,
        label=N_("Features off"),
        help=N_("The names of features that count as 0, with commas between them. Their weights are kept."),
        default="",
        as_text=names_text,
    ),
    "tilings": Setting(
        kind=int,
        label=N_("Tilings"),
        help=N_("How many tilings lie over one another, each a little shifted. They share α."),
        default=8,
        low=1,
        high=64,
        study_values=(1, 2, 4, 8, 16),
    ),
    "tiles": Setting(
        kind=int,
        label=N_("Tiles a side"),
        help=N_("How many tiles of one tiling span each axis. Fewer are larger, and generalise further."),
        default=8,
        low=1,
        high=100,
        study_values=(2, 4, 8, 16, 32),
    ),
    "block_size": Setting(
        kind=int,
        label=N_("Block size"),
        help=N_("The side of a block, in cells. All its cells share their values."),
        default=2,
        low=1,
        high=1000,
        study_values=(1, 2, 3, 4, 6),
    ),
}
_OF_THE_RUN = {
    "until_stable": Setting(
        kind=int,
        label=N_("Stable after"),
        help=N_("Stop once the policy is unchanged for this many episodes in a row."),
        default=None,
        low=1,
        high=1e9,
    ),
    "initial_q": Setting(
        kind=float,
        label=N_("Starting Q"),
        help=N_("Every entry's value at the start. A high one makes the agent explore."),
        default=None,  # as the world gives it
        low=-LARGEST_VALUE,
        high=LARGEST_VALUE,
        restarts=True,
        study_values=(-10, -5, -1, 0, 1, 5, 10),
    ),
    "seed": Setting(
        kind=int,
        label=N_("Seed"),
        help=N_("Fixes every random draw: the same seed gives the same run."),
        default=0,
        high=2**32 - 1,
        restarts=True,
    ),
}
OF_ALGORITHMS = {name: setting for algorithm in ALGORITHMS.values() for name, setting in algorithm.settings.items()}
SETTINGS = _OF_LEARNING | OF_FEATURES | OF_ALGORITHMS | _OF_THE_RUN
LEARNERS_SETTINGS = tuple(
    name
    for name in SETTINGS
    if name not in OF_ALGORITHMS or any(name in algorithm.settings for algorithm in LEARNERS.values())
)
_OF_BEHAVIOURS = {name for behaviour in BEHAVIOURS.values() for name in behaviour.settings}
OPTIONAL_SETTINGS = {*OF_ALGORITHMS, *_OF_BEHAVIOURS, *OF_FEATURES}


def _default(name: str) -> Any:
    return SETTINGS[name].default


@dataclass(frozen=True)
class Settings:
    """A value for every setting. Those of other algorithms are kept too, for when the algorithm changes."""

    algorithm: str = _default("algorithm")
    behaviour: str = _default("behaviour")
    alpha: float = _default("alpha")
    alpha_schedule: str | None = None  # in place of `alpha`
    gamma: float = _default("gamma")
    epsilon: float = _default("epsilon")
    epsilon_schedule: str | None = None
    alpha_decay: float = _default("alpha_decay")
    epsilon_decay: float = _default("epsilon_decay")
    temperature: float = _default("temperature")
    c: float = _default("c")
    features: str = _default("features")  # a name, or the text of a table
    weights: str = _default("weights")
    without: str = _default("without")
    tilings: int = _default("tilings")
    tiles: int = _default("tiles")
    block_size: int = _default("block_size")
    until_stable: int | None = _default("until_stable")
    initial_q: float | None = _default("initial_q")
    seed: int = _default("seed")
    of_algorithms: tuple[tuple[str, Any], ...] = tuple((name, _default(name)) for name in OF_ALGORITHMS)

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """These settings with some changed, by the names in SETTINGS. Refuses what is out of range."""
        fields: dict[str, Any] = {}
        of_algorithms = dict(self.of_algorithms)
        for name, value in checked(changes).items():
            if name in of_algorithms:
                of_algorithms[name] = value
            elif value in SCHEDULES.get(name, ()):
                fields[f"{name}_schedule"] = value
            elif name in SCHEDULES:
                fields |= {name: value, f"{name}_schedule": None}
            else:
                fields[name] = value
        return replace(self, **fields, of_algorithms=tuple(of_algorithms.items()))

    def get(self, name: str) -> Any:
        """A setting's value, as the user would give it."""
        if name in SCHEDULES:
            return getattr(self, f"{name}_schedule") or getattr(self, name)
        if name in OF_ALGORITHMS:
            return dict(self.of_algorithms)[name]
        return getattr(self, name)

    def as_dict(self) -> dict[str, Any]:
        return {name: self.get(name) for name in SETTINGS}

    @property
    def by_count(self) -> bool:
        """Whether α follows a schedule, and so is one over a count."""
        return self.alpha_schedule is not None

    @property
    def rule(self) -> Algorithm:
        """What is known of the algorithm."""
        return ALGORITHMS[self.algorithm]

    @cached_property
    def options(self) -> Options:
        """The values of the algorithm's own settings."""
        return {name: value for name, value in self.of_algorithms if name in self.rule.settings}

    @property
    def uses_features(self) -> bool:
        """Whether the values are a weighted sum of features."""
        return self.rule.takes_features and self.features != NO_FEATURES

    @property
    def features_off(self) -> list[str]:
        """The names of the features that are switched off."""
        return listed_names(self.without) if self.uses_features else []

    @cached_property
    def representation(self) -> Representation:
        """What the values are made of. A run cannot go on with another."""
        if not self.uses_features:
            return Representation(n_hidden=self.rule.n_hidden_units(self.options))
        return Representation(
            features=self.features,
            on_v=self.rule.learns_v,
            weights=self.weights,
            n_tilings=self.tilings if self.features == TILES else 0,
            n_tiles=self.tiles if self.features == TILES else 0,
            block_size=self.block_size if self.features == BLOCKS else 0,
        )

    @property
    def usual_rates(self) -> Mapping[str, float]:
        """The α and ε that the algorithm or the features need, where a table's would not do."""
        return self.rule.usual_rates or self.representation.usual_rates

    @property
    def shows_v(self) -> bool:
        """Whether a step updates a state's V, and not an entry of Q."""
        return self.rule.learns_v or bool(self.options.get("on_v"))

    @property
    def horizon(self) -> int:
        """The number of steps to go that a planner works toward, or 0 for no limit."""
        return int(self.options.get("horizon", 0))

    @property
    def acts_by(self) -> str:
        """The name of the behaviour in force."""
        return self.acting.name

    @property
    def acting(self) -> Behaviour:
        """The behaviour in force. With no Q to go by, only the table is left, unless the algorithm has its own."""
        if self.rule.behaviour:
            return self.rule.behaviour
        return BEHAVIOURS["table" if self.rule.learns_v else self.behaviour]

    @property
    def predicts(self) -> bool:
        """Whether it learns the values of a given policy, and no policy of its own."""
        return self.rule.learns_v and self.rule.behaviour is None

    @property
    def learns_values(self) -> bool:
        """Whether there is a Q or a V at all. A policy gradient may learn its policy alone."""
        return self.rule.learns_values(self.options)

    @property
    def switches_table(self) -> bool:
        """Whether the policy table changes as the agent goes."""
        return self.rule.off_policy and self.acting.has_table

    @property
    def target_policy(self) -> TargetPolicy:
        return self.rule.target_policy(self.options)

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect, given the others."""
        if self.horizon and name in ("in_place", "initial_q"):
            return False
        if name in OF_ALGORITHMS:
            return name in self.rule.settings and self.rule.uses(name, self.options)
        if self.rule.plans:
            return name in ("algorithm", "gamma", "initial_q")
        if name in OF_FEATURES:
            return self._uses_for_features(name)
        if name == "initial_q" and not self.representation.is_table:
            return self.representation.features in (ONE_HOT, BLOCKS, TILES) and not self.weights
        if name in ("alpha", "alpha_decay") and not self.rule.uses("alpha", self.options):
            return False
        if name == "temperature" and self.target_policy == TargetPolicy.SOFTMAX:
            return True
        if name == "epsilon_decay" and self.epsilon_schedule:
            return False
        if name in _OF_BEHAVIOURS:
            return name in self.acting.settings
        if name == "behaviour":
            return not self.rule.learns_v
        if name == "alpha_decay":
            return not self.by_count
        return True

    def _uses_for_features(self, name: str) -> bool:
        if name == "features":
            return self.rule.takes_features
        needed = {"tilings": TILES, "tiles": TILES, "block_size": BLOCKS}.get(name, self.features)
        return self.uses_features and self.features == needed

    def usual_episodes(self, world: World) -> int | None:
        """How many episodes a learner needs in that world, if that is far from what it needs on a small grid."""
        if world.usual_episodes and self.uses_features and self.features == MOUSE:
            return GAMES_WITH_FEATURES
        if world.usual_episodes and self.representation.n_hidden:
            return _EPISODES_OF_A_NETWORK
        return world.usual_episodes

    def max_steps(self, world: World) -> int | None:
        """The step at which a learner's episode in that world is cut off, if at any."""
        if self.rule.plans:
            return None
        return LEARNERS[self.algorithm].max_steps(self.options, world)

    def episodes_end(self, world: World) -> bool:
        """False when it is plain that no episode in that world ever ends."""
        return self.max_steps(world) is not None or world.can_end


def settings_for(world: World, changes: Mapping[str, object] | None = None) -> Settings:
    """The settings that a world starts with, and the user's changes on top."""
    changes = checked(changes or {})
    own = {"gamma": world.gamma, **world.learning}
    usual = Settings().changed(own)
    usual = usual.changed({**usual.usual_rates, **own})
    settings = usual.changed({**entailed(world, usual, changes), **changes})
    if changes.get("features", NO_FEATURES) != NO_FEATURES and not settings.rule.takes_features:
        names = listing(name for name, algorithm in LEARNERS.items() if algorithm.takes_features)
        message = N_("{algorithm} takes no features. Those that do are: {names}.")
        raise InputError(tr(message, algorithm=tr(settings.rule.title), names=names))
    given = own | changes
    on_policy_v = settings.rule.learns_v and settings.target_policy == TargetPolicy.BEHAVIOUR
    if on_policy_v and "epsilon" not in given:  # exploring would make the values those of another policy
        return settings.changed({"epsilon": 0})
    return settings


def entailed(world: World, before: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """What else has to change, unless it is given too: weights go with their features, and so do some rates."""
    after = before.changed(changes)
    more: dict[str, Any] = {}
    if after.features != before.features:
        are_the_worlds = after.features == world.learning.get("features")
        more = {name: world.learning.get(name, "") if are_the_worlds else "" for name in ("weights", "without")}
    if after.usual_rates != before.usual_rates:
        own_rates = Settings().changed(world.learning).usual_rates
        for name in {*before.usual_rates, *after.usual_rates}:
            more[name] = after.usual_rates.get(name, _default(name))
            if after.usual_rates.get(name) == own_rates.get(name):
                more[name] = world.learning.get(name, more[name])
    return more


def with_files_read(changes: Mapping[str, object]) -> dict[str, object]:
    """The changes, with what a file of features or of weights holds in its name's place. A saved run may name none."""
    read = dict(changes)
    features = changes.get("features")
    is_name = isinstance(features, str) and not is_table(features)
    if isinstance(features, PathLike) or (is_name and (Path(str(features)).suffix or os.sep in str(features))):
        read["features"] = read_file(Path(str(features)))
    weights = changes.get("weights")
    if isinstance(weights, PathLike) or has_suffix(weights, *TABLE_SUFFIXES):
        read["weights"] = read_weights(Path(str(weights)))
    return read


def checked(changes: Mapping[str, object]) -> dict[str, Any]:
    """The changes under their proper names and types; `Alpha-Decay` and `lambda_` are understood."""
    result: dict[str, Any] = {}
    for key, given in changes.items():
        name = key.lower().replace("-", "_").rstrip("_")
        if name not in SETTINGS:
            raise InputError(tr("There is no setting '{name}'.", name=key) + " " + hint(name, SETTINGS))
        schedule = str(given).replace(" ", "").lower().replace("n+1", "1+n")
        if schedule in SCHEDULES.get(name, ()):
            result[name] = schedule
        elif name in SCHEDULES and re.fullmatch(r"1/.*[a-z].*", schedule):
            message = N_("{name} cannot follow '{given}'. Its schedules are: {schedules}.")
            raise InputError(tr(message, name=name, given=given, schedules=listing(SCHEDULES[name])))
        else:
            result[name] = SETTINGS[name].read(name, given)
    return result
