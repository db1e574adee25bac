"""An adaptive job in memory, which runs the same policy and decoder as the service."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdcode.core.adaptive.balance import Balance
from crowdcode.core.adaptive.course import Course, Goal
from crowdcode.core.adaptive.policy import Policy
from crowdcode.core.adaptive.questions import repertoire_of
from crowdcode.core.adaptive.ranking import Places
from crowdcode.core.adaptive.refitting import steady_fit
from crowdcode.core.adaptive.screening import Applicant, is_dismissed
from crowdcode.core.arrays import Floats
from crowdcode.core.crowd import DEFAULT_RELIABILITY
from crowdcode.core.decoding import CrowdModel, Fit
from crowdcode.core.questions import Asked, Scheme
from crowdcode.core.simulation.store import Store, WorkerShelf

_GROWTH = 1.25
_FEWEST_NEW_ANSWERS = 100

Task = tuple[int, Asked]


@dataclass
class Member:
    """What the job keeps about one worker."""

    number: int
    shelf: WorkerShelf
    n_answers: int = 0
    n_missing: int = 0
    dismissed: bool = False


class SimulatedJob:
    def __init__(
        self,
        scheme: Scheme,
        n_items: int,
        goal: Goal,
        *,
        gold: Mapping[int, int] | None = None,
        priors: Mapping[int, Floats] | None = None,
        max_questions_per_worker: int = 1,
        reliability: float = DEFAULT_RELIABILITY,
        seed: int = 0,
    ) -> None:
        self.goal = goal
        self.store = Store(scheme, n_items, gold or {}, priors or {})
        self.n_leased = 0
        self.is_complete = False
        self.n_dismissed = 0
        self.progress: list[tuple[int, float]] = []
        """The number of answers and the estimated error at each refit."""
        self._max_questions = max_questions_per_worker
        self._started = np.zeros(n_items, dtype=bool)
        self._counted = np.ones(n_items, dtype=bool)
        self._counted[list(self.store.gold)] = False
        repertoire = repertoire_of(scheme)
        model = CrowdModel.initial(len(scheme.classes), scheme.shares, reliability)
        self.policy = Policy(repertoire, model, Course.first(goal, repertoire.depth), np.random.default_rng(seed))
        self.refit()

    def join(self) -> Member:
        allowed = np.full(len(self.store.doubt), self._max_questions)
        return Member(-1, WorkerShelf(self.store, allowed, self.policy.rng))

    @property
    def is_waiting(self) -> bool:
        """Whether nobody can have work until a lease ends."""
        return self._wanted() <= 0 or bool(np.isnan(self.store.rank).all())

    def lease(self, member: Member, size: int) -> list[Task]:
        number = self.store.n_workers if member.number < 0 else member.number
        belief = self.store.beliefs.get(number) or self.policy.model.belief(number)
        applicant = Applicant(number, belief, member.n_answers, member.n_missing)
        dismissed = is_dismissed(self.policy.model, self.policy.course, applicant)
        self.n_dismissed += dismissed - member.dismissed
        member.dismissed = dismissed
        size = 0 if dismissed or self.is_complete else int(min(size, self._wanted()))
        spread = self._balance().must_spread(self._affordable(), size)
        batch = self.policy.choose(member.shelf, applicant, size, spread=spread) if size > 0 else None
        if not batch:
            return []
        member.number, self.store.n_workers = number, max(self.store.n_workers, number + 1)
        for item, asked in batch.tasks:
            self.store.lease(item, number, asked)
            member.shelf.allowed[item] -= 1
        self.n_leased += len(batch.tasks)
        self._save(batch.items, batch.places)
        return batch.tasks

    def submit(self, member: Member, tasks: Sequence[Task], answers: Sequence[bool | None]) -> None:
        tasks, answers = zip(*sorted(zip(tasks, answers, strict=True), key=lambda pair: pair[0][0]), strict=True)
        for (item, asked), answer in zip(tasks, answers, strict=True):
            self.store.record(item, member.number, asked, answer)
        self.n_leased -= len(tasks)
        member.n_answers += len(tasks)
        member.n_missing += answers.count(None)
        items = [item for item, _ in tasks]
        history = self.store.history(items)
        self.store.beliefs.update(self.policy.observe(history, member.number, list(enumerate(q for _, q in tasks))))
        self._save(items, self.policy.place(history))
        self._refit_if_due()

    def expire(self, member: Member, tasks: Sequence[Task]) -> None:
        for item, asked in tasks:
            self.store.lease(item, member.number, asked, expired=True)
        self.n_leased -= len(tasks)
        items = sorted(item for item, _ in tasks)
        self._save(items, self.policy.place(self.store.history(items)))
        self._refit_if_due()

    def refit(self) -> None:
        history = self.store.history()
        answers, model = history.answers, self.policy.model
        fitted = steady_fit(answers, model) if self.store.n_answers else Fit(model.label(answers), model)
        course = self.policy.course.after_fit(self.goal, self.policy.repertoire.depth, answers, fitted)
        self.policy, self.labels = replace(self.policy, model=fitted.model, course=course), fitted.labels
        self.store.beliefs.clear()
        self.places = self.policy.place_labelled(answers, self.labels, history.leases)
        self._save(slice(None), self.places)
        self.progress.append((self.store.n_answers, self.labels.estimated_error))
        spent = self.goal.budget is not None and self.store.n_answers >= self.goal.budget
        self.is_complete = spent or not self.places.open.any()

    def _refit_if_due(self) -> None:
        fitted = self.progress[-1][0]
        due = min(max(fitted * _GROWTH, fitted + _FEWEST_NEW_ANSWERS), self.policy.course.refit_after or np.inf)
        looks_met = not self._balance().answers_wanted(self.goal.target_error)
        if self.store.n_answers >= due or looks_met or (self.is_waiting and not self.n_leased):
            self.refit()

    def _balance(self) -> Balance:
        return Balance.of(self.store.doubt[self._counted], self._started[self._counted])

    def _affordable(self) -> int | None:
        return None if self.goal.budget is None else self.goal.budget - self.store.n_answers - self.n_leased

    def _wanted(self) -> float:
        affordable = self._affordable()
        wanted = self._balance().answers_wanted(self.goal.target_error) - self.n_leased
        return wanted if affordable is None else min(wanted, affordable)

    def _save(self, items: Sequence[int] | slice, places: Places) -> None:
        self.store.doubt[items] = np.where(places.started, places.doubt, 1)
        self.store.done[items] = ~places.open & ~places.unresolved
        self.store.rank[items], self._started[items] = places.rank, places.started
