"""Runs repeated with several seeds, each for the same number of steps, and tested as they learn."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from string import ascii_lowercase
from typing import ClassVar, NamedTuple, Self

from engine import commands
from engine.core.mdp import World
from engine.core.work import Work
from engine.errors import InputError
from engine.evaluation import Evaluator
from engine.i18n import tr
from engine.lessons.captions import Fact, Kind
from engine.lessons.runs import Run, perform
from engine.lessons.subjects.base import Needs, Situation, Subject
from engine.settings import Settings
from engine.simulation import Simulation

N_TESTS = 25  # of one seed, evenly spread over its steps
TEST_EPISODES = 10


class SeedsOfRun(NamedTuple):
    """The mean return without exploring, by seed and then by test."""

    label: Callable[[], str]
    returns: tuple[tuple[float, ...], ...]

    @property
    def final(self) -> float:
        """The mean over the seeds of the last test."""
        return fmean(tests[-1] for tests in self.returns)


@dataclass(frozen=True, eq=False)
class Seeds(Subject):
    """The tests of each run's seeds. All get the same steps, since good episodes may be longer than bad ones."""

    needs: ClassVar[Needs] = Needs.RUNS

    runs: tuple[SeedsOfRun, ...]
    steps: int

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        for key in ("steps", "seeds"):
            situation.require(key)
        runs = []
        for run in situation.runs:
            runs.append((yield from _seeds_of(run, situation)))
        return cls(tuple(runs), situation.step.steps or 0)

    @property
    def span(self) -> tuple[float, float]:
        """The scale that all the tests share. It includes 0."""
        returns = [0.0, *(value for run in self.runs for tests in run.returns for value in tests)]
        return min(returns), max(returns)

    def rounded(self, value: float) -> float:
        """A return to the figures that the page has: whole on a large scale."""
        low, high = self.span
        return round(value) if high - low >= 50 else round(value, 2)

    def written(self, value: float) -> str:
        """The same as text, just as a caption has it."""
        return Fact(self.rounded(value), Kind.SUBJECT).text

    def numbers(self) -> dict[str, float]:
        """Each run's final mean, rounded as the page writes it."""
        numbers: dict[str, float] = {"seeds": len(self.runs[0].returns), "steps": self.steps}
        for letter, run in zip(ascii_lowercase, self.runs, strict=False):
            numbers[f"{letter}.final"] = self.rounded(run.final)
        return numbers | {"final": numbers["a.final"]}


def _seeds_of(run: Run, situation: Situation) -> Work[SeedsOfRun]:
    begin = run.moment.commands[0]
    assert isinstance(begin, commands.Begin)
    if begin.settings.rule.plans:
        raise InputError(tr("{name} has no episodes to compare.", name=tr(begin.settings.rule.title)))
    returns = []
    for index in range(situation.step.seeds or 0):
        trial = begin.world, begin.settings.changed({"seed": begin.settings.seed + index}), situation.step.steps or 0
        if trial not in situation.tested:
            situation.tested[trial] = yield from _tested(*trial)
        returns.append(situation.tested[trial])
    return SeedsOfRun(run.label, tuple(returns))


def _tested(world: World, settings: Settings, steps: int) -> Work[tuple[float, ...]]:
    simulation = Simulation.begun(world, settings)
    evaluator = Evaluator(simulation.process)
    n_tests = min(N_TESTS, steps)
    returns = []
    for test in range(1, n_tests + 1):
        yield from perform(simulation, commands.Advance(steps=steps * test // n_tests - simulation.process.steps))
        evaluator.follow(simulation.process)
        for _ in evaluator.work(TEST_EPISODES):
            yield
        returns.append(evaluator.result().mean_return)
    return tuple(returns)
