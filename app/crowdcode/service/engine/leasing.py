"""Gives a worker her next assignment, or the reason why there is none."""

import time

from sqlalchemy import Connection, func, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.store import Worker, is_newcomer, save_worker, worker_named
from crowdcode.service.engine.assignments import (
    Assignment,
    held_by,
    open_assignment,
    pending_tasks,
    take_back,
    take_back_overdue,
)
from crowdcode.service.engine.changes import items_changed
from crowdcode.service.engine.earnings.funds import Purse
from crowdcode.service.engine.exhaustion import is_everyone_exhausted
from crowdcode.service.engine.freshness import fitted_job
from crowdcode.service.engine.lock import lock_job, settle_status
from crowdcode.service.engine.pacing import is_ahead_of_machines
from crowdcode.service.engine.practice.asking import lease_practice
from crowdcode.service.engine.refit_schedule import refit_by
from crowdcode.service.engine.schemas import AssignmentReply, LeaseRequest, NoWork
from crowdcode.service.engine.showing import show_assignment
from crowdcode.service.engine.store.queue import any_on_offer
from crowdcode.service.engine.store.tables import assignments
from crowdcode.service.engine.strategies import strategy_of
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.keys.callers import Caller

_LONGEST_WAIT = 30.0


def request_assignment(database: Database, caller: Caller, job_id: str, request: LeaseRequest) -> AssignmentReply:
    reply, job = _try_to_lease(database, caller, job_id, request)
    if reply.reason == "all_leased" and (job.fit.is_rebuilding or job.status == "complete" or not job.counts.n_leased):
        # A refit is about to say what is on offer, or that the job is complete.
        fitted_job(database, caller, job_id)
        reply, _ = _try_to_lease(database, caller, job_id, request)
    return reply


def _try_to_lease(
    database: Database, caller: Caller, job_id: str, request: LeaseRequest
) -> tuple[AssignmentReply, Job]:
    with database.write() as db, lock_job(db, caller, job_id) as job:
        worker = worker_named(db, job, request.worker)
        outcome = lease(
            db,
            job,
            worker,
            request.size,
            job.settings.lease_seconds,
            choices=request.choices,
            practice=request.practice,
            may_end=True,
        )
        if isinstance(outcome, Assignment):
            return show_assignment(db, job, outcome), job
        return AssignmentReply(reason=outcome, retry_after=_retry_after(db, job, outcome)), job


def lease(
    db: Connection,
    job: Job,
    worker: Worker,
    size: int,
    seconds: float,
    *,
    ahead: bool = False,
    choices: bool = False,
    practice: bool = False,
    may_end: bool = False,
) -> Assignment | NoWork:
    """The worker's unfinished assignment, or a new one of at most `size` tasks, held for so many seconds.

    With `ahead`, she gets a new one while she finishes the last, so that a page can load its pictures in time.
    With `practice`, a newcomer gets the job's lessons and its entry test first.
    With `choices` and `may_end`, her having nothing to add counts towards ending the job.
    """
    take_back_overdue(db, job)
    settle_status(job)
    if worker.blocked or worker.discarded:
        return "blocked"
    if job.status in ("cancelled", "paused"):
        return job.status
    if job.counts.n_leased and not ahead and (unfinished := held_by(db, job, worker.number)):
        if (choices and job.may_ask_choices) or not _has_choices(db, job, unfinished):
            return unfinished
        take_back(db, job, unfinished)
    if job.status == "complete" and (not job.counts.is_exhausted or worker.exhausted or job.budget_is_spent):
        return _why_complete(job)
    if job.settings.max_answers_per_worker is not None:
        size = min(size, job.settings.max_answers_per_worker - worker.n_answers)
    if not job.counts.n_items:
        return "nothing_for_worker"
    outcome: Assignment | NoWork
    if size > 0:
        size = min(size, worker.most_tasks or size)
        batch = db, job, worker, job.affordable(size), seconds
        outcome = lease_practice(*batch, choices=choices, can_show=practice) or _lease_anew(*batch, choices)
    else:
        outcome = _starve(job)
    if job.counts.is_exhausted:
        job.counts.is_exhausted = not isinstance(outcome, Assignment)
        return "complete" if job.counts.is_exhausted else outcome
    if outcome == "nothing_for_worker" and size > 0 and choices and may_end:
        return _turn_away(db, job, worker)
    return outcome


def _why_complete(job: Job) -> NoWork:
    if job.budget_is_spent and not strategy_of(job).is_finished(job):
        return "budget_spent"
    is_final = job.is_fitted or job.fit.kept_complete or job.counts.is_exhausted or job.budget_is_spent
    return "complete" if is_final or job.strategy == "fixed" else "all_leased"


def _turn_away(db: Connection, job: Job, worker: Worker) -> NoWork:
    """The job ends with the last of its workers who has nothing to add, once a fit has seen all their answers."""
    if job.strategy == "fixed" or worker.exhausted is None:
        return "nothing_for_worker"
    worker.exhausted = job.settings.follow_ups or not strategy_of(job).is_held_back(db, job, worker, choices=True)
    save_worker(db, job, worker)
    if is_everyone_exhausted(db, job):
        if not job.is_fitted:
            refit_by(job, time.time())
            return "all_leased"
        job.counts.is_exhausted = True
    return "nothing_for_worker"


def _has_choices(db: Connection, job: Job, assignment: Assignment) -> bool:
    scheme = job.definition.at(assignment.edition).scheme
    return any(len(scheme.options_of(task.asked)) != 1 for task in pending_tasks(db, assignment).values())


def _lease_anew(
    db: Connection, job: Job, worker: Worker, size: int, seconds: float, choices: bool
) -> Assignment | NoWork:
    if is_ahead_of_machines(db, job):
        return "all_leased"
    if not size or job.fit.is_rebuilding:
        return "all_leased"
    follow_ups = choices and job.settings.follow_ups
    offered = strategy_of(job).offer(
        db, job, worker, size, choices=choices and job.may_ask_choices, follow_ups=follow_ups
    )
    tasks = Purse.of(db, job, worker.number).take(offered)
    items_changed(db, job, (task.item for task in offered[len(tasks) :]))
    if offered and not tasks:  # The money that is left may still buy a yes/no.
        if choices:
            return _lease_anew(db, job, worker, size, seconds, False)
        return "all_leased" if job.counts.n_leased else "budget_spent"
    worker.admitted |= bool(tasks)
    if tasks or not is_newcomer(job, worker):
        save_worker(db, job, worker)
    if tasks:
        job.counts.starved_at = None
        return open_assignment(db, job, worker.number, tasks, seconds)
    if worker.dismissed:
        return "nothing_for_worker"
    if strategy_of(job).is_waiting(job) or not any_on_offer(db, job):
        return "all_leased"
    return _starve(job)


def _starve(job: Job) -> NoWork:
    job.counts.starved_at = job.counts.starved_at or time.time()
    return "nothing_for_worker"


def _retry_after(db: Connection, job: Job, reason: NoWork) -> float | None:
    if reason == "paused":
        return _LONGEST_WAIT
    if reason != "all_leased":
        return None
    next_expiry = db.scalar(select(func.min(assignments.c.held_until)).where(assignments.c.job == job.number))
    return min(_LONGEST_WAIT, max(0.1, (next_expiry or 0) - time.time()))
