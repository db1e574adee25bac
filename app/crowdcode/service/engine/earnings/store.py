"""Writes earnings, under the job's lock. Money is in millionths, and work in milliseconds of standard time."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from sqlalchemy import Connection, UpdateBase, insert, select
from sqlalchemy.dialects import postgresql, sqlite

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.store import read_price
from crowdcode.service.engine.earnings.funds import recounting
from crowdcode.service.engine.earnings.prices import YES_OR_NO, pay_for, work_of
from crowdcode.service.engine.earnings.tables import QUANTITIES, accounts, earnings
from crowdcode.service.engine.store.tasks import Task
from crowdcode.service.infra.prepared import execute_many

_APPEND = insert(earnings).inline()


class Source(NamedTuple):
    """Where work was done. A worker has an account for each visit to a link, and one for all the rest."""

    channel: str
    visit: int = 0


API = Source("api")


class Earning(NamedTuple):
    worker: int
    source: Source
    reason: Literal["answers", "repricing", "bonus", "rejection"]
    answers: int = 0
    work: int = 0
    pay: int = 0
    """For the work."""
    bonus_answers: int = 0
    bonus: int = 0
    """For so many answers, by her pair's scores."""
    hit_rewards: int = 0
    """What a platform pays her itself, when her HITs are approved."""


def earn(
    db: Connection, job: Job, worker: int, source: Source, tasks: Sequence[Task], edition: int, hit_reward: int = 0
) -> None:
    """She has done these tasks, which earn today's price."""
    work, price, earlier = work_of(job, tasks, edition), read_price(db, job), 0
    if work * price % YES_OR_NO:  # Her account is rounded as a whole, so that batches of any size come to the same.
        hers = select(accounts.c.work).filter_by(job=job.number, worker=worker, visit=source.visit)
        earlier = db.scalar(hers) or 0
    pay = pay_for(earlier + work, price) - pay_for(earlier, price)
    post(db, job, [Earning(worker, source, "answers", len(tasks), work, pay, hit_rewards=hit_reward)])


def post(db: Connection, job: Job, entries: Sequence[Earning]) -> None:
    with recounting(db, job, [entry.worker for entry in entries]):
        _append(db, job, entries)


def _append(db: Connection, job: Job, entries: Sequence[Earning]) -> None:
    rows, sums = [], []
    for entry in entries:
        row = {name: getattr(entry, name) for name in ("worker", *QUANTITIES)}
        rows.append(
            {**row, "job": job.number, "visit": entry.source.visit, "reason": entry.reason, "created_at": time.time()}
        )
        sums.append({**row, "job": job.number, **entry.source._asdict()})
    if entries:
        execute_many(db, _APPEND, rows)
        execute_many(db, _add_to_accounts(db.dialect.name), sums)


@cache
def _add_to_accounts(dialect: str) -> UpdateBase:
    new = sqlite.insert(accounts) if dialect == "sqlite" else postgresql.insert(accounts)
    sums = {name: accounts.c[name] + new.excluded[name] for name in QUANTITIES}
    return new.on_conflict_do_update(index_elements=accounts.primary_key, set_=sums)
