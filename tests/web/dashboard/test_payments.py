from tests.support.marks import on_sqlite
from tests.support.pay import paid_job, participant, prolific_link
from tests.support.visitor import visits_of
from tests.web.dashboard.browsing import words

pytestmark = on_sqlite


def test_a_visit_is_approved_undone_and_declined_and_a_rejected_one_takes_more_than_approve(api, admin):
    pay = paid_job(api, price="0.10")
    here, link = f"/jobs/{pay.job['id']}/payments", prolific_link(pay, "0.50")
    for name in ("ann", "bob"):
        participant(pay, link, name, f"s-{name}").work()
    ann, bob = (visit["code"] for visit in visits_of(api, pay.job))
    pay.confirm("s-bob,bob,REJECTED")

    def shown(state):
        return [code for code in (ann, bob) if code in words(admin.get(here, state=state))]

    assert (shown("waiting"), shown("rejected")) == ([ann], [bob])
    for action, state in [("approve", "confirmed"), ("visits/reopen", "waiting"), ("visits/decline", "declined")]:
        admin.post(f"{here}/{action}", visits=ann)
        assert shown(state) == [ann]
    admin.post(f"{here}/approve", visits=bob, expect=409)
    admin.post(f"{here}/approve", visits=bob, even_if_rejected="yes")
    assert pay.payout() == {"bob": "0.50"}


def test_a_list_that_seems_older_is_believed_by_a_tick(api, admin):
    pay = paid_job(api, price="0.10")
    participant(pay, prolific_link(pay, "0.50"), "ann", "s1").work()
    pay.confirm("s1,ann,APPROVED")
    path = f"/jobs/{pay.job['id']}/payments/approve-listed"
    files = {"export": ("export.csv", b"Submission id,Participant id,Status\ns1,ann,RETURNED\n")}
    assert "tick “Believe this list”" in words(admin.post(path, files=files))
    admin.post(path, files=files, even_if_older="on")
    assert visits_of(api, pay.job)[0]["platform_status"] == "RETURNED"


def test_a_wrong_price_is_put_right_by_a_tick(api, admin):
    pay = paid_job(api, price="2")
    here = f"/jobs/{pay.job['id']}/payments"
    pay.work("ann", 5)
    assert "at an earlier price" in words(admin.post(f"{here}/terms", price="0.02"))
    assert "at an earlier price" not in words(admin.post(f"{here}/terms", price="0.02", reprice="on"))
    assert pay.figures("owed") == ("0.10",)
    assert "repricing" in admin.get(f"{here}/earnings.csv").text


def test_a_job_that_has_spent_a_budget_leads_to_where_that_one_is_raised(api, admin):
    in_money, in_answers = paid_job(api, price="0.10", budget="1"), paid_job(api, 20, {"budget": 10}, price="0.10")
    for pay, button in [(in_money, "Open the payments"), (in_answers, "Open the settings")]:
        api.work(pay.job)
        assert button in words(admin.get(f"/jobs/{pay.job['id']}"))


def test_a_cancelled_job_offers_no_new_link(api, admin):
    job = api.create_job()
    assert "New link" in words(admin.get(f"/jobs/{job['id']}/links"))
    api.post(f"/v1/jobs/{job['id']}/cancel")
    assert "New link" not in words(admin.get(f"/jobs/{job['id']}/links"))
