"""Painting the picture on a gallery card, and its cache on disk. All of this runs off the window's thread."""

import functools
import hashlib
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QImageWriter, QPainter

from app.board.pages.painter import paint_subject
from app.board.painter import paint_board
from app.board.scene import Scene
from app.board.textbook.bandit import true_scene
from app.gallery.catalogue import LARGEST_TOML, Entry, Kind
from app.gallery.picture import SIZE, Look, Picture
from app.style import theme
from engine.compare.paths import greedy_path
from engine.core.mdp import World
from engine.core.reading import read_bytes
from engine.core.work import Work, paced
from engine.errors import InputError
from engine.files.runs import load_run
from engine.lessons.file import world_beside
from engine.lessons.page import Page
from engine.lessons.player import Lesson, read_lesson
from engine.native import cache
from engine.planning.truth import solution_snapshot, solved
from engine.process.snapshot import Snapshot, on_show
from engine.resources import ROOT
from engine.settings import settings_for
from engine.solver.exact import optimal_values
from engine.worlds import load_world
from engine.worlds.bandit import BanditWorld

Result = TypeVar("Result")

_DENSITY = 2  # an image has so many times as many pixels each way as `SIZE`
_TYPE_PIXELS = 14
_LARGEST_RUN = 5_000_000  # bytes
_MAX_SOLVED_STATES = 20_000
_MAX_CHUNKS = 2000  # of work on one picture
_FIRST = 0
_LAST = -1
_TELLING_SUBJECTS = {  # from the one that says most in a small picture; and which of a lesson's pages about it to take
    "games": _FIRST,
    "network": _FIRST,
    "weights": _FIRST,
    "loop": _LAST,
    "boards": _LAST,
    "estimates": _LAST,
    "comparison": _LAST,
    "equation": _LAST,
    "cycle": _LAST,
    "table": _LAST,
    "code": _FIRST,
    "backup": _FIRST,
    "board": _LAST,
    "update": _LAST,
    "curve": _LAST,
}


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
    """A solved world, a lesson's most telling page, or a run as it was saved. It goes into the cache."""
    try:
        stamp = _stamp(entry)
        if entry.kind is Kind.RUN:
            image = _board_image(Scene(load_run(entry.source).snapshot(), "policy"), look)
        elif entry.kind is Kind.LESSON and (page := (yield from _telling_page(_lesson_of(entry)))):
            image = _image(functools.partial(paint_subject, page=page), look)
        else:
            image = _board_image((yield from _solved_scene(_world_of(entry))), look)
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


def _lesson_of(entry: Entry) -> Lesson:
    assert entry.path is not None
    return read_lesson(entry.path)


def _telling_page(lesson: Lesson) -> Work[Page | None]:
    """A page about the most telling subject that the lesson has, unless it has none or is long to play."""
    subjects = [origin.chapter.steps[origin.step].show for origin in lesson.origins]
    for wanted, which in _TELLING_SUBJECTS.items():
        numbers = [number for number, subject in enumerate(subjects) if subject == wanted]
        if numbers:
            return (yield from _within_limit(lesson.play(numbers[which])))
    return None


def _bare_scene(world: World) -> Scene:
    if isinstance(world, BanditWorld):
        return true_scene(world)
    q = world.starting_q()
    values = np.zeros(world.size)
    best = np.zeros(world.size, np.int64)
    visits = np.ones(q.shape, np.int8)  # or it would be grey all over, as untried
    snapshot = Snapshot(world=world, settings=settings_for(world), q=q, values=values, best=best, visits=visits)
    if isinstance(world.initial_q, Mapping):  # a Q that is given is the world's point
        return Scene(on_show(snapshot), "q")
    return Scene(on_show(snapshot), "policy", with_maps=False)


def _solved_scene(world: World) -> Work[Scene]:
    """The optimal policy and its path, or the values that the world is for predicting; else the bare board."""
    settings = settings_for(world)
    solution = None
    if world.size <= _MAX_SOLVED_STATES and not world.is_bandit:
        with suppress(InputError):
            solving = optimal_values(world, world.gamma)
            if settings.rule.learns_v:
                solving = solved(world, settings, epsilon=0)
            solution = yield from _within_limit(solving)
    if solution is None or not solution.values.any():
        return _bare_scene(world)
    snapshot = solution_snapshot(solution, world, settings)
    snapshot = on_show(replace(snapshot, visits=np.ones_like(snapshot.visits)))
    if settings.shows_v:
        return Scene(snapshot, "v")
    path = greedy_path(snapshot)
    return Scene(snapshot, "policy", path=path.states if path.ends else ())


def _within_limit(work: Generator[object, None, Result]) -> Work[Result | None]:
    """The result of some work, or None if it takes too long for a picture."""
    chunks = paced(work)
    try:
        for _ in range(_MAX_CHUNKS):
            next(chunks)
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


@functools.cache
def _painters_hash() -> bytes:
    """A hash of the window's code and the translations. The cache's folder changes with the engine's code."""
    paths = [*Path(__file__).parents[1].rglob("*.py"), *(ROOT / "translations").glob("*.po")]
    return hashlib.sha256(b"".join(map(read_bytes, sorted(paths)))).digest()


def _stamp(entry: Entry) -> bytes:
    """A hash of all that the picture is made from."""
    digest = hashlib.sha256(_painters_hash())
    if entry.path:
        digest.update(read_bytes(entry.path))
    if entry.kind is Kind.LESSON:
        for chapter in dict.fromkeys(origin.chapter for origin in _lesson_of(entry).origins):
            digest.update(read_bytes(chapter.path) + chapter.world.text.encode())
    return digest.digest()


def _cached(entry: Entry, look: Look) -> QImage | None:
    kept = cache.read(_cache_name(entry, look))
    if kept is None or not kept.startswith(stamp := _stamp(entry)):
        return None
    image = QImage.fromData(kept[len(stamp) :])
    if image.isNull():
        return None
    return image
