"""A model from counts. After every step, Q is that model's optimum.

P̂(s′|s,a) = N(s,a,s′) / N(s,a)
Q(s,a) = Σ P̂(s′|s,a) · [ mean reward + γ · max Q(s′,·) ]

It is found by value iteration from the last optimum, on a queue of the states that a change has reached. An action
that has not been tried keeps its starting Q.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Counts, LearningAlgorithm, Marks, Rule, SampleBackup, SeenOutcome, Working
from engine.algorithms.base.families import MODEL_BASED
from engine.algorithms.base.memory import ENTRIES, Column, Rows, counter, padded
from engine.algorithms.base.mistakes import GAMMA_MISSING, REWARD_MISSING, UNCHANGED, Mistakes, ShownRow
from engine.core.layout import UNKNOWN
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import MAX_COUNT
from engine.core.setting import Options
from engine.errors import InputError
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import bracketed, short_list
from engine.formula.symbols import entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, line
from engine.formula.updates import summed
from engine.i18n import N_, count, number, tr
from engine.native.instructions import Index, signed
from engine.native.jit import inlined
from engine.values.base import ValueFunction
from engine.values.table import QTable

MAX_STATES = 10_000
TOLERANCE = 1e-12  # a backup that would change a value by less than this share of it is not made
_MIN_BACKUPS = 50_000  # states that one step may back up: this many, and
_BACKUPS_PER_OUTCOME = 500  # this many more for each outcome in the model
_UNSOLVED = -1.0
_MAX_WRITTEN = 4  # outcomes in a sum
_UNSETTLED = N_(
    "The model's values have not settled. With γ = 1, a loop with no known way out may have no finite value."
)


class CountedModel(NamedTuple):
    """The outcomes seen, in order. Links between them count from 1, and 0 ends a list."""

    entries: Ints  # by outcome, as are the next five
    next_states: Ints
    counts: Floats
    rewards: Floats  # the mean
    same_entry: Ints  # the link to the last outcome before it with the same entry
    same_next_state: Ints
    length: Ints
    last_of_entry: Ints  # links, by entry
    last_into_state: Ints  # links, by state
    tries: Floats  # by entry
    solved_for: Floats  # the γ for which Q is the optimum, or _UNSOLVED
    # Room to work in, which a step leaves empty.
    queue: Ints  # a ring of states
    queue_ends: Ints  # how many have been taken from it, and how many put in
    queued: Bools
    touched: Ints  # the states that this step has backed up
    n_touched: Ints
    best_before: Ints  # by state; 0 until it is touched
    q_before: Floats

    def rows(self) -> Rows:
        length = self.length[0]
        return {
            ENTRIES: self.entries[:length].copy(),
            "next_states": self.next_states[:length].copy(),
            "counts": self.counts[:length].copy(),
            "rewards": self.rewards[:length].copy(),
            "solved_for": np.full(length, self.solved_for[0]),
        }

    @inlined
    def add(self, agent: Agent, entry: Index, step: Step) -> None:
        """Add a step to the model, or stop the run if there is no room for it."""
        link = signed(self.last_of_entry[entry])
        while link and self.next_states[link - 1] != step.next_state:
            link = signed(self.same_entry[link - 1])
        if link == 0:
            if self.length[0] == len(self.entries):
                agent.run.diverged = True
                return
            self.length[0] += 1
            link = self.length[0]
            self.entries[link - 1] = entry
            self.next_states[link - 1] = step.next_state
            self.same_entry[link - 1] = self.last_of_entry[entry]
            self.same_next_state[link - 1] = self.last_into_state[step.next_state]
            self.last_of_entry[entry] = link
            self.last_into_state[step.next_state] = link
        self.tries[entry] += 1
        self.counts[link - 1] += 1
        self.rewards[link - 1] += (step.reward - self.rewards[link - 1]) / self.counts[link - 1]

    @inlined
    def expected(self, agent: Agent, entry: Index) -> float:
        """Σ P̂ · [ mean reward + γ · max Q(s′,·) ], or Q as it is for an entry that has not been tried."""
        link = self.last_of_entry[entry]
        if link == 0:
            state, action = agent.state_and_action(entry)
            return agent.values.q(state, action)
        total = 0.0
        while link:
            outcome = Index(link - 1)
            next_value = agent.values.max_q(Index(self.next_states[outcome]))
            total += self.counts[outcome] / self.tries[entry] * (self.rewards[outcome] + agent.run.gamma * next_value)
            link = self.same_entry[outcome]
        return total

    @inlined
    def enqueue(self, state: Index) -> None:
        if not self.queued[state]:
            self.queued[state] = True
            self.queue[self.queue_ends[1] & (len(self.queue) - 1)] = state
            self.queue_ends[1] += 1

    @inlined
    def dequeue(self) -> Index:
        state = Index(self.queue[self.queue_ends[0] & (len(self.queue) - 1)])
        self.queue_ends[0] += 1
        self.queued[state] = False
        return state

    @inlined
    def write(self, agent: Agent, state: Index, action: Index, value: float) -> None:
        """Set one entry, and remember what its state had before this step."""
        table: QTable = agent.values  # type: ignore[assignment]
        if self.best_before[state] == 0:
            self.best_before[state] = table.best_actions(state)
            self.touched[self.n_touched[0]] = state
            self.n_touched[0] += 1
            for slot in range(np.int64(table.n_actions)):
                self.q_before[agent.entry(state, Index(slot))] = table.q(state, Index(slot))
        table.set_q(state, action, value)

    @inlined
    def has_free_move(self, agent: Agent) -> bool:
        """Whether some outcome goes on at no cost."""
        for outcome in range(self.length[0]):
            if self.rewards[outcome] >= 0 and not agent.values.is_terminal(Index(self.next_states[outcome])):
                return True
        return False


@inlined
def differs(old: float, new: float) -> bool:
    """Whether a backup is worth making."""
    return abs(new - old) > TOLERANCE * (abs(new) + 1e-6)


@inlined
def model_based(agent: Agent, model: CountedModel, step: Step) -> OwnUpdate:
    """Count the step, and solve the model again."""
    entry = agent.entry(step.state, step.action)
    old = agent.values.q(step.state, step.action)
    is_solved = model.length[0] == 0 or model.solved_for[0] == agent.run.gamma
    model.add(agent, entry, step)
    expected = model.expected(agent, entry)
    if not is_solved or differs(old, expected):
        # Without a discount, a free loop would keep up any value that it once had. Then start again from 0.
        may_fall = not is_solved or (expected < old and old == agent.values.max_q(step.state))
        from_zero = agent.run.gamma == 1 and may_fall and model.has_free_move(agent)
        model.enqueue(step.state)
        if from_zero or not is_solved:
            for outcome in range(model.length[0]):
                state, action = agent.state_and_action(Index(model.entries[outcome]))
                model.enqueue(state)
                if from_zero:
                    model.write(agent, state, action, 0.0)
        is_solved = iterate_values(agent, model)
        report_changes(agent, model, step, agent.run.gamma == 1 and not is_solved)
    model.solved_for[0] = agent.run.gamma if is_solved else _UNSOLVED
    if agent.records(step):
        agent.record_detail(step, signed(step.state), model.tries[entry], 1.0 if is_solved else 0.0, 0.0)
        link = model.last_of_entry[entry]
        while link:
            next_state = Index(model.next_states[link - 1])
            next_value = agent.values.max_q(next_state)
            agent.record_detail(step, signed(next_state), model.counts[link - 1], model.rewards[link - 1], next_value)
            link = model.same_entry[link - 1]
    new = agent.values.q(step.state, step.action)
    return OwnUpdate(old, agent.values.max_q(step.next_state), new, 1.0, new, 1.0, step.next_action, 0)


@inlined
def iterate_values(agent: Agent, model: CountedModel) -> bool:
    """Back up the queued states, and those that lead to any whose value moves. Returns whether that came to an end."""
    allowed = _MIN_BACKUPS + _BACKUPS_PER_OUTCOME * model.length[0]
    while model.queue_ends[0] < model.queue_ends[1] and model.queue_ends[0] < allowed:
        state = model.dequeue()
        value = agent.values.max_q(state)
        for slot in range(np.int64(agent.values.n_actions)):
            entry = agent.entry(state, Index(slot))
            if model.last_of_entry[entry]:
                expected = model.expected(agent, entry)
                if differs(agent.values.q(state, Index(slot)), expected):
                    model.write(agent, state, Index(slot), expected)
        if agent.values.max_q(state) != value:
            link = model.last_into_state[state]
            while link:
                model.enqueue(agent.state_and_action(Index(model.entries[link - 1]))[0])
                link = model.same_next_state[link - 1]
    is_solved = model.queue_ends[0] == model.queue_ends[1]
    while model.queue_ends[0] < model.queue_ends[1]:
        model.dequeue()
    model.queue_ends[0] = 0
    model.queue_ends[1] = 0
    return bool(is_solved)


@inlined
def report_changes(agent: Agent, model: CountedModel, step: Step, undo: bool) -> None:
    """Record one update for each other entry that has changed; or take back values that have no limit."""
    for index in range(model.n_touched[0]):
        state = Index(model.touched[index])
        for slot in range(np.int64(agent.values.n_actions)):
            entry = agent.entry(state, Index(slot))
            old = model.q_before[entry]
            new = agent.values.q(state, Index(slot))
            if undo:
                model.write(agent, state, Index(slot), old)
            elif new != old and entry != agent.entry(step.state, step.action):
                agent.record_update(step, entry, old, new, new, 1.0, 1.0, UNKNOWN, UNKNOWN)
        if agent.values.best_actions(state) != model.best_before[state]:
            agent.note_new_best_action()
        model.best_before[state] = 0
    model.n_touched[0] = 0


class ModelBased(LearningAlgorithm):
    """Certainty equivalence: plan as if the counts were the truth."""

    title = N_("Model from counts")
    family = MODEL_BASED
    off_policy = True
    by_hand = False
    result_names = ("model", "settled")
    stop_message = N_("The model has no room for more outcomes. Try a smaller world, or Dyna-Q.")
    memory_columns = MappingProxyType(
        {
            "next_states": Column(holds_states=True),
            "counts": Column(1, MAX_COUNT),
            "rewards": Column(),
            "solved_for": Column(_UNSOLVED, 1),
        }
    )

    def uses(self, name: str, options: Options) -> bool:
        return name != "alpha"

    def rule(self, options: Options) -> Rule:
        return model_based

    def check_world(self, world: World) -> None:
        if world.size > MAX_STATES:
            message = N_(
                "This world has {size} states. A model is solved at every step for at most {most}; try Dyna-Q."
            )
            raise InputError(tr(message, size=count(world.size), most=count(MAX_STATES)))

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> CountedModel:
        n_states = values.world.size + 1
        size = values.world.slots.size
        entries = rows[ENTRIES].astype(np.int64)
        room = max(min(size * n_states, 16 * size + 50_000), len(entries))
        same_entry, last_of_entry = _links(entries, size)
        same_next_state, last_into_state = _links(rows["next_states"], n_states)
        return CountedModel(
            entries=padded(entries, room, np.uint32),
            next_states=padded(rows["next_states"], room, np.uint32),
            counts=padded(rows["counts"], room, float),
            rewards=padded(rows["rewards"], room, float),
            same_entry=padded(same_entry, room, np.int32),
            same_next_state=padded(same_next_state, room, np.int32),
            length=counter(len(entries)),
            last_of_entry=last_of_entry,
            last_into_state=last_into_state,
            tries=np.bincount(entries, rows["counts"], size).astype(float),
            solved_for=padded(rows["solved_for"][:1], 1, float),
            queue=np.zeros(1 << n_states.bit_length(), np.uint32),
            queue_ends=np.zeros(2, np.int64),
            queued=np.zeros(n_states, bool),
            touched=np.zeros(n_states, np.uint32),
            n_touched=counter(0),
            best_before=np.zeros(n_states, np.uint64),
            q_before=np.zeros(size),
        )

    def check_rows(self, rows: Rows) -> None:
        """An entry has a row for each of its outcomes."""

    def value_was_set(self, memory: CountedModel, state: int, action: int, value: float) -> None:
        memory.solved_for[0] = _UNSOLVED

    def world_was_changed(self, memory: CountedModel, values: ValueFunction) -> None:
        memory.solved_for[0] = _UNSOLVED

    def updates_per_step(self, options: Options) -> int:
        return 1000

    def counts(self, rows: Rows) -> Counts | None:
        return Counts(rows[ENTRIES], rows["next_states"], rows["counts"], rows["rewards"])

    def results(self, rows: Rows, world: World) -> Mapping[str, object]:
        entries = rows[ENTRIES].astype(np.int64)
        tries = np.bincount(entries, rows["counts"])
        model: dict[str, dict[str, dict[str, dict[str, float]]]] = {}
        ending = "end"
        if any(world.states[state] == ending for state in np.unique(rows["next_states"]) if state != world.end):
            ending = "(end)"  # a state has that name
        for row in np.argsort(entries, kind="stable").tolist():
            state, action = divmod(int(entries[row]), world.n_actions)
            next_state = int(rows["next_states"][row])
            outcomes = model.setdefault(world.states[state], {}).setdefault(world.action_name(state, action), {})
            outcomes[ending if next_state == world.end else world.states[next_state]] = {
                "count": int(rows["counts"][row]),
                "probability": float(rows["counts"][row] / tries[entries[row]]),
                "reward": float(rows["rewards"][row]),
            }
        return {"model": model, "settled": not (rows["solved_for"] == _UNSOLVED).any()}

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return line(
            "<old> ← Σ <probability> · [ <r> + γ · <next> ]",
            old=Term("Q(s,a)", Role.OLD),
            probability=Term("N(s,a,s′)/N(s,a)", Role.PROBABILITY),
            r=Term("r", Role.REWARD),
            next=Term("max Q(s′,·)", Role.NEXT_VALUE),
        )

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        return [
            CodeLine(tr("N(s,a,s′) += 1; average r"), Stage.LOOK_AHEAD),
            CodeLine("P(s′|s,a) ← N(s,a,s′) / N(s,a)", Stage.LOOK_AHEAD),
            CodeLine(tr("Q ← value iteration on this model"), Stage.UPDATE),
        ]

    def question(self, step: StepRecord, world: World) -> Line:
        outcomes = _outcomes(step)
        return line(
            f"<name>     <counts>     <rewards>     <values>     γ = {number(step.gamma)}",
            name=Term(entry_sign(world, step.state, step.action), Role.OLD),
            counts=Term("N = " + short_list([count(outcome.times) for outcome in outcomes]), Role.PROBABILITY),
            rewards=Term("r = " + short_list([number(outcome.reward) for outcome in outcomes]), Role.REWARD),
            values=Term("V = " + short_list([number(outcome.next_value) for outcome in outcomes]), Role.NEXT_VALUE),
        )

    def can_ask(self, step: StepRecord) -> bool:
        outcomes = _outcomes(step)
        gives_it_away = any(outcome.next_state == step.state and outcome.next_value == step.new for outcome in outcomes)
        return _is_solved(step) and len(outcomes) <= _MAX_WRITTEN and not gives_it_away

    def explain_step(self, step: StepRecord, world: World) -> Working:
        outcomes = _outcomes(step)
        tries = count(sum(outcome.times for outcome in outcomes))
        name = Term(entry_sign(world, step.state, step.action), Role.OLD)
        new = Term(number(step.new), Role.OLD)
        seen = [f"{state_sign(world, outcome.next_state, 's′')} × {count(outcome.times)}" for outcome in outcomes]
        reason = tr("The model's counts for this action: {outcomes}.", outcomes=short_list(seen))
        if not _is_solved(step):
            return Working((name, Term(" ← "), new), (), f"{reason} {tr(_UNSETTLED)}")
        products = []
        for outcome in outcomes:
            future = " + <gamma> · <next>" if world.actions_of(outcome.next_state) else ""
            product = line(
                f"<probability> · [ <r>{future} ]",
                probability=Term(f"{count(outcome.times)}/{tries}", Role.PROBABILITY),
                r=Term(number(outcome.reward), Role.REWARD),
                gamma=number(step.gamma),
                next=Term(bracketed(number(outcome.next_value)), Role.NEXT_VALUE),
            )
            products.append(product)
        numbers = [step.new, *(value for outcome in outcomes for value in (outcome.reward, outcome.next_value))]
        sign = "=" if all(number(value) == number(value, 8) for value in numbers) else "≈"
        total = (name, Term(" ← "), *summed(products, most=_MAX_WRITTEN), Term(f" {sign} "), new)
        return Working(total, (), f"{reason} {tr('Each next value is the optimum of the model with this step in it.')}")

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if update.delay == 0:
            return self.explain_step(step, world)
        total = line(
            "<name> ← <new>",
            name=Term(entry_sign(world, update.state, update.action), Role.OLD),
            new=Term(number(update.new), Role.OLD),
        )
        return Working(total, (), tr("It was {old}, and follows from solving the model again.", old=number(update.old)))

    def backup(self, step: StepRecord) -> SampleBackup:
        return SampleBackup(
            step.state, step.action, step.old, step.new, (step.reward,), "", (), outcomes=_outcomes(step)
        )

    def other_updates(self, step: StepRecord) -> str:
        return tr(
            "Other values that changed when the model was solved again: {count}.", count=count(step.n_updates - 1)
        )

    def remark(self, step: StepRecord, update: Update | None) -> str:
        if not _is_solved(step):
            return "not settled"
        return "solved again" if update and update.delay is None else ""

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        return Marks.of_updates(tr("┅ updated"), step.updates[1:], world) if step else None

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        outcomes = _outcomes(step)
        if not outcomes:
            return
        counts = np.array([outcome.times for outcome in outcomes])
        rewards = np.array([outcome.reward for outcome in outcomes])
        values = np.array([outcome.next_value for outcome in outcomes])
        shares = counts / counts.sum()
        targets = rewards + step.gamma * values
        yield GAMMA_MISSING, shares @ (rewards + values)
        yield N_("This uses the last step only. Every outcome seen counts."), step.reward + step.gamma * step.next_value
        yield N_("This takes the plain mean. Each outcome weighs as often as it was seen."), targets.mean()
        yield N_("The counts are not divided by the number of tries."), counts @ targets
        yield N_("This takes the best outcome. The agent cannot choose what chance does."), targets.max()
        yield REWARD_MISSING, step.gamma * shares @ values
        yield UNCHANGED, step.old


def _links(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """For each row, the link to the last before it with the same key; and for each key, that to its last row."""
    order = np.argsort(keys, kind="stable")
    follows = keys[order[1:]] == keys[order[:-1]]
    earlier = np.zeros(len(keys), np.int32)
    earlier[order[1:][follows]] = order[:-1][follows] + 1
    last = np.zeros(size, np.int32)
    np.maximum.at(last, keys, np.arange(1, len(keys) + 1, dtype=np.int32))
    return earlier, last


def _is_solved(step: StepRecord) -> bool:
    """The first detail says so. The others are the outcomes, newest first."""
    return len(step.details) > 1 and step.details[0].numbers[1] != 0


def _outcomes(step: StepRecord) -> list[SeenOutcome]:
    return [SeenOutcome(state, max(int(times), 1), *rest) for state, (times, *rest) in reversed(step.details[1:])]


ALGORITHM = ModelBased()
