"""Who is given work, and how much of it tests her."""

from dataclasses import dataclass

import numpy as np

from crowdcode.core.adaptive.course import FIRST_BATCH, Course
from crowdcode.core.adaptive.questions import information
from crowdcode.core.decoding import CrowdModel, WorkerBelief
from crowdcode.core.questions import MAX_LISTED_CLASSES

_FEWEST_ANSWERS = 10
_SURELY_GUESSING = 0.9
_PROVEN, _WEAK, _USELESS = 0.9, 0.7, 0.2  # relative worths
_BRISK_TURNOVER = 0.1
_LARGEST_TEAM = 24
_NOBODY = 2**31 - 1


@dataclass(frozen=True)
class Applicant:
    """A worker who asks for work."""

    number: int
    belief: WorkerBelief
    n_answers: int
    n_missing: int

    @property
    def is_stand_in(self) -> bool:
        """On a batch platform, tasks are leased to a negative number before anyone knows who will take them."""
        return self.number < 0

    @property
    def is_new(self) -> bool:
        return self.n_answers < FIRST_BATCH


def fitted_belief(model: CrowdModel, worker: int) -> WorkerBelief:
    return model.belief(_NOBODY if worker < 0 else worker)


def is_dismissed(model: CrowdModel, course: Course, worker: Applicant) -> bool:
    """Whether to give her no work. It is decided anew each time, so a refit can clear her."""
    given = worker.n_answers - worker.n_missing
    if worker.n_answers >= FIRST_BATCH and given <= worker.n_answers / 10 and course.missing_share < 0.4:
        return course.n_answers >= 10 * worker.n_answers
    if given < _FEWEST_ANSWERS:
        return False
    if model.guessing(worker.belief) > _SURELY_GUESSING:
        return True
    # Someone who is merely weak is let go only while better ones keep coming, and never from a small team.
    replaceable = course.turnover > _BRISK_TURNOVER and course.n_workers > _LARGEST_TEAM
    return relative_worth(model, worker.belief) < (_WEAK if replaceable else _USELESS)


def is_proven(model: CrowdModel, worker: Applicant) -> bool:
    """Whether she can be trusted with items that are still wide open."""
    return worker.is_stand_in or (not worker.is_new and relative_worth(model, worker.belief) > _PROVEN)


def relative_worth(model: CrowdModel, belief: WorkerBelief) -> float:
    """What her answer to an even question tells, against a newcomer's."""
    n_listed, even = np.array([min(MAX_LISTED_CLASSES, len(model.shares) // 2)]), np.array([0.5])
    hers, newcomers = (information(even, model.yes_rates(b, n_listed))[0] for b in (belief, model.belief(_NOBODY)))
    return float(hers / max(newcomers, 1e-9))
