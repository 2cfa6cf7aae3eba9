"""A planner's exercise: one sweep, or one round of evaluation and improvement, over a few states.

The sheet lists every outcome that is needed, and the key is worked out from the numbers as they are printed there.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.algorithms.registry import PLANNERS
from engine.core.mdp import Floats, Outcome, World
from engine.errors import InputError
from engine.explain.sums import weight
from engine.formula.symbols import action_word
from engine.homework.worksheet.exercise import Answer, Excerpt, Exercise, best_slots, count_repeats, different_evens
from engine.i18n import tr
from engine.process.planning_progress import ActionSum, Backup, BackupTerm
from engine.settings import Settings

GIVEN_FIGURES = 8  # of a reward or a value on a sheet
SHORT_NAME = 8  # characters; an outcome with a longer name takes the room of two
_MAX_TERMS = 48  # in the sums of one state; and in those of a whole sheet, unless its length is given
_USUAL_SUMS = 16
_USUAL_STATES = 6
_USUAL_UNKNOWNS = 3  # of a policy's equations
_MAX_DRAFTS = 30
_CLEAR_LEAD = 0.05  # a best action with less might lose by a student's rounding
_MAX_CONDITION = 200  # of equations that two decimals are enough to solve

Model = Mapping[int, Mapping[int, Sequence[Outcome]]]  # state → slot → outcomes


@dataclass(frozen=True, eq=False)
class SweepExercise(Exercise):
    """Given V and the outcomes of some states' actions, find each action's sum and the new V or policy."""

    model: Model  # of the states that are worked out, in order
    v: Floats  # at the start, by state and with `end`. In a round, the sheet leaves out those of the model's states
    policy: Mapping[int, int]  # the slot that is evaluated in each of the model's states; empty if V takes the max
    backups: list[Backup]  # one for each of the model's states

    @property
    def is_round(self) -> bool:
        """Whether the policy is evaluated exactly and then improved."""
        return PLANNERS[self.settings.algorithm].improves

    @property
    def given_states(self) -> list[int]:
        """The states whose V the sheet gives."""
        return [state for state in self.states if not (self.is_round and state in self.model)]

    @property
    def greedy_backups(self) -> list[Backup]:
        """The backups whose best action is asked for."""
        return [backup for backup in self.backups if len(backup.sums) > 1]

    def q_row(self, backup: Backup) -> Floats:
        """A backup's sums by slot."""
        row = np.full(self.world.n_actions, np.nan)
        for each in backup.sums:
            row[each.action] = each.total
        return row

    def given(self) -> object:
        return self.model, self.policy, self.v[self.given_states].tolist()

    def answers(self) -> Iterator[Answer]:
        sums_question = 1
        if self.is_round:
            sums_question = 2
            yield from map(self._new_value, self.backups)
        for backup in self.backups:
            if self.is_round or len(backup.sums) > 1:
                for each in backup.sums:
                    action = action_word(self.world, backup.state, each.action)
                    yield Answer(sums_question, None, self.world.state_label(backup.state), action, None, each.total)
            if not self.is_round:
                yield self._new_value(backup)
        for backup in self.greedy_backups:
            yield self.greedy_answer(sums_question + 1, backup.state, self.q_row(backup))

    def _new_value(self, backup: Backup) -> Answer:
        return Answer(1, None, self.world.state_label(backup.state), "", None, backup.new)


class _Flaws(NamedTuple):
    """What makes one draft worse than another, the gravest first."""

    close_calls: int
    changes_nothing: bool
    repeats: int


