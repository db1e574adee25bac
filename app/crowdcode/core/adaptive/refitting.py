"""The fit that a running job acts on."""

from crowdcode.core.answers import Answers
from crowdcode.core.decoding import CrowdModel, Fit, fit


def steady_fit(answers: Answers, previous: CrowdModel | None) -> Fit:
    """A fresh fit, so that labels depend on the answers alone, unless it overlooks copiers who were already found.

    A fit that takes copiers for experts is far too sure, so it is just the one on which a job would complete. Starting
    from the previous model tests the known groups again, and drops those that no longer stand.
    """
    fresh = fit(answers)
    if previous is None or (fresh.model.groups >= 0).any() or not (previous.groups >= 0).any():
        return fresh
    return fit(answers, previous)
