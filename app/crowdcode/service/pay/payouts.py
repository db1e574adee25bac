"""Payouts: lists of whom to pay what. A list never changes, and nothing in it is ever listed again."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, insert, select, true, update

from crowdcode.backends import prolific
from crowdcode.core.errors import name_some
from crowdcode.formats.tables import write_csv
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.terms.store import require_terms
from crowdcode.service.channels.links.tables import links
from crowdcode.service.engine.earnings.tables import accounts
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict, NotFound
from crowdcode.service.infra.idempotency.use_cases import attempt_of, once
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.money import from_millionths
from crowdcode.service.pay.balances import Balance, balances
from crowdcode.service.pay.schemas import Payout, PayoutFormat
from crowdcode.service.pay.submissions import keep_rewards, lock_with_sharing_jobs
from crowdcode.service.pay.tables import payout_lines, payouts

_COLUMNS = ("backend", "payee", "currency", "total", "to_send", "by_approval", "submissions", "codes", "notes")


class _Line(NamedTuple):
    balance: Balance
    to_send: int
    by_approval: int
    note: str | None


def create_payout(
    database: Database, caller: Caller, job_id: str, backend: str | None = None, idempotency_key: str | None = None
) -> Payout:
    """List all that confirmed workers are owed."""
    attempt = attempt_of(caller, idempotency_key, lambda: f"payout {job_id} {backend}")
    with database.write() as db, lock_with_sharing_jobs(db, caller, job_id) as job:
        return _payout(db, job, int(once(db, attempt, lambda: str(_list_what_is_owed(db, job, backend)))))


def mark_paid(database: Database, caller: Caller, job_id: str, number: int) -> Payout:
    with database.write() as db, lock_job(db, caller, job_id) as job:
        if _payout(db, job, number).paid_at is None:
            db.execute(update(payouts).where(_numbered(job, number)).values(paid_at=time.time()))
        return _payout(db, job, number)


def export_payout(database: Database, caller: Caller, job_id: str, number: int, form: PayoutFormat) -> Iterator[str]:
    with database.read() as db:
        job = read_job(db, caller, job_id)
        _payout(db, job, number)
        currency, payees = require_terms(db, job).currency, _lines_by_payee(db, job, number)
    on_prolific = {payee: lines for (backend, payee), lines in payees.items() if backend == prolific.NAME}
    if form == "prolific-approvals":
        approved = [line.balance for lines in on_prolific.values() for line in lines if line.by_approval]
        return prolific.approval_list([balance.submission or balance.payee for balance in approved])
    if form == "prolific-bonuses":
        bonuses = {payee: sum(line.to_send for line in lines) for payee, lines in on_prolific.items()}
        return prolific.bonus_list({payee: from_millionths(bonus) for payee, bonus in bonuses.items()})
    return write_csv(_COLUMNS, ((*who, currency, *_cells(lines)) for who, lines in payees.items()))


def payouts_of(db: Connection, job: Job) -> list[Payout]:
    rows = db.execute(select(payouts).where(payouts.c.job == job.number).order_by(payouts.c.number))
    return [_reply(row) for row in rows]


def _list_what_is_owed(db: Connection, job: Job, backend: str | None) -> int:
    require_terms(db, job)
    chosen = list(balances(db, job, true() if backend is None else accounts.c.channel == backend))
    unknown = {balance.link for balance in chosen if balance.lacks_reward}
    if ids := db.scalars(select(links.c.id).where(links.c.number.in_(unknown))).all():
        raise Conflict(
            f"Set the reward of the link {name_some(ids)} first: what its platform pays for an approved visit. "
            "Without it, that much would be paid twice."
        )
    if not (owed := [balance for balance in chosen if balance.owed]):
        raise Conflict(f"Nothing is owed to any confirmed worker{f' of the backend {backend!r}' if backend else ''}.")
    number = 1 + (db.scalar(select(func.max(payouts.c.number)).where(payouts.c.job == job.number)) or 0)
    totals = {"workers": len({(one.channel, one.payee) for one in owed}), "amount": sum(one.owed for one in owed)}
    db.execute(insert(payouts).values(job=job.number, number=number, backend=backend, created_at=time.time(), **totals))
    lines = [
        {
            **{name: getattr(balance, name) for name in ("worker", "visit", "to_send", "note")},
            "by_approval": balance.to_approve,
            "work": balance.work - balance.listed_work,
            "pay": balance.pay - balance.listed_pay,
        }
        for balance in owed
    ]
    db.execute(insert(payout_lines).values(job=job.number, payout=number), lines)
    keep_rewards(db, (balance.visit for balance in owed if balance.review and balance.is_due_reward))
    return number


def _payout(db: Connection, job: Job, number: int) -> Payout:
    if row := db.execute(select(payouts).where(_numbered(job, number))).first():
        return _reply(row)
    raise NotFound(f"The job has no payout {number}.")


def _numbered(job: Job, number: int) -> ColumnElement[bool]:
    return (payouts.c.job == job.number) & (payouts.c.number == number)


def _reply(row: Row[*tuple[Any, ...]]) -> Payout:
    return Payout.model_validate({**row._asdict(), "amount": from_millionths(row.amount)})


def _lines_by_payee(db: Connection, job: Job, number: int) -> dict[tuple[str, str], list[_Line]]:
    """By backend and payee, who may have several accounts."""
    rows = {
        (row.worker, row.visit): row
        for row in db.execute(select(payout_lines).filter_by(job=job.number, payout=number))
    }
    payees = defaultdict(list)
    for balance in sorted(balances(db, job), key=lambda balance: balance.channel):
        if row := rows.get((balance.worker, balance.visit)):
            payees[balance.channel, balance.payee].append(_Line(balance, row.to_send, row.by_approval, row.note))
    return payees


def _cells(lines: list[_Line]) -> tuple[object, ...]:
    to_send, by_approval = sum(line.to_send for line in lines), sum(line.by_approval for line in lines)
    texts = zip(*((line.balance.submission, line.balance.code, line.note) for line in lines), strict=True)
    sums = map(from_millionths, (to_send + by_approval, to_send, by_approval))
    return *sums, *(" ".join(dict.fromkeys(filter(None, column))) for column in texts)
