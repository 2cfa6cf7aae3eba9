"""What every kind of exercise has: a few states of a world, a code, and answers."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Floats, World
from engine.formula.symbols import action_word
from engine.settings import Settings

_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # with no digits and no vowels, a code is never a number, a date or a word
CODE = re.compile(f"[{_LETTERS}]{{3}}-[{_LETTERS}]{{3}}")
_TIE = 1e-9


class Answer(NamedTuple):
    """One thing that a student writes down."""

    question: int
    step: int | None
    state: str
    action: str
    target: float | None
    answer: float | str | None  # None for a step that has no update


@dataclass(eq=False, kw_only=True)
class Excerpt(World):
    """The states that are on a sheet, numbered anew, so that a sheet costs the same in a world of any size."""

    whole: World
    originals: list[int]  # each state's number in the whole world

    @classmethod
    def of(cls, world: World, states: Iterable[int]) -> "Excerpt":
        """These states of a world, in its order."""
        originals = sorted(set(states) - {world.end})
        return cls(
            states=[world.states[state] for state in originals],
            actions=world.actions,
            slots=world.slots[originals],
            labels=world.labels,
            has_actions=world.has_actions,
            whole=world,
            originals=originals,
        )

    def number_of(self, original: int) -> int:
        """The number here of a state of the whole world."""
        if original == self.whole.end:
            return self.end
        return self.originals.index(original)

    def move_name(self, state: int, action: int) -> str:
        return self.whole.move_name(self.originals[state], action)


@dataclass(frozen=True, eq=False)
class Exercise(ABC):
    """One student's sheet, and its key."""

    world: Excerpt
    settings: Settings

    @abstractmethod
    def given(self) -> object:
        """The numbers and names that the student is given, as plain values."""

    @abstractmethod
    def answers(self) -> Iterator[Answer]:
        """The answers, in the order of the questions."""

    @cached_property
    def code(self) -> str:
        """Such as `KDF-RTZ`. It is a hash of what the sheet shows, so it tells a student nothing more."""
        settings = self.settings
        rule = [settings.algorithm, settings.get("alpha"), settings.gamma, settings.options]
        digest = hashlib.sha256(repr([rule, self.world.states, self.given()]).encode()).digest()
        letters = "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:6])
        return f"{letters[:3]}-{letters[3:]}"

    @property
    def states(self) -> list[int]:
        """The states that have values, which are those that are not terminal."""
        return np.flatnonzero(~self.world.terminal).tolist()

    def greedy_answer(self, question: int, state: int, q_row: Floats) -> Answer:
        """A state's best actions, as an answer."""
        actions = " = ".join(action_word(self.world, state, slot) for slot in best_slots(q_row))
        return Answer(question, None, self.world.state_label(state), "", None, actions)


def best_slots(q_row: Floats) -> list[int]:
    """All the actions that tie for the largest value."""
    return np.flatnonzero(np.isclose(q_row, np.nanmax(q_row), rtol=1e-12, atol=_TIE)).tolist()


def count_repeats(values: Iterable[float]) -> int:
    """How many of these values are equal to an earlier one."""
    rounded = [round(value, 9) for value in values]
    return len(rounded) - len(set(rounded))


def different_evens(n_values: int, rewards: Iterable[float], rng: np.random.Generator) -> Floats:
    """Small even numbers, which halve, and no two alike. Some are negative if a reward is."""
    lowest = -4 if any(reward < 0 for reward in rewards) else 2
    return lowest + 2.0 * rng.permutation(max(10, n_values))[:n_values]
