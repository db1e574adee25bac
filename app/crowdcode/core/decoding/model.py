"""What is known about a crowd, and how it turns answers into class probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Floats, Ints
from crowdcode.core.crowd import DEFAULT_RELIABILITY
from crowdcode.core.decoding.ambiguity import Allowance, Ambiguity
from crowdcode.core.decoding.bias import Bias
from crowdcode.core.decoding.blocks import blocks_of
from crowdcode.core.decoding.confusion import Confusion
from crowdcode.core.decoding.difficulty import Difficulty
from crowdcode.core.decoding.e_step import Beliefs, EStep, Parameters
from crowdcode.core.decoding.hedge import Hedge
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.labels import Labels, Scored, choose_labels
from crowdcode.core.decoding.matrix import AnswerMatrix, by_worker
from crowdcode.core.decoding.packing import pack, unpack
from crowdcode.core.decoding.probability import row_max
from crowdcode.core.decoding.recalibration import Recalibration
from crowdcode.core.decoding.workers import (
    GUESSERS,
    N_TYPES,
    TRAITS,
    WorkerBelief,
    evidence_of,
    expected_types,
)

ALONE = -1
"""In `groups`: the worker copies nobody."""

BLIND_PRIOR = 0.2
"""The chance that a crowd tells nothing, until its answers show otherwise."""

_STRAY_SHARE = 0.01
_SHARES_DOUBT = 0.05
_TRUST_AT_FIRST = 0.5
_RULED_OUT = -1e4
_TIE_BREAK = 1e-3
"""Allowing for ambiguity can level two classes. The answers' own scores then still decide between them."""


class CrowdView(NamedTuple):
    """What the answers alone say of some items: with no gold, and no correction for the crowd's bias."""

    posterior: Floats
    reducible: Floats


