"""What stands in for a table: the weights of features, a network, and the batch that it learns from."""

from dataclasses import dataclass
from typing import Self

from engine.core.work import Work
from engine.errors import InputError
from engine.explain.network import has_network
from engine.explain.weight_list import has_weights, weight_list
from engine.i18n import tr
from engine.lessons.subjects.base import Situation
from engine.lessons.subjects.board import Board


@dataclass(frozen=True, eq=False)
class Weights(Board):
    """The weights as bars, beside the board if the step has a `view`."""

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        if not has_weights(situation.snapshot):
            raise InputError(tr("This run has no weights to show. Give it features."))
        return (yield from super().play(situation))

    def numbers(self) -> dict[str, float]:
        """Each weight on show, to the three figures of its bar."""
        rows = weight_list(self.board.moment.snapshot, None).rows
        return {f"w({row.name})".lower().replace("-", "_"): float(f"{row.value:.3g}") for row in rows}


@dataclass(frozen=True, eq=False)
class Network(Board):
    """The network where the agent stands, beside the board if the step has a `view`."""

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        if not has_network(situation.snapshot):
            raise InputError(tr("This run has no network to show. Use the algorithm dqn."))
        return (yield from super().play(situation))


@dataclass(frozen=True, eq=False)
class Batch(Network):
    """The rows of a network's last update, over the sum of the first."""

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        step = situation.snapshot.last_step
        if step is None or step.update is None:
            raise InputError(tr("There has been no update yet to show or to ask about."))
        return (yield from super().play(situation))
