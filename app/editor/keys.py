"""The keys of a world file that the form offers as a number or a list, and the kinds of file that have each."""

from typing import NamedTuple

from engine.settings import LARGEST_VALUE
from engine.words import phrase
from engine.worlds.cat_and_mouse import ChaseFile
from engine.worlds.common import WorldFile
from engine.worlds.grid import GridFile

ALL, GRID, CHASE, MAPS = (WorldFile,), (GridFile,), (ChaseFile,), (GridFile, ChaseFile)
Kinds = tuple[type[WorldFile], ...]
_CHANCE, _REWARD = (0.0, 1.0), (-LARGEST_VALUE, LARGEST_VALUE)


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


_TURNS = phrase("The chance that a move turns this way.")
NUMBERS = [
    Number("gamma", ALL, _CHANCE, phrase("Discount γ"), phrase("The discount that this world is meant for.")),
    Number("step_reward", MAPS, _REWARD, phrase("Reward of a step"),
           phrase("Paid by every step that nothing else pays for.")),
    Number("bump_reward", GRID, _REWARD, phrase("Reward of a bump"),
           phrase("Paid by a move into a wall or off the map.")),
    Number("cheese.reward", CHASE, _REWARD, phrase("Reward of the cheese"), phrase("Paid when the mouse eats.")),
    Number("cat.reward", CHASE, _REWARD, phrase("Reward when caught"), phrase("Paid when the cat catches the mouse.")),
    Number("cat.chase", CHASE, _CHANCE, phrase("The cat chases"),
           phrase("The chance that the cat heads for the mouse, and does not wander.")),
    Number("slip.forward", GRID, _CHANCE, phrase("No slip"),
           phrase("The chance that a move goes the way that it was meant.")),
    Number("slip.left", GRID, _CHANCE, phrase("Slip to the left"), _TURNS),
    Number("slip.right", GRID, _CHANCE, phrase("Slip to the right"), _TURNS),
    Number("slip.back", GRID, _CHANCE, phrase("Slip backwards"), _TURNS),
    Number("gusts", GRID, (0, 0.5), phrase("Gusts"),
           phrase("In a windy column, the chance of one cell more, and also of one less.")),
]  # fmt: skip
PICKS = [
    Pick("blocked", GRID, phrase("A blocked move"), phrase("What a move into a wall or off the map does."),
         {"stay": phrase("stays in place"), "unavailable": phrase("is not available")}),
    Pick("mouse.sees", CHASE, phrase("The mouse sees"), phrase("What the mouse's state is made of."),
         {"everything": phrase("all three places"), "relative": phrase("only distances")}),
]  # fmt: skip
