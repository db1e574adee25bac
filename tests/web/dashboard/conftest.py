from types import SimpleNamespace

import httpx
import pytest
from fastapi.testclient import TestClient

from crowdcode.cli.local_service import local_service
from tests.support.api import ADMIN_KEY, Api
from tests.web.dashboard.browsing import Visitor


@pytest.fixture
def visitor(app, api):
    """Makes someone with cookies of her own, signed in if she is given a key."""

    def arrive(key=None, **options):
        person = Visitor(TestClient(app, **options))
        person.client.portal = api.client.portal  # or each request would start an event loop and threads of its own
        if key:
            person.sign_in(key)
        return person

    return arrive


@pytest.fixture
def server():
    """An empty service for a browser. It runs in this process, which spares each test the start of another."""
    with local_service() as local, httpx.Client(base_url=local.url, trust_env=False, timeout=60) as client:
        yield SimpleNamespace(url=local.url, key=local.key, api=Api(client, local.key))


@pytest.fixture
def admin(visitor):
    return visitor(ADMIN_KEY)


@pytest.fixture
def finished_job(api):
    job = api.create_job(8, answers_per_item=6)
    api.work(job)
    return api.show(job)
