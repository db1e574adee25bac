import gc
import os
import random
import time

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from crowdcode.core.simulation import forecast
from crowdcode.service.engine.strategies import adaptive
from crowdcode.service.infra.outbound import Guard
from crowdcode.service.infra.settings import Settings
from crowdcode.service.quality.audits import certifying
from crowdcode.web.app import create_app
from tests.support.api import ADMIN_KEY, Api
from tests.support.browser import browser, new_page, playwright  # noqa: F401
from tests.support.chat import chat  # noqa: F401
from tests.support.choices import ask  # noqa: F401
from tests.support.databases import KINDS, PostgresqlDatabases, SqliteDatabases
from tests.support.postgres import Cluster, find_binaries
from tests.support.server import Server
from tests.support.shortcuts import lighten_engines, remember_plans, share_routes
from tests.support.simulated_time import SimulatedTime, seed_secrets
from tests.support.turkle import turkle  # noqa: F401

# No test fetches a model unless it names one.
os.environ |= {"CROWDCODE_TEXT_MODEL": "off", "CROWDCODE_PICTURE_MODEL": "off"}

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    """Or a tenth of the time goes to searching all that was imported for garbage."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CROWDCODE_TEST_EVERYTHING"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def shortcuts(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as monkeypatch:
        lighten_engines(monkeypatch)
        remember_plans(monkeypatch, own.parent if "PYTEST_XDIST_WORKER" in os.environ else own)
        share_routes(monkeypatch)
        monkeypatch.setattr(forecast, "_ANSWERS", 6_000)  # rougher forecasts, for a third of the time
        yield


@pytest.fixture(autouse=True)
def seeded_strategies(monkeypatch):
    """The strategies draw at random, and a test should meet the same draws on every run."""
    random.seed(0)
    monkeypatch.setattr(adaptive, "_rng", np.random.default_rng(0))
    monkeypatch.setattr(certifying, "_rng", np.random.default_rng(0))


@pytest.fixture(scope="session")
def sqlite_databases(tmp_path_factory):
    return SqliteDatabases(tmp_path_factory.mktemp("sqlite"))


@pytest.fixture(scope="session")
def postgresql_databases():
    if (binaries := find_binaries()) is None:
        pytest.skip("PostgreSQL is not installed")
    with Cluster(binaries) as cluster:
        yield PostgresqlDatabases(cluster)


@pytest.fixture(params=KINDS)
def database_url(request):
    """It has its tables if the test has an `app`, and is empty otherwise."""
    databases = request.getfixturevalue(f"{request.param}_databases")
    with databases.migrated() if "app" in request.fixturenames else databases.empty() as url:
        yield url


@pytest.fixture(params=KINDS)
def other_database_url(request):
    with request.getfixturevalue(f"{request.param}_databases").empty() as url:
        yield url


@pytest.fixture
def settings(database_url):
    return Settings(database_url=database_url, admin_key=ADMIN_KEY, compute_processes=0)


@pytest.fixture
def simulated_time(request, monkeypatch):
    if not request.node.get_closest_marker("real_time"):
        SimulatedTime().install(monkeypatch)
        seed_secrets(monkeypatch, request.node.nodeid)


@pytest.fixture
def app(settings, simulated_time):
    return create_app(settings)


@pytest.fixture
def api(app):
    """The service in this process, called with the admin key."""
    with TestClient(app) as client:
        yield Api(client)


@pytest.fixture
def service(app, api):
    return app.state.service


@pytest.fixture
def no_outbound_calls(monkeypatch):
    """Any URL is accepted with no look-up, and calling it fails before a socket is opened."""

    def refuse(*_):
        raise httpx.ConnectError("tests call nobody")

    monkeypatch.setattr(Guard, "check", lambda *_: None)
    monkeypatch.setattr(Guard, "addresses", refuse)


@pytest.fixture
def serve(database_url):
    """Starts `crowdcode serve` on the test's database, as often as it is called.

    A test of how the process itself starts, logs or stops passes `forked=False`.
    """
    servers = []

    def start(forked=True, **options):
        servers.append(Server(database_url, forked=forked, **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def pass_time(monkeypatch):
    def advance(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return advance
