"""Reports how jobs stand."""

import time

from sqlalchemy import Connection, func, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import job_from, row_of
from crowdcode.service.catalog.jobs.tables import jobs
from crowdcode.service.engine.freshness import fitted_job
from crowdcode.service.engine.store.loading import has_strays
from crowdcode.service.engine.store.tables import assignments
from crowdcode.service.engine.store.verdict import audited_figures, target_met
from crowdcode.service.engine.strategies import strategy_of
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.quality.certificates import certified_figures
from crowdcode.service.workflows.jobs.claims import claim_of
from crowdcode.service.workflows.jobs.schemas import SHOWN_TO_WORKERS, JobPage, JobReply
from crowdcode.service.workflows.jobs.stuck import why_stuck
from crowdcode.service.workflows.machines.reporting import learning_of


def show_job(database: Database, caller: Caller, job_id: str, public_url: str) -> JobReply:
    job = fitted_job(database, caller, job_id, when=_awaits_fit)
    with database.read() as db:
        return describe(db, job, public_url)


def list_jobs(database: Database, manager: str | None, public_url: str, cursor: int, limit: int) -> JobPage:
    """One manager's jobs, or everyone's, newest first."""
    query = select(jobs).where(~jobs.c.hidden).order_by(jobs.c.number.desc()).limit(limit + 1)
    if manager is not None:
        query = query.where(jobs.c.manager == manager)
    if cursor:
        query = query.where(jobs.c.number <= cursor)
    with database.read() as db:
        rows = db.execute(query).mappings().all()
        return JobPage(
            jobs=[_without_code(describe(db, job_from(db, dict(row)), public_url)) for row in rows[:limit]],
            next_cursor=rows[limit]["number"] if len(rows) > limit else None,
        )


def describe(db: Connection, job: Job, public_url: str) -> JobReply:
    leased = _leased_now(db, job)
    reply = JobReply.model_validate(
        {
            **row_of(job),
            "classes": job.definition.scheme.classes,
            "worker_url": f"{public_url}/work/{job.worker_token}",
            "items": job.counts.n_items + job.counts.n_arriving_items,
            "open_items": job.counts.n_open_items + job.counts.n_arriving_items,
            "broken_items": job.counts.n_broken_items,
            "workers": job.counts.n_workers,
            "answers": job.counts.n_answers,
            "missing_answers": job.counts.n_missing,
            "leased_tasks": leased,
            "progress": _progress(job),
            "stuck": why_stuck(db, job, leased),
            "claim": None,
            "target_met": target_met(job),
            **audited_figures(job),
            **certified_figures(db, job),
            "plan": job.definition.plan,
            "choices": job.may_ask_choices,
            "learning": learning_of(db, job),
            "learn": job.settings.learn and job.strategy == "adaptive",
            **{name: getattr(job.definition, name) for name in SHOWN_TO_WORKERS},
        }
    )
    reply.claim = claim_of(reply, finds_strays=has_strays(job))
    return reply


def _awaits_fit(job: Job) -> bool:
    if job.counts.n_arriving_parts:
        return False
    if job.status == "complete" or job.fit.is_rebuilding:
        return True
    return (
        job.status == "open"
        and not job.counts.n_leased
        and (not job.counts.n_open_items or strategy_of(job).is_waiting(job))
    )


def _leased_now(db: Connection, job: Job) -> int:
    # `n_leased` still counts leases that have run out since the job was last written.
    held = (assignments.c.job == job.number) & (assignments.c.held_until > time.time())
    return int(db.scalar(select(func.sum(assignments.c.unanswered)).where(held)) or 0)


def _progress(job: Job) -> float:
    if job.status == "complete":
        return 1.0
    by_budget = job.counts.spent / job.budget if job.budget else 0.0
    return min(0.99, max(by_budget, strategy_of(job).progress(job))) if job.counts.n_items else 0.0


def _without_code(job: JobReply) -> JobReply:
    """A large code would make a list of jobs huge."""
    job.plan = job.plan and job.plan.model_copy(update={"columns": [], "questions": [], "curve": []})
    return job
