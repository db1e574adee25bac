from pathlib import Path

from tests.support.databases import contents
from tests.support.hits import QUESTIONS, new_round, result, send_results
from tests.support.marks import on_sqlite
from tests.support.visitor import Visitor, create_link

HER, SESSION, STUDY = "ann-4711", "session-4711", "hit-4711"


def erase(api, *, expect=200, **request):
    return api.post("/v1/erasures", {"worker": HER, **request}, expect=expect)


def names_in(api, job):
    return {row["worker"] for row in api.table(f"/v1/jobs/{job['id']}/answers") if row["worker"]}


def test_she_is_gone_in_every_form_and_all_that_she_did_stays(api, service):
    job, other = api.create_job(questions=QUESTIONS, answers_per_item=9), api.create_job()
    pay = f"/v1/jobs/{job['id']}/pay"
    api.send("PUT", f"{pay}/terms", {"price": "0.01"})
    api.answer(api.lease(other, HER))
    api.answer(api.lease(job, "bob"))
    invitation = create_link(api, job, platform="invitation", name=HER)
    Visitor(api.client, invitation["url"]).work()
    for browser in range(2):
        visitor = Visitor(
            api.client, job["worker_url"], PROLIFIC_PID=HER, SESSION_ID=SESSION + str(browser), STUDY_ID=STUDY
        )
        visitor.start().answer(visitor.tasks[:1])
    first, second = new_round(api, job, hit_size=4, max_hits=2)
    files = [[result(first, HER, AssignmentId=SESSION)], [result(second, "7", **{"Turkle.Username": HER})]]
    for rows in files:
        send_results(api, job, rows)

    def standing():
        return api.results(job), api.get(pay), [api.show(job)[name] for name in ("answers", "spent", "workers")]

    before = standing()
    assert HER in str(contents(service.database))
    done = erase(api, even_if_unpaid=True)
    assert (done["jobs"], done["invitations"]) == ([job["id"], other["id"]], 1)
    assert [send_results(api, job, rows)["read_before"] for rows in files] == [1, 1]
    assert not Visitor(api.client, invitation["url"]).start().tasks
    assert standing() == before
    assert "bob" in names_in(api, job)
    stored = str(contents(service.database)).encode()
    if service.database.is_sqlite:
        path = Path(service.database.engine.url.database)
        stored += b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    assert [text for text in (HER, SESSION, STUDY) if text.encode() in stored] == []
    assert erase(api)["jobs"] == []


def test_she_is_erased_from_no_job_until_every_job_has_paid_her(api):
    unpriced, priced = api.create_job(), api.create_job()
    pay = f"/v1/jobs/{priced['id']}/pay"
    api.send("PUT", f"{pay}/terms", {"price": "0.01"})
    for job in (unpriced, priced):
        api.answer(api.lease(job, HER))
    assert priced["id"] in erase(api, expect=409)["detail"]
    api.post(f"{pay}/payouts", {}, expect=201)
    erase(api, expect=409)
    assert names_in(api, unpriced) == {HER}
    api.post(f"{pay}/payouts/1/paid")
    assert erase(api)["workers"] == 2


@on_sqlite
def test_a_manager_erases_only_from_her_own_jobs_or_the_one_that_she_names(api):
    manager = api.new_manager()
    owners = [(api, api.create_job()), (manager, manager.create_job()), (manager, manager.create_job())]
    for owner, job in owners:
        owner.answer(owner.lease(job, HER))
    ids = [job["id"] for _, job in owners]
    erase(manager, job=ids[0], expect=404)
    assert erase(manager, job=ids[1])["jobs"] == [ids[1]]
    assert erase(manager)["jobs"] == [ids[2]]
    assert names_in(*owners[0]) == {HER}
