"""A Gymnasium environment that the caller has made, as a world."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from typing import Any, Protocol, runtime_checkable

import numpy as np

from engine.core.mdp import Outcomes, World
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.worlds.gym import import_gymnasium, table_world


@runtime_checkable
class Environment(Protocol):
    """A `gymnasium.Env`. Gymnasium is optional, so its class cannot be named."""

    @property
    def unwrapped(self) -> object:
        """The environment inside all its wrappers."""


def check_environment(env: object) -> None:
    """Refuse anything but one Gymnasium environment."""
    if not isinstance(env, import_gymnasium().Env):
        raise InputError(tr("Give one Gymnasium environment, as gymnasium.make returns it."))


def environment_name(env: Any) -> str:
    """Its id, or the name of its class if it is not registered."""
    spec = env.unwrapped.spec
    return str(spec.id) if spec else type(env.unwrapped).__name__


def environment_world(env: Any, open_by_id: Callable[[str], World]) -> World:
    """The world of an environment with its wrappers. A copy is played, so the environment stays as it is.

    If `open_by_id` gives the same world for the environment's id and options, the world takes that name, by which a
    saved run finds it again.
    """
    if isinstance(own := vars(env).get("world"), World):  # a WorldEnv
        return own
    gymnasium = import_gymnasium()
    check_environment(env)
    if not hasattr(env.unwrapped, "P"):
        raise InputError(tr("This environment has no table of outcomes, as FrozenLake and Taxi have."))
    try:
        spare = _silent_copy(env)
    except Exception as error:  # an environment may hold anything
        message = N_("qboard plays a copy of the environment, and this one cannot be copied: {cause}")
        raise InputError(tr(message, cause=error)) from None
    spec = env.unwrapped.spec
    title = environment_name(env)
    limits = [layer._max_episode_steps for layer in _layers(env) if isinstance(layer, gymnasium.wrappers.TimeLimit)]
    world = table_world(spare, name=title, title=title, max_steps=min(limits, default=None))
    if spec and spec.id in gymnasium.registry:
        with suppress(InputError):
            again = open_by_id(_id_with_options(spec, world.max_steps))
            if _is_same(again, world):
                return again
    return world


def _layers(env: Any) -> Iterator[Any]:
    """An environment's wrappers, from the outside in."""
    while env is not env.unwrapped:
        yield env
        env = env.env


def _silent_copy(env: Any) -> Any:
    """A copy that shows and films nothing. What pygame has drawn cannot be copied, and is not needed."""
    wrappers = import_gymnasium().wrappers
    spare = copy.deepcopy(env.unwrapped, {id(value): None for value in vars(env.unwrapped).values() if _is_art(value)})
    spare.render_mode = None
    for layer in reversed(list(_layers(env))):
        if not isinstance(layer, wrappers.RecordVideo | wrappers.HumanRendering | wrappers.RenderCollection):
            spare = copy.deepcopy(layer, {id(layer.env): spare})
    return spare


def _is_art(value: object) -> bool:
    if isinstance(value, list | tuple) and value:
        value = value[0]
    return type(value).__module__.startswith("pygame")


def _id_with_options(spec: Any, max_steps: int | None) -> str:
    """What follows `gym:` for an environment that was made in this way."""
    registered = import_gymnasium().registry[spec.id]
    options = {
        key: np.asarray(value).tolist() if isinstance(value, np.ndarray | np.generic) else value
        for key, value in spec.kwargs.items()
        if key != "render_mode"
    }
    options = {key: value for key, value in options.items() if (key, value) not in registered.kwargs.items()}
    if max_steps != registered.max_episode_steps:
        options["max_episode_steps"] = max_steps or -1  # as `gymnasium.make` takes it
    return ",".join([spec.id, *(f"{key}={value!r}" for key, value in options.items())])


def _is_same(one: World, other: World) -> bool:
    if type(one) is not type(other) or one.max_steps != other.max_steps or not np.array_equal(one.slots, other.slots):
        return False
    names = [field.name for field in fields(Outcomes)]
    return all(np.array_equal(getattr(one.outcomes, name), getattr(other.outcomes, name)) for name in names)
