"""Loops in the styles of the usual tutorials. Each has the one line with `watch`, and is right unless given a `bug`."""

import random
from collections import defaultdict

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit

import engine

TAXI = "Taxi-v4" if "Taxi-v4" in gym.registry else "Taxi-v3"


def seeded(env, seed):
    env.reset(seed=seed)
    env.action_space.seed(seed)
    random.seed(seed)
    np.random.seed(seed)
    return env


def lake_with_an_array(bug=None, seed=0, episodes=250, dtype=float):
    """Q-learning on a slippery lake with a short time limit, then some episodes that only evaluate."""
    env = seeded(TimeLimit(gym.make("FrozenLake-v1", desc=["SFF", "FFH", "FFG"]), 15), seed)
    Q = np.zeros((env.observation_space.n, env.action_space.n), dtype=dtype)
    env = engine.watch(env, Q)
    alpha = 0.3
    gamma = 0.95
    for episode in range(episodes):
        epsilon = max(0.1, 0.98**episode)
        state, _ = env.reset()
        done = False
        while not done:
            action = env.action_space.sample() if random.random() < epsilon else np.argmax(Q[state])
            new_state, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            if bug == "break" and done:
                break
            if bug == "shaping" and terminated and reward == 0:
                reward = -1
            ends = done if bug == "done" else terminated
            Q[state, action] += alpha * (reward + gamma * np.max(Q[new_state]) * (not ends) - Q[state, action])
            if bug != "never advanced":
                state = new_state
    for _ in range(10):
        state, _ = env.reset()
        done = False
        while not done:
            state, _, terminated, truncated, _ = env.step(np.argmax(Q[state]))
            done = terminated or truncated
    return env


def taxi_with_a_table(bug=None, seed=0, episodes=12, dtype=float):
    """The form (1 − α) · old + α · target, with α decaying by episode."""
    env = seeded(gym.make(TAXI), seed)
    q_table = np.zeros([env.observation_space.n, env.action_space.n], dtype)
    env = engine.watch(env, q_table)
    alpha = 0.7
    gamma = 0.618
    for _ in range(episodes):
        state, info = env.reset()
        done = False
        while not done:
            action = env.action_space.sample() if random.uniform(0, 1) < 0.2 else np.argmax(q_table[state])
            next_state, reward, terminated, truncated, info = env.step(action)
            done = terminated or truncated
            if bug == "advanced early":
                state = next_state
            old_value = q_table[state, action]
            next_max = np.max(q_table[next_state])
            if bug == "argmax":
                next_max = np.argmax(q_table[next_state])
            elif bug == "own state":
                next_max = np.max(q_table[state])
            elif bug == "masked":
                next_max = np.max(q_table[next_state][info["action_mask"] == 1])
            keep = 1 if bug == "not subtracted" else 1 - alpha
            new_value = keep * old_value + alpha * (reward + gamma * next_max * (not (bug == "done" and done)))
            q_table[state, slice(None) if bug == "whole row" else action] = new_value
            state = next_state
        alpha *= 0.9
    return env


def sarsa_with_a_defaultdict(bug=None, seed=0, episodes=15):
    """SARSA on the cliff, with a policy made by a function, and a limit on the steps of its own."""
    env = seeded(gym.make("CliffWalking-v1"), seed)
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    env = engine.watch(env, Q)

    def policy(observation):
        probabilities = np.ones(4) * 0.1 / 4
        probabilities[np.argmax(Q[observation])] += 0.9
        return np.random.choice(4, p=probabilities)

    for _ in range(episodes):
        state, _ = env.reset()
        action = policy(state)
        for _ in range(150):
            if bug == "chosen again":
                action = policy(state)
            next_state, reward, done, _, _ = env.step(action)
            next_action = policy(next_state)
            ahead = Q[next_state][action if bug == "same action" else next_action]
            if bug == "max":
                ahead = max(Q[next_state])
            if bug == "action early":
                action = next_action
            Q[state][action] += 0.5 * (reward + 0.9 * ahead - Q[state][action])
            if done:
                break
            state = next_state
            if bug != "action kept":
                action = next_action
    return env


class BlackjackAgent:
    """Gymnasium's own tutorial, with tuples for observations."""

    def __init__(self, env, bug, by_count):
        self.env = env
        self.bug = bug
        self.q_values = defaultdict(lambda: np.zeros(env.action_space.n, dtype=np.float32))
        self.visits = defaultdict(int) if by_count else None

    def get_action(self, obs):
        if np.random.random() < 0.3:
            return self.env.action_space.sample()
        return int(np.argmax(self.q_values[obs]))

    def update(self, obs, action, reward, terminated, next_obs):
        lr = 0.05
        if self.visits is not None:
            self.visits[obs, action] += 1
            lr = 1 / self.visits[obs, action] ** 0.7
        future = (self.bug == "past the end" or not terminated) * np.max(self.q_values[next_obs])
        self.q_values[obs][action] += lr * (reward + 0.95 * future - self.q_values[obs][action])


