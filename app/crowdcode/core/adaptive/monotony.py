"""A crowd that keeps giving one answer. Either the questions all deserve it, or people are not looking.

The questions that tell most about the items cannot tell which, so while the crowd is unproven, others are asked.
"""

import numpy as np

from crowdcode.core.adaptive.history import History
from crowdcode.core.answers import DIRECT, MISSING
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding import CrowdModel

_UNPROVEN = 0.05
_ALIKE, _FEWEST_ALIKE = 0.9, 5


def to_break_monotony(
    model: CrowdModel, history: History, posterior: Floats, rng: np.random.Generator
) -> tuple[Floats, Bools]:
    """The posterior to ask by, and the rows that must get a yes/no question."""
    answers, yes_no_only = history.answers, np.zeros(len(posterior), dtype=bool)
    if model.blindness < _UNPROVEN:
        return posterior, yes_no_only
    n_classes, is_given = answers.n_classes - answers.has_strays, answers.value != MISSING
    is_direct = answers.question == DIRECT
    if _usual(answers.value[is_given & ~is_direct]) == 0:  # the classes that were expected may be the wrong ones
        return np.tile(model.anything, (len(posterior), 1)), yes_no_only
    label = _usual(answers.value[is_direct & (answers.value >= 0) & (answers.value < n_classes)])
    if label is None:
        return posterior, yes_no_only
    # Half of the questions then name that label, and half name another.
    yes_no_only, posterior = history.counts().is_labelled, posterior.copy()
    rows = np.flatnonzero(yes_no_only)
    posterior[rows] = 0
    posterior[rows, label] = posterior[rows, (label + rng.integers(1, n_classes, len(rows))) % n_classes] = 0.5
    return posterior, yes_no_only


def _usual(values: Ints) -> int | None:
    n_given = np.bincount(values, minlength=1)
    return int(n_given.argmax()) if n_given.max() >= max(_FEWEST_ALIKE, _ALIKE * len(values)) else None
