"""Why answers that agree prove less than they seem to: people share their mistakes.

A share of the items are torn between two classes. Of the people who read such an item with care, a quarter, a half or
three quarters see the first class and the rest the second, and the true class is like one more such reading. However
many answers a torn item gets, its doubt stays. The share is learned, and is zero unless the answers show it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.labels import are_best
from crowdcode.core.decoding.probability import log_total, logit, row_max, softmax
from crowdcode.core.decoding.reading import Reading

_LEANINGS = (0.25, 0.5, 0.75)
_SHARES = np.geomspace(0.005, 0.6, 24)
_SHARPENINGS = (1, 1.05, 1.1, 1.17, 1.25, 1.35, 1.5)
_FEWEST_LAPSES = 0.1
_PROOF = 4.0
"""The gain in log-likelihood that shows torn items; an independent crowd reaches it in under 1% of jobs."""


@dataclass(frozen=True)
class Ambiguity:
    torn: float
    sharpening: float
    """Skills are measured on all items. On the clear ones they are this many times as high."""

    @classmethod
    def none(cls) -> Self:
        return cls(0.0, 1.0)

    @classmethod
    def learn(cls, readings: Sequence[Reading]) -> Self:
        """The most likely share and sharpening."""
        best, best_evidence, without = cls.none(), -np.inf, -np.inf
        for sharpening in _SHARPENINGS if readings else ():
            cases = [_Cases(reading, sharpening) for reading in readings]
            clear = sum(float(case.clear.sum()) for case in cases)
            ratio = np.exp(np.concatenate([case.log_ratio for case in cases]).clip(max=200))
            evidence = clear + np.log1p(np.outer(_SHARES, ratio - 1)).sum(axis=1)
            without = max(without, clear)
            if evidence.max() <= best_evidence:
                break
            best, best_evidence = cls(float(_SHARES[evidence.argmax()]), sharpening), evidence.max()
        return best if best_evidence > without + _PROOF else cls.none()

    def posterior(self, reading: Reading) -> Floats:
        """The reading's posterior, with the doubt that torn items add. The likeliest class stays the same."""
        if not self.torn:
            return reading.posterior
        cases = _Cases(reading, self.sharpening)
        torn = expit(cases.log_ratio + logit(np.array(self.torn)))[:, None]
        posterior = (1 - torn) * reading.posterior + torn * cases.posterior_if_torn()
        best = are_best(reading.scores)
        among_tied = posterior.mean(axis=1, keepdims=True, where=best)
        return np.where(best, among_tied, posterior)


class _Cases:
    """Each item's log-likelihood if it is clear, and if it is torn between its likeliest class and each other one."""

    def __init__(self, reading: Reading, sharpening: float) -> None:
        page = reading.page
        self._reading = reading
        self._items, self._first = np.arange(page.n_items), reading.scores.argmax(axis=1)
        skill = np.minimum(reading.skill * sharpening, 1 - _FEWEST_LAPSES * (1 - reading.skill))
        fewer_lapses = (1 - skill) / (1 - reading.skill)
        more_hits = (skill + reading.lapse * fewer_lapses) / (reading.skill + reading.lapse)
        likelihood = reading.likelihood()
        likelihood *= np.where(page.agrees(), *np.array([more_hits, fewer_lapses], np.float32)[:, :, None])
        self.clear = log_total(reading.log_prior + page.sum_by_item(np.log(likelihood)))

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
        self._known = of_first >= 1 - 1e-12
        self.log_ratio = np.where(self._known[:, 0], 0, log_total(self._cases))

    def posterior_if_torn(self) -> Floats:
        cases = softmax(self._cases)
        pairs = cases[:, :-1].reshape(len(cases), len(_LEANINGS), -1)
        to_first = np.maximum(_LEANINGS, 0.5)
        posterior = (1 - to_first) @ pairs + cases[:, -1:] * self._reading.posterior
        posterior[self._items, self._first] += pairs.sum(axis=2) @ to_first
        return np.where(self._known, self._reading.posterior, posterior)
