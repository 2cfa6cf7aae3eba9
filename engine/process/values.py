"""The value function of a learner with some settings."""

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.motion import Motion
from engine.errors import InputError, located, of_setting
from engine.i18n import N_, tr
from engine.settings import Settings
from engine.values.base import ValueFunction


def value_function_for(world: World, settings: Settings, motion: Motion | None = None) -> ValueFunction:
    """A new one, still to be reset or loaded. Raises InputError if the settings do not suit the world."""
    values = settings.representation(world, motion or Motion.empty(len(world.axes)))
    fit_values(values, settings)
    return values


def fit_values(values: ValueFunction, settings: Settings) -> None:
    """Switch off the features that the settings name. Raises InputError, and changes nothing, if they do not fit."""
    if settings.uses_features:
        algorithm = LEARNERS[settings.algorithm]
        algorithm.check_features(settings.options)
        if algorithm.delays_updates and not is_by_state(values):
            message = N_(
                "{algorithm} remembers an episode by its states, and here these features see more than the state. "
                "Choose a one-step algorithm, or other features."
            )
            raise InputError(tr(message, algorithm=tr(algorithm.title)))
    with of_setting("without"), located("without"):
        values.switch_off(settings.features_off)


def is_by_state(values: ValueFunction) -> bool:
    """Whether each state has estimates of its own, so that they can be listed."""
    return not values.reads_positions or values.world.is_position_known()
