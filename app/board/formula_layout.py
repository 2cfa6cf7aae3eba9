"""Places a formula's tokens on lines. Lengths are in ems, so one layout serves every type size."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

from app.board.formula_tokens import Kind, Token, tokens
from app.style import theme
from app.style.caching import cached_by_thread
from engine.formula.terms import Line
from engine.resources import ROOT

ASCENT = 0.86
DESCENT = 0.32
_SCRIPT = 0.7  # the size of a subscript, a superscript or an index
_SUM = 1.55
_MEASURED_AT = 200  # pixels
_LONGEST_TEXT = 300  # characters in one word


class Run(NamedTuple):
    """Text in one face. `y` is its baseline, and `size` its share of the formula's type size."""

    text: str
    term: int
    x: float
    y: float
    width: float
    size: float = 1.0
    italic: bool = False


class Word(NamedTuple):
    """Runs that stay on one line."""

    runs: list[Run]
    width: float
    space: float  # before it, unless it starts a line
    penalty: float  # for starting a line with it; negative if it must


class Layout(NamedTuple):
    """A formula's runs, measured from its top left corner."""

    runs: list[Run]
    width: float
    height: float
    lines: int


@functools.cache
def family() -> str:
    """The bundled typeface for mathematics."""
    paths = sorted((ROOT / "fonts" / "maths").glob("*.ttf"))
    faces = [QFontDatabase.addApplicationFont(str(path)) for path in paths]
    return QFontDatabase.applicationFontFamilies(faces[0])[0]


@cached_by_thread(256)
def font(pixels: int, italic: bool = False) -> QFont:
    """The font for mathematics. The window's own supplies the signs that it lacks, such as arrows."""
    face = QFont([family(), *theme.font(1).families()])
    face.setPixelSize(max(1, pixels))
    face.setWeight(QFont.Weight.DemiBold)
    face.setItalic(italic)
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that widths scale with the size
    face.setFeature(QFont.Tag("liga"), 0)
    return face


@cached_by_thread(4096)
def _advance(text: str, italic: bool) -> float:
    return QFontMetricsF(font(_MEASURED_AT, italic)).horizontalAdvance(text) / _MEASURED_AT


def lay_out(terms: Line, width: float) -> Layout:
    """Break a formula into lines of at most this width, wherever it can be broken."""
    runs: list[Run] = []
    widest = 0.0
    top = 0.0
    lines = list(_lines(_words(terms), width))
    for line in lines:
        parts = [run for word in line for run in word.runs]
        baseline = top + max([ASCENT, *(0.72 * run.size - run.y for run in parts)])
        x = -line[0].space
        for word in line:
            x += word.space
            runs += [run._replace(x=run.x + x, y=run.y + baseline) for run in word.runs]
            x += word.width
        widest = max(widest, x)
        top = baseline + max([DESCENT, *(run.y + 0.1 for run in parts)])
    return Layout(runs, widest, top, len(lines))


def _lines(words: Sequence[Word], width: float) -> Iterator[Sequence[Word]]:
    """Fill each line, and break it at the loosest joint that does not leave it much too short."""
    start = 0
    while start < len(words):
        costs = {}
        x = words[start].width
        for end in range(start + 1, len(words)):
            word = words[end]
            if word.penalty < 0:
                break
            costs[end] = word.penalty + 6 * (1 - x / width) ** 2
            x += word.space + word.width
            if x > width:
                end = min(costs, key=costs.__getitem__)
                break
        else:
            end = len(words)
        yield words[start:end]
        start = end


@cached_by_thread(256)
def _words(terms: Line) -> list[Word]:
    words = []
    found = tokens(terms)
    runs: list[Run] = []
    x = 0.0
    space = 0.0
    penalty = 0.0
    depth = 0
    for index, token in enumerate(found):
        if token.kind not in (Kind.SPACE, Kind.NEWLINE):
            depth += (token.kind == Kind.OPEN) - (token.kind == Kind.CLOSE)
            added, x = _set(token, x)
            _extend(runs, added)
        elif runs and index + 1 < len(found):
            after = found[index + 1]
            gap = _space(found[index - 1], token, after)
            if token.text.strip(" \n"):  # a no-break space
                x += gap
                continue
            words.append(Word(runs, x, space, penalty))
            runs = []
            x = 0.0
            space = gap
            penalty = _penalty(found[index - 1], token, after, depth)
    if runs:
        words.append(Word(runs, x, space, penalty))
    return words


