"""A run as an animated GIF. It is played again on a timeline of its own, so the run itself is not touched."""

import io
from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from app import theme
from app.board import ink
from app.board.painter import paint_board, paint_legend
from app.board.scene import Scene
from app.export import formats
from app.export.drawings import LEGEND_HEIGHT, board_size
from app.export.palette import Palette
from engine.commands import Seek
from engine.errors import InputError
from engine.explain.formula import formula_lines
from engine.explain.terms import Line, plain
from engine.snapshot import Snapshot
from engine.words import count, number, tr
from engine.work import Progress

if TYPE_CHECKING:
    from engine.simulation import Simulation

MOST_FRAMES = 60  # of about a megabyte each, until the file is written
STEP_MS, SAMPLE_MS, LAST_MS = 1500, 400, 4000
_LARGEST_BOARD, _LEAST_WIDTH = QSizeF(1280, 720), 800
_HEADING, _FORMULA = 44, 76  # heights


def frame_steps(last: int, entries: int) -> list[int]:
    """Every step of a short run. Of a long one, steps ever further apart, because learning is fastest at first.

    Little shows before each of the Q table's entries has had a step, so until then the gaps hardly grow.
    """
    if last < MOST_FRAMES:
        return list(range(last + 1))
    wanted = np.geomspace(entries, entries + last, MOST_FRAMES)[:-1] - entries
    return [*(max(index, int(step)) for index, step in enumerate(wanted.tolist())), last]


class Animation:
    """It is made where the run is; then any thread may `film` it."""

    def __init__(self, simulation: "Simulation", view: str = "q") -> None:
        from engine.simulation import Simulation
        from engine.timeline import Timeline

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
        pause = STEP_MS if self.steps[-1] < MOST_FRAMES else SAMPLE_MS
        durations, file = [pause] * (self.painted - 1) + [LAST_MS], io.BytesIO()
        going = (self._frames.popleft() for _ in durations)
        next(going).save(file, "GIF", save_all=True, append_images=going, duration=durations, loop=0, optimize=False)
        return file.getvalue()

    def _frame(self, snapshot: Snapshot) -> QImage:
        board, scene = board_size(self._last), replace(self._last, snapshot=snapshot)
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
    look, settings, y = theme.current(), snapshot.settings, strip.center().y()
    names = (tr("Sweep"), tr("Backups")) if settings.rule.plans else (tr("Episode"), tr("Step"))
    counters = f"{names[0]} {count(snapshot.episode)}    {names[1]} {count(snapshot.steps)}"
    room = strip.width() - ink.write(painter, strip.left(), y, counters, 20, look.ink, bold=True, align=0) - 20
    explores = settings.uses("epsilon") and not settings.rule.plans
    title = tr(settings.rule.title) + f"    ε = {number(settings.epsilon, 2)}" * explores
    ink.write(painter, strip.right(), y, ink.shortened(title, 18, room), 18, look.faint, align=1)


def _paint_terms(painter: QPainter, room: QRectF, terms: Line, size: float, bold: bool) -> None:
    size = min(size, 0.97 * size * room.width() / max(1, ink.text_width(plain(terms), size, bold)))
    x = room.left()
    for text, role in terms:  # a plain space at the end of a text would have no width
        x += ink.write(
            painter, x, room.top(), text.replace(" ", "\xa0"), size, theme.current().roles[role], bold, align=0
        )
