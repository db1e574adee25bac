"""Assignments, and the leases on their tasks. Every change needs the job's lock."""

import time
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.tables import jobs
from crowdcode.service.engine.changes import items_changed
from crowdcode.service.engine.earnings.funds import Purse
from crowdcode.service.engine.earnings.prices import work_of
from crowdcode.service.engine.store.asked import asked_of, key_of
from crowdcode.service.engine.store.tables import answers, assignments, leases, practice_answers
from crowdcode.service.engine.store.tasks import Task
from crowdcode.service.infra.ids import new_id
from crowdcode.service.infra.keys.callers import ADMIN, Caller
from crowdcode.service.infra.prepared import execute, execute_many, scalar
from crowdcode.service.infra.sql import one_of


@dataclass(kw_only=True)
class Assignment:
    number: int
    id: str
    job: int
    worker: int
    tasks: list[Task]
    unanswered: int
    work: int
    leased_at: float
    expires_at: float
    held_until: float | None
    edition: int
    withdrawn: list[int] | None = None
    right_values: list[int] | None = None
    """For each task, if it is practice."""

    def task_ids(self) -> dict[str, Task]:
        return {f"{self.number}-{position}": task for position, task in enumerate(self.tasks)}


_OVERSPEND = 0.02

_IN_JOB = select(assignments).where(assignments.c.job == bindparam("job"))
_BY_ID = select(assignments).where(assignments.c.id == bindparam("id"))
_JOB_OF = select(jobs.c.id, jobs.c.manager).join(assignments).where(assignments.c.id == bindparam("id"))
_HELD_BY = _IN_JOB.where(assignments.c.worker == bindparam("worker"), assignments.c.held_until.is_not(None)).limit(1)
_OVERDUE = _IN_JOB.where(assignments.c.held_until <= bindparam("now"))
_INSERT = insert(assignments).returning(assignments.c.number)
_SAVE = update(assignments).where(assignments.c.number == bindparam("assignment"))
_ANSWERED = select(answers.c.item, answers.c.question, answers.c.value, answers.c.named_class).where(
    one_of(answers.c.item, "items"),
    answers.c.worker == bindparam("worker"),
    answers.c.assignment == bindparam("assignment"),
)
_PRACTISED = select(*practice_answers.c["item", "value", "named_class"]).where(
    practice_answers.c.job == bindparam("job"), practice_answers.c.worker == bindparam("worker")
)
_THE_LEASE = [leases.c[name] == bindparam(f"of_{name}") for name in ("job", "item", "worker", "question")]
_INSERT_LEASES = insert(leases)
_END_LEASES = delete(leases).where(*_THE_LEASE)
_EXPIRE_LEASES = update(leases).where(*_THE_LEASE).values(expired=True)


def read_assignment(db: Connection, assignment_id: str) -> Assignment:
    return _assignment(execute(db, _BY_ID, {"id": assignment_id})[0])


def job_of_assignment(db: Connection, assignment_id: str, caller: Caller = ADMIN) -> str | None:
    """None also if the job is another manager's."""
    found = execute(db, _JOB_OF, {"id": assignment_id})
    return next((job_id for job_id, manager in found if caller.may_see(manager)), None)


def held_by(db: Connection, job: Job, worker: int) -> Assignment | None:
    rows = execute(db, _HELD_BY, {"job": job.number, "worker": worker})
    return _assignment(rows[0]) if rows else None


def answered_values(db: Connection, assignment: Assignment) -> dict[Task, tuple[int, int | None]]:
    """The value of each task that has been answered, and the class that was named."""
    if assignment.right_values:  # She answers each item once, even if it expired and came in another assignment.
        given = db.execute(_PRACTISED, {"job": assignment.job, "worker": assignment.worker})
        values = {item: (value, named) for item, value, named in given}
        return {task: values[task.item] for task in assignment.tasks if task.item in values}
    if assignment.unanswered == len(assignment.tasks):
        return {}
    tasks = {(task.item, key_of(task.asked, assignment.edition)): task for task in assignment.tasks}
    bound = {"job": assignment.job, "worker": assignment.worker, "assignment": assignment.number}
    rows = execute(db, _ANSWERED, {**bound, "items": [item for item, _ in tasks]})
    return {tasks[item, question]: (value, named) for item, question, value, named in rows}


