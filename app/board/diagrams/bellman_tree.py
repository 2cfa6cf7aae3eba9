"""A Bellman equation as a backup tree, lying on its side so that each branch has a row for its numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from app.board import draw, formula
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import World
from engine.explain.sums import Branches, weight
from engine.formula.symbols import action_sign, state_sign
from engine.formula.terms import Role, Term
from engine.i18n import tr
from engine.planning.bellman import Q_FROM_Q, Q_FROM_V, V_FROM_Q, V_FROM_V, ActionTerm, Equation, OutcomeTerm

_ACTION = [Term("π", Role.POLICY), Term("a")]
_OUTCOME = [Term("P", Role.PROBABILITY), Term("s′"), Term("R", Role.REWARD)]
_HEADS = {
    V_FROM_Q: [[*_ACTION, Term("Q", Role.NEXT_VALUE)]],
    V_FROM_V: [_ACTION, [*_OUTCOME, Term("V(s′)", Role.NEXT_VALUE)]],
    Q_FROM_V: [[*_OUTCOME, Term("V(s′)", Role.NEXT_VALUE)]],
    Q_FROM_Q: [_OUTCOME, [Term("π", Role.POLICY), Term("a′"), Term("Q", Role.NEXT_VALUE)]],
}
# in type sizes
_LINK = 1.2
_NODE = 1.1
_GAP = 0.45
_ROW = 1.12
_LONGEST_NAME = 7


class Node(NamedTuple):
    """A state or an action in the tree, with its texts and its branches."""

    cells: list[Term]  # its probability, which goes before its dot; then its name and its numbers
    children: list["Node"]
    is_state: bool = False
    terminal: bool = False
    idle: bool = False  # never taken, or standing for the branches that there was no room for

    @property
    def rows(self) -> int:
        """The number of rows that the node's leaves take."""
        return sum(child.rows for child in self.children) or 1


