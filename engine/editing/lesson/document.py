"""A lesson that is being edited. It never changes: each edit gives another, so undo only has to keep the old one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from engine.core.reading import read_toml
from engine.core.schemas import validated
from engine.core.toml_writing import written
from engine.editing.lesson.blocks import Table, block_of, changed, proper, split, table_of
from engine.errors import InputError
from engine.i18n import tr
from engine.lessons.chapter import shares_run
from engine.lessons.file import MAX_PAGES, LessonFile, LessonStep
from engine.lessons.player import REWORDING, Lesson, lesson_of
from engine.lessons.subjects.registry import subject_name

_ACTIONS = ("q", "policy", "improve", "place", "push", "action", "steps", "episodes", "until_stable", "drag")


class Past(NamedTuple):
    """All that has been done to the lesson's run when a page shows it."""

    world: str
    settings: Table  # that it began with
    history: tuple[Table, ...]


@dataclass(frozen=True)
class LessonDocument:
    """A lesson's text, with a block for each page, and the worlds that it has been given since it was read."""

    head: str
    pages: tuple[str, ...]
    worlds: Mapping[str, str] = field(default_factory=dict)  # the text of each, by the name that steps have for it

    @classmethod
    def blank(cls, title: str) -> "LessonDocument":
        """A lesson that has yet to be given a page."""
        return cls(f'title = {written(title)}\nworld = "gridworld"\n', ())

    @classmethod
    def read(cls, text: str, path: Path) -> "LessonDocument":
        """The document of a file's text. A step that includes several pages becomes a step for each."""
        file = validated(LessonFile, read_toml(text))
        lesson_of(str(path), path, file)
        head, steps = split(text)
        pages: list[str] = []
        for block, step in zip(steps, file.step, strict=True):
            if step.include is None:
                pages.append(block)
                continue
            alone = file.model_copy(update={"step": [step]})
            first, *others = step.pages or range(1, len(lesson_of(str(path), path, alone)) + 1)
            pages.append(changed(block, {"pages": [first]}))
            pages += [block_of({"include": step.include, "pages": [number]}) for number in others]
        return cls(head, tuple(pages or [block_of({"caption": file.title})]))

    @property
    def text(self) -> str:
        """The text of its file."""
        return "\n".join([self.head, *self.pages])

    @cached_property
    def header(self) -> LessonFile:
        """Its file, with one blank step in place of its own."""
        return validated(LessonFile, {**table_of(self.head), "step": [{}]})

    def step(self, index: int) -> LessonStep:
        """A page's step, as it is written here."""
        return _step_of(self.pages[index])

    def step_in_full(self, index: int, path: Path) -> LessonStep:
        """The same with its `show`. An included page is as its own lesson has it, with any rewording."""
        step = self.step(index)
        file = self.header
        if step.include is not None:
            rewording = {key: getattr(step, key) for key in step.model_fields_set & REWORDING}
            with suppress(InputError):  # playing the page will say why
                file, included = _included(path, step.include, (step.pages or [1])[0])
                step = included.model_copy(update=rewording)
        return step.model_copy(update={"show": subject_name(step, file)})

    def lesson(self, path: Path) -> Lesson:
        """The lesson that it would be at this path. Nothing is run."""
        return lesson_of(str(path), path, validated(LessonFile, read_toml(self.text)), self.worlds)

    def alone(self, index: int) -> LessonFile:
        """A lesson of just this page, which shows the same numbers as it does here."""
        table = {**table_of(self.pages[index]), **self._restart_for(index)}
        step = validated(LessonStep, {key: value for key, value in table.items() if value is not None})
        return self.header.model_copy(update={"step": [step]})

    def with_head(self, **changes: Any) -> "LessonDocument":
        """With some of the file's own keys set."""
        return replace(self, head=changed(self.head, changes))

    def with_keys(self, index: int, changes: Mapping[str, Any]) -> "LessonDocument":
        """With some keys of a page set, or removed by None."""
        return self._with_page(index, changed(self.pages[index], changes))

    def inserted(self, index: int, table: Mapping[str, Any]) -> "LessonDocument":
        """With a new page at this place."""
        order = [*range(len(self.pages))]
        order.insert(index, len(self.pages))
        return replace(self, pages=(*self.pages, block_of(table))).arranged(order)

    def arranged(self, order: Sequence[int]) -> "LessonDocument":
        """With the pages of these indices, which may repeat some and leave out others.

        Every page keeps its numbers: one that went on from a page that is no longer before it gets its own `history`.
        """
        if len(order) > MAX_PAGES:
            raise InputError(tr("A lesson may have {count} pages.", count=MAX_PAGES))
        pages = []
        past = None
        for index in order:
            block = self.pages[index]
            if (wanted := self._pasts[index]) is not None:
                if self._after(past, block) != wanted:
                    block = changed(block, self._restart_for(index))
                past = wanted
            pages.append(block)
        return replace(self, pages=tuple(pages))

    def world_names(self) -> Iterator[str]:
        """Every name that it gives to a world."""
        yield self.header.world
        for index in range(len(self.pages)):
            step = self.step(index)
            yield from filter(None, [step.world, *(run.world for run in step.runs)])
            yield from filter(None, (earlier.change_world for earlier in step.history))

    def renamed(self, names: Mapping[str, str]) -> "LessonDocument":
        """With other names for some of the worlds and the included lessons."""

        def renamed_in(table: Mapping[str, Any]) -> Table:
            changes: Table = {}
            for key, value in proper(table).items():
                if key in ("world", "change_world", "include") and value in names:
                    changes[key] = names[value]
                elif key in ("runs", "history") and any(map(renamed_in, value)):
                    changes[key] = [proper(each) | renamed_in(each) for each in value]
            return changes

        head, *pages = (changed(block, renamed_in(table_of(block))) for block in (self.head, *self.pages))
        return LessonDocument(head, tuple(pages), {names.get(name, name): text for name, text in self.worlds.items()})

    def _with_page(self, index: int, block: str) -> "LessonDocument":
        return replace(self, pages=(*self.pages[:index], block, *self.pages[index + 1 :]))

    @cached_property
    def _pasts(self) -> list[Past | None]:
        """By page; None for one that has no part in the lesson's run."""
        pasts: list[Past | None] = []
        past = None
        for block in self.pages:
            if shares_run(_step_of(block), self.header):
                past = self._after(past, block)
                pasts.append(past)
            else:
                pasts.append(None)
        return pasts

    def _after(self, past: Past | None, block: str) -> Past:
        table = table_of(block)
        history = list(table.get("history", []))
        if past is None or _step_of(block).restarts:
            world = past.world if past else self.header.world
            past = Past(table.get("world", world), table.get("settings", {}), ())
        elif table.get("settings"):
            history.append({"settings": table["settings"]})
        if actions := _actions_in(table):
            history.append(actions)
        return past._replace(history=(*past.history, *history))

    def _restart_for(self, index: int) -> Table:
        """The changes to a page's keys after which it does not depend on the pages before it."""
        past = self._pasts[index]
        if past is None:
            return {}
        history = list(past.history)
        if _actions_in(table_of(self.pages[index])):
            history.pop()
        return {"world": past.world, "reset": None, "settings": past.settings or None, "history": history or None}


def _actions_in(table: Mapping[str, Any]) -> Table:
    return {key: table[key] for key in _ACTIONS if table.get(key)}


@lru_cache(maxsize=64)
def _included(path: Path, name: str, page: int) -> tuple[LessonFile, LessonStep]:
    file = validated(LessonFile, {"title": "", "world": "gridworld", "step": [{"include": name, "pages": [page]}]})
    origin = lesson_of(str(path), path, file).origins[0]
    return origin.chapter.file, origin.chapter.file.step[origin.step]


@lru_cache(maxsize=2048)
def _step_of(block: str) -> LessonStep:
    return validated(LessonStep, table_of(block))
