"""Checks items, and stores them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, insert, select

from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.core.questions import Scheme
from crowdcode.service.batches import batched
from crowdcode.service.items.schemas import ItemBody
from crowdcode.service.items.states import insert_states
from crowdcode.service.items.tables import items
from crowdcode.service.jobs.job import Job
from crowdcode.service.schemas import faults_of
from crowdcode.service.strategies import strategy_of

MAX_ITEMS_PER_JOB = 20_000_000
_ROUNDING = 0.02

ItemRow = dict[str, Any]


def item_rows(scheme: Scheme, bodies: Iterable[ItemBody | Mapping[str, object]]) -> Iterator[ItemRow]:
    for position, given in enumerate(bodies):
        field = f"items.{position}"
        try:
            body = ItemBody.model_validate(given)
        except ValidationError as error:
            fault = faults_of(error.errors())[0]
            raise InvalidInput(f"{field}.{fault.field}", fault.reason) from error
        yield {
            **vars(body),
            "gold": None if body.gold is None else scheme.number_of(body.gold, f"{field}.gold"),
            "prior": _prior(scheme, body.prior, f"{field}.prior") if body.prior else None,
        }


def insert_items(db: Connection, job: Job, rows: Iterable[ItemRow]) -> int:
    first = job.n_items
    for batch in batched(rows):
        _require_new_ids(db, job, [row["id"] for row in batch], job.n_items - first)
        numbers = range(job.n_items, job.n_items + len(batch))
        if numbers.stop > MAX_ITEMS_PER_JOB:
            raise InvalidInput("items", f"a job holds at most {MAX_ITEMS_PER_JOB:,} items")
        db.execute(
            insert(items), [{**row, "job": job.number, "number": n} for n, row in zip(numbers, batch, strict=True)]
        )
        job.n_items = numbers.stop
        insert_states(db, job, strategy_of(job).admit(db, job, numbers))
        if job.estimated_error is not None:  # until the next refit, which would also count the unlabelled as wrong
            job.estimated_error += (1 - job.estimated_error) * sum(row["gold"] is None for row in batch) / job.n_items
        job.revision += 1
        job.supply += 1
    return job.n_items - first


def _prior(scheme: Scheme, prior: dict[str, float], field: str) -> list[tuple[int, float]]:
    total = sum(prior.values())
    if total > 1 + _ROUNDING or (total == 0 and len(prior) == len(scheme.classes)):
        raise InvalidInput(field, f"the probabilities add up to {total:.3g}")
    return [(scheme.number_of(name, field), probability) for name, probability in prior.items()]


def _require_new_ids(db: Connection, job: Job, ids: list[str], offset: int) -> None:
    uses = Counter(ids)
    uses.update(db.scalars(select(items.c.id).where(items.c.job == job.number, items.c.id.in_(ids))))
    if repeated := [item_id for item_id, count in uses.items() if count > 1]:
        position = offset + len(ids) - 1 - ids[::-1].index(repeated[0])
        raise InvalidInput(f"items.{position}.id", f"duplicate id: {name_some(repeated)}")
