"""The strip above blackjack's charts: one hand, what became of it, and its numbers."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw, plotting
from app.board.plotting import KeyItem
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.core.records import StepRecord
from engine.formula.symbols import action_word
from engine.i18n import tr
from engine.worlds.blackjack import CARDS, DEALS, HIT, STICK, card_name

SIGNS = {HIT: "◣", STICK: "◥"}  # each action's half of a cell


def paint_hand(painter: QPainter, rect: QRectF, scene: Scene, size: float) -> None:
    """Paint the hand that is in focus, if there is one."""
    state = plotting.state_in_focus(scene)
    if state is None:
        return
    colours = theme.current()
    hand, showing = DEALS[state]
    y = rect.center().y()
    x = rect.left()
    x += draw.text(painter, x, y, tr("Dealer"), size, colours.faint, align=0) + size * 0.4
    x = _card(painter, QPointF(x, y), card_name(showing), size)
    x = _card(painter, QPointF(x, y), None, size) + size * 0.6
    x += draw.text(painter, x, y, tr("Player"), size, colours.faint, align=0) + size * 0.4
    if hand.soft:
        x = _card(painter, QPointF(x, y), "A", size)
    x += draw.text(painter, x, y, str(hand.total), size * 1.6, colours.ink, bold=True, align=0) + size * 1.1
    lines = [_numbers(scene, state)]
    if (step := scene.move_on_show) and not scene.selected:
        lines.insert(0, [KeyItem(_what_happened(scene, step), colours.ink, bold=True)])
    for index, items in enumerate(lines):
        at = QPointF(x, y + (index - (len(lines) - 1) / 2) * size * 1.3)
        plotting.paint_words(painter, at, items, size, rect.right() - x)


def _card(painter: QPainter, left: QPointF, face: str | None, size: float) -> float:
    """Draw a card, face down if it has none. Returns where the next may begin."""
    colours = theme.current()
    box = QRectF(left.x(), left.y() - size * 1.15, size * 1.7, size * 2.3)
    painter.setPen(draw.pen(colours.faint, max(1.0, size / 14)))
    painter.setBrush(colour(colours.paper))
    painter.drawRoundedRect(box, size / 4, size / 4)
    if face is None:
        inset = size * 0.2
        painter.fillRect(box.adjusted(inset, inset, -inset, -inset), colour(colours.accent, 150))
    else:
        draw.text(painter, box.center().x(), left.y(), face, size * 1.1, colours.ink, bold=True)
    return box.right() + size * 0.25


def _numbers(scene: Scene, state: int) -> list[KeyItem]:
    roles = theme.current().roles
    if scene.mode == "policy" and scene.probabilities is not None:
        shares = enumerate(scene.probabilities[state])
        return [KeyItem(f"{SIGNS[action]} {share:.0%}", roles["policy"]) for action, share in shares]
    if not scene.by_action:
        text = f"{plotting.state_heading(scene)} = {plotting.shown_number(scene, scene.values[state])}"
        return [KeyItem(text, roles["plain"])]
    items = []
    for action, value in enumerate(scene.q_row(state)):
        text = f"{SIGNS[action]} {draw.fit_number(round(value, 2), room=4.8, figures=3)}"
        items.append(KeyItem(text, roles[scene.marks.get(BoardItem(state, action), "plain")]))
    return items


def _what_happened(scene: Scene, step: StepRecord) -> str:
    action = action_word(scene.world, step.state, step.action)
    if not step.terminal:
        after = DEALS[step.next_state].hand
        card = next(card for card in CARDS if DEALS[step.state].hand.plus(card) == after)
        result = tr("{card} makes {total}", card=card_name(card), total=after.total)
    elif step.action == HIT:
        result = tr("bust")
    elif step.reward > 0:
        result = tr("won")
    elif step.reward < 0:
        result = tr("lost")
    else:
        result = tr("a draw")
    return f"{action}: {result}"