@dataclass(frozen=True)
class CrowdModel(Parameters):
    """Everything learned about the crowd, and nothing about any one item.

    Its methods take any of the job's items with all their answers, under the job's own worker and standing question
    numbers. A worker or question that came after the fit is taken to be like the rest.
    """

    groups: Ints
    """By worker, the number of the group whose source she copies, or ALONE."""

    representatives: Ints
    """By group, the member under whose number its answers are read."""

    ambiguity: Ambiguity
    hedge: Hedge
    bias: Bias
    recalibration: Recalibration
    blindness: float
    """The chance that the crowd's answers say nothing about the items."""

    suspicion: float
    """The expected share of items on which the seeming experts repeat a source that does not know."""

    @classmethod
    def initial(
        cls,
        n_classes: int,
        shares: Sequence[float] | Floats | None = None,
        reliability: float = DEFAULT_RELIABILITY,
        *,
        has_strays: bool = False,
    ) -> Self:
        """The model of a job that has no fit yet. `n_classes` does not count the strays."""
        given = np.ones(n_classes) if shares is None else np.asarray(shares)
        expected = (1 - _SHARES_DOUBT) * given / given.sum() + _SHARES_DOUBT / n_classes
        nobody = np.zeros(0, dtype=np.int64)
        return cls(
            shares=np.append(expected * (1 - _STRAY_SHARE), _STRAY_SHARE) if has_strays else expected,
            trust=0.9,
            type_prior=expected_types(n_classes, reliability),
            evidence=np.zeros((0, N_TYPES), dtype=np.float32),
            n_statements=nobody,
            groups=nobody,
            representatives=nobody,
            confusion=Confusion.none(),
            difficulty=Difficulty.none(),
            ambiguity=Ambiguity(),
            hedge=Hedge(),
            bias=Bias(),
            recalibration=Recalibration(),
            blindness=BLIND_PRIOR,
            suspicion=0.0,
            has_strays=has_strays,
        )

    @classmethod
    def before(cls, answers: Answers) -> Self:
        return cls.initial(answers.n_classes - answers.has_strays, answers.shares, has_strays=answers.has_strays)

    @classmethod
    def unprejudiced(cls, answers: Answers) -> Self:
        """Where a fit starts: from equal shares, and little trust in priors. If it believed the manager at first, it
        would take the people who contradict her for guessers, and then have nobody to correct her."""
        return replace(cls.before(replace(answers, shares=None)), trust=_TRUST_AT_FIRST)

    @property
    def unproven(self) -> float:
        """The chance that an item's answers mean nothing, by explanations that more answers could rule out."""
        return 1 - (1 - self.blindness) * (1 - self.suspicion)

    @property
    def guessed_share(self) -> float:
        """Of the statements, those that come from people who say next to nothing about the items."""
        guessing = self.types(self.evidence)[:, GUESSERS].sum(axis=1)
        return float(guessing @ self.n_statements / max(self.n_statements.sum(), 1))

    def with_guessers(self, workers: Sequence[int]) -> Self:
        """These have no skill, whatever their answers say."""
        evidence = self.evidence.copy()
        evidence[list(workers)] = np.where(TRAITS[:, 0], _RULED_OUT, 0)
        return replace(self, evidence=evidence)

    def to_bytes(self) -> bytes:
        return pack(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        model: Self = unpack(cls, data)
        return model

    def posterior(self, answers: Answers, beliefs: Beliefs | None = None) -> Floats:
        """Class probabilities, a row per item. `beliefs` replace what the fit knows of those workers."""
        posterior = np.empty((answers.n_items, answers.n_classes))
        for inference in self.inferences(self.matrix(answers), beliefs):
            posterior[inference.block.items] = self._score(inference).posterior
        return posterior

    def view(self, answers: Answers, beliefs: Beliefs | None = None) -> CrowdView:
        if not len(answers.item) and not answers.priors:
            return CrowdView(*(row.repeat(answers.n_items, axis=0) for row in self._view_of_the_unknown))
        matrix = self.matrix(replace(answers, gold={}) if answers.gold else answers)
        return self._view(answers, self.inferences(matrix, beliefs))

    def corrected(self, seen: Floats) -> Floats:
        """From the posterior of a view to that of the true classes."""
        return self.bias.correct(self.recalibration.apply(seen), self.anything)

    def label(self, answers: Answers, beliefs: Beliefs | None = None) -> Labels:
        return self.label_inferences(answers, self.inferences(self.matrix(answers), beliefs))

    def backing(self, answers: Answers) -> Floats:
        """For each answer, the probability that it agrees with the true class, judged without its worker's answers on
        the item, or her group's. NaN for a missing answer."""
        matrix = self.matrix(answers)
        e_step = EStep(self, matrix)
        backing = np.full(len(answers.item), np.nan)
        for block in blocks_of(answers):
            statements, statement = matrix.statements(block)
            inference = e_step.leave_one_out(statements)
            others = inference.posterior[block.item] / inference.likelihood()[statement]
            backing[block.row] = others.sum(axis=1, where=block.agrees()) / others.sum(axis=1)
        return backing

    def support(self, answers: Answers) -> Floats:
        """As `backing`, but judged by all that is known, with every allowance for shared mistakes."""
        matrix = self.matrix(answers)
        e_step = EStep(self, matrix)
        support = np.full(len(answers.item), np.nan)
        for block in blocks_of(answers):
            support[block.row] = block.support(self._score(e_step.leave_one_out(matrix.statements(block)[0])).posterior)
        return support

    def belief(self, worker: int) -> WorkerBelief:
        """What the fit knows of a worker: nothing, if she came after it."""
        return WorkerBelief(by_worker(self.evidence, np.array([worker]))[0].astype(float))

    def observe(self, answers: Answers, worker: int, beliefs: Beliefs | None = None) -> tuple[WorkerBelief, CrowdView]:
        """The belief about a worker who has just answered once about each item, judged by the others' answers; and
        the view of those items under that belief."""
        matrix, beliefs = self.matrix(answers), beliefs or {}
        rater = self._rater_of(np.array([worker]))[0]
        position = matrix.raters.searchsorted(rater)
        if position == len(matrix.raters) or matrix.raters[position] != rater:
            return beliefs.get(worker) or self.belief(worker), self.view(answers, beliefs)
        e_step, inferences, features = EStep(self, matrix, beliefs), [], []
        evidence = e_step.evidence[position].astype(float)
        for statements, sizes in matrix.with_sizes():
            inferences.append(e_step.infer(statements))
            features.append(inferences[-1].features())
            hers = (statements.worker == position).nonzero()[0]
            evidence += evidence_of(features[-1][hers], 1 / sizes[hers])
        belief = WorkerBelief(evidence)
        if answers.gold:
            return belief, self.view(answers, {**beliefs, worker: belief})
        e_step.believe({worker: belief})
        return belief, self._view(answers, map(e_step.infer_again, inferences, features))

    def guessing(self, belief: WorkerBelief) -> float:
        """The chance that her answers say next to nothing about the items."""
        return float(self.types(belief.evidence[None])[0, GUESSERS].sum())

    def traits(self, belief: WorkerBelief) -> Floats:
        """Her expected skill, and her chance of each style of lapse."""
        return np.asarray(self.types(belief.evidence[None])[0] @ TRAITS)

    def matrix(self, answers: Answers) -> AnswerMatrix:
        return AnswerMatrix(answers, self._rater_of)

    def inferences(self, matrix: AnswerMatrix, beliefs: Beliefs | None = None) -> Iterator[Inference]:
        return map(EStep(self, matrix, beliefs).leave_one_out, matrix)

    def label_inferences(self, answers: Answers, inferences: Iterator[Inference]) -> Labels:
        return choose_labels(answers, map(self._score, inferences))

    def _view(self, answers: Answers, inferences: Iterator[Inference]) -> CrowdView:
        view = CrowdView(np.empty((answers.n_items, answers.n_classes)), np.empty(answers.n_items))
        for inference in inferences:
            items = inference.block.items
            view.posterior[items], view.reducible[items], _ = self._seen(self._heeding_lone_labels(inference))
        return view

    @cached_property
    def _view_of_the_unknown(self) -> CrowdView:
        """Of one item with no answer and no prior."""
        none = np.zeros(0, dtype=np.int64)
        answers = Answers(none, none, none, none, [""], 0, [""] * len(self.shares), has_strays=self.has_strays)
        return self._view(answers, self.inferences(self.matrix(answers)))

    def _heeding_lone_labels(self, inference: Inference) -> Inference:
        """No share overrules a label that nobody disputes. A fit must not learn from this, or the classes whose lone
        labels a job accepts would grow at the cost of those that it checks."""
        if not np.count_nonzero(inference.unchecked):
            return inference
        lone = inference.block.first_answer[:-1][inference.unchecked]
        least = 1 + np.log(self.shares.max() / self.shares[inference.block.value[lone]])
        if not np.count_nonzero(inference.weight[lone] < least):
            return inference
        weight = inference.weight.copy()
        weight[lone] = np.maximum(weight[lone], least)
        return replace(inference, weight=weight)

    def _seen(self, inference: Inference) -> Allowance:
        posterior, reducible, second = self.ambiguity.allow_for(inference)
        posterior = self.hedge.apply(posterior, inference)
        if self.unproven > 1e-6:
            posterior = (1 - self.unproven) * posterior + self.unproven * self.anything
            reducible = (1 - self.unproven) * reducible + self.unproven * (1 - self.anything[0])
        return Allowance(posterior, reducible, second)

    def _score(self, inference: Inference) -> Scored:
        inference = self._heeding_lone_labels(inference)
        seen, reducible, second = self._seen(inference)
        recalibrated = self.recalibration.apply(seen)
        posterior = self.bias.correct(recalibrated, self.anything)
        if inference.is_gold.any():
            posterior = np.where(inference.is_gold[:, None], inference.posterior, posterior)
        scores = inference.scores
        if self.hedge.is_used or self.recalibration.is_used or self.bias.is_measured:
            decisive = posterior if self.bias.is_measured else recalibrated
            scores = np.log(decisive + 1e-300) + _TIE_BREAK * inference.scores
            reducible = np.minimum(reducible, 1 - row_max(posterior))
        return Scored(inference.block.items, scores, posterior, reducible, second)

    def _rater_of(self, workers: Ints) -> Ints:
        if not len(self.representatives):
            return workers
        group = by_worker(self.groups, workers, ALONE)
        return np.where(group == ALONE, workers, self.representatives[group])
