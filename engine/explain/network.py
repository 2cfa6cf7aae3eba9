"""A network at one moment, as a picture shows it."""

from typing import NamedTuple

import numpy as np

from engine.core.mdp import Floats
from engine.formula.symbols import action_sign
from engine.i18n import number, tr
from engine.process.snapshot import Snapshot


class NetworkView(NamedTuple):
    """The pass from the agent's present state to its Q. A reading with an input for each of its values is one node."""

    inputs: list[tuple[str, str]]  # each reading's name and value
    outputs: list[tuple[str, str]]  # each available action's name and Q
    best: list[int]  # of the outputs
    activations: list[Floats]  # by layer, from the inputs to the outputs
    products: list[Floats]  # by layer and [node, unit of the next layer]: activation × weight


def has_network(snapshot: Snapshot) -> bool:
    """Whether the run's values come from a network."""
    return snapshot.parameters is not None and bool(snapshot.parameters.layers)


def network_view(snapshot: Snapshot) -> NetworkView:
    """The network of a snapshot that has one."""
    parameters = snapshot.parameters
    assert parameters is not None and snapshot.state is not None
    encoded, *hidden, q = parameters.activations
    inputs = []
    nodes = []  # the input that stands for each reading
    first = 0
    for index, reading in enumerate(parameters.readings):
        if reading.n_values:
            value = int(encoded[first : first + reading.n_values].argmax())
            inputs.append((tr(reading.name), snapshot.world.reading_label(index, value)))
            nodes.append(first + value)
        else:
            inputs.append((tr(reading.name), number(round(encoded[first] * reading.scale + reading.middle, 3), 3)))
            nodes.append(first)
        first += reading.n_values or 1
    slots = list(snapshot.world.actions_of(snapshot.state).values())
    products = [units[:, None] * layer[:-1] for units, layer in zip((encoded, *hidden), parameters.layers, strict=True)]
    products[0] = products[0][nodes]
    products[-1] = products[-1][:, slots]
    return NetworkView(
        inputs=inputs,
        outputs=[(action_sign(snapshot.world, snapshot.state, slot), _q_text(q[slot])) for slot in slots],
        best=np.flatnonzero(q[slots] == q[slots].max()).tolist(),
        activations=[encoded[nodes], *hidden, q[slots]],
        products=products,
    )


def _q_text(q: float) -> str:
    return number(q if abs(q) >= 1 else round(q, 3), 4)
