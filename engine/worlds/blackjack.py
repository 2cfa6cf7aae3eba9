"""Blackjack as in Sutton and Barto's Example 5.1, dealt from an endless deck.

The player has a choice only from 12 to 21. A *soft* hand has an ace that counts as 11.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.core.mdp import World
from engine.core.schemas import Probability, Schema
from engine.errors import one_of
from engine.i18n import N_, tr
from engine.worlds.common import WorldFile
from engine.worlds.graph import Arc, tabulate
from engine.worlds.tabular import TabularWorld

ACE = 1
CARDS = dict.fromkeys(range(ACE, 10), 1 / 13) | {10: 4 / 13}  # each value's probability
TOTALS = range(12, 22)
ACTIONS = (N_("hit"), N_("stick"))
HIT = 0
STICK = 1


class Hand(NamedTuple):
    """Some cards, as far as they matter."""

    total: int = 0
    soft: bool = False

    @property
    def is_bust(self) -> bool:
        """Whether it is over 21."""
        return self.total > 21

    def plus(self, card: int) -> "Hand":
        """The hand with one more card."""
        least = self.total - 10 * self.soft + card
        if (self.soft or card == ACE) and least + 10 <= 21:
            return Hand(least + 10, soft=True)
        return Hand(least, soft=False)

    def drawn_to(self, total: int) -> dict["Hand", float]:
        """The probability of each hand that it becomes by drawing until it has at least this total."""
        finished: dict[Hand, float] = defaultdict(float)
        drawing = {self: 1.0}
        while drawing:
            drawn: dict[Hand, float] = defaultdict(float)
            for hand, probability in drawing.items():
                if hand.total >= total:
                    finished[hand] += probability
                else:
                    for card, share in CARDS.items():
                        drawn[hand.plus(card)] += probability * share
            drawing = drawn
        return finished


class Deal(NamedTuple):
    """A state: the player's hand, and the card that the dealer shows."""

    hand: Hand
    showing: int

    @property
    def name(self) -> str:
        """Such as `soft 13 vs 2`."""
        kind = "soft" if self.hand.soft else "hard"
        return f"{kind} {self.hand.total} vs {card_name(self.showing)}"


DEALS = [Deal(Hand(total, soft), card) for soft in (True, False) for total in TOTALS for card in CARDS]
STATE_OF = {deal: state for state, deal in enumerate(DEALS)}
_END = len(DEALS)


def card_name(card: int) -> str:
    """A for an ace, and otherwise the card's value."""
    if card == ACE:
        return "A"
    return str(card)


class Blackjack(Schema):
    """The keys under `[blackjack]`."""

    dealer_sticks: Annotated[int, Field(ge=12, le=21)] = 17
    player_sticks: Annotated[int, Field(ge=12, le=21)] = 20  # under the initial policy
    starts: str = "dealt"


class BlackjackFile(WorldFile):
    """The file of a game of blackjack."""

    gamma: Probability = 1.0
    blackjack: Blackjack

    def build(self) -> World:
        """The world, with the dealer's whole turn as the outcomes of `stick`."""
        states = [deal.name for deal in DEALS]
        actions, slots, table = tabulate(states, self._arcs(), self._starts())
        certainly = np.eye(len(ACTIONS))
        policy = dict.fromkeys(range(len(DEALS)), certainly[HIT])
        for state, deal in enumerate(DEALS):
            if deal.hand.total >= self.blackjack.player_sticks:
                policy[state] = certainly[STICK]
        return BlackjackWorld(
            states=states, actions=actions, slots=slots, table=table, initial_policy=policy, file=self
        )

    def _arcs(self) -> Iterator[Arc]:
        dealer_ends = {card: Hand().plus(card).drawn_to(self.blackjack.dealer_sticks) for card in CARDS}
        for state, (hand, showing) in enumerate(DEALS):
            outcomes: dict[tuple[int, int, int], float] = defaultdict(float)  # by action, next state and reward
            for card, probability in CARDS.items():
                if hand.plus(card).is_bust:
                    outcomes[HIT, _END, -1] += probability
                else:
                    outcomes[HIT, STATE_OF[Deal(hand.plus(card), showing)], 0] += probability
            for dealer, probability in dealer_ends[showing].items():
                outcomes[STICK, _END, _payoff(hand, dealer)] += probability
            for (action, next_state, reward), probability in sorted(outcomes.items()):
                yield Arc(state, ACTIONS[action], next_state, probability=probability, reward=reward)

    def _starts(self) -> dict[int, float]:
        if one_of("blackjack, starts", self.blackjack.starts, ("dealt", "uniform")) == "uniform":
            return dict.fromkeys(range(len(DEALS)), 1.0)
        dealt = Hand().drawn_to(TOTALS.start)
        return {state: dealt[hand] * CARDS[showing] for state, (hand, showing) in enumerate(DEALS)}


def _payoff(player: Hand, dealer: Hand) -> int:
    if dealer.is_bust or player.total > dealer.total:
        return 1
    if player.total < dealer.total:
        return -1
    return 0


@dataclass(eq=False, kw_only=True)
class BlackjackWorld(TabularWorld):
    """Its states are the 200 of `DEALS`."""

    file: BlackjackFile

    @property
    def usual_episodes(self) -> int:
        """As many as the book's Figure 5.1 has."""
        return 500_000

    def label(self, name: str) -> str:
        """The two actions are in the user's language, unless the file labels them."""
        if name in ACTIONS and name not in self.labels:
            return tr(name)
        return super().label(name)
