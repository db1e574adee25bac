import time

from sqlalchemy import Connection, bindparam, select

from crowdcode.service.chores.runner import Chore
from crowdcode.service.context import Service
from crowdcode.service.fits.refit import refit
from crowdcode.service.fits.schedule import REFIT_CHORE
from crowdcode.service.jobs.tables import jobs

_DUE = select(jobs.c.id).where(jobs.c.refit_at <= bindparam("now")).order_by(jobs.c.refit_at)


def _due(db: Connection) -> list[str]:
    return list(db.scalars(_DUE, {"now": time.time()}))


def _run(service: Service, job_id: str) -> None:
    service.fitters.run(refit, service.database.url, job_id)


CHORES = [Chore(REFIT_CHORE, poll_seconds=0.05, due=_due, run=_run)]
