"""What the client sends again, and what it must not."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from crowdcode import client as package
from crowdcode.client import Client, ConnectionFailed, Misconfigured, RateLimited, ServerError, UnexpectedReply


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("crowdcode.client._session.sleep", taken.append)
    return taken


def scripted(*outcomes):
    """A client whose requests meet these outcomes in turn, and the requests that it sent."""
    sent = []

    def handle(request):
        sent.append(request)
        outcome = outcomes[min(len(sent), len(outcomes)) - 1]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return Client("http://service.test", "secret", retries=3, transport=httpx.MockTransport(handle)), sent


ADDED = httpx.Response(200, json={"added": 1})
LOST = httpx.ReadError("the reply was lost")


def test_each_attempt_has_the_same_key_and_body_and_the_next_call_has_its_own(pauses):
    client, sent = scripted(LOST, httpx.Response(503), ADDED)

    assert client.add_items("job", iter([{"id": "a"}])) == 1
    client.add_items("job", [{"id": "a"}])

    keys = [request.headers["Idempotency-Key"] for request in sent]
    assert keys[0] == keys[1] == keys[2] != keys[3]
    assert {request.content for request in sent} == {b'{"items": [{"id": "a"}]}'}


def test_a_file_is_sent_whole_each_time(pauses, tmp_path):
    (path := tmp_path / "items.csv").write_bytes(b"id\n" * 50_000)
    client, sent = scripted(LOST, ADDED)

    client.add_items_from_file("job", path)
    assert [request.content for request in sent] == [path.read_bytes()] * 2


@pytest.mark.parametrize(("outcome", "error"), [(LOST, ConnectionFailed), (httpx.Response(503), ServerError)])
def test_a_request_that_may_have_acted_is_not_repeated_without_a_key(pauses, outcome, error):
    client, sent = scripted(outcome)

    with pytest.raises(error):
        client.create_key("someone")
    assert len(sent) == 1


@pytest.mark.parametrize("outcome", [httpx.ConnectError("refused"), httpx.Response(429)])
def test_a_request_that_cannot_have_acted_is_repeated(pauses, outcome):
    client, _ = scripted(outcome, ADDED)

    assert client.request("POST", "/v1/anything") == {"added": 1}


def test_retries_back_off_and_run_out(pauses):
    client, sent = scripted(LOST)

    with pytest.raises(ConnectionFailed, match=r"service\.test"):
        client.job("job")
    assert len(sent) == 4
    assert pauses == sorted(pauses)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(pauses, as_date):
    wait = format_datetime(datetime.now(UTC) + timedelta(seconds=40), usegmt=True) if as_date else "40"
    client, _ = scripted(httpx.Response(429, headers={"Retry-After": wait}), ADDED)

    client.request("GET", "/v1/jobs")
    assert pauses == [pytest.approx(40, abs=10)]


def test_a_very_long_wait_is_left_to_the_caller(pauses):
    client, _ = scripted(httpx.Response(429, headers={"Retry-After": "3600"}))

    with pytest.raises(RateLimited):
        client.job("job")
    assert pauses == []


def test_a_delete_whose_reply_was_lost_succeeds(pauses):
    client, sent = scripted(LOST, httpx.Response(404, json={"detail": "No such job."}))

    client.delete_job("job")
    assert len(sent) == 2


def test_a_download_that_is_cut_short_raises():
    def chunks():
        yield b"item,label\r\n"
        raise LOST

    client, _ = scripted(httpx.Response(200, content=chunks()))

    with pytest.raises(ConnectionFailed):
        list(client.export_labels("job"))


@pytest.mark.parametrize(
    "reply",
    [httpx.Response(200, text="<html>"), httpx.Response(200, json={}), httpx.Response(302, headers={"Location": "/"})],
)
def test_another_kind_of_server_is_recognised(reply):
    with pytest.raises(UnexpectedReply):
        scripted(reply)[0].job("job")


@pytest.mark.parametrize("job_id", ["..", "a/b?c#d"])
def test_an_id_stays_one_step_of_the_path(job_id):
    client, sent = scripted(httpx.Response(204))

    client.delete_job(job_id)
    assert (sent[0].url.raw_path.count(b"/"), sent[0].url.path) == (3, f"/v1/jobs/{job_id}")


def test_the_key_goes_to_no_other_host():
    client, sent = scripted(ADDED)

    with pytest.raises(Misconfigured):
        client.request("GET", "http://elsewhere.test/")
    assert sent == []


@pytest.mark.parametrize(("url", "key"), [("localhost:8000", "key"), ("http://service.test", None), (None, "clé")])
def test_bad_settings_are_refused_at_once(monkeypatch, url, key):
    monkeypatch.delenv("CROWDCODE_KEY", raising=False)

    with pytest.raises(Misconfigured):
        Client(url, key)


def test_the_public_names_are_the_listed_ones():
    assert sorted(package.__all__) == sorted(name for name in vars(package) if not name.startswith("_"))
