"""People who always pick the option in one place, such as the first in the list.

Those with the same favourite agree as experts do, and a fit may conclude that every item is of that class. Whenever two
explanations of the answers are compared, someone with no skill may therefore have a favourite instead of guessing.
"""

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.blocks import Block
from crowdcode.core.decoding.matrix import SEVERAL, AnswerMatrix
from crowdcode.core.decoding.workers import HABITUAL, TRAITS

_SLIPS = np.array([0.005, 0.15])
"""How often someone with a favourite picks something else."""

_SLIP_PRIOR = np.array([0.85, 0.15])
_WITH_A_FAVOURITE = 0.7
"""Of those who have no skill, and no other habit."""

_PROOF = 7.0
_NOWHERE = -1


class Favourites:
    """Of the raters who have had a choice. Always saying yes, or no, is one of the workers' styles."""

    def __init__(self, matrix: AnswerMatrix) -> None:
        n_raters, n_places = len(matrix.raters), matrix.answers.n_classes
        columns = [
            (block.worker, _places(block), _n_others(block), block.direct | (block.n_options > 1)) for block in matrix
        ]
        rater, place, n_others, is_choice = np.hstack([np.zeros((4, 0), dtype=np.int64), *columns])
        picks = np.flatnonzero(place != _NOWHERE)
        pairs, pair = np.unique(rater[picks] * n_places + place[picks], return_inverse=True)
        who, favourite = np.divmod(pairs, n_places)
        n_kept, log_others = np.bincount(pair), np.log(n_others)
        n_slips = np.bincount(rater)[who] - n_kept
        of_slips = np.bincount(pair, log_others[picks]) - np.bincount(rater, log_others)[who]
        by_rate = np.outer(n_kept, np.log1p(-_SLIPS)) + np.outer(n_slips, np.log(_SLIPS)) + np.log(_SLIP_PRIOR)
        # A place is as likely to be a favourite as it is often picked.
        popularity = np.log(np.bincount(place[picks])[favourite] / max(len(picks), 1))
        self._steady = np.full(n_raters, -np.inf)
        np.logaddexp.at(self._steady, who, np.logaddexp.reduce(by_rate, axis=1) + of_slips + popularity)
        self._careless = -np.bincount(rater, np.log1p(n_others), n_raters)
        self._had_a_choice = np.bincount(rater, is_choice, n_raters) > 0

    @property
    def are_shown(self) -> Bools:
        """Which raters have one, unless a single class has nearly all the items."""
        return np.asarray(self._had_a_choice & (self._steady > self._careless + _PROOF))

    def allow_for(self, of_types: Floats) -> Floats:
        """`of_types` is each rater's log-likelihood of each type."""
        either = np.logaddexp(
            of_types + np.log1p(-_WITH_A_FAVOURITE), self._steady[:, None] + np.log(_WITH_A_FAVOURITE)
        )
        return np.where(np.outer(self._had_a_choice, (TRAITS[:, 0] == 0) & ~HABITUAL), either, of_types)


def _places(block: Block) -> Ints:
    """Of each statement's option among those listed. Several answers have a place only if each was a yes."""
    all_yes = (block.styles[1] > 0) & (block.styles[2] == 0)
    listed = np.where(block.question == SEVERAL, np.where(all_yes, 0, _NOWHERE), block.value - 1)
    return np.where(block.declined, _NOWHERE, np.where(block.direct, block.value, listed))


def _n_others(block: Block) -> Ints:
    """How many other answers each statement's question allows."""
    return np.where(block.direct, block.n_classes - 1, block.n_options)
