"""A comparison by name, as `--json` and CSV give it. A set-up with no result has None for each figure."""

import math
from collections.abc import Iterator
from typing import Any

from engine.compare.results import Band, Comparison, Measure

COLUMNS = {
    Measure.RETURN: ("mean_return", "low", "high"),
    Measure.STEPS: ("mean_steps", "steps_low", "steps_high"),
    Measure.ERROR: ("mean_error", "error_low", "error_high"),
    Measure.OPTIMAL: ("optimal_share", "optimal_low", "optimal_high"),
    Measure.REGRET: ("mean_regret", "regret_low", "regret_high"),
}


def measures_of(comparison: Comparison) -> list[Measure]:
    """The measures that were taken. The error is among them only if true values were given."""
    experiment = comparison.experiment
    with_room = list(Measure)[: experiment.n_measures]
    return [measure for measure in with_room if measure != Measure.ERROR or experiment.truth is not None]


def as_fields(comparison: Comparison, studied: str = "") -> dict[str, Any]:
    """The fields of `qboard compare --json`."""
    experiment = comparison.experiment
    fields = {"seeds": experiment.seeds, "episodes": experiment.episodes, "runs": by_episode(comparison)}
    if studied:
        fields["study"] = {"setting": studied, "lines": by_value(comparison, studied)}
    return fields


def by_episode(comparison: Comparison) -> list[dict[str, Any]]:
    """A dict for each set-up, with its settings and its curves."""
    return [
        {"algorithm": runs.settings.algorithm, "label": label, "settings": runs.settings.as_dict()}
        | {"seeds": runs.seeds, "problem": runs.problem or None, "optimal_share": None}
        | _columns({measure: runs.curve(measure) for measure in measures_of(comparison)})
        for label, runs in zip(comparison.labels, comparison.runs, strict=True)
    ]


def by_value(comparison: Comparison, name: str) -> list[dict[str, Any]]:
    """The lines of a study of one setting."""
    studies = {measure: comparison.study(name, measure) for measure in measures_of(comparison)}
    return [
        {"label": line.label, "values": line.values}
        | _columns({measure: lines[index].band for measure, lines in studies.items()})
        for index, line in enumerate(studies[Measure.RETURN])
    ]


def rows(comparison: Comparison, studied: str = "") -> Iterator[list[Any]]:
    """A header, then a row for each set-up and episode, or for each line and value of a study."""
    columns = [column for measure in measures_of(comparison) for column in COLUMNS[measure]]
    yield ["setup", studied or "episode", *columns]
    if studied:
        lines = by_value(comparison, studied)
    else:
        lines = by_episode(comparison)
    for line in lines:
        axis = line["values"] if studied else range(1, comparison.experiment.episodes + 1)
        for cells in zip(axis, *(line[column] for column in columns), strict=True):
            yield [line["label"], *cells]


def _columns(bands: dict[Measure, Band]) -> dict[str, list[float | None]]:
    return {
        column: [None if math.isnan(value) else value for value in values.tolist()]
        for measure, band in bands.items()
        for column, values in zip(COLUMNS[measure], band, strict=True)
    }
