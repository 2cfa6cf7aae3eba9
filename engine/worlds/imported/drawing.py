"""Finding a map's rows in a text: drawn line by line, as a Python list, or in the cells of a table."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from engine.errors import InputError
from engine.i18n import tr
from engine.parsing.brackets import Group, Node, parse_groups
from engine.parsing.cells import BLANKS, MAX_TITLE_ROWS, line_place, split_table
from engine.parsing.names import plain_name
from engine.worlds.imported.map_rewards import SIGNED_NUMBER, with_symbols
from engine.worlds.maps import MAX_CELLS

WALLS = "#%X"

_BYTES_PREFIX = re.compile(r"""\bb(?=['"])""")
_TRIPLE_QUOTED = re.compile(r"""(?:\w+ *= *)?r?("{3}|'{3})\\?(.*?)\1[\w.() ]*""", re.DOTALL)
_STARTS_A_LIST = re.compile(r"""\s*(?:["']?\w+["']? *[=:] *)?(?:[\w.]+\(\s*)?[\[(]\s*[\[("']""")
_QUOTED_ROW = re.compile(r"""\s*(["'])([^"']+)\1\s*,?\s*""")
_COMMENT_AFTER_CODE = re.compile(r"""(?<=[\[\]"',])[ \t]+# [^"'\n]*$""", re.MULTILINE)
_REMARK = re.compile(r"(?<=\S)[ \t]{2,}+\(\S: [^()]*\)\s*$")  # as in `SFFF    (S: starting point, safe)`
_SIZE = re.compile(r"\s*(\d{1,3})(?:\s*[,x×]\s*|\s+)(\d{1,3})[ \t]*\n")
_RULE = re.compile(r"\s*\+(?:-{3,}+\+)++\s*")
_UNSPACED_CELL = re.compile(rf"{SIGNED_NUMBER.pattern}|\S")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # as in Gymnasium's `ansi` rendering
_WORD = re.compile(r"[^\W\d_]{3,}")


class Drawing(NamedTuple):
    """A map's lines, and the lines of prose around them."""

    lines: list[str]
    has_exact_cells: bool  # each character is a cell, so no blank is spacing
    skipped: list[str]
    rewards: Mapping[str, float] = {}  # of the characters that stand for the numbers in its cells


def find_drawing(text: str) -> Drawing:
    """The map in a text. Raises InputError where a cell is neither one character nor a reward."""
    if quoted := _TRIPLE_QUOTED.fullmatch(text.strip()):
        text = quoted[2]
    text = text.replace("…", "...").replace("\ufe0f", "")  # a word processor's dots, and the mark after an emoji
    text = _COLOUR.sub("", text)
    lines = [_REMARK.sub("", line) for line in text.split("\n") if not line.startswith("```")]
    lines, skipped = _without_prose(_without_size(_without_rules(lines)))
    text = "\n".join(lines)
    if skipped and not text.strip():
        raise InputError(tr("No map stands by itself here. Keep only its rows in the file."))
    code = _BYTES_PREFIX.sub("", _COMMENT_AFTER_CODE.sub("", text))
    if _STARTS_A_LIST.match(code):
        return _from_list(parse_groups(code, MAX_CELLS), skipped)
    quoted_rows = [_QUOTED_ROW.fullmatch(line) for line in code.split("\n") if line.strip()]
    if quoted_rows and all(quoted_rows):
        return _from_strings([row[2] for row in quoted_rows if row], skipped)
    if _has_separators(lines):
        drawing = _from_cells(_table_cells(text), skipped)
        return drawing._replace(lines=_without_margins(drawing.lines))
    spaced = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    if _has_numbered_margins([words for _, words in spaced]):
        return _from_cells([(number, words[1:]) for number, words in spaced[1:]], skipped)
    if re.search(r"\d\.0", text):  # as np.savetxt writes it
        return _from_cells(spaced, skipped)
    return _with_rewards(lines, skipped) or Drawing(lines, has_exact_cells=False, skipped=skipped)


def _without_rules(lines: list[str]) -> list[str]:
    """A map in boxes, with `+---+---+` between all its rows, as a table with bars. A maze has gaps in such lines."""
    drawn = [line for line in lines if line.strip()]
    rules = drawn[::2]
    if len(drawn) < 3 or not all(map(_RULE.fullmatch, rules)):
        return lines
    if any(row.count("|") != rules[0].count("+") for row in drawn[1::2]):
        return lines
    return ["" if _RULE.fullmatch(line) else line for line in lines]


def _without_size(lines: list[str]) -> list[str]:
    """The lines without the map's height and width above them."""
    text = "\n".join(lines)
    size = _SIZE.match(text)
    if size is None:
        return lines
    rows = text[size.end() :].strip("\n").split("\n")
    widths = {len(rows[0]), len("".join(rows[0].split()))}
    if min(widths) > 2 and any(sorted(map(int, size.groups())) == sorted((len(rows), width)) for width in widths):
        return [""] * size[0].count("\n") + text[size.end() :].split("\n")
    return lines


def _with_rewards(lines: list[str], skipped: list[str]) -> Drawing | None:
    """The map, if it has a cell such as `-1`, which is one cell and not two."""
    if not any(map(SIGNED_NUMBER.search, lines)):
        return None
    spaced = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    if any(len(words) > 1 and any(map(SIGNED_NUMBER.fullmatch, words)) for _, words in spaced):
        return _from_cells(spaced, skipped)
    rows, rewards = with_symbols([_UNSPACED_CELL.findall(line) for line in lines if line.strip()])
    if rewards and len(set(map(len, rows))) == 1:
        return Drawing(list(map("".join, rows)), has_exact_cells=True, skipped=skipped, rewards=rewards)
    return None


def _long_cell(line: int, cell: str) -> InputError:
    message = tr("'{text}' is no cell of a map, which has one character for each.", text=cell[:60])
    if SIGNED_NUMBER.fullmatch(cell):
        lines = f"[cells]\nA = {{ terminal = true, reward = {cell.replace('−', '-')} }}"
        message += " " + tr("For a reward, write a letter there, and these lines under the map:") + "\n" + lines
    return InputError(f"{line_place(line)}: {message}")


def _is_prose(line: str) -> bool:
    """Whether a line has a word, which a row of a map, such as `SFFH` or `xoox`, has not."""
    if _STARTS_A_LIST.match(line) or re.search(r"[\[(]\s*$|^\s*[\[\]\"']|\][,)]", line):
        return False
    return any(len(set(filter(str.islower, word))) >= 3 for word in _WORD.findall(line[:500]))


def _without_prose(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines with the titles above the map and the remarks under it made empty, and what those said."""
    lines = list(lines)
    skipped = []
    for order in (range(len(lines)), reversed(range(len(lines)))):
        is_beside_prose = False
        for index in order:
            line = lines[index]
            if _is_prose(line) or line.startswith("sep="):
                skipped.append(line.strip(" \t,;"))
                lines[index] = ""
                is_beside_prose = not line.startswith("sep=")
            elif is_beside_prose and not line.strip(" \t,;"):  # a sheet's empty row, which parts a title from the map
                lines[index] = ""
            elif line.strip():
                break
    if len(skipped) > MAX_TITLE_ROWS:
        return [], skipped
    return lines, skipped


def _has_separators(lines: list[str]) -> bool:
    drawn = [line for line in lines if line.strip()]
    if not drawn:
        return False
    if all(line.lstrip().startswith("|") for line in drawn):  # Markdown, unless the bars are walls
        return all(len(SIGNED_NUMBER.sub("", cell).strip()) <= 1 for cell in drawn[-1].split("|"))
    return any(all(mark in line for line in drawn) for mark in ",;\t") and not _is_only_indented(drawn)


def _is_only_indented(drawn: list[str]) -> bool:
    return not any(re.search(r"[,;\t]", line.strip()) for line in drawn) and any(
        len(line.strip()) > 1 for line in drawn
    )


def _table_cells(text: str) -> list[tuple[int, list[str]]]:
    """Each row's line and cells. A row of empty cells between others is floor, so it is kept."""
    separator = next((mark for mark in "\t;," if mark in text), BLANKS)
    if text.lstrip().startswith("|"):
        filled = [(row.line, row.cells) for row in split_table(text, MAX_CELLS)[0]]
        numbered = enumerate(text.split("\n"), 1)
        empty = [(number, line.split("|")[1:-1]) for number, line in numbered if set("".join(line.split())) == {"|"}]
        if "--" in text:  # Markdown's headings, which a map leaves empty
            empty = [row for row in empty if row[0] > text[: text.index("--")].count("\n")]
        return sorted(filled + empty)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if separator in line]
    rows = [(number, [_unquoted(cell.strip()) for cell in line.split(separator)]) for number, line in lines]
    if _is_numbered(rows[0][1][1:]) and not rows[0][1][0] and _is_numbered([cells[0] for _, cells in rows[1:]]):
        return [(number, cells[1:]) for number, cells in rows[1:]]  # pandas' headings and index
    if len(rows) > 1 and len(rows[0][1]) > 2 and _is_numbered(rows[0][1]):
        return rows[1:]
    return rows


def _is_numbered(cells: list[str]) -> bool:
    return cells == [str(index) for index in range(len(cells))]


def _has_numbered_margins(rows: list[list[str]]) -> bool:
    """Whether the columns' numbers stand above the cells and the rows' beside them, as pandas prints them."""
    if len(rows) < 2 or any(len(row) != len(rows[0]) + 1 for row in rows[1:]):
        return False
    return _is_numbered(rows[0]) and _is_numbered([row[0] for row in rows[1:]])


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return cell[1:-1]
    return cell


def _from_list(groups: list[Group], skipped: list[str]) -> Drawing:
    """A list of strings, or a list of lists of characters."""
    rows: list[Node] = list(groups)
    if len(groups) == 1:
        rows = groups[0].items
    while len(rows) == 1 and isinstance(rows[0], Group) and all(_is_row(item) for item in rows[0].items):
        rows = rows[0].items
    if all(isinstance(row, str) for row in rows):
        return _from_strings([str(row) for row in rows], skipped)
    cells = []
    for row in rows:
        if isinstance(row, str):
            cells.append((groups[0].line, list(row)))
        elif len(row.items) == 1 and isinstance(row.items[0], str):  # as in `list("S.G")`
            cells.append((row.line, list(row.items[0])))
        else:
            cells.append((row.line, [item if isinstance(item, str) else item.text for item in row.items]))
    return _from_cells(cells, skipped)


def _from_strings(rows: list[str], skipped: list[str]) -> Drawing:
    """Between quotes, every blank is floor, unless the cells are evenly spaced."""
    is_spaced = all(not row[1::2].strip() for row in rows) and all(" " not in row[::2] for row in rows[:1] + rows[-1:])
    return Drawing(rows, has_exact_cells=not is_spaced, skipped=skipped)


def _without_margins(lines: list[str]) -> list[str]:
    """A sheet without the empty cells around its map, if that is walled or has no empty cell of its own."""
    drawn = [index for index, line in enumerate(lines) if line.strip()]
    if not drawn:
        return []
    inner = lines[drawn[0] : drawn[-1] + 1]
    left = min(len(line) - len(line.lstrip()) for line in inner if line.strip())
    right = max(len(line.rstrip()) for line in inner)
    inner = [line[left:right] for line in inner]
    if set(inner[0] + inner[-1]) <= set(WALLS) or not any(" " in line for line in inner):
        return inner
    return lines


def _is_row(node: Node) -> bool:
    return isinstance(node, Group) or len(node) > 1


def _from_cells(rows: list[tuple[int, list[str]]], skipped: list[str]) -> Drawing:
    """An empty cell becomes a blank."""
    named = [[plain_name(cell.strip()) or " " for cell in cells] for _, cells in rows]
    named, rewards = with_symbols(named)
    for (number, _), symbols in zip(rows, named, strict=True):
        for symbol in symbols:
            if len(symbol) > 1:
                raise _long_cell(number, symbol)
    return Drawing(list(map("".join, named)), has_exact_cells=True, skipped=skipped, rewards=rewards)
