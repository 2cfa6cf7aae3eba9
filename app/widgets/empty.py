"""What a panel shows before it has anything to show."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.style import theme
from app.style.icons import paint_icon
from app.style.retranslation import set_texts
from engine.i18n import tr


def paint_empty_state(painter: QPainter, area: QRectF, icon: str, text: str) -> None:
    """Paint an icon on a disc, and under it a sentence on how to fill the panel. A low area gets only the sentence."""
    colours = theme.current()
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(theme.font(theme.em(theme.SMALL)))
    column = area.adjusted(theme.PADDING, 0, -theme.PADDING, 0)
    text_height = painter.boundingRect(column, flags, text).height()
    side = theme.em(2.8)
    spare = area.height() - text_height - side - theme.GAP
    if spare >= 0:
        disc = QRectF(area.center().x() - side / 2, area.top() + spare / 2, side, side)
        inset = side / 4
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.accent_tint))
        painter.drawEllipse(disc)
        paint_icon(painter, disc.adjusted(inset, inset, -inset, -inset), icon, colours.accent)
        column.setTop(disc.bottom() + theme.GAP)
    else:
        column.setTop(area.center().y() - text_height / 2)
    painter.setPen(theme.colour(colours.faint))
    painter.drawText(column, flags, text)
    painter.restore()


class EmptyState(QWidget):
    """An icon and a sentence, which is marked by `N_`."""

    def __init__(self, icon: str, text: str) -> None:
        super().__init__()
        self.icon = icon
        self.text = text
        set_texts(self, name=text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_empty_state(painter, QRectF(self.rect()), self.icon, tr(self.text))
