"""The exact error of minimum-Hamming decoding, with ties broken at random (Propositions 1, 3, 5 and 6).

Equal and complementary columns ask the same question, and the decoder sees only their tally. Questions that no pair
of partners links are independent, so the answers fall into *factors*, and every combination of the factors' outcomes
is decoded once. Losses are summed, rather than successes, so that tiny errors keep their digits.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crowdcode.core.arrays import Floats, Ints
from crowdcode.core.planning.model import AnswerModel, Situations

_CHUNK = 100_000
"""Scores decoded at a time: few enough to stay in the processor's cache."""


class _Outcomes(NamedTuple):
    scores: Ints
    """Agreements minus disagreements, by class and outcome."""

    chances: Floats
    """By situation and outcome."""


class Enumeration:
    def __init__(self, model: AnswerModel) -> None:
        self._model = model
        # Each column is turned so that class 0 says no.
        self._turned = model.code ^ model.code[0]
        numbers: dict[bytes, int] = {}
        self._question = np.array([numbers.setdefault(column.tobytes(), len(numbers)) for column in self._turned.T])
        self._repeats: list[int] = np.bincount(self._question).tolist()
        # A tally goes up by one for a yes; where answers can be missing, by two, and by one for a missing answer.
        self._yes_step = 2 if model.crowd.missing else 1
        self._factors = self._linked_questions()

    @property
    def work(self) -> float:
        """What `error` costs, in scores decoded."""
        sizes = [math.prod(self._n_tallies(question) for question in factor) for factor in self._factors]
        n_outcomes = math.prod(sizes)
        if n_outcomes > 1e15:
            return math.inf
        n_answers = [sum(self._repeats[question] for question in factor) for factor in self._factors]
        convolving = sum(size * count for size, count in zip(sizes, n_answers, strict=True)) * self._yes_step**2
        # Tables by situation count for more than their time, which keeps them within a few hundred megabytes.
        tables = 100 * (math.sqrt(n_outcomes) + max(sizes) + self._model.n_answers)
        per_situation = n_outcomes / 20 + 2 * convolving + tables
        return float(n_outcomes * self._model.n_classes + self._model.n_situations * per_situation)

    def error(self) -> float:
        situations = self._model.situations()
        halves = [_Outcomes(np.zeros((self._model.n_classes, 1), np.int16), np.ones((len(situations.truth), 1)))] * 2
        factors = [self._outcomes(factor, situations) for factor in self._factors]
        for factor in sorted(factors, key=lambda outcomes: -outcomes.scores.size):
            outer, inner = sorted(halves, key=lambda outcomes: outcomes.scores.size)
            halves = [_combine(outer, factor), inner]
        outer, inner = sorted(halves, key=lambda outcomes: outcomes.scores.size)
        return _expected_loss(outer._replace(chances=outer.chances * situations.probability[:, None]), inner)

    def _n_tallies(self, question: int) -> int:
        return self._repeats[question] * self._yes_step + 1

    def _linked_questions(self) -> list[list[int]]:
        factor = np.arange(len(self._repeats))
        if self._model.is_paired:
            for first, second in zip(self._question[0::2], self._question[1::2], strict=False):
                factor[factor == factor[second]] = factor[first]
        factors: dict[int, list[int]] = {}
        for question, label in enumerate(factor.tolist()):
            factors.setdefault(label, []).append(question)
        return list(factors.values())

    def _outcomes(self, questions: Sequence[int], situations: Situations) -> _Outcomes:
        """An outcome is the questions' tallies, read as the digits of one number."""
        shape = [self._n_tallies(question) for question in questions]
        place = {question: math.prod(shape[digit + 1 :]) for digit, question in enumerate(questions)}
        chances: Floats = np.ones((len(situations.truth), 1))
        missing = self._model.crowd.missing
        for columns, by_answers in self._blocks(questions, situations):
            steps: dict[int, Floats] = {}
            for answers, chance in by_answers.items():
                fates = [[(yes * self._yes_step, 1 - missing)] + [(1, missing)] * bool(missing) for yes in answers]
                for fate in itertools.product(*fates):
                    step = sum(place[self._question[c]] * rise for c, (rise, _) in zip(columns, fate, strict=True))
                    steps[step] = steps.get(step, 0) + chance * math.prod(share for _, share in fate)
            chances = _convolve(chances, steps)
        tallies = np.indices(shape).reshape(len(shape), -1)
        votes = tallies * (2 // self._yes_step) - np.array([[self._repeats[question]] for question in questions])
        sides = np.where(self._turned[:, [np.argmax(self._question == question) for question in questions]], 1, -1)
        return _Outcomes((sides @ votes).astype(np.int16), chances)

    def _blocks(
        self, questions: Sequence[int], situations: Situations
    ) -> Iterator[tuple[tuple[int, ...], dict[tuple[int, ...], Floats]]]:
        """Each lone column or pair of columns that asks one of the questions, with the chances of its answers."""
        truth = self._turned[situations.truth]
        yes = self._model.flips(situations)
        no = 1 - yes
        yes, no = np.where(truth, no, yes), np.where(truth, yes, no)
        covariances = self._model.flip_covariances(situations) if self._model.is_paired else np.empty((0, 0))
        for column in np.flatnonzero(np.isin(self._question, questions)).tolist():
            own = (no[:, column], yes[:, column])
            if column // 2 >= covariances.shape[1]:
                yield (column,), {(0,): own[0], (1,): own[1]}
            elif column % 2 == 0:
                other = (no[:, column + 1], yes[:, column + 1])
                of_yeses = np.where(truth[:, column] == truth[:, column + 1], 1, -1) * covariances[:, column // 2]
                both = itertools.product((0, 1), repeat=2)
                yield (column, column + 1), {(a, b): own[a] * other[b] + (-1) ** (a + b) * of_yeses for a, b in both}


def _convolve(chances: Floats, steps: dict[int, Floats]) -> Floats:
    n_situations, length = chances.shape
    result = np.zeros((n_situations, length + max(steps)))
    for step, chance in steps.items():
        result[:, step : step + length] += chances * chance[:, None]
    return result


def _combine(first: _Outcomes, second: _Outcomes) -> _Outcomes:
    return _Outcomes(
        (first.scores[:, :, None] + second.scores[:, None, :]).reshape(len(first.scores), -1),
        (first.chances[:, :, None] * second.chances[:, None, :]).reshape(len(first.chances), -1),
    )


def _expected_loss(outer: _Outcomes, inner: _Outcomes) -> float:
    n_classes, n_outer = outer.scores.shape
    outer_chances = outer.chances.reshape(n_classes, -1, n_outer)
    inner_chances = inner.chances.reshape(n_classes, -1, inner.scores.shape[1])
    stride = max(1, _CHUNK // inner.scores.size)
    total = 0.0
    for start in range(0, n_outer, stride):
        chunk = slice(start, start + stride)
        scores = outer.scores[:, chunk, None] + inner.scores[:, None, :]
        nearest = scores == scores.max(axis=0)
        losses = nearest.astype(float)
        losses *= -1 / nearest.sum(axis=0, dtype=np.int16).astype(float)
        losses += 1
        total += np.sum((inner_chances @ losses.transpose(0, 2, 1)) * outer_chances[:, :, chunk])
    return float(total)
