"""Buttons. A screen has one `primary_button`; the rest are outlined or quiet."""

from collections.abc import Mapping
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QMenu, QSizePolicy, QToolButton, QWidget

from app.style import theme
from app.style.icons import paint_icon
from app.style.retranslation import set_texts
from app.widgets.layout import row

_RADIUS = 6
_ICON_EMS = 1.2
_GAP_EMS = 0.4


class Look(Enum):
    """How much a button draws the eye."""

    PRIMARY = auto()  # filled with the accent
    OUTLINED = auto()
    QUIET = auto()  # bare until the pointer is on it
    SEGMENT = auto()  # one of a `SegmentedChoice`
    ITEM = auto()  # a row of a list


class Button(QToolButton):
    """A flat button with a text, an icon or both. It keeps Space while it has the focus."""

    def __init__(self, action: QAction | None = None, look: Look = Look.OUTLINED, icon: str = "") -> None:
        super().__init__()
        self.look = look
        self.icon_name = icon
        self.shows_text = True
        self.drops = False  # it opens a menu or a popup, and shows a chevron
        self._elides = False
        self.ems = theme.BODY  # the size of its type
        self.bold = look is Look.PRIMARY
        self.installEventFilter(self)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if action is not None:
            self.setDefaultAction(action)

    def show_text(self, shown: bool) -> None:
        """Show the text beside the icon, or only the icon."""
        if shown != self.shows_text:
            self.shows_text = shown
            self.refresh()

    def let_elide(self) -> None:
        """Let it be narrower than its text, which then ends in an ellipsis."""
        self._elides = True
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        if self.look in (Look.SEGMENT, Look.ITEM):
            return QSize(self._content_width() + self._em(1.2), self._em(1.8))
        height = self._em(2.15)
        if not self._label():
            return QSize(max(height, self._content_width() + self._em(0.8)), height)
        padding = 2.2 if self.look is Look.PRIMARY else 1.3
        return QSize(self._content_width() + self._em(padding), height)

    def minimumSizeHint(self) -> QSize:
        if self._elides:
            return QSize(self._em(6), self.sizeHint().height())
        return self.sizeHint()

    def drop(self, menu: QMenu, *_: bool) -> None:
        """Open a menu under the button."""
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Someone who has tabbed to a button means Space for it, and not for Step."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() == Qt.Key.Key_Space)
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_face(painter)
            self._paint_content(painter)

    def _em(self, times: float = 1) -> int:
        return theme.em(self.ems * times)

    def _font(self) -> QFont:
        return theme.font(self._em(), self.bold)

    def _label(self) -> str:
        if not self.shows_text:
            return ""
        return self.text().replace("&&", "&")

    def _content_width(self) -> int:
        widths = []
        if self.icon_name:
            widths.append(self._em(_ICON_EMS))
        if self._label():
            widths.append(QFontMetrics(self._font()).horizontalAdvance(self._label()))
        if self.drops:
            widths.append(self._em())
        return sum(widths) + self._em(_GAP_EMS) * max(0, len(widths) - 1)

    def _fill(self) -> QColor:
        colours = theme.current()
        pointed_at = self.isEnabled() and (self.underMouse() or self.isDown())
        if self.look is Look.PRIMARY:
            if not self.isEnabled():
                return theme.colour(colours.hairline)
            if pointed_at:
                return theme.colour(colours.accent).darker(125 if self.isDown() else 110)
            return theme.colour(colours.accent)
        if self.isChecked():
            return theme.colour(colours.accent_tint)
        if pointed_at:
            return theme.colour(colours.ink, 40 if self.isDown() else 18)
        if self.look is Look.OUTLINED:
            return theme.colour(colours.paper)
        return theme.colour(colours.paper, 0)

    def _shade(self) -> str:
        colours = theme.current()
        if not self.isEnabled():
            return colours.disabled
        if self.look is Look.PRIMARY:
            return colours.paper
        if self.isChecked():
            return colours.accent
        if self.look is Look.SEGMENT:
            return colours.faint
        return colours.ink

    def _paint_face(self, painter: QPainter) -> None:
        colours = theme.current()
        inset = 0.5
        if self.hasFocus():
            inset = 1
            painter.setPen(QPen(theme.colour(colours.ink if self.look is Look.PRIMARY else colours.accent), 2))
        elif self.isChecked():
            painter.setPen(theme.colour(colours.accent))  # a tint alone is lost on a projector
        elif self.look is Look.OUTLINED:
            painter.setPen(theme.colour(colours.line if self.isEnabled() else colours.hairline))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._fill())
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), _RADIUS, _RADIUS)

    def _paint_content(self, painter: QPainter) -> None:
        shade = self._shade()
        left = max(self._em(0.3), (self.width() - self._content_width()) // 2)
        if self.look is Look.ITEM:
            left = theme.GAP
        right = self.width() - left
        if self.icon_name:
            side = self._em(_ICON_EMS)
            paint_icon(painter, QRectF(left, (self.height() - side) // 2, side, side), self.icon_name, shade)
            left += side + self._em(_GAP_EMS)
        if self.drops:
            side = self._em()
            paint_icon(
                painter, QRectF(right - side, (self.height() - side) // 2 + 1, side, side), "chevron-down", shade
            )
            right -= side + self._em(_GAP_EMS)
        painter.setFont(self._font())
        painter.setPen(theme.colour(shade))
        label = painter.fontMetrics().elidedText(self._label(), Qt.TextElideMode.ElideRight, right - left + 2)
        painter.drawText(QRectF(left, 0, self.width() - left, self.height()), Qt.AlignmentFlag.AlignVCenter, label)


def button(action: QAction | None = None, stretches: bool = True, icon: str = "") -> Button:
    """An outlined button, for an action if one is given. One that `stretches` shares its row's spare width."""
    made = Button(action, Look.OUTLINED, icon)
    if stretches:
        made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


def primary_button(action: QAction | None = None, icon: str = "") -> Button:
    """The one filled button of a screen."""
    return Button(action, Look.PRIMARY, icon)


def quiet_button(action: QAction | None = None, icon: str = "") -> Button:
    """A button with no outline."""
    return Button(action, Look.QUIET, icon)


def icon_button(icon: str, action: QAction | None = None) -> Button:
    """A quiet button that shows only an icon. Its text is still its accessible name."""
    made = quiet_button(action, icon)
    made.show_text(False)
    return made


def menu_button(menu: QMenu, look: Look = Look.QUIET, icon: str = "") -> Button:
    """A button that drops a menu."""
    made = Button(look=look, icon=icon)
    made.drops = True
    made.clicked.connect(partial(made.drop, menu))
    return made


class SegmentedChoice(QWidget):
    """A few names side by side, shown by their titles, which are marked by `N_`. The user's pick emits `picked`."""

    picked = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.buttons: dict[str, Button] = {}
        self._group = QButtonGroup(self)
        self._row = row(margin=2, spacing=0)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        for name, title in titles.items():
            self.add(name, title)

    def add(self, name: str, title: str, tip: str = "") -> Button:
        """Add a segment at the end. The first is chosen to begin with."""
        segment = set_texts(Button(look=Look.SEGMENT), title, tip)
        segment.ems = theme.SMALL
        segment.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        segment.setCheckable(True)
        segment.setChecked(not self.buttons)
        segment.clicked.connect(partial(self._emit_picked, name))
        self.buttons[name] = segment
        self._group.addButton(segment)
        self._row.addWidget(segment)
        return segment

    def value(self) -> str:
        """The name that is chosen."""
        return next(name for name, segment in self.buttons.items() if segment.isChecked())

    def show_value(self, name: str) -> None:
        """Choose a name without emitting `picked`."""
        self.buttons[name].setChecked(True)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(theme.current().button))
            painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)

    def _emit_picked(self, name: str, *_: bool) -> None:
        self.picked.emit(name)
