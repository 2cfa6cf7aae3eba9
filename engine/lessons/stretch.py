"""A stretch of a run, played again one step at a time, with a page for each update."""

from collections.abc import Sequence
from dataclasses import replace

from engine.commands import Begin, Seek
from engine.core.work import Work
from engine.errors import InputError
from engine.formula.pseudo_code import Stage
from engine.i18n import count, tr
from engine.lessons.file import LessonStep
from engine.lessons.page import Page
from engine.lessons.runs import Moment, perform
from engine.lessons.subjects.board import BoardView, Update
from engine.simulation import Simulation
from engine.timeline.summary import BranchSummary
from engine.timeline.timeline import Timeline

USUAL_STEPS = 50
MAX_STEPS = 200


class Stretch:
    """The steps from `first` to `last` of a run, counted from 1.

    Create it on the run's thread. It has a timeline of its own, so any thread may then play it.
    """

    def __init__(self, simulation: Simulation, first: int, last: int, view: str = "q") -> None:
        branch = simulation.timeline.branch
        if last < 1 or branch.end <= branch.exact_from:
            raise InputError(tr("There is nothing to step through yet: the run has taken no steps."))
        if not branch.exact_from < first <= last <= branch.end:
            known = {"first": count(branch.exact_from + 1), "last": count(branch.end)}
            raise InputError(tr("This run has the steps {first} to {last}.", **known))
        if last - first >= MAX_STEPS:
            raise InputError(tr("A web page may have {count} steps of a run.", count=MAX_STEPS))
        self.steps = range(first, last + 1)
        self.world = simulation.world
        self.settings = simulation.settings
        self._view = view
        self._replay = Simulation(Timeline(branch.copy()))
        self._replay.timeline.keeps_checkpoints = False

    @classmethod
    def latest(cls, simulation: Simulation, most: int = USUAL_STEPS, view: str = "q") -> "Stretch":
        """The steps that lead to where the run stands."""
        now = simulation.process.steps
        return cls(simulation, max(simulation.timeline.branch.exact_from, now - most) + 1, now, view)

    def play(self, step: int) -> Work[Page]:
        """The page of a step's update. It is quickest to ask for them in order."""
        yield from perform(self._replay, Seek(step))
        branch = BranchSummary.of(self._replay.timeline.branch)
        moment = Moment(snapshot=self._replay.snapshot(), commands=(), branch=branch)
        return Page(
            step=LessonStep(show="update"),
            subject=Update(BoardView(moment=moment, view=self._view)),
            facts={},
            moment=moment,
            plan=None,
            shows_truth=False,
            titles=self.world.title,
            number=self.steps.index(step),
            count=len(self.steps),
        )


def updates_leading_to(board: BoardView, most: int) -> Work[Sequence[Page]]:
    """A page for each step that a lesson took on its way to a board; none if it took more than `most`.

    The board's own step is left out if the board keeps its result back.
    """
    moment = board.moment
    first = moment.branch.end - moment.steps + 1
    last = moment.snapshot.steps
    if board.stage != Stage.UPDATE:
        last -= 1
    if not 0 <= last - first < most:
        return []
    begin, *commands = moment.commands
    assert isinstance(begin, Begin)
    simulation = Simulation.begun(begin.world, begin.settings)
    yield from perform(simulation, *commands)
    stretch = Stretch(simulation, first, last, "v" if board.view == "v" else "q")
    pages = []
    for step in stretch.steps:
        pages.append((yield from stretch.play(step)))
    return pages


def as_update(page: Page, board: BoardView) -> Page:
    """The page with a board and its sum, as far as the board's stage, in place of its subject."""
    return replace(page, step=page.step.model_copy(update={"show": "update"}), subject=Update(board))
