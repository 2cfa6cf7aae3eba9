"""The weights of features or of a network as rows of cells, to show or to write."""

from collections.abc import Iterator
from dataclasses import replace

from engine.core.mdp import World
from engine.errors import InputError
from engine.formula.symbols import feature_label
from engine.i18n import tr
from engine.parsing.spreadsheet import Cell
from engine.process.snapshot import Snapshot
from engine.tables.names import action_cell, labelled
from engine.values.base import Parameters


def weight_rows(snapshot: Snapshot) -> Iterator[list[Cell]]:
    """The headings, then a row for each weight. Raises InputError at once if the values are a table."""
    parameters = snapshot.parameters
    if parameters is None:
        raise InputError(tr("These values are a table, so they have no weights."))
    if parameters.layers:
        return _network_rows(parameters, snapshot.world)
    return _feature_rows(parameters, snapshot.settings.features, snapshot.world)


def _feature_rows(parameters: Parameters, features: str, world: World) -> Iterator[list[Cell]]:
    """A third column appears while any feature is switched off."""
    assert parameters.weights is not None
    in_use = parameters.in_use
    width = 2 if in_use is None or in_use.all() else 3
    headings: list[Cell] = [tr("feature"), tr("weight"), tr("in use")]
    yield headings[:width]
    for index, (name, weight) in enumerate(zip(parameters.names, (parameters.weights + 0.0).tolist(), strict=True)):
        cell = labelled(name, feature_label(name, features, world))
        yield [cell, weight, tr("yes") if in_use is None or in_use[index] else tr("no")][:width]


def _network_rows(parameters: Parameters, world: World) -> Iterator[list[Cell]]:
    """Layers and hidden units count from 1."""
    yield [tr("layer"), tr("from"), tr("to"), tr("weight")]
    actions = [action_cell(world, name) for name in world.slot_names()]
    translated = [reading._replace(name=tr(reading.name)) for reading in parameters.readings]
    sources: list[Cell] = [*map(labelled, parameters.input_names, replace(parameters, readings=translated).input_names)]
    for number, layer in enumerate(parameters.layers, 1):
        is_last = number == len(parameters.layers)
        units: list[Cell] = [*actions] if is_last else [*range(1, layer.shape[1] + 1)]
        for source, weights in zip([*sources, tr("bias")], layer.tolist(), strict=True):
            yield from ([number, source, unit, weight] for unit, weight in zip(units, weights, strict=True))
        sources = units
