"""One turn of Cat & Mouse. The loop plays it with random draws; planning lists all its outcomes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.layout import RunFields
from engine.core.mdp import Floats, Ints, Outcomes
from engine.core.moves import MOVES
from engine.native.instructions import Index, count_bits
from engine.native.jit import compiled, inlined
from engine.native.rng import draw, draw_two, pick, threshold, uniform_below
from engine.worlds.cat_and_mouse.views import WholeView

HUNTING = -1  # in `steer`: the cat moves by itself


@inlined
def position_of(mouse: Index, cat: Index, cheese: Index) -> Index:
    """`Places.position`, for compiled code."""
    return mouse | cat << Index(16) | cheese << Index(32)


@inlined
def places_of(position: Index) -> tuple[Index, Index, Index]:
    """The cells of the mouse, the cat and the cheese."""
    return position & Index(0xFFFF), position >> Index(16) & Index(0xFFFF), position >> Index(32)


@inlined
def free_cell(rank: Index, one: Index, other: Index) -> Index:
    """The cell of this rank among those that are neither `one` nor `other`."""
    cell = rank + Index(rank >= min(one, other))
    return cell + Index(cell >= max(one, other))


class CatAndMouseRules(NamedTuple):
    """The world's `Dynamics`."""

    mouse_to: Ints  # [cell, action] → cell
    cat_to: Ints  # [cell, move] → cell
    legal: Ints  # [cat] → its moves that nothing blocks, as bits
    closing: Ints  # [cat, mouse] → those that bring it nearer, or all if none does
    offsets: Ints  # the relative view's two tables; empty for the whole view
    states: Ints
    steer: Ints  # [0]: the move that a player makes for the cat, or HUNTING
    chase: float
    step_reward: float
    cheese_reward: float
    capture_reward: float
    end: Index

    @inlined
    def start(self, run: RunFields) -> Index:
        """Mouse, cat and cheese on three different cells."""
        n_cells = Index(len(self.legal))
        for_mouse, for_cat = draw_two(run)
        mouse = uniform_below(n_cells, for_mouse)
        cat = uniform_below(n_cells - Index(1), for_cat)
        cat += Index(cat >= mouse)
        return position_of(mouse, cat, self.new_cheese(run, mouse, cat))

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        """The mouse moves, and then the cat."""
        mouse, cat, cheese = places_of(position)
        mouse = Index(self.mouse_to[mouse, action])
        for_chase, for_move = draw_two(run)
        options = self.closing[cat, mouse] if for_chase < threshold(self.chase) else self.legal[cat]
        cat_move = pick(options, for_move) if self.steer[0] == HUNTING else Index(self.steer[0])
        cat = self.cat_after(cat, mouse, cat_move)
        reward, eaten = self.reward(mouse, cat, cheese)
        if eaten:
            run.score += 1
            cheese = self.new_cheese(run, mouse, cat)
        return position_of(mouse, cat, cheese), reward

    @inlined
    def observe(self, position: Index) -> Index:
        mouse, cat, cheese = places_of(position)
        if mouse == cat:
            return self.end
        if len(self.offsets):
            return Index(self.states[self.offsets[mouse, cat], self.offsets[mouse, cheese]])
        others = Index(len(self.legal) - 1)
        return (mouse * others + cat - Index(cat > mouse)) * others + cheese - Index(cheese > mouse)

    @inlined
    def position_of(self, state: Index) -> Index:
        """The reverse of `observe`, for a mouse that sees everything."""
        others = Index(len(self.legal) - 1)
        mouse = state // (others * others)
        cat = state // others % others
        cheese = state % others
        return position_of(mouse, cat + Index(cat >= mouse), cheese + Index(cheese >= mouse))

    @inlined
    def new_cheese(self, run: RunFields, mouse: Index, cat: Index) -> Index:
        return free_cell(uniform_below(Index(len(self.legal) - 2), draw(run)), mouse, cat)

    @inlined
    def cat_after(self, cat: Index, mouse: Index, move: Index) -> Index:
        """A cat that the mouse has run into stays where it is."""
        return cat if cat == mouse else Index(self.cat_to[cat, move])

    @inlined
    def reward(self, mouse: Index, cat: Index, cheese: Index) -> tuple[float, bool]:
        """The reward once both have moved, and whether the cheese is eaten. Capture beats cheese."""
        if mouse == cat:
            return self.capture_reward, False
        if mouse == cheese:
            return self.cheese_reward, True
        return self.step_reward, False


