"""Deliveries go only to a receiver that each test starts on loopback."""

import json
import threading
import time
from dataclasses import replace
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crowdcode.service.webhooks import chores, delivering
from crowdcode.service.webhooks.signing import signed_headers
from tests.support.marks import on_sqlite
from tests.support.quality import path
from tests.support.server import wait_until


class Receiver(HTTPServer):
    """Answers with each of `statuses` in turn, then with 204."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.statuses, self.received = [], []

    def types(self):
        return [json.loads(body)["type"] for _, body in self.received]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.headers, self.rfile.read(int(self.headers["content-length"]))))
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        self.send_response(status)
        self.send_header("location", self.server.url)
        if status == 429:
            self.send_header("retry-after", "1000")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def settings(settings, monkeypatch):
    monkeypatch.setattr(chores, "CHORES", [replace(chore, poll_seconds=0.02) for chore in chores.CHORES])
    return settings.model_copy(update={"allow_private_addresses": True})


def subscribe(api, receiver, expect=201, **fields):
    return api.post("/v1/webhooks", {"url": receiver.url, **fields}, expect=expect)


def latest(api, webhook, *, attempts):
    """The latest delivery, once it has been tried so often."""

    def deliveries():
        return api.get(f"/v1/webhooks/{webhook['id']}/deliveries", limit=1)["deliveries"]

    wait_until(lambda: [delivery["attempts"] for delivery in deliveries()] == [attempts])
    return deliveries()[0]


def test_the_signature_is_that_of_the_standard_webhooks_test_vector():
    headers = signed_headers(
        "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}'
    )

    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_manager_is_told_of_her_own_jobs_in_order_with_signatures(api, receiver):
    ann = api.new_manager("Ann")
    webhook = subscribe(ann, receiver)
    api.create_job()
    job = ann.create_job(2)
    ann.work(job)
    pending = ann.post(path(job, "audit"))["pending"]
    ann.post(path(job, "audit", "labels"), {"labels": [{"item": item["id"], "label": "Saluki"} for item in pending]})

    wait_until(lambda: len(receiver.received) == 3)

    assert receiver.types() == ["job.created", "job.complete", "job.audited"]
    for headers, body in receiver.received:
        expected = signed_headers(webhook["secret"], headers["webhook-id"], int(headers["webhook-timestamp"]), body)
        assert headers["webhook-signature"] == expected["webhook-signature"]
        assert json.loads(body)["data"] == {"id": job["id"], "name": "Dogs"}
    assert ann.get("/v1/webhooks")["webhooks"] == [{name: webhook[name] for name in webhook.keys() - {"secret"}}]


@on_sqlite
def test_a_webhook_can_choose_its_job_and_events_and_is_its_managers_alone(api, receiver):
    job, other, ann = api.create_job(), api.create_job(), api.new_manager()
    webhook = subscribe(api, receiver, job_id=job["id"], events=["job.cancelled"])
    subscribe(ann, receiver, job_id=job["id"], expect=404)
    ann.send("DELETE", f"/v1/webhooks/{webhook['id']}", expect=404)
    for changed, action in ((other, "cancel"), (job, "pause"), (job, "cancel")):
        api.post(path(changed, action))

    assert latest(api, webhook, attempts=1)["delivered_at"]
    assert (receiver.types(), json.loads(receiver.received[0][1])["data"]["id"]) == (["job.cancelled"], job["id"])
    api.send("DELETE", f"/v1/webhooks/{webhook['id']}", expect=204)
    assert api.get("/v1/webhooks")["webhooks"] == []


@on_sqlite
def test_a_delivery_is_retried_under_one_id_then_given_up_and_can_be_sent_again(api, receiver, monkeypatch):
    monkeypatch.setattr(delivering, "RETRY_SECONDS", (0.01, 0.02))
    receiver.statuses = [500, 307, 404]
    webhook = subscribe(api, receiver)
    api.create_job()

    given_up = latest(api, webhook, attempts=3)
    api.send("POST", f"/v1/webhooks/{webhook['id']}/retry", expect=204)

    assert (given_up["due_at"], given_up["delivered_at"], given_up["error"]) == (
        None,
        None,
        "the receiver answered 404",
    )
    assert latest(api, webhook, attempts=4)["delivered_at"]
    assert [headers["webhook-id"] for headers, _ in receiver.received] == [given_up["id"]] * 4


@on_sqlite
def test_retry_after_is_heeded_and_gone_disables_the_webhook(api, receiver):
    receiver.statuses = [429, 410]
    webhook = subscribe(api, receiver)
    api.create_job()

    put_off = datetime.fromisoformat(latest(api, webhook, attempts=1)["due_at"])
    api.create_job()
    wait_until(lambda: api.get("/v1/webhooks")["webhooks"][0]["disabled_at"])

    assert put_off.timestamp() > time.time() + 900
    assert [d["due_at"] for d in api.get(f"/v1/webhooks/{webhook['id']}/deliveries")["deliveries"]] == [None, None]


@on_sqlite
def test_by_default_a_private_address_is_refused_when_given_and_at_delivery(api, service, receiver):
    webhook = subscribe(api, receiver)
    service.settings.allow_private_addresses = type(service.settings).model_fields["allow_private_addresses"].default
    api.create_job()

    assert subscribe(api, receiver, expect=422)["errors"][0]["field"] == "url"
    assert "private address" in latest(api, webhook, attempts=1)["error"]
    assert not receiver.received
