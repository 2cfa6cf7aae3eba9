"""A lesson's page, from the keys of its step."""

from pathlib import Path

from engine.core.schemas import validated
from engine.lessons.file import LessonFile
from engine.lessons.player import lesson_of


def one_page(world, settings=None, caption="A page", **keys):
    table = {"title": "T", "world": world, "settings": settings or {}, "step": [{"caption": caption, **keys}]}
    return lesson_of("one", Path("one.toml"), validated(LessonFile, table)).page(0)
