"""What a web page shows, as data for resources/web/page.js. Every text and number in it is ready to be shown."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from app.board.pages.frame import footer_chips
from app.board.pages.painter import PAINTERS
from app.export.web.pictures import Picture, Pictures
from engine.algorithms.registry import LEARNERS
from engine.core.records import StepRecord
from engine.core.work import Work
from engine.explain.backups import narrate
from engine.explain.updates import explain, next_values
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign
from engine.formula.terms import plain
from engine.homework.mistakes import answer_tolerance
from engine.i18n import count, number, tr, trn
from engine.lessons.page import Page
from engine.lessons.stretch import as_update, updates_leading_to
from engine.lessons.subjects.board import Ask, Board, BoardView
from engine.lessons.subjects.question import Question
from engine.lessons.subjects.registry import board_of
from engine.lessons.subjects.words import Title, Words
from engine.process.snapshot import Snapshot
from engine.settings import SETTINGS

MAX_UPDATES = 20  # of one page, for them to be stepped through
_MAX_DECIMALS = 15


class Choice(TypedDict):
    """One answer to a multiple-choice question."""

    text: str
    why: str
    right: bool


class Exercise(TypedDict):
    """An update whose new value the student may type."""

    label: str
    given: list[str]  # what it takes besides the picture
    value: float
    tolerances: list[float]  # by the number of decimals that were typed
    mistakes: list[tuple[str, float]]  # each with the number that it gives, the likeliest first


class View(TypedDict, total=False):
    """What is under a caption."""

    picture: Picture
    lines: list[str]  # of a title or a list
    note: str  # under the picture
    chips: list[tuple[str, str]]  # each a text and its colour


class WebSlide(TypedDict, total=False):
    """A page of a lesson, or one update."""

    kind: str
    heading: str
    caption: str
    view: View
    unanswered: View  # takes the place of `view` while a question is open
    choices: list[Choice]
    exercise: Exercise
    updates: list["WebSlide"]  # that lead to the page
    updates_label: str


def lesson_slide(page: Page, pictures: Pictures) -> Work[WebSlide]:
    """A lesson's page, with its question and the updates that lead to it."""
    subject = page.subject
    slide = WebSlide(kind=page.show, heading=page.title, caption=pictures.text(page, page.step.caption))
    if isinstance(subject, Title | Words):
        slide["view"] = View(lines=[pictures.text(page, text) for text in page.step.text], chips=_chips(page))
        if isinstance(subject, Title):
            slide["view"]["picture"] = pictures.emblem()
    elif isinstance(subject, Question):
        slide["unanswered"] = _question_view(page, subject, pictures)
        slide["view"] = _question_view(page.with_answer(), subject, pictures)
        slide["choices"] = [
            Choice(text=pictures.text(page, choice.text), why=pictures.text(page, choice.why), right=choice.right)
            for choice in subject.choices
        ]
    elif (
        isinstance(subject, Board)
        and (page.step.ask or isinstance(subject, Ask))
        and (exercise := _exercise(subject.board))
    ):
        slide["exercise"] = exercise
        slide["unanswered"] = _view(page, pictures)
        slide["view"] = _view(as_update(page, subject.board.at(Stage.UPDATE)), pictures)
    else:
        slide["view"] = _view(page, pictures)
    if updates := (yield from _updates(page)):
        slide["updates_label"] = trn("Step through the update", "Step through the {count} updates", len(updates))
        slide["updates"] = []
        for update in updates:
            slide["updates"].append(update_slide(update, pictures))
            yield
    return slide


def update_slide(page: Page, pictures: Pictures) -> WebSlide:
    """One step of a run, told in words. Where the student could work out its result, it is an exercise too."""
    board = board_of(page.subject)
    assert board is not None
    snapshot = board.moment.snapshot
    heading = f"{tr('Episode')} {count(snapshot.episode)} · {tr('Step')} {count(snapshot.steps)}"
    slide = WebSlide(kind="step", heading=heading, caption="", view=_view(page, pictures))
    if snapshot.planning is not None:
        narration = narrate(snapshot, snapshot.planning)
        slide["heading"] = f"{tr('Sweep')} {count(snapshot.episode)} · {tr('Backups')} {count(snapshot.steps)}"
        slide["caption"] = plain(narration.progress)
        if backup := snapshot.planning.backup:
            entry = entry_sign(snapshot.world, backup.state, backup.action or 0, on_v=backup.action is None)
            change = {"entry": entry, "old": number(backup.old), "new": number(backup.new)}
            slide["caption"] = tr("{entry} was {old}, and is now {new}.", **change)
        slide["view"]["note"] = narration.note
    elif snapshot.last_step is not None:
        explanation = explain(snapshot.last_step, snapshot.world)
        slide["caption"] = explanation.move
        slide["view"]["note"] = " ".join(text for text in explanation.sentences() if text != explanation.move)
        if exercise := _exercise(board):
            slide["exercise"] = exercise
            slide["unanswered"] = _view(as_update(page, board.at(Stage.MOVE)), pictures)
    return slide


def _view(page: Page, pictures: Pictures) -> View:
    return View(picture=pictures.of(page), chips=_chips(page))


def _chips(page: Page) -> list[tuple[str, str]]:
    return footer_chips(page, has_sum=PAINTERS[page.show].has_sum(page))


def _question_view(page: Page, question: Question, pictures: Pictures) -> View:
    """The question's board, if it has one. Its choices are buttons, and so are not painted."""
    view = View(chips=_chips(page))
    board = question.board
    if board is None:
        return view
    if board.stage == Stage.UPDATE:
        shown = replace(page, step=page.step.model_copy(update={"show": "board"}), subject=Board(board))
    elif page.revealed:
        shown = as_update(page, board.at(Stage.UPDATE))
    else:
        shown = as_update(page, board)
    view["picture"] = pictures.of(shown, beside_choices=True)
    return view


def _updates(page: Page) -> Work[Sequence[Page]]:
    """The updates that lead to a page, unless the only one is on the page already."""
    board = board_of(page.subject)
    if board is None or (board.moment.steps == 1 and PAINTERS[page.show].has_sum(page)):
        return []
    return (yield from updates_leading_to(board, MAX_UPDATES))


def _exercise(board: BoardView) -> Exercise | None:
    snapshot = board.moment.snapshot
    step = snapshot.last_step
    if step is None or step.update is None or not math.isfinite(step.update.new):
        return None
    algorithm = LEARNERS[step.algorithm]
    if not algorithm.can_ask(step):
        return None
    mistakes = algorithm.mistakes(step, None)
    return Exercise(
        label=explain(step, snapshot.world).question[0].text + " ←",
        given=_given(step, snapshot),
        value=float(step.update.new),
        tolerances=[answer_tolerance(step.update, decimals) for decimals in range(_MAX_DECIMALS + 1)],
        mistakes=[(tr(mistake), float(value)) for mistake, value in mistakes if math.isfinite(value)],
    )


def _given(step: StepRecord, snapshot: Snapshot) -> list[str]:
    """The values ahead; and where there are several, the setting by which a policy would weigh them."""
    given = next_values(step, snapshot.world)
    if len(given) > 1 and snapshot.settings.uses("epsilon"):
        given.append(f"ε = {number(step.epsilon)}")
    if len(given) > 1 and snapshot.settings.uses("temperature"):
        given.append(f"{tr(SETTINGS['temperature'].label)} = {number(step.temperature)}")
    return given
