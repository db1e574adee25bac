"""One submission can come by several links, or to several jobs. Its platform gives it one status, and pays once.

So its visits share that status, and one of them holds the reward. The others are paid only what they earned.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Subquery, Text, bindparam, case, cast, func, select, update

from crowdcode.backends.external import PAY_ON_APPROVAL, furthest_status
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.jobs.tables import jobs
from crowdcode.service.catalog.terms.tables import link_rewards
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import VISIT_STATE, visits
from crowdcode.service.channels.links.schemas import VisitState
from crowdcode.service.engine.earnings.tables import accounts
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.batches import batched
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.pay.tables import payout_lines, payouts


class Claim(NamedTuple):
    """A visit, as a part of its submission. `Visit` explains the fields that it has too."""

    number: int
    job_id: str
    worker: int
    platform_worker: str
    platform_assignment: str | None
    platform_status: str | None
    earlier_statuses: list[str]
    has_reward: bool | None
    state: VisitState
    is_finished: bool
    reward: int | None
    earned: int
    approved: int
    sent: int


class Submission(NamedTuple):
    worker: str
    assignment: str | None
    claims: list[Claim]
    """Oldest first."""

    @property
    def status(self) -> str | None:
        """An export gives all its visits the same, but one that came afterwards has none."""
        return furthest_status(claim.platform_status for claim in self.claims)

    @property
    def earlier_statuses(self) -> set[str]:
        return {status for claim in self.claims for status in claim.earlier_statuses}


class Sharing(NamedTuple):
    """How other visits of the same submissions bear on a job's own, which are given by their numbers."""

    rewarded_elsewhere: list[int]
    by_status: dict[str, list[int]]
    """Only those whose own status differs."""


def submissions_of(db: Connection, job: Job) -> list[Submission]:
    """Those that reached the job, with their visits to any job. A name given on an open link counts as one too."""
    found = (submission for rivals in _rivals(db, job, only_shared=False) for submission in rivals)
    return [submission for submission in found if any(claim.job_id == job.id for claim in submission.claims)]


def sharing_of(db: Connection, job: Job) -> Sharing:
    sharing = Sharing([], {})
    for rivals in _rivals(db, job):
        holder = _holder(rivals)
        for submission in rivals:
            for claim in (claim for claim in submission.claims if claim.job_id == job.id):
                if claim is not holder:
                    sharing.rewarded_elsewhere.append(claim.number)
                if (status := submission.status) and status != claim.platform_status:
                    sharing.by_status.setdefault(status, []).append(claim.number)
    return sharing


@contextmanager
def lock_with_sharing_jobs(db: Connection, caller: Caller, job_id: str) -> Iterator[Job]:
    """As `lock_job`, and holds the jobs that share a submission with it. They are taken in order, against deadlock."""
    if ids := {claim.job_id for rivals in _rivals(db, read_job(db, caller, job_id)) for claim in _claims(rivals)}:
        in_order = select(jobs.c.id).where(jobs.c.id.in_({job_id, *ids})).order_by(jobs.c.number)
        db.execute(in_order.with_for_update(key_share=True)).all()
    with lock_job(db, caller, job_id) as job:
        yield job


def save_status(db: Connection, submission: Submission, status: str) -> Submission:
    """In all its visits. Returns it as it then stands."""
    if all(claim.platform_status == status for claim in submission.claims):
        return submission
    left = {*submission.earlier_statuses, submission.status or status} - {status}
    changes: dict[str, Any] = {"platform_status": status, "earlier_statuses": sorted(left)}
    _save(db, (claim.number for claim in submission.claims), **changes)
    return submission._replace(claims=[claim._replace(**changes) for claim in submission.claims])


def keep_rewards(db: Connection, holders: Iterable[int]) -> None:
    """A payout has listed the rewards of these visits. It never changes, so neither does their holder."""
    _save(db, holders, has_reward=True)


def outlive(db: Connection, job: Job, erased: Collection[int] | None = None) -> None:
    """Before a job is deleted, or these workers in it are erased: stores what only their visits' ids could tell.

    A reward that is in no payout passes to the visits that stay, unless it is owed to an erased one.
    """
    for rivals in _rivals(db, job):
        claims, holder = _claims(rivals), _holder(rivals)
        leaving = [claim for claim in claims if claim.job_id == job.id and (erased is None or claim.worker in erased)]
        if not leaving:
            continue
        for submission in rivals:
            if submission.status:
                save_status(db, submission, submission.status)
        is_owed = holder and erased is not None and (holder.state == "confirmed" or leaving == claims)
        if holder is None or (holder in leaving and (holder.has_reward or is_owed)):
            without = [claim for claim in claims if claim is not holder]
        else:
            without = leaving
        _save(db, (claim.number for claim in without), has_reward=False)


