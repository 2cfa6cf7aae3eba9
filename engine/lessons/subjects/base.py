"""What every subject is, and what it is made from."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import ClassVar, Self

from engine.compare.plan import Plan
from engine.compare.results import Comparison
from engine.core.mdp import World
from engine.core.work import Work
from engine.errors import InputError, located
from engine.explain.views import VIEWS
from engine.i18n import tr
from engine.lessons.file import LessonStep, find_pair, missing
from engine.lessons.runs import Entry, Moment, Run
from engine.planning.truth import Truth, find_truth, truth_query
from engine.process.snapshot import Snapshot
from engine.settings import Settings

MAX_SOLVED_UNASKED = 20_000  # entries of Q up to which the truth is found for a page that only marks it
Tested = dict[tuple[World, Settings, int], tuple[float, ...]]  # the returns in the tests of a run of so many steps


class Needs(Enum):
    """What a subject is made from."""

    NOTHING = auto()
    RUN = auto()  # the lesson's run, which goes on from page to page
    RUNS = auto()  # the step's `runs`; or else the first and the last set-up of a comparison; or else the lesson's run
    COMPARISON = auto()


@dataclass(frozen=True, eq=False)
class Situation:
    """A step that has been carried out."""

    step: LessonStep
    runs: list[Run] = field(default_factory=list)
    plan: Plan | None = None
    shows_truth: bool = True
    comparisons: dict[Plan, Comparison] = field(default_factory=dict)  # that the lesson has already run
    tested: Tested = field(default_factory=dict)  # likewise

    @property
    def moment(self) -> Moment:
        """That of the page's only run, or of its first."""
        return self.runs[0].moment

    @property
    def snapshot(self) -> Snapshot:
        """The moment's snapshot."""
        return self.moment.snapshot

    def selected(self, world: World) -> Entry | None:
        """The entry that the step selects, if any."""
        if self.step.select is None:
            return None
        with located("select"):
            return find_pair(world, self.step.select)

    def require_update(self) -> None:
        """Refuse a page that needs a learner's last step, if there is none."""
        if self.snapshot.last_step is None:
            raise InputError(tr("There has been no update yet to show or to ask about."))

    def require(self, key: str) -> None:
        """Refuse a step that lacks a key."""
        if not getattr(self.step, key):
            raise missing(key)

    def truth(self, run: Run, *, needed: bool = False) -> Work[Truth | None]:
        """The exact values that a run heads for. Unless they are `needed`, None where they are costly or not known."""
        simulation = run.simulation
        if not needed and (not self.shows_truth or simulation.world.slots.size > MAX_SOLVED_UNASKED):
            return None
        try:
            table = simulation.snapshot(whole=True).table
            return (yield from find_truth(truth_query(simulation.world, simulation.settings, table)))
        except InputError:
            if needed:
                raise
            return None

    def truth_for_view(self, run: Run, view: str) -> Work[Truth | None]:
        """The exact values, if this view of the board shows them or marks what is not optimal."""
        if self.shows_truth and VIEWS[view].needs_truth:
            return (yield from self.truth(run, needed=True))
        if view == "policy" and run.moment.snapshot.states is None:
            return (yield from self.truth(run))
        return None


@dataclass(frozen=True, eq=False)
class Subject:
    """What a page is about, as data that never changes. A subclass is listed in `registry.py`."""

    needs: ClassVar[Needs] = Needs.RUN

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        """Take from the situation what the page shows, in chunks."""
        raise NotImplementedError

    def numbers(self) -> dict[str, float]:
        """The fields that this subject adds for the caption, in lower case. Its painter shows each."""
        return {}
