"""Small pieces of probability that several parts of the engine share."""

import numpy as np
from scipy.special import gammaln

from crowdcode.core.arrays import Floats

POOLED = 1e6
"""A prior strength that leaves the counts no say."""

_STRENGTHS = 2.0 ** np.array([10, 8, 6, 5, 4, 3, 2, 1, 0, -1])


def softmax(scores: Floats) -> Floats:
    """Each row of log-probabilities, known up to a constant, as probabilities."""
    odds: Floats = np.exp(scores - row_max(scores)[:, None])
    odds /= row_sum(odds)[:, None]
    return odds


def log_total(scores: Floats) -> Floats:
    """The log of each row's total probability."""
    peak = row_max(scores)
    return np.asarray(peak + np.log(row_sum(np.exp(scores - peak[:, None]))))


def row_max(values: Floats) -> Floats:
    # numpy reduces short rows slowly, one at a time.
    return np.asarray((np.asfortranarray(values) if values.shape[1] < 32 else values).max(axis=1))


def row_sum(values: Floats) -> Floats:
    return values @ np.ones(values.shape[1], values.dtype)


def logit(chance: Floats) -> Floats:
    return np.asarray(np.log(chance) - np.log1p(-chance))


def prior_strength(counts: Floats, expected: Floats) -> float:
    """How many observations the `expected` shares are worth, beside each row of `counts`.

    This is what decides every amount of pooling: the Dirichlet strength under which the counts are most probable.
    Rows that differ from `expected` by no more than noise give POOLED.
    """
    seen = counts > 1e-3
    totals = counts.sum(axis=-1, where=seen)
    counts, shares, totals = counts[seen], np.broadcast_to(expected, seen.shape)[seen], totals[totals > 0]
    # A looser prior must gain this much over complete pooling, which it seldom does by luck.
    best, best_evidence = POOLED, float(counts @ np.log(shares)) + 2
    previous = -np.inf
    for strength in _STRENGTHS:
        evidence = (gammaln(counts + strength * shares) - gammaln(strength * shares)).sum()
        evidence += (gammaln(strength) - gammaln(totals + strength)).sum()
        if evidence < previous:
            break
        if evidence > best_evidence:
            best, best_evidence = float(strength), evidence
        previous = evidence
    return best


def pool(counts: Floats, expected: Floats, strength: float) -> Floats:
    """The shares of each row of `counts`, drawn toward those `expected`."""
    return np.asarray((counts + strength * expected) / (counts.sum(axis=-1, keepdims=True) + strength))
