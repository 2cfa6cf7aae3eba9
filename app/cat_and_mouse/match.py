"""Play the cat: the rules of the game, its score, and the best score on each board."""

import hashlib
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.cat_and_mouse.game_frame import GameFrame
from app.cat_and_mouse.games import LiveGames
from app.preferences import preferences
from app.style import theme
from app.style.theme import colour
from engine.evaluation import MouseEvaluator
from engine.i18n import count, tr, trn
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

MOVES = 40  # that the player has
CHEESES = 5  # with which the mouse wins
MISTAKES = 0.1  # the mouse's ε. One cat can never corner a trained mouse that makes none
_RESULT_DELAY_MS = 700  # so that the last move is seen before the result covers it


def best_score(world: CatAndMouseWorld) -> int:
    """The best score on this board so far, or 0."""
    stored = str(preferences().value(_key_of(world), 0))
    return int(stored) if stored.isdecimal() else 0


def _key_of(world: CatAndMouseWorld) -> str:
    """Boards that differ only in their titles, rewards or learning settings share a best score."""
    board = (world.walls.tolist(), list(world.actions), world.cat_moves, world.file.mouse.sees, world.file.mouse.sight)
    return "best_scores/" + hashlib.sha256(repr(board).encode()).hexdigest()[:16]


class PlayerGames(LiveGames):
    """A player steers the cat. The world's own cat moves after the mouse, so the player is shown the mouse's move.

    Args:
        evaluator: The mouse.
        skill: Its cheeses a game. A better mouse is worth more points.
    """

    def __init__(self, evaluator: MouseEvaluator, skill: float) -> None:
        super().__init__(evaluator)
        evaluator.explore(MISTAKES)
        world = evaluator.world
        self.worth = max(1, round(skill))  # points for each move that is left
        self.best = best_score(world)
        self.is_new_best = False
        self.allowed_moves = min(MOVES, evaluator.max_steps)
        self.cat_moves = list(dict.fromkeys([*world.cat_moves, "stay"]))
        self.aim: str | None = None  # the move that a clicker has picked
        self._cat_to = world.neighbours(self.cat_moves)
        self.timer.setInterval(_RESULT_DELAY_MS)
        self.timer.timeout.connect(self.changed)

    @property
    def moves_made(self) -> int:
        """In the present game."""
        return self.last.episode_steps if self.last else 0

    @property
    def moves_left(self) -> int:
        """The move that catches the mouse is not used up, so even the last one scores."""
        if self.won:
            return self.allowed_moves - self.moves_made + 1
        return self.allowed_moves - self.moves_made

    @property
    def won(self) -> bool:
        """Whether the cat has caught the mouse."""
        return self.last is not None and self.last.terminal

    @property
    def over(self) -> bool:
        if self.last is None:
            return False
        return self.last.ends or self.moves_made >= self.allowed_moves or self.last.score >= CHEESES

    @property
    def points(self) -> int:
        """The mouse's worth for each move that is left, if it was caught."""
        if not self.won:
            return 0
        return self.moves_left * self.worth

    @property
    def status(self) -> str:
        moves = tr("Moves left: {moves}", moves=count(self.moves_left))
        if not self.best:
            return moves
        return moves + "    " + tr("Best score: {points}", points=count(self.best))

    @property
    def result(self) -> tuple[str, str]:
        """The headline of a game that is over, and the line under it."""
        assert self.last is not None
        if self.won:
            points = trn("{count} point", "{count} points", self.points)
            if self.is_new_best:
                points = tr("{points}: a new best!", points=points)
            return trn("Caught in {count} move", "Caught in {count} moves", self.moves_made), points
        if self.last.score >= CHEESES:
            return tr("The mouse wins"), trn("It ate {count} cheese.", "It ate {count} cheeses.", self.last.score)
        return tr("The mouse wins"), tr("You ran out of moves.")

    @property
    def game_frame(self) -> GameFrame:
        game_frame = super().game_frame
        if self.over or game_frame.glide < 1:
            return game_frame
        return replace(game_frame, heading=self.evaluator.next_action)

    def reachable(self) -> dict[str, int]:
        """The cell that each of the cat's moves leads to, but for those that a wall blocks."""
        cat = self.evaluator.places.cat
        cells = zip(self.cat_moves, self._cat_to[cat].tolist(), strict=True)
        return {move: cell for move, cell in cells if cell != cat or move == "stay"}

    def steer(self, move: str) -> None:
        """Play one turn with this move of the cat, if it has such a move."""
        if self.over or move not in self.cat_moves:
            return
        step = self.evaluator.turn(move)
        self.last = step
        if self.aim not in (None, *self.reachable()):
            self.aim = "stay"
        if self.points > self.best:
            self.best = self.points
            self.is_new_best = True
            preferences().setValue(_key_of(self.evaluator.world), self.best)
        if self.over:
            self.timer.start()
        self._show(step)

    def play_again(self) -> None:
        """Begin the next game, once the result has been seen."""
        if self.over and not self.timer.isActive():
            self.next_game()

    def next_game(self) -> None:
        self.timer.stop()
        self.is_new_best = False
        self.aim = None
        super().next_game()

    def click(self, pages: int) -> None:
        """Page Up picks the next of the cat's moves, and Page Down makes it."""
        if self.over:
            self.play_again()
        elif pages > 0 and self.aim is not None:
            self.steer(self.aim)
        else:
            moves = list(self.reachable())
            picked = moves.index(self.aim) if self.aim else -1
            self.aim = moves[(picked + 1) % len(moves)]
            self.changed.emit()

    def paint_over(self, painter: QPainter, figure: CatAndMouseFigure, area: QRectF) -> None:
        """Paint on top of the board where the cat may go, or the result."""
        if self.over and not self.timer.isActive():
            mouse = figure.centre(area, self.game_frame.places.mouse)
            _paint_result(painter, figure.frame(area), mouse, *self.result, won=self.won)
        elif not self.over and self.game_frame.glide == 1:
            self._paint_moves(painter, figure, area)

    def _paint_moves(self, painter: QPainter, figure: CatAndMouseFigure, area: QRectF) -> None:
        accent = theme.current().accent
        for move, cell in self.reachable().items():
            box = figure.box(figure.frame(area), *figure.grid_place[cell])
            inset = box.height() * 0.05
            if move == self.aim:
                painter.setPen(draw.pen(accent, inset * 1.4))
            elif move != "stay":
                painter.setPen(draw.pen(accent, max(1.5, inset / 2), alpha=130))
            else:
                continue
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), theme.RADIUS, theme.RADIUS)


