"""Rows of cells as a LaTeX table that pdflatex compiles, whatever the names in it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from engine import words
from engine.files.spreadsheet import Cell

_MOST_ROWS_ON_A_PAGE = 40
_MOST_COLUMNS_UPRIGHT = 10
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_WRITTEN = (
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*-,'"}  # braced, to be neither an argument of \\ nor half a ligature
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", '"': r'\texttt{"}', "−": "$-$", "′": "$'$", "’": "{'}", "–": "--"}
    | {"↑": r"$\uparrow$", "→": r"$\rightarrow$", "↓": r"$\downarrow$", "←": r"$\leftarrow$"}
)


def latex_text(rows: Iterable[Sequence[Cell]], language: str | None = None, document: bool = False) -> str:
    """A table to paste, or a whole document that holds it. The first row is the headings.

    A table that fits a page needs no package; a longer one needs longtable.
    """
    headings, *body = rows
    columns = range(len(headings))
    aligns = "".join("l" if any(isinstance(row[column], str) for row in body) else "r" for column in columns)
    kind = "tabular" if len(body) <= _MOST_ROWS_ON_A_PAGE else "longtable"
    mark = "{,}" if (language or words.language()) == "it" else "."
    head, *lines = (" & ".join(_cell(cell, mark) for cell in row) + r" \\" for row in (headings, *body))
    top = [rf"\begin{{{kind}}}{{{aligns}}}", r"\hline", head, r"\hline", *[r"\endhead"] * (kind == "longtable")]
    lines = [*top, *lines, r"\hline", rf"\end{{{kind}}}"]
    return "\n".join(_document(lines, len(headings)) if document else lines) + "\n"


def _document(table: list[str], columns: int) -> list[str]:
    turned = ",landscape" if columns > _MOST_COLUMNS_UPRIGHT else ""
    return [
        r"\documentclass{article}", rf"\usepackage[a4paper,margin=15mm{turned}]{{geometry}}", r"\usepackage{longtable}",
        r"\begin{document}", r"\centering", *table, r"\end{document}",
    ]  # fmt: skip


def _cell(cell: Cell, mark: str) -> str:
    if cell is None or isinstance(cell, str):
        return escaped(cell or "")
    digits = str(cell) if isinstance(cell, int) else f"{cell + 0.0:.6g}".replace(".", mark)
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", digits) + "$"


def escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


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
