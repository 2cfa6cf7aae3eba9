"""The controller of the Compare screen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from app.compare.seeds import SeedRunner
from app.control.playback import Playback
from app.control.session import Session
from app.control.view_state import ViewState
from app.control.worker import Job, Worker
from engine.algorithms.registry import LEARNERS
from engine.commands import Advance
from engine.compare.experiment import variations
from engine.compare.paths import greedy_path
from engine.compare.plan import Plan, with_an_end
from engine.compare.results import Measure
from engine.core.mdp import World
from engine.errors import InputError
from engine.process.values import value_function_for
from engine.settings import Settings, entailed, settings_for, with_label
from engine.simulation import Simulation
from engine.values.representation import NO_FEATURES, TILES

BOARD_SETUPS = (0, -1)  # the set-up that each board shows: the first and the last
_USUAL_WORK = 1_000_000  # seeds × episodes: a world that takes long to learn starts with fewer seeds
_FEWEST_SEEDS = 5


class CompareController(Playback):
    """Holds the plan, runs its seeds, and plays its first and last set-ups on two boards.

    A change replays both boards from the start, so each board always shows the first seed of its curve. In a new
    world they learn for as many episodes as the curves have.
    """

    plan_changed = Signal()  # the controls should show the plan again

    def __init__(self, plan: Plan, parent: QObject) -> None:
        super().__init__([ViewState(Session(parent)) for _ in BOARD_SETUPS], parent)
        self.plan = plan
        self.board_world = plan.world  # as the first seed draws it
        self._before_own = plan
        self.seeds = SeedRunner(self)
        self.jump_length = plan.episodes
        self._goal = Advance(episodes=plan.episodes)
        self._replay_tickets = [0, 0]
        self.seeds.changed.connect(self._check_running)
        self._restart_boards(self._goal)

    @property
    def running(self) -> bool:
        """Whether the boards are playing, or the seeds are taking long enough to offer Stop."""
        return super().running or self.seeds.working_long

    @property
    def replaying(self) -> bool:
        """Whether the boards are still catching up after a change of plan."""
        return self._under_way(self._replay_tickets)

    def set_plan(self, plan: Plan, episodes: int | None = None) -> None:
        """Switch to a plan. An invalid plan is refused, and the current one stays.

        The boards restart and learn for `episodes` episodes. If it is None, they keep their position.
        """
        try:
            plan.experiment()
            _check_new_learners(plan, self.plan)
        except InputError as error:
            self.seeds.session.refused.emit(with_label(error))
            self.plan_changed.emit()
            return
        self.accepted.emit()
        before = self.plan
        self.plan = plan
        if plan != before or not (self.seeds.working or self.seeds.finished):
            self.seeds.run(plan)
        if episodes is not None:
            self.stop()
            self._restart_boards(Advance(episodes=episodes))
        elif any(plan.setups[index] != before.setups[index] for index in BOARD_SETUPS):
            self._restart_boards(self._goal if self.replaying else self._current_position())
        self.plan_changed.emit()

    def change_plan(self, **fields: Any) -> None:
        """Change some of the plan's fields."""
        self.set_plan(replace(self.plan, **fields))

    def configure(self, changes: Mapping[str, object], only: int | None = None) -> None:
        """Change the settings of set-up `only`, or of all the set-ups. A change of seed always applies to all."""
        setups = list(self.plan.setups)
        for index, setup in enumerate(setups):
            if only is None or only == index or "seed" in changes:
                setups[index] = _changed(setup, changes, self.plan)
        self.change_plan(setups=tuple(setups))

    def set_world(self, world: World) -> None:
        """Switch to another world. Some kinds have set-ups of their own, and leaving brings back the earlier ones."""
        plan = self.plan
        if _has_own_plan(world) and type(world) is not type(plan.world):
            if not _has_own_plan(plan.world):
                self._before_own = plan
            plan = _bandit_plan(world) if world.is_bandit else _continuous_plan(world)
        elif _has_own_plan(plan.world) and not _has_own_plan(world):
            plan = _in_world(self._before_own, world)
        else:
            plan = _in_world(plan, world)
        self.set_plan(plan, episodes=plan.episodes)

    def _current_position(self) -> Advance:
        """The boards' common position: their step if it is the same, or else their episode."""
        snapshots = [session.snapshot for session in self.sessions if session.snapshot]
        steps = {snapshot.steps for snapshot in snapshots}
        if len(steps) > 1:
            return Advance(episodes=min(snapshot.episodes for snapshot in snapshots))
        return Advance(steps=max(steps, default=0))

    def _restart_boards(self, goal: Advance) -> None:
        self.board_world = self.plan.world.for_seed(self.plan.setups[0].seed)
        for session, index in zip(self.sessions, BOARD_SETUPS, strict=True):
            session.stop()
            session.submit(_start_job(self.board_world, self.plan.setups[index]))
        self._goal = goal
        self._replay_tickets = self.send(goal)
        self._long_tickets = self._replay_tickets
        self._check_running()


