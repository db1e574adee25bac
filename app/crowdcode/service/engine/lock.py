"""The lock on a job, which settles its status and its next refit whenever it is released."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job, row_of, save_job
from crowdcode.service.engine.refit_schedule import schedule_refit
from crowdcode.service.engine.strategies import strategy_of
from crowdcode.service.infra.keys.callers import Caller


@contextmanager
def lock_job(db: Connection, caller: Caller, job_id: str, *, hidden: bool = False) -> Iterator[Job]:
    """Every write to a job or to anything in it happens inside this block, in a `Database.write` transaction.

    One lock per job keeps its slots and its budget exact with no deadlocks, and other jobs do not wait for it.
    """
    job = read_job(db, caller, job_id, lock=True, hidden=hidden)
    before = row_of(job)
    yield job
    settle_status(job)
    schedule_refit(job)
    save_job(db, job, before)


def has_finished(job: Job) -> bool:
    """It wants no more answers, as opposed to having run out of money or of workers."""
    return job.fit.kept_complete or (job.status == "complete" and strategy_of(job).is_finished(job))


def settle_status(job: Job) -> None:
    """Complete a job that has nothing more to ask, and reopen one that has again."""
    if job.status in ("open", "complete") and not job.hidden:
        has_ended = job.fit.kept_complete or job.counts.is_exhausted or job.budget_is_spent
        finished = job.counts.n_items > 0 and (has_ended or strategy_of(job).is_finished(job))
        if not (finished and job.counts.n_arriving_parts):
            job.status = "complete" if finished else "open"
