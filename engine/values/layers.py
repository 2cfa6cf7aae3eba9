"""A network with two hidden layers of ReLUs: its forward pass, and its backward pass, on a batch of rows.

    h₁ = max(0, x W₁ + b₁)        h₂ = max(0, h₁ W₂ + b₂)        Q = h₂ W₃ + b₃

Every matrix is flat, row after row, in 32-bit floats. A layer's weights have a row for each input, and then one for the
bias. Its columns are filled up to whole vectors with units whose weights are 0, and stay so.
"""

from typing import NamedTuple, Self

import numpy as np

from engine.core.inputs import Singles
from engine.native.instructions import Index
from engine.native.jit import inlined, outlined
from engine.native.lanes import LANES, aligned_zeros, load, padded_to, store

COLUMNS_AT_ONCE = LANES["float32"]
ROWS_AT_ONCE = 4
ZERO = np.float32(0)


class Layer(NamedTuple):
    """Where a layer lies among the weights."""

    first: int
    n_inputs: int
    n_units: int  # those that count
    n_columns: int

    @inlined
    def bias(self) -> int:
        """Where its row of biases begins."""
        return self.first + self.n_inputs * self.n_columns

    @inlined
    def end(self) -> int:
        """Where the next layer begins."""
        return self.bias() + self.n_columns


Layers = tuple[Layer, Layer, Layer]


def layers_for(n_inputs: int, n_hidden: int, n_outputs: int) -> Layers:
    """The layers of a network of this size."""
    n_columns = padded_to(COLUMNS_AT_ONCE, n_hidden)
    first = Layer(0, n_inputs, n_hidden, n_columns)
    second = Layer(first.end(), n_hidden, n_hidden, n_columns)
    return first, second, Layer(second.end(), n_hidden, n_outputs, padded_to(COLUMNS_AT_ONCE, n_outputs))


class Batch(NamedTuple):
    """A number for each input and each unit, for some rows: their activations, or the loss's gradient by them."""

    inputs: Singles
    first_hidden: Singles
    second_hidden: Singles
    outputs: Singles

    @classmethod
    def empty(cls, layers: Layers, n_rows: int) -> Self:
        """Room for so many rows, and for what a product reads or writes beyond them."""
        n_rows = padded_to(ROWS_AT_ONCE, n_rows) + 1
        widths = (layers[0].n_inputs, *(layer.n_columns for layer in layers))
        return cls(*(aligned_zeros(n_rows * width + ROWS_AT_ONCE, np.float32) for width in widths))


@outlined
def multiply(
    left: Singles, steps: tuple[int, int], right: Singles, start: Singles, out: Singles, sizes: tuple[int, int, int]
) -> None:
    """out = left · right + start, where `start` is one row.

    `sizes` are the rows of `out`, the rows of `right`, and the columns of both. `steps` lead from one item of `left` to
    the next row's and to the next column's, so it may be a transpose. Rows are written four at a time.
    """
    n_rows, n_terms, n_columns = sizes
    down = Index(steps[0])
    width = Index(n_columns)
    for row in range(0, n_rows, ROWS_AT_ONCE):
        for column in range(0, n_columns, COLUMNS_AT_ONCE):
            first = load(start, Index(column))
            second = load(start, Index(column))
            third = load(start, Index(column))
            fourth = load(start, Index(column))
            for term in range(n_terms):
                item = Index(row * steps[0] + term * steps[1])
                factors = load(right, Index(term * n_columns + column))
                first += factors * left[item]
                second += factors * left[item + down]
                third += factors * left[item + Index(2) * down]
                fourth += factors * left[item + Index(3) * down]
            place = Index(row * n_columns + column)
            store(out, place, first)
            store(out, place + width, second)
            store(out, place + Index(2) * width, third)
            store(out, place + Index(3) * width, fourth)


