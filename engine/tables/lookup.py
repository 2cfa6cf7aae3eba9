"""Finding a table's names in a world."""

from collections.abc import Iterable
from functools import cached_property

from engine.core.mdp import World
from engine.errors import InputError
from engine.parsing.headings import Role
from engine.parsing.names import END_WORDS, NULLS, is_index, name_key, plain_name
from engine.worlds.grid.world import GridWorld


def is_ending(next_state: str, action: str) -> bool:
    """Whether a next state, if it names no real state, says that the episode is over. Berkeley writes `exit, x`."""
    key = name_key(next_state)
    return key in END_WORDS or (key == "x" and name_key(action) == "exit")


class NameLookup:
    """Finds states and actions by any of their spellings.

    On a board, a number may stand for a cell, counted in reading order, or for a move, in the board's own order.
    That is a guess, so `numbered` records whether it was made for states and for actions.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.numbered: set[Role] = set()
        self._states: dict[str, int] = {}
        self._actions: dict[tuple[int, str], int] = {}

    def state(self, name: str) -> int:
        """The state so called. Raises InputError if there is none."""
        if name not in self._states:
            self._states[name] = self._find_state(name)
        return self._states[name]

    def next_state(self, name: str, action: str) -> int:
        """The state so called, or `world.end` for a name that only says that the episode is over."""
        if not name:
            return self.world.end
        if name in self._states:
            return self._states[name]
        if (name_key(name) in NULLS or is_ending(name, action)) and not self.has_state(name):
            return self.world.end
        return self.state(name)

    def action(self, state: int, name: str) -> int:
        """The slot of a state's action. Raises InputError if there is none."""
        if (state, name) not in self._actions:
            self._actions[state, name] = self._find_action(state, name)
        return self._actions[state, name]

    def has_state(self, name: str) -> bool:
        """Whether a state has this name, or on a board this number."""
        return name in self.world.state_numbers or name_key(name) in self._states_by_key or self.is_cell_number(name)

    def is_cell_number(self, name: str) -> bool:
        """Whether a name is the number of a cell, on a board whose states have other names."""
        if not isinstance(self.world, GridWorld) or not is_index(name) or self._has_numbers_as_names:
            return False
        return int(name_key(name)) < self.world.state_at.size

    def is_move_number(self, name: str) -> bool:
        """Whether a name is the number of a move, on a board whose actions have other names."""
        if not isinstance(self.world, GridWorld) or not is_index(name) or any(map(is_index, self.world.actions)):
            return False
        return int(name_key(name)) < len(self.world.moves)

    @cached_property
    def _has_numbers_as_names(self) -> bool:
        return any(name.isdigit() for name in self.world.states)

    @cached_property
    def _states_by_key(self) -> dict[str, int | None]:
        return _by_key(self.world.state_numbers.items())

    def _find_state(self, name: str) -> int:
        state = self.world.state_numbers.get(name)
        if state is None and self.is_cell_number(name):
            assert isinstance(self.world, GridWorld)
            state = int(self.world.state_at.flat[int(name_key(name))])
            self.numbered.add(Role.STATE)
        if state is None:
            state = self._states_by_key.get(name_key(name))
        if state is None or state < 0:
            return self.world.find_state(plain_name(name))
        return state

    def _find_action(self, state: int, name: str) -> int:
        try:
            return self.world.find_action(state, name)
        except InputError:
            if self.is_move_number(name):
                assert isinstance(self.world, GridWorld)
                self.numbered.add(Role.ACTION)
                return self.world.find_action(state, self.world.moves[int(name_key(name))])
            slot = _by_key(self.world.actions_of(state).items()).get(name_key(name))
            if slot is None:
                return self.world.find_action(state, plain_name(name))
            return slot


def _by_key(numbers: Iterable[tuple[str, int]]) -> dict[str, int | None]:
    """Numbers by the keys of their names, with None for a key that two names share."""
    by_key: dict[str, int | None] = {}
    for name, number in numbers:
        key = name_key(name)
        by_key[key] = None if key in by_key else number
    return by_key
