from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import click
import numpy as np

from app.cli import INTERRUPTED
from app.cli.options import Count, json_option, setting_options
from app.cli.output import MAX_ROWS, follow, note, print_json, print_values
from engine.algorithms.base.algorithm import TargetPolicy
from engine.algorithms.registry import PLANNERS
from engine.core.mdp import Bools, World
from engine.core.policy_table import PolicyTable
from engine.errors import InputError, located
from engine.explain.backups import backup_line
from engine.formula.terms import plain
from engine.i18n import count, listing
from engine.planning.planner import Planner
from engine.planning.reports import last_backup, progress
from engine.planning.truth import solution_snapshot, solved
from engine.process.base import Goal
from engine.process.planning_progress import IMPROVE
from engine.process.results import results
from engine.process.snapshot import Snapshot
from engine.settings import SETTINGS, Settings, settings_for
from engine.solver import improvement
from engine.solver.solution import Solution
from engine.timeline.timeline import Branch, Timeline
from engine.worlds import load_world

PRECISION = 1e-6
MAX_TRACED = 1000  # sweeps, where their number is not given
MAX_TRACED_ENTRIES = 2_000_000  # in all the sweeps of a trace
MAX_WORKED = 64  # entries of a world whose every backup is written out


@click.command("solve")
@click.argument("source", metavar="WORLD")
@click.option(
    "--method",
    type=click.Choice(list(PLANNERS), case_sensitive=False),
    default="value-iteration",
    show_default=True,
    help="Policy evaluation gives the values of the world's initial policy; the others give the optimum.",
)
@click.option("--epsilon", metavar="X", default="0", help="The policy takes a random action with this chance.")
@click.option("--sweeps", type=Count(0, 10**9), metavar="K", help="Stop after K sweeps from the initial Q.")
@click.option("--trace", is_flag=True, help="Print each sweep, or each round of policy iteration.")
@setting_options("gamma", "in_place", "initial_q")
@json_option
def command(
    source: str, method: str, epsilon: str, sweeps: int | None, trace: bool, changes: dict[str, Any], as_json: bool
) -> None:
    """Work out a world's values from its outcomes: exactly, or sweep by sweep."""
    world = load_world(source)
    settings = settings_for(world, {**changes, "algorithm": method})
    job = _Job(world, settings, SETTINGS["epsilon"].read("epsilon", epsilon), trace, as_json)
    if sweeps is None and not (trace and method != "policy-iteration"):
        for name in sorted(changes.keys() - {"gamma"}):
            note(f"--{name.replace('_', '-')} has no effect on the exact values. Add --sweeps.")
    with located(source):
        finished = follow(job.exactly() if sweeps is None else job.by_sweeps(sweeps), "Solving")
    if job.result is not None:
        job.report(job.result)
    if not finished:
        note("Stopped before the answer was found." if job.result is None else "Stopped; these are the values so far.")
        click.get_current_context().exit(INTERRUPTED)


class _Stage(NamedTuple):
    """A sweep or a round of a trace."""

    title: str
    fields: dict[str, Any]
    snapshot: Snapshot | None


