"""What a comparison runs: its set-ups, their names, and its limits."""

import itertools
import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.algorithms.registry import ALGORITHMS
from engine.core.mdp import Floats, World
from engine.errors import InputError
from engine.i18n import N_, count, number, tr
from engine.learning.batch import held_still
from engine.settings import SETTINGS, Settings, checked, settings_for
from engine.values.feature_table import is_table, read_table

MAX_SETUPS = 1000
MAX_SEEDS = 1_000_000
MAX_BATCH_SYSTEM = 4_000_000  # episodes × states²
MAX_BYTES = 2**30
LONGEST_EPISODE = 100_000_000  # steps; a first episode on the largest map takes about a tenth of this

_NAMED_FEATURES = 5  # of a file, in a set-up's name
_LONGEST_VALUE = 60  # characters of a setting, likewise
_BYTES_FOR_A_MEASURE = 80  # a set-up's sums for one episode, the copy that is handed out, and its bands
_BYTES_IN_FLIGHT = 24  # for each episode and measure, in the batches that a thread has under way
_BYTES_FOR_AN_ENTRY = 128  # of Q, with the largest memory of any rule, and the copy that each seed starts from


@dataclass(frozen=True, eq=False)
class Experiment:
    """What a comparison runs. One that could not be run is refused here, before anything is allocated.

    Attributes:
        world: Where every set-up learns.
        setups: The settings to compare, each of a learner.
        seeds: How many times each set-up is run, with seeds counted from its own `seed`.
        episodes: How many episodes each run has.
        truth: The true V by state, or by [set-up, state]. With it, the RMS error is measured.
        action_gaps: For each γ, V*(s) − Q*(s,a) by entry. With them, the share of optimal actions is measured.
        with_regret: Whether the regret is measured too, which takes a pass over the table after each episode.
        longest_episode: A set-up is given up when an episode goes on past this many steps.
        batch: After each episode, V is where a batch of all the episodes so far settles.

    Raises:
        InputError: A count or the memory needed is past its limit, a set-up is a planner, no episode can end in
            the world, or `truth` is not one finite number for each state.
    """

    world: World
    setups: Sequence[Settings]
    seeds: int = 100
    episodes: int = 500
    truth: Floats | None = None
    longest_episode: int = LONGEST_EPISODE
    action_gaps: Mapping[float, Floats] | None = None
    with_regret: bool = False
    batch: bool = False

    def __post_init__(self) -> None:
        _check_count(tr("set-ups"), len(self.setups), MAX_SETUPS)
        _check_count(tr("seeds"), self.seeds, MAX_SEEDS)
        if self.episodes < 1:
            raise InputError(tr("A comparison needs at least one episode."))
        for setup in self.setups:
            if setup.rule.plans:
                raise InputError(tr("{name} has no episodes to compare.", name=tr(setup.rule.title)))
            if self.batch:
                held_still(setup)
            SETTINGS["seed"].read(tr("The last seed"), setup.seed + self.seeds - 1)
        if self.max_threads < 1:
            message = N_("This comparison needs more than {most} MB of memory. Use fewer episodes, set-ups or states.")
            raise InputError(tr(message, most=count(MAX_BYTES >> 20)))
        if self.batch and self.episodes * (self.world.size + 1) ** 2 > MAX_BATCH_SYSTEM:
            raise InputError(tr("This is too large for a batch after each episode. Use fewer episodes or states."))
        if self.batch and self.action_gaps is not None:
            raise InputError(tr("A batch learns no policy, so it has no optimal actions or regret to measure."))
        if not self.world.can_end:
            raise InputError(tr("No episode ever ends in this world. Give it a terminal state or max_steps."))
        shapes = (self.world.size,), (len(self.setups), self.world.size)
        if self.truth is not None and not (np.shape(self.truth) in shapes and np.isfinite(self.truth).all()):
            raise InputError(tr("The true values must be one finite number for each state."))

    @property
    def n_measures(self) -> int:
        """How many of the measures, from the first, have room in the results."""
        if self.action_gaps is None:
            return 3
        return 5 if self.with_regret else 4

    @property
    def max_threads(self) -> int:
        """How many learners fit in memory beside the results."""
        results = len(self.setups) * self.episodes * self.n_measures * _BYTES_FOR_A_MEASURE
        learner = self.world.slots.size * _BYTES_FOR_AN_ENTRY + self.episodes * self.n_measures * _BYTES_IN_FLIGHT
        return (MAX_BYTES - results) // learner

    def truth_of(self, setup: int) -> Floats:
        """A set-up's true values; empty if none were given."""
        if self.truth is None:
            return np.empty(0)
        if np.ndim(self.truth) == 2:
            return np.array(self.truth[setup], float)
        return np.array(self.truth, float)


