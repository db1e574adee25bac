import sqlite3
from collections import Counter
from contextlib import closing

from sqlalchemy import Connection, Subquery, exists, select, true, union_all, update

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.jobs.tables import jobs
from crowdcode.service.catalog.workers.identities import forget_unused_identities
from crowdcode.service.catalog.workers.store import anonymise
from crowdcode.service.catalog.workers.tables import identities, workers
from crowdcode.service.channels.registry import CHANNELS
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.pay.balances import steps_to_settle
from crowdcode.service.pay.submissions import lock_with_sharing_jobs, outlive
from crowdcode.service.workflows.erasure.schemas import Erasure, ErasureRequest

_CHECKPOINT_SECONDS = 2


def erase_worker(database: Database, caller: Caller, request: ErasureRequest) -> Erasure:
    """In all her jobs or in none. Her answers, their labels and all totals stay."""
    traces, erased = _traces(request.worker), Counter[str]()
    with database.write() as db:
        chosen = true() if caller.is_admin else jobs.c.manager == caller.manager
        if request.job:
            chosen = jobs.c.number == read_job(db, caller, request.job).number
        # They are locked in order, so that two erasures cannot wait for each other.
        found = select(jobs.c.id).where(chosen, ~jobs.c.hidden, exists().where(traces.c.job == jobs.c.number))
        job_ids = list(db.scalars(found.order_by(jobs.c.number)))
        for job_id in job_ids:
            in_job = select(traces.c.worker).join(jobs, jobs.c.number == traces.c.job).where(jobs.c.id == job_id)
            hers = in_job.where(traces.c.worker.is_not(None)).distinct()
            with lock_with_sharing_jobs(db, caller, job_id) as job:
                erased += _erase(db, job, request, list(db.scalars(hers)))
        if not request.job:
            _forget_block(db, caller, request.worker)
    if database.is_sqlite:
        _empty_the_log(database)
    return Erasure(jobs=job_ids, workers=erased["workers"], visits=erased["visits"], invitations=erased["invitations"])


def _forget_block(db: Connection, caller: Caller, who: str) -> None:
    """A block for all jobs holds her id, even if no job does."""
    managers = true() if caller.is_admin else identities.c.manager == caller.manager
    unblock = update(identities).where(managers, identities.c.outside_id == who).values(blocked=False)
    for manager in set(db.scalars(unblock.returning(identities.c.manager))):
        forget_unused_identities(db, manager)


def _traces(who: str) -> Subquery:
    known = select(workers.c.job, workers.c.number.label("worker")).join(identities)
    named = known.where((workers.c.name == who) | (identities.c.outside_id == who))
    return union_all(named, *(trace for channel in CHANNELS for trace in channel.traces(who))).subquery()


def _erase(db: Connection, job: Job, request: ErasureRequest, numbers: list[int]) -> Counter[str]:
    if not request.even_if_unpaid and (steps := steps_to_settle(db, job, workers.c.number.in_(numbers))):
        raise Conflict(
            f"She has earnings in {job.id} that are not marked as paid, and afterwards nothing says whom to pay. "
            f"First {', and '.join(steps)}. Or send even_if_unpaid."
        )
    outlive(db, job, numbers)
    if not request.job:
        hers = select(workers.c.identity).where(workers.c.job == job.number, workers.c.number.in_(numbers))
        db.execute(update(identities).where(identities.c.number.in_(hers)).values(blocked=False))
    for number in numbers:
        anonymise(db, job, number)
    forget_unused_identities(db, job.manager)
    return sum((channel.erase(db, job, request.worker, numbers) for channel in CHANNELS), Counter(workers=len(numbers)))


def _empty_the_log(database: Database) -> None:
    """SQLite's write-ahead log still has the old pages. Writers wait for this, so it gives up on a long reader."""
    with closing(sqlite3.connect(str(database.engine.url.database), timeout=_CHECKPOINT_SECONDS)) as connection:
        connection.execute("PRAGMA fullfsync=ON")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
