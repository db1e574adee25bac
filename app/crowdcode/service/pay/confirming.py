"""Says which visitors are real people who may be paid: by the manager's word, or by their platform's own list."""

import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import BinaryIO, Literal

from sqlalchemy import ColumnElement, Connection, exists, func, select, update

from crowdcode.backends.external import is_out_of_date, review_of
from crowdcode.backends.participant_lists import Participant, read_participants
from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.channels.links.visits import Visit, save_visit
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.batches import batched
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.pay.balances import Balance, balances
from crowdcode.service.pay.schemas import Confirmation, Confirmed, Withdrawn
from crowdcode.service.pay.submissions import Claim, Submission, lock_with_sharing_jobs, save_status, submissions_of
from crowdcode.service.pay.tables import payout_lines

Decision = Literal["confirm", "decline", "reopen"]

_PICK_ONE = "visits gave this id; confirm the right one by its code"


def confirm_visits(database: Database, caller: Caller, job_id: str, body: Confirmation) -> Confirmed:
    with database.write() as db, lock_job(db, caller, job_id) as job:
        found = _named(db, job, body.visits)
        rejected = [v.code for v in found if not v.confirmed_at and review_of(v.platform_status) == "rejected"]
        if rejected and not body.even_if_rejected:
            raise Conflict(f"The platform rejected {name_some(rejected)}. To pay all the same, send even_if_rejected.")
        confirmed = _decide(db, job, found, "confirm")
        flagged = list(_flag(db, job, {visit.number for visit in found}))
        return Confirmed(confirmed=confirmed, already_confirmed=len(found) - confirmed, passed_over=[], flagged=flagged)


def withdraw_visits(
    database: Database, caller: Caller, job_id: str, decision: Literal["decline", "reopen"], named: Sequence[str]
) -> Withdrawn:
    """They are in no further payout: for good if declined, and until they are confirmed if reopened."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        found = _named(db, job, named)
        listed = (payout_lines.c.job == job.number) & payout_lines.c.visit.in_([visit.number for visit in found])
        in_payouts = db.execute(select(func.count(payout_lines.c.visit.distinct())).where(listed)).scalar_one()
        return Withdrawn(changed=_decide(db, job, found, decision), in_payouts=in_payouts)


def confirm_listed(
    database: Database, caller: Caller, job_id: str, file: BinaryIO, name: str, *, even_if_older: bool = False
) -> Confirmed:
    """Note each visit's status from a platform's own list of who took part, and confirm those that it vouches for."""
    listed = list(read_participants(file, name))
    with database.write() as db, lock_with_sharing_jobs(db, caller, job_id) as job:
        by_worker = defaultdict[str, list[Submission]](list)
        for submission in submissions_of(db, job):
            by_worker[submission.worker].append(submission)
        vouched, passed_over, reached = set[int](), list[str](), defaultdict[str, set[int]](set)
        for row in listed:
            noted = _note_status(db, row, by_worker[row.worker], even_if_older)
            for claim in () if isinstance(noted, str) else noted.claims:
                reached[claim.job_id].add(claim.number)
            claims = noted if isinstance(noted, str) else _vouched_for(row, job, noted)
            if isinstance(claims, str):
                passed_over.append(f"line {row.line}, {row.worker}: {claims}")
            else:
                vouched.update(claim.number for claim in claims)
        found = [visit for batch in batched(vouched) for visit in _visits(db, job, visits.c.number.in_(batch))]
        confirmed = _decide(db, job, found, "confirm")
        flagged = [line for one, numbers in reached.items() for line in _flag(db, read_job(db, caller, one), numbers)]
        return Confirmed(
            confirmed=confirmed, already_confirmed=len(found) - confirmed, passed_over=passed_over, flagged=flagged
        )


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


def _note_status(db: Connection, row: Participant, hers: list[Submission], even_if_older: bool) -> Submission | str:
    """Returns the row's submission, or why the row is not believed."""
    if isinstance(found := _submission_of(row, hers), str) or not row.status:
        return found
    if not even_if_older and is_out_of_date(row.status, found.status, found.earlier_statuses):
        return (
            f"it is {found.status} by now, so a list that says {row.status} seems older. "
            "If this one is the newest, upload it again and send even_if_older"
        )
    hers[hers.index(found)] = noted = save_status(db, found, row.status)
    return noted


def _submission_of(row: Participant, hers: Sequence[Submission]) -> Submission | str:
    """Or why it cannot be told."""
    if not any(one.assignment for one in hers):
        hers = [one for one in hers if any(claim.state == "confirmed" for claim in one.claims)] or hers
    elif row.assignment:
        hers = [one for one in hers if one.assignment == row.assignment]
    if len(hers) > 1:
        return f"{len(hers)} {_PICK_ONE}"
    return hers[0] if hers else "no such visit was given work"


def _vouched_for(row: Participant, job: Job, submission: Submission) -> list[Claim] | str:
    """The submission's visits to the job that the row confirms, or why there are none."""
    here = [claim for claim in submission.claims if claim.job_id == job.id]
    confirmed = [claim for claim in here if claim.state == "confirmed"]
    if review_of(row.status) in ("working", "rejected"):
        return confirmed or f"its status is {row.status}"
    # Leaving the assignment's id out of the address must not be a way to pass for someone on the list.
    named = [claim for claim in here if claim.platform_assignment]
    if named and (row.assignment or named == here):
        here = named
    elif len(here) > 1:
        return confirmed or f"{len(here)} {_PICK_ONE}"
    return [claim for claim in here if claim.state != "declined"] or "you declined it"


def _flag(db: Connection, job: Job, numbers: Container[int | None]) -> Iterator[str]:
    for balance in balances(db, job):
        if balance.visit in numbers and balance.confirmed and (warning := _warning(balance)):
            yield f"{balance.payee}: {warning}"


def _warning(balance: Balance) -> str | None:
    if balance.is_rewarded_elsewhere:
        return None
    if balance.review == "awaiting":
        return balance.note
    if balance.to_send and balance.approved > balance.by_platform:
        return f"It is {balance.status}, so the approval that a payout listed has fallen through. The next has a bonus."
    if balance.to_send and balance.review == "rejected":
        return f"It is {balance.status}, so she is paid her earnings and no reward. To pay nothing, decline the visit."
    return None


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
