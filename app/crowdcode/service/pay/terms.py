"""Sets what a job pays, and what the platforms behind its links pay."""

from decimal import Decimal

from sqlalchemy import Connection, select, update

from crowdcode.backends.external import PAY_ON_APPROVAL
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import require_goal
from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.catalog.terms.store import read_terms, require_terms, save_terms
from crowdcode.service.catalog.terms.tables import link_rewards
from crowdcode.service.catalog.workers.visits import visits
from crowdcode.service.channels.links.store import read_link
from crowdcode.service.channels.links.tables import links
from crowdcode.service.engine.assignments import take_back_overdue
from crowdcode.service.engine.changes import settings_changed
from crowdcode.service.engine.earnings.funds import Purse, count_funds, spend_again
from crowdcode.service.engine.earnings.store import Earning, post
from crowdcode.service.engine.lock import has_finished, lock_job
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.money import from_millionths, round_up, smallest_coin, to_millionths
from crowdcode.service.infra.sql import insert_into
from crowdcode.service.pay.balances import balances
from crowdcode.service.pay.payouts import payouts_of


def set_terms(database: Database, caller: Caller, job_id: str, terms: Terms, *, reprice: bool = False) -> None:
    """They apply from now on. The first terms, and those that `reprice`, also cover all that is in no payout yet."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        before = read_terms(db, job)
        if before and "budget" not in terms.model_fields_set:
            terms = terms.model_copy(update={"budget": before.budget})
        if before and terms.currency != before.currency and payouts_of(db, job):
            raise Conflict(f"currency: the job has a payout in {before.currency}, and payouts never change.")
        if before and not reprice:
            _require_promises_kept(db, job, before, terms)
        save_terms(db, job, terms)
        coin, its_own = smallest_coin(terms.currency), link_rewards.c.job == job.number  # the currency may be new
        db.execute(update(link_rewards).where(its_own).values(amount=(link_rewards.c.amount + coin - 1) // coin * coin))
        if reprice or not before:
            wrong = [balance for balance in balances(db, job) if balance.repricing]
            post(db, job, [Earning(one.worker, one.source, "repricing", pay=one.repricing) for one in wrong])
        count_funds(db, job, terms)
        if terms.budget is not None or (before and before.budget is not None):
            _heed_budget(db, job, before, terms)


def _heed_budget(db: Connection, job: Job, before: Terms | None, terms: Terms) -> None:
    require_goal(job, "budget")
    take_back_overdue(db, job)
    # A budget alone may be lowered past what is spent, which stops the job.
    is_dearer = not before or any(getattr(terms, n) > getattr(before, n) for n in ("price", "fee", "most_bonus"))
    if is_dearer and (short := -Purse.of(db, job).left) > 0:
        raise Conflict(
            f"budget: on these terms, the work that is done or handed out would pass it by "
            f"{from_millionths(terms.with_fee(short))} {terms.currency}. Raise the budget too."
        )
    if job.status != "cancelled" and (not before or (before.budget, before.price) != (terms.budget, terms.price)):
        is_raised = before and before.budget is not None and (terms.budget is None or terms.budget > before.budget)
        stays_complete = has_finished(job) and not is_raised
        if is_raised:
            spend_again(db, job)
        settings_changed(db, job, {"budget"})
        job.fit.kept_complete = stays_complete


def _require_promises_kept(db: Connection, job: Job, before: Terms, terms: Terms) -> None:
    if terms.currency != before.currency and any(balance.earned for balance in balances(db, job)):
        raise Conflict(f"currency: workers have already earned {before.currency}. If that was a slip, reprice.")
    is_worse = terms.scheme != before.scheme or terms.bonus < before.bonus
    if is_worse and any(balance.unrewarded for balance in balances(db, job)):
        raise Conflict(
            f"Workers have answered for a {before.scheme} bonus of {before.bonus}. Pause the job and settle their "
            "rewards before you lower it or change the scheme. If it was a slip, reprice."
        )


def read_link_rewards(db: Connection, job: Job) -> dict[str, Decimal | None]:
    """Of the links that were made for a platform that pays on approval, or that its workers have used."""
    used = select(visits.c.link).where(visits.c.job == job.number, visits.c.platform.in_(PAY_ON_APPROVAL))
    rows = db.execute(
        select(links.c.id, link_rewards.c.amount)
        .outerjoin(link_rewards, (link_rewards.c.job == links.c.job) & (link_rewards.c.link == links.c.number))
        .where(links.c.job == job.number, links.c.platform.in_(PAY_ON_APPROVAL) | links.c.number.in_(used))
        .order_by(links.c.number)
    )
    return {link: None if amount is None else from_millionths(amount) for link, amount in rows}


def set_link_reward(database: Database, caller: Caller, job_id: str, link_id: str, reward: Decimal) -> None:
    """It applies to the link's visits whose approval is in no payout yet."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        link, terms = read_link(db, job, link_id), require_terms(db, job)
        row = {"amount": round_up(to_millionths(reward), terms.currency)}
        insert = insert_into(db, link_rewards).values(job=job.number, link=link.number, **row)
        db.execute(insert.on_conflict_do_update(index_elements=link_rewards.primary_key, set_=row))
        count_funds(db, job, terms)
