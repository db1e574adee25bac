"""Takes a job into its next edition, under its lock. Nothing here reads its items or answers, so it is quick."""

from dataclasses import replace

from sqlalchemy import Column, Connection, case, delete, update

from crowdcode.core.audit.sample import UNSURE
from crowdcode.core.editions import Step
from crowdcode.service.catalog.items.tables import items, overrides
from crowdcode.service.catalog.jobs.definition import Definition
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.channels.language_models.outdated import sweep_again
from crowdcode.service.engine.changes import reopen
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.store.models import initial_model, latest_model, store_model
from crowdcode.service.infra.batches import batched
from crowdcode.service.quality.audits.store import read_checks
from crowdcode.service.quality.certificates import (
    keeping_certificate,
    read_bets,
    read_certificate,
    save_bets,
    save_certificate,
)
from crowdcode.service.quality.reports.tables import report_parts
from crowdcode.service.quality.tables import audit_items

_OF_WORKERS = ("type_prior", "evidence", "n_statements", "groups", "representatives", "blindness", "suspicion", "trust")
"""What a model of the crowd knows that does not depend on the classes."""


def adopt_edition(db: Connection, job: Job, definition: Definition, step: Step) -> None:
    model, asks_the_same = latest_model(db, job), definition.standing == job.definition.standing
    if not step.keeps_classes:
        _renumber_bets(db, job, step)
    job.redefine(**{name: getattr(definition, name) for name in ("classes", "questions", "code", "plan", "past")})
    if step.keeps_classes and asks_the_same:
        with keeping_certificate(db, job):
            refit_now(job, may_reopen=False)
        return
    _renumber_labels(db, job, step)
    db.execute(delete(report_parts).where(report_parts.c.job == job.number))
    # Workers go on under this model until the refit, which may take minutes.
    job.fit.revision += 1
    carried = replace(initial_model(job), **{name: getattr(model, name) for name in _OF_WORKERS})
    store_model(db, job, job.fit.revision, carried.to_bytes())
    if step.added or step.retired:
        sweep_again(db, job)
        refit_now(job)
        reopen(db, job)
    else:
        refit_now(job, may_reopen=False)


def _renumber_labels(db: Connection, job: Job, step: Step) -> None:
    """The manager's own are few, and are always kept as classes of the latest edition."""
    db.execute(delete(overrides).where(overrides.c.job == job.number, overrides.c.label.in_(step.retired)))
    for column, if_retired in (
        (items.c.gold, None),
        (overrides.c.label, None),
        (audit_items.c.label, UNSURE),
        (audit_items.c.blind_label, UNSURE),
    ):
        _renumber(db, job, column, [if_retired if heir is None else heir for heir in step.classes])


def _renumber_bets(db: Connection, job: Job, step: Step) -> None:
    """While the job still has its old classes."""
    if certificate := read_certificate(db, job):
        bets = read_bets(db, job, certificate)
        bets = bets.renumbered([*step.classes, step.n_classes], read_checks(db, job, bets.item))
        save_bets(db, job, certificate, bets)
        save_certificate(db, job, certificate)


def _renumber(db: Connection, job: Job, column: Column[int], heirs: list[int | None]) -> None:
    """No number rises, so a later batch never meets what an earlier one wrote."""
    labelled = update(column.table).where(column.table.c.job == job.number, column.is_not(None))
    for batch in batched([(old, new) for old, new in enumerate(heirs) if new != old], 500):
        moved = dict(batch)
        db.execute(labelled.where(column.in_(moved)).values({column: case(moved, value=column, else_=column)}))
