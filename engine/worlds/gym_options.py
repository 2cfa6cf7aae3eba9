"""The options in `gym:ID,key=value,...`. They are parsed as data, and never evaluated."""

import inspect
import re
from collections.abc import Callable

from engine.core.given_numbers import typed_number
from engine.errors import InputError, hint, located
from engine.i18n import count, tr
from engine.parsing.brackets import Node, parse_groups

MAX_LENGTH = 20_000  # characters
TIME_LIMIT = "max_episode_steps"

_WORD = re.compile(r"[\w -]*")  # so that no option names a file or a module
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_FLAGS = {"yes": True, "on": True, "1": True, "no": False, "off": False, "0": False}


def read_options(text: str, constructor: Callable[..., object]) -> dict[str, object]:
    """The keyword arguments for `gymnasium.make`, checked against the parameters of the environment's constructor."""
    if len(text) > MAX_LENGTH:
        raise InputError(tr("The options are longer than the limit of {most} characters.", most=count(MAX_LENGTH)))
    try:
        (group,) = parse_groups("{" + text + "}", MAX_LENGTH)
        given = list(zip(group.keys, group.items, strict=True))
    except ValueError:
        raise InputError(tr("Write the options as in gym:FrozenLake-v1,map_name=8x8,is_slippery=false.")) from None
    parameters = inspect.signature(constructor).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    defaults = {name: parameter.default for name, parameter in parameters.items()} | {TIME_LIMIT: 1}
    options = {}
    for key, node in given:
        name = key if key in defaults else key.lower().replace("-", "_")
        if name not in defaults and not takes_any:
            raise InputError(tr("The key '{key}' is unknown.", key=key) + " " + hint(name, defaults))
        if name in options:
            raise InputError(tr("The key '{key}' is given twice.", key=name))
        with located(name):
            options[name] = _like(defaults.get(name), node)
    limit = options.get(TIME_LIMIT, 1)
    if not isinstance(limit, int) or not (limit == -1 or 1 <= limit <= 10**15):  # −1 is no limit
        raise InputError(f"{TIME_LIMIT}: " + tr("'{given}' cannot be used here.", given=limit))
    return options


def _like(default: object, node: Node) -> object:
    """A value of the default's type. Python would take any word, `no` included, as true."""
    value = _value(node)
    if isinstance(default, bool):
        value = _FLAGS.get(str(value).lower(), value)
        wanted = tr("true or false")
        fits = isinstance(value, bool)
    elif isinstance(default, int | float):
        wanted = tr("a number")
        fits = isinstance(value, int | float) and not isinstance(value, bool)
    else:
        return value
    if not fits:
        raise InputError(tr("This must be {wanted}, not '{given}'.", wanted=wanted, given=str(value)[:60]))
    return value


def _value(node: Node) -> object:
    if not isinstance(node, str):
        if node.keys or node.opener not in ("[", "("):
            raise InputError(tr("'{given}' cannot be used here.", given=node.text[:60]))
        return [_value(item) for item in node.items]
    if node.lower() in _CONSTANTS:
        return _CONSTANTS[node.lower()]
    number = typed_number(node)
    if number is not None:
        return int(number) if number.is_integer() else number
    if not _WORD.fullmatch(node):
        raise InputError(tr("'{given}' cannot be used here.", given=node[:60]))
    return node
