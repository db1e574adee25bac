"""Assembles the web application."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio.to_thread import current_default_thread_limiter
from fastapi import Depends, FastAPI

from crowdcode.service.api.lanes import REQUEST_THREADS, Lanes, keep_to_lane
from crowdcode.service.api.middleware.bodies import BodyLimits
from crowdcode.service.api.middleware.gate import Gate
from crowdcode.service.api.middleware.observer import Observer
from crowdcode.service.api.openapi import DESCRIPTION, FIRST_TOPICS, describe_problems, operation_id
from crowdcode.service.api.problems import install_handlers
from crowdcode.service.api.routes import ROUTERS
from crowdcode.service.channels.registry import CHANNELS
from crowdcode.service.engine.rebuilding import discard_outdated_state
from crowdcode.service.infra.chores.runner import Runner
from crowdcode.service.infra.context import Service
from crowdcode.service.infra.settings import Settings, read_settings
from crowdcode.service.webhooks import chores as webhook_chores
from crowdcode.service.workflows import refit_chore
from crowdcode.service.workflows.arrivals import leftovers
from crowdcode.service.workflows.machines import embedding
from crowdcode.web.dashboard import routes as dashboard
from crowdcode.web.dashboard.routing import answer_browsers_with_pages
from crowdcode.web.hits import routes as hits
from crowdcode.web.worker import routes as worker
from crowdcode.web.worker.frames import OpenToFrames

# A request lets go of the interpreter at each statement. Beside an import or an export it waits this long to get it
# back, and Python's own 5 ms would add up to most of a second.
_SWITCH_SECONDS = 0.0002


def create_app(settings: Settings | None = None) -> FastAPI:
    """The database must have been migrated."""
    service = Service(settings or read_settings())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = REQUEST_THREADS
        discard_outdated_state(service.database)
        service.planners.small.warm_up("crowdcode.service.planning.plans")
        service.fitters.small.warm_up("crowdcode.service.workflows.refit")
        channel_chores = [chore for channel in CHANNELS for chore in channel.chores]
        with Runner(
            service,
            [*refit_chore.CHORES, *leftovers.CHORES, *embedding.CHORES, *channel_chores, *webhook_chores.CHORES],
        ):
            yield
        service.close()

    app = FastAPI(
        title="crowdcode",
        version=version("crowdcode"),
        description=DESCRIPTION,
        openapi_tags=FIRST_TOPICS,
        lifespan=lifespan,
        dependencies=[Depends(keep_to_lane)],
        generate_unique_id_function=operation_id,
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    app.state.lanes = Lanes(service.database)
    install_handlers(app)
    answer_browsers_with_pages(app)
    describe_problems(app)
    app.add_middleware(BodyLimits)
    app.add_middleware(Gate, service=service)
    app.add_middleware(OpenToFrames)
    app.add_middleware(Observer)
    for router in (*ROUTERS, dashboard.router, hits.router, worker.router):
        app.include_router(router)
    return app


def create_server_app() -> FastAPI:
    """For a process that does nothing else."""
    app = create_app()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # or every full collection walks all that was imported, and stalls requests for tens of milliseconds
    return app
