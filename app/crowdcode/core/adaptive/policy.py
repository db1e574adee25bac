"""Which items a worker is asked about, and what: functions of the little that one request loads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from crowdcode.core.adaptive.asking import as_she_left_it, choose_questions
from crowdcode.core.adaptive.course import StoppingRule
from crowdcode.core.adaptive.history import History
from crowdcode.core.adaptive.information import Respondent
from crowdcode.core.adaptive.menus import QuestionPool
from crowdcode.core.adaptive.monotony import to_break_monotony
from crowdcode.core.adaptive.ranking import JITTER, TOP_URGENCY, likely_doubt, to_be_probed, unstarted_urgency
from crowdcode.core.adaptive.screening import Applicant
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.decoding import CrowdModel
from crowdcode.core.questions import Asked
from crowdcode.core.timing import Timing

# A check is a task about an item whose label is likely. It tests the worker, and the item needs the answer anyway.
_CHECKS_IF_UNPROVEN, _CHECKS_IF_NOT = 0.6, 0.1
_MAY_BE_GUESSING = 0.1
_TELLING_DOUBT = 0.35
_GOLD_IF_UNPROVEN, _GOLD_IF_NOT = 0.15, 0.02
_MOST_CANDIDATES = 1_000


class ItemQueue(Protocol):
    """The items that one worker may still be asked about."""

    def most_urgent(self, limit: int, most: float) -> list[int]:
        """Of the items whose urgency is below `most`."""

    def most_urgent_between(self, limit: int, least: float, most: float) -> list[int]:
        """Of the items whose urgency is between these, and whose doubt is below `most` too."""

    def gold(self, limit: int) -> list[int]: ...


@dataclass(frozen=True)
class Selection:
    questions: dict[int, Asked]
    """By row of the history."""

    items: list[int]
    history: History
    reducible: Floats


@dataclass(frozen=True)
class Policy:
    pool: QuestionPool
    model: CrowdModel
    rule: StoppingRule
    timing: Timing
    history_of: Callable[[Sequence[int]], History]
    rng: np.random.Generator

    def choose(self, queue: ItemQueue, worker: Applicant, size: int, *, spread: bool = False) -> Selection | None:
        """At most `size` tasks, each about a different item. With `spread`, unstarted items go first."""
        candidates = self._unstarted_first(queue, size) if spread else self._mix(queue, worker, size)
        chosen, limit = self._ask_about(candidates, worker, size), size
        # Someone who may be asked again about an item can have said all that she knows of those at the head.
        while len(candidates) == limit < _MOST_CANDIDATES and (not chosen or 2 * len(chosen.questions) < size):
            limit *= 3
            candidates = queue.most_urgent(limit, TOP_URGENCY)
            chosen = self._ask_about(candidates, worker, size)
        return chosen

    def _unstarted_first(self, queue: ItemQueue, size: int) -> list[int]:
        unstarted = unstarted_urgency(self.pool.n_classes) * JITTER
        return queue.most_urgent(size, unstarted) or queue.most_urgent(size, TOP_URGENCY)

    def _mix(self, queue: ItemQueue, worker: Applicant, size: int) -> list[int]:
        """The most urgent items, after some gold and some checks."""
        # Rounding by lot keeps the shares right in batches of any size.
        is_unproven = worker.is_new or self.model.guessing(worker.belief_under(self.model)) > _MAY_BE_GUESSING
        checks_share = _CHECKS_IF_UNPROVEN if is_unproven and not worker.is_stand_in else _CHECKS_IF_NOT
        n_checks = int(size * checks_share + self.rng.random())
        n_gold = int(size * (_GOLD_IF_UNPROVEN if is_unproven else _GOLD_IF_NOT) + self.rng.random())
        least, n_classes = self.rule.checked_doubt, self.pool.n_classes
        checks: list[int] = []
        # Failing likely labels, any started item will do: it will be a better test for the next worker.
        for most in (_TELLING_DOUBT, likely_doubt(n_classes), unstarted_urgency(n_classes)):
            if len(checks) < n_checks and least < most:
                checks += queue.most_urgent_between(n_checks - len(checks), least, most)
            least = max(least, most)
        if not (urgent := queue.most_urgent(size, TOP_URGENCY)):
            return []
        return list(dict.fromkeys((queue.gold(n_gold) if n_gold else []) + checks + urgent))[:size]

    def _ask_about(self, candidates: list[int], worker: Applicant, size: int) -> Selection | None:
        """Tasks about the first `size` candidates on which she has something to add.

        Gold plays no part in the choice, so the questions about a gold item look like any others.
        """
        if not candidates:
            return None
        items = sorted(candidates)
        history = self.history_of(items)
        view = self.model.view(history.answers, history.beliefs)
        if self.pool.has_whole_list:  # a probe's question suggests nothing
            view.posterior[to_be_probed(history, self.rule, history.counts())] = self.model.anything
        posterior, yes_no_only = to_break_monotony(self.model, history, view.posterior, self.rng)
        posterior, closed = as_she_left_it(history, worker.number, posterior, self._own(history.answers, worker.number))
        menu = self.pool.menu(posterior, Respondent.of(self.model, worker.belief_under(self.model)), self.rng)
        # Every yes/no is paid alike, so where nothing else is asked, time only breaks ties.
        cost = self.timing.seconds(self.pool.n_named) ** (1 if self.pool.has_choices else 0.1)
        menu.information[yes_no_only, menu.chance_of_yes.shape[1] :] = -np.inf
        questions = choose_questions(menu, cost, history, worker.number, closed, self.rng)
        rows = [row for row in np.searchsorted(items, candidates).tolist() if row in questions][:size]
        shuffled = {row: questions[row] for row in self.rng.permutation(rows).tolist()}
        return Selection(shuffled, items, history, view.reducible) if rows else None

    def _own(self, answers: Answers, worker: int) -> Bools:
        """The answers that are hers, or that come from the source which she copies."""
        groups = self.model.groups
        if 0 <= worker < len(groups) and groups[worker] >= 0:
            return np.isin(answers.worker, np.flatnonzero(groups == groups[worker]))
        return np.asarray(answers.worker == worker)
