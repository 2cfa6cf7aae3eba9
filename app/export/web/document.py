"""The one HTML file: the template, its style and its script, the fonts, and the slides as JSON."""

import html
import json
import string
from collections.abc import Generator
from typing import TypeVar

from app.export.web.content import WebSlide, lesson_slide, update_slide
from app.export.web.fonts import font_faces
from app.export.web.pictures import Pictures
from app.style import theme
from engine.core.work import Work
from engine.i18n import language, tr
from engine.lessons.player import Lesson
from engine.lessons.stretch import Stretch
from engine.resources import ROOT

Result = TypeVar("Result")
_PAINTING = 0.9  # of the work; the fonts are the rest
_COLOURS = ("window", "paper", "ink", "faint", "line", "hairline", "accent", "accent_tint", "danger", "disabled")


def lesson_web_page(lesson: Lesson) -> Generator[float, None, bytes]:
    """Play a lesson and paint it, yielding the share that is done. Returns the HTML file."""
    pictures = Pictures()
    slides = []
    for number in range(len(lesson)):
        share = _PAINTING * number / len(lesson)
        page = yield from _at(share, lesson.play(number))
        slides.append((yield from _at(share, lesson_slide(page, pictures))))
    return (yield from _at(_PAINTING, _document(lesson.title, slides, pictures)))


def run_web_page(stretch: Stretch) -> Generator[float, None, bytes]:
    """Play a stretch of a run and paint it, yielding the share that is done. Returns the HTML file."""
    pictures = Pictures()
    slides = []
    for index, step in enumerate(stretch.steps):
        page = yield from _at(_PAINTING * index / len(stretch.steps), stretch.play(step))
        slides.append(update_slide(page, pictures))
    title = f"{stretch.world.title} · {tr(stretch.settings.rule.title)}"
    return (yield from _at(_PAINTING, _document(title, slides, pictures)))


def _at(share: float, work: Work[Result]) -> Generator[float, None, Result]:
    """The same work, yielding this share before it and at each of its pauses."""
    try:
        while True:
            yield share
            next(work)
    except StopIteration as done:
        return done.value


def _document(title: str, slides: list[WebSlide], pictures: Pictures) -> Work[bytes]:
    labels = _labels()
    content = {"slides": slides, "formulas": pictures.formulas, "texts": _texts()}
    data = json.dumps(content, ensure_ascii=False, allow_nan=False)
    script = _resource("page.js")
    template = _resource("page.html")
    fonts = yield from font_faces(pictures.characters.union(data, title, script, template, *labels.values()))
    colours = "; ".join(f"--{name.replace('_', '-')}: {getattr(theme.LIGHT, name)}" for name in _COLOURS)
    filled = string.Template(template).substitute(
        {name: html.escape(text) for name, text in labels.items()},
        language=language().replace("_", "-"),
        title=html.escape(title),
        fonts=fonts,
        colours=colours,
        style=_resource("page.css"),
        data=data.replace("<", "\\u003c"),  # so that no text can end the element
        script=script,
    )
    return filled.encode()


def _resource(name: str) -> str:
    return (ROOT / "web" / name).read_text(encoding="utf-8")


def _labels() -> dict[str, str]:
    """The template's own texts."""
    return {
        "previous": tr("Previous page"),
        "contents": tr("Go to a page"),
        "check": tr("Check"),
        "sign": tr("Change the sign"),
        "test_me": tr("Test me"),
        "leave_updates": tr("Back to the lesson"),
        "needs_script": tr("This page needs JavaScript. Open it in a web browser."),
    }


def _texts() -> dict[str, str]:
    """Those that the script shows."""
    return {
        "next": tr("Continue"),
        "reveal": tr("Show the answer"),
        "right": tr("Right!"),
        "wrong": tr("Not quite. Work out the target first, then the error."),
        "close": tr("Close. Give it with more decimals."),
        "notANumber": tr("That is not a number."),
        "oldBrowser": tr("This browser is too old to show the pictures."),
    }
