"""The rounds of expectation and maximisation that learn a crowd from its answers.

Items and workers exchange messages as in `kos`, but as probabilities: an item tells each worker how likely her answer
is to be right, judged without it, and a worker tells each item how skilled she is, judged without it. Between rounds,
everything that the crowd shares is learned again from expected counts.
"""

from dataclasses import replace

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.confusion import ConfusionCounts
from crowdcode.core.decoding.difficulty import DifficultyCounts
from crowdcode.core.decoding.e_step import EStep
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.matrix import AnswerMatrix, by_worker
from crowdcode.core.decoding.model import ALONE, CrowdModel
from crowdcode.core.decoding.probability import POOLED, pool, prior_strength, softmax
from crowdcode.core.decoding.workers import N_TYPES, TRAITS, EvidenceSum, learn_type_prior

_MOST_ROUNDS = 25
_SETTLED = 2e-3
"""The mean change in the answers' support at which the rounds end."""

_DAMPING = 0.4
_PRIOR_ITEMS = 10
_CHECKED_PER_CLASS = 5


def learn(model: CrowdModel, matrix: AnswerMatrix) -> CrowdModel:
    n_raters = len(matrix.raters)
    n_statements, n_labels = np.zeros((2, n_raters), dtype=np.int64)
    for block in matrix:
        n_statements += np.bincount(block.worker, minlength=n_raters)
        n_labels += np.bincount(block.worker[block.direct], minlength=n_raters)

    features: dict[int, Floats] = {}
    support: dict[int, Floats] = {}
    total_weights: list[float] = []
    for _ in range(_MOST_ROUNDS):
        e_step, counts = EStep(model, matrix), _ExpectedCounts(matrix, n_labels)
        # With few answers per item, overrating the others makes each worker look worse, and the rounds swing.
        is_swinging = len(total_weights) > 2 and np.diff(total_weights[-3:]).prod() < 0
        change = total_weight = 0.0
        for number, block in enumerate(matrix):
            inference = e_step.infer(block, features.get(number))
            latest = inference.features()
            features[number] = latest + _DAMPING * (features[number] - latest) if is_swinging else latest
            counts.add(inference, features[number], model)
            change += float(np.abs(inference.support - support.get(number, -1)).sum())
            total_weight += float(inference.weight.sum())
            support[number] = inference.support
        total_weights.append(total_weight)
        model = counts.m_step(model, n_statements)
        if change <= _SETTLED * n_statements.sum():
            break
    return model


def brought_by_raters(matrix: AnswerMatrix) -> Floats:
    """The evidence that each rater starts with: her track record. A group of copiers has none."""
    evidence, is_alone = np.zeros((len(matrix.raters), N_TYPES)), np.bincount(matrix.rater_of_worker) == 1
    for position, worker in enumerate(matrix.raters.tolist() if matrix.answers.track_records else ()):
        if is_alone[position]:
            evidence[position] = matrix.answers.track_records.get(worker, 0)
    return evidence


class _ExpectedCounts:
    """What one round sees."""

    def __init__(self, matrix: AnswerMatrix, n_labels: Ints) -> None:
        self._matrix = matrix
        self._evidence = EvidenceSum(len(matrix.raters))
        self._classes, self._gold = np.zeros((2, matrix.answers.n_classes))
        self._trusted, self._with_prior = 0.0, 0
        self._confusion = ConfusionCounts(n_labels, matrix.answers.n_classes, has_strays=matrix.answers.has_strays)
        self._difficulty = DifficultyCounts(matrix)

    def add(self, inference: Inference, features: Floats, model: CrowdModel) -> None:
        block = inference.block
        self._evidence.add(features, block.worker)
        seen = (block.n_answers > 0) | inference.is_gold
        # Lone labels mislead a fit that has little else. But a job checks the labels that it doubts, so to learn from
        # the checked ones alone would make the rest look surer still.
        if np.count_nonzero(seen & ~inference.unchecked) < _CHECKED_PER_CLASS * block.n_classes:
            seen &= ~inference.unchecked
        self._confusion.add(inference, seen)
        self._difficulty.add(inference)
        self._classes += _class_counts(inference, seen & ~inference.is_gold, model)
        self._gold += inference.is_gold @ inference.posterior

        if self._matrix.answers.priors:
            self._add_trust(inference, seen, model)

    def _add_trust(self, inference: Inference, seen: Bools, model: CrowdModel) -> None:
        items, priors = self._matrix.given_priors(inference.block, model.shares)
        from_prior = model.trust * priors / (model.trust * priors + (1 - model.trust) * model.shares)
        self._trusted += float(seen[items] @ (inference.posterior[items] * from_prior).sum(axis=1))
        self._with_prior += int(seen[items].sum())

    def m_step(self, model: CrowdModel, n_statements: Ints) -> CrowdModel:
        initial, by_rater = CrowdModel.before(self._matrix.answers), self._matrix.for_workers
        evidence = brought_by_raters(self._matrix) + self._evidence.total()
        evidence -= evidence.max(axis=1, keepdims=True)
        # Gold is often picked by its class, so it is no sample of the shares. It only keeps alive a class that few see.
        classes = np.maximum(self._classes, self._gold)
        model = replace(
            model,
            shares=_learn_shares(classes, initial),
            trust=(self._trusted + _PRIOR_ITEMS * initial.trust) / (self._with_prior + _PRIOR_ITEMS),
            type_prior=learn_type_prior(evidence[n_statements > 0], model.type_prior, initial.type_prior),
            evidence=by_rater(evidence.astype(np.float32)),
            n_statements=by_rater(n_statements),
            groups=by_worker(model.groups, np.arange(len(by_rater(n_statements))), ALONE),
            difficulty=self._difficulty.learn(),
        )
        skills = model.types(evidence) @ TRAITS[:, 0]
        return replace(model, confusion=self._confusion.learn(by_rater(self._confusion.slots), skills))


def _class_counts(inference: Inference, counted: Bools, model: CrowdModel) -> Floats:
    """Strays are counted as if the classes were equally common. Otherwise every no to a class that is wrongly expected
    to hold most items would be a sign of them."""
    counts = np.asarray(counted @ inference.posterior)
    if model.has_strays and np.ptp(model.shares[:-1]):
        to_equal = np.append(np.log(model.shares[:-1].mean() / model.shares[:-1]), 0)
        counts[-1] = min(counts[-1], counted @ softmax(inference.scores + to_equal)[:, -1])
    return counts


def _learn_shares(counts: Floats, initial: CrowdModel) -> Floats:
    if not initial.has_strays:
        return _pool_shares(counts, initial.shares)
    expected = initial.shares[-1]
    strays = (counts[-1] + _PRIOR_ITEMS * expected) / (counts.sum() + _PRIOR_ITEMS)
    return np.append((1 - strays) * _pool_shares(counts[:-1], initial.shares[:-1] / (1 - expected)), strays)


def _pool_shares(counts: Floats, expected: Floats) -> Floats:
    """A slight departure from the expected shares is as likely to be the crowd's bias, which it would then reinforce.
    So a departure is believed only if a small job would have shown it. A guess that does worse than equal shares is
    dropped for them."""
    small_job = counts * min(1, (100 + 10 * len(counts)) / max(counts.sum(), 1))
    guesses = expected, np.full(len(counts), 1 / len(counts))
    strengths = [prior_strength(small_job, guess) for guess in guesses]
    best = guesses[np.argmax(strengths)]
    if max(strengths) == POOLED:
        return best
    return pool(counts, best, max(prior_strength(counts, best), len(counts)))
