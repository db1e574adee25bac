"""What a job has cost so far, cheaply enough for a list of jobs: accounts that stand alike are judged once."""

from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.infra.money import from_millionths, smallest_coin
from crowdcode.service.pay.balances import DUES, Dues, select_dues


class Spending(NamedTuple):
    """`PaySummary` explains the fields."""

    terms: Terms
    cost: Decimal
    unconfirmed: Decimal
    unconfirmed_visits: int


def spending_of(db: Connection, job: Job, terms: Terms) -> Spending:
    coin, each = smallest_coin(terms.currency), select_dues(db, job).subquery()
    alike = {name: each.c[name] for name in DUES} | {"earned": (each.c.earned + (coin - 1)) // coin * coin}
    keyed = select(*(column.label(name) for name, column in alike.items()), each.c.earned.label("exact")).subquery()
    groups = select(func.count(), func.sum(keyed.c.exact), *keyed.c[DUES]).group_by(*keyed.c[DUES])
    cost = unconfirmed = waiting = 0
    for count, earned, *standing in db.execute(groups):
        dues = Dues(terms, *standing)
        cost += count * (dues.paid + dues.listed + dues.owed)
        unconfirmed += int(earned) * dues.waiting
        waiting += count * dues.waiting
    return Spending(terms, from_millionths(terms.with_fee(cost)), from_millionths(unconfirmed), waiting)
