import json
import re
import signal
import socket
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from crowdcode.core.errors import InvalidInput
from crowdcode.service.infra.database import Database
from crowdcode.service.workflows.backups import back_up, restore
from crowdcode.web.app import create_app
from tests.support.api import ADMIN_KEY, Api
from tests.support.databases import contents
from tests.support.marks import on_postgresql, on_sqlite


@on_sqlite
def test_logs_are_json_with_request_ids_and_no_secrets(serve):
    server = serve(forked=False)
    manager = server.api.new_manager()
    job = manager.create_job()
    token = job["worker_url"].rpartition("/")[2]
    server.api.client.get(f"/work/{token}", params={"workerId": "A-PERSON"})
    reply = manager.send("GET", f"/v1/jobs/{job['id']}", headers={"X-Request-Id": "trace-1"})
    server.stop()

    assert reply.headers["X-Request-Id"] == "trace-1"
    (line,) = [line for line in map(json.loads, server.output().splitlines()) if line.get("request_id") == "trace-1"]
    assert (line["route"], line["job"], line["status"]) == ("/v1/jobs/{job_id}", job["id"], 200)
    for secret in (ADMIN_KEY, manager.headers["Authorization"].split()[1], token, "A-PERSON"):
        assert secret not in server.output()


@on_sqlite
def test_a_request_under_way_is_finished_before_the_server_stops(serve):
    server = serve(forked=False)
    job = server.api.create_job(1)
    assignment = server.api.lease(job)
    body = json.dumps({"answers": [{"task": assignment["tasks"][0]["id"], "answer": True}]})
    head = (
        f"POST /v1/assignments/{assignment['id']}/answers HTTP/1.1\r\nHost: test\r\n"
        f"Authorization: Bearer {ADMIN_KEY}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(head.encode())
        assert b"100 Continue" in connection.recv(1_000)
        server.process.send_signal(signal.SIGTERM)
        server.wait_for_output("Waiting for connections")
        connection.sendall(body.encode())
        assert b"200 OK" in connection.recv(1_000)
    server.process.wait(30)


def test_two_processes_with_their_own_compute_serve_one_job_and_one_set_of_metrics(serve):
    api = serve(forked=False, workers=2, compute_processes=1).api
    api.headers["Connection"] = "close"
    job = api.create_job(40)
    assert api.work(job, size=10) == "complete"
    assert api.show(job)["estimated_error"] < 0.75
    metrics = api.send("GET", "/metrics").text
    assert 'count{method="POST",route="/v1/assignments/{assignment_id}/answers",status="200"} 8.0' in metrics
    assert "crowdcode_answers 80.0" in metrics
    assert 'crowdcode_jobs{status="complete"} 1.0' in metrics
    assert api.get("/ready") == {"status": "ready"}


@on_sqlite
def test_a_bug_is_a_problem_that_names_the_request_and_no_more(app, api):
    app.get("/broken/on/purpose")(lambda: {}["a secret"])
    reply = api.send("GET", "/broken/on/purpose", expect=500)
    assert reply.headers["X-Request-Id"] in reply.json()["detail"]
    assert "secret" not in reply.text


def test_a_backup_restores_whole_and_the_job_goes_on(api, service, settings, other_database_url, tmp_path):
    manager = api.new_manager()
    job = manager.create_job(6)
    manager.answer(manager.lease(job, "a"))
    held = manager.lease(job, "b", size=3)
    labels = manager.results(job)
    back_up(service.database, tmp_path / "backup")

    with closing(Database(other_database_url)) as restored:
        restore(tmp_path / "backup", restored)
        assert contents(restored)["answers"] == contents(service.database)["answers"]
        with pytest.raises(InvalidInput, match="empty"):
            restore(tmp_path / "backup", restored)
    with TestClient(create_app(settings.model_copy(update={"database_url": other_database_url}))) as client:
        again = Api(client, manager.headers["Authorization"].split()[1])
        assert again.results(job) == labels
        assert again.lease(job, "b") == held
        again.answer(held)
        assert again.work(job) == "complete"
        assert again.create_job()["status"] == "open"


@on_sqlite
def test_a_backup_overwrites_nothing_and_a_stray_file_is_not_restored(service, tmp_path):
    stray = tmp_path / "notes.txt"
    stray.write_text("Not a database. " * 100)
    with pytest.raises(InvalidInput, match="already exists"):
        back_up(service.database, stray)
    with pytest.raises(InvalidInput, match="not a crowdcode backup"):
        restore(stray, service.database)


@on_sqlite
def test_a_database_in_use_is_not_taken_for_a_backup_which_would_lose_its_latest_answers(api, service, tmp_path):
    api.answer(api.lease(api.create_job()))
    with closing(Database(f"sqlite:///{tmp_path}/new.db")) as target:
        with pytest.raises(InvalidInput, match="latest answers"):
            restore(Path(service.database.engine.url.database), target)
        backup = tmp_path / "which one? 100%25"
        back_up(service.database, backup)
        backup.chmod(0o400)
        restore(backup, target)
        assert contents(target)["answers"] == contents(service.database)["answers"]


@on_sqlite
def test_a_stopped_server_leaves_no_temporary_files(serve, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    serve(forked=False).stop()
    assert not list(folder.iterdir())


@on_postgresql
def test_both_ends_notice_within_half_a_minute_that_the_other_machine_is_gone(service):
    for _ in range(2):  # the settings outlast a rollback
        with service.database.read() as db:
            shown = {
                name: int(db.exec_driver_sql(f"SHOW tcp_keepalives_{name}").scalar())
                for name in ("idle", "interval", "count")
            }
            ours = db.connection.driver_connection.info.get_parameters()
        assert shown == {name: int(ours[f"keepalives_{name}"]) for name in ("idle", "interval", "count")}
        assert shown["idle"] + shown["interval"] * shown["count"] <= 30


@on_sqlite
def test_a_405_lists_every_method_of_its_path(api):
    for path, operations in api.get("/openapi.json")["paths"].items():
        refused = api.send("TRACE", re.sub(r"{.*?}", "1", path), expect=405)
        of_an_item = {"patch", "delete"} if path.endswith("/items/file") else set()  # one may be called "file"
        assert set(refused.headers["Allow"].lower().split(", ")) - {"head"} == operations.keys() | of_an_item, path


def test_sqlite_has_the_drive_itself_flush_each_commit(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/kept.db")) as database, database.write() as db:
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("synchronous", "fullfsync")] == [2, 1]
