"""Writing a moment of a run, or a comparison, as a step that plays it again."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine import commands
from engine.compare.plan import COMPARABLE, Plan
from engine.compare.results import MEASURES
from engine.core.mdp import World
from engine.core.reading import read_text
from engine.core.work import Work
from engine.editing.lesson.blocks import Table
from engine.editing.lesson.document import LessonDocument
from engine.errors import InputError
from engine.i18n import count, tr
from engine.lessons.file import MAX_STEPS
from engine.lessons.page import Page
from engine.lessons.runs import perform
from engine.process.snapshot import LoggedEdit, Snapshot
from engine.settings import SETTINGS, Settings, checked, settings_for
from engine.simulation import Simulation
from engine.worlds import GYM, built_in_worlds

WORLDS_FOLDER = "worlds"  # beside a lesson's file, for the worlds that it takes along


@dataclass(frozen=True, eq=False)
class Recording:
    """How a run began, what was done to it, and where that has led."""

    world: World
    settings: Settings
    edits: tuple[LoggedEdit, ...]
    snapshot: Snapshot

    @classmethod
    def of(cls, simulation: Simulation) -> "Recording":
        """The run up to the step where it stands."""
        branch = simulation.timeline.branch
        steps = simulation.process.steps
        if steps > MAX_STEPS:
            raise InputError(tr("A page may replay {count} steps, and this run has more.", count=count(MAX_STEPS)))
        edits = tuple(logged for logged in branch.edits if _step_of(logged) <= steps)
        return cls(branch.world, branch.settings, edits, simulation.snapshot())

    def check(self, page: Page) -> None:
        """Refuse a page that does not show this very moment."""
        if page.moment is None or not _alike(page.moment.snapshot, self.snapshot):
            raise InputError(tr("Played again, this run gives other numbers. Reset it, and play the moment anew."))


class StepWriter:
    """Writes steps for a document. Its `document` gains the worlds that they need."""

    def __init__(self, document: LessonDocument) -> None:
        self.document = document

    def moment(self, recording: Recording) -> Work[Table]:
        """The keys that begin the run again, and take it to the moment."""
        table: Table = {"world": self._name_of(recording.world)}
        if settings := self._changes_for(recording.world, recording.settings):
            table["settings"] = settings
        history = yield from self._history(recording)
        last = {}
        if history and history[-1].keys() <= {"q", "policy", "improve", "place", "push", "action", "steps"}:
            last = history.pop()
        elif history and "steps" in history[-1]:
            last = {"steps": history[-1].pop("steps")}
        if history:
            table["history"] = history
        return table | last

    def comparison(self, plan: Plan, episodes: int) -> Table:
        """The keys of a comparison, whose boards have learned for so many episodes."""
        setups = [self._changes_for(plan.world, setup) for setup in plan.setups]
        compare = {
            "setups": [
                {"algorithm": setup.algorithm} | {name: own[name] for name in own if name in COMPARABLE}
                for setup, own in zip(plan.setups, setups, strict=True)
            ],
            "seeds": plan.seeds,
            "episodes": plan.episodes,
            "measure": next(name for name, measure in MEASURES.items() if measure == plan.measure),
        }
        table: Table = {"world": self._name_of(plan.world), "compare": compare}
        if plan.studied:
            table["study"] = {plan.studied: list(plan.values)}
        if episodes:
            table["episodes"] = episodes
        return table

    def _name_of(self, world: World) -> str:
        built_in = built_in_worlds().get(world.name)
        if (built_in and read_text(built_in) == world.text) or (world.name.startswith(GYM) and not world.text):
            return world.name
        stem = world.name
        if built_in:  # which the user has drawn over, and may have given another title
            stem = world.title
        worlds = self.document.worlds
        taken = set(self.document.world_names())
        for number in itertools.count(1):
            name = f"{WORLDS_FOLDER}/{file_name(stem, number)}"
            if worlds.get(name) == world.text or name not in taken | worlds.keys():
                break
        self.document = replace(self.document, worlds={**worlds, name: world.text})
        return name

    def _changes_for(self, world: World, wanted: Settings) -> Table:
        """What a step has to say, on top of the world's and the lesson's own settings."""
        changes: Table = {}
        for _ in range(2):  # the algorithm may bring a default of its own
            given = settings_for(world, checked(self.document.header.settings) | changes)
            changes |= _given({name: wanted.get(name) for name in SETTINGS if wanted.get(name) != given.get(name)})
        return changes

    def _history(self, recording: Recording) -> Work[list[Table]]:
        """The run's edits and steps as a `history`. It is played up to its last chosen action, to find its name."""
        chosen = [each for each in recording.edits if isinstance(each.edit, commands.Choose | commands.ChooseAfter)]
        played_to = max((_step_of(logged) for logged in chosen), default=-1)
        simulation = Simulation.begun(recording.world, recording.settings)
        world = recording.world
        history: list[Table] = []
        done = 0
        for logged in sorted(recording.edits, key=_step_of):
            step = _step_of(logged)
            edit = logged.edit
            _add_steps(history, step - done)
            done = step
            if isinstance(edit, commands.ChooseAfter):  # which choosing the action after its step brings about
                edit = commands.Choose(edit.action)
            if step <= played_to:
                yield from perform(simulation, commands.Advance(steps=step - simulation.process.steps))
            if isinstance(edit, commands.Choose):
                history.append({"action": world.action_name(simulation.snapshot().state or 0, edit.action)})
            elif isinstance(edit, commands.ChangeWorld):
                world = edit.world
                history.append({"change_world": self._name_of(world)})
            else:
                history.append(_keys_of(edit, world))
            if step <= played_to:
                yield from perform(simulation, edit)
        _add_steps(history, recording.snapshot.steps - done)
        return [table for table in history if table]


