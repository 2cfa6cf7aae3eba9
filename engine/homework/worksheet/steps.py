"""A learner's exercise: starting values, a few real steps, and the updates that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats, World
from engine.core.records import StepRecord
from engine.formula.symbols import action_word
from engine.homework.replay import Replay
from engine.homework.worksheet.exercise import Answer, Excerpt, Exercise, count_repeats, different_evens
from engine.homework.worksheet.walks import Walker
from engine.process.step_rows import StepRow, step_rows
from engine.settings import Settings
from engine.tables.steps import Experience

_FEWEST_TAILS = 12
_MAX_TAILS = 60  # a set's first sheets each add one
_USUAL_DRAFTS = 8  # of one sheet, in search of sums that all differ
_MAX_DRAFTS = 120  # while every draft repeats a target, unless the last sheet had to as well
_STRETCHES_COMPARED = 16


@dataclass(frozen=True, eq=False)
class StepExercise(Exercise):
    """A starting Q and some steps. Their records are the question, and hold the key too."""

    q: Floats  # at the start, by [state, slot]; under a rule that learns no Q, a row holds V in every slot
    steps: list[StepRecord]
    final_q: Floats  # in the same form as `q`

    @cached_property
    def rows(self) -> list[StepRow]:
        """Each step with the update of its own entry."""
        return step_rows(self.steps)

    @property
    def final_entries(self) -> list[tuple[int, int]]:
        """The entries whose last values are asked for: all that were visited, if a step changes more than its own."""
        if not any(row.others for row in self.rows):
            return []
        if self.settings.rule.learns_v:
            return sorted({(step.state, int(self.world.available[step.state].argmax())) for step in self.steps})
        return sorted({(step.state, step.action) for step in self.steps})

    @property
    def greedy_states(self) -> list[int]:
        """The states whose greedy action is asked for: those visited that offer a choice."""
        if self.settings.rule.learns_v:
            return []
        return sorted({step.state for step in self.steps if len(self.world.actions_of(step.state)) > 1})

    def given(self) -> object:
        shows_next_action = self.settings.rule.needs_next_action
        steps = [
            (
                step.episode,
                step.state,
                step.action,
                step.reward,
                step.next_state,
                shows_next_action and step.next_action,
            )
            for step in self.steps
        ]
        return self.q.tolist(), steps

    def answers(self) -> Iterator[Answer]:
        question = 1
        for row in self.rows:
            step = row.step
            names = self._names(step.state, step.action)
            if row.update is None:
                yield Answer(question, step.number, *names, None, None)
            else:
                yield Answer(question, step.number, *names, row.update.target, row.new)
        if self.final_entries:
            question += 1
        for state, action in self.final_entries:
            yield Answer(question, None, *self._names(state, action), None, float(self.final_q[state, action]))
        for state in self.greedy_states:
            yield self.greedy_answer(question + 1, state, self.final_q[state])

    def _names(self, state: int, action: int) -> tuple[str, str]:
        if self.settings.rule.learns_v:
            return self.world.state_label(state), ""
        return self.world.state_label(state), action_word(self.world, state, action)


class StepExercises:
    """Draws exercises from the ends of real episodes. These often meet, so a later update builds on an earlier one."""

    def __init__(self, world: World, settings: Settings, length: int, rng: np.random.Generator) -> None:
        self.world = world
        self.settings = settings
        self.length = length
        self.rng = rng
        self._walker = Walker(world, settings.seed)
        self._patience = _MAX_DRAFTS
        self._tails: list[list[Experience]] = []
        while len(self._tails) < _FEWEST_TAILS or sum(map(len, self._tails)) < 4 * length:
            self._add_tail()

    def draw(self) -> StepExercise:
        """The best of a few drafts."""
        if len(self._tails) < _MAX_TAILS:
            self._add_tail()
        best = self._draft()
        for attempt in range(1, self._patience):
            flaws = _flaws(best)
            if not any(flaws) or (attempt >= _USUAL_DRAFTS and not flaws[0]):
                break
            best = min(best, self._draft(), key=_flaws)
        self._patience = _USUAL_DRAFTS if _flaws(best)[0] else _MAX_DRAFTS
        return best

    def _add_tail(self) -> None:
        self._tails.append(self._walker.next_tail(2 * self.length))

    def _draft(self) -> StepExercise:
        steps = self._steps()
        world = Excerpt.of(self.world, (state for step in steps for state in (step.state, step.next_state)))
        steps = [
            step._replace(state=world.number_of(step.state), next_state=world.number_of(step.next_state))
            for step in steps
        ]
        q = self._starting_q(world, steps)
        key = Replay(world, self.settings, steps, q).finish()
        learned = key.snapshot()
        final_q = learned.q
        if self.settings.rule.learns_v:
            final_q = np.where(world.available, learned.values[:, None], np.nan)
        return StepExercise(world, self.settings, q, list(key.records), final_q)

    def _starting_q(self, world: World, steps: Sequence[Experience]) -> Floats:
        """The states' best values all differ, and so do the values of a state's actions, so a wrong choice shows."""
        q = world.starting_q(self.settings.initial_q)
        if self.settings.initial_q is not None:
            return q
        q += different_evens(world.size, (step.reward for step in steps), self.rng)[:, None]
        if self.settings.rule.learns_v:
            return q
        for state in np.flatnonzero(~world.terminal):
            slots = self.rng.permutation(np.flatnonzero(world.available[state]))
            shortfalls = 2 + 2 * self.rng.permutation(max(5, len(slots)))
            q[state, slots[1:]] -= shortfalls[: len(slots) - 1]
        return q

    def _steps(self) -> list[Experience]:
        """The end of one episode, and before it the stretches of others that repeat it least."""
        needs_ends = LEARNERS[self.settings.algorithm].waits_for_episode_end
        longest = -(-self.length // 2)
        if needs_ends:  # the ends of two episodes often have the same returns
            longest = int(self.rng.integers(longest, self.length + 1))
        steps: list[Experience] = []
        while len(steps) < self.length:
            most = min(self.length - len(steps), longest)
            stretches = [self._stretch(most, may_cut=False) for _ in range(_STRETCHES_COMPARED // 2)]
            if steps and not needs_ends:
                stretches += [self._stretch(most, may_cut=True) for _ in range(_STRETCHES_COMPARED)]
            steps[:0] = self._linked(min(stretches, key=lambda stretch: _misfit(stretch, steps)))
        return steps

    def _stretch(self, most: int, *, may_cut: bool) -> list[Experience]:
        tail = self._tails[self.rng.integers(len(self._tails))]
        end = len(tail)
        if may_cut and end > 1:
            end = int(self.rng.integers(min(most, end - 1), end))
        return tail[:end][-most:]

    def _linked(self, stretch: Sequence[Experience]) -> Iterator[Experience]:
        """The steps as one episode, each with its a′."""
        for step, following in pairwise(stretch):
            yield step._replace(next_action=following.action, goes_on=True)
        last = stretch[-1]
        if choices := list(self.world.actions_of(last.next_state).values()):
            last = last._replace(next_action=int(self.rng.choice(choices)))
        yield last


def _misfit(stretch: Sequence[Experience], others: Sequence[Experience]) -> tuple[float, bool, bool]:
    """How ill a stretch suits the other steps, the gravest first.

    That is the share of its steps whose reward and s′ are not new; whether it stays clear of their states; and
    whether the sheet would still update no entry twice.
    """
    new_outcomes = {(step.reward, step.next_state) for step in stretch}
    new_outcomes -= {(step.reward, step.next_state) for step in others}
    visited = {step.state for step in others}
    meets = any(step.state in visited or step.next_state in visited for step in stretch)
    entries = [(step.state, step.action) for step in (*stretch, *others)]
    return 1 - len(new_outcomes) / len(stretch), not meets, len(set(entries)) == len(entries)


def _flaws(exercise: StepExercise) -> tuple[int, int]:
    """The sums that repeat a target or have nothing to work out; and then those that repeat a result."""
    updates = [row.update for row in exercise.rows if row.update]
    idle = max(0, len(exercise.rows) - len(updates) - 1)  # one step with no update makes its point
    idle += sum(update.new == update.old for update in updates)
    return count_repeats(update.target for update in updates) + idle, count_repeats(update.new for update in updates)
