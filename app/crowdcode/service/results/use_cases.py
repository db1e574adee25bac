from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache

from sqlalchemy import Connection, select

from crowdcode.core.decoding import DecoderName, decode
from crowdcode.formats.labels import LabelRow, label_rows
from crowdcode.service.answers.loading import among, load_answers
from crowdcode.service.batches import spans
from crowdcode.service.context import Service
from crowdcode.service.database import Database
from crowdcode.service.errors import Unavailable
from crowdcode.service.fits.store import latest_model
from crowdcode.service.fits.waiting import fitted_job
from crowdcode.service.items.tables import item_states
from crowdcode.service.jobs.job import Job
from crowdcode.service.jobs.store import read_job
from crowdcode.service.keys.callers import ADMIN, Caller
from crowdcode.service.paging import numbers_on_page
from crowdcode.service.results.schemas import Result, ResultPage

# Up to this size a refit is quicker than the reader would notice, so even a running job gets one first.
_QUICKLY_FITTED_ANSWERS = 50_000
_FINAL_FIT_SECONDS = 120


def results_page(
    service: Service, caller: Caller, job_id: str, decoder: DecoderName, cursor: int, limit: int
) -> ResultPage:
    job = _ready_job(service.database, caller, job_id, decoder)
    numbers, next_cursor = numbers_on_page(cursor, limit, job.n_items)
    rows = _decode(service, job, decoder, numbers)
    return ResultPage(results=[Result(**row._asdict()) for row in rows], next_cursor=next_cursor)


def all_results(service: Service, caller: Caller, job_id: str, decoder: DecoderName) -> Iterator[LabelRow]:
    """Refuses at once, if at all. The rows are then decoded a batch at a time."""
    job = _ready_job(service.database, caller, job_id, decoder)
    return (row for numbers in spans(job.n_items) for row in _decode(service, job, decoder, numbers))


def label_items(db: Connection, job: Job, numbers: Sequence[int], decoder: DecoderName = "iterative") -> list[LabelRow]:
    """Labels from all the answers that these items have now, under the latest fit of the workers."""
    answers = load_answers(db, job, numbers)
    labels = latest_model(db, job).label(answers) if decoder == "iterative" else decode(answers, decoder)
    return _with_status(db, job, numbers, list(label_rows(answers, labels)))


def _ready_job(database: Database, caller: Caller, job_id: str, decoder: DecoderName) -> Job:
    def deserves_refit(job: Job) -> bool:
        return decoder == "iterative" and (job.status != "open" or job.n_answers <= _QUICKLY_FITTED_ANSWERS)

    job = fitted_job(database, caller, job_id, when=deserves_refit, seconds=_FINAL_FIT_SECONDS)
    if decoder == "iterative" and job.n_answers and not job.fitted_answers and job.status != "open":
        raise Unavailable("The job's first fit is still running. Try again shortly.")
    return job


def _decode(service: Service, job: Job, decoder: DecoderName, numbers: range) -> list[LabelRow]:
    if decoder == "kos":
        rows = service.fitters.run(_kos_rows, service.database.url, job.id, job.revision, numbers)
        with service.database.read() as db:
            return _with_status(db, job, numbers, rows)
    with service.database.read() as db:
        return label_items(db, read_job(db, ADMIN, job.id), numbers, decoder)


def _kos_rows(database_url: str, job_id: str, revision: int, numbers: range) -> list[LabelRow]:
    return _decode_whole_job(database_url, job_id, revision)[numbers.start : numbers.stop]


@lru_cache(maxsize=1)
def _decode_whole_job(database_url: str, job_id: str, _revision: int) -> list[LabelRow]:
    """Message passing needs every answer, so its result is kept for the pages that follow."""
    with closing(Database(database_url)) as database, database.read() as db:
        answers = load_answers(db, read_job(db, ADMIN, job_id))
    return list(label_rows(answers, decode(answers, "kos")))


def _with_status(db: Connection, job: Job, numbers: Sequence[int], rows: list[LabelRow]) -> list[LabelRow]:
    chosen = (item_states.c.job == job.number) & among(item_states.c.item, numbers)
    statuses = db.scalars(select(item_states.c.status).where(chosen).order_by(item_states.c.item))
    running = job.status in ("open", "paused")
    return [
        row._replace(status=status)
        if row.status == "labelled" and (status == "unresolved" or (status == "open" and running))
        else row
        for row, status in zip(rows, statuses, strict=True)
    ]
