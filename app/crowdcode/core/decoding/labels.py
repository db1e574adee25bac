"""What every decoder returns, and the one way in which scores become labels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from crowdcode.core.answers import MISSING, Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.lots import draw_pair_lots

NO_LABEL = -1

# Scores this close are equal: the order of a sum must not decide a label.
_TIE_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Labels:
    """Parallel arrays with an entry per item."""

    label: Ints
    """NO_LABEL for an item that has neither gold nor any answer but missing ones."""

    confidence: Floats
    """The chance that the label is right; with no label, the chance that the best guess would be."""

    tied: Bools
    answers: Ints
    """How many answers the item has, missing ones included."""

    gold: Bools

    @property
    def estimated_error(self) -> float:
        """The expected share of wrong labels among the items without gold. An empty label counts as wrong."""
        doubt = np.where(self.label == NO_LABEL, 1, 1 - self.confidence)[~self.gold]
        return float(doubt.mean()) if doubt.size else 0.0


def choose_labels(answers: Answers, pages: Iterable[tuple[slice, Floats, Floats]]) -> Labels:
    """Give each item its highest-scoring class. A page is a range of items, their scores and their posteriors."""
    label = np.zeros(answers.n_items, dtype=np.int64)
    confidence = np.zeros(answers.n_items)
    tied = np.zeros(answers.n_items, dtype=bool)
    gold = np.zeros(answers.n_items, dtype=bool)
    gold[list(answers.gold)] = True
    answered = np.bincount(answers.item[answers.value != MISSING], minlength=answers.n_items) > 0

    for items, scores, posterior in pages:
        best = are_best(scores)
        chosen = best.argmax(axis=1)
        tied[items] = (best.sum(axis=1) > 1) & answered[items] & ~gold[items]
        if (rows := np.flatnonzero(tied[items])).size:
            lots = draw_pair_lots([answers.item_ids[items.start + row] for row in rows.tolist()], answers.classes)
            chosen[rows] = np.where(best[rows], lots, 0).argmax(axis=1)
        label[items] = chosen
        confidence[items] = posterior[np.arange(len(chosen)), chosen]

    label[~answered] = NO_LABEL
    label[list(answers.gold)] = list(answers.gold.values())
    confidence[gold] = 1.0
    return Labels(label, confidence, tied, np.bincount(answers.item, minlength=answers.n_items), gold)


def are_best(scores: Floats) -> Bools:
    """Which classes have their item's highest score."""
    return np.asarray(scores >= scores.max(axis=1, keepdims=True) - _TIE_TOLERANCE)
