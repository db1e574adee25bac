"""Loads a job's answers as the arrays that decoders read."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from crowdcode.core.answers import DIRECT, Answers
from crowdcode.core.arrays import Floats
from crowdcode.core.questions import Asked
from crowdcode.service.answers.asked import WHICH_CLASS, asked_of, key_of
from crowdcode.service.answers.tables import answers
from crowdcode.service.batches import spans
from crowdcode.service.items.tables import items
from crowdcode.service.jobs.definition import Definition
from crowdcode.service.jobs.job import Job
from crowdcode.service.workers.tables import workers


class QuestionNumbers(dict[str, int]):
    """Numbers questions by their keys: the job's standing ones first, then composed ones as they turn up."""

    def __init__(self, definition: Definition) -> None:
        super().__init__({key_of(WHICH_CLASS): DIRECT})
        self.yes_sets = [question.yes for question in definition.scheme.questions]
        composed_columns: list[Asked] = [asked for asked in definition.code if not isinstance(asked, int)]
        for asked in composed_columns:
            self[key_of(asked)]
        self.n_standing = len(self.yes_sets)

    def __missing__(self, key: str) -> int:
        asked = asked_of(key)
        if isinstance(asked, int):
            self[key] = asked
        else:
            self[key] = len(self.yes_sets)
            self.yes_sets.append(asked)
        return self[key]


def load_answers(db: Connection, job: Job, numbers: Sequence[int] | None = None) -> Answers:
    """The answers about the items with these ascending numbers, which are renumbered from 0. By default, all."""
    batches: list[Sequence[int]] = [*spans(job.n_items, 20_000)] if numbers is None else [numbers]
    questions = QuestionNumbers(job.definition)
    discarded = select(workers.c.number).where(workers.c.job == job.number, workers.c.discarded)
    counted = select(answers.c.item, answers.c.worker, answers.c.question, answers.c.value).where(
        answers.c.job == job.number, answers.c.worker.not_in(discarded)
    )
    known = select(items.c.id, items.c.gold, items.c.prior).where(items.c.job == job.number).order_by(items.c.number)
    blocks = [np.empty((4, 0), np.int32)]
    item_ids: list[str] = []
    gold: dict[int, int] = {}
    priors: dict[int, Floats] = {}
    for batch in batches:
        if rows := db.execute(counted.where(among(answers.c.item, batch))).all():
            item, worker, key, value = zip(*rows, strict=True)
            place = np.searchsorted(batch, item) + len(item_ids)
            blocks.append(np.array([place, worker, [questions[k] for k in key], value], np.int32))
        for item_id, gold_class, prior in db.execute(known.where(among(items.c.number, batch))):
            if gold_class is not None:
                gold[len(item_ids)] = gold_class
            if prior is not None:
                priors[len(item_ids)] = dense_prior(prior, job.definition.n_classes)
            item_ids.append(item_id)
    scheme = job.definition.scheme
    item_column, worker_column, question_column, value_column = np.concatenate(blocks, axis=1)
    return Answers(
        item=item_column,
        worker=worker_column,
        question=question_column,
        value=value_column,
        item_ids=item_ids,
        n_workers=job.n_workers,
        classes=scheme.classes,
        yes_sets=questions.yes_sets,
        n_standing=questions.n_standing,
        gold=gold,
        priors=priors,
        shares=None if scheme.shares is None else np.array(scheme.shares),
    )


def among(column: ColumnElement[int], numbers: Sequence[int]) -> ColumnElement[bool]:
    return column.between(numbers.start, numbers.stop - 1) if isinstance(numbers, range) else column.in_(numbers)


def dense_prior(stored: Sequence[tuple[int, float]], n_classes: int) -> Floats:
    """The classes that the manager left out share what remains."""
    named, probabilities = zip(*stored, strict=True)
    prior = np.full(n_classes, max(0.0, 1 - sum(probabilities)) / max(1, n_classes - len(named)))
    prior[list(named)] = probabilities
    prior /= prior.sum()
    return prior
