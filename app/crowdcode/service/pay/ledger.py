"""Reports what was earned, and what of it was paid."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal

from sqlalchemy import ColumnElement, Connection, bindparam, select

from crowdcode.formats.tables import write_csv
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.terms.store import read_terms
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.engine.earnings.funds import budget_left
from crowdcode.service.engine.earnings.tables import accounts, earnings
from crowdcode.service.infra.batches import BATCH_SIZE
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.money import from_millionths
from crowdcode.service.infra.paging import numbers_on_page
from crowdcode.service.pay.balances import balances
from crowdcode.service.pay.hourly import hourly_pay, measured_pace
from crowdcode.service.pay.payouts import payouts_of
from crowdcode.service.pay.schemas import LedgerPage, LedgerRow, Owed, PaySummary
from crowdcode.service.pay.terms import read_link_rewards


def show_pay(database: Database, caller: Caller, job_id: str) -> PaySummary:
    with database.read() as db:
        return pay_summary(db, read_job(db, caller, job_id))


def pay_summary(db: Connection, job: Job) -> PaySummary:
    total, owed_on, creditors = Counter[str](), Counter[str](), defaultdict[str, set[str]](set)
    for balance in balances(db, job):
        for name in ("paid", "listed", "owed", "overpaid", "unrewarded"):
            total[name] += getattr(balance, name)
        total["earned"] += balance.earned * balance.confirmed
        total["unconfirmed"] += balance.earned * balance.waiting
        total["waiting"] += balance.waiting
        total["unlisted_pay"] += balance.pay - balance.listed_pay
        total["at_other_prices"] += bool(balance.repricing)
        if balance.owed:
            owed_on[balance.channel] += balance.owed
            creditors[balance.channel].add(balance.payee)
    terms, cost = read_terms(db, job), total["paid"] + total["listed"] + total["owed"]
    pace = measured_pace(db, job) if terms else None
    return PaySummary(
        terms=terms,
        budget_left=budget_left(job, terms) if terms else None,
        standard_hourly=hourly_pay(terms) if terms else None,
        hourly=hourly_pay(terms, pace) if terms and pace else None,
        **{
            name: from_millionths(total[name])
            for name in ("earned", "paid", "listed", "owed", "overpaid", "unconfirmed")
        },
        cost=from_millionths(terms.with_fee(cost) if terms else cost),
        repriceable=from_millionths(total["unlisted_pay"]) if total["at_other_prices"] else None,
        owed_by_backend=[
            Owed(backend=backend, workers=len(creditors[backend]), amount=from_millionths(owed))
            for backend, owed in sorted(owed_on.items())
        ],
        unconfirmed_visits=total["waiting"],
        rewards_due=total["unrewarded"] > 0,
        link_rewards=read_link_rewards(db, job),
        payouts=payouts_of(db, job),
    )


def ledger_page(database: Database, caller: Caller, job_id: str, cursor: int, limit: int) -> LedgerPage:
    """The rows of at most `limit` workers, in their order of arrival."""
    with database.read() as db:
        job = read_job(db, caller, job_id)
        numbers, next_cursor = numbers_on_page(cursor, limit, job.counts.n_workers)
        rows = _rows(db, job, accounts.c.worker.between(numbers.start, numbers.stop - 1))
        return LedgerPage(rows=list(rows), next_cursor=next_cursor)


def export_ledger(database: Database, caller: Caller, job_id: str) -> Iterator[str]:
    """Refuses at once, if at all."""
    with database.read() as db:
        rows = _rows(db, read_job(db, caller, job_id))
    return write_csv(list(LedgerRow.model_fields), (list(vars(row).values()) for row in rows))


def _rows(db: Connection, job: Job, *conditions: ColumnElement[bool]) -> Iterator[LedgerRow]:
    partners = select(accounts.c.partner).where(accounts.c.job == job.number, *conditions)
    named = select(workers.c.number, workers.c.name).where(workers.c.job == job.number, workers.c.number.in_(partners))
    names = dict(db.execute(named).all())
    return (
        LedgerRow(
            worker=balance.name,
            backend=balance.channel,
            visit=balance.visit_id,
            partner=names.get(balance.partner),
            score=None if balance.score is None else Decimal(balance.score).scaleb(-2),
            reward=from_millionths(balance.bonus),
            earned=from_millionths(balance.earned if balance.confirmed else 0),
            **{name: getattr(balance, name) for name in ("payee", "confirmed", "answers", "code", "note")},
            **{name: from_millionths(getattr(balance, name)) for name in ("paid", "listed", "owed", "overpaid")},
        )
        for balance in balances(db, job, *conditions)
    )


def export_earnings(database: Database, caller: Caller, job_id: str) -> Iterator[str]:
    """Every earning and correction, oldest first. Refuses at once, if at all."""
    with database.read() as db:
        job = read_job(db, caller, job_id)
    query = (
        select(earnings, workers.c.name, visits.c.id)
        .join_from(earnings, workers, (workers.c.job == earnings.c.job) & (workers.c.number == earnings.c.worker))
        .outerjoin(visits, visits.c.number == earnings.c.visit)
        .where(earnings.c.job == job.number, earnings.c.number > bindparam("after"))
        .order_by(earnings.c.number)
        .limit(BATCH_SIZE)
    )

    def rows(after: int) -> Iterator[tuple[object, ...]]:
        while True:
            with database.read() as db:
                page = db.execute(query, {"after": after}).all()
            if not page:
                return
            after = page[-1].number
            for row in page:
                when = datetime.fromtimestamp(row.created_at, UTC).isoformat(timespec="seconds")
                money = map(from_millionths, (row.pay + row.bonus, row.hit_rewards))
                yield when, row.name, row.id, row.reason, row.answers, Decimal(row.work) / 1_000, *money

    header = ("time", "worker", "visit", "reason", "answers", "standard_seconds", "earned", "hit_rewards")
    return write_csv(header, rows(0))
