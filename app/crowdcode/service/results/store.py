"""The labels that a manager has given: overrides, and those of her audit."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from crowdcode.core.audit import UNSURE
from crowdcode.service.answers.loading import among
from crowdcode.service.audits.tables import audit_items
from crowdcode.service.errors import NotFound
from crowdcode.service.items.schemas import ItemBody
from crowdcode.service.items.tables import items
from crowdcode.service.items.use_cases import item_body
from crowdcode.service.jobs.job import Job
from crowdcode.service.results.tables import overrides


def overridden(db: Connection, job: Job, numbers: Sequence[int]) -> dict[int, int]:
    chosen = (overrides.c.job == job.number) & among(overrides.c.item, numbers)
    return dict(db.execute(select(overrides.c.item, overrides.c.label).where(chosen)).all())


def audited(db: Connection, job: Job, numbers: Sequence[int]) -> dict[int, int]:
    chosen = (audit_items.c.job == job.number) & among(audit_items.c.item, numbers) & (audit_items.c.label != UNSURE)
    return dict(db.execute(select(audit_items.c.item, audit_items.c.label).where(chosen)).all())


def item_number(db: Connection, job: Job, item_id: str) -> int:
    number: int | None = db.scalar(select(items.c.number).where(items.c.job == job.number, items.c.id == item_id))
    if number is None:
        raise NotFound(f"The job has no item {item_id!r}.")
    return number


def item_bodies(db: Connection, job: Job, numbers: Sequence[int]) -> list[ItemBody]:
    """In the order of `numbers`."""
    rows = db.execute(select(items).where(items.c.job == job.number, items.c.number.in_(numbers))).mappings()
    bodies = {row["number"]: item_body(job.definition.scheme, row) for row in rows}
    return [bodies[number] for number in numbers]
