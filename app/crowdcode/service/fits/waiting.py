"""Lets a request wait for a fit that has seen every answer acknowledged so far."""

import time
from collections.abc import Callable

from crowdcode.service.chores.store import keeps_failing
from crowdcode.service.database import Database
from crowdcode.service.fits.schedule import REFIT_CHORE, refit_by
from crowdcode.service.jobs.job import Job
from crowdcode.service.jobs.store import lock_job, read_job
from crowdcode.service.keys.callers import Caller

_POLL_SECONDS = 0.02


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
    wanted = job.revision if when(job) else job.fitted_revision
    while job.fitted_revision < wanted and time.monotonic() < deadline:
        if job.refit_at is None or job.refit_at > time.time():
            with database.write() as db, lock_job(db, caller, job_id) as locked:
                refit_by(locked, time.time())
        time.sleep(_POLL_SECONDS)
        with database.read() as db:
            job = read_job(db, caller, job_id)
            if keeps_failing(db, REFIT_CHORE, job_id):
                break
    return job
