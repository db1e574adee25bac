"""How many answers to buy: the fewest for a target, the best use of a budget, and the curve of error against size."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from crowdcode.core.arrays import Bools
from crowdcode.core.planning.design import Designer
from crowdcode.core.planning.limits import MAX_ANSWERS_PER_ITEM
from crowdcode.core.planning.prediction import CAREFUL, ROUGH, Prediction, majority_code
from crowdcode.core.planning.search import tells_all_apart

_CURVE_STEPS = (0.15, 0.3, 0.45, 0.6, 0.8, 1.25, 1.5, 2)
_LONGEST_CURVE = 1_000
"""Past this size a curve goes no further than the plan's own code."""


@dataclass(frozen=True)
class Choice:
    code: Bools
    prediction: Prediction

    @property
    def size(self) -> int:
        return int(self.code.shape[1])


class CurvePoint(NamedTuple):
    size: int
    error: float
    majority_error: float


def smallest_code(designer: Designer, target: float, most: int = MAX_ANSWERS_PER_ITEM) -> Choice:
    """The smallest code that tells all classes apart and meets the target, or else the best of at most `most` columns.

    Past 200 columns, where one more changes the error by less than a simulation can see, it is smallest to within 1%.
    """
    least = min((designer.n_classes - 1).bit_length(), most)
    if more_cannot_help(designer):
        most = least
    drafts: dict[int, Choice] = {}

    def draft(size: int) -> Choice:
        drafts[size] = Choice(code := designer.draft(size), designer.predict(code, ROUGH))
        return drafts[size]

    @cache
    def design(size: int) -> Choice:
        return Choice(code := designer.design(size), designer.predict(code, CAREFUL))

    size = _first_to_meet(draft, target, range(least, most + 1), least, tolerance=0.04)
    if size is None:
        # More answers can hurt, as when copiers come to outvote the rest.
        lowest = min(drafts.values(), key=lambda draft: draft.prediction.error)
        size = lowest.size if lowest.prediction.interval[1] < drafts[most].prediction.interval[0] else most
        if not meets(design(size), target):
            return design(size)
    return design(_first_to_meet(design, target, range(least, most + 1), size, tolerance=0.01) or most)


def best_code(designer: Designer, most: int) -> Choice:
    """The best code of `most` columns, or of one fewer if the last would only make ties."""
    codes = [designer.design(size) for size in (most - 1, most) if size]
    *shorter, longest = (Choice(code, designer.predict(code, CAREFUL)) for code in codes)
    for choice in shorter:
        if choice.prediction.interval[1] <= longest.prediction.interval[0] * (1 + 1e-9):
            return choice
    return longest


def meets(choice: Choice, target: float) -> bool:
    return choice.prediction.error <= target and tells_all_apart(choice.code)


def more_cannot_help(designer: Designer) -> bool:
    """Dependent workers who are at chance on average may still be right about some items."""
    return designer.crowd.is_independent and designer.crowd.is_at_chance(designer.n_classes)


def error_curve(designer: Designer, chosen: CurvePoint) -> list[CurvePoint]:
    """Rough errors of draft codes and of majority vote, at sizes around the chosen one, which is among the points."""
    scale = max(chosen.size, 5)
    sizes = {round(step * scale) for step in _CURVE_STEPS} - {chosen.size}
    points = [
        CurvePoint(
            size,
            designer.predict(designer.draft(size), ROUGH).error,
            designer.predict(majority_code(designer.n_classes, size), ROUGH).error,
        )
        for size in sizes
        if size <= max(chosen.size, _LONGEST_CURVE)
    ]
    return sorted([chosen, *points])


def _first_to_meet(
    choose: Callable[[int], Choice], target: float, sizes: range, size: int, tolerance: float
) -> int | None:
    """A size that meets the target where the one below does not, searching from `size`.

    Errors fall about exponentially, which aims each step. Steps in one direction at least double, to cross plateaus.
    """
    failing, passing = sizes.start - 1, sizes.stop
    direction, stride = 0, 1.0
    while True:
        choice = choose(size)
        met = meets(choice, target)
        failing, passing = (failing, size) if met else (size, passing)
        if passing == sizes.stop and failing == sizes[-1]:
            return None
        if passing < sizes.stop and passing - failing <= max(1, tolerance * passing):
            return passing
        stride = 2 * stride if direction == (-1 if met else 1) else max(1, tolerance * size)
        direction = -1 if met else 1
        aim = size * float(np.clip(_exponent(target) / _exponent(choice.prediction.error), 0.25, 4))
        size = min(size + direction * int(max(direction * (aim - size), stride)), sizes[-1])
        if not failing < size < passing:
            size = (failing + passing) // 2


def _exponent(error: float) -> float:
    """Negative for any error from 0 to 1."""
    return math.log(max(error, 1e-300) / 2)
