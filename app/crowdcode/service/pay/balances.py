"""How each account stands: what it is due, what is in payouts, and what the next payout must hold.

Nothing here is stored. Earnings and payouts are facts, and so is what a platform last said of a visit, so a balance is
the same in whatever order they came. Money is in millionths.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Subquery, bindparam, case, cast, func, select

from crowdcode.backends.external import PAY_ON_APPROVAL, Review, review_of
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.catalog.terms.store import read_terms
from crowdcode.service.catalog.terms.tables import link_rewards
from crowdcode.service.catalog.workers.tables import identities, workers
from crowdcode.service.catalog.workers.visits import VISIT_STATE, visits
from crowdcode.service.channels.links.schemas import VisitState
from crowdcode.service.engine.earnings.prices import pay_for
from crowdcode.service.engine.earnings.store import Source
from crowdcode.service.engine.earnings.tables import accounts
from crowdcode.service.infra.money import from_millionths, round_up, to_millionths
from crowdcode.service.pay.submissions import sharing_of
from crowdcode.service.pay.tables import payout_lines, payouts


@dataclass
class Dues:
    """All that decides what an account is paid, and how."""

    terms: Terms | None

    channel: str
    is_visit: bool
    earned: int
    hit_rewards: int

    link_reward: int | None
    state: VisitState
    status: str | None
    is_finished: bool
    is_rewarded_elsewhere: bool

    sent: int
    approved: int
    """The sums of its lines in payouts."""
    sent_and_paid: int
    approved_and_paid: int

    @property
    def confirmed(self) -> bool:
        return not self.is_visit or self.state == "confirmed"

    @property
    def waiting(self) -> bool:
        return bool(self.is_visit) and self.state == "waiting"

    @cached_property
    def review(self) -> Review | None:
        """None where no platform pays for an approved visit."""
        return review_of(self.status) if self.channel in PAY_ON_APPROVAL else None

    @property
    def reward(self) -> int:
        """What approving her work on its platform pays."""
        if self.is_rewarded_elsewhere:
            return 0
        return (self.approved or self.link_reward or 0) if self.review else self.hit_rewards

    @property
    def lacks_reward(self) -> bool:
        is_unknown = self.link_reward is None and not self.approved and not self.is_rewarded_elsewhere
        return self.confirmed and is_unknown and self.review in ("working", "awaiting", "approved")

    @property
    def is_due_reward(self) -> bool:
        has_finished = self.is_finished and self.review not in ("rejected", "cut")
        return self.reward > 0 and (has_finished or self.review in (None, "approved"))

    @cached_property
    def due(self) -> int:
        """Her earnings, rounded up as a whole so that many payouts come to the same as one, or the reward if more."""
        earned = round_up(self.earned, self.terms.currency if self.terms else "")
        return max(earned, self.reward) if self.is_due_reward else earned

    @cached_property
    def by_platform(self) -> int:
        """The reward, if the platform has paid it, or can without paying her anything twice."""
        if self.review in ("working", "awaiting"):
            fits = self.is_finished and self.sent + self.reward <= self.due
            return self.reward if self.approved or fits else 0
        return self.reward if self.review in (None, "approved") else 0

    @property
    def to_approve(self) -> int:
        is_paid_up = self.review and self.sent >= self.due
        return max(0, self.by_platform - self.approved) if self.confirmed and not is_paid_up else 0

    @property
    def to_send(self) -> int:
        return max(0, self.due - self.by_platform - self.sent) if self.confirmed else 0

    @cached_property
    def owed(self) -> int:
        return self.to_approve + self.to_send

    @property
    def overpaid(self) -> int:
        return max(0, self.sent + self.by_platform - self.due)

    @property
    def paid(self) -> int:
        """As in `listed`, an approval that fell through does not count."""
        return self.sent_and_paid + min(self.approved_and_paid, self.by_platform)

    @property
    def listed(self) -> int:
        return self.sent + min(self.approved, self.by_platform) - self.paid

    @property
    def note(self) -> str | None:
        """Why approving her submission would pay too much."""
        if self.is_rewarded_elsewhere:
            return "Another visit has the reward of the same submission, so this one is paid only by bonus."
        if self.review in (None, "approved") or not self.reward or (self.by_platform and not self.overpaid):
            return None
        if self.review not in ("working", "awaiting"):
            return (
                f"Do not approve it on its platform, even from an earlier list: it is {self.status}, so send a bonus."
            )
        cause = "she is already" if self.is_finished else "she did not finish, so her answers are"
        return (
            f"Do not approve it on its platform: {cause} paid by bonus. Ask her to return it, or it will be approved."
        )


@dataclass
class Balance(Dues):
    """`Earning` explains the sums of the account, and `LedgerRow` the rest."""

    worker: int
    visit: int
    answers: int
    work: int
    pay: int
    bonus_answers: int
    bonus: int
    score: int | None
    partner: int | None

    name: str
    payee: str
    discarded: bool
    n_definite: int
    """Her answers in the whole job, apart from "can't tell"."""

    visit_id: str | None
    code: str | None
    submission: str | None
    link: int | None

    listed_work: int
    listed_pay: int

    @property
    def source(self) -> Source:
        return Source(self.channel, self.visit)

    @property
    def repricing(self) -> int:
        """What today's price would change about the work that is in no payout."""
        price = to_millionths(self.terms.price) if self.terms else 0
        return pay_for(self.work, price) - pay_for(self.listed_work, price) - (self.pay - self.listed_pay)

    @property
    def unrewarded(self) -> int:
        """Answers whose bonus is still to be settled."""
        has_bonus = self.terms and self.terms.scheme != "flat" and self.confirmed and not self.discarded
        return self.answers - self.bonus_answers if has_bonus else 0

    @property
    def unsettled(self) -> str | None:
        """What the manager must still do before this account may be forgotten."""
        if self.waiting and (self.earned or self.review or (self.terms and self.terms.bonus)):
            return "confirm or decline the visits that wait"
        if self.unrewarded:
            return "settle the pairs' rewards"
        if self.owed or self.lacks_reward:
            return "list what is owed in a payout"
        return "mark the payouts as paid" if self.listed else None


