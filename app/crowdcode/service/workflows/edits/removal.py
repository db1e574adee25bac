"""Takes an item out of a job. Its answers stay for the sake of pay: they hold nothing of it, and no fit reads them."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, delete, select, update

from crowdcode.service.catalog.items.tables import items
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.media.store import PATH
from crowdcode.service.catalog.media.tables import media, media_examples
from crowdcode.service.channels.rounds.tables import hits
from crowdcode.service.engine.assignments import read_assignment, withdraw
from crowdcode.service.engine.freshness import refit_now
from crowdcode.service.engine.store.queue import read_states
from crowdcode.service.engine.store.tables import answers, assignments, leases, practice_answers
from crowdcode.service.infra.database import metadata
from crowdcode.service.quality.tables import audit_items, audits


def take_out(db: Connection, job: Job, number: int) -> None:
    _withdraw_tasks(db, job, number)
    (state,) = read_states(db, job, [number])
    job.counts.n_items -= 1
    job.counts.n_open_items -= state.status == "open"
    job.counts.n_broken_items -= state.status == "broken"
    job.counts.n_free_slots -= state.free_slots
    for table in metadata.tables.values():
        if "item" in table.c and table not in (answers, leases, practice_answers):
            db.execute(delete(table).filter_by(job=job.number, item=number))
    db.execute(delete(items).filter_by(job=job.number, number=number))
    if db.scalar(select(audit_items.c.item).filter_by(job=job.number, scored=True).limit(1)) is None:
        db.execute(update(audits).filter_by(job=job.number).values(scored_from=None))
    refit_now(job, may_reopen=False)


def _withdraw_tasks(db: Connection, job: Job, number: int) -> None:
    """A HIT's results are matched to its tasks by position, so it keeps the task, which then shows nothing."""
    holders = select(leases.c.worker).filter_by(job=job.number, item=number, expired=False)
    held = select(assignments.c.id).where(
        assignments.c.job == job.number,
        assignments.c.worker.in_(holders),
        assignments.c.held_until.is_not(None),
        assignments.c.id.not_in(select(hits.c.assignment).filter_by(job=job.number)),
    )
    for assignment_id in db.scalars(held).all():
        withdraw(db, job, read_assignment(db, assignment_id), {number})


@dataclass
class Uploads:
    """Those that one item alone shows. Finding them reads every item, so it is done before the lock is taken."""

    item: int
    urls: set[str]
    next_item: int

    @classmethod
    def of(cls, db: Connection, job: Job, item: int) -> Self:
        shown = db.execute(select(items.c.image_url, items.c.audio_url).filter_by(job=job.number, number=item)).one()
        urls = {url for url in shown if url and url.startswith(PATH)}
        return cls(item, {url for url in urls if not _is_shown(db, job, url, 0, item)}, job.counts.next_item)

    def delete_unused(self, db: Connection, job: Job) -> None:
        is_kept = db.scalar(select(items.c.number).filter_by(job=job.number, number=self.item)) is not None
        for url in () if is_kept else self.urls:
            if not _is_shown(db, job, url, self.next_item, self.item):
                db.execute(delete(media).filter_by(job=job.number, id=url.removeprefix(PATH)))
                db.execute(delete(media_examples).filter_by(job=job.number, media=url.removeprefix(PATH)))


def _is_shown(db: Connection, job: Job, url: str, first: int, besides: int) -> bool:
    others = select(items.c.number).where(items.c.job == job.number, items.c.number >= first, items.c.number != besides)
    return db.scalar(others.where((items.c.image_url == url) | (items.c.audio_url == url)).limit(1)) is not None
