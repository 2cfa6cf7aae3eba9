"""A match between a class and a learner: the same arms, and the same number of pulls."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine.commands import Advance
from engine.core.mdp import Floats
from engine.settings import Settings, settings_for
from engine.simulation import Simulation
from engine.worlds.bandit import BanditWorld

_PULLS_AN_ARM = 3
_FEWEST_PULLS = 20
_MOST_PULLS = 60


class Pull(NamedTuple):
    """An arm, and what it paid."""

    arm: int
    reward: float


class Tally(NamedTuple):
    """What some pulls add up to."""

    counts: Floats  # by arm
    averages: Floats  # 0 for an arm that was never pulled
    total: float


@dataclass(eq=False)
class Match:
    """The learner has made all its pulls beforehand. They are shown one for each of the class's."""

    world: BanditWorld
    settings: Settings
    learners_pulls: list[Pull]
    pulls: list[Pull] = field(default_factory=list)

    @property
    def length(self) -> int:
        """How many pulls each side has."""
        return len(self.learners_pulls)

    @property
    def over(self) -> bool:
        """Whether the class has made them all."""
        return len(self.pulls) == self.length

    @property
    def sides(self) -> tuple[list[Pull], list[Pull]]:
        """The class's pulls so far, and as many of the learner's."""
        return self.pulls, self.learners_pulls[: len(self.pulls)]

    def as_it_stands(self) -> "Match":
        """A copy that further pulls leave alone."""
        return replace(self, pulls=[*self.pulls])

    def pull(self, arm: int) -> None:
        """Pull an arm for the class, unless the match is over or there is no such arm."""
        if self.over or not 0 <= arm < self.world.n_actions:
            return
        random = np.random.default_rng([self.settings.seed, len(self.pulls)])
        outcomes = self.world.outcomes
        possible = np.arange(outcomes.first[arm], outcomes.first[arm + 1])
        outcome = random.choice(possible, p=outcomes.probability[possible])
        noise = 0.0 if outcomes.reward_sd is None else outcomes.reward_sd[outcome]
        self.pulls.append(Pull(arm, float(random.normal(outcomes.reward[outcome], noise))))

    def tally(self, pulls: list[Pull]) -> Tally:
        """One side's counts, averages and total."""
        arms = np.array([pull.arm for pull in pulls], int)
        counts = np.bincount(arms, minlength=self.world.n_actions).astype(float)
        sums = np.bincount(arms, [pull.reward for pull in pulls], minlength=self.world.n_actions)
        return Tally(counts, sums / np.maximum(counts, 1), float(sums.sum()))


def new_match(world: BanditWorld, settings: Settings, seed: int) -> Generator[None, None, Match]:
    """A match against a new learner with these settings. Where the seed draws the arms, they are new too."""
    if settings.rule.plans or settings.predicts:  # the one would know the means, and the other never improves
        settings = settings_for(world, {"algorithm": "q-learning"})
    settings = settings.changed({"seed": seed})
    simulation = Simulation.begun(world, settings)
    pulls = []
    for _ in range(min(max(_PULLS_AN_ARM * world.n_actions, _FEWEST_PULLS), _MOST_PULLS)):
        step = simulation.apply(Advance(steps=1)).last_step
        assert step is not None
        pulls.append(Pull(step.action, step.reward))
        yield
    assert isinstance(simulation.world, BanditWorld)
    return Match(simulation.world, settings, pulls)
