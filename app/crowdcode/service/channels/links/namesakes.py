"""Workers who gave the same platform id from different browsers.

They may be one person whose browser keeps nothing, or a person and her impostor. So each has her own name, assignments
and standing, but they are not asked the same thing twice, and they share a block and a cap.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, delete, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.store import Worker, is_newcomer, worker_from
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.channels.links.visits import Visit
from crowdcode.service.engine.store.tables import assignments, leases
from crowdcode.service.infra.sql import insert_into


def namesakes_of(db: Connection, visit: Visit) -> list[Worker]:
    if visit.platform_worker is None:
        return []
    others = select(visits.c.worker).where(
        visits.c.job == visit.job,
        visits.c.platform_worker == visit.platform_worker,
        visits.c.platform == visit.platform,
        visits.c.worker != visit.worker,
        visits.c.n_answers > 0,
    )
    rows = db.execute(select(workers).where(workers.c.job == visit.job, workers.c.number.in_(others)))
    return list(map(worker_from, rows))


@contextmanager
def sparing_repeats(db: Connection, job: Job, worker: Worker, namesakes: Sequence[Worker]) -> Iterator[None]:
    """Around a worker's first lease: what her namesakes were given counts as given to her, and expired."""
    if not (namesakes and is_newcomer(job, worker)):
        yield
        return
    theirs = (assignments.c.job == job.number) & assignments.c.worker.in_([other.number for other in namesakes])
    hers = {"job": job.number, "worker": worker.number, "expired": True}
    given = db.scalars(select(assignments.c.tasks).where(theirs))
    rows = [{**hers, "item": item, "question": question} for tasks in given for item, question, _ in tasks]
    db.execute(insert_into(db, leases).on_conflict_do_nothing(), rows)
    yield
    if is_newcomer(job, worker):  # She got nothing, and her number goes to the next newcomer.
        db.execute(delete(leases).where(leases.c.job == job.number, leases.c.worker == worker.number))
