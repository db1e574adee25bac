import threading

import pytest

from crowdcode.service.chores import runner
from crowdcode.service.chores.runner import Chore, Runner
from tests.support.server import wait_until


@pytest.fixture(autouse=True)
def short_claims(monkeypatch):
    monkeypatch.setattr(runner, "CLAIM_SECONDS", 1.2)
    monkeypatch.setattr(runner, "RETRY_SECONDS", 0.1)


class Errand:
    """Due until a run of it has ended well."""

    def __init__(self):
        self.starts = 0
        self.may_end = threading.Event()
        self.failures = []
        self.done = False
        self.chore = Chore("errand", 0.01, lambda db: [] if self.done else ["subject"], self.run)

    def run(self, service, subject):
        self.starts += 1
        if self.failures:
            raise self.failures.pop()
        self.done = self.may_end.wait(60)


def test_work_that_outlasts_a_claim_is_still_done_by_one_runner_only(service):
    errand = Errand()
    with Runner(service, [errand.chore]), Runner(service, [errand.chore]), Runner(service, [errand.chore]):
        wait_until(lambda: errand.starts)
        threading.Timer(2, errand.may_end.set).start()
        wait_until(lambda: errand.done)
    assert errand.starts == 1


def test_work_is_taken_over_when_its_holder_falls_silent(service):
    errand, dying = Errand(), Runner(service, [])
    assert dying._claim(errand.chore, "subject")
    errand.may_end.set()
    with Runner(service, [errand.chore]):
        wait_until(lambda: errand.done)
    assert errand.starts == 1


def test_failed_work_is_tried_again(service):
    errand = Errand()
    errand.failures = [RuntimeError("once"), RuntimeError("twice")]
    errand.may_end.set()
    with Runner(service, [errand.chore]):
        wait_until(lambda: errand.done)
    assert errand.starts == 3
