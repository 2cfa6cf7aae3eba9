"""qboard for notebooks and scripts. States and actions go by their names. See docs/python.md."""

import logging
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from engine import commands
from engine.algorithms.registry import LEARNERS, PLANNERS
from engine.compare.experiment import Experiment, variations
from engine.compare.plan import with_optimal_share
from engine.compare.pool import compared
from engine.compare.tables import by_episode
from engine.core.records import Curve, Evaluation, StepRecord
from engine.core.work import finish
from engine.errors import InputError, one_of
from engine.evaluation import EPISODES, cut_off_notes, evaluate
from engine.files.runs import change_settings, check_destination, open_run, save_run
from engine.homework.batch import BatchReplay
from engine.homework.replay import Replay
from engine.i18n import counted
from engine.learning.learner import Learner
from engine.planning.truth import horizon_setting, solution_snapshot, solved
from engine.process.results import own_results, policy_by_name, q_by_name, row_by_name, step_by_name, values_by_name
from engine.process.snapshot import Snapshot
from engine.process.step_rows import step_rows
from engine.settings import SETTINGS, checked, settings_for
from engine.training import Training, whole_number
from engine.worlds import Source, as_world

__all__ = ["InputError", "Replayed", "Result", "Run", "compare_setups", "replay_steps", "solve"]

_SHOWN = ("alpha", "gamma", "epsilon")  # in a run's repr
_log = logging.getLogger("qboard")  # unless logging is set up otherwise, its warnings go to standard error


class Result:
    """Values by name. Each read builds a new dict, which the caller may keep or change."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def snapshot(self) -> Snapshot:
        """The values, the policy and more as arrays, by the world's numbers for states and actions."""
        return self._snapshot

    @property
    def q(self) -> dict[str, dict[str, float]]:
        """{state: {action: value}}, for the available actions."""
        return q_by_name(self.snapshot())

    @property
    def values(self) -> dict[str, float]:
        """{state: value}, terminal states included."""
        return values_by_name(self.snapshot())

    @property
    def policy(self) -> dict[str, list[str]]:
        """{state: actions}: the table's where the policy is one, and otherwise all the best."""
        return policy_by_name(self.snapshot())

    def __getattr__(self, name: str) -> Any:
        """What only some algorithms learn, under the name that `--json` gives it, such as `preferences`."""
        if any(name in algorithm.result_names for algorithm in LEARNERS.values()):
            results = own_results(self.snapshot())
            if name in results:
                return results[name]
        raise AttributeError(f"This {type(self).__name__} has no '{name}'.")

    def __repr__(self) -> str:
        now = self.snapshot()
        states = counted(now.world.size, "state")
        return f"<{type(self).__name__} {now.world.name!r}: {states}, gamma={now.settings.gamma}>"


