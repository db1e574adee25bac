"""The choices of an adaptive job, as functions of the little that one request loads."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from crowdcode.core.adaptive.course import Course
from crowdcode.core.adaptive.history import Counts, History, Lease
from crowdcode.core.adaptive.questions import Repertoire, information
from crowdcode.core.adaptive.ranking import JITTER, TOP_URGENCY, Places, likely_doubt, place_items
from crowdcode.core.adaptive.screening import Applicant, is_proven
from crowdcode.core.answers import DIRECT, MISSING, Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.audit_calibration import Calibration
from crowdcode.core.decoding import CrowdModel, Labels, WorkerBelief
from crowdcode.core.questions import Asked

# The shares of a batch that are checks (items with a likely label) and gold: for a newcomer, and for anyone else.
_CHECKS = (0.6, 0.1)
_GOLD = (0.15, 0.02)
_CHECK_TOP = 1
_CHECK_MAX = 0.15
_FEWEST_NOES = 0.3
_CHANGE_OF_MIND = 0.05
_REPEAT = 0.8
_DUPLICATE = 0.5


class Shelf(Protocol):
    """The items that one worker may still be asked about."""

    def most_urgent(self, limit: int, most: float) -> list[int]:
        """Of the items whose urgency is below `most`."""

    def most_urgent_between(self, limit: int, least: float, most: float) -> list[int]:
        """Of the items whose urgency is between these, and whose doubt is below `most` too."""

    def gold(self, limit: int) -> list[int]: ...

    def history(self, items: Sequence[int]) -> History:
        """Of items in ascending order."""


@dataclass(frozen=True)
class Batch:
    tasks: list[tuple[int, Asked]]
    """Items and questions, in the order to show them."""

    items: list[int]
    places: Places
    """Of `items`, with these tasks leased."""


@dataclass(frozen=True)
class Policy:
    repertoire: Repertoire
    model: CrowdModel
    course: Course
    rng: np.random.Generator
    calibration: Calibration = field(default_factory=Calibration)

    def choose(self, shelf: Shelf, worker: Applicant, size: int, *, spread: bool = False) -> Batch | None:
        """At most `size` tasks, each about a different item. With `spread`, unstarted items go first."""
        items = sorted(self._unstarted_first(shelf, size) if spread else self._choose_items(shelf, worker, size))
        if not items:
            return None
        history = shelf.history(items)
        posterior = self.model.posterior(history.answers, history.beliefs)
        questions = self._choose_questions(history, posterior, worker)
        counts = Counts.of(history.answers, history.leases)
        counts.leased[list(questions)] += 1
        tasks = [(items[row], questions[row]) for row in self.rng.permutation(list(questions)).tolist()]
        return Batch(tasks, items, self._place(history.answers, posterior, counts))

    def observe(self, history: History, worker: int, tasks: Collection[tuple[int, Asked]]) -> dict[int, WorkerBelief]:
        """The belief about a worker who has just answered these rows and questions, which `history` includes."""
        new = np.zeros(len(history.answers.item), dtype=bool)
        new[[position for position, task in history.answered_by(worker).items() if task in tasks]] = True
        return self.model.observe(history.answers, new, history.beliefs)

    def place(self, history: History) -> Places:
        """Where these items now stand."""
        posterior = self.model.posterior(history.answers, history.beliefs)
        return self._place(history.answers, posterior, Counts.of(history.answers, history.leases))

    def place_labelled(self, answers: Answers, labels: Labels, leases: Sequence[Lease] = ()) -> Places:
        """Where any number of items stand that the decoder has labelled."""
        counts = Counts.of(answers, leases)
        return place_items(
            self._audited_course, answers.n_classes, 1 - labels.confidence, labels.gold, counts, self.rng
        )

    @property
    def _audited_course(self) -> Course:
        """Answers remove only the decoder's own doubt, so none are spent on the part that an audit adds."""
        floor = float(self.calibration.doubt(np.array(self.course.settled_doubt / 10)))
        return replace(self.course, settled_doubt=floor) if floor > self.course.settled_doubt else self.course

    def _place(self, answers: Answers, posterior: Floats, counts: Counts) -> Places:
        doubt = self.calibration.doubt(1 - posterior.max(axis=1))
        return place_items(self._audited_course, answers.n_classes, doubt, _gold(answers), counts, self.rng)

    def _unstarted_first(self, shelf: Shelf, size: int) -> list[int]:
        unstarted = likely_doubt(len(self.model.shares)) * JITTER
        return shelf.most_urgent(size, unstarted) or shelf.most_urgent(size, TOP_URGENCY)

    def _choose_items(self, shelf: Shelf, worker: Applicant, size: int) -> list[int]:
        """Proven workers get the open items. Newcomers mostly check likely labels, which tests them for free."""
        # Rounding by lot keeps the shares right in batches of any size.
        n_checks = int(size * _CHECKS[is_proven(self.model, worker)] + self.rng.random())
        n_gold = int(size * _GOLD[not worker.is_new] + self.rng.random())
        least = min(self.course.waterline, _CHECK_MAX)
        checks = (
            shelf.most_urgent_between(n_checks, least, min(_CHECK_TOP, likely_doubt(len(self.model.shares))))
            if n_checks
            else []
        )
        items = list(dict.fromkeys(checks + shelf.most_urgent(size, TOP_URGENCY)))
        gold = shelf.gold(n_gold) if n_gold and items else []
        return list(dict.fromkeys(gold + items))[:size]

    def _choose_questions(self, history: History, posterior: Floats, worker: Applicant) -> dict[int, Asked]:
        """For each row that still has a question for her, the one that tells most."""
        asked_before = history.given_to(worker.number)
        posterior = self._disguise_gold(history.answers, posterior)
        if asked_before:
            posterior = _as_she_sees_it(history.answers, posterior, worker.number)
        menu = self.repertoire.menu(posterior, self.rng)
        rates = self.model.yes_rates(worker.belief, self.repertoire.n_listed, self.repertoire.standing)
        gain = (information(menu.mass, rates) + 1e-9) * self.rng.uniform(1, 1.02, menu.mass.shape)
        answers = history.answers
        if answers.n_standing:
            # People share their mistakes on a question, so a repeat tells less than the channel says.
            own = (answers.question >= 0) & (answers.question < answers.n_standing) & (answers.value != MISSING)
            np.multiply.at(gain, (answers.item[own], answers.question[own]), _REPEAT)
        for lease in history.leases:
            if (option := menu.option(lease.row, lease.asked)) is not None and not lease.expired:
                gain[lease.row, option] *= _DUPLICATE
        for row, question in asked_before:
            if (option := menu.option(row, question)) is not None:
                gain[row, option] = -np.inf
        best = _with_enough_noes(gain, menu.mass, self.rng).tolist()
        return {row: menu.question(row, option) for row, option in enumerate(best) if gain[row, option] > -np.inf}

    def _disguise_gold(self, answers: Answers, posterior: Floats) -> Floats:
        """A gold item borrows another's doubts, so that its question looks like any other and is as often a yes."""
        if not answers.gold:
            return posterior
        disguised, n_classes = posterior.copy(), answers.n_classes
        others = posterior[~_gold(answers)]
        for row, gold_class in answers.gold.items():
            disguised[row] = self.rng.choice(others) if len(others) else self.rng.dirichlet(np.ones(n_classes))
            stand_in = self.rng.choice(n_classes, p=disguised[row] / disguised[row].sum())
            disguised[row, [gold_class, stand_in]] = disguised[row, [stand_in, gold_class]]
        return disguised


