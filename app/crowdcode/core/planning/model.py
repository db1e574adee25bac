"""How a crowd answers a code. Every error model is a case of this one.

An item is in a *situation*: its true class, the reliability that its workers share, and the guess of the source that
copiers follow. Given the situation, each answer is *flipped* (differs from the true class's row) independently,
except that partners' flips covary. Each answer then goes missing independently.
"""

from typing import NamedTuple

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.crowd import Copiers, Crowd, covariance_range
from crowdcode.core.planning.sources import reliability_levels


class Situations(NamedTuple):
    """Parallel arrays."""

    truth: Ints
    reliability: Floats
    copied: Ints
    probability: Floats

    def take(self, which: Ints) -> "Situations":
        return Situations(self.truth[which], self.reliability[which], self.copied[which], self.probability[which])


def equal_shares(n_classes: int) -> Floats:
    return np.full(n_classes, 1 / n_classes)


def partners(by_column: Floats) -> tuple[Floats, Floats]:
    """The first and the second of each pair of columns. An odd last column has no partner."""
    paired = by_column.shape[-1] // 2 * 2
    return by_column[..., 0:paired:2], by_column[..., 1:paired:2]


class AnswerModel:
    def __init__(self, code: Bools, crowd: Crowd, shares: Floats | None = None) -> None:
        self.code = code
        self.crowd = crowd
        self.n_classes: int = code.shape[0]
        self.n_answers: int = code.shape[1]
        self.is_paired = crowd.pair_covariance != 0 and self.n_answers > 1
        self.signs: Floats = np.where(code, np.float32(1), np.float32(-1))
        self._copiers = crowd.copiers or Copiers(share=0, reliability=1)
        self._levels, level_chances = reliability_levels(crowd, self.n_answers)
        # The source's guess is counted on from the true class, so its first value stands for a right guess.
        wrong = np.full(self.n_classes - 1, (1 - self._copiers.reliability) / (self.n_classes - 1))
        source_chances = np.append(self._copiers.reliability, wrong) if self._copiers.share else np.ones(1)
        self._chances = (equal_shares(self.n_classes) if shares is None else shares, level_chances, source_chances)
        self.n_situations = self.n_classes * len(level_chances) * len(source_chances)
        n_yes = code.sum(axis=0)
        other_side = np.where(code, self.n_classes - n_yes, n_yes) / (self.n_classes - 1)
        self._flip_if_wrong: Floats = (1 - self._copiers.share) * other_side

    def situations(self, numbers: Ints | None = None) -> Situations:
        """Those with the given numbers, or all of them, class by class."""
        numbers = np.arange(self.n_situations) if numbers is None else numbers
        return self._situations(*np.unravel_index(numbers, [len(chances) for chances in self._chances]))

    def draw_situations(self, rng: np.random.Generator, n: int) -> Situations:
        return self._situations(*(rng.choice(len(chances), size=n, p=chances) for chances in self._chances))

    def flips(self, situations: Situations) -> Floats:
        """The chance of a flip, by situation and column."""
        flips: Floats = (1 - situations.reliability[:, None]) * self._flip_if_wrong[situations.truth]
        if self._copiers.share:
            flips += self._copiers.share * (self.code[situations.copied] != self.code[situations.truth])
        return flips

    def flip_covariances(self, situations: Situations) -> Floats:
        """By situation and pair of columns.

        At every level of reliability, partners covary by the same fraction of the most that is possible there.
        """
        side = int(self.crowd.pair_covariance > 0)
        at_mean = covariance_range(np.array(self.crowd.mean_reliability))[side]
        fraction = self.crowd.pair_covariance / at_mean if at_mean else 0.0
        first, second = partners(self._flip_if_wrong[situations.truth])
        covariances: Floats = fraction * covariance_range(situations.reliability)[side][:, None] * first * second
        return covariances

    def pair_flips(self, situations: Situations) -> Floats:
        """The chances that neither, only the second, only the first and both flip, by situation and pair of columns."""
        first, second = partners(self.flips(situations))
        both = first * second + self.flip_covariances(situations)
        return np.stack([1 - first - second + both, second - both, first - both, both]).clip(min=0)

    def _situations(self, truth: Ints, level: Ints, source: Ints) -> Situations:
        shares, level_chances, source_chances = self._chances
        probability = shares[truth] * level_chances[level] * source_chances[source]
        return Situations(truth, self._levels[level], (truth + source) % self.n_classes, probability)
