"""Reads jobs, and locks them for change."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, RowMapping, bindparam, insert, select, update

from crowdcode.service.errors import NotFound
from crowdcode.service.fits.schedule import schedule_refit
from crowdcode.service.job_cache import JobCache
from crowdcode.service.jobs.definition import Definition
from crowdcode.service.jobs.job import Job
from crowdcode.service.jobs.tables import job_definitions, job_events, jobs
from crowdcode.service.keys.callers import Caller
from crowdcode.service.strategies import strategy_of

_definitions = JobCache[Definition](256)

_BY_ID = select(jobs).where(jobs.c.id == bindparam("id"))
_LOCK_BY_ID = _BY_ID.with_for_update(key_share=True)
_SAVE = update(jobs).where(jobs.c.number == bindparam("job"))


def read_job(db: Connection, caller: Caller, job_id: str) -> Job:
    return job_from(db, _visible(db.execute(_BY_ID, {"id": job_id}).mappings().first(), caller, job_id))


@contextmanager
def lock_job(db: Connection, caller: Caller, job_id: str) -> Iterator[Job]:
    """Every write to a job or to anything in it happens inside this block, in a `Database.write` transaction.

    One lock per job keeps its slots and its budget exact with no deadlocks, and other jobs do not wait for it.
    """
    row = _visible(db.execute(_LOCK_BY_ID, {"id": job_id}).mappings().first(), caller, job_id)
    job = job_from(db, row)
    yield job
    settle_status(job)
    schedule_refit(job)
    if job.status != row["status"]:
        add_event(db, job, "job.opened" if job.status == "open" else f"job.{job.status}")
    if job.definition_version != row["definition_version"]:
        stored = job.definition.model_dump_json()
        db.execute(update(job_definitions).where(job_definitions.c.job == job.number).values(definition=stored))
    if changes := {name: getattr(job, name) for name, value in row.items() if getattr(job, name) != value}:
        db.execute(_SAVE, {"job": job.number, **changes})


def settle_status(job: Job) -> None:
    """Complete a job that has nothing more to ask, and reopen one that has again."""
    if job.status in ("open", "complete"):
        finished = job.n_items > 0 and (job.budget_is_spent or strategy_of(job).is_finished(job))
        job.status = "complete" if finished else "open"


def insert_job(db: Connection, job: Job) -> None:
    row = {column.name: getattr(job, column.name) for column in jobs.c if column.name != "number"}
    job.number = db.execute(insert(jobs).values(row).returning(jobs.c.number)).scalar_one()
    db.execute(insert(job_definitions).values(job=job.number, definition=job.definition.model_dump_json()))
    add_event(db, job, "job.created")


def add_event(db: Connection, job: Job, event_type: str) -> None:
    db.execute(insert(job_events).values(job=job.number, type=event_type, created_at=time.time()))


def job_from(db: Connection, row: RowMapping) -> Job:
    definition = _definitions.get(row["id"], row["definition_version"], lambda: _read_definition(db, row["number"]))
    return Job(**row, definition=definition)


def _visible(row: RowMapping | None, caller: Caller, job_id: str) -> RowMapping:
    # Another manager's job is "not found" too, so that its existence stays private.
    if row is None or not caller.may_see(row["manager"]):
        raise NotFound(f"There is no job {job_id!r}.")
    return row


def _read_definition(db: Connection, job_number: int) -> Definition:
    stored = db.execute(select(job_definitions.c.definition).where(job_definitions.c.job == job_number))
    return Definition.model_validate_json(stored.scalar_one())
