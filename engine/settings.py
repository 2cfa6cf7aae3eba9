"""Each setting once: its name, range, default and meaning. Options, sliders and files derive from this."""

import keyword
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from engine.algorithms.registry import ALGORITHMS, Algorithm
from engine.errors import InputError, ambiguous, hint, located, one_of
from engine.i18n import N_, count, number, read_number, tr, ungrouped

LARGEST_VALUE = 1e12  # of a reward or a given Q, so that no sum of them overflows
BY_COUNT = "1/n"


@dataclass(frozen=True)
class Setting:
    kind: type
    label: str
    help: str
    low: float = 0
    high: float = 1
    choices: Mapping[str, str] | None = None  # name → title
    restarts: bool = False  # it shapes the start of a run, so changing it begins a new one

    def read(self, name: str, given: object) -> Any:
        """Check a value, which may still be the text that the user typed."""
        if self.choices is not None:
            return one_of(name, given, self.choices)
        if self.kind is bool:
            if not isinstance(given, bool | np.bool_):
                raise InputError(tr("{name} must be true or false, not '{given}'.", name=name, given=given))
            return bool(given)
        with located(name):
            value = typed_number(given, whole=self.kind is int)
        if value is None or not self.low <= value <= self.high or (self.kind is int and value != int(value)):
            rule = N_("{name} must be a whole number from {low} to {high}, not '{given}'.")
            rule = rule if self.kind is int else N_("{name} must be a number from {low} to {high}, not '{given}'.")
            raise InputError(tr(rule, name=name, low=count(int(self.low)), high=count(int(self.high)), given=given))
        return self.kind(value)


def check_value(value: float) -> None:
    if not abs(value) <= LARGEST_VALUE:
        raise InputError(tr("A value must lie between −{most} and {most}.", most=number(LARGEST_VALUE)))


def typed_number(given: object, whole: bool = False) -> Any:
    """A number, or one read from a text, or else None. `1,000` is a thousand only where decimals make no sense."""
    if not isinstance(given, str):
        return given if isinstance(given, Real) and not isinstance(given, bool) else None
    digits = ungrouped(given)
    if not whole and digits != given and given.count(",") == 1:
        raise ambiguous(given.strip(), digits.strip())
    try:
        return read_number(given if not whole and given.count(".") == 1 else digits)
    except ValueError:
        return None


BEHAVIOURS = {"epsilon-greedy": N_("ε-greedy"), "softmax": N_("Softmax"), "table": N_("Policy table")}
SETTINGS = {
    "algorithm": Setting(
        str,
        N_("Algorithm"),
        N_("The rule that updates the values."),
        choices={name: algorithm.title for name, algorithm in ALGORITHMS.items()},
    ),
    "behaviour": Setting(str, N_("Behaviour"), N_("How the agent picks its actions."), choices=BEHAVIOURS),
    "alpha": Setting(
        float, "α", N_("Learning rate: how far each update moves toward its target. 1/n averages all the targets.")
    ),
    "gamma": Setting(float, "γ", N_("Discount: how much a reward one step later is worth now.")),
    "epsilon": Setting(float, "ε", N_("Exploration: the chance of taking a random action.")),
    "alpha_decay": Setting(float, N_("α decay"), N_("α is multiplied by this as each episode begins.")),
    "epsilon_decay": Setting(float, N_("ε decay"), N_("ε is multiplied by this as each episode ends.")),
    "soft_max": Setting(
        bool, N_("Soft max"), N_("Look ahead to a mean of Q weighted by exp(Q / temperature), not to its max.")
    ),
    "temperature": Setting(
        float,
        N_("Temperature"),
        N_("Softmax's temperature: near 0 only the best counts; when high, all do."),
        high=1e6,
    ),
    "lambda": Setting(float, "λ", N_("Trace decay: how far back along the path each error reaches.")),
    "traces": Setting(
        str,
        N_("Traces"),
        N_("A new visit sets the entry's trace to 1 (replacing), or adds 1 (accumulating)."),
        choices={"replacing": N_("Replacing"), "accumulating": N_("Accumulating")},
    ),
    "planning_steps": Setting(
        int,
        N_("Planning steps"),
        N_("Imagined updates from the learned model after each real step."),
        high=1000,
    ),
    "in_place": Setting(bool, N_("In place"), N_("Each backup reads the newest values, not those of the last sweep.")),
    "until_stable": Setting(
        int,
        N_("Stable after"),
        N_("Stop once the policy is unchanged for this many episodes in a row."),
        low=1,
        high=1e9,
    ),
    "initial_q": Setting(
        float,
        N_("Starting Q"),
        N_("Every entry's value at the start. A high one makes the agent explore."),
        low=-LARGEST_VALUE,
        high=LARGEST_VALUE,
        restarts=True,
    ),
    "seed": Setting(
        int,
        N_("Seed"),
        N_("Fixes every random draw: the same seed gives the same run."),
        high=2**32 - 1,
        restarts=True,
    ),
}
_OPTIONAL = ("until_stable", "initial_q")
_ALGORITHMS_OWN = {name for algorithm in ALGORITHMS.values() for name in algorithm.uses}