DUES, _COLUMNS = (tuple(field.name for field in fields(kind)[1:]) for kind in (Dues, Balance))


def balances(db: Connection, job: Job, *conditions: ColumnElement[bool]) -> Iterator[Balance]:
    """In the workers' order of arrival. No answer or earning is read."""
    terms = read_terms(db, job)
    query = (
        select_dues(db, job)
        .add_columns(
            *workers.c["name", "discarded"],
            (workers.c.n_answers - workers.c.n_missing).label("n_definite"),
            func.coalesce(visits.c.payee, identities.c.outside_id).label("payee"),
            *visits.c["code", "link"],
            visits.c.id.label("visit_id"),
            visits.c.platform_assignment.label("submission"),
        )
        .join(workers, (workers.c.job == accounts.c.job) & (workers.c.number == accounts.c.worker))
        .join(identities, identities.c.number == workers.c.identity)
        .where(*conditions)
        .order_by(accounts.c.worker, accounts.c.visit)
    )
    rows = db.execute(query.with_only_columns(*query.selected_columns[_COLUMNS])).all()
    return (Balance(terms, *row) for row in rows)


def select_dues(db: Connection, job: Job) -> Select[*tuple[Any, ...]]:
    """A row for each account, with the fields of `Dues` among its columns."""
    lines, sharing = _lines(job), sharing_of(db, job)
    elsewhere = _is_among(sharing.rewarded_elsewhere) | visits.c.has_reward.is_(False)
    shared = [(_is_among(numbers), status) for status, numbers in sharing.by_status.items()]
    return (
        select(
            accounts,
            (accounts.c.visit != 0).label("is_visit"),
            (accounts.c.pay + accounts.c.bonus).label("earned"),
            visits.c.finished_at.is_not(None).label("is_finished"),
            func.coalesce(elsewhere, False).label("is_rewarded_elsewhere"),
            (case(*shared, else_=visits.c.platform_status) if shared else visits.c.platform_status).label("status"),
            VISIT_STATE,
            link_rewards.c.amount.label("link_reward"),
            *(func.coalesce(column, 0).label(column.name) for column in list(lines.c)[2:]),
        )
        .outerjoin_from(accounts, visits, visits.c.number == accounts.c.visit)
        .outerjoin(link_rewards, (link_rewards.c.job == accounts.c.job) & (link_rewards.c.link == visits.c.link))
        .outerjoin(lines, (lines.c.worker == accounts.c.worker) & (lines.c.visit == accounts.c.visit))
        .where(accounts.c.job == job.number)
    )


def steps_to_settle(db: Connection, job: Job, *conditions: ColumnElement[bool]) -> list[str]:
    chosen = list(balances(db, job, *conditions))
    steps = list(dict.fromkeys(filter(None, (balance.unsettled for balance in chosen))))
    if unpaid := sum(balance.owed + balance.listed for balance in chosen):
        steps[-1] += f" (workers are still owed {from_millionths(unpaid)})"
    return steps


def _is_among(numbers: list[int]) -> ColumnElement[bool]:
    """Written out, as there may be more visits than a statement can have parameters."""
    return visits.c.number.in_(bindparam(None, numbers, literal_execute=True))


def _lines(job: Job) -> Subquery:
    line, is_paid = payout_lines.c, payouts.c.paid_at.is_not(None)
    sums = {
        "listed_work": func.sum(line.work),
        "listed_pay": func.sum(line.pay),
        "sent": func.sum(line.to_send),
        "approved": func.sum(line.by_approval),
        "sent_and_paid": func.sum(line.to_send).filter(is_paid),
        "approved_and_paid": func.sum(line.by_approval).filter(is_paid),
    }
    return (
        select(line.worker, line.visit, *(cast(total, BigInteger).label(name) for name, total in sums.items()))
        .join_from(payout_lines, payouts, (payouts.c.job == line.job) & (payouts.c.number == line.payout))
        .where(line.job == job.number)
        .group_by(line.worker, line.visit)
        .subquery()
    )
