"""The alternative to a code: ask independent workers "which class is it?", and take the most common answer."""

import bisect
import math
from typing import NamedTuple

import numpy as np

MAX_LABELS_PER_ITEM = 200


class DirectVote(NamedTuple):
    n_labels: int
    error: float


def smallest_vote(n_classes: int, reliability: float, target: float) -> DirectVote:
    """The fewest labels that meet the target, or else the best of at most `MAX_LABELS_PER_ITEM`."""

    def is_enough(n_labels: int) -> bool:
        return plurality_error(n_classes, reliability, n_labels) <= target * (1 + 1e-12)

    most = 1
    while reliability > 1 / n_classes and most < MAX_LABELS_PER_ITEM and not is_enough(most):
        most = min(2 * most, MAX_LABELS_PER_ITEM)
    n_labels = bisect.bisect_left(range(most), True, lo=most // 2 + 1, key=is_enough)
    return DirectVote(n_labels, plurality_error(n_classes, reliability, n_labels))


def plurality_error(n_classes: int, reliability: float, n_labels: int) -> float:
    """Exact, with ties broken at random."""
    return sum(
        math.comb(n_labels, right)
        * reliability**right
        * (1 - reliability) ** (n_labels - right)
        * _outvoted(right, n_labels - right, n_classes - 1)
        for right in range(n_labels // 2 + 1)
    )


def _outvoted(right: int, wrong: int, n_rivals: int) -> float:
    """The chance that `right` votes lose to `wrong` ones that fall uniformly on the rivals.

    The rivals' votes are independent Poisson counts, given their sum. With j of them tied, the true class wins with
    chance 1 / (j + 1), the integral of z^j over [0, 1]. So a win is the integral of a convolution power of the Poisson
    distribution cut off at `right`, with its last term weighted by z.
    """
    if right * n_rivals < wrong:
        return 1.0
    rate = wrong / n_rivals
    nodes, weights = np.polynomial.legendre.leggauss(min(n_rivals, wrong // right) // 2 + 1)
    counts = np.tile([_poisson(count, rate) for count in range(right + 1)], (len(nodes), 1))
    counts[:, -1] *= (nodes + 1) / 2
    length = 4 * wrong + 64
    totals = np.fft.irfft(np.fft.rfft(counts, length) ** n_rivals, length)
    return 1 - float(weights @ totals[:, wrong]) / 2 / _poisson(wrong, wrong)


def _poisson(count: int, rate: float) -> float:
    return math.exp(count * math.log(rate) - rate - math.lgamma(count + 1))
