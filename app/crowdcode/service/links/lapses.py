"""What becomes of the tasks that a visitor was given and did not answer in time."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, select, tuple_, update

from crowdcode.service.answers.asked import key_of
from crowdcode.service.answers.tables import answers
from crowdcode.service.answers.tasks import Task
from crowdcode.service.assignments.store import Assignment
from crowdcode.service.assignments.tables import assignments, leases
from crowdcode.service.batches import batched
from crowdcode.service.jobs.job import Job
from crowdcode.service.links.tables import visit_assignments
from crowdcode.service.workers.store import Worker

# Twice what a page can hold.
MOST_ANSWERABLE_LATE = 24

_LAPSED = (
    select(assignments.c.number, assignments.c.tasks, assignments.c.unanswered)
    .join(visit_assignments)
    .where(assignments.c.job == bindparam("job"), assignments.c.worker == bindparam("worker"))
    .where(assignments.c.held_until.is_(None), assignments.c.unanswered > 0)
    .order_by(assignments.c.number.desc())
)
_ANSWERABLE = _LAPSED.where(~visit_assignments.c.closed)


def forget_lapses(db: Connection, job: Job, worker: Worker) -> bool:
    """Let her be offered those tasks again, and say whether there were any.

    Others get them first. But a small team may have no others, and a lunch break must not strand its job.
    """
    lapsed = db.execute(_LAPSED, {"job": job.number, "worker": worker.number})
    tasks = {(item, question) for row in lapsed for item, question, _ in row.tasks}
    expired = delete(leases).where(leases.c.job == job.number, leases.c.worker == worker.number, leases.c.expired)
    forgotten = 0
    for batch in batched(tasks, 500):
        of_items = expired.where(leases.c.item.in_({item for item, _ in batch}))
        forgotten += db.execute(of_items.where(tuple_(leases.c.item, leases.c.question).in_(batch))).rowcount
    job.supply += bool(forgotten)
    return bool(forgotten)


def close_old_lapses(db: Connection, job: Job, worker: Worker) -> None:
    """Late answers count even past the budget, so she must not be able to save up tasks to answer late."""
    answerable = 0
    for number, _, unanswered in db.execute(_ANSWERABLE, {"job": job.number, "worker": worker.number}).all():
        if (answerable := answerable + unanswered) > MOST_ANSWERABLE_LATE:
            db.execute(update(visit_assignments).where(visit_assignments.c.assignment == number).values(closed=True))


def superseded(db: Connection, assignment: Assignment, tasks: Sequence[Task]) -> set[Task]:
    """Those that she has answered already, holds anew in a later assignment, or let lapse too long ago."""
    is_late = assignment.held_until is None
    if is_late and db.scalar(select(visit_assignments.c.closed).filter_by(assignment=assignment.number)):
        return set(tasks)
    found: set[tuple[int, str]] = set()
    for table in (answers, leases) if is_late else (answers,):
        hers = (table.c.job == assignment.job) & (table.c.worker == assignment.worker)
        query = select(table.c.item, table.c.question).where(hers, table.c.item.in_([task.item for task in tasks]))
        rows = db.execute(query.where(~leases.c.expired) if table is leases else query)
        found.update((item, question) for item, question in rows)
    return {task for task in tasks if (task.item, key_of(task.asked)) in found}