def pending_tasks(db: Connection, assignment: Assignment) -> dict[str, Task]:
    """By their ids."""
    answered, withdrawn = answered_values(db, assignment), assignment.withdrawn or ()
    return {
        key: task for key, task in assignment.task_ids().items() if task not in answered and task.item not in withdrawn
    }


def open_assignment(
    db: Connection, job: Job, worker: int, tasks: list[Task], seconds: float, right_values: list[int] | None = None
) -> Assignment:
    now = time.time()
    row: dict[str, Any] = {
        "id": new_id("assignment"),
        "job": job.number,
        "worker": worker,
        "unanswered": len(tasks),
        "work": work_of(job, tasks),
        "leased_at": now,
        "expires_at": now + seconds,
        "held_until": now + seconds,
        "edition": job.definition.edition,
        "right_values": right_values,
    }
    stored = [(item, key_of(asked, job.definition.edition), slot) for item, asked, slot in tasks]
    number = scalar(db, _INSERT, {**row, "tasks": stored})
    held = {"job": job.number, "worker": worker, "expired": False}
    execute_many(
        db, _INSERT_LEASES, [{**held, "item": item, "question": key, "slot": slot} for item, key, slot in stored]
    )
    job.counts.n_leased += len(tasks)
    return Assignment(**row, number=number, tasks=tasks)


def end_leases(db: Connection, job: Job, assignment: Assignment, answered: Sequence[Task]) -> None:
    """These tasks of the assignment have just been answered, in time or late."""
    execute_many(db, _END_LEASES, _lease_keys(assignment, answered))
    assignment.unanswered -= len(answered)
    assignment.work -= work_of(job, answered, assignment.edition)
    if assignment.held_until is not None:
        job.counts.n_leased -= len(answered)
    if not assignment.unanswered:
        assignment.held_until = None
    _save(db, assignment)


def withdraw(db: Connection, job: Job, assignment: Assignment, items: Set[int]) -> None:
    """The assignment no longer asks about these items, and takes no answer about them."""
    if tasks := [task for task in pending_tasks(db, assignment).values() if task.item in items]:
        assignment.withdrawn = sorted({*items, *(assignment.withdrawn or ())})
        end_leases(db, job, assignment, tasks)


def take_back(db: Connection, job: Job, assignment: Assignment) -> None:
    """Put the unanswered tasks of an assignment that is still held back on offer."""
    db.execute(_EXPIRE_LEASES, _lease_keys(assignment, assignment.tasks))
    assignment.held_until = None
    _save(db, assignment)
    job.counts.n_leased -= assignment.unanswered
    items_changed(db, job, [task.item for task in assignment.tasks])


def take_back_overdue(db: Connection, job: Job) -> None:
    """Leases end by the clock: whoever next asks for work frees them, and no timer is needed."""
    if job.counts.n_leased:
        for row in execute(db, _OVERDUE, {"job": job.number, "now": time.time()}):
            take_back(db, job, _assignment(row))


def late_allowance(db: Connection, job: Job, expired: Assignment, answered: Sequence[Task]) -> int:
    """How many of these answers to an assignment that is no longer held may count.

    Its share of the budget has gone to others, so late answers can pass the budget: by one batch, or by 2%.
    """
    if job.budget is None:
        return len(answered)
    take_back_overdue(db, job)
    purse = Purse.of(db, job, expired.worker)
    purse.stretch(expired.tasks, _OVERSPEND)
    paid_for = len(purse.take(answered))
    if (budget := job.settings.budget) is None:
        return paid_for
    most = budget + max(len(expired.tasks), int(budget * _OVERSPEND))
    return max(0, min(paid_for, most - job.counts.spent - job.counts.n_leased))


def _assignment(row: Row[*tuple[Any, ...]]) -> Assignment:
    return Assignment(**{**row._asdict(), "tasks": [Task(item, asked_of(key), slot) for item, key, slot in row.tasks]})


def _save(db: Connection, assignment: Assignment) -> None:
    state = {
        "unanswered": assignment.unanswered,
        "work": assignment.work,
        "held_until": assignment.held_until,
        "withdrawn": assignment.withdrawn,
    }
    execute(db, _SAVE, {"assignment": assignment.number, **state})


def _lease_keys(assignment: Assignment, tasks: Sequence[Task]) -> list[dict[str, object]]:
    holder = {"of_job": assignment.job, "of_worker": assignment.worker}
    return [{**holder, "of_item": task.item, "of_question": key_of(task.asked, assignment.edition)} for task in tasks]
