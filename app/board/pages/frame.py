"""What every page has around its subject: the caption above, and below it the caption's numbers and the progress."""

import re
from string import ascii_uppercase

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.charts.chart import line_colour
from app.board.pages.layout import CAPTION, LEAST, Paragraph, cut_bottom, cut_top, fitted, panel, wrapped
from app.style import theme
from engine.i18n import in_language, tr
from engine.lessons.captions import Fact, Kind, fields_of
from engine.lessons.page import Page

_CAPTION_EMS = 5.1  # three lines, so that the subject stays where it is from page to page
_LONG_CAPTION_EMS = 11
_CAPTION_WIDTH_EMS = 44  # past which the type grows with the page's width,
_WIDE_CAPTION = 1.2  # by up to so many times
_CHIP = 0.91
_ROW = 1.7
_IN_A_SUM = ("old", "reward", "ahead", "next_value", "new")


def unbroken(text: str) -> str:
    """A text whose sums, such as `γ = 0.9`, stay on one line."""
    return re.sub(r" ([=+·−]) ", "\u00a0\\1\u00a0", text)


def paint_caption(painter: QPainter, rect: QRectF, page: Page) -> QRectF:
    """Paint the caption at the top of a rectangle, and return the room under it."""
    text = unbroken(page.marked(page.step.caption))
    box, room = cut_top(rect, theme.em(_CAPTION_EMS), theme.em(0.3))
    wider = min(_WIDE_CAPTION, max(1.0, box.width() / theme.em(_CAPTION_WIDTH_EMS)))
    (caption,) = fitted([text], box, CAPTION * wider, bold=True)
    if caption.pixels == theme.em(LEAST):
        (caption,) = fitted([text], cut_top(rect, theme.em(_LONG_CAPTION_EMS))[0], LEAST, bold=True)
        box, room = cut_top(rect, max(box.height(), caption.height), theme.em(0.3))
    _balanced(text, caption, box.width()).paint(painter, box, theme.current().ink, down=0.2)
    return room


def _balanced(text: str, caption: Paragraph, width: float) -> Paragraph:
    """The caption with narrower lines, if its last would hold only a word or two."""
    for share in (0.9, 0.8, 0.7):
        narrower = wrapped(text, caption.pixels, width * share, bold=True)
        if len(caption.lines) < 2 or len(caption.lines[-1]) > 15 or len(narrower.lines) != len(caption.lines):
            break
        caption = narrower
    return caption


def paint_footer(painter: QPainter, rect: QRectF, page: Page, *, has_sum: bool) -> QRectF:
    """Paint the footer at the bottom of a rectangle, and return the room above it.

    It names each number of the caption that the subject does not. `has_sum` says that it writes out the update.
    """
    colours = theme.current()
    size = theme.em(LEAST)
    place = f"{page.number + 1} / {page.count}"
    note = page.title
    offers_next = page.following is not None and not page.has_answer
    if page.following is not None and offers_next:
        note = tr("Next: {title}", title=in_language(page.following)) + "  →"
    kept = draw.text_width(place, size) + size
    note = draw.elided(note, size, rect.width() * 0.7, bold=offers_next)
    chips = footer_chips(page, has_sum=has_sum)
    lines = _in_lines(chips, rect.width() - kept)
    spare = rect.width() - kept - sum(_width(text) for text, _ in lines[-1]) - size
    fits = draw.text_width(note, size, bold=offers_next) <= spare
    if offers_next and not fits:
        lines.append([])
    room, footer = cut_bottom(rect, theme.em(_ROW) * len(lines), theme.em(0.35))
    for index, line in enumerate(lines):
        y = footer.top() + theme.em(_ROW) * (index + 0.5)
        x = footer.left()
        for text, shade in line:
            box = QRectF(x, y - theme.em(0.72), _width(text) - theme.em(0.35), theme.em(1.44))
            panel(painter, box, colours.window)
            draw.text(painter, box.center().x(), y, text, theme.em(_CHIP), shade, bold=True)
            x += _width(text)
    draw.text(painter, footer.right(), y, place, size, colours.faint, align=1)
    if offers_next:
        draw.text(painter, footer.right() - kept, y, note, size, colours.accent, bold=True, align=1)
    elif fits:
        draw.text(painter, footer.right() - kept, y, note, size, colours.faint, align=1)
    return room


def paint_progress(painter: QPainter, rect: QRectF, page: Page) -> None:
    """A thin line along the bottom of the page, as long as the share of the lesson that has been given."""
    _, line = cut_bottom(rect, theme.em(0.18))
    painter.fillRect(line, theme.colour(theme.current().hairline))
    line.setWidth(line.width() * (page.number + 1) / page.count)
    painter.fillRect(line, theme.colour(theme.current().accent))


def footer_chips(page: Page, *, has_sum: bool) -> list[tuple[str, str]]:
    """The text and the colour of each number in the footer. Those of a question's answer wait for it."""
    texts = [page.step.caption, *page.step.text]
    if page.revealed:
        texts += [choice.why for choice in page.step.choices]
    chips = []
    for field in fields_of(texts):
        fact = page.facts[field]
        if fact.kind is not Kind.SUBJECT and not (has_sum and fact.name in _IN_A_SUM):
            chips.append(_chip(fact))
    return list(dict.fromkeys(chips))


def _chip(fact: Fact) -> tuple[str, str]:
    colours = theme.current()
    text = f"{fact.label()} = {fact.text}"
    if fact.kind is Kind.COUNT:
        text = f"{fact.label()}: {fact.text}"
    if fact.run is not None:
        return f"{fact.run_label() or ascii_uppercase[fact.run]} · {text}", line_colour(fact.run)
    return text, colours.ink


def _width(text: str) -> float:
    return draw.text_width(text, theme.em(_CHIP), bold=True) + theme.em(1.35)


def _in_lines(chips: list[tuple[str, str]], width: float) -> list[list[tuple[str, str]]]:
    lines: list[list[tuple[str, str]]] = [[]]
    for text, shade in chips:
        if lines[-1] and sum(_width(other) for other, _ in lines[-1]) + _width(text) > width:
            lines.append([])
        lines[-1].append((draw.elided(text, theme.em(_CHIP), width - theme.em(1.35), bold=True), shade))
    return lines[:4]
