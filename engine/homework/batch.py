"""A table of steps, repeated as a batch until V settles."""

from collections.abc import Sequence

import numpy as np

from engine.core.mdp import Floats, World
from engine.core.work import Progress, Work
from engine.errors import InputError
from engine.explain.batch import BatchSolution, Settled
from engine.homework.replay import Replay
from engine.i18n import tr
from engine.learning.batch import Targets, batch_algorithms, held_still, settled_values
from engine.settings import Settings
from engine.tables.steps import Experience


class BatchReplay(Replay):
    """`records` are those of one more pass once V has settled: each has its target, and no value moves."""

    def __init__(self, world: World, settings: Settings, steps: Sequence[Experience], q: Floats | None = None) -> None:
        super().__init__(world, held_still(settings), [step._replace(alpha=None) for step in steps], q)
        self.settled: list[Settled] = []  # by this algorithm, and then by the others that have a batch form
        if steps[0].alpha is not None:
            self.notes.append(tr("Where a batch settles does not depend on α, so that column is not used."))

    def solution(self) -> BatchSolution:
        """The worked solution, once the work is done."""
        return BatchSolution(self.settled, self.records, self.world)

    def _step_by_step(self) -> Progress:
        start = np.append(self._learner.snapshot().values, 0.0)
        for _ in self._settle_all(start):
            yield 0.0
        self._set_values(self.settled[0].values)
        yield from super()._step_by_step()

    def _settle_all(self, start: Floats) -> Work[None]:
        self.settled = [(yield from self._settle(self.settings, start))]
        for name in batch_algorithms():
            if name != self.settings.algorithm:
                other = held_still(Settings(algorithm=name, gamma=self.settings.gamma))
                try:
                    self.settled.append((yield from self._settle(other, start)))
                except InputError:  # it was not asked for, and is only left out of the comparison
                    continue

    def _settle(self, settings: Settings, start: Floats) -> Work[Settled]:
        """A pass with V = 0 leaves the rewards of each target; one with V = 1 and no rewards, its discount."""
        paid = Replay(self.world, settings, self.steps, self.starting_q * 0)
        unpaid_steps = [step._replace(reward=0.0) for step in self.steps]
        unpaid = Replay(self.world, settings, unpaid_steps, self.starting_q * 0)
        unpaid._set_values(np.ones(self.world.size))
        for each in (paid, unpaid):
            for _ in each._step_by_step():
                yield None
        states, rewards, next_states = paid.records.targets()
        _, discounts, _ = unpaid.records.targets()
        targets = Targets(states, rewards, discounts, next_states)
        return Settled(settings, targets, settled_values(targets, start, self.world))
