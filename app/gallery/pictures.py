"""The picture on a gallery card, and its cache on disk. All of this runs off the window's thread."""

import hashlib
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter

from app.board.painter import paint_board
from app.board.scene import Scene
from app.gallery.catalogue import LARGEST_TOML, Entry, Kind
from app.style import theme
from engine.compare.paths import greedy_path
from engine.core.mdp import World
from engine.core.reading import read_bytes
from engine.core.work import Work
from engine.errors import InputError
from engine.files.runs import load_run
from engine.lessons.file import world_beside
from engine.native import cache
from engine.planning.truth import solution_snapshot, solved
from engine.process.snapshot import Snapshot, rows_of
from engine.settings import settings_for
from engine.solver.exact import optimal_values
from engine.worlds import load_world

Result = TypeVar("Result")

SIZE = QSize(400, 240)  # as it is laid out; it has `_DENSITY` times as many pixels each way
_DENSITY = 2
_TYPE_PIXELS = 14
_LARGEST_RUN = 5_000_000  # bytes
_MAX_SOLVED_STATES = 20_000
_MAX_CHUNKS = 2000  # of work on one picture


class Picture(NamedTuple):
    """A card's image, if it can have one, and whether a better one can be made."""

    image: QImage | None
    final: bool = True
    problem: str = ""  # why the entry cannot be opened


class Look(NamedTuple):
    """All that a picture depends on beside its entry."""

    dark: bool
    language: str


def first_picture(entry: Entry, look: Look) -> Picture:
    """The final picture if it is in the cache, and otherwise the bare board, for which nothing is compiled."""
    try:
        if not _is_small(entry):
            return Picture(None)
        if image := _cached(entry, look):
            return Picture(image)
        if entry.kind is Kind.RUN:
            return Picture(None, final=False)
        return Picture(_board_image(_bare_scene(_world_of(entry)), look), final=False)
    except InputError as error:
        return Picture(None, problem=str(error))


def final_picture(entry: Entry, look: Look) -> Work[Picture]:
    """A world with its optimal policy, or a run as it was saved. It goes into the cache."""
    try:
        stamp = _stamp(entry)
        if entry.kind is Kind.RUN:
            scene = Scene(load_run(entry.source).snapshot(), "policy")
        else:
            scene = yield from _solved_scene(_world_of(entry))
        image = _board_image(scene, look)
    except InputError as error:
        return Picture(None, problem=str(error))
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    cache.write(_cache_name(entry, look), stamp + bytes(buffer.data().data()))
    return Picture(image)


def _is_small(entry: Entry) -> bool:
    largest = _LARGEST_RUN if entry.kind is Kind.RUN else LARGEST_TOML
    with suppress(OSError):  # reading it will say what is wrong
        return entry.path is None or entry.path.stat().st_size <= largest
    return True


def _world_of(entry: Entry) -> World:
    if entry.kind is Kind.LESSON and entry.path:
        return world_beside(entry.path, entry.world)
    return load_world(entry.source)


def _bare_scene(world: World) -> Scene:
    q = world.starting_q()
    values = np.zeros(world.size)
    best = np.zeros(world.size, np.int64)
    visits = np.ones(q.shape, np.int8)  # or it would be grey all over, as untried
    snapshot = Snapshot(world=world, settings=settings_for(world), q=q, values=values, best=best, visits=visits)
    if isinstance(world.initial_q, Mapping):  # a Q that is given is the world's point
        return Scene(_on_show(snapshot), "q")
    return Scene(_on_show(snapshot), "policy")


def _solved_scene(world: World) -> Work[Scene]:
    """The optimal policy and its path, or the values that the world is for predicting; else the bare board."""
    settings = settings_for(world)
    solution = None
    if world.size <= _MAX_SOLVED_STATES:
        with suppress(InputError):
            solving = optimal_values(world, world.gamma)
            if settings.rule.learns_v:
                solving = solved(world, settings, epsilon=0)
            solution = yield from _within_limit(solving)
    if solution is None or not solution.values.any():
        return _bare_scene(world)
    snapshot = solution_snapshot(solution, world, settings)
    snapshot = _on_show(replace(snapshot, visits=np.ones_like(snapshot.visits)))
    if settings.shows_v:
        return Scene(snapshot, "v")
    path = greedy_path(snapshot)
    return Scene(snapshot, "policy", path=path.states if path.ends else ())


def _on_show(snapshot: Snapshot) -> Snapshot:
    """A snapshot of all the states, cut down to those that the world's picture shows."""
    states = snapshot.world.states_on_show(None, None)
    return replace(
        snapshot,
        states=states,
        q=rows_of(states, snapshot.q, np.nan),
        values=rows_of(states, snapshot.values, 0),
        best=rows_of(states, snapshot.best, 0),
        visits=rows_of(states, snapshot.visits, 0),
    )


def _within_limit(work: Generator[object, None, Result]) -> Work[Result | None]:
    """The result of some work, or None if it takes too long for a picture."""
    try:
        for _ in range(_MAX_CHUNKS):
            next(work)
            yield
    except StopIteration as done:
        return done.value
    return None


def _board_image(scene: Scene, look: Look) -> QImage:
    return _image(lambda painter, rect: paint_board(painter, rect, scene), look)


def _image(paint: Callable[[QPainter, QRectF], None], look: Look) -> QImage:
    colours = theme.DARK if look.dark else theme.LIGHT
    image = QImage(SIZE * _DENSITY, QImage.Format.Format_RGB32)
    image.fill(theme.colour(colours.paper))
    with theme.painting_in(colours, _TYPE_PIXELS), QPainter(image) as painter:
        painter.scale(_DENSITY, _DENSITY)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter, QRectF(0, 0, SIZE.width(), SIZE.height()))
    return image


def _cache_name(entry: Entry, look: Look) -> str:
    """One file for each entry and look, so that a file that is often saved does not fill the cache."""
    return f"picture-{hashlib.sha256(ascii((str(entry.source), look)).encode()).hexdigest()[:24]}"


def _stamp(entry: Entry) -> bytes:
    """A hash of all that the picture is made from."""
    digest = hashlib.sha256()
    if entry.path:
        digest.update(read_bytes(entry.path))
    if entry.kind is Kind.LESSON:
        digest.update(_world_of(entry).text.encode())
    return digest.digest()


def _cached(entry: Entry, look: Look) -> QImage | None:
    kept = cache.read(_cache_name(entry, look))
    if kept is None or not kept.startswith(stamp := _stamp(entry)):
        return None
    image = QImage.fromData(kept[len(stamp) :])
    if image.isNull():
        return None
    return image
