"""The square reward matrix of the "rooms" tutorial: R[from, to] is −1 where there is no door, and else the reward."""

from typing import NamedTuple

import numpy as np

from engine.core.mdp import MAX_ACTIONS, Floats
from engine.errors import InputError
from engine.i18n import N_, listing, tr
from engine.parsing.cells import Row
from engine.parsing.names import NULLS, name_key, plain_name
from engine.parsing.numbers import NumberReader, is_number
from engine.worlds.imported.conversion import Conversion, graph_file

MAX_ROOMS = 500
_GAMMA = 0.8  # the tutorial's
_NO_DOOR_MARKS = NULLS | {"", "-inf", "-np.inf", "np.nan"}


class RewardMatrix(NamedTuple):
    """The rooms' names, and the rewards by [from, to], with NaN where there is no door."""

    rooms: list[str]
    rewards: Floats

    def conversion(self) -> Conversion:
        """The file of a graph whose actions are named after the rooms that they lead to."""
        doors = ~np.isnan(self.rewards)
        has_exit = np.asarray(doors.any(axis=1))
        transitions = []
        for state, next_state in np.argwhere(doors):
            room = self.rooms[next_state]
            transition: dict[str, object] = {"from": self.rooms[state], "action": room, "to": room}
            if reward := float(self.rewards[state, next_state]):
                transition["reward"] = reward
            transitions.append(transition)
        states = {room: {} if has_exit[state] else {"terminal": True} for state, room in enumerate(self.rooms)}
        keys: dict[str, object] = {"gamma": _GAMMA, "max_steps": max(20, 2 * len(self.rooms))}
        if len(self.rooms) <= MAX_ACTIONS:  # the columns of a saved Q are then the actions, in their order
            keys["actions"] = self.rooms
        assumptions = [
            tr(
                "This is read as a reward matrix: a row is a room, a column is the action that goes to a room, "
                "and −1 means no door. As in the tutorial, γ is 0.8 unless it is given."
            )
        ]
        if has_exit.all():
            assumptions.append(tr("No room is terminal, so the goal pays each time that it is entered."))
        else:
            message = N_("These states have no way out and pay nothing, so they are terminal: {states}.")
            terminal = [room for room, keys in states.items() if keys]
            assumptions.append(tr(message, states=listing(terminal)))
        assumptions.append(tr("An episode is cut off after {steps} steps.", steps=keys["max_steps"]))
        return graph_file(transitions, states, keys, assumptions)


def find_reward_matrix(rows: list[Row], separator: str) -> RewardMatrix | None:
    """The matrix in a table's rows, with or without the rooms' names above and beside it; None if it is no such."""
    table = [row.cells for row in rows if not row.is_comment and sum(map(bool, row.cells[1:]))]
    if not 2 <= len(table) <= MAX_ROOMS + 2:
        return None
    while all(len(cells) > 1 and not cells[-1] for cells in table):
        table = [cells[:-1] for cells in table]
    while all(len(cells) > 1 and not cells[0] for cells in table):
        table = [cells[1:] for cells in table]
    numbers = NumberReader(rows, separator)
    for rooms, body in _readings(table):
        if not all(is_number(cell) or cell.casefold() in _NO_DOOR_MARKS for cells in body for cell in cells):
            continue
        try:
            rewards = np.array([[numbers.read(cell) if is_number(cell) else -1.0 for cell in cells] for cells in body])
        except InputError:
            continue
        rewards[rewards == -1] = np.nan
        if _has_doors_and_a_goal(rewards):
            return RewardMatrix(rooms, rewards)
    return None


def _readings(table: list[list[str]]) -> list[tuple[list[str], list[list[str]]]]:
    """The rooms' names and the square of cells, for each way in which the table is square. Names come first."""
    readings = []
    width = len(table[-1])
    for size, has_labels in ((width - 1, True), (width, False)):
        body = table[-size:]
        above = table[:-size]
        if size < 2 or len(body) < size or any(len(cells) != width for cells in body):
            continue
        if any(is_number(cell) for cells in above[:-1] for cell in cells[1:]):
            continue
        names = []
        if has_labels:
            names.append([plain_name(cells[0]) for cells in body])
        if above and (len(above[-1]) >= size or any(map(is_number, above[-1][1:]))):
            names.append([plain_name(cell) for cell in above[-1][-size:]])
        keys = {tuple(map(name_key, each)) for each in names}
        if len(keys) <= 1 and all(len(set(each) - {"", "-1"}) == size for each in keys):
            rooms = names[0] if names else [str(room) for room in range(size)]
            readings.append((rooms, [cells[-size:] for cells in body]))
    return readings


def _has_doors_and_a_goal(rewards: Floats) -> bool:
    """What tells the matrix from a Q table or a grid of rewards of the same shape.

    Every door into a goal pays its one highest reward, and no other room has a door into itself, or all have.
    """
    doors = ~np.isnan(rewards)
    if doors.all() or not doors.any() or np.nanmax(rewards) <= 0:
        return False
    pays_most = rewards == np.nanmax(rewards)
    goals = pays_most.any(axis=0)
    pays_less = doors & ~pays_most
    np.fill_diagonal(pays_less, False)
    loops = doors.diagonal()[~goals]
    is_two_way = np.array_equal(doors, doors.T)
    return not pays_less[:, goals].any() and not goals.all() and (not loops.any() or (loops.all() and is_two_way))