def _check_count(things: str, given: int, most: int) -> None:
    if not 1 <= given <= most:
        message = N_("A comparison takes from 1 to {most} {things}, not {given}.")
        raise InputError(tr(message, most=count(most), things=things, given=count(given)))


def variations(world: World, changes: Mapping[str, object], varied: Mapping[str, Sequence[object]]) -> list[Settings]:
    """A set-up for each combination of the varied settings.

    Args:
        world: The world, whose own settings are the defaults.
        changes: The settings that all the set-ups share, by name.
        varied: The values to try, by the setting's name.

    Returns:
        The set-ups, without those that differ from another only in a setting that their algorithm does not use.

    Raises:
        InputError: A setting is not valid, or there are no combinations or more than `MAX_SETUPS`.
    """
    _check_count(tr("set-ups"), math.prod(map(len, varied.values())), MAX_SETUPS)
    asked = [
        checked({**changes, **dict(zip(varied, each, strict=True))}) for each in itertools.product(*varied.values())
    ]
    take_features = ["algorithm" in given and ALGORITHMS[given["algorithm"]].takes_features for given in asked]
    setups: dict[object, Settings] = {}
    for given, takes_features in zip(asked, take_features, strict=True):
        if any(take_features) and not takes_features:  # the features are meant for the others
            given.pop("features", None)
        setup = settings_for(world, given)
        setups.setdefault(tuple(setup.get(name) for name in SETTINGS if setup.uses(name)), setup)
    return list(setups.values())


def along(setups: Sequence[Settings], name: str, values: Sequence[object]) -> list[Settings]:
    """The set-ups of a parameter study: each of `setups`, with the setting `name` at each of `values`.

    Raises:
        InputError: The setting or a value is not valid, or there are no combinations or more than `MAX_SETUPS`.
    """
    _check_count(tr("set-ups"), len(setups) * len(values), MAX_SETUPS)
    return [setup.changed({name: value}) for setup in setups for value in values]


def labels(setups: Sequence[Settings], leaving_out: str = "") -> list[str]:
    """A name for each set-up: its algorithm, and its `differences` but for the setting `leaving_out`."""
    pairs = zip(setups, differences(setups, leaving_out), strict=True)
    return [", ".join([tr(setup.rule.title), *own]) for setup, own in pairs]


def differences(setups: Sequence[Settings], leaving_out: str = "") -> list[list[str]]:
    """For each set-up, its settings that the others do not all share, in words. `leaving_out` is not listed.

    Of several switches, each set-up lists only those that it has moved from their defaults.
    """
    names = [name for name in SETTINGS if name not in ("algorithm", leaving_out)]
    differing = [name for name in names if len({setup.get(name) for setup in setups if setup.uses(name)}) > 1]
    if leaving_out != "features" and len({setup.representation.features for setup in setups}) > 1:
        differing = ["features", *(name for name in differing if name != "features")]
    switches = [name for name in differing if SETTINGS[name].kind is bool]

    def is_listed(setup: Settings, name: str) -> bool:
        is_usual = len(switches) > 1 and name in switches and setup.get(name) == SETTINGS[name].default
        return setup.uses(name) and not is_usual

    return [[_described(setup, name) for name in differing if is_listed(setup, name)] for setup in setups]


def _described(setup: Settings, name: str) -> str:
    setting = SETTINGS[name]
    value = setup.get(name)
    if name == "features" and not setup.uses_features:
        return tr("Table")
    if name == "features" and is_table(value):
        names = read_table(value).names
        return " + ".join(names[:_NAMED_FEATURES]) + (" + …" if len(names) > _NAMED_FEATURES else "")
    if setting.choices:
        return tr(setting.choices[value])
    if setting.kind is bool:
        text = tr("yes") if value else tr("no")
    elif isinstance(value, float):
        text = number(value)
    elif value in (None, ""):
        text = "—"
    else:
        text = textwrap.shorten(str(value), _LONGEST_VALUE, placeholder=" …")
    return f"{tr(setting.label)} = {text}"
