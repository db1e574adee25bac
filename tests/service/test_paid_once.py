"""Whatever the manager corrects, and whatever a platform reports later, work is paid once and is never forgotten."""

from decimal import Decimal

import pytest

from tests.support.hits import QUESTIONS, new_round, result, send_results
from tests.support.marks import on_sqlite
from tests.support.pay import paid_job, participant, prolific_link
from tests.support.visitor import Visitor, create_link, visits_of

pytestmark = on_sqlite


def finished_study(api, reward="2.00", price="0.40"):
    pay = paid_job(api, price=price)
    participant(pay, prolific_link(pay, reward), "ann", "s1").work()
    return pay


def delete(pay, expect):
    return pay.api.send("DELETE", pay.job_path, expect=expect).text


def test_a_job_is_kept_while_work_awaits_approval(api):
    pay = paid_job(api, price="0.10")
    Visitor(api.client, pay.job["worker_url"]).work()
    assert "confirm" in delete(pay, 409)
    pay.decide("decline", visits_of(api, pay.job)[0]["code"])
    delete(pay, 204)


def test_a_job_with_no_price_is_kept_for_a_platforms_visit_but_not_for_a_volunteers(api):
    paid, unpaid = paid_job(api), paid_job(api)
    participant(paid, create_link(api, paid.job, platform="prolific"), "ann", "s1").work()
    Visitor(api.client, unpaid.job["worker_url"]).work()
    delete(paid, 409)
    delete(unpaid, 204)


def test_a_job_is_kept_while_hits_are_out_as_files(api):
    pay = paid_job(api)
    new_round(api, pay.job)
    assert "HITs" in delete(pay, 409)
    api.post(f"{pay.job_path}/rounds/1/close")
    delete(pay, 204)


def test_a_job_is_kept_until_its_bonuses_are_settled_and_paid(api):
    pay = paid_job(api, price="0", scheme="team", bonus="0.10")
    pay.work("ann", 5)
    assert "settle" in delete(pay, 409)
    api.post(f"{pay.job_path}/pause")
    api.post(f"{pay.path}/rewards")
    pay.payout()
    delete(pay, 409)
    api.post(f"{pay.path}/payouts/1/paid")
    delete(pay, 204)


def test_someone_who_was_paid_by_bonus_is_not_listed_for_approval_too(api):
    pay = finished_study(api)
    pay.confirm("s1,ann,TIMED-OUT")
    assert pay.payout() == {"ann": "2.00"}
    handed_in = pay.confirm("s1,ann,AWAITING REVIEW")
    assert "Nothing is owed" in pay.refusal()
    assert "Do not approve" in handed_in["flagged"][0]
    pay.confirm("s1,ann,APPROVED")
    assert "Nothing is owed" in pay.refusal()
    assert pay.figures("overpaid") == ("2.00",)


@pytest.mark.parametrize("first", ["AWAITING REVIEW", "APPROVED"])
@pytest.mark.parametrize("marked_paid", [False, True])
def test_an_approval_that_falls_through_is_paid_as_a_bonus(api, first, marked_paid):
    pay = finished_study(api, price="0.50")
    pay.confirm(f"s1,ann,{first}")
    before = pay.lines()
    if marked_paid:
        api.post(f"{pay.path}/payouts/1/paid")
    assert "fallen through" in pay.confirm("s1,ann,RETURNED", even_if_older=first == "APPROVED")["flagged"][0]
    assert pay.figures("paid", "listed", "owed") == (("0.50", "0.00") if marked_paid else ("0.00", "0.50")) + ("2.00",)
    pay.payout()
    assert (pay.prolific_list("approvals", 2), pay.prolific_list("bonuses", 2)) == ([], ["ann,2.00"])
    assert api.table(f"{pay.path}/payouts/1") == before
    assert pay.figures("cost", "owed") == ("2.50", "0.00")


@pytest.mark.parametrize(("old", "new"), [("RETURNED", "APPROVED"), ("TIMED-OUT", "AWAITING REVIEW")])
def test_an_old_export_does_not_undo_an_approval(api, old, new):
    pay = finished_study(api)
    pay.confirm(f"s1,ann,{old}")
    pay.confirm(f"s1,ann,{new}")
    assert pay.lines()[0]["by_approval"] == "2.00"
    assert "older" in pay.confirm(f"s1,ann,{old}")["passed_over"][0]
    assert "Nothing is owed" in pay.refusal()


