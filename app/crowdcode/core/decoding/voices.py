"""One voice, one opinion per item.

A voice is a worker, or a group of workers who copy one source. Its several answers on an item are not separate votes:
they become one statement, that the class is among those which the fewest of them contradict.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from crowdcode.core.answers import DIRECT, Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.lots import Lots, draw_lots
from crowdcode.core.decoding.pages import Page, cells_of, paginate

SEVERAL = -2
"""In a page's `question`: a statement made of several answers."""

_MOST_CELLS_KEPT = 50_000_000
_RULED_OUT = -700.0


class Sheet:
    """A job's answers as pages of statements, in which `worker` is a position in `voices`.

    `voice_of` gives, for any workers, the worker who stands for each one's voice.
    """

    def __init__(self, answers: Answers, voice_of: Callable[[Ints], Ints] = lambda workers: workers) -> None:
        self.answers = answers
        self.workers = np.unique(answers.worker).astype(np.int64)
        self.voices, self.voice_of_worker = np.unique(voice_of(self.workers), return_inverse=True)
        self._position = np.empty(self.workers.max(initial=0) + 1, dtype=np.int64)
        self._position[self.workers] = self.voice_of_worker
        self._gold = np.full(answers.n_items, -1)
        self._gold[list(answers.gold)] = list(answers.gold.values())
        self._with_prior = np.array(sorted(answers.priors), dtype=np.int64)
        self._kept: list[Page] | None = None

    def __iter__(self) -> Iterator[Page]:
        """Pages are kept for the next round, unless long lists of classes make them too large."""
        if self._kept is not None:
            yield from self._kept
            return
        pages: list[Page] = []
        n_cells = 0
        for answer_page in paginate(self.answers):
            page, _ = self.statements(answer_page)
            n_cells += page.cells.nnz
            pages = [*pages, page] if n_cells <= _MOST_CELLS_KEPT else []
            yield page
        self._kept = pages or None

    @cached_property
    def lots(self) -> Lots:
        return draw_lots(self.answers.item_ids)

    def statements(self, page: Page) -> tuple[Page, Ints]:
        """A page of answers as a page of statements, and the statement that each answer is part of."""
        page = replace(page, worker=self._position[page.worker])
        speaker = page.item * len(self.voices) + page.worker
        if np.diff(np.sort(speaker)).all():
            return page, np.arange(len(speaker))
        _, first, statement = np.unique(speaker, return_index=True, return_inverse=True)
        return _merge(page, first, statement), statement

    def gold(self, page: Page) -> Ints:
        """Each item's gold class, or -1."""
        return self._gold[page.items]

    def given_priors(self, page: Page) -> tuple[Ints, Floats]:
        """The page's items that have class probabilities from the manager, and those probabilities."""
        first, last = np.searchsorted(self._with_prior, [page.items.start, page.items.stop])
        items = self._with_prior[first:last]
        priors = np.reshape([self.answers.priors[item] for item in items.tolist()], (-1, page.n_classes))
        return items - page.items.start, priors / np.maximum(priors.sum(axis=1, keepdims=True), 1e-300)

    def unchecked(self, page: Page) -> Bools:
        """The items of which nothing is known but one direct label.

        Such a label fits a skilled worker and a common class as well as a guesser who favours it. Learning from it
        would let the fit drift between the two, and overrule labels that nobody has contradicted.
        """
        lone = (np.diff(page.first_answer) == 1) & (self.gold(page) < 0)
        lone[lone] = page.direct[page.first_answer[:-1][lone]]
        lone[self.given_priors(page)[0]] = False
        return np.asarray(lone)

    def log_prior(self, page: Page, shares: Floats, trust: float) -> Floats:
        """What is known of each item before its answers. `trust` is the weight of the manager's probabilities."""
        log_prior = np.tile(np.log(shares), (page.n_items, 1))
        if self._with_prior.size:
            items, priors = self.given_priors(page)
            log_prior[items] = np.log(trust * priors + (1 - trust) * shares)
        if self.answers.gold:
            items = np.flatnonzero(self.gold(page) >= 0)
            log_prior[items] = _RULED_OUT
            log_prior[items, self.gold(page)[items]] = 0
        return log_prior


def _merge(page: Page, first: Ints, statement: Ints) -> Page:
    size = np.bincount(statement)
    alone, merged = np.flatnonzero(size == 1), np.flatnonzero(size > 1)
    by_class = csr_array(
        (page.cells.data, page.cells.indices % page.n_classes, page.cells.indptr), (len(page.row), page.n_classes)
    )
    signs = csr_array((np.where(page.yes, 1.0, -1.0), (statement, np.arange(len(statement)))))
    votes = (signs[merged] @ by_class).toarray()
    favoured = votes == votes.max(axis=1, keepdims=True)
    n_favoured = favoured.sum(axis=1)
    lists = cells_of(page.item[first[merged]], n_favoured, np.nonzero(favoured)[1], (page.n_items, page.n_classes))
    cells = vstack([page.cells[first[alone]], lists], format="csr")[np.argsort(np.concatenate([alone, merged]))]

    question, value = page.question[first], page.value[first]
    n_labels = np.bincount(statement, page.direct)
    is_label = (n_labels == size)[merged] & (n_favoured == 1)
    question[merged] = np.where(is_label, DIRECT, SEVERAL)
    value[merged] = np.where(is_label, favoured.argmax(axis=1), 1)

    # In a lapse that ignores the questions, one answer follows her style and the rest are coin tosses.
    yeses = np.bincount(statement, page.yes) / size
    said = np.array([yeses, 1 - yeses]) * 0.5 ** np.minimum(size - 1, 20)
    said[:, merged] = np.where(n_labels[merged] > 0, n_favoured / page.n_classes, said[:, merged])
    row, item, worker = page.row[first], page.item[first], page.worker[first]
    return Page(page.items, page.n_classes, row, item, worker, question, value, cells, said)
