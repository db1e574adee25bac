"""What a block of statements says about its items, under one model of the crowd."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.blocks import Block
from crowdcode.core.decoding.probability import softmax
from crowdcode.core.decoding.workers import features_of


@dataclass(frozen=True)
class Correction:
    """Adds `strength` times row `key` of `table` to each statement's log-likelihood of the classes."""

    table: Floats
    key: Ints
    strength: Floats


@dataclass(frozen=True)
class Inference:
    """A statement has probability `skill + lapse` under a class that it agrees with, and `lapse` under any other.

    `weight` is the log of that ratio once its question's difficulty and its worker's confusions are allowed for, and
    `corrections` tell apart the classes on each side.
    """

    block: Block
    raters: Ints
    """The job's number for each of the block's."""

    log_prior: Floats
    is_gold: Bools
    unchecked: Bools
    """The items that teach nothing about the crowd."""

    chance: Floats
    """The probability of each statement from someone who guesses the class."""

    skill: Floats
    lapse: Floats
    weight: Floats
    corrections: tuple[Correction, ...]

    @cached_property
    def scores(self) -> Floats:
        """The log-posterior of each item's classes, up to a constant."""
        scores = self.log_prior + self.block.tally(self.weight)
        for correction in self.corrections:
            scores += self.block.sum_of_rows(correction.table, correction.key, correction.strength)
        return scores

    @cached_property
    def posterior(self) -> Floats:
        return softmax(self.scores)

    @cached_property
    def support(self) -> Floats:
        """The probability that each statement agrees with the true class."""
        return self.block.support(self.posterior).clip(0.0, 1.0)

    @cached_property
    def checked(self) -> Bools:
        return ~self.unchecked[self.block.item]

    def features(self, *, all_checked: bool = False) -> Floats:
        """What each statement says about its rater. Its own share of its support is taken out."""
        backing = self.support / (self.support + (1 - self.support) * np.exp(self.weight))
        if not all_checked and np.count_nonzero(self.unchecked):
            lone = self.block.first_answer[:-1][self.unchecked]
            backing[lone] = self.chance[lone]
        return features_of(self.block, backing, self.chance)

    def likelihood(self) -> Floats:
        """A row per statement and a column per class, up to a factor per row."""
        log_likelihood = self.block.agrees() * self.weight.astype(np.float32)[:, None]
        for correction in self.corrections:
            log_likelihood += correction.strength[:, None] * correction.table[correction.key]
        return np.asarray(np.exp(log_likelihood))


def by_rater(inferences: Sequence[Inference], values: Sequence[Floats]) -> Floats:
    """Each rater's total of a value for every statement."""
    total = np.zeros(len(inferences[0].raters) if inferences else 0)
    for inference, of_block in zip(inferences, values, strict=True):
        total += np.bincount(inference.block.worker, of_block, len(total))
    return total


def n_statements(inferences: Sequence[Inference]) -> Floats:
    return by_rater(inferences, [np.ones(len(inference.skill)) for inference in inferences])


def total_skill(inferences: Sequence[Inference]) -> Floats:
    return by_rater(inferences, [inference.skill for inference in inferences])
