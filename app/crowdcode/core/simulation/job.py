"""An adaptive job in memory. It runs the service's own loop, and refits at once where the service does so later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdcode.core.adaptive.course import Goal, StoppingRule
from crowdcode.core.adaptive.loop import AdaptiveLoop, LoopSettings, Request, State, Task
from crowdcode.core.adaptive.menus import pools_of
from crowdcode.core.adaptive.reassessment import Reassessment
from crowdcode.core.adaptive.refitting import fit_job, has_grown
from crowdcode.core.adaptive.screening import Applicant
from crowdcode.core.answers import MISSING
from crowdcode.core.arrays import Floats
from crowdcode.core.audit.calibration import Calibration
from crowdcode.core.crowd import DEFAULT_RELIABILITY
from crowdcode.core.decoding import CrowdModel, Fit
from crowdcode.core.learning.learner import Learned, Sources, learn
from crowdcode.core.questions import Scheme
from crowdcode.core.simulation.store import Store
from crowdcode.core.timing import n_named, standard_seconds


@dataclass
class Member:
    """What the job keeps about one worker."""

    number: int | None = None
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
        max_questions_per_worker: int | None = None,
        sources: Sources | None = None,
        min_answers: int = 1,
        choices: bool = False,
        dismiss_weak: bool = False,
        reliability: float = DEFAULT_RELIABILITY,
        seed: int = 0,
    ) -> None:
        self.goal, self.choices = goal, choices
        self.store = store = Store(scheme, n_items, gold or {}, priors or {}, min_answers, seed)
        self.sources = sources
        self.learned: Learned | None = None
        self.n_leased = self.n_dismissed = 0
        self.seconds = 0.0
        """The standard time of all answered tasks."""
        self.progress: list[tuple[int, float]] = []
        """The number of answers and the estimated error at each refit."""
        self._n_classes = len(scheme.classes)
        self._follow_ups = choices and max_questions_per_worker is None
        pools = pools_of(scheme)
        self.loop = AdaptiveLoop(
            store,
            pools,
            LoopSettings(goal, max_questions_per_worker or 1, dismiss_weak),
            CrowdModel.initial(len(scheme.classes), scheme.shares, reliability, has_strays=store.has_strays),
            State(StoppingRule.first(goal, pools(False).depth)),
            np.random.default_rng(seed),
        )
        store.save(range(n_items), self.loop.admit(store.history()))
        self.refit()

    @property
    def is_complete(self) -> bool:
        is_spent = self.goal.budget is not None and self.store.n_answers >= self.goal.budget
        return is_spent or (self.loop.state.finished and not self.store.places.open.any())

    @property
    def is_waiting(self) -> bool:
        """Whether nobody can have work until a lease ends."""
        wanted = self.loop.state.answers_wanted(self.goal) - self.n_leased
        return wanted <= 0 or self._affordable() == 0 or bool(np.isnan(self.store.places.rank).all())

    def lease(self, member: Member, size: int) -> list[Task]:
        applicant = self._applicant(member)
        dismissed, affordable = self.loop.dismisses(applicant), self._affordable()
        self.n_dismissed += dismissed - member.dismissed
        member.dismissed = dismissed
        if dismissed or self.is_complete:
            return []
        size = size if affordable is None else min(size, affordable)
        tasks = self.loop.offer(Request(applicant, size, self.n_leased, affordable, self.choices, self._follow_ups))
        for item, asked in tasks:
            self.store.lease(item, applicant.number, asked)
            member.number, self.store.n_workers = applicant.number, max(self.store.n_workers, applicant.number + 1)
        self.n_leased += len(tasks)
        return tasks

    def submit(self, member: Member, tasks: Sequence[Task], values: Sequence[int]) -> None:
        """`values` are as in `Answers`."""
        applicant = self._applicant(member)
        for (item, asked), value in zip(tasks, values, strict=True):
            self.store.record(item, applicant.number, asked, value)
        self.seconds += standard_seconds(np.array([n_named(asked, self._n_classes) for _, asked in tasks])).sum()
        self.n_leased -= len(tasks)
        member.n_answers += len(tasks)
        member.n_missing += values.count(MISSING)
        self.store.beliefs[applicant.number] = self.loop.take_answers(applicant, [item for item, _ in tasks])
        self._refit_if_due()

    def expire(self, member: Member, tasks: Sequence[Task]) -> None:
        for item, asked in tasks:
            self.store.expire(item, self._applicant(member).number, asked)
        self.n_leased -= len(tasks)
        self.loop.review([item for item, _ in tasks])
        self._refit_if_due()

    def refit(self) -> None:
        loop, history = self.loop, self.store.history()
        answers, model = history.answers, loop.model
        fitted = (
            fit_job(answers, turns=self.store.turns()) if self.store.n_answers else Fit(model.label(answers), model)
        )
        if self.sources:
            self.learned = learn(answers, fitted.model, self.sources, self.goal)
            self.store.priors, self.store.checks = self.learned.priors, self.learned.checks
            answers, fitted = self.learned.applied_to(answers, fitted.model)
            history = replace(history, answers=answers)
        reassessed = Reassessment.of(loop.state, self.goal, loop.pools(False).depth, history, fitted, Calibration())
        loop.model, self.labels = fitted.model, fitted.labels
        loop.state = reassessed.adopted_by(loop.state, is_current=True, has_same_goal=True)
        self.store.beliefs.clear()
        loop.review(np.flatnonzero(reassessed.places.differ_from(self.store.places)).tolist())
        loop.state = loop.state.concluded(saw_every_answer=True, has_open_items=bool(self.store.places.open.any()))
        self.progress.append((self.store.n_answers, self.labels.estimated_error))

    def _refit_if_due(self) -> None:
        n_answers = self.store.n_answers
        grown = has_grown(n_answers, self.progress[-1][0], len(self.store.places.open))
        if grown or self.loop.state.needs_refit(self.goal, n_answers) or (self.is_waiting and not self.n_leased):
            self.refit()

    def _applicant(self, member: Member) -> Applicant:
        number = self.store.n_workers if member.number is None else member.number
        return Applicant(number, member.n_answers, member.n_missing, self.store.beliefs.get(number))

    def _affordable(self) -> int | None:
        return None if self.goal.budget is None else max(0, self.goal.budget - self.store.n_answers - self.n_leased)
