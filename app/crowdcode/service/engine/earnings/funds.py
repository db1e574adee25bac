"""Keeps a job within its budget in money, under its lock.

Each sum is the most that it can come to: rounded up to a coin as the ledger will, and with the best bonus.
A platform pays a link's reward for a finished visit, however little was earned in it. So that reward is kept back from
the visit's first task, and is spent when the visit is finished.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from math import floor

from sqlalchemy import BigInteger, ColumnElement, Connection, case, cast, func, select

from crowdcode.backends.external import PAY_ON_APPROVAL, review_of
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.catalog.terms.store import require_terms
from crowdcode.service.catalog.terms.tables import link_rewards
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.engine.earnings.prices import YES_OR_NO, pay_for, work_of
from crowdcode.service.engine.earnings.tables import accounts
from crowdcode.service.engine.store.tables import assignments
from crowdcode.service.engine.store.tasks import Task
from crowdcode.service.infra.money import from_millionths, round_up, smallest_coin, to_millionths

_STILL_OPEN = ("working", "awaiting", "approved")
_ACCOUNT_OF_VISIT = (
    (accounts.c.job == visits.c.job) & (accounts.c.worker == visits.c.worker) & (accounts.c.visit == visits.c.number)
)
_REWARD_OF_VISIT = (
    (link_rewards.c.job == visits.c.job)
    & (link_rewards.c.link == visits.c.link)
    & visits.c.platform.in_(PAY_ON_APPROVAL)
)


@dataclass
class Purse:
    """What the budget has left once every task that is out has been answered, and every visit finished."""

    job: Job
    terms: Terms | None
    """None without a budget in money."""
    left: int = 0
    places: set[int] = field(default_factory=set)
    """The visits whose rewards are kept back."""

    @classmethod
    def of(cls, db: Connection, job: Job, spender: int | None = None) -> "Purse":
        """The worker who is the `spender` may use what is kept back for her."""
        if job.counts.funds is None:
            return cls(job, None)
        terms, held, kept, places = require_terms(db, job), Counter[int](), Counter[int](), set()
        out = select(*assignments.c["worker", "work", "unanswered"]).filter_by(job=job.number)
        for worker, work, unanswered in db.execute(out.where(assignments.c.held_until.is_not(None))):
            held[worker] += _most_pay(terms, work, unanswered)
        unfinished = (
            select(*visits.c["number", "worker", "n_answers", "declined_at", "platform_status"], link_rewards.c.amount)
            .add_columns(func.coalesce(_most_earned(terms), 0).label("earned"))
            .join_from(link_rewards, visits, _REWARD_OF_VISIT)
            .outerjoin(accounts, _ACCOUNT_OF_VISIT)
            .where(link_rewards.c.job == job.number, visits.c.finished_at.is_(None))
        )
        for visit in db.execute(unfinished):
            may_be_paid = not visit.declined_at and review_of(visit.platform_status) in _STILL_OPEN
            if visit.worker in held or (visit.n_answers and may_be_paid):
                places.add(visit.number)
                kept[visit.worker] += 0 if visit.worker == spender else max(0, visit.amount - visit.earned)
        return cls(job, terms, job.counts.funds - (held | kept).total(), places)

    def take(self, tasks: Sequence[Task]) -> list[Task]:
        """Pay for as many of the first tasks as it can, as one assignment."""
        if self.terms is None:
            return list(tasks)
        work = cost = count = 0
        for task in tasks:
            work += work_of(self.job, [task])
            if (with_it := _most_pay(self.terms, work, count + 1)) > max(0, self.left):
                break
            cost, count = with_it, count + 1
        self.left -= cost
        return list(tasks[:count])

    def stretch(self, batch: Sequence[Task], share: float) -> None:
        """By the price of a batch, or by a share of the budget if that is more."""
        if terms := self.terms:
            self.left += max(_most_pay(terms, work_of(self.job, batch), len(batch)), int(share * _limit(terms)))


def count_funds(db: Connection, job: Job, terms: Terms) -> None:
    """From every account, when the terms or a link's reward change."""
    if terms.budget is None:
        job.counts.funds = job.counts.funded_answers = None
    else:
        _set_funds(job, terms, _limit(terms) - committed(db, job, terms))


def spend_again(db: Connection, job: Job) -> None:
    """The manager lets a job that ended on its budget have the money that it has by now."""
    if job.counts.funds is not None:
        job.counts.funded_answers = None
        _set_funds(job, require_terms(db, job), job.counts.funds)


def has_freed_funds(job: Job, terms: Terms) -> bool:
    """Whether `spend_again` would let it buy an answer that it now cannot."""
    return job.counts.funded_answers == 0 and (job.counts.funds or 0) >= _most_pay(terms, YES_OR_NO, 1)


@contextmanager
def recounting(db: Connection, job: Job, workers: Sequence[int]) -> Iterator[None]:
    """The block changes what these workers' accounts may come to."""
    if job.counts.funds is None or not workers:
        yield
        return
    terms, theirs = require_terms(db, job), accounts.c.worker.between(min(workers), max(workers))
    funds = job.counts.funds + committed(db, job, terms, theirs)
    yield
    _set_funds(job, terms, funds - committed(db, job, terms, theirs))


def _set_funds(job: Job, terms: Terms, funds: int) -> None:
    counts, cheapest = job.counts, _most_pay(terms, YES_OR_NO, 1)
    counts.funds = funds
    # Its workers have been sent away, so money that comes free afterwards waits for `spend_again`.
    has_ended = job.status == "complete" and counts.funded_answers == 0
    if funds < cheapest or has_ended:
        counts.funded_answers = 0
    elif not cheapest:
        counts.funded_answers = None
    else:
        usual = to_millionths(terms.price) + terms.most_bonus
        counts.funded_answers = max(1, int(funds / max(usual, (_limit(terms) - funds) / max(1, counts.spent))))


def budget_left(job: Job, terms: Terms) -> Decimal | None:
    if terms.budget is None or job.counts.funds is None:
        return None
    return from_millionths(max(0, to_millionths(terms.budget) - terms.with_fee(_limit(terms) - job.counts.funds)))


def committed(db: Connection, job: Job, terms: Terms, *conditions: ColumnElement[bool]) -> int:
    """What accounts may come to, confirmed or not."""
    earned, by_platform = _most_earned(terms), func.coalesce(link_rewards.c.amount, accounts.c.hit_rewards)
    most = (
        select(cast(func.sum(case((by_platform > earned, by_platform), else_=earned)), BigInteger))
        .outerjoin_from(accounts, visits, (visits.c.number == accounts.c.visit) & visits.c.finished_at.is_not(None))
        .outerjoin(link_rewards, _REWARD_OF_VISIT)
    )
    return db.scalar(most.where(accounts.c.job == job.number, *conditions)) or 0


def _most_earned(terms: Terms) -> ColumnElement[int]:
    account, coin = accounts.c, smallest_coin(terms.currency)
    earned: ColumnElement[int] = (
        account.pay + account.bonus + (account.answers - account.bonus_answers) * terms.most_bonus
    )
    return (earned + (coin - 1)) // coin * coin


def _limit(terms: Terms) -> int:
    """The pay that comes to the budget, with the fee."""
    budget = to_millionths(terms.budget) if terms.budget else 0
    return floor((budget - budget % smallest_coin(terms.currency)) / (1 + terms.fee))


def _most_pay(terms: Terms, work: int, n_answers: int) -> int:
    return round_up(pay_for(work, to_millionths(terms.price)) + n_answers * terms.most_bonus, terms.currency)
