"""Corrects an item, or removes it.

An item whose content changes is removed and added again under a new number. So nothing that was said of the old
content, by a worker, a model or an audit, can be taken for a word on the new, however late it comes.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, delete, select, update

from crowdcode.core.errors import InvalidInput
from crowdcode.service.catalog.items.rows import ItemRow, item_rows
from crowdcode.service.catalog.items.schemas import ItemBody
from crowdcode.service.catalog.items.store import item_bodies, item_number
from crowdcode.service.catalog.items.tables import items, overrides
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.jobs.store import read_job, require_not_cancelled
from crowdcode.service.catalog.machines.embeddings import store_own_vectors
from crowdcode.service.catalog.machines.tables import embeddings
from crowdcode.service.engine.admitting import insert_items
from crowdcode.service.engine.changes import items_changed, reopen
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.engine.store.tables import practice_items
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.quality.tables import audit_items, audits
from crowdcode.service.workflows.edits.history import note_change
from crowdcode.service.workflows.edits.removal import Uploads, take_out
from crowdcode.service.workflows.edits.schemas import ItemEdit

_CONTENT = {"text", "image_url", "audio_url"}


def remove_item(database: Database, caller: Caller, job_id: str, item_id: str) -> None:
    with _locked(database, caller, job_id, item_id) as (db, job, number):
        take_out(db, job, number)
        note_change(db, job, [f"Remove the item “{item_id}”."])


def edit_item(database: Database, caller: Caller, job_id: str, item_id: str, edit: ItemEdit) -> ItemBody:
    given = edit.model_dump(exclude_unset=True)
    with _locked(database, caller, job_id, item_id, tidies=bool(_CONTENT & given.keys())) as (db, job, number):
        require_not_cancelled(job)
        old = vars(item_bodies(db, job, [number])[0])
        changed = {name for name, value in given.items() if name not in old or value != old[name]}
        if changed & _CONTENT:
            row = _checked(job, old | {"prior": None} | given)
            # Its place in the practice goes to the number that it is about to get.
            db.execute(update(practice_items).filter_by(job=job.number, item=number).values(item=job.counts.next_item))
            take_out(db, job, number)
            insert_items(db, job, [row])
        elif changed:
            _amend(
                db, job, number, {name: value for name, value in _checked(job, old | given).items() if name in changed}
            )
        if changed:
            note_change(db, job, [f"Change the item “{item_id}”: {', '.join(sorted(changed))}."])
        return item_bodies(db, job, [item_number(db, job, item_id)])[0]


@contextmanager
def _locked(
    database: Database, caller: Caller, job_id: str, item_id: str, *, tidies: bool = True
) -> Iterator[tuple[Connection, Job, int]]:
    """Afterwards, the item's uploads are deleted if nothing shows them any more."""
    with database.read() as db:
        seen = read_job(db, caller, job_id)
        uploads = Uploads.of(db, seen, item_number(db, seen, item_id)) if tidies else None
    with database.write() as db, lock_job(db, caller, job_id) as job:
        number = item_number(db, job, item_id)
        if uploads and uploads.item != number:
            raise Conflict("The item was changed meanwhile. Send the request again.")
        yield db, job, number
        if uploads:
            uploads.delete_unused(db, job)


def _checked(job: Job, fields: dict[str, object]) -> ItemRow:
    try:
        return next(item_rows(job.definition.scheme, [fields]))
    except InvalidInput as error:
        raise InvalidInput(error.field.removeprefix("items.0."), error.reason) from error


def _amend(db: Connection, job: Job, number: int, changes: ItemRow) -> None:
    """Workers saw none of these fields, so their answers stand."""
    reads = changes.keys() - {"metadata"}
    if "gold" in changes:
        _set_apart_from_audit(db, job, number, is_gold=changes["gold"] is not None)
        db.execute(delete(overrides).filter_by(job=job.number, item=number))
    if "embedding" in changes:
        db.execute(delete(embeddings).filter_by(job=job.number, kind="own", item=number))
        if vector := changes.pop("embedding"):
            store_own_vectors(db, job, [(number, "embedding", bytes.fromhex(vector))])
    if "prior" in changes:
        changes["edition"] = job.definition.edition
    if changes:
        db.execute(update(items).filter_by(job=job.number, number=number).values(changes))
    if reads:
        refit_now(job)
        if changes.get("gold", True) is None:
            reopen(db, job)
        items_changed(db, job, [number])


def _set_apart_from_audit(db: Connection, job: Job, number: int, *, is_gold: bool) -> None:
    """A sample stays random only if gold neither leaves it, nor enters what it was drawn from."""
    sampled = audit_items.c.position.is_not(None) | audit_items.c.scored
    if (
        is_gold
        and db.scalar(select(audit_items.c.item).filter_by(job=job.number, item=number).where(sampled)) is not None
    ):
        raise Conflict("The item is in the audit's sample, which gold would flatter. Label it there, or override it.")
    db.execute(delete(audit_items).filter_by(job=job.number, item=number))
    if (left_out := db.scalar(select(audits.c.left_out).filter_by(job=job.number))) is not None:
        db.execute(update(audits).filter_by(job=job.number).values(left_out=sorted({*left_out, number})))
