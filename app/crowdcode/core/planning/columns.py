"""Where a code's columns come from: a list of questions, or any short enough list of classes."""

import copy
import itertools
import math
from typing import Protocol

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.planning.rivalry import Rivalry
from crowdcode.core.questions import code_matrix

_MAX_CLASSES_TO_LIST_SPLITS = 10
_PRODUCTS_PER_CHOICE = 3e6
_MAX_SWAPS = 4


class ColumnSource(Protocol):
    listed: float
    """How many classes a typical column has on its smaller side."""

    work: float
    """What a proposal costs, roughly in nanoseconds."""

    def propose(self, rivalry: Rivalry, rng: np.random.Generator, noise: float = 0) -> Bools:
        """The column that helps most, as judged with the given relative noise."""

    def restarted(self) -> "ColumnSource":
        """The same source, for another code."""


class Menu:
    """A fixed list of columns, each of which may be used any number of times.

    Gains mostly shrink as a code grows. So on a long menu only the columns that looked best when last judged are
    judged again, and all of them now and then.

    A column's gain is divided by the size of its smaller side to the power `discount`.
    """

    def __init__(self, columns: Bools, discount: float = 0.0) -> None:
        n_classes, n_columns = columns.shape
        self.columns = columns
        self._numeric = np.asfortranarray(columns, dtype=float)
        self._shortlist = min(n_columns, max(8, int(_PRODUCTS_PER_CHOICE / n_classes**2)))
        self._last_log_gains = np.zeros(n_columns)
        self._n_proposals = 0
        smaller_sides = np.minimum(columns.sum(axis=0), (~columns).sum(axis=0))
        self._weights = smaller_sides**-discount
        self.listed = float(np.quantile(smaller_sides, 0.9))
        self.work = 80_000 + n_classes**2 * (2 + self._shortlist / 10) + 5 * n_classes * self._shortlist

    def propose(self, rivalry: Rivalry, rng: np.random.Generator, noise: float = 0) -> Bools:
        n_columns = len(self._last_log_gains)
        judged = np.arange(n_columns)
        if self._n_proposals % math.ceil(n_columns / self._shortlist):
            judged = np.argsort(-self._last_log_gains, kind="stable")[: self._shortlist]
        self._n_proposals += 1
        gains = rivalry.gains(self._numeric[:, judged]) * self._weights[judged]
        self._last_log_gains[judged] = np.log(gains.clip(min=1e-300)) + rivalry.log_scale
        return self.columns[:, judged[np.argmax(_blurred(gains, rng, noise))]]

    def restarted(self) -> "Menu":
        menu = copy.copy(self)
        menu._last_log_gains, menu._n_proposals = self._last_log_gains.copy(), 0
        return menu


class Composer:
    """Any list of at most `max_listed` classes: built up greedily, then improved by swapping classes in and out."""

    def __init__(self, n_classes: int, max_listed: int) -> None:
        self._longest = min(max_listed, n_classes // 2)
        self.listed = float(self._longest)
        self.work = 100_000.0 + self._longest * (5_000 + 40 * n_classes) + n_classes**2

    def propose(self, rivalry: Rivalry, rng: np.random.Generator, noise: float = 0) -> Bools:
        bounds = rivalry.bounds
        leaving, entering = bounds.sum(axis=1), bounds.sum(axis=0)
        # Even without noise, equal classes are taken in a random order: a regular one repeats whole groups.
        blur = _blurred(np.ones(len(bounds)), rng, noise + 1e-9)

        def worth(size: int) -> tuple[Floats, float]:
            """What each class gains in a list of this size, and the weight of what two listed classes lose."""
            inside, outside = 1 - rivalry.inside[size], 1 - rivalry.outside[size]
            return (inside * leaving + outside * entering) * blur, inside + outside

        order = _greedy_list(bounds, *worth(self._longest), self._longest)
        within = bounds[order][:, order].cumsum(axis=0).cumsum(axis=1).diagonal()
        sizes = slice(1, self._longest + 1)
        gains = (1 - rivalry.inside[sizes]) * (leaving[order].cumsum() - within)
        gains += (1 - rivalry.outside[sizes]) * (entering[order].cumsum() - within)
        listed = order[: np.argmax(gains) + 1]
        _swap_classes(listed, bounds, *worth(len(listed)))
        column = np.zeros(len(bounds), dtype=bool)
        column[listed] = True
        return column

    def restarted(self) -> "Composer":
        return self


def free_columns(n_classes: int, max_listed: int) -> ColumnSource:
    """Every split of the classes with at most `max_listed` on its smaller side."""
    if n_classes > _MAX_CLASSES_TO_LIST_SPLITS:
        return Composer(n_classes, max_listed)
    sizes = range(min(max_listed, n_classes // 2), 0, -1)
    lists = (listed for size in sizes for listed in itertools.combinations(range(n_classes), size))
    # A balanced split has two lists: the one without class 0 stands for it.
    return Menu(code_matrix([listed for listed in lists if 2 * len(listed) < n_classes or listed[0] > 0], n_classes))


def _blurred(gains: Floats, rng: np.random.Generator, noise: float) -> Floats:
    return gains + noise * np.abs(gains) * rng.standard_normal(len(gains)) if noise else gains


def _greedy_list(bounds: Floats, alone: Floats, overlap: float, size: int) -> Ints:
    remaining = alone / overlap if overlap > 0 else alone.copy()
    listed = np.empty(size, dtype=np.intp)
    for position in range(size):
        listed[position] = chosen = remaining.argmax()
        remaining -= bounds[chosen]
        remaining -= bounds[:, chosen]
        remaining[chosen] = -np.inf
    return listed


def _swap_classes(listed: Ints, bounds: Floats, alone: Floats, overlap: float) -> None:
    for _ in range(_MAX_SWAPS):
        together = overlap * (bounds[listed] + bounds[:, listed].T)
        marginal = alone - together.sum(axis=0)
        changes = marginal - marginal[listed, None] + together
        changes[:, listed] = 0
        position, newcomer = divmod(int(changes.argmax()), len(bounds))
        if changes[position, newcomer] <= 1e-12 * abs(alone[newcomer]):
            return
        listed[position] = newcomer
