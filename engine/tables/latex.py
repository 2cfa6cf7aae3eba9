"""Rows of cells as a LaTeX document that pdflatex compiles, whatever the names in it."""

import functools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from engine import i18n
from engine.parsing.spreadsheet import Cell

_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,%s,margin=20mm]{geometry}
\usepackage{graphicx}
\renewcommand{\arraystretch}{1.2}
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\par\bigskip}
\begin{document}
\centering"""
_COLUMN_GAP = 2.4  # in the width of a digit
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_ACCENTS = {  # Unicode's name of a combining accent → LaTeX's command
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in {
        "GRAVE ACCENT": "`",
        "ACUTE ACCENT": "'",
        "CIRCUMFLEX ACCENT": "^",
        "TILDE": "~",
        "MACRON": "=",
        "BREVE": "u",
        "DOT ABOVE": ".",
        "DIAERESIS": '"',
        "RING ABOVE": "r",
        "DOUBLE ACUTE ACCENT": "H",
        "CARON": "v",
        "DOT BELOW": "d",
        "CEDILLA": "c",
    }.items()
}
_TEXT_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "`": "`", "…": "dots", "€": "texteuro",
    "£": "pounds", "§": "S", "Ł": "L", "ł": "l", "Œ": "OE", "œ": "oe", "ı": "i",
}  # fmt: skip
_MATHS = {
    "<": "<", ">": ">", "|": "|", "−": "-", "′": "'", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx",
    "±": r"\pm", "·": r"\cdot", "×": r"\times", "÷": r"\div", "∞": r"\infty", "°": r"^\circ", "•": r"\bullet",
    "†": r"\dagger", "«": r"\scriptstyle\ll", "»": r"\scriptstyle\gg",
    "½": r"\frac12", "¼": r"\frac14", "¾": r"\frac34",
    "↑": r"\uparrow", "→": r"\rightarrow", "↓": r"\downarrow", "←": r"\leftarrow",
    "↗": r"\nearrow", "↘": r"\searrow", "↙": r"\swarrow", "↖": r"\nwarrow",
    "ϕ": r"\phi", "φ": r"\varphi", "ϵ": r"\epsilon", "ε": r"\varepsilon", "ς": r"\varsigma", "µ": r"\mu", "ο": "o",
}  # fmt: skip
_WRITTEN = (
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*-,'"}  # braced, to be neither an argument of \\ nor half a ligature
    | {'"': r'\texttt{"}', "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "–": "{--}", "—": "{---}"}
    | {sign: f"\\{command}{{}}" for sign, command in _TEXT_COMMANDS.items()}
    | {sign: f"${maths}$" for sign, maths in _MATHS.items()}
    | {sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {sign: f"$^{digit}$" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX", strict=True))  # Greek capitals that look like Latin ones
)


class _Paper(NamedTuple):
    """How much a page holds."""

    orientation: str
    n_rows: int
    width: int  # in digits, at about four fifths of their usual size


_PORTRAIT = _Paper("portrait", n_rows=40, width=120)
_LANDSCAPE = _Paper("landscape", n_rows=30, width=180)


class _Column(NamedTuple):
    """One column of one page."""

    cells: list[str]  # in LaTeX, from the heading down
    align: str
    width: float  # roughly, in digits


def latex_text(rows: Iterable[Sequence[Cell]], language: str | None = None) -> str:
    """A whole document, whose tabulars need no package. The first row is the headings.

    A long table becomes several of a page each. Unlike longtable's, their columns line up on the first compilation.
    A wide table is on landscape pages, and if need be is divided into several that each repeat its first column.
    """
    mark = i18n.decimal_mark(language).replace(",", "{,}")
    body = iter(rows)
    headings = next(body)
    first_rows = list(islice(body, _PORTRAIT.n_rows))
    paper = _PORTRAIT
    if _width(_columns(headings, first_rows, mark)) > _PORTRAIT.width:
        paper = _LANDSCAPE
    parts = [_PREAMBLE % paper.orientation]
    for page in _pages(chain(first_rows, body), paper.n_rows):
        for columns in _divided(_columns(headings, page, mark), paper.width):
            parts.append(f"\\fitted{{%\n{_tabular(columns)}}}")
    parts.append("\\end{document}\n")
    return "\n\n".join(parts)


def _pages(rows: Iterator[Sequence[Cell]], n_rows: int) -> Iterator[list[Sequence[Cell]]]:
    """A table with no rows still has a page, for its headings."""
    yield list(islice(rows, n_rows))
    while page := list(islice(rows, n_rows)):
        yield page


def _divided(columns: list[_Column], width: int) -> list[list[_Column]]:
    """Groups of columns that each fit a width, and each begin with the first column."""
    groups = [columns[:2]]
    for column in columns[2:]:
        if _width([*groups[-1], column]) > width:
            groups.append([columns[0]])
        groups[-1].append(column)
    return groups


def _width(columns: Iterable[_Column]) -> float:
    return sum(column.width + _COLUMN_GAP for column in columns)


def _tabular(columns: Sequence[_Column]) -> str:
    aligns = "".join(column.align for column in columns)
    head, *lines = (" & ".join(row) + r" \\" for row in zip(*(column.cells for column in columns), strict=True))
    opening = rf"\begin{{tabular}}{{{aligns}}}"
    return "\n".join([opening, r"\hline", head, r"\hline", *lines, r"\hline", r"\end{tabular}"])


def _columns(headings: Sequence[Cell], page: Sequence[Sequence[Cell]], mark: str) -> list[_Column]:
    return [_column(heading, cells, mark) for heading, *cells in zip(headings, *page, strict=True)]


def _column(heading: Cell, cells: Sequence[Cell], mark: str) -> _Column:
    """Text is set to the left, and numbers to the right with their decimal marks in line."""
    title = _plain(heading)
    texts = list(map(_plain, cells))
    if any(isinstance(cell, str) for cell in cells):
        written = [
            _escaped(text) if isinstance(cell, str) else _number(text, mark, places=0)
            for cell, text in zip(cells, texts, strict=True)
        ]
        return _Column([_escaped(title), *written], "l", width=max(map(len, [title, *texts])))
    decimals = [text.partition(".") for text in texts if "e" not in text]
    places = max((len(fraction) for _, _, fraction in decimals), default=0)
    lengths = [len(whole) + 1 + places for whole, _, _ in decimals]
    lengths += [len(text) + 1 for text in texts if "e" in text]
    written = [_number(text, mark, places) for text in texts]
    return _Column([_escaped(title), *written], "r", width=max([len(title), *lengths]))


def _plain(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell + 0.0:.6g}"
    return "" if cell is None else str(cell)


def _number(text: str, mark: str, places: int) -> str:
    """A number in LaTeX, from its plain text, with blanks that fill it out to so many decimal places."""
    if not text:
        return ""
    digits, _, power = text.replace(".", mark).partition("e")
    if power:
        return rf"${digits}\cdot 10^{{{int(power)}}}$"
    _, point, fraction = text.partition(".")
    if len(fraction) >= places:
        return f"${digits}$"
    blanks = ("" if point else mark) + "0" * (places - len(fraction))
    return rf"${digits}\phantom{{{blanks}}}$"


def _escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


@functools.lru_cache(1024)
def _character(sign: str) -> str:
    if sign in _WRITTEN:
        return _WRITTEN[sign]
    if sign.isspace():
        return " "
    if sign in _GREEK:
        name = unicodedata.name(sign).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.lower() if sign.islower() else name.title()}$"
    if (sign.isascii() and sign.isprintable()) or ("À" <= sign <= "ÿ" and sign not in "ÐðÞþ"):
        return sign
    letter, *accents = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(sign):04X}{{]}}"  # pdflatex's own fonts lack it, and it would stop the compilation
