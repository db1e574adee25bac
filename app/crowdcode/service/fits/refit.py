"""Fits the crowd's model to all of a job's answers. It runs in a process of its own, and mostly without the lock."""

import time
from contextlib import closing, suppress

from sqlalchemy import insert

from crowdcode.core import decoding
from crowdcode.service.answers.loading import load_answers
from crowdcode.service.batches import batched
from crowdcode.service.database import Database
from crowdcode.service.errors import NotFound
from crowdcode.service.fits.store import latest_model, store_model
from crowdcode.service.fits.tables import fit_history
from crowdcode.service.jobs.store import lock_job, read_job
from crowdcode.service.keys.callers import ADMIN
from crowdcode.service.strategies import strategy_of

_REVIEWED_PER_LOCK = 250


def refit(database_url: str, job_id: str) -> None:
    with closing(Database(database_url)) as database, suppress(NotFound):  # the job may be deleted meanwhile
        _refit(database, job_id)


def _refit(database: Database, job_id: str) -> None:
    with database.read() as db:
        seen = read_job(db, ADMIN, job_id)
        if seen.is_fitted:
            return
        answers = load_answers(db, seen)
        # A job's last fit starts afresh, so that its labels depend on its answers alone.
        start = latest_model(db, seen) if seen.status == "open" and seen.fitted_answers else None
    fit = decoding.fit(answers, start=start)
    model = fit.model.to_bytes()
    strategy = strategy_of(seen)
    with database.read() as db:
        study = strategy.study_fit(db, seen, answers, fit)
    with database.write() as db, lock_job(db, ADMIN, job_id) as job:
        if job.fitted_revision >= seen.revision:  # this process was taken for dead, and another has done the work
            return
        store_model(db, job, seen.revision, model)
        study.adopt(db, job)
    for items in batched(study.review, _REVIEWED_PER_LOCK):
        with database.write() as db, lock_job(db, ADMIN, job_id) as job:
            strategy.review(db, job, items)
    with database.write() as db, lock_job(db, ADMIN, job_id) as job:
        if job.fitted_revision >= seen.revision:
            return
        job.fitted_revision, job.fitted_answers, job.refit_at = seen.revision, seen.n_answers, None
        job.estimated_error = float(fit.labels.estimated_error)
        strategy.conclude_fit(db, job)
        point = {"answers": seen.n_answers, "spent": seen.spent, "estimated_error": job.estimated_error}
        db.execute(insert(fit_history).values(job=job.number, revision=seen.revision, fitted_at=time.time(), **point))
