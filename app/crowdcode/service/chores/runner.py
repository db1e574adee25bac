"""Runs chores. A claim in the database gives each piece of work to one process, until that stops renewing it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Self

from sqlalchemy import ColumnElement, Connection, delete, select, update
from sqlalchemy.exc import SQLAlchemyError

from crowdcode.service.chores.tables import claims
from crowdcode.service.context import Service
from crowdcode.service.ids import new_id
from crowdcode.service.sql import insert_into

log = logging.getLogger(__name__)

CLAIM_SECONDS = 6.0
RETRY_SECONDS = 5.0
_AT_ONCE = 4
_STOP_SECONDS = 5.0


@dataclass(frozen=True)
class Chore:
    name: str
    poll_seconds: float
    due: Callable[[Connection], Sequence[str]]
    """The subjects (job ids, say) that need this chore now."""
    run: Callable[[Service, str], None]
    """Must be safe to repeat, since its process can die at any point."""


class Runner:
    def __init__(self, service: Service, chores: Sequence[Chore]) -> None:
        self._service = service
        self._holder = new_id("process")
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._watch, args=[chore], daemon=True) for chore in chores]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _watch(self, chore: Chore) -> None:
        executor = ThreadPoolExecutor(_AT_ONCE, chore.name)
        running: dict[str, Future[None]] = {}
        renewed_at = time.monotonic()
        while not self._stopping.wait(min(chore.poll_seconds, CLAIM_SECONDS / 3)):
            running = {subject: future for subject, future in running.items() if not future.done()}
            try:
                if running and time.monotonic() - renewed_at > CLAIM_SECONDS / 3:
                    self._renew(chore, list(running))
                    renewed_at = time.monotonic()
                for subject in self._unclaimed(chore):
                    if len(running) < _AT_ONCE and subject not in running and self._claim(chore, subject):
                        running[subject] = executor.submit(self._run, chore, subject)
            except SQLAlchemyError as error:
                log.warning("%s waits for the database: %s", chore.name, type(error).__name__)
                self._stopping.wait(1)
            except Exception:
                log.exception("%s could not look for work", chore.name)
                self._stopping.wait(RETRY_SECONDS)
        wait(running.values(), _STOP_SECONDS)
        executor.shutdown(wait=False)

    def _unclaimed(self, chore: Chore) -> list[str]:
        with self._service.database.read() as db:
            if not (due := chore.due(db)):
                return []
            held = (claims.c.chore == chore.name) & (claims.c.held_until > time.time())
            taken = set(db.scalars(select(claims.c.subject).where(held)))
        return [subject for subject in due if subject not in taken]

    def _claim(self, chore: Chore, subject: str) -> bool:
        now = time.time()
        mine = {"holder": self._holder, "claimed_at": now, "held_until": now + CLAIM_SECONDS, "error": None}
        with self._service.database.write() as db:
            claim = insert_into(db, claims).values(chore=chore.name, subject=subject, **mine)
            takeover = claim.on_conflict_do_update(
                index_elements=claims.primary_key, set_=mine, where=claims.c.held_until <= now
            )
            return db.scalar(takeover.returning(claims.c.holder)) is not None

    def _renew(self, chore: Chore, subjects: list[str]) -> None:
        with self._service.database.write() as db:
            db.execute(update(claims).where(self._held(chore, subjects)).values(held_until=time.time() + CLAIM_SECONDS))

    def _run(self, chore: Chore, subject: str) -> None:
        held = self._held(chore, [subject])
        try:
            chore.run(self._service, subject)
        except Exception as error:
            log.exception("%s failed for %s", chore.name, subject)
            failure = {"held_until": time.time() + RETRY_SECONDS, "error": type(error).__name__}
            with self._service.database.write() as db:
                db.execute(update(claims).where(held).values(failure))
        else:
            with self._service.database.write() as db:
                db.execute(delete(claims).where(held))

    def _held(self, chore: Chore, subjects: list[str]) -> ColumnElement[bool]:
        return (claims.c.chore == chore.name) & claims.c.subject.in_(subjects) & (claims.c.holder == self._holder)
