"""`qboard solve`: compute a world's values by dynamic programming."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from app.cli import INTERRUPTED
from app.cli.options import Count, json_option, q_option, setting_options, with_q
from app.cli.output import MAX_ROWS, note, print_json, print_values, run_with_progress
from engine.algorithms.base.algorithm import TargetPolicy
from engine.algorithms.registry import PLANNERS
from engine.core.mdp import Bools, World
from engine.core.policy_table import PolicyTable
from engine.errors import InputError, located
from engine.explain.backups import backup_line
from engine.explain.state_backups import action_sum_line
from engine.formula.terms import plain
from engine.i18n import count, counted, listing
from engine.planning.accuracy import check_overestimate, overestimate_note
from engine.planning.planner import Planner
from engine.planning.reports import last_backup, progress
from engine.planning.truth import horizon_setting, solution_snapshot, solved
from engine.process.base import Goal
from engine.process.planning_progress import IMPROVE, Backup
from engine.process.results import results
from engine.process.snapshot import Snapshot
from engine.settings import SETTINGS, Settings, settings_for
from engine.solver import improvement
from engine.solver.solution import Solution
from engine.timeline.timeline import Branch, Timeline
from engine.worlds import as_world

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
@click.option("--sweeps", type=Count(0, 10**9), metavar="K", help="Stop after K sweeps from the initial Q or V.")
@click.option("--horizon", metavar="N", help="Give the values and the policy with N steps to go.")
@click.option("--trace", is_flag=True, help="Print each sweep, or each round of policy iteration.")
@setting_options("gamma", "in_place", "on_v", "initial_q")
@q_option
@json_option
def command(
    source: str,
    method: str,
    epsilon: str,
    sweeps: int | None,
    horizon: str | None,
    trace: bool,
    changes: dict[str, object],
    q_file: Path | None,
    as_json: bool,
) -> None:
    """Work out a world's values from its outcomes: exactly, or sweep by sweep."""
    world = as_world(with_q(source, q_file, changes))
    chosen = {**changes, "algorithm": method}
    if horizon is not None:
        if sweeps is not None or changes.get("in_place") or "initial_q" in changes:
            raise InputError(
                "--horizon makes its own sweeps from 0, so it takes no --sweeps, --in-place or --initial-q."
            )
        chosen |= horizon_setting(method, horizon)
    settings = settings_for(world, chosen)
    if settings.horizon and world.initial_q:
        note("With no steps to go every value is 0, so [initial] is not used. To start from it, give --sweeps.")
    solver = _Solver(world, settings, SETTINGS["epsilon"].read("epsilon", epsilon), traces=trace, as_json=as_json)
    if sweeps is None and not (trace and not PLANNERS[method].improves):
        for name in sorted(changes.keys() - {"gamma", "on_v"}):
            note(f"--{name.replace('_', '-')} has no effect on the exact values. Add --sweeps.")
        if q_file is not None:
            note(
                "--q has no effect on the exact values. Add --sweeps, or see the difference with `export --view error`."
            )
    with located(source):
        if sweeps is None:
            finished = run_with_progress(solver.exactly(), "Solving")
        else:
            finished = run_with_progress(solver.by_sweeps(sweeps), "Solving")
    if solver.result is not None:
        solver.report(solver.result)
    if not finished:
        if solver.result is None:
            note("Stopped before the answer was found.")
        else:
            note("Stopped; these are the values so far.")
        click.get_current_context().exit(INTERRUPTED)


def _steps_to_go(steps: int) -> str:
    return f"{counted(steps, 'step')} to go"


def _written_out(backup: Backup, world: World) -> list[str]:
    """A backup's line of a trace. Under that of a state with several actions comes each action's sum."""
    lines = ["  " + plain(backup_line(backup, world)[0])]
    if len(backup.sums) > 1:
        lines += ["      " + plain(action_sum_line(backup, each, world)) for each in backup.sums]
    return [line.replace("\u00a0", " ") for line in lines]


