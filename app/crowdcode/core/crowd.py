"""What is known of a crowd before it has answered anything.

A worker guesses the true class with a probability called her reliability, otherwise a uniformly random wrong one,
and answers her question for that guess.
"""

from dataclasses import dataclass

import numpy as np

from crowdcode.core.arrays import Floats
from crowdcode.core.errors import InvalidInput

DEFAULT_RELIABILITY = 0.7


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
        lowest, highest = -(min(mean, 1 - mean) ** 2), mean * (1 - mean)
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

    def draw_reliabilities(self, rng: np.random.Generator, n: int) -> Floats:
        """Those of `n` independent workers."""
        if self.beta:
            return rng.beta(*self.beta, size=n)
        if mix := self.spammer_hammer:
            return np.where(rng.random(n) < mix.hammers, mix.hammer_reliability, mix.spammer_reliability)
        return np.full(n, self.mean_reliability)
