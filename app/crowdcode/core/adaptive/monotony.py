"""A crowd that keeps giving one label. Either every item is of that class, or people are not looking.

More picks from the whole list cannot tell which. Yes/no questions can, if only half of them name that label.
"""

import numpy as np

from crowdcode.core.adaptive.history import History
from crowdcode.core.answers import DIRECT
from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.decoding import CrowdModel

_UNPROVEN = 0.05
_ALIKE, _FEWEST_ALIKE = 0.9, 5


def to_break_monotony(
    model: CrowdModel, history: History, posterior: Floats, rng: np.random.Generator
) -> tuple[Floats, Bools]:
    """The posterior to ask by, and the rows that must get a yes/no question."""
    answers, n_classes = history.answers, history.answers.n_classes - history.answers.has_strays
    labels = answers.value[(answers.question == DIRECT) & (answers.value >= 0) & (answers.value < n_classes)]
    n_given = np.bincount(labels, minlength=n_classes)
    if model.blindness < _UNPROVEN or n_given.max() < max(_FEWEST_ALIKE, _ALIKE * len(labels)):
        return posterior, np.zeros(len(posterior), dtype=bool)
    is_labelled, label, posterior = history.counts().is_labelled, n_given.argmax(), posterior.copy()
    rows = np.flatnonzero(is_labelled)
    posterior[rows] = 0
    posterior[rows, label] = posterior[rows, (label + rng.integers(1, n_classes, len(rows))) % n_classes] = 0.5
    return posterior, is_labelled
