"""What a manager does with a job's links."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, func, select, true, update

from crowdcode.backends.external import PRESETS
from crowdcode.core.errors import InvalidInput
from crowdcode.service.catalog.jobs.store import read_job, require_not_cancelled
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.catalog.workers.visits import VISIT_STATE, visits
from crowdcode.service.channels.links.schemas import LinkCreate, LinkList, LinkReply, VisitPage, VisitReply, VisitState
from crowdcode.service.channels.links.store import Link, insert_link, link_at, new_token, own_link, read_link
from crowdcode.service.channels.links.tables import links
from crowdcode.service.channels.links.visits import release_link
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.keys.callers import Caller

MAX_LINKS_PER_JOB = 10_000


def create_link(database: Database, caller: Caller, job_id: str, body: LinkCreate, public_url: str) -> LinkReply:
    with database.write() as db, lock_job(db, caller, job_id) as job:
        require_not_cancelled(job)
        own_link(db, job)
        if db.execute(select(func.count()).where(links.c.job == job.number)).scalar_one() >= MAX_LINKS_PER_JOB:
            raise InvalidInput("links", f"a job has at most {MAX_LINKS_PER_JOB:,}")
        return _describe(db, [insert_link(db, job, body, new_token())], public_url)[0]


def list_links(database: Database, caller: Caller, job_id: str, public_url: str) -> LinkList:
    with database.read() as db:
        job = read_job(db, caller, job_id)
    link_at(database, job.worker_token)
    with database.read() as db:
        rows = db.execute(select(links).where(links.c.job == job.number).order_by(links.c.number)).mappings()
        return LinkList(links=_describe(db, [Link(**row) for row in rows], public_url))


def show_link(database: Database, caller: Caller, job_id: str, link_id: str, public_url: str) -> LinkReply:
    with database.read() as db:
        return _describe(db, [read_link(db, read_job(db, caller, job_id), link_id)], public_url)[0]


def revoke_link(database: Database, caller: Caller, job_id: str, link_id: str, public_url: str) -> LinkReply:
    """Its visitors get no more tasks, but what they have answered is still taken. The job's own link is replaced."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        link = read_link(db, job, link_id)
        if link.revoked_at is None:
            db.execute(update(links).where(links.c.number == link.number).values(revoked_at=time.time()))
            release_link(db, job, link)
        if link.token == job.worker_token:
            job.worker_token = new_token()
    return show_link(database, caller, job_id, link_id, public_url)


def list_visits(
    database: Database, caller: Caller, job_id: str, cursor: int, limit: int, state: VisitState | None = None
) -> VisitPage:
    """With a `state`, only those in it that have answers."""
    chosen = VISIT_STATE.in_([state]) & (visits.c.n_answers > 0) if state else true()
    with database.read() as db:
        rows = db.execute(
            select(visits, VISIT_STATE, links.c.id.label("link_id"), workers.c.name)
            .join_from(visits, links, links.c.number == visits.c.link)
            .join(workers, (workers.c.job == visits.c.job) & (workers.c.number == visits.c.worker))
            .where(visits.c.job == read_job(db, caller, job_id).number, visits.c.number >= cursor, chosen)
            .order_by(visits.c.number)
            .limit(limit + 1)
        ).all()
    return VisitPage(
        visits=[
            VisitReply(**row._asdict() | {"link": row.link_id, "worker": row.name, "answers": row.n_answers})
            for row in rows[:limit]
        ],
        next_cursor=rows[limit].number if len(rows) > limit else None,
    )


def _describe(db: Connection, chosen: Sequence[Link], public_url: str) -> list[LinkReply]:
    totals = (
        select(visits.c.link, func.count(), func.sum(visits.c.n_answers))
        .where(visits.c.link.in_([link.number for link in chosen]))
        .group_by(visits.c.link)
    )
    use = {link: {"visits": n_visits, "answers": n_answers} for link, n_visits, n_answers in db.execute(totals)}
    replies = []
    for link in chosen:
        preset = PRESETS["open" if link.platform == "any" else link.platform]
        url = f"{public_url}/work/{link.token}"
        fields = {
            **vars(link),
            **use.get(link.number, {"visits": 0, "answers": 0}),
            "url": url,
            "entry_url": url + preset.entry_query,
            "answers_per_visit": link.answers_per_visit or preset.answers_per_visit,
        }
        replies.append(LinkReply.model_validate(fields))
    return replies
