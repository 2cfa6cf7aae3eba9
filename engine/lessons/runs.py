"""Playing one step of a lesson on a run, and the moment that it leaves for the page to show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine import commands
from engine.commands import Command
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.core.work import Work
from engine.errors import InputError, located, one_of
from engine.i18n import count, tr
from engine.lessons.file import MAX_STEPS, HistoryTable, LessonStep, RunChanges, find_pair
from engine.process.snapshot import Snapshot
from engine.simulation import Simulation
from engine.timeline.summary import BranchSummary
from engine.worlds.cat_and_mouse.views import Places, WholeView
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

MAX_LISTED = 40  # updates that one step of a lesson lists, and rows that it adds to the table
MAX_ANIMATED = 8  # steps of one page that are shown one by one
MAX_LOOKED_BACK = 500  # steps that are searched for the update that a page is about
Entry = tuple[int, int | None]  # a state, and perhaps one of its actions


class Row(NamedTuple):
    """The values of a lesson's table as an episode left them."""

    episode: int
    values: tuple[float, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Moment:
    """A run as a page shows it, and the way there."""

    snapshot: Snapshot
    commands: tuple[Command, ...]  # that take any simulation to where the page leaves the run
    branch: BranchSummary  # the run as the page leaves it
    steps: int = 0  # taken on this page
    updates: tuple[StepRecord, ...] = ()  # the first of those steps
    frames: tuple[Snapshot, ...] = ()  # what leads to `snapshot`, where that is short enough to watch
    columns: tuple[Entry, ...] = ()  # of the lesson's table
    rows: tuple[Row, ...] = ()

    @property
    def commands_to_snapshot(self) -> tuple[Command, ...]:
        """The commands that take any simulation to the step on show, which may be before the page's last."""
        if self.snapshot.steps == self.branch.end:
            return self.commands
        return (*self.commands, commands.Seek(self.snapshot.steps))


class Run(NamedTuple):
    """One of a page's runs, while the page is being played."""

    simulation: Simulation  # which stands at the moment
    moment: Moment
    label: Callable[[], str] = str  # in the user's language


def value_in(snapshot: Snapshot, state: int, action: int | None) -> float:
    """Q(state, action), or V(state) where there is no action. The snapshot must hold every state."""
    snapshot.check_by_state()
    if action is None:
        return float(snapshot.values[state])
    if snapshot.settings.rule.learns_v:
        raise InputError(tr("{rule} learns V, so there is no Q to show.", rule=tr(snapshot.settings.rule.title)))
    return float(snapshot.q[state, action])


def updated_entry(snapshot: Snapshot) -> Entry | None:
    """The state and the action that the last step updated or backed up, if it did."""
    if snapshot.planning and (backup := snapshot.planning.backup):
        return backup.state, backup.action
    if snapshot.last_step and (update := snapshot.last_step.update):
        return update.state, update.action
    return None


def perform(simulation: Simulation, *sent: Command) -> Work[None]:
    """Carry out commands, in chunks."""
    for command in sent:
        for _ in simulation.work(command):
            yield


class RunPlayer:
    """Plays a lesson's steps, one after another, on a simulation of its own."""

    def __init__(self, begin: commands.Begin, columns: tuple[Entry, ...] = ()) -> None:
        self.simulation = Simulation.begun(begin.world, begin.settings)
        self.world = begin.world
        self.columns = columns
        self._sent: list[Command] = [begin]
        self._rows: dict[int, Row] = {}
        self._updates: list[StepRecord] = []
        self._frames: list[Snapshot] = []

    def play_earlier(self, earlier: HistoryTable, new_world: World | None) -> Work[None]:
        """Do an item of a step's `history`, of which the page shows nothing but where it leads."""
        yield from perform(self.simulation, commands.Seek(self.simulation.timeline.branch.end))
        if new_world is not None:
            self._do(commands.ChangeWorld(new_world))
            self.world = new_world
            self.columns = ()
        if earlier.position is not None:
            self._do(commands.Place(earlier.position))
        for command in self._edits(earlier):
            self._do(command)
        if earlier.advances:
            yield from self._advance(earlier)
        if earlier.drag:
            self._drag(earlier.drag)

    def play(self, step: LessonStep) -> Work[Moment]:
        """Do what a step says. The simulation is left at the moment that is returned."""
        simulation = self.simulation
        self._updates = []
        self._frames = []
        yield from perform(simulation, commands.Seek(simulation.timeline.branch.end))
        for command in self._edits(step):
            self._do(command)
        before = simulation.process.steps
        if step.advances:
            yield from self._advance(step)
        steps = simulation.process.steps - before
        if step.drag:
            with located("drag"):
                self._drag(step.drag)
        if step.about:
            with located("about"):
                yield from self._go_back_to(find_pair(self.world, step.about))
        snapshot = simulation.snapshot()
        return Moment(
            snapshot=snapshot,
            commands=tuple(self._sent),
            branch=BranchSummary.of(simulation.timeline.branch),
            steps=steps,
            updates=tuple(self._updates),
            frames=tuple(frame for frame in self._frames if step.drag or frame.steps < snapshot.steps),
            columns=self.columns,
            rows=tuple(self._rows.values()),
        )

    def _do(self, command: Command) -> None:
        if isinstance(command, commands.Configure) and self.simulation.settings.restarting(command.changes):
            self._rows = {}
        self.simulation.do(command)
        self._sent.append(command)

    def _edits(self, step: RunChanges) -> Iterator[Command]:
        """A step's edits. Carry each out before asking for the next, since an action's name depends on the state."""
        world = self.world
        if step.settings:
            yield commands.Configure(step.settings)
        for name, row in step.q.items():
            for action, value in row.items():
                state = world.find_state(name)
                yield commands.SetValue(state, world.find_action(state, action), value)
        for name, action in step.policy.items():
            state = world.find_state(name)
            yield commands.SetPolicy(state, world.find_action(state, action))
        if step.improve:
            yield commands.Improve()
        if step.place is not None:
            yield commands.Place(world.position_of(world.find_state(step.place)))
        if step.push is not None:
            yield commands.Push(-1 if one_of("push", step.push, ("left", "right")) == "left" else 1)
        if step.action is not None:
            yield commands.Choose(world.find_action(self.simulation.snapshot().state or 0, step.action))

    def _advance(self, step: RunChanges) -> Work[None]:
        """Find where the step ends; then go over its beginning again slowly, for the updates and the table."""
        simulation = self.simulation
        first = simulation.process.steps
        advance = commands.Advance(
            steps=step.steps or MAX_STEPS, episodes=step.episodes or None, stable=step.until_stable
        )
        yield from perform(simulation, advance)
        last = simulation.process.steps
        if last - first == MAX_STEPS and not step.steps:
            raise InputError(tr("It has not ended after {steps} steps.", steps=count(MAX_STEPS)))
        yield from perform(simulation, commands.Seek(first))
        for _ in range(min(last - first, MAX_LISTED)):
            snapshot = simulation.apply(commands.Advance(steps=1))
            if snapshot.last_step:
                self._updates.append(snapshot.last_step)
            if last - first <= MAX_ANIMATED:
                self._frames.append(snapshot)
            self._note_row(snapshot)
            yield
        yield from perform(simulation, commands.Seek(last))
        if self.columns:
            self._note_row(simulation.snapshot(whole=True))
        self._sent.append(commands.Advance(steps=last - first))

    def _note_row(self, snapshot: Snapshot) -> None:
        if self.columns and snapshot.states is None:
            values = tuple(value_in(snapshot, *column) for column in self.columns)
            self._rows[snapshot.episode] = Row(snapshot.episode, values)

    def _go_back_to(self, wanted: Entry) -> Work[None]:
        """Go back to the latest update of an entry; for a whole state, of one of its best actions."""
        simulation = self.simulation
        state, action = wanted
        actions = [action]
        if action is None:
            actions = [*simulation.snapshot(whole=True).best_actions(state)]
        end = simulation.process.steps
        for step in range(end, max(0, end - MAX_LOOKED_BACK), -1):
            yield from perform(simulation, commands.Seek(step))
            entry = updated_entry(simulation.snapshot())
            if entry and entry[0] == state and (entry[1] in (None, *actions) or simulation.settings.rule.learns_v):
                return
        raise InputError(tr("None of the last {count} steps updated it.", count=count(min(end, MAX_LOOKED_BACK))))

    def _drag(self, cells: dict[str, str]) -> None:
        """Put the mouse, the cat or the cheese on other cells, and keep a frame for each cell on the way."""
        world = self.world
        process = self.simulation.process
        if not isinstance(world, CatAndMouseWorld) or process.position is None:
            raise InputError(tr("Only a game of Cat & Mouse has something to drag."))
        names = [name.lower() for name in WholeView(world.walls).names]
        before = Places.of(process.position)
        moved = {one_of("drag", who, Places._fields): names.index(one_of(who, cells[who], names)) for who in cells}
        after = before._replace(**moved)
        self._do(commands.Place(after.position))
        self._frames = []
        if len(moved) == 1:
            (who,) = moved
            for cell in _cells_between(world, getattr(before, who), moved[who]):
                position = after._replace(**{who: cell}).position
                if world.can_act(position):
                    frame = process.snapshot_on_show(position)
                    self._frames.append(replace(frame, position=position))


def _cells_between(world: CatAndMouseWorld, start: int, end: int) -> list[int]:
    """The free cells on the straight way from one to another, without the last."""
    columns = world.walls.shape[1]
    free = {divmod(cell, columns): index for index, cell in enumerate(world.cell_of.tolist())}
    row, column = divmod(int(world.cell_of[start]), columns)
    end_row, end_column = divmod(int(world.cell_of[end]), columns)
    length = min(MAX_ANIMATED, max(abs(end_row - row), abs(end_column - column)))
    shares = [index / length for index in range(length)]
    way = [(round(row + share * (end_row - row)), round(column + share * (end_column - column))) for share in shares]
    return [free[place] for place in way if place in free]


def columns_in(world: World, table: list[list[str]]) -> tuple[Entry, ...]:
    """The entries that a lesson's `table` names."""
    with located("table"):
        return tuple(find_pair(world, pair) for pair in table)
