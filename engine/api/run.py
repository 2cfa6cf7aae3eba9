"""A run that a notebook trains, steps, rewinds and saves."""

from collections.abc import Mapping
from functools import partial
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from engine import commands
from engine.api.given_features import with_features_written
from engine.api.given_tables import Table, table_source
from engine.api.given_worlds import GivenWorld, world_source
from engine.api.result import Result
from engine.api.updates import Update, step_sums
from engine.core.mdp import Floats
from engine.core.notes import warn
from engine.core.pictures import Picture
from engine.core.records import Curve, Evaluation
from engine.core.suffixes import RUN_SUFFIX, has_suffix
from engine.core.work import finish
from engine.errors import InputError, one_of
from engine.evaluation import EPISODES, cut_off_notes, evaluate
from engine.explain.formula import formula_lines
from engine.explain.subjects import Board, Curves, Sum
from engine.explain.views import VIEWS
from engine.files.runs import change_settings, check_destination, open_run, save_run
from engine.i18n import counted
from engine.learning.learner import Learner
from engine.process.points import snapshot_at
from engine.process.results import step_by_name
from engine.process.snapshot import Snapshot
from engine.settings import SETTINGS, checked
from engine.tables.saved_q import open_with_q
from engine.training import Training, whole_number
from engine.worlds import as_world, can_be_stored
from engine.worlds.arrays import MAX_WRITTEN_OUTCOMES

_SHOWN = ("alpha", "gamma", "epsilon")  # in a run's repr
_EPISODES_FOR_A_CURVE = 10
_LARGEST_COORDINATE = 1e9
_NO_FILE = (
    "This run cannot be saved, because its world has no file and no `gym:` name that would make it again. That is so "
    "for an environment that is not registered or was changed after `gymnasium.make`, and for arrays with more than "
    f"{MAX_WRITTEN_OUTCOMES:,} outcomes. `q` and `values` can be saved as JSON."
)


class Run(Result):
    """An agent that learns in a world, or a saved run where it was left: `Run("cliff", alpha=0.5).train(500)`.

    Args:
        source: A built-in name, a world file, `gym:ID`, a `World`, a Gymnasium environment, or a saved run.
        q: A saved Q table of that world to start from, in any form that `replay_steps` takes.
        **settings: The algorithm and its settings, such as `algorithm="sarsa"`. The rest are the world's, or the
            saved run's. `features` is a name, a file, a dict, an array or a DataFrame.

    Raises:
        InputError: The source cannot be opened, or a setting is unknown or out of range.
    """

    def __init__(self, source: GivenWorld, *, q: Table | None = None, **settings: Any) -> None:
        if isinstance(settings.get("initial_q"), Mapping | list | np.ndarray):
            raise InputError("initial_q is one number for every entry. To start from a table, give it as q.")
        source = world_source(source)
        world = None if has_suffix(source, RUN_SUFFIX) else as_world(source)
        source = world or source
        settings = with_features_written(settings, world)
        if q is not None:
            source = open_with_q(source, table_source("q", q), settings)
        self.simulation = open_run(source, **settings)

    def __setattr__(self, name: str, value: object) -> None:
        """Refuse `run.alpha = 0.1`, which would change nothing."""
        if name in SETTINGS:
            raise AttributeError(f"To change a setting, call run.set({name}=...). Its value is in run.settings.")
        super().__setattr__(name, value)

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

    def q_at(self, point: ArrayLike) -> Floats:
        """Q in a world of real numbers, by action, at a point or at each of an array of points.

        Args:
            point: Such as `(position, velocity)`. The last dimension of an array holds each point's numbers.

        Returns:
            An array whose last dimension is the actions, in the world's order. A rule on V gives V for each of them.

        Raises:
            InputError: The world's states are not points, or these are not its points.
        """
        world = self.simulation.world
        if not world.axes:
            raise InputError(f"The states of '{world.name}' are not real numbers. Its Q by state is in `q`.")
        try:
            points = np.asarray(point, float)
        except (TypeError, ValueError):
            points = np.zeros(0)
        if points.shape[-1:] != (len(world.axes),) or not (np.abs(points) < _LARGEST_COORDINATE).all():
            raise InputError(f"A point here is {len(world.axes)} finite numbers: {', '.join(world.coordinate_names)}.")
        there = snapshot_at(self.simulation.process, points.reshape(-1, len(world.axes)))
        q = np.repeat(there.values[:, None], world.n_actions, axis=1) if there.settings.rule.learns_v else there.q
        return q.reshape(*points.shape[:-1], world.n_actions)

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
        warn(training.notes)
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
        warn(cut_off_notes(evaluation, self.simulation.world))
        return evaluation

    def step(self, action: str | None = None) -> Update | None:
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
            return Update(step_by_name(step, process.world), partial(step_sums, step, process.world))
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
        change_settings(self.simulation, with_features_written(settings, self.simulation.world))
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
        changes = checked(with_features_written(settings, self.simulation.world))
        return self._do(commands.Reset())._do(commands.Configure(changes))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the run to a file. Another run that is there is moved to the kept runs, with a warning.

        Args:
            path: Where to write. The name must end in `.qboard`.

        Raises:
            InputError: The file cannot be written, or the run's world has no file.
        """
        check_destination(path)
        if not can_be_stored(self.simulation.world):
            raise InputError(_NO_FILE)
        warn(save_run(self.simulation, path))

    def picture(self, view: str | None = None) -> Picture:
        """The picture that a notebook shows; or, with a view, the board alone or the learning curves.

        Args:
            view: `q`, `v`, `policy`, `visits`, `truth`, `error` or `curve`.

        Raises:
            InputError: There is no such view.
        """
        if view is not None and one_of("view", view, [*VIEWS, "curve"]) == "curve":
            return Picture(Curves(self.simulation.snapshot()), repr(self))
        return super().picture(view)

    def _board(self, view: str) -> Board:
        now = self.simulation.snapshot()
        return Board(self.snapshot() if now.is_by_state else now, view, with_agent=True)

    def _overview(self) -> Board:
        """Under the board is the last update while the run is young, and later its curve."""
        now = self.simulation.snapshot()
        if now.episodes >= _EPISODES_FOR_A_CURVE:
            return Board(now, now.world.usual_view, with_curve=True)
        return Board(now, now.world.usual_view, with_agent=True, sums=tuple(map(Sum, formula_lines(now))))

    def _do(self, command: commands.Command) -> Self:
        self.simulation.do(command)
        return self

    def __repr__(self) -> str:
        now = self.simulation.snapshot()
        rates = [f"{name}={_short(now.settings.get(name))}" for name in _SHOWN if now.settings.uses(name)]
        done = f"{counted(now.episodes, 'episode')}, {counted(now.steps, 'step')}"
        return f"<Run {now.world.name!r}: {', '.join([now.settings.algorithm, *rates])}; {done}>"


def _short(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)
