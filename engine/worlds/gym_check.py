"""Playing a Gymnasium environment, to see that its `step` does what its table `P` says and no more."""

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from engine.errors import InputError
from engine.i18n import N_, number, tr

STEPS = 6000
_LONGEST_EPISODE = 300
_EPSILON = 0.15  # in the episodes that head for reward
_SURPRISE = 25  # a share that the listed probability gives less often than exp(−25) is no accident
_SWEEPS = 200
_GAMMA = 0.97
_REFUSAL = N_("This environment's step does more than its table P says, so solving P would solve another problem.")


class GymOutcome(NamedTuple):
    """One outcome in `P`."""

    state: int
    action: int
    probability: float
    next_state: int
    reward: float
    terminated: bool


Entry = tuple[int, int]  # a state and an action
StepResult = tuple[int, float, bool]  # the next state, the reward, and whether the episode terminated


def check_steps(env: Any, rows: list[GymOutcome], n_states: int) -> None:
    """Refuse an environment, with its wrappers, that makes a step which the rows lack, or makes one too often."""
    probabilities: dict[Entry, dict[StepResult, float]] = defaultdict(lambda: defaultdict(float))
    actions: dict[int, list[int]] = defaultdict(list)
    for row in rows:
        if (row.state, row.action) not in probabilities:
            actions[row.state].append(row.action)
        probabilities[row.state, row.action][row.next_state, row.reward, row.terminated] += row.probability
    seen = _play(env, probabilities, actions, _greedy_actions(rows, n_states))
    for entry, counts in seen.items():
        tries = counts.total()
        for result, probability in probabilities[entry].items():
            share = counts[result] / tries
            if tries * _divergence(share, probability) > _SURPRISE:
                message = N_("Action {action} led from {state} to {to} in a share {share} of tries, not {chance}.")
                shares = {"share": number(share, 2), "chance": number(probability, 2)}
                raise _refusal(tr(message, state=entry[0], action=entry[1], to=result[0], **shares))


def first_state(env: Any, n_states: int, seed: int | None = None) -> int:
    """Begin an episode, and give its state."""
    observation = env.reset(seed=seed)[0]
    if not _is_state(observation, n_states):
        raise _refusal(tr("It starts in {observation}, which is no state of P.", observation=str(observation)[:60]))
    return int(observation)


def _play(
    env: Any, probabilities: dict[Entry, dict[StepResult, float]], actions: dict[int, list[int]], greedy: list[int]
) -> dict[Entry, Counter[StepResult]]:
    """How often each outcome came. Half of the steps head for reward, and the rest take the least tried action."""
    rng = np.random.default_rng(0)
    seen: dict[Entry, Counter[StepResult]] = defaultdict(Counter)
    tries: Counter[Entry] = Counter()
    state = first_state(env, len(greedy), seed=0)
    episode_steps = 0
    for step in range(STEPS):
        if not actions[state]:
            break
        if step < STEPS / 2 and rng.random() > _EPSILON:
            action = greedy[state]
        else:
            action = min((tries[state, action] + rng.random(), action) for action in actions[state])[1]
        observation, reward, terminated, truncated, _ = env.step(action)
        result = _listed(probabilities[state, action], observation, reward, terminated, len(greedy))
        if result is None:
            message = N_("Action {action} led from {state} to {to} and paid {reward}, which P does not list.")
            if terminated:
                message = N_("Action {action} in {state} ended the episode in {to} and paid {reward}, unlike in P.")
            raise _refusal(tr(message, state=state, action=action, to=str(observation)[:60], reward=number(reward)))
        seen[state, action][result] += 1
        tries[state, action] += 1
        state = result[0]
        episode_steps += 1
        if terminated or truncated or episode_steps == _LONGEST_EPISODE or not actions[state]:
            state = first_state(env, len(greedy))
            episode_steps = 0
    return seen


def _is_state(observation: object, n_states: int) -> bool:
    if not (np.isscalar(observation) or hasattr(observation, "shape")):
        return False
    value = np.asarray(observation)
    return value.shape == () and value.dtype.kind in "iu" and 0 <= int(value) < n_states


def _listed(
    outcomes: dict[StepResult, float], observation: Any, reward: float, terminated: bool, n_states: int
) -> StepResult | None:
    """The outcome that a step was. Its reward may have gone through a 32-bit float."""
    if not _is_state(observation, n_states):
        return None
    alike = [result for result in outcomes if result[0] == observation and result[2] == bool(terminated)]
    nearest = min(alike, key=lambda result: abs(result[1] - reward), default=None)
    if nearest is None or not math.isclose(nearest[1], reward, rel_tol=1e-6, abs_tol=1e-12):
        return None
    return nearest


def _greedy_actions(rows: list[GymOutcome], n_states: int) -> list[int]:
    """A good action for each state, by rough value iteration, so that play reaches what random actions rarely do."""
    state, action, probability, next_state, reward, terminated = map(np.array, zip(*rows, strict=True))
    n_actions = action.max() + 1
    entry = state * n_actions + action
    missing = np.bincount(entry, minlength=n_states * n_actions) == 0
    values = np.zeros(n_states)
    for _ in range(_SWEEPS):
        targets = reward + _GAMMA * values[next_state] * ~terminated
        q = np.where(missing, -np.inf, np.bincount(entry, probability * targets, len(missing)))
        q = q.reshape(n_states, n_actions)
        values = np.nan_to_num(q.max(axis=1), neginf=0.0)
    return [int(best) for best in q.argmax(axis=1)]


def _divergence(share: float, probability: float) -> float:
    """Kullback and Leibler's divergence of a seen share from a probability: the rate in Chernoff's bound."""
    pairs = ((share, probability), (1 - share, 1 - probability))
    return sum(seen * math.log(seen / max(expected, 1e-300)) for seen, expected in pairs if seen > 0)


def _refusal(evidence: str) -> InputError:
    return InputError(f"{tr(_REFUSAL)} {evidence}")
