"""A visit is one person's stay on one link: a HIT, a study's session, or all that she does on an invitation.

No cookie is involved. A visit is found again by the ids that the platform puts in the address, and where it has no id
for the assignment, by a random key that the browser keeps. Every change needs the job's lock.
"""

import hashlib
import json
import time
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, bindparam, exists, insert, select, update

from crowdcode.backends.external import Arrival, Platform
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.identities import Identity
from crowdcode.service.catalog.workers.store import Worker, worker_named, worker_numbered
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.channels.links.store import Link, new_code
from crowdcode.service.channels.links.tables import visit_assignments
from crowdcode.service.engine.assignments import Assignment, read_assignment, take_back
from crowdcode.service.engine.store.tables import assignments
from crowdcode.service.infra.ids import new_id

_MOST_GIVEN_SINCE = 24  # twice what a page holds

_BY_DIGEST = select(visits).where(visits.c.link == bindparam("link"), visits.c.digest == bindparam("digest"))
_SAVE = update(visits).where(visits.c.number == bindparam("visit"))
_WITH_VISITS = assignments.join(visit_assignments).join(visits, visits.c.number == visit_assignments.c.visit)


@dataclass(kw_only=True)
class Visit:
    number: int | None = None
    """None until she is given a task, so that made-up visitors who get none leave no trace."""
    id: str
    job: int
    link: int
    digest: str
    worker: int
    platform: Platform
    platform_worker: str | None
    platform_assignment: str | None
    platform_study: str | None
    code: str
    n_answers: int = 0
    seconds: float = 0.0
    started_at: float
    consented_at: float | None = None
    finished_at: float | None = None
    ending: str | None = None
    """Why it finished."""
    confirmed_at: float | None = None
    """When the manager, or the platform's own list, vouched for it. Nothing earned in it is paid until then."""
    declined_at: float | None = None
    platform_status: str | None = None
    earlier_statuses: list[str] = field(default_factory=list)
    payee: str | None = None
    """What payouts call her, where no platform gives her an id."""
    has_reward: bool | None = None
    """Its submission's. True once a payout lists it, and False if a deletion or an erasure left it with another."""


def find_visit(db: Connection, job: Job, link: Link, arrival: Arrival, browser_key: str) -> tuple[Visit, Worker]:
    """The visit that this request belongs to, or a new one that is not stored yet."""
    is_invited = arrival.platform == "invitation"
    # An assignment's id passes to another worker when the first gives up, so it never stands alone.
    digest = "" if is_invited else _digest(arrival.platform, arrival.worker, arrival.assignment or [browser_key])
    if row := db.execute(_BY_DIGEST, {"link": link.number, "digest": digest}).first():
        return Visit(**row._asdict()), worker_numbered(db, job, row.worker)
    worker = worker_named(db, job, link.name) if is_invited and link.name else _visitor(db, job, arrival, browser_key)
    now = time.time()
    visit = Visit(
        id=new_id("visit"),
        job=job.number,
        link=link.number,
        digest=digest,
        worker=worker.number,
        platform=arrival.platform,
        platform_worker=arrival.worker,
        platform_assignment=arrival.assignment,
        platform_study=arrival.study,
        code=new_code(),
        payee=None if arrival.is_from_a_platform else arrival.worker or worker.name,
        started_at=now,
        confirmed_at=now if is_invited else None,
    )
    return visit, worker


def save_visit(db: Connection, visit: Visit) -> None:
    row = {name: value for name, value in vars(visit).items() if name != "number"}
    if visit.number is None:
        visit.number = db.execute(insert(visits).returning(visits.c.number), row).scalar_one()
    else:
        db.execute(_SAVE, {"visit": visit.number, **row})


def add_assignment(db: Connection, visit: Visit, assignment: Assignment, borrower: str | None) -> None:
    if visit.number is None:
        visit.payee = _distinct_payee(db, visit)
        save_visit(db, visit)
    db.execute(insert(visit_assignments).values(assignment=assignment.number, visit=visit.number, borrower=borrower))


def assignment_of(db: Connection, visit: Visit, number: int) -> Assignment | None:
    found = _assignments(db, visits.c.number == visit.number, assignments.c.number == number)
    return found[0] if found else None


def held_in(db: Connection, visit: Visit) -> list[Assignment]:
    hers = (assignments.c.job == visit.job) & (assignments.c.worker == visit.worker)
    return _assignments(db, hers, assignments.c.held_until.is_not(None), visits.c.number == visit.number)


def is_saved_up(db: Connection, assignment: Assignment) -> bool:
    """A page sends its answers before it takes more tasks. So one from long before her latest was kept back."""
    if assignment.held_until is not None:
        return False
    later = select(assignments.c.tasks).filter_by(job=assignment.job, worker=assignment.worker)
    later = later.where(assignments.c.number > assignment.number).limit(_MOST_GIVEN_SINCE + 1)
    return sum(map(len, db.scalars(later))) > _MOST_GIVEN_SINCE


def release_link(db: Connection, job: Job, link: Link) -> None:
    held = (assignments.c.job == job.number) & assignments.c.held_until.is_not(None)
    for assignment in _assignments(db, held, visits.c.link == link.number):
        take_back(db, job, assignment)


def _distinct_payee(db: Connection, visit: Visit) -> str | None:
    """Two people may give one name, or be invited under it. The later one is told apart by her code."""
    namesakes = (
        (visits.c.platform_worker == visit.platform_worker)
        if visit.platform_worker
        else visits.c.worker == visit.worker
    )
    taken = exists().where(visits.c.job == visit.job, namesakes, visits.c.payee == visit.payee)
    return f"{visit.payee} ({visit.code})" if visit.payee and db.scalar(select(taken)) else visit.payee


def _assignments(db: Connection, *conditions: ColumnElement[bool]) -> list[Assignment]:
    ids = select(assignments.c.id).select_from(_WITH_VISITS).where(*conditions).order_by(assignments.c.number)
    return [read_assignment(db, assignment_id) for assignment_id in db.scalars(ids).all()]


def _visitor(db: Connection, job: Job, arrival: Arrival, browser_key: str) -> Worker:
    """Anyone can type any id, so the name depends on the browser too: a claim never reaches another's name."""
    name = f"{arrival.worker or 'guest'}~{_digest(job.id, arrival.platform, arrival.worker, browser_key)[:12]}"
    # A name that she gives on an open link is no id: another visitor may have the same.
    outside_id = arrival.worker if arrival.worker and arrival.is_from_a_platform else name
    return worker_named(db, job, name, Identity(arrival.platform, outside_id), confirmed=False)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
