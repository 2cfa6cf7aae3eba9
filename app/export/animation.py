"""A run as an animated GIF. It is played again on a timeline of its own, so the run itself is not touched."""

import io
from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from app.board import draw
from app.board.painter import paint_board, paint_legend
from app.board.scene import Scene
from app.export import formats
from app.export.drawings import LEGEND_HEIGHT, board_size
from app.export.palette import Palette
from app.style import theme
from engine.commands import Seek
from engine.core.work import Progress
from engine.errors import InputError
from engine.explain.formula import formula_lines
from engine.formula.terms import Line, plain
from engine.i18n import count, number, tr
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.simulation import Simulation

MAX_FRAMES = 60  # of about a megabyte each, until the file is written
STEP_MS = 1500
SAMPLE_MS = 400
LAST_MS = 4000
_LARGEST_BOARD = QSizeF(1280, 720)
_LEAST_WIDTH = 800
# heights
_HEADING = 44
_FORMULA = 76


def frame_steps(last: int, entries: int) -> list[int]:
    """Every step of a short run. Of a long one, steps ever further apart, because learning is fastest at first.

    Little shows before each of the Q table's entries has had a step, so until then the gaps hardly grow.
    """
    if last < MAX_FRAMES:
        return list(range(last + 1))
    wanted = np.geomspace(entries, entries + last, MAX_FRAMES)[:-1] - entries
    return [*(max(index, int(step)) for index, step in enumerate(wanted.tolist())), last]


class Animation:
    """It is made where the run is; then any thread may `film` it."""

    def __init__(self, simulation: "Simulation", view: str = "q") -> None:
        from engine.simulation import Simulation
        from engine.timeline.timeline import Timeline

        if not simulation.process.steps:
            raise InputError(tr("There is nothing to animate yet: the run has taken no steps."))
        self.steps = frame_steps(simulation.process.steps, simulation.world.slots.size)
        self._last = Scene(simulation.snapshot(), view)
        self._again = Simulation(Timeline(simulation.timeline.branch.copy()))
        self._again.timeline.keeps_checkpoints = False
        self._frames: deque[Image.Image] = deque()
        self.painted = 0

    def film(self) -> Progress:
        palette = Palette(self._frame(self._last.snapshot))
        for step in self.steps:
            for _ in self._again.work(Seek(step)):
                yield self.painted / len(self.steps)
            self._frames.append(palette.indexed(self._frame(self._again.snapshot())))
            self.painted += 1
            yield self.painted / len(self.steps)

    def gif(self) -> bytes:
        """Once, after `film`. Pillow keeps a copy of each frame, so each is let go as it is handed over."""
        pause = STEP_MS if self.steps[-1] < MAX_FRAMES else SAMPLE_MS
        durations = [pause] * (self.painted - 1) + [LAST_MS]
        file = io.BytesIO()
        going = (self._frames.popleft() for _ in durations)
        next(going).save(file, "GIF", save_all=True, append_images=going, duration=durations, loop=0, optimize=False)
        return file.getvalue()

    def _frame(self, snapshot: Snapshot) -> QImage:
        board = board_size(self._last)
        scene = replace(self._last, snapshot=snapshot)
        board = board.scaled(_LARGEST_BOARD.boundedTo(board * 1.6), Qt.AspectRatioMode.KeepAspectRatio)
        size = QSizeF(max(board.width(), _LEAST_WIDTH), board.height() + _HEADING + LEGEND_HEIGHT + _FORMULA)
        return formats.image(size, lambda painter, rect: _paint_frame(painter, rect, scene), 1)


def _paint_frame(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    board = rect.adjusted(0, _HEADING, 0, -LEGEND_HEIGHT - _FORMULA)
    _paint_heading(painter, rect.adjusted(14, 0, -14, _HEADING - rect.height()), scene.snapshot)
    paint_board(painter, board, scene)
    paint_legend(painter, QRectF(board.left(), board.bottom(), board.width(), LEGEND_HEIGHT), scene)
    for index, terms in enumerate(formula_lines(scene.snapshot)):
        y = rect.bottom() - _FORMULA + 16 + 34 * index
        _paint_terms(painter, QRectF(14, y, rect.width() - 28, 0), terms, 24 if index else 18, bool(index))


def _paint_heading(painter: QPainter, strip: QRectF, snapshot: Snapshot) -> None:
    look = theme.current()
    settings = snapshot.settings
    y = strip.center().y()
    names = (tr("Sweep"), tr("Backups")) if settings.rule.plans else (tr("Episode"), tr("Step"))
    counters = f"{names[0]} {count(snapshot.episode)}    {names[1]} {count(snapshot.steps)}"
    room = strip.width() - draw.text(painter, strip.left(), y, counters, 20, look.ink, bold=True, align=0) - 20
    explores = settings.uses("epsilon") and not settings.rule.plans
    title = tr(settings.rule.title) + f"    ε = {number(settings.epsilon, 2)}" * explores
    draw.text(painter, strip.right(), y, draw.elided(title, 18, room), 18, look.faint, align=1)


def _paint_terms(painter: QPainter, room: QRectF, terms: Line, size: float, bold: bool) -> None:
    size = min(size, 0.97 * size * room.width() / max(1, draw.text_width(plain(terms), size, bold)))
    x = room.left()
    for text, role in terms:  # a plain space at the end of a text would have no width
        x += draw.text(
            painter, x, room.top(), text.replace(" ", "\xa0"), size, theme.current().roles[role], bold, align=0
        )
