import re

import httpx

from tests.support.visitor import Visitor


def new_job(client):
    items = [{"id": str(number), "text": f"Item {number}"} for number in range(4)]
    return client.create_job(name="Pets", classes=["cat", "dog"], items=items, answers_per_item=3)


def test_inviting_again_keeps_a_link_until_it_is_revoked(crowdcode, client):
    job = new_job(client)
    first = crowdcode("links", "invite", job.id, "day shift", "night shift").out
    assert crowdcode("links", "invite", job.id, "day shift", "night shift").out == first

    own, day, _ = re.findall(r"link_\w+", crowdcode("links", "list", job.id).out)
    crowdcode("links", "revoke", job.id, day)
    urls = [re.findall(r"http\S+", out) for out in (first, crowdcode("links", "invite", job.id, "day shift").out)]

    assert len({*urls[0], *urls[1]}) == 3
    assert crowdcode("links", "revoke", job.id, own).out.split()[-1] == client.job(job.id).worker_url != job.worker_url


def test_a_platforms_visits_are_listed_and_confirmed_from_its_export(crowdcode, client, local, tmp_path):
    job = new_job(client)
    made = crowdcode("links", "create", job.id, "--platform", "prolific", "--completion-code", "C0DE").out
    assert "C0DE" in made
    assert all(link.completion_code in crowdcode("links", "list", job.id).out for link in client.links(job.id))
    with httpx.Client(base_url=local.url, trust_env=False) as browser:
        Visitor(browser, re.search(r"http\S+", made)[0], PROLIFIC_PID="p1", SESSION_ID="s1").work()
    export = tmp_path / "export.csv"
    export.write_text("Submission id,Participant id,Status\ns1,p1,APPROVED\ns2,p2,RETURNED\n")

    outcome = crowdcode("links", "confirm", job.id, "--file", export)

    assert ("Visits confirmed: 1." in outcome.out, "line 3, p2" in outcome.err) == (True, True)
    assert crowdcode("links", "visits", job.id).out.split()[-4:] == ["nothing_for_worker", "yes", "4", "8"]

    export.write_text("Submission id,Participant id,Status\ns1,p1,RETURNED\n")
    assert "pass --even-if-older" in crowdcode("links", "confirm", job.id, "--file", export).err
    crowdcode("links", "confirm", job.id, "--file", export, "--even-if-older")
    assert [visit.platform_status for visit in client.visits(job.id)] == ["RETURNED"]


def test_a_job_that_strangers_filled_is_reopened_by_discarding_their_answers(crowdcode, client, local):
    job = new_job(client)
    with httpx.Client(base_url=local.url, trust_env=False) as browser:
        known, *_ = [Visitor(browser, job.worker_url, worker=name).work() for name in ("known", "a/b?", "c")]
    assert client.job(job.id).status == "complete"
    crowdcode("links", "confirm", job.id, known.notice["exit"]["code"])

    outcome = crowdcode("links", "revoke", job.id, client.links(job.id)[0].id, "--discard")

    assert "Workers discarded: 2." in outcome.out
    assert client.job(job.id).status == "open"
    assert [result.answers for result in client.results(job.id)] == [1] * 4


def test_a_decision_and_a_price_are_corrected(crowdcode, client, local):
    job = new_job(client)
    with httpx.Client(base_url=local.url, trust_env=False) as browser:
        code = Visitor(browser, job.worker_url).work().notice["exit"]["code"]
    crowdcode("pay", "terms", job.id, "--price", "2")
    for command, state in [("decline", "declined"), ("reopen", "no"), ("confirm", "yes")]:
        crowdcode("links", command, job.id, code)
        assert crowdcode("links", "visits", job.id).out.split()[-3] == state

    assert "--reprice" in crowdcode("pay", "terms", job.id, "--price", "0.02").out
    assert "--reprice" not in crowdcode("pay", "terms", job.id, "--price", "0.02", "--reprice").out

    assert [row["earned"] for row in crowdcode("pay", "earnings", job.id).rows[-2:]] == ["8.00", "-7.92"]
