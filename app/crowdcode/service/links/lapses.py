"""Gives a visitor another go at the tasks that she let lapse.

They are offered to others first. But a small team may have no others, and a lunch break must not strand its job.
"""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from crowdcode.service.answers.asked import key_of
from crowdcode.service.answers.tables import answers
from crowdcode.service.answers.tasks import Task
from crowdcode.service.assignments.store import Assignment
from crowdcode.service.assignments.tables import assignments, leases
from crowdcode.service.batches import batched
from crowdcode.service.jobs.job import Job
from crowdcode.service.links.tables import visit_assignments
from crowdcode.service.workers.store import Worker


def forget_lapses(db: Connection, job: Job, worker: Worker) -> bool:
    """Returns whether there were any."""
    lapsed = (
        select(assignments.c.tasks)
        .join(visit_assignments)
        .where(assignments.c.job == job.number, assignments.c.worker == worker.number)
        .where(assignments.c.held_until.is_(None), assignments.c.unanswered > 0)
    )
    expired = delete(leases).where(leases.c.job == job.number, leases.c.worker == worker.number, leases.c.expired)
    items = {item for tasks in db.scalars(lapsed) for item, _, _ in tasks}
    forgotten = sum(db.execute(expired.where(leases.c.item.in_(batch))).rowcount for batch in batched(items))
    job.supply += bool(forgotten)
    return bool(forgotten)


def superseded(db: Connection, assignment: Assignment, tasks: Sequence[Task]) -> set[Task]:
    """Those that she has answered already, or that have lapsed here and that she now holds in a later assignment."""
    found: set[tuple[int, str]] = set()
    for table in (answers, leases) if assignment.held_until is None else (answers,):
        hers = (table.c.job == assignment.job) & (table.c.worker == assignment.worker)
        query = select(table.c.item, table.c.question).where(hers, table.c.item.in_([task.item for task in tasks]))
        rows = db.execute(query.where(~leases.c.expired) if table is leases else query)
        found.update((item, question) for item, question in rows)
    return {task for task in tasks if (task.item, key_of(task.asked)) in found}
