"""Rewards that are written into a map's cells, as the `+1` and `-1` of the 4 × 3 world are."""

import re
from string import ascii_lowercase

SIGNED_NUMBER = re.compile(r"[-+−]\d+(?:\.\d+)?")
_NUMBER = re.compile(r"[-+−]?\d{1,9}(?:\.\d+)?")
_DRAWN = frozenset(".#%XS")  # which no table of numbers has
_PLAIN = _DRAWN | {"G", "_", " "}


def with_symbols(rows: list[list[str]]) -> tuple[list[list[str]], dict[str, float]]:
    """The cells with a character in place of each number, and the reward of each such character. 0 is floor.

    They are left as they are unless a number has a sign, and most cells are those of a map. So a table of steps or
    of values never becomes one.
    """
    cells = [cell for row in rows for cell in row]
    numbers = {cell: float(cell.replace("−", "-")) for cell in dict.fromkeys(cells) if _NUMBER.fullmatch(cell)}
    if not any(map(SIGNED_NUMBER.fullmatch, numbers)) or _DRAWN.isdisjoint(cells):
        return rows, {}
    n_paying = sum(1 for cell in cells if numbers.get(cell))
    n_strange = sum(cell not in _PLAIN and cell not in numbers for cell in cells)
    if 2 * n_paying >= len(cells) or 4 * n_strange >= len(cells):
        return rows, {}
    used = set(cells)
    symbols = {0.0: "."}
    for reward in filter(None, dict.fromkeys(numbers.values())):
        choices = ("+" if reward > 0 else "-") + ascii_lowercase
        symbol = next((choice for choice in choices if choice not in used), None)
        if symbol is None:
            return rows, {}
        symbols[reward] = symbol
        used.add(symbol)
    rows = [[symbols[numbers[cell]] if cell in numbers else cell for cell in row] for row in rows]
    return rows, {symbol: reward for reward, symbol in symbols.items() if reward}
