"""Loads a job's answers as the arrays that decoders read."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import (
    ColumnClause,
    ColumnElement,
    Connection,
    Row,
    Select,
    Text,
    bindparam,
    cast,
    func,
    literal_column,
    select,
)

from crowdcode.core.adaptive.menus import can_tell_strays
from crowdcode.core.adaptive.ruts import UNDATED
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Floats, Ints
from crowdcode.core.priors import Priors, record_of
from crowdcode.core.questions import WHICH_CLASS
from crowdcode.core.timing import Timing, n_named
from crowdcode.service.catalog.items.tables import broken_items, items, overrides
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.machines.predictions import record_today
from crowdcode.service.catalog.machines.tables import learned_priors
from crowdcode.service.engine.store.asked import EDITION_MARK, asked_of, key_of
from crowdcode.service.engine.store.editions import AnswerReader, LookAlikes, Statements, by_edition, reopened_items
from crowdcode.service.engine.store.practice import lesson_items
from crowdcode.service.engine.store.tables import answers
from crowdcode.service.engine.store.tasks import NOT_DISCARDED
from crowdcode.service.infra.batches import spans
from crowdcode.service.infra.job_cache import JobCache
from crowdcode.service.infra.prepared import execute, scalar
from crowdcode.service.infra.sql import one_of

_ITEMS_PER_QUERY = 10_000
_TIMED_ANSWERS = 20_000

_strays = JobCache[bool](256)


class Items(NamedTuple):
    answers: Answers
    set_aside: list[int]
    """The rows that the crowd need not label, since the manager has, or they are lessons, or cannot be shown."""

    awaited: list[int]
    """The rows that were reopened for an added class, and need another answer."""

    editions: Ints
    """Under which each answer was given."""

    look_alikes: LookAlikes
    turns: Ints | None = None
    """In which each answer was given: the number of its assignment."""


def load_answers(db: Connection, job: Job, numbers: Sequence[int] | None = None) -> Answers:
    return load_items(db, job, numbers).answers


def load_items(
    db: Connection, job: Job, numbers: Sequence[int] | None = None, *, in_full: bool = False, to_ask: bool = False
) -> Items:
    """Those that have these ascending numbers, or all, renumbered from 0. Only `in_full` do they come with the
    discarded answers, and with the turns."""
    reader, n_cells = AnswerReader(job.definition), 4 + in_full
    blocks = [np.empty((n_cells, 0), np.int32)]
    for batch in spans(job.counts.next_item, _ITEMS_PER_QUERY) if numbers is None else [numbers]:
        if listed := scalar(db, _counted(isinstance(batch, range), in_full), _bound(job, batch)):
            blocks.append(_block(listed.split(" "), reader, n_cells))
    numbers = job.item_span if numbers is None else numbers
    look_alikes, table = _look_alikes(db, job, numbers), np.concatenate(blocks, axis=1)
    statements = reader.statements(table, look_alikes, to_ask=to_ask)
    return _items(db, job, numbers, statements, look_alikes, table[4] if in_full else None)


def restate(db: Connection, job: Job, rows: Sequence[Row[*tuple[Any, ...]]]) -> Statements:
    """Rows of `answers` as statements about today's classes, in the same order."""
    reader, cells = AnswerReader(job.definition), list[object]()
    for row in rows:
        named = (key_of(WHICH_CLASS, row.edition), row.named_class)
        cells += (row.item, row.worker, *((row.question, row.value) if row.named_class is None else named))
    found = reader.statements(_block(cells, reader), _look_alikes(db, job, sorted({row.item for row in rows})))
    return found._replace(table=found.table[:, found.table[-1].argsort()])


def load_timing(db: Connection, job: Job) -> Timing:
    timed = (answers.c.job == job.number) & (answers.c.seconds > 0) & answers.c.named_class.is_(None)
    rows = db.execute(select(answers.c.question, answers.c.seconds).where(timed).limit(_TIMED_ANSWERS)).all()
    named = [n_named(asked_of(question), job.definition.n_classes) for question, _ in rows]
    return Timing.learn(np.array(named, dtype=int), np.array([seconds for _, seconds in rows], dtype=float))


def has_strays(job: Job) -> bool:
    """Whether its answers have a last class for the items that fit none."""
    return job.strategy == "adaptive" and _strays.get(
        job.id, job.definition_version, lambda: can_tell_strays(job.definition.scheme)
    )


def dense_prior(stored: Sequence[tuple[int, float]], n_classes: int) -> Floats:
    """The classes that the manager left out share what remains."""
    named, probabilities = zip(*stored, strict=True)
    prior = np.full(n_classes, max(0.0, 1 - sum(probabilities)) / max(1, n_classes - len(named)))
    prior[list(named)] = probabilities
    prior /= prior.sum()
    return prior


def _block(cells: list[Any], reader: AnswerReader, n_cells: int = 4) -> Ints:
    """From the item, worker, question key, value and perhaps turn of one answer after another."""
    cells[2::n_cells] = map(reader.__getitem__, cells[2::n_cells])
    return np.fromiter(map(int, cells), np.int32, len(cells)).reshape(-1, n_cells).T


