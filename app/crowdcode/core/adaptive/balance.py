"""The running totals that tell a job, between refits, whether its target looks met."""

from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from crowdcode.core.arrays import Bools, Floats

_RESERVE = 1.2


@dataclass(frozen=True)
class Balance:
    """Running totals over the items without gold. Each refit corrects them."""

    items: int = 0
    unstarted: int = 0
    doubt: float = 0.0
    """The expected number of wrong labels. An unstarted item has no label, and counts in full."""

    @classmethod
    def of(cls, doubt: Floats, started: Bools) -> "Balance":
        return cls(len(doubt), int(np.count_nonzero(~started)), float(np.where(started, doubt, 1).sum()))

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(self.items + other.items, self.unstarted + other.unstarted, self.doubt + other.doubt)

    def __sub__(self, other: "Balance") -> "Balance":
        return self + Balance(-other.items, -other.unstarted, -other.doubt)

    def answers_wanted(self, target_error: float | None) -> float:
        """How many tasks may be out before the target could be met."""
        if target_error is None:
            return inf
        excess = self.doubt - target_error * self.items
        # Near the end an answer removes about as much doubt as the target. Aiming a little past it keeps batches full.
        return max(self.unstarted, ceil(excess / target_error + self.items / 100) if excess > 0 else 0)

    def must_spread(self, answers_left: int | None, size: int) -> bool:
        """Whether a batch of this size would eat into what the budget needs to give every item a label."""
        return answers_left is not None and self.unstarted > 0 and answers_left - size < _RESERVE * self.unstarted
