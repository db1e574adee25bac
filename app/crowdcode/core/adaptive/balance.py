"""The running totals that tell a job, between refits, whether its target looks met."""

from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from crowdcode.core.decoding import Labels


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
            return inf
        excess = self.doubt - target_error * self.items
        # Near the end an answer removes about as much doubt as the target. Aiming a little past it keeps batches full.
        return max(self.unstarted, ceil(excess / target_error + self.items / 100) if excess > 0 else 0)
