"""Rows of cells as a LaTeX table that pdflatex compiles, whatever the names in it."""

import functools
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice

from engine import i18n
from engine.parsing.spreadsheet import Cell

_ROWS_ON_A_PAGE = 40
_OPENING = r"""\documentclass{article}
\usepackage[a4paper,margin=20mm]{geometry}
\usepackage{graphicx}
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\par\bigskip}
\begin{document}
\centering"""
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_WRITTEN = (
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*-,'"}  # braced, to be neither an argument of \\ nor half a ligature
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", '"': r'\texttt{"}', "−": "$-$", "′": "$'$", "’": "{'}", "–": "--"}
    | {sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "·": r"$\cdot$", "×": r"$\times$", "²": "$^2$", "ϕ": r"$\phi$"}
    | {"↑": r"$\uparrow$", "→": r"$\rightarrow$", "↓": r"$\downarrow$", "←": r"$\leftarrow$"}
)


def latex_text(rows: Iterable[Sequence[Cell]], language: str | None = None, document: bool = False) -> str:
    """A table to paste, which needs no package, or a whole document that holds it. The first row is the headings.

    A long table becomes several of a page each. Unlike longtable's, their columns line up on the first compilation.
    """
    body = iter(rows)
    mark = i18n.decimal_mark(language).replace(",", "{,}")
    headings = next(body)
    pages = iter(lambda: list(islice(body, _ROWS_ON_A_PAGE)), [])
    tables = [_tabular(headings, page, mark) for page in pages] or [_tabular(headings, [], mark)]
    if document:
        tables = [_OPENING, *(f"\\fitted{{%\n{table}}}" for table in tables), r"\end{document}"]
    return "\n\n".join(tables) + "\n"


def _tabular(headings: Sequence[Cell], page: Sequence[Sequence[Cell]], mark: str) -> str:
    aligns = "".join("l" if any(isinstance(row[at], str) for row in page) else "r" for at in range(len(headings)))
    head, *lines = (" & ".join([_cell(cell, mark) for cell in row]) + r" \\" for row in (headings, *page))
    return "\n".join(
        [rf"\begin{{tabular}}{{{aligns}}}", r"\hline", head, r"\hline", *lines, r"\hline", r"\end{tabular}"]
    )


def _cell(cell: Cell, mark: str) -> str:
    if cell is None or isinstance(cell, str):
        return escaped(cell or "")
    if isinstance(cell, int):
        digits = str(cell)
    else:
        digits = f"{cell + 0.0:.6g}".replace(".", mark)
    digits, _, power = digits.partition("e")
    if power:
        return rf"${digits}\cdot 10^{{{int(power)}}}$"
    return f"${digits}$"


def escaped(text: str) -> str:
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
    return f"{{[}}U+{ord(sign):04X}{{]}}"  # pdflatex's own fonts lack it, and it would stop the compilation
