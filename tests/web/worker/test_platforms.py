"""Arriving from a platform, and going back to it."""

from tests.support.databases import contents
from tests.support.marks import on_sqlite
from tests.support.visitor import Visitor, create_link, visits_of

pytestmark = on_sqlite

SANDBOX = "https://workersandbox.mturk.com"


def test_a_preview_shows_a_sample_and_stores_nothing(api, service):
    job = api.create_job(instructions="Look closely.")
    link = create_link(api, job, platform="mturk")
    preview = {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": "H"}

    page = api.client.get(link["url"], params=preview)
    Visitor(api.client, link["url"], workerId="A1", **preview).turn("start", expect=422)

    assert all(text in page.text for text in ("Accept the HIT", "Look closely.", "Item 0", "Is it Pekingese?"))
    assert contents(service.database).keys().isdisjoint({"visits", "workers", "assignments", "leases"})


def test_the_jobs_own_link_speaks_the_external_question_protocol(api):
    job = api.create_job(30)
    query = {"workerId": "A1", "assignmentId": "X", "hitId": "H", "turkSubmitTo": f"{SANDBOX}/"}
    page = api.client.get(job["worker_url"], params=query)
    assert f"form-action {SANDBOX}" in page.headers["content-security-policy"]
    assert page.headers.keys().isdisjoint({"set-cookie", "x-frame-options"})

    worker = Visitor(api.client, job["worker_url"], **query).start()
    assert worker.turn("leave").tasks, "a HIT is paid whole, so it is not over while there is work"
    worker.work()

    [visit] = visits_of(api, job)
    assert [visit[name] for name in ("platform", "platform_study", "answers", "ending")] == [
        "mturk",
        "H",
        20,
        "visit_done",
    ]
    assert worker.notice["exit"]["url"] == f"{SANDBOX}/mturk/externalSubmit"
    assert worker.notice["exit"]["fields"] == {"assignmentId": "X", "code": visit["code"]}
    assert api.show(job)["leased_tasks"] == 0


def test_an_address_that_cannot_work_gets_a_plain_page_and_no_task(api):
    job = api.create_job()
    prolific = create_link(api, job, platform="prolific")
    mturk = {"workerId": "A1", "assignmentId": "X"}
    for url, query, cause in [
        (job["worker_url"], {**mturk, "turkSubmitTo": "https://www.mturk.com.example.com"}, "turkSubmitTo"),
        (job["worker_url"], {**mturk, "turkSubmitTo": "javascript:alert(1)"}, "turkSubmitTo"),
        (job["worker_url"], {"assignmentId": "X"}, "workerId"),
        (job["worker_url"], {"worker": "a\x00b"}, "worker"),
        (prolific["url"], {}, "PROLIFIC_PID"),
        (prolific["url"], {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, "PROLIFIC_PID"),
    ]:
        page = api.client.get(url, params=query)
        assert (page.status_code, page.headers["content-type"]) == (400, "text/html; charset=utf-8")
        assert cause in page.text
        Visitor(api.client, url, **query).turn("start", expect=422)
    assert "Link not found" in api.client.get("/work/unknown").text
    assert api.client.post("/work/unknown/turn", json={}).headers["content-type"] == "application/problem+json"


def test_an_assignment_id_that_passes_to_another_worker_starts_afresh_and_the_pay_is_hers(api):
    job = api.create_job(20)
    link = create_link(api, job, platform="mturk", answers_per_visit=4)
    first = Visitor(api.client, link["url"], workerId="A", assignmentId="X").start()
    first.answer(first.tasks[:1])

    second = Visitor(api.client, link["url"], key=first.key, workerId="B", assignmentId="X").turn()
    assert (second.reason, second.standing["answered"]) == ("not_started", 0)
    second.work()
    api.post(f"/v1/jobs/{job['id']}/visits/confirm/file", content=b"AssignmentId,WorkerId\nX,B\n")

    outcomes = [(v["platform_worker"], v["answers"], bool(v["confirmed_at"])) for v in visits_of(api, job)]
    assert outcomes == [("A", 1, False), ("B", 4, True)]


def test_each_platform_is_entered_and_left_in_its_own_way(api):
    job = api.create_job(20)
    done = "https://connect.cloudresearch.com/participant/project/ABC123/complete"
    custom = {
        "parameters": {"worker": "uid", "assignment": "sid"},
        "exit_url": "https://example.com/back?who={worker}&sid={assignment}&c={code}",
    }
    for platform, fields, query, url in [
        ("prolific", {}, {"PROLIFIC_PID": "p"}, "https://app.prolific.com/submissions/complete?cc=DONE"),
        ("connect", {"exit_url": done}, {"participantId": "c", "projectId": "j"}, done),
        ("connect", {}, {"participantId": "c"}, None),
        ("custom", custom, {"uid": "a&b", "sid": "7"}, "https://example.com/back?who=a%26b&sid=7&c=DONE"),
    ]:
        link = create_link(api, job, platform=platform, answers_per_visit=2, completion_code="DONE", **fields)
        way_out = Visitor(api.client, link["url"], **query).work().notice["exit"]
        assert (way_out["url"], way_out["code"]) == (url, "DONE")
        assert ("{{%SESSION_ID%}}" in link["entry_url"]) == (platform == "prolific")


def test_someone_who_answered_nothing_is_never_sent_back_as_having_done_the_work(api):
    job = api.create_job()
    done, screened_out = "https://example.com/ABC123/complete", "https://example.com/screened-out"
    links = [create_link(api, job, platform="connect", exit_url=done, no_work_url=url) for url in (None, screened_out)]
    api.work(job)

    exits = [Visitor(api.client, link["url"], participantId="c").turn().notice["exit"] for link in links]
    hit = Visitor(api.client, job["worker_url"], workerId="A", assignmentId="X", turkSubmitTo=SANDBOX).turn()

    assert [way_out["url"] for way_out in (*exits, hit.notice["exit"])] == [None, screened_out, None]
    assert "return this HIT" in hit.notice["message"]


def test_a_worker_who_would_have_to_wait_may_finish_with_her_code(api):
    job = api.create_job(20)
    link = create_link(api, job, platform="prolific")
    worker = Visitor(api.client, link["url"], PROLIFIC_PID="p", SESSION_ID="s").start()
    api.post(f"/v1/jobs/{job['id']}/pause")

    assert worker.answer().reason == "paused"
    assert worker.turn("leave").notice["exit"]["code"] == link["completion_code"]
    api.post(f"/v1/jobs/{job['id']}/resume")
    assert worker.start().reason == "left"
