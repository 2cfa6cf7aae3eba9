"""The Cat & Mouse board with its buttons, and the panel that replaces the update panel during games."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.board.cat_and_mouse.side_by_side import cheeses_a_game
from app.board.charts.chart import Chart, ChartLine
from app.cat_and_mouse import match
from app.cat_and_mouse.canvas import CatAndMouseCanvas
from app.cat_and_mouse.games import BeforeAndAfter, EvaluationGames, LiveGames
from app.cat_and_mouse.match import PlayerGames
from app.panels.plot import Plot
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.buttons import icon_button, primary_button, quiet_button
from app.widgets.labels import FitLabel
from app.widgets.layout import column, container, on_paper, row
from engine.i18n import N_, count, tr, trn
from engine.process.snapshot import Snapshot

_VIEWS = ("mouse_inside", "mouse_before_after", "mouse_exam", "mouse_match")
_TRAIN_EMS = 1.25


class CatAndMouseBoard(QWidget):
    """The canvas, under a row of buttons. Games have a status line below it, where the legend would be."""

    def __init__(self, canvas: CatAndMouseCanvas, actions: Actions) -> None:
        super().__init__()
        self.canvas = canvas
        self.status = FitLabel(theme.LARGE, bold=True)
        self.status.setObjectName("mouse_status")
        self.buttons = {name: quiet_button(actions[name]) for name in _VIEWS}
        views = list(self.buttons.values())
        train = primary_button(actions["mouse_train"], icon="dumbbell")
        train.ems = _TRAIN_EMS
        back = icon_button("undo-2", actions["mouse_back"])
        skip = quiet_button(actions["mouse_next"], "chevron-right")
        self.buttons |= {"mouse_train": train, "mouse_back": back, "mouse_next": skip}
        for name, made in self.buttons.items():
            made.setObjectName(name)
        self.button_row = container(row(train, None, back, *views, margin=theme.TIGHT, spacing=2))
        status_row = row((self.status, 1), skip)
        status_row.setContentsMargins(theme.GAP, 0, 0, 0)
        self.status_row = container(status_row)
        self.setLayout(column(self.button_row, (canvas, 1), self.status_row, spacing=0))
        self.setFocusProxy(canvas)
        on_paper(self)

    def present(self, presenting: bool) -> None:
        """A presentation's type is large, so the buttons beside Train take smaller type there."""
        ems = theme.SMALL if presenting else theme.BODY
        for name in _VIEWS:
            if self.buttons[name].ems != ems:
                self.buttons[name].ems = ems
                self.buttons[name].refresh()

    def refresh(self) -> None:
        """Show the buttons that apply, and the status."""
        games = self.canvas.games
        self.buttons["mouse_back"].setVisible(self.canvas.hypothetical is not None)
        self.status_row.setVisible(isinstance(games, LiveGames))
        if isinstance(games, LiveGames):
            self.status.show_text(games.status)


class StatesSeen(FitLabel):
    """A line that says in how many of its states the mouse has acted."""

    def __init__(self) -> None:
        super().__init__(theme.SMALL, faint=True)
        self.setObjectName("states_seen")
        tip = N_("A state is seen once the mouse has acted in it. Drag any of the three to look at other states.")
        set_texts(self, tip=tip)

    def follow(self, snapshot: Snapshot | None) -> None:
        """Show a snapshot's count. With none, or with no table to fill, the line is hidden."""
        self.setVisible(snapshot is not None and snapshot.parameters is None)
        if snapshot is None:
            return
        states = count(snapshot.world.size)
        if snapshot.position is None:
            self.show_text(tr("States: {states}", states=states))
        else:
            self.show_text(tr("States seen: {seen} of {states}", seen=count(snapshot.seen), states=states))


