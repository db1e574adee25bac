"""A job's items, tasks and workers in memory: what the service keeps in its database."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from crowdcode.core.adaptive.history import History, Lease
from crowdcode.core.adaptive.menus import can_tell_strays
from crowdcode.core.adaptive.ranking import Places
from crowdcode.core.answers import DIRECT, Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding import WorkerBelief
from crowdcode.core.priors import priors_about
from crowdcode.core.questions import WHICH_CLASS, Asked, Options, Scheme


class Store:
    def __init__(
        self,
        scheme: Scheme,
        n_items: int,
        gold: Mapping[int, int],
        priors: Mapping[int, Floats],
        min_answers: int,
        seed: int,
    ) -> None:
        self.scheme, self.gold, self.priors, self.min_answers = scheme, gold, priors, min_answers
        self.checks: Mapping[int, int] = {}
        self.has_strays = can_tell_strays(scheme)
        self.places = Places(*np.full((2, n_items), np.nan), *np.zeros((2, n_items), dtype=bool))
        self.beliefs: dict[int, WorkerBelief] = {}
        self.n_workers = self.n_answers = 0
        self._rng = np.random.default_rng(seed)
        self._table = np.empty((4, 1024), dtype=np.int64)  # item, worker, question and value
        self._answers_on: list[list[int]] = [[] for _ in range(n_items)]
        self._leases_on: list[dict[tuple[int, Asked], bool]] = [{} for _ in range(n_items)]
        self._given: dict[int, Counter[int]] = defaultdict(Counter)
        self._options: list[Options] = [question.options for question in scheme.questions]
        self._numbers: dict[Asked, int] = {WHICH_CLASS: DIRECT} | {n: n for n in range(len(scheme.questions))}

    def lease(self, item: int, worker: int, asked: Asked) -> None:
        self._leases_on[item][worker, asked] = False
        self._given[worker][item] += 1

    def expire(self, item: int, worker: int, asked: Asked) -> None:
        self._leases_on[item][worker, asked] = True

    def record(self, item: int, worker: int, asked: Asked, value: int) -> None:
        self._leases_on[item].pop((worker, asked), None)
        if asked not in self._numbers:
            self._numbers[asked] = len(self._options)
            self._options.append(self.scheme.options_of(asked))
        if self.n_answers == self._table.shape[1]:
            self._table = np.hstack([self._table, self._table])
        self._table[:, self.n_answers] = item, worker, self._numbers[asked], value
        self._answers_on[item].append(self.n_answers)
        self.n_answers, self.n_workers = self.n_answers + 1, max(self.n_workers, worker + 1)

    def history(self, items: Sequence[int] | None = None) -> History:
        """Of the given items, or of all."""
        items = range(len(self._answers_on)) if items is None else items
        on_items = [self._answers_on[item] for item in items]
        _, worker, question, value = self._table[:, list(chain.from_iterable(on_items))]
        answers = Answers(
            item=np.repeat(np.arange(len(items)), [len(on_item) for on_item in on_items]),
            worker=worker,
            question=question,
            value=value,
            item_ids=[str(item) for item in items],
            n_workers=self.n_workers,
            classes=self.scheme.classes,
            options=self._options,
            n_standing=len(self.scheme.questions),
            gold={row: self.gold[item] for row, item in enumerate(items) if item in self.gold},
            priors=priors_about(self.priors, np.array(items, np.int64)),
            checks={row: self.checks[item] for row, item in enumerate(items) if item in self.checks},
            min_answers=self.min_answers,
            shares=None if self.scheme.shares is None else np.array(self.scheme.shares),
        )
        leases = [
            Lease(row, holder, asked, expired)
            for row, item in enumerate(items)
            for (holder, asked), expired in self._leases_on[item].items()
        ]
        return History(answers.with_strays() if self.has_strays else answers, leases, self.beliefs)

    def turns(self) -> Ints:
        """When each answer in the history of all items was given."""
        return np.fromiter(chain.from_iterable(self._answers_on), np.int64, self.n_answers)

    def save(self, items: Sequence[int], places: Places) -> Floats:
        before = self.places.doubt[items]
        for stored, new in zip(self.places, places, strict=True):
            stored[items] = new
        return before

    def queue(self, worker: int, most_tasks: int) -> "Queue":
        allowed = np.ones(len(self._answers_on), dtype=bool)
        allowed[[item for item, count in self._given[worker].items() if count >= most_tasks]] = False
        return Queue(self.places, allowed, list(self.gold), self._rng)


@dataclass
class Queue:
    """The items that one worker may still be asked about."""

    places: Places
    allowed: Bools
    gold_items: list[int]
    rng: np.random.Generator

    def most_urgent(self, limit: int, most: float) -> list[int]:
        return self._lowest(self.places.rank > -most, limit)

    def most_urgent_between(self, limit: int, least: float, most: float) -> list[int]:
        rank = self.places.rank
        return self._lowest((rank > -most) & (rank < -least) & (self.places.doubt < most), limit)

    def gold(self, limit: int) -> list[int]:
        return list(self.rng.permutation([item for item in self.gold_items if self.allowed[item]])[:limit].tolist())

    def _lowest(self, offered: Bools, limit: int) -> list[int]:
        rank, items = self.places.rank, np.flatnonzero(offered & self.allowed)
        if len(items) > limit:
            items = items[np.argpartition(rank[items], limit)[:limit]]
        return list(items[np.argsort(rank[items])].tolist())
