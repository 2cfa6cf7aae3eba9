"""The page in hand, on which a click on a number gives its field."""

from string import ascii_uppercase
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.board.pages.painter import paint_page
from app.board.pages.spotting import PaintedBoard, SpottingPainter
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.empty import paint_empty_state
from engine.formula.terms import Role, Term
from engine.i18n import N_, tr
from engine.lessons.captions import Fact
from engine.lessons.page import Page

_FIELDS = {Role.OLD: "old", Role.REWARD: "reward", Role.NEXT_VALUE: "ahead"}


class Spot(NamedTuple):
    """A number under the pointer."""

    field: str
    rect: QRectF  # null if only the board knows where it is


class PagePreview(QWidget):
    """Paints a page as a slide, in a shape between a projector's two."""

    picked = Signal(str)  # a field, without its braces

    def __init__(self) -> None:
        super().__init__()
        self.page: Page | None = None
        self.has_problem = False
        self.offers: dict[str, Fact] = {}
        self.terms: list[tuple[Term, QRectF]] = []
        self.boards: list[PaintedBoard] = []
        self._picture: QPixmap | None = None
        self._pointer: QPointF | None = None
        self.setObjectName("page_preview")
        self.setMouseTracking(True)
        self.setMinimumHeight(120)
        set_texts(self, name=N_("The page, as the class will see it"))

    @property
    def slide(self) -> QRectF:
        """Where the page is."""
        room = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        shape = min(16 / 9, max(4 / 3, room.width() / max(1, room.height())))
        slide = QRectF(QPointF(), QSizeF(shape, 1).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        slide.moveCenter(room.center())
        return QRectF(slide.toRect())

    @property
    def placeholder(self) -> tuple[str, str]:
        """The icon and the words that stand in for a page."""
        if self.has_problem:
            return "triangle-alert", tr("This page cannot be shown. The reason is below.")
        return "presentation", tr("Preparing the page")

    def show_page(self, page: Page | None, offers: dict[str, Fact], *, has_problem: bool) -> None:
        """Show a page; or, with none, that it is being played or has a problem."""
        self.has_problem = has_problem
        self.page = page
        self.offers = offers
        self.refresh()

    def refresh(self) -> None:
        """Paint the page anew."""
        self._picture = None
        self.update()

    def spot_at(self, point: QPointF) -> Spot | None:
        """The number at a point, if a field gives it."""
        for place, (term, rect) in enumerate(self.terms):
            field = _FIELDS.get(term.role)
            if term.role == Role.OLD and place == len(self.terms) - 1:
                field = "new"
            if field in self.offers and rect.contains(point) and any(map(str.isdigit, term.text)):
                return Spot(str(field), rect)
        for board in self.boards:
            if field := _field_on(board, point):
                return Spot(field, QRectF())
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None or self._picture.size() != self.size() * self.devicePixelRatio():
            self._picture = self._painted()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self._pointer is not None and (spot := self.spot_at(self._pointer)):
                self._paint_spot(painter, spot, self._pointer)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self.unsetCursor()
        if self.spot_at(self._pointer):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self.spot_at(event.position())):
            self.picked.emit(spot.field)

    def _painted(self) -> QPixmap:
        colours = theme.current()
        picture = QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(theme.colour(colours.window))
        with SpottingPainter(picture) as painter:
            if self.page is None:
                painter.fillRect(self.slide, theme.colour(colours.paper))
                paint_empty_state(painter, self.slide, *self.placeholder)
            else:
                paint_page(painter, self.slide, self.page)
            painter.setPen(theme.colour(colours.line))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.slide.adjusted(-1, -1, 0, 0))
            assert isinstance(painter, SpottingPainter)
            self.terms = painter.terms
            self.boards = painter.boards
        return picture

    def _paint_spot(self, painter: QPainter, spot: Spot, pointer: QPointF) -> None:
        colours = theme.current()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not spot.rect.isNull():
            painter.setPen(draw.pen(colours.accent, 2))
            painter.drawRoundedRect(spot.rect.adjusted(-3, -1, 3, 1), 5, 5)
        text = draw.elided(f"+ {{{spot.field}}}", theme.em(), self.width() / 2, bold=True)
        tag = QRectF(0, 0, draw.text_width(text, theme.em(), bold=True) + theme.em(1.2), theme.em(1.8))
        tag.moveCenter(pointer - QPointF(0, theme.em(2.2)))
        tag.moveLeft(max(0, min(tag.left(), self.width() - tag.width())))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.accent))
        painter.drawRoundedRect(tag, 6, 6)
        draw.text(painter, tag.center().x(), tag.center().y(), text, theme.em(), colours.paper, bold=True)


def _field_on(board: PaintedBoard, point: QPointF) -> str:
    """The field of the value at a point of a board. Visits, errors and the truth have none."""
    scene = board.scene
    world = scene.world
    if scene.mode not in ("q", "v", "policy"):
        return ""
    item = board.item_at(point)
    if item is None or item.state == world.end or world.terminal[item.state]:
        return ""
    run = ""
    if board.run is not None:
        run = f"{ascii_uppercase[board.run]}."
    if item.action is None or not world.can_take(item.state, item.action):
        return f"{run}V({world.state_name(item.state)})"
    return f"{run}Q({world.state_name(item.state)},{world.action_name(item.state, item.action)})"