class _Job:
    def __init__(self, world: World, settings: Settings, epsilon: float, traces: bool, as_json: bool) -> None:
        self.world = world
        self.settings = settings
        self.epsilon = epsilon
        self.traces = traces
        self.as_json = as_json
        self.trace: list[_Stage] = []
        self.fields: dict[str, Any] = {"method": settings.algorithm, "gamma": settings.gamma, "epsilon": epsilon}
        self.solution: Solution | None = None
        self.planner: Planner | None = None
        self.most_traced = max(1, MAX_TRACED_ENTRIES // world.slots.size)

    @property
    def result(self) -> Snapshot | None:
        if self.solution is not None:
            return solution_snapshot(self.solution, self.world, self.settings)
        return replace(self.planner.snapshot(), table=None) if self.planner else None

    def exactly(self) -> Iterator[None]:
        self.solution = yield from solved(self.world, self.settings, self.epsilon)
        self.fields["bound"] = bound = self.solution.bound
        if not bound <= PRECISION * max(1, 1e-6 * np.abs(self.solution.values).max()):
            raise InputError(f"Rounding leaves the values uncertain by {bound:.2g}. Use a smaller γ.")
        for text in self.solution.notes(self.world):
            note(text)
        if self.traces:
            yield from (self._rounds() if PLANNERS[self.settings.algorithm].improves else self._approach(self.solution))

    def by_sweeps(self, sweeps: int) -> Iterator[float]:
        if self.traces and sweeps > self.most_traced:
            raise InputError(f"A trace of this world can hold at most {count(self.most_traced)} sweeps.")
        self.planner = planner = Planner(self.world, self.settings, self.epsilon)
        timeline = Timeline(Branch(self.world, self.settings), planner)
        timeline.keeps_checkpoints = False
        while planner.episodes < sweeps:
            for _ in self._traced_sweep(planner) if self.traces else timeline.advance(Goal(episodes=sweeps)):
                yield planner.episodes / sweeps

    def _approach(self, solution: Solution) -> Iterator[None]:
        """Sweep until the exact values are met, or until it is plain that they will not be."""
        planner = Planner(self.world, self.settings, self.epsilon)
        while (gap := np.nanmax(np.abs(planner.q_rows - solution.q))) > PRECISION or not planner.episodes:
            if planner.reached(Goal(episodes=min(MAX_TRACED, self.most_traced), stable=1)):
                why = "have settled" if planner.run["stable_for"] else "are not shown further; they stand"
                return note(f"The sweeps {why} {gap:.3g} from the exact values, which come last.")
            yield from self._traced_sweep(planner)
        return None

    def _traced_sweep(self, planner: Planner) -> Iterator[None]:
        number = planner.episodes + 1
        before = planner.q.copy()
        working = []
        while planner.episodes < number and len(planner.entries) <= MAX_WORKED and not self.as_json:
            planner.advance(Goal(steps=planner.steps + 1))
            if backup := last_backup(planner):
                working.append("  " + plain(backup_line(backup, self.world)[0]).replace("\u00a0", " "))
        planner.advance(Goal(episodes=number))
        snapshot = planner.snapshot()
        change = float(np.nanmax(np.abs(planner.q - before)))
        phase = progress(planner).phase
        what = "policy improvement" if phase == IMPROVE else f"largest change {change:.8g}"
        fields = {"sweep": number, "change": change, "phase": phase}
        self.trace.append(_Stage("\n".join([f"Sweep {number}: {what}", *working]), fields, snapshot))
        yield

    def _rounds(self) -> Iterator[None]:
        found: list[improvement.Round] = []
        yield from improvement.rounds(self.world, self.settings.gamma, self.epsilon, found, self.most_traced)
        if found[-1].switched.any():
            note(f"The trace stops after round {len(found)}. The exact values come last.")
        for number, each in enumerate(found, 1):
            self.trace.append(self._round(number, *each))
            yield

    def _round(
        self, number: int, table: PolicyTable, solution: Solution | None, endless: Bools, switched: Bools
    ) -> _Stage:
        names = [self.world.states[state] for state in np.flatnonzero(switched).tolist()]
        fields = {"round": number, "switched": names}
        shown = listing(names, MAX_ROWS)
        if solution is None:
            state = self.world.states[int(endless.argmax())]
            title = f"Round {number}: the values diverge, as the policy never ends from {state}. Redirected: {shown}."
            return _Stage(title, fields | {"endless": state}, None)
        title = f"Round {number}: the policy's values. Improvement switches {shown or 'nothing'}."
        return _Stage(title, fields, replace(solution_snapshot(solution, self.world, self.settings), table=table))

    def report(self, result: Snapshot) -> None:
        if self.as_json:
            sweeps = {"sweeps": result.episodes} if self.planner else {}
            trace = [fields | (results(snapshot) if snapshot else {}) for _, fields, snapshot in self.trace]
            return print_json(results(result) | self.fields | sweeps | ({"trace": trace} if self.traces else {}))
        for title, _, snapshot in self.trace:
            click.echo(title)
            if snapshot:
                print_values(snapshot)
            click.echo()
        evaluates = self.settings.target_policy == TargetPolicy.BEHAVIOUR
        what = "The initial policy's values" if evaluates else "The optimal values"
        what = "The best ε-greedy policy's values" if self.epsilon and not evaluates else what
        what = f"{self.settings.rule.title} after sweep {count(result.episodes)}" if self.planner else what
        given = f"γ = {self.settings.gamma:.15g}" + (f" and ε = {self.epsilon:g}" if self.epsilon else "")
        click.echo(f"{self.world.title}. {what}, with {given}." + evaluates * " The policy shown is greedy about them.")
        return print_values(result)
