"""Eligibility traces: each TD error also updates the entries visited just before, less and less by γλ a step."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import RUNAWAY, Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Marks, Working
from engine.algorithms.base.estimates import estimate, key_of, visits_to
from engine.algorithms.base.memory import ENTRIES, Column, Rows, counter, padded
from engine.algorithms.base.td import TemporalDifference
from engine.core.layout import UNKNOWN
from engine.core.mdp import Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import MAX_COUNT
from engine.core.setting import Options, Setting
from engine.formula.rounding import Figures, bracketed, equals_sign
from engine.formula.symbols import entry_sign
from engine.formula.terms import Line, Role, Term, line
from engine.i18n import N_, count, number, tr
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.values.base import ValueFunction

FAINTEST = 1e-9  # a trace below this is dropped, so that a step's cost follows the live traces
_MAX_MARKED = 5000

LAMBDA = Setting(
    kind=float,
    label="λ",
    help=N_("Trace decay: how far back along the path each error reaches."),
    default=0.8,
    study_values=(0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95),
)
TRACES = Setting(
    kind=str,
    label=N_("Traces"),
    help=N_("A new visit sets the entry's trace to 1 (replacing), or adds 1 (accumulating)."),
    default="replacing",
    choices={"replacing": N_("Replacing"), "accumulating": N_("Accumulating")},
)


class Traces(NamedTuple):
    """The live traces, oldest first."""

    entries: Ints
    weights: Floats
    length: Ints
    lambda_: float
    accumulating: bool

    def rows(self) -> Rows:
        return {ENTRIES: self.entries[: self.length[0]].copy(), "traces": self.weights[: self.length[0]].copy()}


@inlined
def fade_and_mark(agent: Agent, traces: Traces, entry: Index, on_v: bool) -> float:
    """Fade every trace by γλ, then mark the entry just visited. Returns its trace."""
    if agent.run.new_path:
        traces.length[0] = 0
        agent.run.new_path = False
    fade = agent.run.gamma * traces.lambda_
    own_trace = 1.0
    kept = 0
    for index in range(traces.length[0]):
        trace = traces.weights[index] * fade
        if key_of(agent, on_v, traces.entries[index]) == key_of(agent, on_v, entry):
            if traces.accumulating:
                own_trace += trace
        elif trace >= FAINTEST:
            traces.entries[kept] = traces.entries[index]
            traces.weights[kept] = trace
            kept += 1
    traces.entries[kept] = entry
    traces.weights[kept] = own_trace
    traces.length[0] = kept + 1
    return own_trace


@inlined
def update_traced(agent: Agent, traces: Traces, step: Step, next_value: float, on_v: bool) -> OwnUpdate:
    """Q(x) ← Q(x) + α · δ · e(x) for every entry x that has a trace, or the same on V"""
    old = estimate(agent, on_v, step.state, step.action)
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    if abs(td_error) > RUNAWAY:  # accumulating traces can diverge
        agent.run.diverged = True
        td_error = 0.0
    own_trace = fade_and_mark(agent, traces, agent.entry(step.state, step.action), on_v)
    newest = traces.length[0] - 1
    for index in range(newest, -1, -1):
        entry = Index(traces.entries[index])
        trace = traces.weights[index]
        state, action = agent.state_and_action(entry)
        alpha = agent.alpha(visits_to(agent, on_v, state, action))
        before = estimate(agent, on_v, state, action)
        after = agent.move_estimate(step, on_v, state, action, alpha * td_error * trace)
        if index != newest:
            agent.record_update(step, entry, before, target, after, alpha, trace, UNKNOWN, UNKNOWN)
    alpha = agent.alpha(visits_to(agent, on_v, step.state, step.action))
    new = estimate(agent, on_v, step.state, step.action)
    return OwnUpdate(old, next_value, target, alpha, new, own_trace, step.next_action, 0)


class WithTraces(TemporalDifference):
    """Adds traces to the one-step algorithm that follows it among a class's bases."""

    settings = MappingProxyType({"lambda": LAMBDA, "traces": TRACES})
    memory_columns = MappingProxyType({"traces": Column(0, MAX_COUNT)})

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Traces:
        size = values.world.slots.size
        return Traces(
            entries=padded(rows[ENTRIES], size, np.uint32),
            weights=padded(rows["traces"], size, float),
            length=counter(len(rows[ENTRIES])),
            lambda_=options["lambda"],
            accumulating=options["traces"] == "accumulating",
        )

    def updates_per_step(self, options: Options) -> int:
        return 21

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return (*super().formula(options, step), Term(" · e(s)" if self.learns_v else " · e(s,a)"))

    def factor(self, shown: Figures) -> str:
        return f" · {shown.trace}"

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if update.delay == 0:
            return self.explain_step(step, world)
        factors = (update.alpha, step.updates[0].td_error, update.trace)
        product = " · ".join(bracketed(number(factor)) for factor in factors)
        total = line(
            f"<name> ← <old> + {product} {equals_sign(update.old, *factors, update.new)} <new>",
            name=Term(entry_sign(world, update.state, update.action, self.learns_v), Role.OLD),
            old=Term(number(update.old), Role.OLD),
            new=Term(number(update.new), Role.OLD),
        )
        return Working(total, (), self.shared_error_sentence())

    def shared_error_sentence(self) -> str:
        """Why an estimate other than the step's own has moved."""
        return tr("An earlier pair shares the error: α · TD error · its trace.")

    def other_updates(self, step: StepRecord) -> str:
        message = N_("Earlier pairs that share this error through their traces: {count}.")
        return tr(message, count=count(step.n_updates - 1))

    def remark(self, step: StepRecord, update: Update | None) -> str:
        return f"trace {update.trace:.6g}" if update and update.delay is None else ""

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        if not rows:
            return None
        traces = zip(rows[ENTRIES][-_MAX_MARKED:].tolist(), rows["traces"][-_MAX_MARKED:].tolist(), strict=True)
        return Marks("trace", tr("━ trace"), dict(traces))

    def instructions(self, options: Options) -> Sequence[str]:
        return [
            N_("Every pair is updated by its trace e. Traces start each episode at 0, and fade by γλ at each step.")
        ]
