"""Cat & Mouse: its file, and the world that it builds. The turn itself is in `rules`, which is compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from engine.core.inputs import NamedFeatures, NamedSensor
from engine.core.mdp import Bools, Ints, Outcomes, SuccessMeasure, World, check_size
from engine.core.motion import Motion
from engine.core.moves import FOUR_MOVES, MOVES, move_title
from engine.core.round_numbers import round_above
from engine.core.schemas import Probability, Schema, Value
from engine.errors import InputError, located, one_of
from engine.i18n import N_, count, number, tr
from engine.native import IS_COMPILED
from engine.native.instructions import Index
from engine.settings import GAMES_WITH_FEATURES
from engine.worlds.cat_and_mouse import features
from engine.worlds.cat_and_mouse.rules import HUNTING, CatAndMouseRules, cat_options, list_outcomes, observe_all
from engine.worlds.cat_and_mouse.views import CellView, Places, RelativeView, WholeView
from engine.worlds.common import WorldFile
from engine.worlds.maps import FLOOR, WALL, moved, read_map, read_moves

MAX_LISTED_ENTRIES = 1_100_000  # 8 × 8 with four moves; its outcomes take about 110 MB
if not IS_COMPILED:  # listing them cannot be stopped, and as plain Python takes seconds for a 5 × 5 board
    MAX_LISTED_ENTRIES = 100_000
MAX_FREE_CELLS = 900  # the rules keep tables by pairs of cells
GAME_STEPS = 200  # unless the file has its own `max_steps`
FIRST_FOCUS = (0, 1)  # the cat and the cheese on show for a planner, which plays no game


class Cat(Schema):
    """The keys under `[cat]`."""

    chase: Probability = 0.8
    actions: list[str] | None = None
    reward: Value = -100.0


class Cheese(Schema):
    """The keys under `[cheese]`."""

    reward: Value = 50.0


class Mouse(Schema):
    """The keys under `[mouse]`."""

    sees: str = "everything"
    sight: Annotated[int, Field(ge=1, le=10**6)] | None = None


class CatAndMouseFile(WorldFile):
    """The file of a Cat & Mouse board."""

    map: str
    actions: list[str] = Field(default_factory=lambda: list(FOUR_MOVES))
    step_reward: Value = -1.0
    cat: Cat
    cheese: Cheese = Field(default_factory=Cheese)
    mouse: Mouse = Field(default_factory=Mouse)

    def build(self) -> World:
        """The world, with a state for each thing that the mouse can see."""
        walls = read_map(self.map, (FLOOR, WALL)) == WALL
        cells = np.flatnonzero(~walls)
        if len(cells) < 3:
            raise InputError(tr("The board needs at least three free cells."))
        moves = read_moves(self.actions)
        with located("cat"):
            cat_moves = moves
            if self.cat.actions is not None:
                cat_moves = read_moves(self.cat.actions)
        states = self._view(walls, len(cells), len(moves))
        return CatAndMouseWorld(
            states=states,
            actions=moves,
            slots=np.broadcast_to(np.arange(len(moves)), (len(states), len(moves))),
            max_steps=GAME_STEPS,
            file=self,
            walls=walls,
            cell_of=cells,
            cat_moves=cat_moves,
        )

    def _view(self, walls: Bools, cells: int, moves: int) -> Sequence[str]:
        sees = one_of("mouse, sees", self.mouse.sees, ("everything", "relative", "features"))
        sight = self.mouse.sight
        if sees != "relative" and sight is not None:
            raise InputError("mouse, sight: " + tr('This needs sees = "relative".'))
        if sees == "everything":
            check_size(cells * (cells - 1) ** 2, moves)
            return WholeView(walls)
        if sees == "relative":
            check_size(RelativeView.max_states(walls, sight), moves)
        if cells > MAX_FREE_CELLS:
            message = N_("The board has {size} free cells; the limit is {most}.")
            raise InputError(tr(message, size=count(cells), most=count(MAX_FREE_CELLS)))
        if sees == "features":
            return CellView(walls)
        return RelativeView(walls, sight)

    def _implied_settings(self, world: World) -> dict[str, object]:
        implied = super()._implied_settings(world)
        if isinstance(world.states, CellView):
            implied["features"] = "mouse"
        return implied


@dataclass(eq=False, kw_only=True)
class CatAndMouseWorld(World):
    """A position is the three's `Places`. Of its many states, the picture shows one for each cell of the mouse."""

    family: ClassVar[str] = "cat-and-mouse"
    score_name: ClassVar[str] = "cheeses"
    measures: ClassVar[tuple[SuccessMeasure, ...]] = (
        SuccessMeasure("score", N_("Cheese by game"), axis_includes=(0, 1)),
        SuccessMeasure("terminations", N_("Share of captures"), axis_includes=(0, 1)),
    )

    file: CatAndMouseFile
    walls: Bools  # [row, column]
    cell_of: Ints  # free cell → its cell on the board, numbered in reading order
    cat_moves: list[str]

    def state_label(self, state: int) -> str:
        """A state's name, with the three characters in the user's language."""
        characters = {"mouse": tr("mouse"), "cat": tr("cat"), "cheese": tr("cheese")}
        return " ".join(characters.get(word, word) for word in self.state_name(state).split())

    @property
    def usual_episodes(self) -> int:
        """A round number of games after which Q-learning has tried nearly every state: a fit to the presets."""
        if isinstance(self.states, CellView):
            return GAMES_WITH_FEATURES
        return round(round_above(max(5000, self.size * self.n_actions**2 * 0.45)))

    @cached_property
    def can_end(self) -> bool:
        """Always true, since a game is cut off."""
        return True

    def neighbours(self, moves: Sequence[str]) -> Ints:
        """[free cell, move] → the free cell that it leads to; a blocked move stays."""
        cells = np.stack([moved(self.walls, self.cell_of, *MOVES[move])[0] for move in moves], axis=1)
        return np.searchsorted(self.cell_of, cells).astype(np.uint16)

    @cached_property
    def dynamics(self) -> CatAndMouseRules:
        """The compiled rules of a turn, with their tables for this board."""
        cat_to = self.neighbours([*self.cat_moves, "stay"])  # with one move more, for a cat that is walled in
        legal, closing = cat_options(cat_to, self.cat_moves, *np.divmod(self.cell_of, self.walls.shape[1]))
        offsets: Ints = np.empty((0, 0), int)
        states: Ints = offsets
        if isinstance(self.states, RelativeView | CellView):
            offsets = self.states.offset
            states = self.states.state
        return CatAndMouseRules(
            mouse_to=self.neighbours(self.actions),
            cat_to=cat_to,
            legal=legal,
            closing=closing,
            offsets=offsets.astype(np.uint32, order="C"),
            states=states.astype(np.uint32, order="C"),
            steer=np.array([HUNTING]),
            chase=self.file.cat.chase,
            step_reward=self.file.step_reward,
            cheese_reward=self.file.cheese.reward,
            capture_reward=self.file.cat.reward,
            end=Index(self.end),
        )

    def states_around(self, cat: int, cheese: int) -> Ints:
        """The state for each free cell that the mouse could be on; `end` on the cat's and the cheese's."""
        states = np.empty(len(self.cell_of), np.int64)
        observe_all(self.dynamics, cat, cheese, states)
        return states

    def states_on_show(self, position: int | None, focus: tuple[int, int] | None) -> Ints:
        """The focus is a free cell for the cat, and one for the cheese."""
        return self.states_around(*_cat_and_cheese(position, focus))

    def positions_on_show(self, position: int | None, focus: tuple[int, int] | None) -> Ints:
        """The mouse on each free cell."""
        return np.arange(len(self.cell_of)) | Places(0, *_cat_and_cheese(position, focus)).position

    def positions_of(self, states: Ints) -> Ints | None:
        """None unless the mouse sees everything."""
        if not isinstance(self.states, WholeView):
            return None
        return np.asarray(self.states.places(np.minimum(states, self.size - 1).astype(np.int64)).position)

    def is_position_known(self) -> bool:
        """Whether the mouse sees everything."""
        return isinstance(self.states, WholeView)

    def check_table(self) -> None:
        """Raise InputError if the mouse goes by features."""
        if isinstance(self.states, CellView):
            cells = len(self.cell_of)
            message = N_(
                "This mouse has no table, which would need {size} states. Give it the features 'mouse', or DQN."
            )
            raise InputError(tr(message, size=count(cells * (cells - 1) ** 2)))

    def move_features(self, on_v: bool) -> NamedFeatures:
        """Five facts about a move."""
        if on_v:
            raise InputError(tr("'mouse' describes moves, so it needs an algorithm that learns Q."))
        return NamedFeatures(self._move_features, features.NAMES)

    @cached_property
    def _move_features(self) -> features.MoveFeatures:
        rules = self.dynamics
        return features.MoveFeatures(rules, features.distances(rules.mouse_to), features.distances(rules.cat_to))

    def sensor(self, motion: Motion) -> NamedSensor:
        """The mouse's cell, and how far from it the cat and the cheese are."""
        rows, columns = np.divmod(self.cell_of, self.walls.shape[1])
        return NamedSensor(features.MouseSensor(self.dynamics, columns, rows), features.readings(*self.walls.shape))

    def reading_label(self, index: int, value: int) -> str:
        """After the mouse's column and row come offsets, which are told apart only as far as it can see."""
        if index < 2:
            return super().reading_label(index, value)
        offset = value - features.SIGHT
        return {features.SIGHT: "≥", -features.SIGHT: "≤"}.get(offset, "") + number(offset)

    def has_focus(self, focus: tuple[int, int]) -> bool:
        """Whether both are free cells."""
        return all(0 <= cell < len(self.cell_of) for cell in focus)

    def is_position(self, position: int) -> bool:
        """Whether all three stand on free cells."""
        return position >= 0 and max(Places.of(position)) < len(self.cell_of)

    def state_seen(self, position: int) -> int:
        """The state that the mouse sees at a position, or `end` if it cannot be there."""
        if not self.is_position(position):
            return self.end
        mouse, cat, cheese = Places.of(position)
        return int(self.states_around(cat, cheese)[mouse])

    def action_title(self, name: str) -> str:
        """A move's name in a table that is written."""
        return move_title(name)

    def position_of(self, state: int) -> int:
        """Where the three stand in a state. Raises InputError unless the mouse sees everything."""
        if not isinstance(self.states, WholeView):
            raise InputError(
                tr("To this mouse many positions look alike, so a state does not say where the three stand.")
            )
        return self.states.places(state).position

    @cached_property
    def outcomes(self) -> Outcomes:
        """The whole model. Raises InputError unless the mouse sees everything and the board is small enough."""
        if not isinstance(self.states, WholeView):
            raise InputError(tr("This mouse does not see the whole state, so its states have no exact values."))
        if self.size * self.n_actions > MAX_LISTED_ENTRIES:
            message = N_("This board has {size} entries of Q; exact values are worked out for up to {most}.")
            raise InputError(tr(message, size=count(self.size * self.n_actions), most=count(MAX_LISTED_ENTRIES)))
        return list_outcomes(self.dynamics, self.states)


def _cat_and_cheese(position: int | None, focus: tuple[int, int] | None) -> tuple[int, int]:
    """The free cells of the two in the picture."""
    if focus is not None:
        return focus
    if position is None:
        return FIRST_FOCUS
    return Places.of(position)[1:]
