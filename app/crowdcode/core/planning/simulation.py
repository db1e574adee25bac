"""The error of minimum-Hamming decoding by simulation, for codes too varied to enumerate.

Common errors are simply counted. Rare ones are found by importance sampling: a situation and a rival class are drawn
in proportion to their Chernoff bound, and the answers from the distribution tilted towards that rival. An item then
weighs (sum of all the bounds) / (sum over its rivals of exp(tilt x lead)), which keeps the mean unbiased and, for an
item decoded wrongly, is at most the sum of the bounds.
"""

import math
from typing import NamedTuple

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.planning.chernoff import TILTS, rival_bounds, tilted_weights
from crowdcode.core.planning.model import AnswerModel, Situations, partners

_BATCH_CELLS = 60_000
_MIN_ITEMS = 1_000
_MAX_BOUNDS = 4_000_000
"""The most numbers that a table by situation holds. Past it, the rare-error sampler works on a sample of situations."""

_NEGLIGIBLE = 1e-15
"""Smaller errors are not worth much precision."""

_USUAL_WORK = 1e5
"""Per 1 / precision^2, in the units of `_work_per_item`: under a second at a precision of 1.2%."""


class Estimate(NamedTuple):
    mean: float
    standard_error: float


def simulate_error(model: AnswerModel, precision: float, rng: np.random.Generator) -> Estimate:
    """Simulate items until the standard error is `precision` times the error."""
    common = _CommonErrors(model, rng)
    pilot = common.losses(_MIN_ITEMS).mean()
    # In items of plain simulation. A tilted item costs about three, and about five are needed per 1 / precision^2.
    counting = (1 - pilot) / max(pilot, 1e-9) / precision**2
    tilting = 15 / precision**2 + len(TILTS) * _n_tabled_situations(model)
    if pilot * _MIN_ITEMS >= 5 and counting <= tilting:
        return _average(common, model, precision)
    rare = _RareErrors(model, rng)
    mean, standard_error = _average(rare, model, precision if rare.total_bound > _NEGLIGIBLE else max(precision, 0.1))
    return Estimate(rare.total_bound * mean, rare.total_bound * math.hypot(standard_error, mean * rare.table_noise))


class _CommonErrors:
    def __init__(self, model: AnswerModel, rng: np.random.Generator) -> None:
        self._model, self._rng = model, rng

    def losses(self, n_items: int) -> Floats:
        situations = self._model.draw_situations(self._rng, n_items)
        return _losses(_draw_leads(self._model, situations, self._rng))


class _RareErrors:
    """Its losses are in units of `total_bound`."""

    def __init__(self, model: AnswerModel, rng: np.random.Generator) -> None:
        self._model, self._rng = model, rng
        n_tabled = _n_tabled_situations(model)
        self._situations = model.situations(rng.choice(model.n_situations, n_tabled, replace=False))
        log_bounds, self._tilts = rival_bounds(model, self._situations)
        log_bounds[self._situations.probability == 0] = -np.inf
        largest = max(float(log_bounds.max()), -1e30)
        bounds = np.exp(log_bounds - largest, dtype=float) * self._situations.probability[:, None]
        self._cumulative = np.cumsum(bounds)
        self.total_bound = math.exp(largest) * float(self._cumulative[-1]) * model.n_situations / n_tabled
        by_situation = bounds.sum(axis=1) / max(self._cumulative[-1], 1e-300)
        self.table_noise = float(by_situation.std()) * math.sqrt(n_tabled * (1 - n_tabled / model.n_situations))
        """The relative standard error that comes of sampling the situations."""

    def losses(self, n_items: int) -> Floats:
        model = self._model
        drawn = np.searchsorted(self._cumulative, self._rng.random(n_items) * self._cumulative[-1])
        rows, rivals = np.divmod(drawn, model.n_classes)
        situations = self._situations.take(rows)
        differing = model.code[situations.truth] != model.code[rivals]
        leads = _draw_leads(model, situations, self._rng, _Tilt(self._tilts[rows, rivals, None], differing))
        losses = _losses(leads)
        wrong = np.flatnonzero(losses)
        exponents = (self._tilts[rows[wrong]] * leads[wrong]).clip(-60, 60)
        exponents[np.arange(len(wrong)), situations.truth[wrong]] = -np.inf
        losses[wrong] /= np.exp(exponents).sum(axis=1)
        return losses


