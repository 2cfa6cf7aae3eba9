"""What a run has learned, for people: its values where they can be listed, and its weights if it has any."""

import click
import numpy as np

from app.cli.output import MAX_ROWS, ascii_number, print_table, print_values
from engine.core.mdp import Floats
from engine.core.motion import Axis
from engine.i18n import count
from engine.process.base import Process
from engine.process.points import snapshot_at
from engine.process.snapshot import Snapshot
from engine.tables.weights import weight_rows
from engine.values.representation import ONE_HOT
from engine.worlds.continuous import ContinuousWorld

_POINTS_A_SIDE = 7


def print_learned(snapshot: Snapshot) -> None:
    """The values, unless they depend on more than the state, and then the weights."""
    has_weights = snapshot.parameters is not None and snapshot.settings.representation.features != ONE_HOT
    if snapshot.is_by_state:
        print_values(snapshot)
    if snapshot.is_by_state and has_weights:
        click.echo()
    if has_weights:
        _print_weights(snapshot)


def print_learned_at_points(process: Process, snapshot: Snapshot) -> None:
    """The same in a world of real numbers: a map of the values over two of them."""
    world = snapshot.world
    assert isinstance(world, ContinuousWorld)
    across, up = (world.axes[index] for index in world.shown_axes)
    columns = _spread(across)
    rows = _spread(up)[::-1]
    points = np.zeros((len(rows), len(columns), len(world.axes)))
    points[:, :, world.shown_axes[0]] = columns
    points[:, :, world.shown_axes[1]] = rows[:, None]
    there = snapshot_at(process, points.reshape(-1, len(world.axes)))
    cells = np.reshape([_value_and_action(there, row) for row in range(len(there.values))], points.shape[:2])
    title = f"By {across.name} (across) and {up.name} (up)"
    if others := [axis.name for axis in world.axes if axis not in (across, up)]:
        title += f", with {' and '.join(others)} at 0"
    header = ["", *(f"{across.symbol} = {column:g}" for column in columns)]
    lines = ([f"{up.symbol} = {row:g}", *line] for row, line in zip(rows, cells.tolist(), strict=True))
    print_table(header, lines, title + ":")
    click.echo()
    if snapshot.parameters is None:
        click.echo(f"The values are a table of {count(world.size)} cells, {world.cells_per_axis} along each axis.")
    else:
        _print_weights(snapshot)


def _spread(axis: Axis) -> Floats:
    """Numbers of two figures, evenly over an axis."""
    shares = (np.arange(_POINTS_A_SIDE) + 0.5) / _POINTS_A_SIDE
    return np.array([float(f"{round(axis.low + share * (axis.high - axis.low), 9):.2g}") + 0.0 for share in shares])


def _value_and_action(snapshot: Snapshot, row: int) -> str:
    words = []
    if snapshot.settings.learns_values:
        words.append(ascii_number(float(snapshot.values[row]), 3))
    if not snapshot.settings.predicts:
        actions = [snapshot.world.actions[slot] for slot in snapshot.policy_actions(row)]
        words.append("any" if len(actions) == snapshot.world.n_actions else "/".join(actions))
    return " ".join(words)


def _print_weights(snapshot: Snapshot) -> None:
    parameters = snapshot.parameters
    assert parameters is not None
    where = "--json gives them, and so does `qboard export --weights`."
    if parameters.layers:
        sizes = [len(parameters.input_names), *(layer.shape[1] for layer in parameters.layers)]
        n_weights = sum(layer.size for layer in parameters.layers)
        click.echo(f"The network is {'-'.join(map(str, sizes))}, with {count(n_weights)} weights; {where}")
    elif len(parameters.names) > MAX_ROWS:
        click.echo(f"The features have {count(len(parameters.names))} weights; {where}")
    else:
        headings, *rows = weight_rows(snapshot)
        print_table(list(map(str, headings)), rows)
