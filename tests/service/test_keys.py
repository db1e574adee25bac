import re

from sqlalchemy import select

from crowdcode.service.infra.keys.tables import api_keys
from tests.support.api import Api
from tests.support.marks import on_sqlite


def test_a_key_is_stored_only_as_a_hash_and_works_until_it_is_revoked(api, service):
    created = api.post("/v1/admin/keys", {"name": "Survey"}, expect=201)
    manager = Api(api.client, created["key"])
    job = manager.create_job()
    with service.database.read() as db:
        assert created["key"] not in str(db.execute(select(api_keys)).all())
    assert created["key"] not in str(api.get("/v1/admin/keys"))

    api.send("DELETE", f"/v1/admin/keys/{created['id']}", expect=204)
    manager.get("/v1/jobs", expect=401)
    renewed = api.post("/v1/admin/keys", {"name": "Survey", "manager": created["manager"]}, expect=201)
    assert Api(api.client, renewed["key"]).show(job)["id"] == job["id"]


@on_sqlite
def test_keys_with_one_name_are_still_different_managers(api):
    first, second = api.new_manager("Same"), api.new_manager("Same")
    second.get(f"/v1/jobs/{first.create_job()['id']}", expect=404)


@on_sqlite
def test_the_first_serve_makes_an_admin_key_and_shows_it_once(serve):
    server = serve(forked=False, admin_key="")
    server.stop()
    (key,) = re.findall(r"cc_\S+", server.start().output())
    assert Api(server.api.client, key).get("/v1/admin/jobs")["jobs"] == []
    server.api.get("/v1/admin/jobs", expect=401)
