"""Keeps what a refit derives in step with what the manager does and reads."""

import time
from collections.abc import Callable

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.engine.lock import has_finished, lock_job
from crowdcode.service.engine.refit_schedule import REFIT_CHORE, refit_by
from crowdcode.service.infra.chores.store import keeps_failing
from crowdcode.service.infra.context import SMALL_FIT
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Unavailable
from crowdcode.service.infra.keys.callers import Caller

_FINAL_FIT_SECONDS = 120
_POLL_SECONDS = 0.02


def refit_now(job: Job, *, may_reopen: bool = True) -> None:
    """The manager has changed something that a fit reads, and should not wait for the schedule to see the effect.

    A change that puts no label in doubt does not reopen the job, whatever the new fit finds.
    """
    job.fit.revision += 1
    job.fit.awaited_revision = job.fit.revision
    job.fit.kept_complete = not may_reopen and has_finished(job)
    refit_by(job, time.time())


def whole_job(database: Database, caller: Caller, job_id: str) -> Job:
    """The job, once an import that it has accepted is merged. Nobody is shown a part of one."""
    deadline = time.monotonic() + _FINAL_FIT_SECONDS
    while time.monotonic() < deadline:
        with database.read() as db:
            job = read_job(db, caller, job_id)
        if not job.counts.n_arriving_parts:
            return job
        time.sleep(_POLL_SECONDS)
    raise Unavailable("An import into this job is under way. Try again shortly.")


def fresh_job(database: Database, caller: Caller, job_id: str) -> Job:
    """The job after a refit. If it is large and running, the latest fit must do, unless the manager has changed it."""

    def deserves_refit(job: Job) -> bool:
        is_awaited = job.fit.fitted_revision < job.fit.awaited_revision or job.fit.is_rebuilding
        return is_awaited or job.status != "open" or job.fit_size <= SMALL_FIT

    whole_job(database, caller, job_id)
    return fitted_job(database, caller, job_id, when=deserves_refit, seconds=_FINAL_FIT_SECONDS)


def fitted_job(
    database: Database,
    caller: Caller,
    job_id: str,
    *,
    when: Callable[[Job], bool] = lambda _: True,
    seconds: float = 15,
) -> Job:
    """The job, after a refit if `when` holds of it.

    If that takes longer than `seconds`, or keeps failing, the job as it then stands.
    """
    deadline = time.monotonic() + seconds
    with database.read() as db:
        job = read_job(db, caller, job_id)
    wanted = job.fit.revision if when(job) else job.fit.fitted_revision
    while job.fit.fitted_revision < wanted and time.monotonic() < deadline:
        if job.fit.refit_at is None or job.fit.refit_at > time.time():
            with database.write() as db, lock_job(db, caller, job_id) as locked:
                refit_by(locked, time.time())
        time.sleep(_POLL_SECONDS)
        with database.read() as db:
            job = read_job(db, caller, job_id)
            if keeps_failing(db, REFIT_CHORE, job_id):
                break
    return job
