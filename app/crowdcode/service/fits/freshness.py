"""Keeps what a refit derives in step with what the manager does and reads."""

import time

from crowdcode.service.database import Database
from crowdcode.service.fits.schedule import refit_by
from crowdcode.service.fits.waiting import fitted_job
from crowdcode.service.jobs.job import Job
from crowdcode.service.keys.callers import Caller

# Up to this size a refit is quicker than the reader would notice, so even a running job gets one first.
_QUICKLY_FITTED_ANSWERS = 50_000
_FINAL_FIT_SECONDS = 120


def refit_now(job: Job) -> None:
    """The manager has changed something that a fit reads, and should not wait for the schedule to see the effect."""
    job.revision += 1
    refit_by(job, time.time())


def fresh_job(database: Database, caller: Caller, job_id: str) -> Job:
    """The job after a refit, unless it is large and running and none is due, when the latest fit must do."""

    def deserves_refit(job: Job) -> bool:
        is_due = job.refit_at is not None and job.refit_at <= time.time()
        return is_due or job.status != "open" or job.n_answers <= _QUICKLY_FITTED_ANSWERS

    return fitted_job(database, caller, job_id, when=deserves_refit, seconds=_FINAL_FIT_SECONDS)
