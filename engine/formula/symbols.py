"""States, actions and entries as a formula names them."""

from engine.core.mdp import World
from engine.core.moves import ARROWS, EXIT
from engine.i18n import tr
from engine.worlds.grid.world import GridWorld


def move_name(world: World, state: int, action: int) -> str:
    """An action's name; on a grid whose actions are numbered, as Gymnasium's are, that of its move."""
    name = world.action_name(state, action)
    return world.moves[action] if name.isdigit() and isinstance(world, GridWorld) else name


def action_word(world: World, state: int, action: int) -> str:
    """A compass move in the user's language; any other action as its world labels it."""
    name = move_name(world, state, action)
    return tr(name) if name in ARROWS or name == EXIT else world.label(name)


def action_sign(world: World, state: int, action: int) -> str:
    return ARROWS.get(move_name(world, state, action)) or action_word(world, state, action)


def state_sign(world: World, state: int, symbol: str = "s") -> str:
    """A state's name, or the symbol where the name would swamp a formula."""
    name = world.state_label(state)
    return name if len(name) <= 14 else symbol


def entry_sign(world: World, state: int, action: int, on_v: bool = False, table: str = "") -> str:
    name = state_sign(world, state)
    if on_v:
        return f"V({name})"
    sign = action_sign(world, state, action)
    return f"Q{table}({name},{' ' * sign.isdigit()}{sign})"  # in Italian, 16,5 would be one number
