"""Pictures and sounds that stay on the manager's own host."""

import pytest

from tests.support.marks import on_sqlite
from tests.support.visitor import Visitor

pytestmark = on_sqlite


@pytest.fixture
def fetch(api, other_site):
    """Asks for a task's picture as the page does, when the manager's host has it at this path."""

    def as_the_page(path, **headers):
        job = api.create_job([{"id": "a", "image_url": other_site.url + path}])
        [task] = Visitor(api.client, job["worker_url"]).start().tasks
        return api.client.get(task["image_url"], headers=headers, follow_redirects=False)

    return as_the_page


def test_the_service_relays_a_file_so_that_its_name_stays_hidden(service, fetch, other_site):
    service.settings.allow_private_addresses = True
    named = {"Content-Type": "image/png", "Content-Disposition": "inline; filename=mastiff.png", "Set-Cookie": "a=b"}
    other_site.pages = {
        "/moved": (302, {"Location": "/mastiff.png"}, b""),
        "/mastiff.png": (200, named, b"pixels"),
        "/part": (206, {"Content-Type": "binary/octet-stream", "Content-Range": "bytes 0-1/6"}, b"pi"),
    }

    whole, part = fetch("/moved"), fetch("/part", Range="bytes=0-1")

    assert (whole.status_code, whole.content, whole.headers["content-type"]) == (200, b"pixels", "image/png")
    assert "mastiff" not in str(whole.headers)
    assert "set-cookie" not in whole.headers
    assert "sandbox" in whole.headers["content-security-policy"]
    assert (part.status_code, part.content, part.headers["content-range"]) == (206, b"pi", "bytes 0-1/6")
    assert other_site.requests[-1][2]["Range"] == "bytes=0-1"


def test_what_cannot_be_relayed_is_left_to_the_browser(service, fetch, other_site):
    service.settings.allow_private_addresses = True
    other_site.pages = {
        "/drawing": (200, {"Content-Type": "image/svg+xml"}, b"<svg/>"),
        "/loop": (302, {"Location": "/loop"}, b""),
    }
    for path in ("/drawing", "/loop", "/absent"):
        assert fetch(path).headers["location"] == other_site.url + path


def test_a_private_host_is_never_called_by_default(fetch, other_site):
    assert fetch("/mastiff.png").headers["location"] == f"{other_site.url}/mastiff.png"
    assert fetch("/mastiff.png", **{"Sec-Fetch-Dest": "document"}).status_code == 403
    assert other_site.requests == []


def test_a_link_does_not_open_another_jobs_files(api, other_site):
    job, other = (api.create_job([{"id": "a", "image_url": f"{other_site.url}/a.png"}]) for _ in range(2))
    visitor = Visitor(api.client, job["worker_url"]).start()
    path = visitor.tasks[0]["image_url"].removeprefix(visitor.path)
    assert api.client.get(other["worker_url"] + path, follow_redirects=False).status_code == 404
