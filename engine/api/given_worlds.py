"""A world in any form that a notebook may hold one."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from engine.api.given_tables import DataFrame, Table, table_source
from engine.core.mdp import World
from engine.errors import located
from engine.worlds import Source, as_world, convert, converted_world, log_assumptions
from engine.worlds.gym_object import Environment

GivenWorld = Source | Environment | Table
_NAME = "world"


def world_source(given: GivenWorld) -> Source | Environment:
    """The world in a text of several lines, a list, a dict, an array or a DataFrame. Anything else is as it was."""
    if isinstance(given, World | Environment):
        return given
    is_text = isinstance(given, str) and "\n" in given
    if not is_text and not isinstance(given, list | tuple | Mapping | np.ndarray | DataFrame):
        return cast(Source, given)
    text = str(table_source(_NAME, given))
    with located(_NAME):
        world = converted_world(convert(text), _NAME)
    log_assumptions(world, _NAME)
    return world


def given_world(given: GivenWorld) -> World:
    """The world, opened if need be."""
    return as_world(world_source(given))
