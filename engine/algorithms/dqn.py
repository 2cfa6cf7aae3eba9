"""DQN, by Mnih and others (2015): Q-learning on a network, with a replay and a target net. See also `deep`."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.algorithm import LearningAlgorithm, Marks, RememberedOutcome, Rule, SampleBackup, Working
from engine.algorithms.base.families import NEURAL_NETWORKS
from engine.algorithms.base.memory import ENTRIES, ROW, Column, Memory, Rows
from engine.algorithms.deep.batch_rows import BatchRow, batch_rows
from engine.algorithms.deep.learning import COPIED_AT, LOSS_BUCKETS, LOSS_SHIFT, STEPS, UPDATES, DeepMemory, dqn
from engine.algorithms.deep.settings import SETTINGS
from engine.core.mdp import Floats, World
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import MAX_COUNT, require
from engine.core.setting import Options
from engine.errors import InputError
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import bracketed, figures_of_target
from engine.formula.symbols import entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, line
from engine.i18n import N_, count, number, tr, trn
from engine.native import IS_COMPILED
from engine.values.base import ValueFunction
from engine.values.network import LARGEST_WEIGHT, NetworkValues

_LARGEST_SINGLE = 3e38


class _Summary(NamedTuple):
    loss: float
    remembered: int
    since_copy: int


def _summary(step: StepRecord) -> _Summary:
    loss, remembered, since_copy = step.details[0].numbers if step.details else (0.0, 0, 0)
    return _Summary(loss, int(remembered), int(since_copy))


class Dqn(LearningAlgorithm):
    """The update on show is that of the batch's first row."""

    title = N_("DQN")
    family = NEURAL_NETWORKS
    settings = SETTINGS
    usual_rates = MappingProxyType({"alpha": 0.003, "epsilon": 1.0})
    off_policy = True
    delays_updates = True
    by_hand = False
    stop_message = N_("The network's values have blown up. Try a smaller α or γ, or the target net.")
    memory_columns = MappingProxyType(
        {
            "rewards": Column(single=True),
            "next_states": Column(holds_states=True),
            "readings": Column(-1e6, 1e6, axes=(ROW, "reading"), single=True),
            "next_readings": Column(-1e6, 1e6, axes=(ROW, "reading"), single=True),
            "target_weights": Column(-LARGEST_WEIGHT, LARGEST_WEIGHT, axes=("weight",)),
            "gradient_means": Column(-_LARGEST_SINGLE, _LARGEST_SINGLE, axes=("weight",)),
            "gradient_squares": Column(0, _LARGEST_SINGLE, axes=("weight",)),
            "decayed_betas": Column(0, 1, axes=("beta",)),
            "counts": Column(0, MAX_COUNT, axes=("count",)),
            "losses": Column(0, axes=("bucket",)),
            "batch": Column(0, MAX_COUNT, axes=("batch row",)),
        }
    )

    def uses(self, name: str, options: Options) -> bool:
        if name in ("batch_size", "replay_size"):
            return bool(options["replay"])
        if name in ("target_every", "double"):
            return bool(options["target_net"])
        return True

    def n_hidden_units(self, options: Options) -> int:
        return int(options["hidden_units"])

    def rule(self, options: Options) -> Rule:
        return dqn

    def check_world(self, world: World) -> None:
        if not IS_COMPILED:
            raise InputError(tr("A neural network needs numba, which is missing here: it would take hours to learn."))

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Memory:
        assert isinstance(values, NetworkValues)
        return DeepMemory.of(rows, values, options)

    def check_rows(self, rows: Rows) -> None:
        require("counts", len(rows["counts"]) == 4 and len(rows["losses"]) == LOSS_BUCKETS)
        counts = rows["counts"].astype(np.int64)
        require("counts", counts[LOSS_SHIFT] < 53 and counts[UPDATES] >> counts[LOSS_SHIFT] <= LOSS_BUCKETS)
        require("counts", max(counts[UPDATES], counts[COPIED_AT]) <= counts[STEPS])

    def memory_bytes(self, memory: DeepMemory) -> int:
        step_bytes = 12 + 2 * memory.replay.readings[0].nbytes
        return int(memory.replay.length[0]) * step_bytes + 24 * len(memory.target_weights)

    def rows_to_show(self, memory: DeepMemory, selected: int | None) -> Rows:
        """The last batch in place of the whole replay, and the curve of the loss."""
        replay = memory.replay
        places = (replay.oldest[0] + memory.batch.ranks) % len(replay.entries)
        return {
            ENTRIES: replay.entries[places],
            "readings": replay.readings[places],
            "next_readings": replay.next_readings[places],
            "counts": memory.counts.copy(),
            "losses": memory.losses.copy(),
        }

    def loss_curve(self, rows: Rows) -> tuple[Floats, Floats] | None:
        n_updates = int(rows["counts"][UPDATES])
        bucket = 1 << int(rows["counts"][LOSS_SHIFT])
        before = np.arange(0, n_updates, bucket)
        sizes = np.minimum(bucket, n_updates - before)
        return before + (sizes + 1) / 2, rows["losses"][: len(before)] / sizes

    def updates_per_step(self, options: Options) -> int:
        return 10 * int(options["batch_size"])

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return line(
            "y = <r> + γ · <next>     <loss> = <mean> (y − <old>)²",
            r=Term("r", Role.REWARD),
            next=Term(_next_value_symbol(options), Role.NEXT_VALUE),
            loss=tr("loss"),
            mean=tr("mean"),
            old=Term("Q(s,a)", Role.OLD),
        )

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        lines = [CodeLine(f"y ← r + γ {_next_value_symbol(options)}", Stage.LOOK_AHEAD)]
        if options["replay"]:
            lines.insert(0, CodeLine(tr("remember the step; draw a batch"), Stage.LOOK_AHEAD))
        lines.append(CodeLine(tr("a step of Adam on (y − Q(s,a))²"), Stage.UPDATE))
        if options["target_net"]:
            lines.append(CodeLine(tr("now and then: Q⁻ ← Q"), Stage.UPDATE))
        return lines

    def question(self, step: StepRecord, world: World) -> Line:
        reward = batch_rows(step)[0].reward if step.update else step.reward
        return line(f"<r>     γ = {number(step.gamma)}", r=Term(f"r = {number(reward)}", Role.REWARD))

    def can_ask(self, step: StepRecord) -> bool:
        return False

    def explain_step(self, step: StepRecord, world: World) -> Working:
        if step.update is not None:
            return self.explain_update(step, step.update, world, ())
        first = step.options["learning_starts"]
        if step.number >= first:
            return Working((Term(tr("No update.")),), (), tr(self.stop_message))
        reason = tr("The step is remembered. Learning starts at step {first}.", first=count(first))
        return Working((Term(tr("No update yet.")),), (), reason)

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        row = next(row for row in batch_rows(step) if row.update is update)
        is_terminal = _is_terminal(update, world)
        shown = figures_of_target(update, row.reward, row.next_value, step.gamma)
        total = line(
            "y = <r>" if is_terminal else f"y = <r> + {shown.gamma} · <next> {shown.sign} {shown.target}",
            r=Term(shown.reward, Role.REWARD),
            next=Term(bracketed(shown.next_value), Role.NEXT_VALUE),
        )
        parts = line(
            "<name> <old>      <error_word> <error>      <after> <new>",
            name=Term(entry_sign(world, update.state, update.action), Role.OLD),
            old=Term(shown.old, Role.OLD),
            error_word=tr("TD error"),
            error=shown.td_error,
            after=tr("new value"),
            new=Term(shown.new, Role.OLD),
        )
        return Working(total, parts, f"{_source(step, row)} {_look_ahead(step, update, world, shown.next_value)}")

    def backup(self, step: StepRecord) -> SampleBackup:
        if step.update is None:
            return SampleBackup(step.state, step.action, step.old, step.new, (step.reward,), label="", next_actions=())
        update, reward, next_value, _ = batch_rows(step)[0]
        is_double = step.options["double"] and step.options["target_net"]
        return SampleBackup(
            state=update.state,
            action=update.action,
            old=update.old,
            new=update.new,
            rewards=(reward,),
            label="Q⁻ =" if is_double else "max =",
            next_actions=(),
            remembered=RememberedOutcome(update.next_state, next_value),
        )

    def other_updates(self, step: StepRecord) -> str:
        message = N_(
            "One step of Adam serves all {count} rows at once, so a row may even move away. Their loss is {loss}."
        )
        return tr(message, count=count(step.n_updates), loss=number(_summary(step).loss, 3))

    def why_no_update(self) -> str:
        return tr("The step is remembered, for a batch to draw.")

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        return Marks.of_updates(tr("┅ in the batch"), step.updates, world) if step else None