class SweepExercises:
    """Draws exercises on neighbouring states, near an episode's end if the world has one."""

    def __init__(self, world: World, settings: Settings, length: int | None, rng: np.random.Generator) -> None:
        self.world = world
        self.settings = settings
        self.length = length
        self.rng = rng
        self.planner = PLANNERS[settings.algorithm]
        outcomes = world.outcomes
        firsts = outcomes.first[:: world.n_actions]
        self._is_short = ~world.terminal & (np.diff(firsts) <= _MAX_TERMS)
        if not self._is_short.any():
            raise InputError(tr("Every state here has more than {most} outcomes to add up by hand.", most=_MAX_TERMS))
        offers_choice = self._is_short & (world.available.sum(axis=1) > 1)
        if self.planner.improves and not offers_choice.any():
            raise InputError(tr("There is no choice of action here, so there is no policy to improve."))
        endings = np.flatnonzero(np.append(world.terminal, True)[outcomes.next_state])
        can_end = np.zeros(world.size, bool)
        can_end[np.searchsorted(firsts, endings, side="right") - 1] = True
        fits = offers_choice & (world.available.sum(axis=1) <= _USUAL_SUMS // 2)
        kinds = (fits & can_end, fits, offers_choice & can_end, offers_choice, self._is_short & can_end, self._is_short)
        self._first_states = np.flatnonzero(next(kind for kind in kinds if kind.any()))

    def draw(self) -> SweepExercise:
        """The best of a few drafts."""
        drafts: list[SweepExercise] = []
        for attempt in range(10 * _MAX_DRAFTS):
            if drafts and (attempt >= _MAX_DRAFTS or not any(_flaws(drafts[-1]))):
                break
            if draft := self._draft():
                drafts.append(draft)
        if not drafts:
            raise InputError(tr("No policy was found whose equations can be solved by hand. Give a smaller γ."))
        return min(drafts, key=_flaws)

    def _draft(self) -> SweepExercise | None:
        """None if the policy that was drawn has no clear values."""
        whole_model = self._neighbours()
        policy = {}
        if not self.planner.maximises:
            policy = {state: int(self.rng.choice(list(actions))) for state, actions in whole_model.items()}
        if policy and not self.planner.improves:
            whole_model = {state: {slot: whole_model[state][slot]} for state, slot in policy.items()}
        reached = [each for actions in whole_model.values() for outcomes in actions.values() for each in outcomes]
        world = Excerpt.of(self.world, [*whole_model, *(each.next_state for each in reached)])
        model = {
            world.number_of(state): {slot: [_as_printed(each, world) for each in actions[slot]] for slot in actions}
            for state, actions in sorted(whole_model.items())
        }
        policy = {world.number_of(state): slot for state, slot in sorted(policy.items())}
        v = np.zeros(world.size + 1)
        has_value = np.flatnonzero(~world.terminal)
        if self.settings.initial_q is None:
            v[has_value] = different_evens(len(has_value), (each.reward for each in reached), self.rng)
        else:
            v[has_value] = self.settings.initial_q
        values: Floats | None = v.copy()
        if self.planner.improves:
            values = _policy_values(model, policy, v, self.settings.gamma)
        if values is None:
            return None
        return SweepExercise(world, self.settings, model, v, policy, list(self._sweep(world, model, policy, values)))

    def _neighbours(self) -> dict[int, dict[int, list[Outcome]]]:
        """The outcomes of some states, each of which can be reached from an earlier one if there is such a state."""
        usual = _USUAL_UNKNOWNS if self.planner.improves else _USUAL_STATES
        model: dict[int, dict[int, list[Outcome]]] = {}
        frontier = [int(self.rng.choice(self._first_states))]
        while frontier and len(model) < (self.length or usual):
            state = frontier.pop(self.rng.integers(len(frontier)))
            slots = self.world.actions_of(state).values()
            actions = {slot: self._outcomes(state, slot) for slot in slots}
            if model and self.length is None and self._is_too_long([*model.values(), actions]):
                break
            model[state] = actions
            reached = {each.next_state for outcomes in actions.values() for each in outcomes} - {self.world.end}
            frontier += sorted(each for each in reached - {*model, *frontier} if self._is_short[each])
            if not frontier and len(others := np.setdiff1d(np.flatnonzero(self._is_short), list(model))):
                frontier.append(int(self.rng.choice(others)))
        return model

    def _outcomes(self, state: int, slot: int) -> list[Outcome]:
        outcomes = self.world.outcomes.of(state * self.world.n_actions + slot)
        return [outcome for outcome in outcomes if outcome.probability > 0]

    def _is_too_long(self, states: Sequence[Mapping[int, Sequence[Outcome]]]) -> bool:
        """Whether the sums of these states would be more than a page's work."""
        sums = [len(outcomes) for actions in states for outcomes in actions.values()]
        if not (self.planner.maximises or self.planner.improves):  # only the policy's action is summed
            sums = [max(map(len, actions.values())) for actions in states]
        reached = (each.next_state for actions in states for outcomes in actions.values() for each in outcomes)
        room = _MAX_TERMS
        if any(state != self.world.end and len(self.world.states[state]) > SHORT_NAME for state in reached):
            room //= 2
        return len(sums) > _USUAL_SUMS or sum(sums) > room

    def _sweep(self, world: World, model: Model, policy: Mapping[int, int], values: Floats) -> Iterator[Backup]:
        """Back up each state in turn. In place, that changes `values`."""
        gamma = self.settings.gamma
        for state, actions in model.items():
            sums = []
            for slot, outcomes in actions.items():
                terms = tuple(BackupTerm(*outcome, float(values[outcome.next_state])) for outcome in outcomes)
                total = sum(term.probability * (term.reward + gamma * term.value) for term in terms)
                sums.append(ActionSum(slot, float(policy.get(state) == slot), total, terms))
            new = max(each.total for each in sums if each.probability or not policy)
            yield Backup(
                entry=state * world.n_actions,
                state=state,
                action=None,
                old=float(values[state]),
                new=new,
                gamma=gamma,
                terms=tuple(term for each in sums for term in each.terms),
                sums=tuple(sums),
                maximises=not policy,
            )
            if self.settings.options["in_place"] and not self.planner.improves:
                values[state] = new


def _as_printed(outcome: Outcome, world: Excerpt) -> Outcome:
    probability = float(weight(outcome.probability)[1])
    return Outcome(probability, world.number_of(outcome.next_state), float(f"{outcome.reward:.{GIVEN_FIGURES}g}"))


def _policy_values(model: Model, policy: Mapping[int, int], v: Floats, gamma: float) -> Floats | None:
    """V with the model's states solved for, from (I − γP) V = R. None if that is singular, or nearly."""
    unknowns = list(model)
    matrix = np.eye(len(unknowns))
    constants = np.zeros(len(unknowns))
    for row, state in enumerate(unknowns):
        for probability, next_state, reward in model[state][policy[state]]:
            constants[row] += probability * reward
            if next_state in model:
                matrix[row, unknowns.index(next_state)] -= gamma * probability
            else:
                constants[row] += gamma * probability * v[next_state]
    if np.linalg.svd(matrix, compute_uv=False).min() < 1 / _MAX_CONDITION:
        return None
    values = v.copy()
    values[unknowns] = np.linalg.solve(matrix, constants).round(12) + 0.0
    return values


def _flaws(exercise: SweepExercise) -> _Flaws:
    close_calls = 0
    switches = False
    for backup in exercise.greedy_backups:
        row = exercise.q_row(backup)
        best = best_slots(row)
        close_calls += int(np.count_nonzero(row > np.nanmax(row) - _CLEAR_LEAD)) - len(best)
        switches |= exercise.policy.get(backup.state) not in best
    totals = [each.total for backup in exercise.backups for each in backup.sums]
    repeats = len(totals) * count_repeats(backup.new for backup in exercise.backups) + count_repeats(totals)
    return _Flaws(close_calls, exercise.is_round and not switches, repeats)
