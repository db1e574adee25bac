import secrets
from collections.abc import Sequence

from sqlalchemy import Connection, func, insert, select, update

from crowdcode.core.audit.sample import UNSURE, draw
from crowdcode.core.errors import InvalidInput
from crowdcode.service.catalog.items.labels import stored_label
from crowdcode.service.catalog.items.store import overridden
from crowdcode.service.catalog.items.tables import items
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.sql import insert_into
from crowdcode.service.quality.audits.certifying import advance, set_goal
from crowdcode.service.quality.audits.describing import describe_audit
from crowdcode.service.quality.audits.schemas import Audit, AuditDraw, AuditedItem, AuditLabel, AuditReceipt
from crowdcode.service.quality.audits.store import frame_of, sample_counts, were_asked
from crowdcode.service.quality.certificates import keeping_certificate, read_certificate
from crowdcode.service.quality.results.labelling import crowd_rows
from crowdcode.service.quality.tables import audit_items, audits, certificates

PENDING_SHOWN = 100


def show_audit(database: Database, caller: Caller, job_id: str, limit: int = PENDING_SHOWN) -> Audit:
    with database.read() as db:
        return describe_audit(db, read_job(db, caller, job_id), limit)


def start_audit(database: Database, caller: Caller, job_id: str, wanted: AuditDraw) -> Audit:
    if wanted.certify is None:
        return _draw_sample(database, caller, job_id, wanted.size)
    set_goal(database, caller, job_id, wanted.certify, wanted.answers_per_check)
    return show_audit(database, caller, job_id)


def _draw_sample(database: Database, caller: Caller, job_id: str, size: int) -> Audit:
    """A job has one order of drawing, for good: a manager who could draw afresh could draw until she liked it."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        this_audit, these_items = audits.c.job == job.number, audit_items.c.job == job.number
        if db.scalar(select(audits.c.job).where(this_audit)) is None:
            left_out = list(overridden(db, job, job.item_span))
            db.execute(
                insert(audits).values(job=job.number, seed=secrets.randbits(63), left_out=left_out, drawn_from=0)
            )
        audit = db.execute(select(audits).where(this_audit)).one()
        frame = frame_of(db, job, job.counts.next_item, audit.left_out)
        if not frame.any():
            raise Conflict("The job has no item to audit: one that is neither gold nor overridden.")
        if size < (drawn := sample_counts(db, job)[0]):
            raise InvalidInput("size", f"{drawn} items have been drawn, and a sample cannot shrink")
        db.execute(update(audits).where(this_audit).values(drawn_from=job.counts.next_item))
        db.execute(update(audit_items).where(these_items).values(position=None))
        place = insert_into(db, audit_items)
        db.execute(
            place.on_conflict_do_update(index_elements=["job", "item"], set_={"position": place.excluded.position}),
            [
                {"job": job.number, "item": item, "position": position}
                for position, item in enumerate(draw(audit.seed, frame, size).tolist())
            ],
        )
        db.execute(update(certificates).where(certificates.c.job == job.number).values(is_active=False))
        _score_if_whole(db, job)
        return describe_audit(db, job, size)


def label_sample(database: Database, caller: Caller, job_id: str, labels: Sequence[AuditLabel]) -> AuditReceipt:
    """Record all of them or none. A label can be corrected, though the interval remembers the first."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        given = record_labels(db, job, labels)
    with database.read() as db:
        job = read_job(db, caller, job_id)
        audit = describe_audit(db, job, PENDING_SHOWN)
        is_blind = audit.certificate and audit.certificate.is_active
        rows = [] if is_blind else crowd_rows(db, job, sorted(given))
        crowd, strays = {row.item: row.label for row in rows}, {row.item for row in rows if row.status == "no_class"}
        recorded = [
            AuditedItem(**vars(sent), crowd_label=crowd.get(sent.item), crowd_no_class=sent.item in strays)
            for sent in labels
        ]
        return AuditReceipt(**vars(audit), recorded=recorded)


def record_labels(db: Connection, job: Job, labels: Sequence[AuditLabel]) -> dict[int, int]:
    if given := _checked(db, job, labels):
        row = insert_into(db, audit_items)
        first = func.coalesce(audit_items.c.blind_label, row.excluded.label)
        db.execute(
            row.on_conflict_do_update(
                index_elements=["job", "item"], set_={"label": row.excluded.label, "blind_label": first}
            ),
            [{"job": job.number, "item": item, "label": label, "blind_label": label} for item, label in given.items()],
        )
        sampled = select(audit_items.c.item).where(
            audit_items.c.job == job.number, audit_items.c.item.in_(given), audit_items.c.position.is_not(None)
        )
        if db.scalar(sampled.limit(1)) is not None:
            _score_if_whole(db, job)
        if certificate := read_certificate(db, job):
            advance(db, job, certificate)
    return given


def _checked(db: Connection, job: Job, labels: Sequence[AuditLabel]) -> dict[int, int]:
    named = (items.c.job == job.number) & items.c.id.in_([sent.item for sent in labels])
    numbers = dict(db.execute(select(items.c.id, items.c.number).where(named)).all())
    asked = were_asked(db, job, list(numbers.values()))
    given: dict[int, int] = {}
    for position, sent in enumerate(labels):
        field = f"labels.{position}"
        if numbers.get(sent.item) not in asked:
            raise InvalidInput(f"{field}.item", f"{sent.item!r} is not in the sample. To set its label, override it")
        label = UNSURE if sent.name is None else stored_label(job, sent.name, f"{field}.label")
        if given.setdefault(numbers[sent.item], label) != label:
            raise InvalidInput(f"{field}.label", f"{sent.item!r} has two different labels")
    return given


def _score_if_whole(db: Connection, job: Job) -> None:
    size, labelled = sample_counts(db, job)
    if labelled == size:
        db.execute(update(audits).where(audits.c.job == job.number).values(scored_from=audits.c.drawn_from))
        is_drawn = audit_items.c.position.is_not(None)
        db.execute(update(audit_items).where(audit_items.c.job == job.number).values(scored=is_drawn))
        with keeping_certificate(db, job):
            refit_now(job, may_reopen=False)
