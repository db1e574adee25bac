"""Says which visitors are real people who may be paid: by the manager's word, or by their platform's own list."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import BinaryIO, Literal

from sqlalchemy import ColumnElement, Connection, exists, func, select, update

from crowdcode.backends.external import REWARDED_ELSEWHERE, is_out_of_date, review_of
from crowdcode.backends.participant_lists import Participant, read_participants
from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.channels.links.visits import Visit, save_visit
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.batches import batched
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.pay.balances import balances
from crowdcode.service.pay.schemas import Confirmation, Confirmed, Withdrawn
from crowdcode.service.pay.tables import payout_lines

Decision = Literal["confirm", "decline", "reopen"]


def confirm_visits(database: Database, caller: Caller, job_id: str, body: Confirmation) -> Confirmed:
    with database.write() as db, lock_job(db, caller, job_id) as job:
        found = _named(db, job, body.visits)
        rejected = [v.code for v in found if not v.confirmed_at and review_of(v.platform_status) == "rejected"]
        if rejected and not body.even_if_rejected:
            raise Conflict(f"The platform rejected {name_some(rejected)}. To pay all the same, send even_if_rejected.")
        return _confirm(db, job, found, [])


def withdraw_visits(
    database: Database, caller: Caller, job_id: str, decision: Literal["decline", "reopen"], named: Sequence[str]
) -> Withdrawn:
    """They are in no further payout: for good if declined, and until they are confirmed if reopened."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        found = _named(db, job, named)
        listed = (payout_lines.c.job == job.number) & payout_lines.c.visit.in_([visit.number for visit in found])
        in_payouts = db.execute(select(func.count(payout_lines.c.visit.distinct())).where(listed)).scalar_one()
        return Withdrawn(changed=_decide(db, job, found, decision), in_payouts=in_payouts)


def confirm_listed(database: Database, caller: Caller, job_id: str, file: BinaryIO, name: str) -> Confirmed:
    """Note each visit's status from a platform's own list of who took part, and confirm those that it vouches for."""
    listed = list(read_participants(file, name))
    with database.write() as db, lock_job(db, caller, job_id) as job:
        claims: dict[str | None, list[Visit]] = defaultdict(list)
        for batch in batched({row.worker for row in listed}):
            for visit in _visits(db, job, visits.c.platform_worker.in_(batch)):
                claims[visit.platform_worker].append(visit)
        found, passed_over = {}, []
        for row in listed:
            for match in _match(row, claims[row.worker]):
                if reason := match if isinstance(match, str) else _note_status(db, match, row.status):
                    passed_over.append(f"line {row.line}, {row.worker}: {reason}")
                elif isinstance(match, Visit):
                    found[match.id] = match
        return _confirm(db, job, list(found.values()), passed_over)


def _visits(db: Connection, job: Job, condition: ColumnElement[bool]) -> list[Visit]:
    return [Visit(**row) for row in db.execute(select(visits).where(visits.c.job == job.number, condition)).mappings()]


def _named(db: Connection, job: Job, ids_or_codes: Sequence[str]) -> list[Visit]:
    """All of them, or none if one is unknown."""
    wanted = {text.strip().lower(): text for text in ids_or_codes}
    found = _visits(db, job, visits.c.id.in_(wanted) | visits.c.code.in_([text.upper() for text in wanted]))
    known = {text.lower() for visit in found for text in (visit.id, visit.code)}
    if unknown := [text for key, text in wanted.items() if key not in known]:
        raise InvalidInput("visits", f"no visit to this job has the id or code {name_some(unknown)}")
    return found


def _match(row: Participant, claims: Sequence[Visit]) -> Sequence[Visit | str]:
    """The visits of the row's submission, or why none can be told."""
    # Leaving the assignment's id out of the address must not be a way to pass for someone on the list.
    if row.assignment and any(visit.platform_assignment for visit in claims):
        claims = [visit for visit in claims if visit.platform_assignment == row.assignment]
    submissions = {visit.platform_assignment for visit in claims}
    if submissions == {None} and (picked := [visit for visit in claims if visit.confirmed_at]):
        return picked
    if len(claims) > 1 and (len(submissions) > 1 or None in submissions):
        return [f"{len(claims)} visits gave this id; confirm the right one by its code"]
    return claims or ["no such visit was given work"]


def _note_status(db: Connection, visit: Visit, status: str) -> str | None:
    """Returns why the row confirms nothing, if it does not."""
    if status and visit.platform_status not in (status, REWARDED_ELSEWHERE):
        if is_out_of_date(status, visit.platform_status, visit.earlier_statuses):
            return f"it was {visit.platform_status} after it was {status}, so this list is an older one"
        visit.earlier_statuses = sorted({*visit.earlier_statuses, visit.platform_status or status})
        visit.platform_status = status
        save_visit(db, visit)
    if review_of(status) in ("working", "rejected"):
        return f"its status is {status}"
    return "you declined it" if visit.declined_at else None


def _confirm(db: Connection, job: Job, found: Sequence[Visit], passed_over: list[str]) -> Confirmed:
    confirmed = _decide(db, job, found, "confirm")
    numbers = {visit.number for visit in found}
    flagged = [
        f"{balance.payee}: {balance.note}"
        for balance in balances(db, job)
        if balance.visit in numbers and balance.review == "awaiting" and balance.note
    ]
    return Confirmed(
        confirmed=confirmed, already_confirmed=len(found) - confirmed, passed_over=passed_over, flagged=flagged
    )


def _decide(db: Connection, job: Job, found: Iterable[Visit], decision: Decision) -> int:
    """Returns how many visits this changes."""
    wanted = (decision == "confirm", decision == "decline")
    changed = [visit for visit in found if (bool(visit.confirmed_at), bool(visit.declined_at)) != wanted]
    for visit in changed:
        visit.confirmed_at, visit.declined_at = (time.time() if is_so else None for is_so in wanted)
        save_visit(db, visit)
    hers = (visits.c.job == workers.c.job) & (visits.c.worker == workers.c.number)
    is_vouched_for = exists().where(hers, visits.c.confirmed_at.is_not(None))
    for batch in batched({visit.worker for visit in changed if visit.platform != "invitation"}):
        these = (workers.c.job == job.number) & workers.c.number.in_(batch)
        db.execute(update(workers).where(these).values(confirmed=is_vouched_for))
        refit_now(job, may_reopen=False)
    return len(changed)