class _TraceEntry(NamedTuple):
    """A sweep or a round of a trace."""

    title: str
    fields: dict[str, object]
    snapshot: Snapshot | None

    def json_fields(self) -> dict[str, object]:
        """Its own fields, and its values if it has any."""
        if self.snapshot is None:
            return self.fields
        return self.fields | results(self.snapshot)


class _Solver:
    """Solves one world, gathers the trace, and prints the result."""

    def __init__(self, world: World, settings: Settings, epsilon: float, *, traces: bool, as_json: bool) -> None:
        self.world = world
        self.settings = settings
        self.epsilon = epsilon
        self.traces = traces
        self.as_json = as_json
        self.trace: list[_TraceEntry] = []
        self.fields: dict[str, object] = {"method": settings.algorithm, "gamma": settings.gamma, "epsilon": epsilon}
        if settings.horizon:
            self.fields["horizon"] = settings.horizon
        self.solution: Solution | None = None
        self.planner: Planner | None = None
        self.max_traced = max(1, MAX_TRACED_ENTRIES // world.slots.size)

    @property
    def result(self) -> Snapshot | None:
        """The exact values, or the sweeps' values so far. None before there are any."""
        if self.solution is not None:
            return solution_snapshot(self.solution, self.world, self.settings)
        if self.planner:
            return replace(self.planner.snapshot(), table=None)
        return None

    def exactly(self) -> Iterator[None]:
        """Find the exact values, and then the trace if one is wanted."""
        self.solution = yield from solved(self.world, self.settings, self.epsilon)
        bound = self.solution.bound
        self.fields["bound"] = bound
        if not bound <= PRECISION * max(1, 1e-6 * np.abs(self.solution.values).max()):
            raise InputError(f"Rounding leaves the values uncertain by {bound:.2g}. Use a smaller γ.")
        for text in self.solution.notes(self.world):
            note(text)
        if not self.traces:
            return
        if PLANNERS[self.settings.algorithm].improves:
            yield from self._rounds()
        elif self.settings.horizon:
            yield from self._sweep_to_horizon()
        else:
            yield from self._sweep_to_solution(self.solution)

    def by_sweeps(self, sweeps: int) -> Iterator[float]:
        """Make this many sweeps from the initial Q, yielding the share that is done."""
        if self.traces and sweeps > self.max_traced:
            raise InputError(f"A trace of this world can hold at most {count(self.max_traced)} sweeps.")
        planner = Planner(self.world, self.settings, self.epsilon)
        self.planner = planner
        timeline = Timeline(Branch(self.world, self.settings), planner)
        timeline.keeps_checkpoints = False
        while planner.episodes < sweeps:
            work = self._traced_sweep(planner) if self.traces else timeline.advance(Goal(episodes=sweeps))
            for _ in work:
                yield planner.episodes / sweeps
        for _ in self._note_overestimate(planner.snapshot()):
            yield 1.0

    def _note_overestimate(self, snapshot: Snapshot) -> Iterator[None]:
        if text := (yield from check_overestimate(snapshot, self.settings, self.epsilon)):
            note(text)

    def _sweep_to_horizon(self) -> Iterator[None]:
        planner = Planner(self.world, self.settings, self.epsilon)
        while planner.episodes < min(self.settings.horizon, MAX_TRACED, self.max_traced):
            yield from self._traced_sweep(planner)
        if planner.episodes < self.settings.horizon:
            note(f"The trace stops at {_steps_to_go(planner.episodes)}. The values at the horizon come last.")

    def _sweep_to_solution(self, solution: Solution) -> Iterator[None]:
        """Sweep until the exact values are met, or until it is plain that they will not be."""
        planner = Planner(self.world, self.settings, self.epsilon)
        while (gap := np.nanmax(np.abs(planner.q_rows - solution.q))) > PRECISION or not planner.episodes:
            if planner.reached(Goal(episodes=min(MAX_TRACED, self.max_traced), stable=1)):
                why = "have settled" if planner.run["stable_for"] else "are not shown further; they stand"
                note(f"The sweeps {why} {gap:.3g} from the exact values, which come last.")
                if text := overestimate_note(planner.snapshot(), solution):
                    note(text)
                return
            yield from self._traced_sweep(planner)

    def _traced_sweep(self, planner: Planner) -> Iterator[None]:
        number = planner.episodes + 1
        updated = planner.latest_v if planner.on_v else planner.q
        before = updated.copy()
        working = []
        while planner.episodes < number and len(planner.entries) <= MAX_WORKED and not self.as_json:
            planner.advance(Goal(steps=planner.steps + 1))
            if backup := last_backup(planner):
                working += _written_out(backup, self.world)
        planner.advance(Goal(episodes=number))
        snapshot = planner.snapshot()
        change = float(np.nanmax(np.abs(updated - before)))
        phase = progress(planner).phase
        what = "policy improvement" if phase == IMPROVE else f"largest change {change:.8g}"
        fields: dict[str, object] = {"sweep": number, "change": change, "phase": phase}
        title = f"Sweep {number}: {what}"
        if number <= self.settings.horizon:
            title = f"With {_steps_to_go(number)}"
        self.trace.append(_TraceEntry("\n".join([title, *working]), fields, snapshot))
        yield

    def _rounds(self) -> Iterator[None]:
        found: list[improvement.Round] = []
        yield from improvement.rounds(self.world, self.settings.gamma, self.epsilon, found, self.max_traced)
        if found[-1].switched.any():
            note(f"The trace stops after round {len(found)}. The exact values come last.")
        for number, each in enumerate(found, 1):
            self.trace.append(self._round(number, *each))
            yield

    def _round(
        self, number: int, table: PolicyTable, solution: Solution | None, endless: Bools, switched: Bools
    ) -> _TraceEntry:
        names = [self.world.states[state] for state in np.flatnonzero(switched).tolist()]
        fields: dict[str, object] = {"round": number, "switched": names}
        shown = listing(names, MAX_ROWS)
        if solution is None:
            state = self.world.states[int(endless.argmax())]
            title = f"Round {number}: the values diverge, as the policy never ends from {state}. Redirected: {shown}."
            return _TraceEntry(title, fields | {"endless": state}, None)
        title = f"Round {number}: the policy's values. Improvement switches {shown or 'nothing'}."
        return _TraceEntry(title, fields, replace(solution_snapshot(solution, self.world, self.settings), table=table))

    def report(self, result: Snapshot) -> None:
        """Print the trace and the result, as text or as JSON."""
        if self.as_json:
            print_json(self._json_fields(result))
            return
        for title, _, snapshot in self.trace:
            click.echo(title)
            if snapshot:
                print_values(snapshot)
            click.echo()
        click.echo(self._heading(result))
        print_values(result)

    def _json_fields(self, result: Snapshot) -> dict[str, object]:
        fields = results(result) | self.fields
        if self.planner:
            fields["sweeps"] = result.episodes
        if self.traces:
            fields["trace"] = [entry.json_fields() for entry in self.trace]
        return fields

    def _heading(self, result: Snapshot) -> str:
        evaluates = self.settings.target_policy == TargetPolicy.BEHAVIOUR
        if self.planner:
            what = f"{self.settings.rule.title} after sweep {count(result.episodes)}"
        elif not self.world.has_actions:
            what = "The values"
        elif evaluates:
            what = "The initial policy's values"
        elif self.epsilon:
            what = "The best ε-greedy policy's values"
        else:
            what = "The optimal values"
        given = f"γ = {self.settings.gamma:.15g}"
        if self.epsilon:
            given += f" and ε = {self.epsilon:g}"
        if self.settings.horizon and not self.planner:
            given += f" and {_steps_to_go(self.settings.horizon)}"
        heading = f"{self.world.title}. {what}, with {given}."
        if evaluates and self.world.has_actions:
            heading += " The policy shown is greedy about them."
        return heading