def _paint_result(painter: QPainter, floor: QRectF, mouse: QPointF, headline: str, detail: str, won: bool) -> None:
    """A card on the half of the floor where the mouse is not."""
    colours = theme.current()
    size = max(theme.em(), floor.height() / 26)
    lines = (
        (headline, size * 1.6, colours.accent if won else colours.ink, True),
        (detail, size * 1.2, colours.ink, True),
        (tr("Click or press Space to play again"), size, colours.faint, False),
    )
    width = max(draw.text_width(text, pixels, bold) for text, pixels, _, bold in lines) + size * 3
    card = QRectF(0, 0, width, size * 7.6)
    card.moveCenter(floor.center())
    if mouse.y() > floor.center().y():
        card.moveTop(floor.top() + size * 0.8)
    else:
        card.moveBottom(floor.bottom() - size * 0.8)
    painter.setPen(draw.pen(colours.accent if won else colours.line, 2))
    painter.setBrush(colour(colours.paper))
    painter.drawRoundedRect(card, theme.RADIUS, theme.RADIUS)
    centre = QPointF(card.center().x(), card.top() + size * 1.9)
    for text, pixels, shade, bold in lines:
        draw.text(painter, centre.x(), centre.y(), text, pixels, shade, bold)
        centre += QPointF(0, size * 2.05)