@pytest.mark.parametrize(
    ("old", "new"), [("AWAITING REVIEW", "RETURNED"), ("ACTIVE", "TIMED-OUT"), ("AWAITING REVIEW", "REJECTED")]
)
def test_an_old_export_does_not_list_for_approval_what_can_no_longer_be_approved(api, old, new):
    pay = finished_study(api)
    pay.confirm(f"s1,ann,{old}")
    pay.confirm(f"s1,ann,{new}")
    pay.confirm(f"s1,ann,{old}")
    assert [(line["to_send"], line["by_approval"]) for line in pay.lines()] == [("2.00", "0.00")]


@pytest.mark.parametrize(
    ("old", "new"), [("RETURNED", "APPROVED"), ("TIMED-OUT", "AWAITING REVIEW"), ("AWAITING REVIEW", "APPROVED")]
)
def test_an_old_export_is_known_even_if_it_was_never_uploaded(api, old, new):
    pay = finished_study(api)
    pay.confirm(f"s1,ann,{new}")
    assert pay.lines()[0]["by_approval"] == "2.00"
    late = pay.confirm(f"s1,ann,{old}")
    assert "Nothing is owed" in pay.refusal()
    assert "older" in late["passed_over"][0]


def test_an_old_export_between_two_uploads_of_the_newest_changes_nothing(api):
    pay = finished_study(api)
    replies = [pay.confirm(f"s1,ann,{status}") for status in ["RETURNED", "AWAITING REVIEW"] * 2]
    assert [len(reply["passed_over"]) for reply in replies] == [0, 0, 1, 0]
    assert [(line["to_send"], line["by_approval"]) for line in pay.lines()] == [("0.00", "2.00")]


def test_a_return_that_the_platform_undid_is_believed_on_the_managers_word(api):
    pay = finished_study(api)
    *_, undone = (pay.confirm(f"s1,ann,{status}") for status in ("AWAITING REVIEW", "RETURNED", "AWAITING REVIEW"))
    assert "send even_if_older" in undone["passed_over"][0]
    assert pay.confirm("s1,ann,AWAITING REVIEW", even_if_older=True)["passed_over"] == []
    assert [(line["to_send"], line["by_approval"]) for line in pay.lines()] == [("0.00", "2.00")]


def test_a_submission_may_time_out_after_a_status_that_is_not_known(api):
    pay = finished_study(api)
    pay.confirm("s1,ann,In progress")
    pay.confirm("s1,ann,Timed out")
    assert [(line["to_send"], line["by_approval"]) for line in pay.lines()] == [("2.00", "0.00")]


def test_a_hit_that_is_rejected_after_it_was_read_is_no_longer_paid_by_approval(api):
    pay = paid_job(api, 4, {"questions": QUESTIONS, "answers_per_item": 2}, price="0.02")
    hit = new_round(api, pay.job)[0]
    send_results(api, pay.job, [result(hit, "A", Reward="$0.05")])
    assert pay.payout() == {"A": "0.08"}
    for _ in range(2):
        send_results(api, pay.job, [result(hit, "A", Reward="$0.05", AssignmentStatus="Rejected")])
    assert [(line["to_send"], line["by_approval"]) for line in pay.lines()] == [("0.05", "0.00")]
    assert pay.figures("cost") == ("0.08",)


@pytest.mark.parametrize("slip", [{"price": "2"}, {"price": "0"}, {"price": "0.02", "currency": "JPY"}])
def test_a_slip_in_the_terms_can_be_put_right(api, slip):
    pay = paid_job(api)
    pay.work("ann", 10)
    pay.terms(**slip)
    pay.work("bob", 5)
    assert pay.terms(price="0.02", reprice=True)["owed"] == "0.30"
    assert pay.payout() == {"ann": "0.20", "bob": "0.10"}


