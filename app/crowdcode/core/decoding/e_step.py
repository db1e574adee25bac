"""The expectation step: what a model of the crowd makes of each statement."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.blocks import Block
from crowdcode.core.decoding.confusion import Confusion
from crowdcode.core.decoding.difficulty import Difficulty
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.matrix import AnswerMatrix, by_worker
from crowdcode.core.decoding.probability import softmax
from crowdcode.core.decoding.workers import RaterPosteriors, WorkerBelief, lapse_chance

Beliefs = Mapping[int, WorkerBelief]

_STEADY_AFTER = 300
"""So many answers that one more or less leaves a worker's posterior as it is."""


@dataclass(frozen=True)
class Parameters:
    """The part of a model that the rounds of expectation and maximisation learn."""

    shares: Floats
    """How common each class is: as expected, unless the answers say otherwise."""

    trust: float
    """How far the manager's own class probabilities can be relied on."""

    type_prior: Floats
    evidence: Floats
    """By worker, the log-likelihood of each type. Members of a group all hold that of their source."""

    n_statements: Ints
    confusion: Confusion
    difficulty: Difficulty
    has_strays: bool

    @cached_property
    def anything(self) -> Floats:
        """Every class alike, and no stray."""
        real = np.arange(len(self.shares)) < len(self.shares) - self.has_strays
        return np.asarray(real / real.sum())

    @cached_property
    def guesses(self) -> Floats:
        """Guesses lean toward the common classes. Were they even, a crowd's bias would pass for skill on one class."""
        return (self.shares + self.anything) / 2

    def types(self, evidence: Floats) -> Floats:
        return softmax(evidence + self._log_type_prior)

    @cached_property
    def _log_type_prior(self) -> Floats:
        return np.log(self.type_prior)


class EStep:
    """Infers the classes of one matrix's items under one model."""

    def __init__(self, model: Parameters, matrix: AnswerMatrix, beliefs: Beliefs | None = None) -> None:
        self._model, self._matrix = model, matrix
        self.evidence = by_worker(model.evidence, matrix.raters)
        self._may_sway = by_worker(model.n_statements, matrix.raters) < _STEADY_AFTER
        self._slots = by_worker(model.confusion.slot, matrix.raters)
        self.believe(beliefs or {})

    def believe(self, beliefs: Beliefs) -> None:
        """Replace what is known of some workers."""
        for position, worker in enumerate(self._matrix.raters.tolist() if beliefs else ()):
            if worker in beliefs:
                self.evidence[position] = beliefs[worker].evidence
        self._raters = RaterPosteriors(self._model.types(self.evidence), self.evidence.any(axis=1) & self._may_sway)

    def infer(self, block: Block, features: Floats | None = None) -> Inference:
        """`features` are what each statement has added to its rater's evidence, to be taken out again."""
        model, matrix = self._model, self._matrix
        log_prior, chance = matrix.log_prior(block, model.shares, model.trust), matrix.chance(block, model.guesses)
        return self._weigh(block, features, log_prior, matrix.gold(block) >= 0, matrix.unchecked(block), chance)

    def leave_one_out(self, block: Block) -> Inference:
        """The model keeps nothing per answer, so a first inference works out what each must have added."""
        inference = self.infer(block)
        return self.infer_again(inference, inference.features()) if self._raters.sways else inference

    def infer_again(self, first: Inference, features: Floats) -> Inference:
        """As `infer`, reusing what does not depend on the raters' types."""
        return self._weigh(first.block, features, first.log_prior, first.is_gold, first.unchecked, first.chance)

    def _weigh(
        self, block: Block, features: Floats | None, log_prior: Floats, is_gold: Bools, unchecked: Bools, chance: Floats
    ) -> Inference:
        model = self._model
        chance, boost, confusions = model.confusion.infer(block, self._slots, chance)
        traits = self._raters.traits(block, features)
        skill, lapse = traits[0], lapse_chance(block, traits, chance)
        weight, cells = model.difficulty.infer(self._matrix, block, skill, lapse)
        if confusions:
            weight += boost
        raters, corrections = self._matrix.raters, confusions + cells
        return Inference(block, raters, log_prior, is_gold, unchecked, chance, skill, lapse, weight, corrections)
