import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Integer, Select, cast, func, null, select, update

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.identities import ERASED
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.channels.base import Channel
from crowdcode.service.channels.links.tables import links, visit_assignments
from crowdcode.service.infra.ids import new_id


class WorkerPageChannel(Channel):
    def traces(self, who: str) -> list[Select[Any, Any]]:
        return [
            select(visits.c.job, visits.c.worker).where(visits.c.platform_worker == who),
            select(links.c.job, cast(null(), Integer)).where(_invites(who)),
        ]

    def erase(self, db: Connection, job: Job, who: str, workers: Sequence[int]) -> Counter[str]:
        hers = (visits.c.job == job.number) & visits.c.worker.in_(workers)
        in_hers = visit_assignments.c.visit.in_(select(visits.c.number).where(hers))
        borrowed = update(visit_assignments).where(in_hers, visit_assignments.c.borrower.is_not(None))
        db.execute(borrowed.values(borrower=new_id(ERASED)))
        no_ids = dict.fromkeys(("platform_worker", "platform_assignment", "platform_study", "payee"))
        invitations = update(links).where(links.c.job == job.number, _invites(who))
        revoked = {"name": new_id(ERASED), "revoked_at": func.coalesce(links.c.revoked_at, time.time())}
        return Counter(
            visits=db.execute(update(visits).where(hers).values(**no_ids, digest=visits.c.id)).rowcount,
            invitations=db.execute(invitations.values(revoked)).rowcount,
        )


def _invites(who: str) -> ColumnElement[bool]:
    return (links.c.platform == "invitation") & (links.c.name == who)
