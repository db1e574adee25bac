"""Predicts the error of a code under minimum-Hamming decoding, by whichever method is affordable."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.crowd import Crowd
from crowdcode.core.planning.enumeration import Enumeration
from crowdcode.core.planning.model import AnswerModel
from crowdcode.core.planning.simulation import simulate_error

Method = Literal["exact", "simulated"]


@dataclass(frozen=True)
class Effort:
    """Choices are made with other seeds than reports, so the sample that chose a code never flatters it."""

    enumeration: float
    """The most scores that are decoded for an exact error. A core does about a billion a second."""

    precision: float
    """The relative standard error at which a simulation stops."""

    seed: int


ROUGH = Effort(enumeration=1e6, precision=0.035, seed=1)
COMPARING = Effort(enumeration=4e6, precision=0.02, seed=3)
CAREFUL = Effort(enumeration=2e7, precision=0.012, seed=2)
THOROUGH = Effort(enumeration=1.2e9, precision=0.012, seed=2)


@dataclass(frozen=True)
class Prediction:
    error: float
    method: Method
    standard_error: float = 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """It holds the model's true error 95 times in 100."""
        margin = 1.96 * self.standard_error
        return max(self.error - margin, 0.0), min(self.error + margin, 1.0)


def predict_error(code: Bools, crowd: Crowd, shares: Floats | None = None, effort: Effort = THOROUGH) -> Prediction:
    """The share of wrong labels. `code` has a row per class and a column per answer."""
    model = AnswerModel(code, crowd, shares)
    enumeration = Enumeration(model)
    if enumeration.work <= effort.enumeration:
        # Without the last digits' noise, an error of 0.3 meets a target of 0.3.
        return Prediction(min(max(float(f"{enumeration.error():.14g}"), 0.0), 1.0), "exact")
    error, standard_error = simulate_error(model, effort.precision, np.random.default_rng(effort.seed))
    return Prediction(min(error, 1.0), "simulated", standard_error)


def majority_code(n_classes: int, n_answers: int) -> Bools:
    """The paper's baseline: a group of workers for each bit of the class's number, as equal in size as can be."""
    n_bits = (n_classes - 1).bit_length()
    bits = np.sort(np.arange(n_answers) % n_bits)
    code: Bools = (np.arange(n_classes)[:, None] >> bits) % 2 == 1
    return code
