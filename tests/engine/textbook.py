"""The rules in plain Python, from Sutton and Barto's formulas, and a small world that has a bit of everything.

A `Textbook` is told each step that the engine took, and what chance decided: a′, Double Q's coin, Dyna's picks.
It keeps whole episodes and a trace for every entry, and shares no code with the engine.
"""

import math
from collections import Counter, defaultdict

from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.settings import settings_for
from engine.worlds import parse_world

# Unequal numbers of actions, chance, noise, loops, two starts, a cut-off, and each kind of row in the policy table.
TANGLE_TEXT = """
gamma = 0.9
max_steps = 7
start = ["a", "b"]
transitions = [
  { from = "a", action = "x", to = "b", reward = 1, probability = 0.7 },
  { from = "a", action = "x", to = "c", reward = -2, probability = 0.3 },
  { from = "a", action = "y", to = "a", reward = -0.5 },
  { from = "a", action = "z", to = "d", reward_sd = 1 },
  { from = "b", action = "y", to = "a", reward = -1 },
  { from = "b", action = "z", to = "c", reward = -1, reward_sd = 0.5 },
  { from = "c", action = "x", to = "end", reward = 5, probability = 0.4 },
  { from = "c", action = "x", to = "d", reward = -3, probability = 0.6 },
  { from = "c", action = "y", to = "b" },
  { from = "c", action = "z", to = "c", reward = -0.25 },
  { from = "d", action = "z", to = "a", reward = -1, probability = 0.8 },
  { from = "d", action = "z", to = "end", reward = -4, probability = 0.2 },
]
states = { a = {}, b = {}, c = {}, d = {}, end = { terminal = true } }
[initial]
q = { a = { x = 1, y = -1 }, b = { y = -2, z = -3 }, c = { z = 0.5 }, d = { z = -1 } }
policy = { a = { x = 0.25, z = 0.75 }, b = "z" }
"""
TANGLE = parse_world(TANGLE_TEXT)


def learner_in(world, **changes):
    return Learner(world, settings_for(world, changes))


def steps_of(learner, steps):
    for _ in range(steps):
        learner.advance(Goal(steps=learner.steps + 1))
        yield learner.last_step()