def test_a_links_reward_is_in_whole_coins_of_a_corrected_currency(api):
    pay = finished_study(api, reward="2.50")
    pay.confirm("s1,ann,AWAITING REVIEW")
    pay.terms(price="3", currency="JPY", reprice=True)
    assert [(Decimal(line["to_send"]), Decimal(line["by_approval"])) for line in pay.lines()] == [(12, 3)]


def test_repricing_leaves_payouts_alone_and_is_a_row_of_its_own(api):
    pay = paid_job(api, price="0.10")
    pay.work("ann", 3)
    first = pay.lines()
    pay.work("ann", 2)
    assert pay.terms(price="0.01")["repriceable"] == "0.20"
    assert "payout" in pay.terms(price="0.01", currency="EUR", reprice=True, expect=409)["detail"]
    pay.terms(price="0.01", reprice=True)
    assert pay.figures("listed", "owed", "repriceable") == ("0.30", "0.02", None)
    assert api.table(f"{pay.path}/payouts/1") == first
    rows = api.table(f"{pay.path}/earnings")
    assert [(row["reason"], row["answers"], Decimal(row["standard_seconds"]), row["earned"]) for row in rows] == [
        ("answers", "3", 9, "0.30"),
        ("answers", "2", 6, "0.20"),
        ("repricing", "0", 0, "-0.18"),
    ]


def test_a_payout_gives_each_visitors_code_and_keeps_namesakes_apart(api):
    pay = paid_job(api, 40, price="0.10")
    invitations = [create_link(api, pay.job, platform="invitation", name="Eve", answers_per_visit=2) for _ in "12"]
    open_link = create_link(api, pay.job, answers_per_visit=3)
    for link, query in [*((link, {}) for link in invitations), (open_link, {}), *[(open_link, {"worker": "Bob"})] * 2]:
        Visitor(api.client, link["url"], **query).work()
    visits = visits_of(api, pay.job)
    codes = [visit["code"] for visit in visits]
    pay.decide("confirm", *codes)
    lines = pay.lines()
    assert len(lines) == 5
    assert {line["codes"]: (line["payee"], line["total"]) for line in lines} == {
        codes[0]: ("Eve", "0.20"),
        codes[1]: (f"Eve ({codes[1]})", "0.20"),
        codes[2]: (visits[2]["worker"], "0.30"),
        codes[3]: ("Bob", "0.30"),
        codes[4]: (f"Bob ({codes[4]})", "0.30"),
    }


def test_a_decision_about_a_visit_can_be_changed_until_it_is_in_a_payout(api):
    pay = finished_study(api)
    code = visits_of(api, pay.job)[0]["code"]
    for decision, expected in [
        ("confirm", ("2.00", "0.00")),
        ("reopen", ("0.00", "2.00")),
        ("decline", ("0.00", "0.00")),
    ]:
        pay.decide(decision, code)
        assert pay.figures("owed", "unconfirmed") == expected
    assert "declined" in pay.confirm("s1,ann,AWAITING REVIEW")["passed_over"][0]
    assert api.get(f"{pay.job_path}/visits", to_confirm=True)["visits"] == []
    pay.decide("confirm", code)
    pay.payout()
    assert pay.decide("decline", code) == {"changed": 1, "in_payouts": 1}
    assert pay.figures("listed", "owed") == ("2.00", "0.00")


def test_a_submission_that_the_platform_rejected_is_confirmed_only_on_purpose(api):
    pay = finished_study(api, price="0.10")
    pay.confirm("s1,ann,REJECTED")
    code = visits_of(api, pay.job)[0]["code"]
    assert api.get(f"{pay.job_path}/visits", to_confirm=True)["visits"] == []
    assert "rejected" in pay.decide("confirm", code, expect=409)["detail"]
    pay.decide("confirm", code, even_if_rejected=True)
    assert [(line["to_send"], line["by_approval"]) for line in pay.lines()] == [("0.50", "0.00")]


def test_a_rejection_of_a_confirmed_visit_is_flagged_and_not_passed_over(api):
    pay = finished_study(api, price="0.10")
    pay.confirm("s1,ann,AWAITING REVIEW")
    reply = pay.confirm("s1,ann,REJECTED")
    assert (reply["passed_over"], reply["already_confirmed"], *pay.figures("owed")) == ([], 1, "0.50")
    assert "no reward" in reply["flagged"][0]