class _Tilt(NamedTuple):
    strength: Floats
    columns: Bools

    def spread(self, value: Floats) -> Floats:
        """Each item's value on its tilted columns, and 1 on the others."""
        return self.columns * (value - 1) + 1


def _average(sampler: _CommonErrors | _RareErrors, model: AnswerModel, precision: float) -> Estimate:
    batch = max(200, min(_BATCH_CELLS // max(model.n_classes, model.n_answers), round(2 / precision**2)))
    n_items, total, squares = 0, 0.0, 0.0
    while True:
        losses = sampler.losses(batch)
        n_items, total, squares = n_items + batch, total + float(losses.sum()), squares + float(losses @ losses)
        mean = total / n_items
        standard_error = math.sqrt(max(squares / n_items - mean**2, 0) / n_items)
        # A costly simulation settles for half the precision, and in the end for what it has. Its interval says so.
        spent = n_items * _work_per_item(model) * precision**2 / _USUAL_WORK
        if n_items >= _MIN_ITEMS and (standard_error <= precision * mean * (2 if spent > 1 else 1) or spent > 30):
            return Estimate(mean, standard_error)


def _work_per_item(model: AnswerModel) -> float:
    """Roughly nanoseconds."""
    return 200 + 20 * model.n_answers + 5 * model.n_classes + model.code.size / 25


def _n_tabled_situations(model: AnswerModel) -> int:
    return min(model.n_situations, max(model.n_classes, _MAX_BOUNDS // max(model.n_classes, 4 * model.n_answers)))


def _draw_leads(
    model: AnswerModel, situations: Situations, rng: np.random.Generator, tilt: _Tilt | None = None
) -> Floats:
    """By how many answers each class is nearer than the true one, by item and class."""
    missing = model.crowd.missing
    agreed, flipped = tilted_weights(tilt.strength.astype(float) if tilt else 0.0, missing)
    flips = _draw_flips(model, situations, rng, tilt.spread((flipped / agreed).astype(np.float32)) if tilt else None)
    agreements = np.float32(0.5) - flips
    if missing:
        weights = tilt.spread(np.where(flips, flipped, agreed)) if tilt else 1.0
        agreements *= rng.random(flips.shape, np.float32) * weights >= missing
    scores = (agreements * model.signs[situations.truth]) @ model.signs.T
    scores -= agreements.sum(axis=1, keepdims=True)
    return scores


def _draw_flips(model: AnswerModel, situations: Situations, rng: np.random.Generator, odds: Floats | None) -> Bools:
    """By item and column. Each flip makes an outcome `odds` times as likely as it is in the model."""
    chances: Floats = model.flips(situations).astype(np.float32)
    if odds is not None:
        raised = chances * odds
        chances = raised / (raised + (1 - chances))
    flips = rng.random(chances.shape, np.float32) < chances
    if model.is_paired:
        joint = model.pair_flips(situations)
        if odds is not None:
            first, second = partners(odds)
            joint[2:] *= first
            joint[1::2] *= second
        cumulative = joint.cumsum(axis=0)
        outcome: Ints = np.sum(cumulative[:3] <= rng.random(joint.shape[1:]) * cumulative[3], axis=0)
        paired = 2 * outcome.shape[1]
        flips[:, 0:paired:2], flips[:, 1:paired:2] = np.divmod(outcome, 2)
    return flips


def _losses(leads: Floats) -> Floats:
    """The chance of a wrong label. The true class's own lead is 0, and a tie is broken at random."""
    beaten, tied = (np.einsum("ij->i", rivals, dtype=np.int16) for rivals in (leads > 0, leads == 0))
    return np.where(beaten > 0, 1.0, 1 - 1 / tied.astype(float))
