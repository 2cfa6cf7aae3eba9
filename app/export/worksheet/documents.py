"""A class set as two PDFs: the sheets, which never show the seed, and the keys. Both yield their progress."""

from collections.abc import Generator, Iterator

from app.board.drawing import Drawing
from app.export.pages import Part, document_pdf, text_block
from app.export.worksheet import blocks, steps, sweeps
from app.style import theme
from engine.core.work import as_part
from engine.homework.worksheet import ClassSet
from engine.homework.worksheet.exercise import Exercise
from engine.homework.worksheet.steps import StepExercise
from engine.homework.worksheet.sweeps import SweepExercise
from engine.i18n import tr

_LAYOUT_SHARE = 0.5  # of the time that a PDF takes; the rest is painting


def sheets_pdf(class_set: ClassSet, *, two_sided: bool, with_key: bool) -> Generator[float, None, bytes]:
    """The students' file. If any sheet is longer than a page, or with `two_sided`, each has an even number of pages."""
    parts: list[Part] = []
    for sheet in class_set.sheets:
        yield _LAYOUT_SHARE * len(parts) / len(class_set.sheets)
        with theme.for_print():
            sections = [list(question_blocks(sheet))]
            if with_key:
                sections.append(list(key_blocks(sheet)))
        parts.append(Part.of(sections, _footer(sheet)))
    if len(parts) > 1 and (two_sided or any(len(part.pages) > 1 for part in parts)):
        with theme.for_print():
            spare = text_block(f'<span style="color:{theme.current().faint}">{tr("Room for your working")}</span>')
        for part in parts:
            if len(part.pages) % 2:
                part.pages.append([spare])
    return (yield from as_part(document_pdf(parts), _LAYOUT_SHARE, 1))


def keys_pdf(class_set: ClassSet) -> Generator[float, None, bytes]:
    """The lecturer's file, in the order of the sheets."""
    parts: list[Part] = []
    for place, sheet in enumerate(class_set.sheets, 1):
        yield _LAYOUT_SHARE * len(parts) / len(class_set.sheets)
        origin = tr("Seed {seed}, sheet {place}", seed=class_set.settings.seed, place=place)
        with theme.for_print():
            parts.append(Part.of([list(key_blocks(sheet))], f"{origin} · {_footer(sheet)}"))
    return (yield from as_part(document_pdf(parts), _LAYOUT_SHARE, 1))


def _footer(sheet: Exercise) -> str:
    return f"{sheet.code} · {tr(sheet.settings.rule.title)} · {sheet.world.whole.title}"


def question_blocks(sheet: Exercise) -> Iterator[Drawing]:
    """What a student's sheet holds, from the top down."""
    yield blocks.heading(tr("Exercise"), sheet)
    yield blocks.name_line()
    match sheet:
        case StepExercise():
            yield from steps.questions(sheet)
        case SweepExercise():
            yield from sweeps.questions(sheet)


def key_blocks(sheet: Exercise) -> Iterator[Drawing]:
    """What a sheet's key holds, from the top down."""
    yield blocks.heading(tr("Answer key"), sheet)
    match sheet:
        case StepExercise():
            yield from steps.key(sheet)
        case SweepExercise():
            yield from sweeps.key(sheet)
