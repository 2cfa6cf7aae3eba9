"""A run as an animated GIF. It is played again on a timeline of its own, so the run itself is not touched."""

import io
from collections import deque
from dataclasses import replace

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from app.board import draw
from app.board.formula import CENTRE, paint_formula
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
from engine.i18n import count, number, tr
from engine.process.snapshot import Snapshot
from engine.simulation import Simulation
from engine.timeline.timeline import Timeline

MAX_FRAMES = 60  # of about a megabyte each, until the file is written
STEP_MS = 1500
SAMPLE_MS = 400
LAST_MS = 4000
_MAX_BOARD_SIZE = QSizeF(1280, 720)
_MIN_WIDTH = 800
_HEADING_HEIGHT = 44
_FORMULA_HEIGHT = 76


def frame_steps(last: int, entries: int) -> list[int]:
    """The steps to show of a run of `last` steps, whose Q table has `entries` entries.

    A short run shows every step. In a long one the gaps grow, because learning is fastest at first. They grow
    little during the first `entries` steps, when most values have not changed yet.
    """
    if last < MAX_FRAMES:
        return list(range(last + 1))
    wanted = np.geomspace(entries, entries + last, MAX_FRAMES)[:-1] - entries
    return [*(max(index, int(step)) for index, step in enumerate(wanted.tolist())), last]


class Animation:
    """The frames of a run. Create it on the run's thread; any thread may then render it."""

    def __init__(self, simulation: Simulation, view: str = "q") -> None:

        if not simulation.process.steps:
            raise InputError(tr("There is nothing to animate yet: the run has taken no steps."))
        self.steps = frame_steps(simulation.process.steps, simulation.world.slots.size)
        self._last = Scene(simulation.snapshot(), view)
        self._replay = Simulation(Timeline(simulation.timeline.branch.copy()))
        self._replay.timeline.keeps_checkpoints = False
        self._frames: deque[Image.Image] = deque()
        self.frames_done = 0

    def render_frames(self) -> Progress:
        """Replay the run and paint each frame, yielding the share that is done."""
        palette = Palette(self._frame(self._last.snapshot))
        for step in self.steps:
            for _ in self._replay.work(Seek(step)):
                yield self.frames_done / len(self.steps)
            self._frames.append(palette.indexed(self._frame(self._replay.snapshot())))
            self.frames_done += 1
            yield self.frames_done / len(self.steps)

    def gif(self) -> bytes:
        """The GIF file. Call it once, after `render_frames`: each frame is freed as Pillow copies it."""
        pause = STEP_MS if self.steps[-1] < MAX_FRAMES else SAMPLE_MS
        durations = [pause] * (self.frames_done - 1) + [LAST_MS]
        file = io.BytesIO()
        frames = (self._frames.popleft() for _ in durations)
        next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=False)
        return file.getvalue()

    def _frame(self, snapshot: Snapshot) -> QImage:
        board = board_size(self._last)
        scene = replace(self._last, snapshot=snapshot)
        board = board.scaled(_MAX_BOARD_SIZE.boundedTo(board * 1.6), Qt.AspectRatioMode.KeepAspectRatio)
        size = QSizeF(
            max(board.width(), _MIN_WIDTH), board.height() + _HEADING_HEIGHT + LEGEND_HEIGHT + _FORMULA_HEIGHT
        )
        return formats.image(size, lambda painter, rect: _paint_frame(painter, rect, scene), scale=1)


def _paint_frame(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    board = rect.adjusted(0, _HEADING_HEIGHT, 0, -LEGEND_HEIGHT - _FORMULA_HEIGHT)
    _paint_heading(painter, rect.adjusted(14, 0, -14, _HEADING_HEIGHT - rect.height()), scene.snapshot)
    paint_board(painter, board, scene)
    paint_legend(painter, QRectF(board.left(), board.bottom(), board.width(), LEGEND_HEIGHT), scene)
    strip = QRectF(14, rect.bottom() - _FORMULA_HEIGHT, rect.width() - 28, _FORMULA_HEIGHT / 2)
    for terms, pixels in zip(formula_lines(scene.snapshot), (20, 28), strict=False):
        paint_formula(painter, strip, terms, pixels, align=CENTRE)
        strip.translate(0, strip.height())


def _paint_heading(painter: QPainter, strip: QRectF, snapshot: Snapshot) -> None:
    colours = theme.current()
    settings = snapshot.settings
    y = strip.center().y()
    if settings.rule.plans:
        counters = f"{tr('Sweep')} {count(snapshot.episode)}    {tr('Backups')} {count(snapshot.steps)}"
    else:
        counters = f"{tr('Episode')} {count(snapshot.episode)}    {tr('Step')} {count(snapshot.steps)}"
    room = strip.width() - draw.text(painter, strip.left(), y, counters, 20, colours.ink, bold=True, align=0) - 20
    title = tr(settings.rule.title)
    if settings.uses("epsilon") and not settings.rule.plans:
        title += f"    ε = {number(settings.epsilon, 2)}"
    draw.text(painter, strip.right(), y, draw.elided(title, 18, room), 18, colours.faint, align=1)
