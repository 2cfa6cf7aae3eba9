"""Every subject, by the word that a step's `show` has for it."""

from engine.errors import one_of
from engine.lessons.file import LessonFile, LessonStep
from engine.lessons.subjects.base import Subject
from engine.lessons.subjects.board import Ask, Backup, Board, BoardView, Loop, Table, Update
from engine.lessons.subjects.code import Code
from engine.lessons.subjects.comparison import Curves
from engine.lessons.subjects.curve import Curve
from engine.lessons.subjects.cycle import Cycle
from engine.lessons.subjects.equation import Bellman
from engine.lessons.subjects.model import Model
from engine.lessons.subjects.pairs import Boards, Estimates, Games
from engine.lessons.subjects.question import Question
from engine.lessons.subjects.seeds import Seeds
from engine.lessons.subjects.weights import Batch, Network, Weights
from engine.lessons.subjects.words import Rules, Title, Words

SUBJECTS: dict[str, type[Subject]] = {
    "title": Title,
    "text": Words,
    "rules": Rules,
    "board": Board,
    "update": Update,
    "ask": Ask,
    "backup": Backup,
    "equation": Bellman,
    "table": Table,
    "curve": Curve,
    "loop": Loop,
    "cycle": Cycle,
    "code": Code,
    "model": Model,
    "weights": Weights,
    "network": Network,
    "batch": Batch,
    "question": Question,
    "boards": Boards,
    "estimates": Estimates,
    "games": Games,
    "seeds": Seeds,
    "comparison": Curves,
}
_IMPLIED = {  # a step with one of these keys and no `show` has that subject; the first that it has decides
    "choices": "question",
    "rules": "rules",
    "text": "text",
    "phase": "cycle",
    "lines": "code",
    "seeds": "seeds",
    "runs": "boards",
    "compare": "comparison",
    "ask": "ask",
    "bellman": "equation",
}


def board_of(subject: Subject) -> BoardView | None:
    """The board that a subject shows, if any; of two, the second."""
    if isinstance(subject, Boards):
        return subject.boards[-1].board
    return getattr(subject, "board", None)


def subject_name(step: LessonStep, file: LessonFile) -> str:
    """The step's `show`, or else the subject that its other keys imply."""
    if step.show is not None:
        return one_of("show", step.show, SUBJECTS)
    for key, name in _IMPLIED.items():
        if getattr(step, key):
            return name
    if file.compare is not None:
        return "comparison"
    if step.select:
        return "curve"
    if step.drag or step.path:
        return "board"
    if file.table and step.stage == "update":
        return "table"
    return "update"
