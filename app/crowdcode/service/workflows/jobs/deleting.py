"""Deletes a job, unless that would leave workers unpaid or at work for nothing."""

from sqlalchemy import Connection

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.channels.registry import CHANNELS
from crowdcode.service.engine.long_writes import leave_unfinished
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.pay.balances import steps_to_settle
from crowdcode.service.pay.submissions import lock_with_sharing_jobs, outlive
from crowdcode.service.workflows.arrivals.leftovers import finish


def delete_job(database: Database, caller: Caller, job_id: str, *, force: bool = False) -> None:
    """It is gone at once. Its rows follow, in short transactions."""
    with database.write() as db, lock_with_sharing_jobs(db, caller, job_id) as job:
        if not force:
            _require_settled(db, job)
        outlive(db, job)
        job.hidden = True
        leave_unfinished(db, job)
    finish(database, job_id)


def _require_settled(db: Connection, job: Job) -> None:
    steps = [step for channel in CHANNELS for step in channel.steps_to_close(db, job)] + steps_to_settle(db, job)
    if steps:
        raise Conflict(f"Workers of this job would go unpaid. First {', and '.join(steps)}. Or delete it with force.")
