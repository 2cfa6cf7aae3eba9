"""DQN's rule, to be read from the top: remember the step, draw a batch, work out its targets, and descend."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step, no_own_update
from engine.algorithms.base.memory import Rows, padded
from engine.algorithms.deep.adam import Adam
from engine.algorithms.deep.replay import Replay
from engine.core.inputs import Singles
from engine.core.layout import NONE, UNKNOWN
from engine.core.mdp import Floats, Ints
from engine.core.setting import Options
from engine.native.instructions import Index, rarely, signed
from engine.native.jit import inlined, outlined
from engine.native.lanes import aligned_zeros
from engine.native.rng import draw, threshold, uniform_below
from engine.values.layers import Backward, Batch, Layers, backward, forward
from engine.values.network import Encoding, Network, NetworkValues

LAST_SHARE = 1 / 30  # of α that is left once it has fallen
LARGEST_ERROR = 1e15  # past this the values have blown up, though 32-bit floats still hold them
LOSS_BUCKETS = 256
STEPS, UPDATES, COPIED_AT, LOSS_SHIFT = range(4)  # the items of `counts`


class DeepSettings(NamedTuple):
    """The algorithm's own settings, by their names."""

    batch_size: int
    replay: bool
    target_net: bool
    target_every: int
    double: bool
    learning_starts: int
    alpha_steps: int
    epsilon_step: float
    epsilon_min: float


class Minibatch(NamedTuple):
    """One batch, and what the network makes of it."""

    ranks: Ints  # of its steps in the replay
    actions: Ints
    next_actions: Ints  # whose value stands for the rest of the return
    next_values: Floats
    targets: Floats
    before: Floats  # Q(s,a)
    states: Batch
    next_states: Batch
    room: Backward


class DeepMemory(NamedTuple):
    """All that DQN keeps beside its network."""

    settings: DeepSettings
    replay: Replay
    target_weights: Singles
    adam: Adam
    batch: Minibatch
    counts: Ints
    losses: Floats  # sums by bucket; one holds 2 ** counts[LOSS_SHIFT] updates

    @classmethod
    def of(cls, rows: Rows, values: NetworkValues, options: Options) -> Self:
        """The memory that holds these rows. It starts anew if they are of another network."""
        size = len(values.weights)
        n_rows = options["batch_size"]
        memory = cls(
            settings=DeepSettings(*(options[name] for name in DeepSettings._fields)),
            replay=Replay.of(rows, options["replay_size"], len(values.readings)),
            target_weights=aligned_zeros(size, np.float32),
            adam=Adam(aligned_zeros(size, np.float32), aligned_zeros(size, np.float32), np.ones(2)),
            batch=Minibatch(
                ranks=padded(rows["batch"][:n_rows], n_rows, np.int64),
                actions=np.zeros(n_rows, np.int64),
                next_actions=np.zeros(n_rows, np.int64),
                next_values=np.zeros(n_rows),
                targets=np.zeros(n_rows),
                before=np.zeros(n_rows),
                states=Batch.empty(values.layers, n_rows),
                next_states=Batch.empty(values.layers, n_rows),
                room=Backward.empty(values.layers, n_rows),
            ),
            counts=np.zeros(4, np.int64),
            losses=np.zeros(LOSS_BUCKETS),
        )
        kept = memory.of_the_network()
        if all(len(rows[name]) == len(array) for name, array in kept.items()):
            for name, array in kept.items():
                array[:] = rows[name]
        return memory

    def of_the_network(self) -> dict[str, Any]:
        """The arrays that go with one network, by their names as columns."""
        return {
            "target_weights": self.target_weights,
            "gradient_means": self.adam.means,
            "gradient_squares": self.adam.squares,
            "decayed_betas": self.adam.decayed,
            "counts": self.counts,
            "losses": self.losses,
        }

    def rows(self) -> Rows:
        arrays = {**self.of_the_network(), "batch": self.batch.ranks}
        return {**self.replay.rows(), **{name: array.astype(float) for name, array in arrays.items()}}


