"""A user's changes on top of a world's own settings, with what they entail."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from engine.algorithms.base.algorithm import TargetPolicy
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.suffixes import TABLE_SUFFIXES, has_suffix
from engine.errors import InputError
from engine.i18n import N_, listing, tr
from engine.settings.definitions import SETTINGS, checked
from engine.settings.settings import Settings
from engine.values.feature_table import is_table, read_file
from engine.values.given_weights import read_weights
from engine.values.representation import NO_FEATURES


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
            more[name] = after.usual_rates.get(name, SETTINGS[name].default)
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