@outlined
def forward(layers: Layers, weights: Singles, batch: Batch, n_rows: int) -> None:
    """Work out the activations of the first so many rows from their inputs."""
    first, second, third = layers
    _apply(first, weights, batch.inputs, first.n_inputs, batch.first_hidden, n_rows)
    _rectify(batch.first_hidden, n_rows * first.n_columns)
    _apply(second, weights, batch.first_hidden, first.n_columns, batch.second_hidden, n_rows)
    _rectify(batch.second_hidden, n_rows * second.n_columns)
    _apply(third, weights, batch.second_hidden, second.n_columns, batch.outputs, n_rows)


@inlined
def _apply(layer: Layer, weights: Singles, inputs: Singles, width: int, outputs: Singles, n_rows: int) -> None:
    sizes = (n_rows, layer.n_inputs, layer.n_columns)
    multiply(inputs, (width, 1), weights[layer.first :], weights[layer.bias() :], outputs, sizes)


@inlined
def _rectify(units: Singles, size: int) -> None:
    for unit in range(size):
        units[unit] = units[unit] if units[unit] > ZERO else ZERO


class Backward(NamedTuple):
    """What the backward pass works in."""

    errors: Batch  # the gradient of the loss by each unit; it is given those of the outputs
    gradient: Singles  # by weight
    transposed: Singles  # one layer's weights
    zeros: Singles

    @classmethod
    def empty(cls, layers: Layers, n_rows: int) -> Self:
        """Room for a batch of so many rows."""
        widest = max(layer.n_columns for layer in layers)
        return cls(
            errors=Batch.empty(layers, n_rows),
            gradient=aligned_zeros(layers[2].end() + ROWS_AT_ONCE * widest, np.float32),
            transposed=aligned_zeros(widest * widest, np.float32),
            zeros=aligned_zeros(widest, np.float32),
        )


@outlined
def backward(layers: Layers, weights: Singles, batch: Batch, room: Backward, n_rows: int) -> None:
    """Work out the gradient from the errors of the outputs, by the chain rule."""
    first, second, third = layers
    errors = room.errors
    _pass_back(
        third, weights, errors.outputs, batch.second_hidden, errors.second_hidden, second.n_columns, room, n_rows
    )
    _pass_back(
        second, weights, errors.second_hidden, batch.first_hidden, errors.first_hidden, first.n_columns, room, n_rows
    )
    # In this order, since a product may write up to three rows too many.
    _differentiate(first, batch.inputs, first.n_inputs, errors.first_hidden, room, n_rows)
    _differentiate(second, batch.first_hidden, first.n_columns, errors.second_hidden, room, n_rows)
    _differentiate(third, batch.second_hidden, second.n_columns, errors.outputs, room, n_rows)


@inlined
def _pass_back(
    layer: Layer,
    weights: Singles,
    errors: Singles,
    inputs: Singles,
    input_errors: Singles,
    width: int,
    room: Backward,
    n_rows: int,
) -> None:
    """The errors of a layer's inputs, which are `width` to a row. A ReLU that was 0 passes none back."""
    for unit in range(layer.n_units):
        for source in range(layer.n_inputs):
            room.transposed[Index(unit * width + source)] = weights[
                Index(layer.first + source * layer.n_columns + unit)
            ]
    sizes = (n_rows, layer.n_units, width)
    multiply(errors, (layer.n_columns, 1), room.transposed, room.zeros, input_errors, sizes)
    for item in range(n_rows * width):
        input_errors[item] = input_errors[item] if inputs[item] > ZERO else ZERO


@inlined
def _differentiate(layer: Layer, inputs: Singles, width: int, errors: Singles, room: Backward, n_rows: int) -> None:
    """The gradient of a layer's weights and biases: over the rows, the sum of input × error."""
    sizes = (layer.n_inputs, n_rows, layer.n_columns)
    multiply(inputs, (1, width), errors, room.zeros, room.gradient[layer.first :], sizes)
    for column in range(0, layer.n_columns, COLUMNS_AT_ONCE):
        total = load(errors, Index(column))
        for row in range(1, n_rows):
            total += load(errors, Index(row * layer.n_columns + column))
        store(room.gradient, Index(layer.bias() + column), total)
