"""The searches for a code: greedy growth, cyclic column replacement and simulated annealing."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from crowdcode.core.arrays import Bools
from crowdcode.core.planning.columns import ColumnSource
from crowdcode.core.planning.rivalry import Rivalry

_HEAT = 0.02
"""The first temperature, in units of the log of the summed bounds."""

_NOISE = 0.1


class Growth:
    """A code that gains the most helpful column at each step, so that every prefix of it is a good code."""

    def __init__(self, source: ColumnSource, empty: Rivalry, kept: Bools) -> None:
        self._source = source.restarted()
        self._empty = empty
        self._columns = list(kept.T)
        self._rivalry = self.rivalry(kept)
        self._rng = np.random.default_rng(0)

    def code(self, size: int) -> Bools:
        while len(self._columns) < size:
            self._columns.append(self._source.propose(self._rivalry, self._rng))
            self._rivalry.add(self._columns[-1])
        return np.array(self._columns[:size]).T

    def rivalry(self, code: Bools) -> Rivalry:
        return self._empty.with_code(code)


def anneal(code: Bools, rivalry: Rivalry, source: ColumnSource, n_kept: int, n_sweeps: int) -> Bools:
    """Replace the columns after the first `n_kept` in turn, and return the best code seen.

    Early sweeps propose columns with noise and accept worse ones by Metropolis's rule. The last third is cold, which
    is plain cyclic column replacement. `rivalry` is that of `code`, and is used up.
    """
    rng = np.random.default_rng(0)
    code, best = code.copy(), code
    lowest = current = rivalry.log_total
    for sweep in range(n_sweeps):
        warmth = max(1 - 1.5 * (sweep + 1) / n_sweeps, 0)
        before = current
        for position in range(n_kept, code.shape[1]):
            rivalry.add(code[:, position], -1)
            proposal = source.propose(rivalry, rng, _NOISE * warmth)
            rivalry.add(proposal)
            proposed = rivalry.log_total
            if proposed <= current + _HEAT * warmth * rng.exponential():
                code[:, position], current = proposal, proposed
            else:
                rivalry.add(proposal, -1)
                rivalry.add(code[:, position])
            if current < lowest - 1e-9:
                best, lowest = code.copy(), current
        if not warmth and math.isclose(before, current, abs_tol=1e-9):
            break
    return best


def replace_columns(
    code: Bools, alternatives: Bools, error_of: Callable[[Bools], float], n_kept: int, n_trials: int
) -> Bools:
    """Cyclic column replacement on the error itself, which sees what bounds cannot, such as ties at even counts.

    Of equal columns only the last is tried, and `error_of` is called about `n_trials` times at most.
    """
    lowest, improved = error_of(code), True
    while improved:
        improved = False
        last_places = {code[:, position].tobytes(): position for position in range(n_kept, code.shape[1])}
        for position, column in itertools.product(last_places.values(), alternatives.T):
            trial = code.copy()
            trial[:, position] = column
            if np.array_equal(trial, code) or not tells_all_apart(trial):
                continue
            if (n_trials := n_trials - 1) < 0:
                return code
            if (error := error_of(trial)) < lowest * (1 - 1e-9):
                code, lowest, improved = trial, error, True
    return code


def tells_all_apart(code: Bools) -> bool:
    return len({row.tobytes() for row in code}) == len(code)


def separating_columns(code: Bools, source: ColumnSource, most: int) -> list[Bools]:
    """Few columns that tell apart the classes with equal rows in `code`, or the first `most` of them."""
    if tells_all_apart(code):
        return []
    groups = np.unique(code, axis=0, return_inverse=True)[1]
    confounded = groups[:, None] == groups
    np.fill_diagonal(confounded, False)
    rng = np.random.default_rng(0)
    columns: list[Bools] = []
    while confounded.any() and len(columns) < most:
        # With factors of zero, a column gains the number of confounded pairs that it splits.
        column = source.restarted().propose(Rivalry(confounded.astype(float), np.zeros(len(code) + 1)), rng)
        confounded &= column[:, None] == column
        columns.append(column)
    return columns