def test_the_reward_is_for_finishing_whatever_the_platform_says(api):
    pay = paid_job(api, price="0.10")
    link = prolific_link(pay, "2.00")
    quitter = participant(pay, link, "ann", "s1").start()
    quitter.answer(quitter.tasks[:1])
    participant(pay, link, "bob", "s2").work()
    participant(pay, link, "cat", "s3").work()
    export = (
        "\ufeffSubmission id,Participant id,Status,Started at,Completed at,Time taken,Completion code,Age\r\n"
        "s1,ann,AWAITING REVIEW,2026-06-01T10:00:00Z,2026-06-01T10:00:09Z,9.0,NOCODE,31\r\n"
        "s2,bob,TIMED-OUT,2026-06-01T10:00:00Z,,,,DATA_EXPIRED\r\n"
        f"s3,cat,AWAITING REVIEW,2026-06-01T10:00:00Z,2026-06-01T10:04:00Z,240.0,{link['completion_code']},45\r\n"
    )
    confirmed, lines = api.post(f"{pay.job_path}/visits/confirm/file", content=export.encode()), pay.lines()
    assert (pay.prolific_list("approvals"), pay.prolific_list("bonuses")) == (["s3"], ["ann,0.10", "bob,2.00"])
    [flagged] = confirmed["flagged"]
    assert "ann" in flagged
    assert "did not finish" in lines[0]["notes"]


def test_a_study_gives_a_reason_for_a_return_and_says_what_its_cost_leaves_out(api):
    pay = paid_job(api, price="0.10")
    request = {"link": create_link(api, pay.job, platform="prolific")["id"]}
    study = api.post(f"{pay.path}/prolific-study", request)
    [action] = study["settings"]["completion_codes"][1]["actions"]
    assert (action["action"], bool(action["return_reason"]), study["fee"]) == ("REQUEST_RETURN", True, "0.00")
    pay.terms(price="0.10", fee="0.5")
    with_fee = api.post(f"{pay.path}/prolific-study", request)
    assert Decimal(with_fee["cost"]) == Decimal(study["cost"]) + Decimal(with_fee["fee"]) == Decimal("6.00")


def test_late_hits_pass_the_budget_by_one_batch_at_most_and_count_once_it_is_raised(api):
    pay = paid_job(api, 20, {"questions": QUESTIONS, "answers_per_item": 3, "budget": 8}, price="0.01")
    rows = []
    for number in (1, 2, 3):
        rows += [result(hit, f"w{hit['hit']}") for hit in new_round(api, pay.job, hit_size=4)]
        api.post(f"{pay.job_path}/rounds/{number}/close")
    first = send_results(api, pay.job, rows)
    assert (first["counted"], first["too_late"], *pay.figures("owed")) == (12, 12, "0.12")
    api.change(pay.job, budget=100)
    again = send_results(api, pay.job, rows)
    assert (again["counted"], again["too_late"], *pay.figures("owed")) == (12, 0, "0.24")


@pytest.mark.parametrize("listed_between", [True, False])
@pytest.mark.parametrize("listed_first", [True, False])
def test_a_worker_whose_hit_was_rejected_and_who_does_another_is_paid_once(api, listed_first, listed_between):
    pay = paid_job(api, job_fields={"questions": QUESTIONS}, price="0.02")
    first, second = new_round(api, pay.job, hit_size=4, max_hits=2)
    send_results(api, pay.job, [result(first, "A", Reward="$0.05")])
    lines = pay.lines() if listed_first else []
    rejected = result(first, "A", Reward="$0.05", AssignmentStatus="Rejected")
    send_results(api, pay.job, [rejected])
    lines += pay.lines() if listed_between else []
    for _ in range(2):
        send_results(api, pay.job, [rejected, result(second, "A", Reward="$0.05")])
    lines += pay.lines()

    by_the_platform = Decimal("0.05")
    assert by_the_platform + sum(Decimal(line["to_send"]) for line in lines) == Decimal("0.16")
    assert pay.figures("earned", "cost", "owed", "overpaid") == ("0.16", "0.16", "0.00", "0.00")
