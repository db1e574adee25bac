"""What a job aims at, how far it has to go, and the few figures that each refit sets for the leases that follow."""

from dataclasses import dataclass, replace
from math import ceil, exp, log2

import numpy as np

from crowdcode.core.adaptive.history import Counts
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.decoding import Labels

LEAST_ERROR = 0.002
"""What a job that has only a budget aims at."""

CAP_FACTOR = 4.0
"""An item is given up after this many times the answers that others need."""

FIRST_BATCH = 20
_TURNOVER_MEMORY = 500
_FEWEST_TO_DESPAIR = 100


@dataclass(frozen=True)
class Goal:
    target_error: float | None = None
    budget: int | None = None
    """In answers, missing ones included."""


@dataclass(frozen=True)
class Balance:
    """Running totals over the items without gold. Each refit corrects them."""

    items: int = 0
    unstarted: int = 0
    doubt: float = 0.0
    """The expected number of wrong labels. An unstarted item has no label, and counts in full."""

    @classmethod
    def of(cls, labels: Labels) -> "Balance":
        counted = ~labels.gold
        unstarted = counted & (labels.answers == 0)
        doubt = np.where(unstarted, 1, 1 - labels.confidence)
        return cls(int(counted.sum()), int(unstarted.sum()), float(doubt[counted].sum()))

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(self.items + other.items, self.unstarted + other.unstarted, self.doubt + other.doubt)

    def __sub__(self, other: "Balance") -> "Balance":
        return self + Balance(-other.items, -other.unstarted, -other.doubt)

    def answers_wanted(self, target_error: float | None) -> float:
        """How many tasks may be out before the target could be met."""
        if target_error is None:
            return float("inf")
        excess = self.doubt - target_error * self.items
        # Near the end an answer removes about as much doubt as the target. Aiming a little past it keeps batches full.
        return max(self.unstarted, ceil(excess / target_error + self.items / 100) if excess > 0 else 0)


@dataclass(frozen=True)
class Course:
    settled_doubt: float
    """An item with no more doubt than this wants no answer."""

    max_answers: int
    """An item that is still in doubt after so many is unresolved."""

    is_over: bool = False
    """Whether the target is met, or so many items ended unresolved that the rest are not worth paying for."""

    missing_share: float = 0.0
    turnover: float = 0.0
    """The share of recent answers that were newcomers' first batches."""

    n_answers: int = 0
    n_workers: int = 0
    refit_after: float | None = None
    """The number of answers at which a refit may well find the target met."""

    @classmethod
    def first(cls, goal: Goal, depth: float) -> "Course":
        """Before any fit. `depth` is how many answers a faultless worker would need for an item."""
        aim = goal.target_error or LEAST_ERROR
        return cls(settled_doubt=aim / 2, max_answers=ceil(CAP_FACTOR * (depth - log2(max(aim, 1e-6)))))

    def after_fit(self, goal: Goal, depth: float, answers: Answers, labels: Labels) -> "Course":
        first = Course.first(goal, depth)
        counts = Counts(*(count[~labels.gold] for count in Counts.of(answers)))
        doubt = 1 - labels.confidence[~labels.gold]
        known = (doubt < 0.25) & (counts.answered > 0)
        usual_answers = float(counts.answered[known].mean()) if known.any() else 0.0
        n_answers = len(answers.item)
        wanted = Balance.of(labels).answers_wanted(goal.target_error)
        course = Course(
            settled_doubt=first.settled_doubt,
            max_answers=max(first.max_answers, ceil(CAP_FACTOR * usual_answers)),
            missing_share=float(counts.missing.sum() / (n_answers + FIRST_BATCH)),
            turnover=self._turnover(n_answers, answers.n_workers),
            n_answers=n_answers,
            n_workers=answers.n_workers,
            refit_after=n_answers + max(wanted / 3, n_answers / 50, FIRST_BATCH) if goal.target_error else None,
        )
        capped = course.capped(counts)
        hopeless = capped[~known].sum() >= max(_FEWEST_TO_DESPAIR, 10 * known.sum())
        settled_doubt = _settled_doubt(2 * first.settled_doubt, doubt, capped)
        return replace(course, settled_doubt=settled_doubt, is_over=bool(hopeless or not wanted))

    def capped(self, counts: Counts) -> Bools:
        # Skips weigh less in a crowd that skips a lot, where they say little about the item.
        return counts.answered + counts.missing * (1 - self.missing_share) ** 2 >= self.max_answers

    def _turnover(self, n_answers: int, n_workers: int) -> float:
        new_answers = n_answers - self.n_answers
        if new_answers <= 0:
            return self.turnover
        latest = min(1.0, FIRST_BATCH * (n_workers - self.n_workers) / new_answers)
        return latest + (self.turnover - latest) * exp(-new_answers / _TURNOVER_MEMORY)


def _settled_doubt(aim: float, doubt: Floats, capped: Bools) -> float:
    """Half of what the open items may keep, once the unresolved have taken their part of the target.

    When those leave next to nothing, the target is out of reach, and the others are not polished to make up for it.
    """
    left = (aim * len(doubt) - doubt[capped].sum()) / max(1, np.count_nonzero(~capped))
    return float(min(aim, left) if left > aim / 5 else aim) / 2
