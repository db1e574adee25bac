"""Fits the crowd's model to all of a job's answers. It runs in a process of its own, and mostly without the lock."""

import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace

from sqlalchemy import insert

from crowdcode.core.adaptive.refitting import steady_fit
from crowdcode.core.audit import judge
from crowdcode.core.decoding import Labels
from crowdcode.core.reports.gold import check_gold
from crowdcode.service.answers.loading import load_answers
from crowdcode.service.audits.store import scored_sample
from crowdcode.service.audits.verdict import calibration_of
from crowdcode.service.batches import batched
from crowdcode.service.database import Database
from crowdcode.service.errors import NotFound
from crowdcode.service.fits.store import latest_model, store_model
from crowdcode.service.fits.tables import fit_history
from crowdcode.service.jobs.store import add_event, lock_job, read_job
from crowdcode.service.keys.callers import ADMIN
from crowdcode.service.reports.compiling import compile_report, worker_pace
from crowdcode.service.reports.store import store_report
from crowdcode.service.results.store import audited, overridden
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
        previous = latest_model(db, seen) if seen.strategy == "adaptive" else None
        overrides = overridden(db, seen, range(seen.n_items))
        sample, pace = scored_sample(db, seen), worker_pace(db, seen)
        by_manager = audited(db, seen, range(seen.n_items)) | overrides
    fit = steady_fit(answers, previous)
    model = fit.model.to_bytes()
    verdict = judge(fit.labels, sample, overrides) if sample else None
    seen.audit = verdict._asdict() if verdict else None
    labels = _settle(calibration_of(seen).apply(fit.labels), overrides)
    fit = replace(fit, labels=labels)
    gold = check_gold(answers, fit.model)
    error = labels.estimated_error if verdict or labels.gold.all() else max(labels.estimated_error, gold.least_error)
    report = compile_report(answers, fit, gold, by_manager, pace)
    strategy = strategy_of(seen)
    with database.read() as db:
        settled = replace(answers, gold={**answers.gold, **overrides})
        study = strategy.study_fit(db, seen, settled, fit)
    with database.write() as db, lock_job(db, ADMIN, job_id) as job:
        if job.fitted_revision >= seen.revision:  # this process was taken for dead, and another has done the work
            return
        store_model(db, job, seen.revision, model)
        store_report(db, job, report)
        if verdict and verdict.scored != (job.audit or {}).get("scored"):
            add_event(db, job, "job.audited")
        job.audit, job.estimated_error = seen.audit, error
        study.adopt(db, job)
    for items in batched(study.review, _REVIEWED_PER_LOCK):
        with database.write() as db, lock_job(db, ADMIN, job_id) as job:
            strategy.review(db, job, items)
    with database.write() as db, lock_job(db, ADMIN, job_id) as job:
        if job.fitted_revision >= seen.revision:
            return
        job.fitted_revision, job.fitted_answers, job.refit_at = seen.revision, seen.n_answers, None
        strategy.conclude_fit(db, job)
        point = {"answers": seen.n_answers, "spent": seen.spent, "fitted_at": time.time()}
        errors = {"estimated_error": error, "audited_error": verdict and verdict.error}
        db.execute(insert(fit_history).values(job=job.number, revision=seen.revision, **point, **errors))


def _settle(labels: Labels, overrides: Mapping[int, int]) -> Labels:
    """From here on an overridden item is as good as gold: sure, and no part of the error."""
    label, confidence = labels.label.copy(), labels.confidence.copy()
    tied, gold = labels.tied.copy(), labels.gold.copy()
    items = list(overrides)
    label[items], confidence[items], tied[items], gold[items] = list(overrides.values()), 1.0, False, True
    return replace(labels, label=label, confidence=confidence, tied=tied, gold=gold)