class Run(Result):
    """An agent that learns in a world, or a saved run where it was left: `Run("cliff", alpha=0.5).train(500)`.

    Args:
        source: A built-in name, a world file, `gym:ID`, a `World`, or a saved `.qboard` run.
        **settings: The algorithm and its settings, such as `algorithm="sarsa"`. The rest are the world's, or the
            saved run's.

    Raises:
        InputError: The source cannot be opened, or a setting is unknown or out of range.
    """

    def __init__(self, source: Source, **settings: Any) -> None:
        self.simulation = open_run(source, **settings)

    def snapshot(self) -> Snapshot:
        """The run as it stands, as arrays with a row for every state."""
        return self.simulation.snapshot(whole=True)

    @property
    def steps(self) -> int:
        """The number of steps taken, or of a planner's backups."""
        return self.simulation.process.steps

    @property
    def episodes(self) -> int:
        """The number of finished episodes, or of a planner's sweeps."""
        return self.simulation.process.episodes

    @property
    def settings(self) -> dict[str, Any]:
        """The settings by name, with α and ε as they have decayed."""
        return self.simulation.snapshot().settings.as_dict()

    @property
    def curve(self) -> Curve | None:
        """Return and steps by episode, as arrays. A planner has no episodes, and gives None."""
        return self.simulation.snapshot().curve

    def train(self, episodes: int | None = None, steps: int | None = None) -> Self:
        """Learn for more episodes or steps, whichever count is reached first. It always ends.

        With neither count, it chooses one and logs a warning that says which.

        Args:
            episodes: How many more episodes to finish.
            steps: How many more steps to take.

        Returns:
            This run.

        Raises:
            InputError: A count is not a whole number of 0 or more, or the algorithm is a planner.
        """
        training = Training(self.simulation, episodes, steps)
        finish(training.work())
        _warn(training.notes)
        return self

    def evaluate(self, episodes: int = EPISODES, max_steps: int | None = None, seed: int | None = None) -> Evaluation:
        """Play greedily, with no learning and no exploring. The run stays as it is, and it always ends.

        Args:
            episodes: How many episodes to play.
            max_steps: The step at which an episode is cut off. With none, it is chosen to suit the world.
            seed: Fixes the episodes. With none, it is the run's.

        Returns:
            `mean_return`, `mean_steps` and `mean_score`, and how many of the `episodes` were `cut_off` at `max_steps`.

        Raises:
            InputError: A count is not a whole number of 1 or more, or the seed is out of range.
        """
        episodes = whole_number("episodes", episodes) or 0
        max_steps = whole_number("max_steps", max_steps)
        if episodes == 0 or max_steps == 0:
            raise InputError("An evaluation needs at least one episode, of at least one step.")
        if seed is not None:
            seed = SETTINGS["seed"].read("seed", seed)
        evaluation = evaluate(self.simulation.process, episodes, max_steps, seed)
        _warn(cut_off_notes(evaluation, self.simulation.world))
        return evaluation

    def step(self, action: str | None = None) -> dict[str, Any] | None:
        """Take one step.

        Args:
            action: The name of the action to take. With none, the agent chooses.

        Returns:
            The step's `state`, `action`, `reward` and `next_state`, and its update's `old`, `target` and `new`.
            Updates that it made for earlier steps are under `delayed`. A planner's backup gives None.

        Raises:
            InputError: The action is not available where the agent stands, or a planner is given one.
        """
        process = self.simulation.process
        if action is not None:
            state = 0  # a planner is in no state, and refuses the command
            if isinstance(process, Learner):
                state = process.state
            self._do(commands.Choose(process.world.find_action(state, str(action))))
        self._do(commands.Advance(steps=1))
        if isinstance(process, Learner) and (step := process.last_step()):
            return step_by_name(step, process.world)
        return None

    def back(self, steps: int = 1) -> Self:
        """Go back by a number of steps, at most to step 0, and return this run.

        Raises:
            InputError: `steps` is not a whole number of 0 or more.
        """
        return self._do(commands.Back(whole_number("steps", steps) or 0))

    def seek(self, step: int) -> Self:
        """Go to a step that the run has already taken, and return this run.

        Raises:
            InputError: `step` is not a whole number from 0 to the run's furthest step.
        """
        step = whole_number("step", step) or 0
        end = self.simulation.timeline.branch.end
        if step > end:
            raise InputError(f"This run has only {counted(end, 'step')}. Use `train` to go further.")
        return self._do(commands.Seek(step))

    def set(self, **settings: Any) -> Self:
        """Change settings from here on, such as `epsilon=0`, and return this run.

        Raises:
            InputError: A setting is unknown or out of range, or needs `reset`, as a new seed or starting Q does.
        """
        change_settings(self.simulation, settings)
        return self

    def improve(self) -> Self:
        """Make the policy table greedy, and return this run.

        Raises:
            InputError: The algorithm learns no Q, or is value iteration, which has no table.
        """
        return self._do(commands.Improve())

    def reset(self, **settings: Any) -> Self:
        """Start again, with the present settings but for those given, and return this run.

        Raises:
            InputError: A setting is unknown or out of range.
        """
        changes = checked(settings)
        return self._do(commands.Reset())._do(commands.Configure(changes))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the run to a file. Another run that is there is moved to the kept runs, with a warning.

        Args:
            path: Where to write. The name must end in `.qboard`.

        Raises:
            InputError: The file cannot be written, or the run's world has no file.
        """
        check_destination(path)
        _warn(save_run(self.simulation, path))

    def _do(self, command: commands.Command) -> Self:
        self.simulation.do(command)
        return self

    def __repr__(self) -> str:
        now = self.simulation.snapshot()
        rates = [f"{name}={_short(now.settings.get(name))}" for name in _SHOWN if now.settings.uses(name)]
        done = f"{counted(now.episodes, 'episode')}, {counted(now.steps, 'step')}"
        return f"<Run {now.world.name!r}: {', '.join([now.settings.algorithm, *rates])}; {done}>"


class Replayed(Result):
    """The values that a table of steps led to. `updates` has a dict for each step, as `Run.step` gives."""

    def __init__(self, snapshot: Snapshot, records: Sequence[StepRecord]) -> None:
        super().__init__(snapshot)
        self._records = records
        self._replayed_in = snapshot.world

    @cached_property
    def updates(self) -> list[dict[str, Any]]:
        """A dict for each step."""
        return [row_by_name(row, self._replayed_in) for row in step_rows(self._records)]


def solve(
    world: Source,
    method: str = "value-iteration",
    gamma: float | None = None,
    epsilon: float = 0,
    horizon: int | None = None,
) -> Result:
    """Compute a world's exact values.

    Args:
        world: A built-in name, a world file, `gym:ID` or a `World`.
        method: `value-iteration` or `policy-iteration` for the optimal values, or `policy-evaluation` for those of
            the world's initial policy.
        gamma: The discount. With none, it is the world's.
        epsilon: The probability with which the policy explores.
        horizon: The number of steps to go, from 1. With none, there is no limit. Policy iteration takes none.

    Returns:
        The exact `q`, `values` and `policy`.

    Raises:
        InputError: An argument is not valid, the world cannot list its outcomes, or the values diverge at γ = 1.
    """
    method = one_of("method", method, PLANNERS)
    world = as_world(world)
    epsilon = SETTINGS["epsilon"].read("epsilon", epsilon)
    changes: dict[str, object] = {"algorithm": method}
    if gamma is not None:
        changes["gamma"] = gamma
    if horizon is not None:
        changes |= horizon_setting(method, horizon)
    settings = settings_for(world, changes)
    solution = finish(solved(world, settings, epsilon))
    if not solution.bound <= 1e-6:
        _warn([f"Rounding leaves the values uncertain by {solution.bound:.2g}."])
    _warn(solution.notes(world))
    return Result(solution_snapshot(solution, world, settings))


def compare_setups(world: Source, episodes: int = 500, seeds: int = 100, **settings: Any) -> list[dict[str, Any]]:
    """Compute learning curves, averaged over many seeds.

    Args:
        world: A built-in name, a world file, `gym:ID` or a `World`.
        episodes: How many episodes each seed learns for.
        seeds: How many seeds each set-up is run with.
        **settings: The algorithm and its settings. One given as a list makes a set-up for each of its values.

    Returns:
        A dict for each set-up, as in the `runs` of `qboard compare --json`: its `label` and `settings`, and by
        episode `mean_return`, `mean_steps` and `optimal_share` with their 95% bands. `problem`
        says why one was given up.

    Raises:
        InputError: A setting is not valid, an algorithm is a planner, no episode can end, or a limit is passed.
    """
    world = as_world(world)
    varied = {name: list(values) for name, values in settings.items() if _is_several(values)}
    setups = variations(world, {name: value for name, value in settings.items() if name not in varied}, varied)
    seeds = whole_number("seeds", seeds) or 0
    episodes = whole_number("episodes", episodes) or 0
    runs = by_episode(compared(with_optimal_share(Experiment(world, setups, seeds, episodes))))
    _warn([f"{run['label']} was given up. {run['problem']}" for run in runs if run["problem"]])
    return runs


def replay_steps(
    steps: str | PathLike[str],
    world: Source | None = None,
    q: str | PathLike[str] | None = None,
    actions: str = "all",
    batch: bool = False,
    **settings: Any,
) -> Replayed:
    """Learn from a table of given steps, as `qboard replay` does.

    Args:
        steps: The table's file, or its text.
        world: The world in which the steps were taken. With none, the states and actions are those named.
        q: The starting Q, as a file or as text.
        actions: With no world, a state has `"all"` the actions that are named, or only those `"seen"` in it.
        batch: Repeat the steps until V settles, under `td0` or `monte-carlo-v`. The updates are then those of one
            more pass, in which nothing moves.
        **settings: The algorithm and its settings, such as `alpha=0.5`.

    Returns:
        The values after the last step, and each step's update.

    Raises:
        InputError: A table cannot be read, names what the world lacks, a setting is not valid, or a batch cannot
            settle.
    """
    kind = BatchReplay if batch else Replay
    done = kind.of(
        _table(steps),
        world=None if world is None else as_world(world),
        changes=settings,
        q=None if q is None else _table(q),
        actions=actions,
    ).finish()
    _warn(done.notes)
    return Replayed(done.snapshot(), done.records)


def _table(source: str | PathLike[str]) -> str | Path:
    """A table's text as it is, and anything else as a path. Text has several lines, or stands in brackets."""
    if not isinstance(source, str | PathLike):
        raise InputError("Give a table as a file's name or as text, such as str(steps) or frame.to_csv().")
    if isinstance(source, str) and ("\n" in source or source.rstrip().endswith((")", "]", "}"))):
        return source
    return Path(source)


def _is_several(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)


def _short(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        _log.warning(note)
