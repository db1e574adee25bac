"""Has the requests about one job wait for each other, at no cost, before they can take all of the server's threads."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from weakref import WeakValueDictionary

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection

from crowdcode.service.channels.links.store import job_of_token
from crowdcode.service.engine.assignments import job_of_assignment
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.shares import served_job

REQUEST_THREADS = 200
_PER_LANE = 24
_REMEMBERED = 50_000

_JOB_FINDERS: dict[str, Callable[[Connection, str], str | None]] = {
    "token": job_of_token,
    "assignment_id": job_of_assignment,
}
"""By the name of a path's parameter."""


class Lanes:
    """Each route has its own lane in each job, so that requests which wait for a refit hold up no answers."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lanes = WeakValueDictionary[tuple[str, object], asyncio.Semaphore]()
        self._jobs: dict[str, str] = {}

    async def lane_of(self, request: Request) -> AbstractAsyncContextManager[None]:
        if (job_id := await self._job_of(request.path_params)) is None:
            return nullcontext()
        served_job.set(job_id)
        return self._lanes.setdefault((job_id, request.scope["endpoint"]), asyncio.Semaphore(_PER_LANE))

    def remember(self, key: str, job_id: str) -> None:
        """An assignment's id or a link's token, which never moves to another job."""
        if len(self._jobs) >= _REMEMBERED:
            self._jobs.clear()
        self._jobs[key] = job_id

    async def _job_of(self, parameters: dict[str, str]) -> str | None:
        for name, find in _JOB_FINDERS.items():
            if (key := parameters.get(name)) and "\0" not in key:
                if key not in self._jobs and (job_id := await run_in_threadpool(self._find, find, key)):
                    self.remember(key, job_id)
                return self._jobs.get(key)
        return parameters.get("job_id")

    def _find(self, find: Callable[[Connection, str], str | None], key: str) -> str | None:
        with self._database.read() as db:
            return find(db, key)


async def keep_to_lane(request: Request) -> AsyncIterator[None]:
    """A dependency of every route."""
    lanes: Lanes = request.app.state.lanes
    async with await lanes.lane_of(request):
        yield
