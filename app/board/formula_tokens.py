"""Reads the Unicode in which algorithms write formulas, such as `Σₛ′ γ² Q₁(s′,a′)`, into tokens to be typeset."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from engine.formula.terms import Line
from engine.formula.tex import SCRIPT_END, SUBSCRIPT, SUPERSCRIPT


class Kind(Enum):
    """What a token is, which decides its type and the space around it."""

    VARIABLE = auto()
    TEXT = auto()  # a number, a word, a name or a sign, set upright
    SUBSCRIPT = auto()
    SUPERSCRIPT = auto()
    SUM = auto()
    EXTREMUM = auto()  # max, argmax and the like
    RELATION = auto()
    OPERATOR = auto()
    OPEN = auto()
    CLOSE = auto()
    COMMA = auto()  # between a function's arguments
    SPACE = auto()
    NEWLINE = auto()


class Token(NamedTuple):
    """A piece of a formula that is set in one way."""

    kind: Kind
    text: str
    term: int  # its place in the line
    below: str = ""  # the index of a sum or a max


def _scripts(tag: str) -> str:
    blocks = [*range(0xB2, 0xBA), *range(0x2B0, 0x2E5), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D), 0x2C7C]
    return "".join(sign for sign in map(chr, blocks) if unicodedata.decomposition(sign).startswith(tag))


_SUBSCRIPTS = _scripts("<sub>")
_SUPERSCRIPTS = _scripts("<super>")
_INDEX = f"[{_SUBSCRIPTS}][{_SUBSCRIPTS}′]*"
_LETTER = rf"[^\W\d_{_SUBSCRIPTS}{_SUPERSCRIPTS}Α-ω]"
_BLANK = "[ \u00a0\u202f]"
_TOKEN = re.compile(
    "|".join(
        (
            r"(?P<NEWLINE>\n)",
            f"(?P<SPACE>{_BLANK}+)",
            f"(?P<SUM>[ΣΠ∑](?:{_INDEX})?)",
            f"(?P<EXTREMUM>(?:arg)?(?:max|min){_INDEX})",
            f"(?P<SUBSCRIPT>[{_SUBSCRIPTS}]+|{SUBSCRIPT}[^{SCRIPT_END}]+{SCRIPT_END})",
            f"(?P<SUPERSCRIPT>[{_SUPERSCRIPTS}]+|{SUPERSCRIPT}[^{SCRIPT_END}]+{SCRIPT_END})",
            r"(?P<RELATION>[+−]=|[←→=≈≠≤≥<>∝∈])",
            r"(?P<OPERATOR>[+−·×])",
            r"(?P<OPEN>[(\[{])",
            r"(?P<CLOSE>[)\]}])",
            rf"(?P<VARIABLE>[α-ω]|{_LETTER}(?!{_LETTER}|[0-9'’]))",
            rf"(?P<TEXT>[0-9]+(?:[.,/][0-9]+)*(?:e[−+-]?[0-9]+)?|{_LETTER}(?:{_LETTER}|[0-9'’_])*|.)",
        )
    )
)
_MAX_OVER_DOT = re.compile(rf"(max|min) ([^\W\d][{_SUBSCRIPTS}{_SUPERSCRIPTS}]*\(s(′?),)·")
_SUM_OVER_POLICY = re.compile(r"Σ (π\(a(′?)\|)")
_SYMBOLIC = re.compile(rf" ?(?:[sa·wθ][′{_SUBSCRIPTS}]*|(?:arg)?max{_INDEX} .*\)|π\(s′?\))")
_ANY_ACTION = ("s,b)", "b|s)")  # elsewhere, b is a name
_FUNCTION = re.compile(rf"(?<!{_LETTER})[A-Za-zπ][*̂{_SUBSCRIPTS}{_SUPERSCRIPTS}]*\(")
# One letter that is a word of a sentence and not a variable: "a coin", or the Italian "r e s′".
_SHORT_WORD = re.compile(f"[aiAEI] (?!(?:arg)?max){_LETTER}{{2}}|[eoèéÈ] {_LETTER}")


def tokens(terms: Line) -> list[Token]:
    """The tokens of a line. The names of states and actions in `Q(…)` stay as their world spells them."""
    found: list[Token] = []
    for index, term in enumerate(terms):
        text = _MAX_OVER_DOT.sub(r"\1ₐ\3 \2a\3", term.text)  # max Q(s′,·) is the max over a′
        text = _SUM_OVER_POLICY.sub(r"Σₐ\2 \1", text)
        found += _read(text, index)
    return found


def _read(text: str, term: int) -> Iterator[Token]:
    place = 0
    while call := _FUNCTION.search(text, place):
        ends = _argument_ends(text, call.end())
        yield from _symbols(text[place : call.end()], term)
        place = call.end()
        for end in ends:
            argument = text[place:end]
            if _SYMBOLIC.fullmatch(argument) or text.startswith(_ANY_ACTION, call.end()):
                yield from _read(argument, term)
            else:
                yield Token(Kind.TEXT, argument.strip(), term)
            yield Token(Kind.CLOSE if text[end] == ")" else Kind.COMMA, text[end], term)
            place = end + 1
    yield from _symbols(text[place:], term)


def _argument_ends(text: str, start: int) -> list[int]:
    """Where each argument of the call that opens at `start` ends. There are none if it is never closed."""
    ends: list[int] = []
    depth = 0
    for place in range(start, len(text)):
        sign = text[place]
        if depth == 0 and sign == ")":
            return [*ends, place]
        if depth == 0 and sign in ",|" and not re.fullmatch(r"\d,\d", text[place - 1 : place + 2]):
            ends.append(place)
        elif sign == "(":
            depth += 1
        elif sign == ")":
            depth -= 1
    return []


def _symbols(text: str, term: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        kind = Kind[str(match.lastgroup)]
        piece = match.group()
        if kind in (Kind.SUM, Kind.EXTREMUM):
            name = piece.rstrip(_SUBSCRIPTS + "′")
            yield Token(kind, name, term, below=_on_the_line(piece[len(name) :]))
        elif kind in (Kind.SUBSCRIPT, Kind.SUPERSCRIPT):
            yield Token(kind, _on_the_line(piece), term)
        elif kind == Kind.VARIABLE and _SHORT_WORD.match(text, match.start()):
            yield Token(Kind.TEXT, piece, term)
        else:
            yield Token(kind, piece, term)


def _on_the_line(script: str) -> str:
    """The ordinary characters for those of a subscript or a superscript."""
    return unicodedata.normalize("NFKC", script.strip(SUBSCRIPT + SUPERSCRIPT + SCRIPT_END))
