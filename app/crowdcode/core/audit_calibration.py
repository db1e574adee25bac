"""Corrects a decoder's doubts with what an audit found."""

from dataclasses import dataclass

from scipy.special import expit, logit

from crowdcode.core.arrays import Floats

_LEAST_DOUBT = 1e-12


@dataclass(frozen=True)
class Calibration:
    """logit(real doubt) = shift + slope * logit(the decoder's doubt). It never changes a label, or the doubts' order."""

    shift: float = 0.0
    slope: float = 1.0

    def doubt(self, doubt: Floats) -> Floats:
        if (self.shift, self.slope) == (0, 1):
            return doubt
        return expit(self.shift + self.slope * _log_odds(doubt))


def _log_odds(doubt: Floats) -> Floats:
    return logit(doubt.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT))
