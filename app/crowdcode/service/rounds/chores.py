import time

from sqlalchemy import Connection, select

from crowdcode.service.chores.runner import Chore
from crowdcode.service.jobs.tables import jobs
from crowdcode.service.rounds.publishing import tend_rounds
from crowdcode.service.rounds.tables import platform_connections as connections


def _due(db: Connection) -> list[str]:
    due = select(jobs.c.id).join(connections).where(connections.c.due_at <= time.time())
    return list(db.scalars(due.order_by(connections.c.due_at)))


CHORES = [Chore("turkle", poll_seconds=0.25, due=_due, run=tend_rounds)]
