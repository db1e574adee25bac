"""Chernoff bounds on the chance that a rival class fits the answers at least as well as the true one.

The rival's *lead* is flips minus agreements over the columns where the two rows differ. For any *tilt* t >= 0,
P(lead >= 0) <= E[exp(t lead)]. These bounds are Proposition 2, guide the simulation to rare errors, and score codes.
"""

import numpy as np

from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.crowd import Crowd
from crowdcode.core.planning.model import AnswerModel, Situations, partners

TILTS = np.geomspace(0.03, 8, 16)


def tilted_weights(tilt: Floats | float, missing: float) -> tuple[Floats, Floats]:
    """E[exp(tilt lead)] of one answer that agrees with the true row, and of one that is flipped, unless missing."""
    return missing + (1 - missing) * np.exp(-tilt), missing + (1 - missing) * np.exp(tilt)


def column_factor(flips: Floats, tilt: Floats | float, missing: float) -> Floats:
    """What a column that tells the two classes apart multiplies their bound by."""
    agreed, flipped = tilted_weights(tilt, missing)
    return agreed + flips * (flipped - agreed)


def rival_bounds(model: AnswerModel, situations: Situations) -> tuple[Floats, Floats]:
    """The log of the best bound among `TILTS`, and its tilt, by situation and rival. No class rivals itself."""
    flips, missing = model.flips(situations), model.crowd.missing
    covariances = model.flip_covariances(situations) if model.is_paired else None
    signs = np.hstack([model.signs, np.multiply(*partners(model.signs))]) if model.is_paired else model.signs
    own_signs = signs[situations.truth]
    best = np.zeros((len(flips), model.n_classes), np.float32)
    best_tilts = np.zeros_like(best)
    for tilt in TILTS:
        factors = column_factor(flips, tilt, missing)
        terms = np.log(factors)
        if covariances is not None:
            agreed, flipped = tilted_weights(tilt, missing)
            jointly = np.log1p(covariances * (flipped - agreed) ** 2 / np.multiply(*partners(factors))) / 2
            # A pair's term counts where both columns differ: (first + second - exactly one of them) / 2.
            for half in partners(terms):
                half += jointly
            terms = np.hstack([terms, -jointly])
        terms = terms.astype(np.float32) / 2
        bounds = terms.sum(axis=1, keepdims=True) - (terms * own_signs) @ signs.T
        best_tilts[bounds < best] = tilt
        np.minimum(best, bounds, out=best)
    best[np.arange(len(flips)), situations.truth] = -np.inf
    return best, best_tilts


def chernoff_bound(code: Bools, crowd: Crowd, shares: Floats | None = None) -> float:
    """Proposition 2, for independent workers of the crowd's mean reliability. It may exceed 1."""
    model = AnswerModel(code, crowd.averaged(), shares)
    situations = model.situations()
    # A column enters only through its chance of a flip, and few of those are distinct.
    flips = model.flips(situations)
    values = np.unique(flips)
    counts = np.stack(
        [(code != row).astype(float) @ (own[:, None] == values) for row, own in zip(code, flips, strict=True)]
    )
    low, high = np.zeros((*counts.shape[:2], 1)), np.full((*counts.shape[:2], 1), 32.0)
    for _ in range(26):
        tilts = (low + high) / 2
        factors = column_factor(values, tilts, crowd.missing)
        slopes = counts * (values * np.exp(tilts) - (1 - values) * np.exp(-tilts)) / factors
        rising = slopes.sum(axis=2, keepdims=True) > 0
        low, high = np.where(rising, low, tilts), np.where(rising, tilts, high)
    bounds = np.exp(np.sum(counts * np.log(column_factor(values, low, crowd.missing)), axis=2))
    np.fill_diagonal(bounds, 0)
    return float(situations.probability @ bounds.sum(axis=1))
