"""Common sources of information (Vempaty, Varshney and Varshney, section V-A), as a mixture of independent crowds.

Sources get weights by stick breaking and reliabilities from the crowd's distribution, and each worker draws a source.
Given the sources, the workers are independent, and their reliability is the sources' weighted mean: the item's
*level*. The error of N independent answers is a polynomial of degree N in the level, so a Gauss rule for the level's
distribution with N // 2 + 1 nodes averages it exactly.

Finding a Gauss rule from moments loses a few digits at every step, hence the long decimals.
"""

from decimal import Decimal, localcontext
from functools import lru_cache

import numpy as np

from crowdcode.core.arrays import Floats
from crowdcode.core.crowd import Crowd

MAX_LEVELS = 64
_DIGITS = 600
_NO_SPREAD_LEFT = Decimal("1e-24")


def reliability_levels(crowd: Crowd, n_answers: int) -> tuple[Floats, Floats]:
    """The reliabilities that an item's workers may share, and the probability of each."""
    if not crowd.has_common_sources:
        return np.array([crowd.mean_reliability]), np.ones(1)
    # A negative covariance has a kink at level 1/2, so no rule is exact for it and the finest one is used.
    n_levels = MAX_LEVELS if crowd.pair_covariance < 0 else n_answers // 2 + 1
    levels, vectors = np.linalg.eigh(_jacobi_matrix(crowd)[:n_levels, :n_levels])
    return levels.clip(0, 1), vectors[0] ** 2


@lru_cache(maxsize=16)
def _jacobi_matrix(crowd: Crowd) -> Floats:
    """The recurrence of the level's orthogonal polynomials, by Chebyshev's algorithm."""
    with localcontext(prec=_DIGITS):
        current = _level_moments(crowd, 2 * MAX_LEVELS + 1)
        previous = [Decimal(0)] * len(current)
        centres, spreads = [current[1]], [Decimal(0)]
        while len(centres) < MAX_LEVELS:
            following = [
                current[n + 2] - centres[-1] * current[n + 1] - spreads[-1] * previous[n + 2]
                for n in range(len(current) - 2)
            ]
            if following[0] < _NO_SPREAD_LEFT * current[0]:
                break
            spreads.append(following[0] / current[0])
            centres.append(following[1] / following[0] - current[1] / current[0])
            previous, current = current, following
    beside = np.sqrt(np.array(spreads[1:], dtype=float))
    matrix: Floats = np.diag(np.array(centres, dtype=float)) + np.diag(beside, 1) + np.diag(beside, -1)
    return matrix


def _level_moments(crowd: Crowd, count: int) -> list[Decimal]:
    """The n-th moment is the chance that n workers all guess right, summed over the size of the first one's group."""
    concentration = Decimal(crowd.source_concentration or 0)
    of_source = _source_moments(crowd, count)
    moments = [Decimal(1)]
    for n in range(1, count):
        total, at_least = Decimal(0), Decimal(1)
        for size in range(1, n):
            exactly = at_least * concentration / (concentration + n - size)
            total += exactly * of_source[size] * moments[n - size]
            at_least -= exactly
        moments.append(total + at_least * of_source[n])
    return moments


def _source_moments(crowd: Crowd, count: int) -> list[Decimal]:
    moments = [Decimal(1)]
    for n in range(1, count):
        if crowd.beta:
            right, wrong = map(Decimal, crowd.beta)
            moments.append(moments[-1] * (right + n - 1) / (right + wrong + n - 1))
        elif mix := crowd.spammer_hammer:
            hammer, spammer = Decimal(mix.hammer_reliability) ** n, Decimal(mix.spammer_reliability) ** n
            moments.append(spammer + Decimal(mix.hammers) * (hammer - spammer))
    return moments
