"""States, actions, entries and features as a formula names them."""

from engine.core.mdp import World
from engine.core.moves import ARROWS, EXIT
from engine.i18n import tr
from engine.values.feature_table import is_table

_LONGEST_NAME = 14  # characters


def action_word(world: World, state: int, action: int) -> str:
    """A compass move in the user's language; any other action as its world labels it. Empty in a reward process."""
    if not world.has_actions:
        return ""
    name = world.move_name(state, action)
    if name in ARROWS or name == EXIT:
        return tr(name)
    return world.label(name)


def action_sign(world: World, state: int, action: int) -> str:
    """An arrow for a compass move, and otherwise the action's word."""
    return ARROWS.get(world.move_name(state, action)) or action_word(world, state, action)


def state_sign(world: World, state: int, symbol: str = "s") -> str:
    """A state's name, or the symbol where the name would swamp a formula."""
    name = world.state_label(state)
    return name if len(name) <= _LONGEST_NAME else symbol


def entry_sign(
    world: World, state: int, action: int, on_v: bool = False, table: str = "", symbol: str = "s", letter: str = "Q"
) -> str:
    """Such as `Q(s1,→)` or `V(s1)`. `table` is a subscript for Q, and `symbol` stands for a long name.

    `letter` takes the place of Q, as h does for a preference.
    """
    if world.is_bandit:
        return "V" if on_v else f"{letter}{table}({action_sign(world, state, action)})"
    name = state_sign(world, state, symbol)
    if on_v or not world.has_actions:
        return f"V({name})"
    sign = action_sign(world, state, action)
    if sign.isdigit():  # with decimal commas, 16,5 would be one number
        sign = " " + sign
    return f"{letter}{table}({name},{sign})"


def probability_sign(world: World, state: int, action: int) -> str:
    """Such as `π(→|s1)`."""
    if world.is_bandit:
        return f"π({action_sign(world, state, action)})"
    return f"π({action_sign(world, state, action)}|{state_sign(world, state)})"


def feature_label(name: str, features: str, world: World) -> str:
    """What the window calls a feature, given the setting `features`. Files and commands use the name itself."""
    if is_table(features):
        return world.label(name)
    if tr(name) != name:
        return tr(name)
    return " ".join(
        tr(word) if world.label(word) == word and word.isalpha() else world.label(word) for word in name.split()
    )
