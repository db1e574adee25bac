"""Spares this process work that changes no result. Servers that tests start as processes take none of these."""

import pickle
from hashlib import sha256
from uuid import uuid4

from fastapi import APIRouter, FastAPI
from sqlalchemy import event
from sqlalchemy.util import LRUCache

from crowdcode.service.infra import database
from crowdcode.service.infra.compute import Pool
from crowdcode.service.planning.plans import make_plan, plan_for_job
from tests.support.databases import THROWAWAY_FILE


class CompiledSql:
    """SQLAlchemy compiles each statement once for each engine, and every test has new engines. They share this."""

    def __init__(self):
        self.statements = LRUCache(5_000)

    def get(self, key):
        return self.statements.get(self.for_any_engine(*key))

    def __setitem__(self, key, compiled):
        self.statements[self.for_any_engine(*key)] = compiled

    @staticmethod
    def for_any_engine(dialect, *rest):
        return dialect.name, *rest


def lighten_engines(monkeypatch):
    make, compiled = database._engine, CompiledSql()

    def light_engine(url):
        engine = make(url)
        engine.update_execution_options(compiled_cache=compiled)
        if url.endswith(THROWAWAY_FILE):  # only a power cut could tell
            event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=OFF"))
        return engine

    monkeypatch.setattr(database, "_engine", light_engine)


def share_routes(monkeypatch):
    """FastAPI analyses every route for each app, and every test has a new app. A route holds nothing of its app."""
    include, included = FastAPI.include_router, {}

    def include_or_recall(app, router):
        if id(router) in included:
            app.routes.extend(included[id(router)])
        else:
            before = len(app.routes)
            include(app, router)
            included[id(router)] = app.routes[before:]

    monkeypatch.setattr(FastAPI, "include_router", include_or_recall)
    # At each start it would also search all routes for dependencies with the app's lifespan, of which there are none.
    monkeypatch.setattr(APIRouter, "_iter_dependency_roots", lambda _: (), raising=False)


def remember_plans(monkeypatch, folder):
    """A plan depends on nothing but its request, and hundreds of tests create the same few jobs. The test processes
    of one run share the folder."""
    run = Pool.run

    def run_or_recall(pool, function, *arguments, **options):
        if function not in (make_plan, plan_for_job):
            return run(pool, function, *arguments, **options)
        path = folder / f"plan-{sha256(pickle.dumps((function, arguments, options))).hexdigest()}"
        if not path.exists():
            draft = path.with_suffix(f".{uuid4()}")
            draft.write_bytes(pickle.dumps(run(pool, function, *arguments, **options)))
            draft.replace(path)
        return pickle.loads(path.read_bytes())

    monkeypatch.setattr(Pool, "run", run_or_recall)