def _next_value_symbol(options: Options) -> str:
    if not options["target_net"]:
        return "max Q(s′,·)"
    return "Q⁻(s′, argmax Q(s′,·))" if options["double"] else "max Q⁻(s′,·)"


def _is_terminal(update: Update, world: World) -> bool:
    return update.next_state in (None, world.end) or bool(world.terminal[update.next_state])


def _source(step: StepRecord, row: BatchRow) -> str:
    """Which step a row is."""
    if not step.options["replay"]:
        return tr("With no replay, the network learns from this step alone.")
    remembered = count(_summary(step).remembered)
    if row.age == 0:
        return tr("This row of the batch is the newest of the {remembered} remembered steps.", remembered=remembered)
    return trn(
        "This row of the batch happened {count} step ago, and was drawn from {remembered}.",
        "This row of the batch happened {count} steps ago, and was drawn from {remembered}.",
        row.age,
        remembered=remembered,
    )


def _look_ahead(step: StepRecord, update: Update, world: World, value: str) -> str:
    """What γ multiplies, or why there is no such term."""
    if _is_terminal(update, world):
        return tr("It ended its episode: nothing follows, so there is no γ term.")
    state = state_sign(world, update.next_state or 0, "s′")
    if not step.options["target_net"]:
        return tr("γ multiplies the network's own best Q in {state}, {value}.", state=state, value=value)
    sentence = N_("γ multiplies the target net's best Q in {state}, {value}.")
    if step.options["double"]:
        sentence = N_(
            "The network picks the best action in {state}, and γ multiplies the target net's Q for it, {value}."
        )
    copied = trn(
        "The target net Q⁻ was copied {count} step ago.",
        "The target net Q⁻ was copied {count} steps ago.",
        _summary(step).since_copy,
    )
    if not _summary(step).since_copy:
        copied = tr("The target net Q⁻ has just been copied.")
    return f"{tr(sentence, state=state, value=value)} {copied}"


ALGORITHM = Dqn()
