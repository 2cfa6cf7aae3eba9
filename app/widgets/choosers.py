"""Compact ways of choosing one among many: a list in columns under headings, and a menu in place of tabs."""

import math
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QMenu, QSizePolicy, QTabWidget

from app.style import theme
from app.style.retranslation import menu_text, set_texts
from app.widgets.buttons import Button, Look
from app.widgets.inputs import Choice, Popup
from app.widgets.labels import Heading
from app.widgets.layout import column, row

_ROWS_PER_COLUMN = 12
_MAX_COLUMNS = 3


class GroupedChoice(Choice):
    """A `Choice` that opens as columns of titles under headings. Both are marked by `N_`."""

    def __init__(self, groups: Mapping[str, Mapping[str, str]]) -> None:
        super().__init__({name: title for titles in groups.values() for name, title in titles.items()})
        self.groups = groups
        self.items: dict[str, Button] = {}
        self.popup: Popup | None = None  # built when it is first opened
        self.currentIndexChanged.connect(self.updateGeometry)

    def show_value(self, name: str) -> None:
        if name != self.currentData():
            super().show_value(name)
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        """As wide as the title on show, and not as the longest."""
        return QSize(self.fontMetrics().horizontalAdvance(self.currentText()) + theme.em(2.6), theme.em(2.15))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.em(6), self.sizeHint().height())

    def showPopup(self) -> None:
        if self.popup is None:
            self.popup = self._build_popup()
        for name, item in self.items.items():
            item.setChecked(name == self.currentData())
        self.popup.open_by(self, align=Qt.AlignmentFlag.AlignLeft)
        self.items[self.currentData()].setFocus()

    def _build_popup(self) -> Popup:
        rows = self.count() + len(self.groups)
        columns = [column(spacing=0) for _ in range(min(_MAX_COLUMNS, math.ceil(rows / _ROWS_PER_COLUMN)))]
        placed = 0
        for heading, titles in self.groups.items():
            middle = placed + (len(titles) + 1) / 2
            layout = columns[int(middle * len(columns) / rows)]
            if layout.count():
                layout.addSpacing(theme.PADDING)
            layout.addWidget(Heading(heading, indent=theme.GAP))
            for name, title in titles.items():
                layout.addWidget(self._item(name, title))
            placed += len(titles) + 1
        for layout in columns:
            layout.addStretch(1)
        return Popup(self.window(), row(*columns, margin=theme.PADDING, spacing=theme.PADDING))

    def _item(self, name: str, title: str) -> Button:
        item = set_texts(Button(look=Look.ITEM), title)
        item.setCheckable(True)
        item.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        item.clicked.connect(partial(self._pick, name))
        self.items[name] = item
        return item

    def _pick(self, name: str, *_: bool) -> None:
        assert self.popup is not None
        self.popup.close()
        self.setCurrentIndex(self.findData(name))


class TabMenu(Button):
    """Takes the place of a tab widget's bar: it names the current tab, and drops a menu of the visible ones."""

    picked = Signal()  # from the menu, be it the current tab

    def __init__(self, tabs: QTabWidget) -> None:
        super().__init__(look=Look.QUIET)
        self.tabs = tabs
        self.drops = True
        self.bold = True
        self.tab_list = QMenu(self)
        self.tab_list.aboutToShow.connect(self._list_tabs)
        self.clicked.connect(partial(self.drop, self.tab_list))
        tabs.tabBar().hide()
        tabs.currentChanged.connect(self._name_tab)

    def refresh(self) -> None:
        self._name_tab()
        super().refresh()

    def _name_tab(self) -> None:
        self.setText(menu_text(self.tabs.tabText(self.tabs.currentIndex())))

    def _list_tabs(self) -> None:
        self.tab_list.clear()
        for index in range(self.tabs.count()):
            if self.tabs.isTabVisible(index):
                item = self.tab_list.addAction(self.tabs.tabText(index), partial(self._pick, index))
                item.setCheckable(True)
                item.setChecked(index == self.tabs.currentIndex())

    def _pick(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        self.picked.emit()
