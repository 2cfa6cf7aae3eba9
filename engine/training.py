"""Learning with nobody at the controls, as `qboard train` and notebooks do it. It always comes to an end."""

from numbers import Real
from typing import cast

from engine.commands import Advance
from engine.core.work import Progress
from engine.errors import InputError
from engine.i18n import N_, count, tr, trn
from engine.learning.learner import Learner
from engine.native import IS_COMPILED
from engine.process.base import Goal
from engine.settings import STABILITY_UNKNOWN
from engine.simulation import Simulation
from engine.values.representation import NO_FEATURES

USUAL_EPISODES = 1_000  # when no count is given
USUAL_STEPS = 100_000  # in their place, in a world that has no episodes
MAX_UNSTABLE_EPISODES = 100_000  # of waiting for a stable policy, when no count is given
LONGEST_EPISODE = 10_000_000  # in updates: one that takes more is held to be endless
STEPS_PER_ENTRY = 200  # steps for each entry, which a first episode may need to find its way through a large world
MAX_COUNTED = 10**15


class Training:
    """So many more episodes or steps, whichever comes first. `notes` gathers what the user should be told."""

    def __init__(self, simulation: Simulation, episodes: int | None = None, steps: int | None = None) -> None:
        if not isinstance(simulation.process, Learner):
            algorithm = simulation.settings.algorithm
            raise InputError(f"{algorithm} plans from the world's model, and does not train. Use `solve` for it.")
        self.simulation = simulation
        self.learner = simulation.process
        simulation.timeline.repeatable = IS_COMPILED  # plain Python would leave minutes between checkpoints
        self.notes: list[str] = []
        settings = simulation.settings
        if settings.features != NO_FEATURES and settings.representation.is_table:
            note = N_("{algorithm} takes no features, so it learns a table.")
            self.notes.append(tr(note, algorithm=tr(settings.rule.title)))
        self.command = self._command(whole_number("episodes", episodes), whole_number("steps", steps))
        self._steps_before = self.learner.steps
        self._episodes_before = self.learner.episodes

    def work(self) -> Progress:
        """Learn in short chunks, yielding the share that is done. Raises InputError if the values blow up."""
        try:
            yield from self._learn()
        except InputError:
            if not self.learner.run["diverged"]:
                raise
            where = tr("Stopped at step {step}.", step=count(self.learner.steps))
            raise InputError(f"{where} {self.learner.stop_message}") from None

    def _learn(self) -> Progress:
        for goal in self.simulation.goals(self.command):
            while not self.learner.reached(goal):
                last_step = self._last_step(goal)
                if last_step <= self.learner.steps:
                    self.notes.append(self._endless_episode())
                    return
                for _ in self.simulation.timeline.jump(goal._replace(steps=last_step)):
                    yield self._share_done()
                yield self._share_done()
        if self.command.stable is not None and self._episodes_end:
            self.notes.append(self._stability(self.command.stable))

    @property
    def _episodes_end(self) -> bool:
        return self.learner.settings.episodes_end(self.learner.world)

    def _command(self, episodes: int | None, steps: int | None) -> Advance:
        stable = self.simulation.settings.until_stable
        if stable is not None and not self.simulation.settings.tracks_stability:
            self.notes.append(tr(STABILITY_UNKNOWN))
            stable = None
        usual_steps = self.learner.world.usual_steps
        if steps is None and episodes != 0 and not self._episodes_end:
            note = N_("No episode ever ends in this world, so it learns for {count} steps.")
            self.notes.append(tr(note, count=count(usual_steps or USUAL_STEPS)))
            return Advance(steps=usual_steps or USUAL_STEPS)
        if steps is None and episodes is None and stable is None and usual_steps:
            note = N_("With no number of episodes or steps, it learns for {count} steps.")
            self.notes.append(tr(note, count=count(usual_steps)))
            return Advance(steps=usual_steps)
        if steps is None and episodes is None:
            if stable is None:
                episodes = USUAL_EPISODES
                note = N_("With no number of episodes or steps, it learns for {count} episodes.")
            else:
                episodes = MAX_UNSTABLE_EPISODES + stable
                note = N_(
                    "With no number of episodes or steps, it learns until the policy is stable, "
                    "and at most for {count} episodes."
                )
            self.notes.append(tr(note, count=count(episodes)))
        return Advance(steps, episodes, stable)

    def _last_step(self, goal: Goal) -> int:
        """The step at which to check whether the episode is endless. Counting steps keeps runs repeatable."""
        if self.command.steps is not None:
            return goal.steps
        world = self.learner.world
        settings = self.learner.settings
        updates = self.learner.algorithm.updates_per_step(settings.options)
        allowed_steps = max(
            LONGEST_EPISODE // updates,
            STEPS_PER_ENTRY * world.slots.size,
            min(settings.max_steps(world) or 0, 10 * LONGEST_EPISODE),
        )
        # The time that an episode took before this training began is not held against it.
        return max(self._steps_before, self.learner.steps - int(self.learner.run["episode_steps"])) + allowed_steps

    def _share_done(self) -> float | None:
        return self.command.share_done(
            self.learner.steps - self._steps_before, self.learner.episodes - self._episodes_before
        )

    def _stability(self, wanted: int) -> str:
        unchanged = 0
        if self.learner.run["stable"]:
            unchanged = int(self.learner.run["stable_for"])
        if min(unchanged, self.learner.episodes - self._episodes_before) >= wanted:
            return trn(
                "Stopped: the policy has been unchanged for {count} episode. It need not be optimal.",
                "Stopped: the policy has been unchanged for {count} episodes. It need not be optimal.",
                unchanged,
            )
        return trn(
            "The count ran out before the policy was unchanged for {count} episode in a row.",
            "The count ran out before the policy was unchanged for {count} episodes in a row.",
            wanted,
        )

    def _endless_episode(self) -> str:
        return tr(
            "Stopped: episode {episode} has not ended after {steps} steps, and perhaps never will. "
            "Ask for a number of steps, explore more, or give the world a max_steps.",
            episode=count(self.learner.episodes + 1),
            steps=count(int(self.learner.run["episode_steps"])),
        )


def whole_number(name: str, given: object) -> int | None:
    """A count that a user gave, or None for None. A whole float such as `1e6` is accepted."""
    if given is None:
        return None
    is_number = isinstance(given, Real) and not isinstance(given, bool)
    value = cast(float, given)
    if not (is_number and 0 <= value <= MAX_COUNTED and value == int(value)):
        raise InputError(f"{name} must be a whole number from 0 to {count(MAX_COUNTED)}, not {given!r}.")
    return int(value)
