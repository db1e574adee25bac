"""A platform pays for a submission once, however many visits it reached the service by."""

import pytest

from tests.support.marks import on_sqlite
from tests.support.pay import paid_job
from tests.support.visitor import Visitor, create_link, visits_of

ANN = {"PROLIFIC_PID": "ann", "SESSION_ID": "s1"}


def study(api, price="0.10", **terms):
    """A visit's five answers earn 0.50, and its reward is 2.00."""
    return paid_job(api, 40, price=price, **terms)


def visit(pay, platform="prolific", query=ANN, reward="2.00", answers=5):
    """By a link of its own. Returns its code."""
    way_back = {"completion_code": "DONE"} if platform == "connect" else {}
    link = create_link(pay.api, pay.job, platform=platform, answers_per_visit=5, **way_back)
    pay.api.send("PUT", f"{pay.path}/links/{link['id']}", {"reward": reward})
    visitor = Visitor(pay.api.client, link["url"], **query).start()
    visitor.answer(visitor.tasks[:answers])
    return visits_of(pay.api, pay.job)[-1]["code"]


def sums(pay):
    return [(line["by_approval"], line["to_send"]) for line in pay.lines()]


def test_a_submission_that_came_by_two_links_is_approved_once(api):
    pay = study(api)
    pay.decide("confirm", visit(pay), visit(pay))
    [line] = pay.lines()
    assert (pay.prolific_list("approvals"), pay.prolific_list("bonuses")) == (["s1"], ["ann,0.50"])
    assert (line["total"], line["submissions"], *pay.figures("cost", "overpaid")) == ("2.50", "s1", "2.50", "0.00")
    assert "Another visit" in line["notes"]


@on_sqlite
@pytest.mark.parametrize(
    ("platform", "first", "second"),
    [
        ("mturk", {"workerId": "ann", "assignmentId": "a1"}, {}),
        ("connect", {"participantId": "ann", "assignmentId": "a1"}, {}),
        ("custom", {"worker": "ann", "assignment": "a1"}, {}),
        ("prolific", {"PROLIFIC_PID": "ann"}, {}),
        ("prolific", {"PROLIFIC_PID": "ann"}, {"SESSION_ID": "s1"}),
    ],
)
def test_any_platforms_submission_has_one_reward(api, platform, first, second):
    pay = study(api)
    pay.decide("confirm", visit(pay, platform, first), visit(pay, platform, first | second))
    assert sums(pay) == [("2.00", "0.50")]


@on_sqlite
def test_an_assignment_that_passed_to_another_worker_is_approved_for_that_one(api):
    pay = study(api)
    pay.decide("confirm", *(visit(pay, "mturk", {"workerId": who, "assignmentId": "a1"}) for who in ("ann", "bob")))
    assert pay.payout() == {"ann": "0.50", "bob": "2.00"}


