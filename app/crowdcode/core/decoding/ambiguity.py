"""Why answers that agree prove less than they seem to: people share their mistakes.

A share of the items are ambiguous between two classes. Of the people who read such an item with care, a quarter, a
half or three quarters see the first class and the rest the second. The share is the upper quartile of its posterior,
so a job that has too few answers to rule such items out allows for them.

The true class of such an item is taken to be the one that most of three more careful readers would see.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from crowdcode.core.arrays import Floats, Ints
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.labels import NO_LABEL, are_best
from crowdcode.core.decoding.probability import log_total, row_max, row_sum, softmax, top_columns

_LEANINGS = np.array([0.25, 0.5, 0.75])
_SHARES = np.append(0, np.geomspace(0.005, 0.6, 32))
_SHARE_PRIOR = np.where(_SHARES, 0.8 * _SHARES**0.8 / (_SHARES**0.8).sum(), 0.2)
_SHARPENINGS = np.array([0.94, 0.98, 1, 1.025, 1.05, 1.09, 1.15, 1.25, 1.4, 1.7, 2.2])
_SHARPENING_SPREAD = 0.2
_FEWEST_LAPSES = 0.1
_CANDIDATES = 6
_CAUTION = 0.75


def majority_of_three(chance: Floats) -> Floats:
    return 3 * chance**2 - 2 * chance**3


_TO_FIRST = np.maximum(majority_of_three(_LEANINGS), 0.5)
_AGAINST_LEANING = majority_of_three(np.minimum(_LEANINGS, 1 - _LEANINGS))


class Allowance(NamedTuple):
    """For each item of a block, once ambiguous items are allowed for."""

    posterior: Floats
    reducible: Floats
    second: Ints | int


@dataclass(frozen=True)
class Ambiguity:
    share: float = 0.0
    sharpening: float = 1.0
    """Workers are measured on all items. On the clear ones they tell the classes apart this many times as well."""

    is_proven: bool = False
    """Whether the answers rule out a crowd that shares no mistakes."""

    @classmethod
    def learn(cls, inferences: Iterable[Inference]) -> Self:
        # Workers who are a little overrated must not pass for ambiguous items, so every share gets its best sharpening.
        evidence = np.tile(-0.5 * (np.log(_SHARPENINGS) / _SHARPENING_SPREAD) ** 2, (len(_SHARES), 1))
        for candidates in map(_Candidates, inferences):
            for column, sharpening in enumerate(_SHARPENINGS):
                clear, log_ratio = _log_likelihoods(candidates, sharpening)
                excess = np.expm1(log_ratio.clip(max=60))
                evidence[:, column] += clear.sum() + np.log1p(np.outer(_SHARES, excess)).sum(axis=1)
        posterior = softmax((evidence.max(axis=1) + np.log(_SHARE_PRIOR))[None])[0]
        if not (share := float(_SHARES[np.searchsorted(posterior.cumsum(), _CAUTION)])):
            return cls()
        sharpening = float(_SHARPENINGS[evidence[np.searchsorted(_SHARES, share)].argmax()])
        return cls(share, sharpening, bool(posterior[0] < 0.05))

    def allow_for(self, inference: Inference) -> Allowance:
        """The likeliest class stays the same."""
        if not self.share:
            return Allowance(inference.posterior, 1 - row_max(inference.posterior), NO_LABEL)
        candidates = _Candidates(inference)
        likelihood, best = candidates.sharpened(self.sharpening), are_best(inference.scores)
        # Pairs without the likeliest class matter only while little is known, when they are as likely as ever.
        without_first = np.log(np.maximum(1 - 2 * row_max(inference.posterior), 1e-300))
        with_first = candidates.pairs(likelihood, 0) - candidates.if_clear(likelihood)[:, None]
        cases = np.concatenate([with_first, without_first[:, None]], axis=1)
        if_ambiguous = log_total(cases)
        ambiguous = expit(if_ambiguous + logit(self.share)) * ~inference.is_gold
        cases = np.exp(cases - if_ambiguous[:, None])
        pairs, elsewhere = cases[:, :-1].reshape(len(cases), len(_LEANINGS), -1), cases[:, -1]
        split, by_leaning = (1 - _TO_FIRST) @ pairs, pairs.sum(axis=2)
        split[:, 0] = by_leaning @ _TO_FIRST
        posterior = (1 - ambiguous * (1 - elsewhere))[:, None] * inference.posterior
        posterior += candidates.spread(ambiguous[:, None] * split)
        ceiling = ((posterior * best).sum(axis=1) / best.sum(axis=1))[:, None]
        posterior = np.where(best, ceiling, np.minimum(posterior, ceiling))
        posterior /= row_sum(posterior)[:, None]

        # Answers may yet show that the job has no such items. If it has, they can only show which side each leans to.
        lasting = ambiguous * (by_leaning @ _AGAINST_LEANING)
        reducible = np.maximum(1 - row_max(posterior) - lasting * (1 if self.is_proven else ambiguous), 0)
        by_rival = (ambiguous[:, None] * pairs.sum(axis=1))[:, : candidates.classes.shape[1]]
        rival = candidates.classes[np.arange(len(by_rival)), by_rival.argmax(axis=1)]
        return Allowance(posterior, reducible, np.where(row_max(by_rival) > 0.5, rival, NO_LABEL))


class _Candidates:
    """A column for each of an item's likeliest classes, the first first, and one for all others if there are any."""

    def __init__(self, inference: Inference) -> None:
        self.inference, block = inference, inference.block
        self.has_others = block.n_classes > _CANDIDATES + 1
        self.classes = top_columns(inference.scores, _CANDIDATES if self.has_others else block.n_classes)
        prior, agrees = np.exp(inference.log_prior), block.agrees(self.classes)
        self._cells = np.arange(block.n_items)[:, None], self.classes
        self.prior: Floats = prior[self._cells]
        log_likelihood = agrees * inference.weight.astype(np.float32)[:, None]
        for correction in inference.corrections:
            rows = correction.table[correction.key[:, None], self.classes[block.item]]
            log_likelihood += correction.strength[:, None] * rows
        likelihood, mass = np.exp(log_likelihood), block.support(prior).clip(1e-9, 1 - 1e-9)
        if self.has_others:
            rest = np.maximum(1 - row_sum(self.prior), 1e-12)
            agreeing = (mass - row_sum(self.prior[block.item] * agrees)) / rest[block.item]
            self.prior = np.concatenate([self.prior, rest[:, None]], axis=1)
            of_others = 1 + np.expm1(inference.weight) * agreeing.clip(0.0, 1.0)
            likelihood = np.concatenate([likelihood, of_others[:, None]], axis=1)
        self._weights = self.prior[block.item].astype(np.float32)
        self._likelihood = (likelihood / row_sum(likelihood * self._weights)[:, None]).astype(np.float32)
        # Skill can take the place of lapses only as far as there are any, into this answer or into another.
        skill, lapse = inference.skill + 1e-9, inference.lapse
        room = np.minimum(lapse / mass, np.maximum(1 - skill - lapse, 0) / (1 - mass)) / skill
        self._sharpest = np.where(block.direct, np.inf, 1 + (1 - _FEWEST_LAPSES) * room).astype(np.float32)[:, None]

    def sharpened(self, sharpening: float) -> Floats:
        """Each statement's likelihoods are stretched, and its overall probability stays as it is."""
        factor = np.minimum(np.float32(sharpening), self._sharpest)
        likelihood = np.maximum(factor * self._likelihood + (1 - factor), np.float32(_FEWEST_LAPSES) * self._likelihood)
        return np.asarray(likelihood / row_sum(likelihood * self._weights)[:, None])

    def if_clear(self, likelihood: Floats) -> Floats:
        return log_total(np.log(self.prior + 1e-300) + self.by_item(likelihood)[:, 0])

    def pairs(self, likelihood: Floats, column: int) -> Floats:
        """The log-probability of each item being between this column and each later one, for one leaning after
        another."""
        prior = self.prior[:, column:]
        of_rival = 1 / (1 + 1e-9 - prior)
        if self.has_others:
            of_rival[:, -1] = 1
        of_pair = prior * (prior[:, :1] / len(_LEANINGS)) * (of_rival[:, :1] + of_rival)
        of_pair[:, 0] = 0
        mixed = self.by_item(likelihood[:, column:] @ _mixtures(prior.shape[1]), len(_LEANINGS))
        return np.asarray(np.log(of_pair + 1e-300)[:, None] + mixed).reshape(len(prior), -1)

    def by_item(self, likelihood: Floats, n_sets: int = 1) -> Floats:
        """The log-likelihood of each item's statements, by set of columns and column. The others may not pass for a
        class that fits every one."""
        total = self.inference.block.sum_by_item(np.log(likelihood)).reshape(len(self.prior), n_sets, -1)
        if self.has_others:
            np.minimum(total[..., -1], total[..., -2], out=total[..., -1])
        return total

    def spread(self, mass: Floats) -> Floats:
        """From these columns to one for each class."""
        if self.has_others:
            spread = self.inference.posterior + 1e-200
            spread[self._cells] = 0
            spread *= (mass[:, -1] / row_sum(spread))[:, None]
        else:
            spread = np.empty(mass.shape)
        spread[self._cells] = mass[:, : self.classes.shape[1]]
        return spread


@cache
def _mixtures(n_columns: int) -> Floats:
    """Turns each column into a mix of the first and itself, for one leaning after another."""
    each = np.eye(n_columns, dtype=np.float32)
    return np.hstack([leaning * each[:, :1] + (1 - leaning) * each for leaning in _LEANINGS.tolist()])


def _log_likelihoods(candidates: _Candidates, sharpening: float) -> tuple[Floats, Floats]:
    """Of each item if it is clear, and the log-ratio to that if it is ambiguous."""
    likelihood = candidates.sharpened(sharpening)
    pairs = [candidates.pairs(likelihood, column) for column in range(likelihood.shape[1] - 1)]
    if candidates.has_others:
        pairs.append(2 * np.log(candidates.prior[:, -1:]) + candidates.by_item(likelihood)[:, 0, -1:])
    clear = candidates.if_clear(likelihood)
    return clear, np.where(candidates.inference.is_gold, 0, log_total(np.hstack(pairs)) - clear)
