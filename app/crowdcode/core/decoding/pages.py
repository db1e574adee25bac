"""The usable answers, sorted by item and cut into pages, so that no array grows as items times classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from crowdcode.core.answers import DIRECT, MISSING, Answers
from crowdcode.core.arrays import Bools, Floats, Ints

_CELLS_PER_PAGE = 1 << 19


@dataclass(frozen=True)
class Page:
    """The answers to a range of items. Each is a yes or a no to a list of classes; a direct label lists one."""

    items: slice
    n_classes: int
    row: Ints
    """Where each answer stands in `Answers`."""

    item: Ints
    """Counted from the start of the page."""

    worker: Ints
    question: Ints
    yes: Bools
    n_listed: Ints
    cells: csr_array
    """A row per answer, with a one at (item, class) for each class that it lists."""

    @property
    def n_items(self) -> int:
        return int(self.items.stop - self.items.start)

    @cached_property
    def sign(self) -> Floats:
        return np.where(self.yes, 1.0, -1.0)

    @cached_property
    def chance(self) -> Floats:
        """The share of all classes that each answer agrees with."""
        return np.where(self.yes, self.n_listed, self.n_classes - self.n_listed) / self.n_classes

    def tally(self, weights: Floats) -> Floats:
        """For each item and class, the weight of the answers that agree with it, up to a constant per item."""
        return np.asarray(self.cells.T @ (self.sign * weights)).reshape(self.n_items, self.n_classes)

    def support(self, posterior: Floats) -> Floats:
        """For each answer, the probability of the classes that it agrees with."""
        listed = self.cells @ posterior.ravel()
        return np.asarray(np.where(self.yes, listed, 1 - listed).clip(0, 1))


def paginate(answers: Answers) -> Iterator[Page]:
    n_classes = answers.n_classes
    usable = np.flatnonzero(answers.value != MISSING)
    rows = usable[np.argsort(answers.item[usable], kind="stable")]
    first_answer = np.concatenate([[0], np.bincount(answers.item[usable], minlength=answers.n_items).cumsum()])

    # After the questions' lists come those of the direct labels, one per class.
    sizes = np.fromiter(chain(map(len, answers.yes_sets), [1] * n_classes), dtype=np.int64)
    members = np.fromiter(chain(chain.from_iterable(answers.yes_sets), range(n_classes)), dtype=np.int64)
    starts = sizes.cumsum() - sizes

    step = max(1, _CELLS_PER_PAGE // n_classes)
    for first in range(0, answers.n_items, step):
        last = min(first + step, answers.n_items)
        row = rows[first_answer[first] : first_answer[last]]
        item, question, value = answers.item[row] - first, answers.question[row], answers.value[row]
        direct = question == DIRECT
        listing = np.where(direct, len(answers.yes_sets) + value, question)
        n_listed = sizes[listing]
        ends = n_listed.cumsum()
        listed = members[np.repeat(starts[listing] - ends + n_listed, n_listed) + np.arange(n_listed.sum())]
        cells = csr_array(
            (np.ones(len(listed)), np.repeat(item * n_classes, n_listed) + listed, np.concatenate([[0], ends])),
            shape=(len(row), (last - first) * n_classes),
        )
        yes = direct | (value == 1)
        yield Page(slice(first, last), n_classes, row, item, answers.worker[row], question, yes, n_listed, cells)


def softmax(scores: Floats) -> Floats:
    """Each row of log-probabilities, known up to a constant, as probabilities."""
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
