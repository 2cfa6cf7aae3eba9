"""Gymnasium's environments as worlds: any that lists its outcomes in `P`, as the toy-text ones do."""

import math
import sys
import warnings
from contextlib import closing
from types import ModuleType
from typing import Any

import numpy as np

from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import World, check_size
from engine.errors import InputError, hint
from engine.i18n import N_, tr
from engine.worlds.graph import Arc, tabulate
from engine.worlds.grid.layout import CellType, Slip
from engine.worlds.grid.world import GridFile, GridWorld
from engine.worlds.gym_check import GymOutcome, check_steps, first_state
from engine.worlds.gym_options import read_options
from engine.worlds.maps import FLOOR, START
from engine.worlds.tabular import TabularWorld
from engine.worlds.taxi import SHAPE, TaxiWorld, taxi_map

_TRIED_RESETS = 50
_BUILT_IN = {"MountainCar": "mountain-car", "CartPole": "cart-pole"}


def import_gymnasium() -> ModuleType:
    """The Gymnasium module, which is optional. Raises InputError, with advice, if it is not installed."""
    try:
        import gymnasium
    except ImportError:
        command = f'"{sys.executable}" -m pip install gymnasium'
        message = tr("This needs Gymnasium. To install it, run: {command}", command=command)
        raise InputError(message) from None
    return gymnasium


def gym_world(name: str) -> World:
    """The environment `ID` or `ID,key=value,...`. Its states and actions are named by their numbers."""
    identifier, _, given = name.partition(",")
    spec = _registered(identifier.strip())
    if own := _BUILT_IN.get(spec.name):
        message = N_("This environment has no table of outcomes, but qboard has it built in, as '{name}'.")
        raise InputError(tr(message, name=own))
    title = spec.id
    options = {}
    if given := given.strip(", "):
        title = f"{spec.id},{given}"
        options = read_options(given, _constructor(spec))
    with closing(_make(spec, options)) as env:
        if options:
            _check_is_repeatable(env, spec, options)
        max_steps = env.spec.max_episode_steps
        return table_world(env, name=f"gym:{title}", title=title, max_steps=max_steps)


def table_world(env: Any, *, name: str, title: str, max_steps: int | None) -> World:
    """The world of an environment's table `P`. The environment is played, to see that it keeps to that table."""
    with warnings.catch_warnings(action="ignore"):
        try:
            size, rows, weights = _read(env)
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(tr("This environment has no table of outcomes, as FrozenLake and Taxi have.")) from None
        states = [str(state) for state in range(size)]
        starts = {state: weight for state, weight in enumerate(weights) if weight > 0}
        actions, slots, table = tabulate(states, _arcs(rows, size, set(starts)), starts)
        try:
            if _can_be_played(env):
                check_steps(env, rows, size)
        except InputError:
            raise
        except Exception as error:  # an environment's step may raise anything
            raise InputError(tr("This environment fails when it is played: {cause}", cause=error)) from None
    fields: dict[str, Any] = {
        "states": states,
        "actions": actions,
        "slots": slots,
        "table": table,
        "name": name,
        "titles": title,
        "max_steps": max_steps,
    }
    if _is_taxi(env.unwrapped) and slots.shape == SHAPE:
        return TaxiWorld(**fields, **taxi_map(env.unwrapped))
    board = _board(env.unwrapped)
    if board:
        return GridWorld(**fields, **board)
    return TabularWorld(**fields)


def _registered(name: str) -> Any:
    """Only what is in the registry: `gymnasium.make` would import any module that a name begins with."""
    gymnasium = import_gymnasium()
    specs = sorted(gymnasium.registry.values(), key=lambda spec: spec.version or 0)  # a bare name is the latest
    spec = {known.casefold(): spec for spec in specs for known in (spec.name, spec.id)}.get(name.casefold())
    if spec is None:
        tables = [known for known in gymnasium.registry if known.startswith(("FrozenLake", "CliffWalking", "Taxi"))]
        raise InputError(tr("Gymnasium has no environment '{name}'.", name=name) + " " + hint(name, tables))
    return spec


def _constructor(spec: Any) -> Any:
    if callable(spec.entry_point):
        return spec.entry_point
    try:
        return import_gymnasium().envs.registration.load_env_creator(spec.entry_point)
    except Exception as error:  # its module may need a package that is not installed
        raise InputError(tr("Gymnasium cannot make this environment: {cause}", cause=error)) from None


def _make(spec: Any, options: dict[str, object]) -> Any:
    if "render_mode" in spec.kwargs or "render_mode" in options:
        options = options | {"render_mode": None}
    try:
        with warnings.catch_warnings(action="ignore"):
            return import_gymnasium().make(spec, disable_env_checker=True, **options)
    except Exception as error:  # an environment's constructor may raise anything
        cause = str(error) or type(error).__name__
        if isinstance(error, KeyError):
            cause = tr("'{word}' is unknown.", word=cause.strip("'"))
        raise InputError(tr("Gymnasium cannot make this environment: {cause}", cause=cause)) from None


