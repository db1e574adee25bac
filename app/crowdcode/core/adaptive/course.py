"""What a job aims at, and the few figures that each refit sets for the leases that follow it."""

from dataclasses import dataclass, replace
from math import ceil, exp, log2

import numpy as np

from crowdcode.core.adaptive.balance import Balance
from crowdcode.core.adaptive.history import Counts
from crowdcode.core.adaptive.outlook import Outlook, log_odds
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.decoding import Labels

FIRST_BATCH = 20
"""A worker is a newcomer for so many answers."""

_LEAST_ERROR = 0.002  # what a job that has only a budget aims at
_CAP_FACTOR = 4  # an item is given up after this many times the answers that others need
_KNOWN_DOUBT = 0.25
_FEWEST_TO_DESPAIR = 100
_TURNOVER_MEMORY = 500  # answers
BFLOOR = 0.0


@dataclass(frozen=True)
class Goal:
    target_error: float | None = None
    budget: int | None = None
    """The most answers that the job may hold, missing ones included."""

    @property
    def aim(self) -> float:
        return self.target_error or _LEAST_ERROR


@dataclass(frozen=True)
class Course:
    waterline: float
    """The doubt that every item must get below, as far as can be foreseen."""

    settled_doubt: float
    """An item with no more doubt than this is not offered, even to a worker who can be given nothing else."""

    max_answers: int
    """An item that is still in doubt after so many is unresolved."""

    is_over: bool = False
    """Whether the target is met, or so many items ended unresolved that the rest are not worth paying for."""

    missing_share: float = 0.0
    turnover: float = 0.0
    """The share of recent answers that came from newcomers."""

    n_answers: int = 0
    n_workers: int = 0
    expected_answers: int | None = None
    """How many the job will hold in the end, if no budget stops it. None until it has set a pace."""

    @classmethod
    def first(cls, goal: Goal, depth: float) -> "Course":
        """Before any fit. `depth` is how many answers a faultless worker would need for an item."""
        return cls(3 * goal.aim, goal.aim / 2, ceil(_CAP_FACTOR * (depth - log2(max(goal.aim, 1e-6)))))

    def after_fit(self, goal: Goal, depth: float, answers: Answers, labels: Labels) -> "Course":
        counted = ~labels.gold
        counts = Counts(*(count[counted] for count in Counts.of(answers)))
        doubt = 1 - labels.confidence[counted]
        known = (doubt < _KNOWN_DOUBT) & (counts.answered > 0)
        usual_answers = counts.answered[known].sum() / max(1, known.sum())
        course, n_answers = Course.first(goal, depth), len(answers.item)
        course = replace(
            course,
            max_answers=max(course.max_answers, ceil(_CAP_FACTOR * usual_answers)),
            missing_share=float(counts.missing.sum() / (n_answers + FIRST_BATCH)),
            turnover=self._turnover(n_answers, answers.n_workers),
            n_answers=n_answers,
            n_workers=answers.n_workers,
        )
        capped = course.capped(counts)
        hopeless = capped[~known].sum() >= max(_FEWEST_TO_DESPAIR, 10 * known.sum())
        if hopeless or not Balance.of(labels).answers_wanted(goal.target_error):
            return replace(course, is_over=True, expected_answers=n_answers)
        gained = (log_odds(doubt) - log_odds(_first_doubt(answers)[counted]))[counts.answered > 0].sum()
        if not known.any() or gained <= 0:
            return course
        return course._looking_ahead(goal, doubt, capped, pace=float(gained / n_answers))

    @property
    def refit_after(self) -> float | None:
        """The number of answers at which a refit is due. They come closer together as the end nears."""
        if self.expected_answers is None:
            return None
        return self.n_answers + max((self.expected_answers - self.n_answers) / 2, self.n_answers / 40, FIRST_BATCH)

    def capped(self, counts: Counts) -> Bools:
        # Skips weigh less in a crowd that skips a lot, where they say little about the item.
        return counts.answered + counts.missing * (1 - self.missing_share) ** 2 >= self.max_answers

    def _looking_ahead(self, goal: Goal, doubt: Floats, capped: Bools, pace: float) -> "Course":
        # The other items make up for the unresolved ones, unless those leave next to nothing of the target.
        allowance = (goal.aim * len(doubt) - doubt[capped].sum()) / max(1, np.count_nonzero(~capped))
        in_reach = allowance > goal.aim / 5
        settled_doubt = float(min(goal.aim, allowance) if in_reach else goal.aim) / 2
        outlook = Outlook.of(doubt[~capped], doubt[capped], pace)
        waterline = max(settled_doubt, outlook.waterline_for_error(goal.aim))
        expected_answers = self.n_answers + ceil(outlook.price(waterline))
        if goal.budget is not None:
            affordable = outlook.waterline_for_budget(goal.budget - self.n_answers)
            waterline, settled_doubt = max(waterline, affordable), max(settled_doubt, BFLOOR * affordable)
        return replace(self, waterline=waterline, settled_doubt=settled_doubt, expected_answers=expected_answers)

    def _turnover(self, n_answers: int, n_workers: int) -> float:
        new_answers = n_answers - self.n_answers
        if new_answers <= 0:
            return self.turnover
        latest = min(1.0, FIRST_BATCH * (n_workers - self.n_workers) / new_answers)
        return latest + (self.turnover - latest) * exp(-new_answers / _TURNOVER_MEMORY)


def _first_doubt(answers: Answers) -> Floats:
    """Of each item before any answer."""
    doubt = np.full(answers.n_items, 1 - (1 / answers.n_classes if answers.shares is None else answers.shares.max()))
    doubt[list(answers.priors)] = [1 - prior.max() for prior in answers.priors.values()]
    return doubt
