import pytest
from fastapi.testclient import TestClient

from tests.support.api import ADMIN_KEY
from tests.web.dashboard.browsing import Visitor


@pytest.fixture
def visitor(app, api):
    """Makes someone with cookies of her own, signed in if she is given a key."""

    def arrive(key=None, **options):
        person = Visitor(TestClient(app, **options))
        if key:
            person.sign_in(key)
        return person

    return arrive


@pytest.fixture
def admin(visitor):
    return visitor(ADMIN_KEY)


@pytest.fixture
def finished_job(api):
    job = api.create_job(8, answers_per_item=6)
    api.work(job)
    return api.show(job)
