"""The Cat & Mouse board with its bar, and the panel that replaces the update panel during games."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.cat_and_mouse.canvas import CatAndMouseCanvas
from app.cat_and_mouse.games import EvaluationGames, Games
from app.panels.plot import Plot
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.buttons import button
from app.widgets.labels import FitLabel
from app.widgets.layout import column, container, on_paper, row
from engine.i18n import N_, count, number, tr


class CatAndMouseBoard(QWidget):
    """The canvas, under a status line and buttons."""

    def __init__(self, canvas: CatAndMouseCanvas, actions: Actions) -> None:
        super().__init__()
        self.canvas = canvas
        self.status = FitLabel(1.05, bold=True)
        self.status.setObjectName("chase_status")
        tip = N_("A state is seen once the mouse has acted in it. Drag any of the three to look at other states.")
        set_texts(self.status, tip=tip)
        names = ("chase_inside", "chase_next", "chase_back", "chase_exam", "chase_match")
        self.buttons = {name: button(actions[name], stretches=False) for name in names}
        for name, made in self.buttons.items():
            made.setObjectName(name)
        self.button_row = container(row(*self.buttons.values(), spacing=2))
        self.setLayout(column(row((self.status, 1), self.button_row, margin=3), (canvas, 1), spacing=0))
        self.setFocusProxy(canvas)
        on_paper(self)

    def refresh(self) -> None:
        """Show the buttons that apply, and the status."""
        for name in ("chase_inside", "chase_next", "chase_back"):
            self.buttons[name].setVisible(self.buttons[name].isEnabled())
        self.buttons["chase_match"].setVisible(self.canvas.hypothetical is None)  # for room
        self.status.show_text(self._status())

    def _status(self) -> str:
        canvas = self.canvas
        if canvas.games is not None:
            return canvas.games.status
        if canvas.scene is None:
            return ""
        snapshot = canvas.scene.snapshot
        states = count(canvas.scene.world.size)
        if snapshot.position is None:
            return tr("States: {states}", states=states)
        return tr("States seen: {seen} of {states}", seen=count(snapshot.seen), states=states)


class GamesPanel(QStackedWidget):
    """The results of an evaluation, or the rules for playing the cat."""

    def __init__(self, canvas: CatAndMouseCanvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.cheeses = Plot()
        self.captures = Plot()
        self.summary = FitLabel(1.1, bold=True)
        self.rules = FitLabel(1.25, lines=3.1)
        self.summary.setObjectName("exam_summary")
        for label in (self.summary, self.rules):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(container(column(self.summary, (row(self.cheeses, self.captures), 1), margin=3, spacing=0)))
        self.addWidget(container(column(self.rules, margin=8)))
        self._drawn: tuple[int, int] | None = None
        on_paper(self)

    def follow(self, games: Games | None) -> None:
        """Refresh if another game has begun."""
        drawn = None
        if games:
            drawn = (id(games), games.game)
        if self._drawn != drawn:
            self._drawn = drawn
            self.refresh()

    def refresh(self) -> None:
        """Show the page for the present games."""
        games = self.canvas.games
        if isinstance(games, EvaluationGames):
            self.setCurrentIndex(0)
            self._plot(games)
            return
        self.setCurrentIndex(1)
        if games is not None:
            lines = [
                tr("You are the cat. The arrow shows where the mouse goes next: land on it."),
                tr("Use the arrow keys, the number pad or a click. Space waits; Esc leaves."),
                tr("A capture scores for you, and a cheese for the mouse."),
            ]
            self.rules.show_text("\n".join(lines))

    def _plot(self, evaluation: EvaluationGames) -> None:
        cheeses, captures, _ = evaluation.results
        colours = theme.current()
        games = np.arange(1, len(cheeses) + 1)
        means = {"cheeses": number(cheeses.mean(), 3), "share": number(100 * captures.mean(), 3)}
        self.summary.show_text(tr("Learning off: {cheeses} cheeses a game, caught in {share}% of games", **means))
        self.cheeses.draw(
            tr("Cheese by game"),
            games,
            cheeses,
            colours.accent,
            marks=[evaluation.game],
            level=cheeses.mean(),
            spans=(0, 1),
        )
        shares = captures.cumsum() / games
        self.captures.draw(
            tr("Share of captures so far"), games, shares, colours.ink, marks=[evaluation.game], spans=(0, 1)
        )
