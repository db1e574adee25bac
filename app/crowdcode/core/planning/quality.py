"""Crowd quality, and the error bound and budget that follow from it (Karger, Oh and Shah, "Crowd Centrality").

With l answers to a yes/no question, message passing errs on at most exp(-l q / 16) of many items, provided that
l q > sqrt(2) and that independent workers beat chance. K ordered classes are K - 1 such questions, for K times that.
"""

import math

from crowdcode.core.crowd import Crowd


def crowd_quality(crowd: Crowd, n_classes: int = 2) -> float:
    """q = E[(2p - 1)^2], where p is a worker's accuracy on a balanced question. A missing answer adds nothing."""
    squared_edge = (crowd.mean_reliability - 1 / n_classes) ** 2 + crowd.reliability_variance
    return (1 - crowd.missing) * squared_edge * (n_classes / (n_classes - 1)) ** 2


def bound_applies(crowd: Crowd) -> bool:
    return crowd.is_independent and crowd.mean_reliability > 1 / 2


def quality_bound(quality: float, n_answers: int, n_ordered: int = 2) -> float | None:
    """The bound when `n_answers` are spread evenly over the thresholds, or None if they are too few for it to hold."""
    strength = n_answers // (n_ordered - 1) * quality
    return _union(n_ordered) * math.exp(-strength / 16) if strength > math.sqrt(2) else None


def quality_budget(quality: float, target: float, n_ordered: int = 2) -> int:
    """The answers per item at which the bound meets the target."""
    enough = math.ceil(16 * math.log(_union(n_ordered) / target) / quality)
    return (n_ordered - 1) * max(enough, math.floor(math.sqrt(2) / quality) + 1)


def _union(n_ordered: int) -> int:
    return 1 if n_ordered == 2 else n_ordered
