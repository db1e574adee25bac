"""Leases practice to a newcomer. It is an assignment like any other, so it is held, paid and budgeted as they are."""

from collections.abc import Sequence
from random import Random

from sqlalchemy import Connection, select, update

from crowdcode.core.questions import Asked, value_for
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.store import Worker, save_worker
from crowdcode.service.engine.assignments import Assignment, held_by, open_assignment, read_assignment, withdraw
from crowdcode.service.engine.earnings.funds import Purse
from crowdcode.service.engine.schemas import NoWork
from crowdcode.service.engine.store.practice import Exercise, exercises_of, marks_of, outcome_of, pass_mark_of
from crowdcode.service.engine.store.tables import assignments, practice_items
from crowdcode.service.engine.store.tasks import Task

_MOST_OPTIONS = 6


def lease_practice(
    db: Connection, job: Job, worker: Worker, size: int, seconds: float, *, choices: bool, can_show: bool
) -> Assignment | NoWork | None:
    """None if she may go on to real work. A caller that cannot show practice skips it, but not a failed test."""
    if worker.admitted or not (exercises := exercises_of(db, job)):
        return None
    marks = marks_of(db, job, [worker.number])[worker.number]
    outcome = outcome_of(exercises, pass_mark_of(db, job), marks)
    if outcome == "failed":
        return "failed_test" if can_show else "nothing_for_worker"
    if outcome == "passed" or not can_show:
        return None
    if held_by(db, job, worker.number):
        return "all_leased"
    due = [exercise for exercise in exercises if exercise.item not in marks][:size]
    choices = choices and job.may_ask_choices
    tasks = Purse.of(db, job, worker.number).take(
        [Task(one.item, _question(job, exercises, one, choices)) for one in due]
    )
    if not tasks:
        return "all_leased"
    save_worker(db, job, worker)
    numbers = {task.item for task in tasks}
    _withdraw_expired(db, job, worker, numbers)
    lessons = update(practice_items).filter_by(job=job.number).where(practice_items.c.explanation.is_not(None))
    db.execute(lessons.where(practice_items.c.item.in_(numbers)).values(was_shown=True))
    options_of = job.definition.scheme.options_of
    right = [value_for(options_of(task.asked), one.gold) for task, one in zip(tasks, due, strict=False)]
    return open_assignment(db, job, worker.number, tasks, seconds, right_values=right)


def _withdraw_expired(db: Connection, job: Job, worker: Worker, numbers: set[int]) -> None:
    expired = select(assignments.c.id).filter_by(job=job.number, worker=worker.number)
    for assignment_id in db.scalars(expired.where(assignments.c.unanswered > 0)).all():
        withdraw(db, job, read_assignment(db, assignment_id), numbers)


def _question(job: Job, exercises: Sequence[Exercise], exercise: Exercise, choices: bool) -> Asked:
    """Of a kind that the job itself asks, and the same for everyone."""
    scheme, random = job.definition.scheme, Random(f"{job.id} {exercise.item}")
    others = [number for number in range(len(scheme.classes)) if number != exercise.gold]
    if choices and not scheme.questions:
        listed = [exercise.gold, *random.sample(others, min(len(others), _MOST_OPTIONS - 1))]
        return tuple((number,) for number in sorted(listed))
    candidates: Sequence[Asked] = (
        job.definition.code[: job.settings.answers_per_item]
        or range(len(scheme.questions))
        or [((exercise.gold,),), ((random.choice(others),),)]
    )
    wants_yes = _is_a_yes(job, exercises, exercise)
    fitting = [asked for asked in candidates if (exercise.gold in scheme.options_of(asked)[0]) == wants_yes]
    return random.choice(fitting or candidates)


def _is_a_yes(job: Job, exercises: Sequence[Exercise], exercise: Exercise) -> bool:
    """Half of the lessons and half of the test, drawn by lot, so that no habit passes."""
    peers = [one.item for one in exercises if (one.explanation is None) == (exercise.explanation is None)]
    Random(job.id).shuffle(peers)
    return peers.index(exercise.item) % 2 == 0
