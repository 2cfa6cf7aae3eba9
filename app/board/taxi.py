"""What the numbers of Gymnasium's Taxi stand for, by that environment's documentation."""

from engine.core.mdp import World
from engine.i18n import N_, tr

_STANDS = "RGYB"
_SIDE = 5
_ACTIONS = ("↓", "↑", "→", "←", N_("pick up"), N_("drop off"))


def is_taxi(world: World) -> bool:
    """Whether the world is Gymnasium's Taxi."""
    return world.name.startswith("gym:Taxi") and world.slots.shape == (500, len(_ACTIONS))


def action_caption(action: int) -> str:
    """An action's number and meaning."""
    return f"{action} {tr(_ACTIONS[action])}"


def state_heading() -> str:
    """The heading over the states' captions."""
    return tr("row,column  trip")


def state_caption(state: int) -> str:
    """The taxi's row and column, where the passenger is, and where the passenger wants to go."""
    cell, trip = divmod(state, (len(_STANDS) + 1) * len(_STANDS))
    passenger, goal = divmod(trip, len(_STANDS))
    row, column = divmod(cell, _SIDE)
    return f"{row},{column}  {(*_STANDS, 'taxi')[passenger]}→{_STANDS[goal]}"
