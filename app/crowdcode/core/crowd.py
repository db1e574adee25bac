"""What is known of a crowd before it has answered anything.

A worker guesses the true class with a probability called her reliability, otherwise a uniformly random wrong one,
and answers her question for that guess.
"""

from dataclasses import dataclass, replace

import numpy as np

from crowdcode.core.arrays import Floats
from crowdcode.core.errors import InvalidInput

DEFAULT_RELIABILITY = 0.7


def covariance_range(mean: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest covariance that two reliabilities with this mean can have."""
    return -(np.minimum(mean, 1 - mean) ** 2), mean * (1 - mean)


@dataclass(frozen=True)
class SpammerHammer:
    """A share of `hammers` who are reliable, among spammers who are not."""

    hammers: float
    hammer_reliability: float
    spammer_reliability: float


@dataclass(frozen=True)
class Copiers:
    """A `share` of workers answer for the guess of one common source, which makes one guess per item."""

    share: float
    reliability: float


@dataclass(frozen=True)
class Crowd:
    """At most one of `reliability`, `beta` and `spammer_hammer` says how reliabilities are distributed."""

    reliability: float | None = None
    beta: tuple[float, float] | None = None
    spammer_hammer: SpammerHammer | None = None
    missing: float = 0.0
    """The chance that a worker cannot tell."""

    pair_covariance: float = 0.0
    """Between the reliabilities of partners, who get columns 0 and 1, then 2 and 3, and so on."""

    source_concentration: float | None = None
    """Workers form groups that share a reliability: one group near 0, and a group each as it grows."""

    copiers: Copiers | None = None

    def __post_init__(self) -> None:
        if [self.reliability, self.beta, self.spammer_hammer].count(None) < 2:
            raise InvalidInput("crowd", "give only one of reliability, beta and spammer_hammer")
        mean = self.mean_reliability
        lowest, highest = map(float, covariance_range(np.array(mean)))
        if not lowest - 1e-12 <= self.pair_covariance <= highest + 1e-12:
            raise InvalidInput(
                "crowd.pair_covariance", f"at mean reliability {mean:g} it lies from {lowest:g} to {highest:g}"
            )

    @property
    def mean_reliability(self) -> float:
        """Of the workers who do not copy."""
        if self.beta:
            return self.beta[0] / sum(self.beta)
        if mix := self.spammer_hammer:
            return mix.hammers * mix.hammer_reliability + (1 - mix.hammers) * mix.spammer_reliability
        return DEFAULT_RELIABILITY if self.reliability is None else self.reliability

    @property
    def reliability_variance(self) -> float:
        mean = self.mean_reliability
        if self.beta:
            return mean * (1 - mean) / (sum(self.beta) + 1)
        if mix := self.spammer_hammer:
            return mix.hammers * (1 - mix.hammers) * (mix.hammer_reliability - mix.spammer_reliability) ** 2
        return 0.0

    @property
    def has_common_sources(self) -> bool:
        """Sources that are all equally reliable tie nobody together."""
        return self.source_concentration is not None and self.reliability_variance > 0

    @property
    def is_independent(self) -> bool:
        return not (self.pair_covariance or self.has_common_sources or (self.copiers and self.copiers.share))

    def is_at_chance(self, n_classes: int) -> bool:
        """Whether the average worker is right no more often than a random guess."""
        return self.averaged().mean_reliability <= 1 / n_classes + 1e-12

    def averaged(self) -> "Crowd":
        """Independent workers who are right as often as these, copiers included."""
        reliability = self.mean_reliability
        if self.copiers:
            reliability += self.copiers.share * (self.copiers.reliability - reliability)
        return Crowd(reliability, missing=self.missing)

    def tasks_per_column(self, max_reoffers: int) -> float:
        """How many workers are paid for one column of one item, on average, when skipped tasks are offered again."""
        return sum(self.missing**reoffers for reoffers in range(max_reoffers + 1))

    def reoffered(self, max_reoffers: int) -> "Crowd":
        """The crowd as the decoder sees it. An answer from a stand-in is independent of the partner's."""
        return replace(
            self,
            missing=self.missing ** (max_reoffers + 1),
            pair_covariance=self.pair_covariance / self.tasks_per_column(max_reoffers) ** 2,
        )

    def draw_reliabilities(self, rng: np.random.Generator, n: int) -> Floats:
        """Those of `n` independent workers."""
        if self.beta:
            return rng.beta(*self.beta, size=n)
        if mix := self.spammer_hammer:
            return np.where(rng.random(n) < mix.hammers, mix.hammer_reliability, mix.spammer_reliability)
        return np.full(n, self.mean_reliability)
