"""What the Compare screen holds: a plan, its seeds, and two boards that show its first and last set-ups."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from app.compare.seeds import Seeds
from app.control.playback import Playback
from app.control.session import Session
from app.control.view_state import ViewState
from app.control.worker import Job, Worker
from engine.commands import Advance
from engine.compare.paths import greedy_path
from engine.compare.plan import Plan, with_an_end
from engine.core.mdp import World
from engine.errors import InputError
from engine.settings import Settings, settings_for

ON_BOARDS = (0, -1)


class Bench(Playback):
    """A change replays both boards from the start, so each is always the first seed of its curve."""

    planned = Signal()  # the controls should show the plan again

    def __init__(self, plan: Plan, parent: QObject) -> None:
        super().__init__([ViewState(Session(parent)) for _ in ON_BOARDS], parent)
        self.plan = plan
        self.seeds = Seeds(self)
        self.jump_length = plan.episodes
        self._goal = Advance(steps=0)
        self._replays = [0, 0]
        self.seeds.changed.connect(self._check_running)
        self._begin(self._goal)

    @property
    def running(self) -> bool:
        return super().running or self.seeds.lasting

    @property
    def replaying(self) -> bool:
        return self._under_way(self._replays)

    def adopt(self, plan: Plan, episodes: int | None = None) -> None:
        """The boards learn from so many episodes, or else come back to where they were.

        A plan that could not be run is refused, and the last one stays.
        """
        try:
            plan.experiment()
        except InputError as error:
            self.seeds.session.refused.emit(str(error))
            self.planned.emit()
            return
        before = self.plan
        self.plan = plan
        if plan != before or not (self.seeds.working or self.seeds.finished):
            self.seeds.run(plan)
        if episodes is not None:
            self.stop()
            self._begin(Advance(episodes=episodes))
        elif any(plan.setups[index] != before.setups[index] for index in ON_BOARDS):
            self._begin(self._goal if self.replaying else self._reached())
        self.planned.emit()

    def ask(self, **fields: Any) -> None:
        """Change some of the plan's fields."""
        self.adopt(replace(self.plan, **fields))

    def configure(self, changes: Mapping[str, Any], only: int | None = None) -> None:
        """Change one set-up, or all. They always share a seed."""
        setups = list(self.plan.setups)
        for index in range(len(setups)) if only is None or "seed" in changes else [only]:
            setups[index] = setups[index].changed(changes)
        self.ask(setups=tuple(setups))

    def move_to(self, world: World) -> None:
        """What either world's file decides becomes the new one's, unless the set-ups differ in it."""
        decided = {"gamma", "initial_q", *self.plan.world.learning, *world.learning}
        given = settings_for(world)
        shared = (name for name in decided - {"algorithm"} if len({s.get(name) for s in self.plan.setups}) == 1)
        own = {name: given.get(name) for name in shared}
        setups = tuple(setup.changed(own) for setup in self.plan.setups)
        plan = replace(self.plan, world=with_an_end(world), setups=setups)
        if world.usual_episodes:
            plan = replace(plan, seeds=Plan.seeds, episodes=world.usual_episodes)
        elif self.plan.world.usual_episodes:
            plan = replace(plan, seeds=Plan.seeds, episodes=Plan.episodes)
        self.adopt(plan, episodes=0)

    def _reached(self) -> Advance:
        """Boards that were stepped share a step, and those that jumped share an episode."""
        snapshots = [session.snapshot for session in self.sessions if session.snapshot]
        steps = {snapshot.steps for snapshot in snapshots}
        if len(steps) > 1:
            return Advance(episodes=min(snapshot.episodes for snapshot in snapshots))
        return Advance(steps=max(steps, default=0))

    def _begin(self, goal: Advance) -> None:
        for session, index in zip(self.sessions, ON_BOARDS, strict=True):
            session.stop()
            session.submit(_starting(self.plan.world, self.plan.setups[index]))
        self._goal = goal
        self._replays = self._long_tickets = self.send(goal)
        self._check_running()


def _starting(world: World, settings: Settings) -> Job:
    def work(worker: Worker) -> None:
        from engine.simulation import Simulation

        worker.adopt(simulation := Simulation.begun(world, settings))
        greedy_path(simulation.snapshot())  # which lists a grid's outcomes, so that the window's thread need not

    return Job(work)
