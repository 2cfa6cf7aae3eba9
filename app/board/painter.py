"""The one way to draw a board, for the screen, SVG, PDF and PNG alike."""

import weakref
from collections.abc import Callable, Iterator
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.continuous.figure import ContinuousFigure
from app.board.graphs import figure as graph
from app.board.grids.figure import GridFigure
from app.board.plotting import KeyItem, paint_words
from app.board.scene import BoardItem, Scene
from app.board.table import TableFigure
from app.board.taxi.figure import TaxiFigure
from app.board.textbook.baird import BairdFigure
from app.board.textbook.bandit import BanditFigure
from app.board.textbook.blackjack import BlackjackFigure
from app.board.textbook.corridor import CorridorFigure
from app.board.textbook.gambler import GamblerFigure
from app.board.textbook.walk import WalkFigure
from app.style import theme
from app.style.caching import cached_by_thread
from app.style.theme import colour
from engine.core.mdp import World
from engine.explain.views import VIEWS
from engine.i18n import number, tr
from engine.worlds.baird import BairdWorld
from engine.worlds.bandit import BanditWorld
from engine.worlds.blackjack import BlackjackWorld
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld
from engine.worlds.continuous import ContinuousWorld
from engine.worlds.corridor import CorridorWorld
from engine.worlds.gambler import GamblerWorld
from engine.worlds.graph import GraphWorld
from engine.worlds.grid.world import GridWorld
from engine.worlds.taxi import TaxiWorld
from engine.worlds.walk import WalkWorld


