"""The keys of a world file that the form offers as a number or a list, and the kinds of file that have each."""

from typing import NamedTuple

from engine.core.given_numbers import LARGEST_VALUE
from engine.i18n import N_
from engine.worlds.cat_and_mouse.world import CatAndMouseFile
from engine.worlds.common import WorldFile
from engine.worlds.grid.world import GridFile

ALL = (WorldFile,)
GRID = (GridFile,)
CHASE = (CatAndMouseFile,)
MAPS = (GridFile, CatAndMouseFile)
Kinds = tuple[type[WorldFile], ...]
_CHANCE = (0.0, 1.0)
_REWARD = (-LARGEST_VALUE, LARGEST_VALUE)


class Number(NamedTuple):
    key: str  # with dots
    kinds: Kinds
    limits: tuple[float, float]
    label: str
    tip: str


class Pick(NamedTuple):
    key: str
    kinds: Kinds
    label: str
    tip: str
    titles: dict[str, str]


_TURNS = N_("The chance that a move turns this way.")
NUMBERS = [
    Number("gamma", ALL, _CHANCE, N_("Discount γ"), N_("The discount that this world is meant for.")),
    Number("step_reward", MAPS, _REWARD, N_("Reward of a step"), N_("Paid by every step that nothing else pays for.")),
    Number("bump_reward", GRID, _REWARD, N_("Reward of a bump"), N_("Paid by a move into a wall or off the map.")),
    Number("cheese.reward", CHASE, _REWARD, N_("Reward of the cheese"), N_("Paid when the mouse eats.")),
    Number("cat.reward", CHASE, _REWARD, N_("Reward when caught"), N_("Paid when the cat catches the mouse.")),
    Number(
        "cat.chase",
        CHASE,
        _CHANCE,
        N_("The cat chases"),
        N_("The chance that the cat heads for the mouse, and does not wander."),
    ),
    Number("slip.forward", GRID, _CHANCE, N_("No slip"), N_("The chance that a move goes the way that it was meant.")),
    Number("slip.left", GRID, _CHANCE, N_("Slip to the left"), _TURNS),
    Number("slip.right", GRID, _CHANCE, N_("Slip to the right"), _TURNS),
    Number("slip.back", GRID, _CHANCE, N_("Slip backwards"), _TURNS),
    Number(
        "gusts",
        GRID,
        (0, 0.5),
        N_("Gusts"),
        N_("In a windy column, the chance of one cell more, and also of one less."),
    ),
]
PICKS = [
    Pick(
        "blocked",
        GRID,
        N_("A blocked move"),
        N_("What a move into a wall or off the map does."),
        {"stay": N_("stays in place"), "unavailable": N_("is not available")},
    ),
    Pick(
        "mouse.sees",
        CHASE,
        N_("The mouse sees"),
        N_("What the mouse's state is made of."),
        {"everything": N_("all three places"), "relative": N_("only distances")},
    ),
]
