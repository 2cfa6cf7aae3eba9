"""The agent's skill without exploring, measured as it learns.

Each point is an evaluation at the end of an episode. Which episodes are measured, and how many are played for each,
depends on counts alone, so a run has the same curve on any machine. There are 24 points for each tenfold of the run's
length, and so a long jump hardly notices them.
"""

from engine.core.work import Work, finish, paced
from engine.evaluation import EPISODES, Evaluator
from engine.learning.learner import Learner
from engine.native import IS_COMPILED
from engine.process.base import Goal, Process
from engine.process.snapshot import SkillPoint

STEPS_PER_POINT = 20_000  # once a point has taken so many, no more of its episodes are begun


def next_measured(episodes: int) -> int:
    """The next count of episodes at which skill is measured: 1, 2, … 10, 12, … 30, 35, … 100, 120, and so on.

    As plain Python a point may take a second, so only some of them are measured: 10, 30, 100, 300, and so on.
    """
    if not IS_COMPILED:
        power = max(10, 10 ** (len(str(episodes)) - 1))
        return min(count for count in (power, 3 * power, 10 * power) if count > episodes)
    spacing = 1
    if episodes >= 10:
        unit = 10 ** (len(str(episodes)) - 2)
        spacing = 2 * unit if episodes < 30 * unit else 5 * unit
    return (episodes // spacing + 1) * spacing


class SkillMeter:
    """Measures points of skill. It keeps its evaluator for as long as the world and the value function stay."""

    def __init__(self) -> None:
        self._evaluator: Evaluator | None = None

    @staticmethod
    def applies_to(process: Process) -> bool:
        """False for a planner, which has no episodes, and for a rule that only estimates a given policy's values."""
        return isinstance(process, Learner) and not process.settings.rule.learns_v

    def measure(self, process: Process) -> SkillPoint:
        """Evaluate the process as it stands."""
        return finish(self.work(process))

    def work(self, process: Process) -> Work[SkillPoint]:
        """The same in chunks. The policy is copied at once, so the process may change before the work is done."""
        if self._evaluator is not None and self._evaluator.can_follow(process):
            self._evaluator.follow(process)
        else:
            self._evaluator = Evaluator(process)
        return paced(_point(self._evaluator, process.steps, process.episodes))


def _point(evaluator: Evaluator, step: int, episodes: int) -> Work[SkillPoint]:
    yield from evaluator.play_until(Goal(steps=STEPS_PER_POINT, episodes=EPISODES))
    if evaluator.run["episode_steps"]:
        yield from evaluator.play_until(Goal(episodes=evaluator.episodes + 1))
    return SkillPoint(step, episodes, evaluator.result())