class Figure(Protocol):
    """How one kind of world is laid out in an area. To zoom is to give it an area larger than what is visible."""

    max_zoom: float

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint the visible part of a scene."""

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state or action under a point, if any."""

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The position of a state."""


@runtime_checkable
class LayeredFigure(Protocol):
    """A figure in which only the agent moves during a step, so that the rest is painted once for all its frames."""

    def paint_still(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint all that does not depend on `scene.glide`."""

    def paint_agent(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        """Paint the rest."""


@runtime_checkable
class SlicedFigure(Protocol):
    """A figure that shows only some states at a time, so that what lies under a point depends on the scene."""

    def item_in(self, scene: Scene, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state or action under a point, if any."""


@runtime_checkable
class KeyedFigure(Protocol):
    """A figure that has no use for the colour scale, and gives a key of its own."""

    def key(self, scene: Scene) -> list[KeyItem]:
        """What its signs mean, the least obvious first."""


def _graph_figure(world: GraphWorld) -> Figure:
    if graph.can_draw(world):
        return graph.GraphFigure(world)
    return TableFigure(world)


# What makes the picture of each kind of world, given the world. A kind that is not listed is shown as a table.
FIGURES: dict[type[World], Callable[..., Figure]] = {
    GridWorld: GridFigure,
    GraphWorld: _graph_figure,
    CatAndMouseWorld: CatAndMouseFigure,
    BairdWorld: BairdFigure,
    BanditWorld: BanditFigure,
    BlackjackWorld: BlackjackFigure,
    CorridorWorld: CorridorFigure,
    GamblerWorld: GamblerFigure,
    WalkWorld: WalkFigure,
    TaxiWorld: TaxiFigure,
    ContinuousWorld: ContinuousFigure,
}
_WITH_ONE_ACTION_A_STATE = (BlackjackFigure, GamblerFigure, TableFigure, TaxiFigure)
_WITH_BONUSES = (GridFigure, graph.GraphFigure, CatAndMouseFigure)  # the figures that draw UCB's as bars


def figure_of(world: World) -> Figure:
    """The figure of a world, cached weakly for as long as the world lives."""
    if world not in (figures := _figures()):
        figures[world] = _new_figure(world)
    return figures[world]


@cached_by_thread(1)
def _figures() -> weakref.WeakKeyDictionary[World, Figure]:
    return weakref.WeakKeyDictionary()


def _new_figure(world: World) -> Figure:
    proxy = weakref.proxy(world)
    for kind in type(world).__mro__:
        if kind in FIGURES:
            return FIGURES[kind](proxy)
    return TableFigure(proxy)


def item_at(scene: Scene, area: QRectF, point: QPointF) -> BoardItem | None:
    """The state or action under a point of a scene that is painted in an area."""
    figure = figure_of(scene.world)
    if isinstance(figure, SlicedFigure):
        return figure.item_in(scene, area, point)
    item = figure.item_at(area, point)
    states = scene.snapshot.states
    if item is None or states is None:
        return item
    state = int(states[item.state])  # in Cat & Mouse, a figure names a cell
    if state == scene.world.end:
        return None
    return BoardItem(state, item.action)


def paint_board(painter: QPainter, visible: QRectF, scene: Scene, area: QRectF | None = None) -> None:
    """Paint a scene into `visible`. A larger `area` zooms in."""
    painter.save()
    painter.setClipRect(visible)
    painter.fillRect(visible, colour(theme.current().paper))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    figure_of(scene.world).paint(painter, area or visible, visible, scene)
    painter.restore()


def paint_legend(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    """The colour scale, and then as much of the key as fits."""
    colours = theme.current()
    size = draw.min_font_size()
    y = rect.center().y()
    x = rect.left() + theme.em(0.4)
    if isinstance(figure := figure_of(scene.world), KeyedFigure):
        paint_words(painter, QPointF(x, y), figure.key(scene), size, rect.right() - x)
        return
    if scene.state_map is not None:
        title = scene.state_map.name
    elif scene.mode == "q" and not scene.by_action:
        title = tr(VIEWS["v"].title)
    else:
        title = tr(VIEWS[scene.mode].title)
    x += size * 0.7 + draw.text(painter, x, y, title, size, colours.ink, bold=True, align=0)
    if scene.mode != "policy" or scene.snapshot.settings.learns_values:
        x = _paint_scale(painter, x, y, scene)
    for text, shade, untried in _key(scene):
        if x + (width := draw.text_width(text, size)) > rect.right():
            break
        if untried:
            swatch = QRectF(x - size * 0.3, y - size * 0.7, width + size * 0.7, size * 1.4)
            painter.fillRect(swatch, colour(colours.untried))
        x += size * 1.2 + draw.text(painter, x, y, text, size, shade, italic=untried, align=0)


def _paint_scale(painter: QPainter, x: float, y: float, scene: Scene) -> float:
    """Paint the colour scale from x, and return where it ends."""
    colours = theme.current()
    size = draw.min_font_size()
    stops: tuple[str, ...]
    if scene.mode == "visits":
        low = "0"
        high = number(scene.scale, 2)
        stops = (colours.paper, colours.high)
    else:
        low = "≤" + number(-scene.scale, 2)
        high = "≥" + number(scene.scale, 2)
        stops = (colours.low, colours.paper, colours.high)
    x += size * 0.4 + draw.text(painter, x, y, low, size, colours.ink, align=0)
    bar = QRectF(x, y - size * 0.45, size * 4.5, size * 0.9)
    draw.colour_bar(painter, bar, stops, draw.pen(colours.line, 1))
    x = bar.right() + size * 0.4
    return x + size * 1.2 + draw.text(painter, x, y, high, size, colours.ink, align=0)


def _key(scene: Scene) -> Iterator[tuple[str, str, bool]]:
    """Each sign's text and colour, and whether it is the one for an untried action; the least obvious first."""
    colours = theme.current()
    if scene.state_map is not None:
        yield scene.state_map.meaning, colours.ink, False
        yield tr("click it again for Q"), colours.faint, False
        return
    table = scene.snapshot.table is not None and scene.mode != "truth"
    if scene.truth is not None and scene.mode in ("policy", "error"):
        yield "✕ " + tr("not optimal"), colours.danger, False
    if scene.notes and scene.algorithm_marks:
        yield scene.algorithm_marks.legend, colours.roles["old"], False
    if not scene.world.has_actions:
        return
    if scene.bonuses is not None and isinstance(figure_of(scene.world), _WITH_BONUSES):
        yield "━ " + tr("bonus") + "  ┅ ∞", colours.accent, False
    if scene.mode not in ("truth", "error") and (scene.with_agent or not scene.snapshot.visits.all()):
        yield tr("not tried"), colours.faint, True
    if scene.probabilities is not None and isinstance(figure_of(scene.world), _WITH_ONE_ACTION_A_STATE):
        yield tr("the likeliest action"), colours.roles["policy"], False
    elif scene.probabilities is not None:
        yield "➜ " + tr("as long as it is likely"), colours.roles["policy"], False
    elif table:
        yield "➜ " + tr("table"), colours.roles["policy"], False
        yield "➜ " + tr("greedy"), colours.ink, False
    else:
        yield "➜ " + tr("best"), colours.roles["policy"], False