@dataclass(frozen=True)
class Settings:
    algorithm: str = "q-learning"
    behaviour: str = "epsilon-greedy"
    alpha: float = 0.1
    by_count: bool = False  # α = 1/n, in place of `alpha`
    gamma: float = 0.9
    epsilon: float = 0.1
    alpha_decay: float = 1.0
    epsilon_decay: float = 1.0
    soft_max: bool = False
    temperature: float = 1.0
    lambda_: float = 0.8
    traces: str = "replacing"
    planning_steps: int = 5
    in_place: bool = False
    until_stable: int | None = None
    initial_q: float | None = None  # None: as the world gives it
    seed: int = 0

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """These settings with some changed, by the names in SETTINGS. Refuses what is out of range."""
        fields: dict[str, Any] = {}
        for name, value in checked(changes).items():
            if name == "alpha":
                fields["by_count"] = value == BY_COUNT
            if value != BY_COUNT:
                fields[_field(name)] = value
        return replace(self, **fields)

    def get(self, name: str) -> Any:
        return BY_COUNT if name == "alpha" and self.by_count else getattr(self, _field(name))

    def as_dict(self) -> dict[str, Any]:
        return {name: self.get(name) for name in SETTINGS}

    @property
    def rule(self) -> Algorithm:
        return ALGORITHMS[self.algorithm]

    @property
    def acts_by(self) -> str:
        """The behaviour in force. With no Q to be greedy about, only the table is left."""
        return "table" if self.rule.predicts else self.behaviour

    @property
    def soft_ahead(self) -> bool:
        """Whether the max is soft. The setting outlives a change to a rule that has no use for it."""
        return self.soft_max and "soft_max" in self.rule.uses

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect, given the others."""
        if name in _ALGORITHMS_OWN:
            return name in self.rule.uses
        if self.rule.plans:
            return name in ("algorithm", "gamma", "initial_q")
        return {
            "behaviour": not self.rule.predicts,
            "alpha_decay": not self.by_count,
            "epsilon": self.acts_by != "softmax",
            "epsilon_decay": self.acts_by != "softmax",
            "temperature": self.acts_by == "softmax" or self.soft_ahead,
        }.get(name, True)


def checked(changes: Mapping[str, object]) -> dict[str, Any]:
    """The changes under their proper names and types; `Alpha-Decay` and `lambda_` are understood."""
    result: dict[str, Any] = {}
    for key, given in changes.items():
        name = key.lower().replace("-", "_").rstrip("_")
        if name not in SETTINGS:
            raise InputError(tr("There is no setting '{name}'.", name=key) + " " + hint(name, SETTINGS))
        if name == "alpha" and str(given).replace(" ", "").lower() == BY_COUNT:
            result[name] = BY_COUNT
        else:
            result[name] = None if given is None and name in _OPTIONAL else SETTINGS[name].read(name, given)
    return result


def _field(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name
