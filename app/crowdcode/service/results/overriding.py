"""Lets the manager put her own label in place of the crowd's."""

from sqlalchemy import delete, insert, select

from crowdcode.service.database import Database
from crowdcode.service.errors import Conflict
from crowdcode.service.fits.freshness import refit_now
from crowdcode.service.items.tables import items
from crowdcode.service.jobs.store import lock_job, read_job
from crowdcode.service.keys.callers import Caller
from crowdcode.service.results.labelling import label_items
from crowdcode.service.results.schemas import Result
from crowdcode.service.results.store import item_number, overridden
from crowdcode.service.results.tables import overrides
from crowdcode.service.strategies import strategy_of


def set_override(database: Database, caller: Caller, job_id: str, item_id: str, label: str | None) -> Result:
    """With no label, the crowd's comes back."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        item = item_number(db, job, item_id)
        wanted = None if label is None else job.definition.scheme.number_of(label, "label")
        if wanted != overridden(db, job, [item]).get(item):
            if db.scalar(select(items.c.gold).where(items.c.job == job.number, items.c.number == item)) is not None:
                raise Conflict(f"Item {item_id!r} is gold, so its label is already yours.")
            db.execute(delete(overrides).where(overrides.c.job == job.number, overrides.c.item == item))
            if wanted is not None:
                db.execute(insert(overrides).values(job=job.number, item=item, label=wanted))
            strategy_of(job).review(db, job, [item])
            job.supply += 1
            refit_now(job)
    with database.read() as db:
        return Result(**label_items(db, read_job(db, caller, job_id), [item])[0]._asdict())
