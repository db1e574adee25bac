"""How far a job has to go, from the doubts of its latest fit.

The cheapest way to a mean doubt is to bring every item below one threshold, and the last answer on an item takes it
well below. Answers raise the log-odds of an item's true class at a steady pace, which the job's own answers measure.
So a threshold has both an error and a price, and either can be solved for.
"""

from dataclasses import dataclass

import numpy as np

from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.probability import log_odds_against

_THRESHOLDS = np.geomspace(1e-7, 0.5, 120)
_OVERSHOOT = 0.35
"""What is left of an item's doubt when it has crossed the threshold, as a share of the threshold."""


def true_log_odds(doubt: Floats, n_classes: int) -> Floats:
    """The expected log-odds of the true class, of an item with this doubt. Those of its label would leap at the first
    answer, right or wrong. The doubt is shared by all other classes at first, and falls on one rival in the end."""
    n_rivals = 1 + (n_classes - 2) * np.minimum(doubt / (1 - 1 / n_classes), 1)
    return np.asarray((1 - doubt) * log_odds_against(doubt) - doubt * log_odds_against(doubt / n_rivals))


@dataclass(frozen=True)
class Outlook:
    errors: Floats
    """For each threshold, the mean doubt once every open item is below it."""

    prices: Floats
    """For each threshold, the answers that this takes."""

    @classmethod
    def of(cls, doubt: Floats, pace: float, n_classes: int) -> "Outlook":
        """`pace` is what an answer adds to `true_log_odds`."""
        doubt = np.sort(doubt)
        n_below = np.searchsorted(doubt, _THRESHOLDS)
        n_above, left = len(doubt) - n_below, _OVERSHOOT * _THRESHOLDS
        doubt_below = np.append(0, doubt.cumsum())[n_below]
        odds_above = np.append(true_log_odds(doubt, n_classes)[::-1].cumsum()[::-1], 0)[n_below]
        errors = (doubt_below + n_above * left) / max(1, len(doubt))
        return cls(errors, (n_above * true_log_odds(left, n_classes) - odds_above) / pace)

    def threshold_for_error(self, error: float) -> float:
        """The highest that leaves no more than this error, or the lowest of all."""
        return float(_THRESHOLDS[np.flatnonzero(self.errors <= error).max(initial=0)])

    def threshold_for_budget(self, answers: float) -> float:
        """The lowest that so many answers pay for, or the highest of all."""
        return float(_THRESHOLDS[np.flatnonzero(self.prices <= answers).min(initial=len(_THRESHOLDS) - 1)])

    def price(self, threshold: float) -> float:
        return float(np.interp(threshold, _THRESHOLDS, self.prices))