class Textbook:
    def __init__(self, world, settings):
        self.world = world
        self.settings = settings
        self.gamma = settings.gamma
        self.actions = {state: list(world.actions_of(state).values()) for state in range(world.size)}
        start = world.starting_q()
        self.q = {(s, a): float(start[s, a]) for s, actions in self.actions.items() for a in actions}
        self.v = {state: self.top(state) for state in self.actions}
        self.tables = [dict(self.q), dict(self.q)]
        self.alpha = settings.alpha
        self.epsilon = settings.epsilon
        self.counts = Counter()
        self.h = {}
        self.model = {}
        self.queue = {}
        self.seen = defaultdict(list)
        self.successors = {pair: Counter() for pair in self.q}
        self.guesses = dict(self.q)
        self.episode = []

    def learn(self, step):
        if not self.episode:
            self.alpha *= self.settings.alpha_decay
            self.traces = dict.fromkeys(self.q, 0.0)
        self.episode.append(step)
        self.counts[step.state, step.action] += 1
        getattr(self, self.settings.algorithm.replace("-", "_"))(step)
        if step.terminal or step.cut_off:
            self.episode, self.epsilon = [], self.epsilon * self.settings.epsilon_decay

    def rate(self, key):
        return 1 / max(self.counts[key], 1) if self.settings.by_count else self.alpha

    def top(self, state):
        return max((self.q[state, action] for action in self.actions[state]), default=0.0)

    def softmax(self, state):
        weights = {a: math.exp(self.q[state, a] / self.settings.temperature) for a in self.actions[state]}
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}

    def policy(self, state):
        actions = self.actions[state]
        if self.settings.behaviour == "softmax":
            return self.softmax(state)
        if self.settings.behaviour == "table":
            row = self.world.initial_policy.get(state)
            meant = {a: 1 / len(actions) if row is None else row[a] for a in actions}
        else:
            best = [action for action in actions if self.q[state, action] == self.top(state)]
            meant = {action: (action in best) / len(best) for action in actions}
        return {a: (1 - self.epsilon) * meant[a] + self.epsilon / len(actions) for a in actions}

    def mean(self, state, chances):
        return sum(chance * self.q[state, action] for action, chance in chances.items())

    def back_up(self, pair, reward, ahead):
        self.q[pair] += self.rate(pair) * (reward + self.gamma * ahead - self.q[pair])

    def next_q(self, step):
        return 0.0 if step.terminal else self.q[step.next_state, step.next_action]

    def preferences_in(self, state):
        """At the start, their softmax is the world's initial policy, with 0.01 for an action that it never takes."""
        if state not in self.h:
            row = self.world.initial_policy.get(state)
            logs = {a: 0.0 if row is None else math.log(row[a] or 0.01) for a in self.actions[state]}
            self.h[state] = {action: log - sum(logs.values()) / len(logs) for action, log in logs.items()}
        return self.h[state]

    def ascend(self, step, time, signal):
        h = self.preferences_in(step.state)
        total = sum(map(math.exp, h.values()))
        policy = {action: math.exp(preference) / total for action, preference in h.items()}
        for action in h:
            gradient = (action == step.action) - policy[action]
            h[action] += self.rate((step.state, step.action)) * self.gamma**time * signal * gradient

    def reinforce(self, step):
        if not (step.terminal or step.cut_off):
            return
        for time, visit in enumerate(self.episode):
            error = sum(self.gamma**k * later.reward for k, later in enumerate(self.episode[time:]))
            if self.settings.options["baseline"]:
                error -= self.v[visit.state]
                self.v[visit.state] += self.settings.options["alpha_v"] * error
            self.ascend(visit, time, error)

    def actor_critic(self, step):
        td_error = step.reward + self.gamma * self.v[step.next_state] - self.v[step.state]
        self.v[step.state] += self.settings.options["alpha_v"] * td_error
        self.ascend(step, len(self.episode) - 1, td_error)

    def q_learning(self, step):
        after = step.next_state
        ahead = self.mean(after, self.softmax(after)) if self.settings.get("soft_max") else self.top(after)
        self.back_up((step.state, step.action), step.reward, ahead)

    def sarsa(self, step):
        self.back_up((step.state, step.action), step.reward, self.next_q(step))

    def expected_sarsa(self, step):
        self.back_up((step.state, step.action), step.reward, self.mean(step.next_state, self.policy(step.next_state)))

    def double_q(self, step):
        pair = (step.state, step.action)
        after = step.next_state
        ahead = 0.0
        one = self.tables[step.table]
        other = self.tables[1 - step.table]
        if not step.terminal:
            assert one[after, step.next_action] >= max(one[after, a] for a in self.actions[after]) - 1e-12
            ahead = other[after, step.next_action]
        self.counts[step.table, pair] += 1
        one[pair] += self.rate((step.table, pair)) * (step.reward + self.gamma * ahead - one[pair])
        self.q[pair] = (one[pair] + other[pair]) / 2

    def n_step_sarsa(self, step):
        """At time t the pair of time τ = t − n + 1 is updated, and at the end all that are left."""
        n = self.settings.get("n")
        now = len(self.episode)
        next_q = self.next_q(step)
        for tau in range(max(0, now - n), now if step.ends else now - n + 1):
            rewards = [past.reward for past in self.episode[tau:]]
            target = sum(self.gamma**i * reward for i, reward in enumerate([*rewards, next_q]))
            pair = self.episode[tau].state, self.episode[tau].action
            self.counts["returns", pair] += 1
            self.q[pair] += self.rate(("returns", pair)) * (target - self.q[pair])

    def trace(self, step, ahead):
        own = step.state, step.action
        td_error = step.reward + self.gamma * ahead - self.q[own]
        self.traces[own] = 1 + (self.traces[own] if self.settings.get("traces") == "accumulating" else 0)
        for pair, trace in self.traces.items():
            self.q[pair] += self.rate(pair) * td_error * trace
            self.traces[pair] *= self.gamma * self.settings.get("lambda")

    def sarsa_lambda(self, step):
        self.trace(step, self.next_q(step))

    def q_lambda(self, step):
        if self.q[step.state, step.action] < self.top(step.state):
            self.traces = dict.fromkeys(self.q, 0.0)
        self.trace(step, self.top(step.next_state))

    def learn_from_return(self, values, keys, time, rest, ratio):
        key = keys[time]
        if self.settings.get("visits") == "first" and key in keys[:time]:
            return
        rewards = [step.reward for step in self.episode[time:]] + [rest]
        gain = sum(self.gamma**later * reward for later, reward in enumerate(rewards))
        if self.settings.get("importance") != "weighted":
            self.counts["returns", key] += 1
            values[key] += self.rate(("returns", key)) * (ratio * gain - values[key])
        elif ratio:
            self.counts["weights", key] += ratio
            values[key] += ratio / self.counts["weights", key] * (gain - values[key])

    def monte_carlo(self, step):
        """Off-policy, it is the box of section 5.7, with ties sharing the greedy policy."""
        if not step.ends:
            return
        pairs = [(past.state, past.action) for past in self.episode]
        if self.settings.get("importance") == "none":
            rest = self.mean(step.next_state, self.policy(step.next_state))
            for time in range(len(pairs)):
                self.learn_from_return(self.q, pairs, time, rest, 1)
            return
        behaviour = [self.policy(state)[action] for state, action in pairs]
        rest = self.top(step.next_state)
        ratio = 1
        for time, (state, action) in reversed(list(enumerate(pairs))):
            self.learn_from_return(self.q, pairs, time, rest, ratio)
            best = [other for other in self.actions[state] if self.q[state, other] == self.top(state)]
            ratio *= (action in best) / len(best) / behaviour[time]

    def monte_carlo_v(self, step):
        if not step.ends:
            return
        states = [past.state for past in self.episode]
        rest = self.v[step.next_state]
        for time in range(len(states)):
            ratio = 1
            if self.settings.get("importance") != "none":
                for past in self.episode[time:]:
                    row = self.world.initial_policy.get(past.state)
                    n_actions = len(self.actions[past.state])
                    target = 1 / n_actions if row is None else row[past.action]
                    ratio *= target / ((1 - self.epsilon) * target + self.epsilon / n_actions)
            self.learn_from_return(self.v, states, time, rest, ratio)

    def off_policy_td(self, step):
        actions = self.actions[step.state]
        row = self.world.initial_policy.get(step.state)
        meant = 1 / len(actions) if row is None else row[step.action]
        ratio = meant and meant / ((1 - self.epsilon) * meant + self.epsilon / len(actions))
        before = self.v[step.state]
        self.td0(step)
        self.v[step.state] = before + ratio * (self.v[step.state] - before)

    def td0(self, step):
        self.counts[step.state] += 1
        td_error = step.reward + self.gamma * self.v[step.next_state] - self.v[step.state]
        self.v[step.state] += self.rate(step.state) * td_error

    def n_step_td(self, step):
        n = self.settings.get("n")
        now = len(self.episode)
        next_v = self.v[step.next_state]
        for tau in range(max(0, now - n), now if step.ends else now - n + 1):
            rewards = [past.reward for past in self.episode[tau:]]
            target = sum(self.gamma**i * reward for i, reward in enumerate([*rewards, next_v]))
            state = self.episode[tau].state
            self.counts[state] += 1
            self.v[state] += self.rate(state) * (target - self.v[state])

    def td_lambda(self, step):
        if len(self.episode) == 1:
            self.state_traces = dict.fromkeys(self.v, 0.0)
        traces = self.state_traces
        self.counts[step.state] += 1
        td_error = step.reward + self.gamma * self.v[step.next_state] - self.v[step.state]
        traces[step.state] = 1 + (traces[step.state] if self.settings.get("traces") == "accumulating" else 0)
        for state, trace in traces.items():
            self.v[state] += self.rate(state) * td_error * trace
            traces[state] *= self.gamma * self.settings.get("lambda")

    def live(self, step):
        self.q_learning(step)
        self.model[step.state, step.action] = step.reward, step.next_state

    def imagine(self, pair):
        reward, after = self.model[pair]
        self.back_up(pair, reward, self.top(after))

    def dyna_q(self, step):
        self.live(step)
        assert len(step.updates) == 1 + self.settings.get("planning_steps")
        for update in step.updates[1:]:
            self.imagine((update.state, update.action))

    def model_based(self, step):
        """Value iteration on the mean of all that has followed each pair."""
        self.seen[step.state, step.action].append((step.reward, step.next_state))
        before = None
        while before is None or max(abs(before[pair] - self.q[pair]) for pair in self.q) > 1e-13:
            before = dict(self.q)
            ahead = {state: self.gamma * self.top(state) for state in self.actions}
            for pair, followed in self.seen.items():
                self.q[pair] = sum(reward + ahead[after] for reward, after in followed) / len(followed)

    def successor(self, step):
        """Q is M · w, summed afresh, plus what is left of the starting Q."""
        pair = step.state, step.action
        after = step.next_state
        best = [(after, action) for action in self.actions[after] if self.q[after, action] == self.top(after)]
        rate = self.rate(pair)
        row = self.successors[pair]
        for state in self.actions:
            ahead = sum(self.successors[other][state] / len(best) for other in best)
            row[state] += rate * ((state == after) + self.gamma * ahead - row[state])
        ahead = sum(self.guesses[other] / len(best) for other in best)
        self.guesses[pair] += rate * (self.gamma * ahead - self.guesses[pair])
        self.seen[after].append(step.reward)
        w = {state: sum(rewards) / len(rewards) for state, rewards in self.seen.items()}
        for other, visits in self.successors.items():
            self.q[other] = self.guesses[other] + sum(visits[state] * w[state] for state in w)

    def queue_around(self, changed):
        for pair, (reward, after) in self.model.items():
            error = abs(reward + self.gamma * self.top(after) - self.q[pair])
            if (pair == changed or after == changed[0]) and error > 1e-4:
                self.queue[pair] = max(error, self.queue.get(pair, 0))

    def prioritized_sweeping(self, step):
        self.live(step)
        self.queue_around((step.state, step.action))
        for _ in range(self.settings.get("planning_steps")):
            if self.queue:
                pair = max(sorted(self.queue), key=self.queue.get)
                del self.queue[pair]
                self.imagine(pair)
                self.queue_around(pair)