def _check_is_repeatable(env: Any, spec: Any, options: dict[str, object]) -> None:
    """Refuse options such as FrozenLake's `map_name=None`: a saved run would open again on another map."""
    with closing(_make(spec, options)) as again:
        if getattr(again.unwrapped, "P", None) != getattr(env.unwrapped, "P", None):
            raise InputError(tr("With these options, the environment is drawn at random each time. Give a fixed one."))


def _read(wrapped: Any) -> tuple[int, list[GymOutcome], list[float]]:
    env = wrapped.unwrapped
    size = len(env.P)
    n_actions = int(env.action_space.n)
    check_size(size, n_actions)
    rows = [
        GymOutcome(state, action, float(probability), int(next_state), float(reward), bool(terminated))
        for state in range(size)
        for action in range(n_actions)
        for probability, next_state, reward, terminated in env.P[state][action]
        if probability != 0
    ]
    for state, action, probability, next_state, reward, _ in rows:
        if not (0 < probability <= 1 + 1e-9 and 0 <= next_state < size and abs(reward) <= LARGEST_VALUE):
            raise InputError(tr("P[{state}][{action}] holds an impossible outcome.", state=state, action=action))
    weights = _start_weights(wrapped, size)
    acting = {row[0] for row in rows}
    if not 0 < sum(weights) < math.inf or any(weight > 0 and s not in acting for s, weight in enumerate(weights)):
        raise InputError(tr("There is no state where an episode could start."))
    return size, rows, weights


def _start_weights(env: Any, size: int) -> list[float]:
    """The start probabilities that the environment lists. If its resets disagree, they are estimated by trying."""
    weights = getattr(env.unwrapped, "initial_state_distrib", None)
    trusted = weights is not None
    if weights is not None and _can_be_played(env):
        trusted = all(weights[first_state(env, size, seed)] > 0 for seed in range(_TRIED_RESETS))
    if weights is None or not trusted:
        weights = np.bincount([first_state(env, size, seed) for seed in range(1000)], minlength=size)
    return [float(weight) for weight in weights]


def _can_be_played(env: Any) -> bool:
    """False for an environment that is only a table, with no `step` of its own."""
    return type(env.unwrapped).step is not import_gymnasium().Env.step


def _arcs(rows: list[GymOutcome], end: int, starts: set[int]) -> list[Arc]:
    """`terminated` belongs to an outcome. A state is terminal if no episode can be in it and go on; an outcome that
    terminates anywhere else leads to the end. Outcomes that are alike are added together."""
    living = starts | {next_state for state, _, _, next_state, _, ends in rows if not ends and next_state != state}
    terminal = {next_state for _, _, _, next_state, _, ends in rows if ends} - living
    merged: dict[tuple[int, int, int, float], float] = {}
    for state, action, probability, next_state, reward, ends in rows:
        if state not in terminal:
            if ends and next_state not in terminal:
                next_state = end
            key = state, action, next_state, reward
            merged[key] = merged.get(key, 0.0) + probability
    return [
        Arc(state, str(action), to, probability=probability, reward=reward)
        for (state, action, to, reward), probability in merged.items()
    ]


def _is_taxi(env: Any) -> bool:
    from gymnasium.envs.toy_text import TaxiEnv

    return isinstance(env, TaxiEnv)


def _board(env: Any) -> dict[str, Any] | None:
    """What a grid is drawn from, for the two environments that are one."""
    from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv

    if isinstance(env, FrozenLakeEnv):
        symbols = np.char.replace(np.asarray(env.desc, dtype=str), "F", FLOOR)
        if not set(symbols.flat) <= {FLOOR, *"SHG"}:
            return None
        moves = ["west", "south", "east", "north"]
        outcomes = [outcome for by_action in env.P.values() for listed in by_action.values() for outcome in listed]
        paid = {str(symbols.flat[next_state]): float(reward) for _, next_state, reward, _ in outcomes if reward}
        kinds = {symbol: CellType(terminal=True, reward=paid.get(symbol)) for symbol in "HG"}
        step_reward = paid.get(FLOOR, 0.0)
    elif isinstance(env, CliffWalkingEnv):
        symbols = np.full(env.shape, FLOOR)
        moves = ["north", "east", "south", "west"]
        symbols[-1] = [START, *"C" * (env.shape[1] - 2), "G"]
        step_reward = -1.0
        kinds = {"C": CellType(reward=-100.0, send_to=START), "G": CellType(terminal=True)}
    else:
        return None
    probabilities = [outcome[0] for outcome in env.P[int(np.argmax(symbols == START))][0]]
    slip = Slip(forward=1.0)
    if len(probabilities) == 3:
        slip = Slip(left=probabilities[0], forward=probabilities[1], right=probabilities[2])
    file = GridFile(
        map="\n".join(map(" ".join, symbols)), cells=kinds, actions=moves, step_reward=step_reward, slip=slip
    )
    cells = np.arange(symbols.size)
    return {
        "file": file,
        "symbols": symbols,
        "kinds": {FLOOR: CellType(), START: CellType(start=True), **kinds},
        "moves": moves,
        "cell_of": cells,
        "state_at": cells.reshape(symbols.shape),
    }
