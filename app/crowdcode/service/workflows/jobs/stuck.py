"""Why a job is not getting on, and what would help."""

import time
from collections import Counter

from sqlalchemy import Connection, func, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.store import read_terms
from crowdcode.service.catalog.terms.tables import link_rewards
from crowdcode.service.catalog.workers.store import worker_from
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.channels.links.tables import links
from crowdcode.service.engine.earnings.funds import Purse, budget_left, has_freed_funds
from crowdcode.service.engine.exhaustion import may_work
from crowdcode.service.engine.strategies import strategy_of
from crowdcode.service.workflows.jobs.schemas import Stuck
from crowdcode.service.workflows.jobs.shortfall import why_short

_WORKERS_TRIED = 3


def why_stuck(db: Connection, job: Job, leased: int) -> Stuck | None:
    if job.status == "paused":
        return Stuck(reason="paused", message="The job is paused. Resume it to hand out work again.")
    if job.status == "complete":
        short = why_short(db, job)
        return (_freed(db, job) or short) if short and short.reason == "budget_spent" else short
    if job.status != "open" or leased:
        return None
    if not job.counts.n_items:
        return Stuck(reason="no_items", message="The job has no items. Add some.")
    if spent := _out_of_money(db, job):
        return spent
    if job.counts.starved_at is not None:
        return Stuck(reason="starved", message=_advice_when_starved(db, job))
    if time.time() - (job.counts.last_answer_at or job.created_at) > job.settings.lease_seconds:
        return Stuck(reason="no_workers", message="Nobody has answered lately. Share the worker link.")
    return None


def _freed(db: Connection, job: Job) -> Stuck | None:
    may_buy_answers = job.settings.budget is None or job.counts.spent < job.settings.budget
    if not (may_buy_answers and (terms := read_terms(db, job)) and has_freed_funds(job, terms)):
        return None
    left = f"{budget_left(job, terms)} {terms.currency}"
    advice = f"The job ended on its budget, of which {left} is now free. Resume the job to spend it on the open items."
    return Stuck(reason="budget_freed", message=advice)


def _out_of_money(db: Connection, job: Job) -> Stuck | None:
    """The job is open, since single answers can still be paid for. But a platform's worker costs a whole reward."""
    if job.counts.funds is None:
        return None
    in_use = (links.c.number == link_rewards.c.link) & links.c.revoked_at.is_(None)
    least = db.scalar(select(func.min(link_rewards.c.amount)).join(links, in_use).where(links.c.job == job.number))
    if not least or (purse := Purse.of(db, job)).left >= least:
        return None
    advice = "The budget cannot pay the platform's reward for another visit. Raise it in the terms of pay."
    if purse.places:
        advice += " It also keeps rewards for unfinished visits, until you upload an export that shows them given up."
    return Stuck(reason="budget_spent", message=advice)


def _advice_when_starved(db: Connection, job: Job) -> str:
    """A limit is named only if it is what holds somebody back."""
    settings, cap = job.settings, job.settings.max_answers_per_worker
    rows = db.execute(select(workers).where(may_work(job)).order_by(workers.c.n_answers.desc()).limit(_WORKERS_TRIED))
    busiest = list(map(worker_from, rows))
    remedies = ["Bring more workers"]
    gets_follow_ups = settings.follow_ups and any(worker.exhausted for worker in busiest)
    if not gets_follow_ups and any(strategy_of(job).is_held_back(db, job, one, choices=False) for one in busiest):
        remedies.append(f"raise max_questions_per_worker (now {settings.max_questions_per_worker})")
    if cap is not None and (not busiest or busiest[0].n_answers >= cap):
        remedies.append(f"raise max_answers_per_worker (now {cap})")
    advice = (
        f"Tasks are waiting, but the workers who came have had all that they may be asked. {', or '.join(remedies)}."
    )
    if (most := max(Counter(job.definition.code[: settings.answers_per_item]).values(), default=1)) > 1:
        advice += f" The code asks one question {most} times, so it needs at least {most} different workers."
    return advice