class GamesPanel(QStackedWidget):
    """The results of an exam, or a headline and a few words on what the board shows."""

    def __init__(self, canvas: CatAndMouseCanvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.cheeses = Plot()
        self.summary = FitLabel(theme.LARGE, bold=True)
        self.summary.setObjectName("exam_summary")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.headline = FitLabel(theme.TITLE, bold=True)
        self.headline.setObjectName("mouse_headline")
        self.words = FitLabel(theme.LARGE, lines=3.4)
        self.headline.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        self.addWidget(container(column(self.summary, (self.cheeses, 1), margin=theme.TIGHT, spacing=0)))
        self.addWidget(container(column(None, self.headline, self.words, None, margin=theme.GAP, spacing=theme.GAP)))
        self._snapshot: Snapshot | None = None
        self._training = False
        self._plotted: tuple[EvaluationGames, int] | None = None
        on_paper(self)

    def follow(self, snapshot: Snapshot, training: bool) -> None:
        """Show the page for the present games, or for a run that is being trained or has just been."""
        self._snapshot = snapshot
        self._training = training
        self._show()

    def refresh(self) -> None:
        """Show the page again, in the present theme and language."""
        self._plotted = None
        self._show()

    def _show(self) -> None:
        games = self.canvas.games
        if isinstance(games, EvaluationGames):
            self.setCurrentIndex(0)
            self._plot(games)
            return
        self.setCurrentIndex(1)
        self._plotted = None
        if isinstance(games, PlayerGames):
            headline, words = _rules(games)
        elif isinstance(games, BeforeAndAfter):
            headline, words = _about_two_mice(games)
        elif self._training and self._snapshot is not None:
            headline, words = _about_training(self._snapshot)
        else:
            headline = tr("Drag the cat or the cheese")
            words = tr("Each cell shows what the mouse would do there. Step shows its next update.")
        self.headline.show_text(headline)
        self.words.show_text(words)

    def _plot(self, exam: EvaluationGames) -> None:
        if self._plotted == (exam, exam.game):
            return
        self._plotted = (exam, exam.game)
        cheeses, captures, _ = exam.results
        mean = float(cheeses.mean())
        caught = tr("caught in {caught} of {games} games", caught=count(int(captures.sum())), games=count(len(cheeses)))
        self.summary.show_text(f"{cheeses_a_game(mean)} · {caught}")
        line = ChartLine("", np.arange(1.0, len(cheeses) + 1), cheeses, shade=theme.current().accent)
        self.cheeses.show_chart(Chart([line], marks=[exam.game], levels=[("", mean)], spans=(0, 1)))


def _rules(games: PlayerGames) -> tuple[str, str]:
    goal = tr("Catch the mouse before it eats {cheeses} cheeses", cheeses=count(match.CHEESES))
    lines = [
        tr("The arrow is its next move: land on it. One move in ten is random, so stay close."),
        trn(
            "This mouse is worth {count} point for each move that you have left.",
            "This mouse is worth {count} points for each move that you have left.",
            games.worth,
        ),
        tr("Use the arrow keys or click; Space waits. Page Up aims, and Page Down moves."),
    ]
    return goal, "\n".join(lines)


def _about_two_mice(games: BeforeAndAfter) -> tuple[str, str]:
    if not games.after.trained_for:
        return tr("The mouse has learned nothing yet"), tr("Press Train, and see the difference.")
    lines = [
        tr("Both play typical games, with no learning and no exploring."),
        tr("Look inside the mouse to see what it has learned, or play the cat against it."),
    ]
    if games.planned:
        return tr("It worked this out from the rules of the game"), "\n".join(lines)
    return tr("Nobody told it to run: it learned from rewards alone"), "\n".join(lines)


def _about_training(snapshot: Snapshot) -> tuple[str, str]:
    if snapshot.planning:
        return tr("Planning…"), ""
    headline = tr("Training: game {game}", game=count(snapshot.episodes))
    if not snapshot.history.skill:
        return headline, ""
    skill = cheeses_a_game(snapshot.history.skill[-1].evaluation.mean_score)
    return headline, tr("Without exploring, it now eats {cheeses_a_game}.", cheeses_a_game=skill)
