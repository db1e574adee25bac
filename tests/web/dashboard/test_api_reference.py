import html
import json
import re
import shlex

from tests.support.marks import on_sqlite

pytestmark = on_sqlite


def test_it_needs_no_key_has_every_operation_and_no_broken_link(api, visitor):
    page = visitor().get("/docs").text
    ids = set(re.findall(r' id="(.*?)"', page))
    paths = api.get("/openapi.json")["paths"]
    assert {operation["operationId"] for methods in paths.values() for operation in methods.values()} <= ids
    assert set(re.findall(r'href="#(.*?)"', page)) <= ids
    assert not re.search(r'(src|href)="(https?:)?//', page)


def test_its_examples_are_requests_that_work(api, visitor):
    page = visitor().get("/docs").text

    def send_example(operation, job_id="", expect=200):
        command = re.search(rf'id="{operation}".*?<pre[^>]*>(.*?)</pre>', page, re.DOTALL)[1]
        _, _, method, url, *_, body = shlex.split(html.unescape(command).replace("\\\n", ""))
        return api.send(method, url.replace("JOB_ID", job_id), json.loads(body), expect=expect).json()

    job = send_example("create_job", expect=201)
    assert send_example("add_items", job["id"]) == {"added": 1}
    assert send_example("change_job", job["id"])["budget"] == 20_000
    assert send_example("create_plan")["answers_per_item"] > 0
