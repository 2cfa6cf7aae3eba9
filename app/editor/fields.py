"""The fields of the rules form: which key of a world file each edits, and which kinds of file have it."""

from typing import NamedTuple

from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import MAX_ACTIONS
from engine.i18n import N_
from engine.worlds import baird, bandit, blackjack, cart_pole, corridor, gambler, mountain_car, walk
from engine.worlds.cat_and_mouse.world import CatAndMouseFile
from engine.worlds.common import WorldFile
from engine.worlds.grid.world import GridFile

ALL = (WorldFile,)
GRID = (GridFile,)
CAT_AND_MOUSE = (CatAndMouseFile,)
MAPS = (GridFile, CatAndMouseFile)
BAIRD = (baird.BairdFile,)
BANDIT = (bandit.BanditFile,)
BLACKJACK = (blackjack.BlackjackFile,)
CART_POLE = (cart_pole.CartPoleFile,)
CORRIDOR = (corridor.CorridorFile,)
GAMBLER = (gambler.GamblerFile,)
MOUNTAIN_CAR = (mountain_car.MountainCarFile,)
WALK = (walk.WalkFile,)
Kinds = tuple[type[WorldFile], ...]
_PROBABILITY = (0.0, 1.0)
_TOTAL = (12, 21)
_REWARD = (-LARGEST_VALUE, LARGEST_VALUE)


class NumberField(NamedTuple):
    """A key that is edited in a number box."""

    key: str  # dotted, as in slip.left
    kinds: Kinds
    limits: tuple[float, float]
    label: str
    tip: str
    step: float | None = None  # of the box's arrows, where the limits do not suggest it


class ChoiceField(NamedTuple):
    """A key that is edited in a list. `titles` has the text of each value."""

    key: str
    kinds: Kinds
    label: str
    tip: str
    titles: dict[str, str]


_TURNS = N_("The chance that a move turns this way.")
_LEAVING = N_("Paid for stepping off this end.")
_CELLS = N_(
    "A table has a row for each cell of the space, with so many along each axis. Visits are counted by cell too."
)
_ACCELERATION = (0, mountain_car.MAX_SPEED)
NUMBER_FIELDS = [
    NumberField("gamma", ALL, _PROBABILITY, N_("Discount γ"), N_("The discount that this world is meant for.")),
    NumberField(
        "step_reward", MAPS, _REWARD, N_("Reward of a step"), N_("Paid by every step that nothing else pays for.")
    ),
    NumberField("bump_reward", GRID, _REWARD, N_("Reward of a bump"), N_("Paid by a move into a wall or off the map.")),
    NumberField("cheese.reward", CAT_AND_MOUSE, _REWARD, N_("Reward of the cheese"), N_("Paid when the mouse eats.")),
    NumberField(
        "cat.reward", CAT_AND_MOUSE, _REWARD, N_("Reward when caught"), N_("Paid when the cat catches the mouse.")
    ),
    NumberField(
        "cat.chase",
        CAT_AND_MOUSE,
        _PROBABILITY,
        N_("The cat chases"),
        N_("The chance that the cat heads for the mouse, and does not wander."),
    ),
    NumberField(
        "slip.forward", GRID, _PROBABILITY, N_("No slip"), N_("The chance that a move goes the way that it was meant.")
    ),
    NumberField("slip.left", GRID, _PROBABILITY, N_("Slip to the left"), _TURNS),
    NumberField("slip.right", GRID, _PROBABILITY, N_("Slip to the right"), _TURNS),
    NumberField("slip.back", GRID, _PROBABILITY, N_("Slip backwards"), _TURNS),
    NumberField(
        "gusts",
        GRID,
        (0, 0.5),
        N_("Gusts"),
        N_("In a windy column, the chance of one cell more, and also of one less."),
    ),
    NumberField(
        "gambler.p", GAMBLER, _PROBABILITY, N_("Chance of winning"), N_("The chance that a toss wins the stake.")
    ),
    NumberField("gambler.goal", GAMBLER, (2, 2 * MAX_ACTIONS), N_("Goal"), N_("The capital that wins the game.")),
    NumberField(
        "blackjack.dealer_sticks",
        BLACKJACK,
        _TOTAL,
        N_("The dealer sticks on"),
        N_("The dealer draws up to this total."),
    ),
    NumberField(
        "blackjack.player_sticks",
        BLACKJACK,
        _TOTAL,
        N_("The player sticks on"),
        N_("The initial policy draws up to this total."),
    ),
    NumberField(
        "sd", BANDIT, (0, LARGEST_VALUE), N_("Noise"), N_("The standard deviation of an arm's rewards about its mean.")
    ),
    NumberField("walk.states", WALK, (2, walk.MAX_STATES), N_("States"), N_("How many lie between the two ends.")),
    NumberField("walk.west_reward", WALK, _REWARD, N_("Reward in the west"), _LEAVING),
    NumberField("walk.east_reward", WALK, _REWARD, N_("Reward in the east"), _LEAVING),
    NumberField(
        "baird.upper_states", BAIRD, (2, baird.MAX_UPPER), N_("Upper states"), N_("How many share the last weight.")
    ),
    NumberField("corridor.cells", CORRIDOR, (1, corridor.MAX_CELLS), N_("Cells"), N_("How many lie before the goal.")),
    NumberField(
        "mountain_car.force",
        MOUNTAIN_CAR,
        _ACCELERATION,
        N_("Engine"),
        N_("The velocity that the engine adds in a step."),
        step=0.0005,
    ),
    NumberField(
        "mountain_car.gravity",
        MOUNTAIN_CAR,
        _ACCELERATION,
        N_("Gravity"),
        N_("The velocity that the steepest slope adds in a step."),
        step=0.0005,
    ),
    NumberField("mountain_car.cells", MOUNTAIN_CAR, (1, 200), N_("Cells"), _CELLS),
    NumberField(
        "cart_pole.force", CART_POLE, (0, 100), N_("Force"), N_("With which an action pushes the cart, in newtons.")
    ),
    NumberField(
        "cart_pole.length",
        CART_POLE,
        (0.2, 10),
        N_("Length of the pole"),
        N_("In metres. A short pole falls faster."),
        step=0.1,
    ),
    NumberField("cart_pole.cells", CART_POLE, (1, 20), N_("Cells"), _CELLS),
]
CHOICE_FIELDS = [
    ChoiceField(
        "blocked",
        GRID,
        N_("A blocked move"),
        N_("What a move into a wall or off the map does."),
        {"stay": N_("stays in place"), "unavailable": N_("is not available")},
    ),
    ChoiceField(
        "mouse.sees",
        CAT_AND_MOUSE,
        N_("The mouse sees"),
        N_("What the mouse's state is made of."),
        {"everything": N_("all three places"), "relative": N_("only distances")},
    ),
]
