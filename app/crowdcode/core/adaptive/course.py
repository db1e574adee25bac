"""What a job aims at, and the few figures that each refit sets for the leases that follow it."""

from dataclasses import dataclass, replace
from math import ceil, exp, inf, log, log2

import numpy as np

from crowdcode.core.adaptive.balance import Balance
from crowdcode.core.adaptive.history import Counts
from crowdcode.core.adaptive.outlook import Outlook, log_odds
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.decoding import CrowdModel, Fit

FIRST_BATCH = 20
"""A worker is a newcomer for so many answers."""

_LEAST_ERROR = 0.002  # what a job that has only a budget aims at
_CAP_FACTOR = 4  # an item is given up after this many times the answers that others need
_SKIPS_TO_GO_ON = 5
_ALWAYS_CHECKED_DOUBT = 0.15
_KNOWN_DOUBT = 0.25
_MOST_CAP_GROWTH = 8
_FAIR_TRIAL, _FAIR_TRIAL_PER_ITEM = 2_000, 40  # answers, before a crowd is found to tell nothing
_TURNOVER_MEMORY = 500  # answers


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
    checked_doubt: float
    """An item with more doubt than this is likely to need another answer, so it may as well test a worker."""

    settled_doubt: float
    """An item with no more doubt than this is not offered, even to a worker who can be given nothing else."""

    max_answers: int
    """An item that is still in doubt after so many is unresolved."""

    is_over: bool = False
    """Whether the target is met, or the crowd's answers tell too little for any item to get there."""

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
        return cls(
            min(3 * goal.aim, _ALWAYS_CHECKED_DOUBT),
            goal.aim / 2,
            ceil(_CAP_FACTOR * (depth - log2(max(goal.aim, 1e-6)))),
        )

    def after_fit(self, goal: Goal, depth: float, answers: Answers, fit: Fit) -> "Course":
        counted = ~fit.labels.gold
        counts = Counts(*(count[counted] for count in Counts.of(answers)))
        doubt, answered = 1 - fit.labels.confidence[counted], counts.answered > 0
        n_answers, n_given = len(answers.item), int(counts.answered.sum())
        gained = float((log_odds(doubt) - log_odds(_first_doubt(answers, fit.model)[counted]))[answered].sum())
        # What an item needs, at the pace at which answers have raised the log-odds of labels so far.
        usual_answers = log(answers.n_classes / goal.aim) * n_given / gained if gained > 0 else None
        first = Course.first(goal, depth)
        highest_cap = _MOST_CAP_GROWTH * first.max_answers
        course = replace(
            first,
            max_answers=ceil(np.clip(_CAP_FACTOR * (usual_answers or 0), first.max_answers, highest_cap)),
            missing_share=_missing_share(counts) if n_given else 0.0,
            turnover=self._turnover(n_answers, answers.n_workers),
            n_answers=n_answers,
            n_workers=answers.n_workers,
        )
        fair_trial = min(_FAIR_TRIAL, _FAIR_TRIAL_PER_ITEM * len(doubt))
        had_fair_trial = (n_given or n_answers) >= fair_trial and answers.n_workers >= first.max_answers
        n_known = np.count_nonzero(doubt[answered] < _KNOWN_DOUBT)
        hopeless = had_fair_trial and (usual_answers or inf) > highest_cap and n_known <= answered.sum() / 5
        if not Balance.of(np.where(answered, doubt, 1), course.started(counts)).answers_wanted(goal.target_error):
            return replace(course, is_over=True, expected_answers=n_answers)
        if hopeless:
            # One wild fit must not end a job that was on its way.
            return replace(course, is_over=self.expected_answers is None)
        if gained <= 0 or not n_known:
            return course
        capped = course.capped(counts)
        return course._looking_ahead(goal, np.where(capped & ~answered, 1, doubt), capped, pace=gained / n_answers)

    @property
    def refit_after(self) -> float | None:
        """The number of answers at which a refit is due. They come closer together as the end nears."""
        if self.expected_answers is None:
            return None
        return self.n_answers + max((self.expected_answers - self.n_answers) / 2, self.n_answers / 40, FIRST_BATCH)

    def started(self, counts: Counts) -> Bools:
        """Which items have an answer, or so many skips that the job need not wait for one."""
        return (counts.answered > 0) | (self._skips(counts) >= _SKIPS_TO_GO_ON)

    def capped(self, counts: Counts) -> Bools:
        return counts.answered + self._skips(counts) >= self.max_answers

    def _skips(self, counts: Counts) -> Floats:
        # A skip says much about the item in a crowd that seldom skips, and little in one that often does.
        return max(3 * (1 - self.missing_share) ** 2, 0.05) * counts.missing

    def _looking_ahead(self, goal: Goal, doubt: Floats, capped: Bools, pace: float) -> "Course":
        # The other items make up for the unresolved ones, unless those leave next to nothing of the target.
        allowance = (goal.aim * len(doubt) - doubt[capped].sum()) / max(1, np.count_nonzero(~capped))
        in_reach = allowance > goal.aim / 5
        settled_doubt = float(min(goal.aim, allowance) if in_reach else goal.aim) / 2
        outlook = Outlook.of(doubt[~capped], doubt[capped], pace)
        waterline = max(settled_doubt, outlook.waterline_for_error(goal.aim))
        expected_answers = self.n_answers + ceil(outlook.price(waterline))
        checked_doubt = min(waterline, _ALWAYS_CHECKED_DOUBT)
        if goal.budget is not None:
            checked_doubt = max(checked_doubt, outlook.waterline_for_budget(goal.budget - self.n_answers))
        return replace(
            self, checked_doubt=checked_doubt, settled_doubt=settled_doubt, expected_answers=expected_answers
        )

    def _turnover(self, n_answers: int, n_workers: int) -> float:
        new_answers = n_answers - self.n_answers
        if new_answers <= 0:
            return self.turnover
        latest = min(1.0, FIRST_BATCH * (n_workers - self.n_workers) / new_answers)
        return latest + (self.turnover - latest) * exp(-new_answers / _TURNOVER_MEMORY)


def _missing_share(counts: Counts) -> float:
    """The mean over items, so that one item that everybody skips does not make skipping look usual."""
    tasks = counts.answered + counts.missing
    return float(np.mean(counts.missing[tasks > 0] / tasks[tasks > 0]))


def _first_doubt(answers: Answers, model: CrowdModel) -> Floats:
    """Of each item before any answer."""
    doubt = np.full(answers.n_items, 1 - model.shares.max())
    distrusted = (1 - model.trust) * model.shares
    doubt[list(answers.priors)] = [1 - (model.trust * prior + distrusted).max() for prior in answers.priors.values()]
    return doubt
