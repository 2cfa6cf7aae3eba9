"""A value for every setting, and what follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from engine.algorithms.base.algorithm import Algorithm, TargetPolicy
from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.behaviours.base import Behaviour
from engine.behaviours.registry import BEHAVIOURS
from engine.core.mdp import World
from engine.core.setting import Options
from engine.i18n import N_
from engine.settings.definitions import OF_ALGORITHMS, OF_BEHAVIOURS, OF_FEATURES, SCHEDULES, SETTINGS, checked
from engine.values.feature_names import listed_names
from engine.values.representation import BLOCKS, MOUSE, NO_FEATURES, ONE_HOT, TILES, Representation

GAMES_WITH_FEATURES = 300  # most mice learn in a tenth of this, but some have yet to find the cheese then
STABILITY_UNKNOWN = N_("An update of shared weights may change the policy anywhere, so it never counts as stable.")
_EPISODES_OF_A_NETWORK = 1000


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

    def restarting(self, changes: Mapping[str, object]) -> list[str]:
        """The names of those changes that would begin a new run. Refuses what is out of range."""
        after = self.changed(changes)
        names = {name for name, setting in SETTINGS.items() if setting.restarts}
        if after.rule.plans or self.rule.plans:
            names.add("algorithm")
        if after.horizon:  # the values with fewer steps to go would be those of another γ
            names.add("gamma")
        if after.representation != self.representation:
            names |= {"algorithm", "features", "weights", "tilings", "tiles", "block_size"}
        return [name for name in checked(changes) if name in names and after.get(name) != self.get(name)]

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
    def tracks_stability(self) -> bool:
        """Whether a run can tell that its policy is unchanged. An update of shared weights may change it anywhere."""
        return self.representation.is_table or self.representation.features == ONE_HOT or self.acting.has_table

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
        if name in OF_BEHAVIOURS:
            return name in self.acting.settings
        if name == "until_stable":
            return self.tracks_stability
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
