"""A run's board on a page: alone, beside another, or as part of some other subject."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.charts.chart import line_colour
from app.board.continuous.agent import replay_seconds, replayed
from app.board.grids.figure import GridFigure
from app.board.pages.layout import BODY, LEAST, Slide, centred, columns, cut_bottom, cut_top, rows
from app.board.pages.spotting import note_board
from app.board.painter import KeyedFigure, figure_of, paint_board
from app.board.scene import BoardItem, Scene, TrueValues
from app.style import theme
from engine.core.mdp import World
from engine.explain.cycle import part_way
from engine.explain.network import has_network
from engine.formula.pseudo_code import Stage
from engine.i18n import N_, tr, trn
from engine.lessons.subjects.board import Board, BoardView
from engine.lessons.subjects.pairs import Boards, LabelledBoard
from engine.planning.accuracy import measure_accuracy
from engine.process.snapshot import Snapshot

_MAX_KEYED = 200  # states that are searched for two kinds of arrow
_KEYS = {
    "v": N_("Numbers: V, the value of each state"),
    "visits": N_("Numbers: how often each action was tried"),
    "truth": N_("Numbers: the exact values"),
    "error": N_("Numbers: the estimate minus the exact value"),
}


def scene_of(board: BoardView, snapshot: Snapshot | None = None, stage: Stage | None = None) -> Scene:
    """The board with the marks of its last step; or the same view of an earlier snapshot or stage."""
    if stage is None:
        stage = board.stage
    shown = part_way(snapshot or board.moment.snapshot, stage)
    truth = None
    if board.truth:
        truth = TrueValues.of(shown, board.truth, measure_accuracy(shown, board.truth))
        if board.truth.query.table is not None:  # the best actions would pass for that policy's own
            truth = truth._replace(best=np.zeros_like(truth.best))
    return Scene(
        shown,
        view=board.view,
        stage=stage,
        selected=BoardItem(*board.selected) if board.selected else None,
        truth=truth,
        path=board.path.states if board.path else (),
    )


def still_scene(board: BoardView, snapshot: Snapshot | None = None) -> Scene:
    """The board with no marks of its last step, and the agent where it will act next."""
    scene = scene_of(board, snapshot)
    planning = scene.snapshot.planning
    marks_improvement = planning is not None and planning.improved_state is not None and len(planning.switched) > 0
    return replace(
        scene,
        snapshot=replace(scene.snapshot, last_step=None, trail=()),
        with_agent=not board.path and (planning is None or marks_improvement),
    )


def walking_scene(board: BoardView, share: float, stage: Stage | None = None) -> Scene:
    """The board a share of the way through the page's steps. The last is shown as far as `stage`."""
    moment = board.moment
    if share >= 1 or not moment.steps:
        return scene_of(board, stage=stage)
    index, glide = divmod(share * (len(moment.frames) + 1), 1)
    snapshot = [*moment.frames, moment.snapshot][int(index)]
    return replace(scene_of(board, snapshot, min(board.stage, Stage.MOVE)), glide=glide)


def walk_seconds(board: BoardView) -> float:
    """How long the agent takes over the page's steps."""
    if not board.moment.steps or board.moment.snapshot.last_step is None:
        return 0
    return 0.45 * (len(board.moment.frames) + 1)


def aspect_of(world: World) -> float:
    """About how many times wider than high a world's picture is."""
    figure = figure_of(world)
    if isinstance(figure, GridFigure | CatAndMouseFigure):
        return figure.columns / figure.rows
    return 1.5


def paint_keyed_board(painter: QPainter, rect: QRectF, scene: Scene) -> QRectF:
    """Paint a board over a key to whatever on it would not explain itself. Returns the board's own rectangle."""
    key = _key(scene)
    if key:
        rect = centred(rect, rect.width(), rect.width() / aspect_of(scene.world) * 1.5 + theme.em(3))
        rect, strip = cut_bottom(rect, theme.em(1.2))
        size = theme.em(LEAST)
        while len(key) > 1 and sum(draw.text_width(text, size) + size for text, _ in key) > strip.width():
            key.pop(0)
        x = strip.center().x() - (sum(draw.text_width(text, size) + size for text, _ in key) - size) / 2
        for text, shade in key:
            text = draw.elided(text, size, strip.width())
            x += size + draw.text(painter, max(x, strip.left()), strip.center().y(), text, size, shade, align=0)
    paint_board(painter, rect, scene)
    note_board(painter, rect, scene)
    return rect