def file_name(title: str, number: int = 1) -> str:
    """A TOML file's name that is safe on any system. A `number` above 1 tells it from others."""
    stem = re.sub(r"[\W_]+", "-", title.lower())[:60].strip("-") or "untitled"
    if number > 1:
        stem += f"-{number}"
    return f"{stem}.toml"


def _step_of(logged: LoggedEdit) -> int:
    """The step after which the user made an edit. SARSA's a′ is logged before the step that draws it."""
    if isinstance(logged.edit, commands.ChooseAfter):
        return logged.step + 1
    return logged.step


def _given(changes: Mapping[str, Any]) -> Table:
    """The changes without those to None, which TOML cannot write."""
    return {name: value for name, value in changes.items() if value is not None}


def _add_steps(history: list[Table], steps: int) -> None:
    if steps and history:
        history[-1]["steps"] = steps
    elif steps:
        history.append({"steps": steps})


def _keys_of(edit: commands.Edit, world: World) -> Table:
    match edit:
        case commands.Configure(changes) if _given(changes):
            return {"settings": _given(changes)}
        case commands.SetValue(state, action, value):
            return {"q": {world.state_name(state): {world.action_name(state, action): float(value)}}}
        case commands.SetPolicy(state, action):
            return {"policy": {world.state_name(state): world.action_name(state, action)}}
        case commands.Improve():
            return {"improve": True}
        case commands.Push(direction):
            return {"push": "left" if direction < 0 else "right"}
        case commands.Place(position):
            state = world.state_seen(position)
            if world.states_on_show(position, None) is None and world.position_of(state) == position:
                return {"place": world.state_name(state)}
            return {"position": int(position)}
    return {}


def _alike(replayed: Snapshot, seen: Snapshot) -> bool:
    """Whether two snapshots show the same moment. Their values are compared only if they are of the same states."""
    if any(getattr(replayed, name) != getattr(seen, name) for name in ("steps", "episodes", "position", "action")):
        return False
    if seen.focus is not None:
        return replayed.seen == seen.seen
    arrays = ("q", "values", "visits")
    return all(np.array_equal(getattr(replayed, name), getattr(seen, name), equal_nan=True) for name in arrays)
