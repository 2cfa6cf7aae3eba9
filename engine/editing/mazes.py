"""Mazes, dug by a depth-first walk."""

import random

from engine.worlds.maps import FLOOR, WALL


def maze(height: int, width: int, seed: int) -> tuple[str, ...]:
    """A map with exactly one way between any two free cells. The same seed always gives the same one."""
    rng = random.Random(seed)  # only its `random` is promised to stay the same in later Pythons
    cells = [[WALL] * width for _ in range(height)]
    cells[0][0] = FLOOR
    path = [(0, 0)]
    while path:
        row, column = path[-1]
        rooms = ((row - 2, column), (row, column + 2), (row + 2, column), (row, column - 2))
        closed = [(r, c) for r, c in rooms if 0 <= r < height and 0 <= c < width and cells[r][c] == WALL]
        if closed:
            r, c = closed[int(rng.random() * len(closed))]
            cells[r][c] = FLOOR
            cells[(row + r) // 2][(column + c) // 2] = FLOOR
            path.append((r, c))
        else:
            path.pop()
    # Rooms are at even places, so an even side has a line to spare. It gets dead ends, not a solid wall.
    if height % 2 == 0:
        cells[-1][::2] = [FLOOR] * len(cells[-1][::2])
    if width % 2 == 0:
        for line in cells[::2]:
            line[-1] = FLOOR
    return tuple(map("".join, cells))