def _key(scene: Scene) -> list[tuple[str, str]]:
    colours = theme.current()
    if isinstance(figure := figure_of(scene.world), KeyedFigure):
        return [(item.text, item.shade) for item in figure.key(scene)]
    key = []
    if scene.state_map is not None:
        key.append((f"{scene.state_map.name}: {scene.state_map.meaning}", colours.faint))
    if scene.moved_states and scene.algorithm_marks:
        key.append((scene.algorithm_marks.legend, colours.roles["old"]))
    elif scene.mode in _KEYS:
        key.append((tr(_KEYS[scene.mode]), colours.faint))
    if scene.mode == "v" and any(scene.arrows(row)[1] for row in range(min(len(scene.values), _MAX_KEYED))):
        key += [("➜ " + tr("policy"), colours.roles["policy"]), ("➜ " + tr("greedy"), colours.ink)]
    if scene.truth is not None and scene.mode in ("policy", "error") and scene.truth.wrong.any():
        key.append(("✕ " + tr("not optimal"), colours.danger))
    return key


def paint_board_page(slide: Slide, subject: Board) -> None:
    """The board alone. What was dragged moves across it, and a car or a cart makes the page's last steps again."""
    board = subject.board
    frames = [board.moment.snapshot]
    if slide.page.step.drag:
        frames = [*board.moment.frames, *frames]
    snapshot = frames[min(int(slide.progress * len(frames)), len(frames) - 1)]
    snapshot = replayed(snapshot, board.moment.steps, slide.progress)
    room = slide.room
    if board.path and board.path.ends:
        heading, room = cut_top(room, theme.em(1.6))
        text = trn("Greedy path: {count} step", "Greedy path: {count} steps", board.path.steps)
        draw.text(slide.painter, heading.center().x(), heading.center().y(), text, theme.em(), theme.current().ink)
    scene = still_scene(board, snapshot)
    if has_network(snapshot) and not slide.page.step.view:
        scene = replace(scene, with_maps=snapshot.steps >= snapshot.settings.get("learning_starts"))  # or it is noise
    paint_keyed_board(slide.painter, room, scene)


def drag_seconds(subject: Board) -> float:
    """How long the drag or the replay takes, if there is one."""
    if subject.board.moment.snapshot.world.axes:
        return replay_seconds(subject.board.moment.snapshot, subject.board.moment.steps)
    if subject.board.moment.steps > len(subject.board.moment.frames) + 1 or not subject.board.moment.steps:
        return 0.4 * len(subject.board.moment.frames)
    return 0


def side_by_side(rect: QRectF, count: int, aspect: float) -> list[QRectF]:
    """A rectangle in equal parts, across or down: whichever leaves larger pictures of this shape."""
    ways = (columns(rect, count, theme.em()), rows(rect, count, theme.em(0.3)))
    return max(ways, key=lambda parts: min(parts[0].width() / aspect, parts[0].height() - theme.em(1.6)))


def paint_labelled_boards(painter: QPainter, room: QRectF, boards: tuple[LabelledBoard, ...], last: int = 1) -> None:
    """Boards under their names, in one scale of colours. The second has the colour of the chart's line `last`."""
    scenes = [still_scene(board) for _, board in boards]
    scale = max((scene.scale for scene in scenes if scene.values.any()), default=0.0)
    aspect = aspect_of(scenes[0].world)
    parts = side_by_side(room, len(boards), aspect)
    titles = [_title(labelled) for labelled in boards]
    size = theme.em(BODY)
    if max(draw.text_width(title, size, bold=True) for title in titles) > parts[0].width():
        size = theme.em(LEAST)
    for index, (scene, part) in enumerate(zip(scenes, parts, strict=True)):
        spare = max(0.0, part.height() - theme.em(1.6) - part.width() / aspect * 1.3)
        heading, rect = cut_top(part.adjusted(0, spare / 2, 0, -spare / 2), theme.em(1.6))
        title = draw.elided(titles[index], size, heading.width(), bold=True)
        shade = line_colour(last if index else 0)
        draw.text(painter, heading.center().x(), heading.center().y(), title, size, shade, bold=True)
        paint_board(painter, rect, replace(scene, least_scale=scale, with_agent=scene.snapshot.states is not None))
        note_board(painter, rect, scene, run=index)


def _title(labelled: LabelledBoard) -> str:
    texts = [labelled.label()]
    if (path := labelled.board.path) and path.ends:
        texts.append(trn("{count} step", "{count} steps", path.steps))
    return "  ·  ".join(filter(None, texts))


def paint_boards(slide: Slide, subject: Boards) -> None:
    """Two boards, as large as they can be."""
    last = 1
    if slide.page.plan:
        last = len(slide.page.plan.setups) - 1
    paint_labelled_boards(slide.painter, slide.room, subject.boards, last)
