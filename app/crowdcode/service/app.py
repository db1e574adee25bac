"""Assembles the web application."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI

from crowdcode.service.chores.runner import Runner
from crowdcode.service.context import Service
from crowdcode.service.features import modules_named
from crowdcode.service.middleware.bodies import BodyLimits
from crowdcode.service.middleware.gate import Gate
from crowdcode.service.middleware.observer import Observer
from crowdcode.service.openapi import DESCRIPTION, describe_problems, operation_id
from crowdcode.service.problems import install_handlers
from crowdcode.service.settings import Settings, read_settings

# Requests that wait for a plan or a refit each hold a thread, and must leave plenty for workers.
_REQUEST_THREADS = 200


def create_app(settings: Settings | None = None) -> FastAPI:
    """The database must have been migrated."""
    service = Service(settings or read_settings())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = _REQUEST_THREADS
        service.planners.warm_up("crowdcode.service.plans.use_cases")
        service.fitters.warm_up("crowdcode.service.fits.refit")
        with Runner(service, [chore for module in modules_named("chores") for chore in module.CHORES]):
            yield
        service.close()

    app = FastAPI(
        title="crowdcode",
        version=version("crowdcode"),
        description=DESCRIPTION,
        lifespan=lifespan,
        generate_unique_id_function=operation_id,
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    install_handlers(app)
    describe_problems(app)
    app.add_middleware(BodyLimits)
    app.add_middleware(Gate, service=service)
    app.add_middleware(Observer)
    for module in modules_named("routes"):
        app.include_router(module.router)
    return app


def create_server_app() -> FastAPI:
    """For a process that does nothing else."""
    app = create_app()
    gc.freeze()  # or every full collection walks all that was imported, and stalls requests for tens of milliseconds
    return app
