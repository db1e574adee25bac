"""Fits the crowd's model to all of a job's answers. It runs in a process of its own, and mostly without the lock."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, insert, select

from crowdcode.core.adaptive.history import History
from crowdcode.core.adaptive.refitting import fit_job
from crowdcode.core.answers import Answers
from crowdcode.core.audit.sample import Sample, Verdict, judge
from crowdcode.core.decoding import Fit, Labels
from crowdcode.core.predictions import with_predictions
from crowdcode.core.reports.gold import check_gold
from crowdcode.core.search import allowing_for
from crowdcode.service.catalog.items.store import by_row, item_numbers, overridden
from crowdcode.service.catalog.jobs.job import DERIVED_VERSION, Job
from crowdcode.service.catalog.jobs.store import add_event, read_job
from crowdcode.service.catalog.workers.store import priors_of_workers
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.engine.store.loading import Items, load_items
from crowdcode.service.engine.store.models import store_model
from crowdcode.service.engine.store.tables import fit_history
from crowdcode.service.engine.store.verdict import calibration_of, set_verdict
from crowdcode.service.engine.strategies import strategy_of
from crowdcode.service.infra.batches import batched
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import NotFound
from crowdcode.service.infra.keys.callers import ADMIN
from crowdcode.service.quality.audits.store import FittedLabels, labels_to_learn_from, scored_sample
from crowdcode.service.quality.certificates import read_certificate
from crowdcode.service.quality.reports.compiling import compile_report, worker_pace
from crowdcode.service.quality.reports.store import WorkerPace, packed_tables, store_report
from crowdcode.service.quality.results.labelling import takes_predictions
from crowdcode.service.quality.results.risks import Risks
from crowdcode.service.quality.results.store import audited
from crowdcode.service.quality.workers.remembering import remember_workers
from crowdcode.service.workflows.edits.searching import Search
from crowdcode.service.workflows.machines.learning import Machines

_REVIEWED_PER_LOCK = 250


@dataclass(frozen=True)
class _Snapshot:
    """All that a refit reads, as of one moment. Items are known by their rows, which are their places in `numbers`."""

    job: Job
    numbers: Sequence[int]
    loaded: Items
    answers: Answers
    discarded: frozenset[int]
    overrides: dict[int, int]
    by_manager: dict[int, int]
    """Her overrides and her audits' labels."""
    to_learn_from: dict[int, int]
    sample: Sample | None
    pace: WorkerPace
    shows_predictions: bool
    machines: Machines | None


@dataclass(frozen=True)
class _Outcome:
    history: History
    unaudited: Fit
    """With the labels that the strategy goes by."""
    model: bytes
    search: Search
    verdict: Verdict | None
    error: float
    report: dict[str, bytes]


def refit(database_url: str, job_id: str) -> None:
    with closing(Database(database_url)) as database, suppress(NotFound):  # the job may be deleted meanwhile
        _refit(database, job_id)


def _refit(database: Database, job_id: str) -> None:
    with database.read() as db:
        seen = read_job(db, ADMIN, job_id)
        if seen.is_fitted:
            return
        snapshot = _read(database, db, seen)
    outcome, numbers = _work_out(snapshot), snapshot.numbers
    with database.read() as db:
        consequences = strategy_of(seen).study_fit(db, seen, numbers, outcome.history, outcome.unaudited)
    outcome.search.store(database, seen)
    with database.write() as db, lock_job(db, ADMIN, job_id) as job:
        # After a change of the classes, the refit is due again.
        if _is_overtaken(seen, job) or job.definition.edition != seen.definition.edition:
            return
        _store(db, job, seen, outcome)
        consequences.adopt(db, job)
    remember_workers(database, seen, outcome.history.answers, outcome.unaudited.model)
    for items in batched(numbers if seen.fit.is_rebuilding else consequences.review, _REVIEWED_PER_LOCK):
        with database.write() as db, lock_job(db, ADMIN, job_id) as job:
            strategy_of(job).review(db, job, item_numbers(db, job, items))
        database.give_way()
    with database.write() as db, lock_job(db, ADMIN, job_id) as job:
        if not _is_overtaken(seen, job):
            _conclude(db, job, seen, outcome)


