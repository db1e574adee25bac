"""Workers who begin with care, and then fall into a rut: they pick the option in one place, whatever the item.

If many do, they agree as experts do, and their careful start vouches for them. A fit, which is blind to the order of
answers, then finds most items to be of one class. A real run of such items would change their picks in the same way.
So a change counts as a rut only if it also covers items to which such workers, while careful, gave other labels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, xlogy

from crowdcode.core.answers import DIRECT, MISSING, Answers
from crowdcode.core.arrays import Floats, Ints

UNDATED = -1

_SHORTEST, _STEADY = 6, 0.8
"""A rut has at least so many answers, and its place has this share of them."""

_PROOF, _SIGN = 10.0, 6.0
"""Gains in log-likelihood that show a change: by itself, and in a job where others have that rut."""

_BY_CHANCE = 0.05
_GOLDEN = (5**0.5 - 1) / 2


class _Change(NamedTuple):
    """One worker's answers, by position, on either side of her taking to a place."""

    place: int
    before: Ints
    after: Ints
    gain: float


def ruts_of(answers: Answers, turns: Ints) -> dict[int, int]:
    """By worker, the turn at which her rut began. `turns` rise with the time of each answer, or are UNDATED."""
    dated = np.flatnonzero((answers.value != MISSING) & (turns != UNDATED))
    # Items may be numbered class by class, so the order within a turn is by lot.
    dated = dated[np.lexsort((answers.item[dated] * _GOLDEN % 1, turns[dated], answers.worker[dated]))]
    places = answers.value - (answers.question != DIRECT)
    by_worker = np.split(dated, np.flatnonzero(np.diff(answers.worker[dated])) + 1)
    changes = [change for hers in by_worker if (change := _change_in(hers, places[hers]))]
    proven = [change for change in changes if change.gain > _PROOF]
    ruts = {change.place for change in proven} if proven and _ignore_the_items(answers, proven) else set()
    starts = [change.after[0] for change in changes if change.place in ruts]
    return dict(zip(answers.worker[starts].tolist(), turns[starts].tolist(), strict=True))


def _change_in(positions: Ints, places: Ints) -> _Change | None:
    if len(places) <= _SHORTEST:
        return None
    place = int(np.sort(places[-_SHORTEST:])[_SHORTEST // 2])  # the commonest, if it is in the majority
    so_far, n_before = (places == place).cumsum(), np.arange(1, len(places) - _SHORTEST + 1)
    total, before, n_after = so_far[-1], so_far[: len(n_before)], len(places) - n_before
    is_steady = total - before >= np.maximum(_STEADY, before / n_before) * n_after
    if not is_steady.any():
        return None
    gain = is_steady * (_fitted(before, n_before) + _fitted(total - before, n_after) - _fitted(total, len(places)))
    start = n_before[gain.argmax()]
    return _Change(place, positions[:start], positions[start:], gain.max()) if gain.max() > _SIGN else None


def _fitted(n_in_place: Ints, n_answers: Ints | int) -> Floats:
    """The log-likelihood of some answers, under their own rate of the place."""
    rate = n_in_place / n_answers
    return np.asarray(xlogy(n_in_place, rate) + xlogy(n_answers - n_in_place, 1 - rate))


def _ignore_the_items(answers: Answers, changes: Sequence[_Change]) -> bool:
    """Whether the label is still given steadily where a careful pick named another class. That pick may have been a
    slip, so careful picks must also disagree with the label often. The bar for both is halfway from its usual rate
    to always."""
    is_pick, said = answers.question == DIRECT, np.full(answers.n_items, MISSING)
    # A change is likeliest to be dated just after a slip.
    careful = np.concatenate([change.before[:-_SHORTEST] for change in changes])
    careful = careful[is_pick[careful]]
    said[answers.item[careful]] = answers.value[careful]
    columns = []
    for label, before, after, _ in changes:
        later = after[is_pick[after] & (said[answers.item[after]] != MISSING)]
        bar = (1 + np.mean(answers.value[before] - ~is_pick[before] == label)) / 2
        columns.append([said[answers.item[later]] != label, answers.value[later] == label, np.full(len(later), bar)])
    is_disputed, is_given, bars = np.hstack(columns)
    n_disputed, n_overruled = int(is_disputed.sum()), int(is_disputed @ is_given)
    if n_overruled <= _STEADY * n_disputed or is_given.sum() - n_overruled >= is_given @ bars:
        return False
    return bool(bdtrc(n_overruled - 1, n_disputed, is_disputed @ bars / n_disputed) < _BY_CHANCE)