def _holder(rivals: Sequence[Submission]) -> Claim | None:
    """None if the reward is with a visit that was deleted or erased."""

    def strength(submission: Submission, claim: Claim) -> tuple[int, ...]:
        is_listed = (bool(claim.has_reward), claim.approved > 0)
        is_due = (claim.state == "confirmed", claim.reward != 0, claim.is_finished)
        came_last = (submission.status is not None, submission.claims[-1].number)
        # A reward takes the place of its visit's earnings, so it costs least with the most, if none are sent yet.
        return *is_listed, *is_due, *came_last, claim.reward or 0, not claim.sent, claim.earned, claim.number

    _, best = max((strength(submission, claim), claim) for submission in rivals for claim in submission.claims)
    return best if best.has_reward or all(claim.has_reward is None for claim in _claims(rivals)) else None


def _claims(rivals: Sequence[Submission]) -> list[Claim]:
    return [claim for submission in rivals for claim in submission.claims]


def _save(db: Connection, numbers: Iterable[int], **changes: object) -> None:
    for batch in batched(numbers):
        db.execute(update(visits).where(visits.c.number.in_(batch)).values(changes))


def _rivals(db: Connection, job: Job, *, only_shared: bool = True) -> Iterator[list[Submission]]:
    """For each reward, who may have it. An assignment that one worker gives up passes to another, with its id."""
    found = defaultdict[tuple[str, str], dict[str, Submission]](dict)
    rows = db.execute(_select_claims(only_shared), {"job_number": job.number})
    for platform, key, assignment, *fields in rows:
        claim = Claim(*fields)
        who = claim.platform_worker
        found[platform, key].setdefault(who, Submission(who, assignment, [])).claims.append(claim)
    return (list(by_worker.values()) for by_worker in found.values())


@cache
def _select_claims(only_shared: bool) -> Select[*tuple[Any, ...]]:
    keyed = _keyed_visits()
    n_visits = func.count().over(partition_by=(keyed.c.platform, keyed.c.reward_key)).label("n_visits")
    one = select(keyed, n_visits).subquery().c
    account = select(accounts.c.pay + accounts.c.bonus).filter_by(job=one.job, worker=one.worker, visit=one.number)
    line = payout_lines.c
    # Naming the payouts completes the lines' key, which spares reading all the job's lines for each visit.
    in_payouts = line.payout.in_(select(payouts.c.number).where(payouts.c.job == one.job).correlate_except(payouts))
    lines = (line.job == one.job, in_payouts, line.worker == one.worker, line.visit == one.number)
    listed = (select(func.sum(amount)).where(*lines) for amount in line["by_approval", "to_send"])
    claims = select(
        *one["platform", "reward_key", "assignment", "number", "job_id", "worker", "platform_worker"],
        *one["platform_assignment", "platform_status", "earlier_statuses", "has_reward", "state"],
        one.finished_at.is_not(None),
        select(link_rewards.c.amount).filter_by(job=one.job, link=one.link).scalar_subquery(),
        *(func.coalesce(total.scalar_subquery(), 0) for total in (account, *listed)),
    )
    is_shared = (one.n_visits > 1) & one.platform.in_(PAY_ON_APPROVAL)
    return (claims.where(is_shared) if only_shared else claims).order_by(one.number)


def _keyed_visits() -> Subquery:
    """All the visits of the job's workers, in any job of their manager. Those with one reward have one key."""
    visit, own = visits.c, workers.alias().c
    # Leaving an id out of the address does not make another submission. It is hers in the job, or else in the study.
    in_job = (
        func.coalesce(given, func.max(given).over(partition_by=visit["platform", "platform_worker", "job"])).label(name)
        for given, name in ((visit.platform_assignment, "in_job"), (visit.platform_study, "study"))
    )
    known = (
        select(visits, VISIT_STATE, jobs.c.id.label("job_id"), *in_job)
        .join_from(workers, visits, (visit.job == workers.c.job) & (visit.worker == workers.c.number))
        .join(jobs, jobs.c.number == visit.job)
        .where(workers.c.identity.in_(select(own.identity).where(own.job == bindparam("job_number"))))
        .where(visit.platform_worker.is_not(None), ~jobs.c.hidden)
        .subquery()
    )
    one = known.c
    in_study = func.max(one.in_job).over(partition_by=one["platform", "platform_worker", "study"])
    assignment = func.coalesce(one.in_job, case((one.study.is_not(None), in_study)))
    key = func.coalesce(
        # Nothing says that a custom platform gives each worker's assignment an id of its own.
        case((one.platform == "custom", one.platform_worker + "\n" + assignment), else_=assignment),
        one.platform_worker + "\n\n" + func.coalesce(one.study, cast(one.job, Text)),
    )
    return select(known, assignment.label("assignment"), key.label("reward_key")).subquery()
