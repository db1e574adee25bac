"""The order in which items are offered. An item's rank is minus its urgency, and the lowest goes first.

The queue has three stretches:

1. started items that are still wide open, the most doubtful first;
2. items that nobody has answered, at random;
3. items whose label is likely, the most doubtful first.

Seeing an item through to a likely label before starting another is what removes most error per answer, since the
first answers alone seldom name the class. It also means that there are soon items to test newcomers on. With few
classes the very first answer removes most, so there the unstarted items go first.
"""

from typing import NamedTuple

import numpy as np

from crowdcode.core.adaptive.balance import Balance
from crowdcode.core.adaptive.course import Course
from crowdcode.core.adaptive.history import Counts
from crowdcode.core.arrays import Bools, Floats

TOP_URGENCY = 2.0
JITTER = 1.01
"""Urgencies are raised by lot, up to this factor, so that equal items come in random order."""

_OPEN_DOUBT = 0.6
_FEW_CLASSES = 6
_LEASE_DISCOUNT = 0.5
_DISPUTED_DOUBT = 0.05


class Places(NamedTuple):
    """Where each of some items stands."""

    doubt: Floats
    rank: Floats
    """NaN for an item that wants no further task now."""

    open: Bools
    unresolved: Bools
    started: Bools
    gold: Bools

    def balance(self) -> Balance:
        return Balance.of(self.doubt[~self.gold], self.started[~self.gold])


def likely_doubt(n_classes: int) -> float:
    """The doubt below which an item's label counts as likely."""
    return min(_OPEN_DOUBT, 0.7 * (1 - 1 / n_classes))


def unstarted_urgency(n_classes: int) -> float:
    return 1.0 if n_classes <= _FEW_CLASSES else _OPEN_DOUBT


def place_items(
    course: Course, n_classes: int, doubt: Floats, counts: Counts, gold: Bools, spent: Bools, rng: np.random.Generator
) -> Places:
    """Items that are `spent` can gain nothing from more answers, whatever their doubt."""
    likely = likely_doubt(n_classes)
    unanswered = counts.answered == 0
    urgency = np.where(unanswered, unstarted_urgency(n_classes), doubt) * rng.uniform(1, JITTER, len(doubt))
    # An item waits behind the unstarted ones while a task is out, as its next question is better chosen afterwards.
    urgency = np.where(counts.leased > 0, np.minimum(urgency, likely) * _LEASE_DISCOUNT**counts.leased, urgency)
    capped, closed = course.capped(counts), gold | spent
    is_open = ((doubt > course.settled_doubt) | unanswered) & ~capped & ~closed & (not course.is_over)
    # No more tasks are out at once than the bits that the item lacks, and one for luck.
    has_room = (counts.leased < 1 - np.log2(np.maximum(1 - doubt, 1e-9))) & (urgency > course.settled_doubt)
    wanted = is_open & ((counts.leased == 0) | has_room)
    unresolved = ((capped & (doubt > _DISPUTED_DOUBT)) | unanswered) & ~is_open & ~closed
    doubt = np.where(unanswered, 1, doubt)  # its label is empty
    return Places(doubt, np.where(wanted, -urgency, np.nan), is_open, unresolved, course.started(counts), gold)
