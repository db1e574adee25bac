"""How far a job has to go, from the doubts of its latest fit.

The cheapest way to a mean doubt is to bring every item below one waterline, and the last answer on an item takes it
well below. Answers raise the log-odds of an item's label at a steady pace, which the job's own answers measure. So a
waterline has both an error and a price, and either can be solved for.
"""

from dataclasses import dataclass

import numpy as np

from crowdcode.core.arrays import Floats

_WATERLINES = np.geomspace(1e-7, 0.5, 120)
_OVERSHOOT = 0.35
"""What is left of an item's doubt when it has crossed the waterline, as a share of the waterline."""


@dataclass(frozen=True)
class Outlook:
    errors: Floats
    """For each waterline, the job's error once every open item is below it."""

    prices: Floats
    """For each waterline, the answers that this takes."""

    @classmethod
    def of(cls, doubt: Floats, fixed_doubt: Floats, pace: float) -> "Outlook":
        """`doubt` is that of the items that can still be asked about, and `pace` is in log-odds per answer."""
        doubt = np.sort(doubt)
        n_below = np.searchsorted(doubt, _WATERLINES)
        n_above, left = len(doubt) - n_below, _OVERSHOOT * _WATERLINES
        doubt_below = np.append(0, doubt.cumsum())[n_below]
        odds_above = np.append(log_odds(doubt)[::-1].cumsum()[::-1], 0)[n_below]
        errors = (fixed_doubt.sum() + doubt_below + n_above * left) / max(1, len(doubt) + len(fixed_doubt))
        return cls(errors, (n_above * log_odds(left) - odds_above) / pace)

    def waterline_for_error(self, error: float) -> float:
        """The highest that leaves no more than this error, or the lowest of all."""
        return float(_WATERLINES[np.flatnonzero(self.errors <= error).max(initial=0)])

    def waterline_for_budget(self, answers: float) -> float:
        """The lowest that so many answers pay for, or the highest of all."""
        return float(_WATERLINES[np.flatnonzero(self.prices <= answers).min(initial=len(_WATERLINES) - 1)])

    def price(self, waterline: float) -> float:
        return float(np.interp(waterline, _WATERLINES, self.prices))


def log_odds(doubt: Floats) -> Floats:
    """That the label is right."""
    doubt = np.clip(doubt, 1e-9, 1 - 1e-9)
    return np.log((1 - doubt) / doubt)
