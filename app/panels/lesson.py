"""A lesson's caption, above the board, and its table."""

import re
from html import escape
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from app.board import draw
from app.control.lesson_controller import LessonController
from app.control.pager import Pager
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.buttons import button
from app.widgets.labels import FitLabel
from app.widgets.layout import column, container, on_paper, row
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import action_sign
from engine.i18n import N_, number, tr

_MAX_ROWS = 7


class LessonBar(QWidget):
    """The title and caption of a lesson's page, with buttons to turn it."""

    def __init__(self, pager: Pager[Any], actions: Actions) -> None:
        super().__init__()
        self.pager = pager
        self.title = FitLabel(0.9, faint=True)
        self.caption = FitLabel(1.35, lines=2, bold=True)
        self.caption.setObjectName("caption")
        self.previous = set_texts(button(stretches=False), "◀", N_("The page before (Page Up)."), N_("Previous page"))
        self.following = set_texts(button(stretches=False), "▶", N_("The next page (Page Down)."), N_("Next page"))
        self.previous.clicked.connect(actions["page_up"].trigger)
        self.following.clicked.connect(actions["page_down"].trigger)
        free_play = button(actions["leave_lesson"], stretches=False)
        self.buttons = container(row(self.previous, self.following, free_play))
        self.setLayout(row((column(self.title, self.caption, spacing=0), 1), self.buttons, margin=6, spacing=10))
        on_paper(self)
        pager.turned.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        """Show the present page, or hide the bar if there is no lesson."""
        lesson = self.pager.lesson
        page = self.pager.page
        place = self.pager.number + 1
        self.setVisible(lesson is not None)
        if lesson is not None and page is not None:
            self.title.show_text(f"{lesson.title}   {place} / {len(lesson.pages)}")
            self.caption.show_text(re.sub(r" ([=+·]) ", "\u00a0\\1\u00a0", page.caption))  # sums stay whole
            self.previous.setEnabled(place > 1)
            self.following.setEnabled(place < len(lesson.pages))


class LessonTable(QLabel):
    """Chosen values as each episode left them. One that has just changed is in colour."""

    def __init__(self, lesson_controller: LessonController) -> None:
        super().__init__()
        self.lesson_controller = lesson_controller
        self.setObjectName("lesson_table")
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        on_paper(self)
        lesson_controller.turned.connect(self.refresh)
        lesson_controller.view_state.changed.connect(self.refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Rebuild the table in a font that fits."""
        lesson = self.lesson_controller.lesson
        page = self.lesson_controller.page
        colours = theme.current()
        if lesson is None or page is None or not lesson.file.table:
            return
        world = lesson.world
        rows = page.rows
        if self.lesson_controller.view_state.stage != Stage.UPDATE:
            rows = rows[:-1]
        heads = [(world.state_label(s), "V" if a is None else action_sign(world, s, a)) for s, a in lesson.columns]
        lines = [[f"<b>{escape(top)}<br>{escape(bottom)}</b>" for top, bottom in (("Q", tr("ep.")), *heads)]]
        for index, (episode, values) in list(enumerate(rows))[-_MAX_ROWS:]:
            previous = rows[index - 1][1] if index else [0] * len(values)
            cells = [str(episode)]
            for value, old in zip(values, previous, strict=True):
                text = number(value, 4)
                if value != old:
                    text = f'<b style="color:{colours.roles["old"]}">{text}</b>'
                cells.append(text)
            lines.append(cells)
        ems = sum(max(2.5, *(draw.text_width(part, 20, bold=True) / 20 for part in head)) + 0.3 for head in heads) + 2.3
        self.setFont(
            theme.font(max(8, int(min(theme.em(1.3), self.width() / ems, self.height() / (1.32 * (_MAX_ROWS + 2))))))
        )
        body = "".join(
            "<tr>" + "".join(f'<td align="center"><nobr>{cell}</nobr></td>' for cell in line) + "</tr>"
            for line in lines
        )
        self.setText(f'<table width="100%" cellspacing="0" cellpadding="1">{body}</table>')
