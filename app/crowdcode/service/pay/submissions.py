"""One submission can come by several links, or to several jobs. Its platform pays for it once.

So one of its visits holds the reward. The others stand as `REWARDED_ELSEWHERE`, and are paid only what they earned.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Text, bindparam, case, cast, func, select, update

from crowdcode.backends.external import PAY_ON_APPROVAL, REWARDED_ELSEWHERE
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.jobs.tables import jobs
from crowdcode.service.catalog.terms.tables import link_rewards, pay_terms
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import VISIT_STATE, visits
from crowdcode.service.channels.links.schemas import VisitState
from crowdcode.service.engine.earnings.tables import accounts
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.money import round_up
from crowdcode.service.pay.tables import payout_lines, payouts


class Claim(NamedTuple):
    """A visit whose submission has others."""

    number: int
    job_id: str
    worker: int
    state: VisitState
    is_finished: bool
    status: str | None
    reward: int | None
    currency: str | None
    earned: int
    approved: int
    sent: int

    @property
    def is_listed(self) -> bool:
        """Whether a payout has had the reward, by approval or as a bonus."""
        as_bonus = self.sent > round_up(self.earned, self.currency or "")
        return self.approved > 0 or as_bonus or self.status == REWARDED_ELSEWHERE

    @property
    def strength(self) -> tuple[int, ...]:
        """Payouts never change, so they come first. Of equals the last wins, as an assignment passes to the later."""
        is_due = (self.state == "confirmed", self.reward != 0, self.is_finished, self.status is not None)
        return self.is_listed, self.approved > 0, *is_due, self.number


def rewarded_elsewhere(db: Connection, job: Job) -> list[int]:
    """The numbers of the job's visits that do not hold their submission's reward."""
    return [claim.number for _, *others in _shared(db, job) for claim in others if claim.job_id == job.id]


def outlive(db: Connection, caller: Caller, job_id: str, erased: Collection[int] | None = None) -> None:
    """Before a job is deleted, or these workers in it are erased: stores what only their visits' ids could tell.

    A reward that is in no payout passes from a deleted job to the next visit. An erased worker's stays in the ledger.
    """
    heirs = defaultdict[str, list[int]](list)
    for holder, *others in _shared(db, read_job(db, caller, job_id)):
        if erased is None:
            takes_it_along = holder.is_listed
        else:
            takes_it_along = holder.worker in erased and (holder.is_listed or holder.state == "confirmed")
        for claim in others if holder.job_id == job_id and takes_it_along else ():
            if claim.state != "rejected":
                heirs[claim.job_id].append(claim.number)
    # They are locked in order, with the job itself, so that two of these cannot wait for each other.
    in_order = select(jobs.c.id).where(jobs.c.id.in_([job_id, *heirs])).order_by(jobs.c.number)
    for locked in db.scalars(in_order).all() if heirs else ():
        with lock_job(db, caller, locked):
            theirs = update(visits).where(visits.c.number.in_(heirs[locked]))
            db.execute(theirs.values(platform_status=REWARDED_ELSEWHERE))


def _shared(db: Connection, job: Job) -> Iterator[list[Claim]]:
    """The visits of each submission that has several, the holder of its reward first."""
    claims = defaultdict[tuple[str, str], list[Claim]](list)
    for platform, submission, *claim in db.execute(_select_shared(), {"job_number": job.number}):
        claims[platform, submission].append(Claim(*claim))
    return (sorted(some, key=lambda claim: claim.strength, reverse=True) for some in claims.values())


@cache
def _select_shared() -> Select[*tuple[Any, ...]]:
    """Among all the visits of the job's workers, in any job of their manager."""
    visit, other, own = visits.c, visits.alias().c, workers.alias().c
    hers = (other.job == visit.job, other.platform_worker == visit.platform_worker, other.platform == visit.platform)
    # Leaving the id out of the address does not make another submission.
    assignment = func.coalesce(
        visit.platform_assignment, select(func.max(other.platform_assignment)).where(*hers).scalar_subquery()
    )
    submission = func.coalesce(
        # Nothing says that a custom platform gives each worker's assignment an id of its own.
        case((visit.platform == "custom", visit.platform_worker + "\n" + assignment), else_=assignment),
        visit.platform_worker + "\n\n" + func.coalesce(visit.platform_study, cast(visit.job, Text)),
    )
    known = (
        select(visits, VISIT_STATE, jobs.c.id.label("job_id"), submission.label("submission"))
        .join_from(workers, visits, (visit.job == workers.c.job) & (visit.worker == workers.c.number))
        .join(jobs, jobs.c.number == visit.job)
        .where(workers.c.identity.in_(select(own.identity).where(own.job == bindparam("job_number"))))
        .where(visit.platform.in_(PAY_ON_APPROVAL), visit.platform_worker.is_not(None), ~jobs.c.hidden)
        .subquery()
    )
    n_visits = func.count().over(partition_by=(known.c.platform, known.c.submission)).label("n_visits")
    one = select(known, n_visits).subquery().c
    account = select(accounts.c.pay + accounts.c.bonus).filter_by(job=one.job, worker=one.worker, visit=one.number)
    line = payout_lines.c
    # Naming the payouts completes the lines' key, which spares reading all the job's lines for each visit.
    in_payouts = line.payout.in_(select(payouts.c.number).where(payouts.c.job == one.job).correlate_except(payouts))
    lines = (line.job == one.job, in_payouts, line.worker == one.worker, line.visit == one.number)
    listed = (select(func.sum(amount)).where(*lines) for amount in line["by_approval", "to_send"])
    return select(
        *one["platform", "submission", "number", "job_id", "worker", "state"],
        one.finished_at.is_not(None),
        one.platform_status,
        select(link_rewards.c.amount).filter_by(job=one.job, link=one.link).scalar_subquery(),
        select(pay_terms.c.currency).filter_by(job=one.job).scalar_subquery(),
        *(func.coalesce(total.scalar_subquery(), 0) for total in (account, *listed)),
    ).where(one.n_visits > 1)