def _with_enough_noes(gain: Floats, mass: Floats, rng: np.random.Generator) -> Ints:
    """The best option of each row, except that some are turned round if nearly every right answer would be yes.

    Otherwise always saying yes would pass for skill. Those rows are turned that lose least by it.
    """
    rows, best = np.arange(len(gain)), gain.argmax(axis=1)
    n_turned = int(_FEWEST_NOES * len(rows) - (1 - mass[rows, best]).sum() + rng.random())
    if n_turned <= 0:
        return best
    gain_if_no = np.where(mass < 0.5, gain, -np.inf)
    turned = gain_if_no.argmax(axis=1)
    can_turn = np.flatnonzero((mass[rows, best] >= 0.5) & np.isfinite(gain_if_no[rows, turned]))
    loss = gain[can_turn, best[can_turn]] - gain[can_turn, turned[can_turn]]
    chosen = can_turn[np.argsort(loss)[:n_turned]]
    best[chosen] = turned[chosen]
    return best


def _gold(answers: Answers) -> Bools:
    gold = np.zeros(answers.n_items, dtype=bool)
    gold[list(answers.gold)] = True
    return gold


def _as_she_sees_it(answers: Answers, posterior: Floats, worker: int) -> Floats:
    """She is unlikely to contradict herself, so a further question should split the classes that she has left open."""
    hers = posterior.copy()
    for task in np.flatnonzero((answers.worker == worker) & (answers.value != MISSING)).tolist():
        question, value = answers.question[task], answers.value[task]
        listed = np.zeros(answers.n_classes, dtype=bool)
        listed[[value] if question == DIRECT else list(answers.yes_sets[question])] = True
        hers[answers.item[task], ~listed if question == DIRECT or value else listed] *= _CHANGE_OF_MIND
    return np.asarray(hers / hers.sum(axis=1, keepdims=True))
