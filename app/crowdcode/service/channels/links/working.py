"""One turn of a visit: take her answers, top up her tasks, and say whether it is over."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, cast

from sqlalchemy import Connection

from crowdcode.backends.external import PRESETS, Arrival
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.store import read_link_reward
from crowdcode.service.catalog.workers.store import Worker, worker_named, worker_numbered
from crowdcode.service.channels.links import newcomers
from crowdcode.service.channels.links.expiry import by_assignment, forget_expired, superseded
from crowdcode.service.channels.links.namesakes import namesakes_of, sparing_repeats
from crowdcode.service.channels.links.store import Link
from crowdcode.service.channels.links.visits import Visit, add_assignment, held_in, is_saved_up, save_visit
from crowdcode.service.engine.answering import read_answer, submit
from crowdcode.service.engine.assignments import Assignment, take_back, take_back_overdue
from crowdcode.service.engine.broken import drop_empty_tasks, has_anything_to_show
from crowdcode.service.engine.earnings.funds import Purse, recounting
from crowdcode.service.engine.earnings.store import Source
from crowdcode.service.engine.leasing import lease
from crowdcode.service.engine.lock import settle_status
from crowdcode.service.engine.schemas import AnswerBody, NoWork
from crowdcode.service.engine.store.tasks import Task

Action = Literal["continue", "start", "agree", "leave", "save"]
"""To `agree` is to consent and start. `save` only hands in answers, as a page that is being closed does."""

Reason = (
    NoWork
    | Literal[
        "not_started",
        "no_items",
        "crowded",
        "weighing",
        "capped",
        "dismissed",
        "visit_done",
        "left",
        "declined",
        "revoked",
    ]
)

WAITS: dict[Reason, float] = {"weighing": 1, "all_leased": 3, "crowded": 3, "no_items": 10, "paused": 10}
"""The reasons that may pass, and after how many seconds to ask again."""

_MOST_HELD = 12
_RUNNING_LOW = 3
_STOP_AT_ONCE = ("blocked", "cancelled", "paused", "not_started", "left", "declined", "revoked")


def is_ending(reason: Reason | None) -> bool:
    return reason not in (None, "not_started", *WAITS)


class Uncounted(NamedTuple):
    too_late: int
    differed: int
    """From what she had answered in another tab, or on another device."""


@dataclass
class Turn:
    """It runs under the job's lock."""

    db: Connection
    job: Job
    link: Link
    arrival: Arrival
    visit: Visit
    worker: Worker
    address: str

    @property
    def quota(self) -> int | None:
        return self.link.answers_per_visit or PRESETS[self.arrival.platform].answers_per_visit

    @property
    def may_leave_early(self) -> bool:
        """A platform pays for a whole visit, so its worker stays while there is work for her."""
        return not (self.arrival.is_from_a_platform and self.quota)

    def take_answers(self, bodies: Sequence[AnswerBody]) -> Uncounted:
        if not bodies:
            return Uncounted(0, 0)
        too_late = differed = 0
        for assignment, given in by_assignment(self.db, self.visit, bodies):
            # Two tabs can show one task. The first answer stands, and the second must not hold up those sent with it.
            stale = superseded(self.db, assignment, list(given))
            new = [body for task, body in given.items() if task not in stale]
            differed += sum(self._differs(assignment, task, given[task], value) for task, value in stale.items())
            if new and (is_saved_up(self.db, assignment) or (assignment.held_until is None and self._lacks_place())):
                too_late += len(new)
                continue
            receipt = submit(self.db, self.job, assignment, new, Source(self.visit.platform, self.visit.number or 0))
            self.visit.n_answers += receipt.recorded
            self.visit.seconds += sum(body.seconds or 0 for body in new[: receipt.recorded])
            too_late += receipt.too_late
        if self.quota and self.visit.n_answers >= self.quota:  # even if her page closes before it can say so
            self._mark_finished(True)
        self.worker = worker_numbered(self.db, self.job, self.worker.number)
        save_visit(self.db, self.visit)
        for assignment in held_in(self.db, self.visit):
            newcomers.extend(self.db, self.job, assignment)
        return Uncounted(too_late, differed)

    def _differs(self, assignment: Assignment, task: Task, body: AnswerBody, earlier: int | None) -> bool:
        return earlier is not None and read_answer(self.job, assignment.edition, task, body, "answers").value != earlier

    def proceed(self, action: Action) -> tuple[list[Assignment], Reason | None]:
        """The assignments that she should work on, or else the reason why there are none."""
        if self.visit.ending and self._stays_ended(action):
            return [], cast(Reason, self.visit.ending)
        before = dict(vars(self.visit))
        if action == "agree" and self.job.definition.consent:
            self.visit.consented_at = self.visit.consented_at or time.time()
        take_back_overdue(self.db, self.job)
        settle_status(self.job)
        held = held_in(self.db, self.visit)
        reason = self._top_up(held, action)
        if held and reason not in _STOP_AT_ONCE:
            reason = None
        elif action == "leave" and not is_ending(reason):
            reason = "left"
        self._conclude(held, reason)
        if self.visit.number is not None and vars(self.visit) != before:
            save_visit(self.db, self.visit)
        return ([], reason) if reason else (held, None)

    def _stays_ended(self, action: Action) -> bool:
        """A platform's visit ends for good. Any other goes on when there is work again, or when she says so."""
        return self.arrival.is_from_a_platform or (self.visit.ending in ("left", "declined") and action != "start")

    def _conclude(self, held: Sequence[Assignment], reason: Reason | None) -> None:
        self.visit.ending = reason if is_ending(reason) else None
        self._mark_finished(is_ending(reason) and not self._lacks_place())
        for assignment in held if self.visit.ending else ():
            take_back(self.db, self.job, assignment)

    def _mark_finished(self, is_finished: bool) -> None:
        """A finished visit is due its link's reward."""
        if is_finished != (self.visit.finished_at is not None):
            self.visit.finished_at = time.time() if is_finished else None
            if self.visit.number is not None:
                with recounting(self.db, self.job, [self.visit.worker]):
                    save_visit(self.db, self.visit)

    def _lacks_place(self) -> bool:
        """Whether the budget has not kept back her platform's reward, and cannot."""
        if self.job.counts.funds is None or not self.arrival.is_from_a_platform or self.visit.finished_at:
            return False
        reward, purse = read_link_reward(self.db, self.job, self.link.number), Purse.of(self.db, self.job)
        return self.visit.number not in purse.places and reward > max(0, purse.left)

    def _top_up(self, held: list[Assignment], action: Action) -> Reason | None:
        """Add an assignment to `held` if she is running low, or say what stands in the way."""
        namesakes = namesakes_of(self.db, self.visit)
        if reason := self._obstacle(action, namesakes):
            return reason
        n_held = sum(assignment.unanswered for assignment in held)
        if n_held > _RUNNING_LOW:
            return None
        size = _MOST_HELD
        if self.quota is not None and (size := min(size, self.quota - self.visit.n_answers)) <= n_held:
            return "visit_done"
        if (cap := self.job.settings.max_answers_per_worker) is not None:
            size = min(size, cap - sum(worker.n_answers for worker in (self.worker, *namesakes)))
            if size <= n_held:
                return "capped"
        outcome = self._lease(size - n_held, n_held, namesakes)
        if isinstance(outcome, Assignment):
            drop_empty_tasks(self.db, self.job, outcome)
            if not outcome.unanswered:
                return "weighing"
            held.append(outcome)
            return None
        if outcome == "all_leased" and not self.job.counts.n_leased:  # A refit will say if the job is complete.
            return "weighing"
        return "dismissed" if outcome == "nothing_for_worker" and self.worker.dismissed else outcome

    def _obstacle(self, action: Action, namesakes: Sequence[Worker]) -> Reason | None:
        if self.link.revoked_at is not None:
            return "revoked"
        has_consented = self.visit.consented_at is not None or not self.job.definition.consent
        if action == "leave" and not has_consented:
            return "declined"
        if action == "leave" and self.may_leave_early:
            return "left"
        # Before she comes, the manager can know her only by her platform's id.
        by_id = [worker_named(self.db, self.job, self.visit.platform_worker)] if self.visit.platform_worker else []
        if any(worker.blocked or worker.discarded for worker in (self.worker, *namesakes, *by_id)):
            return "blocked"
        if self.job.status in ("cancelled", "paused"):
            return self.job.status
        if self.job.takes_newcomers and self._lacks_place():
            return "budget_spent"
        has_started = action in ("start", "agree") or self.visit.number is not None
        if self.job.takes_newcomers and not (has_started and has_consented):
            return "not_started"
        return None if has_anything_to_show(self.db, self.job) else "no_items"

    def _lease(self, size: int, n_held: int, namesakes: Sequence[Worker]) -> Assignment | Reason:
        seconds, borrower = self.job.settings.lease_seconds, None
        if self.visit.confirmed_at is None and self.job.takes_newcomers:
            credit = newcomers.credit(self.db, self.job, self.worker)
            if credit > 0:
                size = min(size, credit)
            else:
                seconds, borrower = min(seconds, newcomers.LOAN_SECONDS), newcomers.borrower_at(self.job, self.address)
                size = min(size, newcomers.LOAN_SIZE - n_held, newcomers.loan_size(self.db, self.job, borrower))
                if not size:
                    return "crowded"
        may_end = not self.arrival.is_from_a_platform
        ask = partial(
            lease,
            self.db,
            self.job,
            self.worker,
            size,
            seconds,
            ahead=True,
            choices=True,
            practice=True,
            may_end=may_end,
        )
        with sparing_repeats(self.db, self.job, self.worker, namesakes):
            outcome = ask()
        if outcome == "nothing_for_worker" and forget_expired(self.db, self.job, self.worker):
            outcome = ask()
        if isinstance(outcome, Assignment):
            add_assignment(self.db, self.visit, outcome, borrower)
        return outcome
