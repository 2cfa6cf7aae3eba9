"""A document as a scene that the board can draw, even while it is not yet a world."""

import numpy as np

from app.board.graphs import figure as graph
from app.board.graphs.geometry import places_of
from app.board.scene import Scene
from app.board.textbook.bandit import true_scene
from engine.core.mdp import ONLY_ACTION, Floats, Outcomes, World
from engine.editing import graphs
from engine.editing.document import Document
from engine.editing.painting import kinds
from engine.errors import InputError
from engine.process.snapshot import Snapshot, on_show
from engine.settings import Settings
from engine.worlds.bandit import BanditWorld
from engine.worlds.graph import GraphWorld
from engine.worlds.grid.layout import CellType
from engine.worlds.grid.world import GridFile, GridWorld, with_plain_walls
from engine.worlds.maps import FLOOR, START, WALL, symbols_of

# The board colours a state by its value, so these stand in for values.
_PLAIN = 0.0
_START = -1.0
_SPECIAL = 1.0


def preview_scene(document: Document) -> Scene | None:
    """The scene of a document, or None for a graph that is empty or too large to draw."""
    if document.rows:
        return _grid(document)
    if document.is_graph:
        return _graph(document)
    return _from_parameters(document)


def _from_parameters(document: Document) -> Scene | None:
    """The world before any learning, or None while its parameters are refused."""
    try:
        world = document.world()
    except InputError:
        return None
    if isinstance(world, BanditWorld):  # whoever sets the means should see them
        return true_scene(world)
    snapshot = Snapshot(
        world=world,
        settings=Settings(gamma=world.gamma),
        q=world.starting_q(0.0),
        values=np.zeros(world.size),
        best=np.zeros(world.size, int),
        visits=np.zeros(world.slots.shape, int),
    )
    return Scene(on_show(snapshot), world.usual_view, with_agent=False)


def _grid(document: Document) -> Scene:
    """There is one state for each symbol, not for each cell, so a large map costs little."""
    symbols = with_plain_walls(symbols_of(document.rows), kinds(document))
    used = sorted(document.symbols | {WALL})
    meanings = {symbol: CellType() for symbol in used if symbol != WALL} | kinds(document)
    meanings[START] = meanings.get(START, CellType()).model_copy(update={"start": True})
    file = document.file if isinstance(document.file, GridFile) else GridFile(map="")
    if file.wind is not None and len(file.wind) != document.shape[1]:
        file = file.model_copy(update={"wind": None})
    world = GridWorld(
        states=[f"'{symbol}'" for symbol in used],
        actions=["north"],
        slots=np.zeros((len(used), 1), np.int8),
        file=file,
        symbols=symbols,
        kinds=meanings,
        moves=["north"],
        cell_of=np.zeros(len(used), int),
        state_at=np.searchsorted([ord(symbol) for symbol in used], symbols.view(np.uint32)),
    )
    tints = []
    for symbol in used:
        if symbol in (FLOOR, WALL):
            tints.append(_PLAIN)
        elif meanings[symbol].start:
            tints.append(_START)
        else:
            tints.append(_SPECIAL)
    return _scene(world, np.array(tints))


def _graph(document: Document) -> Scene | None:
    file = document.file
    names = list(document.file.states)
    if not 0 < len(names) <= graph.MAX_STATES or len(file.transitions) > graph.MAX_OUTCOMES:
        return None
    by_state: dict[str, dict[str, list[tuple[float, int, float]]]] = {name: {} for name in names}
    for given in file.transitions:
        source = graphs.state_called(document, given.from_)
        target = graphs.state_called(document, given.to)
        if source is not None and target is not None:
            outcome = (given.probability, names.index(target), given.reward + file.states[source].reward)
            by_state[source].setdefault(given.action or ONLY_ACTION, []).append(outcome)
    actions = list(dict.fromkeys(action for leaving in by_state.values() for action in leaving))
    slots = np.full((len(names), max(1, *map(len, by_state.values()))), -1)
    counts = np.zeros(slots.shape, int)
    rows = []
    for state, leaving in enumerate(by_state.values()):
        for slot, (action, outcomes) in enumerate(leaving.items()):
            slots[state, slot] = actions.index(action)
            counts[state, slot] = len(outcomes)
            rows += outcomes
    probability, next_state, reward = np.array(rows, float).reshape(-1, 3).T
    table = Outcomes(
        first=np.append(0, counts.cumsum()),
        probability=probability,
        next_state=next_state.astype(int),
        reward=reward,
        reward_sd=None,
        starts=np.zeros(1, int),
        start_probability=np.ones(1),
    )
    placed = dict(file.states)
    for name, given_state in file.states.items():
        if len(given_state.at or ()) != 2:
            placed[name] = given_state.model_copy(update={"at": None})
    world = GraphWorld(
        states=names, actions=actions, slots=slots, table=table, file=file.model_copy(update={"states": placed})
    )
    # With every state placed, even a crowded graph is drawn, so that it can be laid out by dragging.
    for name, place in zip(names, places_of(world), strict=True):
        world.file.states[name] = placed[name].model_copy(update={"at": list(place)})
    world.has_actions = any(given.action is not None for given in file.transitions)
    world.terminal = np.array([state.terminal for state in file.states.values()])
    starts = graphs.starts(document)
    return _scene(world, np.array([_START if name in starts else _PLAIN for name in names]))


def _scene(world: World, tints: Floats) -> Scene:
    snapshot = Snapshot(
        world=world,
        settings=Settings(),
        q=np.zeros(world.slots.shape),
        values=tints,
        best=np.zeros(world.size, int),
        visits=np.ones(world.slots.shape, int),
    )
    return Scene(snapshot, "policy", with_agent=False)
