"""Lines of a page's text that have mathematics among their words."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF, QPainter

from app.board import draw
from app.board.formula import Formula, typeset
from app.style import theme
from engine.formula.terms import Term
from engine.formula.tex import MATHS_BEGIN, MATHS_END

_SCALE = 1.12  # the typeface for mathematics looks smaller than that for words
_SPAN = re.compile(f"{MATHS_BEGIN}([^{MATHS_END}]*){MATHS_END}")
_WORD = re.compile(f"(?:{_SPAN.pattern}|[^ ])+")


def broken(text: str, pixels: int, width: float, bold: bool) -> list[str]:
    """A marked text on as many lines as it needs. A formula stays whole if it can."""

    def loosened(span: re.Match[str]) -> str:
        if _width(span[0], pixels, bold) <= width:
            return span[0]
        return " ".join(MATHS_BEGIN + part + MATHS_END for part in span[1].split())

    lines: list[str] = []
    for word in _WORD.finditer(_SPAN.sub(loosened, text)):
        if lines and _width(f"{lines[-1]} {word[0]}", pixels, bold) <= width:
            lines[-1] += f" {word[0]}"
        else:
            lines.append(word[0])
    return lines


def tallest(text: str, pixels: int) -> float:
    """The height of a text's tallest formula, or 0 if it has none."""
    return max((_formula(span, pixels).height / _SCALE for span in _SPAN.findall(text)), default=0)


def paint_line(painter: QPainter, at: QPointF, line: str, pixels: int, shade: str, bold: bool, align: float) -> None:
    """Paint words and formulas on one baseline, placed as `draw.text` places a text."""
    x = at.x() - _width(line, pixels, bold) * align
    metrics = QFontMetricsF(theme.font(pixels, bold))
    baseline = at.y() + (metrics.ascent() - metrics.descent()) / 2
    for part, width in _parts(line, pixels, bold):
        if isinstance(part, Formula):
            part.paint(painter, QPointF(x, baseline - part.baseline), ink=shade)
        else:
            draw.text(painter, x, at.y(), part, pixels, shade, bold=bold, align=0)
        x += width


def formulas_in(text: str, pixels: int) -> dict[str, Formula]:
    """Each formula of a marked text, by what stands between its marks."""
    return {span: _formula(span, pixels) for span in _SPAN.findall(text) if span.strip()}


def _formula(text: str, pixels: int) -> Formula:
    return typeset((Term(text),), round(pixels * _SCALE))


def _parts(line: str, pixels: int, bold: bool) -> Iterator[tuple[str | Formula, float]]:
    """The words and the formulas in turn, each with its width."""
    metrics = QFontMetricsF(theme.font(pixels, bold))
    for index, text in enumerate(_SPAN.split(line)):
        if index % 2 and text.strip():
            formula = _formula(text, pixels)
            yield formula, formula.width
        elif text:
            yield text, metrics.horizontalAdvance(text)


def _width(line: str, pixels: int, bold: bool) -> float:
    return sum(width for _, width in _parts(line, pixels, bold))