def cat_options(cat_to: Ints, moves: Sequence[str], rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    """The rules' `legal` and `closing`, given each free cell's row and column. The last move is the one that stays."""
    bits = 1 << np.arange(cat_to.shape[1])
    is_legal = cat_to != np.arange(len(cat_to))[:, None]
    is_legal[:, :-1] |= [MOVES[name] == (0, 0) for name in moves]
    is_legal[:, -1] = ~is_legal.any(axis=1)
    legal = is_legal @ bits
    distance = (rows - rows[:, None]) ** 2 + (columns - columns[:, None]) ** 2
    closing = ((distance[cat_to] < distance[:, None, :]) * bits[:, None]).sum(axis=1)
    return legal.astype(np.uint16), np.where(closing, closing, legal[:, None]).astype(np.uint16)


@compiled
def observe_all(rules: CatAndMouseRules, cat: int, cheese: int, states: Ints) -> None:
    """Write the state for each cell of the mouse."""
    for mouse in range(len(states)):
        if mouse == cheese:
            states[mouse] = rules.end
        else:
            states[mouse] = rules.observe(position_of(Index(mouse), Index(cat), Index(cheese)))


def list_outcomes(rules: CatAndMouseRules, view: WholeView) -> Outcomes:
    """Everything that can happen to a mouse that sees the whole state."""
    places = view.places(np.arange(len(view)))
    positions = np.asarray(places.position, np.uint64)
    first = np.zeros(len(view) * rules.mouse_to.shape[1] + 1, np.int64)
    for _ in ("count", "write"):
        probabilities = np.empty(first[-1])
        next_states = np.empty(first[-1], np.int32)
        rewards = np.empty(first[-1])
        _enumerate(rules, positions, first, probabilities, next_states, rewards)
    starts = np.flatnonzero(places.cat != places.cheese)
    return Outcomes(
        first=first,
        probability=probabilities,
        next_state=next_states,
        reward=rewards,
        reward_sd=None,
        starts=starts,
        start_probability=np.full(len(starts), 1 / len(starts)),
    )


@compiled
def _enumerate(
    rules: CatAndMouseRules, positions: Ints, first: Ints, probabilities: Floats, next_states: Ints, rewards: Floats
) -> None:
    """Count every entry's outcomes into `first`, and write those that there is room for."""
    item = 0
    n_actions = rules.mouse_to.shape[1]
    for entry in range(len(positions) * n_actions):
        mouse, cat, cheese = places_of(positions[entry // n_actions])
        mouse = Index(rules.mouse_to[mouse, entry % n_actions])
        closing = rules.closing[cat, mouse]
        legal = rules.legal[cat]
        for move in range(rules.cat_to.shape[1]):
            probability = rules.chase * (closing >> move & 1) / count_bits(closing)
            probability += (1 - rules.chase) * (legal >> move & 1) / count_bits(legal)
            if probability == 0:
                continue
            next_cat = rules.cat_after(cat, mouse, Index(move))
            reward, eaten = rules.reward(mouse, next_cat, cheese)
            n_cheeses = len(rules.legal) - 2 if eaten else 1
            for rank in range(n_cheeses):
                if item < len(probabilities):
                    next_cheese = free_cell(Index(rank), mouse, next_cat) if eaten else cheese
                    next_states[item] = rules.observe(position_of(mouse, next_cat, next_cheese))
                    probabilities[item] = probability / n_cheeses
                    rewards[item] = reward
                item += 1
        first[entry + 1] = item