@inlined
def dqn(agent: Agent, memory: DeepMemory, step: Step) -> OwnUpdate:
    """Remember the step, and learn from a batch of remembered ones."""
    values: Any = agent.values
    network: Network = values.approximator
    settings = memory.settings
    old = 0.0
    if rarely(agent.records(step)):
        old = values.q(step.state, step.action)
        _copy(values.weights, network.previous)

    memory.replay.remember(
        agent.entry(step.state, step.action),
        step.reward,
        values.state_of(step.next_state),
        network.readings[network.which(step.state)],
        network.readings[network.which(step.next_state)],
    )
    if rarely(memory.counts[STEPS] % settings.target_every == 0):
        _copy(values.weights, memory.target_weights)
        memory.counts[COPIED_AT] = memory.counts[STEPS]
    memory.counts[STEPS] += 1

    n_rows = 0
    loss = 0.0
    alpha = agent.alpha(memory.counts[UPDATES] + 1)
    if memory.counts[STEPS] >= settings.learning_starts:
        n_rows = _draw_batch(agent, memory)
        loss = learn(
            network.encoding,
            network.layers,
            values.weights,
            values.available_bits,
            memory,
            n_rows,
            agent.run.gamma,
            alpha,
        )
        network.forget_q()
        agent.note_new_best_action()
        if rarely(loss == math.inf):
            agent.run.diverged = True
            n_rows = 0
            loss = 0.0

    new = 0.0
    if rarely(agent.records(step)):
        _record(agent, memory, step, n_rows, loss, alpha)
        new = values.q(step.state, step.action)
    update = no_own_update(agent, step, old, new, 0.0)
    _lower_rates(agent, memory)
    return update


@inlined
def _draw_batch(agent: Agent, memory: DeepMemory) -> int:
    """Draw steps uniformly from the replay, and return how many. With no replay, the newest step is the whole batch."""
    length = memory.replay.length[0]
    if not memory.settings.replay:
        memory.batch.ranks[0] = length - 1
        return 1
    for row in range(memory.settings.batch_size):
        memory.batch.ranks[row] = uniform_below(length, draw(agent.run))
    return memory.settings.batch_size


@outlined
def learn(
    encoding: Encoding,
    layers: Layers,
    weights: Singles,
    available: Ints,
    memory: DeepMemory,
    n_rows: int,
    gamma: float,
    alpha: float,
) -> float:
    """One step of Adam on the batch's mean squared error, which it returns; or ∞, and no step, if that has blown up."""
    batch = memory.batch
    replay = memory.replay
    width = layers[2].n_columns
    for row in range(n_rows):
        place = replay.row_of(batch.ranks[row])
        batch.actions[row] = replay.entries[place] % np.uint32(layers[2].n_units)
        encoding.encode(replay.readings[place], batch.states.inputs, row * layers[0].n_inputs)
        encoding.encode(replay.next_readings[place], batch.next_states.inputs, row * layers[0].n_inputs)

    # y = r + γ · Q⁻(s′, a′), where a′ is the best action by Q⁻; or by Q, in Double DQN.
    target_weights = memory.target_weights if memory.settings.target_net else weights
    is_double = memory.settings.double and memory.settings.target_net
    forward(layers, weights if is_double else target_weights, batch.next_states, n_rows)
    for row in range(n_rows):
        actions = Index(available[replay.next_states[replay.row_of(batch.ranks[row])]])
        batch.next_actions[row] = _best_action(batch.next_states.outputs, row * width, layers[2].n_units, actions)
    if is_double:
        forward(layers, target_weights, batch.next_states, n_rows)
    for row in range(n_rows):
        batch.next_values[row] = 0.0
        if batch.next_actions[row] != UNKNOWN:
            batch.next_values[row] = batch.next_states.outputs[Index(row * width + batch.next_actions[row])]
        batch.targets[row] = replay.rewards[replay.row_of(batch.ranks[row])] + gamma * batch.next_values[row]

    # The loss is the mean of (Q(s,a) − y)². Of each row's outputs, only that of its action has an error.
    forward(layers, weights, batch.states, n_rows)
    errors = batch.room.errors.outputs
    for item in range(n_rows * width):
        errors[item] = 0
    loss = 0.0
    for row in range(n_rows):
        output = Index(row * width + batch.actions[row])
        batch.before[row] = batch.states.outputs[output]
        error = batch.before[row] - batch.targets[row]
        errors[output] = 2 * error / n_rows
        loss += error * error / n_rows
    if not loss < LARGEST_ERROR * LARGEST_ERROR:
        return math.inf

    backward(layers, weights, batch.states, batch.room, n_rows)
    memory.adam.descend(weights, batch.room.gradient, alpha)
    _note_loss(memory, loss)
    return loss