def nodes(world: World, branches: Branches, rows: int, deep: bool) -> list[Node]:
    """At most so many rows of branches. Where some must be left out, the likeliest stay."""
    kept = sorted(branches, key=lambda branch: -_probability(branch))
    if len(branches) > rows:
        kept = kept[: rows - 1]  # the last row is for an ellipsis
    each = max(1, (rows - sum(not _probability(b) for b in kept)) // max(1, sum(_probability(b) > 0 for b in kept)))
    made = [_node(world, branch, each, deep) for branch in branches if branch in kept]
    if len(kept) < len(branches):
        made.append(Node([Term("…")], [], idle=True))
    return made


def _probability(branch: ActionTerm | OutcomeTerm) -> float:
    if isinstance(branch, ActionTerm):
        return branch.chance
    return branch.probability


def _node(world: World, branch: ActionTerm | OutcomeTerm, rows: int, deep: bool) -> Node:
    if deep:
        value = []
    else:
        value = [Term(draw.fit_number(branch.value, 7), Role.NEXT_VALUE)]
    probability = weight(_probability(branch))[0]
    if isinstance(branch, ActionTerm):
        cells = [Term(probability, Role.POLICY), Term(_short(action_sign(world, branch.state, branch.action))), *value]
        if not _probability(branch):
            return Node(cells, [], idle=True)
        return Node(cells, nodes(world, branch.outcomes, rows, deep=False))
    if branch.next_state == world.end:
        name = tr("end")
    else:
        name = _short(state_sign(world, branch.next_state, "…"))
    cells = [
        Term(probability, Role.PROBABILITY),
        Term(name),
        Term(draw.fit_number(branch.reward, 6), Role.REWARD),
        *value,
    ]
    return Node(cells, nodes(world, branch.actions, rows, deep=False), is_state=True, terminal=branch.terminal)


def _short(name: str) -> str:
    if len(name) <= _LONGEST_NAME:
        return name
    return name[: _LONGEST_NAME - 1] + "…"


def paint_bellman_tree(
    painter: QPainter,
    rect: QRectF,
    world: World,
    equation: Equation,
    title: str = "",
    *,
    pixels: int = 0,
    least: int = 0,
) -> None:
    """Paint an equation's tree. States are open circles and actions are dots, as in Sutton and Barto.

    The type is at most `pixels`. The least likely branches are left out if they would make it smaller than `least`.
    """
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(rect.topLeft())
    smallest = least or min(draw.min_font_size(), rect.width() / 27)
    _Drawing(painter, rect.size(), world, equation, title, (smallest, pixels or theme.em(1.5))).paint()
    painter.restore()


class _Drawing:
    """Lays out and paints one tree at one size."""

    def __init__(
        self, painter: QPainter, room: QSizeF, world: World, equation: Equation, title: str, sizes: tuple[float, float]
    ) -> None:
        width = room.width()
        height = room.height()
        smallest, largest = sizes
        self.painter = painter
        self.colours = theme.current()
        self.title = title
        self.width = width
        self.heads = _HEADS[equation.form if world.has_actions else Q_FROM_V]
        branches = nodes(world, equation.terms, max(2, int(height / (smallest * _ROW) - 1.5)), len(self.heads) > 1)
        self.root = Node([], branches, is_state=equation.action is None, terminal=not branches)
        self.columns = [list(self._widths(depth)) for depth in range(len(self.heads))]
        across = 1.5 + sum(_LINK + _NODE + sum(widths) for widths in self.columns)
        # rows, with a title or not
        if title and (self.root.rows + 3) * _ROW * smallest * 1.1 < height:
            self.above = 3.0
        else:
            self.above = 1.5
        self.size = max(6.0, min(largest, width / across, height / ((self.root.rows + self.above) * _ROW)))
        self.link = min(_LINK + (width / self.size - across) / len(self.heads), 4) * self.size
        self.spacing = min((height - self.above * _ROW * self.size) / self.root.rows, self.size * 3)

    def _widths(self, depth: int) -> Iterator[float]:
        if depth:
            level = [child for node in self.root.children for child in node.children]
        else:
            level = self.root.children
        for index, head in enumerate(self.heads[depth]):
            texts = [head.text, *(node.cells[index].text for node in level if index < len(node.cells))]
            yield max(formula.typeset((Term(text),), 100).width for text in texts) / 100 + _GAP

    def paint(self) -> None:
        """Paint the title, the headings and the tree."""
        size = self.size
        painter = self.painter
        if self.above > 2:
            box = QRectF(size * 0.4, 0, self.width - size, size * 1.6)
            formula.paint_formula(painter, box, (Term(self.title, Role.OLD),), int(size))
        x = size * 0.9
        top = (self.above - 0.2) * _ROW * size
        root = QPointF(x, top + self.root.rows * self.spacing / 2)
        left = x
        for depth, heads in enumerate(self.heads):
            left = self._cells(Node(heads, []), depth, left + self.link, top - 0.6 * _ROW * size)
        self._branches(self.root, 0, root, top)
        self._dot(self.root, root)

    def _branches(self, parent: Node, depth: int, start: QPointF, top: float) -> None:
        for node in parent.children:
            y = top + node.rows * self.spacing / 2
            x = start.x() + self.link
            if node.idle:
                shade = self.colours.line
            else:
                shade = self.colours.roles[node.cells[0].role]
            self.painter.setPen(draw.pen(shade, self.size / (14 if node.idle else 8)))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawLine(start, QPointF(x - self.size * 0.15, y))
            right = self._cells(node, depth, x, y)
            if len(node.cells) > 1:
                self._dot(node, QPointF(x + (self.columns[depth][0] + _NODE * 0.4) * self.size, y))
            self._branches(node, depth + 1, QPointF(right, y), top)
            top += node.rows * self.spacing

    def _cells(self, node: Node, depth: int, x: float, y: float) -> float:
        for index, (cell, width) in enumerate(zip(node.cells, self.columns[depth], strict=False)):
            if node.idle:
                shade = self.colours.faint
            else:
                shade = self.colours.roles[cell.role]
            text = formula.typeset((Term(cell.text),), int(self.size))
            text.paint(self.painter, QPointF(x + (width * self.size - text.width) / 2, y - text.height / 2), ink=shade)
            if index == 0:  # the node's dot follows its probability
                width += _NODE
            x += width * self.size
        return x

    def _dot(self, node: Node, centre: QPointF) -> None:
        colours = self.colours
        size = self.size
        if node.is_state:
            rim = draw.pen(colours.ink, size / (4 if node.terminal else 10))
            draw.disc(self.painter, centre, size * 0.42, colour(colours.paper), rim)
        else:
            draw.disc(self.painter, centre, size * 0.28, colour(colours.line if node.idle else colours.ink))