def _read(database: Database, db: Connection, seen: Job) -> _Snapshot:
    is_adaptive, numbers = seen.strategy == "adaptive", item_numbers(db, seen)
    loaded, unconfirmed = load_items(db, seen, in_full=is_adaptive), _workers(db, seen, ~workers.c.confirmed)
    overrides = by_row(numbers, overridden(db, seen, seen.item_span))
    by_manager = by_row(numbers, audited(db, seen, seen.item_span)) | overrides
    spare = by_row(numbers, labels_to_learn_from(db, seen))
    return _Snapshot(
        job=seen,
        numbers=numbers,
        loaded=loaded,
        answers=replace(loaded.answers, unconfirmed=unconfirmed, track_records=priors_of_workers(db, seen)),
        discarded=_workers(db, seen, workers.c.discarded) if is_adaptive else frozenset(),
        overrides=overrides,
        by_manager=by_manager,
        to_learn_from={row: by_manager[row] for row in spare if row in by_manager},
        sample=scored_sample(db, seen),
        pace=worker_pace(db, seen),
        shows_predictions=takes_predictions(seen, read_certificate(db, seen)),
        machines=Machines.of(database, db, seen),
    )


def _work_out(snapshot: _Snapshot) -> _Outcome:
    seen, numbers, overrides, set_aside = snapshot.job, snapshot.numbers, snapshot.overrides, snapshot.loaded.set_aside
    fit = fit_job(snapshot.answers, snapshot.discarded, snapshot.to_learn_from, snapshot.loaded.turns)
    answers = snapshot.answers.without_workers(snapshot.discarded)
    if snapshot.machines:
        answers, fit = snapshot.machines.learn(answers, fit)
    search = Search.after(seen, snapshot.loaded, numbers, fit)
    fit, model = replace(fit, labels=allowing_for(search.risk, fit.labels)), fit.model.to_bytes()
    predicted = with_predictions(answers, fit.labels)
    shown = predicted if snapshot.shows_predictions else fit.labels
    verdict = judge(shown, snapshot.sample, overrides) if snapshot.sample else None
    set_verdict(seen, verdict)
    unaudited = replace(fit, labels=_settle(fit.labels, overrides, set_aside))
    fit = replace(fit, labels=_settle(calibration_of(seen).apply(shown), overrides, set_aside))
    error = verdict.confine(fit.labels.estimated_error) if verdict else fit.labels.estimated_error
    gold_check = check_gold(answers, fit.model)
    report = compile_report(answers, fit, shown, gold_check, snapshot.by_manager, snapshot.pace, numbers)
    report |= packed_tables(FittedLabels.of(seen, predicted, numbers), Risks.of(numbers, search.risk))
    history = History(answers, set_aside=set_aside, awaited=search.awaited)
    return _Outcome(history, unaudited, model, search, verdict, error, report)


def _is_overtaken(seen: Job, job: Job) -> bool:
    """This process was taken for dead, and another did the work."""
    return job.fit.fitted_revision >= seen.fit.revision


def _store(db: Connection, job: Job, seen: Job, outcome: _Outcome) -> None:
    store_model(db, job, seen.fit.revision, outcome.model)
    store_report(db, job, outcome.report)
    if outcome.verdict and not seen.fit.is_rebuilding and outcome.verdict.scored != (job.fit.audit or {}).get("scored"):
        add_event(db, job, "job.audited")
    job.fit.audit, job.fit.estimated_error = seen.fit.audit, outcome.error


def _conclude(db: Connection, job: Job, seen: Job, outcome: _Outcome) -> None:
    job.fit.fitted_revision, job.fit.fitted_answers = seen.fit.revision, seen.counts.n_answers
    job.fit.refit_at, job.fit.derived_version = None, DERIVED_VERSION
    job.counts.supply += seen.fit.is_rebuilding
    strategy_of(job).conclude_fit(db, job)
    point = {"answers": seen.counts.n_answers, "spent": seen.counts.spent, "fitted_at": time.time()}
    errors = {"estimated_error": outcome.error, "audited_error": outcome.verdict and outcome.verdict.error}
    db.execute(insert(fit_history).values(job=job.number, revision=seen.fit.revision, **point, **errors))


def _workers(db: Connection, job: Job, chosen: ColumnElement[bool]) -> frozenset[int]:
    return frozenset(db.scalars(select(workers.c.number).where(workers.c.job == job.number, chosen)))


def _settle(labels: Labels, overrides: Mapping[int, int], set_aside: Sequence[int]) -> Labels:
    """From here on an overridden item is sure, and like any other that is set aside, no part of the error."""
    label, confidence = labels.label.copy(), labels.confidence.copy()
    tied, gold = labels.tied.copy(), labels.gold.copy()
    items = list(overrides)
    label[items], confidence[items], tied[items], gold[set_aside] = list(overrides.values()), 1.0, False, True
    return replace(labels, label=label, confidence=confidence, tied=tied, gold=gold)