def _extend(runs: list[Run], added: list[Run]) -> None:
    """Add runs, joining those that continue one another so that a PDF can be searched for them."""
    for run in added:
        if runs and _continues(runs[-1], run):
            runs[-1] = runs[-1]._replace(text=runs[-1].text + run.text, width=runs[-1].width + run.width)
        else:
            runs.append(run)


def _continues(last: Run, run: Run) -> bool:
    same_face = (last.term, last.y, last.size, last.italic) == (run.term, run.y, run.size, run.italic)
    return same_face and abs(last.x + last.width - run.x) < 1e-9


def _space(before: Token, blank: Token, after: Token) -> float:
    kinds = (before.kind, after.kind)
    if len(blank.text) > 1:
        return 1.3
    if before.kind == Kind.OPEN or after.kind == Kind.CLOSE:
        return 0.08
    if Kind.RELATION in kinds:
        return 0.3
    if "·" in (before.text, after.text) or before.kind in (Kind.SUM, Kind.EXTREMUM):
        return 0.15
    return 0.24


def _penalty(before: Token, blank: Token, after: Token, depth: int) -> float:
    """How bad a break is here. The best come before a relation or a sum's next term, outside all brackets."""
    if blank.kind == Kind.NEWLINE:
        return -1
    if len(blank.text) > 1:
        return 0
    if after.kind == Kind.RELATION:
        return 0.5 + 4 * depth
    if after.text in ("+", "−"):
        return 1 + 4 * depth
    if before.kind == after.kind == Kind.TEXT:
        return 2 + depth
    if before.kind in (Kind.OPEN, Kind.SUM, Kind.EXTREMUM) or after.kind == Kind.CLOSE:
        return 20
    return 4 + 4 * depth


def _set(token: Token, x: float) -> tuple[list[Run], float]:
    """The runs of a token that starts at x, and where the next one starts."""
    if token.kind in (Kind.SUM, Kind.EXTREMUM):
        return _set_with_index(token, x)
    if token.kind == Kind.SUBSCRIPT:
        return _set_script(token.text, token.term, x, 0.2)
    if token.kind == Kind.SUPERSCRIPT:
        return _set_script(token.text, token.term, x + 0.02, -0.38)
    text = token.text[:_LONGEST_TEXT]
    italic = token.kind == Kind.VARIABLE
    before = 0.0
    after = 0.0
    if italic:
        after = 0.12 if text == "f" else 0.04  # an italic letter leans into what follows
    elif token.kind == Kind.COMMA and text == ",":
        after = 0.14
    elif token.kind == Kind.COMMA:
        before = 0.1
        after = 0.1
    width = _advance(text, italic)
    return [Run(text, token.term, x + before, 0, width, italic=italic)], x + before + width + after


def _set_script(text: str, term: int, x: float, y: float) -> tuple[list[Run], float]:
    runs = []
    for is_letter, signs in itertools.groupby(text, str.isalpha):
        part = "".join(signs)
        width = _advance(part, is_letter) * _SCRIPT
        runs.append(Run(part, term, x, y, width, _SCRIPT, is_letter))
        x += width
    return runs, x + 0.03


def _set_with_index(token: Token, x: float) -> tuple[list[Run], float]:
    """A sum or a max, centred over its index."""
    if token.kind == Kind.SUM:
        sign = Run(token.text.replace("∑", "Σ"), token.term, 0, 0.24, 0, _SUM)
    else:
        sign = Run(token.text, token.term, 0, 0, 0)
    sign_width = _advance(sign.text, False) * sign.size
    index_width = _set_script(token.below, token.term, 0, 0)[1]
    width = max(sign_width, index_width)
    index, _ = _set_script(token.below, token.term, x + (width - index_width) / 2, max(sign.y + 0.58, 0.66))
    return [sign._replace(x=x + (width - sign_width) / 2, width=sign_width), *index], x + width
