"""Lets the manager put her own label in place of the crowd's."""

from sqlalchemy import delete, insert, select

from crowdcode.service.catalog.items.labels import stored_label
from crowdcode.service.catalog.items.store import item_number
from crowdcode.service.catalog.items.tables import items, overrides
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.engine.changes import items_changed
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.quality.results.labelling import label_items
from crowdcode.service.quality.results.schemas import Result


def set_override(database: Database, caller: Caller, job_id: str, item_id: str, label: str | None) -> Result:
    """With no label, the crowd's comes back."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        item = item_number(db, job, item_id)
        wanted = None if label is None else stored_label(job, label, "label")
        this = (overrides.c.job == job.number) & (overrides.c.item == item)
        if wanted != db.scalar(select(overrides.c.label).where(this)):
            if db.scalar(select(items.c.gold).where(items.c.job == job.number, items.c.number == item)) is not None:
                raise Conflict(f"Item {item_id!r} is gold, so its label is already yours.")
            db.execute(delete(overrides).where(this))
            if wanted is not None:
                db.execute(insert(overrides).values(job=job.number, item=item, label=wanted))
            items_changed(db, job, [item])
            refit_now(job, may_reopen=wanted is None)
    with database.read() as db:
        return Result(**label_items(db, read_job(db, caller, job_id), [item])[0]._asdict())
