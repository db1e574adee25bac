"""Why answers that agree prove less than they seem to: people share their mistakes.

A share of the items are torn between two classes. Of the people who read such an item with care, a quarter, a half or
three quarters see the first class and the rest the second. The share is learned, and is zero unless answers show it.

No answer shows the items on which the whole crowd is wrong. One assumption stands in for them: where mistakes are
shared, the true class is like one more careful reading. It falls on each side of a torn item as often as the readers
do, and on a class's look-alikes as often as the crowd picks them beyond what carelessness explains.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.confusion import MOST_CLASSES
from crowdcode.core.decoding.labels import are_best
from crowdcode.core.decoding.probability import log_total, logit, row_max, row_sum, softmax
from crowdcode.core.decoding.reading import Reading

_LEANINGS = (0.25, 0.5, 0.75)
_SHARES = np.geomspace(0.005, 0.6, 32)
_SHARPENINGS = (1, 1.02, 1.04, 1.07, 1.11, 1.16, 1.22, 1.3, 1.4, 1.5)
_RESCALINGS = (1, 0.99, 1.01, 0.98, 1.02, 0.96, 1.04, 0.93, 1.08)
_FEWEST_LAPSES = 0.1
_PROOF = 3.0
"""The gain in log-likelihood that shows torn items."""


@dataclass(frozen=True)
class Ambiguity:
    torn: float
    sharpening: float
    """Workers are measured on all items. On the clear ones they tell the classes apart this many times as well."""

    look_alikes: Floats
    """The chance of each true class (columns) for an item that the crowd's direct labels put in another (rows)."""

    @classmethod
    def none(cls) -> Self:
        return cls(0.0, 1.0, np.zeros((0, 0)))

    @classmethod
    def learn(cls, readings: Sequence[Reading], shares: Floats) -> Self:
        """The most likely share of torn items, and sharpening."""
        likelihoods = [(reading, reading.likelihood()) for reading in readings]
        best, best_evidence = (0.0, 1.0), -np.inf
        for sharpening in _SHARPENINGS if readings else ():
            cases = [_Cases(reading, _sharpen(likelihood, shares, sharpening)) for reading, likelihood in likelihoods]
            ratio = np.exp(np.concatenate([case.log_ratio for case in cases]).clip(max=200))
            evidence = sum(case.clear.sum() for case in cases) + np.log1p(np.outer(_SHARES, ratio - 1)).sum(axis=1)
            if evidence.max() <= best_evidence:
                break
            best, best_evidence = (float(_SHARES[evidence.argmax()]), sharpening), evidence.max()

        # Workers who are a little overrated must not pass for torn items, so a crowd without any may be rescaled too.
        for sharpening in _RESCALINGS:
            clear = (_if_clear(reading, _sharpen(each, shares, sharpening)) for reading, each in likelihoods)
            if sum(items.sum() for items in clear) + _PROOF > best_evidence:
                return cls.none()
        return cls(*best, _look_alikes(readings))

    def posterior(self, reading: Reading, shares: Floats) -> Floats:
        """The reading's posterior, with the doubt that shared mistakes add. The likeliest class stays the same."""
        if not self.torn:
            return reading.posterior
        page, best = reading.page, are_best(reading.scores)
        cases = _Cases(reading, _sharpen(reading.likelihood(), shares, self.sharpening))
        if_clear = reading.posterior
        if len(self.look_alikes):
            labelled = np.bincount(page.item, page.direct, page.n_items) > 0
            astray = (if_clear * labelled[:, None]) @ self.look_alikes
            if_clear = if_clear * (1 - labelled[:, None] * row_sum(self.look_alikes)) + astray
        torn = expit(cases.log_ratio + logit(np.array(self.torn)))[:, None]
        posterior = (1 - torn) * if_clear + torn * cases.posterior_if_torn()
        ceiling = posterior.mean(axis=1, keepdims=True, where=best)
        posterior = np.where(best, ceiling, np.minimum(posterior, ceiling))
        return np.where(cases.known[:, None], reading.posterior, posterior / row_sum(posterior)[:, None])


def _sharpen(likelihood: Floats, shares: Floats, sharpening: float) -> Floats:
    """Stretch each statement's likelihoods, and leave its overall probability as it is."""
    overall = (likelihood @ shares.astype(np.float32))[:, None]
    sharp = np.maximum(sharpening * likelihood - (sharpening - 1) * overall, _FEWEST_LAPSES * likelihood)
    sharp /= (sharp @ shares.astype(np.float32))[:, None]
    return np.asarray(sharp)


def _if_clear(reading: Reading, likelihood: Floats) -> Floats:
    return log_total(reading.log_prior + reading.page.sum_by_item(np.log(likelihood)))


def _look_alikes(readings: Sequence[Reading]) -> Floats:
    n_classes = readings[0].page.n_classes
    if n_classes > MOST_CLASSES or not any(reading.page.direct.any() for reading in readings):
        return np.zeros((0, 0))
    counts = np.zeros((n_classes, n_classes))
    for reading in readings:
        page = reading.page
        counts += reading.posterior.T @ page.by_key(page.value * page.direct, n_classes, page.direct * 1.0)
    wrong = counts * (1 - np.eye(n_classes))
    careless = wrong.sum(axis=1, keepdims=True) / (n_classes - 1)
    beyond_noise = wrong - careless - np.sqrt(wrong)
    return np.asarray(beyond_noise.clip(min=0) / (counts.sum(axis=1, keepdims=True) + 1))


class _Cases:
    """Each item's log-likelihood if it is clear, and if it is torn between its likeliest class and each other one."""

    def __init__(self, reading: Reading, likelihood: Floats) -> None:
        page = reading.page
        self._reading = reading
        self._items, self._first = np.arange(page.n_items), reading.scores.argmax(axis=1)
        self.clear = _if_clear(reading, likelihood)

        prior = np.exp(reading.log_prior)
        of_first = prior[self._items, self._first, None]
        of_pair = prior * of_first * (1 / (1 - of_first + 1e-9) + 1 / (1 - prior + 1e-9)) / len(_LEANINGS)
        of_pair[self._items, self._first] = 0
        log_pair = np.log(of_pair + 1e-300) - self.clear[:, None]
        under_first = likelihood[np.arange(len(page.row)), self._first[page.item], None]
        pairs = [
            log_pair + page.sum_by_item(np.log(leaning * under_first + (1 - leaning) * likelihood))
            for leaning in _LEANINGS
        ]
        # Pairs without the likeliest class matter only while little is known, when they are as likely as ever.
        elsewhere = np.log(np.maximum(1 - 2 * row_max(reading.posterior), 1e-300))
        self._cases = np.column_stack([*pairs, elsewhere])
        self.known = of_first[:, 0] >= 1 - 1e-12
        self.log_ratio = np.where(self.known, 0, log_total(self._cases))

    def posterior_if_torn(self) -> Floats:
        cases = softmax(self._cases)
        pairs = cases[:, :-1].reshape(len(cases), len(_LEANINGS), -1)
        to_first = np.maximum(_LEANINGS, 0.5)
        posterior = (1 - to_first) @ pairs + cases[:, -1:] * self._reading.posterior
        posterior[self._items, self._first] += pairs.sum(axis=2) @ to_first
        return np.asarray(posterior)
