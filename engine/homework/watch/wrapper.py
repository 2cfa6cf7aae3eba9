"""The Gymnasium wrapper. It is the only module here that imports Gymnasium, which is optional."""

import math
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from engine.core.mdp import check_size
from engine.errors import InputError
from engine.homework.watch.inference import Given
from engine.homework.watch.recorder import Recorder, Transition
from engine.homework.watch.report import Report, report_on
from engine.homework.watch.tables import Spaces, State, table_for
from engine.i18n import N_, tr
from engine.worlds.gym_object import check_environment

Info = dict[str, Any]


class WatchedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """An environment that records its steps, and what the loop does to its table between them. See `engine.watch`."""

    def __init__(self, env: gymnasium.Env[Any, Any], q: object) -> None:
        check_environment(env)
        if isinstance(env, WatchedEnv):  # a notebook's cell that is run again
            env = env.env
        super().__init__(env)
        self._spaces = _spaces_of(env)
        self._table = q if callable(q) else lambda: q
        self._recorder: Recorder | None = None
        self._state: State | None = None
        self._begins_episode = True
        if not callable(q):
            table_for(q, self._spaces)  # to refuse it at the line that gives it

    def __getattr__(self, name: str) -> Any:
        """Gymnasium's wrappers hide the attributes of what they wrap, but the loop may be using them."""
        if name == "env" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.env, name)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """A copy or a pickle is of the environment alone, and is not watched."""
        return gymnasium.Wrapper, (self.env,)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Begin an episode."""
        arguments: dict[str, Any] = {"seed": seed, "options": options}
        # An environment that a student wrote may take neither.
        result = self.env.reset(**{name: value for name, value in arguments.items() if value is not None})
        self._state = _state_of(result[0])
        self._begins_episode = True
        return result

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        """Record the last step's update, and take a step."""
        recorder = self._recorder_of(self._table())
        recorder.settle()
        result = self.env.step(action)
        observation, reward, terminated, truncated, info = result
        next_state = _state_of(observation)
        actions = self._spaces.actions
        if not recorder.is_full and self._state is not None and int(action) in actions:
            transition = Transition(
                state=self._state,
                action=int(action) - actions.start,
                reward=float(reward),
                next_state=next_state,
                terminated=bool(terminated),
                truncated=bool(truncated),
                next_mask=_mask_in(info, len(actions)),
            )
            recorder.add(transition, self._begins_episode)
        self._state = next_state
        self._begins_episode = False
        return result

    def report(
        self,
        algorithm: str | None = None,
        alpha: float | str | None = None,
        gamma: float | None = None,
        epsilon: float | None = None,
    ) -> Report:
        """Check every update so far. Whatever is left out is inferred from the updates, and the report says so.

        Args:
            algorithm: `q-learning`, `sarsa` or `expected-sarsa`.
            alpha: The step size, or its first value if it decays; or `1/n`, `1/(1+n)` or `1/t`.
            gamma: The discount.
            epsilon: Expected SARSA's ε, or its first value if it decays.

        Returns:
            A report, which prints itself. It has `ok`, and `first_wrong` with the right sum and the likely mistake.

        Raises:
            InputError: A setting is not valid, or no step has been taken.
        """
        given = Given.checked(algorithm=algorithm, alpha=alpha, gamma=gamma, epsilon=epsilon)
        recorder = self._recorder
        if recorder is not None:
            recorder.finish(self._table())
        if recorder is None or not recorder.n_steps:
            raise InputError(tr("No update has been seen. The loop must use what watch returns: env = watch(env, Q)."))
        with np.errstate(all="ignore"):  # a wrong loop's values may overflow
            return report_on(recorder.recording(), given, self.env)

    def _recorder_of(self, source: object) -> Recorder:
        """The recorder so far, or a new one if the loop has started again with a fresh table."""
        if self._recorder is None or not self._recorder.follow(source, self._begins_episode):
            self._recorder = Recorder(table_for(source, self._spaces))
        return self._recorder


def _spaces_of(env: gymnasium.Env[Any, Any]) -> Spaces:
    if not isinstance(env.action_space, gymnasium.spaces.Discrete):
        raise InputError(tr("The actions must be Discrete. These are {space}.", space=env.action_space))
    (actions,) = _ranges(env.action_space)
    check_size(1, len(actions))
    return Spaces(_ranges(env.observation_space), actions)


def _ranges(space: gymnasium.Space[Any]) -> tuple[range, ...]:
    """The range of each number in an observation."""
    spaces = gymnasium.spaces
    if isinstance(space, spaces.Discrete):
        return (range(int(space.start), int(space.start + space.n)),)
    if isinstance(space, spaces.Tuple):
        return tuple(part for inner in space.spaces for part in _ranges(inner))
    if isinstance(space, spaces.MultiDiscrete):
        return tuple(map(range, space.start.ravel().tolist(), (space.start + space.nvec).ravel().tolist()))
    if isinstance(space, spaces.MultiBinary):
        return (range(2),) * math.prod(space.shape)
    if isinstance(space, spaces.Box) and space.dtype is not None and space.dtype.kind in "iu":
        return tuple(range(int(low), int(high) + 1) for low, high in zip(space.low.flat, space.high.flat, strict=True))
    message = N_(
        "An observation must be a whole number or a tuple of them, and this environment gives {space}. "
        "Turn it into one with an ObservationWrapper, and watch that."
    )
    raise InputError(tr(message, space=type(space).__name__))


def _state_of(observation: Any) -> State:
    """An observation as a key: an int, or a tuple of them."""
    if isinstance(observation, np.ndarray):
        observation = observation.tolist()
    if isinstance(observation, tuple | list):
        return tuple(map(_state_of, observation))
    return int(observation)


def _mask_in(info: Info, n_actions: int) -> bytes | None:
    mask = info.get("action_mask") if isinstance(info, dict) else None
    if mask is None or len(mask) != n_actions:
        return None
    return np.asarray(mask, bool).tobytes()