@inlined
def _best_action(outputs: Singles, first: int, n_actions: int, available: Index) -> int:
    """The first of the available actions with the largest output. A terminal state has none."""
    best = UNKNOWN
    largest = -math.inf
    for action in range(n_actions):
        value = outputs[Index(first + action)] if available >> Index(action) & Index(1) else -math.inf
        best = action if value > largest else best
        largest = max(largest, value)
    return best


@inlined
def _note_loss(memory: DeepMemory, loss: float) -> None:
    """Add to the curve of the loss, whose buckets are merged in pairs whenever they are all in use."""
    losses = memory.losses
    if rarely(memory.counts[UPDATES] >> memory.counts[LOSS_SHIFT] >= len(losses)):
        for bucket in range(len(losses)):
            losses[bucket] = losses[2 * bucket] + losses[2 * bucket + 1] if 2 * bucket < len(losses) else 0.0
        memory.counts[LOSS_SHIFT] += 1
    losses[memory.counts[UPDATES] >> memory.counts[LOSS_SHIFT]] += loss
    memory.counts[UPDATES] += 1


@inlined
def _lower_rates(agent: Agent, memory: DeepMemory) -> None:
    """α and ε each fall in a straight line, from wherever the user has last put them."""
    run = agent.run
    settings = memory.settings
    steps_left = settings.alpha_steps - memory.counts[STEPS]
    if settings.alpha_steps and steps_left >= LAST_SHARE * settings.alpha_steps:
        run.alpha *= steps_left / (steps_left + 1)
    explores_by_chance = run.explore_below > 0 and run.forced_action == NONE and not agent.schedules.by_episode
    if explores_by_chance and run.epsilon > settings.epsilon_min:
        run.epsilon = max(run.epsilon - settings.epsilon_step, settings.epsilon_min)
        run.explore_below = threshold(run.epsilon)


@inlined
def _record(agent: Agent, memory: DeepMemory, step: Step, n_rows: int, loss: float, alpha: float) -> None:
    """An update for each row. The first detail is about the whole step, and each later one about a row."""
    values: Any = agent.values
    batch = memory.batch
    replay = memory.replay
    layers = values.approximator.layers
    agent.record_detail(step, 0, loss, replay.length[0], memory.counts[STEPS] - 1 - memory.counts[COPIED_AT])
    if len(agent.log.updates):
        forward(layers, values.weights, batch.states, n_rows)
    for row in range(n_rows):
        place = replay.row_of(batch.ranks[row])
        after = float(batch.states.outputs[row * layers[2].n_columns + batch.actions[row]])
        next_state = signed(replay.next_states[place])
        entry = Index(replay.entries[place])
        agent.record_update(step, entry, batch.before[row], batch.targets[row], after, alpha, 1.0, UNKNOWN, next_state)
        age = replay.length[0] - 1 - batch.ranks[row]
        agent.record_detail(step, next_state, float(replay.rewards[place]), batch.next_values[row], age)


@inlined
def _copy(source: Singles, destination: Singles) -> None:
    for index in range(len(source)):
        destination[index] = source[index]
