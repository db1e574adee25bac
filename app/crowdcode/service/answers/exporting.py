"""The raw export: every answer, with all that a decoder needs to read it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache

from sqlalchemy import Connection, select

from crowdcode.core.questions import Question
from crowdcode.formats.answers.own import AnswerRow, write_answers
from crowdcode.service.answers.asked import WHICH_CLASS, asked_of, key_of
from crowdcode.service.answers.loading import QuestionNumbers, among, dense_prior
from crowdcode.service.answers.tables import answers
from crowdcode.service.batches import spans
from crowdcode.service.database import Database
from crowdcode.service.items.tables import items
from crowdcode.service.jobs.job import Job
from crowdcode.service.jobs.store import read_job
from crowdcode.service.keys.callers import Caller
from crowdcode.service.results.store import audited, overridden
from crowdcode.service.workers.tables import workers


def export_answers(database: Database, caller: Caller, job_id: str) -> Iterator[str]:
    """Refuses at once, if at all. Chunks of CSV follow, and no transaction stays open between them."""
    with database.read() as db:
        job = read_job(db, caller, job_id)

    def rows() -> Iterator[AnswerRow]:
        for numbers in spans(job.n_items):
            with database.read() as db:
                batch = _answer_rows(db, read_job(db, caller, job_id), numbers)
            yield from batch

    return write_answers(job.definition.scheme, rows())


def _answer_rows(db: Connection, job: Job, numbers: range) -> list[AnswerRow]:
    definition = job.definition
    questions = QuestionNumbers(job)

    @cache
    def described(key: str) -> tuple[Question | None, int | None]:
        if key == key_of(WHICH_CLASS):
            return None, None
        return definition.question(asked_of(key)), questions[key] if questions[key] < questions.n_standing else None

    by_worker = (workers.c.job == answers.c.job) & (workers.c.number == answers.c.worker)
    given = (
        select(answers.c.item, workers.c.name, workers.c.discarded)
        .add_columns(answers.c.question, answers.c.value, answers.c.seconds, answers.c.answered_at)
        .join_from(answers, workers, by_worker)
        .where(answers.c.job == job.number, among(answers.c.item, numbers))
    )
    known = select(items.c.number, items.c.id, items.c.gold, items.c.prior).where(items.c.job == job.number)
    known_items = db.execute(known.where(among(items.c.number, numbers)).order_by(items.c.number)).all()
    ids = {item.number: item.id for item in known_items}
    by_item = defaultdict(list)
    for item, worker, discarded, key, value, seconds, answered_at in db.execute(given).all():
        (question, standing), when = described(key), datetime.fromtimestamp(answered_at, UTC)
        by_item[item].append(AnswerRow(ids[item], worker, question, value, standing, seconds, when, discarded))
    rows = []
    by_manager = audited(db, job, numbers) | overridden(db, job, numbers)
    for number, item_id, gold, prior in known_items:
        first, *rest = by_item[number] or [AnswerRow(item_id)]
        chances = prior and dense_prior(prior, definition.n_classes).tolist()
        rows += [first._replace(gold=gold, override=by_manager.get(number), prior=chances), *rest]
    return rows
