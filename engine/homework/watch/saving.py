"""A student's episodes as a saved run. Edits make the one loop take the same steps, and keep the student's values."""

from collections import Counter
from contextlib import suppress
from os import PathLike
from typing import Any

import numpy as np

from engine.commands import Choose, ChooseAfter, Configure, FixOutcome, Place, Seek, SetValue
from engine.core.given_numbers import LARGEST_VALUE
from engine.core.mdp import Floats, World
from engine.core.work import finish
from engine.errors import InputError
from engine.files.manifest import MAX_EDITS
from engine.files.runs import check_destination, save_run
from engine.homework.watch.diagnosis import Diagnosis
from engine.homework.watch.rates import Schedule
from engine.homework.watch.steps import UNKNOWN_ACTION, Recording
from engine.homework.watch.tables import State, flattened
from engine.i18n import N_, count, tr
from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.settings import Settings
from engine.simulation import Simulation
from engine.worlds import as_world, can_be_stored, parse_world
from engine.worlds.gym_object import environment_name
from engine.worlds.imported.conversion import Keys, graph_file
from engine.worlds.tabular import TabularWorld

MAX_SAVED_STEPS = 5000
_END = "end"
_MAX_LAID_OUT = 150  # states


def save_episodes(
    path: str | PathLike[str], recording: Recording, diagnosis: Diagnosis, env: Any, episode: int | None
) -> list[str]:
    """Write the run, and return the warnings. See `Report.save`."""
    check_destination(path)
    shown = _steps_to_save(recording, diagnosis.step, episode)
    world, numbers = _world_for(env, recording, shown)
    player = _Player(recording, diagnosis, world, numbers)
    player.set_starting_values(shown)
    stand_at = 0
    last = shown.start
    for last in shown:
        player.play(last)
        if last == diagnosis.step:
            stand_at = player.learner.steps
        if len(player.timeline.branch.edits) > 0.9 * MAX_EDITS:
            break
    player.simulation.do(Seek(stand_at))
    notes = list(save_run(player.simulation, path))
    if last + 1 - shown.start < len(recording.steps):
        message = N_("Only steps {first} to {last} were saved. For others, give save an episode to start from.")
        notes.append(tr(message, first=count(shown.start + 1), last=count(last + 1)))
    return notes


