"""The share of some answers that are right, when the truth itself is known only in probability.

If a share `a` of them is right, an answer has likelihood a * odds + (1 - a), with `odds` as in `Evidence.log_odds`.
The posterior of `a` is taken on a grid, so an interval widens by itself where the other answers leave the truth open.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from crowdcode.core.arrays import Floats, Ints

# Equal steps in the arcsine, which is finest near 0 and 1, and makes equal weights Jeffreys's prior.
_EDGES = np.sin(np.linspace(0, np.pi / 2, 201)) ** 2
_GRID = (_EDGES[:-1] + _EDGES[1:]) / 2

# Answers of nearly the same odds are counted together, so that the grid costs nothing per answer.
_LOG_ODDS_STEP = 0.125
_WIDEST_LOG_ODDS = 12
_ODDS = np.exp(np.arange(-_WIDEST_LOG_ODDS, _WIDEST_LOG_ODDS + _LOG_ODDS_STEP, _LOG_ODDS_STEP))
_LOG_LIKELIHOOD = np.log1p(np.outer(_ODDS - 1, _GRID))

_PRIOR_ANSWERS = 2
_GROUPS_AT_ONCE = 10_000


class Accuracy(NamedTuple):
    """For each group of answers. NaN for an empty one."""

    mean: Floats
    low: Floats
    high: Floats


def overall_accuracy(log_odds: Floats) -> float:
    return float(accuracy_by(np.zeros(len(log_odds), dtype=np.int64), 1, log_odds).mean[0])


def accuracy_by(group: Ints, n_groups: int, log_odds: Floats, usual: float = 0.5) -> Accuracy:
    """With 95% intervals. A group of few answers leans towards the `usual` accuracy."""
    step = np.rint((log_odds.clip(-_WIDEST_LOG_ODDS, _WIDEST_LOG_ODDS) + _WIDEST_LOG_ODDS) / _LOG_ODDS_STEP)
    counts = coo_array((np.ones(len(group)), (group, step.astype(np.int64))), shape=(n_groups, len(_ODDS))).tocsr()
    log_prior = _PRIOR_ANSWERS * (usual * np.log(_GRID) + (1 - usual) * np.log1p(-_GRID))
    found = np.empty((3, n_groups))
    for first in range(0, n_groups, _GROUPS_AT_ONCE):
        part = slice(first, first + _GROUPS_AT_ONCE)
        log_posterior = counts[part] @ _LOG_LIKELIHOOD + log_prior
        posterior = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
        below = posterior.cumsum(axis=1)
        low, high = (below < 0.025).sum(axis=1), (below < 0.975).sum(axis=1) + 1
        found[:, part] = posterior @ _GRID, _EDGES[low], _EDGES[high]
    found[:, np.bincount(group, minlength=n_groups) == 0] = np.nan
    return Accuracy(*found)
