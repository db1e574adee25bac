import hashlib
import secrets
from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from crowdcode.core.errors import InvalidInput
from crowdcode.service.database import Database
from crowdcode.service.errors import NotFound
from crowdcode.service.jobs.job import Job
from crowdcode.service.jobs.store import lock_job
from crowdcode.service.keys.callers import Caller
from crowdcode.service.media.schemas import MediaType, Uploaded
from crowdcode.service.media.tables import media, media_examples
from crowdcode.service.sql import insert_into

PATH = "/media/"
_EXAMPLES = f"{PATH}examples/"


def store_media(
    database: Database, caller: Caller, job_id: str, content: bytes, media_type: MediaType, example: str | None
) -> Uploaded:
    """The same bytes get the same URL again, so an upload is safe to repeat."""
    if not content:
        raise InvalidInput("body", "the file is empty")
    digest = hashlib.sha256(media_type.encode() + content).hexdigest()
    with database.write() as db, lock_job(db, caller, job_id) as job:
        media_id = db.scalar(select(media.c.id).where(media.c.job == job.number, media.c.digest == digest))
        if media_id is None:
            media_id = secrets.token_hex(16)
            row = {"job": job.number, "digest": digest, "type": media_type, "size": len(content), "content": content}
            db.execute(media.insert().values(id=media_id, **row))
        if example is not None:
            named = insert_into(db, media_examples).values(job=job.number, name=example, media=media_id)
            db.execute(named.on_conflict_do_update(index_elements=["job", "name"], set_={"media": media_id}))
    return Uploaded(url=PATH + media_id, type=media_type, size=len(content))


def describe_media(db: Connection, media_id: str) -> tuple[str, int]:
    """Its type and size."""
    row = db.execute(select(media.c.type, media.c.size).where(media.c.id == media_id)).first()
    if row is None:
        raise NotFound("There is no such file.")
    return row.type, row.size


def read_media(db: Connection, media_id: str, span: range) -> bytes:
    part = func.substr(media.c.content, span.start + 1, len(span))
    return bytes(db.execute(select(part).where(media.c.id == media_id)).scalar_one())


def resolve_examples(db: Connection, job: Job, urls: Iterable[str]) -> list[str]:
    """Turn each `/media/examples/NAME` into the upload of that name, or leave it out if there is none yet."""
    resolved = []
    for url in urls:
        if not url.startswith(_EXAMPLES):
            resolved.append(url)
            continue
        named = (media_examples.c.job == job.number) & (media_examples.c.name == url.removeprefix(_EXAMPLES))
        if media_id := db.scalar(select(media_examples.c.media).where(named)):
            resolved.append(PATH + media_id)
    return resolved