def _steps_to_save(recording: Recording, first_wrong: int | None, episode: int | None) -> range:
    episodes = recording.steps.episode
    start = 0
    if episode is not None:
        if episode not in range(1, episodes[-1] + 1):
            raise InputError(tr("The recorded episodes are 1 to {last}.", last=count(int(episodes[-1]))))
        start = int(np.searchsorted(episodes, episode))
    elif first_wrong is not None and first_wrong >= MAX_SAVED_STEPS:
        start = max(int(np.searchsorted(episodes, episodes[first_wrong])), first_wrong - MAX_SAVED_STEPS // 2)
    return range(start, min(len(episodes), start + MAX_SAVED_STEPS))


def _world_for(env: Any, recording: Recording, shown: range) -> tuple[World, dict[int, int]]:
    """The environment's own world if a file can name it, or else that of the steps; and its number for each state."""
    with suppress(InputError):
        world = as_world(env)
        states = [state for state in recording.states if isinstance(state, int) and 0 <= state <= world.end]
        if can_be_stored(world) and isinstance(world, TabularWorld) and states == recording.states:
            steps = recording.steps
            acting = np.array(states)[steps.state[shown]].clip(max=world.size - 1)
            if (world.available[acting, steps.action[shown]] | world.terminal[acting]).all():
                return world, dict(enumerate(states))
    return _world_as_seen(env, recording, shown)


def _world_as_seen(env: Any, recording: Recording, shown: range) -> tuple[World, dict[int, int]]:
    """A graph in which each action leads where it was seen to, as often. One that was never taken ends the episode."""
    steps = recording.steps.select(np.array(shown))
    seen = {*steps.state.tolist(), *steps.next_state[~steps.terminated].tolist()}
    names = {
        state: str(recording.states[state])
        for state in sorted(seen, key=lambda state: flattened(recording.states[state]))
    }
    outcomes: dict[tuple[int, int], Counter[tuple[str, float]]] = {}
    for index in range(len(steps)):
        to = _END if steps.terminated[index] else names[int(steps.next_state[index])]
        entry = (int(steps.state[index]), int(steps.action[index]))
        outcomes.setdefault(entry, Counter())[to, float(steps.reward[index])] += 1
    transitions = []
    for state, name in names.items():
        for action in range(steps.row.shape[1]):
            counts = outcomes.get((state, action), Counter([(_END, 0.0)]))
            taken = {"from": name, "action": str(recording.first_action + action)}
            for (to, reward), times in counts.items():
                transitions.append({**taken, "to": to, "probability": times / counts.total(), "reward": reward})
    title = tr("{name}, as your loop saw it", name=environment_name(env))
    begins = np.append(True, steps.episode[1:] != steps.episode[:-1])
    starts = [names[state] for state in np.unique(steps.state[begins]).tolist()]
    states = _state_keys([recording.states[state] for state in names])
    text = graph_file(transitions, states, {"title": title, "start": starts}).text
    return parse_world(text, "watched"), {state: number for number, state in enumerate(names)}


def _state_keys(states: list[State]) -> dict[str, Keys]:
    """What stands under `[states]`. A few pairs of numbers are laid out as rows and columns."""
    cells = [flattened(state) for state in states]
    if len(cells) > _MAX_LAID_OUT or any(len(cell) != 2 for cell in cells):
        return {**{str(state): {} for state in states}, _END: {"terminal": True}}
    places = {str(state): {"at": [column, row]} for state, (row, column) in zip(states, cells, strict=True)}
    last_row, last_column = np.max(cells, axis=0).tolist()
    return {**places, _END: {"at": [last_column + 1, last_row], "terminal": True}}


class _Player:
    """Plays recorded steps into a run. The explanation shows the right update, and the board the student's values."""

    def __init__(self, recording: Recording, diagnosis: Diagnosis, world: World, numbers: dict[int, int]) -> None:
        self.recording = recording
        self.steps = recording.steps
        self.fit = diagnosis.fit
        self.world = world
        self.numbers = numbers
        self._by_observation = {recording.states[state]: number for state, number in numbers.items()}
        changes = {"algorithm": self.fit.rule.algorithm, "gamma": self.fit.gamma, "initial_q": 0.0}
        self.simulation = Simulation.begun(world, Settings().changed(changes))
        self.timeline = self.simulation.timeline
        learner = self.timeline.process
        assert isinstance(learner, Learner)
        self.learner = learner

    def set_starting_values(self, shown: range) -> None:
        """Each row as it was first seen from there on."""
        steps = self.steps
        states = np.column_stack([steps.state, steps.next_state])[shown.start :].ravel()
        first_seen = np.sort(np.unique(states, return_index=True)[1])
        for place in first_seen[: MAX_EDITS // 4 // steps.row.shape[1]].tolist():
            index, is_next = divmod(2 * shown.start + place, 2)
            rows = steps.next_row if is_next else steps.row
            self._set_row(self.numbers.get(int(states[place])), rows[index], tolerance=0.0)

    def play(self, index: int) -> None:
        """Take one step as the student's loop did. One that starts in a terminal state is left out."""
        steps = self.steps
        edit = self.timeline.edit
        state = self.numbers[int(steps.state[index])]
        action = int(steps.action[index])
        if not self.world.can_take(state, action):
            return
        next_state = self.numbers.get(int(steps.next_state[index]), self.world.end)
        if steps.terminated[index] and self.world.can_act(next_state):
            next_state = self.world.end
        tolerance = float(steps.tolerance[index])
        self._set_rates(index)
        self._set_row(state, steps.row[index], tolerance)
        self._set_row(next_state, steps.next_row[index], tolerance)
        if self.learner.position != state:
            edit(Place(state))
        edit(Choose(action))
        next_action = int(steps.next_action[index])
        if self.fit.rule.needs_next_action and next_action != UNKNOWN_ACTION:
            edit(ChooseAfter(next_action))
        is_last = index + 1 < len(steps) and steps.episode[index + 1] != steps.episode[index]
        next_start = self.numbers.get(int(steps.state[index + 1]), -1) if is_last else -1
        if not self.world.can_act(next_start):
            next_start = -1
        edit(FixOutcome(float(steps.reward[index]), next_state, cut_off=bool(is_last), next_start=next_start))
        finish(self.timeline.advance(Goal(steps=self.learner.steps + 1)))
        self._set_value(state, action, float(steps.new[index]), tolerance)
        for stray in self.recording.strays_by_step.get(index, ()):
            self._set_value(self._by_observation.get(stray.state), stray.action, stray.new, tolerance=0.0)

    def _set_rates(self, index: int) -> None:
        rates = {}
        if self.fit.alpha.schedule is not Schedule.FREE:
            rates["alpha"] = self.fit.alpha.at(index)
            if self.fit.evaluates[index]:
                rates["alpha"] = 0.0
        if self.fit.rule.needs_epsilon:
            rates["epsilon"] = self.fit.epsilon.at(index)
        if changes := {name: rate for name, rate in rates.items() if rate != self.learner.settings.get(name)}:
            self.timeline.edit(Configure(changes))

    def _set_row(self, state: int | None, row: Floats, tolerance: float) -> None:
        for action, value in enumerate(row.tolist()):
            self._set_value(state, action, value, tolerance)

    def _set_value(self, state: int | None, action: int, value: float, tolerance: float) -> None:
        if state is None or not self.world.can_take(state, action) or not abs(value) <= LARGEST_VALUE:
            return
        if abs(self.learner.value(state * self.world.n_actions + action) - value) > tolerance:
            self.timeline.edit(SetValue(state, action, value))