def _has_own_plan(world: World) -> bool:
    """Whether a world is compared with set-ups of its own: a bandit, or a world of real numbers."""
    return world.is_bandit or bool(world.axes)


def _changed(setup: Settings, changes: Mapping[str, object], plan: Plan) -> Settings:
    """A set-up with some changes and what they entail. A new α or ε is copied from a set-up that has the same needs."""
    more = entailed(plan.world, setup, changes)
    usual_rates = setup.changed(changes).usual_rates
    if similar := next((other for other in plan.setups if other.usual_rates == usual_rates), None):
        more |= {name: similar.get(name) for name in {*setup.usual_rates, *usual_rates} & more.keys()}
    return setup.changed({**more, **changes})


def _check_new_learners(plan: Plan, before: Plan) -> None:
    """Raise InputError if an algorithm or some features that are new to the plan do not suit its world."""

    def learner(setup: Settings) -> object:
        return setup.algorithm, setup.representation, setup.without

    known = set(map(learner, before.setups)) if plan.world is before.world else set()
    for setup in {learner(setup): setup for setup in plan.setups if learner(setup) not in known}.values():
        LEARNERS[setup.algorithm].check_world(plan.world)
        value_function_for(plan.world, setup)


def _in_world(plan: Plan, world: World) -> Plan:
    """The plan in another world, with that world's default settings, except those in which the set-ups differ."""
    set_by_worlds = {"gamma", "initial_q", *plan.world.learning, *world.learning}
    defaults = settings_for(world)
    shared = (name for name in set_by_worlds - {"algorithm"} if len({s.get(name) for s in plan.setups}) == 1)
    changes = {name: defaults.get(name) for name in shared}
    moved = replace(plan, world=with_an_end(world), setups=tuple(_with_own_rates(s, changes) for s in plan.setups))
    if world.is_bandit:
        return moved
    if world.usual_episodes:
        seeds = min(max(_USUAL_WORK // world.usual_episodes, _FEWEST_SEEDS), Plan.seeds)
        return replace(moved, seeds=seeds, episodes=world.usual_episodes)
    if plan.world.usual_episodes:
        return replace(moved, seeds=Plan.seeds, episodes=Plan.episodes)
    return moved


def _with_own_rates(setup: Settings, of_world: Mapping[str, object]) -> Settings:
    """A world's rates are meant for a table, so a set-up that goes on with a network or its features keeps its own."""
    moved = setup.changed(of_world)
    if moved.usual_rates != setup.usual_rates:
        return moved.changed({name: rate for name, rate in moved.usual_rates.items() if name not in of_world})
    return moved.changed({name: setup.get(name) for name in setup.usual_rates})


def _bandit_plan(world: World) -> Plan:
    """ε-greedy against UCB, on a testbed of the book's size."""
    setups = variations(world, {"algorithm": "q-learning"}, {"behaviour": ["epsilon-greedy", "ucb"]})
    return Plan(world, tuple(setups), seeds=2000, episodes=1000, measure=Measure.OPTIMAL)


def _continuous_plan(world: World) -> Plan:
    """A network with its target net against one without, on few seeds since it is slow; or tiles against a table."""
    if settings_for(world).uses("target_net"):
        setups = variations(world, {}, {"target_net": [True, False]})
        return Plan(world, tuple(setups), seeds=_FEWEST_SEEDS, episodes=400)
    setups = variations(world, {"algorithm": "sarsa"}, {"features": [TILES, NO_FEATURES]})
    return Plan(world, tuple(setups), measure=Measure.STEPS)


def _start_job(world: World, settings: Settings) -> Job:
    def work(worker: Worker) -> None:
        simulation = Simulation.begun(world, settings)
        worker.adopt(simulation)
        greedy_path(simulation.snapshot())  # caches a grid's outcomes, off the window's thread

    return Job(work)