def blackjack_with_a_class(bug=None, seed=0, episodes=1200, by_count=False):
    env = seeded(RecordEpisodeStatistics(gym.make("Blackjack-v1")), seed)
    agent = BlackjackAgent(env, bug, by_count)
    env = engine.watch(env, agent.q_values)
    for _ in range(episodes):
        obs, _ = env.reset()
        done = False
        while not done:
            action = agent.get_action(obs)
            next_obs, reward, terminated, truncated, _ = env.step(action)
            agent.update(obs, action, reward, terminated, next_obs)
            done = terminated or truncated
            obs = next_obs
    return env


def cliff_with_pairs(bug=None, seed=0, episodes=10, default=0.0):
    """A plain dict keyed by (state, action), read with `get`."""
    env = seeded(gym.make("CliffWalking-v1", max_episode_steps=200), seed)
    q = {}
    env = engine.watch(env, q)
    s, _ = env.reset()
    for _ in range(episodes):
        start, _ = env.reset()
        if bug != "not reset":
            s = start
        while True:
            a = random.randrange(4) if random.random() < 0.1 else max(range(4), key=lambda b: q.get((s, b), default))
            s2, r, terminated, truncated, _ = env.step(a)
            pick = min if bug == "min" else max
            best = 0 if terminated else pick(q.get((s2, b), default) for b in range(4))
            old = q.get((s, a), default)
            if bug == "bracket":
                q[s, a] = old + 0.2 * (r + 0.9 * (best - old))
            else:
                q[s, a] = old + 0.2 * (r + (1 if bug == "no gamma" else 0.9) * best - old)
            if bug != "never advanced":
                s = s2
            if terminated or truncated:
                break
    return env


def expected_sarsa_with_nested_dicts(bug=None, seed=0, episodes=12, epsilon_decay=1.0, alpha_decay=1.0):
    """Rows are added as states are met, with optimistic values."""
    env = seeded(gym.make("CliffWalking-v1", max_episode_steps=150), seed)
    Q = {}
    env = engine.watch(env, Q)
    alpha = 0.4
    epsilon = 0.3
    for _ in range(episodes):
        state, _ = env.reset()
        Q.setdefault(state, dict.fromkeys(range(4), 1.0))
        done = False
        while not done:
            action = random.randrange(4) if random.random() < epsilon else max(Q[state], key=Q[state].get)
            next_state, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            values = list(Q.setdefault(next_state, dict.fromkeys(range(4), 1.0)).values())
            weight = {"mean": 1, "max": 0}.get(bug, epsilon)
            expected = (1 - weight) * max(values) + weight * sum(values) / 4
            if bug == "keys":
                expected = max(Q[next_state])
            elif bug == "too light":
                expected -= epsilon * max(values) / 4
            ends = done if bug == "done" else terminated
            target = reward if ends else reward + 0.99 * expected
            Q[state][action] += alpha * (target - Q[state][action])
            state = next_state
        epsilon *= epsilon_decay
        alpha *= alpha_decay
    return env


def table_made_in_a_function(bug=None, seed=0):
    """The table is made and watched inside a function. It is lists of lists, and α falls at every step."""

    def q_learning(env, episodes):
        Q = [[0.0] * 4] * 48 if bug == "shared row" else [[0.0] * 4 for _ in range(48)]
        env = engine.watch(env, Q)
        alpha = 0.8
        for _ in range(episodes):
            s, _ = env.reset()
            for _ in range(150):
                a = random.randrange(4) if random.random() < 0.1 else Q[s].index(max(Q[s]))
                s2, r, done, _, _ = env.step(a)
                error = r + 0.9 * max(Q[s2]) - Q[s][a]
                if bug != "indentation":
                    Q[s][a] += -alpha * error if bug == "sign" else alpha * error
                alpha *= 0.999
                left = s
                s = s2
                if done:
                    break
            if bug == "indentation":
                Q[left][a] += alpha * error
        return env

    return q_learning(seeded(gym.make("CliffWalking-v1"), seed), 10)


def table_copied_at_each_step(bug=None, seed=0):
    """The update returns a new table, of the shape [row, column, action], which starts at random."""

    def updated(Q, s, a, r, s2, terminated):
        Q = Q.copy()
        target = r + 0.9 * Q[divmod(s2, 12)].max() * (not terminated)
        Q[divmod(s, 12)][a] += (1 if bug == "no alpha" else 0.25) * (target - Q[divmod(s, 12)][a])
        return Q

    env = seeded(gym.make("CliffWalking-v1", max_episode_steps=100), seed)
    table = np.random.uniform(-1, 1, (4, 12, 4))
    env = engine.watch(env, lambda: table)
    for _ in range(8):
        s, _ = env.reset()
        done = False
        while not done:
            a = int(table[divmod(s, 12)].argmax())
            s2, r, terminated, truncated, _ = env.step(a)
            table = updated(table, s, a, r, s2, terminated)
            s = s2
            done = terminated or truncated
    return env