@on_sqlite
def test_different_submissions_each_have_a_reward(api):
    pay = study(api)
    codes = [visit(pay), visit(pay), visit(pay, query=ANN | {"SESSION_ID": "s2"})]
    codes += [visit(pay, "custom", {"worker": who, "assignment": "1"}) for who in ("bob", "cat")]
    pay.decide("confirm", *codes)
    assert pay.payout() == {"ann": "4.50", "bob": "2.00", "cat": "2.00"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("in_two_jobs", [False, True])
def test_a_reward_that_is_in_a_payout_stays_with_its_visit(api, order, in_two_jobs):
    pay = study(api)
    (one, listed), (other, later) = [(job, visit(job)) for job in (pay, study(api) if in_two_jobs else pay)][::order]
    one.decide("confirm", listed)
    assert sums(one) == [("2.00", "0.00")]
    one.decide("decline", listed)
    other.decide("confirm", later)
    assert sums(other) == [("0.00", "0.50")]


@on_sqlite
def test_a_reward_that_was_sent_as_a_bonus_is_not_sent_again(api):
    pay = study(api)
    visit(pay)
    pay.confirm("s1,ann,TIMED-OUT")
    assert sums(pay) == [("0.00", "2.00")]
    visit(pay)
    pay.confirm("s1,ann,AWAITING REVIEW")
    assert sums(pay) == [("0.00", "0.50")]


@on_sqlite
@pytest.mark.parametrize(("lesser", "bonus"), [({"answers": 1}, "0.20"), ({"reward": "0"}, "1.00")])
def test_the_reward_goes_with_the_visit_that_is_due_one(api, lesser, bonus):
    pay = study(api)
    pay.decide("confirm", visit(pay, **lesser), visit(pay), visit(pay, **lesser))
    [line] = pay.lines()
    assert (line["by_approval"], line["to_send"]) == ("2.00", bonus)
    assert "Do not approve" not in line["notes"]


@on_sqlite
@pytest.mark.parametrize("row", ["s1,ann,RETURNED", ",ann,RETURNED"])
def test_an_export_speaks_for_every_visit_of_a_submission(api, row):
    pay = study(api)
    visit(pay), visit(pay)
    assert pay.confirm(row)["confirmed"] == 2
    assert len(pay.confirm("s1,ann,ACTIVE")["passed_over"]) == 1
    assert sums(pay) == [("0.00", "2.50")]


@on_sqlite
def test_a_list_also_confirms_a_name_that_was_given_on_an_open_link(api):
    pay = study(api)
    visit(pay, "any", {"worker": "ann"})
    pay.confirm(",ann,")
    assert sums(pay) == [("0.00", "0.50")]


@on_sqlite
def test_an_export_reaches_the_visit_that_was_picked_by_hand(api):
    pay = study(api)
    picked, _ = (visit(pay, query={"PROLIFIC_PID": "ann"}) for _ in range(2))
    pay.decide("confirm", picked)
    pay.confirm("s1,ann,RETURNED")
    assert sums(pay) == [("0.00", "2.00")]


@on_sqlite
def test_a_status_reaches_a_visit_that_gave_no_id_but_does_not_confirm_it(api):
    pay = study(api)
    picked, _ = (visit(pay, query={"PROLIFIC_PID": "ann"}) for _ in range(2))
    visit(pay, answers=1)
    pay.decide("confirm", picked)
    assert pay.confirm("s1,ann,RETURNED")["confirmed"] == 1
    assert sums(pay) == [("0.00", "2.10")]


@on_sqlite
def test_a_visit_that_gave_no_id_is_of_her_submission_to_the_same_study(api):
    one, other = study(api), study(api)
    visit(one, query={"PROLIFIC_PID": "ann", "STUDY_ID": "x"}), visit(other, query=ANN | {"STUDY_ID": "x"})
    for pay in (one, other):
        pay.confirm("s1,ann,TIMED-OUT")
    assert sums(one) + sums(other) == [("0.00", "0.50"), ("0.00", "2.00")]


def test_an_export_gives_its_status_to_the_submission_in_every_job(api):
    one, other = study(api), study(api)
    visit(one), visit(other)
    for pay, status in [(other, "TIMED-OUT"), (one, "TIMED-OUT"), (one, "APPROVED")]:
        pay.confirm(f"s1,ann,{status}")
    assert sums(one) + sums(other) == [("0.00", "0.50"), ("2.00", "0.00")]
    assert visits_of(api, other.job)[0]["platform_status"] == "APPROVED"


@on_sqlite
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_visit_that_comes_after_the_export_has_its_status(api, is_deleted):
    first, later = study(api), study(api)
    visit(first, answers=1)
    first.confirm("s1,ann,RETURNED")
    later.decide("confirm", visit(later))
    if is_deleted:
        api.send("DELETE", f"{first.job_path}?force=true", expect=204)
    assert later.figures("cost") == ("2.00",)
    assert sums(later) == [("0.00", "2.00")]


@on_sqlite
@pytest.mark.parametrize("order", [1, -1])
def test_the_reward_goes_with_the_visit_that_earned_most(api, order):
    large, small = study(api, "0.60"), study(api, "0.02")
    for pay in (large, small)[::order]:
        pay.decide("confirm", visit(pay))
    assert sums(small) + sums(large) == [("0.00", "0.10"), ("2.00", "1.00")]


@on_sqlite
def test_a_listed_reward_stays_when_its_visits_earnings_pass_it(api):
    first, later = study(api, scheme="team", bonus="0.10"), study(api)
    visit(first, reward="0.60"), visit(later, reward="0.60")
    for pay, bonus in [(first, "0.60"), (later, "0.50")]:
        pay.confirm("s1,ann,TIMED-OUT")
        assert sums(pay) == [("0.00", bonus)]
    api.post(f"{first.job_path}/pause")
    api.post(f"{first.path}/rewards")
    assert first.figures("owed") + later.figures("owed") == ("0.15", "0.00")


def delete(pay):
    pay.api.send("DELETE", pay.job_path, expect=204)


def erase(pay):
    pay.api.post("/v1/erasures", {"worker": "ann", "job": pay.job["id"]})


@pytest.mark.parametrize("forget", [delete, erase])
def test_a_reward_is_not_listed_again_once_its_visit_is_forgotten(api, forget):
    pay, other = study(api), study(api)
    pay.decide("confirm", visit(pay))
    visit(other)
    pay.payout()
    api.post(f"{pay.path}/payouts/1/paid")
    forget(pay)
    other.confirm("s1,ann,APPROVED")
    assert sums(other) == [("0.00", "0.50")]
    assert visits_of(api, other.job)[0]["platform_status"] == "APPROVED"


@on_sqlite
def test_erasing_a_worker_with_two_visits_leaves_nothing_owed(api):
    pay = study(api)
    pay.decide("confirm", visit(pay), visit(pay))
    pay.payout()
    api.post(f"{pay.path}/payouts/1/paid")
    erase(pay)
    assert pay.figures("paid", "owed") == ("2.50", "0.00")


@on_sqlite
@pytest.mark.parametrize(("status", "only_the_first"), [("APPROVED", False), ("TIMED-OUT", True)])
def test_erasing_a_worker_who_was_paid_in_two_jobs_leaves_nothing_owed(api, status, only_the_first):
    both = study(api), study(api)
    for pay in both:
        visit(pay)
        pay.confirm(f"s1,ann,{status}")
    for pay in both:
        pay.payout()
        api.post(f"{pay.path}/payouts/1/paid")
    api.post("/v1/erasures", {"worker": "ann", "job": both[0].job["id"] if only_the_first else None})
    assert [pay.figures("paid", "owed") for pay in both] == [("0.50", "0.00"), ("2.00", "0.00")]


@on_sqlite
def test_visits_that_are_confirmed_after_an_erasure_have_one_reward(api):
    pay = study(api)
    codes = visit(pay), visit(pay)
    api.post("/v1/erasures", {"worker": "ann", "even_if_unpaid": True})
    pay.decide("confirm", *codes)
    assert pay.figures("owed") == ("2.50",)


@on_sqlite
def test_a_reward_that_was_never_listed_outlives_its_job(api):
    kept, dropped = study(api), study(api)
    for pay in (kept, dropped):
        pay.decide("confirm", visit(pay))
    assert kept.figures("owed") == ("0.50",)
    api.send("DELETE", f"{dropped.job_path}?force=true", expect=204)
    assert sums(kept) == [("2.00", "0.00")]
