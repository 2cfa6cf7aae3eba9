"""Bandits: one state, an action for each arm, and an episode is one pull."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from engine.core.mdp import MAX_ACTIONS, Floats, Outcomes, SuccessMeasure, World
from engine.core.schemas import Schema, Value
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.worlds.common import WorldFile
from engine.worlds.tabular import TabularWorld

STATE = "bandit"
_DRAWN = re.compile(r"(?im)^\s*drawn_from_seed\s*=.*\n?")  # the line with which a run's text records its arms


class Arm(Schema):
    """One arm's rewards: a mean with Gaussian noise, or 1 with a probability and otherwise 0."""

    mean: Value | None = None
    sd: Annotated[Value, Field(ge=0)] | None = None
    probability: Annotated[Value, Field(ge=0, le=1)] | None = None


class BanditFile(WorldFile):
    """The file of a bandit. `arms` is how many the seed draws, or their means, or a table of them by name."""

    arms: int | list[Value] | dict[str, Value | Arm]
    sd: Annotated[Value, Field(ge=0)] = 1.0
    drawn_from_seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 0

    def build(self) -> World:
        n_arms = self.arms if isinstance(self.arms, int) else len(self.arms)
        if not 2 <= n_arms <= MAX_ACTIONS:
            raise InputError("arms: " + tr("A bandit has from 2 to {most} arms.", most=MAX_ACTIONS))
        arms = self._named_arms()
        counts = [1 if arm.probability is None else 2 for arm in arms.values()]
        rows = [row for name, arm in arms.items() for row in self._outcomes(name, arm)]
        probability, reward, sd = np.array(rows).T.copy()
        table = Outcomes(
            first=np.cumsum([0, *counts]),
            probability=probability,
            next_state=np.ones(len(rows), np.int32),
            reward=reward,
            reward_sd=sd if sd.any() else None,
            starts=np.zeros(1, np.int64),
            start_probability=np.ones(1),
        )
        return BanditWorld(states=[STATE], actions=list(arms), slots=np.arange(n_arms)[None], table=table, file=self)

    def _named_arms(self) -> dict[str, Arm]:
        if isinstance(self.arms, dict):
            if not all(name.strip() for name in self.arms):
                raise InputError("arms: " + tr("The action has no name."))
            return {name: arm if isinstance(arm, Arm) else Arm(mean=arm) for name, arm in self.arms.items()}
        if isinstance(self.arms, int):
            means = drawn_means([self.drawn_from_seed], self.arms)[0].tolist()
        else:
            means = self.arms
        return {str(number): Arm(mean=mean) for number, mean in enumerate(means, 1)}

    def _outcomes(self, name: str, arm: Arm) -> list[tuple[float, float, float]]:
        """Each with its probability, its reward and the noise on that."""
        if arm.mean is not None and arm.probability is None:
            return [(1.0, arm.mean, self.sd if arm.sd is None else arm.sd)]
        if arm.probability is not None and arm.mean is None and arm.sd is None:
            return [(arm.probability, 1.0, 0.0), (1 - arm.probability, 0.0, 0.0)]
        raise InputError(f"arms, {name}: " + tr("Give either a mean, perhaps with an sd, or a probability."))


@dataclass(eq=False, kw_only=True)
class BanditWorld(TabularWorld):
    """A k-armed bandit."""

    is_bandit: ClassVar[bool] = True
    measures: ClassVar[tuple[SuccessMeasure, ...]] = (SuccessMeasure("returns", N_("Reward by pull")),)

    file: BanditFile

    @property
    def usual_episodes(self) -> int:
        return 1000

    @property
    def means(self) -> Floats:
        """Each arm's expected reward, which the agent does not know."""
        outcomes = self.outcomes
        return np.add.reduceat(outcomes.probability * outcomes.reward, outcomes.first[:-1])

    @property
    def usual_rewards(self) -> tuple[float, float]:
        """The range in which most rewards fall. For drawn arms it gives nothing away about their means."""
        if isinstance(self.file.arms, int):
            return -2 - self.file.sd, 2 + self.file.sd
        return self.true_rewards

    @property
    def true_rewards(self) -> tuple[float, float]:
        """The range of the arms' rewards, out to two standard deviations."""
        outcomes = self.outcomes
        noise = 0.0 if outcomes.reward_sd is None else 2 * outcomes.reward_sd
        return float((outcomes.reward - noise).min()), float((outcomes.reward + noise).max())

    def for_seed(self, seed: int) -> World:
        if not isinstance(self.file.arms, int) or seed == self.file.drawn_from_seed:
            return self
        file = self.file.model_copy(update={"drawn_from_seed": seed})
        text = f"drawn_from_seed = {seed}\n{_DRAWN.sub('', self.text)}"
        return replace(self, file=file, text=text, table=file.build().outcomes)

    def rewards_for_seeds(self, seeds: Sequence[int]) -> Floats | None:
        if not isinstance(self.file.arms, int):
            return None
        return drawn_means(seeds, self.file.arms)


def drawn_means(seeds: Sequence[int], n_arms: int) -> Floats:
    """[seed, arm]: standard normal, to three decimals. Each depends on its seed and its arm alone."""
    bits = np.asarray(seeds, np.uint64)[:, None] * np.uint64(MAX_ACTIONS) + np.arange(1, n_arms + 1, dtype=np.uint64)
    bits *= np.uint64(0x9E3779B97F4A7C15)  # Steele, Lea and Flood's SplitMix
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    radius = ((bits >> np.uint64(32)) + 0.5) / 2**32
    angle = (bits & np.uint64(2**32 - 1)) / 2**32
    return (np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)).round(3) + 0.0
