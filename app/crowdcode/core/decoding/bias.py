"""Mistakes that the whole crowd makes alike. No answer shows them, but gold does.

The answers about an item point to the class that the crowd sees in it. On gold items the true class is known too, so
they give a table from the one to the other, which then corrects every item. It is used only if it predicts each gold
item, left out, clearly better than a `Recalibration` does.

Without that, an assumption stands in for the unseen mistakes of a crowd that is known to share some: a class
passes for its look-alike as often as people pick that, beyond what carelessness and chance explain.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Self

import numpy as np

from crowdcode.core.arrays import Floats, Ints
from crowdcode.core.decoding.ambiguity import Ambiguity
from crowdcode.core.decoding.confusion import MOST_CLASSES
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.probability import POOLED, PROOF, row_max

_STRENGTHS = (POOLED, 30, 10, 3)
_SCATTERS = (0.001, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.5, 0.7)
_ROUNDS = 3


@dataclass(frozen=True)
class Bias:
    table: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """For an item in which the crowd sees one class (rows), the chance of each true class. Empty if not learned."""

    scatter: float = 0.0
    """The chance that the true class is any at all, whatever the crowd sees."""

    is_measured: bool = False
    """By gold that is like the rest of the job. Any other bias adds doubt, and changes no label."""

    @classmethod
    def assumed(cls, ambiguity: Ambiguity, inferences: Sequence[Inference]) -> Self:
        return cls(_look_alikes(inferences)) if ambiguity.is_proven else cls()

    @classmethod
    def measured(cls, seen: Floats, truth: Ints, to_beat: float) -> Self | None:
        """`seen` is the posterior of each gold item from its answers alone. None unless a bias explains the gold
        clearly better than the log-likelihood `to_beat`."""
        best, best_evidence = None, to_beat + PROOF
        strengths = _STRENGTHS if seen.shape[1] <= MOST_CLASSES else _STRENGTHS[:1]
        for strength, scatter in product(strengths, _SCATTERS):
            counts, evidence = _count(seen, truth, strength, scatter)
            if evidence > best_evidence:
                best_evidence = evidence
                table = None if strength == POOLED else _table(counts, truth, strength, scatter)
                best = cls(scatter=scatter) if table is None else cls(table, is_measured=True)
        return best

    def widened(self, scatter: float) -> Self:
        return replace(self, scatter=1 - (1 - self.scatter) * (1 - scatter))

    def correct(self, seen: Floats, anything: Floats) -> Floats:
        """The posterior of the true classes. `anything` is that of an item of which nothing is known."""
        corrected = seen @ self.table if len(self.table) else seen
        return (1 - self.scatter) * corrected + self.scatter * anything if self.scatter else corrected


def scatter_of_misses(on_gold: Floats, truth: Ints, in_job: Floats) -> float:
    """What to add if more gold is missed than its posteriors expect, though too little to prove any one bias.

    The real error is taken to be a multiple of the estimate, with an exponential prior of mean 1. No multiple is below
    1, since gold is often easy.
    """
    n_missed, n_expected = np.count_nonzero(on_gold.argmax(axis=1) != truth), (1 - row_max(on_gold)).sum()
    doubt, most = 1 - row_max(in_job).mean(), 1 - 1 / in_job.shape[1]
    excess = doubt * ((1 + n_missed) / (1 + n_expected) - 1)
    return float(np.clip(excess / max(most - doubt, 1e-9), 0, 1))


def _look_alikes(inferences: Sequence[Inference]) -> Floats:
    n_classes, has_strays = inferences[0].block.n_classes, inferences[0].block.has_strays
    if n_classes > MOST_CLASSES or not any(inference.block.direct.any() for inference in inferences):
        return np.zeros((0, 0))
    counts = np.zeros((n_classes, n_classes))
    for inference in inferences:
        block = inference.block
        counts += block.sum_by_key(inference.posterior, block.value * block.direct, n_classes, block.direct * 1.0).T
    # Carelessness spreads over the listed classes, and seldom ends in "none of these".
    rivals = (1 - np.eye(n_classes)) * (np.arange(n_classes) < n_classes - has_strays)
    wrong, n_answers = counts * rivals, counts.sum(axis=1, keepdims=True) + 1
    careless = wrong.sum(axis=1, keepdims=True) / rivals.sum(axis=1, keepdims=True)
    # A label that most other classes get as often is some people's favourite, and no look-alike.
    n_listed = n_classes - has_strays
    by_favour = n_answers * np.sort((wrong / n_answers)[:n_listed], axis=0)[n_listed // 2]
    table = (wrong - np.maximum(careless, by_favour) - np.sqrt(wrong)).clip(min=0) / n_answers
    return np.asarray(table + np.diag(1 - table.sum(axis=1)))


def _count(seen: Floats, truth: Ints, strength: float, scatter: float) -> tuple[Floats, float]:
    """For each gold item, the chance of each class that the crowd saw in it; and the leave-one-out log-likelihood."""
    expected = np.full(seen.shape, scatter / seen.shape[1])
    expected[np.arange(len(truth)), truth] += 1 - scatter
    classes, of_item = np.unique(truth, return_inverse=True)
    in_class = np.equal.outer(np.arange(len(classes)), of_item).astype(float)
    joint = seen * expected
    for _ in range(0 if strength == POOLED else _ROUNDS):
        counts = joint / joint.sum(axis=1, keepdims=True)
        others = (in_class @ counts)[of_item] - counts
        joint = seen * (others.clip(min=0) + strength * expected) / (counts.sum(axis=0) - counts + strength)
    return joint / joint.sum(axis=1, keepdims=True), float(np.log(joint.sum(axis=1)).sum())


def _table(counts: Floats, truth: Ints, strength: float, scatter: float) -> Floats:
    n_classes = counts.shape[1]
    table = strength * ((1 - scatter) * np.eye(n_classes) + scatter / n_classes) + counts.T @ np.eye(n_classes)[truth]
    return np.asarray(table / table.sum(axis=1, keepdims=True))
