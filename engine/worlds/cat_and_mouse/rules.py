"""One turn of Cat & Mouse. The loop plays it with random draws; planning lists all its outcomes."""

from typing import Any, NamedTuple

import numpy as np

from engine.core.mdp import Outcomes
from engine.core.moves import MOVES
from engine.core.records import Index
from engine.native.jit import compiled, count_bits, inlined
from engine.native.rng import below, draw, pick, split, threshold
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld, RelativeView, WholeView
from engine.worlds.tabular import Dynamics

HUNTING = -1  # in `steer`: the cat moves by itself


class Chase(NamedTuple):
    mouse_to: Any  # [cell, action] → cell
    cat_to: Any  # [cell, move] → cell
    legal: Any  # [cat] → its moves that nothing blocks, as bits
    closing: Any  # [cat, mouse] → those that bring it nearer, or all if none does
    offset: Any  # the relative view's tables; empty for the whole view
    state: Any
    steer: Any  # [0]: the move that a player makes for the cat, or HUNTING
    chase: float
    step_reward: float
    cheese_reward: float
    capture_reward: float
    end: Any


@inlined
def position_of(mouse: Any, cat: Any, cheese: Any) -> Any:
    return Index(mouse) | Index(cat) << Index(16) | Index(cheese) << Index(32)


@inlined
def places(position: Any) -> Any:
    return position & Index(0xFFFF), position >> Index(16) & Index(0xFFFF), position >> Index(32)


@inlined
def free_cell(rank: Any, one: Any, other: Any) -> Any:
    """The cell of this rank among those that are neither `one` nor `other`."""
    cell = rank + Index(rank >= min(one, other))
    return cell + Index(cell >= max(one, other))


@inlined
def start(world: Chase, run: Any) -> Any:
    """Mouse, cat and cheese on three different cells."""
    cells = Index(len(world.legal))
    for_mouse, for_cat = split(draw(run))
    mouse = below(cells, for_mouse)
    cat = below(cells - Index(1), for_cat)
    cat += Index(cat >= mouse)
    return position_of(mouse, cat, free_cell(below(cells - Index(2), split(draw(run))[0]), mouse, cat))


@inlined
def cat_after(world: Chase, cat: Any, mouse: Any, move: Any) -> Any:
    """A cat that the mouse has run into stays where it is."""
    return cat if cat == mouse else Index(world.cat_to[cat, move])


@inlined
def settle(world: Chase, mouse: Any, cat: Any, cheese: Any) -> Any:
    """The reward once both have moved, and whether the cheese is eaten. Capture beats cheese."""
    if mouse == cat:
        return world.capture_reward, False
    if mouse == cheese:
        return world.cheese_reward, True
    return world.step_reward, False


@inlined
def move(world: Chase, run: Any, position: Any, action: Any, width: Any, spread: Any) -> Any:
    mouse, cat, cheese = places(position)
    mouse = Index(world.mouse_to[mouse, action])
    for_chase, for_move = split(draw(run))
    options = world.closing[cat, mouse] if for_chase < threshold(world.chase) else world.legal[cat]
    cat = cat_after(world, cat, mouse, pick(options, for_move) if world.steer[0] == HUNTING else Index(world.steer[0]))
    reward, eaten = settle(world, mouse, cat, cheese)
    if eaten:
        run.score += 1
        cheese = free_cell(below(Index(len(world.legal) - 2), split(draw(run))[0]), mouse, cat)
    return position_of(mouse, cat, cheese), reward


@inlined
def observe(world: Chase, position: Any) -> Any:
    mouse, cat, cheese = places(position)
    if mouse == cat:
        return world.end
    if len(world.offset):
        return Index(world.state[world.offset[mouse, cat], world.offset[mouse, cheese]])
    others = Index(len(world.legal) - 1)
    return (mouse * others + cat - Index(cat > mouse)) * others + cheese - Index(cheese > mouse)


@compiled
def observe_all(world: Chase, cat: int, cheese: int, states: Any) -> None:
    for mouse in range(len(states)):
        states[mouse] = world.end if mouse == cheese else observe(world, position_of(mouse, cat, cheese))


def chase_dynamics(world: CatAndMouseWorld) -> Dynamics:
    # One move more, which stays, for a cat that is walled in.
    cat_to = world.neighbours([*world.cat_moves, "stay"])
    cells = np.arange(len(cat_to))
    bits = 1 << np.arange(cat_to.shape[1])
    free = (cat_to != cells[:, None]) | [MOVES[name] == (0, 0) for name in world.cat_moves] + [False]
    free[:, -1] = ~free.any(axis=1)
    rows, columns = np.divmod(world.cell_of, world.walls.shape[1])
    distance = (rows - rows[:, None]) ** 2 + (columns - columns[:, None]) ** 2
    closing = ((distance[cat_to] < distance[:, None, :]) * bits[:, None]).sum(axis=1)
    legal = free @ bits
    view = world.states
    file = world.file
    offset, state = (view.offset, view.state) if isinstance(view, RelativeView) else (np.empty((0, 0)),) * 2
    data = Chase(
        world.neighbours(world.actions),
        cat_to,
        legal.astype(np.uint16),
        np.where(closing, closing, legal[:, None]).astype(np.uint16),
        offset.astype(np.uint32),
        state.astype(np.uint32),
        np.array([HUNTING]),
        file.cat.chase,
        file.step_reward,
        file.cheese.reward,
        file.cat.reward,
        Index(world.end),
    )
    return Dynamics("chase", 0, start, move, observe, data)


@compiled
def _enumerate(world: Chase, positions: Any, first: Any, chances: Any, next_states: Any, rewards: Any) -> None:
    """Count every entry's outcomes into `first`, and write those that there is room for."""
    item = 0
    width = world.mouse_to.shape[1]
    cells = len(world.legal)
    for entry in range(len(positions) * width):
        mouse, cat, cheese = places(positions[entry // width])
        mouse = Index(world.mouse_to[mouse, entry % width])
        closing = world.closing[cat, mouse]
        legal = world.legal[cat]
        for option in range(world.cat_to.shape[1]):
            chance = world.chase * (closing >> option & 1) / count_bits(closing)
            chance += (1 - world.chase) * (legal >> option & 1) / count_bits(legal)
            next_cat = cat_after(world, cat, mouse, option)
            reward, eaten = settle(world, mouse, next_cat, cheese)
            ways = 0 if chance == 0 else cells - 2 if eaten else 1
            for rank in range(ways):
                if item < len(chances):
                    next_cheese = free_cell(Index(rank), mouse, next_cat) if eaten else cheese
                    next_states[item] = observe(world, position_of(mouse, next_cat, next_cheese))
                    chances[item] = chance / ways
                    rewards[item] = reward
                item += 1
        first[entry + 1] = item


def list_outcomes(world: CatAndMouseWorld, view: WholeView) -> Outcomes:
    all_places = view.places(np.arange(world.size))
    positions = np.asarray(all_places.position, np.uint64)
    first = np.zeros(world.size * world.n_actions + 1, np.int64)
    for _ in ("count", "write"):
        chances = np.empty(first[-1])
        next_states = np.empty(first[-1], np.int32)
        rewards = np.empty(first[-1])
        _enumerate(world.dynamics.data, positions, first, chances, next_states, rewards)
    starts = np.flatnonzero(all_places.cat != all_places.cheese)
    return Outcomes(first, chances, next_states, rewards, None, starts, np.full(len(starts), 1 / len(starts)))