def _items(
    db: Connection,
    job: Job,
    numbers: Sequence[int],
    statements: Statements,
    look_alikes: LookAlikes,
    turns: Ints | None,
) -> Items:
    item_ids, gold, priors, checks, set_aside = [], {}, {}, {}, []
    known = execute(db, _known(isinstance(numbers, range)), _bound(job, numbers))
    unasked = broken_among(db, job, numbers) | lesson_items(db, job)
    for row, (number, item_id, gold_class, prior, edition, override, learned, learned_in, answers_wanted) in enumerate(
        known
    ):
        item_ids.append(item_id)
        if override is not None or number in unasked:
            set_aside.append(row)
        if gold_class is not None:
            gold[row] = gold_class
        if learned:
            priors[row] = record_today(job, learned, learned_in)
        elif prior:
            priors[row] = record_of(job.definition.chances_today(prior, edition))
        if answers_wanted:
            checks[row] = answers_wanted
    present, (table, questions, awaited) = np.array([row[0] for row in known], np.int32), statements
    if job.counts.n_items < job.counts.next_item:  # a removed item leaves its answers behind
        table = table[:, np.isin(table[0], present)]
    item, worker, question, value, editions, positions = table
    loaded = Answers(
        item=np.asarray(np.searchsorted(present, item), np.int32),
        worker=worker,
        question=question,
        value=value,
        item_ids=item_ids,
        n_workers=job.counts.n_workers,
        classes=job.definition.scheme.classes,
        options=tuple(questions.options),
        n_standing=questions.n_standing,
        gold=gold,
        priors=Priors.from_bytes(priors, priors.values(), job.definition.n_classes),
        checks=checks,
        min_answers=job.settings.min_answers,
        shares=job.definition.shares,
    )
    rows = np.flatnonzero(np.isin(present, awaited)).tolist() if awaited else []
    loaded = loaded.with_strays() if has_strays(job) else loaded
    return Items(loaded, set_aside, rows, editions, look_alikes, None if turns is None else turns[positions])


def _look_alikes(db: Connection, job: Job, numbers: Sequence[int]) -> LookAlikes:
    if not job.definition.additions:
        return {}
    chosen = _chosen(reopened_items.c.job, reopened_items.c.item, isinstance(numbers, range))
    stored = select(*reopened_items.c["item", "edition", "look_alike"]).where(chosen)
    return by_edition(db.execute(stored, _bound(job, numbers)))


def broken_among(db: Connection, job: Job, numbers: Sequence[int]) -> set[int]:
    if not job.counts.n_broken_items:
        return set()
    chosen = _chosen(broken_items.c.job, broken_items.c.item, isinstance(numbers, range))
    return set(db.scalars(select(broken_items.c.item).where(chosen), _bound(job, numbers)))


def _bound(job: Job, numbers: Sequence[int]) -> dict[str, object]:
    if isinstance(numbers, range):
        return {"job": job.number, "first": numbers.start, "last": numbers.stop - 1}
    return {"job": job.number, "items": list(numbers)}


def _chosen(job: ColumnElement[int], column: ColumnClause[int], is_range: bool) -> ColumnElement[bool]:
    if is_range:
        return (job == bindparam("job")) & column.between(bindparam("first"), bindparam("last"))
    return one_of(column, "items")


@cache
def _counted(is_range: bool, in_full: bool) -> Select[*tuple[Any, ...]]:
    """All the cells come as one text, which is several times quicker to take in than a row for each answer."""
    item, worker, value, named = (cast(column, Text) for column in answers.c["item", "worker", "value", "named_class"])
    whole_list = cast(answers.c.edition, Text) + EDITION_MARK
    reply = func.coalesce(whole_list + " " + named, answers.c.question + " " + value, type_=Text)
    space: Any = literal_column("' '")  # a plain string would be written into the statement anew on each run
    cells = item + " " + worker + " " + reply
    if in_full:  # the remainder keeps the number within 32 bits
        cells += " " + cast(func.coalesce(answers.c.assignment % (2**31 - 1), UNDATED), Text)
    return select(func.aggregate_strings(cells, space)).where(
        _chosen(answers.c.job, answers.c.item, is_range), *([] if in_full else [NOT_DISCARDED])
    )


@cache
def _known(is_range: bool) -> Select[*tuple[Any, ...]]:
    return (
        select(items.c.number, items.c.id, items.c.gold, items.c.prior, items.c.edition, overrides.c.label)
        .add_columns(*learned_priors.c["record", "edition", "answers_wanted"])
        .outerjoin_from(items, overrides, (overrides.c.job == items.c.job) & (overrides.c.item == items.c.number))
        .outerjoin(learned_priors, (learned_priors.c.job == items.c.job) & (learned_priors.c.item == items.c.number))
        .where(_chosen(items.c.job, items.c.number, is_range))
        .order_by(items.c.number)
    )
